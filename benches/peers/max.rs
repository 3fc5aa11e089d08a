//! The codec `max`: the size of files and packs, and its speed.

use std::io::{self, Cursor};

use irpack::Codec;
use irpack::pack::{Pack, Writer};

use crate::Result;
use crate::codec::report_size;
use crate::corpus::{Corpus, File, Group};
use crate::report::Report;
use crate::timing::{check, on_all_cores, race, timed};

pub fn run(corpus: &Corpus, report: &mut Report) -> Result {
    for group in &corpus.groups {
        files(group, report)?;
        if group.files.len() > 1 {
            let size = on_all_cores(|| pack(group))?;
            report_size(report, group, "pack_max", size, "smolv_dict_zstd19");
        }
    }
    Ok(())
}

fn files(group: &Group, report: &mut Report) -> Result {
    let encode =
        |file: &File| timed(|| irpack::encode(&file.bytes, &file.options.codec(Codec::Max)));
    let cases = group.files.iter().map(|file| Ok((file, encode(file)?.0)));
    let cases: Vec<_> = cases.collect::<Result<_>>()?;
    let size = cases.iter().map(|(_, irm)| irm.len()).sum();
    report_size(report, group, "size_max", size, "best_per_file");

    let times = race(
        &cases,
        0.0,
        [
            &mut |(file, irm)| {
                let (bytes, time) = timed(|| irpack::decode(irm))?;
                check(bytes == file.bytes, &file.name).map(|()| time)
            },
            &mut |(file, irm)| {
                let (bytes, time) = encode(file)?;
                check(bytes == *irm, &file.name).map(|()| time)
            },
        ],
    )?;
    for (name, times) in ["decode_max_mb_per_s", "encode_max_mb_per_s"]
        .into_iter()
        .zip(times)
    {
        report.speed(&group.name, name, group.size(), times.total());
    }
    Ok(())
}

/// The size of a pack of the group.
fn pack(group: &Group) -> Result<usize> {
    let (writer, mut bytes) = (Writer::new(&group.options.codec(Codec::Max))?, Vec::new());
    for file in &group.files {
        writer.add(&file.name, &file.bytes)?;
    }
    writer.finish(Cursor::new(&mut bytes))?;
    let outcome = Pack::new(&bytes)?.read_all(|entry, bytes| {
        let is_it = |file: &File| file.name.as_bytes() == entry.name() && file.bytes == bytes;
        let found = group.files.iter().any(is_it).then_some(());
        Ok(found.ok_or_else(|| io::Error::other("it differs"))?)
    })?;
    let is_right = outcome.lost.is_empty() && outcome.files == group.files.len() as u64;
    check(is_right, &group.name).map(|()| bytes.len())
}
