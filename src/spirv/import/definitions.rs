//! The instruction that defines each id.

use foldhash::HashMap;

/// Marks an entry that has a result type, and so cannot be one.
pub(super) const TYPED: u32 = 1 << 31;
/// The entry of an id without a single definition.
pub(super) const UNDEFINED: u32 = 1 << 30;
/// Marks an entry that counts from the start of the bodies, until [`Definitions::finish`].
pub(super) const IN_BODY: u32 = UNDEFINED;

/// How many slots of the dense table each word of the file pays for.
const SLOTS_PER_WORD: usize = 2;

/// For each id an *entry*: the index of its definition, with the flags above. A file of 4 GiB has
/// too few instructions for an index to reach those.
///
/// An id's *key* is one more than the id. Key 0 stands for "no id", so that
/// instructions with and without ids take the same path.
pub(super) struct Definitions {
    dense: Vec<u32>,
    /// The keys past the end of `dense`, so that memory follows the file's size and not its ids.
    sparse: HashMap<u64, u32>,
}

#[inline]
pub(super) fn key(id: u32) -> u64 {
    u64::from(id) + 1
}

impl Definitions {
    /// For a file of `words` words that claims this bound.
    pub fn new(bound: u32, words: usize) -> Self {
        let ids = (bound as usize).min(words * SLOTS_PER_WORD);
        Self {
            dense: vec![0; 1 + ids.next_power_of_two()],
            sparse: HashMap::default(),
        }
    }

    #[inline]
    pub fn table(&mut self) -> Table<'_> {
        Table {
            dense: &mut self.dense,
            sparse: &mut self.sparse,
        }
    }

    /// Ends the defining, now that it is known how many instructions come before the bodies.
    /// Tells how many ids have an entry.
    pub fn finish(&mut self, heads: u32) -> u32 {
        let settle = |entry: &mut u32| {
            let moved = if *entry & IN_BODY == 0 {
                *entry
            } else {
                *entry - IN_BODY + heads
            };
            *entry = if moved == 0 { UNDEFINED } else { moved };
            u32::from(moved != 0)
        };
        let dense: u32 = self.dense[1..].iter_mut().map(settle).sum();
        let defined = dense + self.sparse.values_mut().map(settle).sum::<u32>();
        self.forget(0);
        defined
    }

    /// Leaves `id` without a definition. Only for after [`Self::finish`].
    pub fn forget(&mut self, id: u32) {
        self.table().define(key(id), UNDEFINED);
    }

    /// The index of the single definition of `id`.
    #[inline]
    pub fn get(&self, id: u32) -> Option<u32> {
        let entry = self.entry(id);
        (entry != UNDEFINED).then_some(entry & !TYPED)
    }

    /// Like [`get`](Self::get), if that definition can be a result type.
    #[inline]
    pub fn get_type(&self, id: u32) -> Option<u32> {
        Some(self.entry(id)).filter(|&entry| entry < UNDEFINED)
    }

    /// The entries of the low ids, which in a valid file are all. Their number is a power of two.
    pub fn dense(&self) -> &[u32] {
        &self.dense[1..]
    }

    #[inline]
    fn entry(&self, id: u32) -> u32 {
        match usize::try_from(key(id))
            .ok()
            .and_then(|key| self.dense.get(key))
        {
            Some(&entry) => entry,
            None => self.sparse_entry(key(id)),
        }
    }

    #[cold]
    fn sparse_entry(&self, key: u64) -> u32 {
        self.sparse.get(&key).copied().unwrap_or(UNDEFINED)
    }
}

/// [`Definitions`] that are being made, as a loop can keep them in registers.
pub(super) struct Table<'a> {
    dense: &'a mut [u32],
    sparse: &'a mut HashMap<u64, u32>,
}

impl Table<'_> {
    #[inline(always)]
    pub fn define(&mut self, key: u64, entry: u32) {
        match usize::try_from(key)
            .ok()
            .and_then(|key| self.dense.get_mut(key))
        {
            Some(slot) => *slot = entry,
            None => define_sparse(self.sparse, key, entry),
        }
    }
}

#[cold]
#[inline(never)]
fn define_sparse(sparse: &mut HashMap<u64, u32>, key: u64, entry: u32) {
    sparse.insert(key, entry);
}
