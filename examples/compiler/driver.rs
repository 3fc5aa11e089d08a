//! Saves each source file's IR, and lowers a function only when it is called and has changed.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs;
use std::path::Path;
use std::rc::Rc;

use irpack::cache::{Cache, Config, Key, Origin};
use irpack::compare;
use irpack::ir::Role;
use irpack::{Module, Reader, Source, SymbolKind};

use super::{Result, ir, lower, machine, parse};

/// The attachment with the hash of each top-level instruction. Hashing reads a whole module, so it
/// is done when the module is in memory anyway.
const HASHES: &str = "tiny.hashes";

/// Raise it whenever the same IR would be lowered to other code.
const BACK_END_VERSION: &str = "1";

#[derive(Debug, Default)]
pub struct Outcome {
    pub result: i64,
    /// The called functions that had to be lowered, and those whose code was stored.
    pub lowered: Vec<String>,
    pub reused: Vec<String>,
}

/// Compiles each `NAME.tiny` in `sources` to `NAME.irm` in `out`.
pub fn build(sources: &Path, out: &Path) -> Result<()> {
    fs::create_dir_all(out)?;
    for entry in fs::read_dir(sources)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if path
            .extension()
            .is_some_and(|extension| extension == "tiny")
        {
            let parsed = parse::parse(&fs::read_to_string(&path)?);
            let mut module = parsed.map_err(|error| format!("{}: {error}", path.display()))?;
            let hashes = compare::symbol_hashes(&module, &compare::Options::IGNORE_DEBUG)?;
            let hashes: Vec<u8> = hashes.iter().flat_map(|symbol| symbol.hash.0).collect();
            module.attach(HASHES, Role::Encoding, hashes);
            let file = fs::File::create(out.join(name).with_extension("irm"))?;
            irpack::write(&module, file, &irpack::Options::default())?;
        }
    }
    Ok(())
}

/// Runs `main.main` from the modules in `out`.
pub fn run(out: &Path) -> Result<Outcome> {
    let cache = Config::new(out.join("cache")).open()?;
    let mut outcome = Outcome::default();
    let mut loaded = BTreeMap::new();
    let result = machine::run(|module, name| {
        let code = match loaded.entry(format!("{module}.{name}")) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Rc::new(code(out, &cache, module, name, &mut outcome)?))
            }
        };
        Ok(Rc::clone(code))
    })?;
    Ok(Outcome { result, ..outcome })
}

/// The machine code of one function.
fn code(
    out: &Path,
    cache: &Cache,
    module: &str,
    name: &str,
    outcome: &mut Outcome,
) -> Result<Module> {
    let reader = Reader::open(out.join(module).with_extension("irm"))?;
    reader.dialect().require(ir::description().dialect())?;
    let mut symbols = reader.find(name)?.into_iter().map(|found| found.symbol());
    let symbol = symbols.find(|symbol| symbol.kind == SymbolKind::Export);
    let function = symbol
        .ok_or(format!("`{module}` has no function `{name}`"))?
        .inst;

    // Every top-level instruction of this IR is one symbol.
    let (hashes, _) = reader
        .attachment(HASHES)?
        .unwrap_or_default()
        .as_chunks::<32>();
    let found = reader
        .top_level()
        .zip(hashes)
        .find(|&(id, _)| id == function);
    let hash = found.ok_or("the module lacks its hashes")?.1;

    let key = Key::builder("tiny", BACK_END_VERSION).input(hash).finish();
    let entry = cache.get_or_insert_with(&key, || lower::lower(&reader, function))?;
    let list = match entry.origin() {
        Origin::Built => &mut outcome.lowered,
        _ => &mut outcome.reused,
    };
    list.push(format!("{module}.{name}"));
    Ok(entry.load()?)
}
