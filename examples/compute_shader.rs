//! Builds a compute shader that doubles every float in a buffer.
//!
//! ```text
//! cargo run --example compute_shader -- double.spv
//! ```

use irpack::spirv::build::Builder;
use irpack::spirv::enums::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel,
    FunctionControl, MemoryModel, SelectionControl, StorageClass,
};
use irpack::spirv::{self, op};
use irpack::{Module, Operand};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os()
        .nth(1)
        .ok_or("usage: compute_shader OUT.spv")?;
    Ok(std::fs::write(path, spirv::export(&shader()?)?)?)
}

/// `if (id.x < data.length()) data[id.x] *= 2.0;`
pub fn shader() -> irpack::Result<Module> {
    let mut b = Builder::new(1, 3);
    b.capability(Capability::SHADER);
    b.memory_model(AddressingModel::LOGICAL, MemoryModel::GLSL450);
    let (void, bool) = (b.type_void(), b.type_bool());
    let (uint, float) = (b.type_uint(32), b.type_float(32));

    let uvec3 = b.type_vector(uint, 3);
    let invocation = b.variable(StorageClass::INPUT, uvec3);
    b.decorate(
        invocation,
        Decoration::BUILT_IN,
        &[BuiltIn::GLOBAL_INVOCATION_ID.0],
    );

    let floats = b.distinct_array(float, None);
    b.decorate(floats, Decoration::ARRAY_STRIDE, &[4]);
    let layout = b.distinct_struct(&[floats]);
    b.decorate(layout, Decoration::BLOCK, &[]);
    b.decorate_member(layout, 0, Decoration::OFFSET, &[0]);
    b.member_name(layout, 0, "data");
    let buffer = b.variable(StorageClass::STORAGE_BUFFER, layout);
    b.decorate(buffer, Decoration::DESCRIPTOR_SET, &[0]);
    b.decorate(buffer, Decoration::BINDING, &[0]);

    let main = b.function(void, &[], FunctionControl::NONE);
    let (entry, in_range, done) = (b.block(&main), b.block(&main), b.block(&main));

    let id = b.push(entry, op::LOAD, uvec3, &[invocation.into()]);
    let x = b.push(
        entry,
        op::COMPOSITE_EXTRACT,
        uint,
        &[id.into(), Operand::U32(0)],
    );
    let length = b.push(
        entry,
        op::ARRAY_LENGTH,
        uint,
        &[buffer.into(), Operand::U32(0)],
    );
    let test = b.push(entry, op::U_LESS_THAN, bool, &[x.into(), length.into()]);
    let control = Operand::U32(SelectionControl::NONE.0);
    b.push_void(entry, op::SELECTION_MERGE, &[done.into(), control]);
    let operands = [test.into(), in_range.into(), done.into()];
    b.push_void(entry, op::BRANCH_CONDITIONAL, &operands);

    // Types and constants can come at any time; each finds its section.
    let pointer = b.type_pointer(StorageClass::STORAGE_BUFFER, float);
    let (zero, two) = (b.constant_u32(0), b.constant_f32(2.0));
    let path = [buffer.into(), zero.into(), x.into()];
    let element = b.push(in_range, op::ACCESS_CHAIN, pointer, &path);
    let value = b.push(in_range, op::LOAD, float, &[element.into()]);
    let doubled = b.push(in_range, op::F_MUL, float, &[value.into(), two.into()]);
    b.push_void(in_range, op::STORE, &[element.into(), doubled.into()]);
    b.push_void(in_range, op::BRANCH, &[done.into()]);
    b.push_void(done, op::RETURN, &[]);

    b.entry_point(ExecutionModel::GL_COMPUTE, main.id(), "main", &[invocation]);
    b.execution_mode(main.id(), ExecutionMode::LOCAL_SIZE, &[64, 1, 1]);
    b.finish()
}
