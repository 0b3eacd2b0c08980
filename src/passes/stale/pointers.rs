//! Pointers that are repeated, or whose file has moved or gone.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use crate::check;
use crate::memory::entries::{self, Entry};
use crate::memory::graph::{Graph, NoteId};
use crate::memory::paths;
use crate::outcome::{Change, Rule};
use crate::plan::draft::Draft;
use crate::plan::relink::retarget;
use crate::text::{self, words};

/// A longer line holds knowledge, with or without its file.
const LONGEST_DEAD_POINTER: usize = 200;

pub fn tidy(draft: &mut Draft) {
    for step in [repair, drop_useless] {
        let graph = draft.graph();
        graph.listings().filter(|&id| graph.notes[id].is_editable()).for_each(|id| step(draft, &graph, id));
    }
    let graph = draft.graph();
    draft.findings.extend(check::links::dead_pointers(&draft.memory, &graph, draft.evidence));
}

/// A link to a missing file goes to the one note that has the same name in another folder.
fn repair(draft: &mut Draft, graph: &Graph, listing: NoteId) {
    let note = &graph.notes[listing];
    let mut splices = Vec::new();
    for (at, link) in note.links().iter().enumerate() {
        let Some(missing) = draft.memory.missing_target(graph, listing, at).filter(|_| !note.is_kept(&link.range))
        else {
            continue;
        };
        let mut namesakes = graph.with_file_name(paths::file_name(&missing));
        let Some(moved) =
            namesakes.next().filter(|&id| id != listing && namesakes.next().is_none()).map(|id| &graph.notes[id].path)
        else {
            continue;
        };
        let splice = retarget(graph, note, link, moved);
        let change = Change::new(Rule::Relink, &note.path, &missing, format!("{missing} is now {moved}"))
            .and_file(moved)
            .replacing(note, &splice.range, &splice.text);
        if draft.accepts(&change) && !draft.evidence.is_ignored(&missing) {
            draft.record(change);
            splices.push(splice);
        }
    }
    draft.splice(note, splices);
}

fn drop_useless(draft: &mut Draft, graph: &Graph, listing: NoteId) {
    let note = &graph.notes[listing];
    let pointers = || note.entries().iter().filter(|entry| entry.is_pointer);
    let mut by_target: FxHashMap<NoteId, Vec<&Entry>> = FxHashMap::default();
    // A pointer that the host does not send is no substitute for one that it does.
    let hidden = if graph.index == Some(listing) { draft.memory.budget.hidden(&note.text) } else { Vec::new() };
    for entry in pointers().filter(|entry| !text::overlaps(&hidden, &entry.range)) {
        graph.targets(listing)[entry.links.start]
            .into_iter()
            .for_each(|target| by_target.entry(target).or_default().push(entry));
    }
    let mut dropped: Vec<(&Entry, String)> = Vec::new();
    for entry in pointers() {
        let reason = match graph.targets(listing)[entry.links.start] {
            Some(target) => is_repeated(&note.text, entry, by_target.get(&target).map_or(&[], Vec::as_slice))
                .then(|| format!("another pointer to {} says the same", graph.notes[target].path)),
            None => dead_target(draft, graph, listing, entry).map(|path| format!("{path} does not exist")),
        };
        let is_free = || {
            !note.is_kept(&entry.range) && dropped.last().is_none_or(|(last, _)| last.range.end <= entry.range.start)
        };
        let Some(reason) = reason.filter(|_| is_free()) else { continue };
        let change = Change::new(
            Rule::DropPointer,
            &note.path,
            &note.text[entry.range.clone()],
            format!("pointer dropped: {reason}"),
        );
        if draft.accepts(&change) && draft.may_drop_from(note) {
            draft.record(change.replacing(note, &entry.range, ""));
            dropped.push((entry, reason));
        }
    }
    draft.keep_dropped(
        note,
        dropped.iter().map(|(entry, reason)| (entry.range.clone(), Rule::DropPointer, reason.clone())),
    );
    draft.splice(note, entries::removal(note, &dropped.iter().map(|(entry, _)| *entry).collect::<Vec<_>>()));
}

/// Whether another of the `rivals`, which share its target, has all its words. Of equals, the first stays.
fn is_repeated(source: &str, entry: &Entry, rivals: &[&Entry]) -> bool {
    const MOST_RIVALS: usize = 8;
    let terms = |entry: &Entry| words::term_set(&source[entry.range.clone()]);
    let is_apart = |rival: &&&Entry| rival.range.end <= entry.range.start || entry.range.end <= rival.range.start;
    let ours = LazyCell::new(|| terms(entry));
    rivals.iter().filter(is_apart).take(MOST_RIVALS).any(|rival| {
        let theirs = terms(rival);
        ours.is_subset(&theirs) && (ours.len() < theirs.len() || rival.range.start < entry.range.start)
    })
}

fn dead_target(draft: &Draft, graph: &Graph, listing: NoteId, entry: &Entry) -> Option<String> {
    let source = graph.notes[listing].text[entry.range.clone()].trim_end();
    let is_short = text::units(source) < LONGEST_DEAD_POINTER && !source.contains('\n');
    // A git-ignored file may be there on the owner's machine.
    let missing = |link| {
        draft.memory.missing_target(graph, listing, link).filter(|path| is_short && !draft.evidence.is_ignored(path))
    };
    entry.links.clone().map(missing).collect::<Option<Vec<String>>>()?.into_iter().next()
}
