//! Modules, caches and child processes for the tests.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use irpack::cache::{Cache, Config, Key};
use irpack::{Builder, Dialect, Module, Op, Operand};

/// The space that a small entry takes.
pub const BLOCK: u64 = 4096;

/// A size of [`module`] that is read lazily.
pub const LARGE: usize = 40_000;

/// A module of `insts` instructions that hardly compress, which `seed` decides.
pub fn module(seed: u64, insts: usize) -> Module {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut builder = Builder::new(Dialect::new("test", 1));
    for _ in 0..insts {
        builder.add(Builder::ROOT, Op(1), None, &[Operand::I64(random.i64(..))]);
    }
    builder.finish().unwrap()
}

/// A SPIR-V file that declares one integer constant.
pub fn spirv(value: u32) -> Vec<u8> {
    let header = [0x0723_0203, 0x0001_0000, 0, 3, 0];
    let insts = [
        0x0002_0011,
        1,
        0x0004_0015,
        1,
        32,
        0,
        0x0004_002b,
        1,
        2,
        value,
    ];
    header
        .into_iter()
        .chain(insts)
        .flat_map(u32::to_le_bytes)
        .collect()
}

pub fn key(number: u64) -> Key {
    Key::from_text(number.to_string())
}

pub fn open(dir: impl AsRef<Path>) -> Cache {
    Config::new(dir).open().unwrap()
}

pub fn bounded(dir: impl AsRef<Path>, max_size: u64) -> Cache {
    Config::new(dir).max_size(max_size).open().unwrap()
}

/// Where the specification puts an entry.
pub fn entry_path(dir: impl AsRef<Path>, key: &Key) -> PathBuf {
    let name = key.to_string();
    dir.as_ref().join("irpack-v1").join(&name[..2]).join(name)
}

/// Every file below `dir`, with its size.
pub fn files(dir: impl AsRef<Path>) -> Vec<(PathBuf, u64)> {
    let all = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter();
    all.map(Result::unwrap)
        .filter(|file| !file.file_type().is_dir())
        .map(|file| (file.path().to_owned(), file.metadata().unwrap().len()))
        .collect()
}

/// This test program, set to run the test `name` alone, with an empty environment.
pub fn rerun(name: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", name, "--include-ignored", "--nocapture"]);
    command.env_clear();
    command
}

/// `irpack cache` on `dir`, with an empty environment.
pub fn irpack(dir: impl AsRef<Path>, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_irpack"));
    command.env_clear().arg("cache").args(args);
    command.arg("--dir").arg(dir.as_ref());
    command
}

/// Runs a command, and gives its exit code, standard output and standard error.
pub fn outcome(command: &mut Command) -> (i32, Vec<u8>, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    (
        status.code().unwrap(),
        stdout,
        String::from_utf8(stderr).unwrap(),
    )
}

pub fn stats(command: &mut Command) -> serde_json::Value {
    serde_json::from_slice(&crate::common::run(command.arg("--json"))).unwrap()
}

/// A child process that is killed when this is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
