//! Real modules of six releases.

use irpack::slang::{self, Opcodes};
use irpack::{Module, Source};

use crate::common::{corpus, corpus_files, read, slang_core};
use crate::{find, imports_exactly, mutate, position_of};

fn regenerated(file: &[u8], name: &str) -> Module {
    let module = slang::import(file).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(module.attachment("slang.patch").unwrap(), None, "{name}");
    assert!(slang::export(&module).unwrap() == file, "{name}");
    module
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_comes_back_with_the_expected_counts_and_release() {
    let expected = String::from_utf8(read(corpus("slang/expected.tsv"))).unwrap();
    let rows: Vec<Vec<_>> = expected
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), corpus_files("slang", "slang-module").len());
    for row in rows {
        let (name, version) = (row[0], row[1]);
        let module = regenerated(&read(corpus("slang").join(name)), name);
        let counts = [module.ids().len(), module.top_level().len()];
        assert_eq!(counts.map(|count| count.to_string()), row[3..5], "{name}");

        let release = version.parse().ok();
        let recognized = Opcodes::of(module.dialect());
        match recognized {
            Some(opcodes) => assert_eq!(opcodes.release(), release, "{name}"),
            None => assert!(name.contains("empty"), "{name}"),
        }
        let named = release.map(|release| Opcodes::of_release(&module, release).unwrap());
        let opcodes = named.or(recognized).unwrap();
        assert!(
            module.insts().all(|inst| opcodes.name(inst.op()).is_some()),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the tools"]
fn core_modules_come_back() {
    for (release, instructions, top_level) in [
        ("2025.6.3", 199_684, 20_710),
        ("2025.11.1", 219_433, 22_289),
        ("2026.14.1", 430_364, 42_239),
    ] {
        let module = regenerated(&read(slang_core(release)), release);
        assert_eq!(
            (module.ids().len(), module.top_level().len()),
            (instructions, top_level)
        );
        assert_eq!(
            Opcodes::of(module.dialect()).unwrap().release(),
            release.parse().ok()
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn locations_match_the_source() {
    let source = String::from_utf8(read(corpus("slang/own-sources/constants.slang"))).unwrap();
    let mut checked = 0;
    for path in corpus_files("slang", "slang-module") {
        if !path.ends_with("constants-g.slang-module") {
            continue;
        }
        let module = slang::import(&read(&path)).unwrap();
        for (line, number) in source.lines().zip(1..) {
            let Some((head, _)) = line.split_once("()") else {
                continue;
            };
            let (before, name) = head.rsplit_once(' ').unwrap();
            let expected = format!("constants.slang:{number}:{}", before.len() + 2);
            assert_eq!(position_of(&module, name), expected, "{path:?}");
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
#[ignore = "needs the corpus"]
fn strip_removes_every_path_or_finds_one_in_the_ast() {
    let mut stripped = 0;
    for path in corpus_files("slang", "slang-module") {
        match slang::strip(&slang::import(&read(&path)).unwrap()) {
            Ok(module) => {
                assert_eq!(
                    find(&slang::export(&module).unwrap(), ".slang"),
                    None,
                    "{path:?}"
                );
                stripped += 1;
            }
            Err(error) => assert!(error.message().contains("in its AST"), "{path:?}: {error}"),
        }
    }
    assert!(stripped > 100);
}

#[test]
#[ignore = "needs the corpus"]
fn mutated_files_are_refused_or_come_back_exactly() {
    let files = corpus_files("slang", "slang-module").into_iter().map(read);
    let files: Vec<_> = files.filter(|file| file.len() < 30_000).collect();
    let mut rng = fastrand::Rng::with_seed(3);
    let picks = files.iter().cycle().take(100_000);
    let imported = picks
        .filter(|file| imports_exactly(&mutate(&mut rng, file)))
        .count();
    assert!((1..100_000).contains(&imported));
}
