//! Finds other programs, and times whole commands.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::{OsStr, OsString};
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

/// What a command took.
#[derive(Default)]
pub struct Run {
    pub time: Duration,
    /// The most resident bytes, if they could be measured.
    pub peak: Option<usize>,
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
        arguments: &[impl AsRef<OsStr>],
    ) -> Result<Duration> {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(&self.0);
        command.stdout(File::create(self.path("stdout"))?);
        command.stderr(File::create(self.path("stderr"))?);
        let (status, time) = timed(|| command.status())?;
        if status.code() != Some(code) {
            let errors = self.read("stderr")?;
            let errors = String::from_utf8_lossy(&errors);
            return Err(format!("{status}: {}", errors.lines().next().unwrap_or_default()).into());
        }
        Ok(time)
    }

    /// Like [`run_to`](Self::run_to), under GNU `time` if that is installed. A child of this
    /// process would have this one's memory counted as its own.
    pub fn measure(&self, code: i32, program: &Path, arguments: &[OsString]) -> Result<Run> {
        let Some(timer) = find("bin", "time").filter(|_| cfg!(target_os = "linux")) else {
            let time = self.run_to(code, program, arguments)?;
            return Ok(Run { time, peak: None });
        };
        let own = ["-q", "-f%M", "-opeak"].map(OsString::from);
        let time = self.run_to(
            code,
            timer,
            &[&own[..], &[program.into()], arguments].concat(),
        )?;
        let kib: usize = str::from_utf8(&self.read("peak")?)?.trim().parse()?;
        let peak = Some(kib << 10);
        Ok(Run { time, peak })
    }
}
