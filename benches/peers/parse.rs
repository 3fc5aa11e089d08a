//! SPIR-V to a module in memory, against rspirv.

use rspirv::dr::load_words;

use crate::Result;
use crate::corpus::{Corpus, File};
use crate::report::Report;
use crate::timing::{check, race, timed};

const SECONDS: f64 = 3.0;

struct Case<'a> {
    file: &'a File,
    words: Vec<u32>,
    /// How many instructions rspirv finds. It does not give every file back exactly.
    instructions: usize,
}

pub fn run(corpus: &Corpus, report: &mut Report) -> Result {
    for group in &corpus.groups {
        let cases = Vec::from_iter(group.files.iter().filter_map(loadable));
        let refused = group.files.len() - cases.len();
        if refused > 0 {
            let what = format!("{refused} of {} in {}", group.files.len(), group.name);
            report.left_out(&what, "rspirv does not load them");
        }
        if cases.is_empty() {
            continue;
        }
        let [ours, peer] = race(
            &cases,
            SECONDS / corpus.groups.len() as f64,
            [
                &mut |Case { file, .. }| {
                    let (module, time) = timed(|| irpack::spirv::import(&file.bytes))?;
                    check(module.export()? == file.bytes, &file.name).map(|()| time)
                },
                &mut |case| {
                    let load = || load_words(&case.words).map_err(|error| error.to_string());
                    let (module, time) = timed(load)?;
                    let whole = module.all_inst_iter().count() == case.instructions;
                    check(whole, &case.file.name).map(|()| time)
                },
            ],
        )?;
        report.speed_up(&group.name, "parse_vs_rspirv", ours.total(), peer.total());
    }
    Ok(())
}

fn loadable(file: &File) -> Option<Case<'_>> {
    let words = words(&file.bytes);
    // rspirv refuses some files by a panic.
    let module = std::panic::catch_unwind(|| load_words(&words).ok()).ok()??;
    Some(Case {
        file,
        words,
        instructions: module.all_inst_iter().count(),
    })
}

/// The words of a little-endian file.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    let words = bytes.as_chunks().0.iter();
    words.map(|&word| u32::from_le_bytes(word)).collect()
}
