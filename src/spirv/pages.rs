//! Exports SPIR-V straight from coded pages, without a module in between.

use zerocopy::{FromBytes, IntoBytes};

use crate::codec::expand::{Output, Word};
use crate::codec::page::{Forms, Page};
use crate::format::Codec;
use crate::format::section::Section;
use crate::ir::layout::{Kind, Layout};
use crate::read::container::Container;
use crate::{Dialect, Error, ErrorKind, Result};

const MAGIC: u32 = 0x0723_0203;

/// The SPIR-V file of a module.
///
/// `None` leaves the module to the general exporter: it is plain, big-endian or no valid SPIR-V.
pub(crate) fn export(file: &Container<'_>) -> Result<Option<Vec<u8>>> {
    let header = &file.header;
    if header.dialect != Dialect::new(Dialect::SPIRV, 1)
        || header.codec == Codec::None
        || !header.has_ids
    {
        return Ok(None);
    }
    let mut out = Vec::new();
    let outcome = match header[Section::Insts].pages() {
        1 => export_pages(file, &mut [Default::default()], &mut out),
        pages => export_pages(
            file,
            &mut (0..pages).map(|_| Default::default()).collect::<Vec<_>>(),
            &mut out,
        ),
    };
    match outcome {
        Ok(()) => Ok(Some(out)),
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(None),
        Err(error) => Err(error),
    }
}

fn export_pages(
    file: &Container<'_>,
    buffers: &mut [(Vec<u8>, Forms)],
    out: &mut Vec<u8>,
) -> Result<()> {
    let mut pages = Vec::with_capacity(buffers.len());
    for (number, (buffer, forms)) in buffers.iter_mut().enumerate() {
        pages.push(file.on_page(Section::Insts, number, || {
            let (slices, setting) = file.coded_page(number, buffer)?;
            Page::parse(slices, &setting, forms)
        })?);
    }
    if !pages[0].starts_with(0, Layout::of(&[Kind::U32; 4])) {
        return Err(unusual());
    }

    // Names and decorations refer to values of later pages, so all ids come first.
    let mut ids = Vec::new();
    let mut names = Vec::new();
    if pages.iter().any(|page| !page.imports.is_empty()) {
        ids.resize(file.header.insts() as usize + 1, 0);
        for page in &pages {
            names.clear();
            page.value_indices(&mut names);
            for (&index, &id) in names.iter().zip(&page.ids) {
                ids[index as usize] = id;
            }
        }
    }

    *out = vec![0; 4 * pages.iter().map(Page::word_bound).sum::<usize>()];
    let words = <[Word]>::mut_from_bytes(out).map_err(|_| unusual())?;
    let mut len = 0;
    for (number, page) in pages.iter().enumerate() {
        names.clear();
        names.reserve(page.imports.len() + page.values + 1);
        names.extend(page.imports.iter().map(|&index| ids[index as usize]));
        if names.contains(&0) {
            return Err(unusual());
        }
        names.extend(&page.ids);
        let expand = || page.expand(&mut names, &mut Words, &mut words[len..]);
        len += file.on_page(Section::Insts, number, expand)?;
    }
    // The root's first word stands where the magic number belongs, before the rest of the header.
    words[0].set(MAGIC);
    for word in &mut words[..len] {
        word.set(word.get().to_le());
    }
    out.truncate(4 * len);
    Ok(())
}

/// Writes strings and lengths as SPIR-V has them.
struct Words;

impl Output for Words {
    #[inline]
    fn text(&mut self, bytes: &[u8], words: &mut [Word]) -> usize {
        let words = &mut words[..bytes.len() / 4 + 1];
        words[bytes.len() / 4].set(0);
        words.as_mut_bytes()[..bytes.len()].copy_from_slice(bytes);
        for word in &mut *words {
            word.set(u32::from_le(word.get()));
        }
        words.len()
    }

    fn string(&mut self, kind: Kind, bytes: &[u8], words: &mut [Word]) -> Result<usize> {
        if kind == Kind::Blob || bytes.contains(&0) {
            return Err(unusual());
        }
        Ok(self.text(bytes, words))
    }

    #[inline]
    fn operand(&mut self, _: Kind) {}

    #[inline]
    fn end(&mut self, words: &mut [Word]) -> Result<()> {
        let len = u16::try_from(words.len()).map_err(|_| unusual())?;
        words[0].set(u32::from(len) << 16 | words[0].get() & 0xffff);
        Ok(())
    }
}

#[cold]
fn unusual() -> Error {
    Error::invalid("the module needs the general exporter")
}
