//! The shape of `rules/stale.*.toml`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Language, Pattern, Sets, UserWords};
use crate::text::finder::WordFinder;

pub const SOURCES: [&str; 2] = [include_str!("../../rules/stale.en.toml"), include_str!("../../rules/stale.ja.toml")];

/// What a statement says about the note that it stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Says {
    Withdrawn,
    /// Its word of withdrawal may only name the note's subject.
    BareWord,
    /// Some of it holds, whatever else it declares.
    StillHolds,
    Finished,
    /// Work is left, whatever else it declares.
    StillOpen,
    HandOff,
    Deadline,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Marker {
    pub name: String,
    pub says: Says,
    /// If given, the patterns are tried only on text that holds one of these.
    #[serde(default)]
    pub triggers: Vec<String>,
    pub patterns: Pattern,
    #[serde(default)]
    pub unless: Pattern,
    #[serde(default, skip_serializing)]
    pub examples: Vec<String>,
    #[serde(default, skip_serializing)]
    pub counter_examples: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct StaleWords {
    #[serde(default)]
    sets: Sets,
    /// Values of the `status` key.
    pub withdrawn_statuses: Vec<String>,
    pub finished_statuses: Vec<String>,
    pub marker: Vec<Marker>,
    /// Finds the triggers of all declarations, unless one has none.
    #[serde(skip)]
    triggers: Option<WordFinder>,
}

impl StaleWords {
    pub fn load(language: Language, user: &UserWords) -> Self {
        let mut words: Self = super::built_in(SOURCES[language as usize]);
        words.marker.retain(|marker| !user.off.contains(&marker.name));
        let sets = Arc::new(std::mem::take(&mut words.sets));
        for marker in &mut words.marker {
            marker.patterns.use_sets(&sets);
            marker.unless.use_sets(&sets);
        }
        words.marker.extend(user.additions(language).marker.iter().cloned());
        let declarations =
            || words.marker.iter().filter(|marker| !matches!(marker.says, Says::StillHolds | Says::StillOpen));
        let has_all_triggers = declarations().all(|marker| !marker.triggers.is_empty());
        words.triggers = has_all_triggers.then(|| WordFinder::new(declarations().flat_map(|marker| &marker.triggers)));
        words
    }

    /// A quick test, which most lines fail.
    pub fn may_declare(&self, line: &str) -> bool {
        self.triggers.as_ref().is_none_or(|triggers| triggers.find_iter(line).next().is_some())
    }
}

impl Marker {
    /// `statement` is in lower case, without markup.
    pub fn matches(&self, statement: &str) -> bool {
        let is_triggered =
            self.triggers.is_empty() || self.triggers.iter().any(|word| statement.contains(word.as_str()));
        is_triggered && self.patterns.is_match(statement) && !self.unless.is_match(statement)
    }
}
