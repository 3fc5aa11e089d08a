//! The interface of a SPIR-V entry point, as JSON.

use irpack::spirv::interface::{
    Binding, BuiltInVariable, Dimension, EntryPoint, Mode, PushConstants, SpecConstant, Varying,
};
use serde_json::{Value, json};

pub fn entry_point(entry: &EntryPoint) -> Value {
    json!({
        "name": entry.name,
        "stage": entry.stage.to_string(),
        "modes": array(&entry.modes, mode),
        "workgroup_size": entry.workgroup_size.map(|size| array(&size, dimension)),
        "inputs": array(&entry.inputs, varying),
        "outputs": array(&entry.outputs, varying),
        "built_ins": array(&entry.built_ins, built_in),
        "bindings": array(&entry.bindings, binding),
        "push_constants": array(&entry.push_constants, push_constants),
        "spec_constants": array(&entry.spec_constants, spec_constant),
    })
}

fn array<T>(items: &[T], object: impl Fn(&T) -> Value) -> Value {
    items.iter().map(object).collect()
}

fn mode(mode: &Mode) -> Value {
    json!({"mode": mode.mode.to_string(), "parameters": mode.parameters})
}

fn dimension(dimension: &Dimension) -> Value {
    json!({"size": dimension.size, "spec_id": dimension.spec_id})
}

fn varying(varying: &Varying) -> Value {
    json!({
        "name": varying.name,
        "type": varying.type_name,
        "location": varying.location,
        "component": varying.component,
        "index": varying.index,
        "locations": varying.locations,
        "components": varying.components,
    })
}

fn built_in(variable: &BuiltInVariable) -> Value {
    json!({
        "built_in": variable.built_in.to_string(),
        "storage": variable.storage.to_string(),
        "member": variable.member,
        "offset": variable.offset,
        "components": variable.components,
    })
}

fn binding(binding: &Binding) -> Value {
    json!({
        "name": binding.name,
        "set": binding.set,
        "binding": binding.binding,
        "kind": binding.kind.to_string(),
        "count": binding.count,
        "used": binding.is_used,
    })
}

fn push_constants(block: &PushConstants) -> Value {
    let members = array(
        &block.members,
        |member| json!({"name": member.name, "type": member.type_name, "offset": member.offset}),
    );
    json!({"name": block.name, "bytes": block.size, "members": members, "used": block.is_used})
}

fn spec_constant(constant: &SpecConstant) -> Value {
    json!({
        "name": constant.name,
        "spec_id": constant.spec_id,
        "type": constant.type_name,
        "default": constant.default.to_string(),
    })
}
