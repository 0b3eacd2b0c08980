//! Pairs the sentences of two notes, and judges the notes by how the pairs differ.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::sentence::{Relation, Sentence};
use crate::lexicon::merge::MERGE_WORDS;
use crate::markdown::outline::Kind;
use crate::markdown::strip_marker;
use crate::memory::note::Note;
use crate::text::{self, range_in, sentences};

/// Two sentences with this much overlap are about the same thing.
const ALIGNED: f32 = 0.5;
/// Past this many pairs of unmatched sentences, two notes are plainly not copies.
const MOST_COMPARISONS: usize = 40_000;
/// With fewer words, a body is a stub, and its name is all that it says.
const FEWEST_WORDS: usize = 6;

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
    is_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// One note, saved twice.
    Same,
    /// Our sentence and theirs disagree.
    Conflict(Range<usize>, Range<usize>),
    Reworded,
    /// Two notes from one template.
    Siblings,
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

    fn heading(&self, unit: &Unit) -> Option<Sentence> {
        let (outline, section) = (self.note.outline(), self.note.outline().blocks[unit.block].section);
        (!outline.is_top(section)).then(|| Sentence::of_prose(outline.title(&self.note.text, section)))
    }

    /// The share of its words that the other note has too.
    fn shared(&self) -> f32 {
        let words =
            |units: &mut dyn Iterator<Item = &Unit>| units.map(|unit| unit.sentence.len()).sum::<usize>() as f32;
        words(&mut self.units.iter().filter(|unit| unit.is_echoed())) / words(&mut self.units.iter()).max(1.0)
    }

    fn tells_the_reason(&self, unit: &Unit) -> bool {
        let block = &self.note.text[self.note.outline().blocks[unit.block].range.clone()];
        block
            .split_once([':', '：'])
            .is_some_and(|(label, _)| label.len() < 20 && MERGE_WORDS.reason_labels.occurs_in(label))
    }

    fn mentions(&self, word: u64) -> bool {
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
        let mut alignment = Self { ours: Side::of(ours), theirs: Side::of(theirs), is_complete: true };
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
        let is_ticked = |side: &Side, unit: &Unit| side.note.text[unit.range.clone()].starts_with("[x]");
        // The same sentence means something else under "Do" than under "Don't".
        let headings = self.ours.heading(ours).zip(self.theirs.heading(theirs));
        let is_elsewhere = headings
            .is_some_and(|(ours, theirs)| matches!(ours.relation(&theirs), Relation::Reworded | Relation::Disagrees));
        let relation = match ours.sentence.relation(&theirs.sentence) {
            Relation::Disagrees => Relation::Disagrees,
            _ if is_elsewhere || is_ticked(&self.ours, ours) != is_ticked(&self.theirs, theirs) => Relation::Reworded,
            relation => relation,
        };
        self.ours.units[a].partner = Some((b, relation));
        self.theirs.units[b].partner = Some((a, relation));
    }

    fn pairs(&self) -> impl Iterator<Item = (&Unit, &Unit, Relation)> {
        self.ours
            .units
            .iter()
            .filter_map(|unit| unit.partner.map(|(partner, relation)| (unit, &self.theirs.units[partner], relation)))
    }

    pub fn verdict(&self) -> Verdict {
        let (ours, theirs) = (self.ours.shared(), self.theirs.shared());
        let close = |(ours, theirs, relation): &(&Unit, &Unit, Relation)| {
            let differing =
                ours.sentence.beyond(&theirs.sentence).chain(theirs.sentence.beyond(&ours.sentence)).count();
            *relation == Relation::Disagrees
                && differing <= 4
                && differing < ours.sentence.len()
                && !self.ours.tells_the_reason(ours)
        };
        let disagreements: Vec<_> = self.pairs().filter(close).collect();
        let is_stub = |side: &Side| side.units.iter().map(|unit| unit.sentence.len()).sum::<usize>() < FEWEST_WORDS;
        if is_stub(&self.ours) && is_stub(&self.theirs)
            || self.labels_contrast() && ours.max(theirs) >= 0.3
            || disagreements.len() > 3
        {
            return Verdict::Siblings;
        }
        if let Some((ours, theirs, _)) = disagreements.first().filter(|_| self.are_on_one_subject()) {
            return Verdict::Conflict(ours.range.clone(), theirs.range.clone());
        }
        // Two tellings of what happened are both kept. Two wordings of a rule may be two rules.
        let is_harmless = |(ours, _, relation): (&Unit, &Unit, Relation)| {
            ours.is_echoed() || (relation == Relation::Reworded && self.ours.tells_the_reason(ours))
        };
        let retold = self.pairs().filter(|(ours, ..)| !ours.is_echoed()).count();
        let (least, most) = match retold {
            // A checklist may quote a rule that has a note of its own.
            _ if self.ours.note.kind != self.theirs.note.kind => (0.75, 0.75),
            0 => (0.4, 0.6),
            _ => (0.3, 0.45),
        };
        let opens_alike = [&self.ours, &self.theirs].iter().any(|side| side.units.first().is_some_and(Unit::is_echoed));
        let is_same = self.is_complete
            && opens_alike
            && self.pairs().all(is_harmless)
            && ours.min(theirs) >= least
            && ours.max(theirs) >= most;
        if is_same { Verdict::Same } else { Verdict::Reworded }
    }

    /// Two long notes may share a line of boilerplate, and differ in it.
    fn are_on_one_subject(&self) -> bool {
        let is_mostly_aligned =
            |side: &Side| side.units.iter().filter(|unit| unit.partner.is_some()).count() * 3 >= side.units.len() * 2;
        let descriptions = self.ours.note.get("description").zip(self.theirs.note.get("description"));
        let opens_alike =
            self.ours.units.first().and_then(|unit| unit.partner).is_some_and(|(partner, _)| partner == 0)
                && self.ours.units.len().max(self.theirs.units.len()) <= 12;
        opens_alike
            || is_mostly_aligned(&self.ours)
            || is_mostly_aligned(&self.theirs)
            || descriptions.is_some_and(|(a, b)| Sentence::of_prose(&a).overlap(&Sentence::of_prose(&b)) >= ALIGNED)
    }

    /// Whether the descriptions or titles are one phrase with another subject put in: "Hive: orchard", "Hive: meadow".
    fn labels_contrast(&self) -> bool {
        let (ours, theirs) = (self.ours.note, self.theirs.note);
        let descriptions = ours.get("description").zip(theirs.get("description"));
        let titles = ours.heading().zip(theirs.heading()).map(|(a, b)| (a.into(), b.into()));
        [descriptions, titles].into_iter().flatten().any(|(a, b)| {
            let (a, b) = (Sentence::of_prose(&a), Sentence::of_prose(&b));
            // A word is no new subject if the other note uses it, or if it heads something that only this note says.
            let names_own_subject = |label: &Sentence, other_label: &Sentence, side: &Side, other: &Side| {
                let added: Vec<Sentence> = side
                    .units
                    .iter()
                    .filter(|unit| unit.partner.is_none())
                    .filter_map(|unit| side.heading(unit))
                    .collect();
                let is_added = |word| {
                    added.iter().any(|heading| heading.has(word))
                        || side.units.iter().any(|unit| unit.partner.is_none() && unit.sentence.has(word))
                };
                label.beyond(other_label).any(|word| !other.mentions(word) && !is_added(word))
            };
            a.overlap(&b) >= ALIGNED
                && names_own_subject(&a, &b, &self.ours, &self.theirs)
                && names_own_subject(&b, &a, &self.theirs, &self.ours)
        })
    }

    /// What theirs is to ours.
    pub fn describe(&self) -> &'static str {
        let adds = |side: &Side, relation| {
            side.units.iter().any(|unit| !unit.is_echoed() || unit.partner.is_some_and(|partner| partner.1 == relation))
        };
        match (adds(&self.ours, Relation::OursAdds), adds(&self.theirs, Relation::TheirsAdds)) {
            (false, false) if self.ours.note.body().trim() == self.theirs.note.body().trim() => "a copy",
            (false, false) => "the same text in other words or markup",
            (true, false) => "which says nothing more",
            (false, true) => "a copy that adds to it",
            (true, true) => "a fork in which each adds something",
        }
    }
}
