use irpack::Operand::{self, Str, U32, Word};
use irpack::spirv::edit::{Editor, Node};
use irpack::spirv::enums::Decoration;
use irpack::spirv::{self, Header, op};
use irpack::{ErrorKind, Module, Op};

use crate::dead_code::remove_dead_code;
use crate::support::{Program, count, find, first, fixture, ops};

/// `sum = one + one; product = sum * sum`, with the nodes of the three.
fn arithmetic() -> (Module, [Node; 3]) {
    let mut p = Program::shader();
    let (uint, one) = (p.b.type_uint(32), p.b.constant_u32(1));
    let sum = p.push(op::I_ADD, uint, &[one, one]);
    let product = p.push(op::I_MUL, uint, &[sum, sum]);
    p.b.name(sum, "sum");
    p.b.decorate(sum, Decoration::RELAXED_PRECISION, &[]);
    let module = p.finish();
    let nodes = [one, sum, product].map(|id| find(&module, id).into());
    (module, nodes)
}

fn body(module: &Module) -> Vec<Op> {
    let ops = ops(module).into_iter().skip_while(|&op| op != op::LABEL);
    ops.skip(1).take_while(|&op| op != op::RETURN).collect()
}

#[test]
fn an_unedited_module_comes_back_exactly() {
    for mut module in ["sample", "sample-debug", "varyings"].map(fixture) {
        module.attach("note", irpack::ir::Role::Content, *b"kept");
        assert_eq!(Editor::new(&module).unwrap().finish().unwrap(), module);
    }
}

#[test]
fn operands_come_with_and_without_type_and_result() {
    let (module, [one, sum, _]) = arithmetic();
    let editor = Editor::new(&module).unwrap();
    let uint = editor.ty(sum).unwrap();
    assert!(editor.operands(sum).eq([one, one].map(Operand::from)));
    assert!(
        editor
            .all_operands(sum)
            .eq([uint, sum, one, one].map(Operand::from))
    );

    let (mut words, mut expected) = (Vec::new(), Vec::new());
    editor.encode(sum, &mut words).unwrap();
    spirv::encode_inst(
        &module,
        module.at(editor.original(sum).unwrap()),
        &mut expected,
    )
    .unwrap();
    assert_eq!((words.len(), words), (5, expected));
}

#[test]
fn instructions_are_inserted_and_moved() {
    let (module, [one, sum, product]) = arithmetic();
    let mut editor = Editor::new(&module).unwrap();
    let negated = editor
        .create(op::S_NEGATE, editor.ty(one), &[one.into()])
        .unwrap();
    let copy = editor.duplicate(sum).unwrap();
    assert!(!editor.contains(copy) && editor.original(copy).is_none());
    editor.insert_before(product, [negated, copy]).unwrap();
    editor.insert_before(sum, [copy]).unwrap();
    assert_eq!(
        (editor.next(copy), editor.previous(product)),
        (Some(sum), Some(negated))
    );

    let edited = editor.finish().unwrap();
    assert_eq!(
        body(&edited),
        [op::I_ADD, op::I_ADD, op::S_NEGATE, op::I_MUL]
    );
    let bound = |module| Header::of(module).unwrap().bound;
    assert_eq!(bound(&edited), bound(&module) + 2);
}

#[test]
fn uses_follow_every_edit() {
    let (module, [one, sum, product]) = arithmetic();
    let mut editor = Editor::new(&module).unwrap();
    editor.set_operand(product, 0, one.into()).unwrap();
    assert_eq!(editor.users(one).count(), 3);
    editor
        .replace_operands(sum, &[product.into(), one.into()])
        .unwrap();
    assert!(editor.users(product).eq([sum]));
    editor
        .replace_operands(sum, &[one.into(), one.into()])
        .unwrap();

    let wrapper = editor
        .create(op::NOT, editor.ty(sum), &[sum.into()])
        .unwrap();
    editor.insert_before(product, [wrapper]).unwrap();
    editor.replace_all_uses(sum, wrapper).unwrap();
    assert!(editor.operands(wrapper).eq([sum.into()]));
    assert!(editor.operands(product).eq([one.into(), wrapper.into()]));

    editor.replace_all_uses(wrapper, one).unwrap();
    editor.remove(wrapper).unwrap();
    assert!(!editor.is_used(sum) && editor.users(sum).count() == 2);
    editor.remove(sum).unwrap();
    let edited = editor.finish().unwrap();
    assert_eq!(body(&edited), [op::I_MUL]);
    assert_eq!(count(&edited, op::NAME) + count(&edited, op::DECORATE), 0);
}

#[test]
fn use_lists_match_the_operands_after_random_edits() {
    let module = fixture("sample");
    let mut editor = Editor::new(&module).unwrap();
    let mut nodes: Vec<_> = editor
        .iter()
        .filter(|&it| editor.ty(it).is_some())
        .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| nodes[rng.usize(..nodes.len())]);
        match rng.u8(..5) {
            0 if editor.contains(a) => editor.remove(a).unwrap(),
            1 => editor.replace_all_uses(a, b).unwrap(),
            2 => editor
                .replace_operands(a, &[b.into(), U32(1), b.into()])
                .unwrap(),
            3 => {
                nodes.push(editor.duplicate(a).unwrap());
                editor
                    .insert_before(Node::END, nodes.last().copied())
                    .unwrap();
            }
            _ => editor.insert_before(Node::END, [a]).unwrap(),
        }
    }
    for node in nodes {
        let uses = |user| {
            editor
                .operands(user)
                .filter(|&it| it == node.into())
                .count()
        };
        assert_eq!(
            editor.users(node).count(),
            editor.iter().map(uses).sum::<usize>()
        );
    }
}

#[test]
fn misuse_is_an_error() {
    let (module, [one, sum, product]) = arithmetic();
    let mut editor = Editor::new(&module).unwrap();
    let ret = first(&module, op::RETURN).into();
    assert!(editor.create(op::I_ADD, None, &[]).is_err());
    assert!(
        editor
            .replace_operands(sum, &[one.into(), Operand::Ref(None)])
            .is_err()
    );
    assert!(editor.set_operand(sum, 2, Str(b"")).is_err());
    assert!(editor.replace_all_uses(sum, ret).is_err());
    assert!(editor.remove(Node::END).is_err());
    assert_eq!(editor.finish().unwrap(), module);

    editor.remove(sum).unwrap();
    assert!(editor.remove(sum).is_err() && editor.insert_before(sum, [product]).is_err());
    let error = editor.finish().unwrap_err();
    assert!(
        error
            .message()
            .contains("(OpIAdd) is used, but is not in the list"),
        "{error}"
    );
}

#[test]
fn what_an_unknown_instruction_may_use_is_not_removed() {
    let mut p = Program::shader();
    let (used, unused) = (p.b.constant_u32(1), p.b.constant_u32(2));
    p.b.push_void(p.entry, Op(65000), &[Word(used.get())]);
    let module = p.finish();
    let [used, unused] = [used, unused].map(|id| Node::from(find(&module, id)));
    let mut editor = Editor::new(&module).unwrap();
    assert!(editor.is_used(used) && !editor.is_used(unused));
    assert_eq!(
        editor.remove(used).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    assert!(editor.replace_all_uses(used, unused).is_err());
}

#[test]
fn ids_can_run_out() {
    let mut bytes = spirv::export(&arithmetic().0).unwrap();
    bytes[12..16].fill(0xff);
    let module = spirv::import(&bytes).unwrap();
    let error = Editor::new(&module)
        .unwrap()
        .create(op::TYPE_BOOL, None, &[])
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn dead_code_goes_and_live_code_stays() {
    let trimmed = remove_dead_code(&arithmetic().0).unwrap();
    assert_eq!((body(&trimmed), count(&trimmed, op::TYPE_INT)), (vec![], 0));
    let live = crate::compute_shader::shader().unwrap();
    assert_eq!(remove_dead_code(&live).unwrap(), live);
}
