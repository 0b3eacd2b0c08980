//! Standing rules stay in view when there is no room for their hooks: several links to a line.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::rank::{Tier, ranked};
use super::view::{Outlook, View};
use super::{place, pointer, shelf};
use crate::host::budget::Size;
use crate::markdown;
use crate::markdown::links::{self, Form};
use crate::markdown::outline::Kind;
use crate::memory::entries::{self, Entry, PACK_SEPARATOR, Shape};
use crate::memory::note::Note;
use crate::memory::paths;
use crate::outcome::{Change, Excerpt, Rule};
use crate::plan::draft::Draft;
use crate::text::splice::{Splice, remove_lines};

pub const LINKS_PER_LINE: usize = 5;

fn packed_lines(links: &[impl AsRef<str>]) -> String {
    // A link alone on a line would no longer be read as packed.
    let lines = links.len().div_ceil(LINKS_PER_LINE);
    let line = |at: usize| {
        links[at * links.len() / lines..(at + 1) * links.len() / lines]
            .iter()
            .map(AsRef::as_ref)
            .collect::<Vec<_>>()
            .join(PACK_SEPARATOR)
    };
    (0..lines).map(|at| format!("- {}\n", line(at))).collect()
}

fn link_of<'a>(view: &'a View, entry: &Entry) -> &'a str {
    &view.index.text[view.index.links()[entry.links.start].range.clone()]
}

fn change(view: &View, entry: &Entry, what: &str) -> Change {
    let message = format!("\"{}\" packed: {what}", view.name(entry));
    Change::new(Rule::Pack, &view.index.path, &format!("{what}{}", &view.index.text[entry.range.clone()]), message)
}

fn standing<'a>(draft: &Draft, view: &'a View) -> Vec<&'a Entry> {
    let mut entries = ranked(draft, view, Tier::Standing);
    entries.retain(|entry| !link_of(view, entry).contains('\n'));
    entries
}

/// Packs links within their own sections.
pub fn pack(draft: &mut Draft, view: &View, outlook: Outlook) {
    const WHAT: &str = "only its link stays";
    let mut size = view.size(outlook) + shelf::details_cost(view);
    let mut sections: BTreeMap<usize, Vec<&Entry>> = BTreeMap::new();
    for entry in standing(draft, view).into_iter().filter(|entry| entry.shape == Shape::Block) {
        if !view.fits(size) && draft.accepts(&change(view, entry, WHAT)) {
            let packed = sections.entry(view.section_of(entry)).or_default();
            let lines = usize::from(packed.len().is_multiple_of(LINKS_PER_LINE));
            size = size + Size { lines, ..Size::of(link_of(view, entry)) + Size::of(PACK_SEPARATOR) }
                - view.cost(entry, outlook);
            packed.push(entry);
        }
    }
    // One link with no other to share a line with gains only if it has a hook to lose.
    sections.retain(|_, packed| packed.len() > 1 || !packed[0].hook(&view.index).is_empty());
    let says_more = |entry: &Entry| entry.as_lines(&view.index) != format!("- {}\n", link_of(view, entry));
    let Some(trimmed) = take_out(draft, view, &mut sections, WHAT, says_more) else { return };
    let last = trimmed.outline().sections.len() - 1;
    let lines_for = |(section, packed): (&usize, &Vec<&Entry>)| {
        place::in_section(&trimmed, last.min(*section), &lines_of(view, packed))
    };
    draft.put(repacked(trimmed.spliced(sections.iter().map(lines_for).collect())));
}

/// Packs links from many small sections under one heading, where the headings are what fills the index.
pub fn gather(draft: &mut Draft, view: &View) {
    const WHAT: &str = "its link joins the other standing rules";
    let mut sections: BTreeMap<usize, Vec<&Entry>> = BTreeMap::new();
    standing(draft, view).into_iter().for_each(|entry| sections.entry(view.section_of(entry)).or_default().push(entry));
    let mut size = view.size(Outlook::AsItIs) + shelf::details_cost(view) + Size::of("\n## \n\n");
    sections.retain(|&section, entries| {
        let is_taken = !view.fits(size)
            && view.holds_only_standing(section)
            && entries.iter().all(|entry| draft.accepts(&change(view, entry, WHAT)));
        size = if is_taken { size - view.heading_cost(section) } else { size };
        is_taken
    });
    let Some(trimmed) = take_out(draft, view, &mut sections, WHAT, |_| true) else { return };
    let trimmed = place::without_empty_headings(trimmed, |section| sections.contains_key(&section));
    let lines = lines_of(view, &sections.into_values().flatten().collect::<Vec<_>>());
    draft.put(repacked(trimmed.spliced(vec![place::under(&trimmed, &view.labels.feedback, &lines)])));
}

fn lines_of(view: &View, entries: &[&Entry]) -> String {
    packed_lines(&entries.iter().map(|entry| link_of(view, entry)).collect::<Vec<_>>())
}

/// The index without the entries of `sections`. Those that `need_keeping` are kept in full.
fn take_out(
    draft: &mut Draft,
    view: &View,
    sections: &mut BTreeMap<usize, Vec<&Entry>>,
    what: &str,
    need_keeping: impl Fn(&Entry) -> bool,
) -> Option<Note> {
    if sections.is_empty() || !shelf::may_keep_details(draft, view) {
        return None;
    }
    sections.values_mut().for_each(|entries| entries.sort_by_key(|entry| entry.range.start));
    let leaving: Vec<&Entry> = sections.values().flatten().copied().collect();
    leaving.iter().for_each(|entry| {
        draft.record(change(view, entry, what).replacing(&view.index, &entry.range, link_of(view, entry)))
    });
    let kept = leaving.iter().filter(|entry| need_keeping(entry)).map(|entry| shelf::Item::of(view, entry));
    let mut splices = Vec::from_iter(shelf::keep_details(draft, view, kept.collect()));
    splices.extend(entries::removal(&view.index, &leaving));
    Some(view.index.spliced(splices))
}

/// `note` with the packed links of each section on as few lines as hold them.
pub fn repacked(note: Note) -> Note {
    let outline = note.outline();
    let is_lone_link = |entry: &Entry| {
        outline.blocks[entry.block].kind == Kind::Item
            && entry.as_lines(&note) == format!("- {}\n", &note.text[note.links()[entry.links.start].range.clone()])
    };
    let (mut splices, mut removed) = (Vec::new(), Vec::new());
    for section in note.entries().chunk_by(|a, b| outline.blocks[a.block].section == outline.blocks[b.block].section) {
        // A lone link counts only right after a packed line, where `pack` leaves one.
        let follows_packed = |at: usize| {
            at > 0 && section[at - 1].shape == Shape::Packed && section[at - 1].block + 1 == section[at].block
        };
        let is_packed = |&at: &usize| {
            (section[at].shape == Shape::Packed || (follows_packed(at) && is_lone_link(&section[at])))
                && !note.is_kept(&section[at].range)
        };
        let packed: Vec<&Entry> = (0..section.len()).filter(is_packed).map(|at| &section[at]).collect();
        let mut blocks: Vec<usize> = packed.iter().map(|entry| entry.block).collect();
        blocks.dedup();
        if let Some((last, others)) =
            blocks.split_last().filter(|_| blocks.len() > packed.len().div_ceil(LINKS_PER_LINE))
        {
            let links: Vec<&str> =
                packed.iter().map(|entry| &note.text[note.links()[entry.links.start].range.clone()]).collect();
            splices.push(Splice::new(outline.blocks[*last].range.clone(), packed_lines(&links)));
            removed.extend(others.iter().map(|&block| outline.blocks[block].range.clone()));
        }
    }
    splices.extend(remove_lines(&note.text, &removed));
    note.into_spliced(splices)
}

/// Packed links lose their titles, and stay as file names.
pub fn strip_titles(draft: &mut Draft, view: &View) {
    let index = &view.index;
    let mut size = view.size(Outlook::AsItIs) + shelf::details_cost(view);
    // Titles cost no lines.
    size.lines = 0;
    if !shelf::may_keep_details(draft, view) {
        return;
    }
    let mut stripped: Vec<(&Entry, &str)> = Vec::new();
    for entry in ranked(draft, view, Tier::Standing)
        .into_iter()
        .filter(|entry| entry.shape == Shape::Packed && index.links()[entry.links.start].form == Form::Markdown)
    {
        let Some(path) = view
            .note_of(entry)
            .map(|note| note.path.as_str())
            .filter(|path| links::can_be_bare(path) && !view.fits(size))
        else {
            continue;
        };
        let change = change(view, entry, "only its file name stays");
        if draft.accepts(&change) {
            draft.record(change.replacing(index, &entry.range, path));
            size = size + Size::of(path) - view.size_of(&entry.range);
            stripped.push((entry, path));
        }
    }
    stripped.sort_by_key(|(entry, _)| entry.range.start);
    let mut splices: Vec<Splice> =
        stripped.iter().map(|(entry, path)| Splice::new(entry.range.clone(), *path)).collect();
    splices.extend(shelf::keep_details(
        draft,
        view,
        stripped.iter().map(|(entry, _)| shelf::Item::of(view, entry)).collect(),
    ));
    draft.splice(index, splices);
}

/// Names again the standing rules that the index named only within text that has just left it.
pub fn keep_standing_in_view(draft: &mut Draft, before: &View) {
    let Some(view) = View::of(draft) else { return };
    let mut named: FxHashSet<&str> =
        view.targets().iter().flatten().map(|&id| view.graph.notes[id].path.as_str()).collect();
    let mut lost = Vec::new();
    for note in before
        .targets()
        .iter()
        .flatten()
        .map(|&id| &before.graph.notes[id])
        .filter(|note| note.is_standing() && named.insert(&note.path))
    {
        let title = if draft.is_private(note) {
            markdown::plain(paths::stem(&note.path))
        } else {
            pointer::title_of(draft, note)
        };
        let link = links::to_markdown(&title, &note.path);
        let message = format!("{} is a standing rule, so the index goes on naming it", note.path);
        let mut change = Change::new(Rule::AddPointer, &view.index.path, &note.path, message).and_file(&note.path);
        if draft.accepts(&change) {
            change.excerpts.push(Excerpt::added(&view.index.path, &link));
            draft.record(change);
            lost.push(link);
        }
    }
    if !lost.is_empty() {
        draft.put(repacked(view.index.spliced(vec![place::apart(
            &view.index,
            &view.labels.feedback,
            &packed_lines(&lost),
        )])));
    }
}
