//! The bytes behind a reader.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use positioned_io::ReadAt;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::{Error, Format, Limits, Result, sniff};

/// A file up to this size is read at once, which is quicker than finding its chunks.
const READ_WHOLE: u64 = 32 << 10;

/// A record that any bytes at any address can stand for.
pub(super) trait Pod:
    FromBytes + IntoBytes + Immutable + KnownLayout + Unaligned + Copy
{
}
impl<T: FromBytes + IntoBytes + Immutable + KnownLayout + Unaligned + Copy> Pod for T {}

/// Bytes in memory, or a file that is read by position.
///
/// Files are not mapped: a mapped file that another process cuts short kills its reader.
#[derive(Debug)]
pub(crate) enum Input<'a> {
    Bytes(Cow<'a, [u8]>),
    /// The part of a file that holds the module.
    File(File, Range<u64>),
}

impl<'a> Input<'a> {
    /// The file at `path`. The caller adds the path to errors.
    pub fn open(path: &Path, limits: &Limits) -> Result<Self> {
        Self::file(File::open(path)?, limits)
    }

    /// A whole file. One that cannot be read by position, such as a pipe, is read to its end.
    pub fn file(file: File, limits: &Limits) -> Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() > READ_WHOLE {
            return Ok(Self::File(file, 0..metadata.len()));
        }
        if metadata.is_dir() {
            return Err(sniff::directory());
        }
        Ok(Self::Bytes(read_all(file, metadata.len(), limits)?.into()))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File(_, part) => part.end - part.start,
        }
    }

    /// The bytes of `range`, which must lie inside the input.
    #[inline]
    pub fn bytes(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Bytes(bytes) => Ok(bytes[range.start as usize..range.end as usize].into()),
            Self::File(..) => self.records(range),
        }
    }

    /// The records in `range`, which must lie inside the input. They are borrowed if it is.
    pub(super) fn records<T: Pod>(&self, range: Range<u64>) -> Result<Cow<'a, [T]>> {
        let here = |error: Error| error.at(range.start);
        let within = range.start as usize..range.end as usize;
        match self {
            Self::Bytes(Cow::Borrowed(bytes)) => cast(bytes[within].into()).map_err(here),
            Self::Bytes(Cow::Owned(bytes)) => {
                let records = cast::<T>(bytes[within].into()).map_err(here)?;
                Ok(records.into_owned().into())
            }
            Self::File(..) if !within.len().is_multiple_of(size_of::<T>()) => Err(here(uneven())),
            Self::File(file, part) => {
                let mut records = vec![T::new_zeroed(); within.len() / size_of::<T>()];
                match file.read_exact_at(part.start + range.start, records.as_mut_bytes()) {
                    Ok(()) => Ok(records.into()),
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                        Err(Error::malformed("the file was cut short while it was open")
                            .at(range.start))
                    }
                    Err(error) => Err(Error::from(error).at(range.start)),
                }
            }
        }
    }
}

/// `bytes` as records, which are borrowed if they are.
pub(super) fn cast<T: Pod>(bytes: Cow<'_, [u8]>) -> Result<Cow<'_, [T]>> {
    match bytes {
        Cow::Borrowed(bytes) => Ok(<[T]>::ref_from_bytes(bytes).map_err(|_| uneven())?.into()),
        Cow::Owned(bytes) => Ok(cast::<T>(bytes[..].into())?.into_owned().into()),
    }
}

#[cold]
fn uneven() -> Error {
    Error::malformed("a slice holds part of a record")
}

/// Reads a stream to its end, unless it is longer than the limits allow. Of one in no known
/// format it reads only enough to say so, since it may never end.
pub(crate) fn read_all(mut stream: impl Read, expected: u64, limits: &Limits) -> Result<Vec<u8>> {
    limits.check_input(expected)?;
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    let first = expected.max(sniff::LOOK_AHEAD) + 1;
    let has_more = (&mut stream).take(first).read_to_end(&mut bytes)? as u64 == first;
    if has_more && Format::of(&bytes).is_some() {
        stream.take(limits.max_bytes).read_to_end(&mut bytes)?;
    }
    limits.check_input(bytes.len() as u64)?;
    Ok(bytes)
}
