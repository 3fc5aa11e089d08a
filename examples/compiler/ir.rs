//! The compiler's IR, and what irpack's tools need to know about it.

use irpack::custom::Description;
use irpack::{Op, SymbolKind};

/// `func "name"`, whose children are its variables and its code.
pub const FUNC: Op = Op(1);
/// `extern "function", "module"`
pub const EXTERN: Op = Op(2);
/// `param`
pub const PARAM: Op = Op(3);
/// `var`
pub const VAR: Op = Op(4);
/// `const 7`
pub const CONST: Op = Op(5);
/// `get variable`
pub const GET: Op = Op(6);
/// `set variable, value`
pub const SET: Op = Op(7);
/// `binary "+", left, right`
pub const BINARY: Op = Op(8);
/// `call function, arguments...`
pub const CALL: Op = Op(9);
/// `return value`
pub const RETURN: Op = Op(10);
/// `if`, whose children are a block that ends in the condition and a block for the body.
pub const IF: Op = Op(11);
/// `while`, with the same children.
pub const WHILE: Op = Op(12);
/// `block`
pub const BLOCK: Op = Op(13);

/// Raise the version whenever an opcode changes its meaning.
pub fn description() -> Description {
    Description::new("tiny", 1)
        .op(FUNC, "func")
        .op(EXTERN, "extern")
        .op(PARAM, "param")
        .op(VAR, "var")
        .op(CONST, "const")
        .op(GET, "get")
        .op(SET, "set")
        .op(BINARY, "binary")
        .op(CALL, "call")
        .op(RETURN, "return")
        .op(IF, "if")
        .op(WHILE, "while")
        .op(BLOCK, "block")
        .symbol(FUNC, SymbolKind::Export, 0)
        .symbol(EXTERN, SymbolKind::Import, 0)
}
