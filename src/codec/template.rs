//! Forms compiled for the vector decoder.
//!
//! An instruction expands to words in the order of SPIR-V, for every dialect: a word of length
//! and op, the type's name if it has one, its own name if it is a value, and the operands.

use super::form::{Base, Form, LANES, Lane, MAX_HOLE_BYTES, Traits};
use crate::ir::layout::{Kind, Layout};
use crate::{Error, Result};

/// The places of the bases in the decoder's vector of them. The others hold zero.
pub(super) const SCOPE_SLOT: usize = 1;
pub(super) const HERE_SLOT: usize = 2;

/// A shuffle that takes nothing: the decoder clears the byte after the longest run of holes.
const NO_HOLE: u32 = u32::from_le_bytes([MAX_HOLE_BYTES as u8; 4]);

/// The sizes of one instruction, packed so that one addition sums them all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weight(pub u64);

impl Weight {
    /// How many weights can be summed before a field might overflow.
    pub const BATCH: usize = 4096;

    /// Words, hole bytes, references and values.
    pub fn fields(self) -> [usize; 4] {
        [0, 16, 32, 48].map(|shift| usize::from((self.0 >> shift) as u16))
    }
}

/// All that the decoder needs for the instructions of one form.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Template {
    /// The shuffle that takes each lane's number from the holes.
    pub holes: [u32; LANES],
    /// The shuffle that takes each lane's base from the vector of bases.
    pub bases: [u32; LANES],
    /// All ones in the lanes that count backwards.
    pub negate: [u32; LANES],
    pub constants: [u32; LANES],
    /// The places of the operands that are references, among the instruction's words.
    pub refs: [u32; LANES],
    pub weight: Weight,
    /// The first word: the length, without text and list, and the op.
    pub first_word: u32,
    /// 1 for a value, or 0.
    pub value: u32,
    /// The kinds of the operands in the lanes, three bits each.
    pub kinds: u32,
    /// The layout, if text and list add no operands.
    pub layout: Layout,
    pub traits: Traits,
    /// The place of lane 0, which the words before the operands then overwrite.
    pub lanes_at: u8,
    /// The places of the type's name and of the instruction's own, or 0.
    pub type_at: u8,
    pub name_at: u8,
    /// A bit for each lane that is a delta.
    pub deltas: u8,
    pub context: u8,
    /// The number of operands in the lanes.
    pub operands: u8,
    /// Whether the plain path does not suffice: there are deltas, a text, a list or a scope.
    pub special: bool,
    pub type_in_shape: bool,
}

impl Template {
    #[inline]
    pub fn new(form: &Form) -> Result<Self> {
        let traits = form.traits;
        let typed = u8::from(traits.has(Traits::TYPED));
        let value = u8::from(traits.has(Traits::VALUE));
        let words = u32::from(1 + typed + value) + traits.operand_lanes() as u32;
        let mut template = Self {
            holes: [NO_HOLE; LANES],
            bases: [slot(0); LANES],
            negate: [0; LANES],
            constants: form.lanes.map(Lane::constant),
            refs: [0; LANES],
            weight: Weight(0),
            first_word: words << 16 | u32::from(form.op),
            value: value.into(),
            kinds: 0,
            layout: Layout::MIXED,
            traits,
            lanes_at: typed + value,
            type_at: typed,
            name_at: value * (1 + typed),
            deltas: 0,
            context: form.context,
            operands: 0,
            special: traits.has(Traits::TEXT | Traits::LIST | Traits::SCOPE),
            type_in_shape: form.type_in_shape(),
        };
        let (mut hole_bytes, mut refs) = (0, 0);
        for at in traits.lanes() {
            let lane = form.lanes[at];
            let width = lane.size().hole_bytes();
            let taken = (1_u64 << (8 * width)) as u32;
            let taken = taken.wrapping_sub(1);
            let bytes = 0x0302_0100 + 0x0101_0101 * hole_bytes as u32;
            template.holes[at] = bytes & taken | NO_HOLE & !taken;
            hole_bytes += width;

            let base = lane.base().unwrap_or(Base::Zero);
            template.bases[at] = BASE_SLOTS[base as usize];
            if base == Base::Back {
                template.negate[at] = u32::MAX;
                template.constants[at] = lane.constant().wrapping_neg();
            }
            template.deltas |= u8::from(base == Base::Delta) << at;

            let kind = lane.kind().filter(|_| at > 0);
            template.refs[refs] = u32::from(template.lanes_at) + at as u32;
            refs += usize::from(kind == Some(Kind::Ref));
            template.kinds |= kind.map_or(0, |kind| kind as u32) << (3 * template.operands);
            template.operands += u8::from(kind.is_some());
        }
        if hole_bytes > MAX_HOLE_BYTES {
            return Err(Error::malformed("the holes of a form are too wide"));
        }
        if usize::from(template.operands) <= Layout::MAX_SPELLED {
            template.layout = Layout::spelled(template.kinds as u16);
        } else if usize::from(template.operands) == refs {
            template.layout = Layout::REFS;
        }
        template.special |= template.deltas != 0;
        let fields = [words as usize, hole_bytes, refs, value.into()];
        template.weight = Weight(
            fields
                .iter()
                .rfold(0, |all, &field| all << 16 | field as u64),
        );
        Ok(template)
    }

    /// What to add to lane 0 for a shape whose result type has this number.
    #[inline]
    pub fn type_offset(&self, number: u32) -> u32 {
        (number ^ self.negate[0]).wrapping_sub(self.negate[0])
    }
}

/// The shuffle for each [`Base`].
const BASE_SLOTS: [u32; 5] = [
    slot(0),
    slot(SCOPE_SLOT),
    slot(HERE_SLOT),
    slot(HERE_SLOT),
    slot(0),
];

/// The shuffle that copies one word of a vector.
const fn slot(word: usize) -> u32 {
    u32::from_ne_bytes([0, 1, 2, 3]) + 0x0404_0404 * word as u32
}
