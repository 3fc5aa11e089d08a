//! Import and export.

use irpack::spirv::{self, ByteOrder, Header, op};
use irpack::{Builder, ErrorKind, InstId, Limits, Module, Operand, Source};

use crate::{SAMPLE, SAMPLE_DEBUG, VARYINGS, binary, common, mutants, string};

#[track_caller]
fn round_trip(bytes: &[u8]) -> Module {
    let module = spirv::import(bytes).unwrap();
    assert!(spirv::export(&module).unwrap() == bytes);
    module
}

/// The kinds of the operands of the last instruction, a letter each.
fn last_kinds(bytes: &[u8]) -> String {
    let letter = |operand| match operand {
        Operand::Ref(_) => 'r',
        Operand::U32(_) => 'u',
        Operand::Str(_) => 's',
        Operand::Word(_) => 'w',
        _ => '?',
    };
    round_trip(bytes)
        .stream()
        .last()
        .unwrap()
        .operands()
        .map(letter)
        .collect()
}

#[test]
fn fixtures_and_their_mutants_come_back() {
    for bytes in [SAMPLE, SAMPLE_DEBUG, VARYINGS] {
        let has_word =
            |inst: irpack::Inst<'_>| inst.operands().any(|o| matches!(o, Operand::Word(_)));
        assert!(!round_trip(bytes).insts().any(has_word));
        for mutant in mutants(bytes, 200) {
            round_trip(&mutant);
        }
    }
}

#[test]
fn big_endian_files_come_back() {
    let mut bytes = SAMPLE.to_vec();
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    let (big, little) = (round_trip(&bytes), round_trip(SAMPLE));
    assert_eq!(Header::of(&big).unwrap().byte_order, ByteOrder::Big);
    assert!(big.insts().skip(1).eq(little.insts().skip(1)));
}

#[test]
fn operands_get_their_kinds() {
    let import = |name: &str| [vec![9], string(name)].concat();
    let after = |set: &str, op, words: &[u32]| {
        last_kinds(&binary(&[
            (op::EXT_INST_IMPORT, &import(set)),
            (op::TYPE_INT, &[1, 64, 0]),
            (op::CONSTANT, &[1, 2, 2, 2]),
            (op::UNDEF, &[1, 3]),
            (op::UNDEF, &[1, 3]),
            (op, words),
        ]))
    };
    assert_eq!(after("", op::SWITCH, &[2, 2, 1, 1, 2]), "rruur");
    assert_eq!(after("", op::SWITCH, &[3, 2, 1, 1, 2]), "wrwww");
    assert_eq!(
        after("", op::SPEC_CONSTANT_OP, &[1, 4, 79, 2, 2, 1, 2]),
        "urruu"
    );
    assert_eq!(after("", op::STORE, &[2, 2, 0b1010, 2, 2]), "rruur");
    assert_eq!(after("", op::STORE, &[2, 2, 1 << 30 | 2, 2, 2]), "rruuw");
    assert_eq!(after("", op::DECORATE, &[2, 77777, 2]), "ruw");
    assert_eq!(after("", op::NAME, &[2, 0x41]), "rs");
    assert_eq!(after("", op::NAME, &[2, 0x4100_0041]), "rw");
    assert_eq!(after("", op::I_ADD, &[2, 4, 2, 2]), "wwww");
    assert_eq!(after("", op::I_ADD, &[1, 0, 2, 2]), "wwww");
    assert_eq!(after("", irpack::Op(65000), &[2]), "w");
    assert_eq!(
        after("OpenCL.std", op::EXT_INST, &[1, 4, 9, 171, 2, 2, 2]),
        "rurru"
    );
    assert_eq!(
        after("NonSemantic.Mine", op::EXT_INST, &[1, 4, 9, 1, 2]),
        "rur"
    );
    assert_eq!(after("Mine", op::EXT_INST, &[1, 4, 9, 1, 2]), "ruw");
}

#[test]
fn imports_equal_what_a_builder_makes() {
    for bytes in [SAMPLE_DEBUG, &binary(&[]), &binary(&[(op::NOP, &[])])] {
        let module = spirv::import(bytes).unwrap();
        let mut builder = Builder::new(spirv::dialect());
        let declared = module.ids().skip(1).map(|_| builder.declare());
        let handles: Vec<_> = [Builder::ROOT].into_iter().chain(declared).collect();
        let handle = |id: InstId| handles[id.index() - 1];
        for inst in module.stream() {
            let operands: Vec<_> = inst.operands().map(|operand| operand.map(handle)).collect();
            let this = handle(inst.id());
            match module.parent(inst.id()).unwrap() {
                Some(parent) => builder.define(
                    this,
                    handle(parent),
                    inst.op(),
                    inst.ty().map(handle),
                    &operands,
                ),
                None => builder.set(Builder::ROOT, inst.op(), None, &operands),
            }
            builder.set_original_id(this, inst.original_id());
        }
        assert_eq!(builder.finish().unwrap(), module);
    }
}

#[test]
fn export_refuses_what_spirv_cannot_hold() {
    let long = vec![Operand::U32(0); 65535];
    let cases: [(&[_], _); 5] = [
        (&[Operand::Ref(None)], "null"),
        (&[Builder::ROOT.into()], "no result id"),
        (&[Operand::Blob(b"")], "blob"),
        (&[Operand::Str(b"a\0")], "NUL"),
        (&long, "65536 words"),
    ];
    for (operands, cause) in cases {
        let mut builder = Builder::new(spirv::dialect());
        builder.set(Builder::ROOT, irpack::Op(0), None, &[Operand::U32(0); 4]);
        builder.add(Builder::ROOT, op::NOP, None, operands);
        let error = spirv::export(&builder.finish().unwrap()).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
    let headless = Builder::new(spirv::dialect()).finish().unwrap();
    assert_eq!(
        spirv::export(&headless).unwrap_err().kind(),
        ErrorKind::Malformed
    );
}

#[test]
fn limits_hold() {
    let mut limits = Limits::default();
    limits.max_instructions = round_trip(SAMPLE).ids().len() as u32;
    spirv::import_with(SAMPLE, &limits).unwrap();
    limits.max_instructions -= 1;
    assert_eq!(
        spirv::import_with(SAMPLE, &limits).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_cut_file_is_refused_or_comes_back() {
    for len in 0..VARYINGS.len() {
        match spirv::import(&VARYINGS[..len]) {
            Ok(module) => assert_eq!(spirv::export(&module).unwrap(), VARYINGS[..len]),
            Err(error) => assert!(error.offset().unwrap() <= len as u64),
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_comes_back() {
    for folder in ["spirv", "spirv-odd"] {
        for path in common::corpus_files(folder, "spv") {
            println!("{}", path.display());
            round_trip(&common::read(&path));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn bad_files_are_refused_with_their_cause() {
    for (name, offset, cause) in [
        ("empty", 0, "empty"),
        ("wrong-magic", 0, "magic number 0x07230204"),
        ("length-not-multiple-of-4", 204, "multiple of 4"),
        ("cut-header", 12, "header is cut short"),
        ("word-count-zero", 176, "word count of 0"),
        ("last-instruction-cut", 176, "past the end"),
        ("assembly-text", 0, "assembly text"),
        ("git-lfs-pointer", 0, "Git LFS"),
    ] {
        let bytes = common::read(common::corpus(&format!("spirv-bad/{name}.spv")));
        let error = spirv::import(&bytes).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
        assert_eq!(error.offset(), Some(offset), "{error}");
    }
}

#[test]
#[ignore = "needs the tools"]
fn the_generated_tables_are_current() {
    let output = tempfile::tempdir().unwrap();
    let grammar = std::path::Path::new(&std::env::var_os("IRPACK_TOOLS").unwrap()).join("grammar");
    let mut generator = std::process::Command::new("python3");
    common::run(
        generator
            .arg("tools/spirv_grammar.py")
            .arg(grammar)
            .arg(output.path()),
    );
    for file in ["enums.rs", "ext.rs", "op.rs", "tables.rs"] {
        let stored = common::read(format!("src/spirv/generated/{file}"));
        assert!(
            common::read(output.path().join(file)) == stored,
            "{file} is stale"
        );
    }
}
