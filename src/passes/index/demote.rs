//! Step 3: the least valuable pointers move to sub-indexes, each behind one line that names its subjects.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pointer::{self, Upkeep};
use super::rank::{Tier, is_passing, ranked};
use super::view::{Outlook, View};
use super::{pack, place, shelf, subjects};
use crate::host::budget::Size;
use crate::host::layout::IndexStyle;
use crate::lexicon::index::shows;
use crate::lexicon::stale::Says;
use crate::markdown::outline::Kind as BlockKind;
use crate::memory::entries::{self, Entry};
use crate::memory::kind::Kind;
use crate::memory::paths;
use crate::outcome::{Change, Rule};
use crate::passes::stale::declaration::mentions;
use crate::plan::draft::Draft;
use crate::text::splice::remove_lines;

/// A section with this many pointers gets a sub-index of its own…
const BIG_SECTION: usize = 8;
/// …as long as there are fewer sub-indexes than this.
const MOST_SHELVES: usize = 12;

/// A sub-index, and the entries on their way to it.
struct Shelf<'a> {
    title: String,
    /// The section whose overflow it holds, if it is not a kind's.
    section: Option<usize>,
    entries: Vec<&'a Entry>,
}

type Shelves<'a> = BTreeMap<String, Shelf<'a>>;

pub fn demote(draft: &mut Draft, view: &View, tier: Tier, outlook: Outlook) {
    let outline = view.index.outline();
    let mut size = view.size(outlook);
    let candidates = ranked(draft, view, tier);
    let mut per_section: FxHashMap<usize, usize> = FxHashMap::default();
    candidates.iter().for_each(|entry| *per_section.entry(view.section_of(entry)).or_default() += 1);
    let most_shelves = view.target.lines.map_or(MOST_SHELVES, |lines| MOST_SHELVES.min(lines / MOST_SHELVES));
    let existing = view.graph.listings().count();
    let mut shelves = Shelves::new();
    let mut places: FxHashMap<(usize, Kind), String> = FxHashMap::default();
    let mut gone: FxHashMap<usize, usize> = FxHashMap::default();
    for entry in candidates {
        if view.fits(size) {
            break;
        }
        let (section, kind) = (view.section_of(entry), view.note_of(entry).map_or(Kind::Other, |note| note.kind));
        let path = places.entry((section, kind)).or_insert_with(|| {
            let has_room = per_section[&section] >= BIG_SECTION
                && existing + shelves.len() < most_shelves
                && !is_passing(view.title(section));
            let (path, shelf) = choose(draft, view, section, kind, has_room, &shelves);
            shelves.entry(path.clone()).or_insert(shelf);
            path
        });
        let Some(shelf) = shelves.get_mut(path.as_str()).filter(|_| take(draft, view, entry, Rule::Demote, path))
        else {
            continue;
        };
        if shelf.entries.is_empty() && view.pointer_to(path).is_none() {
            size = size + Size::of(&pointer::line(&shelf.title, path, &"x".repeat(view.hook_room())));
        }
        shelf.entries.push(entry);
        size = size - view.cost(entry, outlook);
        let gone = gone.entry(section).or_default();
        *gone += 1;
        if shelf.section.is_none() && !outline.is_top(section) && *gone + 1 == outline.subtree(section).len() {
            size = size - view.heading_cost(section);
        }
    }
    apply(draft, view, shelves);
}

/// The sub-index for a pointer: that of its section if there is or may be one, else that of its kind.
fn choose<'a>(
    draft: &Draft,
    view: &View,
    section: usize,
    kind: Kind,
    has_room: bool,
    shelves: &Shelves,
) -> (String, Shelf<'a>) {
    let title = pointer::quotable(draft, view.title(section), 60).filter(|title| *title != view.labels.other_notes);
    let own = title.map(|title| (shelf::path(draft, &paths::slug(&title)), title));
    match own.filter(|(path, _)| has_room || draft.note(path).is_some() || shelves.contains_key(path)) {
        Some((path, title)) => (path, Shelf { title, section: Some(section), entries: Vec::new() }),
        None => (
            shelf::path(draft, kind.name()),
            Shelf { title: view.labels.kind(kind).to_owned(), section: None, entries: Vec::new() },
        ),
    }
}

/// Records that `entry` goes to `path`, if it may.
fn take(draft: &mut Draft, view: &View, entry: &Entry, rule: Rule, path: &str) -> bool {
    let why = if rule == Rule::Finished { "is finished, and " } else { "" };
    let change = Change::new(
        rule,
        &view.index.path,
        &view.index.text[entry.range.clone()],
        format!("\"{}\" {why}moved to {path}", view.name(entry)),
    );
    let is_allowed = draft.accepts(&change) && draft.may_move(&view.index, path);
    if is_allowed {
        draft.record(change.and_file(path).replacing(&view.index, &entry.range, ""));
    }
    is_allowed
}

/// Moves the pointers to these notes out of the index, whatever its size.
pub fn shelve_finished(draft: &mut Draft, finished: &[String]) {
    if finished.is_empty() || draft.memory.layout.describe().style == IndexStyle::Profile {
        return;
    }
    let Some(view) = View::of(draft) else { return };
    let ids: BTreeSet<_> = finished.iter().filter_map(|path| view.graph.find(path)).collect();
    let path = shelf::path(draft, "finished");
    let is_finished = |entry: &&Entry| {
        let is_marked = shows(&view.index.text[entry.range.clone()], |signs| &signs.priority_marks);
        let is_open = mentions(&draft.options.lexicon, entry.hook(&view.index), Says::StillOpen);
        !is_marked && !is_open && view.targets()[entry.links.clone()].iter().flatten().all(|id| ids.contains(id))
    };
    let mut entries: Vec<&Entry> = view
        .pointers()
        .filter(|entry| view.id_of(entry).is_some_and(|id| ids.contains(&id)))
        .filter(is_finished)
        .collect();
    entries.retain(|entry| take(draft, &view, entry, Rule::Finished, &path));
    apply(draft, &view, [(path, Shelf { title: view.labels.finished.clone(), section: None, entries })].into());
    super::definitions::follow(draft, &view);
}

fn apply(draft: &mut Draft, view: &View, mut shelves: Shelves) {
    shelves.retain(|_, shelf| !shelf.entries.is_empty());
    if shelves.is_empty() {
        return;
    }
    let (index, outline) = (&view.index, view.index.outline());
    let mut splices = Vec::new();
    let mut new_pointers: BTreeMap<Option<usize>, String> = BTreeMap::new();
    for (path, shelf) in &mut shelves {
        shelf.entries.sort_by_key(|entry| entry.range.start);
        shelf::deposit(
            draft,
            view,
            path,
            &shelf.title,
            &shelf.entries.iter().map(|entry| shelf::Item::of(view, entry)).collect::<Vec<_>>(),
        );
    }
    let hook = |(path, shelf): (&String, &Shelf)| {
        subjects::hook(draft, view.labels, &draft.memory.notes[path.as_str()], &shelf.title, view.hook_room())
    };
    for ((path, shelf), hook) in shelves.iter().zip(shelves.par_iter().map(hook).collect::<Vec<_>>()) {
        let title = if shelf.title == view.labels.finished {
            shelf.title.clone()
        } else {
            view.labels.more.replace("{title}", &shelf.title)
        };
        match pointer::upkeep(draft, view, path, &title, &hook) {
            Upkeep::Add(line) => *new_pointers.entry(shelf.section).or_default() += &line,
            Upkeep::Refresh(splice) => splices.push(splice),
            Upkeep::Nothing => {}
        }
    }
    let mut leaving: Vec<&Entry> = shelves.values().flat_map(|shelf| shelf.entries.iter().copied()).collect();
    leaving.sort_by_key(|entry| entry.range.start);
    splices.extend(entries::removal(index, &leaving));
    let mut note = index.spliced(splices);
    // Entries are not headings, so every section still has its number.
    let last = note.outline().sections.len() - 1;
    let placed = |(section, lines): (&Option<usize>, &String)| {
        section.map_or_else(
            || place::apart(&note, &view.labels.other_notes, lines),
            |section| place::in_section(&note, last.min(section), lines),
        )
    };
    note = note.spliced(new_pointers.iter().rev().map(placed).collect());
    // Table heads and headings that have lost all their entries went along with them.
    let heads: FxHashSet<&str> = leaving
        .iter()
        .filter_map(|entry| outline.table_head(entry.block))
        .map(|head| &index.text[outline.blocks[head].range.clone()])
        .collect();
    let blocks = &note.outline().blocks;
    let is_bare_head = |&at: &usize| {
        heads.contains(&note.text[blocks[at].range.clone()])
            && blocks.get(at + 1).is_none_or(|next| next.kind != BlockKind::Row)
    };
    let bare_heads: Vec<_> = (0..blocks.len()).filter(is_bare_head).map(|at| blocks[at].range.clone()).collect();
    let splices = remove_lines(&note.text, &bare_heads);
    let drained: BTreeSet<usize> = leaving.iter().map(|entry| view.section_of(entry)).collect();
    draft.put(pack::repacked(place::without_empty_headings(note.into_spliced(splices), |section| {
        drained.contains(&section) && !view.is_anchored(section)
    })));
}
