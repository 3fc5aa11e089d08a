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
pub(super) struct Weight(pub u64);

impl Weight {
    /// How many weights are summed at a time.
    pub const BATCH: usize = 32;
    const BITS: u32 = 10;
    /// The flags, each at the top of a half. Their sums are of no use.
    pub const FLAGS: u64 = 1 << 63 | 1 << 31;

    /// Words, hole bytes and references.
    #[inline]
    fn new(sizes: [u8; 3], value: bool, parent: bool) -> Self {
        let sizes = sizes
            .iter()
            .rfold(0, |all, &size| all << Self::BITS | u64::from(size));
        Self(sizes | u64::from(value) << 31 | u64::from(parent) << 63)
    }

    #[inline]
    pub fn sizes(self) -> [usize; 3] {
        std::array::from_fn(|at| (self.0 >> (Self::BITS * at as u32)) as usize % (1 << Self::BITS))
    }
}

/// All that decides where an instruction's words go and where the next one's come from, in one
/// register. Each field is so narrow that it needs no bounds check.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Places(u32);

impl Places {
    const SPECIAL: u32 = 1 << 31;

    #[inline]
    fn new([words, hole_bytes, refs]: [u8; 3], typed: bool, value: bool, special: bool) -> Self {
        let (typed, value) = (u8::from(typed), u8::from(value));
        let fields = [
            words,
            hole_bytes,
            refs,
            value,
            typed,
            value << typed,
            typed + value,
        ];
        let places = fields
            .iter()
            .rfold(0, |all, &field| all << 4 | u32::from(field));
        Self(places | (Self::SPECIAL * u32::from(special)))
    }

    #[inline(always)]
    fn field(self, at: u32, bits: u32) -> usize {
        (self.0 >> (4 * at)) as usize % (1 << bits)
    }

    /// The number of words, without text and list.
    #[inline(always)]
    pub fn words(self) -> usize {
        self.field(0, 4)
    }

    #[inline(always)]
    pub fn hole_bytes(self) -> usize {
        self.field(1, 4)
    }

    /// The number of references, with the type.
    #[inline(always)]
    pub fn refs(self) -> usize {
        self.field(2, 4)
    }

    /// 1 for a value, or 0.
    #[inline(always)]
    pub fn values(self) -> usize {
        self.field(3, 1)
    }

    /// The word of the type. Without one it is 0, which is overwritten last.
    #[inline(always)]
    pub fn type_at(self) -> usize {
        self.field(4, 1)
    }

    /// The word of the instruction's own name, or 0.
    #[inline(always)]
    pub fn name_at(self) -> usize {
        self.field(5, 2)
    }

    /// The word before the operands, where lane 0 lands.
    #[inline(always)]
    pub fn lanes_at(self) -> usize {
        self.field(6, 2)
    }

    /// Whether there are deltas, a text, a list or a scope.
    #[inline(always)]
    pub fn is_special(self) -> bool {
        self.0 & Self::SPECIAL != 0
    }
}

/// All that the decoder needs for the instructions of one form.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Template {
    pub(super) weight: Weight,
    /// The first word: the length, without text and list, and the op.
    pub(super) first_word: u32,
    /// What it adds to the next value number.
    pub(super) step: u32,
    /// The kinds of the operands in the lanes, three bits each.
    pub(super) kinds: u32,
    pub(super) places: Places,
    pub(super) traits: Traits,
    /// The layout, if text and list add no operands.
    pub(super) layout: u16,
    /// The number of operands in the lanes.
    pub(super) operands: u8,
    /// A bit for each lane that is a delta.
    pub(super) deltas: u8,
    pub(super) context: u8,
    pub(super) type_in_shape: bool,
    /// The shuffle that takes each lane's number from the holes.
    pub(super) holes: [u32; LANES],
    /// The shuffle that takes each lane's base from the vector of bases.
    pub(super) bases: [u32; LANES],
    /// All ones in the lanes that count backwards.
    pub(super) negate: [u32; LANES],
    pub(super) constants: [u32; LANES],
    /// The places of the references among the instruction's words.
    pub(super) refs: [u32; LANES],
}

/// What a lane's base and size come to.
#[derive(Clone, Copy)]
struct Recipe {
    /// All ones in the bytes that its hole fills.
    taken: u32,
    base: u32,
    negate: u32,
    hole_bytes: u8,
    is_delta: bool,
}

static RECIPES: [Recipe; Lane::KIND_STEP as usize] = {
    let mut recipes = [Recipe::of(Lane(0)); Lane::KIND_STEP as usize];
    let mut at = 0;
    while at < recipes.len() {
        recipes[at] = Recipe::of(Lane(at as u32));
        at += 1;
    }
    recipes
};

impl Recipe {
    const fn of(lane: Lane) -> Self {
        let hole_bytes = lane.size().hole_bytes();
        let slot = match lane.base() {
            Some(Base::Scope) => SCOPE_SLOT,
            Some(Base::Back | Base::Ahead) => HERE_SLOT,
            _ => 0,
        };
        Self {
            taken: ((1_u64 << (8 * hole_bytes)) - 1) as u32,
            base: u32::from_ne_bytes([0, 1, 2, 3]) + 0x0404_0404 * slot as u32,
            negate: if matches!(lane.base(), Some(Base::Back)) {
                u32::MAX
            } else {
                0
            },
            hole_bytes: hole_bytes as u8,
            is_delta: matches!(lane.base(), Some(Base::Delta)),
        }
    }
}

impl Template {
    /// Compiles `form` onto the end of `templates`, where it is built in place.
    #[inline]
    pub fn push(templates: &mut Vec<Self>, form: &Form) -> Result<()> {
        let template = templates.push_mut(Self::default());
        let traits = form.traits;
        let (typed, value) = (traits.has(Traits::TYPED), traits.has(Traits::VALUE));
        let before_operands = u32::from(typed) + u32::from(value);
        let (mut hole_bytes, mut refs, mut deltas, mut kinds, mut operands) = (0, 0, 0, 0, 0);
        // A lane that is not in use is zero, which compiles to nothing.
        for (at, lane) in form.lanes.iter().enumerate() {
            let recipe = &RECIPES[(lane.0 % Lane::KIND_STEP) as usize];
            let bytes = 0x0302_0100 + 0x0101_0101 * u32::from(hole_bytes);
            template.holes[at] = bytes & recipe.taken | NO_HOLE & !recipe.taken;
            template.bases[at] = recipe.base;
            template.negate[at] = recipe.negate;
            template.constants[at] = (lane.constant() ^ recipe.negate).wrapping_sub(recipe.negate);
            hole_bytes += recipe.hole_bytes;
            deltas |= u8::from(recipe.is_delta) << at;

            let kind = lane.0 / Lane::KIND_STEP % 8;
            template.refs[refs % LANES] = if at == 0 {
                1
            } else {
                before_operands + at as u32
            };
            refs += usize::from(kind == Kind::Ref as u32);
            if at > 0 {
                kinds |= kind << (3 * operands);
                operands += u8::from(kind != 0);
            }
        }
        if usize::from(hole_bytes) > MAX_HOLE_BYTES {
            return Err(Error::malformed("the holes of a form are too wide"));
        }

        let words = 1 + before_operands as u8 + traits.operand_lanes() as u8;
        let parent = traits.has(Traits::PARENT);
        template.weight = Weight::new([words, hole_bytes, refs as u8], value, parent);
        template.first_word = u32::from(words) << 16 | u32::from(form.op);
        let special = (deltas != 0) | traits.has(Traits::TEXT | Traits::LIST | Traits::SCOPE);
        template.places = Places::new([words, hole_bytes, refs as u8], typed, value, special);
        template.step = value.into();
        (template.traits, template.kinds, template.operands) = (traits, kinds, operands);
        (template.deltas, template.context) = (deltas, form.context);
        template.type_in_shape = form.type_in_shape();
        template.layout = match usize::from(operands) {
            ..=Layout::MAX_SPELLED => Layout::spelled(kinds as u16).0,
            operands if operands + usize::from(typed) == refs => Layout::REFS.0,
            _ => Layout::MIXED.0,
        };
        Ok(())
    }

    /// What to add to lane 0 for a shape whose result type has this number.
    #[inline]
    pub(super) fn type_offset(&self, number: u32) -> u32 {
        (number ^ self.negate[0]).wrapping_sub(self.negate[0])
    }
}
