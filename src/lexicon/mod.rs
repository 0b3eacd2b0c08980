//! The words and patterns in `rules/`, with those that the user adds.
//!
//! A file is parsed, and a pattern compiled, only when a note first needs it.

pub mod dates;
pub mod index;
pub mod merge;
mod pattern;
pub mod stale;
mod user;

use std::sync::{Arc, LazyLock, OnceLock};

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::pattern::{Pattern, Sets};
pub use self::user::UserWords;
use crate::text::finder::WordFinder;
use crate::{secrets, text};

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

#[derive(Debug, Default)]
pub struct Lexicon {
    user: UserWords,
    dates: [OnceLock<dates::DateWords>; 2],
    stale: [OnceLock<stale::StaleWords>; 2],
}

impl Lexicon {
    pub fn new(user: UserWords) -> Arc<Self> {
        // Most directories add no words, and so can share what is compiled.
        static BUILT_IN: LazyLock<Arc<Lexicon>> = LazyLock::new(Arc::default);
        if user.is_empty() { BUILT_IN.clone() } else { Arc::new(Self { user, ..Self::default() }) }
    }

    /// Loads on another thread what nearly every plan needs, while this one reads the notes.
    pub fn preload(self: &Arc<Self>) {
        let lexicon = self.clone();
        rayon::spawn(move || {
            lexicon.dates(Language::English);
            LazyLock::force(&merge::MERGE_WORDS);
            lexicon.stale(Language::English);
            secrets::preload();
        });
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

/// Words and phrases to look for, in any case. One in ASCII must stand as a whole word.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct WordList {
    pub words: Vec<String>,
    #[serde(skip)]
    finder: OnceLock<WordFinder>,
}

impl WordList {
    pub fn occurs_in(&self, text: &str) -> bool {
        let finder = || self.finder.get_or_init(|| WordFinder::new(&self.words));
        !text.is_empty() && finder().find_iter(text).any(|found| text::words::is_whole(text, &found.range))
    }
}
