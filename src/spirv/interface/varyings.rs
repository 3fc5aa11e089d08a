//! Inputs, outputs and built-ins.

use super::reflect::{ITEM, Reflector, Variable};
use super::{BuiltInVariable, EntryPoint, Varying};
use crate::Result;
use crate::spirv::enums::{BuiltIn, Decoration, ExecutionModel, StorageClass};
use crate::spirv::view::{Type, TypeId, TypeList};

impl Reflector<'_> {
    /// Adds an `Input` or `Output` variable to where it belongs in `entry`.
    pub fn add_varying(&self, entry: &mut EntryPoint, variable: Variable) -> Result<()> {
        let view = self.view;
        if self.literal(variable.id, Decoration::BUILT_IN).is_some()
            || view.is_built_in_block(variable.ty)
        {
            return self.add_built_ins(&mut entry.built_ins, variable);
        }
        let ty = match view.ty(variable.ty) {
            Type::Array { element, .. } if self.is_per_vertex(entry.stage, variable, element) => {
                element
            }
            _ => variable.ty,
        };
        let list = match variable.storage {
            StorageClass::INPUT => &mut entry.inputs,
            _ => &mut entry.outputs,
        };
        let whole = Varying {
            name: self.text(self.variable_name(variable.id, ty))?,
            variable: variable.id,
            member: None,
            type_name: self.type_name(Some(ty)),
            location: self.literal(variable.id, Decoration::LOCATION),
            component: self
                .literal(variable.id, Decoration::COMPONENT)
                .unwrap_or(0),
            index: self.literal(variable.id, Decoration::INDEX).unwrap_or(0),
            locations: view.locations(ty),
            components: view.components(ty),
        };
        let is_block = whole.location.is_none() || view.decoration(ty, Decoration::BLOCK).is_some();
        match view.ty(ty) {
            Type::Struct(members) if is_block => self.add_members(list, &whole, ty, members)?,
            _ => list.push(whole),
        }
        Ok(())
    }

    /// A member without a location of its own follows the one before it.
    fn add_members(
        &self,
        list: &mut Vec<Varying>,
        whole: &Varying,
        block: TypeId,
        members: TypeList<'_>,
    ) -> Result<()> {
        let mut next = whole.location;
        for (index, ty) in (0..).zip(members) {
            let location = self
                .member_literal(block, index, Decoration::LOCATION)
                .or(next);
            let locations = ty.and_then(|ty| self.view.locations(ty));
            next = location.and_then(|first| first.checked_add(locations?.try_into().ok()?));
            self.charge(whole.name.len())?;
            let name = self.text(self.view.member_name(block, index))?;
            list.push(Varying {
                name: if name.is_empty() || whole.name.is_empty() {
                    name
                } else {
                    format!("{}.{name}", whole.name)
                },
                variable: whole.variable,
                member: Some(index),
                type_name: self.type_name(ty),
                location,
                component: self
                    .member_literal(block, index, Decoration::COMPONENT)
                    .unwrap_or(0),
                index: whole.index,
                locations,
                components: ty.and_then(|ty| self.view.components(ty)),
            });
        }
        Ok(())
    }

    fn add_built_ins(&self, list: &mut Vec<BuiltInVariable>, variable: Variable) -> Result<()> {
        let mut add = |built_in: Option<u32>, member, offset, components| {
            list.extend(built_in.map(|value| BuiltInVariable {
                built_in: BuiltIn(value),
                storage: variable.storage,
                variable: variable.id,
                member,
                offset,
                components,
            }));
        };
        if let built_in @ Some(_) = self.literal(variable.id, Decoration::BUILT_IN) {
            add(built_in, None, Some(0), self.view.components(variable.ty));
            return Ok(());
        }
        let (block, _) = self.elements(variable.ty)?;
        let Type::Struct(members) = self.view.ty(block) else {
            return Ok(());
        };
        self.charge(ITEM * members.len())?;
        let mut offset = Some(0u64);
        for (index, ty) in (0..).zip(members) {
            let components = ty.and_then(|ty| self.view.components(ty));
            add(
                self.member_literal(block, index, Decoration::BUILT_IN),
                Some(index),
                offset,
                components,
            );
            offset = offset.and_then(|offset| offset.checked_add(components?));
        }
        Ok(())
    }

    /// Whether the outer array of a variable has one `element` for each vertex or primitive.
    fn is_per_vertex(&self, stage: ExecutionModel, variable: Variable, element: TypeId) -> bool {
        let has = |decoration| {
            self.view.decoration(variable.id, decoration).is_some()
                || self
                    .view
                    .member_decoration(element, 0, decoration)
                    .is_some()
        };
        let is_input = variable.storage == StorageClass::INPUT;
        match stage {
            ExecutionModel::TESSELLATION_CONTROL => !has(Decoration::PATCH),
            ExecutionModel::TESSELLATION_EVALUATION => is_input && !has(Decoration::PATCH),
            ExecutionModel::GEOMETRY => is_input,
            ExecutionModel::MESH_NV | ExecutionModel::MESH_EXT => !is_input,
            ExecutionModel::FRAGMENT => has(Decoration::PER_VERTEX_KHR),
            _ => false,
        }
    }
}
