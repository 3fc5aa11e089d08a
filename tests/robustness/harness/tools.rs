//! Everything that runs on a module once it is accepted.

use irpack::{
    Artifact, Codec, Module, Options, Reader, Source, StripOptions, compare, extract, spirv, text,
};

use super::{accepted, shader};

/// Runs every tool on `module`, which `artifact` holds.
pub(super) fn run(artifact: &Artifact<'_>, module: &Module) {
    lazy(artifact);
    let symbols = accepted(module.symbols());
    assert_eq!(artifact.symbols().ok(), symbols);
    if accepted(artifact.verify()).is_some() {
        for symbol in symbols.iter().flatten().take(4) {
            let found = artifact.find(symbol.name).unwrap();
            assert!(found.iter().any(|found| found.inst().id() == symbol.inst));
        }
    }

    let options = compare::Options::DEFAULT;
    let hash = accepted(compare::hash(module, &options));
    assert_eq!(compare::hash(artifact.source(), &options).ok(), hash);
    if hash.is_some() {
        assert!(compare::equal(artifact.source(), module, &options).unwrap());
    }
    accepted(compare::symbol_hashes(module, &options));
    shader::run(module);
    for entry in accepted(spirv::interface::entry_points(module))
        .iter()
        .flatten()
    {
        assert_printable(&entry.to_string());
    }

    let mut options = StripOptions::default();
    options.renumber = module.ids().len().is_multiple_of(2);
    if let Some(stripped) = accepted(module.clone().strip(&options)) {
        assert_valid(&stripped);
        comparisons_agree(module, &stripped);
    }
}

/// Runs the tools that read only a part, and so may meet a file that does not load.
pub(super) fn lazy(artifact: &Artifact<'_>) {
    let source = artifact.source();
    accepted(artifact.summary());
    let mut text = Vec::new();
    accepted(text::dump(source, &mut text, &text::Options::default()));
    if let Some(last) = source.top_level().next_back() {
        accepted(text::dump_insts(
            source,
            &[last],
            &mut text,
            &text::Options::default(),
        ));
        accepted(extract::dependencies(source, &[last]));
    }
    assert_printable(str::from_utf8(&text).unwrap());
    if let Some(symbol) = accepted(artifact.symbols()).unwrap_or_default().last()
        && let Some(part) = accepted(artifact.extract([symbol.name]))
    {
        assert_valid(&part);
    }
}

/// Checks that equality, hash and diff give one answer.
pub(super) fn comparisons_agree(old: &Module, new: &Module) {
    for options in [compare::Options::DEFAULT, compare::Options::IGNORE_DEBUG] {
        let hash = |module| accepted(compare::hash(module, &options));
        let (Some(old_hash), Some(new_hash)) = (hash(old), hash(new)) else {
            continue;
        };
        let difference = compare::first_difference(old, new, &options).unwrap();
        assert_eq!(difference.is_none(), old_hash == new_hash, "{difference:?}");
        // Only a diff shows instructions and their source lines, which may be malformed.
        let Some(diff) = accepted(compare::diff(old, new, &options)) else {
            continue;
        };
        assert_eq!(
            difference.is_none(),
            diff.is_empty(),
            "{difference:?}\n{diff}"
        );
        assert_printable(&diff.to_string());
    }
}

/// Checks a module that a tool made, by writing it and reading it back.
fn assert_valid(module: &Module) {
    if let Some(file) = accepted(irpack::to_vec(
        module,
        &Options::default().codec(Codec::None),
    )) {
        assert!(Reader::new(&file).unwrap().load().unwrap() == *module);
    }
    accepted(module.export());
}

#[track_caller]
fn assert_printable(text: &str) {
    let is_control = |letter: char| letter.is_control() && letter != '\n';
    assert!(!text.contains(is_control), "{text:?}");
}
