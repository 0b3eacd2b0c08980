//! Step 1: inline sections move, word for word, to topic files.

use std::collections::BTreeMap;
use std::ops::Range;

use super::pointer::{self, Upkeep};
use super::view::{Outlook, View};
use super::{place, subjects};
use crate::calendar::Day;
use crate::host::budget::Size;
use crate::lexicon::index::shows;
use crate::markdown::outline::Kind;
use crate::markdown::plain;
use crate::memory::entries::Shape;
use crate::memory::note::Made;
use crate::memory::paths;
use crate::outcome::{Change, Rule};
use crate::plan::draft::Draft;
use crate::plan::relink::rebased;
use crate::text::splice::remove_lines;
use crate::text::{self, count};

/// By what percentage of the target a move may pass it, for the sake of keeping a section whole.
const OVERSHOOT: usize = 20;
/// Less than this reads better than a pointer to it does.
const SMALLEST: Size = Size { lines: 5, chars: 400, bytes: 0 };

/// Text that moves as one.
struct Unit {
    /// Runs of whole lines, in order.
    ranges: Vec<Range<usize>>,
    section: usize,
    /// The outermost section that it lies in, which names its file.
    subject: usize,
    /// The section in which its pointer goes.
    home: usize,
    size: Size,
}

struct Finder<'a> {
    view: &'a View,
    /// For each block, whether it must stay: a pointer, or text that is kept.
    stays: Vec<bool>,
    /// How much of the index must go.
    excess: Size,
    units: Vec<Unit>,
}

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

fn find(draft: &Draft, view: &View, excess: Size) -> Vec<Unit> {
    let (index, outline) = (&view.index, view.index.outline());
    let hidden = draft.memory.budget.hidden(&index.text);
    let mut stays: Vec<bool> = outline.blocks.iter().map(|block| index.is_kept(&block.range)).collect();
    for entry in index.entries().iter().filter(|entry| entry.is_pointer && entry.shape != Shape::Nested) {
        stays[entry.block] = true;
        // A table stays whole if a row of it does.
        let head = (0..entry.block)
            .rev()
            .take_while(|&block| outline.blocks[block + 1].kind == Kind::Row && !stays[block])
            .last();
        stays[head.unwrap_or(entry.block)..entry.block].fill(true);
    }
    for (at, block) in outline.blocks.iter().enumerate().skip(1) {
        stays[at] |= block.kind == Kind::Row && stays[at - 1];
    }
    let mut finder = Finder { view, stays, excess, units: Vec::new() };
    let mut section = 0;
    while section < outline.sections.len() {
        section = finder.visit(section, &hidden);
    }
    finder.units
}

impl Finder<'_> {
    /// Whether `size` is at most this share of the target.
    fn is_within(&self, size: Size, percent: usize) -> bool {
        self.view.target.percent(percent).admit(size)
    }

    fn unit(&self, section: usize, is_whole: bool) -> Unit {
        let outline = self.view.index.outline();
        let is_title = |section: &usize| outline.is_top(*section) || outline.sections[*section].level == 1;
        let subject =
            outline.ancestry(section).filter(|outer| *outer == section || !is_title(outer)).last().unwrap_or(section);
        let home = if is_whole && subject == section { outline.sections[section].parent } else { subject };
        Unit { ranges: Vec::new(), section, subject, home, size: Size::default() }
    }

    /// Adds the units of `section`, and returns the next section to visit.
    fn visit(&mut self, section: usize, hidden: &[Range<usize>]) -> usize {
        const SMALL: usize = 3;
        const MANY_SECTIONS: usize = 60;
        let outline = self.view.index.outline();
        let (blocks, parent) = (outline.subtree(section), outline.sections[section].parent);
        let span = outline.span(blocks.clone());
        let size = self.view.size_of(&span) + Size::of("\n");
        if outline.is_top(section)
            || blocks.len() < 2
            || self.stays[blocks].contains(&true)
            || !self.is_within(size - self.excess, OVERSHOOT)
        {
            self.split_body(section, hidden);
            return section + 1;
        }
        // A file for each of hundreds of small sections would help nobody.
        let joins = |last: &Unit| {
            last.home == parent
                && last.section != parent
                && self.is_within(size, SMALL)
                && self.is_within(last.size + size, 15)
        };
        match self
            .units
            .last()
            .filter(|last| outline.sections.len() > MANY_SECTIONS && joins(last))
            .map(|_| self.units.len() - 1)
        {
            Some(last) => {
                self.units[last].ranges.push(span);
                self.units[last].size = self.units[last].size + size;
            }
            None => self.units.push(Unit { ranges: vec![span], size, ..self.unit(section, true) }),
        }
        outline.sections[section].next
    }

    /// The inline blocks of a section whose heading stays, in pieces small enough not to overshoot.
    fn split_body(&mut self, section: usize, hidden: &[Range<usize>]) {
        let outline = self.view.index.outline();
        let mut open: Option<Unit> = None;
        let mut preamble = Size::default();
        let mut previous = None;
        for at in
            outline.body(section).filter(|&at| !self.stays[at] && !text::overlaps(hidden, &outline.blocks[at].range))
        {
            let block = &outline.blocks[at];
            let is_adjacent = previous.replace(at).is_some_and(|previous| previous + 1 == at);
            let size = self.view.size_of(
                &(if is_adjacent { outline.blocks[at - 1].range.end } else { block.range.start }..block.range.end),
            );
            // The opening lines say what the project is.
            preamble = preamble + size;
            let is_opening = outline.is_top(section)
                && self.is_within(preamble, 10)
                && !matches!(block.kind, Kind::TableHead | Kind::Row);
            if open.is_none() && (is_opening || block.kind == Kind::Rule) {
                continue;
            }
            let is_introduced = is_adjacent
                && self.view.index.text[outline.blocks[at - 1].range.clone()]
                    .trim_end()
                    .trim_end_matches('*')
                    .ends_with([':', '：']);
            let may_split = block.kind != Kind::Row && !is_introduced;
            let full = open.take_if(|unit| may_split && !self.is_within(unit.size + size, 15));
            self.units.extend(full);
            let unit = open.get_or_insert_with(|| self.unit(section, false));
            match unit.ranges.last_mut().filter(|_| is_adjacent) {
                Some(run) => run.end = block.range.end,
                None => unit.ranges.push(block.range.clone()),
            }
            unit.size = unit.size + size;
        }
        self.units.extend(open);
    }
}

fn is_standing(view: &View, section: usize) -> bool {
    view.index.outline().ancestry(section).any(|section| shows(view.title(section), |signs| &signs.standing_headings))
}

/// The units that may move, least valuable first.
fn by_value(view: &View, units: Vec<Unit>, include_standing: bool) -> Vec<Unit> {
    let source = &view.index.text;
    let newest_in = |text: &str| Day::find_all(text).map(|(_, day)| day).max();
    let newest = newest_in(source);
    let mut protected = Size::default();
    let mut valued: Vec<(f64, Unit)> = Vec::new();
    for unit in units {
        let (title, body) =
            (view.title(unit.section), &source[unit.ranges[0].start..unit.ranges[unit.ranges.len() - 1].end]);
        let dated = newest_in(title).or_else(|| body.lines().filter_map(crate::evidence::dating::opening_date).max());
        let mut value = match dated.zip(newest) {
            _ if is_standing(view, unit.section)
                && (dated.is_none() || shows(title, |signs| &signs.standing_headings)) =>
            {
                3.0
            }
            Some((day, newest)) => 1.6 * 0.5_f64.powf(newest.days_since(day) as f64 / 30.0),
            None if shows(title, |signs| &signs.spent_headings) => 0.2,
            None if shows(title, |signs| &signs.current_headings) => 2.0,
            None => 1.0,
        };
        // Rules stay, as long as they leave room for the rest.
        if value == 3.0 && !include_standing && view.target.percent(50).admit(protected + unit.size) {
            protected = protected + unit.size;
            continue;
        }
        let marked = body.lines().filter(|line| shows(line, |signs| &signs.priority_marks)).count();
        value +=
            marked as f64 / unit.size.lines.max(1) as f64 - 0.5 * unit.ranges[0].start as f64 / source.len() as f64;
        valued.push((value, unit));
    }
    valued.sort_by(|a, b| a.0.total_cmp(&b.0));
    valued.into_iter().map(|(_, unit)| unit).collect()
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
    let mut end = 0;
    let (outline, mut section) = (view.index.outline(), units[0].subject);
    for (unit, range) in units.iter().flat_map(|unit| unit.ranges.iter().map(move |range| (unit, range))) {
        let mut moved = rebased(&view.index, range, path);
        // Text from under a heading that stays takes a copy of it along.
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
        let kind = if is_standing(view, units[0].section) { "feedback" } else { "reference" };
        let description = if hook.is_empty() { plain(title) } else { format!("{title}: {hook}") };
        draft.create(path, &(pointer::frontmatter(path, &description, kind, Made::Topic) + &note.text), &view.index);
    }
    hook
}
