//! Archives what declares itself dead, sets finished work aside, and reports what is merely old.

pub mod declaration;
mod entries;
pub mod pointers;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::declaration::{Declaration, Statement, Withdrawal};
use super::index;
use crate::archive;
use crate::host::layout::Role;
use crate::lexicon::stale::Says;
use crate::memory::Memory;
use crate::memory::entries::Entry;
use crate::memory::graph::{Graph, NoteId};
use crate::memory::kind::Kind;
use crate::memory::note::Note;
use crate::outcome::{Change, Finding, Remedy, Request, Rule};
use crate::plan::Options;
use crate::plan::draft::Draft;
use crate::plan::memo::Memo;
use crate::plan::retire::{Departure, Held, held_notes};
use crate::text::count;

/// Days without an edit, after which a note is…
const FINISHED_AFTER: i64 = 30;
const HAND_OFF_SPENT_AFTER: i64 = 14;
const OLD_AFTER: i64 = 90;

#[derive(Default)]
pub struct Stale {
    declarations: Memo<Declaration>,
    /// How many notes age has taken in this run, which the limit on it counts too.
    taken_by_age: usize,
}

/// A note that is to be archived.
struct Dead {
    id: NoteId,
    reason: String,
    successor: Option<NoteId>,
}

impl Stale {
    /// Each note that this pass may act on, by its place among the live ones, with what it declares.
    pub fn declarations(&mut self, memory: &Memory, options: &Options) -> Vec<(NoteId, Arc<Declaration>)> {
        let restored = archive::restored(memory);
        let is_open = |(_, note): &(NoteId, &Arc<Note>)| {
            note.role == Role::Topic && note.is_editable() && !note.is_listing() && !restored.contains(&note.path)
        };
        let (ids, notes): (Vec<NoteId>, Vec<&Arc<Note>>) = memory.live().enumerate().filter(is_open).unzip();
        ids.into_iter()
            .zip(self.declarations.of(&notes, |note| Declaration::of(&options.lexicon, options.today, note)))
            .collect()
    }

    pub fn run(&mut self, draft: &mut Draft) {
        let (graph, options) = (draft.graph(), draft.options);
        let declarations = self.declarations(&draft.memory, options);
        let hooks = own_pointers(&graph);
        let (mut dead, mut aged, mut finished) = (Vec::new(), Vec::new(), Vec::new());
        for &(id, ref declaration) in &declarations {
            let note = &graph.notes[id];
            let by_note = declaration.withdrawn.as_ref().map(|withdrawal| Dead {
                id,
                reason: withdrawal.reason.clone(),
                successor: successor(&graph, id, withdrawal),
            });
            if let Some(found) = by_note.or_else(|| withdrawn_by_hook(draft, &graph, id, hooks.get(&id)?)) {
                dead.push(found);
            } else if note.kind == Kind::Project {
                let rested = options.today.days_since(draft.evidence.last_touched(note));
                if options.stale_after.is_some_and(|days| rested >= days.into()) {
                    aged.push(Dead {
                        id,
                        reason: format!("it was last edited on {}", draft.evidence.last_touched(note)),
                        successor: None,
                    });
                } else if declaration.is_finished && rested >= FINISHED_AFTER {
                    finished.push(note.path.clone());
                } else {
                    draft.findings.extend(suspicion(draft, note, declaration, rested));
                }
            } else if declaration.may_be_withdrawn {
                draft.findings.push(possibly_stale(note, BARE_WORD));
            }
        }
        dead.extend(self.within_limit(draft, aged, declarations.len()));
        archive_all(draft, &graph, dead);
        entries::drop_withdrawn(draft);
        pointers::tidy(draft);
        index::demote::shelve_finished(draft, &finished);
    }

    /// Age alone is wrong too often to take much of a directory unasked.
    fn within_limit(&mut self, draft: &mut Draft, aged: Vec<Dead>, notes: usize) -> Vec<Dead> {
        const ALWAYS_ALLOWED: usize = 5;
        let (taken, notes) = (self.taken_by_age + aged.len(), self.taken_by_age + notes);
        if aged.is_empty() || draft.options.confirmed || taken <= ALWAYS_ALLOWED || taken * 5 <= notes {
            self.taken_by_age = taken;
            return aged;
        }
        let days = draft.options.stale_after.unwrap_or_default();
        let message = format!(
            "--stale-after {days} would archive {taken} of {}, more than a fifth, so it archived none",
            count(notes, "note")
        );
        let finding = Finding::new(Rule::StaleLimit, &draft.memory.index_path, message);
        draft.findings.push(finding.remedy(Remedy::Run(format!("--stale-after {days} --yes"))));
        Vec::new()
    }
}

/// For each note, the first pointer of the index that is about it alone.
fn own_pointers(graph: &Graph) -> FxHashMap<NoteId, &Entry> {
    let Some(index) = graph.index else { return FxHashMap::default() };
    let pointers = graph.notes[index].entries().iter().rev().filter(|entry| entry.is_pointer);
    pointers.filter_map(|entry| Some((graph.targets(index)[entry.links.start]?, entry))).collect()
}

fn withdrawn_by_hook(draft: &Draft, graph: &Graph, id: NoteId, entry: &Entry) -> Option<Dead> {
    let (note, index, lexicon) = (&graph.notes[id], graph.index?, &draft.options.lexicon);
    let hook = entry.hook(&graph.notes[index]);
    let is_overruled = || [hook, &note.text].iter().any(|text| declaration::mentions(lexicon, text, Says::StillHolds));
    let is_withdrawn = note.kind != Kind::User
        && note.made.is_none()
        && Statement::of(lexicon, hook).withdraws_note(lexicon, draft.options.today)
        && !is_overruled();
    let successor = graph.targets(index)[entry.links.clone()].iter().flatten().copied().find(|&other| other != id);
    is_withdrawn.then(|| Dead { id, reason: "its hook in the index declares it withdrawn".to_owned(), successor })
}

/// The one other note that the declaration names.
fn successor(graph: &Graph, id: NoteId, withdrawal: &Withdrawal) -> Option<NoteId> {
    let (note, range) = (&graph.notes[id], withdrawal.range.as_ref()?);
    let mut named = graph.targets(id)[note.links_in(range)].iter().flatten().copied();
    let only = named.next().filter(|first| named.all(|other| other == *first));
    let by_key = || graph.resolve_name(&note.path, &note.get("superseded_by")?);
    only.or_else(by_key).filter(|&other| other != id && graph.notes[other].role == Role::Topic)
}

fn archive_all(draft: &mut Draft, graph: &Graph, dead: Vec<Dead>) {
    let held = if dead.is_empty() { Held::default() } else { held_notes(graph) };
    let mut departures = Vec::new();
    for Dead { id, reason, successor } in dead {
        let note = &graph.notes[id];
        let successor = successor.map(|id| graph.notes[id].path.clone());
        let message = successor
            .as_ref()
            .map_or(format!("archived: {reason}"), |path| format!("archived: {reason}; its links go to {path}"));
        let mut change = Change::new(Rule::Archive, &note.path, "", message).replacing(note, &(0..note.text.len()), "");
        change.files.extend(successor.clone());
        if note.is_removable() && draft.accepts(&change) && draft.may_retire(note, &held) {
            draft.record(change);
            departures.push(Departure { path: note.path.clone(), successor, rule: Rule::Archive, reason });
        }
    }
    draft.retire(&departures);
}

fn suspicion(draft: &Draft, note: &Note, declaration: &Declaration, rested: i64) -> Option<Finding> {
    let message = match declaration.deadline.filter(|day| *day < draft.options.today) {
        Some(day) => format!("is about a deadline that passed on {day}"),
        None if declaration.may_be_withdrawn => BARE_WORD.to_owned(),
        None if declaration.is_hand_off && rested >= HAND_OFF_SPENT_AFTER => {
            format!("is a hand-off, last edited {rested} days ago")
        }
        None if rested >= OLD_AFTER => {
            format!("was last edited {rested} days ago (--stale-after {OLD_AFTER} archives all such project notes)")
        }
        None => return None,
    };
    Some(possibly_stale(note, &message))
}

const BARE_WORD: &str = "opens with a word of withdrawal, but names no day or successor";

fn possibly_stale(note: &Note, message: &str) -> Finding {
    Finding::new(Rule::PossiblyStale, &note.path, message).remedy(Remedy::Request(Request::Archive(note.path.clone())))
}
