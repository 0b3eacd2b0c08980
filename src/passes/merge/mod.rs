//! Merges copies, forks, subsets and light rewordings, and reports what is less certain.
//!
//! No similarity threshold is safe alone. So `candidates` finds similar notes, `siblings` rules out
//! those that are apart on purpose, `align` pairs their sentences, and `verdict` judges what differs.

mod absorb;
mod align;
pub mod candidates;
mod labels;
pub mod repeats;
mod sentence;
mod siblings;
mod similarity;
mod verdict;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::archive;
use crate::calendar::Day;
use crate::error::{Error, Result};
use crate::host::layout::Role;
use crate::markdown::references::definitions;
use crate::memory::graph::Graph;
use crate::memory::note::{Note, Stamp};
use crate::memory::{Memory, paths};
use crate::outcome::{Change, Finding, Remedy, Request, Rule};
use crate::plan::draft::Draft;
use crate::plan::memo::Memo;
use crate::plan::relink::rebased;
use crate::plan::retire::{Departure, held_notes};
use align::Alignment;
use candidates::Pair;
use similarity::Terms;
use verdict::Verdict;

/// Notes less alike than this share too little to be worth aligning.
const ALIGNABLE: f32 = 0.4;

#[derive(Default)]
pub struct Merge {
    repeats: repeats::Repeats,
    terms: Memo<Terms>,
    /// The topics at the last search, and the similar ones among them.
    searched: Vec<Arc<Note>>,
    candidates: Vec<Candidate>,
    has_run: bool,
}

struct Candidate {
    pair: Pair,
    /// The versions that `verdict` is about.
    notes: [Arc<Note>; 2],
    verdict: Option<Verdict>,
}

/// The merges of one round, which leave the draft's links alone until the end.
#[derive(Default)]
struct Batch {
    departures: Vec<Departure>,
    absorbed_by: FxHashMap<String, String>,
}

impl Merge {
    pub fn prepare(&mut self, memory: &Memory) {
        let mut repeats = std::mem::take(&mut self.repeats);
        rayon::join(|| self.search(memory), || repeats.find(memory));
        self.repeats = repeats;
    }

    pub fn run(&mut self, draft: &mut Draft) {
        self.repeats.run(draft);
        // Dates are all that has changed since `prepare`, and they make no two notes alike. A merge may.
        if std::mem::replace(&mut self.has_run, true) {
            self.search(&draft.memory);
        }
        let (graph, memory) = (draft.graph(), &draft.memory);
        let judge = |candidate: &mut Candidate| {
            let [a, b] = candidate.notes.each_ref().map(|note| &memory.notes[note.path.as_str()]);
            if candidate.verdict.is_none()
                || !Arc::ptr_eq(a, &candidate.notes[0])
                || !Arc::ptr_eq(b, &candidate.notes[1])
            {
                let is_apart = siblings::are_kept_apart(&graph, memory.layout, a, b);
                candidate.verdict = Some(if is_apart { Verdict::Siblings } else { Alignment::of(a, b).verdict() });
                candidate.notes = [a.clone(), b.clone()];
            }
        };
        self.candidates.par_iter_mut().for_each(judge);
        merge_or_report(draft, &graph, &self.candidates).finish(draft);
    }

    fn search(&mut self, memory: &Memory) {
        let restored = archive::restored(memory);
        let is_topic = |note: &&Arc<Note>| {
            note.role == Role::Topic && note.made.is_none() && note.is_editable() && !restored.contains(&note.path)
        };
        let topics: Vec<&Arc<Note>> = memory.live().filter(is_topic).collect();
        if topics.iter().copied().map(Arc::as_ptr).eq(self.searched.iter().map(Arc::as_ptr)) {
            return;
        }
        let key = |notes: &[Arc<Note>; 2]| notes.each_ref().map(Arc::as_ptr);
        let judged: FxHashMap<_, _> =
            self.candidates.iter().map(|candidate| (key(&candidate.notes), candidate.verdict.clone())).collect();
        let candidate = |pair: Pair| {
            let notes = [pair.a, pair.b].map(|id| topics[id].clone());
            Candidate { pair, verdict: judged.get(&key(&notes)).cloned().flatten(), notes }
        };
        let pairs = candidates::similar_pairs(&self.terms.of(&topics, Terms::of)).into_iter();
        self.candidates =
            pairs.filter(|pair| pair.similarity >= ALIGNABLE || pair.is_outstanding).map(candidate).collect();
        self.searched = topics.into_iter().cloned().collect();
    }
}

fn merge_or_report(draft: &mut Draft, graph: &Graph, candidates: &[Candidate]) -> Batch {
    let held = if candidates.iter().any(|candidate| candidate.verdict == Some(Verdict::Same)) {
        held_notes(graph)
    } else {
        Vec::new()
    };
    let mut batch = Batch::default();
    for Candidate { pair, notes: [a, b], verdict } in candidates {
        match verdict {
            Some(Verdict::Same) => batch.try_merge(draft, graph, &held, a, b),
            Some(Verdict::Conflict(ours, theirs)) if pair.is_outstanding => {
                let day = |note: &Note| draft.evidence.last_touched(note);
                let message = format!(
                    "disagrees with {} (last edited {} and {}); correct or archive one",
                    b.path,
                    day(a),
                    day(b)
                );
                let older = if day(b) < day(a) { b } else { a };
                let finding =
                    Finding::new(Rule::Conflict, &a.path, message).and_file(&b.path).at(a, ours).at(b, theirs);
                draft.findings.push(finding.remedy(Remedy::Request(Request::Archive(older.path.clone()))));
            }
            Some(Verdict::Reworded) if pair.is_outstanding => {
                let (first, second) = siblings::best_first(graph, draft.memory.layout, a, b);
                let message = format!("may say the same as {} ({:.0}% alike)", second.path, pair.similarity * 100.0);
                let finding = Finding::new(Rule::PossibleDuplicate, &first.path, message).and_file(&second.path);
                draft
                    .findings
                    .push(finding.remedy(Remedy::Request(Request::Merge(first.path.clone(), second.path.clone()))));
            }
            _ => {}
        }
    }
    batch
}

impl Batch {
    /// The note that now holds the text of `note`.
    fn current(&self, draft: &Draft, note: &Note) -> Option<Arc<Note>> {
        draft.note(self.survivor(&note.path))
    }

    fn survivor<'a>(&'a self, path: &'a String) -> &'a String {
        std::iter::successors(Some(path), |path| self.absorbed_by.get(*path)).last().unwrap_or(path)
    }

    fn try_merge(&mut self, draft: &mut Draft, graph: &Graph, held: &[bool], a: &Note, b: &Note) {
        let Some((a, b)) = self.current(draft, a).zip(self.current(draft, b)).filter(|(a, b)| a.path != b.path) else {
            return;
        };
        let (survivor, absorbed) = siblings::best_first(graph, draft.memory.layout, &a, &b);
        // Either may have absorbed a third note since the pair was judged.
        let alignment = Alignment::of(survivor, absorbed);
        if alignment.verdict() == Verdict::Same
            && absorbed.is_removable()
            && !siblings::are_kept_apart(graph, draft.memory.layout, &a, &b)
        {
            let is_held = graph.find(&absorbed.path).is_some_and(|id| held[id]);
            self.merge(draft, &alignment, is_held, alignment.describe());
        }
    }

    fn merge(&mut self, draft: &mut Draft, alignment: &Alignment, is_held: bool, kinship: &str) -> bool {
        let (survivor, absorbed) = (alignment.ours.note, alignment.theirs.note);
        if let Some(label) = clashing_label(survivor, absorbed) {
            let message = format!("defines {label} otherwise than {} does, so the two cannot be merged", survivor.path);
            draft.findings.push(Finding::new(Rule::Blocked, &absorbed.path, message));
            return false;
        }
        let splices = absorb::splices(alignment);
        let message = format!("absorbs {}, {kinship}", absorbed.path);
        let mut change = Change::new(Rule::Merge, &survivor.path, &absorbed.path, message).and_file(&absorbed.path);
        if !draft.accepts(&change)
            || !draft.may_retire(absorbed, is_held)
            || (!splices.is_empty() && !draft.may_move(absorbed, &survivor.path))
        {
            return false;
        }
        for splice in &splices {
            change = change.replacing(survivor, &splice.range, splice.text.trim_start_matches(['\r', '\n']));
        }
        draft.record(change);
        let mut merged = survivor.spliced(splices);
        merged.stamp = Stamp { mtime: survivor.stamp.mtime.max(absorbed.stamp.mtime), ..survivor.stamp };
        draft.put(merged);
        self.absorbed_by.insert(absorbed.path.clone(), survivor.path.clone());
        let reason = format!("merged into {}", survivor.path);
        self.departures.push(Departure {
            path: absorbed.path.clone(),
            successor: Some(survivor.path.clone()),
            rule: Rule::Merge,
            reason,
        });
        true
    }

    fn finish(self, draft: &mut Draft) {
        draft.retire(&self.departures);
        if draft.memory.layout.describe().names_carry_last_edit {
            self.redate_names(draft);
        }
    }

    /// Gives each survivor's name the newest date of those that it absorbed.
    fn redate_names(&self, draft: &mut Draft) {
        let mut newest: std::collections::BTreeMap<&String, Day> = [].into();
        for path in self.absorbed_by.keys() {
            let survivor = self.survivor(path);
            if let Some(day) = Day::find(paths::stem(path)) {
                newest.entry(survivor).and_modify(|newest| *newest = day.max(*newest)).or_insert(day);
            }
        }
        let graph = draft.graph();
        let held = held_notes(&graph);
        let mut taken = FxHashSet::default();
        let rename = |(path, day): (&String, Day)| {
            let name = paths::file_name(path);
            let (range, _) = Day::find_all(name).next().filter(|(_, own)| *own < day)?;
            let new_path =
                draft.free_path(&format!("{}{}{day}{}", paths::folder(path), &name[..range.start], &name[range.end..]));
            let is_free = graph.find(path).is_some_and(|id| !held[id] && graph.notes[id].is_removable());
            (is_free && taken.insert(new_path.clone())).then(|| (path.clone(), new_path))
        };
        let mut renames: Vec<_> = newest.into_iter().filter_map(rename).collect();
        renames.retain(|(from, to)| draft.accepts(&Change::new(Rule::Merge, to, from, "")));
        for (from, to) in &renames {
            draft.record(
                Change::new(
                    Rule::Merge,
                    to,
                    from,
                    format!("is the new name of {from}, with the newest date of those merged"),
                )
                .and_file(from),
            );
        }
        draft.rename_live(&renames);
    }
}

/// A link or footnote label that means one thing in one note, and another in the other.
fn clashing_label<'a>(ours: &Note, theirs: &'a Note) -> Option<&'a str> {
    let own = definitions(&ours.text);
    let clashes = |(label, line): &(&str, std::ops::Range<usize>)| {
        own.iter().any(|(other, own_line)| {
            other == label && ours.text[own_line.clone()].trim() != rebased(theirs, line, &ours.path).trim()
        })
    };
    definitions(&theirs.text).into_iter().find(clashes).map(|(label, _)| label)
}

/// `dream merge A B`: `a` stays, and gains all of `b` that it does not already say.
pub fn on_request(draft: &mut Draft, a: &str, b: &str) -> Result<()> {
    let (survivor, absorbed) = (super::stale::request::topic(draft, a)?, super::stale::request::removable(draft, b)?);
    if a == b {
        return Err(Error::new(format!("cannot merge {a} with itself"), "name two different notes"));
    }
    let graph = draft.graph();
    let is_held = graph.find(b).is_some_and(|id| held_notes(&graph)[id]);
    let mut batch = Batch::default();
    if !batch.merge(draft, &Alignment::of(&survivor, &absorbed), is_held, "as asked") {
        return Err(super::stale::request::refusal(draft, "merge", b));
    }
    batch.finish(draft);
    Ok(())
}
