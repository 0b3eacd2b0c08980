//! Step 1: inline sections move, word for word, to topic files.

use std::collections::BTreeMap;
use std::ops::Range;

use super::inline::{OVERSHOOT, Unit, by_value, find, is_standing};
use super::pointer::{self, Upkeep};
use super::view::{Outlook, View};
use super::{place, subjects};
use crate::host::budget::Size;
use crate::markdown::plain;
use crate::memory::kind::{Kind, Made};
use crate::memory::paths;
use crate::outcome::{Change, Rule};
use crate::plan::draft::Draft;
use crate::plan::relink::rebased;
use crate::text::splice::remove_lines;
use crate::text::{self, count};

/// Less than this reads better than a pointer to it does.
const SMALLEST: Size = Size { lines: 5, chars: 400, bytes: 0 };

pub fn move_out(draft: &mut Draft, view: &View, include_standing: bool, outlook: Outlook) {
    let mut size = view.size(outlook);
    let mut files: BTreeMap<String, Vec<Unit>> = BTreeMap::new();
    for unit in by_value(view, find(draft, view, view.target.excess(size)), include_standing) {
        // A section that would now take far too much is split in the next round.
        if view.fits(size)
            || (!files.is_empty() && !view.target.percent(OVERSHOOT).admit(unit.size - view.target.excess(size)))
        {
            break;
        }
        let title = title(draft, view, unit.subject);
        let path = pointer::own_path(
            draft,
            &format!("{}topic-{}.md", draft.memory.layout.describe().topics, paths::slug(&title)),
            Made::Topic,
        );
        let is_named = files.contains_key(&path) || view.pointer_to(&path).is_some();
        let hook = "x".repeat(view.hook_room().min(unit.size.chars / 3));
        let pointer = if is_named { Size::default() } else { Size::of(&pointer::line(&title, &path, &hook)) };
        let saves = |now: Size, then: Size| {
            view.target
                .gauges(now)
                .zip(view.target.gauges(then))
                .any(|(now, then)| now.used > now.limit && then.used + now.limit / 200 < now.used)
        };
        let first = &unit.ranges[0];
        let name =
            text::clip(&plain(if view.title(unit.section).is_empty() { &title } else { view.title(unit.section) }), 60);
        let message = format!("\"{name}\" ({}) moved to {path}", count(unit.size.lines, "line"));
        let change = Change::new(
            Rule::MoveSection,
            &view.index.path,
            &format!("{title}\n{}", &view.index.text[first.clone()]),
            message,
        )
        .and_file(&path);
        let is_worth_a_file =
            is_named || include_standing || unit.size.lines >= SMALLEST.lines || unit.size.chars >= SMALLEST.chars;
        if is_worth_a_file
            && saves(size, size + pointer - unit.size)
            && draft.accepts(&change)
            && draft.may_move(&view.index, &path)
        {
            draft.record(unit.ranges.iter().fold(change, |change, range| change.replacing(&view.index, range, "")));
            size = size + pointer - unit.size;
            files.entry(path).or_default().push(unit);
        }
    }
    apply(draft, view, files);
}

fn title(draft: &Draft, view: &View, section: usize) -> String {
    let own = view.index.outline().title(&view.index.text, section);
    pointer::quotable(draft, own, 90).unwrap_or_else(|| view.labels.other_notes.clone())
}

fn apply(draft: &mut Draft, view: &View, files: BTreeMap<String, Vec<Unit>>) {
    let index = &view.index;
    let mut removed: Vec<Range<usize>> = files.values().flatten().flat_map(|unit| unit.ranges.clone()).collect();
    removed.sort_by_key(|range| range.start);
    let mut splices = remove_lines(&index.text, &removed);
    let mut pointers: BTreeMap<usize, BTreeMap<usize, String>> = BTreeMap::new();
    for (path, mut units) in files {
        units.sort_by_key(|unit| unit.ranges[0].start);
        let title = title(draft, view, units[0].subject);
        let hook = write_topic(draft, view, &path, &title, &units);
        let title = if units[0].home == units[0].subject { view.labels.more.replace("{title}", &title) } else { title };
        match pointer::upkeep(draft, view, &path, &title, &hook) {
            Upkeep::Add(line) => {
                drop(pointers.entry(units[0].home).or_default().insert(units[0].ranges[0].start, line))
            }
            Upkeep::Refresh(splice) => splices.push(splice),
            Upkeep::Nothing => {}
        }
    }
    // Pointers go in once the text is out, so that they meet the blank lines that stay.
    let offsets: Vec<(usize, String)> = pointers
        .into_iter()
        .map(|(home, lines)| (sections_left_before(view, home, &removed), lines.into_values().collect()))
        .collect();
    let trimmed = index.spliced(splices);
    let last = trimmed.outline().sections.len() - 1;
    let insertions =
        offsets.iter().map(|(section, lines)| place::in_section(&trimmed, last.min(*section), lines)).collect();
    if !removed.is_empty() {
        draft.put(trimmed.spliced(insertions));
    }
}

/// The number that `section` has once the `removed` ranges are gone.
fn sections_left_before(view: &View, section: usize, removed: &[Range<usize>]) -> usize {
    view.index.outline().sections[1..=section]
        .iter()
        .filter(|other| !text::overlaps(removed, &(other.title.start..other.title.start + 1)))
        .count()
}

/// Returns a hook for the file as it now is.
fn write_topic(draft: &mut Draft, view: &View, path: &str, title: &str, units: &[Unit]) -> String {
    let existing = draft.note(path);
    let mut body = String::new();
    let (mut end, mut lead_in) = (0, &None);
    let (outline, mut section) = (view.index.outline(), units[0].subject);
    for (unit, range) in units.iter().flat_map(|unit| unit.ranges.iter().map(move |range| (unit, range))) {
        let mut moved = rebased(&view.index, range, path);
        // Text from under a lead-in or a heading that stays takes a copy of it along.
        if let Some(line) = unit.lead_in.as_ref().filter(|_| *lead_in != unit.lead_in) {
            moved = format!("{}\n\n{moved}", rebased(&view.index, line, path).trim_end());
        }
        lead_in = &unit.lead_in;
        let heading = outline.sections[unit.section].blocks.start;
        if std::mem::replace(&mut section, unit.section) != unit.section
            && range.start > outline.blocks[heading].range.start
        {
            moved = format!("{}\n\n{moved}", view.index.text[outline.blocks[heading].range.clone()].trim_end());
        }
        // An agent that saved an old copy of the index brings back text that has already moved.
        if existing.as_ref().is_none_or(|note| !note.text.contains(moved.trim_end())) {
            let gap = if body.is_empty() || end == range.start { "" } else { "\n" };
            body = body + gap + moved.trim_end_matches(['\r', '\n']) + "\n";
        }
        end = range.end;
    }
    match &existing {
        Some(note) if !body.is_empty() => draft.splice(note, vec![place::at_end(note, &body)]),
        Some(_) => {}
        None if units[0].home != units[0].subject => draft.create(path, &body, &view.index),
        None => draft.create(path, &format!("# {title}\n\n{body}"), &view.index),
    }
    let note = draft.memory.notes[path].clone();
    let own_title = note.outline().sections.get(1).map_or(title, |_| note.outline().title(&note.text, 1));
    let hook = subjects::hook(
        draft,
        view.labels,
        &note,
        own_title,
        view.hook_room().min((text::units(&note.text) / 4).max(100)),
    );
    if existing.is_none() {
        let kind = if is_standing(view, units[0].section) { Kind::Feedback } else { Kind::Reference };
        let description = if hook.is_empty() { plain(title) } else { format!("{title}: {hook}") };
        draft.create(path, &(pointer::frontmatter(path, &description, kind, Made::Topic) + &note.text), &view.index);
    }
    hook
}
