//! A small compiler that keeps its IR in irpack. `docs/own-ir.md` walks through it.
//!
//! ```text
//! cargo run --example compiler -- examples/compiler/program target/tiny
//! ```

mod driver;
mod ir;
mod lower;
mod machine;
mod parse;

use std::path::PathBuf;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let args: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [sources, out] = &args[..] else {
        eprintln!("usage: compiler SOURCE_DIR BUILD_DIR");
        return ExitCode::FAILURE;
    };
    match driver::build(sources, out).and_then(|()| driver::run(out)) {
        Ok(outcome) => {
            println!("lowered: {}", outcome.lowered.join(" "));
            println!("reused: {}", outcome.reused.join(" "));
            println!("result: {}", outcome.result);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
