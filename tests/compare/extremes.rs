//! Shapes that overflow the stack of a recursive algorithm, or stall a quadratic one.

use irpack::compare::{self, Options};
use irpack::ir::Handle;
use irpack::{Builder, Module, Operand, Source, extract, text};

use crate::toy::{self, op};

/// Adds `len` instructions or operands. `seed` makes variants that differ at the far end.
type Shape = fn(&mut Builder, usize, i64);

const SHAPES: [(&str, Shape); 7] = [
    ("deep", |builder, len, seed| {
        let top = func(builder, 0, &[]);
        let last = (0..len).fold(top, |parent, _| builder.add(parent, op("add"), None, &[]));
        builder.add(last, op("const"), None, &[Operand::I64(seed)]);
    }),
    ("chain", |builder, len, seed| {
        let first = builder.add(Builder::ROOT, op("const"), None, &[Operand::I64(seed)]);
        let link = |to: Handle, _| builder.add(Builder::ROOT, op("add"), None, &[to.into()]);
        let last = (0..len).fold(first, link);
        func(builder, 0, &[last.into()]);
    }),
    ("wide", |builder, len, seed| {
        let global = |_| builder.add(Builder::ROOT, op("global"), None, &[]).into();
        let mut operands: Vec<_> = (0..len).map(global).collect();
        operands.push(Operand::I64(seed));
        func(builder, 0, &operands);
    }),
    ("chain of symbols over look-alikes", |builder, len, seed| {
        let mut last = builder.add(Builder::ROOT, op("const"), None, &[Operand::I64(seed)]);
        for number in 0..len / 2 {
            let global = builder.add(Builder::ROOT, op("global"), None, &[]);
            last = func(builder, number, &[last.into(), global.into()]);
        }
    }),
    ("ring of symbols", |builder, len, seed| {
        let first = builder.declare();
        let last = (0..len).fold(first, |to, number| func(builder, number, &[to.into()]));
        builder.define(
            first,
            Builder::ROOT,
            op("add"),
            None,
            &[last.into(), Operand::I64(seed)],
        );
    }),
    ("one huge string in use everywhere", |builder, len, seed| {
        let text = builder.add(
            Builder::ROOT,
            op("const"),
            None,
            &[Operand::Str(&vec![b'x'; len])],
        );
        let top = func(builder, 0, &[]);
        for _ in 0..len / 4 {
            builder.add(top, op("call"), None, &[text.into(), Operand::I64(seed)]);
        }
    }),
    ("noise that is hard to align", |builder, len, seed| {
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        let top = func(builder, 0, &[]);
        for _ in 0..len {
            builder.add(top, op("const"), None, &[Operand::I64(rng.i64(0..50))]);
        }
    }),
];

fn func(builder: &mut Builder, number: usize, rest: &[Operand<'_, Handle>]) -> Handle {
    let name = format!("f{number}");
    let operands = [&[Operand::Str(name.as_bytes())], rest].concat();
    builder.add(Builder::ROOT, op("func"), None, &operands)
}

fn check(len: usize) {
    for (name, shape) in SHAPES {
        let [old, new]: [Module; 2] = [1, 2].map(|seed| {
            let mut builder = toy::builder();
            shape(&mut builder, len, seed);
            builder.finish().unwrap()
        });
        let options = &Options::IGNORE_DEBUG;
        let hash = |module| compare::hash(module, options).unwrap();
        assert_ne!(hash(&old), hash(&new), "{name}");
        let last = |module| {
            compare::symbol_hashes(module, options)
                .unwrap()
                .pop()
                .unwrap()
        };
        assert_ne!(last(&old).hash, last(&new).hash, "{name}");

        let diff = compare::diff(&old, &new, options).unwrap().to_string();
        assert!(
            diff.contains("\n+") && diff.len() < 200 * len,
            "{name}: {}",
            diff.len()
        );
        let mut dump = Vec::new();
        text::dump(&old, &mut dump, &text::Options::default()).unwrap();
        assert!(
            (len..200 * len).contains(&dump.len()),
            "{name}: {}",
            dump.len()
        );
        let part = extract::closure(&old, &[old.top_level().next_back().unwrap()]).unwrap();
        assert!(part == old, "{name}");
    }
}

#[test]
fn thousands() {
    // So small a stack would not hold a frame for each level.
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    thread.spawn(|| check(5000)).unwrap().join().unwrap();
}

#[test]
#[ignore = "needs a release build"]
fn a_million() {
    check(1_000_000);
}
