//! Compiles a GLSL shader for Vulkan with `glslangValidator`, unless the cache has the result.
//!
//! ```text
//! cargo run --example glslang_cache -- blur.frag blur.spv -DRADIUS=4 -g
//! ```

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use irpack::cache::{Cache, Entry, Key, Origin};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: glslang_cache SHADER OUT.spv \
    [-DNAME[=VALUE]] [-UNAME] [-IDIR] [-g|-g0|-gV|-gVS] [-Od|-Os] [--target-env ENV]";

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[String]) -> Result<()> {
    let [shader, output, options @ ..] = args else {
        return Err(USAGE.into());
    };
    let options: Vec<_> = options.iter().map(String::as_str).collect();
    let glslang = Glslang::new("glslangValidator".as_ref())?;
    let entry = glslang.compile_cached(&Cache::open_default()?, shader, &options)?;
    fs::write(output, entry.export()?)?;
    match entry.origin() {
        Origin::Built => println!("{shader}: compiled"),
        _ => println!("{shader}: cached"),
    }
    Ok(())
}

/// The compiler.
pub(crate) struct Glslang<'a> {
    program: &'a Path,
    version: String,
}

impl<'a> Glslang<'a> {
    pub(crate) fn new(program: &'a Path) -> Result<Self> {
        let version = String::from_utf8(output(Command::new(program).arg("--version"))?)?;
        Ok(Self { program, version })
    }

    pub(crate) fn compile_cached(
        &self,
        cache: &Cache,
        shader: &str,
        options: &[&str],
    ) -> Result<Entry> {
        let key = self.key(shader, options)?;
        cache.get_or_insert_with(&key, || {
            let spirv = self.compile(shader, options)?;
            if self.key(shader, options)? != key {
                return Err(format!("{shader} changed while it was compiled").into());
            }
            Ok(irpack::spirv::import(&spirv)?)
        })
    }

    pub(crate) fn compile(&self, shader: &str, options: &[&str]) -> Result<Vec<u8>> {
        let dir = tempfile::tempdir()?;
        let spirv = dir.path().join("out.spv");
        let mut command = Command::new(self.program);
        output(
            command
                .arg("-V")
                .args(options)
                .arg(shader)
                .arg("-o")
                .arg(&spirv),
        )?;
        Ok(fs::read(spirv)?)
    }

    /// Hashes all that decides the output.
    fn key(&self, shader: &str, options: &[&str]) -> Result<Key> {
        // `-E` cannot be combined with `-V`, which is what defines VULKAN.
        let mut command = Command::new(self.program);
        command.args(["-E", "-DVULKAN=100"]);
        let source = output(command.args(preprocessor_options(options)?).arg(shader))?;
        // The name gives the stage, and goes into debug information.
        let mut key = Key::builder("glslangValidator", &self.version)
            .options(options)
            .option(shader)
            .input(&source);
        // Debug information holds each file as it is, with its comments.
        if options.iter().any(|option| option.starts_with("-g")) {
            let source = String::from_utf8_lossy(&source);
            let markers = source.lines().filter(|line| line.starts_with("#line "));
            for file in markers
                .filter_map(|line| line.split('"').nth(1))
                .chain([shader])
            {
                // A shader's own `#line` may name a file that does not exist.
                key = key.input(fs::read(file).unwrap_or_default());
            }
        }
        Ok(key.finish())
    }
}

/// Refuses an option whose effect is unknown, since it could read a file that is not in the key.
fn preprocessor_options<'a>(options: &[&'a str]) -> Result<Vec<&'a str>> {
    let (mut found, mut rest) = (Vec::new(), options.iter().copied());
    while let Some(option) = rest.next() {
        match option.as_bytes() {
            [b'-', b'D' | b'U' | b'I', _, ..] => found.push(option),
            b"-g" | b"-g0" | b"-gV" | b"-gVS" | b"-Od" | b"-Os" => {}
            b"--target-env" => _ = rest.next(),
            _ => return Err(format!("unknown option {option}\n{USAGE}").into()),
        }
    }
    Ok(found)
}

/// What a command prints, if it succeeds.
fn output(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| format!("{program}: {error}"))?;
    if !output.status.success() {
        let said = [output.stdout, output.stderr].concat();
        return Err(String::from_utf8_lossy(&said).trim_end().into());
    }
    Ok(output.stdout)
}
