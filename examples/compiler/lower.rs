//! The back end: one function of the IR to code for the stack machine.

use std::collections::BTreeMap;

use irpack::Operand::{self, I64, Ref, Str, U32};
use irpack::ir::Handle;
use irpack::{Builder, Inst, InstId, Module, Op, Source};

use super::{Result, ir, machine};

/// Reads only `function`, and the names of the functions that it calls.
pub fn lower(source: &dyn Source, function: InstId) -> Result<Module> {
    let (mut params, mut slots) = (0, BTreeMap::new());
    for id in source.inst(function)?.children() {
        if let op @ (ir::PARAM | ir::VAR) = source.inst(id)?.op() {
            params += u32::from(op == ir::PARAM);
            slots.insert(id, slots.len() as u32);
        }
    }
    let code = machine::description().builder()?;
    let mut lowering = Lowering {
        source,
        slots,
        code,
    };
    lowering.emit(
        machine::ENTER,
        &[U32(params), U32(lowering.slots.len() as u32)],
    );
    lowering.block(function)?;
    lowering.emit(machine::PUSH, &[I64(0)]);
    lowering.emit(machine::RETURN, &[]);
    Ok(lowering.code.finish()?)
}

struct Lowering<'a> {
    source: &'a dyn Source,
    slots: BTreeMap<InstId, u32>,
    code: Builder,
}

impl Lowering<'_> {
    /// Values come in the order of their uses, so each is on top of the stack when it is needed.
    fn block(&mut self, parent: InstId) -> Result<()> {
        for id in self.source.inst(parent)?.children() {
            let inst = self.source.inst(id)?;
            match (inst.op(), inst.operand(0)) {
                (ir::PARAM | ir::VAR, _) => {}
                (ir::CONST, Some(I64(value))) => self.emit(machine::PUSH, &[I64(value)]),
                (ir::GET, Some(Ref(Some(it)))) => self.emit(machine::LOAD, &[U32(self.slots[&it])]),
                (ir::SET, Some(Ref(Some(it)))) => {
                    self.emit(machine::STORE, &[U32(self.slots[&it])])
                }
                (ir::BINARY, Some(Str(operator))) => self.emit(machine::APPLY, &[Str(operator)]),
                (ir::CALL, Some(Ref(Some(callee)))) => {
                    let names = self
                        .source
                        .inst(callee)?
                        .operands()
                        .filter_map(Operand::bytes);
                    let mut operands = vec![U32(inst.operands().len() as u32 - 1)];
                    operands.extend(names.map(Str));
                    self.emit(machine::CALL, &operands);
                }
                (ir::RETURN, _) => self.emit(machine::RETURN, &[]),
                (ir::IF | ir::WHILE, _) => self.conditional(inst)?,
                _ => return Err(format!("cannot lower {inst:?}").into()),
            }
        }
        Ok(())
    }

    fn conditional(&mut self, inst: Inst<'_>) -> Result<()> {
        let [condition, body] = inst.children().collect::<Vec<_>>()[..] else {
            return Err(format!("{} needs a condition and a body", inst.id()).into());
        };
        let start = self.code.add(Builder::ROOT, machine::LABEL, None, &[]);
        let end = self.code.declare();
        self.block(condition)?;
        self.emit(machine::UNLESS, &[end.into()]);
        self.block(body)?;
        if inst.op() == ir::WHILE {
            self.emit(machine::JUMP, &[start.into()]);
        }
        self.code
            .define(end, Builder::ROOT, machine::LABEL, None, &[]);
        Ok(())
    }

    fn emit(&mut self, op: Op, operands: &[Operand<'_, Handle>]) {
        self.code.add(Builder::ROOT, op, None, operands);
    }
}
