//! Finding the pairs of notes that are alike, by TF-IDF, without comparing every pair.
//!
//! Each note looks up its rarest terms, and is compared only with the few notes that share most of them.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::lexicon::merge::MERGE_WORDS;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::text::{self, words};

/// How many of its rarest terms a note looks up.
const KEYS: usize = 16;
/// Of the notes that have a term, how many on either side are counted.
const WINDOW: usize = 24;
const COMPARED: usize = 3;
/// With fewer distinct terms, a body is a stub.
const FEWEST_TERMS: usize = 5;

/// A note's terms.
pub struct Terms {
    /// Sorted, each with how often it occurs.
    counts: Vec<(u32, u16)>,
    /// The same for notes whose bodies have the same words in the same order.
    body: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    pub similarity: f32,
    /// Whether the two are more alike than chance would make them in a folder of this size, and each other's best match.
    pub is_outstanding: bool,
}

impl Terms {
    pub fn of(note: &Note) -> Self {
        let common = &MERGE_WORDS.common;
        let mut all: Vec<u32> = Vec::with_capacity(note.text.len() / 6);
        let mut body = 0;
        let mut add = |term: u64| all.extend((!common.contains(&term)).then_some(term as u32));
        words::terms(note.body(), |term| {
            body = text::hash((body, term));
            add(term);
        });
        let body_terms = all.len();
        // The name and description say what a note is about, so they count twice.
        for label in [paths::subject(&note.path), &note.get("description").unwrap_or_default()] {
            words::terms(label, |term| {
                all.extend(std::iter::repeat_n(term as u32, if common.contains(&term) { 0 } else { 2 }))
            });
        }
        if body_terms < FEWEST_TERMS {
            all.clear();
        }
        all.sort_unstable();
        Self {
            counts: all.chunk_by(|a, b| a == b).map(|run| (run[0], run.len().min(u16::MAX.into()) as u16)).collect(),
            body,
        }
    }
}

/// A note's terms with their weights, scaled to length 1.
struct Vector {
    /// Only the terms that another note has too, sorted.
    shared: Vec<(u32, f32)>,
    keys: Vec<u32>,
}

impl Vector {
    fn of(terms: &Terms, frequency: &FxHashMap<u32, u32>, rarity: &[f32]) -> Self {
        const REPEATS: [f32; 8] = [0.0, 1.0, 1.69, 2.1, 2.39, 2.61, 2.79, 3.0];
        let (mut shared, mut keys) = (Vec::with_capacity(terms.counts.len()), Vec::with_capacity(terms.counts.len()));
        let mut length = 0.0;
        for &(term, count) in &terms.counts {
            let notes = frequency[&term];
            let weight = REPEATS[usize::from(count).min(7)] * rarity[notes as usize];
            length += weight * weight;
            if notes > 1 {
                shared.push((term, weight));
                keys.push(u64::from(notes) << 32 | u64::from(term));
            }
        }
        let length = f32::sqrt(length);
        shared.iter_mut().for_each(|(_, weight)| *weight /= length);
        if keys.len() > KEYS {
            keys.select_nth_unstable(KEYS);
        }
        Self { shared, keys: keys.iter().take(KEYS).map(|&key| key as u32).collect() }
    }

    fn cosine(&self, other: &Self) -> f32 {
        let (mut ours, mut theirs, mut sum) = (0, 0, 0.0);
        while let (Some(a), Some(b)) = (self.shared.get(ours), other.shared.get(theirs)) {
            sum += if a.0 == b.0 { a.1 * b.1 } else { 0.0 };
            ours += usize::from(a.0 <= b.0);
            theirs += usize::from(b.0 <= a.0);
        }
        sum.min(1.0)
    }
}

fn vectors(notes: &[Arc<Terms>]) -> Vec<Vector> {
    // Counted as if the folder held this many more notes, so that in a small one a shared term is not taken for a common one.
    const UNSEEN_NOTES: f32 = 30.0;
    let count = |mut frequency: FxHashMap<u32, u32>, terms: &Arc<Terms>| {
        terms.counts.iter().for_each(|(term, _)| *frequency.entry(*term).or_default() += 1);
        frequency
    };
    let add = |mut all: FxHashMap<u32, u32>, part: FxHashMap<u32, u32>| {
        part.into_iter().for_each(|(term, notes)| *all.entry(term).or_default() += notes);
        all
    };
    let share = notes.len().div_ceil(rayon::current_num_threads()).max(256);
    let frequency = notes
        .par_chunks(share)
        .map(|part| part.iter().fold(FxHashMap::default(), count))
        .reduce_with(add)
        .unwrap_or_default();
    let rarity: Vec<f32> =
        (0..=notes.len()).map(|having| ((notes.len() as f32 + UNSEEN_NOTES) / (having as f32 + 1.0)).ln()).collect();
    notes.par_iter().map(|terms| Vector::of(terms, &frequency, &rarity)).collect()
}

/// The most alike first.
pub fn similar_pairs(notes: &[Arc<Terms>]) -> Vec<Pair> {
    let vectors = vectors(notes);
    let mut postings: FxHashMap<u32, Vec<u32>> =
        vectors.iter().flat_map(|vector| &vector.keys).map(|&key| (key, Vec::new())).collect();
    for (id, vector) in vectors.iter().enumerate() {
        vector
            .shared
            .iter()
            .for_each(|(term, _)| postings.get_mut(term).into_iter().for_each(|having| having.push(id as u32)));
    }
    let neighbours = |(votes, voted): &mut (Vec<u8>, Vec<u32>), id: usize| {
        for having in vectors[id].keys.iter().map(|key| &postings[key]) {
            let at = having.partition_point(|&other| (other as usize) < id);
            let start = at.saturating_sub(WINDOW).min(having.len().saturating_sub(2 * WINDOW + 1));
            for &other in having[start..].iter().take(2 * WINDOW + 1).filter(|&&other| other as usize != id) {
                votes[other as usize] += 1;
                voted.extend((votes[other as usize] == 1).then_some(other));
            }
        }
        let mut ranked: Vec<(u8, usize)> = voted
            .drain(..)
            .map(|other| (std::mem::take(&mut votes[other as usize]), other as usize))
            .filter(|(votes, _)| *votes >= 2)
            .collect();
        ranked.sort_unstable_by_key(|&(votes, other)| (std::cmp::Reverse(votes), other.abs_diff(id), other));
        ranked.into_iter().take(COMPARED).map(move |(_, other)| (id.min(other), id.max(other)))
    };
    let mut pairs: Vec<(usize, usize)> = (0..notes.len())
        .into_par_iter()
        .with_min_len(128)
        .map_init(|| (vec![0; notes.len()], Vec::new()), neighbours)
        .flatten_iter()
        .collect();
    // Copies are found whatever else shares their terms.
    let mut by_body: Vec<(u64, usize)> =
        (0..notes.len()).filter(|&id| !notes[id].counts.is_empty()).map(|id| (notes[id].body, id)).collect();
    by_body.sort_unstable();
    pairs.extend(by_body.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| (pair[0].1, pair[1].1)));
    pairs.par_sort_unstable();
    pairs.dedup();
    rank(&vectors, &pairs)
}

/// The same by comparing every pair, against which the tests hold `similar_pairs`.
#[cfg(test)]
pub fn all_pairs(notes: &[Arc<Terms>]) -> Vec<Pair> {
    rank(&vectors(notes), &(0..notes.len()).flat_map(|b| (0..b).map(move |a| (a, b))).collect::<Vec<_>>())
}

fn rank(vectors: &[Vector], pairs: &[(usize, usize)]) -> Vec<Pair> {
    // The best of many chance matches is closer than the best of a few.
    let chance = (0.11 + 0.06 * (vectors.len() as f32).ln()).min(0.42);
    let measure =
        |&(a, b): &(usize, usize)| Pair { a, b, similarity: vectors[a].cosine(&vectors[b]), is_outstanding: false };
    let mut pairs: Vec<Pair> =
        pairs.par_iter().map(measure).filter(|pair| pair.similarity >= chance.min(super::ALIGNABLE)).collect();
    pairs.sort_by(|x, y| y.similarity.total_cmp(&x.similarity));
    let mut is_matched = vec![false; vectors.len()];
    for pair in &mut pairs {
        pair.is_outstanding = pair.similarity >= chance && !is_matched[pair.a] && !is_matched[pair.b];
        (is_matched[pair.a], is_matched[pair.b]) = (true, true);
    }
    pairs
}
