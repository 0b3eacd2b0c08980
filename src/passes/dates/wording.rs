//! Putting a date into a sentence: in place of the phrase, or beside it.

use super::mention::Mention;
use super::period::{Period, When};
use crate::lexicon::dates::{DateWords, Forms, Unit, Wording};
use crate::text::splice::Splice;

/// Stands in `after` and `before` for the edge of a clause, and in `before` for any digit.
const EDGE: &str = "^";
const DIGIT: &str = "0";

/// `keep_word` is for records, whose words must stay.
pub fn word(words: &DateWords, text: &str, mention: &Mention, when: When, keep_word: bool) -> Splice {
    let (phrase, forms, range) = (mention.phrase(words), &words.file.forms, mention.range.clone());
    let before = &text[text.ceil_char_boundary(range.start.saturating_sub(32))..range.start];
    let after = &text[range.end..text.floor_char_boundary(range.end + 32)];
    let (wording, joined) =
        words.file.wording.iter().find_map(|wording| Some((wording, fits(wording, before, after)?))).unzip();
    let end = range.end + joined.unwrap_or(0);
    let replacement = wording.filter(|_| !keep_word && !phrase.needs_event).and_then(|wording| {
        let (template, period) = match when {
            When::Exactly(period) if phrase.part.is_some() => (&wording.part, period),
            When::Exactly(period) if period.unit == Unit::Day => (&wording.day, period),
            When::Exactly(period) => (&wording.span, period),
            When::Likely(period) if phrase.part.is_none() => (&wording.likely, period),
            _ => return None,
        };
        let date = date(period, &forms.week, forms);
        let date = phrase
            .part
            .as_ref()
            .map_or(date.clone(), |part| forms.part.replace("{date}", &date).replace("{part}", part));
        Some(template.as_ref()?.replace("{when}", &date))
    });
    match replacement {
        Some(replacement) => Splice::new(
            range.start..end,
            in_case_of(&text[range], mention.weekday.is_some() && !opens_clause(before), replacement),
        ),
        // A possessive stays with its word.
        None => Splice::insert(if after.starts_with(['\'', '’']) { end } else { range.end }, aside(when, forms)),
    }
}

/// If `wording` is for this place, how much of the text after the phrase belongs to it.
fn fits(wording: &Wording, before: &str, after: &str) -> Option<usize> {
    let before = before.trim_end_matches([' ', '*', '_']).to_lowercase();
    let ends_with = |word: &String| match before.strip_suffix(word.as_str()) {
        _ if word == EDGE => opens_clause(&before),
        _ if word == DIGIT => before.ends_with(|c: char| c.is_ascii_digit()),
        rest => rest.is_some_and(|rest| !(word.is_ascii() && rest.ends_with(|c: char| c.is_ascii_alphanumeric()))),
    };
    let next = if wording.joins { after } else { after.trim_start_matches([' ', '*', '_']) };
    let starts_with = |word: &&String| match next.strip_prefix(word.as_str()) {
        _ if *word == EDGE => {
            next.is_empty() || next.starts_with(['\r', '\n', '|', ':', '—', '–', ')', '：', '）', '。'])
        }
        _ if *word == DIGIT => next.starts_with(char::is_numeric),
        rest => rest.is_some_and(|rest| !(word.is_ascii() && rest.starts_with(|c: char| c.is_ascii_alphanumeric()))),
    };
    if !wording.after.is_empty() && !wording.after.iter().any(ends_with) {
        return None;
    }
    let following = if wording.before.is_empty() { 0 } else { wording.before.iter().find(starts_with)?.len() };
    Some(if wording.joins { following } else { 0 })
}

fn opens_clause(before: &str) -> bool {
    before.trim_end_matches([' ', '*', '_']).chars().next_back().is_none_or(|last| "\n#-|:(.".contains(last))
}

fn date(period: Period, week: &str, forms: &Forms) -> String {
    match period.unit {
        Unit::Week => week.replace("{date}", &period.start.to_string()),
        Unit::Month => period.start.year_month(),
        Unit::Year => forms.year.replace("{date}", &period.start.year().to_string()),
        _ => period.start.to_string(),
    }
}

fn aside(when: When, forms: &Forms) -> String {
    let date = |period| date(period, &forms.aside_week, forms);
    let inner = match when {
        When::Exactly(period) => date(period),
        When::Likely(period) => forms.aside_likely.replace("{when}", &date(period)),
        When::Between(from, to) => forms.aside_between.replace("{from}", &date(from)).replace("{to}", &date(to)),
        When::Until(period) => forms.aside_until.replace("{when}", &date(period)),
    };
    forms.aside.replace("{when}", &inner)
}

/// A capital that opened a sentence stays. That of a name, or capitals for emphasis, do not.
fn in_case_of(original: &str, is_name: bool, mut replacement: String) -> String {
    if !is_name
        && original.starts_with(|c: char| c.is_ascii_uppercase())
        && original.contains(|c: char| c.is_ascii_lowercase())
        && let Some(first) = replacement.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    replacement
}
