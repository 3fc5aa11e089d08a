//! `info`, `ls`, `dump`, `diff` and `hash`.

use irpack::custom::Description;
use irpack::ir::Role;
use irpack::{Builder, Module, Op, Operand, SymbolKind};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const FUNC: Op = Op(1);
pub const RETURN: Op = Op(2);

pub fn calc() -> Description {
    Description::new("calc", 1)
        .op(FUNC, "func")
        .op(RETURN, "return")
        .symbol(FUNC, SymbolKind::Export, 0)
}

/// A module of functions that return constants.
pub fn functions(functions: &[(&str, i64)]) -> Module {
    let mut builder = calc().builder().unwrap();
    for &(name, value) in functions {
        let function = builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(name.as_bytes())]);
        builder.add(function, RETURN, None, &[Operand::I64(value)]);
    }
    builder.finish().unwrap()
}

fn column(array: &Value, key: &str) -> Value {
    array
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it[key].clone())
        .collect()
}

#[test]
fn info_counts_as_the_dialect_does() {
    let sandbox = Sandbox::new();
    let spirv = sandbox.read("a.spv");
    let word_count = |at: usize| usize::from(u16::from_le_bytes([spirv[at + 2], spirv[at + 3]]));
    let next = |&at: &usize| Some(at + 4 * word_count(at)).filter(|&at| at < spirv.len());
    let count = std::iter::successors(Some(20), next).count();
    sandbox.ok("irpack encode a.spv");
    sandbox.write_module("c.irm", &functions(&[("f", 1)]));
    for (file, dialect, count) in [
        ("a.spv", "spirv", count),
        ("a.irm", "spirv", count),
        ("c.irm", "calc", 3),
    ] {
        let info = sandbox.json(&format!("irpack info {file} --json"));
        assert_eq!(
            (&info["dialect"], &info["instructions"]),
            (&json!(dialect), &json!(count))
        );
        assert_eq!(info["file_bytes"], sandbox.read(file).len());
    }
}

#[test]
fn info_shows_the_chunks_that_another_riff_reader_sees() {
    let sandbox = Sandbox::new();
    let info = sandbox.json("irpack encode s.slang-module; irpack info s.irm --json");
    let mut file = std::io::Cursor::new(sandbox.read("s.irm"));
    let root = riff::Chunk::read(&mut file, 0).unwrap();
    let chunks: Vec<_> = root.iter(&mut file).map(Result::unwrap).collect();
    let tags: Value = chunks
        .iter()
        .map(|it| it.id().as_str().to_owned())
        .collect();
    let sizes: Value = chunks.iter().map(riff::Chunk::len).collect();
    assert_eq!(column(&info["chunks"], "tag"), tags);
    assert_eq!(column(&info["chunks"], "stored_bytes"), sizes);
    assert_ne!(column(&info["chunks"], "decoded_bytes"), sizes);
    assert!(sandbox.ok("irpack info s.irm").contains("\n  sLin "));
}

#[test]
fn info_shows_interfaces() {
    let sandbox = Sandbox::new();
    let entry = &sandbox.json("irpack info a.spv --json")["entry_points"][0];
    assert_eq!(entry["stage"], "GLCompute");
    assert_eq!(
        entry["workgroup_size"][0],
        json!({"size": 64, "spec_id": 0})
    );
    assert_eq!(column(&entry["bindings"], "set"), json!([0, 0, 1, 1]));
    assert_eq!(entry["bindings"][3]["kind"], "storage image");
    assert_eq!(
        column(&entry["push_constants"][0]["members"], "offset"),
        json!([0, 4])
    );
    assert!(
        sandbox
            .ok("irpack info a.spv")
            .contains("set 1 binding 1: storage image")
    );
}

#[test]
fn ls_gives_name_kind_and_count() {
    let sandbox = Sandbox::empty();
    sandbox.write_module("c.irm", &functions(&[("f", 1), ("f", 2)]));
    let symbol = json!({"name": "f", "kind": "export", "instructions": 2});
    assert_eq!(
        sandbox.json("irpack ls c.irm --json"),
        json!([symbol, symbol])
    );
    sandbox.write_module("empty.irm", &functions(&[]));
    assert_eq!(sandbox.json("irpack ls empty.irm --json"), json!([]));
}

#[test]
fn dump_shows_every_match_of_a_symbol_or_says_no() {
    let sandbox = Sandbox::empty();
    sandbox.write_module("c.irm", &functions(&[("f", 111), ("g", 222), ("f", 333)]));
    let text = sandbox.ok("irpack dump c.irm --symbol f");
    assert!(text.contains("111") && !text.contains("222") && text.contains("333"));
    let missing = sandbox.run("irpack dump c.irm --symbol h");
    assert_eq!((missing.status, &*missing.stdout), (1, ""));
}

#[test]
fn dump_takes_the_options_of_each_dialect() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .ok("irpack dump a.spv")
            .contains("%main = OpFunction %void")
    );
    assert!(!sandbox.ok("irpack dump a.spv --raw-id").contains("%main"));
    assert!(
        sandbox
            .ok("irpack dump old.slang-module --slang-release 2025.11.1")
            .contains("7919")
    );
    let wrong = "irpack dump old.slang-module --slang-release 2024.11";
    sandbox.fails(
        wrong,
        "old.slang-module: the module is not from Slang 2024.11",
    );
}

#[test]
fn an_opaque_slang_module_is_kept_and_said_to_be_so() {
    let sandbox = Sandbox::new();
    let mut bytes = sandbox.read("s.slang-module");
    let magic = memchr::memmem::find(&bytes, b"\xabfossil").unwrap();
    bytes[magic + 40] = 0; // The version of the layout.
    sandbox.write("bad.slang-module", bytes.clone());
    let damage = format!("at byte {}: the IR is damaged", magic + 40);
    sandbox.fails("irpack verify bad.slang-module", &damage);
    bytes[magic + 40] = 2;
    let release = memchr::memmem::find(&bytes[magic..], b"2026.").unwrap();
    bytes[magic + release + 2] = b'9';
    sandbox.write("new.slang-module", bytes);
    let verdict = sandbox.ok("irpack verify new.slang-module");
    assert!(verdict.contains("instructions not checked"), "{verdict}");
    sandbox
        .ok("irpack encode new.slang-module; irpack decode new.irm -o - | cmp - new.slang-module");
    assert!(
        sandbox
            .ok("irpack verify new.irm; irpack info new.irm")
            .contains("opaque:")
    );
    assert_eq!(sandbox.json("irpack info new.irm --json")["opaque"], true);
    for command in [
        "ls",
        "dump",
        "dump -s f",
        "strip -o x",
        "diff s.slang-module",
    ] {
        sandbox.fails(
            &format!("irpack {command} new.irm"),
            "new.irm: the module is from Slang version",
        );
    }
}

#[test]
fn diff_tells_what_changed() {
    let sandbox = Sandbox::new();
    sandbox.write_module(
        "old.irm",
        &functions(&[("same", 1), ("edited", 2), ("gone", 3)]),
    );
    sandbox.write_module(
        "new.irm",
        &functions(&[("same", 1), ("edited", 5), ("come", 4)]),
    );
    let text = sandbox.ends(1, "irpack diff old.irm new.irm");
    assert!(
        text.contains("changed: edited\n") && text.contains("return 5\n"),
        "{text}"
    );
    assert_eq!(sandbox.ends(1, "irpack diff old.irm new.irm --quiet"), "");
    let diff: Value = sandbox
        .ends(1, "irpack diff old.irm new.irm --json")
        .parse()
        .unwrap();
    let names = ["removed", "added", "changed"].map(|key| column(&diff[key], "name"));
    assert_eq!(names, [json!(["gone"]), json!(["come"]), json!(["edited"])]);
    assert_eq!(diff["equal"], false);

    assert_eq!(
        sandbox.ok("irpack encode a.spv -o - | irpack diff a.spv -"),
        ""
    );
    assert_eq!(
        sandbox.json("irpack diff a.spv a.spv --json")["equal"],
        true
    );
    sandbox.ends(
        1,
        "irpack strip a.spv -o bare.spv; irpack diff a.spv bare.spv",
    );
    sandbox.ok("irpack diff a.spv bare.spv --ignore-debug");
    sandbox.ends(1, "irpack diff a.spv s.slang-module");
}

#[test]
fn hash_prints_lines_like_b3sum() {
    let sandbox = Sandbox::new();
    let hashes = |script: &str| -> Vec<(String, String)> {
        let split = |line: &str| {
            (
                line[..64].into(),
                line[64..].strip_prefix("  ").unwrap().into(),
            )
        };
        sandbox.ok(script).lines().map(split).collect()
    };
    sandbox.ok("irpack encode a.spv; irpack strip a.spv -o bare");
    let files = hashes("irpack hash a.spv a.irm bare");
    assert!(files[0].0 == files[1].0 && files[0].0 != files[2].0 && files[1].1 == "a.irm");
    let files = hashes("irpack hash a.spv bare --ignore-debug");
    assert_eq!(files[0].0, files[1].0);

    sandbox.write_module("x", &functions(&[("f", 1), ("g", 2)]));
    sandbox.write_module("y", &functions(&[("f", 1), ("g", 3)]));
    assert_eq!(hashes("irpack hash x --symbols")[1].1, "g");
    assert_eq!(hashes("irpack hash b.vert.spv --symbols").len(), 1);
    let both = hashes("irpack hash x y --symbols");
    assert!(both[0].0 == both[2].0 && both[1].0 != both[3].0 && both[3].1 == "y:g");
}

#[test]
fn control_characters_reach_neither_text_nor_json() {
    const NAME: &str = "a\u{1b}[2J\u{7f}\u{9b}\u{202e}\r\u{e9}";
    let sandbox = Sandbox::empty();
    let description = Description::new(NAME, 1).symbol(FUNC, SymbolKind::Name, 0);
    for (file, value) in [("x", 1), ("y", 2)] {
        let mut builder = description.builder().unwrap();
        builder.add(
            Builder::ROOT,
            FUNC,
            None,
            &[Operand::Str(NAME.as_bytes()), Operand::I64(value)],
        );
        builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(b"\xff\x9b")]);
        builder.attach(NAME, Role::Content, file);
        sandbox.write_module(file, &builder.finish().unwrap());
    }
    let commands = ["info x", "ls x", "diff x y"].map(|it| [it.into(), format!("{it} --json")]);
    let others = ["dump x", "hash x --symbols", "decode x"].map(String::from);
    for command in commands.iter().flatten().chain(&others) {
        let outcome = sandbox.run(&format!("irpack {command} 2>&1"));
        let is_safe = |c| matches!(c, ' '..='~' | '\n' | '\u{e9}');
        assert!(
            outcome.stdout.contains("[2J") && outcome.stdout.chars().all(is_safe),
            "{outcome:?}"
        );
    }
    assert_eq!(sandbox.json("irpack ls x --json")[0]["name"], NAME);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the tool `script`"]
fn a_terminal_gets_colour_and_escaped_strings() {
    let sandbox = Sandbox::new();
    let mut spirv = sandbox.read("a.spv");
    let name = memchr::memmem::find(&spirv, b"main").unwrap();
    spirv[name] = 0x07;
    sandbox.write("bell.spv", spirv);
    for command in ["dump bell.spv", "diff a.spv bell.spv", "--help"] {
        let coloured = sandbox.on_terminal(&format!("irpack {command}")).stdout;
        let plain = sandbox
            .on_terminal(&format!("NO_COLOR=1 irpack {command}"))
            .stdout;
        assert!(
            coloured.contains('\x1b') && !coloured.contains('\x07'),
            "{command}"
        );
        assert!(!plain.contains(['\x1b', '\x07']), "{command}");
    }
    let piped = sandbox.ok("irpack dump bell.spv");
    assert!(piped.contains("\"\x07ain\"") && !piped.contains('\x1b'));
    assert!(
        sandbox
            .ok("irpack dump a.spv --color always")
            .contains('\x1b')
    );
}

#[test]
fn info_tells_the_two_sources_of_a_blend_apart() {
    let main = u32::from_le_bytes(*b"main");
    let instructions: [(u32, &[u32]); 16] = [
        (17, &[1]),                   // OpCapability Shader
        (14, &[0, 1]),                // OpMemoryModel Logical GLSL450
        (15, &[4, 1, main, 0, 2, 3]), // OpEntryPoint Fragment
        (71, &[2, 30, 0]),            // OpDecorate Location
        (71, &[2, 32, 1]),            // OpDecorate Index
        (71, &[3, 30, 0]),            // OpDecorate Location
        (22, &[4, 32]),               // OpTypeFloat
        (32, &[5, 3, 4]),             // OpTypePointer Output
        (59, &[5, 2, 3]),             // OpVariable
        (59, &[5, 3, 3]),             // OpVariable
        (19, &[6]),                   // OpTypeVoid
        (33, &[7, 6]),                // OpTypeFunction
        (54, &[6, 1, 0, 7]),          // OpFunction
        (248, &[8]),                  // OpLabel
        (253, &[]),                   // OpReturn
        (56, &[]),                    // OpFunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, 9, 0];
    for (op, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | op);
        words.extend(operands);
    }
    let sandbox = Sandbox::empty();
    let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    sandbox.write("dual.spv", bytes);
    let text = sandbox.ok("irpack info dual.spv");
    assert!(
        text.contains("location 0: f32") && text.contains("location 0 index 1: f32"),
        "{text}"
    );
    let outputs = &sandbox.json("irpack info dual.spv --json")["entry_points"][0]["outputs"];
    assert_eq!([&outputs[0]["index"], &outputs[1]["index"]], [0, 1]);
}

#[test]
fn a_damaged_line_table_is_blamed_on_its_file() {
    let sandbox = Sandbox::new();
    let mut bytes = sandbox.read("s.slang-module");
    let count = memchr::memmem::find(&bytes, b"Sdln").unwrap() + 8;
    bytes[count + 3] = 1;
    sandbox.write("bad", bytes);
    let fault = format!("bad: at byte {count}: the debug chunk is damaged");
    for command in [
        "verify bad",
        "diff bad s.slang-module",
        "diff s.slang-module bad",
    ] {
        sandbox.fails(&format!("irpack {command}"), &fault);
    }
}
