//! Help, completions, limits, and the messages for wrong files.

use crate::sandbox::Sandbox;

/// Every way to read a module, with `F` for the file.
pub const READERS: &[&str] = &[
    "encode F -o out",
    "decode F -o out",
    "verify F",
    "info F",
    "ls F",
    "dump F",
    "hash F",
    "diff F F",
    "strip F -o out",
    "extract F main -o out.irm",
];

fn subcommands(help: &str) -> Vec<&str> {
    let lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").collect()
}

#[test]
fn every_subcommand_has_an_example_and_a_reference() {
    let sandbox = Sandbox::empty();
    let help = sandbox.ok("irpack --help");
    let reference = std::fs::read_to_string("docs/command.md").unwrap();
    let names = subcommands(&help);
    assert!(names.contains(&"encode") && names.contains(&"completions"));
    for name in names {
        let help = sandbox.ok(&format!("irpack {name} --help"));
        let (_, examples) = help.split_once("Example").unwrap_or_default();
        assert!(reference.contains(&format!("`irpack {name} ")), "{name}");
        assert!(examples.contains(&format!("irpack {name} ")), "{help}");
    }
}

#[test]
fn completions_know_the_options() {
    let sandbox = Sandbox::empty();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.ok(&format!("irpack completions {shell}"));
        assert!(script.contains("ignore-debug"), "{shell}");
    }
    let offered = sandbox.ok("
        source <(irpack completions bash); COMP_WORDS=(irpack enc); COMP_CWORD=1
        _irpack irpack enc irpack; echo ${COMPREPLY[@]}");
    assert_eq!(offered, "encode\n");
}

#[test]
fn wrong_usage_is_an_error() {
    let sandbox = Sandbox::new();
    for arguments in [
        "",
        "encode",
        "encode a.spv --level 23",
        "encode a.spv --codec gzip",
    ] {
        assert_eq!(sandbox.run(&format!("irpack {arguments}")).status, 2);
    }
}

#[test]
fn a_wrong_file_is_called_by_its_name() {
    let sandbox = Sandbox::empty();
    let files: [(&[u8], _); 6] = [
        (b"", "an empty file"),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "a Git LFS pointer",
        ),
        (b"; SPIR-V\nOpCapability Shader\n", "SPIR-V assembly text"),
        (b"RIFF\x04\0\0\0WAVE", "a WAV"),
        (b"DXBC\0\0\0\0", "a DXIL"),
        (b"BC\xc0\xde\0\0\0\0", "LLVM bitcode"),
    ];
    sandbox.ok("mkdir folder");
    for command in READERS {
        let on = |file| format!("irpack {}", command.replace('F', file));
        for (bytes, found) in files {
            sandbox.write("x.spv", bytes);
            let message = sandbox.fails(&on("x.spv"), &format!("x.spv: at byte 0: found {found}"));
            assert!(message.contains("; expected a"), "{message}");
        }
        sandbox.fails(&on("folder"), "folder: found a directory; expected");
        sandbox.fails(&on("missing"), "missing: No such file");
    }
}

#[test]
fn limits_are_set_by_options() {
    let sandbox = Sandbox::new();
    sandbox.ok("irpack encode a.spv; irpack --max-instructions 9999 verify a.irm --max-bytes 1M");
    for command in READERS {
        for (file, limit) in [
            ("a.spv", "--max-instructions 10"),
            ("a.irm", "--max-instructions 10"),
            ("s.slang-module", "--max-instructions 10"),
            ("a.spv", "--max-bytes 1K"),
            ("a.irm", "--max-expansion 1 --free-bytes 0"),
        ] {
            let script = format!("irpack {} {limit}", command.replace('F', file));
            sandbox.fails(&script, "the limit of");
        }
    }
}

#[test]
fn values_may_be_typed_loosely() {
    let sandbox = Sandbox::new();
    sandbox.ok("irpack dump a.spv --color NEVER --max-bytes $' 1.5 mb\\r'");
    sandbox
        .ok("mkdir d; cp a.spv d; irpack pack d -o p; irpack unpack p -o - ./a.spv | cmp - a.spv");
}

#[test]
fn a_missing_symbol_is_answered_with_similar_ones() {
    let sandbox = Sandbox::new();
    for (typed, offered) in [("pull", "pull(vf3;vf4;"), ("Main", "main")] {
        let outcome = sandbox.run(&format!("irpack dump a.spv -s {typed}"));
        let expected =
            format!("irpack: a.spv: no symbol is named '{typed}'; similar: '{offered}'\n");
        assert_eq!((outcome.status, outcome.stderr), (1, expected));
    }
}
