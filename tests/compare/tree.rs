//! A module as a plain tree that is easy to mutate, and a naive comparison of two.

use std::collections::HashMap;
use std::num::NonZeroU32;

use fastrand::Rng;
use irpack::ir::Loc;
use irpack::{Builder, InstId, Module, Op, Operand, Source};

use crate::toy;

#[derive(Clone)]
pub struct Node<'a> {
    pub op: Op,
    pub ty: Option<usize>,
    pub operands: Vec<Operand<'a, usize>>,
    pub children: Vec<usize>,
    pub id: Option<NonZeroU32>,
    pub loc: Option<Loc>,
}

/// Node `n` starts as the instruction with index `n + 1`.
#[derive(Clone)]
pub struct Tree<'a> {
    module: &'a Module,
    pub nodes: Vec<Node<'a>>,
}

/// What [`Tree::mutate`] did.
#[derive(Debug)]
pub struct Mutation {
    /// The instruction that was edited or moved.
    pub at: InstId,
    pub moved: bool,
}

impl<'a> Tree<'a> {
    pub fn of(module: &'a Module) -> Self {
        let number = |id: InstId| id.index() - 1;
        let nodes = module.insts().map(|inst| Node {
            op: inst.op(),
            ty: inst.ty().map(number),
            operands: inst.operands().map(|it| it.map(number)).collect(),
            children: inst.children().map(number).collect(),
            id: inst.original_id(),
            loc: module.loc(inst.id()).unwrap(),
        });
        let nodes = nodes.collect();
        Self { module, nodes }
    }

    pub fn build(&self) -> Module {
        let mut builder = Builder::new(self.module.dialect().clone());
        let mut handles = vec![Builder::ROOT];
        handles.resize_with(self.nodes.len(), || builder.declare());
        for (node, &parent) in self.nodes.iter().zip(&handles) {
            for &child in &node.children {
                builder.define(handles[child], parent, Op(0), None, &[]);
            }
        }
        for (node, &handle) in self.nodes.iter().zip(&handles) {
            let operands = Vec::from_iter(node.operands.iter().map(|it| it.map(|to| handles[to])));
            builder.set(handle, node.op, node.ty.map(|ty| handles[ty]), &operands);
            builder.set_original_id(handle, node.id);
            builder.set_loc(handle, node.loc);
        }
        for attachment in self.module.attachments().unwrap() {
            let bytes = self.module.attachment(attachment.name).unwrap().unwrap();
            builder.attach(attachment.name, attachment.role, bytes);
        }
        builder.finish().unwrap()
    }

    /// Changes an opcode, a type, an operand or a literal, swaps neighbours, or moves a child.
    pub fn mutate(&mut self, rng: &mut Rng) -> Mutation {
        loop {
            let (at, other) = (
                rng.usize(1..self.nodes.len()),
                rng.usize(1..self.nodes.len()),
            );
            let kind = rng.u8(..8);
            let node = &mut self.nodes[at];
            match kind {
                0 => node.op.0 ^= 1 << rng.u8(..3),
                1 if node.ty != Some(other) => node.ty = Some(other),
                2..6 if !node.operands.is_empty() => {
                    let position = rng.usize(..node.operands.len());
                    let operand = &mut node.operands[position];
                    *operand = match *operand {
                        Operand::Ref(target) if target == Some(other) => Operand::Ref(None),
                        Operand::Ref(_) => other.into(),
                        Operand::U32(value) => Operand::U32(value ^ 1 << rng.u8(..32)),
                        Operand::Word(value) => Operand::Word(value ^ 1),
                        Operand::I64(value) => Operand::I64(value ^ 1 << rng.u8(..64)),
                        Operand::F64(value) => Operand::F64(-value),
                        Operand::Str([_, rest @ ..]) => Operand::Str(rest),
                        Operand::Str(_) | Operand::Blob(_) => Operand::Str(b"mutated"),
                    };
                }
                6 | 7 => {
                    let parent = self.nodes.iter().position(|it| it.children.contains(&at));
                    let is_leaf = self.nodes[at].children.is_empty();
                    let siblings = &mut self.nodes[parent.unwrap()].children;
                    let position = siblings.iter().position(|&it| it == at).unwrap();
                    if kind == 6 && position > 0 {
                        siblings.swap(position - 1, position);
                    } else if kind == 7 && is_leaf && other != at {
                        siblings.remove(position);
                        self.nodes[other].children.push(at);
                    } else {
                        continue;
                    }
                }
                _ => continue,
            }
            let at = InstId::new(at as u32 + 1).unwrap();
            return Mutation {
                at,
                moved: kind >= 6,
            };
        }
    }

    /// The judge: pairs nodes by their place in the tree, then compares each pair.
    pub fn is_same_program(&self, other: &Self) -> bool {
        let mut partners = HashMap::new();
        let mut pending = vec![(0, 0)];
        while let Some((a, b)) = pending.pop() {
            partners.insert(a, b);
            let (a, b) = (&self.nodes[a].children, &other.nodes[b].children);
            if a.len() != b.len() {
                return false;
            }
            pending.extend(a.iter().copied().zip(b.iter().copied()));
        }
        partners.iter().all(|(&a, &b)| {
            let (a, b) = (&self.nodes[a], &other.nodes[b]);
            let operands = a.operands.iter().map(|it| it.map(|to| partners[&to]));
            (a.op, a.loc, a.ty.map(|ty| partners[&ty])) == (b.op, b.loc, b.ty)
                && operands.eq(b.operands.iter().copied())
        })
    }
}

/// Mutates `module` `count` times, and checks each verdict and its place against the judge.
pub fn check_mutations(module: &Module, count: usize, rng: &mut Rng) {
    use irpack::compare::{self, Options};

    let (tree, options) = (Tree::of(module), Options::default());
    let hash = compare::hash(module, &options).unwrap();
    let symbols = compare::symbol_hashes(module, &options).unwrap();
    for _ in 0..count {
        let mut mutant = tree.clone();
        let mutation = mutant.mutate(rng);
        let same = tree.is_same_program(&mutant);
        let mutant = mutant.build();
        let diff = compare::diff(module, &mutant, &options).unwrap();
        assert_eq!(diff.is_empty(), same, "{mutation:?}");
        assert_eq!(compare::hash(&mutant, &options).unwrap() == hash, same);
        let Some(first) = &diff.first else { continue };

        let owner = module.owner(mutation.at).unwrap();
        if !mutation.moved {
            assert_eq!(first.old, mutation.at, "{first}");
            assert!(diff.to_string().lines().count() > 1, "{diff}");
        }
        let names = symbols.iter().filter(|it| it.symbol.inst == owner);
        let names: Vec<_> = names.map(|it| it.symbol.name).collect();
        // Swapping look-alikes shows only in the instructions that refer to them.
        let shows_in_owner = module.owner(first.old).unwrap() == owner;
        if shows_in_owner && owner != mutation.at && !names.is_empty() {
            let mut listed = diff.changed.iter().chain(&diff.removed);
            assert!(
                listed.any(|it| names.contains(&it.name)),
                "{mutation:?}: {diff}"
            );
        }
    }
}

/// A small module with cycles, look-alikes and references into other bodies.
pub fn random_module(rng: &mut Rng) -> Module {
    let mut builder = toy::builder();
    let handles: Vec<_> = (0..rng.usize(4..40)).map(|_| builder.declare()).collect();
    for (at, &handle) in handles.iter().enumerate() {
        let name = format!("f{at}");
        let (parent, op, mut operands) = match rng.u8(..5) {
            0 => (Builder::ROOT, "func", vec![Operand::Str(name.as_bytes())]),
            1.. if at > 0 && rng.u8(..4) > 0 => (handles[rng.usize(..at)], "add", vec![]),
            _ => (Builder::ROOT, "global", vec![]),
        };
        for _ in 0..rng.u8(..5).saturating_sub(2) {
            operands.push(match rng.u8(..3) {
                0 => Operand::I64(rng.i64(0..2)),
                _ => handles[rng.usize(..handles.len())].into(),
            });
        }
        builder.define(handle, parent, toy::op(op), None, &operands);
    }
    builder.finish().unwrap()
}
