use irpack::Operand::U32;
use irpack::spirv::build::{Id, Ty};
use irpack::spirv::enums::{Capability, Decoration, Dim, MemoryAccess, MemoryModel, StorageClass};
use irpack::spirv::ext::{glsl, opencl_debug_info, shader_debug_info as debug};
use irpack::spirv::{View, op};

use crate::support::{Program, find, first};

/// Asserts that `$query` holds for the first list of ids, and not for the second.
macro_rules! check {
    ($view:ident.$query:ident: [$($yes:expr),*] [$($no:expr),*]) => {
        $(assert!($view.$query(find($view.module(), $yes)), "{}", stringify!($query($yes)));)*
        $(assert!(!$view.$query(find($view.module(), $no)), "{}", stringify!(not $query($no)));)*
    };
}

const GLSL: &str = "GLSL.std.450";
const UNIFORM_CONSTANT: StorageClass = StorageClass::UNIFORM_CONSTANT;

fn image(p: &mut Program, dim: Dim, sampled: u32) -> Ty {
    let mut operands = vec![p.b.type_float(32).into()];
    operands.extend([dim.0, 0, 0, 0, sampled, 0].map(U32));
    p.b.ty(op::TYPE_IMAGE, &operands)
}

fn block(p: &mut Program, decoration: Decoration) -> Ty {
    let float = p.b.type_float(32);
    let block = p.b.distinct_struct(&[float]);
    p.b.decorate(block, decoration, &[]);
    block
}

/// A variable and its type.
fn resource(p: &mut Program, storage: StorageClass, pointee: Ty) -> (Id, Ty) {
    (
        p.b.variable(storage, pointee),
        p.b.type_pointer(storage, pointee),
    )
}

#[test]
fn vulkan_resources_and_read_only_pointers() {
    let mut p = Program::shader();
    let kinds = [
        (Dim(1), 2),
        (Dim(1), 0),
        (Dim(1), 1),
        (Dim::BUFFER, 2),
        (Dim::BUFFER, 1),
    ];
    let images = kinds.map(|(dim, sampled)| image(&mut p, dim, sampled));
    let [storage, unsure, sampled, texels, uniform_texels] =
        images.map(|ty| resource(&mut p, UNIFORM_CONSTANT, ty));
    let many = p.b.type_array(images[0], None);
    let many = resource(&mut p, UNIFORM_CONSTANT, many);
    let private = resource(&mut p, StorageClass::PRIVATE, images[0]);
    let [new, old] = [Decoration::BLOCK, Decoration::BUFFER_BLOCK].map(|it| block(&mut p, it));
    let ssbo = resource(&mut p, StorageClass::STORAGE_BUFFER, new);
    let old_ssbo = resource(&mut p, StorageClass::UNIFORM, old);
    let ubo = resource(&mut p, StorageClass::UNIFORM, new);
    let [push, input, output, frozen] = [
        StorageClass::PUSH_CONSTANT,
        StorageClass::INPUT,
        StorageClass::OUTPUT,
        StorageClass::STORAGE_BUFFER,
    ]
    .map(|storage| p.b.variable(storage, new));
    p.b.decorate(frozen, Decoration::NON_WRITABLE, &[]);
    let copy = p.push(op::COPY_OBJECT, ssbo.1, &[ssbo.0]);
    let module = p.finish();
    let view = View::new(&module).unwrap();

    check!(view.is_storage_image: [storage.1, unsure.1, many.1] [sampled.1, texels.1, private.1, storage.0]);
    check!(view.is_sampled_image: [sampled.1] [storage.1, unsure.1, uniform_texels.1, images[2]]);
    check!(view.is_storage_texel_buffer: [texels.1] [uniform_texels.1, storage.1]);
    check!(view.is_storage_buffer: [ssbo.1, old_ssbo.1] [ubo.1, ssbo.0, new]);
    check!(view.is_storage_buffer_variable: [ssbo.0, old_ssbo.0] [ubo.0, ssbo.1, copy]);
    check!(view.is_uniform_buffer: [ubo.1] [ssbo.1, old_ssbo.1]);
    check!(view.is_read_only_pointer:
        [sampled.0, uniform_texels.0, ubo.0, push, input, frozen]
        [storage.0, texels.0, ssbo.0, old_ssbo.0, output, ubo.1]);
}

#[test]
fn kernels_have_their_own_rules() {
    // `Vector16` declares `Kernel` without naming it.
    for capability in [Capability::KERNEL, Capability::VECTOR16] {
        let mut p = Program::with(capability, MemoryModel::OPEN_CL);
        p.b.capability(Capability::ADDRESSES);
        let float = p.b.type_float(32);
        let constant = p.b.variable(UNIFORM_CONSTANT, float);
        let input = resource(&mut p, StorageClass::INPUT, float);
        let loads = [constant, input.0].map(|it| p.push(op::LOAD, float, &[it]));
        let copy = p.push(op::COPY_OBJECT, input.1, &[input.0]);
        let module = p.finish();
        let view = View::new(&module).unwrap();
        check!(view.is_read_only_pointer: [constant] [input.0]);
        check!(view.is_read_only_load: [loads[0]] [loads[1]]);
        check!(view.is_valid_base_pointer: [copy] [loads[0]]);
        check!(view.is_float_folding_allowed: [] [loads[0]]);
        check!(view.is_safe_to_delete: [] [loads[0]]);
    }
}

#[test]
fn loads_and_their_bases() {
    // `Geometry` declares `Shader` without naming it.
    let mut p = Program::with(Capability::GEOMETRY, MemoryModel::GLSL450);
    let (float, zero) = (p.b.type_float(32), p.b.constant_u32(0));
    let layout = block(&mut p, Decoration::BLOCK);
    let classes = [StorageClass::UNIFORM, StorageClass::STORAGE_BUFFER];
    let [(ubo, chain, fixed), (_, _, changing)] = classes.map(|storage| {
        let (variable, pointer) = (
            p.b.variable(storage, layout),
            p.b.type_pointer(storage, float),
        );
        let chain = p.push(op::ACCESS_CHAIN, pointer, &[variable, zero]);
        let copy = p.push(op::COPY_OBJECT, pointer, &[chain]);
        (variable, chain, p.push(op::LOAD, float, &[copy]))
    });
    let [(combined, sampled), (_, unsure)] = [1, 0].map(|sampled| {
        let image = image(&mut p, Dim(1), sampled);
        let ty = p.b.ty(op::TYPE_SAMPLED_IMAGE, &[image.into()]);
        let variable = p.b.variable(UNIFORM_CONSTANT, ty);
        let combined = p.push(op::LOAD, ty, &[variable]);
        (
            combined,
            p.push(op::IMAGE_SAMPLE_IMPLICIT_LOD, float, &[combined, zero]),
        )
    });
    let circle = p.b.declare();
    p.b.push_as(circle, p.entry, op::COPY_OBJECT, float, &[circle.into()]);
    let module = p.finish();
    let view = View::new(&module).unwrap();

    let base = |id| view.base_address(find(&module, id));
    assert_eq!([base(fixed), base(chain)], [Some(find(&module, ubo)); 2]);
    assert_eq!([base(zero), base(circle)], [None; 2]);
    check!(view.is_read_only_load: [fixed, sampled] [changing, unsure, chain]);
    check!(view.is_valid_base_image: [combined] [fixed, ubo]);
}

#[test]
fn base_pointers_and_opaque_types() {
    for (capability, allowed) in [
        (Capability::SHADER, [false, false]),
        (Capability::VARIABLE_POINTERS_STORAGE_BUFFER, [true, false]),
        (Capability::VARIABLE_POINTERS, [true, true]),
    ] {
        let mut p = Program::shader();
        p.b.capability(capability);
        let (float, two) = (p.b.type_float(32), p.b.constant_u32(2));
        let nulls = [StorageClass::STORAGE_BUFFER, StorageClass::WORKGROUP].map(|storage| {
            let pointer = p.b.type_pointer(storage, float);
            p.b.constant_null(pointer)
        });
        let sampler = p.b.ty(op::TYPE_SAMPLER, &[]);
        let [samplers, floats] = [sampler, float].map(|it| p.b.type_array(it, Some(two)));
        let [holder, plain] = [samplers, floats].map(|it| p.b.type_struct(&[float, it]));
        let open_ended = p.b.type_array(float, None);
        let [(_, to_opaque), (variable, to_plain)] = [holder, plain].map(|ty| {
            let (variable, pointer) = resource(&mut p, UNIFORM_CONSTANT, ty);
            (variable, p.push(op::COPY_OBJECT, pointer, &[variable]))
        });
        let module = p.finish();
        let view = View::new(&module).unwrap();
        assert_eq!(
            nulls.map(|it| view.is_valid_base_pointer(find(&module, it))),
            allowed
        );
        check!(view.is_valid_base_pointer: [variable, to_opaque] [to_plain, two]);
        check!(view.is_opaque_type: [sampler, samplers, holder, open_ended] [float, floats, plain]);
    }
}

#[test]
fn a_deep_and_wide_type_is_walked_once() {
    let mut p = Program::shader();
    let float = p.b.type_float(32);
    let deep = (0..50_000).fold(float, |inner, _| p.b.type_struct(&[inner, inner]));
    let module = p.finish();
    let view = View::new(&module).unwrap();
    check!(view.is_opaque_type: [] [deep]);
}

#[test]
fn what_an_optimizer_may_do() {
    let mut p = Program::shader();
    let (uint, float, bool) = (p.b.type_uint(32), p.b.type_float(32), p.b.type_bool());
    let (one, wide, half) = (
        p.b.constant_u32(1),
        p.b.constant_u64(1),
        p.b.constant_f32(0.5),
    );
    let [uvec, vec] = [uint, float].map(|it| p.b.type_vector(it, 2));
    let [ones, halves] = [uvec, vec].map(|it| p.b.constant_null(it));
    let add = p.push(op::I_ADD, uint, &[one, one]);
    let less = p.push(op::U_LESS_THAN, bool, &[one, one]);
    let wide_less = p.push(op::U_LESS_THAN, bool, &[wide, wide]);
    let xor = p.push(op::BITWISE_XOR, uvec, &[ones, ones]);
    let [fadd, precise] = [(); 2].map(|()| p.push(op::F_ADD, vec, &[halves, halves]));
    p.b.decorate(precise, Decoration::NO_CONTRACTION, &[]);
    let dot = p.push(op::DOT, float, &[halves, halves]);
    let slope = p.push(op::D_PDX, float, &[half]);
    let [plain, shaky] = [(); 2].map(|()| p.b.variable(StorageClass::PRIVATE, float));
    p.b.decorate(shaky, Decoration::VOLATILE, &[]);
    let [load, shaky_load] = [plain, shaky].map(|it| p.push(op::LOAD, float, &[it]));
    let volatile = [plain.into(), U32(MemoryAccess::VOLATILE.0)];
    let volatile = p.b.push(p.entry, op::LOAD, float, &volatile);
    let atomic = p.push(op::ATOMIC_I_INCREMENT, uint, &[plain, one, one]);
    let call = p.push(op::FUNCTION_CALL, p.void, &[p.main.id()]);
    let [sin, length, modf] =
        [glsl::SIN, glsl::LENGTH, glsl::MODF].map(|it| p.ext(GLSL, it, float, &[half]));
    let foreign = p.ext("OpenCL.std", glsl::SIN, float, &[half]);
    let mut controlled = p.b.clone();
    controlled.capability(Capability::DENORM_PRESERVE);
    controlled.push_void(p.entry, op::RETURN, &[]);
    let (module, controlled) = (p.finish(), controlled.finish().unwrap());
    let [view, controlled] = [&module, &controlled].map(|it| View::new(it).unwrap());

    check!(view.is_foldable_scalar: [add, less] [wide_less, xor, fadd, load]);
    check!(view.is_foldable_vector: [xor] [add, fadd]);
    check!(view.is_foldable: [add, less, xor, fadd, dot, sin] [wide_less, load, length, foreign]);
    check!(view.is_float_folding_allowed: [fadd] [precise]);
    check!(controlled.is_float_folding_allowed: [] [fadd]);
    check!(view.is_code_motion_safe: [add, less, dot, load] [slope, atomic, call, sin]);
    check!(view.is_scalarizable: [add, xor, fadd, sin, modf] [dot, load, length, foreign]);
    check!(view.is_safe_to_delete:
        [add, load, slope, sin, one, uint, plain]
        [atomic, call, modf, foreign, volatile, shaky_load]);
}

#[test]
fn debug_instructions_and_hints() {
    let mut p = Program::shader();
    let (void, file, yes) = (p.void, p.b.string("a"), p.b.constant_bool(true));
    let [line, no_line, scope] = [debug::DEBUG_LINE, debug::DEBUG_NO_LINE, debug::DEBUG_SCOPE]
        .map(|it| p.ext("NonSemantic.Shader.DebugInfo.102", it, void, &[]));
    let [cl_scope, cl_module] = [debug::DEBUG_SCOPE, opencl_debug_info::DEBUG_MODULE_INTEL]
        .map(|it| p.ext("OpenCL.DebugInfo.100", it, void, &[]));
    let other = p.ext("NonSemantic.Other", debug::DEBUG_LINE, void, &[]);
    let math = p.ext(GLSL, debug::DEBUG_SCOPE, void, &[]);
    p.b.push_void(p.entry, op::LINE, &[file.into(), U32(1), U32(1)]);
    p.b.push_void(p.entry, op::NO_LINE, &[]);
    for count in [5, 3] {
        let block = p.b.block(&p.main);
        let operands = [yes.into(), block.into(), block.into(), U32(9), U32(1)];
        p.b.push_void(block, op::BRANCH_CONDITIONAL, &operands[..count]);
    }
    let module = p.finish();
    let view = View::new(&module).unwrap();

    check!(view.is_non_semantic: [line, other] [cl_scope, math, file]);
    check!(view.is_line: [line] [no_line, scope, other]);
    check!(view.is_no_line: [no_line] [line, scope]);
    let core = [op::LINE, op::NO_LINE].map(|op| first(&module, op));
    assert_eq!(
        core.map(|it| (view.is_line(it), view.is_no_line(it))),
        [(true, false), (false, true)]
    );

    let opcodes = |id| {
        let id = find(&module, id);
        [
            view.opencl_debug_opcode(id),
            view.shader_debug_opcode(id),
            view.common_debug_opcode(id),
        ]
    };
    assert_eq!(opcodes(scope), [None, Some(23), Some(23)]);
    assert_eq!(opcodes(cl_scope), [Some(23), None, Some(23)]);
    assert_eq!(opcodes(line), [None, Some(103), None]);
    assert_eq!(opcodes(cl_module), [Some(36), None, None]);
    assert_eq!(opcodes(math), [None; 3]);

    let weights = module
        .insts()
        .filter_map(|inst| view.branch_weights(inst.id()));
    assert!(weights.eq([[9, 1]]));
}
