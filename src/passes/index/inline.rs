//! The inline text of an index, in units that can move, and what each is worth.

use std::ops::Range;

use super::view::View;
use crate::calendar::Day;
use crate::evidence::dating;
use crate::host::budget::Size;
use crate::lexicon::index::shows;
use crate::markdown::outline::Kind;
use crate::markdown::references::defined_label;
use crate::memory::entries::Shape;
use crate::plan::draft::Draft;
use crate::text;

/// By what percentage of the target a move may pass it, for the sake of keeping a section whole.
pub const OVERSHOOT: usize = 20;

/// Text that moves as one.
pub struct Unit {
    /// Runs of whole lines, in order.
    pub ranges: Vec<Range<usize>>,
    pub section: usize,
    /// The outermost section that it lies in, which names its file.
    pub subject: usize,
    /// The section in which its pointer goes.
    pub home: usize,
    pub size: Size,
    /// The line that introduces it, which stays behind for the rest of its list.
    pub lead_in: Option<Range<usize>>,
}

struct Finder<'a> {
    view: &'a View,
    /// For each block, whether it must stay: a pointer, or text that is kept.
    stays: Vec<bool>,
    /// How much of the index must go.
    excess: Size,
    units: Vec<Unit>,
}

pub fn find(draft: &Draft, view: &View, excess: Size) -> Vec<Unit> {
    let (index, outline) = (&view.index, view.index.outline());
    let hidden = draft.memory.budget.hidden(&index.text);
    let mut stays: Vec<bool> = outline
        .blocks
        .iter()
        .map(|block| index.is_kept(&block.range) || defined_label(&index.text[block.range.clone()]).is_some())
        .collect();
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
        Unit { ranges: Vec::new(), section, subject, home, size: Size::default(), lead_in: None }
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
            || (section..outline.sections[section].next).any(|inner| self.view.is_anchored(inner))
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
        const PIECE: usize = 15;
        let outline = self.view.index.outline();
        let mut open: Option<Unit> = None;
        let mut preamble = Size::default();
        let mut previous = None;
        for (blocks, lead_in) in self.pieces(section, PIECE) {
            let range = outline.span(blocks.clone());
            if self.stays[blocks.clone()].contains(&true) || text::overlaps(hidden, &range) {
                continue;
            }
            let is_adjacent = previous.replace(blocks.end) == Some(blocks.start);
            let size = self.view.size_of(
                &(if is_adjacent { outline.blocks[blocks.start - 1].range.end } else { range.start }..range.end),
            );
            // The opening lines say what the project is.
            preamble = preamble + size;
            let is_opening = outline.is_top(section) && self.is_within(preamble, 10);
            if open.is_none() && (is_opening || outline.blocks[blocks.start].kind == Kind::Rule) {
                continue;
            }
            let full = open.take_if(|unit| unit.lead_in != lead_in || !self.is_within(unit.size + size, PIECE));
            self.units.extend(full);
            let unit = open.get_or_insert_with(|| Unit { lead_in, ..self.unit(section, false) });
            match unit.ranges.last_mut().filter(|_| is_adjacent) {
                Some(run) => run.end = range.end,
                None => unit.ranges.push(range),
            }
            unit.size = unit.size + size;
        }
        self.units.extend(open);
    }

    /// The runs of blocks that must not be parted: a table, or a lead-in with what it introduces.
    /// A list of more than `percent` of the target comes item by item instead, each with its lead-in's lines.
    fn pieces(&self, section: usize, percent: usize) -> Vec<(Range<usize>, Option<Range<usize>>)> {
        let (index, outline) = (&self.view.index, self.view.index.outline());
        let body = outline.body(section);
        let run_of = |start: usize, kind: Kind| {
            (start..body.end).find(|&at| outline.blocks[at].kind != kind).unwrap_or(body.end)
        };
        let mut pieces = Vec::new();
        let mut start = body.start;
        while start < body.end {
            let first = start + usize::from(start + 1 < body.end && index.is_lead_in(start));
            let end = match outline.blocks[first].kind {
                Kind::TableHead => run_of(first + 1, Kind::Row),
                Kind::Item if first > start => run_of(first, Kind::Item),
                _ => first + 1,
            };
            let is_list = first > start && outline.blocks[first].kind == Kind::Item;
            if is_list
                && (self.stays[start..end].contains(&true)
                    || !self.is_within(self.view.size_of(&outline.span(start..end)), percent))
            {
                pieces.extend((first..end).map(|item| (item..item + 1, Some(outline.blocks[start].range.clone()))));
            } else {
                pieces.push((start..end, None));
            }
            start = end;
        }
        pieces
    }
}

pub fn is_standing(view: &View, section: usize) -> bool {
    view.index.outline().ancestry(section).any(|section| shows(view.title(section), |signs| &signs.standing_headings))
}

/// The units that may move, least valuable first.
pub fn by_value(view: &View, units: Vec<Unit>, include_standing: bool) -> Vec<Unit> {
    let source = &view.index.text;
    let newest_in = |text: &str| Day::find_all(text).map(|(_, day)| day).max();
    let newest = newest_in(source);
    let mut protected = Size::default();
    let mut valued: Vec<(f64, Unit)> = Vec::new();
    for unit in units {
        let (title, body) =
            (view.title(unit.section), &source[unit.ranges[0].start..unit.ranges[unit.ranges.len() - 1].end]);
        let dated = newest_in(title).or_else(|| body.lines().filter_map(dating::opening_date).max());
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
