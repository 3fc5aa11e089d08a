//! The model, the container and the lazy reader, on modules of no known dialect.

#![cfg(feature = "arbitrary")]

mod builder;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod generate;
mod lazy;
mod riff_walk;
mod round_trip;

use irpack::{Codec, Options};

/// Options for each codec of this build.
fn each_codec() -> impl Iterator<Item = Options> {
    let built = |codec: &&Codec| **codec != Codec::Zstd || cfg!(feature = "zstd");
    Codec::ALL
        .iter()
        .filter(built)
        .map(|&codec| Options::default().codec(codec))
}
