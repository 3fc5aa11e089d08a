//! What the jobs work on: a folder for each size of input.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cacache::Algorithm;
use irpack::cache::{Cache, Config, Key};
use irpack::ir::Handle;
use irpack::spirv::op;
use irpack::{Artifact, Builder, Dialect, Module, Operand, Options, Source};
use walkdir::WalkDir;

use super::peers;
use crate::Result;
use crate::corpus::{Corpus, File};
use crate::scaled::repeated;

const HUGE: usize = 24 << 20;
/// How many of the smallest files the tiny pack has.
const FEW: usize = 16;
/// What a literal of a Slang module is changed to.
const NEW_LITERAL: i64 = 1_234_567;

/// Files to be packed, by name.
type Folder<'a> = Vec<(String, &'a [u8])>;

/// A folder with these files, each of which is read when it is first wanted:
///
/// | name | holds |
/// |---|---|
/// | `in`, `in.irm`, `in.zst` | the module: as it came, with default options, and at level 3 |
/// | `changed` | the module with one instruction changed |
/// | `symbol` | the name of one of its functions |
/// | `folder`, `folder.irpk`, `folder.tar.zst` | files to pack, and their packs |
/// | `cache`, `cacache` | caches that have the module under the key `present` |
pub struct Input {
    pub dir: PathBuf,
    pub symbol: String,
    files: [OnceLock<Vec<u8>>; Self::HELD.len()],
    module: OnceLock<Module>,
    cache: OnceLock<Cache>,
    round: AtomicU32,
}

impl Input {
    const HELD: [&str; 4] = ["in", "in.irm", "in.zst", "changed"];

    pub fn open(dir: &Path) -> Result<Self> {
        Ok(Self {
            dir: dir.to_owned(),
            symbol: fs::read_to_string(dir.join("symbol"))?,
            files: Default::default(),
            module: OnceLock::new(),
            cache: OnceLock::new(),
            round: AtomicU32::new(0),
        })
    }

    fn create(dir: &Path, original: &[u8], folder: &Folder<'_>) -> Result<Self> {
        let module = Artifact::new(original)?.into_module()?;
        let symbol = symbol(&module).ok_or("the module has no named function")?;
        let changed = changed(&module).ok_or("the module has nothing to change")?;
        let frame = zstd::bulk::compress(original, 3)?;
        for (name, bytes) in folder {
            let path = dir.join("folder").join(name);
            fs::create_dir_all(path.parent().unwrap_or(dir))?;
            fs::write(path, bytes)?;
        }
        fs::write(dir.join("in"), original)?;
        let options = Options::default();
        fs::write(dir.join("in.irm"), irpack::to_vec(&module, &options)?)?;
        fs::write(dir.join("in.zst"), &frame)?;
        fs::write(dir.join("changed"), changed.finish()?.export()?)?;
        fs::write(dir.join("symbol"), symbol)?;
        irpack::pack::pack_folder(dir.join("folder"), dir.join("folder.irpk"), &options, drop)?;
        peers::tar(&dir.join("folder"), &dir.join("folder.tar.zst"))?;
        cacache::write_sync_with_algo(Algorithm::Xxh3, dir.join("cacache"), "present", frame)?;
        let input = Self::open(dir)?;
        (input.cache()).put_file(&Key::from_text("present"), original)?;
        Ok(input)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// One of the module's files, held in memory.
    pub fn bytes(&self, name: &str) -> &[u8] {
        let at = Self::HELD.iter().position(|&held| held == name);
        let read = || fs::read(self.path(name)).expect("the file was just written");
        self.files[at.expect("a file of the module")].get_or_init(read)
    }

    /// The module, against which results are checked.
    pub fn module(&self) -> &Module {
        let load = || Artifact::new(self.bytes("in"))?.into_module();
        (self.module).get_or_init(|| load().expect("it has loaded before"))
    }

    pub fn is_spirv(&self) -> bool {
        self.module().dialect().name() == Dialect::SPIRV
    }

    /// Text that a diff against `changed` must show.
    pub fn change(&self) -> String {
        match self.is_spirv() {
            true => "Sub ".into(),
            false => NEW_LITERAL.to_string(),
        }
    }

    pub fn cache(&self) -> &Cache {
        let open = || Config::new(self.path("cache")).open();
        (self.cache).get_or_init(|| open().expect("the default settings are valid"))
    }

    /// A key that no cache had when the round began.
    pub fn key(&self) -> String {
        format!("{}-{}", std::process::id(), self.round.load(Relaxed))
    }

    /// Ends a round, and takes away the file or folder `out`, so that no contender is judged by
    /// what another wrote.
    pub fn end_round(&self) -> Result {
        self.round.fetch_add(1, Relaxed);
        match self.path("out") {
            out if out.is_dir() => fs::remove_dir_all(out)?,
            out if out.exists() => fs::remove_file(out)?,
            _ => {}
        }
        Ok(())
    }

    /// The bytes of a file, or of all files in a folder in the order of their names.
    pub fn content(&self, name: &str) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        for entry in WalkDir::new(self.path(name)).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                content.extend(fs::read(entry.path())?);
            }
        }
        Ok(content)
    }
}

/// Fills a folder with an input.
pub type Maker<'a> = Box<dyn Fn(&Path) -> Result<Input> + Send + Sync + 'a>;

/// The inputs, with the group under which each is reported.
pub fn all(corpus: &Corpus) -> Result<Vec<(&str, Maker<'_>)>> {
    let mut files = Vec::from_iter(corpus.files());
    files.sort_by_key(|(_, file)| file.bytes.len());
    let named = files.iter().map(|(group, file)| {
        let name = format!("{}/{}", group.name, file.name);
        (name, &file.bytes[..])
    });
    let folder: Folder<'_> = named.collect();
    let first_from = |start: usize| {
        let mut files = files[start..].iter().map(|&(_, file)| file);
        let found = files.find(|file| suits(file));
        found.ok_or("no file has a named function and an addition")
    };
    let (tiny, usual) = (first_from(0)?, first_from(files.len() / 2)?);
    let (group, largest) = files[files.len() - 1];
    let few = folder[..FEW.min(folder.len())].to_vec();

    let alone = |dir: &Path, bytes: &[u8]| Input::create(dir, bytes, &vec![("in".into(), bytes)]);
    let huge = move |dir: &Path| {
        let times = HUGE.div_ceil(largest.bytes.len()) as u32;
        let module = repeated(&irpack::spirv::import(&largest.bytes)?, times)?;
        alone(dir, &module.export()?)
    };
    let mut inputs: Vec<(_, Maker<'_>)> = vec![
        (
            "tiny",
            Box::new(move |dir| Input::create(dir, &tiny.bytes, &few)),
        ),
        (
            "usual",
            Box::new(move |dir| Input::create(dir, &usual.bytes, &folder)),
        ),
        (
            &group.name[..],
            Box::new(move |dir| alone(dir, &largest.bytes)),
        ),
        ("huge", Box::new(huge)),
    ];
    if let Some(core) = crate::slang::core()? {
        inputs.push(("core", Box::new(move |dir| alone(dir, &core))));
    }
    Ok(inputs)
}

fn suits(file: &File) -> bool {
    let module = irpack::spirv::import(&file.bytes);
    module.is_ok_and(|module| symbol(&module).is_some() && changed(&module).is_some())
}

/// The name of a function, picked by a seed.
fn symbol(module: &Module) -> Option<&str> {
    let mut symbols = module.symbols().ok()?;
    symbols.retain(|symbol| !module.at(symbol.inst).children().is_empty());
    str::from_utf8(fastrand::Rng::with_seed(1).choice(symbols)?.name).ok()
}

/// The module with its middle addition made a subtraction, or in Slang, its middle integer changed.
fn changed(module: &Module) -> Option<Builder> {
    let is_spirv = module.dialect().name() == Dialect::SPIRV;
    let edits = module
        .insts()
        .filter_map(|inst| match (inst.op(), inst.operand(0)?) {
            (op::F_ADD, first) if is_spirv => Some((inst, op::F_SUB, first)),
            (op::I_ADD, first) if is_spirv => Some((inst, op::I_SUB, first)),
            (op, Operand::I64(2..)) if !is_spirv => Some((inst, op, Operand::I64(NEW_LITERAL))),
            _ => None,
        });
    let edits = Vec::from_iter(edits);
    let &(inst, op, first) = edits.get(edits.len() / 2)?;
    let operands = std::iter::once(first).chain(inst.operands().skip(1));
    let operands = Vec::from_iter(operands.map(|operand| operand.map(Handle::of_copied)));
    let mut builder = Builder::copy_of(module).ok()?;
    let ty = inst.ty().map(Handle::of_copied);
    builder.set(Handle::of_copied(inst.id()), op, ty, &operands);
    Some(builder)
}
