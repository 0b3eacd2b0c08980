//! Finding the pairs of notes that are alike, without comparing every pair.
//!
//! Each note looks up its rarest terms, and is compared only with the few notes that share most of them.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::similarity::{Collection, KEYS};
use super::terms::Terms;

/// Of the notes that have a term, how many on either side are counted.
const WINDOW: usize = 16;
const COMPARED: usize = 3;
/// In a folder of more notes than this, two keys in common are mere chance.
const SMALL_FOLDER: usize = 50;

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    pub similarity: f32,
    /// Whether the two are each other's best match, and more alike than chance would make them.
    pub is_outstanding: bool,
}

/// The most alike first.
pub fn similar_pairs(notes: &[Arc<Terms>]) -> Vec<Pair> {
    let collection = Collection::of(notes);
    let postings = collection.postings();
    let least_votes = if notes.len() <= SMALL_FOLDER { 2 } else { 3 };
    let neighbours = |votes: &mut Vec<u8>, id: usize| {
        let mut windows = [&[][..]; KEYS];
        windows
            .iter_mut()
            .zip(postings.around(id, collection.keys(id), WINDOW))
            .for_each(|(window, notes)| *window = notes);
        let voters = || windows.iter().copied().flatten().map(|&other| other as usize);
        let mut ranked = Vec::new();
        voters().for_each(|other| {
            votes[other] = votes[other].saturating_add(1);
            if votes[other] == least_votes && other != id {
                ranked.push(other);
            }
        });
        ranked.sort_unstable_by_key(|&other| (std::cmp::Reverse(votes[other]), other.abs_diff(id), other));
        voters().for_each(|other| votes[other] = 0);
        ranked.into_iter().take(COMPARED).map(move |other| (id.min(other), id.max(other)))
    };
    let searched = (0..notes.len()).into_par_iter().with_min_len(64).map_init(|| vec![0; notes.len()], neighbours);
    let mut pairs: Vec<(usize, usize)> = searched.flatten_iter().collect();
    // Copies are found whatever else shares their terms.
    let mut last_with_body = FxHashMap::default();
    pairs.extend((0..notes.len()).filter_map(|id| Some((last_with_body.insert(collection.body(id)?, id)?, id))));
    pairs.sort_unstable();
    pairs.dedup();
    rank(&collection, notes.len(), &pairs)
}

/// The same by comparing every pair, against which the tests hold `similar_pairs`.
#[cfg(test)]
pub fn all_pairs(notes: &[Arc<Terms>]) -> Vec<Pair> {
    let pairs: Vec<_> = (0..notes.len()).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    rank(&Collection::of(notes), notes.len(), &pairs)
}

fn rank(collection: &Collection, notes: usize, pairs: &[(usize, usize)]) -> Vec<Pair> {
    // The best of many chance matches is closer than the best of a few.
    let chance = (0.11 + 0.06 * (notes as f32).ln()).min(0.42);
    let measure = |scratch: &mut _, &(a, b): &(usize, usize)| Pair {
        a,
        b,
        similarity: collection.cosine(a, b, scratch),
        is_outstanding: false,
    };
    let measured = pairs.par_iter().with_min_len(64).map_init(Default::default, measure);
    let mut pairs: Vec<Pair> = measured.filter(|pair| pair.similarity >= chance.min(super::ALIGNABLE)).collect();
    pairs.sort_by(|x, y| y.similarity.total_cmp(&x.similarity));
    let mut is_matched = vec![false; notes];
    for pair in &mut pairs {
        pair.is_outstanding = pair.similarity >= chance && !is_matched[pair.a] && !is_matched[pair.b];
        (is_matched[pair.a], is_matched[pair.b]) = (true, true);
    }
    pairs
}
