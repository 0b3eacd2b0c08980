//! A memory directory as it was read: its notes, and the links between them.

pub mod entries;
pub mod graph;
pub mod kind;
mod list;
pub mod note;
pub mod paths;
pub mod read;
pub mod tags;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use self::graph::{Graph, NoteId};
use self::note::Note;
use crate::host::budget::Budget;
use crate::host::layout::{Layout, Role};
use crate::outcome::Finding;
use crate::text;

#[derive(Clone, Debug)]
pub struct Memory {
    pub root: PathBuf,
    pub layout: Layout,
    pub budget: Budget,
    /// The index as it is spelt on disk, or as it would be created.
    pub index_path: String,
    /// Live notes, and as much of the archive as was asked for.
    pub notes: BTreeMap<Arc<str>, Arc<Note>>,
    /// Files and folders that exist but were not read.
    pub unread: BTreeSet<String>,
    /// What was wrong with files as they were read.
    pub problems: Vec<Finding>,
}

impl Memory {
    pub fn live(&self) -> impl Iterator<Item = &Arc<Note>> {
        self.notes.values().filter(|note| note.role != Role::Archived)
    }

    pub fn index(&self) -> Option<&Arc<Note>> {
        self.notes.get(self.index_path.as_str())
    }

    /// Whether there is a file at `path`, or may be: in a folder that was not read.
    pub fn may_exist(&self, path: &str) -> bool {
        let mut ancestry = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        self.notes.contains_key(path) || ancestry.any(|path| self.unread.contains(path))
    }

    /// The topics that cannot be reached from what the host sends of the index.
    pub fn orphans(&self, graph: &Graph) -> Vec<NoteId> {
        let reached = self.reached(graph);
        (0..reached.len()).filter(|&id| !reached[id] && graph.notes[id].role == Role::Topic).collect()
    }

    /// For each note, whether a chain of links leads to it from the index.
    pub fn reached(&self, graph: &Graph) -> Vec<bool> {
        let mut reached = vec![false; graph.notes.len()];
        if let Some(id) = graph.index {
            let index = &graph.notes[id];
            let hidden = self.budget.hidden(&index.text);
            let links = index.links().iter().zip(graph.targets(id));
            reached[id] = true;
            let named: Vec<NoteId> = links
                .filter(|(link, _)| !text::overlaps(&hidden, &link.range))
                .filter_map(|(_, target)| *target)
                .collect();
            let mut at_first_step = reached.clone();
            named.iter().for_each(|&id| at_first_step[id] = true);
            // An index that names every note spares reading the links of any.
            if at_first_step.iter().all(|&is_reached| is_reached) {
                return at_first_step;
            }
            graph.resolve_all();
            graph.spread(&mut reached, named);
        }
        reached
    }

    /// The path within the directory of a Markdown link whose file is certainly not there.
    pub fn missing_target(&self, graph: &Graph, id: NoteId, link: usize) -> Option<String> {
        let note = &graph.notes[id];
        let (target, link) = (graph.targets(id)[link], &note.links()[link]);
        if target.is_some()
            || !link.is_to_local_note(&note.text)
            || note.in_code(&(link.target.start..link.target.start + 1))
        {
            return None;
        }
        paths::join(&note.path, &link.target(&note.text)).filter(|path| !self.may_exist(path))
    }
}

#[cfg(test)]
impl Memory {
    /// A Claude Code directory that is on no disk.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let layout = Layout::Claude;
        let note = |&(path, text): &(&str, &str)| {
            let role = if path == "MEMORY.md" { Role::Index } else { layout.role(path) };
            let stamp = note::Stamp {
                mtime: std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_772_712_000),
                mode: 0o644,
            };
            (
                Arc::from(path),
                Arc::new(Note::new(path.to_owned(), text.to_owned(), role, stamp, note::Storage::default())),
            )
        };
        let (root, index_path, budget) = ("/nowhere".into(), "MEMORY.md".to_owned(), layout.describe().budget);
        Self {
            root,
            layout,
            budget,
            index_path,
            notes: files.iter().map(note).collect(),
            unread: [].into(),
            problems: Vec::new(),
        }
    }
}
