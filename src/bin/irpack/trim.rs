//! `irpack strip` and `irpack extract`.

use std::ffi::OsString;
use std::path::PathBuf;

use irpack::{Artifact, Dialect, Format, Limits, Module, Options, Result, StripOptions};

use crate::Status;
use crate::console::refusal;
use crate::extension::{IRM, SLANG, SPIRV, check_extension, has_extension};
use crate::input::Input;
use crate::options::CodecArgs;
use crate::output::{Output, Replace};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack strip shader.spv -o release.spv
  irpack strip shader.spv -o release.irm --renumber --level 19")]
pub struct StripArgs {
    /// A SPIR-V, Slang or .irm file
    #[arg(value_name = "IN")]
    input: Input,
    /// Number SPIR-V's ids anew, without gaps
    #[arg(long)]
    renumber: bool,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack extract library.spv main blur -o part.spv
  irpack extract core.slang-module saturate -o part.irm")]
pub struct ExtractArgs {
    /// A SPIR-V, Slang or .irm file
    #[arg(value_name = "IN")]
    input: Input,
    /// The functions or entry points, as `irpack ls` names them
    #[arg(value_name = "SYMBOL", required = true)]
    symbols: Vec<OsString>,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Debug, clap::Args)]
#[command(mut_arg("codec", |arg| arg.help("How to compress an .irm file [default: as IN, or zstd]")))]
struct TargetArgs {
    /// The file to write: in the format of IN, unless its extension names another
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Allow OUT to be IN
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    codec: CodecArgs,
}

pub fn strip(args: StripArgs, limits: &Limits) -> Result<Status> {
    let artifact = args.input.module(limits)?;
    let target = args.target.prepare(&args.input, &artifact)?;
    let mut options = StripOptions::default();
    options.renumber = args.renumber;
    args.input
        .blame(|| target.write(&artifact.into_module()?.strip(&options)?))?;
    Ok(Status::Success)
}

pub fn extract(args: ExtractArgs, limits: &Limits) -> Result<Status> {
    let artifact = args.input.module(limits)?;
    let target = args.target.prepare(&args.input, &artifact)?;
    if target.irm.is_none() && artifact.source().dialect().name() == Dialect::SLANG {
        let message = "a part of a Slang module has no AST, so it can only be written as .irm";
        return Err(refusal(target.output.name(), message));
    }
    let names = args.symbols.iter().map(|name| name.as_encoded_bytes());
    args.input
        .blame(|| target.write(&artifact.extract(names)?))?;
    Ok(Status::Success)
}

struct Target {
    output: Output,
    /// How to write an `.irm` file, or `None` for the dialect's own format.
    irm: Option<Options>,
}

impl TargetArgs {
    fn prepare(&self, input: &Input, artifact: &Artifact<'_>) -> Result<Target> {
        check_extension(&self.output, artifact.source().dialect())?;
        let named = |extension| has_extension(&self.output, extension);
        let is_irm =
            named(IRM) || (artifact.format() == Format::Irm && !named(SPIRV) && !named(SLANG));
        let codec = artifact.reader().map(|reader| reader.codec());
        let replace = Replace::Older.unless(self.force);
        Ok(Target {
            output: Output::new(&self.output, Some(input), replace)?,
            irm: is_irm.then(|| self.codec.options_or(codec.unwrap_or_default())),
        })
    }
}

impl Target {
    fn write(&self, module: &Module) -> Result<()> {
        self.output.write_all(&match &self.irm {
            Some(options) => irpack::to_vec(module, options)?,
            None => module.export()?,
        })
    }
}
