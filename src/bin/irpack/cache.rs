//! `irpack cache`.

use irpack::{Error, ErrorKind, Limits, Result};

use crate::Status;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  irpack cache stats")]
pub struct Args {}

pub fn run(_args: Args, _limits: &Limits) -> Result<Status> {
    Err(Error::new(ErrorKind::Unsupported, "there is no cache yet"))
}
