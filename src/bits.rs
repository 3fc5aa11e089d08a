//! Sets of positions, small enough to stay in a cache.

/// A set of numbers, which grows as they are added.
#[derive(Default)]
pub(crate) struct Bits(Vec<u64>);

impl Bits {
    /// An empty set with room for the numbers below `len`.
    pub fn with_room(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)])
    }

    #[inline]
    pub fn has(&self, at: usize) -> bool {
        (self.0.get(at / 64)).is_some_and(|bits| bits >> (at % 64) & 1 != 0)
    }

    #[inline]
    pub fn add(&mut self, at: usize) {
        if at / 64 >= self.0.len() {
            self.0.resize(at / 64 + 1024, 0);
        }
        self.0[at / 64] |= 1 << (at % 64);
    }

    /// The members, in order.
    #[cfg(feature = "slang")]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        positions(self.0.iter().copied())
    }

    pub fn ranked(self) -> Ranked {
        let mut counts = vec![0];
        counts.extend(self.0.iter().scan(0, |count, bits| {
            *count += bits.count_ones();
            Some(*count)
        }));
        Ranked { bits: self, counts }
    }
}

/// The position of each set bit of `groups`, in order.
#[inline(always)]
pub(crate) fn positions(groups: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    groups.enumerate().flat_map(|(group, mut left)| {
        std::iter::from_fn(move || {
            let bit = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(64 * group + bit)
        })
    })
}

/// A finished set, whose members are numbered.
pub(crate) struct Ranked {
    pub bits: Bits,
    /// The members before each group of 64 numbers, and then all.
    counts: Vec<u32>,
}

impl Ranked {
    pub fn len(&self) -> usize {
        self.counts[self.counts.len() - 1] as usize
    }

    /// The number of the member `at`, from 1.
    #[inline]
    pub fn number(&self, at: usize) -> u32 {
        self.counts[at / 64] + (self.bits.0[at / 64] << (63 - at % 64)).count_ones()
    }
}
