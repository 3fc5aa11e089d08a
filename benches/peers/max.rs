//! The codec `max`: the size of files and packs, and its speed.

use std::io::{self, Cursor};
use std::time::Duration;

use fearless_simd::Level;
use irpack::Codec;
use irpack::pack::{Pack, Writer};

use crate::Result;
use crate::codec::{report_size, time_decode};
use crate::corpus::{Corpus, File, Group};
use crate::report::Report;
use crate::timing::{check, on_all_cores, race, timed};
use crate::trade_off;

pub fn run(corpus: &Corpus, report: &mut Report) -> Result {
    let (mut bytes, mut time) = (0, Duration::ZERO);
    for group in &corpus.groups {
        let (size, decoding) = files(group, report)?;
        if !group.is_unseen() {
            (bytes, time) = (bytes + size, time + decoding);
        }
        if group.files.len() > 1 {
            let size = on_all_cores(|| pack(group))?;
            report_size(report, group, "pack_max", size, "smolv_dict_zstd19");
        }
    }
    trade_off::report_point(report, "irpack_max", bytes, time);
    Ok(())
}

/// Also gives the size of the files, and the time to decode them.
fn files(group: &Group, report: &mut Report) -> Result<(usize, Duration)> {
    // It is slow enough that one round tells its speed.
    let (mut cases, mut encoding) = (Vec::new(), Duration::ZERO);
    for file in &group.files {
        let (irm, time) = timed(|| irpack::encode(&file.bytes, &file.options.codec(Codec::Max)))?;
        cases.push((file, irm));
        encoding += time;
    }
    let size = cases.iter().map(|(_, irm)| irm.len()).sum();
    report_size(report, group, "size_max", size, "best_per_file");

    let mut buffer = Vec::new();
    let [decoding] = race(
        &cases,
        0.0,
        [&mut |(file, irm)| time_decode(irm, file, Level::new(), &mut buffer)],
    )?;
    report.speed(
        &group.name,
        "decode_max_mb_per_s",
        group.size(),
        decoding.total(),
    );
    report.speed(&group.name, "encode_max_mb_per_s", group.size(), encoding);
    Ok((size, decoding.total()))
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
