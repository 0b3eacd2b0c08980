//! Ranks the passages of notes, logs, digests and the archive by BM25. No index is stored.

mod query;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub use self::query::Query;
use self::query::Term;
use crate::archive::LEDGER;
use crate::calendar::Day;
use crate::evidence::{Evidence, dating};
use crate::host::layout::Role;
use crate::markdown::strip_marker;
use crate::memory::note::Note;
use crate::memory::{Memory, paths};
use crate::plan::Options;
use crate::secrets;
use crate::text::{self, words};

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
const HALF_LIFE_DAYS: f64 = 30.0;
const SNIPPET: usize = 160;

#[derive(Debug, Serialize)]
pub struct Hit {
    pub file: String,
    pub line: usize,
    pub date: Day,
    pub archived: bool,
    pub score: f64,
    pub snippet: String,
}

/// A passage that holds a term of the query.
struct Passage<'a> {
    note: &'a Note,
    range: Range<usize>,
    length: usize,
    /// For each of the query's terms.
    counts: Vec<f64>,
}

/// The best first.
pub fn search(memory: &Memory, options: &Options, query: &Query, limit: usize) -> Vec<Hit> {
    let notes: Vec<&Arc<Note>> = memory.notes.values().filter(|note| note.path != LEDGER).collect();
    let scanned: Vec<_> = notes.par_iter().map(|note| scan(note, query)).collect();
    let (passages, terms) = scanned.iter().fold((0, 0), |sum, (_, passages, terms)| (sum.0 + passages, sum.1 + terms));
    let matching: Vec<Passage> = scanned.into_iter().flat_map(|(matching, ..)| matching).collect();
    let rarity = |term: usize| {
        let having = matching.iter().filter(|passage| passage.counts[term] > 0.0).count() as f64;
        ((passages as f64 - having + 0.5) / (having + 0.5)).ln_1p()
    };
    let rarities: Vec<f64> = (0..query.terms.len()).map(rarity).collect();
    let score = |passage: &Passage| {
        let damping = SATURATION
            * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * (passage.length * passages) as f64 / terms.max(1) as f64);
        let relevance: f64 = passage
            .counts
            .iter()
            .zip(&rarities)
            .map(|(count, rarity)| rarity * count * (SATURATION + 1.0) / (count + damping))
            .sum();
        // Whoever names a period wants that period, however long ago.
        let day = Day::find(paths::stem(&passage.note.path))
            .filter(|_| passage.note.role == Role::Log && query.period.is_none());
        relevance * day.map_or(1.0, |day| 0.5_f64.powf(options.today.days_since(day).max(0) as f64 / HALF_LIFE_DAYS))
    };
    let mut ranked: Vec<(f64, &Passage)> = matching.iter().map(|passage| (score(passage), passage)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1.note.role != Role::Log).cmp(&(b.1.note.role != Role::Log))));
    let evidence = Evidence::new(memory, options.today, None, None);
    let hit = |(score, Passage { note, range, .. }): (f64, &Passage)| {
        let own =
            evidence.own_date(note, range.start).map(|(day, _)| day).or_else(|| Day::find(paths::stem(&note.path)));
        let date = own.or_else(|| dating::modified(note)).unwrap_or(Day::of(note.stamp.mtime));
        query.period.as_ref().is_none_or(|period| period.contains(&date)).then(|| {
            let (line, snippet) = snippet(note, range, query);
            Hit {
                file: note.path.clone(),
                line,
                date,
                archived: note.role == Role::Archived,
                score: (score * 1e6).round() / 1e6,
                snippet,
            }
        })
    };
    ranked.into_iter().filter_map(hit).take(limit).collect()
}

/// The description, then each heading, paragraph, list item and row.
fn passages(note: &Note) -> Vec<Range<usize>> {
    let mut passages = Vec::from_iter(note.front.field(&note.text, "description").map(|field| field.inner(&note.text)));
    let mut is_open = false;
    for (_, line) in text::lines(note.body()) {
        let (range, is_skipped) =
            (text::range_in(&note.text, line), line.trim().is_empty() || line.starts_with("<!--"));
        match passages
            .last_mut()
            .filter(|_| is_open && !is_skipped && strip_marker(line) == line.trim_start() && !line.starts_with('|'))
        {
            Some(passage) => passage.end = range.end,
            None if is_skipped => {}
            None => passages.push(range),
        }
        is_open = !is_skipped && !line.starts_with('#');
    }
    passages
}

/// Sets `counts` for `source`, and returns its number of terms.
fn count_terms(source: &str, query: &Query, counts: &mut [f64]) -> usize {
    let mut length = 0;
    for (count, term) in counts.iter_mut().zip(&query.terms) {
        *count = if let Term::Kanji(kanji) = term { source.matches(*kanji).count() as f64 } else { 0.0 };
    }
    words::terms(&text::nfc(source), |term| {
        length += 1;
        query
            .terms
            .iter()
            .position(|wanted| *wanted == Term::Hashed(term))
            .into_iter()
            .for_each(|at| counts[at] += 1.0);
    });
    length
}

/// The matching passages, and the numbers of all passages and terms.
fn scan<'a>(note: &'a Note, query: &Query) -> (Vec<Passage<'a>>, usize, usize) {
    // A word of the heading above says less about a passage than its own words do.
    const HEADING_WEIGHT: f64 = 0.4;
    let (ranges, mut matching, mut terms) = (passages(note), Vec::new(), 0);
    let (mut counts, mut in_heading) = (vec![0.0; query.terms.len()], vec![0.0; query.terms.len()]);
    count_terms(paths::stem(&note.path), query, &mut in_heading);
    for range in &ranges {
        let source = &note.text[range.clone()];
        let length = count_terms(source, query, &mut counts);
        terms += length;
        if counts.iter().any(|&count| count > 0.0) || (query.terms.is_empty() && length > 2 && !source.starts_with('#'))
        {
            let counts = counts.iter().zip(&in_heading).map(|(own, above)| own + above * HEADING_WEIGHT).collect();
            matching.push(Passage { note, range: range.clone(), length, counts });
        }
        if source.starts_with('#') {
            in_heading.clone_from(&counts);
        }
    }
    (matching, ranges.len(), terms)
}

/// The number of the line with the first match, and the text around it.
fn snippet(note: &Note, range: &Range<usize>, query: &Query) -> (usize, String) {
    let masked = secrets::mask_within(&note.text, note.secrets(), range.clone());
    let lower = masked.to_ascii_lowercase();
    let opening =
        |word: &str| word.chars().take(if word.is_ascii() { 5 } else { 2 }).collect::<String>().to_ascii_lowercase();
    let first = query
        .words
        .split_whitespace()
        .filter(|word| word.len() > 2)
        .filter_map(|word| lower.find(&opening(word)))
        .min()
        .unwrap_or(0);
    let start = masked[..first].char_indices().nth_back(SNIPPET / 3).map_or(0, |(at, _)| at);
    let line = note.lines().number(range.start) + text::count_newlines(&masked[..first]);
    (line, format!("{}{}", if start > 0 { "…" } else { "" }, text::clip(strip_marker(&masked[start..]), SNIPPET)))
}
