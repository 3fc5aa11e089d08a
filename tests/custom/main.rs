//! A user's own IR: its description, text, parts and serde.

#![cfg(feature = "compare")]

#[cfg(feature = "cache")]
mod compiler;
mod description;
mod extract;
mod lazy;
#[cfg(feature = "serde")]
mod serde;
mod text;

use irpack::custom::Description;
use irpack::ir::{Loc, RawLoc, Role};
use irpack::{Builder, InstId, Module, Op, Operand, SymbolKind};

const INT: Op = Op(1);
const FUNC: Op = Op(2);
const CONST: Op = Op(3);
const CALL: Op = Op(4);

fn calc() -> Description {
    Description::new("calc", 3)
        .op(INT, "int")
        .op(FUNC, "func")
        .op(CONST, "const")
        .op(CALL, "call")
        .symbol(FUNC, SymbolKind::Export, 0)
        .debug(Op(900))
}

/// `main` and `peek` refer to each other, the latter into the former's body. Nothing uses `odd`.
fn sample() -> Module {
    let mut builder = calc().builder().unwrap();
    let int = builder.add(Builder::ROOT, INT, None, &[]);
    let odd = builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(b"odd")]);
    let literals = [
        Operand::Ref(None),
        Operand::U32(u32::MAX),
        Operand::Word(16),
        Operand::I64(i64::MIN),
        Operand::F64(-0.0),
        Operand::F64(f64::from_bits(0xfff8_0000_0000_0001)),
        Operand::Str(b"\"caf\xc3\xa9\"\\\n\x1b"),
        Operand::Str(b"\xff"),
        Operand::Blob(&[0, 255]),
    ];
    builder.add(odd, Op(77), None, &literals);
    let main = builder.add(Builder::ROOT, FUNC, Some(int), &[Operand::Str(b"main")]);
    let peek = builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(b"peek")]);
    let call = builder.add(main, CALL, None, &[peek.into()]);
    let two = builder.add(call, CONST, Some(int), &[Operand::I64(2)]);
    builder.add(peek, CALL, None, &[two.into()]);
    builder.set_loc(two, Some(Loc(12)));
    builder.set_raw_loc(call, RawLoc(5));
    builder.set_original_id(int, 40.try_into().ok());
    builder.attach("ast", Role::Content, *b"tree");
    builder.attach("map", Role::Debug, *b"lines");
    builder.finish().unwrap()
}

fn function(module: &Module, name: &str) -> InstId {
    let name = Some(Operand::Str(name.as_bytes()));
    module
        .insts()
        .find(|inst| inst.operand(0) == name)
        .unwrap()
        .id()
}
