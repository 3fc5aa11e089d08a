//! From SPIR-V words to the model.
//!
//! The first pass, [`outline`], splits the words into instructions and finds the one behind each
//! id. The second, [`records`], fills the module's tables: through [`fixed`] where a short
//! instruction fits a pattern, and else through [`walk`].

mod definitions;
mod fixed;
mod outline;
mod plan;
mod records;
mod walk;

use std::borrow::Cow;

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, IntoBytes};

use self::outline::Outline;
use super::{ByteOrder, Header};
use crate::{Error, ErrorKind, Format, Limits, Module, Result, sniff};

/// Reads a SPIR-V binary of either byte order, within the default [`Limits`].
///
/// Anything that splits into instructions is accepted, valid or not, and
/// [`export`](super::export) gives its bytes back.
pub fn import(bytes: &[u8]) -> Result<Module> {
    import_with(bytes, &Limits::default())
}

/// Like [`import`], within the given limits.
pub fn import_with(bytes: &[u8], limits: &Limits) -> Result<Module> {
    let stored = bytes.len() as u64;
    let (words, byte_order) = words(bytes)?;
    limits.check_size(stored, stored)?;
    let header = Header {
        version: words[1].get(),
        generator: words[2].get(),
        bound: words[3].get(),
        schema: words[4].get(),
        byte_order,
    };
    let outline = Outline::of(&words, header.bound)?;
    limits.check_instructions(outline.instructions().into())?;
    let module = Module::new(super::dialect(), records::tables(&words, header, outline));
    limits.check_size(stored, module.size_in_bytes() as u64)?;
    Ok(module)
}

/// The words of a file, of which there are enough for a header, in little-endian order.
fn words(bytes: &[u8]) -> Result<(Cow<'_, [U32]>, ByteOrder)> {
    if Format::of(bytes) != Some(Format::Spirv) {
        return Err(sniff::unexpected(bytes, Format::Spirv));
    }
    let len = bytes.len() as u64;
    if len > u32::MAX.into() {
        let message = format!("a module of {len} bytes exceeds the limit of 4 GiB");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    if bytes.len() < Header::WORDS * 4 {
        let message = format!("the SPIR-V header is cut short: it has {len} of its 20 bytes");
        return Err(Error::malformed(message).at(len));
    }
    let words = <[U32]>::ref_from_bytes(bytes).map_err(|_| {
        let message = format!("the length, {len} bytes, is not a multiple of 4");
        Error::malformed(message).at(len - len % 4)
    })?;
    if words[0].get() == Header::MAGIC {
        return Ok((words.into(), ByteOrder::Little));
    }
    let swapped = words.iter().map(|word| U32::new(word.get().swap_bytes()));
    Ok((swapped.collect(), ByteOrder::Big))
}

/// The string at the start of `words`, if it ends in a NUL and has only zeros for padding.
#[inline]
fn string(words: &[U32]) -> Option<&[u8]> {
    let bytes = words.as_bytes();
    let len = memchr::memchr(0, bytes)?;
    (words[len / 4].get() >> (len % 4 * 8) == 0).then_some(&bytes[..len])
}
