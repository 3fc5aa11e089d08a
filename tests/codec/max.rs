//! Real files through the codec `max`.

#![cfg(feature = "max")]

use irpack::{Codec, Options};

use crate::FIXTURES;
use crate::common::{self, read};
use crate::sizes::rows;

/// The size of a file under `max`, from which it must come back.
fn stored(file: &[u8], options: Options) -> usize {
    let irm = irpack::encode(file, &options.codec(Codec::Max)).unwrap();
    assert!(irpack::decode(&irm).unwrap() == file);
    irm.len()
}

#[test]
fn fixtures_come_back_and_are_smaller_than_at_any_level() {
    for path in FIXTURES {
        let (file, options) = (read(path), Options::default());
        let zstd = irpack::encode(&file, &options.level(22)).unwrap().len();
        let max = stored(&file, options);
        assert!(max < zstd * 9 / 10, "{path}: {max} against {zstd}");
        assert!(stored(&file, options.page_size(40)) > max, "{path}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn spirv_comes_back_from_half_of_what_the_best_peer_needs() {
    for row in rows("spirv/peers.tsv") {
        let group = &row["group"];
        let files = common::corpus_files(&format!("spirv/{group}"), "spv");
        let sizes = files
            .iter()
            .map(|path| stored(&read(path), Options::default()));
        let share = sizes.sum::<usize>() as f64 / row["best_per_file"].parse::<f64>().unwrap();
        assert!(
            share <= if group == "debug" { 0.6 } else { 0.5 },
            "{group}: {share}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn odd_spirv_and_slang_come_back() {
    let slang = common::corpus_files("slang", "slang-module");
    for path in common::corpus_files("spirv-odd", "spv")
        .iter()
        .chain(slang.iter().step_by(16))
    {
        stored(&read(path), Options::default());
    }
}
