//! Exports SPIR-V straight from coded pages, without a module in between.

use zerocopy::{FromBytes, IntoBytes};

use crate::codec::expand::{Names, Output, Word};
use crate::codec::page::{Buffers, Page, SLACK};
use crate::codec::scratch::{Scratch, Work};
use crate::codec::vector::STEP;
use crate::format::Codec;
use crate::format::section::Section;
use crate::ir::layout::Kind;
use crate::read::container::Container;
use crate::{Error, ErrorKind, Result};

/// Replaces `out` by the SPIR-V file of a module, and tells whether it could.
///
/// A module that is plain, flat, big-endian or no valid SPIR-V is left to the general exporter.
pub(crate) fn export(file: &Container<'_>, out: &mut Vec<u8>) -> Result<bool> {
    let header = &file.header;
    let has_forms = !matches!(header.codec, Codec::None | Codec::Max);
    if header.dialect != super::dialect() || !has_forms || !header.has_ids {
        return Ok(false);
    }
    let pages = header[Section::Insts].pages();
    match Scratch::with(pages, |buffers, work| {
        export_pages(file, buffers, work, out)
    }) {
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

fn export_pages(
    file: &Container<'_>,
    buffers: &mut [(Vec<u8>, Buffers)],
    Work { names, ids, .. }: &mut Work,
    out: &mut Vec<u8>,
) -> Result<()> {
    let threads = file.threads();
    let mut pages = threads.map(
        buffers.iter_mut().enumerate(),
        |(number, (buffer, forms))| {
            file.on_page(Section::Insts, number, || {
                let (slices, setting) = file.coded_page(number, buffer)?;
                Page::parse(slices, &setting, forms)
            })
        },
    )?;
    if !pages[0].starts_with_four_numbers(0) {
        return Err(unusual());
    }

    // Names and decorations refer to values of later pages, so all ids come first.
    let [head_ids, body_ids] = ids;
    let first_body = file.header.boundary(0).body;
    if pages.iter().any(|page| !page.imports.is_empty()) {
        head_ids.clear();
        head_ids.resize(first_body as usize + STEP, 0);
        body_ids.resize(
            (file.header.insts() as u32 + 1 - first_body) as usize + STEP,
            0,
        );
        for page in &pages {
            let (head, body) = (page.tree.heads.start, page.tree.bodies.start - first_body);
            page.spread_ids([
                &mut head_ids[head as usize..],
                &mut body_ids[body as usize..],
            ]);
        }
    }
    let id_of = |&index: &u32| match index.checked_sub(first_body) {
        Some(position) => body_ids[position as usize],
        None => head_ids[index as usize],
    };

    let bound = |pages: &[Page<'_>]| pages.iter().map(Page::word_bound).sum::<usize>();
    match 4 * bound(&pages) {
        room if room <= out.capacity() => out.resize(room, 0),
        // Fresh zeros come free from the system, and nothing is worth copying.
        room => *out = vec![0; room],
    }
    let words = <[Word]>::mut_from_bytes(out).map_err(|_| unusual())?;

    // Each thread fills its own share of the room.
    let each = pages.len().div_ceil(threads.count());
    let (mut rest, mut kept_names) = (&mut words[..], Some(names));
    let shares = pages
        .chunks_mut(each)
        .zip((0..).step_by(each))
        .map(|(pages, first)| {
            let room = rest.split_off_mut(..bound(pages)).unwrap_or_default();
            (first, pages, room, kept_names.take())
        });
    let filled = threads.map(shares, |(first, pages, room, names)| {
        let (mut len, mut fresh_names) = (0, Names::default());
        let names = names.unwrap_or(&mut fresh_names);
        for (number, page) in (first..).zip(pages) {
            names.names.clear();
            names.names.extend(page.imports.iter().map(id_of));
            if names.names.contains(&0) {
                return Err(unusual());
            }
            names.names.extend(&page.ids[..page.values]);
            let expand = || page.expand(names, &mut Words, &mut room[len..]);
            len += file.on_page(Section::Insts, number, expand)?;
        }
        Ok((len, room.len()))
    })?;
    let (mut len, mut start) = filled[0];
    for &(used, room) in &filled[1..] {
        words.copy_within(start..start + used, len);
        (len, start) = (len + used, start + room);
    }
    // The root's first word stands where the magic number belongs, before the rest of the header.
    words[0].set(super::Header::MAGIC);
    for word in &mut words[..len] {
        word.set(word.get().to_le());
    }
    out.truncate(4 * len);
    Ok(())
}

/// Writes strings and lengths as SPIR-V has them.
struct Words;

impl Output for Words {
    #[inline(always)]
    fn text(&mut self, bytes: &[u8], len: usize, words: &mut [Word]) -> usize {
        // A copy of fixed size is a single move.
        let words = if len < SLACK {
            let words = &mut words[..=SLACK / 4];
            words.as_mut_bytes()[..SLACK].copy_from_slice(&bytes[..SLACK]);
            words
        } else {
            words.as_mut_bytes()[..len].copy_from_slice(&bytes[..len]);
            words
        };
        words.as_mut_bytes()[len..len + 4].fill(0);
        let words = &mut words[..len / 4 + 1];
        for word in &mut *words {
            word.set(u32::from_le(word.get()));
        }
        words.len()
    }

    fn string(
        &mut self,
        kind: Kind,
        bytes: &[u8],
        len: usize,
        words: &mut [Word],
    ) -> Result<usize> {
        if kind == Kind::Blob || bytes[..len].contains(&0) {
            return Err(unusual());
        }
        Ok(self.text(bytes, len, words))
    }

    #[inline]
    fn operand(&mut self, _: Kind) {}

    #[inline]
    fn end(&mut self, first: &mut Word, len: usize) -> Result<()> {
        let len = u16::try_from(len).map_err(|_| unusual())?;
        first.set(u32::from(len) << 16 | first.get() & 0xffff);
        Ok(())
    }
}

#[cold]
fn unusual() -> Error {
    Error::invalid("the module needs the general exporter")
}
