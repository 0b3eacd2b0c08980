//! What two notes are to each other, by how their paired sentences differ.

use std::ops::Range;

use super::align::{ALIGNED, Alignment, Side, Unit};
use super::sentence::{Relation, Sentence};
use crate::memory::note::Note;
use crate::memory::paths;

/// With fewer words, a body is a stub, and its name is all that it says.
const FEWEST_WORDS: usize = 6;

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

impl Alignment<'_> {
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
        let contrasts = ours.max(theirs) >= 0.3 && self.descriptions_contrast();
        if is_stub(&self.ours) && is_stub(&self.theirs) || contrasts || disagreements.len() > 3 {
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
            && ours.max(theirs) >= most
            && !self.titles_contrast();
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

    /// Whether the descriptions are one phrase with another subject put in: "Hive: orchard", "Hive: meadow".
    fn descriptions_contrast(&self) -> bool {
        let descriptions = self.ours.note.get("description").zip(self.theirs.note.get("description"));
        descriptions.is_some_and(|(a, b)| self.contrast(&a, &b, ALIGNED))
    }

    /// Whether the titles name two subjects. Without titles or descriptions, the file names are all there is.
    fn titles_contrast(&self) -> bool {
        let (ours, theirs) = (self.ours.note, self.theirs.note);
        let name = |note: &Note| {
            paths::subject(&note.path).trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').replace('_', " ")
        };
        let is_described = ours.get("description").is_some() && theirs.get("description").is_some();
        match ours.heading().zip(theirs.heading()) {
            Some((a, b)) => self.contrast(a, b, 0.0),
            None => !is_described && ours.body() != theirs.body() && self.contrast(&name(ours), &name(theirs), 0.0),
        }
    }

    /// Whether each label names a subject that the other note knows nothing of.
    fn contrast(&self, ours: &str, theirs: &str, least_overlap: f32) -> bool {
        let (a, b) = (Sentence::of_prose(ours), Sentence::of_prose(theirs));
        // A word is no new subject if it only heads something that this note adds.
        let names_own_subject = |label: &Sentence, other_label: &Sentence, side: &Side, other: &Side| {
            let added = || side.units.iter().filter(|unit| unit.partner.is_none());
            let headings: Vec<Sentence> = added().filter_map(|unit| side.heading(unit)).collect();
            let is_added = |word| headings.iter().chain(added().map(|unit| &unit.sentence)).any(|text| text.has(word));
            label.beyond(other_label).any(|word| !other.mentions(word) && !is_added(word))
        };
        a.overlap(&b) >= least_overlap
            && names_own_subject(&a, &b, &self.ours, &self.theirs)
            && names_own_subject(&b, &a, &self.theirs, &self.ours)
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
