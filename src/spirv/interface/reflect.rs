//! Gathers each entry point's interface, within a budget of work.

use std::cell::Cell;

use foldhash::{HashMap, HashSet};

use super::usage::Usage;
use super::{Dimension, EntryPoint, Mode, Scalar, SpecConstant};
use crate::spirv::enums::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use crate::spirv::view::{Constant, ConstantId, Type, TypeId};
use crate::spirv::{View, op};
use crate::{Error, ErrorKind, Inst, InstId, Operand, Result};

/// The budget of any module, in bytes produced or looked at.
const FREE_WORK: usize = 64 << 20;
/// What each byte of the module adds to it.
const WORK_PER_BYTE: usize = 16;
/// The cost of one item of the answer, without its name.
pub(super) const ITEM: usize = 128;
/// The cost of following one reference.
pub(super) const STEP: usize = 4;

/// How many levels of nested types a type's name spells out.
const NAMED_LEVELS: u32 = 4;

/// The first version in which an entry point lists all global variables that it uses.
const LISTS_RESOURCES: u32 = 0x0001_0400;

/// A global variable.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub id: InstId,
    pub storage: StorageClass,
    /// The type of what it holds.
    pub ty: TypeId,
}

/// Entry points share functions, variables and types, so a small module could ask for an answer
/// of quadratic size. All work is therefore charged to a budget.
pub(super) struct Reflector<'a> {
    pub view: &'a View<'a>,
    budget: Cell<usize>,
}

/// What all entry points of a module draw on.
#[derive(Default)]
struct Shared<'a> {
    modes: HashMap<InstId, Vec<Inst<'a>>>,
    resources: Vec<Variable>,
    spec_constants: Vec<SpecConstant>,
    workgroup_size: Option<InstId>,
}

pub(super) fn entry_points(view: &View<'_>) -> Result<Vec<EntryPoint>> {
    let earned = view.module().size_in_bytes().saturating_mul(WORK_PER_BYTE);
    let budget = Cell::new(earned.saturating_add(FREE_WORK) / view.most_groups().max(1));
    let reflector = Reflector { view, budget };
    let (shared, mut usage) = (reflector.shared()?, Usage::default());
    let declarations = view.globals().filter(|inst| inst.op() == op::ENTRY_POINT);
    declarations
        .filter_map(|inst| reflector.entry_point(inst, &shared, &mut usage).transpose())
        .collect()
}

impl<'a> Reflector<'a> {
    pub fn charge(&self, work: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(work).ok_or_else(|| {
            let message = "the entry points' interfaces are out of all proportion to the module";
            Error::new(ErrorKind::Limit, message)
        })?;
        self.budget.set(left);
        Ok(())
    }

    /// Copies a name into the answer, and charges for the item that it names.
    pub fn text(&self, name: Option<&[u8]>) -> Result<String> {
        let name = name.unwrap_or_default();
        self.charge(ITEM + name.len())?;
        Ok(String::from_utf8_lossy(name).into_owned())
    }

    /// The name of a variable, or else that of its block.
    pub fn variable_name(&self, variable: InstId, block: TypeId) -> Option<&'a [u8]> {
        let own = self.view.name(variable).filter(|name| !name.is_empty());
        own.or_else(|| self.view.name(block))
    }

    /// The first parameter of a decoration.
    pub fn literal(&self, id: impl Into<InstId>, decoration: Decoration) -> Option<u32> {
        self.view.decoration(id, decoration)?.literal()
    }

    /// The first parameter of a member's decoration.
    pub fn member_literal(&self, ty: TypeId, member: u32, decoration: Decoration) -> Option<u32> {
        self.view
            .member_decoration(ty, member, decoration)?
            .literal()
    }

    /// What is left of `ty` without its outer arrays, and how many of those it holds.
    pub fn elements(&self, mut ty: TypeId) -> Result<(TypeId, Option<u64>)> {
        let mut count = Some(1u64);
        while let Type::Array { element, length } = self.view.ty(ty) {
            self.charge(ITEM)?;
            count = count.and_then(|count| count.checked_mul(self.view.integer(length?)?));
            ty = element;
        }
        Ok((ty, count))
    }

    pub fn type_name(&self, ty: Option<TypeId>) -> String {
        ty.map_or_else(|| "?".into(), |ty| self.spell(ty, NAMED_LEVELS))
    }

    fn spell(&self, ty: TypeId, levels: u32) -> String {
        let part = |part| {
            levels
                .checked_sub(1)
                .map_or_else(|| "...".into(), |left| self.spell(part, left))
        };
        match self.view.ty(ty) {
            Type::Bool => "bool".into(),
            Type::Number(number) => number.to_string(),
            Type::Vector { component, count } => format!("vec{count}<{}>", part(component)),
            Type::Matrix { column, count } => match self.view.ty(column) {
                Type::Vector {
                    component,
                    count: rows,
                } => format!("mat{count}x{rows}<{}>", part(component)),
                _ => "matrix".into(),
            },
            Type::Array { element, length } => match length.and_then(|id| self.view.integer(id)) {
                Some(length) => format!("array<{}, {length}>", part(element)),
                None => format!("array<{}>", part(element)),
            },
            Type::Struct(_) => "struct".into(),
            Type::Pointer { .. } => "pointer".into(),
            _ => "opaque".into(),
        }
    }

    fn shared(&self) -> Result<Shared<'a>> {
        let mut shared = Shared::default();
        for inst in self.view.globals() {
            if let (op::EXECUTION_MODE | op::EXECUTION_MODE_ID, Some(function)) =
                (inst.op(), inst.target(0))
            {
                shared.modes.entry(function).or_default().push(inst);
            } else if let Some(id) = ConstantId::of(inst) {
                shared.spec_constants.extend(self.spec_constant(id)?);
                if self.literal(id, Decoration::BUILT_IN) == Some(BuiltIn::WORKGROUP_SIZE.0) {
                    shared.workgroup_size.get_or_insert(id.into());
                }
            } else if let Some(variable) = self.variable(inst.id()) {
                let is_bound = self.literal(variable.id, Decoration::BINDING).is_some();
                if is_bound || variable.storage == StorageClass::PUSH_CONSTANT {
                    shared.resources.push(variable);
                }
            }
        }
        shared
            .spec_constants
            .sort_by_key(|constant| constant.spec_id);
        Ok(shared)
    }

    fn spec_constant(&self, id: ConstantId) -> Result<Option<SpecConstant>> {
        let (spec_id, default) = match (self.view.spec_id(id), self.view.constant(id)) {
            (Some(spec_id), Constant::Bool(value)) => (spec_id, Scalar::Bool(value)),
            (Some(spec_id), Constant::Number(value)) => (spec_id, Scalar::Number(value)),
            _ => return Ok(None),
        };
        let (name, type_name) = (
            self.text(self.view.name(id))?,
            self.type_name(self.view.result_type(id)),
        );
        Ok(Some(SpecConstant {
            name,
            spec_id,
            type_name,
            default,
        }))
    }

    fn variable(&self, id: InstId) -> Option<Variable> {
        let inst = self.view.inst(id);
        let ty = match inst.op() {
            op::VARIABLE => self.view.pointee(self.view.result_type(id)?)?,
            op::UNTYPED_VARIABLE_KHR => TypeId::of(self.view.inst(inst.target(1)?))?,
            _ => return None,
        };
        let storage = StorageClass(inst.literal(0)?);
        Some(Variable { id, storage, ty })
    }

    fn entry_point(
        &self,
        inst: Inst<'_>,
        shared: &Shared<'_>,
        usage: &mut Usage,
    ) -> Result<Option<EntryPoint>> {
        let (Some(stage), Some(function), Some(name)) =
            (inst.literal(0), inst.target(1), inst.string(2))
        else {
            return Ok(None);
        };
        let stage = ExecutionModel(stage);
        let modes = shared.modes.get(&function).map_or(&[][..], Vec::as_slice);
        let names = shared
            .spec_constants
            .iter()
            .map(|constant| ITEM + constant.name.len());
        self.charge(names.sum())?;
        let mut entry = EntryPoint {
            name: self.text(Some(name))?,
            stage,
            function,
            modes: modes
                .iter()
                .filter_map(|&inst| self.mode(inst).transpose())
                .collect::<Result<_>>()?,
            workgroup_size: self.workgroup_size(stage, shared.workgroup_size, modes),
            inputs: Vec::new(),
            outputs: Vec::new(),
            built_ins: Vec::new(),
            bindings: Vec::new(),
            push_constants: Vec::new(),
            spec_constants: shared.spec_constants.clone(),
        };

        let used = usage.of(self, function)?;
        let lists_resources = self.view.header().version >= LISTS_RESOURCES;
        let mut seen = HashSet::default();
        let listed = inst.operands().skip(3).filter_map(Operand::target);
        for variable in listed
            .filter(|&id| seen.insert(id))
            .filter_map(|id| self.variable(id))
        {
            if matches!(variable.storage, StorageClass::INPUT | StorageClass::OUTPUT) {
                self.add_varying(&mut entry, variable)?;
            } else if lists_resources {
                self.add_resource(&mut entry, variable, used.contains(&variable.id))?;
            }
        }
        if !lists_resources {
            for &variable in &shared.resources {
                self.add_resource(&mut entry, variable, used.contains(&variable.id))?;
            }
        }
        for varyings in [&mut entry.inputs, &mut entry.outputs] {
            varyings.sort_by_key(|varying| (varying.location, varying.index, varying.component));
        }
        entry
            .bindings
            .sort_by_key(|binding| (binding.set, binding.binding));
        Ok(Some(entry))
    }

    fn mode(&self, inst: Inst<'_>) -> Result<Option<Mode>> {
        self.charge(ITEM * inst.operands().len())?;
        let parameters = inst.operands().skip(2).map(|operand| match operand {
            Operand::U32(word) | Operand::Word(word) => Some(word.into()),
            operand => self.view.integer(operand.target()?),
        });
        Ok(inst.literal(1).map(|mode| Mode {
            mode: ExecutionMode(mode),
            parameters: parameters.collect(),
        }))
    }

    fn workgroup_size(
        &self,
        stage: ExecutionModel,
        built_in: Option<InstId>,
        modes: &[Inst<'_>],
    ) -> Option<[Dimension; 3]> {
        use ExecutionModel as Stage;
        let has_workgroups = matches!(
            stage,
            Stage::GL_COMPUTE
                | Stage::KERNEL
                | Stage::TASK_NV
                | Stage::MESH_NV
                | Stage::TASK_EXT
                | Stage::MESH_EXT
        );
        let is_size = |inst: &&Inst<'_>| {
            let mode = inst.literal(1).map(ExecutionMode);
            matches!(
                mode,
                Some(ExecutionMode::LOCAL_SIZE | ExecutionMode::LOCAL_SIZE_ID)
            )
        };
        let (inst, first) = match built_in.filter(|_| has_workgroups) {
            Some(constant) => (self.view.inst(constant), 0),
            None => (*modes.iter().find(is_size)?, 2),
        };
        Some(std::array::from_fn(|axis| {
            let id = inst
                .target(first + axis)
                .filter(|_| inst.op() != op::SPEC_CONSTANT_OP);
            let literal = inst
                .literal(first + axis)
                .filter(|_| inst.op() == op::EXECUTION_MODE);
            Dimension {
                size: literal.map(u64::from).or_else(|| self.view.integer(id?)),
                spec_id: id.and_then(|id| self.view.spec_id(id)),
            }
        }))
    }
}
