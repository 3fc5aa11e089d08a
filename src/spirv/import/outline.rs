//! The first pass: splits words into instructions and functions, and notes where ids are defined.

use std::hint::select_unpredictable;

use foldhash::HashSet;
use zerocopy::little_endian::U32;

use super::definitions::{Definitions, IN_BODY, TYPED, key};
use super::plan::leading_words;
use crate::ir::record::ChildRun;
use crate::spirv::{Header, OpInfo, op};
use crate::{Error, Op, Result};

/// The shape of a file that splits into instructions.
pub(super) struct Outline {
    /// The number of top-level instructions, plus one for the root.
    pub heads: u32,
    /// The number of instructions inside functions.
    pub bodies: u32,
    /// The children of each function, counted from the start of the bodies.
    pub functions: Vec<ChildRun>,
    pub definitions: Definitions,
}

impl Outline {
    pub fn of(words: &[U32], bound: u32) -> Result<Self> {
        let mut definitions = Definitions::new(bound, words.len());
        let (mut heads, mut bodies, mut functions) = (1, 0, Vec::new());
        let mut defined = 0;
        let fault = |rest: &[U32]| bad_count(rest).at((words.len() - rest.len()) as u64 * 4);
        let mut rest = &words[Header::WORDS..];
        while !rest.is_empty() {
            // A fault ends a run, and is reported when the next one starts with it.
            split(rest).ok_or_else(|| fault(rest))?;
            let last = run::<false>(&mut rest, &mut definitions, &mut heads, &mut defined);
            let first = bodies;
            if last == Some(op::FUNCTION) {
                run::<true>(&mut rest, &mut definitions, &mut bodies, &mut defined);
            }
            if bodies > first {
                functions.push(ChildRun::new(heads, first, bodies - first));
            }
        }
        // Counting is cheaper than looking at each entry before it is set.
        if definitions.finish(heads) != defined {
            forget_repeated(&mut definitions, &words[Header::WORDS..]);
        }
        Ok(Self {
            heads,
            bodies,
            functions,
            definitions,
        })
    }

    pub fn instructions(&self) -> u32 {
        self.heads + self.bodies
    }
}

/// The opcode and word count in the first word of an instruction.
#[inline]
pub(super) fn op_and_len(first: U32) -> (Op, usize) {
    (Op(first.get() as u16), (first.get() >> 16) as usize)
}

/// The opcode and words of the first instruction, and the words after it.
#[inline]
fn split(words: &[U32]) -> Option<(Op, &[U32], &[U32])> {
    let (op, len) = op_and_len(*words.first()?);
    let (inst, rest) = words.split_at_checked(len).filter(|_| len > 0)?;
    Some((op, inst, rest))
}

/// Passes the top-level instructions up to a function, or a function's `BODY`, and gives the last
/// op if it ended them. It counts them and those with a result id, and notes these.
#[inline(never)]
fn run<const BODY: bool>(
    words: &mut &[U32],
    definitions: &mut Definitions,
    count: &mut u32,
    defined: &mut u32,
) -> Option<Op> {
    let (mut rest, mut index, mut ids, mut last) = (*words, *count, *defined, None);
    let mut table = definitions.table();
    while let Some((op, inst, after)) = split(rest) {
        if BODY && op == op::FUNCTION {
            break;
        }
        (rest, index) = (after, index + 1);
        let leading = leading_words(op);
        if let Some(id) = inst.get(leading) {
            let flags = (leading as u32 / 2 * TYPED) | (IN_BODY * u32::from(BODY));
            table.define(
                select_unpredictable(leading == 0, 0, key(id.get())),
                index | flags,
            );
            ids += u32::from(leading != 0);
        }
        if op == if BODY { op::FUNCTION_END } else { op::FUNCTION } {
            last = Some(op);
            break;
        }
    }
    (*words, *count, *defined) = (rest, index, ids);
    last
}

/// Forgets each id that more than one of these instructions define.
#[cold]
fn forget_repeated(definitions: &mut Definitions, mut words: &[U32]) {
    let mut seen = HashSet::default();
    while let Some((op, inst, rest)) = split(words) {
        let leading = leading_words(op);
        if let Some(id) = inst
            .get(leading)
            .filter(|id| leading > 0 && !seen.insert(id.get()))
        {
            definitions.forget(id.get());
        }
        words = rest;
    }
}

#[cold]
fn bad_count(rest: &[U32]) -> Error {
    let ((op, len), left) = (op_and_len(rest[0]), rest.len());
    let name = OpInfo::of(op).map_or_else(|| format!("opcode {}", op.0), |info| info.name().into());
    Error::malformed(match len {
        0 => format!("{name} has a word count of 0"),
        _ => format!("{name} runs past the end: the file has {left} of its {len} words"),
    })
}
