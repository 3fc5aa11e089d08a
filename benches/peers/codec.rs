//! Single files: speed against plain Zstandard, and size against the peers.

use std::time::Duration;

use irpack::{Codec, Options, Reader};
use rayon::prelude::*;
use zstd::bulk::{Compressor, Decompressor};

use crate::Result;
use crate::corpus::{Corpus, File, Group};
use crate::report::Report;
use crate::timing::{check, race, timed};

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
        let cases: Vec<_> = cases.collect::<Result<_>>()?;

        let [zstd, lz4, peer] = decode_times(&cases, seconds)?;
        report.speed_up(&group.name, "decode_zstd_vs_zstd", zstd, peer);
        report.speed_up(&group.name, "decode_lz4_vs_zstd", lz4, peer);
        let [ours, peer] = encode_times(&cases, seconds)?;
        report.speed_up(&group.name, "encode_vs_zstd3", ours, peer);
    }
    Ok(())
}

fn decode_times(cases: &[Case<'_>], seconds: f64) -> Result<[Duration; 3]> {
    let [mut zstd, mut lz4, mut plain] = [const { Vec::new() }; 3];
    let mut context = Decompressor::new()?;
    let times = race(
        cases,
        seconds,
        [
            &mut |case| time_decode(&case.zstd, case.file, &mut zstd),
            &mut |case| time_decode(&case.lz4, case.file, &mut lz4),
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
pub fn time_decode(irm: &[u8], file: &File, buffer: &mut Vec<u8>) -> Result<Duration> {
    let ((), time) = timed(|| Reader::new(irm)?.export_into(buffer))?;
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
        let frames = group.files.par_iter().map(|file| file.zstd19().len()).sum();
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
    sizes.sum()
}
