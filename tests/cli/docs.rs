//! Runs the `console` blocks of the README and of `docs/`, and sees that no other block is left
//! without a test.
//!
//! A page runs from top to bottom in one scratch folder, which has a copy of `tests/fixtures` and
//! of `examples`. A line that starts with `$ ` is a command for bash, which `> ` continues, and the
//! lines below it are its output and errors. There, `...` stands for any text within a line or,
//! alone, for any number of lines. A command that is to fail ends with a line such as
//! `[exit status 1]`. Variables last to the end of their block.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common;
use crate::sandbox::Sandbox;

/// The pages whose commands need more than irpack: git, perl, glslang or an example.
const WITH_TOOLS: &[&str] = &["docs/cache.md", "docs/inspect.md", "docs/own-ir.md"];

/// The commands of `sh` blocks, which work on the checkout itself, and the file that runs each.
const RUN_ELSEWHERE: &[(&str, &str)] = &[
    ("cargo install --locked --path .", "scripts/check-install"),
    ("cargo test --all-features", ".ci/run"),
    ("cargo bench --bench peers", "scripts/check-bench"),
    ("tools/benchmark_report.py", "scripts/check-bench"),
    ("tools/spirv_grammar.py", "tests/spirv/round_trip.rs"),
];

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir("docs").unwrap().map(|it| it.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    docs.chain([PathBuf::from("README.md")]).collect()
}

/// The language and the lines of each code block. An indented block has no language.
fn blocks(page: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut blocks, mut lines, mut after_blank) = (Vec::new(), page.lines(), true);
    while let Some(line) = lines.next() {
        if let Some(language) = line.trim_start().strip_prefix("```") {
            let content = lines.by_ref().take_while(|line| line.trim() != "```");
            blocks.push((language, content.collect()));
        } else if after_blank && line.starts_with("    ") {
            blocks.push(("", vec![line]));
        }
        after_blank = line.is_empty();
    }
    blocks
}

/// Each command of a `console` block, with the lines that it is to print.
fn commands<'a>(block: &[&'a str]) -> Vec<(String, Vec<&'a str>)> {
    let (mut commands, mut lines) = (Vec::new(), block.iter().copied().peekable());
    while let Some(line) = lines.next() {
        let mut command = line.strip_prefix("$ ").expect("a prompt").to_owned();
        while let Some(more) = lines.next_if(|it| it.starts_with("> ")) {
            command.extend(["\n", &more[2..]]);
        }
        let output = std::iter::from_fn(|| lines.next_if(|it| !it.starts_with("$ ")));
        commands.push((command, output.collect()));
    }
    commands
}

fn line_fits(pattern: &str, line: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == line,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            (0..=line.len()).any(|at| line.get(at..).is_some_and(|end| line_fits(rest, end)))
        }),
    }
}

fn lines_fit(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        ([gap, rest @ ..], _) if gap.trim() == "..." => {
            (0..=lines.len()).any(|at| lines_fit(rest, &lines[at..]))
        }
        ([pattern, patterns @ ..], [line, lines @ ..]) => {
            line_fits(pattern, line.trim_end()) && lines_fit(patterns, lines)
        }
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

/// Runs a page, with `setup` before each command, and tells how many commands it had.
fn check(path: &Path, setup: &str) -> usize {
    let sandbox = Sandbox::empty();
    for entry in ["tests/fixtures", "examples"]
        .into_iter()
        .flat_map(walkdir::WalkDir::new)
    {
        let file = entry.unwrap().into_path();
        if file.is_file() {
            sandbox.write(&file, common::read(&file));
        }
    }
    sandbox.ok("mkdir target");
    let (page, mut count) = (fs::read_to_string(path).unwrap(), 0);
    for (_, block) in blocks(&page).iter().filter(|it| it.0 == "console") {
        sandbox.write(".variables", "");
        for (command, expected) in commands(block) {
            let outcome = sandbox.run(&format!(
                "exec 2>&1; set -a +o pipefail; . ~/.variables; trap 'export -p > ~/.variables' EXIT
                {setup}
                {command}"
            ));
            let printed = match outcome.status {
                0 => outcome.stdout,
                status => format!("{}[exit status {status}]", outcome.stdout),
            };
            let may_fail = expected
                .last()
                .is_some_and(|it| it.starts_with("[exit status"));
            let lines: Vec<_> = printed.lines().collect();
            let fits = lines_fit(&expected, &lines) && (outcome.status == 0 || may_fail);
            assert!(fits, "{}:\n$ {command}\n{printed}", path.display());
            count += 1;
        }
    }
    count
}

/// Whether a test runs this block of the page at `path`.
fn is_run(path: &Path, language: &str, lines: &[&str]) -> bool {
    let has = |file: &str, text: &str| fs::read_to_string(file).unwrap().contains(text);
    let is_run_elsewhere = |line: &&str| {
        let mut known = RUN_ELSEWHERE.iter();
        known.any(|(command, file)| line.contains(command) && has(file, command))
    };
    match language {
        "console" => true,
        "rust" => has("src/manual.rs", &format!("\"../{}\"", path.display())),
        "sh" => lines.iter().all(is_run_elsewhere),
        // `scripts/check-install` makes a crate with this dependency.
        "toml" => path == Path::new("README.md"),
        _ => false,
    }
}

#[test]
fn every_console_block_prints_what_it_shows() {
    let mut pages = pages();
    pages.retain(|path| !WITH_TOOLS.iter().any(|other| path == Path::new(other)));
    assert!(pages.iter().map(|page| check(page, "")).sum::<usize>() > 0);
}

#[test]
#[ignore = "needs the tools, git, perl and the built examples"]
fn the_pages_that_use_other_programs_print_what_they_show() {
    let examples = Path::new(env!("CARGO_BIN_EXE_irpack")).with_file_name("examples");
    let glslang = common::tool("glslangValidator");
    let tools = Path::new(glslang.get_program()).parent().unwrap();
    // The arguments are `run --example NAME -- ...`.
    let setup = format!(
        r#"PATH='{}':$PATH; cargo() {{ '{}'/"$3" "${{@:5}}"; }}"#,
        tools.display(),
        examples.display()
    );
    for page in WITH_TOOLS {
        assert!(check(Path::new(page), &setup) > 0, "{page}");
    }
}

#[test]
fn no_block_is_left_without_a_test() {
    for path in pages() {
        for (language, lines) in blocks(&fs::read_to_string(&path).unwrap()) {
            assert!(
                is_run(&path, language, &lines),
                "{}: nothing runs this block; `is_run` tells what would:\n{}",
                path.display(),
                lines.join("\n")
            );
        }
    }
}

#[test]
fn a_block_that_nothing_runs_is_found() {
    let page = "```rust,ignore\n```\n```rust\n```\n```sh\nmake\n```\n```\n```\n\n    indented\n";
    let blocks = blocks(page);
    assert_eq!(blocks.len(), 5);
    for (language, lines) in blocks {
        assert!(!is_run(Path::new("docs/new.md"), language, &lines));
    }
}

#[test]
fn a_gap_stands_only_for_what_it_says() {
    assert!(lines_fit(
        &["a ... z", "...", "end"],
        &["a to z", "1", "2", "end"]
    ));
    assert!(!lines_fit(&["a ... z"], &["a to", "z"]));
    assert!(!lines_fit(&["a"], &["a", "b"]));
}
