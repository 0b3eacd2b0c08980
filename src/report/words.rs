//! The words in which two versions of a text differ.

use similar::{ChangeTag, TextDiff};

use crate::text;

/// A run of words, and whether the other version lacks it.
pub struct Span {
    pub text: String,
    pub is_changed: bool,
}

/// Two versions of a text, each split where it differs from the other.
pub fn word_diff(old: &str, new: &str) -> [Vec<Span>; 2] {
    fn words(text: &str) -> Vec<&str> {
        let joins = |c: char| (c.is_alphanumeric() && !text::is_unspaced(c)) || c == '-';
        let starts = text
            .char_indices()
            .filter(|&(at, c)| at > 0 && !(joins(c) && text[..at].ends_with(joins)))
            .map(|(at, _)| at);
        let mut start = 0;
        starts.chain([text.len()]).map(|end| &text[std::mem::replace(&mut start, end)..end]).collect()
    }
    let (old, new) = (words(old), words(new));
    let mut sides: [Vec<Span>; 2] = Default::default();
    for change in TextDiff::from_slices(&old, &new).iter_all_changes() {
        let is_changed = change.tag() != ChangeTag::Equal;
        for (side, _) in
            sides.iter_mut().zip([ChangeTag::Insert, ChangeTag::Delete]).filter(|(_, other)| *other != change.tag())
        {
            match side.last_mut().filter(|last| last.is_changed == is_changed) {
                Some(last) => last.text += change.value(),
                None => side.push(Span { text: change.value().to_owned(), is_changed }),
            }
        }
    }
    sides
}
