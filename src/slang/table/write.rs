//! Writes table IR.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    CHILD_RUNS, Entry, Form, INSTS, LIST, LOC_RUNS, OPERANDS, Payload, RAW_LOCS, STRINGS, runs,
};
use crate::ir::halves;
use crate::slang::arrays::{self, lite_tag, write_lite};
use crate::slang::bytes::Put;
use crate::slang::container::Writer;
use crate::slang::tree::{Tree, unfit};
use crate::{Inst, InstId, Operand, Result, Source};

/// Writes the IR module at `root`, with its location runs cut and ordered by `plan`.
pub(in crate::slang) fn write(
    writer: &mut Writer,
    tree: &mut Tree<'_>,
    root: InstId,
    Form { lite, raw_locs }: Form,
    plan: &[u8],
) -> Result<()> {
    let child_runs = number(tree, root);
    let (module, order) = (tree.module, tree.order());
    let count = order.len() + 1;
    let mut pools = Pools::default();

    writer.list(LIST);
    writer.chunk(if lite { lite_tag(INSTS) } else { INSTS }, |out| {
        out.u32(count as u32);
        if lite {
            out.u32(0);
        }
        write_entry(out, Entry::default(), lite);
        for &id in order {
            write_entry(out, pools.entry(tree, module.at(id))?, lite);
        }
        Ok(())
    })?;
    arrays::write(writer, CHILD_RUNS, lite, &child_runs)?;
    arrays::write(writer, OPERANDS, lite, &pools.operands)?;
    if !pools.strings.is_empty() {
        writer.chunk(STRINGS, |out| {
            out.u32(pools.strings.len() as u32);
            out.extend_from_slice(&pools.strings);
            Ok(())
        })?;
    }
    if raw_locs && !module.raw_locs.is_empty() {
        let mut locs = vec![[0]];
        for &id in order {
            locs.push([module.raw_loc(id)?.unwrap_or_default().0]);
        }
        arrays::write(writer, RAW_LOCS, false, &locs)?;
    }

    let mut children: Vec<Range<u32>> = vec![0..0; count];
    for &[parent, first, len] in &child_runs {
        children[parent as usize] = first..first + len;
    }
    let locs: Vec<_> = std::iter::once(0)
        .chain(order.iter().map(|&id| tree.loc(id)))
        .collect();
    let runs = runs::follow_plan(plan, &locs, &children);
    let runs: Vec<_> = runs
        .iter()
        .map(|run| [run.loc, run.first, run.len])
        .collect();
    arrays::write(writer, LOC_RUNS, lite, &runs)?;
    writer.end();
    Ok(())
}

/// Numbers the instructions as Slang does, and gives the child runs. Siblings are consecutive,
/// and the last of them is expanded first.
fn number(tree: &mut Tree<'_>, root: InstId) -> Vec<[u32; 3]> {
    let (mut order, mut runs, mut stack) = (vec![root], Vec::new(), vec![0]);
    while let Some(parent) = stack.pop() {
        let first = order.len() as u32;
        order.extend(tree.children(order[parent as usize]));
        let children = first..order.len() as u32;
        if !children.is_empty() {
            runs.push([parent + 1, first + 1, children.end - first]);
            stack.extend(children);
        }
    }
    tree.number(order);
    runs
}

#[inline]
fn write_entry(out: &mut Vec<u8>, entry: Entry, lite: bool) {
    if lite {
        write_lite(out, entry.op.into());
        out.push(entry.payload as u8);
        write_lite(out, entry.ty);
    } else {
        out.u32(u32::from(entry.op) | (entry.payload as u32) << 16);
        out.u32(entry.ty);
    }
    match entry.payload.lite_words().filter(|_| lite) {
        Some(count) => entry.words[..count]
            .iter()
            .for_each(|&word| write_lite(out, word)),
        None => entry.words.iter().for_each(|&word| out.u32(word)),
    }
}

/// What the words of an entry index.
#[derive(Default)]
struct Pools<'a> {
    operands: Vec<[u32; 1]>,
    strings: Vec<u8>,
    string_indices: HashMap<&'a [u8], u32>,
}

impl<'a> Pools<'a> {
    fn string(&mut self, string: &'a [u8]) -> Result<u32> {
        if string.is_empty() {
            return Ok(1);
        }
        let next = self.string_indices.len() as u32 + 2;
        let index = *self.string_indices.entry(string).or_insert(next);
        if index == next {
            arrays::write_string(&mut self.strings, string)?;
        }
        Ok(index)
    }

    #[inline]
    fn entry(&mut self, tree: &Tree<'_>, inst: Inst<'a>) -> Result<Entry> {
        use Operand::{Blob, F64, I64, Ref, Str, U32};

        let mut operands = inst.operands();
        let (payload, words) = match (operands.len(), operands.next(), operands.next()) {
            (0, ..) => (Payload::Empty, [0, 0]),
            (1, Some(Ref(a)), _) => (Payload::Ref, [tree.reference(a)?, 0]),
            (1, Some(Str(a) | Blob(a)), _) => (Payload::Str, [self.string(a)?, 0]),
            (1, Some(U32(a)), _) => (Payload::U32, [a, 0]),
            (1, Some(F64(a)), _) => (Payload::F64, halves(a.to_bits())),
            (1, Some(I64(a)), _) => (Payload::I64, halves(a as u64)),
            (2, Some(Ref(a)), Some(Ref(b))) => {
                (Payload::RefRef, [tree.reference(a)?, tree.reference(b)?])
            }
            (2, Some(Ref(a)), Some(U32(b))) => (Payload::RefU32, [tree.reference(a)?, b]),
            (2, Some(Str(a)), Some(Str(b))) => {
                (Payload::StrStr, [self.string(a)?, self.string(b)?])
            }
            (count, ..) => {
                let start = self.operands.len();
                for operand in inst.operands() {
                    let Ref(target) = operand else {
                        return Err(unfit(inst.id(), "table"));
                    };
                    self.operands.push([tree.reference(target)?]);
                }
                (Payload::External, [start as u32, count as u32])
            }
        };
        Ok(Entry {
            op: inst.op().0,
            payload,
            ty: tree.reference(inst.ty())?,
            words,
        })
    }
}
