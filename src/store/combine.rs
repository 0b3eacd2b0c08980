//! Keeping both dream's edit of a file and somebody else's.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag};

/// The lines that `longer` has after all of `text`.
pub fn appended<'a>(text: &str, longer: &'a str) -> Option<&'a str> {
    longer.strip_prefix(text).filter(|rest| rest.is_empty() || text.ends_with('\n') || rest.starts_with(['\r', '\n']))
}

/// `lines` after `text`, on a line of their own.
fn joined(text: &str, lines: &str) -> String {
    let is_broken = text.is_empty() || lines.is_empty() || text.ends_with('\n') || lines.starts_with(['\r', '\n']);
    [text, lines].join(if is_broken { "" } else { "\n" })
}

/// Both edits of `base`, unless they overlap.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    match (appended(base, theirs), appended(ours, theirs)) {
        // Theirs has our edit already.
        (after_base, Some(after_ours)) if after_base.is_none_or(|after_base| after_ours.len() < after_base.len()) => {
            Some(theirs.to_owned())
        }
        (Some(added), _) => Some(joined(ours, added)),
        _ => merge_lines(base, ours, theirs),
    }
}

/// A three-way merge in which, unlike git's, edits to neighbouring lines do not conflict.
fn merge_lines(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let [base, ours, theirs] = [base, ours, theirs].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let edits_to = |new: &[&str]| {
        let edits = similar::capture_diff_slices(Algorithm::Myers, &base, new)
            .into_iter()
            .filter(|op| op.tag() != DiffTag::Equal);
        edits.map(|op| (op.old_range(), new[op.new_range()].concat())).collect::<Vec<_>>()
    };
    let mut edits = [edits_to(&ours), edits_to(&theirs)].concat();
    edits.sort_by_key(|(lines, _)| (lines.start, lines.end));
    edits.dedup();
    let (mut merged, mut copied) = (String::new(), 0);
    for (lines, text) in edits {
        merged = joined(&(merged + &base.get(copied..lines.start)?.concat()), &text);
        copied = lines.end;
    }
    Some(joined(&merged, &base[copied..].concat()))
}

/// Both edits of `base`. Where they overlap, ours stands, and their new lines follow it.
pub fn union(base: &str, ours: &str, theirs: &str) -> String {
    merge(base, ours, theirs).unwrap_or_else(|| joined(ours, &lines_beyond(theirs, &[base, ours])))
}

/// The lines of `text` that none of `known` has.
pub fn lines_beyond(text: &str, known: &[&str]) -> String {
    let known: FxHashSet<&str> = known.iter().flat_map(|text| text.lines()).collect();
    text.lines().filter(|line| !line.trim().is_empty() && !known.contains(line)).flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_that_do_not_overlap_are_both_kept() {
        assert_eq!(merge("a\nb\n", "a\n", "a\nb\nc\n").unwrap(), "a\nc\n");
        assert_eq!(merge("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n").unwrap(), "A\nb\nC\n");
        assert_eq!(merge("a\nb\n", "a\n", "a\nc\n").unwrap(), "a\nc\n");
        assert_eq!(merge("a\nc\n", "a\nb\nc\n", "A\nc\n").unwrap(), "A\nb\nc\n");
        assert_eq!(merge("a\n", "b\n", "c\n"), None);
        assert_eq!(union("a\n", "b\n", "c\n"), "b\nc\n");
    }
}
