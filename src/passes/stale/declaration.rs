//! What a note, or a line of the index, declares about itself.

use std::ops::Range;

use crate::calendar::Day;
use crate::lexicon::stale::{Says, StaleWords};
use crate::lexicon::{Language, Lexicon};
use crate::markdown::{links, strip_marker};
use crate::memory::kind::Kind;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::text::{self, range_in};

/// How much of a line is read as its statement.
const LONGEST_STATEMENT: usize = 300;
const LONGER_THAN_AN_ACRONYM: usize = 6;
/// How far into a body a word that overrules a declaration is looked for.
const TOP_OF_BODY: usize = 4000;

#[derive(Clone, Debug, Default)]
pub struct Declaration {
    pub withdrawn: Option<Withdrawal>,
    /// It opens with a word of withdrawal that proves nothing.
    pub may_be_withdrawn: bool,
    pub is_finished: bool,
    pub is_hand_off: bool,
    pub deadline: Option<Day>,
}

#[derive(Clone, Debug)]
pub struct Withdrawal {
    /// Quotes none of the note, since it goes into the archive's ledger.
    pub reason: String,
    /// The text of the note that says so, and may name a successor.
    pub range: Option<Range<usize>>,
}

/// A line as the markers see it.
#[derive(Default)]
pub struct Statement {
    words: String,
    /// In capitals, or set off by markup or a symbol.
    is_banner: bool,
}

impl Statement {
    pub fn of(lexicon: &Lexicon, line: &str) -> Self {
        let is_quoted = line.starts_with('>');
        let line = strip_marker(line.trim_start_matches(['>', ' ']));
        let line = &line[..line.floor_char_boundary(LONGEST_STATEMENT)];
        if !languages(line).iter().any(|&language| lexicon.stale(language).may_declare(line)) {
            return Self::default();
        }
        let is_shouted = line.split(|c: char| !c.is_ascii_uppercase()).any(|word| word.len() >= LONGER_THAN_AN_ACRONYM);
        Self { is_banner: is_quoted || is_shouted || !line.starts_with(char::is_alphanumeric), ..Self::plain(line) }
    }

    fn plain(line: &str) -> Self {
        let mut plain = String::with_capacity(line.len());
        let mut copied = 0;
        for link in if line.contains(".md") || line.contains("[[") { links::scan(line) } else { Vec::new() } {
            plain = plain + &line[copied..link.range.start] + "§";
            copied = link.range.end;
        }
        plain += &line[copied..];
        plain = text::nfkc(&plain).to_lowercase();
        plain.retain(|c| !matches!(c, '*' | '\u{2600}'..='\u{27BF}' | '\u{FE0F}' | '\u{1F000}'..));
        let words = plain.trim_start_matches(|c: char| !c.is_alphanumeric() && !"§`~".contains(c)).trim_end();
        // A word in code is a name and one struck out is void, so the mark that opens either stays.
        let (mark, words) = words.split_at(words.starts_with('`').into());
        Self { words: mark.to_owned() + &words.replace('`', "").replace("  ", " "), is_banner: false }
    }

    fn says(&self, lexicon: &Lexicon, says: Says) -> bool {
        !self.words.is_empty() && matches(lexicon, &self.words, says)
    }

    /// Whether it declares a withdrawal whose day, if it names one, has come.
    pub fn withdraws(&self, lexicon: &Lexicon, today: Day) -> bool {
        self.says(lexicon, Says::Withdrawn) && Day::find(&self.words).is_none_or(|day| day <= today)
    }

    /// Whether it is enough to archive a whole note.
    pub fn withdraws_note(&self, lexicon: &Lexicon, today: Day) -> bool {
        self.withdraws(lexicon, today) && !self.is_bare(lexicon)
    }

    fn is_bare(&self, lexicon: &Lexicon) -> bool {
        !self.is_banner && self.says(lexicon, Says::BareWord)
    }

    fn deadline(&self, lexicon: &Lexicon) -> Option<Day> {
        let markers = languages(&self.words).iter().flat_map(|&language| &lexicon.stale(language).marker);
        markers
            .filter(|marker| marker.says == Says::Deadline && !self.words.is_empty() && marker.matches(&self.words))
            .find_map(|marker| Day::find(&self.words[marker.patterns.groups(&self.words).first()?.clone()]))
    }
}

/// A Japanese marker may be all kanji, and none is also a Chinese word with another sense.
fn languages(text: &str) -> &'static [Language] {
    if text::has_unspaced(text) { &Language::ALL } else { &[Language::English] }
}

fn matches(lexicon: &Lexicon, lower: &str, says: Says) -> bool {
    languages(lower)
        .iter()
        .flat_map(|&language| &lexicon.stale(language).marker)
        .any(|marker| marker.says == says && marker.matches(lower))
}

/// Whether the top of `text` says so anywhere.
pub fn mentions(lexicon: &Lexicon, text: &str, says: Says) -> bool {
    matches(lexicon, &text[..text.floor_char_boundary(TOP_OF_BODY)].to_lowercase().replace('：', ":"), says)
}

impl Declaration {
    pub fn of(lexicon: &Lexicon, today: Day, note: &Note) -> Self {
        // What dream gathered into a file opens with any one of its parts.
        let places = if note.made.is_none() { places(note) } else { Vec::new() };
        let statements: Vec<Statement> =
            places.iter().map(|(_, range)| Statement::of(lexicon, &note.text[range.clone()])).collect();
        let status = note.get("status").map_or_default(|status| status.to_lowercase());
        let has_status = |list: fn(&StaleWords) -> &Vec<String>| {
            !status.is_empty()
                && languages(&status).iter().any(|&language| list(lexicon.stale(language)).contains(&status))
        };
        let by_key = |key: &str, reason: String| Withdrawal {
            reason,
            range: note.front.field(&note.text, key).map(|field| field.raw.clone()),
        };
        let names_successor = note
            .get("superseded_by")
            .is_some_and(|value| !["null", "none", "~", "[]", "false", "-"].contains(&&*value.to_lowercase()));
        let expired = note.get("expires").and_then(|value| Day::find(&value)).filter(|day| *day < today);
        let (bare, proven): (Vec<_>, Vec<_>) = (statements.iter().zip(&places))
            .filter(|(statement, _)| note.kind != Kind::User && statement.withdraws(lexicon, today))
            .partition(|(statement, _)| statement.is_bare(lexicon));
        let withdrawn = match () {
            () if note.kind == Kind::User => None,
            () if names_successor => Some(by_key("superseded_by", "it has a `superseded_by` key".to_owned())),
            () if has_status(|words| &words.withdrawn_statuses) => {
                Some(by_key("status", format!("its status is `{status}`")))
            }
            () if let Some(day) = expired => Some(by_key("expires", format!("it expired on {day}"))),
            () if paths::folders(&note.path).any(|folder| folder == "done") => {
                Some(Withdrawal { reason: "it lies in done/".to_owned(), range: None })
            }
            () => proven.first().filter(|_| !mentions(lexicon, &note.text, Says::StillHolds)).map(
                |(_, (place, range))| Withdrawal {
                    reason: format!("its {place} declares it withdrawn"),
                    range: Some(range.clone()),
                },
            ),
        };
        let may_be_withdrawn = !bare.is_empty();
        if note.kind != Kind::Project {
            return Self { withdrawn, may_be_withdrawn, ..Self::default() };
        }
        let is_finished = has_status(|words| &words.finished_statuses)
            || statements.iter().any(|statement| statement.says(lexicon, Says::Finished));
        let name = Statement::of(lexicon, &paths::subject(&note.path).replace('_', " "));
        Self {
            withdrawn,
            may_be_withdrawn,
            is_finished: is_finished && !mentions(lexicon, &note.text, Says::StillOpen),
            is_hand_off: statements
                .iter()
                .take(2)
                .chain([&name])
                .any(|statement| statement.says(lexicon, Says::HandOff)),
            deadline: statements.iter().filter_map(|statement| statement.deadline(lexicon)).max(),
        }
    }
}

/// Where a note speaks of itself as a whole. A lower heading speaks only of its own section.
fn places(note: &Note) -> Vec<(&'static str, Range<usize>)> {
    let description = note.front.field(&note.text, "description").map(|field| ("description", field.inner(&note.text)));
    let mut lines = note.body().lines().filter(|line| !line.trim().is_empty()).peekable();
    let title = lines.next_if(|line| line.starts_with("# ")).map(|line| ("title", range_in(&note.text, line)));
    let first = lines
        .next()
        .filter(|line| !line.starts_with(['#', '|']) && !line.starts_with("- "))
        .map(|line| ("first line", range_in(&note.text, line)));
    [description, title, first].into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_examples_beside_each_marker_hold() {
        let lexicon = Lexicon::default();
        let mut wrong = Vec::new();
        for marker in Language::ALL.iter().flat_map(|&language| &lexicon.stale(language).marker) {
            assert!(!marker.examples.is_empty() && !marker.counter_examples.is_empty(), "{}", marker.name);
            wrong.extend(marker.examples.iter().filter(|line| !marker.matches(&Statement::plain(line).words)));
            wrong.extend(
                marker.counter_examples.iter().filter(|line| Statement::plain(line).says(&lexicon, marker.says)),
            );
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
