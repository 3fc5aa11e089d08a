//! Structural equality, and the place at which it fails.

use std::fmt;

use super::view::View;
use crate::analysis::text::{Brief, OpName};
use crate::ir::{Inst, InstId, Operand};
use crate::{Dialect, Result};

/// A place at which two modules differ. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What differs.
    pub aspect: Aspect,
    /// The instruction in the old module. For the dialect or an attachment, the root.
    pub old: InstId,
    /// The instruction at the same place in the new module.
    pub new: InstId,
    /// The name of the symbol that the place lies in or describes, if it has one.
    pub symbol: Option<Vec<u8>>,
    /// The way down from the root: at each level, the position among the children that count.
    pub path: Vec<usize>,
    /// The old instruction's opcode, by name if that is known.
    pub op: String,
}

/// What a [`Difference`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aspect {
    /// The old and the new dialect.
    Dialect(Dialect, Dialect),
    /// The opcode.
    Op,
    /// The result type.
    Type,
    /// The operand at this position, which one instruction may lack.
    Operand(usize),
    /// The number of children.
    Children,
    /// The original id, which counts because the module has an operand of unknown kind.
    OriginalId,
    /// The source location.
    Loc,
    /// The attachment with this name, which one module may lack.
    Attachment(String),
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_STEPS: usize = 16;

        match (&self.symbol, self.path.first()) {
            (_, None) => f.write_str("module")?,
            (Some(name), _) => Brief(name).fmt(f)?,
            (None, Some(position)) => write!(f, "top-level instruction {position}")?,
        }
        for (depth, position) in self.path.iter().enumerate().skip(1).take(MAX_STEPS) {
            match depth {
                1 => write!(f, ", instruction {position}")?,
                MAX_STEPS => f.write_str("...")?,
                _ => write!(f, ".{position}")?,
            }
        }
        if !self.path.is_empty() {
            write!(f, " ({})", self.op)?;
        }
        write!(f, ": {}", self.aspect)
    }
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dialect(old, new) => write!(f, "the dialect is {old} in one, {new} in the other"),
            Self::Op => f.write_str("the opcode differs"),
            Self::Type => f.write_str("the result type differs"),
            Self::Operand(position) => write!(f, "operand {position} differs"),
            Self::Children => f.write_str("the number of children differs"),
            Self::OriginalId => f.write_str("the id differs, and an unknown operand may name it"),
            Self::Loc => f.write_str("the source location differs"),
            Self::Attachment(name) => write!(f, "attachment {} differs", Brief(name.as_bytes())),
        }
    }
}

/// What differs, and at which old and new instruction.
type Found = (Aspect, InstId, InstId);

pub(crate) fn first_difference(old: &View<'_>, new: &View<'_>) -> Result<Option<Difference>> {
    let at_root = |aspect| (aspect, InstId::ROOT, InstId::ROOT);
    let dialects = (old.source.dialect(), new.source.dialect());
    let found = if dialects.0 != dialects.1 {
        Some(at_root(Aspect::Dialect(
            dialects.0.clone(),
            dialects.1.clone(),
        )))
    } else if let Some(found) = in_tree(old, new)? {
        Some(found)
    } else {
        let name = differing_attachments(old, new)?.into_iter().next();
        name.map(|name| at_root(Aspect::Attachment(name)))
    };
    found.map(|found| describe(old, found)).transpose()
}

/// The names of the attachments that differ or that one module lacks, sorted.
pub(super) fn differing_attachments(old: &View<'_>, new: &View<'_>) -> Result<Vec<String>> {
    let mut all = old.attachments()?;
    all.extend(new.attachments()?);
    all.sort_by_key(|attachment| attachment.name);
    let by_name = all.chunk_by(|a, b| a.name == b.name);
    let differing = by_name.filter(|both| !matches!(both, [old, new] if old == new));
    Ok(differing.map(|both| both[0].name.to_owned()).collect())
}

/// Walks both trees in step, in preorder.
fn in_tree(old: &View<'_>, new: &View<'_>) -> Result<Option<Found>> {
    // Differences that may only follow from a later one, the least telling last.
    let (mut reference, mut in_tie, mut note) = (None, None, None);
    let mut stack = Vec::new();
    let mut next = Some((InstId::ROOT, InstId::ROOT));
    while let Some((old_id, new_id)) = next.take() {
        let (a, b) = (old.source.inst(old_id)?, new.source.inst(new_id)?);
        let here = |aspect| Some((aspect, old_id, new_id));
        let (content, target) = in_operation(old, a, new, b, |a, b| old.rank(a) == new.rank(b));
        if let Some(aspect) = content {
            return Ok(here(aspect));
        }
        if let Some(aspect) = target {
            let is_tie = stack.len() == 1 && old.semantics.tie(a).is_some();
            let slot = if is_tie { &mut in_tie } else { &mut reference };
            *slot = slot.take().or(here(aspect));
        }
        if note.is_none() && old.original_id(a) != new.original_id(b) {
            note = here(Aspect::OriginalId);
        }
        if note.is_none() && old.locs(old_id)? != new.locs(new_id)? {
            note = here(Aspect::Loc);
        }

        let (a, b) = (a.children(), b.children());
        if !(a.is_empty() && b.is_empty()) {
            stack.push((old_id, new_id, old.among(a), new.among(b)));
        }
        while let (None, Some((old_id, new_id, a, b))) = (next, stack.last_mut()) {
            match (a.next(), b.next()) {
                (Some(a), Some(b)) => next = Some((a, b)),
                (None, None) => drop(stack.pop()),
                _ => return Ok(Some((Aspect::Children, *old_id, *new_id))),
            }
        }
    }
    Ok(reference.or(in_tie).or(note))
}

/// The first difference in content, and the first in what a reference points at.
#[inline]
pub(super) fn in_operation<'a, 'b>(
    old: &View<'a>,
    a: Inst<'a>,
    new: &View<'b>,
    b: Inst<'b>,
    same_target: impl Fn(InstId, InstId) -> bool,
) -> (Option<Aspect>, Option<Aspect>) {
    if a.op() != b.op() {
        return (Some(Aspect::Op), None);
    }
    let same_type = match (a.ty(), b.ty()) {
        (Some(a), Some(b)) => same_target(a, b),
        (a, b) => a == b,
    };
    if same_type && is_plainly_same(a, b, &same_target) {
        return (None, None);
    }
    let mut target = (!same_type).then_some(Aspect::Type);
    let (mut a, mut b) = (old.operands(a), new.operands(b));
    loop {
        match (a.next(), b.next()) {
            (None, None) => return (None, target),
            (Some((position, Operand::Ref(Some(a)))), Some((_, Operand::Ref(Some(b))))) => {
                if !same_target(a, b) {
                    target.get_or_insert(Aspect::Operand(position));
                }
            }
            (Some((_, a)), Some((_, b))) if a == b => {}
            (Some((position, _)), _) | (_, Some((position, _))) => {
                return (Some(Aspect::Operand(position)), target);
            }
        }
    }
}

/// Settles the common case quickly: the same operands, each a single word.
#[inline]
fn is_plainly_same(a: Inst<'_>, b: Inst<'_>, same_target: impl Fn(InstId, InstId) -> bool) -> bool {
    let (Some(a), Some(b)) = (a.plain_operands(), b.plain_operands()) else {
        return false;
    };
    a.len() == b.len()
        && a.zip(b).all(|pair| match pair {
            (Operand::Ref(Some(a)), Operand::Ref(Some(b))) => same_target(a, b),
            (a, b) => a == b,
        })
}

fn describe(view: &View<'_>, (aspect, old, new): Found) -> Result<Difference> {
    let source = view.source;
    let mut path = Vec::new();
    let mut id = old;
    while let Some(parent) = source.parent(id)? {
        let siblings = view.among(source.inst(parent)?.children());
        path.push(siblings.take_while(|&sibling| sibling != id).count());
        id = parent;
    }
    path.reverse();

    let subject = view.subject(source.owner(old)?)?;
    let symbols = view.symbols()?.into_iter();
    let symbol = symbols
        .filter(|it| it.inst == subject)
        .min_by_key(|it| it.kind);
    Ok(Difference {
        aspect,
        old,
        new,
        symbol: symbol.map(|symbol| symbol.name.to_vec()),
        path,
        op: OpName::of(&*view.semantics, source.inst(old)?.op()).to_string(),
    })
}
