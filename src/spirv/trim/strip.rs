//! Removes what does not affect how a module runs.

use std::num::NonZeroU32;

use foldhash::HashMap;

use super::needs::Needs;
use super::{refuse, unexplained};
use crate::ir::Role;
use crate::spirv::enums::Decoration;
use crate::spirv::export::encode_as;
use crate::spirv::output::{Output, describe};
use crate::spirv::{ExtSet, Header, op};
use crate::{Error, ErrorKind, Inst, InstId, Module, Result, Source};

/// What becomes of the result ids that remain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ids {
    /// They and the bound stay as they are.
    #[default]
    Keep,
    /// They count from 1 in the order of their definitions, so the bound is as low as it can be.
    Renumber,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Removed,
    /// Removed, unless a kept instruction turns out to refer to it.
    Unused,
}

/// A module without debug and non-semantic data.
///
/// Source text, names, lines, debug information, non-semantic instructions and HLSL's reflection
/// decorations go, and with them the strings, constants and extensions that only they used.
/// `debugPrintf` and `debugBreak` are behaviour, and stay. So do the names of entry points and of
/// linked symbols.
///
/// # Errors
///
/// Fails if an unexplained word equals a removed id or, with [`Ids::Renumber`], if any remains.
pub fn strip(module: &Module, ids: Ids) -> Result<Module> {
    let mut header = Header::of(module)?;
    let fates = fates(module, ids)?;
    let kept = || {
        let all = module.stream_ranges().flatten().skip(1);
        all.filter(|id| fates[id.index()] == Fate::Kept)
            .map(|id| module.at(id))
    };

    let (mut results, mut count) = (vec![None; fates.len()], 0);
    kept().for_each(|inst| {
        count += u32::from(inst.original_id().is_some());
        results[inst.id().index()] = match ids {
            Ids::Keep => inst.original_id(),
            Ids::Renumber => inst.original_id().and(NonZeroU32::new(count)),
        };
    });
    if ids == Ids::Renumber {
        header.bound = count + 1;
    }

    let mut output = Output::with_capacity(module.size_in_bytes() / 4);
    let result = |id: InstId| results[id.index()].map(NonZeroU32::get);
    for inst in kept() {
        let id_of = |id| result(id).ok_or_else(|| lost(inst, module.at(id)));
        encode_as(inst, result(inst.id()), id_of, &mut output.words)?;
    }
    output.finish_from(header, module, |attachment| attachment.role != Role::Debug)
}

/// The fate of each instruction, by index.
fn fates(module: &Module, ids: Ids) -> Result<Vec<Fate>> {
    let mut fates = vec![Fate::Kept; module.ids().len() + 1];
    for inst in module.insts() {
        let fate = fate(module, inst)?;
        if fate == Fate::Kept {
            continue;
        }
        fates[inst.id().index()] = fate;
        // Debug information has its line numbers in constants.
        let targets = inst.references().filter(|_| inst.ty().is_some());
        for id in targets.filter(|&id| module.at(id).op() == op::CONSTANT) {
            fates[id.index()] = Fate::Unused;
        }
    }

    let (mut words, mut needs) = (Vec::new(), Needs::default());
    let any_unused = fates.contains(&Fate::Unused);
    for inst in module.insts() {
        let annotates_removed =
            || inst.target(0).map(|id| fates[id.index()]) == Some(Fate::Removed);
        if inst.op() == op::DECORATE && annotates_removed() {
            fates[inst.id().index()] = Fate::Removed;
        }
        if fates[inst.id().index()] != Fate::Kept {
            continue;
        }
        if any_unused {
            for id in inst.references() {
                if fates[id.index()] == Fate::Unused {
                    fates[id.index()] = Fate::Kept;
                }
            }
        }
        if inst.has_word() {
            words.extend(unexplained(inst).map(|word| (inst.id(), word)));
        }
        needs.note(inst);
    }
    check_words(module, ids, &words, &mut fates)?;

    for inst in module.top_level().map(|id| module.at(id)) {
        if inst.op() == op::EXTENSION && !needs.extension(inst) {
            fates[inst.id().index()] = Fate::Removed;
        }
    }
    Ok(fates)
}

/// The fate of `inst`, as far as it does not depend on others.
#[inline]
fn fate(module: &Module, inst: Inst<'_>) -> Result<Fate> {
    let is_inert = |set: ExtSet| {
        let is_behaviour = matches!(set, ExtSet::DebugPrintf | ExtSet::DebugBreak);
        set.is_debug_info() || set.is_non_semantic() && !is_behaviour
    };
    let is_reflection = |position| {
        matches!(
            inst.literal(position).map(Decoration),
            Some(
                Decoration::USER_SEMANTIC
                    | Decoration::USER_TYPE_GOOGLE
                    | Decoration::COUNTER_BUFFER
            )
        )
    };
    let is_removed = match inst.op() {
        op::STRING => return Ok(Fate::Unused),
        op::SOURCE
        | op::SOURCE_CONTINUED
        | op::SOURCE_EXTENSION
        | op::NAME
        | op::MEMBER_NAME
        | op::LINE
        | op::NO_LINE
        | op::MODULE_PROCESSED => true,
        op::DECORATE | op::DECORATE_ID | op::DECORATE_STRING => is_reflection(1),
        op::MEMBER_DECORATE | op::MEMBER_DECORATE_STRING => is_reflection(2),
        op::EXT_INST_IMPORT => inst.string(0).map(ExtSet::from_name).is_some_and(is_inert),
        _ => ExtSet::of(module, inst)?.is_some_and(|(set, _)| is_inert(set)),
    };
    Ok(if is_removed {
        Fate::Removed
    } else {
        Fate::Kept
    })
}

/// Fails if one of the unexplained `words` that remain could be an id that goes or changes.
fn check_words(
    module: &Module,
    ids: Ids,
    words: &[(InstId, u32)],
    fates: &mut [Fate],
) -> Result<()> {
    let Some(&(user, word)) = words.first() else {
        return Ok(());
    };
    if ids == Ids::Renumber {
        return refuse("renumber", module, module.at(user), word);
    }
    let users: HashMap<_, _> = words.iter().map(|&(user, word)| (word, user)).collect();
    for inst in module.insts() {
        let fate = &mut fates[inst.id().index()];
        let found = inst
            .original_id()
            .and_then(|id| users.get_key_value(&id.get()));
        match found {
            Some(_) if inst.op() == op::CONSTANT => *fate = Fate::Kept,
            Some((&word, &user)) if *fate != Fate::Kept => {
                return refuse("strip", module, module.at(user), word);
            }
            _ => {}
        }
    }
    Ok(())
}

#[cold]
fn lost(user: Inst<'_>, target: Inst<'_>) -> Error {
    let [user, target] = [user, target].map(|inst| describe(inst.op(), inst.original_id()));
    let message = format!("cannot strip safely: {user} refers to {target}, which would be gone");
    Error::new(ErrorKind::Unsupported, message)
}
