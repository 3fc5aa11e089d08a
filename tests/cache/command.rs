//! `irpack cache`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use irpack::Options;
use irpack::cache::{Event, Key};
use tempfile::tempdir;

use crate::common::{self, run};
use crate::support::*;

#[test]
fn put_get_stats_gc_clear() {
    let dir = tempdir().unwrap();
    let cache = |args: &[&str]| {
        let mut command = irpack("cache", args);
        command.current_dir(&dir);
        command
    };
    let irm = irpack::to_vec(&module(1, LARGE), &Options::default()).unwrap();
    for (key, bytes) in [("../a b/ключ", spirv(1)), ("", irm)] {
        let (code, _, errors) = outcome(&mut cache(&["get", key, "-o", "missed"]));
        assert!(code == 1 && errors.contains("no entry"), "{code}: {errors}");
        fs::write(dir.path().join("in"), &bytes).unwrap();
        run(&mut cache(&["put", key, "in"]));
        run(&mut cache(&["get", key, "-o", "out"]));
        assert_eq!(common::read(dir.path().join("out")), bytes);
    }
    assert!(!dir.path().join("missed").exists());

    let counted = stats(&mut cache(&["stats"]));
    assert_eq!(
        [&counted["entries"], &counted["hits"], &counted["misses"]],
        [2, 2, 2]
    );
    assert_eq!(counted["misses_by_cause"]["absent"], 2);
    let text = String::from_utf8(run(&mut cache(&["stats"]))).unwrap();
    assert!(
        text.contains("of 1.00 GiB") && text.contains("  absent"),
        "{text}"
    );

    assert_eq!(
        run(&mut cache(&["get", "../a b/ключ", "-o", "-"])),
        spirv(1)
    );
    assert!(run(&mut cache(&["gc", "--max-size", "8K"])).starts_with(b"removed 1 entry"));
    assert_eq!(run(&mut cache(&["clear"])), b"removed 1 entry, 4.00 KiB\n");
}

#[test]
fn the_environment_names_the_folder() {
    let dir = tempdir().unwrap();
    let folder = |variable| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_irpack"));
        command.env_clear().env(variable, dir.path());
        stats(command.args(["cache", "stats"]))["dir"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let dir = dir.path().to_str().unwrap();
    assert_eq!(folder("IRPACK_CACHE_DIR"), dir);
    assert!(folder("HOME").starts_with(dir) && folder("HOME").ends_with("/irpack"));
}

#[test]
fn bad_input_is_an_error_that_names_it() {
    let dir = tempdir().unwrap();
    let file = dir.path().join("shader.glsl");
    fs::write(&file, "void main() {}").unwrap();
    for mut command in [
        irpack(&dir, &["put", "k", file.to_str().unwrap()]),
        irpack(&file, &["stats"]),
    ] {
        let (code, _, errors) = outcome(&mut command);
        assert!(code == 2 && errors.contains("shader.glsl"), "{errors}");
    }
}

#[test]
fn a_damaged_large_entry_is_a_miss() {
    let dir = tempdir().unwrap();
    open(&dir).put(&key(1), &module(1, LARGE)).unwrap();
    let mut bytes = common::read(entry_path(&dir, &key(1)));
    bytes[100_000] ^= 1;
    fs::write(entry_path(&dir, &key(1)), bytes).unwrap();
    assert_eq!(outcome(&mut irpack(&dir, &["get", "1", "-o", "-"])).0, 1);
    assert_eq!(open(&dir).stats().unwrap().count(Event::Damaged), 1);
}

#[test]
fn a_read_only_folder_serves_hits() {
    const NOBODY: u32 = 65534;
    let dir = tempdir().unwrap();
    open(&dir)
        .put_file(&Key::from_text("k"), &spirv(1))
        .unwrap();
    fs::write(dir.path().join("in"), spirv(2)).unwrap();
    // Another user may not reach the build folder. `cp` copies it, since a file that this
    // process has open for writing cannot be run while another test starts a child.
    run(Command::new("cp")
        .arg(env!("CARGO_BIN_EXE_irpack"))
        .arg(dir.path()));
    let set_modes = |mode| {
        for file in walkdir::WalkDir::new(&dir) {
            fs::set_permissions(file.unwrap().path(), Permissions::from_mode(mode)).unwrap();
        }
    };
    let cache = |args: &[&str]| {
        let mut command = Command::new(dir.path().join("irpack"));
        command.env_clear().current_dir(&dir);
        // Root ignores permissions.
        if dir.path().metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        outcome(command.args(["cache", "--dir", "."]).args(args))
    };

    set_modes(0o555);
    let (code, _, errors) = cache(&["put", "k", "in"]);
    assert!(code == 2 && errors.contains("denied"), "{errors}");
    assert_eq!(
        cache(&["get", "k", "-o", "-"]),
        (0, spirv(1), String::new())
    );
    assert_eq!(cache(&["stats"]).0, 0);
    set_modes(0o700);
}

#[test]
fn a_write_that_fails_halfway_leaves_nothing() {
    let dir = tempdir().unwrap();
    let file = dir.path().join("in.irm");
    fs::write(
        &file,
        irpack::to_vec(&module(1, LARGE), &Options::default()).unwrap(),
    )
    .unwrap();
    let put = irpack(&dir, &["put", "1", file.to_str().unwrap()]);
    let mut limited = Command::new("/bin/sh");
    limited
        .env_clear()
        .args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh"]);
    let (code, _, errors) = outcome(limited.arg(put.get_program()).args(put.get_args()));
    assert!(code == 2 && errors.contains("too large"), "{errors}");
    assert_eq!(
        files(dir.path().join("irpack-v1")).len(),
        1,
        "only the index is there"
    );
    assert_eq!(open(&dir).stats().unwrap().count(Event::StoreFailed), 1);
}

#[test]
#[cfg(not(feature = "s3"))]
fn a_remote_without_the_feature_is_said_so() {
    let dir = tempdir().unwrap();
    let mut command = irpack(&dir, &["get", "k", "-o", "-"]);
    let (code, _, errors) = outcome(command.env("IRPACK_CACHE_REMOTE", "s3://builds"));
    assert!(code == 1 && errors.contains("`s3` feature"), "{errors}");
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_files_come_back() {
    let dir = tempdir().unwrap();
    let cache = open(&dir);
    let shaders = common::corpus_files("spirv", "spv").into_iter().step_by(5);
    for path in shaders.chain(common::corpus_files("slang", "slang-module")) {
        let file = common::read(&path);
        cache.put_file(&key(1), &file).unwrap();
        assert!(cache.get_file(&key(1)).unwrap() == Some(file), "{path:?}");
    }
}
