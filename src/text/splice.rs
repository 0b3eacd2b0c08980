//! Edits as byte ranges, so that every byte around them stays as it was.

use std::ops::Range;

use super::{line_end, line_start};

#[derive(Clone, Debug)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::new(offset..offset, text)
    }
}

/// The line end that most lines of `text` have.
pub fn line_ending(text: &str) -> &'static str {
    let crlf = memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| text[at..].starts_with("\r\n")).count();
    if crlf > 0 && crlf * 2 > super::count_newlines(text) { "\r\n" } else { "\n" }
}

pub fn with_line_ending(text: &str, ending: &str) -> String {
    if ending == "\n" && !text.contains('\r') {
        text.to_owned()
    } else {
        text.replace("\r\n", "\n").replace('\n', ending)
    }
}

/// Applies splices that are sorted by their start. One that overlaps an earlier one is skipped.
///
/// New text takes the file's line ends, and a file with no final newline gains none.
pub fn apply<'a>(text: &str, splices: impl IntoIterator<Item = &'a Splice>) -> String {
    let ending = line_ending(text);
    let unterminated = !text.is_empty() && !text.ends_with('\n');
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for splice in splices {
        if splice.range.start < copied {
            continue;
        }
        result += &text[copied..splice.range.start];
        let appends_lines = splice.range.start == text.len() && splice.text.ends_with('\n');
        if appends_lines && !result.is_empty() && !result.ends_with('\n') {
            result += ending;
        }
        result += &with_line_ending(&splice.text, ending);
        copied = splice.range.end;
    }
    result += &text[copied..];
    if unterminated && let Some(line) = result.strip_suffix('\n') {
        result.truncate(line.trim_suffix('\r').len());
    }
    result
}

pub fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_whitespace())
}

/// The offset of the first line at or after `offset` that is not blank.
pub fn skip_blank_lines(text: &str, offset: usize) -> usize {
    let rest = text[offset..].trim_ascii_start();
    if rest.is_empty() { text.len() } else { line_start(text, text.len() - rest.len()).max(offset) }
}

/// The end of the last line before `offset` that is not blank.
pub fn before_blank_lines(text: &str, offset: usize) -> usize {
    match text[..offset].trim_ascii_end().len() {
        0 => 0,
        end => line_end(text, end).min(offset),
    }
}

/// One splice for each of the sorted runs of whole lines, which leave no doubled blank line
/// behind and keep apart what a blank line kept apart.
pub fn remove_lines(text: &str, ranges: &[Range<usize>]) -> Vec<Splice> {
    let mut splices: Vec<Splice> = ranges.iter().map(|range| Splice::new(range.clone(), "")).collect();
    let mut first = 0;
    let mut gap_inside = false;
    for at in 0..ranges.len() {
        let end = ranges[at].end;
        let resumes = skip_blank_lines(text, end);
        if ranges.get(at + 1).is_some_and(|next| next.start == resumes) {
            gap_inside |= resumes > end;
            splices[at].range.end = resumes;
            continue;
        }
        let start = ranges[first].start;
        let last_kept = before_blank_lines(text, start);
        if resumes == text.len() {
            splices[first].range.start = last_kept;
        } else if start == 0 || last_kept < start {
            splices[at].range.end = resumes;
        } else if gap_inside && resumes == end {
            splices[at].text = "\n".to_owned();
        }
        (first, gap_inside) = (at + 1, false);
    }
    splices
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(text: &str, unwanted: &str) -> String {
        let lines = crate::text::lines(text).filter(|(_, line)| line.starts_with(|c| unwanted.contains(c)));
        apply(text, &remove_lines(text, &lines.map(|(at, line)| at..at + line.len()).collect::<Vec<_>>()))
    }

    #[test]
    fn removal_keeps_the_spacing() {
        assert_eq!(without("a\n\nb\n\nc\n", "b"), "a\n\nc\n");
        assert_eq!(without("a\nb\n\nc\nd\n", "bc"), "a\n\nd\n");
        assert_eq!(without("a\n\nb\n", "b"), "a\n");
        assert_eq!(without("a\n\nb\n", "a"), "b\n");
        assert_eq!(without("a\r\nb", "b"), "a");
    }

    #[test]
    fn new_lines_take_the_form_of_the_file() {
        assert_eq!(apply("a\r\nb", &[Splice::insert(4, "c\n")]), "a\r\nb\r\nc");
    }
}
