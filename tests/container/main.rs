//! The model, the container and the lazy reader, on modules of no known dialect.

#![cfg(feature = "arbitrary")]

mod builder;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod generate;
mod lazy;
mod max;
mod riff_walk;
mod round_trip;
mod threads;

use irpack::{Codec, Options};

/// Options for each codec of this build but `max`.
fn each_codec() -> impl Iterator<Item = Options> {
    let built = |codec: &&Codec| match codec {
        Codec::Zstd => cfg!(feature = "zstd"),
        codec => **codec != Codec::Max,
    };
    Codec::ALL
        .iter()
        .filter(built)
        .map(|&codec| Options::default().codec(codec))
}
