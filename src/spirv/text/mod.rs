//! SPIR-V as standard assembly, which `spirv-as` reads back.

mod line;
mod names;

use std::fmt;
use std::io::Write;

use self::line::{COMMENT, Line};
use self::names::Names;
use super::Header;
use crate::semantics::{Labels, Printer};
use crate::{Error, Inst, InstId, Result, Source};

/// Text is handed to the writer in pieces of about this many bytes.
const PIECE: usize = 64 << 10;

/// The column at which opcodes line up.
const INDENT: usize = 15;

/// How to write assembly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// Shows ids as numbers rather than by name.
    pub raw_ids: bool,
    /// Adds ANSI colours.
    pub color: bool,
    /// Escapes control characters in strings, as a terminal needs. Assembly has no such escapes,
    /// so a string that has one no longer assembles to the same bytes.
    pub escape: bool,
}

impl Options {
    /// For single lines, which may end up anywhere.
    const LINE: Self = Self {
        raw_ids: true,
        color: false,
        escape: true,
    };
}

/// Writes a whole module. `out` needs no buffer.
pub(crate) fn disassemble(
    source: &dyn Source,
    mut out: impl Write,
    options: &Options,
) -> Result<()> {
    let header = Header::of(source)?;
    let Header {
        generator,
        bound,
        schema,
        ..
    } = header;
    let (major, minor) = header.major_minor();
    let (tool, version) = (generator >> 16, generator & 0xffff);
    let style = if options.color {
        COMMENT
    } else {
        anstyle::Style::new()
    };
    writeln!(
        out,
        "{style}; SPIR-V\n; Version: {major}.{minor}\n; Generator: {tool}; {version}\n\
         ; Bound: {bound}\n; Schema: {schema}{style:#}"
    )?;
    let names = (!options.raw_ids)
        .then(|| Names::of_module(source))
        .transpose()?;
    write_lines(
        source,
        source.top_level(),
        names.as_ref(),
        &mut out,
        options,
    )
}

/// Writes some top-level instructions, each function with its body, in the given order.
///
/// Of a lazy module it reads only these, what they refer to, and the sections before the types.
pub(crate) fn disassemble_part(
    source: &dyn Source,
    top_level: &[InstId],
    mut out: impl Write,
    options: &Options,
) -> Result<()> {
    Header::of(source)?;
    if let Some(id) = top_level
        .iter()
        .find(|&&id| !source.top_level().contains(id))
    {
        return Err(Error::invalid(format!("instruction {id} is not top-level")));
    }
    let names = (!options.raw_ids)
        .then(|| Names::of_part(source, top_level))
        .transpose()?;
    write_lines(
        source,
        top_level.iter().copied(),
        names.as_ref(),
        &mut out,
        options,
    )
}

/// One instruction of `source` as a line of assembly, with ids as numbers and strings escaped.
///
/// ```
/// use irpack::spirv;
///
/// let module = spirv::import(&std::fs::read("tests/fixtures/spirv/sample.spv")?)?;
/// let first = module.stream().nth(1).unwrap();
/// assert_eq!(spirv::display_inst(&module, first)?.to_string(), "OpCapability Shader");
/// # Ok::<(), irpack::Error>(())
/// ```
pub fn display_inst(source: &dyn Source, inst: Inst<'_>) -> Result<impl fmt::Display + use<>> {
    let mut text = Vec::new();
    let label = |id, text: &mut Vec<u8>| label(source, None, id, text);
    Line::new(&mut text, Options::LINE, label).write(source, inst, 0)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn write_lines(
    source: &dyn Source,
    heads: impl Iterator<Item = InstId>,
    names: Option<&Names>,
    out: &mut dyn Write,
    options: &Options,
) -> Result<()> {
    let mut text = Vec::new();
    let label = |id, text: &mut Vec<u8>| label(source, names, id, text);
    for head in heads {
        for id in std::iter::once(head).chain(source.body(head)?) {
            Line::new(&mut text, *options, label).write(source, source.inst(id)?, INDENT)?;
            text.push(b'\n');
            if text.len() >= PIECE {
                out.write_all(&text)?;
                text.clear();
            }
        }
    }
    Ok(out.write_all(&text)?)
}

/// Appends what follows the `%` of `id`: its name, or else its result id.
fn label(source: &dyn Source, names: Option<&Names>, id: InstId, text: &mut Vec<u8>) -> Result<()> {
    if let Some(name) = names.and_then(|names| names.get(id)) {
        text.extend_from_slice(name.as_bytes());
    } else if let Some(number) = source.inst(id)?.original_id() {
        text.extend_from_slice(itoa::Buffer::new().format(number.get()).as_bytes());
    } else {
        // No name or result id has a dot.
        write!(text, "inst.{}", id.get())?;
    }
    Ok(())
}

/// Shows single instructions with labels that the caller chooses, and offers friendly names as such.
pub(crate) struct LinePrinter<'a> {
    source: &'a dyn Source,
    names: Names,
}

impl<'a> LinePrinter<'a> {
    pub fn new(source: &'a dyn Source) -> Result<Self> {
        let names = Names::of_module(source)?;
        Ok(Self { source, names })
    }
}

impl Printer for LinePrinter<'_> {
    fn label(&self, id: InstId, text: &mut String) {
        let mut bytes = Vec::new();
        match label(self.source, Some(&self.names), id, &mut bytes) {
            Ok(()) => text.push_str(&String::from_utf8_lossy(&bytes)),
            // Printing the instruction itself reports why it cannot be read.
            Err(_) => text.push('?'),
        }
    }

    fn line(&self, inst: Inst<'_>, labels: Labels<'_>, text: &mut String) -> Result<()> {
        let (mut bytes, mut name) = (Vec::new(), String::new());
        let label = |id, bytes: &mut Vec<u8>| {
            name.clear();
            labels(id, &mut name);
            Ok(bytes.write_all(name.as_bytes())?)
        };
        Line::new(&mut bytes, Options::LINE, label).write(self.source, inst, 0)?;
        text.push_str(&String::from_utf8_lossy(&bytes));
        Ok(())
    }
}
