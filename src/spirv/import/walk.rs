//! Converts any instruction, by following the grammar along its words.

use zerocopy::little_endian::U32;

use super::definitions::Definitions;
use super::plan::leading_words;
use crate::ir::layout::Kind;
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Tables};
use crate::spirv::grammar::{Cursor, Slot};
use crate::spirv::{ExtSet, op};
use crate::{Inst, InstId, Op};

/// The most arguments of an extended instruction that takes the short cut.
const MAX_IDS: usize = 14;

pub(super) struct Walker<'a> {
    definitions: &'a Definitions,
    /// The result ids of the instructions so far whose types were unusable.
    pub opaque: Vec<u32>,
    /// The last import that was looked at, and its set.
    last_set: Option<(u32, ExtSet)>,
    /// The operands so far of the current instruction.
    kinds: Vec<Kind>,
    words: Vec<u32>,
}

impl<'a> Walker<'a> {
    pub fn new(definitions: &'a Definitions) -> Self {
        Self {
            definitions,
            opaque: Vec::new(),
            last_set: None,
            kinds: Vec::with_capacity(32),
            words: Vec::with_capacity(32),
        }
    }

    /// The record and result id of an instruction, given its words after the first.
    ///
    /// `tables` holds the instructions before it, and blank records for the others.
    #[inline]
    pub fn convert(&mut self, op: Op, mut rest: &[U32], tables: &mut Tables<'_>) -> (Record, u32) {
        self.kinds.clear();
        self.words.clear();
        let result = self.result(op, &mut rest);
        if let Some((ty, id)) = result
            && op == op::EXT_INST
            && let Some(record) = self.non_semantic(ty, rest, &mut tables.pools)
        {
            return (record, id);
        }
        if result.is_some() {
            let mut cursor = Cursor::new(op);
            while !rest.is_empty()
                && let Some(taken) = self.operands(&mut cursor, rest, tables)
            {
                rest = &rest[taken..];
            }
        }
        for word in rest {
            self.push(Kind::Word, word.get());
        }
        let (ty, id) = result.unwrap_or_default();
        (
            tables.pools.push_record(op, ty, &self.kinds, &self.words),
            id,
        )
    }

    /// Takes the type and the result id off `rest`, with 0 for what `op` lacks, if they are usable.
    #[inline]
    fn result(&mut self, op: Op, rest: &mut &[U32]) -> Option<(u32, u32)> {
        let (leading, operands) = rest.split_at_checked(leading_words(op))?;
        let result = match *leading {
            [] => (0, 0),
            [.., U32::ZERO] => return None,
            [id] => (0, id.get()),
            [ty, .., id] => {
                let Some(ty) = self.definitions.get_type(ty.get()) else {
                    self.opaque.push(id.get());
                    return None;
                };
                (ty, id.get())
            }
        };
        *rest = operands;
        Some(result)
    }

    /// Adds one or more operands from the start of `rest` and says how many words they took, if
    /// the grammar explains them.
    #[inline]
    fn operands(
        &mut self,
        cursor: &mut Cursor,
        rest: &[U32],
        tables: &mut Tables<'_>,
    ) -> Option<usize> {
        let (word, slot) = (rest[0].get(), cursor.next_slot()?);
        if matches!(slot, Slot::Id) {
            if cursor.only_ids_follow() {
                self.push_ids(rest);
                return Some(rest.len());
            }
            match self.definitions.get(word) {
                Some(index) => self.push(Kind::Ref, index),
                None => self.push(Kind::Word, word),
            }
            return Some(1);
        }
        match slot {
            Slot::String => {
                let bytes = super::string(rest)?;
                self.push(Kind::Str, tables.pools.push_string(bytes));
                return Some(bytes.len() / 4 + 1);
            }
            Slot::Case => {
                let ty = tables.get(self.first_target(tables)?.ty()?)?;
                let width = ty
                    .literal(0)
                    .filter(|&width| ty.op() == op::TYPE_INT && width > 0)?;
                let literal = rest.get(..width.div_ceil(32) as usize)?;
                literal
                    .iter()
                    .for_each(|word| self.push(Kind::U32, word.get()));
                return Some(literal.len());
            }
            Slot::ExtInst => cursor.ext_inst(self.set(tables).unwrap_or(ExtSet::Unknown), word),
            Slot::Enum(kind) => cursor.enumerant(kind, word),
            Slot::Opcode => cursor.opcode(word),
            Slot::Id | Slot::Integer | Slot::Float | Slot::Number => {}
        }
        self.push(Kind::U32, word);
        Some(1)
    }

    #[inline]
    fn push(&mut self, kind: Kind, word: u32) {
        self.kinds.push(kind);
        self.words.push(word);
    }

    #[inline]
    fn push_ids(&mut self, ids: &[U32]) {
        let (start, definitions) = (self.words.len(), self.definitions);
        self.words
            .extend(ids.iter().map(|id| definitions.get(id.get()).unwrap_or(0)));
        self.kinds.resize(self.words.len(), Kind::Ref);
        for (at, id) in (start..).zip(ids) {
            if self.words[at] == 0 {
                (self.kinds[at], self.words[at]) = (Kind::Word, id.get());
            }
        }
    }

    /// A short cut for further instructions of the last set if it is non-semantic. They make up
    /// half of a module with debug information.
    #[inline]
    fn non_semantic(&self, ty: u32, operands: &[U32], pools: &mut Pools<'_>) -> Option<Record> {
        let ([import, number, ids @ ..], Some((last, set))) = (operands, self.last_set) else {
            return None;
        };
        let is_last = self.definitions.get(import.get()) == Some(last);
        if !(set.is_non_semantic() && is_last && (1..=MAX_IDS).contains(&ids.len())) {
            return None;
        }
        let mut words = [0; 2 + MAX_IDS];
        words[..2].copy_from_slice(&[last, number.get()]);
        for (word, id) in words[2..].iter_mut().zip(ids) {
            *word = self.definitions.get(id.get())?;
        }
        let mut kinds = [Kind::Ref; 2 + MAX_IDS];
        kinds[1] = Kind::U32;
        let len = operands.len();
        Some(pools.push_record(op::EXT_INST, ty, &kinds[..len], &words[..len]))
    }

    /// What the first operand refers to: the selector of a switch, or an extended set.
    fn first_target<'t>(&self, tables: &'t Tables<'_>) -> Option<Inst<'t>> {
        tables.get(InstId::new(*self.words.first()?).filter(|_| self.kinds[0] == Kind::Ref)?)
    }

    fn set(&mut self, tables: &Tables<'_>) -> Option<ExtSet> {
        let import = self
            .first_target(tables)
            .filter(|import| import.op() == op::EXT_INST_IMPORT)?;
        let index = import.id().get();
        if self.last_set.is_none_or(|(last, _)| last != index) {
            self.last_set = Some((index, ExtSet::from_name(import.string(0)?)));
        }
        self.last_set.map(|(_, set)| set)
    }
}
