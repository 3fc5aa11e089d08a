//! Comparing, dumping and cutting Slang modules.

use fastrand::Rng;
use irpack::compare::{self, Aspect, Options};
use irpack::ir::Handle;
use irpack::{Builder, ErrorKind, Module, Operand, Source, extract, slang, text};

use crate::common::{corpus_files, read, slang_core};
use crate::toy::{self, same};
use crate::tree;

const ALL: &Options = &Options::DEFAULT;

fn fixture(release: &str) -> Vec<u8> {
    read(format!("tests/fixtures/slang/{release}/scale.slang-module"))
}

fn dump(module: &Module, release: Option<&str>) -> irpack::Result<String> {
    let (mut options, mut out) = (text::Options::default(), Vec::new());
    options.slang_release = release.map(|release| release.parse().unwrap());
    text::dump(module, &mut out, &options)?;
    Ok(String::from_utf8(out).unwrap())
}

/// `file`, with the first occurrence of `old` replaced.
fn patched(mut file: Vec<u8>, old: &[u8], new: &[u8]) -> Module {
    let at = file
        .windows(old.len())
        .position(|bytes| bytes == old)
        .unwrap();
    file[at..at + old.len()].copy_from_slice(new);
    slang::import(&file).unwrap()
}

#[test]
fn a_changed_constant_is_found_in_its_function() {
    let old = slang::import(&fixture("2026.14.1")).unwrap();
    let factor = old
        .insts()
        .find(|inst| inst.operand(0) == Some(Operand::I64(7919)));
    let mut builder = Builder::copy_of(&old).unwrap();
    builder.set_operands(Handle::of_copied(factor.unwrap().id()), &[Operand::I64(13)]);
    let new = builder.finish().unwrap();

    let diff = compare::diff(&old, &new, ALL).unwrap();
    assert!(
        matches!(&diff.changed[..], [change] if change.aliases == [b"scaled"]),
        "{diff}"
    );
    assert!(diff.to_string().contains("_new(13)"), "{diff}");
    assert!(toy::rehashed(&old, &new, ALL).contains(&"scaled".into()));
}

#[test]
fn the_container_s_content_counts() {
    let old = slang::import(&fixture("2026.14.1")).unwrap();
    let new = patched(
        fixture("2026.14.1"),
        b"name\x05\0\0\0scale",
        b"name\x05\0\0\0scalp",
    );
    let first = compare::first_difference(&old, &new, ALL).unwrap().unwrap();
    assert_eq!(first.aspect, Aspect::Attachment("slang".into()));
}

#[test]
fn name_hints_are_debug_information() {
    let mut old = slang::import(&fixture("2026.14.1")).unwrap();
    old.detach("slang.ast");
    let hint = old
        .insts()
        .find(|inst| inst.operand(0) == Some(Operand::Str(b"scaled")));
    let mut builder = Builder::copy_of(&old).unwrap();
    builder.set_operands(
        Handle::of_copied(hint.unwrap().id()),
        &[Operand::Str(b"other")],
    );
    let new = builder.finish().unwrap();
    assert!(!same(&old, &new, ALL));
    assert!(same(&old, &new, &Options::IGNORE_DEBUG));
}

#[test]
fn a_dump_names_opcodes_and_places() {
    let text = dump(&slang::import(&fixture("2026.14.1")).unwrap(), None).unwrap();
    assert!(
        text.contains(" = IntLit 7919 : ") && text.contains("scale.slang:"),
        "{text}"
    );

    let table = slang::import(&fixture("2025.6.3")).unwrap();
    assert!(dump(&table, None).unwrap().contains(" = op"));
    assert!(!dump(&table, Some("2025.6.3")).unwrap().contains(" = op"));
    assert_eq!(
        dump(&table, Some("2024.11")).unwrap_err().kind(),
        ErrorKind::WrongDialect
    );
}

#[test]
fn an_opaque_module_has_a_hash_but_no_text_or_symbols() {
    let later = patched(fixture("2026.14.1"), b"2026.14.1", b"2096.14.1");
    let opaque = patched(
        slang::export(&later).unwrap(),
        b"\x01\0\0\0\0\0\0\0\x0c\0\0\0",
        b"\x09\0\0\0\0\0\0\0\x0c\0\0\0",
    );
    assert!(same(&opaque, &opaque, ALL));
    for error in [
        dump(&opaque, None).unwrap_err(),
        compare::symbol_hashes(&opaque, ALL).unwrap_err(),
        extract::closure(&opaque, &[]).unwrap_err(),
    ] {
        assert!(error.message().contains("Slang version"), "{error}");
    }
}

#[test]
fn a_part_has_no_ast_and_keeps_its_places() {
    let module = slang::import(&fixture("2026.14.1")).unwrap();
    let symbols = compare::symbol_hashes(&module, ALL).unwrap();
    let scale = symbols
        .iter()
        .find(|it| it.symbol.name == b"scaled")
        .unwrap();
    let part = extract::closure(&module, &[scale.symbol.inst]).unwrap();
    assert_eq!(toy::hashes(&part, ALL)["scaled"], scale.hash);
    assert_eq!(part.attachment("slang.ast").unwrap(), None);
    assert!(dump(&part, None).unwrap().contains("scale.slang:"));
}

#[test]
#[ignore = "needs the corpus"]
fn verdicts_on_mutations_of_the_corpus_agree_with_a_naive_comparison() {
    let files = corpus_files("slang", "slang-module");
    let mut rng = Rng::with_seed(4);
    for path in &files {
        let module = slang::import(&read(path)).unwrap();
        tree::check_mutations(&module, 2000usize.div_ceil(files.len()), &mut rng);
    }
}

#[test]
#[ignore = "needs the tools"]
fn symbols_of_the_core_module_keep_their_hashes_when_cut_out() {
    let core = slang::import(&read(slang_core("2026.14.1"))).unwrap();
    let symbols = compare::symbol_hashes(&core, ALL).unwrap();
    let mut rng = Rng::with_seed(5);
    for _ in 0..100 {
        let wanted = rng.choice(&symbols).unwrap();
        let part = extract::closure(&core, &[wanted.symbol.inst]).unwrap();
        let found = compare::symbol_hashes(&part, ALL).unwrap();
        assert!(found.iter().any(|it| it.hash == wanted.hash));
    }
}

/// Checks that a module equals its stripped copy, unless it cannot be stripped.
fn is_stripped_alike(module: &Module) -> bool {
    let Ok(stripped) = slang::strip(module) else {
        return false;
    };
    let stripped = slang::import(&slang::export(&stripped).unwrap()).unwrap();
    let first = compare::first_difference(module, &stripped, &Options::IGNORE_DEBUG);
    assert_eq!(first.unwrap(), None);
    true
}

#[test]
fn stripping_changes_only_debug_information() {
    for release in ["2025.6.3", "2025.11.1", "2026.14.1"] {
        assert!(is_stripped_alike(
            &slang::import(&fixture(release)).unwrap()
        ));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn stripping_the_corpus_changes_only_debug_information() {
    let files = corpus_files("slang", "slang-module").into_iter();
    let modules = files.map(|path| slang::import(&read(path)).unwrap());
    assert!(modules.filter(is_stripped_alike).count() > 100);
}

#[test]
fn an_error_names_the_side_at_fault() {
    let sound = slang::import(&fixture("2026.14.1")).unwrap();
    let mut damaged = sound.clone();
    damaged.attach("slang.dbg", irpack::ir::Role::Debug, &b"?"[..]);
    for (old, new, side) in [(&damaged, &sound, "the old"), (&sound, &damaged, "the new")] {
        let error = compare::diff(old, new, ALL).unwrap_err();
        assert!(error.message().starts_with(side), "{error}");
    }
}
