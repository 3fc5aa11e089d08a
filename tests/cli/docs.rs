//! Runs the `console` blocks of the README and of `docs/`.
//!
//! A page runs from top to bottom in one scratch folder, which has a copy of `tests/fixtures` and
//! of `examples`. A line that starts with `$ ` is a command for bash, and the lines below it are
//! its output and errors. There, `...` stands for any text within a line or, alone, for any number
//! of lines. A command that is to fail ends with a line such as `[exit status 1]`.
//!
//! `cargo run … -- ` stands for `irpack`. An example is left to its own test.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common;
use crate::sandbox::Sandbox;

/// Each command of a page, with the lines that it is to print.
fn commands(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut commands = Vec::new();
    for block in page.split("```console\n").skip(1) {
        let mut lines = block.lines().take_while(|&line| line != "```").peekable();
        while let Some(line) = lines.next() {
            if let Some(command) = line.strip_prefix("$ ") {
                let output = std::iter::from_fn(|| lines.next_if(|it| !it.starts_with("$ ")));
                commands.push((command, output.collect()));
            }
        }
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

/// Runs a page, and tells how many commands it had.
fn check(path: &Path) -> usize {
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
    let page = fs::read_to_string(path).unwrap();
    let mut commands = commands(&page);
    commands.retain(|(command, _)| !command.contains(" --example "));
    for (command, expected) in &commands {
        let command = match command
            .strip_prefix("cargo run")
            .and_then(|it| it.split_once(" -- "))
        {
            Some((_, arguments)) => format!("irpack {arguments}"),
            None => command.to_string(),
        };
        let outcome = sandbox.run(&format!("exec 2>&1; set +o pipefail; {command}"));
        let printed = match outcome.status {
            0 => outcome.stdout,
            status => format!("{}[exit status {status}]", outcome.stdout),
        };
        let may_fail = expected
            .last()
            .is_some_and(|it| it.starts_with("[exit status"));
        let lines: Vec<_> = printed.lines().collect();
        let fits = lines_fit(expected, &lines) && (outcome.status == 0 || may_fail);
        assert!(fits, "{}:\n$ {command}\n{printed}", path.display());
    }
    commands.len()
}

const WITH_GIT: &str = "docs/inspect.md";

#[test]
#[ignore = "needs git and perl"]
fn the_page_that_uses_git_prints_what_it_shows() {
    assert!(check(Path::new(WITH_GIT)) > 0);
}

#[test]
fn every_console_block_prints_what_it_shows() {
    let pages = fs::read_dir("docs").unwrap().map(|it| it.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let pages = pages.filter(|path| path != Path::new(WITH_GIT));
    let pages = pages.chain([PathBuf::from("README.md")]);
    assert!(pages.map(|page| check(&page)).sum::<usize>() > 0);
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
