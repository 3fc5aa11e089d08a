//! Slang's core module: loading by need against loading it whole, slangc, rkyv and bincode.

mod slangc;
mod tree;

use std::path::{Path, PathBuf};
use std::time::Duration;

use fearless_simd::Level;
use irpack::{Codec, Definition, Module, Options, Reader, SymbolKind};

use self::slangc::Slangc;
use self::tree::{Tree, digest};
use crate::Result;
use crate::codec::lower_levels;
use crate::corpus::Corpus;
use crate::report::Report;
use crate::scaled::repeated;
use crate::timing::{check, median, race, timed};
use crate::tools::Scratch;

const GROUP: &str = "core";
const SYMBOLS: usize = 100;
/// The time for each comparison.
const SECONDS: f64 = 2.0;

struct Core {
    module: Module,
    scratch: Scratch,
    /// The module with default options.
    default: PathBuf,
    lz4: PathBuf,
}

/// A symbol to read, and the digest of what reading it must visit.
struct Wanted<'a> {
    name: &'a str,
    digest: u64,
}

/// The bytes of the core module, if the environment names it.
pub fn core() -> Result<Option<Vec<u8>>> {
    let read =
        |path: PathBuf| std::fs::read(&path).map_err(|it| format!("{}: {it}", path.display()));
    let path = std::env::var_os("IRPACK_SLANG_CORE");
    Ok(path.map(|path| read(path.into())).transpose()?)
}

pub fn run(_: &Corpus, report: &mut Report) -> Result {
    let Some(original) = core()? else {
        report.left_out("slang", "set IRPACK_SLANG_CORE to a core.slang-module");
        return Ok(());
    };
    let (module, scratch) = (irpack::slang::import(&original)?, Scratch::new()?);
    let save = |name, options| scratch.write(name, irpack::to_vec(&module, &options)?);
    let core = Core {
        default: save("core.irm", Options::default())?,
        lz4: save("lz4.irm", Options::default().codec(Codec::Lz4))?,
        module,
        scratch,
    };
    let tree = Tree::of(&core.module)?;
    let wanted = core.pick(&tree)?;
    core.symbols(&wanted, &tree, report)?;
    core.closures(&wanted, report)?;
    core.against_bincode(&tree, report)?;
    core.against_slangc(&original, report)?;
    core.hashes(report)
}

impl Core {
    fn pick(&self, tree: &Tree) -> Result<Vec<Wanted<'_>>> {
        let mut symbols = self.module.symbols()?;
        symbols.retain(|symbol| symbol.kind == SymbolKind::Export);
        if symbols.is_empty() {
            return Err("the module exports nothing".into());
        }
        fastrand::Rng::with_seed(1).shuffle(&mut symbols);
        let wanted = symbols.iter().take(SYMBOLS).map(|symbol| {
            let name = str::from_utf8(symbol.name)?;
            let digest = tree.read(name);
            Ok(Wanted { name, digest })
        });
        wanted.collect()
    }

    fn symbols(&self, wanted: &[Wanted<'_>], tree: &Tree, report: &mut Report) -> Result {
        let tenfold = irpack::to_vec(&repeated(&self.module, 10)?, &Options::default())?;
        let tenfold = self.scratch.write("tenfold.irm", tenfold)?;
        // The larger module numbers its instructions anew, so its digests differ.
        let larger = Reader::open(&tenfold)?.load_insts()?;
        let digests = wanted.iter().map(|it| visit(&larger.find(it.name)?));
        let digests: Vec<_> = digests.collect::<irpack::Result<_>>()?;
        drop(larger);

        let read = |path: &Path, name: &str, expected: u64| {
            let (found, time) = timed(|| visit(&Reader::open(path)?.find(name)?))?;
            check(found == expected, name).map(|()| time)
        };
        let [symbol, in_tenfold] = race(
            &Vec::from_iter(wanted.iter().zip(digests)),
            SECONDS,
            [
                &mut |(wanted, _)| read(&self.default, wanted.name, wanted.digest),
                &mut |(wanted, digest)| read(&tenfold, wanted.name, *digest),
            ],
        )?
        .map(|times| times.median());
        report.cost(GROUP, "symbol_10x_over_1x", in_tenfold, symbol);

        let archive = tree.to_rkyv()?;
        let [symbol, rkyv, full] = race(
            wanted,
            SECONDS,
            [
                &mut |wanted| read(&self.default, wanted.name, wanted.digest),
                &mut once_a_round(wanted, |wanted| {
                    let (found, time) = timed(|| tree::read_rkyv(&archive, wanted.name))?;
                    check(found == wanted.digest, wanted.name).map(|()| time)
                }),
                &mut once_a_round(wanted, |_| self.time_load(&self.default)),
            ],
        )?
        .map(|times| times.median());
        report.speed_up(GROUP, "symbol_vs_full", symbol, full);
        report.speed_up(GROUP, "symbol_vs_rkyv", symbol, rkyv);
        Ok(())
    }

    fn closures(&self, wanted: &[Wanted<'_>], report: &mut Report) -> Result {
        let closures = |found: Vec<Definition<'_>>| -> irpack::Result<Vec<Module>> {
            found.iter().map(Definition::closure).collect()
        };
        let (mut cases, mut pages) = (Vec::new(), Vec::new());
        for Wanted { name, .. } in wanted {
            let reader = Reader::open(&self.default)?;
            closures(reader.find(name)?)?;
            pages.push(reader.pages_read());
            cases.push((name, closures(self.module.find(name)?)?));
        }
        let [closure, full] = race(
            &cases,
            SECONDS,
            [
                &mut |(name, expected)| {
                    let (found, time) =
                        timed(|| closures(Reader::open(&self.default)?.find(name)?))?;
                    check(found == *expected, name).map(|()| time)
                },
                &mut once_a_round(&cases, |_| self.time_load(&self.default)),
            ],
        )?;
        report.speed_up(GROUP, "closure_vs_full", closure.median(), full.median());
        let all = Reader::open(&self.default)?.pages();
        report.share(GROUP, "closure_pages_of_all", median(pages), all);
        Ok(())
    }

    fn against_bincode(&self, tree: &Tree, report: &mut Report) -> Result {
        let stored = tree.to_bincode()?;
        let path = self.scratch.write("tree.lz4", &stored)?;
        let mut loader = tree::Loader::default();
        let [ours, peer] = race(
            &[()],
            SECONDS,
            [&mut |()| self.time_load(&self.lz4), &mut |()| {
                let (loaded, time) = timed(|| loader.load(&path))?;
                check(loaded == *tree, "bincode").map(|()| time)
            }],
        )?;
        report.speed_up(GROUP, "load_vs_bincode", ours.total(), peer.total());
        for (suffix, level) in lower_levels() {
            let mut load = |&(): &()| self.time_load_with(&self.lz4, level);
            let [ours] = race(&[()], SECONDS / 8.0, [&mut load])?;
            let name = format!("load_vs_bincode_{suffix}");
            report.speed_up(GROUP, &name, ours.total(), peer.total());
        }

        // The tree has neither attachments nor locations.
        let bare = Reader::open(&self.lz4)?.load_insts()?;
        let size = irpack::to_vec(&bare, &Options::default().codec(Codec::Lz4))?.len();
        report.share(GROUP, "size_lz4_of_bincode", size, stored.len());
        Ok(())
    }

    fn against_slangc(&self, original: &[u8], report: &mut Report) -> Result {
        let Some(slangc) = Slangc::find(original)? else {
            let needs = "set IRPACK_TOOLS, or put the module's own slangc on the PATH";
            report.left_out("load_vs_slangc", needs);
            return Ok(());
        };
        if let Err(error) = slangc.time_load() {
            report.left_out("load_vs_slangc", error);
            return Ok(());
        }
        let [ours, peer] = race(
            &[()],
            SECONDS,
            [&mut |()| self.time_load(&self.lz4), &mut |()| {
                slangc.time_load()
            }],
        )?;
        report.speed_up(GROUP, "load_vs_slangc", ours.total(), peer.total());
        Ok(())
    }

    fn hashes(&self, report: &mut Report) -> Result {
        let hashes = irpack::compare::symbol_hashes(&self.module, &Default::default())?;
        let expected = hashes.iter().map(|symbol| symbol.hash.to_string());
        let expected: std::collections::BTreeSet<_> = expected.collect();
        let [hash, load] = race(
            &[()],
            SECONDS,
            [
                &mut |()| {
                    let arguments = ["hash", "--symbols", "core.irm"];
                    let time = self.scratch.run(Scratch::IRPACK, &arguments)?;
                    let lines = String::from_utf8(self.scratch.read("stdout")?)?;
                    let found = lines.lines().filter_map(|line| line.split(' ').next());
                    let found = std::collections::BTreeSet::from_iter(found);
                    check(found.into_iter().eq(&expected), "hash").map(|()| time)
                },
                &mut |()| self.time_load(&self.default),
            ],
        )?;
        report.cost(GROUP, "hash_symbols_over_full", hash.total(), load.total());
        Ok(())
    }

    fn time_load(&self, path: &Path) -> Result<Duration> {
        self.time_load_with(path, Level::new())
    }

    fn time_load_with(&self, path: &Path, level: Level) -> Result<Duration> {
        let (loaded, time) = timed(|| Reader::open(path)?.with_level(level).load_insts())?;
        check(loaded.insts().eq(self.module.insts()), "a full load").map(|()| time)
    }
}

/// A contender whose long work hardly depends on the item: it does one item each round, a new one
/// each time, and lets that time stand for all.
fn once_a_round<T>(
    items: &[T],
    mut contender: impl FnMut(&T) -> Result<Duration>,
) -> impl FnMut(&T) -> Result<Duration> {
    let (mut calls, mut time) = (0, Duration::ZERO);
    move |_| {
        if calls % items.len() == 0 {
            time = contender(&items[calls / items.len() % items.len()])?;
        }
        calls += 1;
        Ok(time)
    }
}

/// Visits the op, type and operands of the definitions and all their descendants.
fn visit(found: &[Definition<'_>]) -> irpack::Result<u64> {
    let mut sum = 0u64;
    for definition in found {
        for inst in std::iter::once(Ok(definition.inst())).chain(definition.descendants()?) {
            let inst = inst?;
            let operands = inst.operands().map(tree::number);
            sum = sum.wrapping_add(digest(inst.op().0, tree::index(inst.ty()), operands));
        }
    }
    Ok(sum)
}
