//! A scratch folder with sample files, and a shell in it that finds the command.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use irpack::{Module, Options};
use serde_json::Value;
use tempfile::TempDir;

use crate::common;

pub const SAMPLES: [(&str, &str); 5] = [
    ("a.spv", "spirv/sample.spv"),
    ("debug.spv", "spirv/sample-debug.spv"),
    ("b.vert.spv", "spirv/varyings.spv"),
    ("s.slang-module", "slang/2026.14.1/scale.slang-module"),
    ("old.slang-module", "slang/2025.11.1/scale.slang-module"),
];

pub struct Sandbox(TempDir);

/// What a script did.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with the [`SAMPLES`].
    pub fn new() -> Self {
        let sandbox = Self::empty();
        for (name, fixture) in SAMPLES {
            sandbox.write(
                name,
                common::read(Path::new("tests/fixtures").join(fixture)),
            );
        }
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        common::read(self.path(name))
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn write_module(&self, name: &str, module: &Module) {
        self.write(name, irpack::to_vec(module, &Options::default()).unwrap());
    }

    /// Flips a bit of the byte that lies `from_end` before the end of a file.
    pub fn damage(&self, name: &str, from_end: usize) {
        let mut bytes = self.read(name);
        *bytes.iter_mut().nth_back(from_end).unwrap() ^= 0x10;
        self.write(name, bytes);
    }

    /// The names in the folder, sorted.
    pub fn names(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path("")).sort_by_file_name();
        let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
        paths.collect()
    }

    /// Runs a script, with none of the caller's environment but the search path.
    pub fn run(&self, script: &str) -> Outcome {
        let bin = Path::new(env!("CARGO_BIN_EXE_irpack")).parent().unwrap();
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        let output = Command::new("bash")
            .args(["-e", "-o", "pipefail", "-c", script])
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", path)
            .env("HOME", self.path(""))
            .env("TERM", "xterm")
            .stdin(Stdio::null())
            .output()
            .unwrap();
        Outcome {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// The standard output of a script that ends with `status`, and reports no error.
    #[track_caller]
    pub fn ends(&self, status: i32, script: &str) -> String {
        let outcome = self.run(script);
        let as_expected = outcome.status == status && !outcome.stderr.contains("irpack:");
        assert!(as_expected, "{script}: {outcome:?}");
        outcome.stdout
    }

    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        self.ends(0, script)
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.ok(script)).unwrap()
    }

    /// Runs a script that must end with status 2 and one line that has `cause`, and leave no file.
    #[track_caller]
    pub fn fails(&self, script: &str, cause: &str) -> String {
        let before = self.names();
        let outcome = self.run(script);
        let Outcome { stdout, stderr, .. } = &outcome;
        assert_eq!(outcome.status, 2, "{script}: {outcome:?}");
        let as_expected = stdout.is_empty() && stderr.lines().count() == 1;
        assert!(
            as_expected && stderr.contains(cause),
            "{script}: {outcome:?}"
        );
        assert_eq!(self.names(), before, "{script}");
        outcome.stderr
    }

    /// Runs a command on a pseudo-terminal, which gets both its output and its errors.
    #[cfg(target_os = "linux")]
    pub fn on_terminal(&self, command: &str) -> Outcome {
        self.run(&format!("script -qec '{command}' /dev/null"))
    }
}
