//! The text in a note that is OpenClaw's own.

use std::ops::Range;

use crate::markdown::outline::Outline;
use crate::text;

/// A quick test for whether `ranges` can find anything.
pub fn may_occur_in(text: &str) -> bool {
    text.contains("<!--") || text.contains("## Promoted From") || text.contains("## Consolidated Memory")
}

/// The blocks, sections and entries that OpenClaw finds again by their exact bytes.
pub fn ranges(text: &str, outline: &Outline) -> Vec<Range<usize>> {
    const SECTIONS: [&str; 5] =
        ["Promoted From Short-Term Memory", "Consolidated Memory (", "Light Sleep", "REM Sleep", "Deep Sleep"];
    const ENTRY_COMMENTS: [&str; 4] = ["<!-- trigger:", "<!-- importance:", "<!-- project:", "<!-- openclaw-memory-"];
    let is_managed = |&section: &usize| SECTIONS.iter().any(|title| outline.title(text, section).starts_with(title));
    let mut ranges: Vec<_> =
        (1..outline.sections.len()).filter(is_managed).map(|section| outline.span(outline.subtree(section))).collect();
    let mut opened = None;
    for (start, line) in text::lines(text) {
        let end = start + line.len();
        if line.contains("<!-- openclaw:") && line.contains(":start") {
            opened.get_or_insert(start);
        } else if line.contains("<!-- openclaw:") && line.contains(":end") {
            ranges.push(opened.take().unwrap_or(start)..end);
        } else if ENTRY_COMMENTS.iter().any(|comment| line.contains(comment)) {
            // A comment on a line of its own belongs to the entry below it.
            ranges.push(start..if line.starts_with("<!--") { text::line_end(text, end) } else { end });
        }
    }
    ranges.extend(opened.map(|start| start..text.len()));
    ranges
}
