//! Assembly text, checked against `spirv-as`.

use std::path::Path;

use irpack::spirv::{self, op};
use irpack::text::{self, Options};
use irpack::{InstId, Op, Source};

use crate::{SAMPLE, SAMPLE_DEBUG, binary, common, mutants, string};

fn assembly(bytes: &[u8], set: impl FnOnce(&mut Options)) -> Vec<u8> {
    let (mut options, mut text) = (Options::default(), Vec::new());
    options.exact_strings = true;
    set(&mut options);
    text::dump(&spirv::import(bytes).unwrap(), &mut text, &options).unwrap();
    text
}

fn last_line(insts: &[(Op, &[u32])]) -> String {
    let module = spirv::import(&binary(insts)).unwrap();
    spirv::display_inst(&module, module.stream().last().unwrap())
        .unwrap()
        .to_string()
}

/// What `spirv-as` makes of `text`, without the header.
fn assemble(text: &[u8], folder: &Path) -> Vec<u8> {
    let input = folder.join("input.spvasm");
    std::fs::write(&input, text).unwrap();
    let mut command = common::tool("spirv-as");
    common::run(
        command
            .arg("--preserve-numeric-ids")
            .arg(input)
            .args(["-o", "-"]),
    )
    .split_off(20)
}

#[test]
fn numbers_show_as_their_type_says() {
    let constant = |op, ty: &[u32], words: &[u32]| {
        let line = last_line(&[
            (op, &[&[1], ty].concat()),
            (op::CONSTANT, &[&[1, 2], words].concat()),
        ]);
        line.strip_prefix("%2 = OpConstant %1 ").unwrap().to_owned()
    };
    assert_eq!(constant(op::TYPE_INT, &[16, 1], &[u32::MAX]), "-1");
    assert_eq!(constant(op::TYPE_INT, &[16, 1], &[0xffff]), "!65535");
    assert_eq!(constant(op::TYPE_INT, &[64, 0], &[0, 1]), "4294967296");
    assert_eq!(constant(op::TYPE_FLOAT, &[32], &[0.1f32.to_bits()]), "0.1");
    assert_eq!(
        constant(op::TYPE_FLOAT, &[32], &[0xffc0_0001]),
        "-0x1.800002p+128"
    );
    assert_eq!(constant(op::TYPE_FLOAT, &[32], &[1]), "0x1p-149");
    assert_eq!(constant(op::TYPE_FLOAT, &[16], &[0x3e00]), "0x1.8p+0");
}

#[test]
fn unknown_values_show_as_numbers() {
    assert_eq!(last_line(&[(Op(65000), &[7])]), "OpUnknown(65000, 2) !7");
    assert_eq!(
        last_line(&[(op::DECORATE, &[5, 77777, 1])]),
        "OpDecorate %5 !77777 !1"
    );
}

#[test]
fn strings_are_exact_unless_escaped() {
    let bytes = binary(&[(op::SOURCE_EXTENSION, &string("a\"\\\x1b\n"))]);
    assert!(assembly(&bytes, |_| {}).ends_with(b"\"a\\\"\\\\\x1b\n\"\n"));
    assert!(assembly(&bytes, |o| o.exact_strings = false).ends_with(b"\"a\\\"\\\\\\u{1b}\\n\"\n"));
}

#[test]
fn colour_is_only_added_on_request() {
    assert!(!assembly(SAMPLE, |_| {}).contains(&0x1b));
    assert!(assembly(SAMPLE, |o| o.color = true).contains(&0x1b));
}

#[test]
fn names_are_unique_and_never_numbers() {
    let name = |id, name: &str| [vec![id], string(name)].concat();
    let bytes = binary(&[
        (op::NAME, &name(1, "a b")),
        (op::NAME, &name(2, "a_b_0")),
        (op::NAME, &name(3, "a.b")),
        (op::NAME, &name(4, "7")),
        (op::TYPE_BOOL, &[1]),
        (op::TYPE_BOOL, &[2]),
        (op::TYPE_BOOL, &[3]),
        (op::TYPE_BOOL, &[4]),
        (op::TYPE_STRUCT, &[5, 1, 2, 3, 4]),
    ]);
    assert!(assembly(&bytes, |_| {}).ends_with(b"OpTypeStruct %a_b %a_b_0 %a_b_1 %_7\n"));
}

#[test]
fn nested_types_give_text_in_proportion() {
    let pointers: Vec<_> = (1..20_000).map(|id| [id + 1, 7, id]).collect();
    let mut insts = vec![(op::TYPE_BOOL, &[1][..])];
    insts.extend(pointers.iter().map(|words| (op::TYPE_POINTER, &words[..])));
    assert!(assembly(&binary(&insts), |_| {}).len() < 400 * insts.len());
}

#[test]
fn a_part_reads_as_in_the_whole() {
    let module = spirv::import(SAMPLE).unwrap();
    let (function, options) = (module.top_level().next_back().unwrap(), Options::default());
    let mut part = Vec::new();
    text::dump_insts(&module, &[function], &mut part, &options).unwrap();
    assert!(part.trim_ascii_start().starts_with(b"%splat"));
    assert!(assembly(SAMPLE, |_| {}).ends_with(&part));
    assert!(text::dump_insts(&module, &[InstId::ROOT], &mut part, &options).is_err());
}

#[test]
fn each_instruction_of_a_mutant_is_one_safe_line() {
    for bytes in mutants(SAMPLE_DEBUG, 100) {
        let text = String::from_utf8(assembly(&bytes, |o| o.exact_strings = false)).unwrap();
        assert_eq!(
            text.lines().count(),
            spirv::import(&bytes).unwrap().ids().len() + 4
        );
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn the_corpus_assembles_to_its_own_words() {
    let folder = tempfile::tempdir().unwrap();
    for (index, path) in common::corpus_files("spirv", "spv").iter().enumerate() {
        let (bytes, path) = (common::read(path), path.display());
        let raw = assemble(&assembly(&bytes, |o| o.raw_ids = true), folder.path());
        assert!(raw == bytes[20..], "{path}");
        if index % 8 == 0 {
            let named = assemble(&assembly(&bytes, |_| {}), folder.path());
            let shapes = |words: &[u8]| {
                let module = spirv::import(&[&bytes[..20], words].concat()).unwrap();
                module
                    .insts()
                    .map(|inst| format!("{inst:?}"))
                    .collect::<Vec<_>>()
            };
            assert!(shapes(&named) == shapes(&raw), "{path}");
        }
    }
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn odd_files_assemble_to_their_own_words() {
    let folder = tempfile::tempdir().unwrap();
    // `spirv-as` writes only little-endian files, and refuses the instructions that make these odd.
    let impossible = [
        "big-endian",
        "id-defined-twice",
        "string-without-terminator",
        "unknown-ext-inst-set",
    ];
    for path in common::corpus_files("spirv-odd", "spv") {
        if !impossible
            .iter()
            .any(|name| path.file_stem().unwrap() == *name)
        {
            println!("{}", path.display());
            let bytes = common::read(&path);
            let words = assemble(&assembly(&bytes, |o| o.raw_ids = true), folder.path());
            assert!(words == bytes[20..]);
        }
    }
}
