//! The shape of `rules/merge.*.toml`. Notes mix languages, so the files are read as one.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::WordList;
use crate::text::{self, words};

const SOURCES: [&str; 2] = [include_str!("../../rules/merge.en.toml"), include_str!("../../rules/merge.ja.toml")];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct MergeFile {
    filler: Vec<String>,
    common: Vec<String>,
    synonyms: Vec<Vec<String>>,
    negations: Vec<String>,
    qualifiers: Vec<String>,
    gerund_openers: Vec<String>,
    numbers: Vec<String>,
    copy_marks: Vec<String>,
    supersession: Vec<String>,
    reason_labels: Vec<String>,
    particles: Vec<String>,
    endings: Vec<String>,
    negative_endings: Vec<String>,
    meaningful_particles: Vec<String>,
}

/// Words are held as the hashes of their stems.
#[derive(Debug, Default)]
pub struct MergeWords {
    pub filler: FxHashSet<u64>,
    /// Terms that say nothing about a note's subject.
    pub common: FxHashSet<u64>,
    /// Each word, and the one that stands for its group.
    pub synonyms: FxHashMap<u64, u64>,
    /// Negations, and words that narrow a rule as much.
    pub reversals: FxHashSet<u64>,
    pub negations: FxHashSet<u64>,
    pub gerund_openers: FxHashSet<u64>,
    pub numbers: FxHashSet<u64>,
    pub copy_marks: WordList,
    pub supersession: WordList,
    pub reason_labels: WordList,
    pub particles: Vec<String>,
    pub endings: Vec<String>,
    pub negative_endings: Vec<String>,
    pub meaningful_particles: Vec<String>,
}

pub fn key(word: &str) -> u64 {
    text::hash(words::stem(word.as_bytes()))
}

pub static MERGE_WORDS: LazyLock<MergeWords> = LazyLock::new(|| {
    let mut all = MergeWords::default();
    for file in SOURCES.map(super::built_in::<MergeFile>) {
        all.filler.extend(file.filler.iter().map(|word| key(word)));
        for word in file.filler.iter().chain(&file.common) {
            words::terms(word, |term| _ = all.common.insert(term));
        }
        all.synonyms
            .extend(file.synonyms.iter().flat_map(|group| group.iter().map(|word| (key(word), key(&group[0])))));
        all.negations.extend(file.negations.iter().map(|word| key(word)));
        all.reversals.extend(file.negations.iter().chain(&file.qualifiers).map(|word| key(word)));
        all.gerund_openers.extend(file.gerund_openers.iter().map(|word| key(word)));
        all.numbers.extend(file.numbers.iter().map(|word| key(word)));
        all.copy_marks.0.extend(file.copy_marks);
        all.supersession.0.extend(file.supersession);
        all.reason_labels.0.extend(file.reason_labels);
        all.particles.extend(file.particles);
        all.endings.extend(file.endings);
        all.negative_endings.extend(file.negative_endings);
        all.meaningful_particles.extend(file.meaningful_particles);
    }
    all
});
