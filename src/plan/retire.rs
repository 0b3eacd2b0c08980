//! Taking notes and text out of the live memory, into the archive, with no link left dangling.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::relink::retarget;
use crate::archive::{self, Label, Record};
use crate::memory::entries::{self, Entry, Shape};
use crate::memory::graph::{Graph, NoteId};
use crate::memory::note::Note;
use crate::memory::paths::ARCHIVE;
use crate::outcome::{Finding, Rule};
use crate::{secrets, text};

/// A note that leaves its place.
pub struct Departure {
    pub path: String,
    /// Where its links go, if not to the archived copy.
    pub successor: Option<String>,
    pub rule: Rule,
    pub reason: String,
}

struct Destination<'a> {
    departure: &'a Departure,
    successor: Option<NoteId>,
    archived_as: String,
}

/// The paths of the notes that are linked from text that dream must not edit.
pub type Held<'a> = FxHashSet<&'a str>;

pub fn held_notes(graph: &Graph) -> Held<'_> {
    let mut held = Vec::new();
    let has_fixed_text = |(_, note): &(NoteId, &Arc<Note>)| !note.is_writable() || note.has_managed_text();
    for (id, note) in graph.notes.par_iter().enumerate().with_min_len(64).filter(has_fixed_text).collect::<Vec<_>>() {
        let fixed = note
            .links()
            .iter()
            .zip(graph.targets(id))
            .filter(|(link, _)| !note.is_writable() || note.is_managed(&link.range));
        held.extend(fixed.filter_map(|(_, target)| *target));
    }
    for id in graph.listings() {
        let note = &graph.notes[id];
        let kept = note.entries().iter().filter(|entry| entry.is_pointer && note.is_kept(&entry.range));
        held.extend(kept.filter_map(|entry| graph.targets(id)[entry.links.start]));
    }
    held.into_iter().map(|id| graph.notes[id].path.as_str()).collect()
}

impl Draft<'_> {
    /// Whether `note` can go to the archive. Reports it if not.
    pub fn may_retire(&mut self, note: &Note, held: &Held) -> bool {
        let is_held = held.contains(note.path.as_str());
        if is_held {
            self.findings.push(Finding::new(
                Rule::Blocked,
                &note.path,
                "stays where it is, because text that dream may not edit links to it",
            ));
        }
        !is_held && self.may_move(note, &format!("{ARCHIVE}{}", note.path))
    }

    /// Whether text of `note` can go to the archive. Reports it if not.
    pub fn may_drop_from(&mut self, note: &Note) -> bool {
        let removed = archive::removed_path(&note.path);
        self.memory.notes.get(removed.as_str()).is_none_or(|file| file.is_writable()) && self.may_move(note, &removed)
    }

    /// Keeps a copy of the parts of `note` that the caller is about to remove.
    pub fn keep_dropped(&mut self, note: &Note, parts: impl IntoIterator<Item = (Range<usize>, Rule, String)>) {
        let labelled = |(range, rule, reason): (Range<usize>, Rule, String)| {
            let section = secrets::mask(note.section_title_at(range.start)).into_owned();
            Label { version: archive::VERSION, rule, section, reason }.above(&note.text[range])
        };
        let pieces: String = parts.into_iter().map(labelled).collect();
        if !pieces.is_empty() {
            self.append(&archive::removed_path(&note.path), &pieces, note);
        }
    }

    /// Archives each note, drops its pointers and retargets every other link to it.
    pub fn retire(&mut self, departures: &[Departure]) {
        if departures.is_empty() {
            return;
        }
        let graph = self.graph();
        graph.resolve_all();
        let mut destinations: FxHashMap<NoteId, Destination> = FxHashMap::default();
        let mut ledger = String::new();
        for departure in departures {
            let Some(id) = graph.find(&departure.path) else { continue };
            let archived_as = self.free_path(&format!("{ARCHIVE}{}", departure.path));
            self.rename(&departure.path, &archived_as);
            let Departure { path, rule, reason, successor } = departure;
            ledger += &Record {
                version: archive::VERSION,
                rule: *rule,
                path: path.clone(),
                archived_as: archived_as.clone(),
                reason: reason.clone(),
                successor: successor.clone(),
            }
            .line();
            destinations.insert(
                id,
                Destination {
                    departure,
                    successor: departure.successor.as_deref().and_then(|path| graph.find(path)),
                    archived_as,
                },
            );
        }
        let Some(&first) = destinations.keys().min() else { return };
        self.append(archive::LEDGER, &ledger, &graph.notes[first]);
        for source in
            (0..graph.notes.len()).filter(|id| !destinations.contains_key(id) && graph.notes[*id].is_writable())
        {
            if graph.targets(source).iter().flatten().any(|target| destinations.contains_key(target)) {
                self.follow(&graph, source, &destinations);
            }
        }
    }

    fn follow(&mut self, graph: &Graph, source: NoteId, destinations: &FxHashMap<NoteId, Destination>) {
        let note = &graph.notes[source];
        let mut dropped = if note.is_listing() && note.is_editable() {
            spent_pointers(graph, source, destinations)
        } else {
            Vec::new()
        };
        if !dropped.is_empty() && !self.may_drop_from(note) {
            dropped.clear();
        }
        let reason = |gone: &Destination| archive::pointer_reason(&gone.archived_as);
        self.keep_dropped(
            note,
            dropped.iter().map(|(entry, gone)| (entry.range.clone(), gone.departure.rule, reason(gone))),
        );
        let dropped: Vec<&Entry> = dropped.into_iter().map(|(entry, _)| entry).collect();
        let gaps: Vec<Range<usize>> = dropped.iter().map(|entry| entry.range.clone()).collect();
        let mut splices = entries::removal(note, &dropped);
        for (link, target) in note.links().iter().zip(graph.targets(source)) {
            let Some(destination) = target.and_then(|target| destinations.get(&target)) else { continue };
            if !text::overlaps(&gaps, &link.range) && !note.is_managed(&link.range) {
                let successor = final_successor(destination, destinations).filter(|&successor| successor != source);
                splices.push(retarget(
                    graph,
                    note,
                    link,
                    successor.map_or(&destination.archived_as, |id| &graph.notes[id].path),
                ));
            }
        }
        self.splice(note, splices);
    }

    /// Gives a live note another name. Its links follow.
    pub fn rename_live(&mut self, renames: &[(String, String)]) {
        if renames.is_empty() {
            return;
        }
        let graph = self.graph();
        let new_paths: FxHashMap<NoteId, &str> =
            renames.iter().filter_map(|(from, to)| Some((graph.find(from)?, to.as_str()))).collect();
        for (source, note) in graph.notes.iter().enumerate().filter(|(_, note)| note.is_writable()) {
            let links = note.links().iter().zip(graph.targets(source));
            self.splice(
                note,
                links
                    .filter_map(|(link, target)| Some(retarget(&graph, note, link, new_paths.get(&(*target)?)?)))
                    .collect(),
            );
        }
        renames.iter().for_each(|(from, to)| self.rename(from, to));
    }
}

/// The note that stays at the end of a chain of successors.
fn final_successor(destination: &Destination, destinations: &FxHashMap<NoteId, Destination>) -> Option<NoteId> {
    let chain = std::iter::successors(destination.successor, |id| destinations.get(id)?.successor);
    chain.take(destinations.len() + 1).find(|id| !destinations.contains_key(id))
}

/// The entries of a listing that exist only to point at a departing note.
fn spent_pointers<'a, 'd>(
    graph: &'a Graph,
    listing: NoteId,
    destinations: &'d FxHashMap<NoteId, Destination<'d>>,
) -> Vec<(&'a Entry, &'d Destination<'d>)> {
    let note: &Arc<Note> = &graph.notes[listing];
    let targets = graph.targets(listing);
    let in_index = graph.index.map_or(&[][..], |index| graph.targets(index));
    let mut listed: FxHashSet<NoteId> = targets.iter().chain(in_index).flatten().copied().collect();
    let mut spent: Vec<(&Entry, &Destination)> = Vec::new();
    for entry in note.entries().iter().filter(|entry| entry.is_pointer && !note.is_kept(&entry.range)) {
        let Some(destination) = targets[entry.links.start].and_then(|target| destinations.get(&target)) else {
            continue;
        };
        let successor = final_successor(destination, destinations);
        let names_no_other = targets[entry.links.clone()]
            .iter()
            .flatten()
            .all(|target| destinations.contains_key(target) || Some(*target) == successor);
        let is_one_line =
            entry.shape == Shape::Packed || text::count_newlines(note.text[entry.range.clone()].trim_end()) == 0;
        // A merged note's pointer is retargeted instead if the survivor has none, or if it says more than a hook.
        let is_needed = destination.departure.rule == Rule::Merge
            && (successor.is_some_and(|id| listed.insert(id)) || !is_one_line);
        if names_no_other && !is_needed && spent.last().is_none_or(|(last, _)| last.range.end <= entry.range.start) {
            spent.push((entry, destination));
        }
    }
    spent
}
