//! Pairs the sentences of two notes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::sentence::{Relation, Sentence};
use crate::lexicon::merge::MERGE_WORDS;
use crate::markdown::outline::Kind;
use crate::markdown::strip_marker;
use crate::memory::note::Note;
use crate::text::{self, range_in, sentences};

/// Two sentences with this much overlap are about the same thing.
pub const ALIGNED: f32 = 0.5;
/// Past this many pairs of unmatched sentences, two notes are plainly not copies.
const MOST_COMPARISONS: usize = 40_000;

pub struct Unit {
    pub range: Range<usize>,
    pub block: usize,
    pub sentence: Sentence,
    /// Its counterpart among the other note's units, and how ours relates to theirs.
    pub partner: Option<(usize, Relation)>,
}

pub struct Side<'a> {
    pub note: &'a Note,
    pub units: Vec<Unit>,
}

pub struct Alignment<'a> {
    pub ours: Side<'a>,
    pub theirs: Side<'a>,
    pub is_complete: bool,
}

impl<'a> Side<'a> {
    fn of(note: &'a Note) -> Self {
        let mut units = Vec::new();
        for (at, block) in note.outline().blocks.iter().enumerate() {
            let source = &note.text[block.range.clone()];
            let mut push = |part: &str, sentence: Sentence| {
                units.extend((!sentence.is_empty()).then(|| Unit {
                    range: range_in(&note.text, part),
                    block: at,
                    sentence,
                    partner: None,
                }));
            };
            match block.kind {
                Kind::Heading | Kind::Rule => {}
                Kind::Code | Kind::Html => push(source.trim_end(), Sentence::of_code(source)),
                Kind::Row | Kind::TableHead => push(source.trim_end(), Sentence::of_prose(source)),
                Kind::Item | Kind::Paragraph | Kind::Quote => {
                    list_items(source).flat_map(sentences::split).for_each(|part| push(part, Sentence::of_prose(part)))
                }
            }
        }
        Self { note, units }
    }

    pub fn heading(&self, unit: &Unit) -> Option<Sentence> {
        let (outline, section) = (self.note.outline(), self.note.outline().blocks[unit.block].section);
        (!outline.is_top(section)).then(|| Sentence::of_prose(outline.title(&self.note.text, section)))
    }

    /// The item that a nested one stands under, or the lead-in of a list.
    fn parent(&self, unit: &Unit) -> Option<Sentence> {
        const FARTHEST: usize = 64;
        let (source, blocks) = (&self.note.text, &self.note.outline().blocks);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let line = self.note.lines().expand(&(unit.range.start..unit.range.start));
        let above = source[blocks[unit.block].range.start..line.start].lines().rev().take(FARTHEST);
        let item = above
            .filter(|_| strip_marker(&source[line.clone()]) != source[line.clone()].trim_start())
            .find(|above| indent(above) < indent(&source[line.clone()]));
        let parent =
            item.or_else(|| self.note.lead_in_of(unit.block)).filter(|_| blocks[unit.block].kind == Kind::Item);
        parent.map(|parent| Sentence::of_prose(strip_marker(parent)))
    }

    /// The step's number or the box's tick that a unit's line opens with.
    fn mark(&self, unit: &Unit) -> &str {
        let line = self.note.text[self.note.lines().expand(&(unit.range.start..unit.range.start))].trim_start();
        line[..line.len() - strip_marker(line).len()].trim_matches(['-', '*', '+', ' ', '.', ')'])
    }

    /// The share of its words that the other note has too.
    pub fn shared(&self) -> f32 {
        let words =
            |units: &mut dyn Iterator<Item = &Unit>| units.map(|unit| unit.sentence.len()).sum::<usize>() as f32;
        words(&mut self.units.iter().filter(|unit| unit.is_echoed())) / words(&mut self.units.iter()).max(1.0)
    }

    pub fn tells_the_reason(&self, unit: &Unit) -> bool {
        let block = &self.note.text[self.note.outline().blocks[unit.block].range.clone()];
        block
            .split_once([':', '：'])
            .is_some_and(|(label, _)| label.len() < 20 && MERGE_WORDS.reason_labels.occurs_in(label))
    }

    pub fn mentions(&self, word: u64) -> bool {
        self.units.iter().any(|unit| unit.sentence.has(word))
    }
}

/// The text of each item of a nested list, without its bullet. A check box stays: it is a fact.
fn list_items(block: &str) -> impl Iterator<Item = &str> {
    let starts = text::lines(block)
        .filter(|(start, line)| *start > 0 && strip_marker(line) != line.trim_start())
        .map(|(start, _)| start);
    let mut start = 0;
    starts.chain([block.len()]).map(move |end| {
        let item = &block[std::mem::replace(&mut start, end)..end];
        let marker = &item[..item.len() - strip_marker(item).len()];
        &item[marker.find('[').unwrap_or(marker.len())..]
    })
}

impl Unit {
    /// Whether one of it and its partner says all that the other does.
    pub fn is_echoed(&self) -> bool {
        matches!(self.partner, Some((_, Relation::Same | Relation::OursAdds | Relation::TheirsAdds)))
    }
}

impl<'a> Alignment<'a> {
    pub fn of(ours: &'a Note, theirs: &'a Note) -> Self {
        Self::between(Side::of(ours), Side::of(theirs))
    }

    /// The same notes from the other side.
    pub fn reversed(self) -> Self {
        let Self { mut ours, mut theirs, .. } = self;
        ours.units.iter_mut().chain(&mut theirs.units).for_each(|unit| unit.partner = None);
        Self::between(theirs, ours)
    }

    fn between(ours: Side<'a>, theirs: Side<'a>) -> Self {
        let mut alignment = Self { ours, theirs, is_complete: true };
        let mut by_key: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        alignment
            .ours
            .units
            .iter()
            .enumerate()
            .rev()
            .for_each(|(at, unit)| by_key.entry(unit.sentence.key()).or_default().push(at));
        for b in 0..alignment.theirs.units.len() {
            if let Some(a) = by_key.get_mut(&alignment.theirs.units[b].sentence.key()).and_then(Vec::pop) {
                alignment.pair(a, b);
            }
        }
        let unmatched =
            |side: &Side| (0..side.units.len()).filter(|&at| side.units[at].partner.is_none()).collect::<Vec<_>>();
        let (left, right) = (unmatched(&alignment.ours), unmatched(&alignment.theirs));
        alignment.is_complete = left.len() * right.len() <= MOST_COMPARISONS;
        if alignment.is_complete {
            let overlap = |a: usize, b: usize| {
                (alignment.ours.units[a].sentence.overlap(&alignment.theirs.units[b].sentence), a, b)
            };
            let mut close: Vec<_> = left
                .iter()
                .flat_map(|&a| right.iter().map(move |&b| (a, b)))
                .map(|(a, b)| overlap(a, b))
                .filter(|pair| pair.0 >= ALIGNED)
                .collect();
            close.sort_by(|x, y| y.0.total_cmp(&x.0));
            for (_, a, b) in close {
                if alignment.ours.units[a].partner.is_none() && alignment.theirs.units[b].partner.is_none() {
                    alignment.pair(a, b);
                }
            }
        }
        alignment
    }

    fn pair(&mut self, a: usize, b: usize) {
        let (ours, theirs) = (&self.ours.units[a], &self.theirs.units[b]);
        // The same sentence means something else under "Do" than under "Don't", or as another step.
        let settings = [
            self.ours.heading(ours).zip(self.theirs.heading(theirs)),
            self.ours.parent(ours).zip(self.theirs.parent(theirs)),
        ];
        let is_elsewhere = settings
            .iter()
            .flatten()
            .any(|(ours, theirs)| matches!(ours.relation(theirs), Relation::Reworded | Relation::Disagrees));
        let relation = match ours.sentence.relation(&theirs.sentence) {
            Relation::Disagrees => Relation::Disagrees,
            _ if is_elsewhere || self.ours.mark(ours) != self.theirs.mark(theirs) => Relation::Reworded,
            relation => relation,
        };
        self.ours.units[a].partner = Some((b, relation));
        self.theirs.units[b].partner = Some((a, relation));
    }
}
