//! Fits `rules/dates.*.tsv` to the cases in `fixtures/dates/`, by logistic regression on top of the cues' weights.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{judge, terms};
use crate::lexicon::dates::{Verdict, WEIGHTS};
use crate::lexicon::{Language, Lexicon};
use crate::memory::Memory;

/// A term needs this many cases, so that none is fitted to a few.
const LEAST_CASES: usize = 10;
/// How hard each weight is pulled towards nought.
const RESTRAINT: f64 = 8.0;
const SWEEPS: usize = 30;
const UNIT: f64 = 0.1;
const FOLDS: usize = 5;
/// Passages that follow each other share their subject, so this many share a fold.
const RUN: usize = 12;

struct Case {
    fold: usize,
    needs_date: bool,
    evidence: Evidence,
}

enum Evidence {
    Settled { is_dated: bool },
    Weighed { by_cues: i32, terms: BTreeSet<String> },
}

type Weights<'a> = BTreeMap<&'a str, i32>;

fn path(pattern: &str, language: Language) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(pattern.replace('*', ["en", "ja"][language as usize]))
}

fn cases(lexicon: &Lexicon, language: Language) -> Vec<Case> {
    let source = fs::read_to_string(path("fixtures/dates/*.txt", language)).unwrap().replace("\r\n", "\n");
    let passages: Vec<&str> = source.split("@@ ").skip(1).collect();
    passages
        .par_iter()
        .enumerate()
        .flat_map_iter(|(at, passage)| cases_in(lexicon, passage, at / RUN % FOLDS))
        .collect()
}

fn cases_in(lexicon: &Lexicon, passage: &str, fold: usize) -> Vec<Case> {
    let (kind, body) = passage.split_once('\n').unwrap();
    let (description, body) =
        body.split_at(if body.starts_with("description:") { body.find('\n').unwrap() + 1 } else { 0 });
    let (text, marks) = unmarked(&format!("---\ntype: {kind}\n{description}---\n\n{body}"));
    let memory = Memory::of(&[(if kind == "diary" { "2026-03-05.md" } else { "note.md" }, &text)]);
    let unasked =
        |&(_, needs_date): &(_, bool)| Case { fold, needs_date, evidence: Evidence::Settled { is_dated: false } };
    let mut cases: Vec<Case> = marks.iter().map(unasked).collect();
    judge::note_by(lexicon, memory.live().next().unwrap(), |mention, context| {
        let at = marks.iter().position(|(mark, _)| mark.start < mention.range.end && mention.range.start < mark.end);
        if let Some(at) = at.filter(|_| context.phrase.unit.is_datable()) {
            let is_dated_if = |is_favoured| context.verdict_if(|| is_favoured) == Verdict::Rewrite;
            cases[at].evidence = match (is_dated_if(false), is_dated_if(true)) {
                (is_dated, if_favoured) if is_dated == if_favoured => Evidence::Settled { is_dated },
                _ => {
                    let mut terms = BTreeSet::new();
                    terms::each(context.phrase, context.sentence, |term| terms.extend([term.to_owned()]));
                    Evidence::Weighed { by_cues: context.weight_of_cues(), terms }
                }
            };
        }
        Verdict::Keep
    });
    cases
}

/// The text without its marks, and whether each marked phrase needs a date.
fn unmarked(marked: &str) -> (String, Vec<(Range<usize>, bool)>) {
    let (mut text, mut marks) = (String::new(), Vec::new());
    for (at, piece) in marked.split(['⟦', '⟧']).enumerate() {
        let start = text.len();
        text += &piece[at % 2..];
        if at % 2 == 1 {
            marks.push((start..text.len(), piece.starts_with('+')));
        }
    }
    (text, marks)
}

/// Coordinate descent: each weight in turn takes a Newton step.
fn fit<'a>(cases: impl Iterator<Item = &'a Case>) -> Weights<'a> {
    let (mut log_odds, mut wanted) = (Vec::new(), Vec::new());
    let mut holders: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for case in cases {
        if let Evidence::Weighed { by_cues, terms } = &case.evidence {
            terms.iter().for_each(|term| holders.entry(term).or_default().push(wanted.len()));
            log_odds.push(f64::from(*by_cues) * UNIT);
            wanted.push(f64::from(case.needs_date));
        }
    }
    holders.retain(|_, cases| cases.len() >= LEAST_CASES);
    let mut weights = vec![0.0; holders.len()];
    for _ in 0..SWEEPS {
        for (weight, cases) in weights.iter_mut().zip(holders.values()) {
            let (mut slope, mut curvature) = (RESTRAINT * *weight, RESTRAINT);
            for &case in cases {
                let chance = 1.0 / (1.0 + f64::exp(-log_odds[case]));
                slope += chance - wanted[case];
                curvature += chance * (1.0 - chance);
            }
            *weight -= slope / curvature;
            cases.iter().for_each(|&case| log_odds[case] -= slope / curvature);
        }
    }
    let rounded = weights.into_iter().map(|weight| (weight / UNIT).round() as i32);
    holders.into_keys().zip(rounded).filter(|&(_, weight)| weight != 0).collect()
}

fn is_dated(case: &Case, weights: &Weights, enough: i32) -> bool {
    match &case.evidence {
        Evidence::Settled { is_dated } => *is_dated,
        Evidence::Weighed { by_cues, terms } => {
            by_cues + terms.iter().filter_map(|term| weights.get(term.as_str())).sum::<i32>() >= enough
        }
    }
}

/// Precision and recall, with each case judged by weights that were fitted without its fold.
fn cross_validate(cases: &[Case], enough: i32) -> (f64, f64) {
    let weights: Vec<Weights> =
        (0..FOLDS).into_par_iter().map(|fold| fit(cases.iter().filter(|case| case.fold != fold))).collect();
    let dated: Vec<&Case> = cases.iter().filter(|case| is_dated(case, &weights[case.fold], enough)).collect();
    let right = dated.iter().filter(|case| case.needs_date).count() as f64;
    (right / dated.len() as f64, right / cases.iter().filter(|case| case.needs_date).count() as f64)
}

#[test]
fn the_weights_are_those_of_the_cases() {
    let lexicon = Lexicon::default();
    for language in Language::ALL {
        let cases = cases(&lexicon, language);
        let mut weights: Vec<_> = fit(cases.iter()).into_iter().collect();
        weights.sort_by_key(|&(_, weight)| -weight);
        let table: String = weights.iter().map(|(term, weight)| format!("{weight}\t{term}\n")).collect();
        if std::env::var_os("DREAM_FIT").is_some() {
            fs::write(path("rules/dates.*.tsv", language), table).unwrap();
            let (precision, recall) = cross_validate(&cases, lexicon.dates(language).file.enough);
            println!("{language:?}: {} cases, precision {precision:.3}, recall {recall:.3}", cases.len());
        } else {
            assert!(table.lines().eq(WEIGHTS[language as usize].lines()), "run `just fit`");
        }
    }
}
