//! `pack` and `unpack`, and the other commands on packs.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// A sandbox in which the folder `in` is packed as `p.irpk`.
fn packed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("
        mkdir -p in/sub; cp a.spv s.slang-module in; cp a.spv 'in/sub/水 copy.spv'
        echo '{}' > in/sub/r.json; irpack pack in -o p.irpk");
    sandbox
}

#[test]
fn a_folder_comes_back_whole_or_by_name() {
    let sandbox = packed();
    sandbox.ok("
        irpack unpack p.irpk -o all; diff -r in all
        irpack unpack p.irpk -o some sub/r.json a.spv; test $(find some -type f | wc -l) = 2
        irpack unpack p.irpk -o - a.spv | cmp - a.spv
        irpack pack in -o - --codec lz4 --level 19 | irpack unpack - -o piped; diff -r in piped");
    let missing = sandbox.run("irpack unpack p.irpk -o none a.spv nothing");
    assert!(missing.status == 1 && missing.stderr.contains("nothing"));
    sandbox.fails(
        "irpack unpack a.spv -o none",
        "found a SPIR-V binary; expected",
    );
    sandbox.fails("irpack decode p.irpk", "found an irpack pack; expected");
}

#[test]
fn pack_tells_what_it_saved_and_what_did_not_parse() {
    let sandbox = packed();
    let told = sandbox.ok("head -c 102 a.spv > in/cut.spv; irpack pack in -o p.irpk 2>&1");
    let size = sandbox.read("p.irpk").len();
    assert!(
        told.starts_with("warning: cut.spv: stored as it is: "),
        "{told}"
    );
    assert!(
        told.contains("\npacked 5 files (3 modules, 1 duplicate): "),
        "{told}"
    );
    assert!(told.contains(&format!(" -> {size} bytes, ")), "{told}");
}

#[test]
fn a_pack_is_written_like_any_other_output() {
    let sandbox = packed();
    sandbox.ok("
        chmod 604 p.irpk; ln -s p.irpk link; irpack pack in -o link --codec none; test -L link
        find p.irpk -perm 604 | grep -q .; irpack info p.irpk | grep 'codec: *none'
        umask 027; irpack pack in -o new; find new -perm 640 | grep -q .
        irpack pack in -o /dev/null; test -c /dev/null
        cp p.irpk before; ln -s nowhere in/dangling");
    sandbox.fails("irpack pack in -o p.irpk", "in/dangling");
    sandbox.fails("irpack pack missing -o p.irpk", "missing: No such file");
    sandbox.fails("irpack pack a.spv -o p.irpk", "a.spv: ");
    sandbox.ok("cmp p.irpk before; rm in/dangling");

    sandbox.fails(
        "irpack pack in -o in/a.spv",
        "one of the files to be packed",
    );
    sandbox.ok("irpack pack in -o in/p; irpack pack in -o in/p; irpack diff in/p p.irpk");
}

#[test]
fn ls_info_and_verify_take_packs() {
    let sandbox = packed();
    let entries = sandbox.json("irpack ls p.irpk --json");
    let size = sandbox.read("a.spv").len();
    assert_eq!(
        entries[2],
        json!({"name": "sub/r.json", "kind": "file", "bytes": 3})
    );
    assert_eq!(
        entries[3],
        json!({"name": "sub/水 copy.spv", "kind": "spirv", "bytes": size})
    );
    assert_eq!(sandbox.ok("irpack ls <(cat p.irpk)").lines().count(), 4);
    let info = sandbox.json("irpack info - --json < p.irpk");
    assert_eq!(info["entries"], 4);
    assert_eq!(info["file_bytes"], sandbox.read("p.irpk").len());
    assert_eq!(sandbox.ok("irpack verify p.irpk"), "p.irpk: ok\n");
}

#[test]
fn a_damaged_block_loses_only_its_entries_and_they_are_listed() {
    let sandbox = packed();
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<_> = (0..1 << 20).map(|_| random.u8(..)).collect();
    sandbox.write("in/noise", noise);
    sandbox.ok("irpack pack in -o p.irpk");
    sandbox.damage("p.irpk", 1 << 19);
    for command in ["verify p.irpk", "unpack p.irpk -o out"] {
        let outcome = sandbox.run(&format!("irpack {command}"));
        let blamed = |name| outcome.stderr.contains(name);
        assert!(
            outcome.status == 2 && blamed("noise") && !blamed("a.spv"),
            "{outcome:?}"
        );
    }
    sandbox.ok("rm in/noise; diff -r in out");
}

#[test]
fn diff_compares_modules_as_programs_and_other_entries_as_bytes() {
    let sandbox = packed();
    sandbox.ok("irpack pack in -o q.irpk --codec lz4; irpack diff p.irpk q.irpk");
    sandbox.ok("irpack strip a.spv -o in/a.spv; irpack pack in -o q.irpk");
    let text = sandbox.ends(1, "irpack diff p.irpk q.irpk");
    assert!(
        text.starts_with("entry changed: a.spv\n") && text.contains("OpName"),
        "{text}"
    );
    assert_eq!(sandbox.ends(1, "irpack diff p.irpk q.irpk --quiet"), "");
    assert_eq!(sandbox.ok("irpack diff p.irpk q.irpk --ignore-debug"), "");

    sandbox.ok("mv in/s.slang-module in/t; echo [] > in/sub/r.json; irpack pack in -o q.irpk");
    let diff = sandbox.ends(1, "irpack diff p.irpk q.irpk --ignore-debug --json");
    let expected = json!({
        "equal": false,
        "removed": [{"name": "s.slang-module"}],
        "added": [{"name": "t"}],
        "changed": [{"name": "sub/r.json", "diff": null}],
    });
    assert_eq!(diff.parse::<Value>().unwrap(), expected);
    sandbox.fails("irpack diff p.irpk a.spv", "cannot be compared");
}

#[test]
fn unpack_spares_its_input() {
    let sandbox = packed();
    sandbox.ok("touch in/p.irpk; irpack pack in -o p.irpk; mkdir out; cp p.irpk out");
    for input in ["out/p.irpk", "- < out/p.irpk"] {
        let outcome = sandbox.run(&format!("irpack unpack -o out {input}"));
        assert!(
            outcome.status == 2 && outcome.stderr.contains("the pack itself"),
            "{outcome:?}"
        );
        sandbox.ok("cmp p.irpk out/p.irpk; cmp a.spv out/a.spv; rm out/a.spv");
    }
}
