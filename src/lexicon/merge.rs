//! The shape of `rules/merge.*.toml`. Notes mix languages, so the files are read as one.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::WordList;
use crate::text::words;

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
    counterparts: Vec<Vec<Vec<String>>>,
    copy_marks: Vec<String>,
    supersession: Vec<String>,
    reason_labels: Vec<String>,
    particles: Vec<String>,
    endings: Vec<String>,
    past_endings: Vec<String>,
    negative_endings: Vec<String>,
    meaningful_particles: Vec<String>,
}

/// What a word is to a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Filler,
    Negation,
    /// It narrows a rule as much as a negation would.
    Qualifier,
    Number,
    /// With the word that stands for its group.
    Synonym(u64),
}

/// Words are held as the hashes of their stems.
#[derive(Debug, Default)]
pub struct MergeWords {
    pub classes: FxHashMap<u64, Class>,
    /// Terms that say nothing about a note's subject.
    pub common: FxHashSet<u64>,
    pub gerund_openers: FxHashSet<u64>,
    pub counterparts: Vec<Vec<Vec<String>>>,
    pub copy_marks: WordList,
    pub supersession: WordList,
    pub reason_labels: WordList,
    pub particles: Vec<String>,
    pub endings: Vec<String>,
    pub past_endings: Vec<String>,
    pub negative_endings: Vec<String>,
    pub meaningful_particles: Vec<String>,
}

pub fn key(word: &str) -> u64 {
    words::key(word.as_bytes())
}

pub static MERGE_WORDS: LazyLock<MergeWords> = LazyLock::new(|| {
    let mut all = MergeWords::default();
    for file in SOURCES.map(super::built_in::<MergeFile>) {
        for word in file.filler.iter().chain(&file.common) {
            words::terms(word, |term| _ = all.common.insert(term));
        }
        let groups = file.synonyms.iter().map(|group| (group, Class::Synonym(key(&group[0]))));
        let lists = [
            (&file.filler, Class::Filler),
            (&file.numbers, Class::Number),
            (&file.qualifiers, Class::Qualifier),
            (&file.negations, Class::Negation),
        ];
        all.classes
            .extend(groups.chain(lists).flat_map(|(list, class)| list.iter().map(move |word| (key(word), class))));
        all.gerund_openers.extend(file.gerund_openers.iter().map(|word| key(word)));
        all.counterparts.extend(file.counterparts);
        all.copy_marks.words.extend(file.copy_marks);
        all.supersession.words.extend(file.supersession);
        all.reason_labels.words.extend(file.reason_labels);
        all.particles.extend(file.particles);
        all.endings.extend(file.endings);
        all.past_endings.extend(file.past_endings);
        all.negative_endings.extend(file.negative_endings);
        all.meaningful_particles.extend(file.meaningful_particles);
    }
    all
});
