//! Guesses which old instruction each new one was.
//!
//! A poor guess makes a diff longer, never wrong: lines are compared afterwards.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashMap;
use foldhash::quality::RandomState;
use similar::DiffOp;

use super::edits;
use super::side::{Row, Side};
use crate::analysis::compare::equal;
use crate::analysis::compare::hash::Encoder;
use crate::analysis::compare::view::View;
use crate::analysis::compare::{in_new, in_old};
use crate::analysis::text::Brief;
use crate::ir::InstRange;
use crate::{InstId, Result};

/// Both modules, and which of their instructions are partners.
pub(super) struct Pairing<'v, 'a> {
    pub old: Side<'v, 'a>,
    pub new: Side<'v, 'a>,
    /// By index, whether an old instruction has a partner.
    taken: Vec<bool>,
    /// By index, whether a new top-level instruction is known to have its partner's body.
    same_bodies: Vec<bool>,
}

impl<'v, 'a> Pairing<'v, 'a> {
    pub fn of(old: &'v View<'a>, new: &'v View<'a>) -> Result<Self> {
        let hasher = RandomState::default();
        let mut pairing = Self {
            old: Side::new(old, 1, hasher.clone()).map_err(in_old)?,
            new: Side::new(new, -1, hasher).map_err(in_new)?,
            taken: vec![false; old.table_len()],
            same_bodies: vec![false; new.source.top_level().len() + 2],
        };
        pairing.pair(InstId::ROOT, InstId::ROOT);
        pairing.by_name();
        pairing.by_content()?;
        for head in new.heads() {
            if let Some(partner) = pairing.partner(head)
                && !new.source.body(head)?.is_empty()
            {
                if pairing.has_same_body(partner, head)? {
                    pairing.same_bodies[head.index()] = true;
                    for (old, new) in old.unit(partner)?.zip(new.unit(head)?) {
                        pairing.pair(old, new);
                    }
                } else {
                    pairing.bodies(partner, head)?;
                }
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

    /// Whether no line in the body of the new top-level instruction `head` can differ.
    pub fn keeps_body(&self, head: InstId) -> bool {
        self.same_bodies[head.index()]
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

    /// Most bodies have not changed, and walking them in step is much cheaper than aligning them.
    fn has_same_body(&self, old_head: InstId, new_head: InstId) -> Result<bool> {
        let (old, new) = (self.old.view, self.new.view);
        let (old_body, new_body) = (old.source.body(old_head)?, new.source.body(new_head)?);
        let first = |view: &View<'_>, body: &InstRange| {
            view.among(body.clone())
                .next()
                .map_or(0, |id| view.rank(id))
        };
        let (old_first, new_first) = (first(old, &old_body), first(new, &new_body));
        let same_target = |a, b| match old_body.contains(a) && new_body.contains(b) {
            true => old.rank(a) - old_first == new.rank(b) - new_first,
            false => self.partner(b) == Some(a),
        };
        // While the numbers of children agree, so do the lengths of the bodies.
        for (a, b) in old.unit(old_head)?.zip(new.unit(new_head)?) {
            let (a, b) = (old.source.inst(a)?, new.source.inst(b)?);
            if equal::in_operation(old, a, new, b, same_target) != (None, None)
                || old.among(a.children()).count() != new.among(b.children()).count()
                || old.original_id(a) != new.original_id(b)
                || old.locs(a.id())? != new.locs(b.id())?
            {
                return Ok(false);
            }
        }
        Ok(true)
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
