//! Packs: their size, and the cost of one entry.

use std::io::Cursor;
use std::path::Path;

use fearless_simd::Level;
use irpack::Options;
use irpack::pack::{Pack, Writer};
use rayon::prelude::*;

use crate::Result;
use crate::codec::{report_size, time_decode};
use crate::corpus::{Corpus, Group};
use crate::report::Report;
use crate::timing::{check, on_all_cores, race, timed};
use crate::tools::Scratch;

/// The time for each level, over all groups.
const SECONDS: f64 = 2.0;

pub fn groups(corpus: &Corpus, report: &mut Report) -> Result {
    let seconds = SECONDS / corpus.groups.len() as f64;
    for group in corpus.groups.iter().filter(|group| group.files.len() > 1) {
        for (label, level) in [("default", Options::DEFAULT_LEVEL), ("19", 19)] {
            measure(group, label, group.options.level(level), seconds, report)?;
        }
    }
    Ok(())
}

fn measure(
    group: &Group,
    label: &str,
    options: Options,
    seconds: f64,
    report: &mut Report,
) -> Result {
    let writer = Writer::new(&options)?;
    let cases = group.files.par_iter().map(|file| {
        writer.add(&file.name, &file.bytes)?;
        Ok((file, irpack::encode(&file.bytes, &options)?))
    });
    let mut cases: Vec<_> = on_all_cores(|| cases.collect::<Result<_>>())?;
    fastrand::Rng::with_seed(1).shuffle(&mut cases);
    let mut bytes = Vec::new();
    on_all_cores(|| writer.finish(Cursor::new(&mut bytes)))?;
    let name = format!("pack_{label}");
    report_size(report, group, &name, bytes.len(), "smolv_dict_zstd19");

    let (pack, mut buffer) = (Pack::new(&bytes)?, Vec::new());
    let [entry, alone] = race(
        &cases,
        seconds,
        [
            &mut |(file, _)| {
                let (bytes, time) = timed(|| pack.read(&file.name))?;
                check(bytes == file.bytes, &file.name).map(|()| time)
            },
            &mut |(file, irm)| time_decode(irm, file, Level::new(), &mut buffer),
        ],
    )?;
    let name = format!("pack_{label}_entry_over_irm");
    report.cost(&group.name, &name, entry.mean(), alone.mean());
    Ok(())
}

pub fn scale(corpus: &Corpus, report: &mut Report) -> Result {
    let (scratch, module) = (Scratch::new()?, corpus.small_modules());
    // The entries that both packs have are spread over all the names of the larger one.
    let name = |number: u32| format!("shaders/{:03}/{number}.spv", number % 1000);
    let build = |entries: u32| -> Result<_> {
        let writer = Writer::new(&Options::default())?;
        let add = |number| writer.add(name(number), &module(number));
        (0..entries).into_par_iter().try_for_each(add)?;
        let path = scratch.path(&format!("{entries}.irpk"));
        writer.save(&path)?;
        Ok(path)
    };
    let (small, large) = (build(1000)?, on_all_cores(|| build(100_000))?);

    let read = |path: &Path, number: u32| {
        let name = name(number);
        let (bytes, time) = timed(|| Pack::open(path)?.read(&name))?;
        check(bytes == module(number), &name).map(|()| time)
    };
    let mut numbers = Vec::from_iter(0..1000);
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    let [large, small] = race(
        &numbers,
        1.0,
        [&mut |&at| read(&large, at), &mut |&at| read(&small, at)],
    )?;
    report.cost("all", "pack_100k_over_1k", large.mean(), small.mean());
    Ok(())
}
