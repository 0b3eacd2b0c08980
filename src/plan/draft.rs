//! The memory as the passes have left it so far, and the only ways in which they may edit it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Options;
use crate::evidence::Evidence;
use crate::host::layout::Role;
use crate::memory::graph::Graph;
use crate::memory::note::{Note, Stamp, Storage};
use crate::memory::{Memory, paths};
use crate::outcome::{Change, Finding, Level, Pass, Rule};
use crate::text::splice::{self, Splice};

pub struct Draft<'a> {
    pub original: &'a Memory,
    pub memory: Memory,
    pub options: &'a Options,
    pub evidence: &'a Evidence<'a>,
    /// The pass that is running.
    pub pass: Pass,
    pub findings: Vec<Finding>,
    changes: Vec<Change>,
    renames: BTreeMap<String, String>,
    revision: usize,
    graph: Option<Arc<Graph>>,
    /// The revision at which `graph` was built.
    graph_revision: usize,
}

impl<'a> Draft<'a> {
    pub fn new(original: &'a Memory, options: &'a Options, evidence: &'a Evidence<'a>) -> Self {
        Self {
            original,
            memory: original.clone(),
            options,
            evidence,
            pass: Pass::Dates,
            findings: Vec::new(),
            changes: Vec::new(),
            renames: BTreeMap::new(),
            revision: 0,
            graph: None,
            graph_revision: 0,
        }
    }

    pub fn finish(self) -> (Memory, Vec<Change>, BTreeMap<String, String>) {
        (self.memory, self.changes, self.renames)
    }

    /// Grows with every edit.
    pub fn revision(&self) -> usize {
        self.revision
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn graph(&mut self) -> Arc<Graph> {
        let graph = match self.graph.take() {
            Some(graph) if self.graph_revision == self.revision => graph,
            Some(graph) => Arc::new(graph.updated(&self.memory)),
            None => Arc::new(Graph::new(&self.memory)),
        };
        self.graph_revision = self.revision;
        self.graph.insert(graph).clone()
    }

    pub fn note(&self, path: &str) -> Option<Arc<Note>> {
        self.memory.notes.get(path).cloned()
    }

    /// The index, if a pass may edit it.
    pub fn editable_index(&self) -> Option<Arc<Note>> {
        self.memory.index().filter(|index| index.is_editable()).cloned()
    }

    /// Whether the user has left this change to dream.
    pub fn accepts(&self, change: &Change) -> bool {
        let Options { declined, accepted, levels, .. } = self.options;
        !declined.contains(&change.id)
            && accepted.as_ref().is_none_or(|ids| ids.contains(&change.id))
            && levels.of(change.rule) != Level::Off
    }

    pub fn record(&mut self, change: Change) {
        self.changes.push(Change { pass: self.pass, ..change });
    }

    /// Whether text of `source` may go to the file at `destination`. Reports it if not.
    pub fn may_move(&mut self, source: &Note, destination: &str) -> bool {
        // A new file takes its mode from the text that fills it.
        let is_owner_only = self.memory.notes.get(destination).map_or(source.stamp, |note| note.stamp).is_owner_only();
        let allowed = is_owner_only || !self.is_private(source) || self.evidence.is_ignored(destination);
        let message = || {
            format!("is private, so none of it was moved to {destination}, which is neither git-ignored nor owner-only")
        };
        if !allowed
            && !self.findings.last().is_some_and(|last| last.rule == Rule::Blocked && last.files[0] == source.path)
        {
            self.findings.push(Finding::new(Rule::Blocked, &source.path, message()));
        }
        allowed
    }

    pub fn is_private(&self, note: &Note) -> bool {
        note.stamp.is_owner_only() || self.evidence.is_ignored(&note.path)
    }

    /// `path`, or the first numbered form of it that no file has, in any case.
    pub fn free_path(&self, path: &str) -> String {
        let is_free = |path: &String| {
            !self.memory.notes.contains_key(path.as_str())
                && !self.memory.unread.contains(path)
                && !self.original.notes.contains_key(path.as_str())
        };
        paths::numbered(path).find(is_free).unwrap_or_default()
    }

    pub fn put(&mut self, note: Note) {
        self.revision += 1;
        self.memory.notes.insert(Arc::from(note.path.as_str()), Arc::new(note));
    }

    /// `splices` are positions in `note`, which must be the current version.
    pub fn splice(&mut self, note: &Note, splices: Vec<Splice>) {
        if !splices.is_empty() {
            self.put(note.spliced(splices));
        }
    }

    /// A new file for text from `source`, whose age, mode and line ends it takes.
    pub fn create(&mut self, path: &str, text: &str, source: &Note) {
        let text = splice::with_line_ending(text, splice::line_ending(&source.text));
        let stamp = Stamp { mode: source.stamp.mode & 0o666 | 0o600, ..source.stamp };
        self.put(Note::new(path.to_owned(), text, self.role(path), stamp, Storage::default()));
    }

    /// Adds lines to the end of `path`, creating it if need be.
    pub fn append(&mut self, path: &str, lines: &str, source: &Note) {
        match self.note(path) {
            Some(note) => self.splice(&note, vec![Splice::insert(note.text.len(), lines)]),
            None => self.create(path, lines, source),
        }
    }

    /// Moves a note, byte for byte.
    pub fn rename(&mut self, from: &str, to: &str) {
        if let Some(note) = self.memory.notes.remove(from) {
            let origin = self.renames.remove(from).unwrap_or_else(|| from.to_owned());
            self.renames.insert(to.to_owned(), origin);
            self.put(Note::new(to.to_owned(), note.text.clone(), self.role(to), note.stamp, note.storage));
        }
    }

    fn role(&self, path: &str) -> Role {
        if path == self.memory.index_path { Role::Index } else { self.memory.layout.role(path) }
    }
}
