//! Trains a set of built-in priors on the SPIR-V files below some folders.
//!
//! ```sh
//! cargo run --release --features train --example train_priors -- OUT FOLDER...
//! ```
//!
//! It writes `OUT.forms` and `OUT.dict`. The files of one folder are taken to be one package, and
//! so are those that share the part of their name before a `-`, if they have one.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use irpack::{Artifact, Module};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args_os().skip(1).map(PathBuf::from);
    let out = args.next().ok_or("usage: train_priors OUT FOLDER...")?;
    let mut packages = BTreeMap::<(PathBuf, String), Vec<Module>>::new();
    for entry in args.flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "spv") {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let prefix = name.split_once('-').map_or("", |(prefix, _)| prefix);
            let package = (path.with_file_name(""), prefix.to_owned());
            packages
                .entry(package)
                .or_default()
                .push(Artifact::open(&path)?.into_module()?);
        }
    }
    let trained = irpack::train::train(&packages.into_values().collect::<Vec<_>>())?;
    std::fs::write(out.with_extension("forms"), trained.forms)?;
    std::fs::write(out.with_extension("dict"), trained.dictionary)?;
    Ok(())
}
