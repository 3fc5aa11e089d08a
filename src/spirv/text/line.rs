//! One instruction as assembly.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};

use super::Options;
use crate::spirv::{Header, OpInfo, TypedOperand, TypedOperands, export};
use crate::{Escaped, Inst, InstId, Result, Source};

pub(super) const COMMENT: Style = AnsiColor::BrightBlack.on_default();
const RESULT: Style = AnsiColor::Blue.on_default();
const ID: Style = AnsiColor::Yellow.on_default();
const NUMBER: Style = AnsiColor::Red.on_default();
const STRING: Style = AnsiColor::Green.on_default();

/// Appends a line to `text`. `label` appends what follows each `%`.
pub(super) struct Line<'a, L> {
    text: &'a mut Vec<u8>,
    options: Options,
    label: L,
    /// After a word that is written as `!number`, an assembler knows no more names of enumerants.
    is_raw: bool,
}

impl<'a, L: FnMut(InstId, &mut Vec<u8>) -> Result<()>> Line<'a, L> {
    pub fn new(text: &'a mut Vec<u8>, options: Options, label: L) -> Self {
        Self {
            text,
            options,
            label,
            is_raw: false,
        }
    }

    /// Writes `inst` with its opcode at column `indent`, or as close after it as fits.
    pub fn write(mut self, source: &dyn Source, inst: Inst<'_>, indent: usize) -> Result<()> {
        if inst.id() == InstId::ROOT {
            let header = Header::of(source)?;
            let (major, minor) = header.major_minor();
            return self.shown(COMMENT, format_args!("; SPIR-V {major}.{minor}"));
        }
        let has_result = inst.original_id().is_some();
        let info = OpInfo::of(inst.op()).filter(|info| info.has_result() == has_result);
        if has_result {
            self.result(inst.id(), indent)?;
        } else {
            self.text.resize(self.text.len() + indent, b' ');
        }
        match info {
            Some(info) => self.push(info.name()),
            None => self.unknown_op(inst)?,
        }
        if let Some(ty) = inst.ty() {
            self.push(" ");
            self.operand(TypedOperand::Id(ty))?;
        }
        for operand in TypedOperands::new(source, inst)? {
            self.push(" ");
            self.operand(operand)?;
        }
        Ok(())
    }

    fn result(&mut self, id: InstId, indent: usize) -> Result<()> {
        self.styled(RESULT, |line| {
            let start = line.text.len();
            line.push("%");
            (line.label)(id, line.text)?;
            let padding = indent.saturating_sub(line.text.len() - start + " = ".len());
            line.text.resize(line.text.len() + padding, b' ');
            line.text[start..].rotate_right(padding);
            Ok(())
        })?;
        self.push(" = ");
        Ok(())
    }

    /// The form in which an assembler takes any instruction: by opcode and word count.
    fn unknown_op(&mut self, inst: Inst<'_>) -> Result<()> {
        let leading = usize::from(inst.ty().is_some()) + usize::from(inst.original_id().is_some());
        let count = 1 + leading + inst.operands().map(export::word_count).sum::<usize>();
        Ok(write!(self.text, "OpUnknown({}, {count})", inst.op().0)?)
    }

    fn operand(&mut self, operand: TypedOperand<'_>) -> Result<()> {
        match operand {
            TypedOperand::Id(id) => self.styled(ID, |line| {
                line.push("%");
                (line.label)(id, line.text)
            }),
            TypedOperand::UndefinedId(id @ 1..) => self.shown(ID, format_args!("%{id}")),
            TypedOperand::UndefinedId(word) | TypedOperand::Unknown(word) => self.raw(word),
            TypedOperand::Integer(value) => self.integer(value),
            TypedOperand::Number(number) => self.shown(NUMBER, number),
            TypedOperand::String(bytes) => self.styled(STRING, |line| line.string(bytes)),
            TypedOperand::Enumerant(enumerant) => {
                if self.is_raw || enumerant.parts().any(|part| part.name().is_none()) {
                    return self.raw(enumerant.value);
                }
                Ok(write!(self.text, "{enumerant}")?)
            }
            TypedOperand::ExtInst(set, number) => match set.inst_name(number) {
                None if set.is_non_semantic() => self.integer(number),
                name => self.name_or_raw(name, number),
            },
            TypedOperand::Opcode(op) => {
                let name = OpInfo::of(op).and_then(|info| info.name().strip_prefix("Op"));
                self.name_or_raw(name, op.0.into())
            }
            TypedOperand::Invalid => self.shown(NUMBER, "<invalid>"),
        }
    }

    fn name_or_raw(&mut self, name: Option<&str>, word: u32) -> Result<()> {
        match name {
            Some(name) => Ok(self.text.write_all(name.as_bytes())?),
            None => self.raw(word),
        }
    }

    fn raw(&mut self, word: u32) -> Result<()> {
        self.is_raw = true;
        self.shown(NUMBER, format_args!("!{word}"))
    }

    fn integer(&mut self, value: u32) -> Result<()> {
        self.styled(NUMBER, |line| {
            line.push(itoa::Buffer::new().format(value));
            Ok(())
        })
    }

    fn string(&mut self, bytes: &[u8]) -> Result<()> {
        self.push("\"");
        let mut start = 0;
        for end in memchr::memchr2_iter(b'"', b'\\', bytes) {
            self.characters(&bytes[start..end])?;
            self.push("\\");
            start = end;
        }
        self.characters(&bytes[start..])?;
        self.push("\"");
        Ok(())
    }

    fn characters(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        if self.options.escape {
            write!(self.text, "{}", Escaped(bytes))
        } else {
            self.text.write_all(bytes)
        }
    }

    fn shown(&mut self, style: Style, value: impl Display) -> Result<()> {
        self.styled(style, |line| Ok(write!(line.text, "{value}")?))
    }

    #[inline]
    fn styled(&mut self, style: Style, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if !self.options.color {
            return write(self);
        }
        style.write_to(self.text)?;
        write(self)?;
        Ok(style.write_reset_to(self.text)?)
    }

    #[inline]
    fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }
}
