use irpack::ir::{Handle, Role};
use irpack::{Builder, Dialect, ErrorKind, Module, Op, Operand, Source};

use crate::generate;

fn builder() -> Builder {
    Builder::new(Dialect::new("test", 1))
}

fn with(operands: &[Operand<'_, Handle>]) -> Module {
    let mut builder = builder();
    builder.add(Builder::ROOT, Op(1), None, operands);
    builder.finish().unwrap()
}

#[test]
fn the_tree_fixes_the_numbering() {
    let mut builder = builder();
    let mut add = |parent, op| builder.add(parent, Op(op), None, &[]);
    let first = add(Builder::ROOT, 2);
    let block = add(first, 4);
    add(block, 6);
    let second = add(Builder::ROOT, 3);
    add(second, 8);
    let other_block = add(first, 5);
    add(other_block, 7);
    let (module, ids) = builder.finish_numbered().unwrap();

    assert!(
        module
            .insts()
            .skip(1)
            .all(|inst| u32::from(inst.op().0) == inst.id().get())
    );
    assert_eq!(
        module.stream().map(|inst| inst.op().0).collect::<Vec<_>>(),
        [0, 2, 4, 5, 6, 7, 3, 8]
    );
    assert_eq!(
        module
            .body(ids[first])
            .unwrap()
            .map(|id| id.get())
            .collect::<Vec<_>>(),
        [4, 5, 6, 7]
    );
    assert_eq!(module.parent(ids[other_block]).unwrap(), Some(ids[first]));
    assert_eq!(
        module
            .owner(module.at(ids[block]).children().next().unwrap())
            .unwrap(),
        ids[first]
    );
}

#[test]
fn operands_of_every_kind_and_number_are_read_back() {
    let all = [
        Operand::Ref(None),
        Operand::I64(i64::MIN),
        Operand::Str(b"\xff\0"),
        Operand::Ref(Some(Builder::ROOT)),
        Operand::F64(-0.0),
        Operand::U32(u32::MAX),
        Operand::Blob(b""),
        Operand::Word(7),
    ];
    for (skip, count) in (0..8).flat_map(|skip| (0..20).map(move |count| (skip, count))) {
        let given: Vec<_> = all.iter().copied().cycle().skip(skip).take(count).collect();
        let module = with(&given);
        let inst = module.insts().next_back().unwrap();
        let read: Vec<_> = inst
            .operands()
            .map(|operand| operand.map(Handle::of_copied))
            .collect();
        assert_eq!(read, given);
        assert_eq!(inst.operands().len(), count);
        assert_eq!(inst.operand(count), None);
        assert!(
            inst.operands()
                .enumerate()
                .all(|(at, operand)| inst.operand(at) == Some(operand))
        );
    }
}

#[test]
fn floats_are_equal_by_their_bits() {
    assert_eq!(
        with(&[Operand::F64(f64::NAN)]),
        with(&[Operand::F64(f64::NAN)])
    );
    assert_ne!(
        with(&[Operand::F64(f64::NAN)]),
        with(&[Operand::F64(-f64::NAN)])
    );
    assert_ne!(with(&[Operand::F64(0.0)]), with(&[Operand::F64(-0.0)]));
    assert_ne!(with(&[Operand::F64(0.0)]), with(&[Operand::I64(0)]));
}

#[test]
fn what_an_instruction_held_before_does_not_count() {
    let mut builder = builder();
    let inst = builder.add(
        Builder::ROOT,
        Op(1),
        None,
        &[Operand::I64(-1), Operand::Str(b"gone")],
    );
    builder.set_operands(inst, &[Operand::U32(1)]);
    assert_eq!(builder.finish().unwrap(), with(&[Operand::U32(1)]));
}

#[test]
fn a_copy_is_equal() {
    for seed in 0..30 {
        let module = generate::module(seed, 50);
        assert_eq!(Builder::copy_of(&module).unwrap().finish().unwrap(), module);
    }
}

#[test]
fn the_size_counts_tables_strings_and_attachments() {
    let mut module = with(&[Operand::U32(1), Operand::U32(2), Operand::Str(b"abc")]);
    // Two records, a child run, three external words, and a string with its end.
    assert_eq!(module.size_in_bytes(), 32 + 12 + 12 + 7);
    module.attach("ab", Role::Content, [0; 100]);
    assert_eq!(module.size_in_bytes(), 63 + 102);
}

#[test]
fn an_invalid_module_cannot_be_built() {
    type Misuse<'a> = &'a dyn Fn(&mut Builder);
    let mut other = builder();
    let foreign = (0..9).map(|_| other.declare()).last().unwrap();
    let misuses: [(Misuse<'_>, &str); 5] = [
        (
            &|builder| _ = builder.declare(),
            "declared but never defined",
        ),
        (
            &|builder| builder.define(Builder::ROOT, Builder::ROOT, Op(0), None, &[]),
            "defined twice",
        ),
        (
            &|builder| _ = builder.add(foreign, Op(0), None, &[]),
            "another builder",
        ),
        (
            &|builder| _ = builder.add(Builder::ROOT, Op(0), None, &[foreign.into()]),
            "another builder",
        ),
        (
            &|builder| {
                let outer = builder.declare();
                let inner = builder.add(outer, Op(0), None, &[]);
                builder.define(outer, inner, Op(0), None, &[]);
            },
            "cycle of parents",
        ),
    ];
    for (misuse, cause) in misuses {
        let mut builder = builder();
        misuse(&mut builder);
        let error = builder.finish().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn each_of_many_parents_has_its_own_children() {
    let mut builder = Builder::new(Dialect::new("forest", 1));
    let mut expected = Vec::new();
    for number in 0..9000 {
        let mut parent = builder.add(Builder::ROOT, Op(1), None, &[]);
        for count in [number % 3, number % 7] {
            let children =
                Vec::from_iter((0..count).map(|_| builder.add(parent, Op(2), None, &[])));
            expected.push((parent, children.clone()));
            let Some(&last) = children.last() else { break };
            parent = last;
        }
    }
    let (module, ids) = builder.finish_numbered().unwrap();
    for (parent, children) in expected {
        let found = module.at(ids[parent]).children();
        assert!(found.eq(children.iter().map(|&child| ids[child])));
    }
    assert_eq!(module.root().children().len(), 9000);
}
