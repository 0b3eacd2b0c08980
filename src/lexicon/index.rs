//! The shape of `rules/index.*.toml`: the words that dream writes, and those that show what a line is worth.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{Language, WordList};
use crate::memory::kind::Kind;
use crate::text;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IndexWords {
    pub labels: Labels,
    pub signs: Signs,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Labels {
    pub memory: String,
    pub other_notes: String,
    pub user: String,
    pub feedback: String,
    pub project: String,
    pub reference: String,
    pub finished: String,
    pub details: String,
    pub details_hook: String,
    /// With `{title}`.
    pub more: String,
    pub history: String,
    pub digests: String,
    pub digests_hook: String,
    /// With `{month}`.
    pub digest: String,
    pub list_separator: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Signs {
    pub standing_headings: WordList,
    pub current_headings: WordList,
    pub spent_headings: WordList,
    pub procedure_headings: WordList,
    pub priority_marks: WordList,
    pub open_items: WordList,
    pub decisions: WordList,
    pub summary_headings: WordList,
    pub reasons: WordList,
    pub relearned: WordList,
}

impl Labels {
    pub fn kind(&self, kind: Kind) -> &str {
        match kind {
            Kind::User => &self.user,
            Kind::Feedback => &self.feedback,
            Kind::Project => &self.project,
            Kind::Reference => &self.reference,
            Kind::Other => &self.other_notes,
        }
    }
}

static WORDS: [LazyLock<IndexWords>; 2] = [
    LazyLock::new(|| super::built_in(include_str!("../../rules/index.en.toml"))),
    LazyLock::new(|| super::built_in(include_str!("../../rules/index.ja.toml"))),
];

pub fn labels(language: Language) -> &'static Labels {
    &WORDS[language as usize].labels
}

/// Whether `text` shows a sign, in any language.
pub fn shows(text: &str, sign: fn(&Signs) -> &WordList) -> bool {
    let languages = if text::has_unspaced(text) { &WORDS[..] } else { &WORDS[..1] };
    languages.iter().any(|words| sign(&words.signs).occurs_in(text))
}
