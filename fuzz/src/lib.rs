//! What the fuzz targets share. Their properties and seeds are those of `tests/robustness`.

#[path = "../../tests/robustness/harness/mod.rs"]
pub mod harness;

use std::path::Path;

use libfuzzer_sys::fuzzer_mutate;

/// Defines the target for the property and the seeds of this name.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::write_seeds($crate::harness::seeds::$name),
            |input: &[u8]| { $crate::harness::$name(input); }
        );
        libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], len: usize, max_len: usize, seed: u32| {
            $crate::mutate(input, len, max_len, seed)
        });
    };
}

/// Writes the seeds to the folder that `IRPACK_SEEDS` names, before libFuzzer reads its corpus.
pub fn write_seeds(seeds: fn() -> Vec<Vec<u8>>) {
    if let Some(folder) = std::env::var_os("IRPACK_SEEDS") {
        for (number, seed) in seeds().into_iter().enumerate() {
            std::fs::write(Path::new(&folder).join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

/// Mostly mutates a short stretch in place, as a file whose parts have moved is refused early.
pub fn mutate(input: &mut [u8], len: usize, max_len: usize, seed: u32) -> usize {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    if len == 0 || len > max_len || rng.u8(..8) == 0 {
        return fuzzer_mutate(input, len, max_len);
    }
    let start = rng.usize(..len);
    let stretch = (len - start).min(1 << rng.u8(..6));
    fuzzer_mutate(&mut input[start..][..stretch], stretch, stretch);
    len
}
