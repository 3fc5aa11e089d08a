//! Lists: the operands that a form's lanes and text leave over, in `sLeo`.
//!
//! A list is a series of runs of one kind. Each starts with a varint of 16 times its length,
//! plus 8 if another run follows, plus the kind.

use crate::Result;
use crate::format::bytes::{Cursor, put_varint, unzigzag, zigzag};
use crate::ir::layout::Kind;

const MORE: u64 = 8;

/// How a list codes its references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refs {
    /// As value numbers; the run has kind 0.
    #[cfg_attr(
        not(feature = "spirv"),
        expect(dead_code, reason = "only SPIR-V's hints ask for it")
    )]
    Absolute,
    /// As differences from the list's previous reference, or from the next value number.
    Relative,
}

/// Appends a list that is not empty. A reference is given as its value number, and a string as
/// its length.
pub(super) fn write(out: &mut Vec<u8>, operands: &[(Kind, u64)], refs: Refs, here: u32) {
    let mut previous = here;
    let mut runs = operands.chunk_by(|a, b| a.0 == b.0).peekable();
    while let Some(run) = runs.next() {
        let kind = match (run[0].0, refs) {
            (Kind::Ref, Refs::Absolute) => 0,
            (kind, _) => kind as u64,
        };
        let more = if runs.peek().is_some() { MORE } else { 0 };
        put_varint(out, (run.len() as u64) << 4 | more | kind);
        for &(_, bits) in run {
            if kind == Kind::Ref as u64 {
                let from = std::mem::replace(&mut previous, bits as u32);
                put_varint(out, zigzag(previous.wrapping_sub(from)));
            } else {
                put_varint(out, bits);
            }
        }
    }
}

/// Reads one list, and hands each operand to `each` as [`write`] takes it.
#[inline]
pub(super) fn read(
    input: &mut Cursor<'_>,
    here: u32,
    mut each: impl FnMut(Kind, u64) -> Result<()>,
) -> Result<()> {
    let mut previous = here;
    loop {
        let head = input.varint64()?;
        let kind = Kind::from_bits(head as u32);
        for _ in 0..head >> 4 {
            let bits = match kind {
                Some(Kind::Ref) => {
                    previous = previous.wrapping_add(unzigzag(input.varint()?));
                    previous.into()
                }
                Some(Kind::I64 | Kind::F64) => input.varint64()?,
                _ => input.varint()?.into(),
            };
            each(kind.unwrap_or(Kind::Ref), bits)?;
        }
        if head & MORE == 0 {
            return Ok(());
        }
    }
}
