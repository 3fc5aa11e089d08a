//! Size against decoding speed over the whole corpus, for each codec and peer: the README's chart.

use std::time::Duration;

use fearless_simd::Level;
use irpack::{Codec, Options};
use rayon::prelude::*;
use zstd::bulk::Decompressor;

use crate::Result;
use crate::codec::time_decode;
use crate::corpus::{Corpus, File};
use crate::report::Report;
use crate::timing::{Contender, check, on_all_cores, race, timed};

const GROUP: &str = "all";
const SECONDS: f64 = 0.5;

/// A file's place in the corpus, and its stored bytes.
type Case = (usize, Vec<u8>);
type Adjust = fn(Options) -> Options;

const OURS: &[(&str, Adjust)] = &[
    ("irpack_lz4", |options| options.codec(Codec::Lz4)),
    ("irpack_default", |options| options),
    ("irpack_19", |options| options.level(19)),
];

pub fn run(corpus: &Corpus, report: &mut Report) -> Result {
    let files = Vec::from_iter(corpus.files().map(|(_, file)| file));
    let raw: usize = files.iter().map(|file| file.bytes.len()).sum();
    report.value(GROUP, "raw_bytes", raw);
    // SMOL-V is C++, so only its size is known.
    let groups = corpus.groups.iter().filter(|group| !group.is_unseen());
    let smolv = groups.map(|group| group.peers.get("smolv_zstd19"));
    if let Some(size) = smolv.sum::<Option<usize>>() {
        report.value(GROUP, "smolv_zstd19/bytes", size);
    }

    let mut point = |name: &str,
                     encode: &(dyn Fn(&File) -> Result<Vec<u8>> + Sync),
                     decode: Contender<'_, Case>|
     -> Result {
        let cases = (0..files.len())
            .into_par_iter()
            .map(|at| Ok((at, encode(files[at])?)));
        let cases: Vec<_> = on_all_cores(|| cases.collect::<Result<_>>())?;
        let [times] = race(&cases, SECONDS, [decode])?;
        let size: usize = cases.iter().map(|(_, stored)| stored.len()).sum();
        report_point(report, name, size, times.total());
        Ok(())
    };
    let mut buffer = Vec::new();
    for (name, adjust) in OURS {
        point(
            name,
            &|file| Ok(irpack::encode(&file.bytes, &adjust(file.options))?),
            &mut |(at, irm)| time_decode(irm, files[*at], Level::new(), &mut buffer),
        )?;
    }
    let mut context = Decompressor::new()?;
    let mut zstd = peer(&files, |frame, out| {
        Ok(context.decompress_to_buffer(frame, out)?)
    });
    let mut lz4 = peer(&files, |block, out| {
        Ok(lz4_flex::block::decompress_into(block, out)?)
    });
    point(
        "lz4",
        &|file| Ok(lz4_flex::block::compress(&file.bytes)),
        &mut lz4,
    )?;
    point(
        "zstd_3",
        &|file| Ok(zstd::bulk::compress(&file.bytes, 3)?),
        &mut zstd,
    )?;
    point("zstd_19", &|file| Ok(file.zstd19().to_vec()), &mut zstd)
}

pub fn report_point(report: &mut Report, name: &str, size: usize, decoding: Duration) {
    report.value(GROUP, &format!("{name}/bytes"), size);
    report.cost_of(GROUP, name, decoding, None);
}

fn peer(
    files: &[&File],
    mut decode: impl FnMut(&[u8], &mut [u8]) -> Result<usize>,
) -> impl FnMut(&Case) -> Result<Duration> {
    let mut buffer = Vec::new();
    move |(at, stored)| {
        let file = files[*at];
        buffer.resize(file.bytes.len(), 0);
        let (len, time) = timed(|| decode(stored, &mut buffer))?;
        check(buffer[..len] == file.bytes, &file.name).map(|()| time)
    }
}
