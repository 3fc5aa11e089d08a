//! Every job through the library and the command, on each size of input, with its peak memory.

mod checks;
mod input;
mod peers;
mod table;

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use self::input::Input;
use self::table::{Call, JOBS, Job, Made, PARALLEL, Script};
use crate::Result;
use crate::corpus::Corpus;
use crate::report::Report;
use crate::timing::{MIN_ROUNDS, check, on_all_cores, timed};
use crate::tools::{self, Run, Scratch};

/// The argument with which the benchmark starts itself, to measure the memory of one call.
pub const ONE_CALL: &str = "--one-call";
/// The time for one job, interface and input.
const TURN: Duration = Duration::from_millis(250);
/// A contender that takes longer has only one round.
const SLOW: Duration = Duration::from_millis(700);

pub fn library(corpus: &Corpus, report: &mut Report) -> Result {
    each(corpus, report, |job| {
        let calls = job.calls.iter().enumerate();
        let mut ways = Vec::from_iter(calls.map(|(at, &(name, call))| (name, Way::Call(at, call))));
        if PARALLEL.contains(&job.name) {
            ways.push((ALL_CORES, Way::AllCores(job.calls[0].1)));
        }
        (format!("lib_{}", job.name), ways)
    })
}

pub fn commands(corpus: &Corpus, report: &mut Report) -> Result {
    each(corpus, report, |job| {
        let ways = (job.scripts.iter()).map(|&(name, script)| (name, Way::Script(script)));
        (job.name.to_owned(), ways.collect())
    })
}

/// What the benchmark does when it is started with [`ONE_CALL`].
pub fn one_call(dir: &str, job: &str, call: &str) -> Result {
    let job = JOBS.iter().find(|it| it.name == job).ok_or("no such job")?;
    job.calls[call.parse::<usize>()?].1(&Input::open(Path::new(dir))?).map(drop)
}

const ALL_CORES: &str = "all_cores";

/// One way to do a job.
#[derive(Clone, Copy)]
enum Way {
    /// With its place among the job's calls.
    Call(usize, Call),
    AllCores(Call),
    Script(Script),
}

/// What the figures of a job are called, and the ways to do it, irpack's first.
type Interface = fn(&Job) -> (String, Vec<(&'static str, Way)>);

fn each(corpus: &Corpus, report: &mut Report, interface: Interface) -> Result {
    let only = std::env::var("IRPACK_JOBS").unwrap_or_default();
    for (group, make) in input::all(corpus)? {
        let is_wanted = |job: &&Job| {
            let label = format!("{}/{group}", job.name);
            only.split(',').any(|word| label.contains(word))
        };
        let jobs = Vec::from_iter(JOBS.iter().filter(is_wanted));
        if jobs.is_empty() {
            continue;
        }
        let scratch = Scratch::new()?;
        let input = on_all_cores(|| make(&scratch.path("")))?;
        report.value(group, "input_bytes", input.bytes("in").len());
        report.value(group, "folder_bytes", input.content("folder")?.len());
        for job in jobs {
            let (label, mut ways) = interface(job);
            ways.retain(|(name, _)| input.is_spirv() || !name.contains("spirv"));
            let arena = Arena {
                job,
                input: &input,
                scratch: &scratch,
            };
            let raced = arena.race(group, &label, &ways, report);
            raced.map_err(|error| format!("{label} on {group}: {error}"))?;
        }
    }
    Ok(())
}

struct Arena<'a> {
    job: &'a Job,
    input: &'a Input,
    scratch: &'a Scratch,
}

struct Contender {
    name: &'static str,
    way: Way,
    best: Duration,
    peak: Option<usize>,
    /// The last result that passed the check.
    right: Option<Vec<u8>>,
}

impl Arena<'_> {
    fn race(
        &self,
        group: &str,
        label: &str,
        ways: &[(&'static str, Way)],
        report: &mut Report,
    ) -> Result {
        let mut contenders = Vec::new();
        for &(name, way) in ways {
            match self.enter(name, way) {
                Ok(contender) => contenders.push(contender),
                Err(error) if matches!(name, "irpack" | ALL_CORES) => return Err(error),
                Err(error) => report.left_out(&format!("{label}_vs_{name} on {group}"), error),
            }
            self.input.end_round()?;
        }
        let (start, mut rounds) = (Instant::now(), 1);
        while contenders.iter().any(|it| it.best < SLOW)
            && (rounds < MIN_ROUNDS || start.elapsed() < TURN)
        {
            for contender in contenders.iter_mut().filter(|it| it.best < SLOW) {
                self.round(contender, false)?;
            }
            rounds += 1;
        }

        for contender in &contenders {
            let Contender { name, best, .. } = *contender;
            let ours = contenders[0].best;
            match name {
                "irpack" => {}
                ALL_CORES => report.speed_up(group, &format!("{label}_{name}_vs_one"), best, ours),
                _ => report.speed_up(group, &format!("{label}_vs_{name}"), ours, best),
            }
            report.cost_of(group, &format!("{label}/{name}"), best, contender.peak);
        }
        Ok(())
    }

    /// Runs the first round, which also finds the peak memory.
    fn enter(&self, name: &'static str, way: Way) -> Result<Contender> {
        let mut contender = Contender {
            name,
            way,
            best: Duration::MAX,
            peak: None,
            right: None,
        };
        self.round(&mut contender, true)?;
        if let Way::Call(at, _) = way {
            let dir = self.input.dir.to_string_lossy();
            let arguments = [ONE_CALL, &dir, self.job.name, &at.to_string()].map(OsString::from);
            let program = std::env::current_exe()?;
            contender.peak = self.scratch.measure(0, &program, &arguments)?.peak;
        }
        Ok(contender)
    }

    fn round(&self, contender: &mut Contender, with_memory: bool) -> Result {
        let (made, time) = match contender.way {
            Way::Call(_, call) => self.call(call)?,
            Way::AllCores(call) => on_all_cores(|| self.call(call))?,
            Way::Script(script) => {
                let Run { time, peak } = self.script(script, with_memory)?;
                contender.peak = contender.peak.or(peak);
                let name = ["stdout", "out"][usize::from(self.input.path("out").exists())];
                (self.input.content(name)?, time)
            }
        };
        if contender.right.as_ref() != Some(&made) {
            check((self.job.check)(self.input, &made)?, contender.name)?;
            contender.right = Some(made);
        }
        contender.best = contender.best.min(time);
        self.input.end_round()
    }

    fn call(&self, call: Call) -> Result<(Vec<u8>, Duration)> {
        let (made, time) = timed(|| call(self.input))?;
        let bytes = match made {
            Made::Bytes(bytes) => bytes,
            Made::Later(convert) => convert()?,
            Made::Out if self.input.path("out").exists() => self.input.content("out")?,
            Made::Out => Vec::new(),
        };
        Ok((bytes, time))
    }

    fn script(&self, script: Script, with_memory: bool) -> Result<Run> {
        let mut total = Run::default();
        for command in script.split("; ") {
            let (code, command) = command
                .strip_prefix("! ")
                .map_or((0, command), |it| (1, it));
            let (name, arguments) = command.split_once(' ').unwrap_or((command, ""));
            let program = match name {
                "irpack" => Scratch::IRPACK.into(),
                _ => tools::find("bin", name).ok_or(format!("{name} is not installed"))?,
            };
            let arguments = Vec::from_iter(arguments.split(' ').map(|word| match word {
                "SYMBOL" => OsString::from(&self.input.symbol),
                "KEY" => self.input.key().into(),
                _ => word.into(),
            }));
            if with_memory {
                let run = self.scratch.measure(code, &program, &arguments)?;
                (total.time, total.peak) = (total.time + run.time, total.peak.max(run.peak));
            } else {
                total.time += self.scratch.run_to(code, &program, &arguments)?;
            }
        }
        // Replacing a file can cost a flush, which no contender should pay for the last round.
        for name in ["whole", "old", "new"] {
            _ = std::fs::remove_file(self.input.path(name));
        }
        Ok(total)
    }
}
