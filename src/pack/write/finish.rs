//! Turns what a writer has collected into blocks and a name index.

use std::collections::HashMap;
use std::io::{Seek, Write};

use blake3::Hash;
use rayon::prelude::*;

use super::order::{self, Capacity};
use super::output::Output;
use super::shelf::{Content, Piece, Shelf};
use super::{Named, Report, Unparsed, Writer, lock};
use crate::codec::compress::Compression;
use crate::codec::priors::Priors;
use crate::pack::entry::{EntryKind, Place, Record};
use crate::pack::format::head::Head;
use crate::pack::format::{BLOCK, NAMES, block, frame, page};
use crate::pack::progress::{Callback, Meter};
use crate::pack::{Stage, name};
use crate::{Error, Limits, Options, Result};

/// About how many bytes each thread compresses before its blocks are written.
const BATCH: usize = 16 << 20;

pub(super) fn write(
    writer: Writer,
    out: impl Write + Seek,
    progress: Callback<'_>,
) -> Result<Report> {
    let (options, shelf) = (&writer.options, &writer.shelf);
    let mut names = std::mem::take(&mut *lock(&writer.names));
    names.par_sort_unstable_by(|a, b| a.name.cmp(&b.name));
    check_names(&names)?;

    // Numbering the contents by their first names makes all that follows independent of timing.
    let by_key = shelf.take_contents();
    let (mut contents, mut numbers) = (Vec::new(), HashMap::<Hash, usize>::new());
    for key in names.iter().filter_map(|named| named.key) {
        numbers.entry(key).or_insert_with(|| {
            contents.push(&*by_key[&key]);
            contents.len() - 1
        });
    }

    let mut output = Output::new(out, Head::new(options.codec, salt(&names, options)))?;
    let places = write_blocks(&mut output, &contents, shelf, options, progress)?;

    let mut report = Report::default();
    let mut entries = Vec::with_capacity(names.len());
    // A reader decodes a content at most twice: for its executable names, and for the others.
    let mut weight: u64 = contents.iter().map(|content| 2 * work(content)).sum();
    for named in &names {
        let mut record = Record {
            place: Place::default(),
            kind: EntryKind::Folder,
            size: 0,
            executable: named.executable,
        };
        if let Some(number) = named.key.map(|key| numbers[&key]) {
            let content = contents[number];
            (record.place, record.kind, record.size) = (places[number], content.kind, content.size);
            report.files += 1;
            report.modules += u64::from(content.kind.is_module());
            report.content_size += content.size;
            // What spans blocks is streamed anew for each name.
            weight += content.size + u64::from(content.pieces.len() > 1) * work(content);
        }
        // A name is decoded in its leaf, and may be in each branch above that.
        weight += name::weight(&named.name) + 4 * named.name.len() as u64 + FRAMING;
        report
            .unparsed
            .extend(named.unparsed.clone().map(|cause| Unparsed {
                name: named.name.clone(),
                cause,
            }));
        entries.push((&named.name[..], record));
    }
    report.duplicates = report.files - contents.len() as u64;

    write_index(&mut output, &entries, options)?;
    output.head.entries = (entries.len() as u64).into();
    output.head.content_size = report.content_size.into();
    // What is written must be readable under the default limits, however well it compresses.
    let limits = Limits {
        max_bytes: u64::MAX,
        ..Limits::default()
    };
    output.pad_to(limits.least_stored(weight).unwrap_or_default())?;
    report.file_size = output.finish()?;
    Ok(report)
}

/// More than a frame spends on the sizes and place of one piece or name.
const FRAMING: u64 = 64;

/// At least what a reader counts against its limits for decoding a content once.
fn work(content: &Content) -> u64 {
    2 * content.len() + content.decoded + FRAMING * content.pieces.len() as u64
}

fn check_names(sorted: &[Named]) -> Result<()> {
    for (at, named) in sorted.iter().enumerate() {
        let blame = name::blame(&named.name);
        let rest = &sorted[at + 1..];
        let next = rest.first().map_or(&[][..], |next| &next.name);
        if next == named.name {
            return Err(blame(Error::invalid("the name was added twice")));
        }
        if named.key.is_some() && next.starts_with(&named.name) {
            name::check_not_folder(&named.name, rest, |other| &other.name).map_err(blame)?;
        }
    }
    Ok(())
}

/// A number that differs between packs that differ.
fn salt(names: &[Named], options: &Options) -> u32 {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&[options.codec as u8, options.level]);
    for named in names {
        crc.update(&named.name);
        crc.update(&[0, named.executable.into()]);
        crc.update(named.key.as_ref().map_or(&[], Hash::as_slice));
    }
    crc.finalize()
}

/// A block that is yet to be made.
struct Plan<'a> {
    pieces: Vec<&'a Piece>,
    /// The contents that start in it, by slot.
    starts: Vec<usize>,
    priors: u8,
    continues: bool,
}

impl Plan<'_> {
    fn len(&self) -> usize {
        self.pieces.iter().map(|piece| piece.parts.len()).sum()
    }

    fn compress(&self, shelf: &Shelf, options: &Options) -> Result<Vec<u8>> {
        let read = self.pieces.iter().map(|piece| shelf.read(piece));
        let bytes = read.collect::<Result<Vec<_>>>()?;
        let items = self.pieces.iter().zip(&bytes);
        let items = items.map(|(piece, bytes)| (piece.parts, &bytes[..]));
        let (raw, breaks) = block::write(items.collect(), self.continues);
        drop(bytes);
        compress(options, Priors::by_id(self.priors)?, &raw, &breaks)
    }
}

fn compress(
    options: &Options,
    priors: &'static Priors,
    raw: &[u8],
    breaks: &[usize],
) -> Result<Vec<u8>> {
    let codec = options.codec;
    frame::compress(Compression { codec, priors }, options.level, raw, breaks)
}

fn plan<'a>(contents: &[&'a Content], capacity: Capacity) -> Vec<Plan<'a>> {
    let (small, large): (Vec<_>, Vec<_>) =
        (0..contents.len()).partition(|&number| contents[number].pieces.len() == 1);
    let grouped: Vec<_> = small.iter().map(|&number| contents[number]).collect();
    let shared = order::group(&grouped, capacity)
        .into_iter()
        .map(|block| Plan {
            pieces: block.iter().map(|&at| &grouped[at].pieces[0]).collect(),
            starts: block.iter().map(|&at| small[at]).collect(),
            priors: grouped[block[0]].priors,
            continues: false,
        });
    let own = large.into_iter().flat_map(|number| {
        let Content { pieces, priors, .. } = contents[number];
        pieces.iter().enumerate().map(move |(at, piece)| Plan {
            pieces: vec![piece],
            starts: Vec::from_iter((at == 0).then_some(number)),
            priors: *priors,
            continues: at + 1 < pieces.len(),
        })
    });
    shared.chain(own).collect()
}

/// Writes all blocks, and tells the place of each content.
fn write_blocks(
    output: &mut Output<impl Write + Seek>,
    contents: &[&Content],
    shelf: &Shelf,
    options: &Options,
    progress: Callback<'_>,
) -> Result<Vec<Place>> {
    let total = contents.iter().map(|content| content.len()).sum();
    let meter = Meter::start(Stage::Compressing, total, progress);
    let mut places = vec![Place::default(); contents.len()];
    let plans = plan(contents, Capacity::of(options));
    let mut left = &plans[..];
    while !left.is_empty() {
        let mut bytes = 0;
        let fits = left.iter().take_while(|plan| {
            bytes += plan.len();
            bytes <= BATCH * rayon::current_num_threads()
        });
        let batch;
        (batch, left) = left.split_at(fits.count().max(1));
        let frames = batch.par_iter().with_max_len(1).map(|plan| {
            let frame = plan.compress(shelf, options);
            meter.advance(plan.len() as u64);
            frame
        });
        for (plan, frame) in batch.iter().zip(frames.collect::<Result<Vec<_>>>()?) {
            let block = output.frame(BLOCK, &frame)?;
            for (slot, &number) in (0..).zip(&plan.starts) {
                places[number] = Place { block, slot };
            }
        }
    }
    Ok(places)
}

/// Writes the leaves, then each level of branches, up to a single page.
fn write_index(
    output: &mut Output<impl Write + Seek>,
    entries: &[(&[u8], Record)],
    options: &Options,
) -> Result<()> {
    let mut level = write_level(output, entries, page::write_leaf, options)?;
    while level.len() > 1 {
        level = write_level(output, &level, page::write_branch, options)?;
        output.head.height += 1;
    }
    output.head.root = level[0].1.into();
    Ok(())
}

/// Writes at least one page, and gives the first name and the offset of each.
fn write_level<'a, T: Sync>(
    output: &mut Output<impl Write + Seek>,
    named: &[(&'a [u8], T)],
    write_page: impl Fn(&[(&[u8], T)]) -> Vec<u8> + Sync,
    options: &Options,
) -> Result<Vec<(&'a [u8], u64)>> {
    let mut pages: Vec<_> = named.chunks(Capacity::of(options).names).collect();
    if pages.is_empty() {
        pages.push(&[]);
    }
    let frames =
        (pages.par_iter()).map(|page| compress(options, Priors::none(), &write_page(page), &[]));
    let frames = frames.collect::<Result<Vec<_>>>()?;
    let written = pages.iter().zip(frames).map(|(page, frame)| {
        let first = page.first().map_or(&[][..], |(name, _)| name);
        Ok((first, output.frame(NAMES, &frame)?))
    });
    written.collect()
}
