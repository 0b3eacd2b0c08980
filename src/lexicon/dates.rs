//! The shape of `rules/dates.*.toml`, and of the weights of words beside them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Language, Pattern, Sets, UserWords};
use crate::calendar::Weekday;
use crate::text::finder::WordFinder;

pub const SOURCES: [&str; 2] = [include_str!("../../rules/dates.en.toml"), include_str!("../../rules/dates.ja.toml")];
/// A weight, a tab and a term on each line.
pub const WEIGHTS: [&str; 2] = [include_str!("../../rules/dates.en.tsv"), include_str!("../../rules/dates.ja.tsv")];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Day,
    Week,
    Month,
    Year,
    /// A time that no date can stand for, such as "recently".
    Vague,
    /// A time that readers take differently, such as "next Friday".
    Ambiguous,
    /// A longer word that only contains a date word, such as 明日香.
    Nothing,
}

impl Unit {
    pub fn is_datable(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month | Self::Year)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Phrase {
    pub name: String,
    /// `{weekday}` stands for each day's name.
    pub words: Vec<String>,
    pub unit: Unit,
    /// Units from the day of writing.
    #[serde(default)]
    pub offset: i64,
    /// Whether a number stands before the word, by which `offset` is multiplied.
    #[serde(default)]
    pub counted: bool,
    /// The time of day, as the wording needs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// Whether the word often means "at present": it is dated only if a cue speaks for it, and stays.
    #[serde(default)]
    pub needs_event: bool,
    #[serde(default, skip_serializing)]
    pub rewrites: Vec<[String; 2]>,
    #[serde(default, skip_serializing)]
    pub keeps: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Keep,
    Rewrite,
    /// Likelier than not to need a date, which is too little to write one.
    Doubtful,
    Vague,
}

/// The phrases that a cue is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    #[default]
    All,
    Counted,
    NeedsEvent,
    /// Counted, and pointing ahead.
    CountedAhead,
    /// All that do not need an event.
    Plain,
    Past,
    Future,
    /// With a time of day.
    Part,
    /// A day by name, not by count.
    Day,
    /// A year by name, not by count.
    Year,
}

/// The sort of note that a sentence stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Genre {
    /// A `feedback` or `reference` note, which is meant to hold on any day.
    Timeless,
    /// A file that is named for its day.
    Diary,
    Other,
}

/// The text that a cue is matched against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sight {
    #[default]
    Sentence,
    /// Each heading that the sentence stands under, and the line that introduces its list.
    Headings,
}

/// Something in or above a sentence that tells whether its phrase points at one particular time.
/// It has a `verdict`, which settles that, or a `weight`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// How far it speaks for a date or, if negative, against one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<i8>,
    #[serde(default)]
    pub phrases: Reach,
    /// If given, the only sort of note in which the cue holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notes: Option<Genre>,
    #[serde(default)]
    pub sees: Sight,
    pub patterns: Pattern,
    #[serde(default)]
    pub unless: Pattern,
    #[serde(default, skip_serializing)]
    pub rewrites: Vec<[String; 2]>,
    #[serde(default, skip_serializing)]
    pub keeps: Vec<String>,
}

impl Cue {
    pub fn is_about(&self, phrase: &Phrase, genre: Genre) -> bool {
        let is_reached = match self.phrases {
            Reach::All => true,
            Reach::Counted => phrase.counted,
            Reach::Plain => !phrase.needs_event,
            Reach::Past => phrase.offset < 0,
            Reach::Future => phrase.offset > 0,
            Reach::Part => phrase.part.is_some(),
            Reach::Day => phrase.unit == Unit::Day && !phrase.counted,
            Reach::Year => phrase.unit == Unit::Year && !phrase.counted,
            Reach::NeedsEvent => phrase.needs_event,
            Reach::CountedAhead => phrase.counted && phrase.offset > 0,
        };
        is_reached && self.notes.is_none_or(|notes| notes == genre)
    }

    pub fn matches(&self, text: &str) -> bool {
        self.patterns.is_match(text) && !self.unless.is_match(text)
    }
}

/// How a date is put in one place in a sentence. Where a form is missing, the word stays and gains the date.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub name: String,
    pub patterns: Pattern,
    #[serde(default)]
    pub unless: Pattern,
    /// If given, one of these must follow the phrase, and is part of it, as a possessive is.
    #[serde(default)]
    pub joins: Vec<String>,
    pub day: Option<String>,
    /// For a time of day.
    pub part: Option<String>,
    /// For a week, month or year.
    pub span: Option<String>,
    pub likely: Option<String>,
    pub rewrites: Vec<[String; 2]>,
}

/// The templates from which dates are built.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Forms {
    pub week: String,
    pub year: String,
    pub part: String,
    pub aside: String,
    pub aside_week: String,
    pub aside_likely: String,
    pub aside_between: String,
    pub aside_until: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DateFile {
    #[serde(default)]
    sets: Sets,
    /// The sum of weights at which a phrase is dated.
    pub enough: i32,
    /// Each day's names, from Monday.
    pub weekdays: [Vec<String>; 7],
    pub weekday_then_week: Vec<String>,
    pub week_then_weekday: Vec<String>,
    /// Each month's names, from January.
    pub months: [Vec<String>; 12],
    /// The ways to write a day of the year.
    pub day_spellings: Vec<String>,
    pub numerals: BTreeMap<String, i64>,
    pub forms: Forms,
    pub phrase: Vec<Phrase>,
    pub cue: Vec<Cue>,
    pub wording: Vec<Wording>,
}

#[derive(Debug)]
pub struct DateWords {
    pub file: DateFile,
    pub finder: WordFinder,
    /// For each of the finder's words, its position in `file.phrase` and the weekday that it names.
    pub meanings: Vec<(usize, Option<Weekday>)>,
    language: Language,
    weights: OnceLock<FxHashMap<&'static str, i8>>,
}

impl DateWords {
    pub fn load(language: Language, user: &UserWords) -> Self {
        let mut file: DateFile = super::built_in(SOURCES[language as usize]);
        file.phrase.retain(|phrase| !user.off.contains(&phrase.name));
        file.cue.retain(|cue| !user.off.contains(&cue.name));
        let sets = Arc::new(std::mem::take(&mut file.sets));
        let of_cues = file.cue.iter_mut().flat_map(|cue| [&mut cue.patterns, &mut cue.unless]);
        let of_wordings = file.wording.iter_mut().flat_map(|wording| [&mut wording.patterns, &mut wording.unless]);
        of_cues.chain(of_wordings).for_each(|pattern| pattern.use_sets(&sets));
        // The user's come first, and so win.
        file.phrase.splice(0..0, user.additions(language).phrase.iter().cloned());
        file.cue.splice(0..0, user.additions(language).cue.iter().cloned());
        let (mut words, mut meanings) = (Vec::new(), Vec::new());
        for (at, phrase) in file.phrase.iter().enumerate() {
            for word in &phrase.words {
                if !word.contains("{weekday}") {
                    words.push(word.clone());
                    meanings.push((at, None));
                    continue;
                }
                for (names, weekday) in file.weekdays.iter().zip(Weekday::ALL) {
                    words.extend(names.iter().map(|name| word.replace("{weekday}", name)));
                    meanings.resize(words.len(), (at, Some(weekday)));
                }
            }
        }
        Self { file, finder: WordFinder::new(words), meanings, language, weights: OnceLock::new() }
    }

    /// How far each term around a phrase speaks for a date.
    pub fn weights(&self) -> &FxHashMap<&'static str, i8> {
        self.weights.get_or_init(|| {
            // Counted first, so that the table is sized once.
            let rows: Vec<_> =
                WEIGHTS[self.language as usize].lines().filter_map(|line| line.split_once('\t')).collect();
            rows.into_iter()
                .map(|(weight, term)| (term, weight.parse().expect("the tests write the weights")))
                .collect()
        })
    }

    pub fn has_rule(&self, name: &str) -> bool {
        self.file.phrase.iter().any(|phrase| phrase.name == name) || self.file.cue.iter().any(|cue| cue.name == name)
    }
}
