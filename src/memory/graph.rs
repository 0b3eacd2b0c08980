//! Which note each link leads to.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::note::Note;
use super::{Memory, paths};
use crate::markdown::links::{self, Form, Link};
use crate::text;

/// A position in `Graph::notes`.
pub type NoteId = usize;

pub struct Graph {
    /// The live notes, sorted by path.
    pub notes: Vec<Arc<Note>>,
    pub index: Option<NoteId>,
    by_path: Arc<FxHashMap<u64, NoteId>>,
    /// Every folded name of every note, as (name, how loosely it fits, note), sorted.
    names: Arc<[(u64, Fit, NoteId)]>,
    targets: Vec<OnceLock<Arc<Targets>>>,
    indexed: OnceLock<FxHashSet<NoteId>>,
}

/// For each of a note's links, where it leads and the folded name that it asks for.
struct Targets {
    notes: Box<[Option<NoteId>]>,
    names: Arc<[u64]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Stem,
    Name,
    Subject,
}

/// A hash of `name` that ignores case, Unicode form, `-`, `_` and spaces.
fn fold(name: &str) -> u64 {
    let name = name.trim_suffix(".md");
    let step = |hash: u64, c: char| match c {
        '-' | '_' | ' ' => hash,
        _ => (hash ^ u64::from(c)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29),
    };
    if name.is_ascii() {
        name.bytes().map(|byte| char::from(byte.to_ascii_lowercase())).fold(0, step)
    } else {
        text::nfc(name).chars().flat_map(char::to_lowercase).fold(0, step)
    }
}

fn names_of(id: NoteId, note: &Note) -> impl Iterator<Item = (u64, Fit, NoteId)> + use<> {
    let (stem, subject) = (fold(paths::stem(&note.path)), fold(paths::subject(&note.path)));
    let name = note.get("name").map(|name| fold(&name)).filter(|&name| name != stem);
    [
        Some((stem, Fit::Stem, id)),
        name.map(|name| (name, Fit::Name, id)),
        (subject != stem).then_some((subject, Fit::Subject, id)),
    ]
    .into_iter()
    .flatten()
}

impl Graph {
    pub fn new(memory: &Memory) -> Self {
        let notes: Vec<Arc<Note>> = memory.live().cloned().collect();
        let mut names: Vec<_> =
            notes.par_iter().enumerate().with_min_len(256).flat_map_iter(|(id, note)| names_of(id, note)).collect();
        names.par_sort_unstable();
        let targets = notes.iter().map(|_| OnceLock::new()).collect();
        Self::assemble(memory, notes, names, targets)
    }

    fn assemble(
        memory: &Memory,
        notes: Vec<Arc<Note>>,
        names: Vec<(u64, Fit, NoteId)>,
        targets: Vec<OnceLock<Arc<Targets>>>,
    ) -> Self {
        Self {
            index: notes.binary_search_by(|note| note.path.cmp(&memory.index_path)).ok(),
            by_path: Arc::new(notes.iter().enumerate().map(|(id, note)| (note.path_key, id)).collect()),
            names: names.into(),
            indexed: OnceLock::new(),
            targets,
            notes,
        }
    }

    /// The graph of `memory`, a later version of this one's. Links that cannot have changed are not resolved again.
    pub fn updated(&self, memory: &Memory) -> Self {
        let notes: Vec<Arc<Note>> = memory.live().cloned().collect();
        let has_same_names = |old: &Arc<Note>, new: &Arc<Note>| {
            Arc::ptr_eq(old, new) || (old.path == new.path && old.get("name") == new.get("name"))
        };
        let old_id = |new: &Arc<Note>| {
            self.by_path.get(&new.path_key).copied().filter(|&old| has_same_names(&self.notes[old], new))
        };
        let old_ids: Vec<Option<NoteId>> = notes.iter().map(old_id).collect();
        let unedited = |id: NoteId| {
            old_ids[id].filter(|&old| Arc::ptr_eq(&self.notes[old], &notes[id])).and_then(|old| self.targets[old].get())
        };
        if notes.len() == self.notes.len() && old_ids.iter().all(Option::is_some) {
            let targets =
                (0..notes.len()).map(|id| unedited(id).cloned().map_or_else(OnceLock::new, OnceLock::from)).collect();
            return Self {
                index: self.index,
                by_path: self.by_path.clone(),
                names: self.names.clone(),
                indexed: OnceLock::new(),
                targets,
                notes,
            };
        }
        let mut new_ids = vec![None; self.notes.len()];
        old_ids.iter().enumerate().for_each(|(id, old)| old.iter().for_each(|&old| new_ids[old] = Some(id)));
        let added: Vec<_> =
            (0..notes.len()).filter(|&id| old_ids[id].is_none()).flat_map(|id| names_of(id, &notes[id])).collect();
        let added_names: FxHashSet<u64> = added.iter().map(|name| name.0).collect();
        let renumbered = |old: &Arc<Targets>| {
            if old.notes.is_empty() {
                return Some(old.clone());
            }
            let notes = old
                .notes
                .iter()
                .map(|target| target.map_or(Some(None), |target| new_ids[target].map(Some)))
                .collect::<Option<_>>()?;
            (!old.names.iter().any(|name| added_names.contains(name)))
                .then(|| Arc::new(Targets { notes, names: old.names.clone() }))
        };
        let targets = (0..notes.len())
            .into_par_iter()
            .with_min_len(512)
            .map(|id| unedited(id).and_then(renumbered).map_or_else(OnceLock::new, OnceLock::from))
            .collect();
        let mut names: Vec<_> =
            self.names.iter().filter_map(|&(name, fit, old)| Some((name, fit, new_ids[old]?))).chain(added).collect();
        // All but the end is sorted already, which this sort makes use of.
        names.sort();
        Self::assemble(memory, notes, names, targets)
    }

    pub fn find(&self, path: &str) -> Option<NoteId> {
        let path = text::nfc(path);
        self.by_path
            .get(&text::hash(&*path))
            .copied()
            .filter(|&id| self.notes[id].path == path || text::nfc(&self.notes[id].path) == path)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = (Fit, NoteId)> {
        let name = fold(name);
        let first = self.names.partition_point(|entry| entry.0 < name);
        self.names[first..].iter().take_while(move |entry| entry.0 == name).map(|&(_, fit, id)| (fit, id))
    }

    /// The notes whose file name is `name`, up to case.
    pub fn with_file_name(&self, name: &str) -> impl Iterator<Item = NoteId> {
        let is_same = move |id: &NoteId| {
            text::nfc(paths::file_name(&self.notes[*id].path)).eq_ignore_ascii_case(&text::nfc(name))
        };
        self.named(name).filter(|(fit, _)| *fit == Fit::Stem).map(|(_, id)| id).filter(is_same)
    }

    /// The note that a wiki link to `name` leads to from `source`.
    pub fn resolve_name(&self, source: &str, name: &str) -> Option<NoteId> {
        if name.contains('/') {
            let path = format!("{}.md", name.trim_suffix(".md"));
            return self.resolve_loose_path(source, &path).or_else(|| self.named(name).next().map(|(_, id)| id));
        }
        let closeness = |&(fit, id): &(Fit, NoteId)| {
            let path = &self.notes[id].path;
            (fit, paths::stem(path) != name, paths::folder(path) != paths::folder(source))
        };
        // Owners reuse a name in folder after folder; looking at every one would be quadratic.
        let mut named = self.named(name).take(64).peekable();
        let first = named.next()?;
        Some(if named.peek().is_none() { first.1 } else { [first].into_iter().chain(named).min_by_key(closeness)?.1 })
    }

    fn resolve_path(&self, source: &str, target: &str) -> Option<NoteId> {
        let is_plain = !source.contains('/') && !target.contains('/');
        let path = if is_plain { Cow::from(target) } else { paths::join(source, target)?.into() };
        let same_but_for_case = || {
            self.with_file_name(paths::file_name(&path))
                .take(64)
                .find(|&id| self.notes[id].path.eq_ignore_ascii_case(&path))
        };
        self.find(&path).or_else(same_but_for_case)
    }

    /// Outside a Markdown link, a path may also start at the directory, or name the directory.
    fn resolve_loose_path(&self, source: &str, target: &str) -> Option<NoteId> {
        let within_memory = || self.find(target.rsplit_once("memory/")?.1);
        if !links::is_relative(target) {
            return within_memory();
        }
        self.resolve_path(source, target).or_else(|| self.find(target)).or_else(within_memory)
    }

    fn resolve(&self, note: &Note, link: &Link) -> Option<NoteId> {
        let target = link.target(&note.text);
        match link.form {
            Form::Markdown if link.is_to_local_note(&note.text) => self.resolve_path(&note.path, &target),
            Form::Markdown => None,
            Form::Wiki => self.resolve_name(&note.path, &target),
            Form::Bare => self
                .resolve_loose_path(&note.path, &target)
                .or_else(|| self.with_file_name(&target).next().filter(|_| !target.contains('/'))),
        }
    }

    /// For each of a note's links, the note that it leads to.
    pub fn targets(&self, id: NoteId) -> &[Option<NoteId>] {
        let note = &self.notes[id];
        let resolve = || {
            let names = note.links().iter().map(|link| fold(paths::file_name(&link.target(&note.text)))).collect();
            Arc::new(Targets { notes: note.links().iter().map(|link| self.resolve(note, link)).collect(), names })
        };
        &self.targets[id].get_or_init(resolve).notes
    }

    pub fn links_to(&self, source: NoteId, target: NoteId) -> bool {
        self.targets(source).contains(&Some(target))
    }

    /// Whether the index itself links to a note.
    pub fn is_indexed(&self, id: NoteId) -> bool {
        self.indexed
            .get_or_init(|| self.index.iter().flat_map(|&index| self.targets(index)).flatten().copied().collect())
            .contains(&id)
    }

    /// Resolves every note's links at once, which is faster than one by one.
    pub fn resolve_all(&self) {
        let open: Vec<NoteId> = (0..self.notes.len()).filter(|&id| self.targets[id].get().is_none()).collect();
        open.into_par_iter().with_min_len(64).for_each(|id| _ = self.targets(id));
    }

    /// For each note, the number of links to it from other topics.
    pub fn inbound_counts(&self) -> Vec<usize> {
        self.resolve_all();
        let mut counts = vec![0; self.notes.len()];
        for source in (0..self.notes.len()).filter(|&source| !self.notes[source].is_listing()) {
            self.targets(source)
                .iter()
                .flatten()
                .filter(|&&target| target != source)
                .for_each(|&target| counts[target] += 1);
        }
        counts
    }

    /// Marks `starts` and all that can be reached from them.
    pub fn spread(&self, reached: &mut [bool], starts: impl IntoIterator<Item = NoteId>) {
        let mut queue: Vec<NoteId> = starts.into_iter().collect();
        while let Some(id) = queue.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                queue.extend(self.targets(id).iter().flatten());
            }
        }
    }

    /// The index and the sub-indexes.
    pub fn listings(&self) -> impl Iterator<Item = NoteId> {
        (0..self.notes.len()).filter(|&id| self.notes[id].is_listing())
    }
}
