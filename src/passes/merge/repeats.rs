//! What one note says twice: a section, a bullet under one heading, or a tag.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::host::layout::{IndexStyle, Layout, Role};
use crate::lexicon::index::shows;
use crate::markdown;
use crate::markdown::outline::{Block, Kind};
use crate::memory::note::Note;
use crate::memory::{Memory, tags};
use crate::outcome::{Change, Rule};
use crate::plan::draft::Draft;
use crate::plan::memo::{Finds, Memo};
use crate::text::splice::{Splice, remove_lines};
use crate::text::{self, clip};

/// A shorter bullet, such as "- ok", may well be meant twice.
const SHORTEST_BULLET: usize = 14;

#[derive(Default)]
pub struct Repeats(Memo<Vec<Range<usize>>>);

impl Repeats {
    /// The notes that repeat themselves, and where.
    pub fn find(&mut self, memory: &Memory) -> Vec<Finds<Range<usize>>> {
        // A profile is left alone until it is too long.
        let covers_index = memory.layout.describe().style != IndexStyle::Profile;
        let is_covered = |note: &&Arc<Note>| note.role == Role::Topic || (note.role == Role::Index && covers_index);
        let notes: Vec<&Arc<Note>> = memory.live().filter(|note| note.is_editable()).filter(is_covered).collect();
        self.0.finds(&notes, find)
    }

    pub fn run(&mut self, draft: &mut Draft) {
        let layout = draft.memory.layout;
        for (note, repeated) in self.find(&draft.memory) {
            collapse(draft, &note, &repeated);
        }
        if layout == Layout::Vault {
            let logs: Vec<Arc<Note>> =
                draft.memory.live().filter(|note| note.role == Role::Log && note.is_editable()).cloned().collect();
            logs.iter().for_each(|log| drop_repeated_tags(draft, log));
        }
    }
}

/// Removes the `repeated` lines of `note`.
pub fn collapse(draft: &mut Draft, note: &Note, repeated: &[Range<usize>]) {
    let mut removed = Vec::new();
    for range in repeated {
        let source = &note.text[range.clone()];
        let what = if source.starts_with('#') { "section" } else { "line" };
        let message = format!(
            "the {what} \"{}\" stood twice",
            clip(&markdown::plain(markdown::strip_marker(source.lines().next().unwrap_or(source))), 50)
        );
        let change = Change::new(Rule::Repeat, &note.path, source, message).replacing(note, range, "");
        if draft.accepts(&change) {
            draft.record(change);
            removed.push(range.clone());
        }
    }
    draft.splice(note, remove_lines(&note.text, &removed));
}

fn key(source: &str) -> u64 {
    source.split_whitespace().fold(0, |hash, word| text::hash((hash, word)))
}

/// The later copies, sorted and disjoint.
pub fn find(note: &Note) -> Vec<Range<usize>> {
    let mut openers: Vec<u64> = text::lines(note.body())
        .filter(|(_, line)| line.starts_with(['#', '-', '*', '+']))
        .map(|(_, line)| text::hash(line.trim_end()))
        .collect();
    openers.sort_unstable();
    if openers.windows(2).all(|pair| pair[0] != pair[1]) {
        return Vec::new();
    }
    let outline = note.outline();
    // A step may well come twice.
    let is_procedure =
        |block: &Block| shows(outline.title(&note.text, block.section), |signs| &signs.procedure_headings);
    let (mut sections, mut bullets) = (FxHashSet::default(), FxHashSet::default());
    let mut repeated: Vec<Range<usize>> = Vec::new();
    for block in &outline.blocks {
        let source = &note.text[block.range.clone()];
        let range = match block.kind {
            _ if repeated.last().is_some_and(|last| block.range.start < last.end) => continue,
            Kind::Item if source.starts_with(['-', '*', '+']) => {
                let is_repeat = source.len() >= SHORTEST_BULLET && !bullets.insert(key(source)) && !is_procedure(block);
                is_repeat.then(|| block.range.clone())
            }
            // A label between two lists makes them two.
            kind => {
                bullets = FxHashSet::default();
                let blocks = outline.subtree(block.section);
                let is_repeat = |span: &Range<usize>| {
                    !sections.insert((outline.sections[block.section].parent, key(&note.text[span.clone()])))
                };
                (kind == Kind::Heading && blocks.len() > 1).then(|| outline.span(blocks)).filter(is_repeat)
            }
        };
        repeated.extend(range.filter(|range| !note.is_kept(range)));
    }
    repeated
}

fn drop_repeated_tags(draft: &mut Draft, note: &Note) {
    let found = tags::find(note);
    let mut splices = Vec::new();
    let mut listed = FxHashSet::default();
    for (at, tag) in found.iter().enumerate() {
        // Only within one list: a tag in a sentence is one of its words.
        let gap = at.checked_sub(1).map(|previous| found[previous].end..tag.start);
        let gap = gap.filter(|gap| {
            note.text[gap.clone()]
                .chars()
                .all(|c| " 　,、".contains(c) || (tag.start < note.front.body && "-\r\n".contains(c)))
        });
        if gap.is_none() {
            listed.clear();
        }
        let name = tags::name(note, tag);
        if !listed.insert(name.clone())
            && let Some(gap) = gap.filter(|_| !note.is_kept(tag))
        {
            let change = Change::new(Rule::Repeat, &note.path, &name, format!("the tag \"{name}\" stood twice"))
                .replacing(note, tag, "");
            if draft.accepts(&change) {
                draft.record(change);
                splices.push(Splice::new(gap.start..tag.end, ""));
            }
        }
    }
    draft.splice(note, splices);
}
