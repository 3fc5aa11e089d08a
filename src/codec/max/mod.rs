//! The codec `max`: a range coder under a context model. `spec/max.md` defines it.
//!
//! Its instruction pages are [`flat`]: they spell every instruction out, and leave all saving to
//! the model. A slice or a pack's block is coded as segments, each a flat page or a run of other
//! bytes, and the model learns on from one to the next.

mod coder;
mod field;
pub(crate) mod flat;
mod insts;
mod mixer;
mod question;
mod refs;
mod text;
#[cfg(feature = "train")]
pub(crate) mod train;
mod values;

use coder::{Coder, Decoder, Encoder};
use insts::Model;
use question::Question;

use crate::Result;
use crate::format::bytes::Cursor;

/// Appends `raw` compressed. Flat pages are looked for between its `breaks`.
pub(super) fn compress(
    trained: &[u8],
    raw: &[u8],
    breaks: &[usize],
    out: &mut Vec<u8>,
) -> Result<()> {
    let mut model = Model::new(Encoder::default(), trained, raw.len());
    for &end in breaks.iter().chain([&raw.len()]) {
        let mut input = Cursor(&raw[model.out.len()..end]);
        let are_pages = field::are_pages(input.0);
        while !input.0.is_empty() {
            segment(&mut model, &mut input, are_pages)?;
        }
    }
    assert!(model.out == raw, "the model gives back what it is given");
    model.mixer.coder.finish(out);
    Ok(())
}

/// Fills `raw` from `stored`.
pub(super) fn decompress(trained: &[u8], stored: &[u8], raw: &mut [u8]) -> Result<usize> {
    let mut model = Model::new(Decoder::new(stored), trained, raw.len());
    while model.out.len() < raw.len() {
        segment(&mut model, &mut Cursor(&[]), false)?;
    }
    raw.copy_from_slice(&model.out);
    Ok(raw.len())
}

/// Codes the page at the start of `input`, or else all of it. A decoder's `input` is empty.
fn segment(model: &mut Model<'_, impl Coder>, input: &mut Cursor<'_>, is_page: bool) -> Result<()> {
    if model.mixer.flag(Question::Framing, &[0], is_page) {
        return model.page(input);
    }
    let wanted = std::mem::take(&mut input.0);
    let (questions, more) = (
        [Question::Length, Question::LengthBits],
        wanted.len().saturating_sub(1),
    );
    let more = model
        .mixer
        .number(questions, &[0], u32::BITS, 0, more as u64)?;
    model.text.start(0, 0);
    for at in 0..=more as usize {
        let byte = model
            .text
            .byte(&mut model.mixer, *wanted.get(at).unwrap_or(&0));
        model.out.push(byte);
        model.check(0)?;
    }
    Ok(())
}
