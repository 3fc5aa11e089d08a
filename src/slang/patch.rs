//! The bytes in which a file differs from what its module regenerates.
//!
//! No compiler's output is known to need any. They make the round trip exact whatever a file has
//! in its padding, its unused fields or the order of its tables.

use super::bytes::{Cursor, Put};
use crate::{Error, Result};

const DIGEST_BYTES: usize = 16;

/// Differences closer than this are kept as one.
const GAP: usize = 4;

fn digest(bytes: &[u8]) -> [u8; DIGEST_BYTES] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|at| hash.as_bytes()[at])
}

/// What turns `regenerated` into `original`.
pub(super) fn between(regenerated: &[u8], original: &[u8]) -> Vec<u8> {
    // Where the lengths differ, the part after the last change is shifted and not changed.
    let pairs = regenerated.iter().rev().zip(original.iter().rev());
    let tail = pairs.take_while(|(a, b)| a == b).count();
    let mut patch = digest(regenerated).to_vec();
    patch.number(tail as u64);

    let original = &original[..original.len() - tail];
    let differs = |at: &usize| regenerated.get(*at) != Some(&original[*at]);
    let mut done = 0;
    while done < original.len() {
        let start = (done..original.len())
            .find(differs)
            .unwrap_or(original.len());
        let mut end = start;
        while let Some(at) = (end..original.len().min(end + GAP)).find(differs) {
            end = at + 1;
        }
        patch.number((start - done) as u64);
        patch.counted(&original[start..end]);
        done = end;
    }
    patch
}

/// The original file, or `regenerated` itself if the module has been edited since the import.
pub(super) fn apply(patch: &[u8], regenerated: Vec<u8>) -> Result<Vec<u8>> {
    let mut cursor = Cursor::new(patch, 0);
    if cursor.array()? != digest(&regenerated) {
        return Ok(regenerated);
    }
    let outside = || Error::malformed("it keeps bytes that the file does not have");
    let tail = regenerated
        .len()
        .checked_sub(cursor.size()?)
        .ok_or_else(outside)?;
    let mut out = Vec::with_capacity(regenerated.len());
    while !cursor.is_empty() {
        let rest = regenerated.get(out.len()..).unwrap_or_default();
        out.extend_from_slice(rest.get(..cursor.size()?).ok_or_else(outside)?);
        out.extend_from_slice(cursor.counted()?);
    }
    out.extend_from_slice(&regenerated[tail..]);
    Ok(out)
}
