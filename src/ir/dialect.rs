//! The name of the IR that a module is written in.

use std::borrow::Cow;
use std::fmt;

use crate::{Error, ErrorKind, Escaped, Result};

/// Names an IR and the version of its opcodes. It travels in the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    name: Cow<'static, str>,
    version: u32,
}

impl Dialect {
    /// The name of SPIR-V modules.
    pub const SPIRV: &str = "spirv";
    /// The name of Slang modules.
    pub const SLANG: &str = "slang";

    /// A dialect with this name and version.
    pub fn new(name: impl Into<Cow<'static, str>>, version: u32) -> Self {
        let name = name.into();
        Self { name, version }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version, whose meaning is the dialect's own.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Fails with [`ErrorKind::WrongDialect`] unless name and version are those of `expected`.
    pub fn require(&self, expected: &Self) -> Result<()> {
        if self != expected {
            let message = format!("the module is {self}, where {expected} was expected");
            return Err(Error::new(ErrorKind::WrongDialect, message));
        }
        Ok(())
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Escaped(self.name.as_bytes());
        write!(f, "{name} version {}", self.version)
    }
}
