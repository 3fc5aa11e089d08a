//! Exports SPIR-V straight from coded pages, without a module in between.

use zerocopy::{FromBytes, IntoBytes};

use super::Header;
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

/// Fails with [`unusual`] for a module that needs the general exporter.
fn export_pages(
    file: &Container<'_>,
    buffers: &mut [(Vec<u8>, Buffers)],
    Work { names, ids, .. }: &mut Work,
    out: &mut Vec<u8>,
) -> Result<()> {
    let mut pages = file.threads().map(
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

    let ids = Ids::of(file, &pages, ids);
    match 4 * bound(&pages) {
        room if room <= out.capacity() => out.resize(room, 0),
        // Fresh zeros come free from the system, and nothing is worth copying.
        room => *out = vec![0; room],
    }
    let words = <[Word]>::mut_from_bytes(out).map_err(|_| unusual())?;
    let len = expand(file, &mut pages, &ids, names, words)?;
    // The root's first word stands where the magic number belongs, before the rest of the header.
    words[0].set(Header::MAGIC);
    for word in &mut words[..len] {
        word.set(word.get().to_le());
    }
    out.truncate(4 * len);
    Ok(())
}

/// The words of room that `pages` need.
fn bound(pages: &[Page<'_>]) -> usize {
    pages.iter().map(Page::word_bound).sum()
}

/// Expands `pages` to the start of `words`, and tells how many that took. Each thread fills its
/// own share of the room, and then the gaps are closed.
#[inline]
fn expand(
    file: &Container<'_>,
    pages: &mut [Page<'_>],
    ids: &Ids<'_>,
    names: &mut Names,
    words: &mut [Word],
) -> Result<usize> {
    let threads = file.threads();
    let each = pages.len().div_ceil(threads.count());
    let (mut rest, mut kept_names) = (&mut *words, Some(names));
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
            ids.name_values(page, &mut names.names)?;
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
    Ok(len)
}

/// The result id, or 0, of whatever a page imports. Names and decorations refer to values of later
/// pages, so these are gathered before any is expanded.
struct Ids<'a> {
    /// By index.
    heads: &'a [u32],
    /// By index, from `first_body` on.
    bodies: &'a [u32],
    first_body: u32,
}

impl<'a> Ids<'a> {
    #[inline]
    fn of(
        file: &Container<'_>,
        pages: &[Page<'_>],
        [heads, bodies]: &'a mut [Vec<u32>; 2],
    ) -> Self {
        let first_body = file.header.boundary(0).body;
        if pages.iter().any(|page| !page.imports.is_empty()) {
            let descendants = file.header.insts() as u32 + 1 - first_body;
            // No page writes the entry of index 0.
            heads.clear();
            heads.resize(first_body as usize + STEP, 0);
            bodies.resize(descendants as usize + STEP, 0);
            for page in pages {
                let (head, body) = (page.tree.heads.start, page.tree.bodies.start - first_body);
                page.spread_ids([&mut heads[head as usize..], &mut bodies[body as usize..]]);
            }
        }
        Self {
            heads,
            bodies,
            first_body,
        }
    }

    /// Replaces `names` by the result id of each value of `page`.
    #[inline]
    fn name_values(&self, page: &Page<'_>, names: &mut Vec<u32>) -> Result<()> {
        let id_of = |&index: &u32| match index.checked_sub(self.first_body) {
            Some(position) => self.bodies[position as usize],
            None => self.heads[index as usize],
        };
        names.clear();
        names.extend(page.imports.iter().map(id_of));
        if names.contains(&0) {
            return Err(unusual());
        }
        names.extend(&page.ids[..page.values]);
        Ok(())
    }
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
