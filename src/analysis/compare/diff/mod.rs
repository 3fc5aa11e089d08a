//! What changed between two modules, symbol by symbol.
//!
//! Instructions are first paired, and the new module's are shown under the labels of their
//! partners, so that renumbering changes no line. Only the lines of hunks are ever made text.

mod edits;
mod hunks;
mod pairing;
mod side;

use std::fmt;

use similar::DiffOp;

use super::equal::{self, Difference};
use super::view::View;
use crate::analysis::text::Brief;
use crate::{InstId, Result};
use edits::edits;
use hunks::Sections;
use pairing::Pairing;

/// All that changed between two modules. It displays like a unified diff.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff<'a> {
    /// One place at which the modules differ; `None` exactly if they are the same program.
    pub first: Option<Difference>,
    /// The symbols that only the old module has.
    pub removed: Vec<Change<'a>>,
    /// The symbols that only the new module has.
    pub added: Vec<Change<'a>>,
    /// The symbols that changed their place among the symbols.
    pub moved: Vec<Change<'a>>,
    /// The symbols whose own instructions changed, or those that describe them.
    pub changed: Vec<Change<'a>>,
    /// The changes outside symbols: to types, constants and unnamed functions, say.
    pub unnamed: Vec<Hunk>,
    /// The names of the attachments that were removed, added or changed.
    pub attachments: Vec<String>,
}

/// A symbol in a [`Diff`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change<'a> {
    /// Its name, preferring an entry point's, then a link name.
    pub name: &'a [u8],
    /// Its other names.
    pub aliases: Vec<&'a [u8]>,
    /// What changed, for a symbol in [`Diff::changed`].
    pub hunks: Vec<Hunk>,
}

/// Changed lines with their context. Line numbers count a symbol's instructions, from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hunk {
    /// The number of the first line in the old module.
    pub old_start: usize,
    /// The number of the first line in the new module.
    pub new_start: usize,
    /// The lines.
    pub lines: Vec<Line>,
}

/// One instruction in a [`Hunk`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Which module has it.
    pub sign: Sign,
    /// The dialect's text, with control characters escaped. Labels are those of the old module;
    /// one that it lacks ends in `_new`.
    pub text: String,
}

/// Which module has a [`Line`]. It displays as a space, `-` or `+`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Both.
    Context,
    /// Only the old one.
    Removed,
    /// Only the new one.
    Added,
}

impl Diff<'_> {
    /// Whether the modules are the same program.
    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }
}

pub(crate) fn between<'a>(old: &View<'a>, new: &View<'a>) -> Result<Diff<'a>> {
    let mut diff = Diff {
        first: equal::first_difference(old, new)?,
        ..Diff::default()
    };
    if diff.is_empty() || old.source.dialect().name() != new.source.dialect().name() {
        return Ok(diff);
    }
    diff.attachments = equal::differing_attachments(old, new)?;

    let pairing = Pairing::of(old, new)?;
    let Pairing { old, new, .. } = &pairing;
    let mut shared = Vec::new();
    for head in new.view.heads() {
        match (pairing.partner(head), new.change(head)) {
            (Some(partner), change) => {
                let change = change.or_else(|| old.change(partner));
                shared.extend(change.map(|change| (partner, head, change)));
            }
            (None, change) => diff.added.extend(change),
        }
    }
    let unpaired = old.view.heads().filter(|&head| !pairing.is_taken(head));
    diff.removed = unpaired.filter_map(|head| old.change(head)).collect();

    let new_order: Vec<InstId> = shared.iter().map(|&(partner, ..)| partner).collect();
    let mut old_order = new_order.clone();
    old_order.sort_unstable();
    for edit in edits(&old_order, &new_order) {
        if !matches!(edit, DiffOp::Equal { .. }) {
            let moved = shared[edit.new_range()].iter();
            diff.moved.extend(moved.map(|(.., change)| change.clone()));
        }
    }

    let sections = Sections::of(&pairing, shared.iter().map(|&(old, new, _)| (old, new)))?;
    for (old_head, new_head, mut change) in shared {
        change.hunks = sections.hunks(old_head, new_head)?;
        if !change.hunks.is_empty() {
            diff.changed.push(change);
        }
    }
    diff.unnamed = sections.hunks(InstId::ROOT, InstId::ROOT)?;
    Ok(diff)
}

impl fmt::Display for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(first) = &self.first {
            writeln!(f, "first difference: {first}")?;
        }
        let lists = [
            ("removed", &self.removed),
            ("added", &self.added),
            ("moved", &self.moved),
            ("changed", &self.changed),
        ];
        for (verb, changes) in lists {
            for change in changes {
                write!(f, "{verb}: {}", Brief(change.name))?;
                for alias in &change.aliases {
                    write!(f, " ({})", Brief(alias))?;
                }
                writeln!(f)?;
                change.hunks.iter().try_for_each(|hunk| hunk.fmt(f))?;
            }
        }
        if !self.unnamed.is_empty() {
            writeln!(f, "changed outside symbols:")?;
            self.unnamed.iter().try_for_each(|hunk| hunk.fmt(f))?;
        }
        for name in &self.attachments {
            writeln!(f, "attachment differs: {}", Brief(name.as_bytes()))?;
        }
        Ok(())
    }
}

impl fmt::Display for Hunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let without = |sign| self.lines.iter().filter(|line| line.sign != sign).count();
        let (old, new) = (without(Sign::Added), without(Sign::Removed));
        writeln!(
            f,
            "@@ -{},{old} +{},{new} @@",
            self.old_start, self.new_start
        )?;
        for Line { sign, text } in &self.lines {
            writeln!(f, "{sign}{text}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Sign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Context => " ",
            Self::Removed => "-",
            Self::Added => "+",
        })
    }
}
