//! `irpack pack` and `irpack unpack`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use irpack::pack::{self, Pack, Report};
use irpack::{Error, ErrorKind, Escaped, Limits, Result};

use crate::Status;
use crate::console::{self, counted, refusal, shown};
use crate::input::Input;
use crate::options::CodecArgs;
use crate::output::{Output, Replace};
use crate::progress;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  irpack pack build/shaders -o shaders.irpk --level 19")]
pub struct PackArgs {
    /// The folder to pack; entries are named by their paths from there
    dir: PathBuf,
    /// The pack to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    codec: CodecArgs,
    /// Show neither progress nor the closing line
    #[arg(short, long)]
    quiet: bool,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack unpack shaders.irpk -o shaders
  irpack unpack shaders.irpk -o shaders sky/frag.spv water
  irpack unpack shaders.irpk -o - sky/frag.spv | irpack dump -")]
pub struct UnpackArgs {
    /// The pack to read
    pack: Input,
    /// The entries or folders to unpack [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<OsString>,
    /// The folder to write into, or `-` to print one entry
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Show neither progress nor the closing line
    #[arg(short, long)]
    quiet: bool,
}

pub fn pack(args: PackArgs) -> Result<Status> {
    let output = Output::new(&args.output, None, Replace::Older)?;
    if is_content(&args.output, &args.dir) {
        let message = "the output is one of the files to be packed";
        return Err(refusal(&args.output, message));
    }
    let options = args.codec.options();
    let report = output.delegate(|path| {
        progress::run(!args.quiet, |progress| {
            pack::pack_folder(&args.dir, path, &options, progress)
        })
    })?;
    for unparsed in &report.unparsed {
        let (name, cause) = (Escaped(&unparsed.name), &unparsed.cause);
        console::note(format_args!("warning: {name}: stored as it is: {cause}"));
    }
    for path in &report.skipped {
        let path = shown(path);
        console::note(format_args!("warning: {path}: left out, as it is no file"));
    }
    if !args.quiet {
        console::note(closing_line(&report));
    }
    Ok(Status::Success)
}

/// Whether `path` is a file in `folder`, and not just an older pack of it.
fn is_content(path: &Path, folder: &Path) -> bool {
    let (Ok(path), Ok(folder)) = (path.canonicalize(), folder.canonicalize()) else {
        return false;
    };
    let is_other = |error: Error| error.kind() == ErrorKind::Unrecognized;
    let is_filled = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    path.starts_with(folder) && is_filled && Pack::open(&path).is_err_and(is_other)
}

fn closing_line(report: &Report) -> String {
    format!(
        "packed {} ({}, {}): {}",
        counted(report.files, "file"),
        counted(report.modules, "module"),
        counted(report.duplicates, "duplicate"),
        console::savings(report.content_size, report.file_size),
    )
}

/// A name without the `./` that `find` and shells put before it.
fn entry_name(argument: &OsStr) -> &[u8] {
    let name = argument.as_encoded_bytes();
    name.strip_prefix(b"./").unwrap_or(name)
}

pub fn unpack(args: UnpackArgs, limits: &Limits) -> Result<Status> {
    let pack = args.pack.pack(limits)?;
    let names: Vec<_> = args.names.iter().map(|it| entry_name(it)).collect();
    if args.output.as_os_str() == "-" {
        let [name] = names[..] else {
            return Err(refusal(args.pack.name(), "`-o -` takes exactly one NAME"));
        };
        let output = Output::new(&args.output, None, Replace::Older)?;
        output.write_all(&pack.read(name)?)?;
        return Ok(Status::Success);
    }
    let outcome = progress::run(!args.quiet, |progress| {
        pack.unpack(&args.output, &names, progress)
    })?;
    let mut status = Status::Success;
    for lost in &outcome.lost {
        status.report(&lost.error);
    }
    if !args.quiet {
        let (files, bytes) = (counted(outcome.files, "file"), outcome.bytes);
        console::note(match outcome.lost.len() {
            0 => format!("unpacked {files}: {bytes} bytes"),
            lost => format!("unpacked {files}: {bytes} bytes; {lost} lost"),
        });
    }
    Ok(status)
}
