//! Carrying out merges. Those of one round leave the draft's links alone until its end.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::absorb;
use super::align::Alignment;
use crate::calendar::Day;
use crate::markdown::references::definitions;
use crate::memory::note::{Note, Stamp};
use crate::memory::paths;
use crate::outcome::{Change, Finding, Rule};
use crate::plan::draft::Draft;
use crate::plan::relink::rebased;
use crate::plan::retire::{Departure, Held, held_notes};
use crate::text::splice::Splice;

/// How one note would absorb another.
pub struct Merger {
    pub survivor: Arc<Note>,
    pub absorbed: Arc<Note>,
    splices: Vec<Splice>,
    /// What the absorbed note is to the survivor.
    pub kinship: &'static str,
}

impl Merger {
    /// `alignment` has `survivor` on our side.
    pub fn of(survivor: &Arc<Note>, absorbed: &Arc<Note>, alignment: &Alignment) -> Self {
        let (splices, kinship) = (absorb::splices(alignment), alignment.describe());
        Self { survivor: survivor.clone(), absorbed: absorbed.clone(), splices, kinship }
    }
}

#[derive(Default)]
pub struct Batch {
    departures: Vec<Departure>,
    absorbed_by: FxHashMap<String, String>,
}

impl Batch {
    /// The note that now holds the text of `note`.
    pub fn current(&self, draft: &Draft, note: &Note) -> Option<Arc<Note>> {
        draft.note(self.survivor(&note.path))
    }

    fn survivor<'a>(&'a self, path: &'a String) -> &'a String {
        std::iter::successors(Some(path), |path| self.absorbed_by.get(*path)).last().unwrap_or(path)
    }

    /// Whether the merge was allowed.
    pub fn merge(&mut self, draft: &mut Draft, merger: Merger, held: &Held) -> bool {
        let Merger { survivor, absorbed, splices, kinship } = merger;
        let (survivor, absorbed) = (&*survivor, &*absorbed);
        if let Some(label) = clashing_label(survivor, absorbed) {
            let message = format!("defines {label} otherwise than {} does, so the two cannot be merged", survivor.path);
            draft.findings.push(Finding::new(Rule::Blocked, &absorbed.path, message));
            return false;
        }
        let message = format!("absorbs {}, {kinship}", absorbed.path);
        let mut change = Change::new(Rule::Merge, &survivor.path, &absorbed.path, message).and_file(&absorbed.path);
        if !draft.accepts(&change)
            || !draft.may_retire(absorbed, held)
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

    pub fn finish(self, draft: &mut Draft) {
        draft.retire(&self.departures);
        if draft.memory.layout.describe().names_carry_last_edit {
            self.redate_names(draft);
        }
    }

    /// Gives each survivor's name the newest date of those that it absorbed.
    fn redate_names(&self, draft: &mut Draft) {
        let mut newest: BTreeMap<&String, Day> = [].into();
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
            let is_free = !held.contains(path.as_str()) && draft.note(path).is_some_and(|note| note.is_removable());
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
    let clashes = |(label, line): &(&str, Range<usize>)| {
        own.iter().any(|(other, own_line)| {
            other == label && ours.text[own_line.clone()].trim() != rebased(theirs, line, &ours.path).trim()
        })
    };
    definitions(&theirs.text).into_iter().find(clashes).map(|(label, _)| label)
}
