//! What must hold for any bytes, and inputs to start from. The fuzzers and the tests share this.
//!
//! Each property panics if it is broken, and otherwise tells whether the input was accepted.

mod foreign;
mod irm;
mod pack;
pub mod seeds;
mod shader;
mod structured;
mod tools;

pub use foreign::{slang, spirv};
pub use irm::irm;
pub use pack::pack;
pub use structured::structured;

use irpack::{Error, Limits, Result};

/// Limits under which no small input takes long.
pub fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.max_expansion, limits.free_bytes) = (64, 64 << 10);
    limits
}

/// The value, unless it is refused with a plain error.
fn accepted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(assert_plain).ok()
}

/// Checks that an error is one line that is safe for a terminal.
fn assert_plain(error: &Error) {
    let message = error.to_string();
    assert!(
        !message.is_empty() && !message.contains(char::is_control),
        "{message:?}"
    );
}
