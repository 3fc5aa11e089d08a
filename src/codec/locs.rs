//! The coded pages of the two location tables.

use fearless_simd::Level;
use zerocopy::little_endian::U32;

use super::column;
use crate::Result;
use crate::format::bytes::{Cursor, put_varint, unzigzag, zigzag};
use crate::ir::{Loc, LocRun};

/// Codes raw locations.
pub(crate) fn write_raw(level: Level, locs: &[U32]) -> Vec<u8> {
    let mut page = Vec::new();
    column::write(
        level,
        &mut page,
        &differences(locs.iter().map(|loc| loc.get())),
    );
    page
}

/// Reads `count` raw locations.
pub(crate) fn read_raw(level: Level, page: &[u8], count: usize) -> Result<Vec<U32>> {
    let (mut input, mut codes) = (Cursor(page), Vec::new());
    column::read(level, &mut input, count, &mut codes)?;
    input.finish()?;
    Ok(sums(&codes).map(U32::new).collect())
}

/// Codes the runs of a page that starts at the instruction `start`.
pub(crate) fn write_runs(level: Level, runs: &[LocRun], start: u32) -> Vec<u8> {
    let mut page = Vec::new();
    put_varint(&mut page, runs.len() as u64);
    let ends = std::iter::once(start).chain(runs.iter().map(|run| run.insts().end));
    let gaps: Vec<_> = runs
        .iter()
        .zip(ends)
        .map(|(run, end)| run.first.get() - end)
        .collect();
    let counts: Vec<_> = runs.iter().map(|run| run.count.get() - 1).collect();
    let locs = differences(runs.iter().map(|run| run.loc.get()));
    for numbers in [gaps, counts, locs] {
        column::write(level, &mut page, &numbers);
    }
    page
}

/// Reads the runs of a page that starts at the instruction `start`. The caller validates them.
pub(crate) fn read_runs(level: Level, page: &[u8], start: u32) -> Result<Vec<LocRun>> {
    let mut input = Cursor(page);
    let count = input.varint()? as usize;
    let mut columns = [const { Vec::new() }; 3];
    for numbers in &mut columns {
        column::read(level, &mut input, count, numbers)?;
    }
    input.finish()?;
    let [gaps, counts, locs] = columns;
    let mut end = start;
    let runs = gaps
        .iter()
        .zip(counts)
        .zip(sums(&locs))
        .map(|((&gap, count), loc)| {
            let run = LocRun::new(Loc(loc), end.saturating_add(gap), count.saturating_add(1));
            end = run.insts().end;
            run
        });
    Ok(runs.collect())
}

fn differences(numbers: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut previous = 0;
    let code = |number: u32| zigzag(number.wrapping_sub(std::mem::replace(&mut previous, number)));
    numbers.map(code).collect()
}

fn sums(codes: &[u32]) -> impl Iterator<Item = u32> {
    let mut previous = 0_u32;
    codes.iter().map(move |&code| {
        previous = previous.wrapping_add(unzigzag(code));
        previous
    })
}
