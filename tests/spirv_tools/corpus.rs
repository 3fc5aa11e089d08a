//! Real files, judged by `spirv-val`.

use std::path::{Path, PathBuf};

use irpack::spirv::edit::Editor;
use irpack::spirv::trim::{Ids, extract, strip};
use irpack::spirv::{self, View, op};
use irpack::{ErrorKind, Module, Options, Reader, SymbolKind};

use crate::common::{corpus, corpus_files, read, tool};
use crate::dead_code::remove_dead_code;
use crate::lines::insert_at_random;
use crate::support::count;

/// What `spirv-val` has against `module`.
fn objection(module: &Module, options: &[&str]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, spirv::export(module).unwrap()).unwrap();
    let output = tool("spirv-val")
        .args(options)
        .arg(file.path())
        .output()
        .unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into())
}

/// Asserts that each of `results` is valid if `original` is.
fn assert_still_valid(path: &Path, original: &Module, results: &[(&str, Module)]) {
    let objection = |module| objection(module, &["--scalar-block-layout"]);
    for (at, (what, module)) in results.iter().enumerate() {
        let is_new = module != original && results[..at].iter().all(|it| it.1 != *module);
        if let Some(fault) = is_new.then(|| objection(module)).flatten() {
            assert!(
                objection(original).is_some(),
                "{what} of {}: {fault}",
                path.display()
            );
        }
    }
}

fn load(folder: &str) -> impl Iterator<Item = (PathBuf, Module)> {
    corpus_files(folder, "spv").into_iter().map(|path| {
        let module = spirv::import(&read(&path)).unwrap();
        (path, module)
    })
}

fn trim_every_way(folder: &str) {
    for (path, module) in load(folder) {
        assert!(
            Editor::new(&module).unwrap().finish().unwrap() == module,
            "{path:?}"
        );
        let mut results = vec![
            ("strip", strip(&module, Ids::Keep)),
            ("renumbering", strip(&module, Ids::Renumber)),
            ("dead code removal", remove_dead_code(&module)),
        ];
        let symbols = module.symbols().unwrap();
        let entry_points = symbols
            .iter()
            .filter(|it| it.kind == SymbolKind::EntryPoint);
        results.extend(entry_points.map(|it| ("extract", extract(&module, &[it.inst]))));
        let results = results
            .into_iter()
            .filter_map(|(what, result)| match result {
                Ok(result) => Some((what, result)),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Unsupported, "{path:?}: {error}");
                    assert!(objection(&module, &[]).is_some(), "{path:?}: {error}");
                    None
                }
            });
        assert_still_valid(&path, &module, &results.collect::<Vec<_>>());
    }
}

macro_rules! groups {
    ($($test:ident: $folder:literal,)*) => {$(
        #[test]
        #[ignore = "needs the corpus and the tools"]
        fn $test() {
            trim_every_way($folder);
        }
    )*};
}

groups! {
    debug_files_stay_valid: "spirv/debug",
    optimized_files_stay_valid: "spirv/ggml-opt",
    unoptimized_files_stay_valid: "spirv/ggml-unopt",
    graphics_files_stay_valid: "spirv/graphics",
    libclc_stays_valid: "spirv/libclc",
    odd_files_stay_valid_or_are_refused: "spirv-odd",
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn insertions_keep_lines_and_scopes() {
    for (path, module) in load("spirv/debug") {
        assert_still_valid(
            &path,
            &module,
            &[("insertion", insert_at_random(&module, 1))],
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn stripped_files_have_no_debug_information() {
    for (path, module) in load("spirv/debug") {
        let stripped = strip(&module, Ids::Keep).unwrap();
        let view = View::new(&stripped).unwrap();
        let mut sets = stripped.insts().filter_map(|inst| view.ext_inst(inst.id()));
        assert!(!sets.any(|(set, _)| set.is_debug_info()), "{path:?}");
        let left = [op::STRING, op::SOURCE, op::NAME, op::LINE].map(|op| count(&stripped, op));
        assert_eq!(left, [0; 4], "{path:?}");
    }
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn a_hundred_libclc_functions_are_valid_alone() {
    let module = spirv::import(&read(corpus("spirv/libclc/spirv64-mesa3d.spv"))).unwrap();
    let irm = irpack::to_vec(&module, &Options::default()).unwrap();
    let mut exports = module.symbols().unwrap();
    exports.retain(|it| it.kind == SymbolKind::Export && module.at(it.inst).op() == op::FUNCTION);
    for symbol in exports.iter().step_by(exports.len() / 100) {
        let reader = Reader::new(&irm[..]).unwrap();
        let part = extract(&reader, &[symbol.inst]).unwrap();
        assert!(reader.pages_read() < reader.pages());
        assert!(part.symbol(symbol.name).is_ok());
        assert_eq!(
            objection(&part, &[]),
            None,
            "{}",
            symbol.name.escape_ascii()
        );
    }
}

#[test]
#[ignore = "needs the tools"]
fn the_built_shader_is_valid_for_vulkan() {
    let shader = crate::compute_shader::shader().unwrap();
    assert_eq!(objection(&shader, &["--target-env", "vulkan1.1"]), None);
}

#[test]
#[ignore = "needs the corpus"]
fn every_query_answers_on_odd_files() {
    for (path, module) in load("spirv-odd") {
        let view = View::new(&module).unwrap();
        for id in module.insts().map(|inst| inst.id()) {
            let is_type = view.is_opaque_type(id) || view.is_storage_buffer(id);
            let is_value = view.is_read_only_load(id) || view.is_valid_base_pointer(id);
            assert!(!(is_type && is_value), "{path:?}");
            assert!(!(view.is_foldable(id) && view.is_line(id)), "{path:?}");
            assert!(
                !(view.is_safe_to_delete(id) && view.is_non_semantic(id)),
                "{path:?}"
            );
        }
    }
}
