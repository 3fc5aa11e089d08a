//! Larger modules, made by repeating a real one.

use std::num::NonZeroU32;

use irpack::spirv::{Header, op};
use irpack::{Builder, Dialect, InstId, Module, Operand, Source};

use crate::Result;

/// `module` with its code there `times` over. Each copy has strings, and so names, of its own.
pub fn repeated(module: &Module, times: u32) -> Result<Module> {
    let mut builder = Builder::new(module.dialect().clone());
    let (root, mut bound) = (module.root(), 0);
    let mut operands = Vec::from_iter(root.operands().map(|it| it.map(|_| Builder::ROOT)));
    if let Ok(mut header) = Header::of(module) {
        (bound, header.bound) = (header.bound, header.bound * times);
        operands = header.operands().collect();
    }
    builder.set(Builder::ROOT, root.op(), None, &operands);

    let is_copied = copied(module)?;
    let mut handles = vec![vec![Builder::ROOT; InstId::ROOT.index() + 1]; times as usize];
    for id in module.ids().skip(1) {
        let first = builder.declare();
        for (copy, handles) in handles.iter_mut().enumerate() {
            let is_new = copy > 0 && is_copied[module.owner(id)?.index()];
            handles.push(if is_new { builder.declare() } else { first });
        }
    }

    // Each stretch is repeated where it stands, which keeps SPIR-V's sections in order.
    let heads = Vec::from_iter(module.top_level());
    for stretch in heads.chunk_by(|a, b| is_copied[a.index()] == is_copied[b.index()]) {
        for copy in 0..if is_copied[stretch[0].index()] {
            times
        } else {
            1
        } {
            let handle = |id: InstId| handles[copy as usize][id.index()];
            for &head in stretch {
                for id in std::iter::once(head).chain(module.body(head)?) {
                    let inst = module.at(id);
                    let text = inst.operands().find_map(|operand| match operand {
                        Operand::Str(text) if copy > 0 => {
                            Some([text, format!("{copy}'").as_bytes()].concat())
                        }
                        _ => None,
                    });
                    let operands = inst.operands().map(|operand| match (operand, &text) {
                        (Operand::Str(_), Some(text)) => Operand::Str(text),
                        _ => operand.map(handle),
                    });
                    let parent = handle(module.parent(id)?.unwrap_or(InstId::ROOT));
                    let (ty, operands) = (inst.ty().map(handle), Vec::from_iter(operands));
                    builder.define(handle(id), parent, inst.op(), ty, &operands);
                    builder.set_loc(handle(id), module.loc(id)?);
                    let moved = |id: NonZeroU32| id.saturating_add(copy * bound);
                    builder.set_original_id(handle(id), inst.original_id().map(moved));
                }
            }
        }
    }
    Ok(builder.finish()?)
}

/// By index, whether a top-level instruction is repeated: in SPIR-V, only functions with a body,
/// and what names or decorates their parts.
fn copied(module: &Module) -> Result<Vec<bool>> {
    let mut copied = vec![true; module.top_level().len() + 2];
    if module.dialect().name() == Dialect::SPIRV {
        for id in module.top_level() {
            let inst = module.at(id);
            let subject = match (inst.op(), inst.operand(0).and_then(Operand::target)) {
                (op::NAME | op::DECORATE, Some(target)) => module.owner(target)?,
                _ => id,
            };
            copied[id.index()] = (module.body(subject)?).any(|id| module.at(id).op() == op::LABEL);
        }
    }
    Ok(copied)
}
