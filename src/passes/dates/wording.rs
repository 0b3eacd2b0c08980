//! Putting a date into a sentence: in place of the phrase, or beside it.

use super::judge::{Judged, folded};
use super::period::{Period, When};
use crate::lexicon::dates::{DateWords, Forms, Unit, Wording};
use crate::text::splice::Splice;

/// `keep_word` is for records, whose words must stay.
pub fn word(words: &DateWords, text: &str, judged: &Judged, when: When, keep_word: bool) -> Splice {
    let Judged { mention, sentence, .. } = judged;
    let (phrase, forms, range) = (mention.phrase(words), &words.file.forms, mention.range.clone());
    let (before, after) = (folded(&text[sentence.start..range.start]), &text[range.end..sentence.end]);
    let seen = format!("{before}¤{}", folded(after));
    let (wording, joined) =
        words.file.wording.iter().find_map(|wording| Some((wording, fits(wording, &seen, after)?))).unzip();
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
        Some(replacement) => Splice::new(range.start..end, in_case_of(&text[range], &before, replacement)),
        // A possessive stays with its word.
        None => Splice::insert(if after.starts_with(['\'', '’']) { end } else { range.end }, aside(when, forms)),
    }
}

/// If `wording` is for `sentence`, how much of the text `after` the phrase belongs to it.
fn fits(wording: &Wording, sentence: &str, after: &str) -> Option<usize> {
    let joined = match wording.joins.as_slice() {
        [] => 0,
        joins => joins.iter().find(|word| after.starts_with(word.as_str()))?.len(),
    };
    (wording.patterns.is_match(sentence) && !wording.unless.is_match(sentence)).then_some(joined)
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

/// A capital that opened a clause stays. That of a title or a weekday, or capitals for emphasis, do not.
fn in_case_of(original: &str, before: &str, mut replacement: String) -> String {
    if !before.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',')
        && original.starts_with(|c: char| c.is_ascii_uppercase())
        && original.contains(|c: char| c.is_ascii_lowercase())
        && let Some(first) = replacement.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    replacement
}
