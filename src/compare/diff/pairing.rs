//! Guesses which old instruction each new one was.
//!
//! A poor guess makes a diff longer, never wrong: lines are compared afterwards.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};
use similar::DiffOp;

use super::{Change, edits};
use crate::compare::graph::{self, Lists};
use crate::compare::hash::Encoder;
use crate::compare::view::View;
use crate::lines::LineTable;
use crate::text::{Brief, Preorder};
use crate::{Inst, InstId, Op, Result};

/// An instruction, and its depth below its top-level instruction.
pub(super) type Row<'a> = (Inst<'a>, usize);

/// One of the two modules.
pub(super) struct Side<'v, 'a> {
    pub view: &'v View<'a>,
    lines: LineTable,
    /// By index, the names of a top-level instruction, the preferred one first.
    names: Lists<&'a [u8]>,
    /// By index, a number that only an instruction and its partner have: the old one's index. One
    /// without a partner has its own index, negated in the new module.
    numbers: Vec<i64>,
    /// The same on both sides, and random, so that no input can aim at a collision.
    hasher: RandomState,
}

impl<'v, 'a> Side<'v, 'a> {
    fn new(view: &'v View<'a>, sign: i64, hasher: RandomState) -> Result<Self> {
        let mut symbols = view.symbols()?;
        symbols.sort_by_key(|symbol| symbol.kind);
        let names = symbols.iter().map(|it| (it.inst.get(), it.name)).collect();
        Ok(Self {
            view,
            lines: view.semantics.lines(view.source)?,
            names: Lists::grouped(view.source.top_level().len() + 2, names),
            numbers: (0..view.table_len() as i64)
                .map(|index| sign * index)
                .collect(),
            hasher,
        })
    }

    pub fn name(&self, head: InstId) -> Option<&'a [u8]> {
        self.names[head.get()].first().copied()
    }

    /// The entry for `head`, if it is a symbol.
    pub fn change(&self, head: InstId) -> Option<Change<'a>> {
        let (&name, others) = self.names[head.get()].split_first()?;
        let mut seen = HashSet::default();
        let is_new = |alias: &&'a [u8]| {
            let shown = Brief(alias).shown();
            shown != Brief(name).shown() && seen.insert(shown)
        };
        Some(Change {
            name,
            aliases: others.iter().copied().filter(is_new).collect(),
            hunks: Vec::new(),
        })
    }

    pub fn number(&self, id: InstId) -> i64 {
        self.numbers[id.index()]
    }

    /// The locations of `id` as a line shows them: an offset may shift while its position stays.
    pub fn place(&self, id: InstId) -> Result<impl Hash> {
        let (raw, loc) = self.view.locs(id)?;
        let position = loc.and_then(|loc| self.lines.resolve(loc));
        let position = position.map(|at| (Brief(at.file).shown(), at.line, at.column));
        Ok((raw, position.ok_or(loc.unwrap_or_default())))
    }

    /// Whether `inst` only describes others. Nothing refers to it, so it needs no partner.
    pub fn is_tie(&self, inst: Inst<'_>) -> bool {
        self.view.semantics.tie(inst).is_some() && self.view.source.top_level().contains(inst.id())
    }

    /// Appends the rows of a top-level instruction, or the root's own.
    pub fn rows(&self, head: InstId, rows: &mut Vec<Row<'a>>) -> Result<()> {
        let limit = if head == InstId::ROOT { 1 } else { usize::MAX };
        for row in Preorder::new(self.view.source, head)?.take(limit) {
            rows.extend(Some(row?).filter(|(inst, _)| self.view.counts(inst.id())));
        }
        Ok(())
    }

    /// A digest of `inst` and `extra`, in which `target` stands for what a reference names.
    pub fn key(
        &self,
        encoder: &mut Encoder,
        inst: Inst<'a>,
        extra: impl Hash,
        target: impl Fn(InstId) -> i64,
    ) -> i64 {
        encoder.0.clear();
        encoder.operation(self.view, inst, |encoder, id| {
            encoder.0.extend_from_slice(&target(id).to_le_bytes());
        });
        self.hasher.hash_one((&encoder.0, extra)) as i64
    }

    /// The top-level instructions other than ties that are not `paired`, with a digest of each and
    /// of all that it refers to, as far as the paired ones.
    fn leftovers(&self, paired: impl Fn(InstId) -> bool) -> Result<Vec<(InstId, i64)>> {
        let (view, source) = (self.view, self.view.source);
        let top_level = source.top_level();
        let mut left = Vec::new();
        let mut needs = Vec::new();
        for head in view.among(top_level.clone()).filter(|&head| !paired(head)) {
            if !self.is_tie(source.inst(head)?) {
                left.push(head);
                for id in view.unit(head)? {
                    let targets = source
                        .inst(id)?
                        .references()
                        .filter(|&to| top_level.contains(to));
                    needs.extend(targets.map(|target| (head.get(), target.get())));
                }
            }
        }
        let needs = Lists::grouped(top_level.len() + 2, needs);

        let mut digests = vec![0; needs.len()];
        for head in view.heads().filter(|&head| paired(head)) {
            digests[head.index()] = self.number(head);
        }
        let (mut encoder, mut found) = (Encoder::default(), Vec::new());
        for component in graph::components(needs.len(), |head| needs[head].iter().copied()).iter() {
            let heads = component.iter().filter_map(|&head| InstId::new(head));
            for head in heads.filter(|head| left.binary_search(head).is_ok()) {
                let target = |id: InstId| digests.get(id.index()).copied().unwrap_or_default();
                let mut digest = 0;
                for id in view.unit(head)? {
                    digest = self.key(&mut encoder, source.inst(id)?, digest, target);
                }
                found.push((head, digest));
            }
            // Only now, so that the order within a cycle has no effect.
            for (head, digest) in found.drain(..) {
                digests[head.index()] = digest;
            }
        }
        Ok(left
            .into_iter()
            .map(|head| (head, digests[head.index()]))
            .collect())
    }

    /// Those of `heads` that have children and no name, with their opcodes.
    fn unnamed_parents(&self, heads: impl Iterator<Item = InstId>) -> Result<Vec<(InstId, Op)>> {
        let mut found = Vec::new();
        for head in heads.filter(|&head| self.name(head).is_none()) {
            let inst = self.view.source.inst(head)?;
            if self.view.among(inst.children()).next().is_some() {
                found.push((head, inst.op()));
            }
        }
        Ok(found)
    }

    /// A digest of each row of one top-level instruction, blind to the numbering of its body.
    fn local_keys(&self, rows: &[Row<'a>], encoder: &mut Encoder) -> Vec<i64> {
        let top_level = self.view.source.top_level();
        let global = |id| {
            if top_level.contains(id) {
                self.number(id)
            } else {
                0
            }
        };
        let key = |&(inst, depth): &Row<'a>| self.key(encoder, inst, depth, global);
        rows.iter().map(key).collect()
    }

    /// Mixes into each key those of the rows it uses, which tells repeated instructions apart.
    fn deepen(&self, rows: &[Row<'a>], keys: &[i64], encoder: &mut Encoder) -> Vec<i64> {
        let ids = rows.iter().map(|(inst, _)| inst.id());
        let by_id: HashMap<_, _> = ids.zip(keys.iter().copied()).collect();
        let local = |id| by_id.get(&id).copied().unwrap_or_default();
        let key = |(&(inst, _), key): (&Row<'a>, _)| self.key(encoder, inst, key, local);
        rows.iter().zip(keys).map(key).collect()
    }
}

/// Both modules, and which of their instructions are partners.
pub(super) struct Pairing<'v, 'a> {
    pub old: Side<'v, 'a>,
    pub new: Side<'v, 'a>,
    /// By index, whether an old instruction has a partner.
    taken: Vec<bool>,
}

impl<'v, 'a> Pairing<'v, 'a> {
    pub fn of(old: &'v View<'a>, new: &'v View<'a>) -> Result<Self> {
        let hasher = RandomState::default();
        let mut pairing = Self {
            old: Side::new(old, 1, hasher.clone())?,
            new: Side::new(new, -1, hasher)?,
            taken: vec![false; old.table_len()],
        };
        pairing.pair(InstId::ROOT, InstId::ROOT);
        pairing.by_name();
        pairing.by_content()?;
        for head in new.heads() {
            if let Some(partner) = pairing.partner(head)
                && !new.source.body(head)?.is_empty()
            {
                pairing.bodies(partner, head)?;
            }
        }
        Ok(pairing)
    }

    /// The old instruction that the new instruction `id` was.
    pub fn partner(&self, id: InstId) -> Option<InstId> {
        InstId::new(self.new.number(id).try_into().ok()?)
    }

    /// Whether the old instruction `id` has a partner.
    pub fn is_taken(&self, id: InstId) -> bool {
        self.taken[id.index()]
    }

    fn pair(&mut self, old: InstId, new: InstId) {
        self.new.numbers[new.index()] = old.get().into();
        self.taken[old.index()] = true;
    }

    fn by_name(&mut self) {
        let named = |side: &Side<'v, 'a>| -> Vec<_> {
            let key = |name: &'a [u8]| (Brief(name).shown(), name.len());
            let heads = side.view.heads();
            heads
                .filter_map(|head| Some((head, key(side.name(head)?))))
                .collect()
        };
        for (old, new) in alike(&named(&self.old), &named(&self.new)) {
            self.pair(old, new);
        }
    }

    /// Pairs what has no name in at least one module.
    fn by_content(&mut self) -> Result<()> {
        let old = self.old.leftovers(|head| self.is_taken(head))?;
        let new = self.new.leftovers(|head| self.partner(head).is_some())?;
        for (old, new) in alike(&old, &new) {
            if self.old.name(old).is_none() || self.new.name(new).is_none() {
                self.pair(old, new);
            }
        }

        // What is left and has a body has probably been edited.
        let old = old
            .iter()
            .map(|it| it.0)
            .filter(|&head| !self.is_taken(head));
        let new = new
            .iter()
            .map(|it| it.0)
            .filter(|&head| self.partner(head).is_none());
        for (old, new) in alike(
            &self.old.unnamed_parents(old)?,
            &self.new.unnamed_parents(new)?,
        ) {
            self.pair(old, new);
        }
        Ok(())
    }

    /// Pairs the descendants of two partners.
    fn bodies(&mut self, old_head: InstId, new_head: InstId) -> Result<()> {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        self.old.rows(old_head, &mut old)?;
        self.new.rows(new_head, &mut new)?;
        let (old, new) = (&old[1..], &new[1..]);
        let encoder = &mut Encoder::default();
        let old_keys = self.old.local_keys(old, encoder);
        let new_keys = self.new.local_keys(new, encoder);
        if old_keys == new_keys {
            self.pair_rows(old, new);
            return Ok(());
        }

        let old_keys = self.old.deepen(old, &old_keys, encoder);
        let new_keys = self.new.deepen(new, &new_keys, encoder);
        for edit in edits(&old_keys, &new_keys) {
            let (old, new) = (&old[edit.old_range()], &new[edit.new_range()]);
            match edit {
                DiffOp::Equal { .. } => self.pair_rows(old, new),
                DiffOp::Replace { .. } => self.pair_by_op(old, new),
                DiffOp::Delete { .. } | DiffOp::Insert { .. } => {}
            }
        }
        Ok(())
    }

    /// Pairs rows whose operands were edited, so that their users' lines stay the same.
    fn pair_by_op(&mut self, old: &[Row<'a>], new: &[Row<'a>]) {
        let ops = |rows: &[Row<'a>]| Vec::from_iter(rows.iter().map(|(inst, _)| inst.op()));
        for edit in edits(&ops(old), &ops(new)) {
            let (old, new) = (&old[edit.old_range()], &new[edit.new_range()]);
            if old.len() == new.len() {
                self.pair_rows(old, new);
            }
        }
    }

    fn pair_rows(&mut self, old: &[Row<'a>], new: &[Row<'a>]) {
        for ((old, _), (new, _)) in old.iter().zip(new) {
            self.pair(old.id(), new.id());
        }
    }
}

/// Pairs the n-th old instruction that has some key with the n-th new one that has it.
fn alike<K: Eq + Hash>(old: &[(InstId, K)], new: &[(InstId, K)]) -> Vec<(InstId, InstId)> {
    let mut waiting: HashMap<&K, VecDeque<InstId>> = HashMap::default();
    for (id, key) in old {
        waiting.entry(key).or_default().push_back(*id);
    }
    let partner = |(id, key): &(InstId, K)| Some((waiting.get_mut(key)?.pop_front()?, *id));
    new.iter().filter_map(partner).collect()
}
