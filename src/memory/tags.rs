//! A note's tags: the `tags` key, and `#words` in its text.

use std::ops::Range;

use super::note::Note;
use crate::text::range_in;

/// In order, each with its `#` or quotes.
pub fn find(note: &Note) -> Vec<Range<usize>> {
    let listed = note.front.field(&note.text, "tags").map_or("", |field| &note.text[field.raw.clone()]);
    let listed = listed
        .split(|c: char| c.is_whitespace() || "[],、".contains(c))
        .filter(|tag| tag.contains(char::is_alphanumeric));
    let is_tag = |word: &&str| {
        word.strip_prefix('#').is_some_and(|name| {
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_-/".contains(c))
        })
    };
    let inline = note.body().split(|c: char| c.is_whitespace() || ",、".contains(c)).filter(is_tag);
    listed.chain(inline).map(|tag| range_in(&note.text, tag)).filter(|tag| !note.in_code(tag)).collect()
}

/// What two spellings of one tag share.
pub fn name(note: &Note, tag: &Range<usize>) -> String {
    note.text[tag.clone()].trim_matches(['#', '"', '\'']).to_lowercase()
}
