//! Finds other programs, and times whole commands.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::Result;
use crate::timing::timed;

/// The program `name` in `$IRPACK_TOOLS/folder`, or else on the `PATH`.
pub fn find(folder: &str, name: &str) -> Option<PathBuf> {
    let installed = env::var_os("IRPACK_TOOLS").map(|tools| Path::new(&tools).join(folder));
    let path = env::var_os("PATH").unwrap_or_default();
    let found = (installed.into_iter().chain(env::split_paths(&path)))
        .map(|folder| folder.join(format!("{name}{EXE_SUFFIX}")))
        .find(|path| path.is_file());
    std::path::absolute(found?).ok()
}

/// A temporary folder in which commands run.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub const IRPACK: &str = env!("CARGO_BIN_EXE_irpack");

    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    /// One in memory where the system has such a place: some disks take minutes to delete many files.
    pub fn in_memory() -> Result<Self> {
        tempfile::tempdir_in("/dev/shm")
            .map(Self)
            .or_else(|_| Self::new())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(name);
        std::fs::write(&path, bytes)?;
        Ok(path)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(std::fs::read(self.path(name))?)
    }

    /// Times a command that must succeed. What it prints goes to the files `stdout` and `stderr`.
    pub fn run(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Result<Duration> {
        self.run_to(0, program, arguments)
    }

    /// Like [`run`](Self::run), for a command that must end with the status `code`.
    pub fn run_to(
        &self,
        code: i32,
        program: impl AsRef<Path>,
        arguments: &[&str],
    ) -> Result<Duration> {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(&self.0);
        command.stdout(File::create(self.path("stdout"))?);
        command.stderr(File::create(self.path("stderr"))?);
        let (status, time) = timed(|| command.status())?;
        if status.code() != Some(code) {
            let errors = self.read("stderr")?;
            let errors = String::from_utf8_lossy(&errors);
            return Err(format!("{command:?}: {status}: {}", errors.trim()).into());
        }
        Ok(time)
    }
}
