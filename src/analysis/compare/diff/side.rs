//! One module of a diff, and digests by which its instructions are recognised in the other.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::Change;
use crate::analysis::compare::graph::{self, Lists};
use crate::analysis::compare::hash::Encoder;
use crate::analysis::compare::view::View;
use crate::analysis::text::{Brief, Preorder};
use crate::lines::LineTable;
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
    pub numbers: Vec<i64>,
    /// The same on both sides, and random, so that no input can aim at a collision.
    hasher: RandomState,
}

impl<'v, 'a> Side<'v, 'a> {
    pub fn new(view: &'v View<'a>, sign: i64, hasher: RandomState) -> Result<Self> {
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
        let inst = self.view.source.inst(head)?;
        if head == InstId::ROOT || inst.children().is_empty() {
            rows.push((inst, 0));
            return Ok(());
        }
        for row in Preorder::new(self.view.source, head)? {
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
    pub fn leftovers(&self, paired: impl Fn(InstId) -> bool) -> Result<Vec<(InstId, i64)>> {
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
    pub fn unnamed_parents(
        &self,
        heads: impl Iterator<Item = InstId>,
    ) -> Result<Vec<(InstId, Op)>> {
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
    pub fn local_keys(&self, rows: &[Row<'a>], encoder: &mut Encoder) -> Vec<i64> {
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
    pub fn deepen(&self, rows: &[Row<'a>], keys: &[i64], encoder: &mut Encoder) -> Vec<i64> {
        let ids = rows.iter().map(|(inst, _)| inst.id());
        let by_id: HashMap<_, _> = ids.zip(keys.iter().copied()).collect();
        let local = |id| by_id.get(&id).copied().unwrap_or_default();
        let key = |(&(inst, _), key): (&Row<'a>, _)| self.key(encoder, inst, key, local);
        rows.iter().zip(keys).map(key).collect()
    }
}
