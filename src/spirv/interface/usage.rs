//! Which global variables a function uses, itself or through its calls.

use foldhash::{HashMap, HashSet};

use super::reflect::{Reflector, STEP};
use crate::spirv::{View, op};
use crate::{InstId, Result, Source};

/// For each function seen so far, the functions and global variables that its body refers to.
#[derive(Default)]
pub(super) struct Usage(HashMap<InstId, Vec<InstId>>);

impl Usage {
    /// The functions and global variables that `function` reaches.
    pub fn of(&mut self, reflector: &Reflector<'_>, function: InstId) -> Result<HashSet<InstId>> {
        let (mut reached, mut pending) = (HashSet::default(), vec![function]);
        while let Some(id) = pending.pop() {
            let direct = self
                .0
                .entry(id)
                .or_insert_with(|| direct(reflector.view, id));
            reflector.charge(STEP * direct.len())?;
            pending.extend(direct.iter().filter(|&&target| reached.insert(target)));
        }
        Ok(reached)
    }
}

fn direct(view: &View<'_>, function: InstId) -> Vec<InstId> {
    let body = view.inst(function).children();
    let executed = body.filter(|&id| {
        !view
            .ext_inst(id)
            .is_some_and(|(set, _)| set.is_debug_info())
    });
    let mut targets: Vec<_> = executed
        .flat_map(|id| view.inst(id).references())
        .filter(|&id| view.module().top_level().contains(id))
        .filter(|&id| {
            matches!(
                view.inst(id).op(),
                op::FUNCTION | op::VARIABLE | op::UNTYPED_VARIABLE_KHR
            )
        })
        .collect();
    targets.sort_unstable();
    targets.dedup();
    targets
}
