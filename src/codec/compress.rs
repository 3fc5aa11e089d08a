//! The general-purpose compressors behind the page coding.

use super::priors::Priors;
use crate::format::Codec;
use crate::{Error, Result};

/// Below this size a slice is stored as it is: a frame could not pay for itself.
const MIN_LEN: usize = 32;

/// How to compress or decompress a slice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Compression {
    pub codec: Codec,
    pub priors: &'static Priors,
}

impl Compression {
    /// Fails unless this build has the codec.
    pub fn require(codec: Codec) -> Result<()> {
        let is_built = match codec {
            Codec::None | Codec::Lz4 => true,
            Codec::Zstd => cfg!(feature = "zstd"),
            Codec::Max => cfg!(feature = "max"),
        };
        if !is_built {
            let message = format!("the codec {codec} needs irpack's `{codec}` feature");
            return Err(Error::new(crate::ErrorKind::Unsupported, message));
        }
        Ok(())
    }

    /// Appends `raw` compressed, or as it is if that is no larger. The statistics of `raw` change
    /// at `breaks`.
    pub fn compress(
        self,
        level: u8,
        raw: &[u8],
        breaks: &[usize],
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let start = out.len();
        match self.codec {
            _ if raw.len() < MIN_LEN => {}
            Codec::Lz4 => {
                out.resize(
                    start + lz4_flex::block::get_maximum_output_size(raw.len()),
                    0,
                );
                let len = lz4_flex::block::compress_into(raw, &mut out[start..]);
                out.truncate(start + len.map_err(|error| Error::invalid(error.to_string()))?);
            }
            #[cfg(feature = "zstd")]
            Codec::Zstd => super::zstd::compress(self.priors, level, raw, breaks, out)?,
            #[cfg(feature = "max")]
            Codec::Max => super::max::compress(self.priors.model, raw, breaks, out)?,
            _ => _ = (level, breaks, self.priors),
        }
        if !(1..raw.len()).contains(&(out.len() - start)) {
            out.truncate(start);
            out.extend_from_slice(raw);
        }
        Ok(())
    }

    /// Fills `raw`, whose length the page table gave, from `stored`.
    pub fn decompress(self, stored: &[u8], raw: &mut [u8]) -> Result<()> {
        if stored.len() == raw.len() {
            raw.copy_from_slice(stored);
            return Ok(());
        }
        let len = match self.codec {
            Codec::Lz4 => lz4_flex::block::decompress_into(stored, raw)
                .map_err(|error| Error::malformed(format!("lz4: {error}")))?,
            #[cfg(feature = "zstd")]
            Codec::Zstd => super::zstd::decompress(self.priors, stored, raw)?,
            #[cfg(feature = "max")]
            Codec::Max => super::max::decompress(self.priors.model, stored, raw)?,
            _ => stored.len(),
        };
        if len != raw.len() {
            let message = format!("a slice decodes to {len} bytes, not {}", raw.len());
            return Err(Error::malformed(message));
        }
        Ok(())
    }
}
