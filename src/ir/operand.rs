//! Operands, and iteration over those of one instruction.

use std::fmt;

use zerocopy::little_endian::U32;

use super::InstId;
use super::layout::{Kind, Layout};
use super::record::Record;
use super::tables::Pools;

/// One operand. `R` is how it refers to an instruction: by [`InstId`] in a module, and by
/// [`Handle`](super::Handle) in a builder.
///
/// Floats are compared by their bits: a NaN equals itself, and `0.0` differs from `-0.0`.
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a, R = InstId> {
    /// Another instruction, or none.
    Ref(Option<R>),
    /// A 32-bit number that is certainly no reference.
    U32(u32),
    /// A word of unknown meaning, which may be a reference in the dialect's own numbering.
    Word(u32),
    /// A 64-bit integer.
    I64(i64),
    /// A 64-bit float.
    F64(f64),
    /// Text, which need not be UTF-8.
    Str(&'a [u8]),
    /// Bytes that are not text.
    Blob(&'a [u8]),
}

impl<'a, R> Operand<'a, R> {
    /// The instruction referred to, if this is a reference to one.
    #[inline]
    pub fn target(self) -> Option<R> {
        match self {
            Self::Ref(target) => target,
            _ => None,
        }
    }

    /// The bytes of a string or blob.
    #[inline]
    pub fn bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Str(bytes) | Self::Blob(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The same operand, with the instruction that it refers to, if any, passed through `f`.
    #[inline]
    pub fn map<T>(self, f: impl FnOnce(R) -> T) -> Operand<'a, T> {
        match self {
            Self::Ref(target) => Operand::Ref(target.map(f)),
            Self::U32(value) => Operand::U32(value),
            Self::Word(value) => Operand::Word(value),
            Self::I64(value) => Operand::I64(value),
            Self::F64(value) => Operand::F64(value),
            Self::Str(bytes) => Operand::Str(bytes),
            Self::Blob(bytes) => Operand::Blob(bytes),
        }
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Ref(_) => Kind::Ref,
            Self::U32(_) => Kind::U32,
            Self::Word(_) => Kind::Word,
            Self::I64(_) => Kind::I64,
            Self::F64(_) => Kind::F64,
            Self::Str(_) => Kind::Str,
            Self::Blob(_) => Kind::Blob,
        }
    }
}

impl<R> From<R> for Operand<'_, R> {
    fn from(target: R) -> Self {
        Self::Ref(Some(target))
    }
}

impl<R: PartialEq> PartialEq for Operand<'_, R> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Ref(a), Self::Ref(b)) => a == b,
            (Self::U32(a), Self::U32(b)) | (Self::Word(a), Self::Word(b)) => a == b,
            (Self::I64(a), Self::I64(b)) => a == b,
            (Self::F64(a), Self::F64(b)) => a.to_bits() == b.to_bits(),
            (Self::Str(a), Self::Str(b)) | (Self::Blob(a), Self::Blob(b)) => a == b,
            _ => false,
        }
    }
}

impl<R: Eq> Eq for Operand<'_, R> {}

/// The two words of a 64-bit operand, the low one first.
#[inline]
pub(crate) fn halves(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

/// The operands of one instruction, in order.
#[derive(Clone)]
pub struct Operands<'a> {
    /// The kinds at hand, three bits each. At 0 they are refilled from `kind_words`.
    kinds: u32,
    /// Empty where every remaining kind is at hand or is a reference.
    kind_words: &'a [U32],
    /// Starts at the next operand, and may run past the last.
    words: &'a [U32],
    left: usize,
    pools: &'a Pools<'a>,
}

impl<'a> Operands<'a> {
    /// The operands of a valid record.
    #[inline(always)]
    pub(crate) fn new(record: &'a Record, pools: &'a Pools<'a>) -> Self {
        let layout = record.layout();
        let [start, count] = record.payload.map(U32::get);
        let (kinds, kind_words, words, left) = if let Some(spelling) = layout.spelling() {
            let (count, words) = Layout::measure(spelling);
            let words = match words {
                ..=Layout::INLINE_WORDS => &record.payload,
                _ => pools.externals_from(start),
            };
            (spelling.into(), &[][..], words, count)
        } else {
            let count = count as usize;
            let leading = layout.leading_words(count);
            let (kind_words, words) = pools.externals_from(start).split_at(leading);
            (0, kind_words, words, count)
        };
        Self {
            kinds,
            kind_words,
            words,
            left,
            pools,
        }
    }

    #[inline(always)]
    fn next_kind(&mut self) -> Kind {
        if self.kinds == 0
            && let Some(word) = self.kind_words.split_off_first()
        {
            self.kinds = Layout::kinds_in(word.get());
        }
        let kind = Kind::from_bits(self.kinds).unwrap_or(Kind::Ref);
        self.kinds >>= 3;
        kind
    }

    /// The next operand as it is stored: its kind, and its word or words.
    #[inline(always)]
    pub(crate) fn next_raw(&mut self) -> Option<(Kind, u64)> {
        self.left = self.left.checked_sub(1)?;
        let kind = self.next_kind();
        let mut bits = u64::from(self.words.split_off_first()?.get());
        if kind.words() == 2 {
            bits |= u64::from(self.words.split_off_first()?.get()) << 32;
        }
        Some((kind, bits))
    }
}

/// The operands of a valid record if each is one word and no string, which is much quicker to walk.
#[inline(always)]
pub(super) fn plain<'a>(
    record: &'a Record,
    pools: &'a Pools<'a>,
) -> Option<impl ExactSizeIterator<Item = Operand<'a>>> {
    let [start, count] = record.payload.map(U32::get);
    let (mut kinds, count) = match record.layout() {
        Layout::REFS => (0, count as usize),
        layout => layout.narrow_spelling()?,
    };
    let words = match count {
        ..=Layout::INLINE_WORDS => &record.payload,
        _ => pools.externals_from(start),
    };
    Some(words[..count].iter().map(move |word| {
        let kind = Kind::from_bits(u32::from(kinds) & 3);
        kinds >>= 3;
        match kind {
            Some(Kind::U32) => Operand::U32(word.get()),
            Some(Kind::Word) => Operand::Word(word.get()),
            _ => Operand::Ref(InstId::new(word.get())),
        }
    }))
}

impl<'a> Iterator for Operands<'a> {
    type Item = Operand<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Operand<'a>> {
        let (kind, bits) = self.next_raw()?;
        let word = bits as u32;
        Some(match kind {
            Kind::Ref => Operand::Ref(InstId::new(word)),
            Kind::U32 => Operand::U32(word),
            Kind::Word => Operand::Word(word),
            Kind::Str => Operand::Str(self.pools.string(word)),
            Kind::Blob => Operand::Blob(self.pools.string(word)),
            Kind::I64 => Operand::I64(bits as i64),
            Kind::F64 => Operand::F64(f64::from_bits(bits)),
        })
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Operand<'a>> {
        let n = n.min(self.left);
        if self.kinds == 0 && self.kind_words.is_empty() {
            self.words = &self.words[n..];
            self.left -= n;
        } else {
            for _ in 0..n {
                self.next_raw();
            }
        }
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Operands<'_> {}
impl std::iter::FusedIterator for Operands<'_> {}

impl fmt::Debug for Operands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
