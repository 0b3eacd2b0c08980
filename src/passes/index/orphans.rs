//! Pointers for the notes that cannot be reached, and an index where there is none.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{place, pointer};
use crate::host::layout::IndexStyle;
use crate::lexicon::{Language, index};
use crate::markdown::outline::Kind as BlockKind;
use crate::markdown::{plain, strip_marker};
use crate::memory::entries::Shape;
use crate::memory::graph::{Graph, NoteId};
use crate::memory::kind::Kind;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::outcome::{Change, Excerpt, Rule};
use crate::plan::draft::Draft;
use crate::text::sentences;

const LONGEST_HOOK: usize = 140;

/// Gives a pointer to each `wanted` orphan that no other new pointer leads to.
pub fn adopt(draft: &mut Draft, wanted: impl Fn(&Note) -> bool) {
    let graph = draft.graph();
    let index_path = draft.memory.index_path.clone();
    let is_fixed = draft.memory.index().map_or(draft.memory.unread.contains(&index_path), |index| !index.is_editable());
    let mut orphans = draft.memory.orphans(&graph);
    orphans.retain(|&id| wanted(&graph.notes[id]));
    if orphans.is_empty() || is_fixed || draft.memory.layout.describe().style == IndexStyle::Profile {
        return;
    }
    // Hubs go first. A standing rule, or any note of a new index, gets its own pointer all the same.
    let inbound = graph.inbound_counts();
    orphans.sort_by_key(|&id| (inbound[id] > 0, Reverse(graph.targets(id).iter().flatten().count())));
    let mut reached = draft.memory.reached(&graph);
    let mut lines: BTreeMap<(Kind, NoteId), String> = BTreeMap::new();
    for id in orphans {
        let note = &graph.notes[id];
        if reached[id] && !note.is_standing() && graph.index.is_some() {
            continue;
        }
        let line = line_for(draft, note);
        let mut change = Change::new(
            Rule::AddPointer,
            &index_path,
            &note.path,
            format!("pointer added: nothing led to {}", note.path),
        )
        .and_file(&note.path);
        if draft.accepts(&change) {
            change.excerpts.push(Excerpt::added(&index_path, &line));
            draft.record(change);
            graph.spread(&mut reached, [id]);
            lines.insert((note.kind, id), line);
        }
    }
    let mut by_kind: BTreeMap<Kind, String> = BTreeMap::new();
    lines.iter().for_each(|((kind, _), line)| *by_kind.entry(*kind).or_default() += line);
    match (graph.index, lines.keys().map(|(_, id)| &graph.notes[*id]).max_by_key(|note| note.stamp.mtime)) {
        (Some(index), _) => insert(draft, &graph, index, by_kind),
        (None, Some(newest)) => build(draft, newest, &by_kind),
        (None, None) => {}
    }
}

fn line_for(draft: &Draft, note: &Note) -> String {
    let index_is_private = draft.memory.index().is_some_and(|index| draft.is_private(index));
    if !index_is_private && draft.is_private(note) {
        return pointer::line(&plain(paths::stem(&note.path)), &note.path, "");
    }
    let first_sentence = || {
        let block =
            note.outline().blocks.iter().find(|block| matches!(block.kind, BlockKind::Paragraph | BlockKind::Item))?;
        sentences::split(strip_marker(&note.text[block.range.clone()])).next().map(Into::into)
    };
    let hook = note.get("description").or_else(first_sentence).filter(|_| note.storage.frozen.is_none());
    let title = pointer::title_of(draft, note);
    let hook = hook.and_then(|hook| pointer::quotable(draft, &hook, LONGEST_HOOK)).filter(|hook| *hook != title);
    pointer::line(&title, &note.path, &hook.unwrap_or_default())
}

/// New pointers follow the owner's last one of their kind, in a section that is mostly of that kind.
fn insert(draft: &mut Draft, graph: &Graph, id: NoteId, by_kind: BTreeMap<Kind, String>) {
    let (index, outline) = (&graph.notes[id], graph.notes[id].outline());
    let mut sections: BTreeMap<usize, Vec<(Kind, usize)>> = BTreeMap::new();
    for entry in index.entries().iter().filter(|entry| {
        entry.is_pointer && entry.shape != Shape::Nested && outline.blocks[entry.block].kind == BlockKind::Item
    }) {
        if let Some(target) = graph.targets(id)[entry.links.start].filter(|_| !index.is_kept(&entry.range)) {
            sections
                .entry(outline.blocks[entry.block].section)
                .or_default()
                .push((graph.notes[target].kind, entry.block));
        }
    }
    let (mut splices, mut homeless) = (Vec::new(), String::new());
    for (kind, lines) in by_kind {
        let of_kind = |pointers: &[(Kind, usize)]| pointers.iter().filter(|pointer| pointer.0 == kind).count();
        let all: usize = sections.values().map(|pointers| of_kind(pointers)).sum();
        let is_home = |(section, pointers): &(&usize, &Vec<(Kind, usize)>)| {
            of_kind(pointers) * 2 > all && (outline.is_top(**section) || of_kind(pointers) * 3 >= pointers.len() * 2)
        };
        match sections.iter().find(is_home).and_then(|(_, pointers)| pointers.iter().rfind(|pointer| pointer.0 == kind))
        {
            Some(&(_, block)) => splices.push(place::after_block(index, block, &lines)),
            None => homeless += &lines,
        }
    }
    if !homeless.is_empty() {
        splices.push(place::apart(index, &index::labels(Language::of(index.body())).other_notes, &homeless));
    }
    // The host would not send a pointer that lands in what it takes for frontmatter or a comment.
    let hidden = draft.memory.budget.hidden(&index.text);
    for splice in &mut splices {
        if hidden.iter().any(|range| range.contains(&splice.range.start)) {
            *splice = place::at_end(index, splice.text.trim_start_matches('\n'));
        }
    }
    draft.splice(index, splices);
}

fn build(draft: &mut Draft, newest: &Note, by_kind: &BTreeMap<Kind, String>) {
    let labels = index::labels(Language::of(&by_kind.values().map(String::as_str).collect::<String>()));
    let sections: String =
        by_kind.iter().map(|(kind, lines)| format!("\n## {}\n\n{lines}", labels.kind(*kind))).collect();
    draft.create(&draft.memory.index_path.clone(), &format!("# {}\n{sections}", labels.memory), newest);
}
