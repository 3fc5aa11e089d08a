//! The example compiler.

#[path = "../../examples/compiler/driver.rs"]
mod driver;
#[path = "../../examples/compiler/ir.rs"]
mod ir;
#[path = "../../examples/compiler/lower.rs"]
mod lower;
#[path = "../../examples/compiler/machine.rs"]
mod machine;
#[path = "../../examples/compiler/parse.rs"]
mod parse;

use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MAIN: &str = include_str!("../../examples/compiler/program/main.tiny");
const MATH: &str = include_str!("../../examples/compiler/program/math.tiny");

/// The result, and the functions that were lowered.
fn compile(folder: &Path, main: &str, math: &str) -> Result<(i64, String)> {
    fs::write(folder.join("main.tiny"), main)?;
    fs::write(folder.join("math.tiny"), math)?;
    driver::build(folder, &folder.join("out"))?;
    let outcome = driver::run(&folder.join("out"))?;
    assert_eq!(outcome.lowered.len() + outcome.reused.len(), 4);
    Ok((outcome.result, outcome.lowered.join(" ")))
}

#[test]
fn only_called_functions_that_changed_are_lowered() {
    let folder = tempfile::tempdir().unwrap();
    let compile = |main: &str, math: &str| compile(folder.path(), main, math).unwrap();
    let all = "main.main main.sum_of_squares math.square math.gcd";
    assert_eq!(compile(MAIN, MATH), (385 + 12, all.into()));
    assert_eq!(
        compile(MAIN, &format!("fn unused() {{ }}\n{MATH}")),
        (397, "".into())
    );
    assert_eq!(
        compile(MAIN, &MATH.replace("x * x", "x + x")),
        (110 + 12, "math.square".into())
    );
    assert_eq!(
        compile(&MAIN.replace("sum = 0", "sum = 3"), MATH),
        (400, "main.main main.sum_of_squares".into())
    );

    fs::remove_dir_all(folder.path().join("out/cache")).unwrap();
    assert_eq!(compile(MAIN, MATH), (397, all.into()));
}

#[test]
fn faults_in_a_program_are_reported() {
    for (main, cause) in [
        ("fn main() {\n return 1 }", "line 2: expected `;`"),
        ("fn main() { return f(); }", "`f` is called but not defined"),
        (
            "fn main() { return math.f(); }",
            "`math` has no function `f`",
        ),
        (
            "fn main() { return math.gcd(1); }",
            "1 arguments for 2 parameters",
        ),
        ("fn main() { return 1 / 0; }", "division by zero"),
        ("fn main() { return main(); }", "too deep"),
    ] {
        let error = compile(tempfile::tempdir().unwrap().path(), main, MATH).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
