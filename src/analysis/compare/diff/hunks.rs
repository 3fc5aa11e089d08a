//! Compares the lines of paired symbols, and shows those that differ.

use similar::DiffTag;

use super::pairing::Pairing;
use super::side::{Row, Side};
use super::{Hunk, Line, Sign, edits};
use crate::analysis::compare::graph::Lists;
use crate::analysis::compare::hash::Encoder;
use crate::analysis::compare::view::View;
use crate::analysis::compare::{in_new, in_old};
use crate::analysis::text::{self, Generic};
use crate::semantics::{Labels, Printer};
use crate::{InstId, Result};

/// The unchanged lines on each side of a change.
const CONTEXT: usize = 3;

/// Both modules' top-level instructions, grouped by the symbol that they are or describe. The
/// root's section holds all others.
pub(super) struct Sections<'p, 'a> {
    pairing: &'p Pairing<'p, 'a>,
    old: Lists<InstId>,
    new: Lists<InstId>,
    old_printer: Box<dyn Printer + 'p>,
    new_printer: Box<dyn Printer + 'p>,
}

impl<'p, 'a> Sections<'p, 'a> {
    /// `shared` are the pairs that are a symbol in at least one module.
    pub fn of(
        pairing: &'p Pairing<'p, 'a>,
        shared: impl Iterator<Item = (InstId, InstId)>,
    ) -> Result<Self> {
        let (old, new) = shared.unzip();
        Ok(Self {
            pairing,
            old: group(&pairing.old, old)?,
            new: group(&pairing.new, new)?,
            old_printer: printer(pairing.old.view).map_err(in_old)?,
            new_printer: printer(pairing.new.view).map_err(in_new)?,
        })
    }

    /// What differs between the sections of two partners.
    pub fn hunks(&self, old: InstId, new: InstId) -> Result<Vec<Hunk>> {
        let (old_heads, new_heads) = (&self.old[old.get()], &self.new[new.get()]);
        if self.pairing.keeps_body(new)
            && lines(&self.pairing.old, old_heads, Some(old))?.1
                == lines(&self.pairing.new, new_heads, Some(new))?.1
        {
            return Ok(Vec::new());
        }
        let (old, old_keys) = lines(&self.pairing.old, old_heads, None)?;
        let (new, new_keys) = lines(&self.pairing.new, new_heads, None)?;
        if old_keys == new_keys {
            return Ok(Vec::new());
        }
        let old_labels = |id, text: &mut String| self.old_printer.label(id, text);
        let new_labels = |id, text: &mut String| match self.pairing.partner(id) {
            Some(partner) => old_labels(partner, text),
            None => {
                self.new_printer.label(id, text);
                text.push_str("_new");
            }
        };

        let mut hunks = Vec::new();
        for group in similar::group_diff_ops(edits(&old_keys, &new_keys), CONTEXT) {
            let mut lines = Vec::new();
            for edit in &group {
                let (tag, old_range, new_range) = edit.as_tag_tuple();
                let sign = match tag {
                    DiffTag::Equal => Sign::Context,
                    _ => Sign::Removed,
                };
                for &row in &old[old_range] {
                    lines.push(show(sign, row, &*self.old_printer, &old_labels).map_err(in_old)?);
                }
                for &row in new[new_range].iter().filter(|_| sign != Sign::Context) {
                    lines.push(
                        show(Sign::Added, row, &*self.new_printer, &new_labels).map_err(in_new)?,
                    );
                }
            }
            hunks.push(Hunk {
                old_start: group[0].old_range().start + 1,
                new_start: group[0].new_range().start + 1,
                lines,
            });
        }
        Ok(hunks)
    }
}

fn printer<'p>(view: &'p View<'_>) -> Result<Box<dyn Printer + 'p>> {
    Ok(match view.semantics.printer(view.source)? {
        Some(own) => own,
        None => Box::new(Generic::new(view.source, &*view.semantics, false)?),
    })
}

fn group(side: &Side<'_, '_>, mut shared: Vec<InstId>) -> Result<Lists<InstId>> {
    shared.sort_unstable();
    let mut members = Vec::new();
    for head in side.view.heads() {
        let subject = side.view.subject(head)?;
        let is_symbol = side.name(subject).is_some() || shared.binary_search(&subject).is_ok();
        let section = if is_symbol { subject } else { InstId::ROOT };
        members.push((section.get(), head));
    }
    Ok(Lists::grouped(
        side.view.source.top_level().len() + 2,
        members,
    ))
}

/// The rows of a section, and for each a digest that its partner shares if it has not changed.
fn lines<'a>(
    side: &Side<'_, 'a>,
    heads: &[InstId],
    without_body: Option<InstId>,
) -> Result<(Vec<Row<'a>>, Vec<i64>)> {
    let mut rows = Vec::new();
    for &head in heads {
        if Some(head) == without_body {
            rows.push((side.view.source.inst(head)?, 0));
        } else {
            side.rows(head, &mut rows)?;
        }
    }
    let mut encoder = Encoder::default();
    let mut keys = Vec::with_capacity(rows.len());
    for &(inst, depth) in &rows {
        let own = (depth > 0 || !side.is_tie(inst)).then(|| side.number(inst.id()));
        let extra = (
            own,
            depth,
            side.view.original_id(inst),
            side.place(inst.id())?,
        );
        keys.push(side.key(&mut encoder, inst, extra, |id| side.number(id)));
    }
    Ok((rows, keys))
}

fn show(
    sign: Sign,
    (inst, depth): Row<'_>,
    printer: &dyn Printer,
    labels: Labels<'_>,
) -> Result<Line> {
    let mut text = String::new();
    text::indent(depth, &mut text);
    printer.line(inst, labels, &mut text)?;
    Ok(Line { sign, text })
}
