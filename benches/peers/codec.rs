//! Single files: speed against plain Zstandard, and size against the peers.

use std::iter::once;
use std::time::Duration;

use fearless_simd::Level;
use irpack::{Codec, Options, Reader};
use rayon::prelude::*;
use zstd::bulk::{Compressor, Decompressor};

use crate::Result;
use crate::corpus::{Corpus, File, Group};
use crate::report::Report;
use crate::timing::{check, on_all_cores, race, timed};

/// The time for each direction, over all groups.
const SECONDS: f64 = 5.0;

struct Case<'a> {
    file: &'a File,
    zstd: Vec<u8>,
    lz4: Vec<u8>,
    frame: &'a [u8],
}

pub fn speeds(corpus: &Corpus, report: &mut Report) -> Result {
    let seconds = SECONDS / corpus.groups.len() as f64;
    for group in &corpus.groups {
        let cases = group.files.par_iter().map(|file| {
            Ok(Case {
                file,
                zstd: irpack::encode(&file.bytes, &file.options)?,
                lz4: irpack::encode(&file.bytes, &file.options.codec(Codec::Lz4))?,
                frame: file.zstd19(),
            })
        });
        let cases: Vec<_> = on_all_cores(|| cases.collect::<Result<_>>())?;

        let lower = lower_levels().map(|(name, level)| (format!("_{name}"), level, seconds / 4.0));
        for (suffix, level, seconds) in once((String::new(), Level::new(), seconds)).chain(lower) {
            let [zstd, lz4, peer] = decode_times(&cases, level, seconds)?;
            for (codec, time) in [("zstd", zstd), ("lz4", lz4)] {
                let name = format!("decode_{codec}_vs_zstd{suffix}");
                report.speed_up(&group.name, &name, time, peer);
            }
        }
        let [ours, peer] = encode_times(&cases, seconds)?;
        report.speed_up(&group.name, "encode_vs_zstd3", ours, peer);
    }
    Ok(())
}

/// The instruction sets below this machine's best, by name.
pub fn lower_levels() -> impl Iterator<Item = (&'static str, Level)> {
    #[cfg(target_arch = "x86_64")]
    let vectors = {
        let best = Level::new();
        let avx2 = best.as_avx512().and(best.as_avx2()).map(Level::Avx2);
        let sse4 = best.as_avx2().and(best.as_sse4_2()).map(Level::Sse4_2);
        [avx2.map(|it| ("avx2", it)), sse4.map(|it| ("sse4", it))]
    };
    #[cfg(not(target_arch = "x86_64"))]
    let vectors = [None];
    (vectors.into_iter().flatten()).chain([("scalar", Level::baseline())])
}

fn decode_times(cases: &[Case<'_>], level: Level, seconds: f64) -> Result<[Duration; 3]> {
    let [mut zstd, mut lz4, mut plain] = [const { Vec::new() }; 3];
    let mut context = Decompressor::new()?;
    let times = race(
        cases,
        seconds,
        [
            &mut |case| time_decode(&case.zstd, case.file, level, &mut zstd),
            &mut |case| time_decode(&case.lz4, case.file, level, &mut lz4),
            &mut |case| {
                plain.clear();
                plain.reserve(case.file.bytes.len());
                let (_, time) = timed(|| context.decompress_to_buffer(case.frame, &mut plain))?;
                check(plain == case.file.bytes, &case.file.name).map(|()| time)
            },
        ],
    )?;
    Ok(times.map(|times| times.total()))
}

/// Times the way from the bytes of an `.irm` file back to `file`.
pub fn time_decode(
    irm: &[u8],
    file: &File,
    level: Level,
    buffer: &mut Vec<u8>,
) -> Result<Duration> {
    let ((), time) = timed(|| Reader::new(irm)?.with_level(level).export_into(buffer))?;
    check(*buffer == file.bytes, &file.name).map(|()| time)
}

fn encode_times(cases: &[Case<'_>], seconds: f64) -> Result<[Duration; 2]> {
    let (mut context, mut frame) = (Compressor::new(3)?, Vec::new());
    let mut decompressor = Decompressor::new()?;
    let times = race(
        cases,
        seconds,
        [
            &mut |Case { file, .. }| {
                let (irm, time) = timed(|| irpack::encode(&file.bytes, &file.options))?;
                check(irpack::decode(&irm)? == file.bytes, &file.name).map(|()| time)
            },
            &mut |Case { file, .. }| {
                frame.clear();
                frame.reserve(zstd::zstd_safe::compress_bound(file.bytes.len()));
                let (_, time) = timed(|| context.compress_to_buffer(&file.bytes, &mut frame))?;
                let back = decompressor.decompress(&frame, file.bytes.len())?;
                check(back == file.bytes, &file.name).map(|()| time)
            },
        ],
    )?;
    Ok(times.map(|times| times.total()))
}

pub fn sizes(corpus: &Corpus, report: &mut Report) -> Result {
    for group in &corpus.groups {
        let lz4 = size(group, |options| options.codec(Codec::Lz4))?;
        let default = size(group, |options| options)?;
        let level19 = size(group, |options| options.level(19))?;
        for (name, size, column) in [
            ("size_lz4", lz4, "lz4"),
            ("size_default", default, "smolv_zstd3"),
            ("size_19", level19, "best_per_file"),
        ] {
            report_size(report, group, name, size, column);
        }
        let frames = group.files.par_iter().map(|file| file.zstd19().len());
        let frames = on_all_cores(|| frames.sum());
        report.share(&group.name, "size_lz4_of_zstd19", lz4, frames);
        report.share(&group.name, "size_19_of_zstd19", level19, frames);
    }
    Ok(())
}

/// Reports `size` as a share of a column of `peers.tsv`, or without one, of the original files.
pub fn report_size(report: &mut Report, group: &Group, name: &str, size: usize, column: &str) {
    let (column, other) = match group.peers.get(column) {
        Some(&other) => (column, other),
        None => ("raw", group.size()),
    };
    report.share(&group.name, &format!("{name}_of_{column}"), size, other);
}

fn size(group: &Group, adjust: fn(Options) -> Options) -> Result<usize> {
    let sizes = group.files.par_iter().map(|file| {
        let irm = irpack::encode(&file.bytes, &adjust(file.options))?;
        check(irpack::decode(&irm)? == file.bytes, &file.name).map(|()| irm.len())
    });
    on_all_cores(|| sizes.sum())
}
