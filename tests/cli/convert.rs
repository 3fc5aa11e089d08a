//! `encode`, `decode` and `verify`.

use irpack::Codec;

use crate::sandbox::{SAMPLES, Sandbox};

#[test]
fn every_sample_comes_back_with_every_codec() {
    let sandbox = Sandbox::new();
    for (name, _) in SAMPLES {
        for codec in Codec::ALL {
            sandbox.ok(&format!(
                "irpack encode {name} -o x.irm --codec {codec} --level 5
                 irpack decode x.irm -o back; cmp back {name}"
            ));
            assert_eq!(
                sandbox.json("irpack info x.irm --json")["codec"],
                codec.name()
            );
        }
    }
}

#[test]
fn a_dash_is_a_pipe_in_both_directions() {
    let sandbox = Sandbox::new();
    sandbox.ok("cat a.spv | irpack encode - -o - | irpack decode - | cmp - a.spv");
    sandbox.fails("irpack verify - - < a.spv", "only once");
    sandbox.fails(
        "irpack decode -",
        "standard input: at byte 0: found an empty file",
    );
}

#[test]
fn names_follow_from_the_input_and_the_dialect() {
    Sandbox::new().ok("
        cp a.spv plain; cp a.spv UPPER.SPV; cp a.spv x.bin
        irpack encode b.vert.spv s.slang-module plain UPPER.SPV x.bin
        cp UPPER.irm twice.spv.irm
        irpack decode b.vert.irm s.irm plain.irm twice.spv.irm x.bin.irm -o out
        cmp out/b.vert.spv b.vert.spv; cmp out/s.slang-module s.slang-module
        cmp out/plain.spv a.spv; cmp out/twice.spv a.spv; cmp out/x.bin.spv a.spv");
}

#[test]
fn a_derived_name_overwrites_only_by_force() {
    let sandbox = Sandbox::new();
    sandbox.write("a.irm", "older");
    sandbox.fails("irpack encode a.spv", "a.irm: the file exists; --force");
    sandbox.fails("irpack encode a.spv -o .", "--force");
    assert_eq!(sandbox.read("a.irm"), b"older");
    sandbox.ok("irpack encode a.spv --force; irpack verify a.irm");
    sandbox.fails("irpack decode a.irm", "a.spv: the file exists");

    sandbox.ok("ln -s nowhere debug.irm");
    sandbox.fails("irpack encode debug.spv", "debug.irm: the file exists");
}

#[test]
fn of_commands_that_race_for_a_derived_name_one_wins() {
    let sandbox = Sandbox::new();
    let script = "for i in {1..8}; do (irpack encode a.spv 2> /dev/null && echo won) & done; wait";
    assert_eq!(sandbox.ok(script), "won\n");
}

#[test]
fn encode_recodes_and_decode_passes_a_foreign_file_on() {
    Sandbox::new().ok("
        irpack encode a.spv -o direct.irm --codec lz4
        irpack encode a.spv -o - | irpack encode - --codec lz4 | cmp - direct.irm
        irpack decode a.spv -o - | cmp - a.spv");
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.spv", "text");
    let encoded = sandbox.run("irpack encode a.spv bad.spv missing.spv debug.spv");
    let blamed: Vec<_> = encoded
        .stderr
        .lines()
        .map(|it| it.split(": ").nth(1))
        .collect();
    assert_eq!(blamed, [Some("bad.spv"), Some("missing.spv")]);
    assert_eq!(encoded.status, 2);

    sandbox.damage("a.irm", 20);
    let verified = sandbox.run("irpack verify a.irm debug.irm s.slang-module");
    assert_eq!(verified.stdout, "debug.irm: ok\ns.slang-module: ok\n");
    assert!(verified.stderr.starts_with("irpack: a.irm: at byte "));
    assert_eq!(verified.status, 2);

    assert_eq!(
        sandbox.run("irpack decode a.irm debug.irm -o out").status,
        2
    );
    sandbox.ok("cmp out/debug.spv debug.spv; test ! -e out/a.spv");
}

#[test]
fn two_inputs_never_share_an_output() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/a.spv", sandbox.read("debug.spv"));
    let outcome = sandbox.run("irpack encode a.spv sub/a.spv -o out --force");
    assert!(outcome.status == 2 && outcome.stderr.contains("sub/a.spv: its output"));
    sandbox.ok("irpack decode out/a.irm -o - | cmp - a.spv");
    for output in ["-", "all.irm", "b.vert.spv"] {
        sandbox.fails(
            &format!("irpack encode a.spv debug.spv -o {output}"),
            "folder",
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn paths_need_not_be_utf8() {
    let shown = Sandbox::new().ok(r"
        cp a.spv $'caf\xe9 \e.spv'; irpack encode $'caf\xe9 \e.spv'
        irpack verify $'caf\xe9 \e.irm'");
    assert_eq!(shown, "caf\\xe9 \\u{1b}.irm: ok\n");
}
