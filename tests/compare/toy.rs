//! A dialect whose modules are written as a few words.

use std::collections::BTreeMap;

use irpack::compare::{self, Hash, Options};
use irpack::custom::Description;
use irpack::{Builder, Module, Op, Operand, Source, SymbolKind};

const OPS: [&str; 8] = [
    "func", "global", "const", "add", "sub", "call", "note", "text",
];

pub fn op(name: &str) -> Op {
    Op(OPS.iter().position(|&known| known == name).unwrap() as u16 + 1)
}

pub fn builder() -> Builder {
    let named = |toy: Description, &name| toy.op(op(name), name);
    let toy = OPS.iter().fold(Description::new("toy", 1), named);
    let toy = toy.symbol(op("func"), SymbolKind::Export, 0);
    toy.debug(op("note")).debug(op("text")).builder().unwrap()
}

/// Parses `a=global; f=func 'f { x=const 1; sub a x }`, where `'f` is a string and `?1` a word.
pub fn parse(text: &str) -> Module {
    let mut builder = builder();
    let mut labels = BTreeMap::new();
    let mut parents = vec![Builder::ROOT];
    for statement in text.split_inclusive([';', '{', '}']) {
        let mut words = statement
            .trim_end_matches([';', '{', '}'])
            .split_whitespace();
        if let Some(first) = words.next() {
            let mut label = |name| *labels.entry(name).or_insert_with(|| builder.declare());
            let operands: Vec<_> = words
                .map(|word| match word.split_at(1) {
                    ("'", text) => Operand::Str(text.as_bytes()),
                    ("?", number) => Operand::Word(number.parse().unwrap()),
                    _ => word
                        .parse()
                        .map_or_else(|_| label(word).into(), Operand::I64),
                })
                .collect();
            let (handle, name) = match first.split_once('=') {
                Some((own, name)) => (label(own), name),
                None => (builder.declare(), first),
            };
            builder.define(handle, *parents.last().unwrap(), op(name), None, &operands);
            parents.extend(statement.ends_with('{').then_some(handle));
        }
        if statement.ends_with('}') {
            parents.pop();
        }
    }
    builder.finish().unwrap()
}

/// Whether two modules are the same program, on which equality, hash and diff must agree.
#[track_caller]
pub fn same(old: &dyn Source, new: &dyn Source, options: &Options) -> bool {
    let equal = compare::equal(old, new, options).unwrap();
    let hash = |source| compare::hash(source, options).unwrap();
    assert_eq!(hash(old) == hash(new), equal);
    assert_eq!(compare::diff(old, new, options).unwrap().is_empty(), equal);
    equal
}

pub fn hashes(source: &dyn Source, options: &Options) -> BTreeMap<String, Hash> {
    let all = compare::symbol_hashes(source, options).unwrap().into_iter();
    all.map(|it| (String::from_utf8_lossy(it.symbol.name).into(), it.hash))
        .collect()
}

/// The names that both modules have, with different hashes.
pub fn rehashed(old: &dyn Source, new: &dyn Source, options: &Options) -> Vec<String> {
    let new = hashes(new, options);
    let old = hashes(old, options).into_iter();
    old.filter(|(name, hash)| new.get(name).is_some_and(|other| other != hash))
        .map(|(name, _)| name)
        .collect()
}
