//! Fits `rules/dates.*.tsv` to the cases in `fixtures/dates/`, by logistic regression on top of the cues' weights.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;

use super::weigh::{self, Context, Leaning};
use super::{judge, terms};
use crate::lexicon::dates::{Verdict, WEIGHTS};
use crate::lexicon::{Language, Lexicon};
use crate::memory::Memory;

/// A term needs this many cases, so that none is fitted to a few.
const LEAST_CASES: usize = 10;
/// Each set of passages, and how many times its cases count. The terse ones are more like real notes.
const SETS: [(&str, f64); 2] = [("fixtures/dates/*.txt", 1.0), ("fixtures/dates/*.terse.txt", 3.0)];
/// How hard each weight is pulled towards nought. Less suits the invented cases better, and real notes no better.
const RESTRAINT: f64 = 30.0;
const SWEEPS: usize = 30;
/// The last sweeps round each weight, so that the others can make up for it.
const ROUNDING_SWEEPS: usize = 4;
const UNIT: f64 = 0.1;
const FOLDS: usize = 5;
/// Passages that follow each other share their subject, so this many share a fold.
const RUN: usize = 12;

#[derive(Clone, Default)]
struct Case {
    needs_date: bool,
    counts: f64,
    settled: Option<Verdict>,
    by_cues: i32,
    terms: BTreeSet<String>,
}

/// The cases of one note.
type Passage = Vec<Case>;

type Weights<'a> = BTreeMap<&'a str, i32>;

fn path(pattern: &str, language: Language) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(pattern.replace('*', ["en", "ja"][language as usize]))
}

fn passages(lexicon: &Lexicon, language: Language) -> Vec<Passage> {
    let read = |(pattern, counts)| -> Vec<Passage> {
        let source = fs::read_to_string(path(pattern, language)).unwrap().replace("\r\n", "\n");
        let passages: Vec<&str> = source.split("@@ ").skip(1).collect();
        passages.par_iter().map(|passage| cases_in(lexicon, passage, counts)).collect()
    };
    SETS.into_iter().flat_map(read).collect()
}

fn cases_in(lexicon: &Lexicon, passage: &str, counts: f64) -> Passage {
    let (kind, body) = passage.split_once('\n').unwrap();
    let (description, body) =
        body.split_at(if body.starts_with("description:") { body.find('\n').unwrap() + 1 } else { 0 });
    let (text, marks) = unmarked(&format!("---\ntype: {kind}\n{description}---\n\n{body}"));
    let memory = Memory::of(&[(if kind == "diary" { "2026-03-05.md" } else { "note.md" }, &text)]);
    let seen = judge::survey(lexicon, memory.live().next().unwrap(), case_of);
    let labelled = |(mark, needs_date): (Range<usize>, bool)| {
        let found =
            seen.iter().find(|((mention, _), _)| mark.start < mention.range.end && mention.range.start < mark.end);
        Case { needs_date, counts, ..found.map_or_else(kept, |(_, case)| case.clone()) }
    };
    marks.into_iter().map(labelled).collect()
}

fn kept() -> Case {
    Case { settled: Some(Verdict::Keep), ..Case::default() }
}

fn case_of(context: &Context) -> Case {
    if !context.phrase.unit.is_datable() || context.lacks_event() {
        return kept();
    }
    let (cues, mut terms) = (context.weighty_cues(), BTreeSet::new());
    terms::each(context.phrase, context.sentence, &cues, |term| terms.extend([term.to_owned()]));
    Case { settled: context.first_verdict(|_| true), by_cues: weigh::weight_of(&cues), terms, ..Case::default() }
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
    let cases: Vec<&Case> = cases.filter(|case| case.settled.is_none()).collect();
    let mut log_odds: Vec<f64> = cases.iter().map(|case| f64::from(case.by_cues) * UNIT).collect();
    let labels: Vec<(f64, f64)> = cases.iter().map(|case| (f64::from(case.needs_date), case.counts)).collect();
    let mut holders: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (at, case) in cases.iter().enumerate() {
        case.terms.iter().for_each(|term| holders.entry(term).or_default().push(at));
    }
    holders.retain(|_, cases| cases.len() >= LEAST_CASES);
    let mut weights = vec![0.0; holders.len()];
    for sweep in 0..SWEEPS + ROUNDING_SWEEPS {
        for (weight, cases) in weights.iter_mut().zip(holders.values()) {
            let (mut slope, mut curvature) = (RESTRAINT * *weight, RESTRAINT);
            for &case in cases {
                let chance = 1.0 / (1.0 + f64::exp(-log_odds[case]));
                let (wanted, counts) = labels[case];
                slope += counts * (chance - wanted);
                curvature += counts * chance * (1.0 - chance);
            }
            let best = *weight - slope / curvature;
            let next = if sweep < SWEEPS { best } else { (best / UNIT).round() * UNIT };
            cases.iter().for_each(|&case| log_odds[case] += next - *weight);
            *weight = next;
        }
    }
    let rounded = weights.into_iter().map(|weight| (weight / UNIT).round() as i32);
    holders.into_keys().zip(rounded).filter(|&(_, weight)| weight != 0).collect()
}

/// Precision and recall, with each passage judged by weights that were fitted without its fold.
fn cross_validate(passages: &[Passage], enough: i32) -> (f64, f64) {
    let in_folds = || passages.iter().enumerate().map(|(at, passage)| (at / RUN % FOLDS, passage));
    let without = |left_out| fit(in_folds().filter(|&(fold, _)| fold != left_out).flat_map(|(_, passage)| passage));
    let weights: Vec<Weights> = (0..FOLDS).into_par_iter().map(without).collect();
    let (mut dated, mut wanted, mut right) = (0, 0, 0);
    for (fold, passage) in in_folds() {
        let leaning = |case: &Case| {
            let by_terms: i32 = case.terms.iter().filter_map(|term| weights[fold].get(term.as_str())).sum();
            Leaning { settled: case.settled, weight: case.by_cues + by_terms, enough }
        };
        for (case, verdict) in passage.iter().zip(weigh::verdicts(&passage.iter().map(leaning).collect::<Vec<_>>())) {
            dated += u32::from(verdict == Verdict::Rewrite);
            wanted += u32::from(case.needs_date);
            right += u32::from(verdict == Verdict::Rewrite && case.needs_date);
        }
    }
    (f64::from(right) / f64::from(dated), f64::from(right) / f64::from(wanted))
}

#[test]
fn the_weights_are_those_of_the_cases() {
    let lexicon = Lexicon::default();
    for language in Language::ALL {
        let passages = passages(&lexicon, language);
        let mut weights: Vec<_> = fit(passages.iter().flatten()).into_iter().collect();
        weights.sort_by_key(|&(_, weight)| -weight);
        let table: String = weights.iter().map(|(term, weight)| format!("{weight}\t{term}\n")).collect();
        if std::env::var_os("DREAM_FIT").is_some() {
            fs::write(path("rules/dates.*.tsv", language), table).unwrap();
            let (precision, recall) = cross_validate(&passages, lexicon.dates(language).file.enough);
            let cases = passages.iter().flatten().count();
            println!("{language:?}: {cases} cases, precision {precision:.3}, recall {recall:.3}");
        } else {
            assert!(table.lines().eq(WEIGHTS[language as usize].lines()), "run `just fit`");
        }
    }
}
