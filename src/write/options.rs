//! How a module is to be written.

use std::ops::RangeInclusive;

use crate::codec::compress::Compression;
use crate::codec::hints::Hints;
use crate::format::Codec;
use crate::{Error, Result};

/// How a module is to be written. The same module and options always give the same bytes.
///
/// The default codec is [`Codec::Zstd`], or [`Codec::Lz4`] in a build without the `zstd` feature.
///
/// ```
/// use irpack::{Codec, Options};
///
/// let fastest_to_load = Options::default().codec(Codec::Lz4);
/// let small = Options::default().level(19);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) codec: Codec,
    pub(crate) level: u8,
    page_size: Option<u32>,
    /// Overrides the dialect's choice of priors.
    pub(crate) priors: Option<u8>,
    /// Whether to stop after the page coding, for a caller that compresses many modules together.
    pub(crate) uncompressed: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            codec: Codec::default(),
            level: Self::DEFAULT_LEVEL,
            page_size: None,
            priors: None,
            uncompressed: false,
        }
    }
}

impl Options {
    /// The levels that there are.
    pub const LEVELS: RangeInclusive<u8> = 1..=22;
    /// The level unless another is set.
    pub const DEFAULT_LEVEL: u8 = 1;
    const THOROUGH: u8 = 16;

    /// Sets the codec.
    #[must_use]
    pub fn codec(mut self, codec: Codec) -> Self {
        self.codec = codec;
        self
    }

    /// Sets how hard to try, as one of [`Self::LEVELS`]. It is Zstandard's level, and from 16 on
    /// makes the pages of any codec larger. [`Codec::Max`] has no levels, and always large pages.
    #[must_use]
    pub fn level(mut self, level: u8) -> Self {
        self.level = level;
        self
    }

    /// Sets about how many instructions a page holds. Smaller pages make one instruction quicker
    /// to reach, and the file larger.
    #[must_use]
    pub fn page_size(mut self, instructions: u32) -> Self {
        self.page_size = Some(instructions);
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !Self::LEVELS.contains(&self.level) {
            let (level, (min, max)) = (self.level, Self::LEVELS.into_inner());
            return Err(Error::invalid(format!(
                "level {level} is not between {min} and {max}"
            )));
        }
        Compression::require(self.codec)
    }

    /// Whether size matters more than the time to reach one instruction, or one entry of a pack.
    pub(crate) fn is_thorough(&self) -> bool {
        self.level >= Self::THOROUGH || self.codec == Codec::Max
    }

    pub(super) fn compressor(&self) -> Codec {
        if self.uncompressed {
            Codec::None
        } else {
            self.codec
        }
    }

    /// The instructions in a page, and the most in a module that is not cut at all.
    pub(super) fn page_insts(&self, hints: &Hints) -> [u64; 2] {
        let usual = u64::from(hints.page_size) * if self.is_thorough() { 8 } else { 1 };
        self.page_size
            .map_or([usual, 2 * usual], |size| [size.max(1).into(); 2])
    }
}
