//! The text of a dialect that has none of its own.

use std::fmt::{self, Write as _};
use std::io;

use anstyle::{AnsiColor, Style};

use super::{Preorder, indent};
use crate::ir::{Inst, InstId, InstRange, Loc, Op, Operand, Source};
use crate::lines::{LineTable, Position};
use crate::semantics::{Labels, Printer, Semantics};
use crate::{Escaped, Result};

const OP: Style = Style::new().bold();
const LABEL: Style = AnsiColor::Blue.on_default();
const NUMBER: Style = AnsiColor::Red.on_default();
const STRING: Style = AnsiColor::Green.on_default();
const COMMENT: Style = Style::new().dimmed();

/// The most bytes of a hint or a path. Either may be repeated on every line.
const MAX_REPEATED: usize = 256;

/// Displays a name, cut short if it is absurdly long.
#[cfg(feature = "compare")]
pub(crate) struct Brief<'a>(pub &'a [u8]);

#[cfg(feature = "compare")]
impl<'a> Brief<'a> {
    const MAX: usize = 1024;

    /// The part that is shown.
    pub fn shown(&self) -> &'a [u8] {
        cut(self.0, Self::MAX).0
    }
}

#[cfg(feature = "compare")]
impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, more) = cut(self.0, Self::MAX);
        write!(f, "{}{more}", Escaped(shown))
    }
}

/// At most `max` of `bytes`, and the mark for what is left out.
fn cut(bytes: &[u8], max: usize) -> (&[u8], &'static str) {
    match bytes.split_at_checked(max) {
        Some((start, [_, ..])) => (start, "..."),
        _ => (bytes, ""),
    }
}

/// Displays an opcode by its name, or else by its number.
pub(crate) struct OpName<'a>(Option<&'a str>, Op);

impl<'a> OpName<'a> {
    pub fn of(semantics: &'a dyn Semantics, op: Op) -> Self {
        Self(semantics.op_name(op), op)
    }
}

impl fmt::Display for OpName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(name) => f.write_str(name),
            None => write!(f, "op{}", self.1.0),
        }
    }
}

/// Prints one module.
pub(crate) struct Generic<'a> {
    source: &'a dyn Source,
    semantics: &'a dyn Semantics,
    top_level: InstRange,
    lines: LineTable,
    color: bool,
}

impl<'a> Generic<'a> {
    pub fn new(source: &'a dyn Source, semantics: &'a dyn Semantics, color: bool) -> Result<Self> {
        Ok(Self {
            source,
            semantics,
            top_level: source.top_level(),
            lines: semantics.lines(source)?,
            color,
        })
    }

    pub fn write_module(&self, out: &mut dyn io::Write) -> Result<()> {
        let mut text = String::new();
        self.styled(COMMENT, &mut text, |text| {
            append(text, format_args!("// {}", self.source.dialect()));
        });
        text.push('\n');
        for attachment in self.source.attachments()? {
            let (name, len) = (Escaped(attachment.name.as_bytes()), attachment.len);
            self.styled(COMMENT, &mut text, |text| {
                append(text, format_args!("// attachment {name}: {len} bytes"));
            });
            text.push('\n');
        }
        out.write_all(text.as_bytes())?;
        self.write_insts(&[InstId::ROOT], out)
    }

    pub fn write_insts(&self, insts: &[InstId], out: &mut dyn io::Write) -> Result<()> {
        const BATCH: usize = 64 << 10;

        let mut text = String::new();
        for &top in insts {
            for row in Preorder::new(self.source, top)? {
                let (inst, depth) = row?;
                indent(depth, &mut text);
                self.line(inst, &|id, text| self.label(id, text), &mut text)?;
                text.push('\n');
                if text.len() >= BATCH {
                    out.write_all(text.as_bytes())?;
                    text.clear();
                }
            }
        }
        Ok(out.write_all(text.as_bytes())?)
    }

    fn styled(&self, style: Style, text: &mut String, content: impl FnOnce(&mut String)) {
        if self.color {
            append(text, style);
        }
        content(text);
        if self.color {
            append(text, style.render_reset());
        }
    }

    fn name(&self, id: InstId, labels: Labels<'_>, text: &mut String) {
        self.styled(LABEL, text, |text| {
            text.push('%');
            labels(id, text);
        });
    }

    fn reference(&self, id: InstId, labels: Labels<'_>, text: &mut String) -> Result<()> {
        self.name(id, labels, text);
        if self.top_level.contains(id) {
            let target = self.source.inst(id)?;
            text.push('(');
            match (target.operand(0), target.operands().len()) {
                (None | Some(Operand::Ref(_)), _) => {
                    append(text, OpName::of(self.semantics, target.op()));
                }
                (Some(literal @ Operand::Str(_)), _) | (Some(literal), 1) => {
                    self.literal(literal, MAX_REPEATED, text);
                }
                _ => append(text, OpName::of(self.semantics, target.op())),
            }
            text.push(')');
        }
        Ok(())
    }

    /// Appends an operand that refers to no instruction, with at most `max` of its bytes.
    fn literal(&self, operand: Operand<'_>, max: usize, text: &mut String) {
        let style = operand.bytes().map_or(NUMBER, |_| STRING);
        let (bytes, more) = cut(operand.bytes().unwrap_or_default(), max);
        let mut digits = itoa::Buffer::new();
        self.styled(style, text, |text| match operand {
            Operand::Ref(_) => text.push_str("none"),
            Operand::U32(value) => text.extend([digits.format(value), "u"]),
            Operand::Word(word) => append(text, format_args!("?{word:#x}")),
            Operand::I64(value) => text.push_str(digits.format(value)),
            Operand::F64(value) if value.is_nan() => {
                append(text, format_args!("nan:{:#x}", value.to_bits()));
            }
            Operand::F64(value) => append(text, format_args!("{value:?}")),
            Operand::Str(_) => quote(bytes, text),
            Operand::Blob(_) => {
                text.push_str("x\"");
                for byte in bytes {
                    append(text, format_args!("{byte:02x}"));
                }
                text.push('"');
            }
        });
        text.push_str(more);
    }

    fn comment(&self, text: &mut String, content: impl fmt::Display) {
        text.push_str("  ");
        self.styled(COMMENT, text, |text| {
            append(text, format_args!("// {content}"))
        });
    }
}

impl Printer for Generic<'_> {
    fn label(&self, id: InstId, text: &mut String) {
        text.push_str(itoa::Buffer::new().format(id.get()));
    }

    fn line(&self, inst: Inst<'_>, labels: Labels<'_>, text: &mut String) -> Result<()> {
        self.name(inst.id(), labels, text);
        text.push_str(" = ");
        self.styled(OP, text, |text| {
            append(text, OpName::of(self.semantics, inst.op()))
        });
        for (position, operand) in inst.operands().enumerate() {
            text.push_str(if position == 0 { " " } else { ", " });
            match operand.target() {
                Some(target) => self.reference(target, labels, text)?,
                None => self.literal(operand, usize::MAX, text),
            }
        }
        if let Some(ty) = inst.ty() {
            text.push_str(" : ");
            self.reference(ty, labels, text)?;
        }
        if let Some(id) = inst.original_id() {
            self.comment(text, format_args!("id {id}"));
        }
        if let Some(loc) = self.source.raw_loc(inst.id())?.filter(|loc| loc.0 != 0) {
            self.comment(text, format_args!("raw loc {}", loc.0));
        }
        let loc = self.source.loc(inst.id())?;
        if let Some(Position { file, line, column }) = loc.and_then(|loc| self.lines.resolve(loc)) {
            let (file, more) = cut(file, MAX_REPEATED);
            self.comment(
                text,
                format_args!("{}{more}:{line}:{column}", Escaped(file)),
            );
        } else if let Some(Loc(loc @ 1..)) = loc {
            self.comment(text, format_args!("loc {loc}"));
        }
        Ok(())
    }
}

fn append(text: &mut String, value: impl fmt::Display) {
    write!(text, "{value}").expect("a string takes any text");
}

fn quote(bytes: &[u8], text: &mut String) {
    text.push('"');
    for piece in bytes.split_inclusive(|byte| matches!(byte, b'"' | b'\\')) {
        match piece {
            [start @ .., last @ (b'"' | b'\\')] => {
                append(
                    text,
                    format_args!("{}\\{}", Escaped(start), char::from(*last)),
                );
            }
            _ => append(text, Escaped(piece)),
        }
    }
    text.push('"');
}
