//! `irpack encode` and `irpack decode`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use irpack::{Artifact, Dialect, Error, Limits, Result};

use crate::console::{self, refusal, shown};
use crate::extension::{IRM, SLANG, SPIRV, check_extension, stem};
use crate::input::{self, Input};
use crate::options::CodecArgs;
use crate::output::{Output, Replace};
use crate::{Status, threads};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack encode shader.spv                  Write shader.irm
  irpack encode *.spv -o out/ --level 19    Write a small .irm file in out/ for each
  irpack encode shader.spv --codec max      Write the smallest file, which is slow to read
  irpack encode a.irm -o b.irm --codec lz4  Change the codec")]
pub struct EncodeArgs {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    codec: CodecArgs,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack decode shader.irm                    Write shader.spv
  irpack decode shader.irm -o - | spirv-val   Hand the SPIR-V to another tool")]
pub struct DecodeArgs {
    #[command(flatten)]
    files: Files,
}

#[derive(Debug, clap::Args)]
struct Files {
    /// SPIR-V, Slang or .irm files
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<Input>,
    /// The file to write, or a folder to write into [default: beside IN, with another extension]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Overwrite a file whose name was not given, or the input itself
    #[arg(short, long)]
    force: bool,
    /// Tell the sizes before and after
    #[arg(short, long)]
    verbose: bool,
}

pub fn encode(args: EncodeArgs, limits: &Limits) -> Result<Status> {
    let options = args.codec.options();
    let encode = |artifact: Artifact<'_>| irpack::to_vec(&artifact.into_module()?, &options);
    args.files.convert(limits, |_| IRM, encode)
}

pub fn decode(args: DecodeArgs, limits: &Limits) -> Result<Status> {
    let extension = |dialect: &Dialect| match dialect.name() {
        Dialect::SLANG => SLANG,
        _ => SPIRV,
    };
    let decode = |artifact: Artifact<'_>| artifact.export();
    args.files.convert(limits, extension, decode)
}

/// Where the output for one input goes.
enum Place {
    Given(PathBuf),
    /// A path that lacks its extension.
    Derived(PathBuf),
}

impl Files {
    fn convert(
        &self,
        limits: &Limits,
        extension: impl Fn(&Dialect) -> &'static str + Sync,
        convert: impl Fn(Artifact<'_>) -> Result<Vec<u8>> + Sync,
    ) -> Result<Status> {
        input::check_stdin_once(&self.inputs)?;
        let jobs: Vec<_> = self.inputs.iter().zip(self.places()?).collect();
        let results = threads::each(&jobs, |(input, place)| {
            let artifact = input.module(limits)?;
            let (path, replace) = match place.as_ref().map_err(Error::clone)? {
                Place::Given(path) => (path.clone(), Replace::Older),
                Place::Derived(stem) => {
                    let extension = extension(artifact.source().dialect());
                    (stem.with_added_extension(extension), Replace::Nothing)
                }
            };
            check_extension(&path, artifact.source().dialect())?;
            let output = Output::new(&path, Some(input), replace.unless(self.force))?;
            let before = artifact.file_size();
            let bytes = input.blame(|| convert(artifact))?;
            output.write_all(&bytes)?;
            let sizes = console::savings(before, bytes.len() as u64);
            Ok(format!("{}: {sizes}", shown(output.name())))
        });
        let mut status = Status::Success;
        for result in results {
            match result {
                Ok(line) if self.verbose => console::note(line),
                Ok(_) => {}
                Err(error) => status.report(&error),
            }
        }
        Ok(status)
    }

    /// The place for each input. Where two would share one, the later fails.
    fn places(&self) -> Result<Vec<Result<Place>>> {
        let folder = match (self.output.as_deref(), &self.inputs[..]) {
            (None, [input]) if input.path().is_none() => {
                return Ok(vec![Ok(Place::Given("-".into()))]);
            }
            (None, _) => None,
            (Some(path), [_]) if !names_folder(path) => {
                return Ok(vec![Ok(Place::Given(path.to_owned()))]);
            }
            (Some(path), _) => Some(make_folder(path)?),
        };
        let mut taken = HashMap::new();
        let places = self.inputs.iter().map(|input| {
            let Some(path) = input.path() else {
                let message = "it has no name to derive one from; -o FILE gives one";
                return Err(refusal(input.name(), message));
            };
            let stem = match folder {
                Some(folder) => folder.join(stem(path).file_name().unwrap_or_default()),
                None => stem(path),
            };
            match taken.insert(stem.clone(), path) {
                Some(other) => {
                    let message = format!("its output is named like that of {}", shown(other));
                    Err(refusal(path, message))
                }
                None => Ok(Place::Derived(stem)),
            }
        });
        Ok(places.collect())
    }
}

fn names_folder(path: &Path) -> bool {
    let text = path.to_string_lossy();
    text.ends_with(std::path::is_separator) || (text != "-" && path.is_dir())
}

fn make_folder(path: &Path) -> Result<&Path> {
    let looks_like_file = path.as_os_str() == "-" || stem(path) != path;
    if !path.is_dir() && (looks_like_file || path.exists()) {
        return Err(refusal(path, "several inputs need a folder to write into"));
    }
    fs::create_dir_all(path).map_err(|error| Error::from(error).in_file(path))?;
    Ok(path)
}
