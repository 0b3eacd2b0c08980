//! TF-IDF over the notes of one directory.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::terms::{Counted, REPEATS, Tally, Terms, term_of};
use crate::lexicon::merge::MERGE_WORDS;

/// How many of its rarest terms a note looks up.
pub const KEYS: usize = 16;
/// Rarity is counted as if the folder held this many more notes, so that in a small one a shared term is not taken for a common one.
const UNSEEN_NOTES: f32 = 30.0;

struct Document<'a> {
    terms: &'a [Counted],
    body: u64,
    length: OnceLock<f32>,
    /// Its rarest terms that another note has too.
    keys: Box<[u32]>,
}

pub struct Collection<'a> {
    documents: Vec<Document<'a>>,
    /// For each term's cell, how many notes have it, or 0 for a common word. Few terms share a cell.
    having: Vec<u16>,
    /// For each number of notes, the weight of a term that they have.
    rarity: Vec<f32>,
}

/// For each key, the notes that have it, in order.
pub struct Postings<'a> {
    having: &'a [u16],
    /// For each cell, where its part of `notes` ends.
    ends: Vec<u32>,
    notes: Vec<u32>,
    /// For each note, where it stands in `notes` under each of its keys.
    places: Vec<[u32; KEYS]>,
}

/// The place of `term` in a table that has one for each cell.
fn cell<T>(table: &[T], term: u32) -> usize {
    term as usize & (table.len() - 1)
}

impl Postings<'_> {
    /// For each of the `keys` of note `id`, the notes that have it. Of many, the `2 * reach + 1` around `id`.
    pub fn around(&self, id: usize, keys: &[u32], reach: usize) -> impl Iterator<Item = &[u32]> {
        keys.iter().zip(self.places[id]).map(move |(&key, place)| {
            let cell = cell(&self.ends, key);
            let (end, length) = (self.ends[cell] as usize, usize::from(self.having[cell]));
            let width = length.min(2 * reach + 1);
            let start = (place as usize).saturating_sub(reach).clamp(end - length, end - width);
            &self.notes[start..start + width]
        })
    }
}

impl<'a> Collection<'a> {
    pub fn of(notes: &'a [Arc<Terms>]) -> Self {
        let document = |terms: &'a Arc<Terms>| Document {
            terms: &terms.counted,
            body: terms.body,
            length: OnceLock::new(),
            keys: [].into(),
        };
        let mut documents: Vec<Document> = notes.iter().map(document).collect();
        // The vocabulary grows about as the square root of the text. Past the cap, terms share more cells,
        // but each note has fewer of its own, so no more false keys arise.
        let cells = (documents.iter().map(|document| document.terms.len()).sum::<usize>().isqrt() * 512)
            .clamp(1 << 14, 1 << 20)
            .next_power_of_two();
        let mut having = vec![0_u16; cells];
        for term in documents.iter().flat_map(|document| document.terms) {
            let at = cell(&having, term.term());
            having[at] = having[at].saturating_add(1);
        }
        for &hash in &MERGE_WORDS.common {
            let at = cell(&having, term_of(hash));
            having[at] = 0;
        }
        let weight = |having: usize| {
            if having == 0 { 0.0 } else { ((notes.len() as f32 + UNSEEN_NOTES) / (having as f32 + 1.0)).ln() }
        };
        let rarity = (0..=notes.len().min(u16::MAX.into())).map(weight).collect();
        let mut collection = Self { documents: Vec::new(), having, rarity };
        documents
            .par_iter_mut()
            .with_min_len(32)
            .for_each_init(Vec::new, |ranked, document| document.keys = collection.rarest(document.terms, ranked));
        collection.documents = documents;
        collection
    }

    fn having(&self, term: Counted) -> usize {
        usize::from(self.having[cell(&self.having, term.term())]).min(self.rarity.len() - 1)
    }

    fn weight(&self, term: Counted) -> f32 {
        REPEATS[term.count() as usize] * self.rarity[self.having(term)]
    }

    fn rarest(&self, terms: &[Counted], ranked: &mut Vec<u64>) -> Box<[u32]> {
        // A term that no other note has wraps round to the end, where one that is past counting already is.
        const NO_KEY: u64 = (u16::MAX as u64 - 2) << 32;
        let rank = |term: &Counted| {
            let having = self.having[cell(&self.having, term.term())];
            u64::from(having.wrapping_sub(2)) << 32 | u64::from(term.term())
        };
        ranked.clear();
        ranked.extend(terms.iter().map(rank));
        if ranked.len() > KEYS {
            ranked.select_nth_unstable(KEYS);
        }
        ranked.iter().take(KEYS).filter(|&&key| key < NO_KEY).map(|&key| key as u32).collect()
    }

    pub fn keys(&self, id: usize) -> &[u32] {
        &self.documents[id].keys
    }

    /// Nothing for a stub.
    pub fn body(&self, id: usize) -> Option<u64> {
        Some(&self.documents[id]).filter(|document| !document.terms.is_empty()).map(|document| document.body)
    }

    pub fn postings(&self) -> Postings<'_> {
        let cell = |term: u32| cell(&self.having, term);
        let (mut ends, mut total) = (vec![0; self.having.len()], 1);
        for cell in self.documents.iter().flat_map(|document| &document.keys).map(|&key| cell(key)) {
            if ends[cell] == 0 {
                ends[cell] = total;
                total += u32::from(self.having[cell]);
            }
        }
        let mut notes = vec![0; total as usize];
        let mut places = vec![[0; KEYS]; self.documents.len()];
        for (id, document) in self.documents.iter().enumerate() {
            places[id].iter_mut().zip(&document.keys).for_each(|(place, &key)| *place = ends[cell(key)]);
            for term in document.terms {
                // What is no key lands in the first place, which spares a branch.
                let end = &mut ends[cell(term.term())];
                notes[*end as usize] = id as u32;
                *end += u32::from(*end > 0);
            }
        }
        Postings { having: &self.having, ends, notes, places }
    }

    fn length(&self, document: &Document) -> f32 {
        let squares = || document.terms.iter().map(|&term| self.weight(term).powi(2)).sum::<f32>();
        *document.length.get_or_init(|| squares().sqrt().max(f32::EPSILON))
    }

    pub fn cosine(&self, a: usize, b: usize, tally: &mut Tally) -> f32 {
        let (a, b) = (&self.documents[a], &self.documents[b]);
        tally.reset(a.terms.len());
        a.terms.iter().for_each(|term| tally.add(term.term(), term.count()));
        let product = |&term: &Counted| {
            REPEATS[tally.count(term.term()) as usize] * self.rarity[self.having(term)] * self.weight(term)
        };
        (b.terms.iter().map(product).sum::<f32>() / (self.length(a) * self.length(b))).min(1.0)
    }
}
