//! Whole commands against SPIRV-Tools, on the largest file.

use std::path::PathBuf;

use irpack::spirv::{self, op};
use irpack::{Module, Op, Options};

use crate::Result;
use crate::corpus::Corpus;
use crate::report::Report;
use crate::timing::{check, race};
use crate::tools::{self, Scratch};

/// The time for each command.
const SECONDS: f64 = 2.0;
const IRPACK: &str = Scratch::IRPACK;

struct Bench<'a> {
    group: &'a str,
    module: Module,
    /// It holds the file as `in.spv` and `in.irm`.
    scratch: Scratch,
    assembler: PathBuf,
    disassembler: PathBuf,
    optimizer: PathBuf,
    differ: PathBuf,
}

pub fn run(corpus: &Corpus, report: &mut Report) -> Result {
    let tools = ["spirv-as", "spirv-dis", "spirv-opt", "diff"].map(|name| tools::find("bin", name));
    let [
        Some(assembler),
        Some(disassembler),
        Some(optimizer),
        Some(differ),
    ] = tools
    else {
        let needs = "set IRPACK_TOOLS, or put spirv-as, spirv-dis, spirv-opt and diff on the PATH";
        report.left_out("commands", needs);
        return Ok(());
    };
    let (group, file) = corpus.largest();
    println!("commands on {}", file.path.display());
    let scratch = Scratch::new()?;
    scratch.write("in.spv", &file.bytes)?;
    scratch.write("in.irm", irpack::encode(&file.bytes, &Options::default())?)?;
    let bench = Bench {
        group: &group.name,
        module: spirv::import(&file.bytes)?,
        scratch,
        assembler,
        disassembler,
        optimizer,
        differ,
    };
    bench.dump(report)?;
    bench.strip(report)?;
    bench.extract(report)?;
    bench.diff(report)
}

impl Bench<'_> {
    fn dump(&self, report: &mut Report) -> Result {
        let scratch = &self.scratch;
        let printer = |program: PathBuf, arguments: &'static [&str]| -> Result<_> {
            scratch.run(&program, arguments)?;
            let text = scratch.read("stdout")?;
            scratch.write("text", &text)?;
            scratch.run(&self.assembler, &["text", "-o", "out.spv"])?;
            let ops = |module: &Module| Vec::from_iter(module.insts().map(|inst| inst.op()));
            check(ops(&self.output()?) == ops(&self.module), "dump")?;
            Ok(move |&(): &()| {
                let time = scratch.run(&program, arguments)?;
                check(scratch.read("stdout")? == text, "dump").map(|()| time)
            })
        };
        let mut ours = printer(IRPACK.into(), &["dump", "in.spv"])?;
        let mut peer = printer(self.disassembler.clone(), &["in.spv"])?;
        let [ours, peer] = race(&[()], SECONDS, [&mut ours, &mut peer])?;
        report.speed_up(self.group, "dump_vs_spirv_dis", ours.total(), peer.total());
        Ok(())
    }

    fn strip(&self, report: &mut Report) -> Result {
        let strip = |program: &std::path::Path, first: &[&str]| {
            let arguments = [first, &["in.spv", "-o", "out.spv"]].concat();
            let time = self.scratch.run(program, &arguments)?;
            let stripped = self.output()?;
            let whole = count(&stripped, op::LABEL) == count(&self.module, op::LABEL);
            check(whole && count(&stripped, op::NAME) == 0, "strip").map(|()| time)
        };
        let [ours, peer, unchecked] = race(
            &[()],
            SECONDS,
            [
                &mut |()| strip(IRPACK.as_ref(), &["strip"]),
                &mut |()| strip(&self.optimizer, &["--strip-debug"]),
                &mut |()| strip(&self.optimizer, &["--strip-debug", "--skip-validation"]),
            ],
        )?
        .map(|times| times.total());
        report.speed_up(self.group, "strip_vs_spirv_opt", ours, peer);
        report.speed_up(self.group, "strip_vs_spirv_opt_unchecked", ours, unchecked);
        Ok(())
    }

    fn extract(&self, report: &mut Report) -> Result {
        let mut symbols = self.module.symbols()?;
        symbols.retain(|symbol| !self.module.at(symbol.inst).children().is_empty());
        let Some(symbol) = fastrand::Rng::with_seed(1).choice(symbols) else {
            report.left_out("extract", "the file has no named function");
            return Ok(());
        };
        let (scratch, name) = (&self.scratch, str::from_utf8(symbol.name)?);
        let checked = |time| check(!self.output()?.find(name)?.is_empty(), name).map(|()| time);
        let rewrite = |flags: &[&str]| {
            let decode = scratch.run(IRPACK, &["decode", "in.irm", "-o", "whole.spv"])?;
            let arguments = [flags, &["whole.spv", "-o", "out.spv"]].concat();
            checked(decode + scratch.run(&self.optimizer, &arguments)?)
        };
        let extract = ["extract", "in.irm", name, "-o", "out.spv"];
        let [ours, peer, unchecked] = race(
            &[()],
            SECONDS,
            [
                &mut |()| checked(scratch.run(IRPACK, &extract)?),
                &mut |()| rewrite(&[]),
                &mut |()| rewrite(&["--skip-validation"]),
            ],
        )?
        .map(|times| times.total());
        report.speed_up(self.group, "extract_vs_spirv_opt", ours, peer);
        report.speed_up(
            self.group,
            "extract_vs_spirv_opt_unchecked",
            ours,
            unchecked,
        );
        Ok(())
    }

    fn diff(&self, report: &mut Report) -> Result {
        let scratch = &self.scratch;
        let Some(changed) = with_a_sum_changed(scratch.read("in.spv")?) else {
            report.left_out("diff", "the file has no addition to change");
            return Ok(());
        };
        scratch.write("changed.spv", changed)?;
        let checked = |time| {
            let found = memchr::memmem::find(&scratch.read("stdout")?, b"Sub ").is_some();
            check(found, "diff").map(|()| time)
        };
        let [ours, peer] = race(
            &[()],
            SECONDS,
            [
                &mut |()| checked(scratch.run_to(1, IRPACK, &["diff", "in.spv", "changed.spv"])?),
                &mut |()| {
                    let old = scratch.run(&self.disassembler, &["in.spv", "-o", "old"])?;
                    let new = scratch.run(&self.disassembler, &["changed.spv", "-o", "new"])?;
                    checked(old + new + scratch.run_to(1, &self.differ, &["-u", "old", "new"])?)
                },
            ],
        )?;
        report.speed_up(self.group, "diff_vs_spirv_dis", ours.total(), peer.total());
        Ok(())
    }

    /// Takes `out.spv` away, so that no command is judged by what another wrote.
    fn output(&self) -> Result<Module> {
        let bytes = self.scratch.read("out.spv")?;
        std::fs::remove_file(self.scratch.path("out.spv"))?;
        Ok(spirv::import(&bytes)?)
    }
}

fn count(module: &Module, op: Op) -> usize {
    module.insts().filter(|inst| inst.op() == op).count()
}

/// The file with its middle addition made a subtraction.
fn with_a_sum_changed(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let words = crate::parse::words(&bytes);
    let next = |&at: &usize| Some(at + (words.get(at)? >> 16).max(1) as usize);
    let sums =
        std::iter::successors(Some(5), next).filter_map(|at| match Op(*words.get(at)? as u16) {
            op::F_ADD => Some((at, op::F_SUB)),
            op::I_ADD => Some((at, op::I_SUB)),
            _ => None,
        });
    let sums = Vec::from_iter(sums);
    let &(at, op) = sums.get(sums.len() / 2)?;
    bytes[4 * at..][..2].copy_from_slice(&op.0.to_le_bytes());
    Some(bytes)
}
