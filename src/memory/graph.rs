//! Which note each link leads to.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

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
    targets: Vec<OnceLock<Arc<[Option<NoteId>]>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Stem,
    Name,
    Subject,
}

/// A hash of `name` that ignores case, Unicode form, `-`, `_` and spaces.
fn fold(name: &str) -> u64 {
    let name = text::nfc(name.strip_suffix(".md").unwrap_or(name));
    let step = |hash: u64, c: char| (hash ^ u64::from(c)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    let letters = name.chars().filter(|c| !matches!(c, '-' | '_' | ' '));
    if name.is_ascii() {
        letters.map(|c| c.to_ascii_lowercase()).fold(0, step)
    } else {
        letters.flat_map(char::to_lowercase).fold(0, step)
    }
}

impl Graph {
    pub fn new(memory: &Memory) -> Self {
        let notes: Vec<Arc<Note>> = memory.live().cloned().collect();
        let names_of = |(id, note): (NoteId, &Arc<Note>)| {
            let (stem, subject) = (fold(paths::stem(&note.path)), fold(paths::subject(&note.path)));
            let name = note.get("name").map(|name| fold(&name)).filter(|&name| name != stem);
            [
                Some((stem, Fit::Stem, id)),
                name.map(|name| (name, Fit::Name, id)),
                (subject != stem).then_some((subject, Fit::Subject, id)),
            ]
            .into_iter()
            .flatten()
        };
        let mut names: Vec<_> = notes.par_iter().enumerate().flat_map_iter(names_of).collect();
        names.par_sort_unstable();
        Self {
            index: notes.iter().position(|note| note.path == memory.index_path),
            by_path: Arc::new(
                notes.iter().enumerate().map(|(id, note)| (text::hash(&*text::nfc(&note.path)), id)).collect(),
            ),
            targets: notes.iter().map(|_| OnceLock::new()).collect(),
            names: names.into(),
            notes,
        }
    }

    /// The graph of `memory`, a later version of this one's. Only edits leave the other notes' links as they were.
    pub fn updated(&self, memory: &Memory) -> Self {
        let notes: Vec<Arc<Note>> = memory.live().cloned().collect();
        let has_same_names = |(old, new): (&Arc<Note>, &Arc<Note>)| {
            Arc::ptr_eq(old, new) || (old.path == new.path && old.get("name") == new.get("name"))
        };
        if notes.len() != self.notes.len() || !self.notes.iter().zip(&notes).all(has_same_names) {
            return Self::new(memory);
        }
        let kept = |id: NoteId| {
            if Arc::ptr_eq(&self.notes[id], &notes[id]) { self.targets[id].clone() } else { OnceLock::new() }
        };
        Self {
            index: self.index,
            by_path: self.by_path.clone(),
            names: self.names.clone(),
            targets: (0..notes.len()).map(kept).collect(),
            notes,
        }
    }

    pub fn find(&self, path: &str) -> Option<NoteId> {
        let path = text::nfc(path);
        self.by_path.get(&text::hash(&*path)).copied().filter(|&id| text::nfc(&self.notes[id].path) == path)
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

    /// Whether a wiki link to `name` would lead anywhere.
    pub fn knows(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// The note that a wiki link to `name` leads to from `source`.
    pub fn resolve_name(&self, source: &str, name: &str) -> Option<NoteId> {
        if name.contains('/') {
            let path = format!("{}.md", name.strip_suffix(".md").unwrap_or(name));
            return self.resolve_loose_path(source, &path).or_else(|| self.named(name).next().map(|(_, id)| id));
        }
        let closeness = |&(fit, id): &(Fit, NoteId)| {
            let path = &self.notes[id].path;
            (fit, paths::stem(path) != name, paths::folder(path) != paths::folder(source))
        };
        // Owners reuse a name in folder after folder; looking at every one would be quadratic.
        self.named(name).take(64).min_by_key(closeness).map(|(_, id)| id)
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
        self.targets[id].get_or_init(|| note.links().iter().map(|link| self.resolve(note, link)).collect())
    }

    pub fn links_to(&self, source: NoteId, target: NoteId) -> bool {
        self.targets(source).contains(&Some(target))
    }

    /// Resolves every note's links at once, which is faster than one by one.
    pub fn resolve_all(&self) {
        (0..self.notes.len()).into_par_iter().for_each(|id| _ = self.targets(id));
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
