//! Where sentences and clauses end.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    Comma,
    Clause,
    Sentence,
}

const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", " vs", " cf", " etc", " approx", " incl", " resp"];
/// An opening mark that is not closed within this many bytes is taken for a stray one.
const LONGEST_ENCLOSURE: usize = 600;

/// The punctuation that ends a sentence or clause, outside code, brackets and quotation marks.
pub fn pauses(text: &str) -> impl Iterator<Item = (Range<usize>, Pause)> {
    let mut enclosed_until = 0;
    text.char_indices().filter_map(move |(at, c)| {
        if at < enclosed_until || c.is_ascii_alphanumeric() || c == ' ' || ('ぁ'..'！').contains(&c) {
            return None;
        }
        let end = at + c.len_utf8();
        let rest = &text[end..];
        if let Some(length) = closer(c).and_then(|close| enclosure(rest, c, close)) {
            enclosed_until = end + length;
            return None;
        }
        let markup = rest.bytes().take(3).take_while(|byte| matches!(byte, b'*' | b'_')).count();
        let spaced = rest[markup..].chars().next().is_none_or(char::is_whitespace);
        let pause = match c {
            '.' if ABBREVIATIONS.iter().any(|short| text[..at].ends_with(short)) => return None,
            '.' | '!' | '?' if spaced => Pause::Sentence,
            '。' | '！' | '？' => return Some((at..end, Pause::Sentence)),
            ';' | '—' | '–' if spaced => Pause::Clause,
            '；' => Pause::Clause,
            ',' | ':' if spaced => Pause::Comma,
            '、' | '，' | '：' => Pause::Comma,
            _ => return None,
        };
        Some((at..end + if spaced { markup } else { 0 }, pause))
    })
}

fn closer(open: char) -> Option<char> {
    const PAIRS: [(char, char); 7] =
        [('`', '`'), ('(', ')'), ('[', ']'), ('（', '）'), ('「', '」'), ('“', '”'), ('"', '"')];
    PAIRS.iter().find(|pair| pair.0 == open).map(|pair| pair.1)
}

/// The length of `rest` up to and including the mark that closes `open`.
fn enclosure(rest: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    for (at, c) in rest.char_indices().take_while(|&(at, _)| at < LONGEST_ENCLOSURE) {
        if c == close {
            if depth == 0 {
                return Some(at + c.len_utf8());
            }
            depth -= 1;
        } else if c == open {
            // Giving up on deep nesting keeps a run of brackets linear.
            depth = Some(depth + 1).filter(|&depth| depth < 8)?;
        }
    }
    None
}

/// The trimmed sentences of `text`.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let ends = pauses(text).filter(|(_, pause)| *pause == Pause::Sentence).map(|(mark, _)| mark.end);
    let mut start = 0;
    ends.chain([text.len()])
        .map(move |end| text[std::mem::replace(&mut start, end)..end].trim())
        .filter(|s| !s.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn splits_outside_enclosures() {
        let text = "**Use v1.2.** Run `a. b` (e.g. twice. Or so). 保存する。「はい。」と言う";
        let sentences: Vec<_> = super::split(text).collect();
        assert_eq!(sentences, ["**Use v1.2.**", "Run `a. b` (e.g. twice. Or so).", "保存する。", "「はい。」と言う"]);
    }
}
