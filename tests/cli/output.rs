//! Output appears whole or not at all, wherever it goes.

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::Sandbox;

#[test]
fn the_input_is_replaced_only_by_force() {
    let sandbox = Sandbox::new();
    sandbox.ok("ln -s a.spv link; cp a.spv copy");
    for output in ["a.spv", "./a.spv", "link"] {
        sandbox.fails(
            &format!("irpack encode a.spv -o {output}"),
            "also the input",
        );
    }
    for command in ["encode", "decode", "strip"] {
        sandbox.fails(
            &format!("irpack {command} - -o link < a.spv"),
            "also the input",
        );
    }
    sandbox.ok("irpack decode - -o a.spv -f < a.spv; irpack decode - -o copy < a.spv");
    sandbox.ok("cmp a.spv copy; ln a.spv hard; irpack encode a.spv -o hard; cmp a.spv copy");
    sandbox.ok("irpack encode a.spv -o link -f; cmp a.spv hard; test -L link");
}

#[test]
fn links_are_written_through() {
    Sandbox::new().ok("
        mkdir sub; ln -s target.irm sub/link; irpack encode a.spv -o sub/link
        test -L sub/link; irpack verify sub/target.irm");
}

#[test]
fn devices_pipes_and_descriptors_are_written_in_place() {
    Sandbox::new().ok("
        irpack encode a.spv
        irpack decode a.irm -o /dev/stdout | cmp - a.spv
        mkfifo fifo; irpack decode a.irm -o fifo & cmp fifo a.spv; wait $!; test -p fifo
        irpack decode a.irm -o /dev/null; test -c /dev/null
        echo start > log; irpack decode a.irm -o /dev/fd/3 3>> log
        irpack decode a.irm -o /dev/stdout >> log
        echo start | cat - a.spv a.spv | cmp - log
        irpack decode <(cat a.irm) -o - | cmp - a.spv");
}

#[test]
fn folders_take_a_derived_name_and_are_not_made_by_accident() {
    let sandbox = Sandbox::new();
    sandbox.ok("mkdir d; irpack encode a.spv -o d; irpack encode a.spv -o e/; cmp d/a.irm e/a.irm");
    sandbox.fails("irpack encode a.spv -o no/a.irm", "no/a.irm: No such file");
    sandbox.fails("irpack encode - -o d < a.spv", "no name");
}

#[test]
fn permissions_are_the_old_ones_or_follow_the_umask() {
    let sandbox = Sandbox::new();
    sandbox.ok("
        touch old; chmod 4604 old; umask 027
        irpack encode a.spv -o old; irpack encode a.spv -o new");
    let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o7777;
    assert_eq!((mode("old"), mode("new")), (0o604, 0o640));
}

#[test]
fn a_failure_or_a_kill_leaves_the_old_output() {
    let sandbox = Sandbox::new();
    sandbox.ok("irpack encode debug.spv; cp debug.irm bad.irm; echo older > out");
    sandbox.damage("bad.irm", 20);
    sandbox.fails("irpack decode bad.irm -o out", "bad.irm: at byte");

    // Past this limit a write fails as on a full disk, or else the kernel kills the writer.
    let limited = "ulimit -c 0 -f 1; irpack decode debug.irm -o out";
    sandbox.fails(&format!("trap '' XFSZ; {limited}"), "out: File too large");
    assert!(![0, 2].contains(&sandbox.run(limited).status));
    assert_eq!(sandbox.read("out"), b"older\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_device_is_an_error() {
    let sandbox = Sandbox::new();
    for command in ["encode -o -", "dump", "info", "ls", "hash", "verify"] {
        let script = format!("irpack {command} a.spv > /dev/full");
        sandbox.fails(&script, "standard output: No space left");
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly_with_its_status() {
    let sandbox = Sandbox::new();
    let closed = "mkfifo fifo; exec 3<> fifo 4> fifo 3<&-; rm fifo";
    let commands = [
        (0, "encode a.spv -o -"),
        (0, "dump a.spv"),
        (0, "info a.spv --json"),
        (0, "ls a.spv"),
        (0, "hash a.spv debug.spv"),
        (0, "verify a.spv"),
        (0, "completions bash"),
        (0, "--help"),
        (1, "diff a.spv debug.spv"),
    ];
    for (status, command) in commands {
        let outcome = sandbox.run(&format!("{closed}; irpack {command} >&4"));
        assert_eq!(
            (outcome.status, &*outcome.stderr),
            (status, ""),
            "{command}"
        );
    }
    sandbox.ends(2, &format!("{closed}; irpack verify missing 2>&4"));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the tool `script`"]
fn a_terminal_neither_gets_nor_gives_binary_data() {
    let sandbox = Sandbox::new();
    for command in ["encode a.spv -o -", "decode a.spv -o /dev/tty", "info -"] {
        let outcome = sandbox.on_terminal(&format!("irpack {command}"));
        assert!(
            outcome.status == 2 && outcome.stdout.contains("a terminal"),
            "{outcome:?}"
        );
    }
}
