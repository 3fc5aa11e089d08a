//! Small modules to test on.

use irpack::spirv::build::{Block, Builder, Function, Id, Ty};
use irpack::spirv::enums::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel,
};
use irpack::spirv::{self, op};
use irpack::{InstId, Module, Op, Operand};

/// A builder with an entry point `main`, whose one block is still open.
pub struct Program {
    pub b: Builder,
    pub main: Function,
    pub entry: Block,
    pub void: Ty,
}

impl Program {
    pub fn shader() -> Self {
        let mut program = Self::with(Capability::SHADER, MemoryModel::GLSL450);
        let main = program.main.id();
        program
            .b
            .entry_point(ExecutionModel::GL_COMPUTE, main, "main", &[]);
        program
            .b
            .execution_mode(main, ExecutionMode::LOCAL_SIZE, &[1, 1, 1]);
        program
    }

    pub fn with(capability: Capability, memory: MemoryModel) -> Self {
        let mut b = Builder::new(1, 3);
        b.capability(capability);
        b.memory_model(AddressingModel::LOGICAL, memory);
        let void = b.type_void();
        let main = b.function(void, &[], FunctionControl::NONE);
        let entry = b.block(&main);
        Self {
            b,
            main,
            entry,
            void,
        }
    }

    /// Appends an instruction whose operands are all ids.
    pub fn push(&mut self, op: Op, ty: Ty, ids: &[Id]) -> Id {
        let operands: Vec<_> = ids.iter().map(|&id| id.into()).collect();
        self.b.push(self.entry, op, ty, &operands)
    }

    /// Appends an extended instruction.
    pub fn ext(&mut self, set: &str, number: u32, ty: Ty, ids: &[Id]) -> Id {
        let mut operands = vec![self.b.import(set).into(), Operand::U32(number)];
        operands.extend(ids.iter().map(|&id| Operand::from(id)));
        self.b.push(self.entry, op::EXT_INST, ty, &operands)
    }

    pub fn finish(mut self) -> Module {
        self.b.push_void(self.entry, op::RETURN, &[]);
        self.b.finish().unwrap()
    }
}

pub fn try_find(module: &Module, id: impl Into<Id>) -> Option<InstId> {
    let id = Some(id.into().get());
    let mut insts = module.insts();
    insts
        .find(|inst| inst.original_id().map(u32::from) == id)
        .map(|inst| inst.id())
}

/// The instruction that has the result `id`.
pub fn find(module: &Module, id: impl Into<Id>) -> InstId {
    try_find(module, id).unwrap()
}

pub fn first(module: &Module, op: Op) -> InstId {
    module
        .stream()
        .skip(1)
        .find(|inst| inst.op() == op)
        .unwrap()
        .id()
}

pub fn count(module: &Module, op: Op) -> usize {
    module
        .stream()
        .skip(1)
        .filter(|inst| inst.op() == op)
        .count()
}

pub fn ops(module: &Module) -> Vec<Op> {
    module.stream().skip(1).map(|inst| inst.op()).collect()
}

pub fn fixture(name: &str) -> Module {
    spirv::import(&crate::common::read(format!(
        "tests/fixtures/spirv/{name}.spv"
    )))
    .unwrap()
}

pub fn has_text(module: &Module, text: &str) -> bool {
    let bytes = spirv::export(module).unwrap();
    bytes
        .windows(text.len())
        .any(|window| window == text.as_bytes())
}
