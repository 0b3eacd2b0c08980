//! The patch, as `git apply` and `patch -p1` read it.

use std::fmt::Write;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, ChangeTag, DiffOp, DiffTag};

use crate::plan::{FileChange, Version};

const CONTEXT: usize = 3;

/// `prefix` goes before every path.
pub fn render(files: &[FileChange], prefix: &str) -> String {
    let by_path: FxHashMap<&str, &FileChange> = files.iter().map(|file| (file.path.as_str(), file)).collect();
    let renamed: FxHashSet<&str> = files.iter().filter_map(|file| file.renamed_from.as_deref()).collect();
    let mut shown: Vec<&FileChange> = files.iter().filter(|file| !renamed.contains(file.path.as_str())).collect();
    // The archive is the least interesting part.
    shown.sort_by_key(|file| (file.path.starts_with('.'), &file.path));
    let one = |file: &&FileChange| {
        let source = file.renamed_from.as_deref().and_then(|from| by_path.get(from)).unwrap_or(file);
        file_patch(
            &format!("{prefix}{}", source.path),
            source.before.as_ref(),
            &format!("{prefix}{}", file.path),
            file.after.as_ref(),
        )
    };
    shown.par_iter().map(one).collect::<Vec<_>>().concat()
}

fn file_patch(old_path: &str, old: Option<&Version>, new_path: &str, new: Option<&Version>) -> String {
    let (a, b) = (quoted(&format!("a/{old_path}")), quoted(&format!("b/{new_path}")));
    let mut patch = format!("diff --git {a} {b}\n");
    let mode = |version: &Version| if version.stamp.mode & 0o100 == 0 { "100644" } else { "100755" };
    patch += &match (old, new) {
        (None, Some(new)) => format!("new file mode {}\n", mode(new)),
        (Some(old), None) => format!("deleted file mode {}\n", mode(old)),
        _ if old_path != new_path => format!("rename from {}\nrename to {}\n", quoted(old_path), quoted(new_path)),
        _ => String::new(),
    };
    let [old_lines, new_lines] =
        [old, new].map(|version| version.map_or("", |version| &version.text).split_inclusive('\n').collect::<Vec<_>>());
    if old_lines != new_lines {
        _ = writeln!(patch, "--- {}\n+++ {}", old.map_or("/dev/null", |_| &a), new.map_or("/dev/null", |_| &b));
        write_hunks(&mut patch, &old_lines, &new_lines);
    }
    patch
}

/// similar's own writer takes a lone CR for a line end, which git does not.
fn write_hunks(patch: &mut String, old: &[&str], new: &[&str]) {
    for hunk in similar::group_diff_ops(diff(old, new), CONTEXT) {
        let (old_length, new_length) =
            hunk.iter().fold((0, 0), |(old, new), op| (old + op.old_range().len(), new + op.new_range().len()));
        let starts = hunk.first().map_or((0, 0), |first| (first.old_range().start, first.new_range().start));
        let range = |start: usize, length: usize| format!("{},{length}", start + usize::from(length > 0));
        _ = writeln!(patch, "@@ -{} +{} @@", range(starts.0, old_length), range(starts.1, new_length));
        for change in hunk.iter().flat_map(|op| op.iter_changes(old, new)) {
            patch.push(match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            *patch += change.value();
            if !patch.ends_with('\n') {
                *patch += "\n\\ No newline at end of file\n";
            }
        }
    }
}

/// Lines that only one side has are left out of the search, since a compacted index has thousands.
fn diff<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<DiffOp> {
    let shared = |ours: &[&'a str], theirs: &[&str]| -> (Vec<usize>, Vec<&'a str>) {
        let theirs: FxHashSet<&str> = theirs.iter().copied().collect();
        ours.iter().copied().enumerate().filter(|(_, line)| theirs.contains(line)).unzip()
    };
    let ((in_old, old_shared), (in_new, new_shared)) = (shared(old, new), shared(new, old));
    let equal = similar::capture_diff_slices(Algorithm::Myers, &old_shared, &new_shared)
        .into_iter()
        .filter(|op| op.tag() == DiffTag::Equal)
        .flat_map(|op| op.old_range().zip(op.new_range()))
        .map(|(a, b)| (in_old[a], in_new[b]));
    let (mut ops, mut old_index, mut new_index) = (Vec::new(), 0, 0);
    for (a, b) in equal.chain([(old.len(), new.len())]) {
        if (a, b) != (old_index, new_index) {
            ops.push(DiffOp::Replace { old_index, old_len: a - old_index, new_index, new_len: b - new_index });
        }
        match ops.last_mut() {
            _ if a == old.len() => {}
            Some(DiffOp::Equal { len, .. }) => *len += 1,
            _ => ops.push(DiffOp::Equal { old_index: a, new_index: b, len: 1 }),
        }
        (old_index, new_index) = (a + 1, b + 1);
    }
    ops
}

fn quoted(path: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    };
    let needs_quotes = path.contains(|c: char| c.is_ascii_control() || " \"\\".contains(c));
    if needs_quotes { format!("\"{}\"", path.chars().map(escape).collect::<String>()) } else { path.to_owned() }
}
