//! What names and links say about two similar notes: whether both are meant to exist, and which name is better.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::calendar::Day;
use crate::host::layout::Layout;
use crate::lexicon::merge::MERGE_WORDS;
use crate::memory::graph::Graph;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::text::words;

pub fn are_kept_apart(graph: &Graph, layout: Layout, a: &Note, b: &Note) -> bool {
    let (ours, theirs) = (counters(layout, a), counters(layout, b));
    let is_series = !ours.is_empty() && !theirs.is_empty() && ours != theirs;
    let folder = |note: &'_ Note| {
        paths::folders(&note.path).filter(|name| *name != "done").map(str::to_owned).collect::<Vec<_>>()
    };
    let is_per_folder = || {
        !folder(a).is_empty()
            && !folder(b).is_empty()
            && folder(a) != folder(b)
            && paths::stem(&a.path) == paths::stem(&b.path)
    };
    let are_linked = || {
        graph.find(&a.path).zip(graph.find(&b.path)).is_some_and(|(a, b)| graph.links_to(a, b) || graph.links_to(b, a))
    };
    let is_copy = || a.body() == b.body() && a.get("description") == b.get("description");
    is_series
        || is_per_folder()
        || name_counterparts(a, b)
        || (!is_copy() && (are_linked() || tells_of_succession(a) || tells_of_succession(b)))
}

/// Whether the names are of two things that are set up alike, such as staging and production.
fn name_counterparts(a: &Note, b: &Note) -> bool {
    let member = |group: &Vec<Vec<String>>, note: &Note| {
        let stem = paths::stem(&note.path).to_ascii_lowercase();
        let occurs =
            |name: &String| stem.match_indices(name).any(|(at, _)| words::is_whole(&stem, &(at..at + name.len())));
        group.iter().position(|names| names.iter().any(occurs))
    };
    MERGE_WORDS.counterparts.iter().any(|group| member(group, a).zip(member(group, b)).is_some_and(|(a, b)| a != b))
}

fn tells_of_succession(note: &Note) -> bool {
    const NEAR_TOP: usize = 120;
    let top = &note.text[..note.text.floor_char_boundary(note.front.body + NEAR_TOP)];
    MERGE_WORDS.supersession.occurs_in(top)
}

fn name_parts(note: &Note) -> impl Iterator<Item = &str> {
    paths::stem(&note.path).split(['_', '-', ' ', '.'])
}

fn is_hash(part: &str) -> bool {
    part.len() >= 6
        && part.bytes().all(|byte| byte.is_ascii_hexdigit())
        && part.contains(char::is_alphabetic)
        && part.contains(char::is_numeric)
}

fn is_copy_number(part: &str) -> bool {
    part.starts_with(['(', '（'])
}

/// The digits and kanji numerals of a name that tell one of a series from the next.
fn counters(layout: Layout, note: &Note) -> String {
    let dated_parts =
        if layout.describe().names_carry_last_edit && Day::find(paths::stem(&note.path)).is_some() { 3 } else { 0 };
    let parts = name_parts(note).skip(dated_parts).filter(|part| !is_hash(part) && !is_copy_number(part));
    parts.flat_map(str::chars).filter(|&c| c.is_numeric() || "一二三四五六七八九十".contains(c)).collect()
}

/// The note whose name should survive, then the other.
pub fn best_first<'a>(
    graph: &Graph,
    layout: Layout,
    a: &'a Arc<Note>,
    b: &'a Arc<Note>,
) -> (&'a Arc<Note>, &'a Arc<Note>) {
    let merit = |note: &'a Note, other: &Note| {
        let stem = paths::stem(&note.path);
        let is_marked_copy = MERGE_WORDS.copy_marks.occurs_in(stem) || name_parts(note).any(is_copy_number);
        let is_derived = stem != paths::stem(&other.path) && stem.starts_with(paths::stem(&other.path));
        let is_generated =
            name_parts(note).any(is_hash) || (!layout.describe().names_carry_last_edit && Day::find(stem).is_some());
        let is_indexed = graph.find(&note.path).is_some_and(|id| graph.is_indexed(id));
        let is_done = paths::folders(&note.path).any(|folder| folder == "done");
        let role = (!note.is_removable(), !is_done, note.is_standing(), note.front.body > 0);
        // Of two names that differ only in their date, the newer is what the survivor would be called anyway.
        let undated = |note: &'_ Note| {
            paths::stem(&note.path).trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').to_owned()
        };
        let day =
            Day::find(stem).filter(|_| layout.describe().names_carry_last_edit && undated(note) == undated(other));
        (role, day, !is_derived, !is_marked_copy, !is_generated, is_indexed)
    };
    let fit = |note: &'a Note| (is_named_aptly(note), note.body().len(), Reverse(note.path.as_str()));
    if merit(a, b).cmp(&merit(b, a)).then_with(|| fit(a).cmp(&fit(b))).is_ge() { (a, b) } else { (b, a) }
}

/// Whether the note uses every word of its name.
fn is_named_aptly(note: &Note) -> bool {
    let mut unsaid: Vec<u64> = words::term_set(paths::subject(&note.path)).into_iter().collect();
    for part in [&note.get("description").unwrap_or_default(), note.body()] {
        words::terms(part, |term| unsaid.retain(|&word| word != term));
    }
    unsaid.is_empty()
}
