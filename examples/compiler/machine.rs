//! A stack machine. Its code is a second dialect, so that it is stored like any module.

use std::rc::Rc;

use irpack::Operand::{I64, Ref, Str, U32};
use irpack::custom::Description;
use irpack::{InstId, Module, Op};

use super::Result;

/// `enter parameters, variables` starts a function.
pub const ENTER: Op = Op(1);
pub const PUSH: Op = Op(2);
pub const LOAD: Op = Op(3);
pub const STORE: Op = Op(4);
pub const APPLY: Op = Op(5);
pub const LABEL: Op = Op(6);
pub const JUMP: Op = Op(7);
/// Jumps if the top value is 0.
pub const UNLESS: Op = Op(8);
/// `call arguments, "function"`, and then `"module"` if that is another one.
pub const CALL: Op = Op(9);
pub const RETURN: Op = Op(10);

const MAX_DEPTH: usize = 100_000;

pub fn description() -> Description {
    let names = "enter push load store apply label jump unless call return".split(' ');
    let name = |all: Description, (name, op)| all.op(Op(op), name);
    names.zip(1..).fold(Description::new("tiny-code", 1), name)
}

struct Frame {
    module: String,
    code: Rc<Module>,
    last: InstId,
    /// The variables, and above them the values in use.
    values: Vec<i64>,
}

/// Runs `main.main`. At each call, `load` gives a function's code by module and name.
pub fn run(mut load: impl FnMut(&str, &str) -> Result<Rc<Module>>) -> Result<i64> {
    let mut enter = |module: &str, name: &str, values| -> Result<Frame> {
        let (code, module, last) = (load(module, name)?, module.into(), InstId::ROOT);
        Ok(Frame {
            module,
            code,
            last,
            values,
        })
    };
    let mut frame = enter("main", "main", Vec::new())?;
    let mut callers = Vec::new();
    loop {
        let Frame {
            module,
            code,
            last,
            values,
        } = &mut frame;
        *last = InstId::new(last.get() + 1).expect("not 0");
        let step = code.at(*last);
        match (step.op(), step.operand(0), step.operand(1)) {
            (ENTER, Some(U32(params)), Some(U32(slots))) => {
                if values.len() != params as usize {
                    return Err(
                        format!("{} arguments for {params} parameters", values.len()).into(),
                    );
                }
                values.resize(slots as usize, 0);
            }
            (PUSH, Some(I64(value)), _) => values.push(value),
            (LOAD, Some(U32(slot)), _) => values.push(values[slot as usize]),
            (STORE, Some(U32(slot)), _) => values[slot as usize] = pop(values),
            (APPLY, Some(Str(operator)), _) => {
                let (right, left) = (pop(values), pop(values));
                values.push(apply(operator, left, right).ok_or("overflow or division by zero")?);
            }
            (LABEL, ..) => {}
            (JUMP | UNLESS, Some(Ref(Some(label))), _) => {
                if step.op() == JUMP || pop(values) == 0 {
                    *last = label;
                }
            }
            (CALL, ..) if callers.len() == MAX_DEPTH => return Err("calls nest too deep".into()),
            (CALL, Some(U32(args)), Some(Str(name))) => {
                let other = step.operand(2).and_then(|module| module.bytes());
                let module = str::from_utf8(other.unwrap_or(module.as_bytes()))?;
                let args = values.split_off(values.len() - args as usize);
                let callee = enter(module, str::from_utf8(name)?, args)?;
                callers.push(std::mem::replace(&mut frame, callee));
            }
            (RETURN, ..) => {
                let result = pop(values);
                let Some(caller) = callers.pop() else {
                    return Ok(result);
                };
                frame = caller;
                frame.values.push(result);
            }
            _ => return Err(format!("cannot run {step:?}").into()),
        }
    }
}

fn pop(values: &mut Vec<i64>) -> i64 {
    values.pop().expect("lowered code pushes before it pops")
}

fn apply(operator: &[u8], left: i64, right: i64) -> Option<i64> {
    match operator {
        b"+" => left.checked_add(right),
        b"-" => left.checked_sub(right),
        b"*" => left.checked_mul(right),
        b"/" => left.checked_div(right),
        b"%" => left.checked_rem(right),
        b"<" => Some((left < right).into()),
        _ => None,
    }
}
