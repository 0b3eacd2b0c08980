//! What a link needs beside itself: a `[label]: target` definition, or a heading to jump to.

use std::ops::Range;

use crate::text;

/// The label of a line that defines a link or a footnote, with its brackets.
pub fn defined_label(line: &str) -> Option<&str> {
    let label = &line[..=line.strip_prefix('[')?.find(']')? + 1];
    (line[label.len()..].starts_with(": ") && !label[1..].contains('[')).then_some(label)
}

/// Each definition's label and line.
pub fn definitions(source: &str) -> Vec<(&str, Range<usize>)> {
    let lines = text::lines(if source.contains("]: ") { source } else { "" });
    lines.filter_map(|(start, line)| Some((defined_label(line)?, start..start + line.len()))).collect()
}

/// Whether `source` uses `label`, other than to define it.
pub fn uses(source: &str, label: &str) -> bool {
    source.match_indices(label).any(|(at, _)| !source[at + label.len()..].starts_with([':', '(']))
}

/// The `#anchor` of the link whose target ends at `end`, without its `#`.
pub fn anchor(source: &str, end: usize) -> Option<&str> {
    source[end..].strip_prefix('#')?.split([')', '|', ']', '>', '\n']).next()
}
