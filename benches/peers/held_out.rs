//! Gives every file priors that were trained without it and its relatives.

use std::collections::{BTreeMap, BTreeSet};

use irpack::{Module, Options};
use rayon::prelude::*;

use crate::Result;
use crate::corpus::{Corpus, File, Group, groups};

const FOLDS: usize = 3;

/// What is left out of one training: a family of groups, or one fold of it.
type HeldOut = (String, Option<usize>);

/// The model of the codec `max` is slow to train, and left as it is unless `with_model`.
pub fn train(mut corpus: Corpus, with_model: bool) -> Result<Corpus> {
    // Shaders of other projects, which every training may see.
    let further = std::env::var_os("IRPACK_TRAIN").map(|root| groups(root.as_ref()));
    let further = further.transpose()?.unwrap_or_default();
    let folds: Vec<_> = corpus.groups.iter().map(folds).collect();
    let mut wanted = BTreeSet::<HeldOut>::new();
    for (group, folds) in corpus.groups.iter().zip(&folds) {
        let all = folds.iter().chain([&None]);
        wanted.extend(all.map(|&fold| (family(group), fold)));
    }
    let trained = wanted.into_par_iter().map(|held_out| {
        let options = train_without(&corpus, &further, &folds, &held_out, with_model)?;
        Ok((held_out, options))
    });
    let trained: BTreeMap<HeldOut, Options> = trained.collect::<Result<_>>()?;

    for (group, folds) in corpus.groups.iter_mut().zip(folds) {
        let family = family(group);
        group.options = trained[&(family.clone(), None)];
        for (file, fold) in group.files.iter_mut().zip(folds) {
            file.options = trained[&(family.clone(), fold)];
        }
    }
    corpus.priors = "held out, trained without the measured files \
                     (except in `library`, `commands` and the `-scale` parts)";
    Ok(corpus)
}

fn train_without(
    corpus: &Corpus,
    further: &[Group],
    folds: &[Vec<Option<usize>>],
    (held_family, held_fold): &HeldOut,
    with_model: bool,
) -> Result<Options> {
    let mut files = Vec::new();
    for (group, folds) in corpus.groups.iter().zip(folds) {
        for (file, fold) in group.files.iter().zip(folds) {
            if family(group) != *held_family || held_fold.is_some_and(|held| *fold != Some(held)) {
                files.push((group, file));
            }
        }
    }
    for group in further {
        files.extend(group.files.iter().map(|file| (group, file)));
    }
    let mut packages = BTreeMap::<_, Vec<Module>>::new();
    for (group, file) in files {
        let package = packages.entry(project(group, file)).or_default();
        package.push(irpack::spirv::import(&file.bytes)?);
    }
    if packages.is_empty() {
        return Err(format!("without {held_family}, nothing is left to train on").into());
    }
    let packages = Vec::from_iter(packages.into_values());
    let model = with_model.then(|| irpack::train::train_model(&packages));
    Ok(irpack::train::train(&packages)?.install(model, Options::default())?)
}

/// Groups that are compiled from the same sources are held out together.
fn family(group: &Group) -> String {
    if is_ggml(group) { "ggml" } else { &group.name }.to_owned()
}

fn is_ggml(group: &Group) -> bool {
    group.name.starts_with("ggml") || group.name.starts_with("debug")
}

fn project<'a>(group: &'a Group, file: &'a File) -> &'a str {
    let first_word = group.name.split('-').next();
    prefix(file).or(first_word).unwrap_or_default()
}

/// The project that a file is from, in a group that gathers several.
fn prefix(file: &File) -> Option<&str> {
    Some(file.name.split_once('-')?.0)
}

/// The fold of each file. Only a group that gathers several projects has folds.
fn folds(group: &Group) -> Vec<Option<usize>> {
    let prefixes = BTreeSet::from_iter(group.files.iter().map(prefix));
    let folded = !is_ggml(group) && prefixes.len() >= FOLDS;
    let fold = |file| prefixes.range(..prefix(file)).count() % FOLDS;
    Vec::from_iter(group.files.iter().map(|file| folded.then(|| fold(file))))
}
