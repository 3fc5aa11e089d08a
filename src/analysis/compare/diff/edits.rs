//! Aligns two sequences in linear time.

use std::hash::Hash;

use similar::DiffOp;
use similar::algorithms::{Capture, DiffHook, Replace, myers};

/// The most items of each side that one search sees. Its cost for each item grows with the root of
/// this, and a clock would make the result differ from run to run.
const WINDOW: usize = 1 << 15;

/// How to turn `old` into `new`. An insertion longer than the window may not be seen as one.
pub(super) fn edits<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let ends = old.iter().rev().zip(new.iter().rev());
    let suffix = match old.len().max(new.len()) {
        ..=WINDOW => 0,
        _ => ends.take_while(|(old, new)| old == new).count(),
    };
    let (old_end, new_end) = (old.len() - suffix, new.len() - suffix);

    let mut all = Replace::new(Capture::new());
    let (mut old_at, mut new_at) = (0, 0);
    while (old_at, new_at) != (old_end, new_end) {
        let old_window = old_at..old_end.min(old_at + WINDOW);
        let new_window = new_at..new_end.min(new_at + WINDOW);
        let is_last = (old_window.end, new_window.end) == (old_end, new_end);
        let mut found = Capture::new();
        let Ok(()) = myers::diff(&mut found, old, old_window, new, new_window);

        // Near its far edge a window lacks context, so the next one looks there again.
        let mut done = 0;
        for edit in found.ops() {
            if !is_last && done >= WINDOW / 2 && !matches!(edit, DiffOp::Equal { .. }) {
                break;
            }
            let Ok(()) = edit.apply_to_hook(&mut all);
            old_at += edit.old_range().len();
            new_at += edit.new_range().len();
            done += edit.old_range().len().max(edit.new_range().len());
        }
    }
    if suffix > 0 {
        let Ok(()) = all.equal(old_end, new_end, suffix);
    }
    let Ok(()) = all.finish();
    all.into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_edits_are_found_across_windows() {
        let old: Vec<_> = (0..4 * WINDOW).collect();
        let mut new = old.clone();
        new.retain(|item| item % 10_000 != 5);
        new.splice(WINDOW - 50..WINDOW - 50, [usize::MAX; 200]);

        let (mut rebuilt, mut changed) = (Vec::new(), 0);
        for edit in edits(&old, &new) {
            if let DiffOp::Equal { .. } = edit {
                rebuilt.extend_from_slice(&old[edit.old_range()]);
            } else {
                rebuilt.extend_from_slice(&new[edit.new_range()]);
                changed += edit.old_range().len() + edit.new_range().len();
            }
        }
        assert!(rebuilt == new);
        assert_eq!(changed, 14 + 200);
    }
}
