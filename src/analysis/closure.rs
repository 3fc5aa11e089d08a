//! Finds all that some instructions need, and copies it.

use foldhash::HashMap;

use crate::ir::{Builder, InstId, InstRange, Module, Operand, Source};
use crate::semantics::Semantics;
use crate::{Error, ErrorKind, Result};

/// A set of top-level instructions that holds all that its members need.
pub(crate) struct Closure<'a> {
    source: &'a dyn Source,
    /// By index, for the root and the top-level instructions.
    members: Vec<bool>,
    /// A described instruction and one that describes it, sorted. Finding the owner of the former
    /// would read pages that may never be needed.
    ties: Vec<(InstId, InstId)>,
}

impl<'a> Closure<'a> {
    /// The closure of `wanted`, with the ties of the dialect.
    pub fn of(
        source: &'a dyn Source,
        semantics: &dyn Semantics,
        wanted: &[InstId],
    ) -> Result<Self> {
        let mut ties = Vec::new();
        for id in semantics.preamble(source)? {
            let inst = source.inst(id)?;
            if let Some(tie) = semantics.tie(inst) {
                ties.extend(tie.targets(inst).map(|target| (target, id)));
            }
        }
        let mut closure = Self::new(source, ties)?;
        closure.add(wanted.iter().copied())?;
        Ok(closure)
    }

    /// The closure of the root. Whenever the first of a pair in `ties` joins, so does the second.
    pub fn new(source: &'a dyn Source, mut ties: Vec<(InstId, InstId)>) -> Result<Self> {
        ties.sort_unstable();
        let mut closure = Self {
            source,
            members: vec![false; source.top_level().len() + 2],
            ties,
        };
        closure.add([InstId::ROOT])?;
        Ok(closure)
    }

    /// Adds the owners of `wanted`, and all that they need.
    pub fn add(&mut self, wanted: impl IntoIterator<Item = InstId>) -> Result<()> {
        let source = self.source;
        let mut pending: Vec<_> = wanted.into_iter().collect();
        while let Some(id) = pending.pop() {
            let head = source.owner(id)?;
            if std::mem::replace(&mut self.members[head.index()], true) {
                continue;
            }
            let body = source.body(head)?;
            for range in [InstRange::new(head.get(), head.get() + 1), body.clone()] {
                pending.extend(self.tied_to(&range));
                for id in range {
                    let targets = source.inst(id)?.references();
                    pending.extend(targets.filter(|&to| !body.contains(to) && !self.contains(to)));
                }
            }
        }
        Ok(())
    }

    /// Whether `id` is the root or a top-level member.
    pub fn contains(&self, id: InstId) -> bool {
        self.members.get(id.index()) == Some(&true)
    }

    /// The top-level members, in order.
    pub fn members(&self) -> impl Iterator<Item = InstId> {
        self.source.top_level().filter(|&id| self.contains(id))
    }

    /// A module of the members.
    pub fn to_module(&self, semantics: &dyn Semantics) -> Result<Module> {
        let source = self.source;
        let mut builder = Builder::new(source.dialect().clone());
        let mut order = vec![(InstId::ROOT, Builder::ROOT)];
        for head in self.members() {
            order.push((head, builder.add(Builder::ROOT, <_>::default(), None, &[])));
            let mut next = order.len() - 1;
            while let Some(&(parent, handle)) = order.get(next) {
                for child in source.inst(parent)?.children() {
                    order.push((child, builder.add(handle, <_>::default(), None, &[])));
                }
                next += 1;
            }
        }

        let handles: HashMap<_, _> = order.iter().copied().collect();
        for (id, handle) in order {
            let inst = source.inst(id)?;
            if inst.has_word()
                && let Some(position) = inst
                    .operands()
                    .position(|it| matches!(it, Operand::Word(_)))
            {
                let message = format!(
                    "cannot tell what instruction {id} (opcode {}) needs: operand {position} is \
                     of an unknown kind",
                    inst.op().0
                );
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            builder.copy_operation(handle, inst, |target| handles[&target]);
            builder.copy_notes(handle, source, inst)?;
        }
        builder.copy_attachments(source, |attachment| semantics.holds_for_part(attachment))?;
        builder.finish()
    }

    fn tied_to(&self, targets: &InstRange) -> impl Iterator<Item = InstId> {
        let start = self
            .ties
            .partition_point(|(target, _)| target.get() < targets.start);
        let ties = self.ties[start..].iter();
        ties.map_while(|&(target, tied)| targets.contains(target).then_some(tied))
    }
}
