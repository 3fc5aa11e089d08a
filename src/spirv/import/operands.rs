//! The third pass: gives each operand its kind, and turns ids into references.

use std::hint::select_unpredictable;
use std::ops::Range;

use zerocopy::little_endian::U32;

use super::definitions::Definitions;
use super::outline::Outline;
use super::plan::{LANES, Plan};
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::Pools;
use crate::spirv::grammar::{Cursor, Slot};
use crate::spirv::{ByteOrder, ExtSet, Header};
use crate::{InstId, Op};

/// Turns every draft into a record, in stream order, and gives what the records point into.
pub(super) fn convert(
    words: &[U32],
    header: Header,
    outline: &mut Outline,
    definitions: &Definitions,
) -> Pools<'static> {
    let mut converter = Converter {
        file: words,
        definitions,
        pools: Pools::default(),
        kinds: Vec::with_capacity(32),
        words: Vec::with_capacity(32),
    };
    converter.pools.externals = Vec::with_capacity(words.len() / 2).into();
    let root = [
        header.version,
        header.generator,
        header.bound,
        header.schema,
        1,
    ];
    let len = 4 + usize::from(header.byte_order == ByteOrder::Big);
    outline.heads.records[0] =
        converter
            .pools
            .push_record(Op(0), 0, &[Kind::U32; 5][..len], &root[..len]);

    let mut head = 1;
    for function in 0..outline.functions.len() {
        let run = outline.functions[function];
        let (parent, first) = (run.parent.get() as usize, run.first.get() as usize);
        converter.run(outline, |outline| &mut outline.heads.records, head..parent);
        let body = first..first + run.count.get() as usize;
        converter.run(outline, |outline| &mut outline.bodies.records, body);
        head = parent;
    }
    let rest = head..outline.heads.records.len();
    converter.run(outline, |outline| &mut outline.heads.records, rest);
    converter.pools
}

struct Converter<'a> {
    file: &'a [U32],
    definitions: &'a Definitions,
    pools: Pools<'static>,
    /// The operands so far of the instruction that [`Self::walk`] is at.
    kinds: Vec<Kind>,
    words: Vec<u32>,
}

impl Converter<'_> {
    /// Converts the drafts at `slots` of the table that `records` picks.
    fn run(
        &mut self,
        outline: &mut Outline,
        records: fn(&mut Outline) -> &mut [Record],
        mut slots: Range<usize>,
    ) {
        loop {
            let drafts = &mut records(outline)[slots.clone()];
            let externals = self.pools.externals.to_mut();
            slots.start += convert_fixed(drafts, self.file, self.definitions, externals);
            let Some(slot) = slots.next() else { break };
            let draft = records(outline)[slot];
            records(outline)[slot] = self.walk(draft, outline);
        }
    }

    /// Converts any draft, by following the grammar.
    fn walk(&mut self, draft: Record, outline: &Outline) -> Record {
        let op = Op(draft.op.get());
        let [start, len] = draft.payload.map(|word| word.get() as usize);
        let mut rest = &self.file[start..start + len];
        let mut cursor = Cursor::new(op);
        if Plan(draft.layout.get()) == Plan::OPAQUE {
            cursor.stop();
        }
        self.kinds.clear();
        self.words.clear();
        while !rest.is_empty()
            && let Some(slot) = cursor.next_slot()
            && let Some(taken) = self.operand(slot, rest, &mut cursor, outline)
        {
            rest = &rest[taken..];
        }
        for word in rest {
            self.push(Kind::Word, word.get());
        }
        self.pools
            .push_record(op, draft.ty.get(), &self.kinds, &self.words)
    }

    /// Adds the operand that starts `rest` and says how many words it took, unless it does not fit.
    #[inline]
    fn operand(
        &mut self,
        slot: Slot,
        rest: &[U32],
        cursor: &mut Cursor,
        outline: &Outline,
    ) -> Option<usize> {
        let word = rest[0].get();
        match slot {
            Slot::Id => {
                match self.definitions.get(word) {
                    0 => self.push(Kind::Word, word),
                    index => self.push(Kind::Ref, index),
                }
                return Some(1);
            }
            Slot::String => {
                let bytes = super::string(rest)?;
                let string = self.pools.push_string(bytes);
                self.push(Kind::Str, string);
                return Some(bytes.len() / 4 + 1);
            }
            Slot::Case => {
                let ty = outline.record(self.first_target()?).ty.get();
                let width = find(&outline.integers, ty).filter(|&width| width > 0)?;
                let literal = rest.get(..width.div_ceil(32) as usize)?;
                literal
                    .iter()
                    .for_each(|word| self.push(Kind::U32, word.get()));
                return Some(literal.len());
            }
            Slot::ExtInst => {
                let set = self
                    .first_target()
                    .and_then(|import| find(&outline.sets, import.get()));
                cursor.ext_inst(set.unwrap_or(ExtSet::Unknown), word);
            }
            Slot::Enum(kind) => cursor.enumerant(kind, word),
            Slot::Opcode => cursor.opcode(word),
            Slot::Integer | Slot::Float | Slot::Number => {}
        }
        self.push(Kind::U32, word);
        Some(1)
    }

    #[inline]
    fn push(&mut self, kind: Kind, word: u32) {
        self.kinds.push(kind);
        self.words.push(word);
    }

    /// What the first operand refers to: the selector of a switch, or an extended set.
    fn first_target(&self) -> Option<InstId> {
        InstId::new(*self.words.first()?).filter(|_| self.kinds[0] == Kind::Ref)
    }
}

fn find<T: Copy>(sorted: &[(u32, T)], index: u32) -> Option<T> {
    let at = sorted.binary_search_by_key(&index, |entry| entry.0).ok()?;
    Some(sorted[at].1)
}

/// Converts drafts for as long as their opcodes alone tell their kinds, and says how many.
///
/// Opcodes follow each other unpredictably, so every draft takes the same path: all lanes are
/// converted and appended, and the surplus is masked and cut off.
fn convert_fixed(
    drafts: &mut [Record],
    file: &[U32],
    definitions: &Definitions,
    externals: &mut Vec<U32>,
) -> usize {
    for (done, draft) in drafts.iter_mut().enumerate() {
        let [start, count] = draft.payload.map(|word| word.get() as usize);
        let pattern = Plan(draft.layout.get()).pattern(count);
        let (Some(pattern), Some(words)) = (pattern, file.get(start..start + LANES)) else {
            return done;
        };
        let mut undefined = false;
        let operands: [U32; LANES] = std::array::from_fn(|lane| {
            let word = words[lane].get();
            let index = definitions.get(word & pattern.ids[lane]);
            undefined |= index < pattern.ids[lane] & 1;
            U32::new(index | word & pattern.literals[lane])
        });
        if undefined {
            return done;
        }
        let (end, is_inline) = (externals.len(), count <= Layout::INLINE_WORDS);
        externals.extend_from_slice(&operands);
        externals.truncate(end + select_unpredictable(is_inline, 0, count));
        let external = [end, count].map(|value| U32::new(value as u32));
        draft.payload = select_unpredictable(is_inline, [operands[0], operands[1]], external);
        draft.layout.set(pattern.layout.0);
    }
    drafts.len()
}
