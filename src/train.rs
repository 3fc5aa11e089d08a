//! Trains priors. This is a tool for irpack's own releases and benchmarks, not a stable API.
//!
//! A file names its priors by a number, so priors that have been released can never change.

use std::collections::BTreeMap;

use fearless_simd::Level;

use crate::codec::encode::Encoder;
use crate::codec::form::{Form, Lane, Size, read_all};
use crate::codec::hints::Hints;
use crate::codec::priors::Priors;
use crate::codec::template::Template;
use crate::{Error, Module, Options, Result, store, write};

/// The most forms. Each costs a reader about 200 bytes of memory.
const FORMS: usize = 2000;
const DICTIONARY_BYTES: usize = 100 << 10;
/// The most bytes that one stream of a page lends to the dictionary.
const SAMPLE_BYTES: usize = 4 << 10;
/// How likely a form is taken to be, next to a known one that differs in the width of one hole.
const NEIGHBOUR: f64 = 0.03;

/// The two files that make a set of priors.
#[derive(Clone, Debug)]
pub struct Trained {
    /// Forms as a page defines them, the most common first.
    pub forms: Vec<u8>,
    /// A Zstandard dictionary.
    pub dictionary: Vec<u8>,
}

impl Trained {
    /// Makes the priors known to this process, and gives `options` that use them. No other
    /// process can read what is written with these.
    pub fn install(self, mut options: Options) -> Result<Options> {
        options.priors = Some(Priors::install(self.forms, self.dictionary)?.id);
        Ok(options)
    }
}

/// Trains on modules of one dialect. Those of a package are alike, so they count for less.
pub fn train(packages: &[Vec<Module>]) -> Result<Trained> {
    let mut scores = BTreeMap::<Form, f64>::new();
    for package in packages {
        let weight = (package.len() as f64).sqrt().recip();
        for module in package {
            each_page(module, Priors::none(), |encoder, _, _| {
                for form in read_all(encoder.new_forms()) {
                    *scores.entry(form).or_default() += weight;
                }
            });
        }
    }
    for (form, score) in scores.clone() {
        for neighbour in
            neighbours(form).filter(|form| Template::push(&mut Vec::new(), form).is_ok())
        {
            *scores.entry(neighbour).or_default() += NEIGHBOUR * score;
        }
    }
    let mut ranked: Vec<_> = scores.into_iter().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut forms = Vec::new();
    for (form, _) in ranked.iter().take(FORMS) {
        form.write(&mut forms);
    }

    let priors = Priors::install(forms.clone(), Vec::new())?;
    let mut samples = Vec::new();
    for package in packages {
        let step = (package.len() as f64 / 8.0).sqrt().max(1.0);
        let picks = (0..).map(|at| (f64::from(at) * step) as usize);
        for module in picks.map_while(|at| package.get(at)) {
            each_page(module, priors, |_, slice, breaks| {
                let bounds = [&[0], breaks, &[slice.len()]].concat();
                let streams = bounds
                    .array_windows()
                    .map(|&[start, end]| &slice[start..end.min(start + SAMPLE_BYTES)]);
                // So many strings are source text, which no other package shares.
                let has_source = slice.len() - breaks[breaks.len() - 1] > SAMPLE_BYTES;
                let streams = streams.take(bounds.len() - 1 - usize::from(has_source));
                samples.push(streams.collect::<Vec<_>>().concat());
            });
        }
    }
    // The trainer holds the last samples back to test on, so they must not be one package's.
    samples.sort_by_cached_key(|sample| crc32fast::hash(sample));
    let dictionary = zstd::dict::from_samples(&samples, DICTIONARY_BYTES).map_err(Error::from)?;
    Ok(Trained { forms, dictionary })
}

/// Hands `visit` the encoder, the `sLin` slice and its breaks after each page.
fn each_page(module: &Module, priors: &Priors, mut visit: impl FnMut(&Encoder, &[u8], &[usize])) {
    let hints: &Hints = store::hints(&module.dialect);
    let mut encoder = Encoder::default();
    encoder.start(&module.tables);
    for page in write::pages(module, hints) {
        let coded = encoder.encode(&page, hints, priors, Level::new());
        let (slice, breaks) = (coded.slices[0].clone(), coded.breaks);
        visit(&encoder, &slice, &breaks);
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
