//! Trains priors. This is a tool for irpack's own releases and benchmarks, not a stable API.
//!
//! A file names its priors by a number, so priors that have been released can never change.

mod dictionary;

use std::collections::BTreeMap;

use crate::codec::encode::{Coded, Encoders};
use crate::codec::form::{Form, Lane, Size, read_all};
use crate::codec::max;
use crate::codec::priors::{MAX_FORMS, Priors};
use crate::{Module, Options, Result, dialects, write};

/// The most bytes of forms and dictionary together.
const BYTES: usize = 120_000;
/// The most bytes that one stream of a page lends to the dictionary.
const SAMPLE_BYTES: usize = 16 << 10;
/// About the most bytes of flat pages that one package lends to the model of the codec `max`.
const MODEL_BYTES: usize = 600_000;
/// How likely a form is taken to be, next to a known one that differs in the width of one hole.
const NEIGHBOUR: f64 = 0.02;

/// The priors of the page coding.
#[derive(Clone, Debug)]
pub struct Trained {
    /// Forms as a page defines them, the most common first.
    pub forms: Vec<u8>,
    /// A Zstandard dictionary.
    pub dictionary: Vec<u8>,
}

impl Trained {
    /// Makes the priors known to this process, and gives `options` that use them. No other
    /// process can read what is written with these. Without a `model` from [`train_model`], the
    /// codec `max` keeps the built-in one.
    pub fn install(self, model: Option<Vec<u8>>, mut options: Options) -> Result<Options> {
        options.priors = Some(Priors::install(self.forms, self.dictionary, model)?.id);
        Ok(options)
    }
}

/// Trains on modules of one dialect. A package is all that comes from one project.
pub fn train(packages: &[Vec<Module>]) -> Result<Trained> {
    let mut scores = BTreeMap::<Form, f64>::new();
    for package in packages {
        let weight = weight(package.len());
        for module in package {
            each_page(module, Priors::none(), |coded| {
                for form in read_all(coded.new_forms) {
                    *scores.entry(form).or_default() += weight;
                }
            });
        }
    }
    for (form, score) in scores.clone() {
        for neighbour in neighbours(form) {
            *scores.entry(neighbour).or_default() += NEIGHBOUR * score;
        }
    }
    let mut ranked: Vec<_> = scores.into_iter().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut forms = Vec::new();
    for (form, _) in ranked.iter().take(MAX_FORMS) {
        form.write(&mut forms);
    }

    let priors = Priors::install(forms.clone(), Vec::new(), None)?;
    let samples = Vec::from_iter(packages.iter().map(|package| samples(package, priors)));
    let dictionary = dictionary::train(&samples, BYTES - forms.len())?;
    Ok(Trained { forms, dictionary })
}

/// Trains the model of the codec `max` on the same packages, which takes several times as long.
pub fn train_model(packages: &[Vec<Module>]) -> Vec<u8> {
    max::train::train(&Vec::from_iter(
        packages.iter().map(|package| flat_pages(package)),
    ))
}

/// What each of a package's `members` counts for. They are alike, so the more, the less.
fn weight(members: usize) -> f64 {
    // Unlike a power, a square root is the same on every machine.
    (members as f64).sqrt().recip()
}

fn samples(package: &[Module], priors: &Priors) -> Vec<dictionary::Sample> {
    let mut samples = Vec::new();
    for module in package {
        each_page(module, priors, |coded| {
            let ([slice, ..], breaks) = (coded.slices, &coded.breaks[..]);
            let bounds = [&[0], breaks, &[slice.len()]].concat();
            let stream =
                |&[start, end]: &[usize; 2]| slice[start..end.min(start + SAMPLE_BYTES)].to_vec();
            samples.push(bounds.array_windows().map(stream).collect());
        });
    }
    samples
}

/// Some flat pages from all over a package, as many as fit [`MODEL_BYTES`].
fn flat_pages(package: &[Module]) -> Vec<Vec<u8>> {
    let pages = package
        .iter()
        .flat_map(|module| write::pages(module, dialects::hints(&module.dialect)));
    let mut pages = Vec::from_iter(pages.map(|page| max::flat::write(&page)));
    pages.sort_by_cached_key(|page| crc32fast::hash(page));
    let mut bytes = 0;
    pages.retain(|page| {
        bytes += page.len();
        bytes - page.len() < MODEL_BYTES
    });
    pages
}

/// Hands `visit` each coded page.
fn each_page(module: &Module, priors: &Priors, mut visit: impl FnMut(Coded<'_>)) {
    let (hints, encoders) = (dialects::hints(&module.dialect), Encoders::default());
    for page in write::pages(module, hints) {
        encoders.encode(&page, hints, priors, &mut visit);
    }
}

/// The forms that have one hole a step wider or narrower.
fn neighbours(form: Form) -> impl Iterator<Item = Form> {
    form.traits.lanes().filter_map(move |at| {
        let mut neighbour = form;
        neighbour.lanes[at] = Lane(match form.lanes[at].size() {
            Size::Byte => form.lanes[at].0 + 1,
            Size::Short => form.lanes[at].0 - 1,
            _ => return None,
        });
        Some(neighbour)
    })
}
