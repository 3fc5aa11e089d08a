//! Modules of extreme shape, and small files that claim much, through every command.

use irpack::{Builder, Module, Operand, Source, slang};

use crate::inspect::{FUNC, RETURN, calc};
use crate::sandbox::Sandbox;
use crate::usage::READERS;

/// A module of `size` parts, with a symbol `main` and `value` somewhere.
fn shaped(shape: &str, size: usize, value: i64) -> Module {
    let mut builder = calc().builder().unwrap();
    let main = builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(b"main")]);
    let mut last = builder.add(main, RETURN, None, &[]);
    for at in 0..size {
        let name = format!("f{at}");
        let (parent, op, operand) = match shape {
            "deep" => (last, RETURN, last.into()),
            "chain" => (Builder::ROOT, RETURN, last.into()),
            "symbols" => (Builder::ROOT, FUNC, Operand::Str(name.as_bytes())),
            _ => break,
        };
        last = builder.add(parent, op, None, &[operand]);
    }
    let width = if shape == "wide" { size } else { 1 };
    builder.add(main, RETURN, None, &vec![last.into(); width]);
    builder.add(last, RETURN, None, &[Operand::I64(value)]);
    builder.finish().unwrap()
}

/// A SPIR-V module whose entry point has a variable of a type that is nested `size` deep.
fn nested_types(size: u32, value: u32) -> Vec<u8> {
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, size + 20, 0];
    let mut add = |op: u32, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | op);
        words.extend(operands);
    };
    add(17, &[1]); // OpCapability Shader
    add(14, &[0, 1]); // OpMemoryModel
    add(15, &[0, 1, u32::from_le_bytes(*b"main"), 0, 2]); // OpEntryPoint
    add(71, &[2, 30, value]); // OpDecorate Location
    add(19, &[3]); // OpTypeVoid
    add(33, &[4, 3]); // OpTypeFunction
    add(22, &[10, 32]); // OpTypeFloat
    (10..10 + size).for_each(|id| add(30, &[id + 1, id, id])); // OpTypeStruct
    add(32, &[5, 1, 10 + size]); // OpTypePointer
    add(59, &[5, 2, 1]); // OpVariable
    add(54, &[3, 1, 0, 4]); // OpFunction
    add(248, &[6]); // OpLabel
    add(253, &[]); // OpReturn
    add(56, &[]); // OpFunctionEnd
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// A Slang module with a symbol `main`, and `size` that share one huge name.
fn one_huge_name(size: usize, value: i64) -> Module {
    let file = crate::common::read("tests/fixtures/slang/2026.14.1/scale.slang-module");
    let module = slang::import(&file).unwrap();
    let is_name = |id| module.at(id).operand(0) == Some(Operand::Str(b"scaled"));
    let hint = module
        .insts()
        .rfind(|inst| inst.references().any(is_name))
        .unwrap();
    let function = module.at(module.owner(hint.id()).unwrap());
    let literal = module.at(hint.references().last().unwrap());

    let mut builder = Builder::copy_of(&module).unwrap();
    builder.add(
        Builder::ROOT,
        literal.op(),
        None,
        &[Operand::Str(&value.to_le_bytes())],
    );
    let huge = vec![b'x'; size];
    for (name, count) in [(&b"main"[..], 1), (&huge, size)] {
        let name = builder.add(Builder::ROOT, literal.op(), None, &[Operand::Str(name)]);
        for _ in 0..count {
            let function = builder.add(Builder::ROOT, function.op(), None, &[]);
            builder.add(function, hint.op(), None, &[name.into()]);
        }
    }
    builder.finish().unwrap()
}

/// Runs every command on the files `x` and `y`, with a small stack.
fn through_every_command(sandbox: &Sandbox, size: usize) {
    let commands = [
        (0, "encode x -o - --codec lz4"),
        (0, "verify x"),
        (0, "info x --json"),
        (0, "ls x --json"),
        (0, "dump x"),
        (0, "dump x --symbol main"),
        (0, "hash x --symbols"),
        (1, "diff x y"),
        (0, "strip x --renumber -o -"),
        (0, "extract x main -o -"),
    ];
    for (status, command) in commands {
        let script = format!("ulimit -s 512; irpack {command} | wc -c");
        let bytes: usize = sandbox.ends(status, &script).trim().parse().unwrap();
        assert!(bytes < 500 * size, "{command}: {bytes} bytes");
    }
}

fn every_shape(size: usize) {
    let sandbox = Sandbox::empty();
    for shape in ["deep", "chain", "wide", "symbols"] {
        eprintln!("{shape}");
        sandbox.write_module("x", &shaped(shape, size, 1));
        sandbox.write_module("y", &shaped(shape, size, 2));
        through_every_command(&sandbox, size);
    }
    sandbox.write_module("x", &one_huge_name(size, 1));
    sandbox.write_module("y", &one_huge_name(size, 2));
    through_every_command(&sandbox, size);
    sandbox.write("x", nested_types(size as u32, 1));
    sandbox.write("y", nested_types(size as u32, 2));
    through_every_command(&sandbox, size);
    sandbox.ok("irpack encode x -o - | irpack decode - | cmp - x");
}

#[test]
fn thousands_deep_long_and_wide() {
    every_shape(3000);
}

#[test]
#[ignore = "needs a release build"]
fn a_million_deep_long_and_wide() {
    every_shape(1_000_000);
}

#[test]
#[cfg(target_os = "linux")]
fn huge_claims_are_answered_within_a_gibibyte() {
    let sandbox = Sandbox::new();
    let claim = |file: &str, at: usize| {
        let mut bytes = sandbox.read(file);
        bytes[at..at + 4].copy_from_slice(&0xffff_fff0_u32.to_le_bytes());
        bytes
    };
    sandbox.ok("irpack encode a.spv");
    let mut huge_id = nested_types(1, 0);
    huge_id[12..16].fill(0xff);
    let label = huge_id.len() - 12;
    huge_id[label..label + 4].copy_from_slice(&0xffff_fff0_u32.to_le_bytes());
    let files = [
        (0, claim("a.spv", 12)),
        (0, huge_id),
        (2, claim("a.irm", 4)),
        (2, claim("a.irm", 16)),
        (2, claim("s.slang-module", 4)),
    ];
    for (status, bytes) in files {
        sandbox.write("x", bytes);
        for command in READERS {
            let script = format!("ulimit -v 1048576; irpack {}", command.replace('F', "x"));
            let outcome = sandbox.run(&script);
            assert_eq!(outcome.status, status, "{script}: {}", outcome.stderr);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn many_cores_fit_in_a_gibibyte() {
    Sandbox::new().ok("
        ulimit -v 1048576; export RAYON_NUM_THREADS=500
        irpack encode *.spv -o in; irpack pack in -o p.irpk; irpack unpack p.irpk -o out
        irpack verify p.irpk; irpack verify p.irpk out/*; irpack diff p.irpk p.irpk");
}
