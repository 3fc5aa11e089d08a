//! All ways to read an `.irm` file agree.

use irpack::{Artifact, Dialect, Module, Reader, Result, Source, fuzzing};

use super::{accepted, limits, tools};

/// The checksums are repaired first.
pub fn irm(file: &[u8]) -> bool {
    let mut file = file.to_vec();
    fuzzing::reseal_module(&mut file, &limits());
    let Some(reader) = accepted(Reader::new_with(&file, &limits())) else {
        return false;
    };
    let scalar = fuzzing::scalar(Reader::new(&file).unwrap());
    let (module, exported) = (accepted(reader.load()), accepted(reader.export()));
    assert!(scalar.load().ok() == module, "the scalar decoder differs");
    assert!(
        scalar.export().ok() == exported,
        "the scalar export differs"
    );

    let artifact = Artifact::new(&file).unwrap();
    let Some(module) = module else {
        // The fast export does not read locations and attachments, so they may be the damage.
        if exported.is_some() && reader.dialect().name() == Dialect::SPIRV {
            let slow = reader.load_insts().unwrap().export().ok();
            assert!(slow == exported, "the fast export differs");
        }
        // Loading also checks unknown chunks, which nothing reads lazily.
        if accepted(walk(&reader)).is_some() {
            let error = reader.load().unwrap_err();
            assert!(
                error.message().starts_with("chunk '"),
                "only lazy reads accept: {error}"
            );
        }
        tools::lazy(&artifact);
        return false;
    };
    assert!(module.export().ok() == exported, "the fast export differs");
    reads_as(&reader, &module);
    tools::run(&artifact, &module);
    true
}

/// Checks that reading lazily gives `module`.
pub(super) fn reads_as(reader: &Reader<'_>, module: &Module) {
    assert_eq!(reader.dialect(), module.dialect());
    assert_eq!(reader.ids(), module.ids());
    assert_eq!(reader.top_level(), module.top_level());
    assert_eq!(walk(reader).unwrap(), walk(module).unwrap());
}

/// All that a source tells.
fn walk(source: &dyn Source) -> Result<impl PartialEq + std::fmt::Debug> {
    let inst = |id| {
        let tree = (source.parent(id)?, source.owner(id)?, source.body(id)?);
        Ok((source.inst(id)?, tree, source.raw_loc(id)?, source.loc(id)?))
    };
    // Backwards, so that no page can lean on an earlier one having been read.
    let insts = source.ids().rev().map(inst).collect::<Result<Vec<_>>>()?;
    let attachments = source.attachments()?;
    let contents = attachments
        .iter()
        .map(|found| source.attachment(found.name));
    let contents = contents.collect::<Result<Vec<_>>>()?;
    Ok((insts, attachments, contents))
}
