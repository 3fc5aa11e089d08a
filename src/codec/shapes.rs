//! The encoder's tables of forms and shapes.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

use super::form::{Form, LANES, Lane, Traits};
use super::priors::Priors;

/// A form as the encoder's vectors hold it. As a shape, lane 0 has the type's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    lanes: [u32; LANES],
    /// The op, traits and context.
    head: u32,
}

/// Random, so that no input can be made to collide. The output does not depend on them.
static FACTORS: LazyLock<[u32; LANES + 1]> = LazyLock::new(|| {
    let random = foldhash::quality::RandomState::default();
    std::array::from_fn(|lane| random.hash_one(lane) as u32 | 1)
});

impl Key {
    const CONTEXT_SHIFT: u32 = 26;

    #[inline(always)]
    pub fn new(op: u16, traits: u16, context: usize, lanes: [u32; LANES]) -> Self {
        let head =
            u32::from(op) | u32::from(traits) << 16 | (context as u32) << Self::CONTEXT_SHIFT;
        Self { lanes, head }
    }

    fn form(&self) -> Form {
        Form {
            op: self.head as u16,
            traits: Traits(((self.head % (1 << Self::CONTEXT_SHIFT)) >> 16) as u16),
            context: (self.head >> Self::CONTEXT_SHIFT) as u8,
            lanes: self.lanes.map(Lane),
        }
    }

    #[inline(always)]
    fn hash<S: Simd>(&self, simd: S, factors: &[u32; LANES + 1]) -> u32 {
        let lanes = u32x8::load_array_ref(simd, &self.lanes);
        let products = lanes * u32x8::from_slice(simd, &factors[..LANES]);
        let mixed = (products ^ (products >> 15)).reduce_sum();
        (mixed ^ self.head).wrapping_mul(factors[LANES])
    }

    #[inline(always)]
    fn matches<S: Simd>(&self, simd: S, other: &Self) -> bool {
        let vector = |key: &Self| u32x8::load_array_ref(simd, &key.lanes);
        vector(self).simd_eq(vector(other)).all_true() & (self.head == other.head)
    }
}

/// How to gather an instruction's holes from its lanes' numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gather {
    /// For each byte of the holes, its place among the bytes of the numbers.
    pub bytes: [u8; 16],
    pub len: u8,
}

impl Gather {
    #[inline]
    fn new(form: &Form) -> Self {
        let mut bytes = [0; 4 * LANES + 4];
        let mut len = 0;
        for (lane, at) in form.lanes.iter().zip(0..) {
            let places = u32::from_ne_bytes([0, 1, 2, 3]) + 0x0404_0404 * at;
            bytes[len..len + 4].copy_from_slice(&places.to_le_bytes());
            len += lane.size().hole_bytes();
        }
        Self {
            bytes: std::array::from_fn(|at| bytes[at]),
            len: len as u8,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: Key,
    hash: u32,
    gather: Gather,
}

/// Forms or shapes, numbered from 1 in the order in which they were added.
///
/// It is kept so sparse that a lookup nearly always ends at its first slot.
#[derive(Debug)]
pub(super) struct Table {
    entries: Vec<Entry>,
    /// Numbers of entries, or 0, by the top bits of their hashes. The length is a power of two.
    slots: Vec<u32>,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            slots: vec![0; Self::MIN_SLOTS],
        }
    }
}

impl Table {
    const MIN_SLOTS: usize = 4096;
    const SLOTS_PER_ENTRY: usize = 8;

    /// The table of these forms, which must be valid.
    pub fn of(forms: impl Iterator<Item = Form>) -> Self {
        let mut table = Self::default();
        for form in forms {
            let key = Key::new(
                form.op,
                form.traits.0,
                form.context.into(),
                form.lanes.map(|lane| lane.0),
            );
            let hash = dispatch!(Level::baseline(), simd => key.hash(simd, &FACTORS));
            let gather = Gather::new(&form);
            table.add(Entry { key, hash, gather });
        }
        table
    }

    #[inline(always)]
    fn first_slot(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, key: &Key, hash: u32) -> Option<(u32, Gather)> {
        let mut slot = self.first_slot(hash);
        loop {
            let number = self.slots[slot];
            let entry = self.entries.get((number as usize).wrapping_sub(1))?;
            if entry.key.matches(simd, key) {
                return Some((number, entry.gather));
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn add(&mut self, entry: Entry) {
        self.entries.push(entry);
        if self.entries.len() * Self::SLOTS_PER_ENTRY > self.slots.len() {
            self.grow();
        }
        self.place(entry.hash, self.entries.len() as u32);
    }

    #[inline(always)]
    fn place(&mut self, hash: u32, number: u32) {
        let mut slot = self.first_slot(hash);
        while self.slots[slot] != 0 {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        self.slots[slot] = number;
    }

    /// Doubles the slots, and places all entries but the last anew.
    #[cold]
    fn grow(&mut self) {
        let slots = 2 * self.slots.len();
        self.slots.clear();
        self.slots.resize(slots, 0);
        for number in 1..self.entries.len() {
            self.place(self.entries[number - 1].hash, number as u32);
        }
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.slots.truncate(Self::MIN_SLOTS);
        self.slots.fill(0);
    }
}

/// The shapes of one page, and the streams that define them.
#[derive(Debug)]
pub(super) struct Shapes {
    factors: [u32; LANES + 1],
    shapes: Table,
    forms: Table,
    /// For each shape, 0 for a new form or one more than the number of its form.
    pub form_numbers: Vec<u32>,
    pub new_forms: Vec<u8>,
    pub types: Vec<u32>,
}

impl Default for Shapes {
    fn default() -> Self {
        Self {
            factors: *FACTORS,
            shapes: Table::default(),
            forms: Table::default(),
            form_numbers: Vec::new(),
            new_forms: Vec::new(),
            types: Vec::new(),
        }
    }
}

impl Shapes {
    pub fn clear(&mut self) {
        self.shapes.clear();
        self.forms.clear();
        self.form_numbers.clear();
        self.new_forms.clear();
        self.types.clear();
    }

    #[inline(always)]
    pub fn hash<S: Simd>(&self, simd: S, shape: &Key) -> u32 {
        shape.hash(simd, &self.factors)
    }

    /// The token for `shape`, which is defined if it is new.
    #[inline(always)]
    pub fn token<S: Simd>(
        &mut self,
        simd: S,
        shape: &Key,
        hash: u32,
        priors: &Priors,
    ) -> (u32, Gather) {
        if let Some(found) = self.shapes.find(simd, shape, hash) {
            return found;
        }

        let ty = Lane(shape.lanes[0]);
        let without_type = u32x8::from_fn(simd, |lane| if lane == 0 { 0xff } else { u32::MAX });
        let lanes = (u32x8::load_array_ref(simd, &shape.lanes) & without_type).to_array();
        let key = Key { lanes, ..*shape };
        let form_hash = key.hash(simd, &self.factors);
        let known = priors.table();
        let (number, gather) = if let Some(found) = known.find(simd, &key, form_hash) {
            found
        } else if let Some((number, gather)) = self.forms.find(simd, &key, form_hash) {
            (known.entries.len() as u32 + number, gather)
        } else {
            let form = key.form();
            let gather = Gather::new(&form);
            form.write(&mut self.new_forms);
            self.forms.add(Entry {
                key,
                hash: form_hash,
                gather,
            });
            (0, gather)
        };
        self.form_numbers.push(number);
        let types = self.types.len() + usize::from(ty.size() == super::form::Size::Constant);
        self.types.push(ty.constant());
        self.types.truncate(types);
        self.shapes.add(Entry {
            key: *shape,
            hash,
            gather,
        });
        (0, gather)
    }
}
