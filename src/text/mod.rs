//! Plain text: lines, lengths, words and sentences. Nothing here knows Markdown.

pub mod finder;
mod script;
pub mod sentences;
mod show;
pub mod splice;
pub mod words;

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

pub use self::script::{has_kana, has_unspaced, is_hiragana, is_kanji, is_katakana, is_unspaced};
pub use self::show::{clip, count, on_one_line, thousands};

/// Length in UTF-16 code units, which is what the hosts count.
pub fn units(text: &str) -> usize {
    // A character is one unit, or two if it takes four bytes.
    let in_block =
        |block: &[u8]| block.iter().map(|&byte| u8::from(byte & 0xC0 != 0x80) + u8::from(byte >= 0xF0)).sum::<u8>();
    text.as_bytes().chunks(96).map(|block| usize::from(in_block(block))).sum()
}

/// A fast hash for tables in memory. It is not stable between releases, so never store it.
pub fn hash(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

/// A hash of `digits` hex digits that is the same in every release.
pub fn fingerprint(parts: &[&str], digits: usize) -> String {
    blake3::hash(parts.join("\0").as_bytes()).to_hex()[..digits].to_owned()
}

pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes { text.into() } else { text.nfc().collect() }
}

/// `text` with full-width and half-width forms folded. Only text that can have some is looked at.
pub fn nfkc(text: &str) -> Cow<'_, str> {
    // These bytes open kana, wide forms and combining accents.
    if memchr::memchr3(0xE3, 0xEF, 0xCC, text.as_bytes()).is_some() { text.nfkc().collect() } else { text.into() }
}

pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// The offset just past the line end that follows `offset`.
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at + 1)
}

pub fn count_newlines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Each line with its offset, line end included.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        next = line_end(text, start);
        (start < next).then(|| (start, &text[start..next]))
    })
}

/// Turns offsets into lines, for a text that is asked more than once.
#[derive(Debug)]
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self(lines(text).map(|(start, _)| start).chain([text.len()]).collect())
    }

    /// Counted from 1.
    pub fn number(&self, offset: usize) -> usize {
        self.0[..self.0.len() - 1].partition_point(|&start| start <= offset).max(1)
    }

    /// The line with this number, if there is one.
    pub fn range(&self, number: usize) -> Option<Range<usize>> {
        Some(*self.0.get(number - 1)?..*self.0.get(number)?)
    }

    /// The whole lines that `range` touches.
    pub fn expand(&self, range: &Range<usize>) -> Range<usize> {
        let last = self.number(range.end.saturating_sub(1).max(range.start));
        self.0[self.number(range.start) - 1]..self.0[last.min(self.0.len() - 1)]
    }
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    whole.substr_range(part).expect("a slice of the whole").into()
}

/// Whether any of the sorted, disjoint `ranges` overlaps `range`.
pub fn overlaps(ranges: &[Range<usize>], range: &Range<usize>) -> bool {
    let next = ranges.partition_point(|other| other.end <= range.start);
    ranges.get(next).is_some_and(|other| other.start < range.end)
}

/// Sorts `ranges` and joins those that touch.
pub fn coalesce(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}
