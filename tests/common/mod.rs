//! Finds the corpus and the real tools. Tests that need either are `#[ignore]`d, and
//! `scripts/test-corpus` runs them; where either is missing they fail.

#![allow(dead_code, reason = "each test crate uses its own part")]

pub mod damage;

use std::path::{Path, PathBuf};
use std::process::Command;

fn folder(variable: &str) -> PathBuf {
    let path = std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set"));
    std::path::absolute(path).unwrap()
}

/// A path in the corpus.
pub fn corpus(path: &str) -> PathBuf {
    folder("IRPACK_CORPUS").join(path)
}

/// The files with this extension below a folder of the corpus, sorted. There is at least one.
pub fn corpus_files(path: &str, extension: &str) -> Vec<PathBuf> {
    let files: Vec<_> = walkdir::WalkDir::new(corpus(path))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    assert!(!files.is_empty(), "no .{extension} files in {path}");
    files
}

/// A tool that `scripts/install-tools` installed, such as `spirv-val`.
pub fn tool(name: &str) -> Command {
    Command::new(folder("IRPACK_TOOLS").join("bin").join(name))
}

/// The compiler of a Slang release.
pub fn slangc(release: &str) -> Command {
    Command::new(slang_folder(release).join("slangc"))
}

/// The core module of a Slang release.
pub fn slang_core(release: &str) -> PathBuf {
    slang_folder(release).join("core.slang-module")
}

fn slang_folder(release: &str) -> PathBuf {
    folder("IRPACK_TOOLS").join("slang").join(release)
}

/// The bytes of a file.
pub fn read(path: impl AsRef<Path>) -> Vec<u8> {
    let path = path.as_ref();
    std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Runs a command that must succeed, and gives its standard output.
pub fn run(command: &mut Command) -> Vec<u8> {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed: {errors}");
    output.stdout
}
