//! Samples of the corpus's small files, so that many mutations take little time.

use crate::common;

pub fn spirv() -> Vec<Vec<u8>> {
    small_files("spirv", "spv", 8 << 10, 150)
}

pub fn slang() -> Vec<Vec<u8>> {
    small_files("slang", "slang-module", 32 << 10, 30)
}

pub fn modules() -> Vec<Vec<u8>> {
    [spirv(), slang()].concat()
}

/// About `count` files of at most `size` bytes, from all over a folder of the corpus.
fn small_files(folder: &str, extension: &str, size: u64, count: usize) -> Vec<Vec<u8>> {
    let mut paths = common::corpus_files(folder, extension);
    paths.retain(|path| path.metadata().unwrap().len() <= size);
    assert!(!paths.is_empty(), "no small files in {folder}");
    let step = paths.len().div_ceil(count);
    paths.iter().step_by(step).map(common::read).collect()
}
