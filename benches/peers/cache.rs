//! Local cache hits, back to SPIR-V, against `cacache` holding Zstandard frames.

use std::path::Path;
use std::time::Duration;

use cacache::Algorithm;
use irpack::Codec;
use irpack::cache::{Cache, Config, Key};
use zstd::bulk::Decompressor;

use crate::Result;
use crate::corpus::{Corpus, File};
use crate::report::Report;
use crate::timing::{check, race, timed};
use crate::tools::Scratch;

const SECONDS: f64 = 3.0;

pub fn groups(corpus: &Corpus, report: &mut Report) -> Result {
    for group in &corpus.groups {
        let scratch = Scratch::new()?;
        let config = Config::new(scratch.path("irpack"));
        let cache = config.options(group.options.codec(Codec::Lz4)).open()?;
        for file in &group.files {
            cache.put_file(&Key::from_text(&file.name), &file.bytes)?;
        }
        let mut bytes = Vec::new();
        let (sha256, xxh3) = (scratch.path("sha256"), scratch.path("xxh3"));
        let [ours, sha256, xxh3] = race(
            &group.files,
            SECONDS / corpus.groups.len() as f64,
            [
                &mut |file| time_hit(&cache, &file.name, &file.bytes, &mut bytes),
                &mut peer(&sha256, Algorithm::Sha256, &group.files)?,
                &mut peer(&xxh3, Algorithm::Xxh3, &group.files)?,
            ],
        )?
        .map(|times| times.mean());
        report.speed_up(&group.name, "hit_vs_cacache", ours, sha256);
        report.speed_up(&group.name, "hit_vs_cacache_xxh3", ours, xxh3);
    }
    Ok(())
}

/// Fills a `cacache` folder, and gives the contender that reads from it.
fn peer(
    folder: &Path,
    algorithm: Algorithm,
    files: &[File],
) -> Result<impl FnMut(&File) -> Result<Duration>> {
    for file in files {
        let frame = zstd::bulk::compress(&file.bytes, 3)?;
        cacache::write_sync_with_algo(algorithm, folder, &file.name, frame)?;
    }
    let (mut context, mut bytes) = (Decompressor::new()?, Vec::new());
    Ok(move |file: &File| {
        bytes.clear();
        bytes.reserve(file.bytes.len());
        let (_, time) = timed(|| -> Result<_> {
            let frame = cacache::read_sync(folder, &file.name)?;
            Ok(context.decompress_to_buffer(&frame, &mut bytes)?)
        })?;
        check(bytes == file.bytes, &file.name).map(|()| time)
    })
}

fn time_hit(cache: &Cache, key: &str, original: &[u8], bytes: &mut Vec<u8>) -> Result<Duration> {
    let (is_hit, time) = timed(|| cache.get_file_into(&Key::from_text(key), bytes))?;
    check(is_hit && bytes == original, key).map(|()| time)
}

pub fn scale(corpus: &Corpus, report: &mut Report) -> Result {
    let (scratch, module) = (Scratch::in_memory()?, corpus.small_modules());
    let fill = |entries: u32| -> Result<_> {
        let config = Config::new(scratch.path(&entries.to_string()));
        let cache = config.max_size(1 << 40).open()?;
        for number in 0..entries {
            cache.put_file(&Key::from_text(number.to_string()), &module(number))?;
        }
        Ok(cache)
    };
    let (small, large) = (fill(1000)?, fill(100_000)?);
    let hit =
        |cache, number: u32| time_hit(cache, &number.to_string(), &module(number), &mut Vec::new());
    let [large, small] = race(
        &Vec::from_iter(0..1000),
        1.0,
        [&mut |&at| hit(&large, at), &mut |&at| hit(&small, at)],
    )?;
    report.cost("all", "hit_100k_over_1k", large.mean(), small.mean());
    Ok(())
}
