//! Looking for many words at once, in any ASCII case.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

/// Only this many bytes of each word go into the automaton. So few and such short patterns are
/// quick to build, and can be searched for with vector instructions.
const OPENING: usize = 6;

#[derive(Clone, Debug)]
pub struct WordFinder {
    words: Vec<String>,
    openings: AhoCorasick,
    /// For each opening, the words that may stand where it does, longest first.
    candidates: Vec<Vec<usize>>,
}

/// A word, by its position in the list.
pub struct Found {
    pub word: usize,
    pub range: Range<usize>,
}

impl WordFinder {
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words: Vec<String> = words.into_iter().map(|word| word.as_ref().to_ascii_lowercase()).collect();
        let mut openings: Vec<&[u8]> = words.iter().map(|word| &word.as_bytes()[..word.len().min(OPENING)]).collect();
        openings.sort_unstable();
        openings.dedup();
        let candidates_for = |opening: &&[u8]| {
            let may_stand_there =
                |&at: &usize| words[at].as_bytes().starts_with(opening) || opening.starts_with(words[at].as_bytes());
            let mut candidates: Vec<usize> = (0..words.len()).filter(may_stand_there).collect();
            candidates.sort_by_key(|&at| Reverse(words[at].len()));
            candidates
        };
        let candidates = openings.iter().map(candidates_for).collect();
        let openings = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(openings);
        Self { openings: openings.expect("word lists are far below the automaton's limits"), candidates, words }
    }

    /// The longest word at each place, from left to right. Of equal words, the first.
    pub fn find_iter(&self, text: &str) -> impl Iterator<Item = Found> {
        let lower = text.as_bytes().to_ascii_lowercase();
        let mut resume = 0;
        std::iter::from_fn(move || {
            loop {
                let opening = self.openings.find(lower.get(resume..)?)?;
                let start = resume + opening.start();
                let word = self.candidates[opening.pattern()]
                    .iter()
                    .find(|&&word| lower[start..].starts_with(self.words[word].as_bytes()));
                resume = start + word.map_or(0, |&word| self.words[word].len()).max(1);
                if let Some(&word) = word {
                    return Some(Found { word, range: start..resume });
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_longest_word_wins() {
        let finder = super::WordFinder::new(["last", "last week", "last weekend", "明日", "明日香"]);
        let found: Vec<_> = finder.find_iter("Last Week, last word, 明日香と明日").map(|found| found.word).collect();
        assert_eq!(found, [1, 0, 4, 3]);
    }
}
