//! dream's own record of the date words that a directory held after its last run.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::calendar::Day;
use crate::text;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreviousRun {
    pub day: Day,
    /// `Lexicon::fingerprint`. With other rules, a phrase that is missing here may still be old.
    pub lexicon: String,
    pub marks: BTreeSet<String>,
}

/// Hashes of a phrase with the words on either side. An edit elsewhere on the line leaves one of them.
pub fn marks(source: &str, phrase: &Range<usize>) -> impl Iterator<Item = String> {
    const CONTEXT: usize = 24;
    let before = &source[source.floor_char_boundary(phrase.start.saturating_sub(CONTEXT))..phrase.start];
    let after = &source[phrase.end..source.ceil_char_boundary(phrase.end + CONTEXT)];
    let before = text::words::essence(before.rsplit('\n').next().unwrap_or(before));
    let after = text::words::essence(after.split('\n').next().unwrap_or(after));
    let stands_alone = before.is_empty() && after.is_empty();
    let sides = [("<", before), (">", after)].into_iter().filter(move |(_, side)| stands_alone || !side.is_empty());
    sides.map(|(direction, side)| text::fingerprint(&[&source[phrase.clone()], direction, &side], 12))
}

impl PreviousRun {
    pub fn lacks(&self, source: &str, phrase: &Range<usize>) -> bool {
        marks(source, phrase).all(|mark| !self.marks.contains(&mark))
    }
}
