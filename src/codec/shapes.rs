//! Finds the shapes of a page's instructions, and their forms.

use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::select_unpredictable;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, prelude::*, u32x8};
use foldhash::HashMap;

use super::form::{Form, LANES, Lane, Size};
use super::lanes::Head;
use super::priors::Priors;
use super::vector::grow;

/// Random, so that no input can be made to collide. The output does not depend on them.
static FACTORS: LazyLock<[u32; LANES + 1]> = LazyLock::new(|| {
    let random = foldhash::quality::RandomState::default();
    std::array::from_fn(|lane| random.hash_one(lane) as u32 | 1)
});

/// For each number of operand lanes, all ones in the lanes in use.
static IN_USE: [[u32; LANES]; LANES] = {
    let (mut masks, mut at) = ([[0; LANES]; LANES], 0);
    while at < LANES * LANES {
        if at % LANES <= at / LANES {
            masks[at / LANES][at % LANES] = u32::MAX;
        }
        at += 1;
    }
    masks
};

/// The table is so sparse that a lookup nearly always ends at its first slot.
const SLOTS_PER_INST: usize = 4;

/// A form as plain words, which are quick to hash and compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    lanes: [u32; LANES],
    head: Head,
}

impl Key {
    pub fn new(form: &Form) -> Self {
        Self {
            lanes: form.lanes.map(|lane| lane.0),
            head: Head::of(form),
        }
    }

    fn form(&self) -> Form {
        Form {
            op: self.head.op(),
            traits: self.head.traits(),
            context: self.head.context(),
            lanes: self.lanes.map(Lane),
        }
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [low, high]: [u128; 2] = zerocopy::transmute!(self.lanes);
        state.write_u128(low);
        state.write_u128(high);
        state.write_u32(self.head.0);
    }
}

/// A form, in which lane 0 has the number of the type.
#[derive(Clone, Copy, Debug, Default)]
struct Shape {
    lanes: [u32; LANES],
    head: Head,
    slot: u32,
}

/// The shapes of one page, and the streams that define them.
#[derive(Debug, Default)]
pub(super) struct Shapes {
    pub tokens: Vec<u32>,
    /// For each shape, the number of its form, or 0 for a new one.
    pub form_numbers: Vec<u32>,
    pub new_forms: Vec<u8>,
    pub types: Vec<u32>,
    /// By number, from 1.
    shapes: Vec<Shape>,
    /// Numbers of shapes by the top bits of their hashes. All are 0 between pages.
    slots: Vec<u32>,
    /// The numbers of the page's own forms.
    forms: HashMap<Key, u32>,
}

impl Shapes {
    /// Finds the shapes of the instructions that have these `heads` and classified `lanes`.
    pub fn find(&mut self, level: Level, heads: &[Head], lanes: &[u32], priors: &Priors) {
        dispatch!(level, simd => {
            let shapes = self.tokenize(simd, heads, lanes);
            self.define(simd, shapes, priors);
        });
    }

    /// Tells the number of shapes.
    #[inline(always)]
    fn tokenize<S: Simd>(&mut self, simd: S, heads: &[Head], lanes: &[u32]) -> usize {
        let size = (SLOTS_PER_INST * heads.len()).next_power_of_two();
        grow(&mut self.slots, size);
        grow(&mut self.shapes, heads.len() + 1);
        self.tokens.resize(heads.len(), 0);
        let (factors, last_factor) = (u32x8::from_slice(simd, &FACTORS[..LANES]), FACTORS[LANES]);
        // Hashing first makes the table's addresses known early.
        let (mut lane, shift) = (0, u32::BITS - size.ilog2());
        for (&head, slot) in heads.iter().zip(&mut self.tokens) {
            let products = in_use(simd, head, lanes, lane) * factors;
            let mixed = (products ^ (products >> 15)).reduce_sum();
            let hash = (mixed ^ head.0).wrapping_mul(last_factor);
            *slot = hash >> shift;
            lane += head.lanes() as u32;
        }

        let (slots, shapes) = (&mut self.slots[..size], &mut self.shapes[..=heads.len()]);
        let (mut lane, mut next) = (0, 1);
        for (&head, token) in heads.iter().zip(&mut self.tokens) {
            let (key, mut slot) = (in_use(simd, head, lanes, lane), *token);
            lane += head.lanes() as u32;
            // Whether a shape is new cannot be predicted, so both cases take one path.
            let found = loop {
                let lanes = key.to_array();
                shapes[next as usize] = Shape { lanes, head, slot };
                let entry = &mut slots[slot as usize];
                let found = *entry;
                *entry = select_unpredictable(found == 0, next, found);
                let shape = &shapes[*entry as usize];
                if shape.head == head
                    && u32x8::load_array_ref(simd, &shape.lanes)
                        .simd_eq(key)
                        .all_true()
                {
                    break found;
                }
                std::hint::cold_path();
                slot = (slot + 1) % size as u32;
            };
            *token = found;
            next += u32::from(found == 0);
        }
        next as usize - 1
    }

    /// Writes the definitions of the `shapes`, and empties the table.
    #[inline(always)]
    fn define<S: Simd>(&mut self, simd: S, shapes: usize, priors: &Priors) {
        self.forms.clear();
        self.new_forms.clear();
        self.form_numbers.resize(shapes, 0);
        self.types.resize(shapes, 0);
        let (known, mut typed) = (priors.numbers(), 0);
        let without_type = u32x8::from_fn(simd, |lane| if lane == 0 { 0xff } else { u32::MAX });
        for (shape, number) in self.shapes[1..].iter().zip(&mut self.form_numbers) {
            let Shape { head, slot, .. } = *shape;
            self.slots[slot as usize] = 0;
            let ty = Lane(shape.lanes[0]);
            self.types[typed] = ty.constant();
            typed += usize::from(ty.size() == Size::Constant);

            let lanes = u32x8::load_array_ref(simd, &shape.lanes) & without_type;
            let is_delta = (lanes & (Lane::KIND_STEP - 1)).simd_gt(Lane::FIRST_DELTA - 1);
            let form = Key {
                lanes: lanes.to_array(),
                head: head.of_form(is_delta.any_true()),
            };
            *number = match known.get(&form) {
                Some(&number) => number,
                None => {
                    let next = (known.len() + self.forms.len() + 1) as u32;
                    let number = *self.forms.entry(form).or_insert(next);
                    if number == next {
                        form.form().write(&mut self.new_forms);
                    }
                    number * u32::from(number != next)
                }
            };
        }
        self.types.truncate(typed);
    }
}

/// The lanes from `first` on that an instruction with this `head` uses, and zeros.
#[inline(always)]
fn in_use<S: Simd>(simd: S, head: Head, lanes: &[u32], first: u32) -> u32x8<S> {
    let mask = u32x8::load_array_ref(simd, &IN_USE[head.traits().operand_lanes()]);
    u32x8::from_slice(simd, &lanes[first as usize..first as usize + LANES]) & mask
}
