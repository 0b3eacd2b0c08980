//! Merges copies, forks, subsets and light rewordings, and reports what is less certain.
//!
//! No similarity threshold is safe alone. So `candidates` finds similar notes, `siblings` rules out
//! those that are apart on purpose, `align` pairs their sentences, and `verdict` judges what differs.

mod absorb;
mod align;
mod batch;
pub mod candidates;
mod labels;
pub mod repeats;
mod sentence;
mod siblings;
mod similarity;
mod terms;
mod verdict;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::align::Alignment;
use self::batch::{Batch, Merger};
use self::candidates::Pair;
use self::terms::Terms;
use self::verdict::Verdict;
use crate::archive;
use crate::host::layout::{Layout, Role};
use crate::memory::Memory;
use crate::memory::graph::Graph;
use crate::memory::note::Note;
use crate::outcome::{Finding, Remedy, Request, Rule};
use crate::plan::draft::Draft;
use crate::plan::memo::Memo;
use crate::plan::retire::{Held, held_notes};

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
    merger: Option<Merger>,
}

impl Merge {
    pub fn prepare(&mut self, memory: &Memory, graph: &Graph) {
        let mut repeats = std::mem::take(&mut self.repeats);
        let search = || {
            self.search(memory);
            // Later, the index may change before the pass runs, and with it which name is best.
            if !self.has_run {
                self.judge(memory, graph);
            }
        };
        rayon::join(search, || repeats.find(memory));
        self.repeats = repeats;
    }

    pub fn run(&mut self, draft: &mut Draft) {
        self.repeats.run(draft);
        // Dates are all that has changed since `prepare`, and they make no two notes alike. A merge may.
        if std::mem::replace(&mut self.has_run, true) {
            self.search(&draft.memory);
        }
        let graph = draft.graph();
        self.judge(&draft.memory, &graph);
        let is_any_merged = self.candidates.iter().any(|candidate| candidate.verdict == Some(Verdict::Same));
        let held = if is_any_merged { held_notes(&graph) } else { Held::default() };
        let mut batch = Batch::default();
        for candidate in &mut self.candidates {
            if candidate.verdict.take_if(|verdict| *verdict == Verdict::Same).is_none() {
                draft.findings.extend(candidate.finding(draft, &graph));
            } else if let Some(merger) = candidate.take_merger(draft, &graph, &batch) {
                batch.merge(draft, merger, &held);
            }
        }
        batch.finish(draft);
    }

    /// Gives a verdict to each candidate that has none on its notes as they now are.
    fn judge(&mut self, memory: &Memory, graph: &Graph) {
        self.candidates.par_iter_mut().for_each(|candidate| {
            let [a, b] = candidate.notes.each_ref().map(|note| &memory.notes[note.path.as_str()]);
            if candidate.verdict.is_none() || !candidate.is_about(a, b) {
                let (verdict, merger) = judge(graph, memory.layout, a, b);
                *candidate =
                    Candidate { pair: candidate.pair, notes: [a.clone(), b.clone()], verdict: Some(verdict), merger };
            }
        });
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
            Candidate { pair, verdict: judged.get(&key(&notes)).cloned().flatten(), notes, merger: None }
        };
        let pairs = candidates::similar_pairs(&self.terms.of(&topics, Terms::of)).into_iter();
        self.candidates =
            pairs.filter(|pair| pair.similarity >= ALIGNABLE || pair.is_outstanding).map(candidate).collect();
        self.searched = topics.into_iter().cloned().collect();
    }
}

impl Candidate {
    fn is_about(&self, a: &Arc<Note>, b: &Arc<Note>) -> bool {
        Arc::ptr_eq(a, &self.notes[0]) && Arc::ptr_eq(b, &self.notes[1])
    }

    /// Either note may have absorbed a third since the pair was judged, or been absorbed.
    fn take_merger(&mut self, draft: &Draft, graph: &Graph, batch: &Batch) -> Option<Merger> {
        let merger = self.merger.take();
        let (a, b) = (batch.current(draft, &self.notes[0])?, batch.current(draft, &self.notes[1])?);
        match () {
            () if self.is_about(&a, &b) => merger,
            () if a.path == b.path => None,
            () => judge(graph, draft.memory.layout, &a, &b).1,
        }
    }

    fn finding(&self, draft: &Draft, graph: &Graph) -> Option<Finding> {
        let [a, b] = &self.notes;
        let (finding, request) = match self.verdict.as_ref().filter(|_| self.pair.is_outstanding)? {
            Verdict::Conflict(ours, theirs) => {
                let [our_day, their_day] = [a, b].map(|note| draft.evidence.last_touched(note));
                let message = format!(
                    "disagrees with {} (last edited {our_day} and {their_day}); correct or archive one",
                    b.path
                );
                let older = if their_day < our_day { b } else { a };
                let finding = Finding::new(Rule::Conflict, &a.path, message).and_file(&b.path);
                (finding.at(a, ours).at(b, theirs), Request::Archive(older.path.clone()))
            }
            Verdict::Reworded => {
                let (first, second) = siblings::best_first(graph, draft.memory.layout, a, b);
                let message =
                    format!("may say the same as {} ({:.0}% alike)", second.path, self.pair.similarity * 100.0);
                let finding = Finding::new(Rule::PossibleDuplicate, &first.path, message).and_file(&second.path);
                (finding, Request::Merge(first.path.clone(), second.path.clone()))
            }
            Verdict::Same | Verdict::Siblings => return None,
        };
        Some(finding.remedy(Remedy::Request(request)))
    }
}

/// What two notes are to each other, and their merger if they are the same.
fn judge(graph: &Graph, layout: Layout, a: &Arc<Note>, b: &Arc<Note>) -> (Verdict, Option<Merger>) {
    if siblings::are_kept_apart(graph, layout, a, b) {
        return (Verdict::Siblings, None);
    }
    let alignment = Alignment::of(a, b);
    let verdict = alignment.verdict();
    if verdict != Verdict::Same {
        return (verdict, None);
    }
    let (survivor, absorbed) = siblings::best_first(graph, layout, a, b);
    let is_reversed = !Arc::ptr_eq(survivor, a);
    let alignment = if is_reversed { alignment.reversed() } else { alignment };
    let may_merge = absorbed.is_removable() && (!is_reversed || alignment.verdict() == Verdict::Same);
    (verdict, may_merge.then(|| Merger::of(survivor, absorbed, &alignment)))
}

/// `survivor` gains all of `absorbed` that it does not already say, however they differ. Returns whether it may.
pub fn as_asked(draft: &mut Draft, survivor: &Arc<Note>, absorbed: &Arc<Note>) -> bool {
    let mut merger = Merger::of(survivor, absorbed, &Alignment::of(survivor, absorbed));
    merger.kinship = "as asked";
    let (graph, mut batch) = (draft.graph(), Batch::default());
    let is_merged = batch.merge(draft, merger, &held_notes(&graph));
    batch.finish(draft);
    is_merged
}
