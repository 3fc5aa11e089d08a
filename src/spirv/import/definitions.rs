//! The second pass: finds the instruction that defines each id, and resolves result types.

use foldhash::HashMap;
use zerocopy::little_endian::U32;

use super::outline::Outline;
use super::plan::Plan;
use crate::ir::record::Record;

/// Marks the definitions that have a result type, and so cannot be one.
const TYPED: u32 = 1 << 31;

/// How many slots of the dense table each word of the file pays for.
const SLOTS_PER_WORD: usize = 4;

/// For each id, the index of its single definition, or 0.
pub(super) struct Definitions {
    dense: Vec<u32>,
    /// The ids past the end of `dense`, so that memory follows the file's size and not its ids.
    sparse: HashMap<u32, u32>,
}

impl Definitions {
    /// Finds the definitions in a file of `words` words, and turns each draft's type into an index.
    pub fn resolve(outline: &mut Outline, bound: u32, words: usize) -> Self {
        let mut definitions = Self {
            dense: vec![0; (bound as usize).clamp(1, words * SLOTS_PER_WORD)],
            sparse: HashMap::default(),
        };
        let (mut index, mut repeated) = (0, Vec::new());
        for drafts in [&outline.heads, &outline.bodies] {
            for (record, id) in drafts.records.iter().zip(&drafts.ids) {
                index += 1;
                let entry = index | (u32::from(record.ty.get() != 0) * TYPED);
                // Instructions without a result write 0 to slot 0, which saves a branch.
                let entry = std::hint::select_unpredictable(id.get() == 0, 0, entry);
                if std::mem::replace(definitions.slot(id.get()), entry) != 0 {
                    repeated.push(id.get());
                }
            }
        }
        for id in repeated {
            *definitions.slot(id) = 0;
        }
        for drafts in [&mut outline.heads, &mut outline.bodies] {
            for (record, id) in drafts.records.iter_mut().zip(&mut drafts.ids) {
                let ty = definitions.entry(record.ty.get());
                if (record.ty.get() != 0) == (1..TYPED).contains(&ty) {
                    record.ty.set(ty);
                } else {
                    definitions.demote(record, id);
                }
            }
        }
        definitions
    }

    /// The index of the single definition of `id`, or 0.
    #[inline]
    pub fn get(&self, id: u32) -> u32 {
        self.entry(id) & !TYPED
    }

    #[inline]
    fn entry(&self, id: u32) -> u32 {
        match self.dense.get(id as usize) {
            Some(&entry) => entry,
            None => self.sparse_entry(id),
        }
    }

    #[cold]
    fn sparse_entry(&self, id: u32) -> u32 {
        self.sparse.get(&id).copied().unwrap_or(0)
    }

    #[inline]
    fn slot(&mut self, id: u32) -> &mut u32 {
        match self.dense.get_mut(id as usize) {
            Some(slot) => slot,
            None => self.sparse.entry(id).or_default(),
        }
    }

    /// Makes plain words of the type and result id of a draft whose type is unusable.
    #[cold]
    fn demote(&mut self, record: &mut Record, id: &mut U32) {
        *self.slot(id.get()) = 0;
        id.set(0);
        record.ty.set(0);
        record.layout.set(Plan::OPAQUE.0);
        record.payload[0] -= 2;
        record.payload[1] += 2;
    }
}
