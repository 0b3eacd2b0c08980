//! Sub-indexes: the files that hold the entries that left the index, under the headings they had.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hooks::ELLIPSIS;
use super::view::View;
use super::{place, pointer};
use crate::host::budget::Size;
use crate::markdown::outline::Kind;
use crate::memory::entries::{Entry, Shape};
use crate::memory::kind::{self, Made};
use crate::plan::draft::Draft;
use crate::plan::relink::rebased;
use crate::text::splice::Splice;
use crate::text::words::essence;

const DETAILS: &str = "details";

/// An entry of the index on its way to a sub-index.
pub struct Item<'a> {
    entry: &'a Entry,
    heading: &'a str,
}

impl<'a> Item<'a> {
    pub fn of(view: &'a View, entry: &'a Entry) -> Self {
        Self { entry, heading: view.title(view.section_of(entry)) }
    }
}

/// The sub-index called `name`, which may not exist yet.
pub fn path(draft: &Draft, name: &str) -> String {
    pointer::own_path(draft, &format!("{}index-{name}.md", draft.memory.layout.describe().topics), Made::SubIndex)
}

/// Adds `items`, which are in the index's order, to the sub-index at `path`.
pub fn deposit(draft: &mut Draft, view: &View, path: &str, title: &str, items: &[Item]) {
    if draft.note(path).is_none() {
        draft.create(
            path,
            &format!("{}# {title}\n", pointer::frontmatter(path, title, kind::Kind::Reference, Made::SubIndex)),
            &view.index,
        );
    }
    let shelf = draft.memory.notes[path].clone();
    let present: FxHashSet<&str> = shelf.text.lines().collect();
    let mut groups: Vec<(&str, String)> = Vec::new();
    let mut positions: FxHashMap<&str, usize> = FxHashMap::default();
    let mut previous_head = None;
    for Item { entry, heading } in items {
        let moved = rebased(&view.index, &entry.range, path);
        let moved = format!("{}{}\n", if entry.shape == Shape::Packed { "- " } else { "" }, moved.trim_end());
        let heading = if *heading == title { "" } else { heading };
        if moved.lines().all(|line| present.contains(line)) && (heading.is_empty() || shelf.text.contains(heading)) {
            continue;
        }
        let position = *positions.entry(heading).or_insert(groups.len());
        groups.resize(groups.len().max(position + 1), (heading, String::new()));
        let (lines, head) = (&mut groups[position].1, view.index.outline().table_head(entry.block));
        let is_paragraph = view.index.outline().blocks[entry.block].kind == Kind::Paragraph;
        if (head != previous_head || is_paragraph) && !lines.is_empty() {
            lines.push('\n');
        }
        if let Some(head) = head.filter(|_| head != previous_head) {
            *lines += if lines.is_empty() && heading.is_empty() { "\n" } else { "" };
            *lines += &view.index.text[view.index.outline().blocks[head].range.clone()];
        }
        *lines += &moved;
        previous_head = head;
    }
    // Lines for the last section go in before any new section.
    groups.sort_by_key(|(heading, _)| {
        !heading.is_empty() && shelf.outline().find_section(&shelf.text, heading).is_none()
    });
    draft.splice(&shelf, groups.iter().map(|(heading, lines)| place::under(&shelf, heading, lines)).collect());
}

fn details_line(view: &View, path: &str) -> String {
    pointer::line(&view.labels.details, path, &view.labels.details_hook)
}

/// What the pointer to the full entries will add to the index.
pub fn details_cost(view: &View) -> Size {
    let is_there = view.index.text.contains(&format!("index-{DETAILS}"));
    if is_there { Size::default() } else { Size::of(&details_line(view, "index-details.md")) + Size::of("\n") }
}

pub fn may_keep_details(draft: &mut Draft, view: &View) -> bool {
    draft.may_move(&view.index, &path(draft, DETAILS))
}

/// Keeps the whole text of entries that stay in the index in a shorter form. Returns the index's pointer to it, if new.
pub fn keep_details(draft: &mut Draft, view: &View, mut items: Vec<Item>) -> Option<Splice> {
    let path = path(draft, DETAILS);
    if let Some(details) = draft.note(&path) {
        // An entry that was cut before is there in full.
        let whole = LazyCell::new(|| essence(&details.text));
        let source = |item: &Item| view.index.text[item.entry.range.clone()].trim_end();
        items.retain(|item| {
            !((source(item).ends_with(ELLIPSIS) || item.entry.shape == Shape::Packed)
                && (details.text.contains(source(item)) || whole.contains(&essence(source(item))))
                && details.text.contains(item.heading))
        });
    }
    if items.is_empty() {
        return None;
    }
    deposit(draft, view, &path, &view.labels.details, &items);
    view.pointer_to(&path).is_none().then(|| place::under(&view.index, "", &details_line(view, &path)))
}
