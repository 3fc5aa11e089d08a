//! Lines and scopes, checked against a plain reading of the written module.

use irpack::Operand::U32;
use irpack::spirv::edit::{Editor, Node, Scope};
use irpack::spirv::ext::shader_debug_info as debug;
use irpack::spirv::query::ends_block;
use irpack::spirv::{self, View, op};
use irpack::{Module, Op};

use crate::support::{Program, count, find, fixture};

const SET: &str = "NonSemantic.Shader.DebugInfo.100";

/// An instruction's words, with the operands of its `OpLine`, `DebugLine` and `DebugScope`.
#[derive(Debug, PartialEq)]
struct Described {
    op: Op,
    words: Vec<u32>,
    debug: [Vec<u32>; 3],
}

fn describe(module: &Module) -> Vec<Described> {
    let view = View::new(module).unwrap();
    let (mut all, mut state) = (Vec::new(), <[Vec<u32>; 3]>::default());
    for inst in module.stream().skip(1) {
        let mut words = Vec::new();
        spirv::encode_inst(module, inst, &mut words).unwrap();
        let (op, id) = (inst.op(), inst.id());
        match (
            op,
            view.shader_debug_opcode(id)
                .or(view.opencl_debug_opcode(id)),
        ) {
            (op::LINE | op::NO_LINE, _) => state[0] = words.split_off(1),
            (_, Some(debug::DEBUG_LINE | debug::DEBUG_NO_LINE)) => state[1] = words.split_off(5),
            (_, Some(debug::DEBUG_SCOPE | debug::DEBUG_NO_SCOPE)) => state[2] = words.split_off(5),
            _ => all.push(Described {
                op,
                words,
                debug: state.clone(),
            }),
        }
        if ends_block(op) {
            state = Default::default();
        }
    }
    all
}

/// Inserts `OpNop`s at random places, some with the line of another, and checks that all other
/// instructions keep their lines and scopes.
pub fn insert_at_random(module: &Module, seed: u64) -> Module {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut editor = Editor::new(module).unwrap();
    let mut anchors = Vec::new();
    // An anchor lies in a block, after its last phi or variable, and does not follow a merge.
    let mut is_past_leaders = false;
    for node in std::iter::successors(editor.previous(Node::END), |&it| editor.previous(it)) {
        let op = editor.op(node);
        is_past_leaders |= ends_block(op);
        is_past_leaders &= !matches!(op, op::LABEL | op::PHI | op::VARIABLE);
        let before = editor.previous(node).map(|it| editor.op(it));
        if is_past_leaders && !matches!(before, Some(op::LOOP_MERGE | op::SELECTION_MERGE)) {
            anchors.push(node);
        }
    }
    for _ in 0..anchors.len().div_ceil(4) {
        let [anchor, model] = [(); 2].map(|()| anchors[rng.usize(..anchors.len())]);
        let nop = editor.create(op::NOP, None, &[]).unwrap();
        if rng.bool() {
            editor.copy_debug_info(nop, model);
        }
        editor.insert_before(anchor, [nop]).unwrap();
    }
    let edited = editor.finish().unwrap();
    let (added, others): (Vec<_>, Vec<_>) = describe(&edited)
        .into_iter()
        .partition(|it| it.op == op::NOP);
    assert_eq!(added.len(), anchors.len().div_ceil(4));
    assert!(others == describe(module), "a line or a scope has changed");
    edited
}

#[test]
fn insertions_leave_the_others_as_they_were() {
    let module = fixture("sample-debug");
    assert!(describe(&module).iter().any(|it| !it.debug[2].is_empty()));
    for seed in 0..8 {
        insert_at_random(&module, seed);
    }
}

/// Three instructions: two at line 10 in one scope, then one at line 20 in another.
fn three() -> (Module, [Node; 3], [Node; 2]) {
    let mut p = Program::shader();
    let (uint, file, set) = (p.b.type_uint(32), p.b.string("a.comp"), p.b.import(SET));
    let block = [set.into(), U32(debug::DEBUG_LEXICAL_BLOCK)];
    let scopes = [(); 2].map(|()| p.b.global(op::EXT_INST, Some(p.void), &block));
    let mut values = Vec::new();
    for (scope, line, count) in [(scopes[0], 10, 2), (scopes[1], 20, 1)] {
        p.ext(SET, debug::DEBUG_SCOPE, p.void, &[scope]);
        p.b.push_void(p.entry, op::LINE, &[file.into(), U32(line), U32(0)]);
        values.extend((0..count).map(|_| p.push(op::UNDEF, uint, &[])));
    }
    let module = p.finish();
    let node = |id| Node::from(find(&module, id));
    let (values, scopes) = ([0, 1, 2].map(|at| node(values[at])), scopes.map(node));
    (module, values, scopes)
}

/// The line number and the scope's operands that each `OpUndef` is written with.
fn written(editor: &Editor<'_>) -> Vec<(Option<u32>, Vec<u32>)> {
    let all = describe(&editor.finish().unwrap()).into_iter();
    let values = all.filter(|it| it.op == op::UNDEF).map(|it| it.debug);
    values
        .map(|[line, _, scope]| (line.get(1).copied(), scope))
        .collect()
}

#[test]
fn lines_and_scopes_move_with_their_instruction() {
    let (module, [a, b, c], scopes) = three();
    let mut editor = Editor::new(&module).unwrap();
    let before = written(&editor);
    assert_eq!(editor.scope(b).map(|it| it.lexical), Some(scopes[0]));
    let line = editor.lines(b).next().unwrap();
    assert_eq!(editor.operand(line, 1), Some(U32(10)));

    editor.insert_before(b, [c]).unwrap();
    assert_eq!(written(&editor), [0, 2, 1].map(|at| before[at].clone()));
    editor.remove(a).unwrap();
    let copy = editor.duplicate(b).unwrap();
    editor.insert_before(c, [copy]).unwrap();
    assert_eq!(written(&editor), [1, 2, 1].map(|at| before[at].clone()));
}

#[test]
fn lines_and_scopes_are_set_cleared_and_copied() {
    let (module, [a, b, c], scopes) = three();
    let mut editor = Editor::new(&module).unwrap();
    let [outer, inner] = scopes.map(|it| editor.result_id(it).unwrap().get());
    let file = editor
        .operand(editor.lines(a).next().unwrap(), 0)
        .unwrap()
        .target()
        .unwrap();
    let line = editor
        .create(op::LINE, None, &[file.into(), U32(7), U32(0)])
        .unwrap();
    assert!(editor.insert_before(a, [line]).is_err() && editor.add_line(a, b).is_err());

    editor.add_line(a, line).unwrap();
    editor.clear_lines(b);
    editor.set_scope(b, None).unwrap();
    let inlined = Scope {
        lexical: scopes[1],
        inlined_at: Some(scopes[0]),
    };
    editor.set_scope(c, Some(inlined)).unwrap();
    assert_eq!((editor.scope(b), editor.scope(c)), (None, Some(inlined)));
    let expected = [
        (Some(7), vec![outer]),
        (None, vec![]),
        (Some(20), vec![inner, outer]),
    ];
    assert_eq!(written(&editor), expected);

    editor.copy_debug_info(b, a);
    assert_eq!(written(&editor)[1], expected[0]);
    assert_eq!(count(&editor.finish().unwrap(), op::LINE), 2);
    assert!(
        editor
            .set_scope(
                a,
                Some(Scope {
                    lexical: b,
                    inlined_at: None
                })
            )
            .is_err()
    );
}

#[test]
fn nothing_parts_a_merge_from_its_branch() {
    let module = fixture("sample-debug");
    let mut editor = Editor::new(&module).unwrap();
    let is_merge = |op| matches!(op, op::LOOP_MERGE | op::SELECTION_MERGE);
    let merge = editor.iter().find(|&it| is_merge(editor.op(it))).unwrap();
    assert!(editor.lines(merge).next().is_some());
    editor.clear_lines(merge);
    let ops = crate::support::ops(&editor.finish().unwrap());
    assert!(
        ops.windows(2)
            .all(|pair| !is_merge(pair[0]) || ends_block(pair[1]))
    );
}
