use irpack::Operand::{Str, U32};
use irpack::spirv::build::Builder;
use irpack::spirv::enums::{Capability, Decoration, FunctionControl, StorageClass};
use irpack::spirv::{Header, op};

use crate::support::{Program, count, find, ops};

#[test]
fn instructions_find_their_sections() {
    let mut p = Program::shader();
    let float = p.b.type_float(32);
    let one = p.b.constant_f32(1.0);
    let sum = p.push(op::F_ADD, float, &[one, one]);
    p.b.local(p.entry, float);
    p.b.function(p.void, &[], FunctionControl::NONE);
    p.b.decorate(sum, Decoration::NO_CONTRACTION, &[]);
    p.b.global_void(op::MODULE_PROCESSED, &[Str(b"test")]);
    p.b.name(sum, "sum");
    p.b.string("file");
    p.b.import("GLSL.std.450");
    p.b.extension("SPV_KHR_storage_buffer_storage_class");
    p.b.capability(Capability::LINKAGE);
    p.b.capability(Capability::SHADER);
    let module = p.finish();
    #[rustfmt::skip]
    assert_eq!(ops(&module), [
        op::CAPABILITY, op::CAPABILITY, op::EXTENSION, op::EXT_INST_IMPORT, op::MEMORY_MODEL,
        op::ENTRY_POINT, op::EXECUTION_MODE, op::STRING, op::NAME, op::MODULE_PROCESSED,
        op::DECORATE, op::TYPE_VOID, op::TYPE_FUNCTION, op::TYPE_FLOAT, op::CONSTANT,
        op::TYPE_POINTER, op::FUNCTION, op::FUNCTION_END,
        op::FUNCTION, op::LABEL, op::VARIABLE, op::F_ADD, op::RETURN, op::FUNCTION_END,
    ]);
    let results = module.insts().filter_map(|inst| inst.original_id());
    assert_eq!(
        Header::of(&module).unwrap().bound as usize,
        results.count() + 1
    );
}

#[test]
fn equal_types_and_constants_share_an_id() {
    let mut b = Builder::new(1, 6);
    let (float, four) = (b.type_float(32), b.constant_u32(4));
    assert_eq!(b.type_float(32), float);
    assert_ne!(b.type_int(32), b.type_uint(32));
    assert_ne!(b.constant_i32(4), four);
    assert_eq!(b.constant_f32(f32::NAN), b.constant_f32(f32::NAN));
    assert_ne!(b.constant_f32(f32::NAN), b.constant_f32(-f32::NAN));
    assert_ne!(b.constant_f64(0.0), b.constant_f64(-0.0));
    assert_ne!(b.constant_bool(true), b.constant_bool(false));

    let distinct = [
        b.distinct_struct(&[float]),
        b.distinct_array(float, Some(four)),
    ];
    let shared = [b.type_struct(&[float]), b.type_array(float, Some(four))];
    assert_eq!(
        [b.type_struct(&[float]), b.type_array(float, Some(four))],
        shared
    );
    assert!(distinct[0] != shared[0] && distinct[1] != shared[1]);
    assert_ne!(b.distinct_struct(&[float]), distinct[0]);

    let wide = b.constant_u64(1 << 32 | 7);
    let module = b.finish().unwrap();
    assert_eq!(count(&module, op::TYPE_STRUCT), 3);
    assert!(
        module
            .at(find(&module, wide))
            .operands()
            .eq([U32(7), U32(1)])
    );
}

#[test]
fn declared_ids_close_cycles() {
    let mut p = Program::shader();
    let (pointer, class) = (
        p.b.declare_type(),
        U32(StorageClass::PHYSICAL_STORAGE_BUFFER.0),
    );
    p.b.global_void(op::TYPE_FORWARD_POINTER, &[pointer.into(), class]);
    let list = p.b.type_struct(&[pointer]);
    p.b.define(pointer, op::TYPE_POINTER, None, &[class, list.into()]);

    let (uint, next) = (p.b.type_uint(32), p.b.declare());
    let body = p.b.block(&p.main);
    p.b.push_as(next, body, op::UNDEF, uint, &[]);
    p.b.push_void(body, op::BRANCH, &[body.into()]);
    p.b.push(body, op::PHI, uint, &[next.into(), body.into()]);
    let module = p.finish();
    assert!(ops(&module).ends_with(&[op::LABEL, op::PHI, op::UNDEF, op::BRANCH, op::FUNCTION_END]));
    let member = module.at(find(&module, list)).operand(0);
    assert_eq!(member, Some(find(&module, pointer).into()));
}

#[test]
fn misuse_is_reported_at_the_end() {
    type Misuse = fn(&mut Program);
    let cases: [(Misuse, &str); 8] = [
        (|p| _ = p.b.declare(), "never defined"),
        (|p| _ = p.b.block(&p.main), "does not end"),
        (|p| p.b.push_void(p.entry, op::KILL, &[]), "after the end"),
        (
            |p| p.b.define(p.void, op::TYPE_BOOL, None, &[]),
            "defined twice",
        ),
        (|p| p.b.name(p.void, "a\0b"), "NUL"),
        (
            |p| _ = p.b.global(op::CONSTANT_NULL, None, &[]),
            "needs a result type",
        ),
        (|p| p.b.global_void(op::TYPE_BOOL, &[]), "has a result"),
        (|p| _ = p.b.ty(op::STRING, &[]), "is no type"),
    ];
    for (misuse, expected) in cases {
        let mut p = Program::shader();
        misuse(&mut p);
        p.b.push_void(p.entry, op::RETURN, &[]);
        let error = p.b.finish().unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }

    let (other, mut b) = (Program::shader(), Builder::new(1, 0));
    b.push_void(other.entry, op::RETURN, &[]);
    assert!(
        b.finish()
            .unwrap_err()
            .message()
            .contains("another builder")
    );
}
