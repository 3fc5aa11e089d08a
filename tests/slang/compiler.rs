//! The real compiler imports what is exported, without its source.

use std::path::Path;

use irpack::{Module, slang};

use crate::common::{corpus, read, slangc};
use crate::{FACTOR, SCALE, find, fixture, fixture_path, with_factor};

/// The SPIR-V of the shader at `entry`, which imports `module` as `name`.
fn compile(release: &str, entry: &Path, name: &str, module: &Module) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("entry.slang", read(entry));
    write(
        &format!("{name}.slang-module"),
        slang::export(module).unwrap(),
    );
    let arguments = "entry.slang -target spirv -O0 -entry computeMain -stage compute -o out.spv";
    // Older releases miss their optimizer and report failure, yet write all output.
    let output = slangc(release)
        .args(arguments.split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    let spirv = std::fs::read(folder.path().join("out.spv"));
    spirv.unwrap_or_else(|_| panic!("{release} {name}: {output:?}"))
}

#[test]
#[ignore = "needs the tools"]
fn an_edited_constant_reaches_the_spirv() {
    for name in SCALE {
        let (release, _) = name.split_once('/').unwrap();
        let module = slang::import(&fixture(name)).unwrap();
        for as_new_literal in [false, true] {
            let edited = with_factor(&module, 104_729, as_new_literal);
            let spirv = compile(release, &fixture_path("entry.slang"), "scale", &edited);
            assert!(find(&spirv, 104_729_u32.to_le_bytes()).is_some(), "{name}");
            assert_eq!(find(&spirv, (FACTOR as u32).to_le_bytes()), None, "{name}");
        }
    }
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn a_stripped_module_compiles_to_the_same_spirv() {
    for release in ["2025.6.3", "2025.11.1", "2026.14.1"] {
        for name in ["autodiff", "constants", "generics", "strings"] {
            let path = corpus(&format!("slang/{release}/{name}-g.slang-module"));
            let entry = corpus(&format!("slang/own-sources/{name}_entry.slang"));
            let module = slang::import(&read(path)).unwrap();
            let stripped = compile(release, &entry, name, &slang::strip(&module).unwrap());
            let plain = compile(release, &entry, name, &module);
            assert!(plain == stripped, "{release} {name}");
        }
    }
}

#[test]
#[ignore = "needs the tools"]
fn strip_refuses_a_path_in_any_spelling_and_keeps_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().display();
    for (name, text) in [
        ("lib/noise.slang", "public float g() { return 1; }"),
        (
            "lib/part.slang",
            "implementing main; float g() { return 1; }",
        ),
        (
            "app/near.slang",
            "implementing main; float g() { return 1; }",
        ),
    ] {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    for release in ["2025.6.3", "2025.11.1", "2026.14.1"] {
        for (line, strips) in [
            (format!("import \"{root}/lib/noise.slang\""), false),
            (format!("import \"{root}/lib/noise\""), false),
            (format!("__include \"{root}/lib/part.slang\""), false),
            (format!("__include \"{root}/app/near\""), false),
            ("__include \"../lib/part\"".into(), false),
            ("import \"noise.slang\"".into(), false),
            ("import noise".into(), true),
            ("import lib.noise".into(), true),
        ] {
            let main = folder.path().join("app/main.slang");
            let text = format!("module main; {line}; public float f() {{ return g(); }}");
            std::fs::write(&main, text).unwrap();
            let arguments = "-g0 -I lib -I . -o out.slang-module".split(' ');
            let mut command = slangc(release);
            command.arg(main).args(arguments).current_dir(&folder);
            assert!(command.status().unwrap().success(), "{release} {line}");
            let module = slang::import(&read(folder.path().join("out.slang-module"))).unwrap();
            assert_eq!(slang::strip(&module).is_ok(), strips, "{release} {line}");
        }
    }
}
