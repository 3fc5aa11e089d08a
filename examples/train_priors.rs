//! Trains a set of built-in priors on the SPIR-V files below some folders.
//!
//! ```sh
//! cargo run --release --features train --example train_priors -- OUT FOLDER...
//! ```
//!
//! It writes `OUT.forms`, `OUT.dict` and `OUT.max`. A file's package is the part of its name before
//! a `-`, or if it has none, that part of its folder's name.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use irpack::{Artifact, Module};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args_os().skip(1).map(PathBuf::from);
    let out = args.next().ok_or("usage: train_priors OUT FOLDER...")?;
    let mut packages = BTreeMap::<String, Vec<Module>>::new();
    for entry in args.flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "spv") {
            let mut names = path.iter().rev().map(|name| name.to_string_lossy());
            let name = names.next().filter(|name| name.contains('-'));
            let name = name.or(names.next()).unwrap_or_default();
            let package = name.split('-').next().unwrap_or_default().to_owned();
            packages
                .entry(package)
                .or_default()
                .push(Artifact::open(&path)?.into_module()?);
        }
    }
    let packages = Vec::from_iter(packages.into_values());
    let trained = irpack::train::train(&packages)?;
    std::fs::write(out.with_extension("forms"), trained.forms)?;
    std::fs::write(out.with_extension("dict"), trained.dictionary)?;
    std::fs::write(
        out.with_extension("max"),
        irpack::train::train_model(&packages),
    )?;
    Ok(())
}
