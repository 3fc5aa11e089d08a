//! What a sound file becomes.

use irpack::ir::Handle;
use irpack::slang::{self, Opcodes, Release};
use irpack::{Builder, Dialect, ErrorKind, Op, Operand, Source, SymbolKind};

use crate::{EMBEDDED, SCALE, find, fixture, position_of, with_factor};

#[test]
fn files_are_regenerated_from_their_instructions() {
    for name in SCALE.iter().chain(&EMBEDDED) {
        let module = slang::import(&fixture(name)).unwrap();
        assert_eq!(module.attachment("slang.patch").unwrap(), None, "{name}");
        assert_eq!(slang::opaque_version(&module).unwrap(), None);
        assert!(slang::export(&module).unwrap() == fixture(name), "{name}");
    }
}

#[test]
fn a_further_ir_module_is_the_last_top_level_instruction() {
    for name in EMBEDDED {
        let module = slang::import(&fixture(name)).unwrap();
        let last = module.at(module.top_level().next_back().unwrap());
        assert_eq!(last.op(), module.root().op());
        assert!(!last.children().is_empty());
    }
}

#[test]
fn edits_reach_the_file() {
    for name in SCALE.iter().chain(&EMBEDDED) {
        let module = slang::import(&fixture(name)).unwrap();
        for as_new_literal in [false, true] {
            let edited = with_factor(&module, -5, as_new_literal);
            let again = slang::import(&slang::export(&edited).unwrap()).unwrap();
            assert_eq!(again.ids().len(), edited.ids().len());
            let mut literals = again.top_level().map(|id| again.at(id).operand(0));
            assert!(
                literals.any(|value| value == Some(Operand::I64(-5))),
                "{name}"
            );
            if SCALE.contains(name) {
                assert_eq!(position_of(&again, "scaled"), "scale.slang:4:12");
            }
        }
    }
}

#[test]
fn table_ir_holds_all_ten_payload_types_and_long_strings() {
    for name in &SCALE[..2] {
        let mut builder = Builder::copy_of(&slang::import(&fixture(name)).unwrap()).unwrap();
        let (root, text) = (Operand::from(Builder::ROOT), vec![0xff; 1_200_000]);
        let payloads: [&[_]; 10] = [
            &[],
            &[Operand::Ref(None)],
            &[root, root],
            &[root, Operand::U32(u32::MAX)],
            &[root, root, root],
            &[Operand::Str(&text)],
            &[Operand::Str(&text[..55_296]), Operand::Str(b"")],
            &[Operand::U32(16_251)],
            &[Operand::F64(-f64::NAN)],
            &[Operand::I64(i64::MIN)],
        ];
        for operands in payloads {
            builder.add(Builder::ROOT, Op(1000), None, operands);
        }
        let edited = builder.finish().unwrap();
        let again = slang::import(&slang::export(&edited).unwrap()).unwrap();
        assert!(again.insts().eq(edited.insts()));
        assert_eq!(
            Opcodes::of(again.dialect()),
            None,
            "no release has such instructions"
        );
    }
}

#[test]
#[ignore = "needs a release build to be quick"]
fn a_million_deep_and_a_million_operands() {
    for name in &SCALE[1..] {
        let mut builder = Builder::copy_of(&slang::import(&fixture(name)).unwrap()).unwrap();
        let nest = |parent, _| builder.add(parent, Op(0), None, &[]);
        let deepest = (0..1_000_000).fold(Builder::ROOT, nest);
        builder.set_operands(deepest, &vec![deepest.into(); 1_000_000]);
        let edited = builder.finish().unwrap();
        let again = slang::import(&slang::export(&edited).unwrap()).unwrap();
        assert_eq!(again.ids().len(), edited.ids().len());
        assert_eq!(again.insts().next_back(), edited.insts().next_back());
    }
}

#[test]
fn export_refuses_what_slang_cannot_hold() {
    for name in SCALE {
        let mut module = slang::import(&fixture(name)).unwrap();
        let mut builder = Builder::copy_of(&module).unwrap();
        let first = Handle::of_copied(module.top_level().next().unwrap());
        builder.set_operands(first, &[Operand::Word(1)]);
        let error = slang::export(&builder.finish().unwrap()).unwrap_err();
        assert!(
            error.message().contains("cannot hold the operands of %2"),
            "{error}"
        );

        module.detach("slang");
        assert!(
            slang::export(&module)
                .unwrap_err()
                .message()
                .contains("no AST")
        );
    }
    let other = Builder::new(Dialect::new("calc", 1)).finish().unwrap();
    assert_eq!(
        slang::export(&other).unwrap_err().kind(),
        ErrorKind::WrongDialect
    );
}

#[test]
fn functions_and_generics_have_both_names() {
    for name in SCALE {
        let module = slang::import(&fixture(name)).unwrap();
        let symbols = module.symbols().unwrap();
        for readable in ["scaled", "first"] {
            let named = symbols
                .iter()
                .find(|symbol| symbol.name == readable.as_bytes())
                .unwrap();
            let mut exports = symbols
                .iter()
                .filter(|symbol| symbol.kind == SymbolKind::Export);
            let mangled = exports
                .find(|symbol| symbol.inst == named.inst)
                .unwrap()
                .name;
            assert!(mangled.starts_with(b"_S5scale") && find(mangled, readable).is_some());
        }
    }
}

#[test]
fn late_table_opcodes_are_named_only_for_a_confirmed_release() {
    let module = slang::import(&fixture(SCALE[1])).unwrap();
    let recognized = Opcodes::of(module.dialect()).unwrap();
    let release: Release = "2025.11.1".parse().unwrap();
    assert_eq!(recognized.release(), Some(release));
    assert_eq!(recognized.name(module.root().op()), Some("Module"));
    assert_eq!(recognized.op("DebugLine"), None);

    let named = Opcodes::of_release(&module, release).unwrap();
    assert_eq!(named.op("DebugLine"), Some(Op(637)));
    assert!(named.is_debug(Op(637)) && !named.is_debug(module.root().op()));
    let error = Opcodes::of_release(&module, "2025.6.3".parse().unwrap()).unwrap_err();
    assert!(
        error.message().contains("not from Slang 2025.6.3"),
        "{error}"
    );
}

#[test]
fn a_release_with_one_more_opcode_is_not_mistaken() {
    let module = slang::import(&fixture(SCALE[1])).unwrap();
    for inserted in [144, 200, 300, 400] {
        let mut builder = Builder::copy_of(&module).unwrap();
        for inst in module.insts().filter(|inst| inst.op().0 >= inserted) {
            let operands: Vec<_> = inst
                .operands()
                .map(|operand| operand.map(Handle::of_copied))
                .collect();
            let (handle, ty) = (
                Handle::of_copied(inst.id()),
                inst.ty().map(Handle::of_copied),
            );
            builder.set(handle, Op(inst.op().0 + 1), ty, &operands);
        }
        let shifted = slang::import(&slang::export(&builder.finish().unwrap()).unwrap()).unwrap();
        assert_eq!(Opcodes::of(shifted.dialect()), None, "{inserted}");
        assert!(slang::strip(&shifted).is_err());
    }
}

#[test]
fn strip_leaves_no_source_text_or_path() {
    for name in SCALE {
        let file = fixture(name);
        let stripped =
            slang::export(&slang::strip(&slang::import(&file).unwrap()).unwrap()).unwrap();
        for private in ["only the source has", "scale.slang", "/shaders/", "Sdeb"] {
            assert!(
                find(&file, private).is_some() && find(&stripped, private).is_none(),
                "{private}"
            );
        }
        let again = slang::import(&stripped).unwrap();
        assert!(again.ids().all(|id| again.loc(id).unwrap().is_none()));
        assert!(slang::export(&slang::strip(&again).unwrap()).unwrap() == stripped);
    }
}

#[test]
fn strip_refuses_to_leave_a_path_in_the_program() {
    let module = slang::import(&fixture(SCALE[2])).unwrap();
    let string = Opcodes::of(module.dialect())
        .unwrap()
        .op("StringLit")
        .unwrap();
    let mut builder = Builder::copy_of(&module).unwrap();
    builder.add(
        Builder::ROOT,
        string,
        None,
        &[Operand::Str(b"failed in scale.slang")],
    );
    let error = slang::strip(&builder.finish().unwrap()).unwrap_err();
    assert!(error.message().contains("scale.slang\""), "{error}");
}
