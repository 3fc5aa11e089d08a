use fastrand::Rng;
use irpack::compare::{self, Aspect, Options};
use irpack::ir::{Handle, Loc, RawLoc, Role};
use irpack::{Builder, Dialect, InstId, Module, Op, Operand};

use crate::toy::{parse, same};
use crate::tree;

const ALL: &Options = &Options::DEFAULT;
const CODE: &Options = &Options::IGNORE_DEBUG;

fn place(old: &str, new: &str) -> String {
    let difference = compare::first_difference(&parse(old), &parse(new), ALL);
    difference.unwrap().unwrap().to_string()
}

/// `text`, with an edit to its first top-level instruction.
fn edited(text: &str, edit: impl FnOnce(&mut Builder, Handle)) -> Module {
    let mut builder = Builder::copy_of(&parse(text)).unwrap();
    edit(&mut builder, Handle::of_copied(InstId::new(2).unwrap()));
    builder.finish().unwrap()
}

#[test]
fn look_alike_globals_are_not_the_same_global() {
    let with = |body| format!("a=global; b=global; func 'f {{ {body} }}");
    assert!(!same(
        &parse(&with("sub a b")),
        &parse(&with("sub a a")),
        ALL
    ));
    assert_eq!(
        place(&with("sub a b"), &with("sub a a")),
        "f, instruction 0 (sub): operand 1 differs"
    );
}

#[test]
fn the_edit_is_named_and_not_the_references_that_it_shifts() {
    assert_eq!(
        place(
            "call g; func 'f { add { const 1 } } g=func 'g",
            "call g; func 'f { add { const 2 } } const 0; g=func 'g"
        ),
        "f, instruction 0.0 (const): operand 0 differs"
    );
    assert_eq!(
        place("global", "const"),
        "top-level instruction 0 (global): the opcode differs"
    );
    assert_eq!(
        place("global", "global; global"),
        "module: the number of children differs"
    );
}

#[test]
fn kinds_and_float_bits_count() {
    let operands = [
        Operand::Ref(None),
        Operand::U32(0),
        Operand::Word(0),
        Operand::I64(0),
        Operand::F64(0.0),
        Operand::F64(-0.0),
        Operand::F64(f64::NAN),
        Operand::Str(b""),
        Operand::Blob(b""),
    ];
    let modules = operands.map(|it| edited("const", |b, inst| b.set_operands(inst, &[it])));
    for (i, a) in modules.iter().enumerate() {
        for (j, b) in modules.iter().enumerate() {
            assert_eq!(same(a, b, ALL), i == j);
        }
    }
}

#[test]
fn ids_count_only_beside_unknown_operands() {
    let with_id =
        |text, id: u32| edited(text, |b, inst| b.set_original_id(inst, id.try_into().ok()));
    assert!(same(
        &with_id("global; const 7", 7),
        &with_id("global; const 7", 8),
        ALL
    ));
    assert!(!same(
        &with_id("global; const ?7", 7),
        &with_id("global; const ?7", 8),
        ALL
    ));
    assert!(same(
        &with_id("global; note ?7", 7),
        &with_id("global; note ?7", 8),
        CODE
    ));
}

#[test]
fn debug_information_can_be_ignored() {
    let plain = parse("a=global; func 'f { sub a a }");
    let text = "a=global; func 'f { sub a a }";
    for debug in [
        parse("t=text 'x; a=global; func 'f { note t a { const 1 } sub a a }"),
        edited(text, |builder, inst| builder.set_loc(inst, Some(Loc(0)))),
        edited(text, |builder, inst| builder.set_raw_loc(inst, RawLoc(1))),
        edited(text, |builder, _| builder.attach("map", Role::Debug, [1])),
    ] {
        assert!(!same(&plain, &debug, ALL));
        assert!(same(&plain, &debug, CODE));
    }
}

#[test]
fn debug_instructions_that_code_uses_still_count() {
    assert!(!same(
        &parse("t=text 'x; call t"),
        &parse("t=text 'y; call t"),
        CODE
    ));
    assert!(!same(
        &parse("note { c=const 1 } call c"),
        &parse("note { c=const 2 } call c"),
        CODE
    ));
}

#[test]
fn attachments_count_unless_they_are_encoding() {
    let with = |role, byte| edited("global", |builder, _| builder.attach("x", role, [byte]));
    assert!(same(&with(Role::Encoding, 1), &parse("global"), ALL));
    assert!(!same(&with(Role::Content, 1), &with(Role::Debug, 1), ALL));
    assert!(!same(&with(Role::Content, 1), &parse("global"), CODE));
    let (old, new) = (with(Role::Content, 1), with(Role::Content, 2));
    let diff = compare::diff(&old, &new, ALL).unwrap();
    assert_eq!(diff.first.unwrap().aspect, Aspect::Attachment("x".into()));
    assert_eq!(diff.attachments, ["x"]);
}

#[test]
fn the_dialect_and_its_version_count() {
    let empty = |name, version| Builder::new(Dialect::new(name, version)).finish().unwrap();
    assert!(!same(&empty("a", 1), &empty("a", 2), ALL));
    assert!(!same(&empty("a", 1), &empty("b", 1), ALL));
}

/// The example of `spec/hash.md`, whose bytes are spelled out here as they are there.
#[test]
fn the_hash_is_the_specified_one() {
    let mut builder = Builder::new(Dialect::new("x", 7));
    let ty = builder.add(Builder::ROOT, Op(5), None, &[Operand::Str(b"a")]);
    let value = builder.add(Builder::ROOT, Op(6), Some(ty), &[Operand::I64(-2)]);
    builder.set_loc(value, Some(Loc(9)));
    let hash = compare::hash(&builder.finish().unwrap(), ALL).unwrap();

    let bytes = "01 0100000000000000 78 07000000
                 0000 0100000000 00 01 02000000
                 0500 0100000000 04010000000000000061 00 00
                 0600 0102000000 06feffffffffffffff 00 08 09000000";
    let digits: String = bytes.split_whitespace().collect();
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    let bytes: Vec<_> = (0..digits.len()).step_by(2).map(byte).collect();
    assert_eq!(hash.0, *blake3::hash(&bytes).as_bytes());
}

#[test]
fn verdicts_on_random_mutations_agree_with_a_naive_comparison() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        tree::check_mutations(&tree::random_module(&mut rng), 10, &mut rng);
    }
}
