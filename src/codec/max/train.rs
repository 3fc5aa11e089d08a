//! Trains the weights and the priors that the model starts from.

use foldhash::HashMap;

use super::coder::Coder;
use super::insts::Model;
use super::mixer::{self, COUNTS, WEIGHT_BYTES, WEIGHT_SHIFT};
use crate::format::bytes::Cursor;

/// The number of priors, of two bytes each.
const PRIORS: usize = 3680 * 16;
/// The weights learn how far to trust priors from pages that these were not made from.
const FOLDS: usize = 3;
/// What each outcome is taken to have been seen, before any is.
const PSEUDO_COUNT: f32 = 0.1;

/// The weights and the priors for packages of flat pages.
pub(crate) fn train(packages: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let mut pages = Vec::new();
    for (number, package) in packages.iter().enumerate() {
        pages.extend(package.iter().map(|page| (number % FOLDS, &page[..])));
    }
    pages.sort_by_cached_key(|(_, page)| crc32fast::hash(page));

    let quarter = (1_i16 << (14 - WEIGHT_SHIFT)).to_le_bytes();
    let weights = [quarter, quarter, [0; 2]]
        .as_flattened()
        .repeat(WEIGHT_BYTES / 6);
    let no_priors = vec![0; 32];
    let weights = learn(
        weights,
        pages.iter().map(|&(_, page)| (&no_priors[..], page)),
    );

    let without_priors = [&weights[..], &no_priors].concat();
    let mut folds: [Tallies; FOLDS] = Default::default();
    for (number, package) in packages.iter().enumerate() {
        let tallies = &mut folds[number % FOLDS];
        tallies.package += 1;
        tallies.weight = (package.len() as f32).sqrt().recip();
        for page in package {
            run(&mut *tallies, &without_priors, page);
        }
    }
    let held_out: [_; FOLDS] =
        std::array::from_fn(|held| priors(folds[..held].iter().chain(&folds[held + 1..])));
    let weights = learn(
        weights,
        pages
            .iter()
            .map(|&(fold, page)| (&held_out[fold][..], page)),
    );
    [weights, priors(folds.iter())].concat()
}

fn run<'m, C: Coder>(coder: C, trained: &'m [u8], page: &[u8]) -> Model<'m, C> {
    let mut model = Model::new(coder, trained, page.len());
    super::segment(&mut model, &mut Cursor(page), true).expect("the encoder's pages are valid");
    model
}

/// Carries `weights` through pages, each with its priors, and gives their mean on the way, in
/// which later pages count for more.
fn learn<'a>(mut weights: Vec<u8>, pages: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> Vec<u8> {
    let store =
        |weight: f64| ((weight / f64::from(1 << WEIGHT_SHIFT)).round() as i16).to_le_bytes();
    let mut means = Vec::from_iter(
        weights
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f64::from(i32::from(i16::from_le_bytes(bytes)) << WEIGHT_SHIFT)),
    );
    for (count, (priors, page)) in (2..).zip(pages) {
        let learned = run(Discard, &[&weights, priors].concat(), page)
            .mixer
            .weights;
        let learned = learned.as_flattened().as_flattened().as_flattened();
        for (mean, &weight) in means.iter_mut().zip(learned) {
            *mean += (f64::from(weight) - *mean) * 2.0 / f64::from(count);
        }
        weights = learned
            .iter()
            .flat_map(|&weight| store(weight.into()))
            .collect();
    }
    means.into_iter().flat_map(store).collect()
}

/// For each place, the prior that would have helped most.
fn priors<'a>(folds: impl Iterator<Item = &'a Tallies>) -> Vec<u8> {
    let mut sums = HashMap::<_, Tally>::default();
    for (&decision, tally) in folds.flat_map(|fold| &fold.by_decision) {
        let sum = sums.entry(decision).or_default();
        sum.outcomes = [0, 1].map(|at| sum.outcomes[at] + tally.outcomes[at]);
        sum.error += tally.error;
        sum.packages += tally.packages;
    }
    let mut best = vec![(0.0, [0; 2]); PRIORS];
    for (
        (key, node),
        Tally {
            outcomes: [no, yes],
            error,
            packages,
            ..
        },
    ) in sums
    {
        let odds = ((yes + PSEUDO_COUNT) / (no + PSEUDO_COUNT)).ln();
        let prior = [key as u8, ((16.0 * odds).round() as i8).cast_unsigned()];
        let candidate = (error * odds * f32::from(packages), prior);
        let best = &mut best[mixer::place(key, node, PRIORS)];
        if candidate > *best {
            *best = candidate;
        }
    }
    best.into_iter().flat_map(|(_, prior)| prior).collect()
}

/// What one decision has shown in one context.
#[derive(Clone, Copy, Default)]
struct Tally {
    outcomes: [f32; 2],
    /// The sum of the errors that the model made without priors.
    error: f32,
    packages: u16,
    last_package: u16,
}

#[derive(Default)]
struct Tallies {
    /// By key and node.
    by_decision: HashMap<(u32, u32), Tally>,
    /// The number of the current package, from 1, and what each of its pages counts for.
    package: u16,
    weight: f32,
}

impl Coder for &mut Tallies {
    fn code(&mut self, _: u16, decision: bool) -> bool {
        decision
    }

    fn observe(&mut self, key: u32, node: u32, count: usize, chance: u16, decision: bool) {
        // A prior matters only until the counter has seen enough.
        if count < COUNTS - 1 {
            let tally = self.by_decision.entry((key, node)).or_default();
            tally.outcomes[usize::from(decision)] += self.weight;
            tally.error += self.weight * (f32::from(decision) - f32::from(chance) / 65536.0);
            tally.packages += u16::from(tally.last_package != self.package);
            tally.last_package = self.package;
        }
    }
}

struct Discard;

impl Coder for Discard {
    fn code(&mut self, _: u16, decision: bool) -> bool {
        decision
    }
}
