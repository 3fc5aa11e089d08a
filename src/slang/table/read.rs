//! Reads table IR.

use std::ops::Range;

use super::{CHILD_RUNS, Entry, Form, INSTS, LOC_RUNS, OPERANDS, Payload, RAW_LOCS, STRINGS, runs};
use crate::ir::{Handle, Loc, RawLoc};
use crate::slang::arrays::{self, Array, read_lite};
use crate::slang::bytes::{Cursor, malformed};
use crate::slang::container::Chunk;
use crate::slang::tree::Sink;
use crate::{Error, Op, Operand, Result};

/// Reads the `chunks` of the list at `offset`. Gives its form, and the plan of its location runs.
pub(in crate::slang) fn read(
    chunks: &[Chunk<'_>],
    offset: usize,
    sink: &mut Sink<'_>,
) -> Result<(Form, Vec<u8>)> {
    let find = |tag| arrays::find(chunks, tag);
    let insts = find(INSTS).ok_or_else(|| malformed(offset, "the IR has no chunk 'SLin'"))?;
    let Array {
        count,
        lite,
        mut entries,
    } = Array::open(insts, 16, 3)?;
    let handles = sink.start(count.saturating_sub(1), insts.offset)?;
    let pools = Pools {
        handles: &handles,
        operands: arrays::read(find(OPERANDS))?,
        strings: arrays::read_strings(find(STRINGS))?,
    };
    let children = read_children(find(CHILD_RUNS), count)?;
    let parents = parents(&children)
        .map_err(|error| error.at(find(CHILD_RUNS).unwrap_or(insts).offset as u64))?;

    read_entry(&mut entries, lite)?;
    let mut operands = Vec::new();
    for (&handle, &parent) in handles.iter().zip(&parents[1..]) {
        let offset = entries.offset() as u64;
        let mut define = || {
            let entry = read_entry(&mut entries, lite)?;
            operands.clear();
            pools.operands(entry, &mut operands, sink)?;
            sink.place(handle, pools.handle(parent)?, Op(entry.op))?;
            sink.builder
                .set(handle, Op(entry.op), pools.handle(entry.ty)?, &operands);
            Ok(())
        };
        define().map_err(|error: Error| error.at(offset))?;
    }

    let raw_locs = arrays::read(find(RAW_LOCS))?;
    for (&handle, &[loc]) in handles.iter().zip(raw_locs.iter().skip(1)) {
        sink.builder.set_raw_loc(handle, RawLoc(loc));
    }
    let (runs, locs) = read_locs(find(LOC_RUNS), count)?;
    for (&handle, &loc) in handles.iter().zip(&locs[1..]).filter(|(_, loc)| **loc != 0) {
        sink.builder.set_loc(handle, Some(Loc(loc)));
    }
    let raw_locs = !raw_locs.is_empty();
    Ok((Form { lite, raw_locs }, runs::plan(&runs, &locs, &children)))
}

#[inline]
fn read_entry(cursor: &mut Cursor<'_>, lite: bool) -> Result<Entry> {
    let start = cursor.offset();
    let payload = |number: u8| {
        let known = Payload::ALL.get(usize::from(number)).copied();
        known.ok_or_else(|| malformed(start, format!("unknown payload type {number}")))
    };
    if !lite {
        let [low, high, number, _] = cursor.array()?;
        return Ok(Entry {
            op: u16::from_le_bytes([low, high]),
            payload: payload(number)?,
            ty: cursor.u32()?,
            words: [cursor.u32()?, cursor.u32()?],
        });
    }
    let op = u16::try_from(read_lite(cursor)?);
    let mut entry = Entry {
        op: op.map_err(|_| malformed(start, "an opcode exceeds 16 bits"))?,
        payload: payload(cursor.u8()?)?,
        ty: read_lite(cursor)?,
        words: [0; 2],
    };
    match entry.payload.lite_words() {
        Some(count) => {
            for word in &mut entry.words[..count] {
                *word = read_lite(cursor)?;
            }
        }
        None => entry.words = [cursor.u32()?, cursor.u32()?],
    }
    Ok(entry)
}

/// What the words of an entry index.
struct Pools<'a> {
    handles: &'a [Handle],
    operands: Vec<[u32; 1]>,
    strings: Vec<&'a [u8]>,
}

impl<'a> Pools<'a> {
    #[inline]
    fn handle(&self, index: u32) -> Result<Option<Handle>> {
        let Some(slot) = index.checked_sub(1) else {
            return Ok(None);
        };
        let last = self.handles.len();
        let missing = || {
            Error::malformed(format!(
                "instruction {index} is used, but the last is {last}"
            ))
        };
        self.handles
            .get(slot as usize)
            .map(|&handle| Some(handle))
            .ok_or_else(missing)
    }

    fn string(&self, index: u32, sink: &mut Sink<'_>) -> Result<Operand<'a, Handle>> {
        let last = self.strings.len() - 1;
        let missing =
            || Error::malformed(format!("string {index} is used, but the last is {last}"));
        let string = self.strings.get(index as usize).ok_or_else(missing)?;
        sink.charge(string.len())?;
        Ok(Operand::Str(string))
    }

    #[inline]
    fn operands(
        &self,
        entry: Entry,
        out: &mut Vec<Operand<'a, Handle>>,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let [a, b] = entry.words;
        let bits = u64::from(b) << 32 | u64::from(a);
        let reference = |index| self.handle(index).map(Operand::Ref);
        match entry.payload {
            Payload::Empty => {}
            Payload::Ref => out.push(reference(a)?),
            Payload::RefRef => out.extend([reference(a)?, reference(b)?]),
            Payload::RefU32 => out.extend([reference(a)?, Operand::U32(b)]),
            Payload::External => {
                let list = self
                    .operands
                    .get(a as usize..)
                    .and_then(|rest| rest.get(..b as usize));
                let list = list.ok_or_else(|| {
                    Error::malformed(format!("{b} operands from {a} on lie outside 'SLeo'"))
                })?;
                // The builder takes this much for each, which is what a shared list multiplies.
                sink.charge(list.len() * 16)?;
                for &[index] in list {
                    out.push(reference(index)?);
                }
            }
            Payload::Str => out.push(self.string(a, sink)?),
            Payload::StrStr => out.extend([self.string(a, sink)?, self.string(b, sink)?]),
            Payload::U32 => out.push(Operand::U32(a)),
            Payload::F64 => out.push(Operand::F64(f64::from_bits(bits))),
            Payload::I64 => out.push(Operand::I64(bits as i64)),
        }
        Ok(())
    }
}

/// The instructions of a run, which must lie among the `count` entries and from `lowest` on.
fn span(first: u32, len: u32, lowest: u32, count: usize) -> Result<Range<u32>> {
    let end = first
        .checked_add(len)
        .filter(|&end| first >= lowest && end as usize <= count);
    end.map(|end| first..end).ok_or_else(|| {
        let last = count - 1;
        Error::malformed(format!(
            "a run of {len} from instruction {first} leaves {lowest} to {last}"
        ))
    })
}

fn read_children(chunk: Option<Chunk<'_>>, count: usize) -> Result<Vec<Range<u32>>> {
    let mut children = vec![0..0; count];
    arrays::visit(chunk, |[parent, first, len]| {
        let slot = children
            .get_mut(parent as usize)
            .filter(|slot| parent != 0 && slot.end == 0);
        *slot.ok_or_else(|| {
            Error::malformed(format!(
                "parent {parent} does not exist, or has two child runs"
            ))
        })? = span(first, len, 2, count)?;
        Ok(())
    })?;
    Ok(children)
}

/// The parent of each instruction, if they form one tree.
fn parents(children: &[Range<u32>]) -> Result<Vec<u32>> {
    let mut parents = vec![0; children.len()];
    let mut stack = vec![1];
    while let Some(parent) = stack.pop() {
        for child in children[parent as usize].clone() {
            if std::mem::replace(&mut parents[child as usize], parent) != 0 {
                return Err(Error::malformed(format!(
                    "instruction {child} has two parents"
                )));
            }
            stack.push(child);
        }
    }
    match (2..parents.len()).find(|&index| parents[index] == 0) {
        Some(lost) => Err(Error::malformed(format!(
            "instruction {lost} is outside the module: it has no parent, or a cycle of them"
        ))),
        None => Ok(parents),
    }
}

/// The location runs, and the location of each instruction.
fn read_locs(chunk: Option<Chunk<'_>>, count: usize) -> Result<(Vec<runs::Run>, Vec<u32>)> {
    let (mut runs, mut locs, mut covered) = (Vec::new(), vec![0; count], vec![false; count]);
    arrays::visit(chunk, |[loc, first, len]| {
        for index in span(first, len, 1, count)? {
            if std::mem::replace(&mut covered[index as usize], true) {
                return Err(Error::malformed(format!(
                    "instruction {index} is in two location runs"
                )));
            }
            locs[index as usize] = loc;
        }
        runs.extend((len > 0).then_some(runs::Run { loc, first, len }));
        Ok(())
    })?;
    Ok((runs, locs))
}
