//! Options that several subcommands share.

use std::io;

use anstream::AutoStream;
use clap::ColorChoice;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use irpack::{Codec, Limits, Options, compare};

/// Parses a number of bytes such as `500M`. `K`, `M` and `G` are powers of 1024.
pub fn size(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text.trim())
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// The most instructions in one module
    #[arg(long, global = true, value_name = "N")]
    #[arg(default_value_t = Limits::default().max_instructions)]
    max_instructions: u32,
    /// The most bytes that one module may decode to, such as 500M
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    #[arg(default_value_t = Limits::default().max_bytes)]
    max_bytes: u64,
    /// How many times its size a file may grow, beyond --free-bytes
    #[arg(long, global = true, value_name = "N")]
    #[arg(default_value_t = Limits::default().max_expansion)]
    max_expansion: u32,
    /// The size that any file may decode to, however small it is
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    #[arg(default_value_t = Limits::default().free_bytes)]
    free_bytes: u64,
}

impl From<LimitArgs> for Limits {
    fn from(args: LimitArgs) -> Self {
        let mut limits = Self::default();
        limits.max_instructions = args.max_instructions;
        limits.max_bytes = args.max_bytes;
        limits.max_expansion = args.max_expansion;
        limits.free_bytes = args.free_bytes;
        limits
    }
}

#[derive(Debug, clap::Args)]
pub struct CodecArgs {
    /// How to compress: lz4 is the quickest to read, max the smallest and slowest [default: zstd]
    #[arg(long, ignore_case = true, value_parser = codecs())]
    codec: Option<Codec>,
    /// How hard to try, from 1 to 22; max has no levels
    #[arg(long, value_name = "N", value_parser = levels())]
    #[arg(default_value_t = Options::DEFAULT_LEVEL)]
    level: u8,
}

impl CodecArgs {
    pub fn options(&self) -> Options {
        self.options_or(Codec::default())
    }

    /// The options, with `codec` unless the user names one.
    pub fn options_or(&self, codec: Codec) -> Options {
        let codec = self.codec.unwrap_or(codec);
        Options::default().codec(codec).level(self.level)
    }
}

fn codecs() -> impl TypedValueParser<Value = Codec> {
    PossibleValuesParser::new(Codec::ALL.iter().map(|codec| codec.name()))
        .try_map(|name| name.parse())
}

fn levels() -> impl TypedValueParser<Value = u8> {
    let (min, max) = Options::LEVELS.into_inner();
    clap::value_parser!(u8).range(i64::from(min)..=i64::from(max))
}

#[derive(Debug, clap::Args)]
pub struct CompareArgs {
    /// Leave out source locations, debug names and other debug information
    #[arg(long)]
    ignore_debug: bool,
}

impl CompareArgs {
    pub fn options(&self) -> compare::Options {
        let mut options = compare::Options::default();
        options.ignore_debug = self.ignore_debug;
        options
    }
}

#[derive(Debug, clap::Args)]
pub struct ColorArgs {
    /// When to colour the text; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", ignore_case = true, default_value_t)]
    color: ColorChoice,
}

impl ColorArgs {
    /// Whether to colour standard output.
    pub fn wanted(&self) -> bool {
        match self.color {
            ColorChoice::Auto => AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        }
    }
}
