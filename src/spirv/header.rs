//! The header of a SPIR-V file, which the root instruction holds.

use crate::{Error, InstId, Op, Operand, Result, Source};

/// The order of the bytes in each word of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// The lowest byte first, as nearly every file has it.
    #[default]
    Little,
    /// The highest byte first.
    Big,
}

impl ByteOrder {
    /// Gives native `words` this order in memory.
    pub(super) fn apply(self, words: &mut [u32]) {
        match self {
            Self::Little => words.iter_mut().for_each(|word| *word = word.to_le()),
            Self::Big => words.iter_mut().for_each(|word| *word = word.to_be()),
        }
    }
}

/// The header of a SPIR-V module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    /// The version word: `0x0001_0600` for 1.6.
    pub version: u32,
    /// The tool that made the module in the high half, and its version in the low half.
    pub generator: u32,
    /// In a valid module, a number above every id.
    pub bound: u32,
    /// Reserved; 0 in a valid module.
    pub schema: u32,
    /// The byte order of the file.
    pub byte_order: ByteOrder,
}

impl Header {
    /// The first word of every file.
    pub const MAGIC: u32 = 0x0723_0203;
    /// The words that a header takes in a file.
    pub(crate) const WORDS: usize = 5;

    /// The header of a module.
    ///
    /// # Errors
    ///
    /// Fails if the module is not SPIR-V.
    pub fn of(source: &(impl Source + ?Sized)) -> Result<Self> {
        source.dialect().require(&super::dialect())?;
        let root = source.inst(InstId::ROOT)?;
        let word = |position| match root.operand(position) {
            Some(Operand::U32(word)) => word,
            _ => 0,
        };
        let header = Self {
            version: word(0),
            generator: word(1),
            bound: word(2),
            schema: word(3),
            byte_order: if word(4) == 0 {
                ByteOrder::Little
            } else {
                ByteOrder::Big
            },
        };
        let is_bare = root.op() == Op(0) && root.ty().is_none() && root.original_id().is_none();
        if !is_bare || !root.operands().eq(header.operands()) {
            return Err(Error::malformed("the root instruction is no SPIR-V header"));
        }
        Ok(header)
    }

    /// The major and minor version.
    pub fn major_minor(self) -> (u8, u8) {
        let [_, major, minor, _] = self.version.to_be_bytes();
        (major, minor)
    }

    /// The operands of the root instruction of a module with this header.
    pub fn operands<'a, R>(self) -> impl Iterator<Item = Operand<'a, R>> {
        let big = (self.byte_order == ByteOrder::Big).then_some(1);
        self.words()
            .into_iter()
            .skip(1)
            .chain(big)
            .map(Operand::U32)
    }

    /// The first five words of the file.
    pub(crate) fn words(self) -> [u32; Self::WORDS] {
        [
            Self::MAGIC,
            self.version,
            self.generator,
            self.bound,
            self.schema,
        ]
    }
}
