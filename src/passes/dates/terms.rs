//! The words around a phrase, under the names by which `rules/dates.*.tsv` weighs them.
//!
//! `was ¤` stands right before the phrase, `was … ¤` near it, and `was` anywhere in its sentence, which
//! runs from `^` to `$`. `¤today` is a phrase that needs an event, and `¤plain` any other.

use crate::lexicon::dates::Phrase;

/// A word this many tokens from the phrase, or fewer, is near it.
const NEAR: usize = 9;

/// Calls `visit` with each term of `sentence`, in which `¤` stands for `phrase`. A term may come twice.
pub fn each(phrase: &Phrase, sentence: &str, mut visit: impl FnMut(&str)) {
    let (before, after) = sentence.split_once('¤').unwrap_or((sentence, ""));
    let before: Vec<&str> = ["^"].into_iter().chain(tokens(before)).collect();
    let after: Vec<&str> = tokens(after).chain(["$"]).collect();
    let mut term = String::new();
    let mut spell = |parts: [&[&str]; 2]| {
        term.clear();
        term.extend(parts.into_iter().flatten().flat_map(|part| [" ", part]));
        visit(&term[1..]);
    };
    // What says "event" beside "today" says little beside "yesterday", so a place counts for all and for the kind.
    let marks = ["¤", if phrase.needs_event { "¤today" } else { "¤plain" }];
    marks.iter().for_each(|mark| spell([&[mark], &[]]));
    spell([&["¤", "="], &[&phrase.name]]);
    for length in 1..=2 {
        before.windows(length).chain(after.windows(length)).for_each(|words| spell([words, &[]]));
        for mark in marks {
            let near_before = before[before.len().saturating_sub(NEAR)..].windows(length);
            near_before.clone().next_back().into_iter().for_each(|words| spell([words, &[mark]]));
            near_before.for_each(|words| spell([words, &["…", mark]]));
            let near_after = after[..after.len().min(NEAR)].windows(length);
            near_after.clone().take(1).for_each(|words| spell([&[mark], words]));
            near_after.for_each(|words| spell([&[mark, "…"], words]));
        }
    }
}

/// English words, `0` for any number, and every other character by itself.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '\'';
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let token = match first {
            _ if first.is_ascii_digit() => {
                rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
                return Some("0");
            }
            _ if is_letter(first) => rest.find(|c: char| !is_letter(c) && !c.is_ascii_digit()).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, remaining) = rest.split_at(token);
        rest = remaining;
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn tokens_are_words_numbers_or_characters() {
        let tokens: Vec<_> = super::tokens("i18n #412 didn't 直した").collect();
        assert_eq!(tokens, ["i18n", "#", "0", "didn't", "直", "し", "た"]);
    }
}
