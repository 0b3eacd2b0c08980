//! Readers for Markdown as agents write it. Each returns byte ranges and never fails.

mod blocks;
pub mod frontmatter;
pub mod links;
pub mod outline;
pub mod prose;
pub mod references;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

use crate::text;

/// The events of `text` from `body` on, with ranges into `text`.
fn events(text: &str, body: usize) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let parser = Parser::new_ext(&text[body..], Options::ENABLE_TABLES).into_offset_iter();
    parser.map(move |(event, range)| (event, body + range.start..body + range.end))
}

/// `line` without its indent, heading marks, bullet, number or check box.
pub fn strip_marker(line: &str) -> &str {
    let line = line.trim_start();
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if line.starts_with('#') {
        Some(line.trim_start_matches('#'))
    } else if after_digits.len() < line.len() {
        after_digits.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+'])
    };
    let Some(rest) = rest.filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim_start) else {
        return line;
    };
    ["[ ] ", "[x] ", "[X] "].iter().find_map(|checkbox| rest.strip_prefix(checkbox)).unwrap_or(rest)
}

/// Whether `line` only names what follows it: `Open items:`, `**Open items**` or 【継続検討事項】.
pub fn is_label(line: &str) -> bool {
    let line = line.trim();
    let is_enclosed =
        |open: &str, close: &str| line.strip_circumfix(open, close).is_some_and(|inner| !inner.contains(open));
    is_enclosed("**", "**") || is_enclosed("【", "】") || line.trim_end_matches('*').ends_with([':', '：'])
}

/// `text` on one line, with links reduced to their titles and no emphasis: safe as a link's title.
pub fn plain(text: &str) -> String {
    if !text.contains(['[', ']', '*', '`', '\\', '<']) {
        return text::on_one_line(text);
    }
    let mut words = String::new();
    let mut copied = 0;
    for link in links::scan(text).iter().filter(|link| link.form != links::Form::Bare) {
        words += &text[copied..link.range.start];
        words += &text[link.title.clone()];
        copied = link.range.end;
    }
    words += &text[copied..];
    let words =
        words.replace("**", "").replace(['`', '\\'], "").replace('[', "(").replace(']', ")").replace("<!--", "");
    text::on_one_line(&words)
}
