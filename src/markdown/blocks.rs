//! The blocks and code of a text, at any depth, as the Markdown parser sees them.

use std::ops::Range;
use std::sync::OnceLock;

use pulldown_cmark::{Event, Tag};

use super::outline::Kind;
use crate::text;

/// A shorter list is not worth starting the parser again for.
const SHORTEST_SKIPPED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub kind: Kind,
    /// Of a heading.
    pub level: usize,
    /// Without the white space around it.
    pub content: Range<usize>,
}

/// Code blocks and code spans.
#[derive(Clone, Debug, Default)]
pub struct Code {
    found: Vec<Range<usize>>,
    /// List items that the parser has not seen.
    skipped: Vec<Range<usize>>,
    /// The code in those, once asked for.
    in_skipped: OnceLock<Vec<Range<usize>>>,
}

impl Code {
    pub fn overlaps(&self, text: &str, range: &Range<usize>) -> bool {
        let parse_skipped = || self.skipped.iter().flat_map(|items| parse(&text[..items.end], items.start).1).collect();
        text::overlaps(&self.found, range)
            || (text::overlaps(&self.skipped, range)
                && text::overlaps(self.in_skipped.get_or_init(parse_skipped), range))
    }
}

/// An index is read again after each edit, and is mostly a list of one-line items. So the parser is
/// shown only the first and last of a run: if the first is an item, and not code say, so are the rest.
pub fn scan(text: &str, body: usize) -> (Vec<Found>, Code) {
    let (mut blocks, mut code) = (Vec::new(), Code::default());
    let mut resume = body;
    let plain = text::lines(&text[body..]).filter(|(_, line)| is_plain_item(line));
    let items: Vec<Range<usize>> = plain.map(|(_, line)| text::range_in(text, line)).collect();
    for run in items.chunk_by(|a, b| a.end == b.start).filter(|run| run.len() >= SHORTEST_SKIPPED) {
        let [first, between @ .., last] = run else { continue };
        let (before, found) = parse(&text[..first.end], resume);
        if !before.iter().any(|block| block.kind == Kind::Item && block.content.start == first.start) {
            break;
        }
        let item = |line: &Range<usize>| Found { kind: Kind::Item, level: 0, content: trimmed(text, line.clone()) };
        blocks.extend(before.into_iter().chain(between.iter().map(item)));
        code.found.extend(found);
        code.skipped.push(first.end..last.start);
        resume = last.start;
    }
    let (rest, found) = parse(text, resume);
    blocks.extend(rest);
    code.found.extend(found);
    (blocks, code)
}

/// Whether `line` is a bullet that holds only a paragraph. The parser ends a line at a lone CR too.
fn is_plain_item(line: &str) -> bool {
    let opens_text = |c: char| c == '[' || c.is_alphabetic();
    line.strip_prefix("- ").is_some_and(|rest| {
        rest.trim_start_matches("**").starts_with(opens_text) && !rest.trim_ascii_end().contains('\r')
    })
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    text::range_in(text, text[range].trim_ascii())
}

fn parse(text: &str, start: usize) -> (Vec<Found>, Vec<Range<usize>>) {
    let (mut blocks, mut code) = (Vec::new(), Vec::new());
    for (event, range) in super::events(text, start) {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
            code.push(range.clone());
        }
        let (kind, level) = match event {
            Event::Start(Tag::Heading { level, .. }) => (Kind::Heading, level as usize),
            Event::Start(Tag::Item) => (Kind::Item, 0),
            Event::Start(Tag::Paragraph) => (Kind::Paragraph, 0),
            Event::Start(Tag::TableHead) => (Kind::TableHead, 0),
            Event::Start(Tag::TableRow) => (Kind::Row, 0),
            Event::Start(Tag::CodeBlock(_)) => (Kind::Code, 0),
            Event::Start(Tag::BlockQuote(_)) => (Kind::Quote, 0),
            Event::Start(Tag::HtmlBlock) => (Kind::Html, 0),
            Event::Rule => (Kind::Rule, 0),
            _ => continue,
        };
        blocks.push(Found { kind, level, content: trimmed(text, range) });
    }
    (blocks, code)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const RUN: &str = "- [a](a.md) `b` c\n- **d** `e\n- f` g\r\n- [h]: i\n- j | k\n";
    const OTHERS: [&str; 14] = [
        "\n",
        "```\n",
        "  ```\n",
        "<!--\n",
        "-->\n",
        "<div>\n",
        "  - n\n",
        "lazy `x`\n",
        "# H\n",
        "---\n",
        "> q\n",
        "|-|-|\n",
        "- l\r```\n",
        "1. o\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn skipping_items_changes_nothing(picks in prop::collection::vec(0..OTHERS.len() + 6, 0..12)) {
            let text: String = picks.iter().map(|&pick| OTHERS.get(pick).map_or(RUN.repeat(2), |&line| line.to_owned())).collect();
            let ((quick, code), (whole, found)) = (scan(&text, 0), parse(&text, 0));
            // Only the items of a loose list hold paragraphs.
            let outer = |blocks: Vec<Found>| -> Vec<Found> {
                let is_outer = |block: &Found| block.kind != Kind::Paragraph || text::line_start(&text, block.content.start) == block.content.start;
                blocks.into_iter().filter(is_outer).collect()
            };
            prop_assert_eq!(outer(quick), outer(whole));
            for at in 0..text.len() {
                prop_assert_eq!(code.overlaps(&text, &(at..at + 1)), text::overlaps(&found, &(at..at + 1)));
            }
        }
    }
}
