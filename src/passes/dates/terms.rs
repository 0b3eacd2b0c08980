//! What stands around a phrase, under the names by which `rules/dates.*.tsv` weighs it.
//!
//! `was ¤` stands right before the phrase, `was … ¤` near it, and `was` anywhere in its sentence, which
//! runs from `^` to `$`. `¤today`, `¤past`, `¤future` and `¤this` are kinds of phrase. `-ed` is any word with
//! that ending, `漢字` any run of kanji, and `[habit]` the cue of that name.

use crate::lexicon::dates::{Cue, Phrase};
use crate::text;

/// A word this many tokens from the phrase, or fewer, is near it.
const NEAR: usize = 9;

/// Calls `visit` with each term of `sentence`, in which `¤` stands for `phrase` and `cues` hold. A term may come twice.
pub fn each(phrase: &Phrase, sentence: &str, cues: &[&Cue], mut visit: impl FnMut(&str)) {
    let mut term = String::new();
    let mut spell = |parts: [&[&str]; 2]| {
        term.clear();
        term.extend(parts.into_iter().flatten().flat_map(|part| [" ", part]));
        visit(&term[1..]);
    };
    // What says "event" beside "today" says little beside "yesterday", so a sign counts for all and for the kind.
    let marks = ["¤", kind(phrase)];
    spell([&["¤", "="], &[&phrase.name]]);
    let cues: Vec<String> = cues.iter().map(|cue| format!("[{}]", cue.name)).collect();
    for mark in marks {
        spell([&[mark], &[]]);
        cues.iter().for_each(|cue| spell([&[cue], &[mark]]));
    }
    for (at, first) in cues.iter().enumerate() {
        cues[at + 1..].iter().for_each(|second| spell([&[first], &[second]]));
    }
    let (before, after) = sentence.split_once('¤').unwrap_or((sentence, ""));
    let before: Vec<&str> = ["^"].into_iter().chain(words(before)).collect();
    let after: Vec<&str> = words(after).chain(["$"]).collect();
    for length in 1..=2 {
        before.windows(length).chain(after.windows(length)).for_each(|words| spell([words, &[]]));
    }
    for (before, after) in [(&before, &after), (&shapes(&before), &shapes(&after))] {
        let (before, after) = (&before[before.len().saturating_sub(NEAR)..], &after[..after.len().min(NEAR)]);
        for mark in marks {
            for length in 1..=3 {
                before.windows(length).rev().take(1).for_each(|words| spell([words, &[mark]]));
                after.windows(length).take(1).for_each(|words| spell([&[mark], words]));
            }
            for length in 1..=2 {
                before.windows(length).for_each(|words| spell([words, &["…", mark]]));
                after.windows(length).for_each(|words| spell([&[mark, "…"], words]));
            }
        }
    }
}

fn kind(phrase: &Phrase) -> &'static str {
    match phrase.offset {
        _ if phrase.needs_event => "¤today",
        ..0 => "¤past",
        0 => "¤this",
        1.. => "¤future",
    }
}

/// The grammar without the vocabulary, which carries over to words that no case has.
fn shapes<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let shape = |&word: &&'a str| match word {
        _ if word.starts_with(text::is_kanji) => "漢字",
        _ if word.starts_with(text::is_katakana) => "カナ",
        _ if word.len() < 4 => word,
        _ if word.ends_with("ed") => "-ed",
        _ if word.ends_with("ing") => "-ing",
        _ if word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("'s") => "-s",
        _ => word,
    };
    let mut shapes: Vec<&str> = words.iter().map(shape).collect();
    shapes.dedup();
    shapes
}

/// English words, numbers, and every other character by itself.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '\'';
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let length = match first {
            _ if first.is_ascii_digit() => rest.find(|c: char| !c.is_ascii_digit()),
            _ if is_letter(first) => rest.find(|c: char| !is_letter(c) && !c.is_ascii_digit()),
            _ => Some(first.len_utf8()),
        };
        let (token, remaining) = rest.split_at(length.unwrap_or(rest.len()));
        rest = remaining;
        Some(token)
    })
}

/// The tokens, with `0` for any number.
fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).map(|token| if token.starts_with(|c: char| c.is_ascii_digit()) { "0" } else { token })
}

#[cfg(test)]
mod tests {
    #[test]
    fn tokens_are_words_numbers_or_characters() {
        let tokens: Vec<_> = super::words("i18n #412 didn't 直した").collect();
        assert_eq!(tokens, ["i18n", "#", "0", "didn't", "直", "し", "た"]);
    }
}
