//! The parts of a note that are its author's own running text.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

/// The inline text of one paragraph, list item, heading or table cell, outside block quotes.
#[derive(Clone, Debug)]
pub struct Passage {
    pub range: Range<usize>,
    pub is_heading: bool,
}

pub fn passages(text: &str, body: usize) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut skip_until = 0;
    let (mut continues, mut is_heading) = (false, false);
    for (event, range) in super::events(text, body) {
        match event {
            _ if range.start < skip_until => {}
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::HtmlBlock) => {
                (skip_until, continues) = (range.end, false)
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
            | Event::Text(_)
            | Event::Code(_)
            | Event::InlineHtml(_)
            | Event::SoftBreak
            | Event::HardBreak => match passages.last_mut().filter(|_| continues) {
                Some(passage) => passage.range.end = passage.range.end.max(range.end),
                None => {
                    passages.push(Passage { range, is_heading });
                    continues = true;
                }
            },
            _ => (continues, is_heading) = (false, matches!(event, Event::Start(Tag::Heading { .. }))),
        }
    }
    passages
}

/// What is quoted, struck out, commented out or written as code in a passage, marks included.
pub fn quotations(passage: &str) -> Vec<Range<usize>> {
    const MARKS: [(&str, &str); 13] = [
        ("``", "``"),
        ("`", "`"),
        ("\"", "\""),
        ("“", "”"),
        ("‘", "’"),
        ("'", "'"),
        ("「", "」"),
        ("『", "』"),
        ("«", "»"),
        ("〝", "〟"),
        ("~~", "~~"),
        ("<!--", "-->"),
        ("{{", "}}"),
    ];
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '`';
    let mut unclosed = [false; MARKS.len()];
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, c) in passage.char_indices() {
        if c.is_alphanumeric() || c == ' ' || found.last().is_some_and(|last| at < last.end) {
            continue;
        }
        let Some(kind) = MARKS.iter().position(|(open, _)| passage[at..].starts_with(open)) else { continue };
        let (open, close) = MARKS[kind];
        let can_be_apostrophe = matches!(close, "'" | "’");
        if unclosed[kind] || (matches!(open, "'" | "\"") && passage[..at].ends_with(is_word)) {
            continue;
        }
        let inside = at + open.len();
        let mut ends = passage[inside..].match_indices(close).map(|(end, _)| inside + end + close.len());
        match ends.find(|&end| !can_be_apostrophe || !passage[end..].starts_with(is_word)) {
            Some(end) => found.push(at..end),
            // A quotation may go on in the next paragraph.
            None if matches!(open, "\"" | "“" | "「") => found.push(at..passage.len()),
            None => unclosed[kind] = true,
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_code_are_not_prose() {
        let text = "# H\n\n- **a** b\n  c\n  - d\n\n> quoted\n\n```\ncode\n```\n\n| x | y |\n|---|---|\n";
        let found: Vec<_> = passages(text, 0).into_iter().map(|passage| &text[passage.range]).collect();
        assert_eq!(found, ["H", "**a** b\n  c", "d", "x", "y"]);
    }

    #[test]
    fn an_apostrophe_opens_no_quotation() {
        let text = "it's the users' 'don't go' and 「昨日」 or `a\"b`";
        let found: Vec<_> = quotations(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["'don't go'", "「昨日」", "`a\"b`"]);
    }
}
