//! Step 2: long entries are cut at a sentence or clause end, and kept whole elsewhere.

use std::ops::Range;

use rayon::prelude::*;

use super::view::{Outlook, View};
use super::{place, pointer, shelf};
use crate::host::budget::Size;
use crate::markdown::outline::Kind;
use crate::markdown::strip_marker;
use crate::memory::entries::{Entry, Shape};
use crate::memory::kind::Made;
use crate::memory::note::Note;
use crate::outcome::{Change, Rule};
use crate::plan::draft::Draft;
use crate::text::sentences::{self, Pause};
use crate::text::splice::{Splice, remove_lines};
use crate::text::{self, range_in};

/// No hook is cut to fewer units than this if it can be helped.
pub const SHORTEST: usize = 80;
const LONGEST: usize = 2000;
pub const ELLIPSIS: &str = " …";

/// `entry` on one line, with a hook of about `limit` units at most. Nothing if that saves nothing.
pub fn shortened(index: &Note, entry: &Entry, limit: usize) -> Option<String> {
    const LEAST_SAVING: usize = 12;
    let whole = entry.hook(index);
    let is_one_line = !index.text[entry.range.clone()].trim_end().contains('\n');
    if entry.shape != Shape::Block
        || index.outline().blocks[entry.block].kind == Kind::Row
        || whole.is_empty()
        || (is_one_line && whole.len() <= limit)
    {
        return None;
    }
    let head = &index.text[entry.range.start..range_in(&index.text, whole).start];
    // A hook that opens on the next line is a nested list: the link alone stays.
    if let Some((first_line, _)) = head.split_once('\n') {
        return Some(format!("{}{ELLIPSIS}\n", first_line.trim_end()));
    }
    let whole = whole.trim_suffix(ELLIPSIS);
    let near = &whole[..whole.floor_char_boundary(LONGEST * 4)];
    let wrapped = near.lines().enumerate().take_while(|(at, line)| {
        *at == 0 || (!line.trim().is_empty() && strip_marker(line) == line.trim_start() && !line.contains("```"))
    });
    let hook = wrapped.map(|(_, line)| line.trim()).collect::<Vec<_>>().join(" ");
    let kept = if text::units(&hook) <= limit { &hook } else { cut(&hook, limit)? };
    let is_whole = kept.split_whitespace().eq(whole.split_whitespace());
    let line = format!(
        "{head}{kept}{}{}\n",
        if kept.matches("**").count() % 2 == 1 { "**" } else { "" },
        if is_whole { "" } else { ELLIPSIS }
    );
    (!is_one_line || line.len() + LEAST_SAVING <= entry.range.len()).then_some(line)
}

fn cut(hook: &str, limit: usize) -> Option<&str> {
    const LEAST_KEPT: usize = 20;
    let end = |(mark, pause): &(Range<usize>, Pause)| if *pause == Pause::Sentence { mark.end } else { mark.start };
    let mut units = (0, 0);
    let (mut strong, mut weak) = (None, None);
    for pause in sentences::pauses(hook) {
        let at = end(&pause);
        units = (at, units.1 + text::units(&hook[units.0..at]));
        if units.1 > limit && weak.is_some() {
            break;
        }
        if units.1 >= LEAST_KEPT {
            weak = Some((at, units.1));
            strong = if pause.1 == Pause::Comma { strong } else { weak };
        }
    }
    // A comma will do only where the last stronger pause is far back.
    let (end, _) = strong.filter(|(_, kept)| kept * 2 >= limit).or(weak)?;
    Some(hook[..end].trim_end())
}

pub fn shorten(draft: &mut Draft, view: &View) {
    let change = |entry: &Entry| {
        Change::new(
            Rule::ShortenHook,
            &view.index.path,
            &view.index.text[entry.range.clone()],
            format!("hook of \"{}\" shortened", view.name(entry)),
        )
    };
    // The hook of a pointer that dream wrote is a list, which says too little when cut.
    let is_owners = |entry: &&Entry| view.note_of(entry).is_none_or(|note| note.made != Some(Made::Topic));
    let long: Vec<&Entry> = view
        .pointers()
        .filter(is_owners)
        .filter(|entry| shortened(&view.index, entry, SHORTEST).is_some() && draft.accepts(&change(entry)))
        .collect();
    let start = view.size(Outlook::AsItIs) + shelf::details_cost(view);
    // Only entries of several lines can save lines, and the later steps save those that they cannot.
    let saved_lines: usize = long.iter().map(|entry| view.size_of(&entry.range).lines - 1).sum();
    let start = Size { lines: start.lines.min(view.target.lines.unwrap_or(0) + saved_lines), ..start };
    let cuts = |limit: usize| -> Vec<(&Entry, String)> {
        long.par_iter()
            .with_min_len(32)
            .filter_map(|entry| Some((*entry, shortened(&view.index, entry, limit)?)))
            .collect()
    };
    let after = |size: Size, (entry, line): &(&Entry, String)| size + Size::of(line) - view.size_of(&entry.range);
    let limits: Vec<usize> = (SHORTEST..LONGEST).collect();
    let limit =
        SHORTEST + limits.partition_point(|&limit| view.fits(cuts(limit).iter().fold(start, after))).saturating_sub(1);
    let mut cuts = cuts(limit);
    cuts.sort_by_key(|(entry, line)| std::cmp::Reverse(entry.range.len().saturating_sub(line.len())));
    let mut size = start;
    cuts.retain(|cut| {
        !view.fits(size) && {
            size = after(size, cut);
            true
        }
    });
    if cuts.is_empty() || !shelf::may_keep_details(draft, view) {
        return;
    }
    cuts.sort_by_key(|(entry, _)| entry.range.start);
    for (entry, line) in &cuts {
        draft.record(change(entry).replacing(&view.index, &entry.range, line));
    }
    let mut splices: Vec<Splice> = cuts.iter().map(|(entry, line)| Splice::new(entry.range.clone(), line)).collect();
    let cut_short =
        cuts.iter().filter(|(entry, line)| line.trim_end().ends_with(ELLIPSIS) && !is_in_its_note(view, entry));
    splices.extend(shelf::keep_details(
        draft,
        view,
        cut_short.map(|(entry, _)| shelf::Item::of(view, entry)).collect(),
    ));
    draft.splice(&view.index, splices);
}

fn is_in_its_note(view: &View, entry: &Entry) -> bool {
    entry.links.len() == 1 && view.note_of(entry).is_some_and(|note| note.text.contains(entry.hook(&view.index)))
}

/// Turns `### Title` over one long pointer into `- [Title](file)`, where an index is made of such sections.
pub fn fold_headings(draft: &mut Draft, view: &View) {
    const FEWEST_SECTIONS: usize = 12;
    let (index, outline) = (&view.index, view.index.outline());
    let is_alone = |entry: &&Entry| {
        let section = view.section_of(entry);
        entry.shape == Shape::Block
            && !outline.is_top(section)
            && outline.subtree(section).len() == 2
            && !view.is_anchored(section)
            && view.note_of(entry).is_some()
    };
    let alone: Vec<&Entry> = view.pointers().filter(is_alone).collect();
    if alone.len() < FEWEST_SECTIONS || !shelf::may_keep_details(draft, view) {
        return;
    }
    let mut size = view.size(Outlook::AsItIs) + shelf::details_cost(view);
    let (mut removed, mut items, mut lines) =
        (Vec::new(), Vec::new(), std::collections::BTreeMap::<usize, String>::new());
    for entry in alone {
        let section = view.section_of(entry);
        let (span, title) = (outline.span(outline.subtree(section)), view.title(section));
        let Some((title, note)) =
            pointer::quotable(draft, title, 120).zip(view.note_of(entry)).filter(|_| !view.fits(size))
        else {
            continue;
        };
        let line = pointer::line(&title, &note.path, "");
        let change = Change::new(
            Rule::ShortenHook,
            &index.path,
            &index.text[span.clone()],
            format!("section \"{}\" folded into one line", text::clip(&title, 50)),
        );
        if draft.accepts(&change) {
            draft.record(change.replacing(index, &span, &line));
            size = size + Size::of(&line) - view.size_of(&span) - Size::of("\n");
            *lines.entry(outline.sections[section].parent).or_default() += &line;
            items.push(shelf::Item::of(view, entry));
            removed.push(span);
        }
    }
    let mut splices = remove_lines(&index.text, &removed);
    splices.extend(lines.iter().map(|(parent, lines)| place::in_section(index, *parent, lines)));
    splices.extend(shelf::keep_details(draft, view, items));
    draft.splice(index, splices);
}
