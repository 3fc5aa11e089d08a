//! SPIR-V in and out, its text, and what can be asked of it.

#![cfg(feature = "spirv")]

#[path = "../common/mod.rs"]
mod common;
mod interface;
mod round_trip;
mod text;
mod typed;
mod view;

use irpack::Op;

const SAMPLE: &[u8] = include_bytes!("../fixtures/spirv/sample.spv");
const SAMPLE_DEBUG: &[u8] = include_bytes!("../fixtures/spirv/sample-debug.spv");
const VARYINGS: &[u8] = include_bytes!("../fixtures/spirv/varyings.spv");

/// A file of these instructions, each given as its opcode and all its further words.
fn binary(insts: &[(Op, &[u32])]) -> Vec<u8> {
    let mut words = vec![0x0723_0203, 0x0001_0600, 0, 100, 0];
    for (op, rest) in insts {
        words.push((rest.len() as u32 + 1) << 16 | u32::from(op.0));
        words.extend(*rest);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The words of a string operand.
fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect()
}

/// Variants of `bytes` in which a few words differ, but which still split into instructions.
fn mutants(bytes: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(7);
    let mutant = move || {
        let mut bytes = bytes.to_vec();
        for _ in 0..rng.usize(1..20) {
            let at = rng.usize(5..bytes.len() / 4) * 4;
            let low = if rng.bool() {
                rng.u16(..80)
            } else {
                rng.u16(..400)
            };
            bytes[at..at + 2].copy_from_slice(&low.to_le_bytes());
        }
        bytes
    };
    std::iter::repeat_with(mutant).take(count)
}
