//! The index as one compaction step sees it: its pointers, what they cost and how much must go.

use std::ops::{Add, Range};
use std::sync::{Arc, OnceLock};

use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::{hooks, pack};
use crate::host::budget::{Limits, Size};
use crate::lexicon::Language;
use crate::lexicon::index::{self, Labels};
use crate::markdown::references::anchor;
use crate::memory::entries::{Entry, PACK_SEPARATOR, Shape};
use crate::memory::graph::{Graph, NoteId};
use crate::memory::kind::Made;
use crate::memory::note::Note;
use crate::plan::draft::Draft;
use crate::text::words::essence;
use crate::{markdown, text};

/// What the later steps can still save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    AsItIs,
    /// With every hook cut as short as it may be.
    Shortened,
    /// Also with every standing rule down to its file name.
    Stripped,
}

pub struct View {
    pub graph: Arc<Graph>,
    pub index: Arc<Note>,
    pub labels: &'static Labels,
    pub target: Limits,
    id: NoteId,
    size: Size,
    /// For each outlook, once asked for.
    sizes: [OnceLock<Size>; 3],
    anchors: OnceLock<Vec<String>>,
}

impl View {
    pub fn of(draft: &mut Draft) -> Option<Self> {
        let (index, graph, budget) = (draft.editable_index()?, draft.graph(), draft.memory.budget);
        let labels = index::labels(Language::of(index.body()));
        Some(Self {
            id: graph.index?,
            size: budget.size(&index.text),
            target: budget.target(),
            graph,
            index,
            labels,
            sizes: Default::default(),
            anchors: OnceLock::new(),
        })
    }

    pub fn fits(&self, size: Size) -> bool {
        self.target.admit(size)
    }

    pub fn size(&self, outlook: Outlook) -> Size {
        if outlook == Outlook::AsItIs {
            self.size
        } else {
            *self.sizes[outlook as usize].get_or_init(|| self.project(outlook))
        }
    }

    fn project(&self, outlook: Outlook) -> Size {
        let pointers: Vec<&Entry> = self.pointers().collect();
        let total = |outlook| {
            pointers.par_iter().with_min_len(32).map(|entry| self.cost(entry, outlook)).reduce(Size::default, Size::add)
        };
        let (now, then) = (total(Outlook::AsItIs), total(outlook));
        let gathered = (0..self.index.outline().sections.len())
            .filter(|&section| outlook == Outlook::Stripped && self.holds_only_standing(section));
        let now = gathered.fold(now, |now, section| now + self.heading_cost(section));
        self.size + then - now + if then == now { Size::default() } else { super::shelf::details_cost(self) }
    }

    /// Whether a section is nothing but a heading over standing rules, and not the one that gathers them.
    pub fn holds_only_standing(&self, section: usize) -> bool {
        let (outline, entries) = (self.index.outline(), self.index.entries());
        let body = outline.body(section);
        let within = &entries[entries.partition_point(|entry| entry.block < body.start)
            ..entries.partition_point(|entry| entry.block < body.end)];
        let is_standing = |entry: &Entry| {
            entry.is_pointer
                && entry.shape != Shape::Nested
                && self.note_of(entry).is_some_and(|note| note.is_standing())
        };
        let is_leaf = !outline.is_top(section)
            && outline.subtree(section).end == body.end
            && self.title(section) != self.labels.feedback;
        is_leaf
            && !body.is_empty()
            && within.chunk_by(|a, b| a.block == b.block).count() == body.len()
            && within.iter().all(is_standing)
            && !self.is_anchored(section)
            && !self.index.is_kept(&outline.span(outline.subtree(section)))
    }

    /// Whether a link jumps to a section's heading, which must then stay.
    pub fn is_anchored(&self, section: usize) -> bool {
        let anchors = self.anchors.get_or_init(|| {
            self.graph.resolve_all();
            let anchors_in = |(id, note): (NoteId, &Arc<Note>)| {
                let links = note.links().iter().zip(self.graph.targets(id));
                let to_index = links
                    .filter(|(link, target)| **target == Some(self.id) || (id == self.id && link.target.is_empty()));
                to_index
                    .filter_map(|(link, _)| anchor(&note.text, link.target.end))
                    .map(|anchor| essence(&percent_decode_str(anchor).decode_utf8_lossy()))
                    .collect::<Vec<_>>()
            };
            self.graph.notes.iter().enumerate().flat_map(anchors_in).collect()
        });
        !anchors.is_empty() && anchors.contains(&essence(self.title(section)))
    }

    /// A heading with the blank lines around it.
    pub fn heading_cost(&self, section: usize) -> Size {
        let outline = self.index.outline();
        let heading = outline.sections[section].blocks.start;
        let end = outline.blocks.get(heading + 1).map_or(self.index.text.len(), |next| next.range.start);
        self.size_of(&(heading.checked_sub(1).map_or(0, |previous| outline.blocks[previous].range.end)..end))
    }

    pub fn size_of(&self, range: &Range<usize>) -> Size {
        Size::of(&self.index.text[range.clone()])
    }

    pub fn cost(&self, entry: &Entry, outlook: Outlook) -> Size {
        let packed = |link: &str| Size {
            lines: usize::from(entry.links.start.is_multiple_of(pack::LINKS_PER_LINE)),
            ..Size::of(link) + Size::of(PACK_SEPARATOR)
        };
        match self.note_of(entry) {
            Some(note) if outlook == Outlook::Stripped && note.is_standing() => packed(&note.path),
            _ if entry.shape == Shape::Packed => packed(&self.index.text[entry.range.clone()]),
            _ if outlook == Outlook::AsItIs => self.size_of(&entry.range),
            _ => hooks::shortened(&self.index, entry, hooks::SHORTEST)
                .map_or_else(|| self.size_of(&entry.range), |line| Size::of(&line)),
        }
    }

    /// The pointers that a step may change. Those to dream's own lists stay as they are.
    pub fn pointers(&self) -> impl Iterator<Item = &Entry> {
        let is_to_list = |entry: &Entry| {
            self.note_of(entry).is_some_and(|note| matches!(note.made, Some(Made::SubIndex | Made::Digest)))
        };
        self.index.entries().iter().filter(move |entry| {
            entry.is_pointer && entry.shape != Shape::Nested && !is_to_list(entry) && !self.index.is_kept(&entry.range)
        })
    }

    pub fn targets(&self) -> &[Option<NoteId>] {
        self.graph.targets(self.id)
    }

    pub fn id_of(&self, entry: &Entry) -> Option<NoteId> {
        self.targets()[entry.links.start]
    }

    pub fn note_of(&self, entry: &Entry) -> Option<&Arc<Note>> {
        self.id_of(entry).map(|id| &self.graph.notes[id])
    }

    pub fn pointer_to(&self, path: &str) -> Option<&Entry> {
        let id = self.graph.find(path)?;
        self.index.entries().iter().find(|entry| entry.is_pointer && self.id_of(entry) == Some(id))
    }

    pub fn section_of(&self, entry: &Entry) -> usize {
        self.index.outline().blocks[entry.block].section
    }

    /// A section's title, or nothing at the top of the index.
    pub fn title(&self, section: usize) -> &str {
        if self.index.outline().is_top(section) { "" } else { self.index.outline().title(&self.index.text, section) }
    }

    /// What to call an entry in a message.
    pub fn name(&self, entry: &Entry) -> String {
        text::clip(&markdown::plain(&self.index.text[self.index.links()[entry.links.start].title.clone()]), 50)
    }

    /// The length, in units, of a hook that dream writes.
    pub fn hook_room(&self) -> usize {
        self.target
            .chars
            .or(self.target.bytes.map(|bytes| bytes / 2))
            .map_or(usize::MAX, |room| room / 40)
            .clamp(60, 260)
    }
}
