//! The first pass: splits words into instructions, and those into functions.

use std::hint::select_unpredictable;

use zerocopy::FromZeros;
use zerocopy::little_endian::U32;

use super::plan::Plan;
use crate::ir::record::{ChildRun, Record};
use crate::ir::tables::{Pools, Tables};
use crate::spirv::{ExtSet, Header, OpInfo, op};
use crate::{Error, InstId, Op, Result};

/// Draft records, and the result id of each or 0.
///
/// A draft has a [`Plan`] for its layout and a SPIR-V id for its type. Its payload is where its
/// operands start in the file, and how many words they take.
#[derive(Default)]
pub(super) struct Drafts {
    pub records: Vec<Record>,
    pub ids: Vec<U32>,
}

/// A module whose operands are still words in the file.
#[derive(Default)]
pub(super) struct Outline {
    pub heads: Drafts,
    pub bodies: Drafts,
    /// The children of each function, counted from the start of `bodies`.
    pub functions: Vec<ChildRun>,
    /// The index and set of each `OpExtInstImport`, in order.
    pub sets: Vec<(u32, ExtSet)>,
    /// The index and width of each `OpTypeInt`, in order.
    pub integers: Vec<(u32, u32)>,
}

impl Outline {
    pub fn of(words: &[U32]) -> Result<Self> {
        let mut outline = Self::default();
        outline.heads.reserve((words.len() / 4).min(512));
        outline.heads.push((Record::new_zeroed(), 0));
        let mut at = Header::WORDS;
        while at < words.len() {
            let (op, len) = split(words, at)?;
            outline.heads.push(draft(words, at, op, len));
            let index = outline.heads.records.len() as u32;
            let after_result = || words[at..at + len].get(2..).unwrap_or_default();
            match op {
                op::EXT_INST_IMPORT => {
                    let name = super::string(after_result()).unwrap_or_default();
                    outline.sets.push((index, ExtSet::from_name(name)));
                }
                op::TYPE_INT => {
                    let width = after_result().first().map(|width| (index, width.get()));
                    outline.integers.extend(width);
                }
                _ => {}
            }
            at += len;
            if op == op::FUNCTION {
                at = outline.body(words, at, index)?;
            }
        }
        Ok(outline)
    }

    /// Adds the children of a function, which start at `at`, and says where they end.
    fn body(&mut self, words: &[U32], mut at: usize, function: u32) -> Result<usize> {
        let mut bodies = std::mem::take(&mut self.bodies);
        let first = bodies.records.len();
        if first == 0 {
            bodies.reserve((words.len() - at) / 3);
        }
        while at < words.len() {
            let (op, len) = split(words, at)?;
            if op == op::FUNCTION {
                break;
            }
            bodies.push(draft(words, at, op, len));
            at += len;
            if op == op::FUNCTION_END {
                break;
            }
        }
        if let count @ 1.. = bodies.records.len() - first {
            self.functions
                .push(ChildRun::new(function, first as u32, count as u32));
        }
        self.bodies = bodies;
        Ok(at)
    }

    /// The record of the instruction with this index.
    pub fn record(&self, index: InstId) -> &Record {
        let (heads, slot) = (&self.heads.records, index.index() - 1);
        heads
            .get(slot)
            .unwrap_or_else(|| &self.bodies.records[slot - heads.len()])
    }

    /// The tables, once every draft has been converted.
    pub fn into_tables(self, pools: Pools<'static>) -> Tables<'static> {
        let Self {
            heads,
            bodies,
            functions: mut runs,
            ..
        } = self;
        let top_level = heads.records.len() as u32 - 1;
        let mut tables = Tables::for_module(top_level);
        for run in &mut runs {
            run.first += tables.bodies.first;
        }
        if top_level > 0 {
            let root = InstId::ROOT.get();
            runs.insert(0, ChildRun::new(root, root + 1, top_level));
        }
        if heads.ids.iter().chain(&bodies.ids).any(|id| id.get() != 0) {
            (tables.heads.ids, tables.bodies.ids) = (heads.ids.into(), bodies.ids.into());
        }
        tables.heads.records = heads.records.into();
        tables.bodies.records = bodies.records.into();
        tables.heads.runs = runs.into();
        tables.pools = pools;
        tables
    }
}

impl Drafts {
    fn reserve(&mut self, count: usize) {
        self.records.reserve(count);
        self.ids.reserve(count);
    }

    #[inline]
    fn push(&mut self, (record, id): (Record, u32)) {
        self.records.push(record);
        self.ids.push(id.into());
    }
}

/// The number of instructions, the root included.
pub(super) fn count(words: &[U32]) -> Result<u64> {
    let (mut at, mut count) = (Header::WORDS, 1);
    while at < words.len() {
        at += split(words, at)?.1;
        count += 1;
    }
    Ok(count)
}

/// The opcode and word count of the instruction at `at`.
#[inline]
fn split(words: &[U32], at: usize) -> Result<(Op, usize)> {
    let first = words[at].get();
    let (op, len) = (Op(first as u16), (first >> 16) as usize);
    let left = words.len() - at;
    if len.wrapping_sub(1) >= left {
        return Err(bad_count(op, len, left).at(at as u64 * 4));
    }
    Ok((op, len))
}

#[cold]
fn bad_count(op: Op, len: usize, left: usize) -> Error {
    let name = OpInfo::of(op).map_or_else(|| format!("opcode {}", op.0), |info| info.name().into());
    Error::malformed(match len {
        0 => format!("{name} has a word count of 0"),
        _ => format!("{name} runs past the end: the file has {left} of its {len} words"),
    })
}

/// The draft and result id of the instruction of `len` words at `at`.
#[inline(always)]
fn draft(words: &[U32], at: usize, op: Op, len: usize) -> (Record, u32) {
    let mut plan = Plan::of(op);
    let mut leading = plan.leading_words();
    let word = |offset| words.get(at + offset).map_or(0, |word: &U32| word.get());
    let mut ty = select_unpredictable(leading == 2, word(1), 0);
    let mut id = select_unpredictable(leading == 0, 0, word(leading));
    if len <= leading || usize::from(ty != 0) + usize::from(id != 0) != leading {
        std::hint::cold_path();
        (plan, leading, ty, id) = (Plan::OPAQUE, 0, 0, 0);
    }
    let record = Record {
        op: op.0.into(),
        layout: plan.0.into(),
        ty: ty.into(),
        payload: [at + 1 + leading, len - 1 - leading].map(|value| U32::new(value as u32)),
    };
    (record, id)
}
