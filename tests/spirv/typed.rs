//! Typed operands.

use irpack::Op;
use irpack::spirv::enums::{BuiltIn, Decoration, ImageOperands};
use irpack::spirv::{self, ExtSet, TypedOperand as T, TypedOperands, ext, op};

use crate::{binary, string};

/// Checks the operands of `op`, after `%1` a 64-bit signed type, `%2` a value of it and `%3` a set.
fn check(op: Op, words: &[u32], check: impl FnOnce(T<'_>, TypedOperands<'_>)) {
    let import = [vec![3], string("NonSemantic.Shader.DebugInfo.102")].concat();
    let module = spirv::import(&binary(&[
        (op::TYPE_INT, &[1, 64, 1]),
        (op::UNDEF, &[1, 2]),
        (op::EXT_INST_IMPORT, &import),
        (op, words),
    ]))
    .unwrap();
    let insts: Vec<_> = module.stream().collect();
    check(
        T::Id(insts[2].id()),
        TypedOperands::new(&module, insts[4]).unwrap(),
    );
}

#[test]
fn parameters_follow_their_enumerant() {
    check(op::DECORATE, &[2, 11, 0, 9], |id, operands| {
        let [decoration, built_in] =
            [Decoration::BUILT_IN.into(), BuiltIn::POSITION.into()].map(T::Enumerant);
        assert!(operands.eq([id, decoration, built_in, T::Unknown(9)]));
    });
    check(
        op::IMAGE_WRITE,
        &[2, 2, 2, 0b110, 2, 2, 50],
        |id, operands| {
            let mask = T::Enumerant(ImageOperands(0b110).into());
            assert!(operands.eq([id, id, id, mask, id, id, T::UndefinedId(50)]));
        },
    );
}

#[test]
fn switch_cases_take_the_selectors_type() {
    check(op::SWITCH, &[2, 2, !0, !0, 2, 0, 1, 2], |id, operands| {
        let cases = operands.pairs().map(|pair| match pair {
            (T::Number(number), target) if target == id => number.to_string(),
            _ => panic!("{pair:?}"),
        });
        assert_eq!(cases.collect::<Vec<_>>(), ["-1", "4294967296"]);
    });
}

#[test]
fn wrapped_and_extended_instructions_have_their_own_operands() {
    check(op::SPEC_CONSTANT_OP, &[1, 4, 81, 2, 2], |id, operands| {
        assert!(operands.eq([T::Opcode(op::COMPOSITE_EXTRACT), id, T::Integer(2)]));
    });
    let scope = ext::shader_debug_info::DEBUG_SCOPE;
    check(op::EXT_INST, &[1, 4, 3, scope, 2], |id, operands| {
        assert!(
            operands
                .skip(1)
                .eq([T::ExtInst(ExtSet::ShaderDebugInfo, scope), id])
        );
    });
}
