//! Zstandard frames without magic number, size or checksum, which the container has.

use std::cell::RefCell;
use std::io::Cursor;

use zstd::zstd_safe::zstd_sys::ZSTD_EndDirective::{ZSTD_e_end, ZSTD_e_flush};
use zstd::zstd_safe::{
    CCtx, CDict, CParameter, DCtx, DParameter, DictAttachPref, ErrorCode, FrameFormat, InBuffer,
    OutBuffer, ParamSwitch, ResetDirective, compress_bound, get_error_name,
};

use super::priors::Priors;
use crate::{Error, Result};

/// From this level on, the encoder also tries a block for each stream, and keeps the smaller frame.
const THOROUGH: u8 = 10;

/// Past this size a quick level is smaller and faster without the dictionary. Such a frame decodes
/// the same with it, as the dictionary starts from the default repeat offsets.
const SMALL: usize = 16 << 10;

/// Below this size, and without a dictionary, a quick level leaves a slice as it is. Its frame
/// would save few bytes, and take as long as that of a thousand.
const TINY: usize = 256;

/// How the compressor looks for matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Search {
    /// As Zstandard's level says.
    Level(u8),
    /// Level 1, which these two make a sixth faster for 3% of the size.
    QuickInDictionary,
    QuickInText,
}

/// How many contexts a thread keeps for each direction.
const KEPT: usize = 6;

thread_local! {
    // Setting a context up takes longer than coding a small module, and so does changing its
    // dictionary. These are by priors.
    static COMPRESSORS: RefCell<Vec<((u8, Search), CCtx<'static>)>> = const { RefCell::new(Vec::new()) };
    static DECOMPRESSORS: RefCell<Vec<(u8, DCtx<'static>)>> = const { RefCell::new(Vec::new()) };
}

/// The context for `key`, which is made if it is not kept.
fn kept<K: PartialEq, C>(
    contexts: &mut Vec<(K, C)>,
    key: K,
    make: impl FnOnce() -> Result<C, ErrorCode>,
) -> Result<&mut C, ErrorCode> {
    if let Some(at) = contexts.iter().position(|(kept, _)| *kept == key) {
        return Ok(&mut contexts[at].1);
    }
    contexts.truncate(KEPT - 1);
    contexts.insert(0, (key, make()?));
    Ok(&mut contexts[0].1)
}

/// Appends a frame, or nothing if it is not worth making.
pub(super) fn compress(
    priors: &'static Priors,
    level: u8,
    raw: &[u8],
    breaks: &[usize],
    out: &mut Vec<u8>,
) -> Result<()> {
    if level < THOROUGH && priors.dictionary.is_empty() && raw.len() < TINY {
        return Ok(());
    }
    let wants_dictionary = raw.len() <= SMALL || level >= THOROUGH;
    let priors = if wants_dictionary {
        priors
    } else {
        Priors::none()
    };
    let is_mostly_text = breaks
        .last()
        .is_some_and(|&strings| strings < raw.len() / 2);
    let search = match level {
        1 if !priors.dictionary.is_empty() => Search::QuickInDictionary,
        1 if is_mostly_text => Search::QuickInText,
        _ => Search::Level(level),
    };
    let result = COMPRESSORS.with_borrow_mut(|contexts| {
        let context = kept(contexts, (priors.id, search), || compressor(priors, search))?;
        let start = out.len();
        out.reserve(compress_bound(raw.len()));
        let mut end = Cursor::new(&mut *out);
        end.set_position(start as u64);
        context.compress2(&mut end, raw)?;
        if level >= THOROUGH && !breaks.is_empty() {
            for subset in [breaks, &breaks[breaks.len() - 1..]] {
                let frame = in_blocks(context, raw, subset)?;
                if frame.len() < out.len() - start {
                    out.truncate(start);
                    out.extend(frame);
                }
            }
        }
        Ok(())
    });
    result.map_err(|code| Error::invalid(describe(code)))
}

fn compressor(priors: &'static Priors, search: Search) -> Result<CCtx<'static>, ErrorCode> {
    use CParameter::*;

    // Looking at every second byte would otherwise turn Huffman coding off.
    let quick = [
        CompressionLevel(1),
        TargetLength(2),
        LiteralCompressionMode(ParamSwitch::Enable),
        HashLog(12),
    ];
    let (common, own): (&[_], _) = match search {
        Search::Level(level) => (&[], CompressionLevel(level.into())),
        Search::QuickInDictionary => (&quick, ForceAttachDict(DictAttachPref::ForceCopy)),
        Search::QuickInText => (&quick, MinMatch(7)),
    };
    let frame = [
        Format(FrameFormat::Magicless),
        ContentSizeFlag(false),
        DictIdFlag(false),
    ];
    let mut context = CCtx::create();
    for &parameter in frame.iter().chain(common).chain([&own]) {
        context.set_parameter(parameter)?;
    }
    match search {
        // Only a dictionary that knows its level lets a large input have tables of its own size.
        Search::Level(level) if !priors.dictionary.is_empty() => {
            context.set_cdict(CDict::create_by_reference(priors.dictionary, level.into()))?
        }
        _ => context.load_dictionary(priors.dictionary)?,
    };
    Ok(context)
}

/// A frame whose blocks end at `breaks`, so that each stream gets entropy tables of its own.
fn in_blocks(context: &mut CCtx<'_>, raw: &[u8], breaks: &[usize]) -> Result<Vec<u8>, ErrorCode> {
    let mut frame = Vec::with_capacity(compress_bound(raw.len()) + 64 * breaks.len());
    let mut output = OutBuffer::around(&mut frame);
    context.reset(ResetDirective::SessionOnly)?;
    context.set_pledged_src_size(Some(raw.len() as u64))?;
    let mut start = 0;
    for &end in breaks.iter().filter(|&&end| end < raw.len()) {
        context.compress_stream2(
            &mut output,
            &mut InBuffer::around(&raw[start..end]),
            ZSTD_e_flush,
        )?;
        start = end;
    }
    let left = context.compress_stream2(
        &mut output,
        &mut InBuffer::around(&raw[start..]),
        ZSTD_e_end,
    )?;
    assert_eq!(left, 0, "the frame fits its bound");
    Ok(frame)
}

pub(super) fn decompress(priors: &'static Priors, stored: &[u8], raw: &mut [u8]) -> Result<usize> {
    let result = DECOMPRESSORS.with_borrow_mut(|contexts| {
        kept(contexts, priors.id, || decompressor(priors))?.decompress(raw, stored)
    });
    result.map_err(|code| Error::malformed(describe(code)))
}

fn decompressor(priors: &'static Priors) -> Result<DCtx<'static>, ErrorCode> {
    let mut context = DCtx::create();
    context.set_parameter(DParameter::Format(FrameFormat::Magicless))?;
    context.load_dictionary(priors.dictionary)?;
    Ok(context)
}

fn describe(code: ErrorCode) -> String {
    format!("zstd: {}", get_error_name(code))
}
