//! The words and patterns in `rules/`, with those that the user adds.
//!
//! A file is parsed, and a pattern compiled, only when a note first needs it.

pub mod dates;
pub mod index;
pub mod merge;
pub mod stale;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Japanese,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Japanese];

    /// The language in which to add words to `text`.
    pub fn of(text: &str) -> Self {
        let japanese_lines = text.lines().filter(|line| text::has_kana(line)).count();
        let lines = text.lines().filter(|line| line.contains(char::is_alphabetic)).count();
        if japanese_lines > 0 && japanese_lines * 4 >= lines { Self::Japanese } else { Self::English }
    }

    /// The languages whose rules apply to `text`. Kana tell Japanese from Chinese.
    pub fn within(text: &str) -> &'static [Self] {
        if text::has_kana(text) { &Self::ALL } else { &[Self::English] }
    }
}

/// The `[words]` table of `dream.toml`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserWords {
    /// Names of built-in phrases, cues and markers.
    pub off: Vec<String>,
    pub en: Additions,
    pub ja: Additions,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Additions {
    pub phrase: Vec<dates::Phrase>,
    pub cue: Vec<dates::Cue>,
    pub marker: Vec<stale::Marker>,
}

impl UserWords {
    pub fn extend(&mut self, other: Self) {
        self.off.extend(other.off);
        for (ours, theirs) in [(&mut self.en, other.en), (&mut self.ja, other.ja)] {
            ours.phrase.extend(theirs.phrase);
            ours.cue.extend(theirs.cue);
            ours.marker.extend(theirs.marker);
        }
    }

    /// Why these words cannot be used, if so.
    pub fn validate(&self) -> Result<(), String> {
        for additions in [&self.en, &self.ja] {
            let cues = additions.cue.iter().flat_map(|cue| [&cue.patterns, &cue.unless]);
            for pattern in cues.chain(additions.marker.iter().flat_map(|marker| [&marker.patterns, &marker.unless])) {
                pattern.compile().map_err(|cause| cause.to_string())?;
            }
            if let Some(phrase) = additions
                .phrase
                .iter()
                .find(|phrase| phrase.words.is_empty() || phrase.words.iter().any(|word| word.trim().is_empty()))
            {
                return Err(format!("the phrase `{}` needs `words`, none of them empty", phrase.name));
            }
        }
        let built_in = Lexicon::default();
        let is_known = |name: &String| {
            Language::ALL.iter().any(|&language| {
                built_in.dates(language).has_rule(name)
                    || built_in.stale(language).marker.iter().any(|marker| marker.name == *name)
            })
        };
        self.off
            .iter()
            .find(|name| !is_known(name))
            .map_or(Ok(()), |name| Err(format!("`words.off` names `{name}`, which is no built-in rule")))
    }

    fn additions(&self, language: Language) -> &Additions {
        match language {
            Language::English => &self.en,
            Language::Japanese => &self.ja,
        }
    }
}

#[derive(Debug, Default)]
pub struct Lexicon {
    user: UserWords,
    dates: [OnceLock<dates::DateWords>; 2],
    stale: [OnceLock<stale::StaleWords>; 2],
}

impl Lexicon {
    pub fn new(user: UserWords) -> Self {
        Self { user, ..Self::default() }
    }

    pub fn dates(&self, language: Language) -> &dates::DateWords {
        self.dates[language as usize].get_or_init(|| dates::DateWords::load(language, &self.user))
    }

    pub fn stale(&self, language: Language) -> &stale::StaleWords {
        self.stale[language as usize].get_or_init(|| stale::StaleWords::load(language, &self.user))
    }

    /// Differs whenever the phrases that count as dates do.
    pub fn fingerprint(&self) -> String {
        let user = serde_json::to_string(&self.user).unwrap_or_default();
        text::fingerprint(&[dates::SOURCES[0], dates::SOURCES[1], &user], 16)
    }
}

pub fn built_in<T: DeserializeOwned>(source: &str) -> T {
    toml::from_str(source).expect("the tests load every built-in rule file")
}

/// Finds the longest of `words` at each place, in any ASCII case.
pub fn word_finder(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> AhoCorasick {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::DFA));
    builder.build(words).expect("word lists are far below the automaton's limits")
}

/// Named parts of patterns, which stand in them as `{name}`.
pub type Sets = BTreeMap<String, String>;

/// Regular expressions, any of which may match. `\b` and `\d` are ASCII.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Pattern {
    alternatives: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub fn new(source: String) -> Self {
        Self { alternatives: vec![source], compiled: OnceLock::new() }
    }

    fn expand(&mut self, sets: &Sets) {
        for source in self.alternatives.iter_mut().filter(|source| source.contains('{')) {
            for (name, set) in sets {
                *source = source.replace(&format!("{{{name}}}"), &format!("(?:{})", set.replace('\n', "")));
            }
        }
    }

    fn compile(&self) -> Result<Regex, regex::Error> {
        Regex::new(&self.alternatives.join("|").replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]"))
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            self.compile().expect("the tests compile built-in patterns, and the config reader the user's")
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        !self.alternatives.is_empty() && self.regex().is_match(text)
    }
}

/// Lower-case words and phrases to look for. One in ASCII must stand as a whole word.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct WordList(pub Vec<String>);

impl WordList {
    pub fn occurs_in(&self, lower: &str) -> bool {
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let stands_alone = |at: usize, word: &str| {
            !(word.starts_with(is_word) && lower[..at].ends_with(is_word)
                || word.ends_with(is_word) && lower[at + word.len()..].starts_with(is_word))
        };
        self.0.iter().any(|word| {
            lower.contains(word.as_str()) && lower.match_indices(word.as_str()).any(|(at, word)| stands_alone(at, word))
        })
    }
}
