//! Finding the date words in a text, whatever they turn out to mean.

use std::ops::Range;

use crate::calendar::Weekday;
use crate::lexicon::dates::{DateWords, Phrase, Unit};
use crate::lexicon::{Language, Lexicon};
use crate::text;
use crate::text::is_kanji;

#[derive(Clone, Debug)]
pub struct Mention {
    /// With its number, if it has one.
    pub range: Range<usize>,
    pub language: Language,
    phrase: usize,
    /// Units from the day of writing.
    pub offset: i64,
    pub weekday: Option<Weekday>,
}

impl Mention {
    pub fn phrase<'a>(&self, words: &'a DateWords) -> &'a Phrase {
        &words.file.phrase[self.phrase]
    }
}

/// In order.
pub fn find(lexicon: &Lexicon, text: &str) -> Vec<Mention> {
    let mut mentions: Vec<Mention> =
        Language::within(text).iter().flat_map(|&language| find_in(lexicon, language, text)).collect();
    mentions.sort_by_key(|mention| mention.range.start);
    mentions.dedup_by(|next, kept| next.range.start < kept.range.end);
    mentions
}

pub fn find_in<'a>(lexicon: &'a Lexicon, language: Language, text: &'a str) -> impl Iterator<Item = Mention> + 'a {
    let words = lexicon.dates(language);
    words.finder.find_iter(text).filter_map(move |hit| {
        let (at, weekday) = words.meanings[hit.word];
        let phrase = &words.file.phrase[at];
        let (start, count) =
            if phrase.counted { number_before(words, &text[..hit.range.start])? } else { (hit.range.start, 1) };
        let beside = (phrase.unit == Unit::Week && !phrase.counted)
            .then(|| with_weekday(words, text, hit.range.clone()))
            .flatten();
        let (range, weekday) = beside.unwrap_or((start..hit.range.end, weekday));
        let is_whole = phrase.unit != Unit::Nothing && stands_alone(text, &range);
        is_whole.then(|| Mention { range, language, phrase: at, offset: phrase.offset.saturating_mul(count), weekday })
    })
}

/// A `week` together with the weekday that stands next to it: "Tuesday last week", 先週の金曜.
fn with_weekday(words: &DateWords, text: &str, week: Range<usize>) -> Option<(Range<usize>, Option<Weekday>)> {
    let is_at = |range: Range<usize>, name: &str| text.get(range).is_some_and(|found| found.eq_ignore_ascii_case(name));
    let mut names = words
        .file
        .weekdays
        .iter()
        .zip(Weekday::ALL)
        .flat_map(|(names, weekday)| names.iter().map(move |name| (name, weekday)));
    names.find_map(|(name, weekday)| {
        let start = words.file.weekday_then_week.iter().find_map(|joiner| {
            let start = text[..week.start].strip_suffix(joiner.as_str())?.len().checked_sub(name.len())?;
            is_at(start..start + name.len(), name).then_some(start..week.end)
        });
        let end = words.file.week_then_weekday.iter().find_map(|joiner| {
            let end = week.end + joiner.len() + name.len();
            (text[week.end..].starts_with(joiner.as_str()) && is_at(end - name.len()..end, name))
                .then_some(week.start..end)
        });
        Some((start.or(end)?, Some(weekday)))
    })
}

/// Whether `range` is a word of its own, and no part of a compound, identifier, path or option.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let (before, word, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    if !word.is_ascii() {
        // A kana spelling can end any word (できょうみ), and 本 after a number is a counter. Few words end in 今 or 昨.
        let is_kana = word.starts_with(text::is_hiragana);
        let joins = |c: char| {
            (is_kanji(c) && !word.starts_with(['今', '昨']))
                || (c.is_numeric() && word.starts_with('本'))
                || "/_#=".contains(c)
                || (is_kana && text::is_hiragana(c) && !"はがもを".contains(c))
        };
        return !before.ends_with(joins) && !after.starts_with(['/', '_', '=']);
    }
    let joins_before = before.ends_with(|c| is_word(c) || "-/\\=#@$.{<%&+".contains(c));
    let joins_after = after.starts_with(|c| is_word(c) || "/\\=(}>[".contains(c))
        || after.strip_prefix(['-', '.', ':']).is_some_and(|rest| rest.starts_with(is_word));
    !joins_before && !joins_after
}

/// The start and value of the number that `before` ends in.
fn number_before(words: &DateWords, before: &str) -> Option<(usize, i64)> {
    const LARGEST: i64 = 999;
    let numerals = &words.file.numerals;
    let end = before.trim_suffix(' ');
    let near = &end[end.ceil_char_boundary(end.len().saturating_sub(24))..];
    let digit = |c: char| c.to_digit(10).or_else(|| ('０'..='９').contains(&c).then(|| u32::from(c) - u32::from('０')));
    let tail = |is_part: &dyn Fn(char) -> bool| &near[near.trim_end_matches(is_part).len()..];
    let digits = tail(&|c| digit(c).is_some());
    let kanji = tail(&|c| is_kanji(c) && numerals.contains_key(c.encode_utf8(&mut [0; 4])));
    let (number, value) = if !digits.is_empty() {
        (
            digits,
            digits
                .chars()
                .filter_map(digit)
                .fold(0, |sum: i64, digit| sum.saturating_mul(10).saturating_add(digit.into())),
        )
    } else if !kanji.is_empty() {
        (kanji, add_up(kanji.chars().filter_map(|c| numerals.get(c.encode_utf8(&mut [0; 4])).copied()))?)
    } else {
        let word = tail(&|c| c.is_ascii_alphabetic() || c == '-');
        (word, word.split('-').map(|part| numerals.get(&part.to_ascii_lowercase())).sum::<Option<i64>>()?)
    };
    let start = end.len() - number.len();
    // The end of a range, a decimal or a larger number.
    let is_partial = before[..start].ends_with(['.', ',', '-', '–', '~', '〜', '～', '．'])
        || before[..start].strip_suffix('、').is_some_and(|rest| rest.ends_with(char::is_numeric));
    (!is_partial && (1..=LARGEST).contains(&value)).then_some((start, value))
}

/// 二十一 is 21. 二三 ("two or three") is no number.
fn add_up(values: impl Iterator<Item = i64>) -> Option<i64> {
    let (mut total, mut pending) = (0, None);
    for value in values {
        if value >= 10 {
            total += pending.take().unwrap_or(1) * value;
        } else if pending.replace(value).is_some() {
            return None;
        }
    }
    Some(total + pending.unwrap_or(0))
}
