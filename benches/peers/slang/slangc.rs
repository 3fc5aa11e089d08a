//! Asks slangc how long it takes to read the IR of a core module.

use std::path::PathBuf;
use std::time::Duration;

use crate::Result;
use crate::tools::{self, Scratch};

const TIMER: &str = "readSerializedModuleIR";
const SHADER: &str = r#"[shader("compute")] [numthreads(1, 1, 1)] void main() {}"#;

pub struct Slangc {
    program: PathBuf,
    scratch: Scratch,
}

impl Slangc {
    pub fn find(core: &[u8]) -> Result<Option<Self>> {
        let Some(program) = tools::find("slang/2026.14.1", "slangc") else {
            return Ok(None);
        };
        let scratch = Scratch::new()?;
        scratch.write("shader.slang", SHADER)?;
        scratch.write("core.zip", zip("core.slang-module", core)?)?;
        Ok(Some(Self { program, scratch }))
    }

    /// Fails if this slangc cannot load the module, or has no timer for it.
    pub fn time_load(&self) -> Result<Duration> {
        let arguments = "-load-core-module core.zip shader.slang -target spirv -O0 -o shader.spv \
                         -report-perf-benchmark";
        let arguments = Vec::from_iter(arguments.split(' '));
        self.scratch.run(&self.program, &arguments)?;
        let output = [self.scratch.read("stdout")?, self.scratch.read("stderr")?].concat();
        let output = String::from_utf8_lossy(&output);
        let mut words = output.split_whitespace().skip_while(|&word| word != TIMER);
        // More calls than one would have read other modules too.
        let (Some("1"), Some(time)) = (words.nth(1), words.next()) else {
            return Err(format!("slangc does not report one call of {TIMER}").into());
        };
        let milliseconds: f64 = time.trim_end_matches("ms").parse()?;
        Ok(Duration::try_from_secs_f64(milliseconds / 1000.0)?)
    }
}

/// A ZIP archive of one stored member, as `-load-core-module` wants it.
fn zip(name: &str, content: &[u8]) -> Result<Vec<u8>> {
    let long = |number: usize| u32::try_from(number).map(u32::to_le_bytes);
    let (name, size) = (name.as_bytes(), long(content.len())?);
    let crc = crc32fast::hash(content).to_le_bytes();
    // Version 1.0, no flags, stored, 1980-01-01. The last length includes an empty extra field.
    let kind = [10, 0, 0, 0, 0, 0, 0, 0, 33, 0];
    let header = [&kind[..], &crc, &size, &size, &long(name.len())?].concat();
    let member = [b"PK\x03\x04", &header[..], name, content].concat();
    let directory = [b"PK\x01\x02\x0a\0", &header[..], &[0; 14], name].concat();
    let (size, offset) = (long(directory.len())?, long(member.len())?);
    let end = [
        &b"PK\x05\x06\0\0\0\0\x01\0\x01\0"[..],
        &size,
        &offset,
        &[0; 2],
    ]
    .concat();
    Ok([member, directory, end].concat())
}
