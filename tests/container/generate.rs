//! Seeded random modules.

use arbitrary::Unstructured;
use irpack::Module;

/// A module with `insts` instructions beside the root.
pub fn module(seed: u64, insts: usize) -> Module {
    // More than the generator takes, on average, so that the last instructions are not blank.
    let mut noise = vec![0; 1024 + 256 * insts];
    fastrand::Rng::with_seed(seed).fill(&mut noise);
    irpack::fuzzing::module_with(insts as u64, &mut Unstructured::new(&noise)).unwrap()
}
