//! `strip` and `extract`.

use irpack::ir::{RawLoc, Role};
use irpack::{Builder, Format, InstId, Operand, Reader, Source};

use crate::inspect::{FUNC, calc};
use crate::sandbox::Sandbox;

fn has(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

#[test]
fn the_format_is_the_inputs_unless_the_name_says_otherwise() {
    let sandbox = Sandbox::new();
    sandbox.ok("irpack encode a.spv --codec lz4");
    for command in ["strip IN", "extract IN main"] {
        for (input, output, format) in [
            ("a.spv", "out", Format::Spirv),
            ("a.spv", "out.irm", Format::Irm),
            ("a.irm", "out.spv", Format::Spirv),
            ("a.irm", "out", Format::Irm),
        ] {
            let command = command.replace("IN", input);
            sandbox.ok(&format!(
                "irpack {command} -o {output}; irpack verify {output}"
            ));
            assert_eq!(Format::of(&sandbox.read(output)), Some(format));
        }
        assert_eq!(sandbox.json("irpack info out --json")["codec"], "lz4");
    }
}

#[test]
fn strip_removes_the_source_of_spirv_and_slang() {
    let sandbox = Sandbox::new();
    for (file, private) in [
        ("debug.spv", "Moves particles"),
        ("s.slang-module", "scale.slang"),
    ] {
        sandbox.ok(&format!("irpack strip {file} -o out"));
        assert!(has(&sandbox.read(file), private) && !has(&sandbox.read("out"), private));
    }
    sandbox.ok("irpack strip debug.spv -o kept; irpack strip debug.spv -o dense --renumber");
    sandbox.ok("irpack diff kept dense");
    let bound = |name| u32::from_le_bytes(sandbox.read(name)[12..16].try_into().unwrap());
    assert!(bound("dense") < bound("kept"));

    sandbox.fails("irpack strip debug.spv -o debug.spv", "also the input");
    sandbox.ok("irpack strip debug.spv -o debug.spv --force; cmp debug.spv kept");
}

#[test]
fn strip_removes_the_locations_of_any_dialect() {
    let mut builder = calc().builder().unwrap();
    builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(b"main")]);
    builder.set_raw_loc(Builder::ROOT, RawLoc(7));
    builder.attach("paths", Role::Debug, "/home/me");
    builder.attach("abi", Role::Content, "2");
    let sandbox = Sandbox::empty();
    sandbox.write_module("in.irm", &builder.finish().unwrap());
    sandbox.ok("irpack strip in.irm -o out.irm");

    let stripped = Reader::open(sandbox.path("out.irm")).unwrap();
    assert_eq!(stripped.raw_loc(InstId::ROOT).unwrap(), None);
    assert_eq!(stripped.attachment("paths").unwrap(), None);
    assert_eq!(stripped.attachment("abi").unwrap(), Some(&b"2"[..]));
    assert!(stripped.symbol("main").is_ok());
    sandbox.fails("irpack decode out.irm", "no format but .irm");
}

#[test]
fn extract_keeps_only_what_is_needed() {
    let sandbox = Sandbox::new();
    let names = sandbox.ok("irpack extract a.spv 'pull(vf3;vf4;' -o part; irpack ls part");
    assert!(
        names.contains("pull") && !names.contains("splat"),
        "{names}"
    );

    let missing = sandbox.run("irpack extract a.spv main nothing -o none");
    assert!(
        missing.status == 1
            && missing
                .stderr
                .contains("a.spv: no symbol is named 'nothing'")
    );
    assert!(!sandbox.path("none").exists());
}

#[test]
fn a_part_of_a_slang_module_is_only_an_irm_without_the_ast() {
    let sandbox = Sandbox::new();
    sandbox.fails(
        "irpack extract s.slang-module scaled -o part",
        "only be written as .irm",
    );
    let text = sandbox.ok(
        "
        irpack extract s.slang-module scaled -o part.irm; irpack ls part.irm; irpack info part.irm",
    );
    assert!(text.contains("scaled") && !text.contains("halved") && !text.contains("slang.ast"));
    sandbox.fails("irpack decode part.irm", "part.irm: ");
}

#[test]
fn an_output_is_not_named_as_another_dialect() {
    let sandbox = Sandbox::new();
    sandbox.ok("irpack encode a.spv s.slang-module");
    for command in [
        "strip a.spv",
        "strip a.irm",
        "extract a.spv main",
        "decode a.irm",
    ] {
        let cause = "a SPIR-V module cannot be written as .slang-module";
        sandbox.fails(&format!("irpack {command} -o x.slang-module"), cause);
    }
    for command in ["strip s.slang-module", "strip s.irm", "decode s.irm"] {
        let cause = "a Slang module cannot be written as .spv";
        sandbox.fails(&format!("irpack {command} -o x.spv"), cause);
    }
}
