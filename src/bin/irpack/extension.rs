//! The extensions that name a format.

use std::path::{Path, PathBuf};

use irpack::{Dialect, Result};

use crate::console::refusal;

pub const IRM: &str = "irm";
pub const SPIRV: &str = "spv";
pub const SLANG: &str = "slang-module";

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Fails if `path` is named as a file of another dialect.
pub fn check_extension(path: &Path, dialect: &Dialect) -> Result<()> {
    let (found, other) = match dialect.name() {
        Dialect::SPIRV => ("SPIR-V", SLANG),
        Dialect::SLANG => ("Slang", SPIRV),
        _ => return Ok(()),
    };
    if has_extension(path, other) {
        let message = format!("a {found} module cannot be written as .{other}");
        return Err(refusal(path, message));
    }
    Ok(())
}

/// `path` without the extensions that name a format: `a.vert` for `a.vert.spv` or `a.vert.spv.irm`.
pub fn stem(path: &Path) -> PathBuf {
    let mut stem = path.to_owned();
    for extension in [IRM, SPIRV, SLANG] {
        if has_extension(&stem, extension) {
            stem.set_extension("");
        }
    }
    stem
}
