//! Layouts: how a record says of what kind each of its operands is.
//!
//! A layout follows from the kinds alone, so that a module needs no table of layouts, and equal
//! instructions are equal records.

use std::hint::select_unpredictable;

/// The kind of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Kind {
    Ref = 1,
    U32 = 2,
    Word = 3,
    Str = 4,
    Blob = 5,
    I64 = 6,
    F64 = 7,
}

impl Kind {
    /// The kind in the low three bits of `bits`, where 0 is none.
    #[inline]
    pub const fn from_bits(bits: u32) -> Option<Self> {
        match bits & 7 {
            1 => Some(Self::Ref),
            2 => Some(Self::U32),
            3 => Some(Self::Word),
            4 => Some(Self::Str),
            5 => Some(Self::Blob),
            6 => Some(Self::I64),
            7 => Some(Self::F64),
            _ => None,
        }
    }

    /// The number of words that an operand of this kind takes.
    #[inline]
    pub const fn words(self) -> usize {
        1 + matches!(self, Self::I64 | Self::F64) as usize
    }

    /// Whether the operand's word is an index into the string table.
    #[inline]
    pub const fn is_bytes(self) -> bool {
        matches!(self, Self::Str | Self::Blob)
    }
}

/// The `layout` field of a record.
///
/// 0 to 9 are Slang's payload types. [`Self::MIXED`] keeps its kinds with the operands. Any other
/// has the top bit set and spells up to five kinds, three bits each, the first lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout(pub u16);

const NO_SPELLING: u16 = u16::MAX;
const SEVEN_REFS: u32 = 0o111_1111;

/// The spelled kinds of layouts 0 to 10, in octal and so from right to left.
const NUMBERED: [u16; 11] = [
    0,
    0o1,
    0o11,
    0o21,
    NO_SPELLING,
    0o4,
    0o44,
    0o2,
    0o7,
    0o6,
    NO_SPELLING,
];

/// The layout for each spelling of at most two kinds.
const SHORT: [u16; 64] = {
    let mut layouts = [0; 64];
    let mut spelling = 0;
    while spelling < 64 {
        layouts[spelling] = Layout::SPELLED | spelling as u16;
        spelling += 1;
    }
    let mut number = 0;
    while number < NUMBERED.len() {
        if NUMBERED[number] < 64 {
            layouts[NUMBERED[number] as usize] = number as u16;
        }
        number += 1;
    }
    layouts
};

impl Layout {
    /// Three or more references.
    pub const REFS: Self = Self(4);
    /// Six or more operands that are not all references. Their external words begin with the
    /// kinds, [`Self::KINDS_PER_WORD`] to a word, the first lowest.
    pub const MIXED: Self = Self(10);
    pub const KINDS_PER_WORD: usize = 8;
    /// The most operands whose kinds a layout can spell.
    pub const MAX_SPELLED: usize = 5;
    /// The most operand words that a record holds itself.
    pub const INLINE_WORDS: usize = 2;
    const SPELLED: u16 = 0x8000;

    /// The one layout for operands of these kinds.
    #[inline]
    pub fn of(kinds: &[Kind]) -> Self {
        if kinds.len() <= Self::MAX_SPELLED {
            let spell = |spelling, &kind| spelling << 3 | kind as u16;
            Self::spelled(kinds.iter().rfold(0, spell))
        } else if kinds.iter().all(|&kind| kind == Kind::Ref) {
            Self::REFS
        } else {
            Self::MIXED
        }
    }

    /// The one layout for a spelling of up to five kinds.
    #[inline]
    pub const fn spelled(spelling: u16) -> Self {
        match spelling {
            0..64 => Self(SHORT[spelling as usize]),
            0o111 | 0o1111 | 0o11111 => Self::REFS,
            _ => Self(Self::SPELLED | spelling),
        }
    }

    /// The one layout for up to seven kinds, three bits each.
    #[inline]
    pub const fn of_packed(kinds: u32) -> Self {
        match Self::count(kinds) {
            ..=Self::MAX_SPELLED => Self::spelled(kinds as u16),
            count if kinds == SEVEN_REFS >> (3 * (7 - count)) => Self::REFS,
            _ => Self::MIXED,
        }
    }

    /// The kinds, three bits each; `None` for [`Self::REFS`], [`Self::MIXED`] and unassigned values.
    #[inline]
    pub fn spelling(self) -> Option<u16> {
        let numbered = NUMBERED[usize::from(self.0).min(NUMBERED.len() - 1)];
        let spelling =
            select_unpredictable(self.0 >= Self::SPELLED, self.0 & !Self::SPELLED, numbered);
        (spelling != NO_SPELLING).then_some(spelling)
    }

    /// The spelling and the number of operands, if none is a string or takes two words.
    #[inline]
    pub fn narrow_spelling(self) -> Option<(u16, usize)> {
        let spelling = self.spelling().filter(|spelling| spelling & 0o44444 == 0)?;
        Some((spelling, Self::count(spelling.into())))
    }

    /// The kinds of the first operands of a valid layout, three bits each, without a branch. For
    /// [`Self::REFS`] they are seven references, and for [`Self::MIXED`] all ones.
    #[inline]
    pub fn first_kinds(self) -> u32 {
        const FIRST: [u32; 16] = {
            let (mut kinds, mut number) = ([u32::MAX; 16], 0);
            while number < NUMBERED.len() - 1 {
                kinds[number] = NUMBERED[number] as u32;
                number += 1;
            }
            kinds[Layout::REFS.0 as usize] = SEVEN_REFS;
            kinds
        };
        let (numbered, spelled) = (FIRST[usize::from(self.0 % 16)], self.0 & !Self::SPELLED);
        select_unpredictable(self.0 >= Self::SPELLED, spelled.into(), numbered)
    }

    /// Whether the operands take more words than a record holds itself.
    #[inline]
    pub fn is_external(self) -> bool {
        let kinds = self.first_kinds();
        let is_wide = kinds >> 1 & kinds >> 2 & 0o11 != 0;
        (kinds > 0o77) | (kinds > 0o7) & is_wide
    }

    /// Whether an operand may be a [`Kind::Word`]. Only [`Self::MIXED`] leaves that open.
    #[inline]
    pub fn may_have_word(self) -> bool {
        let kinds = self.first_kinds();
        self == Self::MIXED || kinds & kinds >> 1 & !(kinds >> 2) & 0o11111 != 0
    }

    /// Whether an operand may be a string or blob. Only [`Self::MIXED`] leaves that open.
    #[inline]
    pub fn may_have_strings(self) -> bool {
        let kinds = self.first_kinds();
        self == Self::MIXED || kinds >> 2 & !(kinds >> 1) & 0o11111 != 0
    }

    /// The number of `kinds`, which have three bits each.
    #[inline]
    pub const fn count(kinds: u32) -> usize {
        (u32::BITS - kinds.leading_zeros()).div_ceil(3) as usize
    }

    /// The number of operands in a spelling, and of their words.
    #[inline]
    pub fn measure(spelling: u16) -> (usize, usize) {
        let count = Self::count(spelling.into());
        let wide = (spelling >> 1 & spelling >> 2 & 0o11111).count_ones();
        (count, count + wide as usize)
    }

    /// The number of words of kinds that lead `count` operands.
    #[inline]
    pub fn leading_words(self, count: usize) -> usize {
        match self {
            Self::MIXED => count.div_ceil(Self::KINDS_PER_WORD),
            _ => 0,
        }
    }

    /// The kinds in one of [`Self::kind_words`], three bits each.
    #[inline]
    pub fn kinds_in(word: u32) -> u32 {
        let pairs = word & 0x0707_0707 | (word & 0x7070_7070) >> 1;
        let fours = pairs & 0x003f_003f | (pairs & 0x3f00_3f00) >> 2;
        fours & 0xfff | (fours & 0x0fff_0000) >> 4
    }

    /// The words that lead the operands of a [`Self::MIXED`] record.
    pub fn kind_words(kinds: &[Kind]) -> impl Iterator<Item = u32> {
        let pack = |group: &[Kind]| group.iter().rfold(0, |word, &kind| word << 4 | kind as u32);
        kinds.chunks(Self::KINDS_PER_WORD).map(pack)
    }
}
