//! Weighing what stands around a phrase. Weights are tenths of the logarithm of the odds that it needs a date.

use rayon::prelude::*;

use super::terms;
use crate::lexicon::dates::{Cue, DateWords, Genre, Phrase, Sight, Verdict};

/// A phrase as the cues see it.
pub struct Context<'a> {
    pub words: &'a DateWords,
    pub phrase: &'a Phrase,
    pub genre: Genre,
    pub sentence: &'a str,
    /// Found only when a cue asks, since that parses the note.
    pub headings: &'a (dyn Fn() -> &'a [String] + Sync),
}

impl Context<'_> {
    pub fn verdict(&self) -> Verdict {
        self.verdict_if(|| self.is_favoured())
    }

    /// The verdict, given whether the weights are enough.
    pub fn verdict_if(&self, is_favoured: impl FnOnce() -> bool) -> Verdict {
        let is_favoured = !self.lacks_event() && is_favoured();
        // Most are kept, and then no cue that could only keep them need be compiled.
        if !is_favoured && self.settled_by(|verdict| verdict != Verdict::Keep).is_none() {
            return Verdict::Keep;
        }
        self.settled_by(|_| true).unwrap_or(Verdict::Rewrite)
    }

    /// The verdict of the first cue that holds, among those whose verdict `counts`.
    fn settled_by(&self, counts: fn(Verdict) -> bool) -> Option<Verdict> {
        self.words
            .file
            .cue
            .par_iter()
            .find_map_first(|cue| cue.verdict.filter(|&verdict| counts(verdict) && self.shows(cue)))
    }

    /// Side by side, since most of a small directory's time goes into compiling the cues.
    pub fn weight_of_cues(&self) -> i32 {
        self.words.file.cue.par_iter().filter_map(|cue| cue.weight.filter(|_| self.shows(cue))).map(i32::from).sum()
    }

    /// "Today" mostly means "at present", so words alone are not enough: a cue in its own sentence must speak for it.
    pub fn lacks_event(&self) -> bool {
        let speaks_for = |cue: &Cue| cue.sees == Sight::Sentence && cue.weight > Some(0) && self.shows(cue);
        self.phrase.needs_event && !self.words.file.cue.iter().any(speaks_for)
    }

    fn is_favoured(&self) -> bool {
        let enough = self.words.file.enough;
        // A phrase that can only be reported is reported unless the cues speak against it.
        let by_words = if self.phrase.unit.is_datable() { self.weight_of_terms() } else { enough };
        by_words + self.weight_of_cues() >= enough
    }

    fn weight_of_terms(&self) -> i32 {
        let (weights, mut found) = (self.words.weights(), Vec::new());
        terms::each(self.phrase, self.sentence, |term| found.extend(weights.get_key_value(term)));
        found.sort_unstable_by_key(|(term, _)| term.as_ptr());
        found.dedup();
        found.into_iter().map(|(_, &weight)| i32::from(weight)).sum()
    }

    fn shows(&self, cue: &Cue) -> bool {
        cue.is_about(self.phrase, self.genre)
            && match cue.sees {
                Sight::Sentence => cue.matches(self.sentence),
                Sight::Headings => (self.headings)().iter().any(|heading| cue.matches(heading)),
            }
    }
}
