//! Turns tokens back into a fossil AST.

use super::{Streams, token};
use crate::bits::Bits;
use crate::slang::bytes::{Cursor, Put, follow};
use crate::{Error, Result};

/// Appends the blob to `out`.
pub(super) fn decode(mut streams: Streams<Cursor<'_>>, out: &mut Vec<u8>) -> Result<()> {
    let base = out.len();
    // The offset of each target; and the pointers, which hold their target's number until the end.
    let (mut targets, mut pointers) = (Vec::new(), Bits::default());
    let mut known = Vec::new();
    let (mut last_large, mut last_jump, mut last_far) = (0, 0, 0);
    let missing = || Error::malformed("a pointer has no target");
    while !streams.tokens.is_empty() {
        let (byte, at) = (streams.tokens.u8()?, (out.len() - base) as u32);
        if byte & token::TARGET != 0 {
            targets.push(at);
        }
        let mut pointer = |number: u32| {
            pointers.add(at as usize / 4);
            number
        };
        let word = match byte & !token::TARGET {
            small @ ..token::SMALL => small.into(),
            token::MEDIUM => streams.tokens.number()? as u32,
            token::LARGE => {
                last_large = follow(last_large, streams.large.number()?);
                last_large
            }
            token::TEXT => {
                let text = streams.text.counted()?;
                targets.push(at.wrapping_add(4));
                out.u32(text.len() as u32);
                out.extend_from_slice(text);
                out.extend_from_slice(&[0; 4][text.len() % 4..]);
                continue;
            }
            token::NEXT => {
                last_jump = u32::wrapping_add(last_jump, 1);
                pointer(last_jump)
            }
            token::JUMP => {
                last_jump = follow(last_jump, streams.jumps.number()?);
                pointer(last_jump)
            }
            token::NEAR => pointer(follow(targets.len() as u32, streams.near.number()?)),
            token::FAR => {
                last_far = follow(last_far, streams.far.number()?);
                known.push(last_far);
                pointer(last_far)
            }
            token::KNOWN.. => pointer(*known.get(streams.tokens.size()?).ok_or_else(missing)?),
        };
        out.u32(word);
    }
    let words = out[base..].as_chunks_mut().0;
    pointers.iter().try_for_each(|at| {
        let number = u32::from_le_bytes(words[at]) as usize;
        let target = targets.get(number.wrapping_sub(1)).ok_or_else(missing)?;
        words[at] = target.wrapping_sub(4 * at as u32).to_le_bytes();
        Ok(())
    })
}
