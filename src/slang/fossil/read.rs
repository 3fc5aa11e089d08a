//! Reads fossil IR.

use super::blob::{Blob, MAGIC, ROOT_POINTER};
use super::schema::{Node, Present};
use super::{
    BLOB_LIT, BOOL_LIT, FLOAT_LIT, Header, INT_LIT, PTR_LIT, SERIALIZATION_VERSION, STRING_LIT,
};
use crate::ir::{Handle, Loc};
use crate::slang::bytes::{Cursor, malformed};
use crate::slang::container::Chunk;
use crate::slang::tree::Sink;
use crate::{Error, ErrorKind, Op, Operand, Result};

/// The module version of Slang 2026.14.1, the last release whose files were seen.
const LATEST_MODULE_VERSION: u64 = 27;

/// The releases that are known to write the layout which is read here.
const KNOWN_RELEASES: [&str; 2] = ["2025.23.2", "2026.14.1"];

/// The part of the magic that does not tell the version of the fossil format.
const MAGIC_STEM: usize = 8;

pub(in crate::slang) enum Outcome<'a> {
    Read(Header<'a>),
    /// The layout is not the known one. This is the compiler's version, if it could be found.
    Unknown(Option<&'a [u8]>),
}

pub(in crate::slang) fn read<'a>(chunk: Chunk<'a>, sink: &mut Sink<'_>) -> Result<Outcome<'a>> {
    let blob = Blob(chunk);
    if !chunk.data.starts_with(&MAGIC[..MAGIC_STEM]) {
        return Err(malformed(
            chunk.offset,
            "the IR lacks the magic number of a fossil blob",
        ));
    }
    let differs = |&at: &usize| chunk.data.get(at) != MAGIC.get(at);
    if let Some(at) = (MAGIC_STEM..MAGIC.len()).find(differs) {
        return departure(blob, at, "magic number");
    }
    let root = blob.required(ROOT_POINTER)?;
    match blob.cursor(root).u64()? {
        SERIALIZATION_VERSION => {}
        ..SERIALIZATION_VERSION => return departure(blob, root, "serialization version"),
        // A build between releases may bear the name of the last one.
        _ => return Ok(Outcome::Unknown(version(blob))),
    }
    if let Some(at) = Node::root(&Present::ALL).mismatch(blob, blob.required(root - 4)?)? {
        return departure(blob, at, "layout");
    }
    let module = blob.required(root + 12)?;
    let mut header = Header {
        compiler: blob.array(root + 8, 1)?.rest(),
        name: blob
            .pointer(module)?
            .map(|_| blob.array(module, 1))
            .transpose()?
            .map(|name| name.rest()),
        module_version: blob.cursor(module + 8).u64()?,
        loc_cells: false,
    };
    let mut arrays = Arrays::open(blob, module + 16)?;
    match arrays.read(sink) {
        Ok(loc_cells) => header.loc_cells = loc_cells,
        // A later release may use the same arrays in another way, say for a new kind of literal.
        Err(error)
            if error.kind() == ErrorKind::Malformed
                && header.module_version > LATEST_MODULE_VERSION
                && known_release(blob).is_none() =>
        {
            return Ok(Outcome::Unknown(version(blob)));
        }
        Err(error) => return Err(error),
    }
    Ok(Outcome::Read(header))
}

/// What a blob that departs from the known layout is: damaged, if a known release wrote it.
fn departure<'a>(blob: Blob<'a>, at: usize, what: &str) -> Result<Outcome<'a>> {
    let Some(release) = known_release(blob) else {
        return Ok(Outcome::Unknown(version(blob)));
    };
    let message =
        format!("the IR is damaged: its {what} is not the one that Slang {release} writes");
    Err(malformed(blob.0.offset + at, message))
}

fn known_release(blob: Blob<'_>) -> Option<&'static str> {
    let version = version(blob)?;
    KNOWN_RELEASES
        .into_iter()
        .find(|known| known.as_bytes() == version)
}

/// The compiler's version, if it is where known releases have it and looks like one.
fn version(blob: Blob<'_>) -> Option<&[u8]> {
    let text = blob
        .array(blob.required(ROOT_POINTER).ok()? + 8, 1)
        .ok()?
        .rest();
    ((1..=64).contains(&text.len()) && text.iter().all(u8::is_ascii_graphic)).then_some(text)
}

/// What is left of each array.
struct Arrays<'a> {
    blob: Blob<'a>,
    insts: Cursor<'a>,
    child_counts: Cursor<'a>,
    locs: Cursor<'a>,
    refs: Cursor<'a>,
    string_lengths: Cursor<'a>,
    string_bytes: Cursor<'a>,
    literals: Cursor<'a>,
}

impl<'a> Arrays<'a> {
    fn open(blob: Blob<'a>, at: usize) -> Result<Self> {
        Ok(Self {
            blob,
            insts: blob.array(at, 8)?,
            child_counts: blob.array(at + 4, 8)?,
            locs: blob.array(at + 8, 4)?,
            refs: blob.array(at + 12, 8)?,
            string_lengths: blob.array(at + 16, 8)?,
            string_bytes: blob.array(at + 20, 1)?,
            literals: blob.array(at + 24, 8)?,
        })
    }

    /// Reads all instructions, and tells whether any has a cell for its location.
    fn read(&mut self, sink: &mut Sink<'_>) -> Result<bool> {
        let handles = sink.start(self.insts.rest().len() / 8, self.insts.offset())?;
        // The instructions that still lack children, and how many.
        let mut open: Vec<(Handle, u64)> = Vec::new();
        let (mut operands, mut loc_cells) = (Vec::new(), false);
        for (index, &handle) in handles.iter().enumerate() {
            let offset = self.insts.offset();
            let op = u16::try_from(self.insts.u32()?);
            let op = Op(op.map_err(|_| malformed(offset, "an opcode exceeds 16 bits"))?);
            let ty = self.reference(&handles)?;
            operands.clear();
            for _ in 0..self.insts.u32()? {
                operands.push(Operand::Ref(self.reference(&handles)?));
            }
            operands.extend(
                self.value(op)
                    .map_err(|error| error.context("a constant has no value"))?,
            );

            let parent = open.last_mut().map(|(parent, left)| {
                *left -= 1;
                *parent
            });
            if parent.is_none() && index > 0 {
                return Err(malformed(
                    offset,
                    format!("instruction {index} is outside the module"),
                ));
            }
            open.pop_if(|(_, left)| *left == 0);
            if let count @ 1.. = self.child_counts.u64().map_err(ran_out("child counts"))? {
                open.push((handle, count));
            }
            sink.place(handle, parent, op)
                .map_err(|error| error.at(offset as u64))?;
            sink.builder.set(handle, op, ty, &operands);

            let pointer = self.locs.offset() - self.blob.0.offset;
            self.locs.u32().map_err(ran_out("locations"))?;
            if let Some(cell) = self.blob.pointer(pointer)? {
                loc_cells = true;
                if let loc @ 1.. = self.blob.u32(cell)? {
                    sink.builder.set_loc(handle, Some(Loc(loc)));
                }
            }
        }
        if !open.is_empty() {
            let message = "the child counts ask for more instructions than there are";
            return Err(malformed(self.child_counts.offset(), message));
        }
        self.check_used_up().map(|()| loc_cells)
    }

    #[inline]
    fn reference(&mut self, handles: &[Handle]) -> Result<Option<Handle>> {
        let index = self.refs.u64().map_err(ran_out("references"))? as i64;
        match usize::try_from(index)
            .ok()
            .and_then(|index| handles.get(index))
        {
            Some(&handle) => Ok(Some(handle)),
            None if index == -1 => Ok(None),
            None => {
                let message = format!(
                    "instruction {index} is used, but the last is {}",
                    handles.len() - 1
                );
                Err(malformed(self.refs.offset() - 8, message))
            }
        }
    }

    #[inline]
    fn value(&mut self, op: Op) -> Result<Option<Operand<'a, Handle>>> {
        let mut string = || {
            let len = usize::try_from(self.string_lengths.u64()?).unwrap_or(usize::MAX);
            self.string_bytes.take(len)
        };
        Ok(Some(match op.0 {
            BOOL_LIT => {
                let bits = self.literals.u64()?;
                u32::try_from(bits).map_or(Operand::I64(bits as i64), Operand::U32)
            }
            INT_LIT | PTR_LIT => Operand::I64(self.literals.u64()? as i64),
            FLOAT_LIT => Operand::F64(f64::from_bits(self.literals.u64()?)),
            STRING_LIT => Operand::Str(string()?),
            BLOB_LIT => Operand::Blob(string()?),
            _ => return Ok(None),
        }))
    }

    fn check_used_up(&self) -> Result<()> {
        let arrays = [
            (&self.child_counts, "child counts"),
            (&self.locs, "locations"),
            (&self.refs, "references"),
            (&self.string_lengths, "strings"),
            (&self.string_bytes, "string bytes"),
            (&self.literals, "literals"),
        ];
        match arrays.iter().find(|(array, _)| !array.is_empty()) {
            Some((array, name)) => Err(malformed(
                array.offset(),
                format!("the IR has {name} that no instruction uses"),
            )),
            None => Ok(()),
        }
    }
}

fn ran_out(array: &str) -> impl FnOnce(Error) -> Error {
    move |error| error.context(format_args!("the IR has too few {array}"))
}
