//! Weighing what stands around a phrase. Weights are tenths of the logarithm of the odds that it needs a date.

use rayon::prelude::*;

use super::terms;
use crate::lexicon::dates::{Cue, DateWords, Genre, Phrase, Sight, Verdict};

/// The most that one phrase says about the others in its note.
const LARGEST_VOTE: i32 = 20;
const VOTES_PER_WEIGHT: i32 = 3;

/// A phrase as the cues see it.
pub struct Context<'a> {
    pub words: &'a DateWords,
    pub phrase: &'a Phrase,
    pub genre: Genre,
    pub sentence: &'a str,
    /// Found only when a cue asks, since that parses the note.
    pub headings: &'a (dyn Fn() -> &'a [String] + Sync),
}

/// What a phrase's own sentence says of it.
#[derive(Clone, Copy)]
pub struct Leaning {
    /// The verdict, where other phrases cannot change it.
    pub settled: Option<Verdict>,
    pub weight: i32,
    pub enough: i32,
}

/// The verdict on each phrase of one note. A note tends to use its date words in one sense, so each sways the others.
pub fn verdicts(leanings: &[Leaning]) -> Vec<Verdict> {
    let vote = |leaning: &Leaning| leaning.weight.clamp(-LARGEST_VOTE, LARGEST_VOTE);
    let votes: i32 = leanings.iter().map(vote).sum();
    let verdict = |leaning: &Leaning| {
        // So limited, only a phrase that voted for a date gets one, and its going can tip no other in the next round.
        let sway = ((votes - vote(leaning)) / VOTES_PER_WEIGHT).clamp(-leaning.enough, leaning.enough);
        leaning.settled.unwrap_or(match leaning.weight + sway {
            ..0 => Verdict::Keep,
            sum if sum < leaning.enough => Verdict::Doubtful,
            _ => Verdict::Rewrite,
        })
    };
    leanings.iter().map(verdict).collect()
}

impl Context<'_> {
    pub fn leaning(&self) -> Leaning {
        let (weight, by_weight) = self.weigh();
        // Most are kept, and then no cue that could only keep them need be compiled.
        let is_kept =
            by_weight == Some(Verdict::Keep) && self.first_verdict(|verdict| verdict != Verdict::Keep).is_none();
        let settled = if is_kept { by_weight } else { self.first_verdict(|_| true).or(by_weight) };
        Leaning { settled, weight, enough: self.words.file.enough }
    }

    /// The phrase's weight, and the verdict that it gives if no other phrase could sway it.
    fn weigh(&self) -> (i32, Option<Verdict>) {
        if self.lacks_event() {
            return (0, Some(Verdict::Keep));
        }
        let cues = self.weighty_cues();
        if !self.phrase.unit.is_datable() {
            // A phrase that can only be reported is reported unless the cues speak against it.
            return (0, Some(if weight_of(&cues) < 0 { Verdict::Keep } else { Verdict::Rewrite }));
        }
        let weight = weight_of(&cues) + self.weight_of_terms(&cues);
        (weight, (weight < 0).then_some(Verdict::Keep))
    }

    /// The verdict of the first cue that holds, among those whose verdict `counts`.
    pub fn first_verdict(&self, counts: fn(Verdict) -> bool) -> Option<Verdict> {
        self.words
            .file
            .cue
            .par_iter()
            .find_map_first(|cue| cue.verdict.filter(|&verdict| counts(verdict) && self.shows(cue)))
    }

    /// Those that hold, found side by side, since most of a small directory's time goes into compiling them.
    pub fn weighty_cues(&self) -> Vec<&Cue> {
        self.words.file.cue.par_iter().filter(|cue| cue.weight.is_some() && self.shows(cue)).collect()
    }

    /// "Today" mostly means "at present", so words alone are not enough: a cue in its own sentence must speak for it.
    pub fn lacks_event(&self) -> bool {
        let speaks_for = |cue: &Cue| cue.sees == Sight::Sentence && cue.weight > Some(0) && self.shows(cue);
        self.phrase.needs_event && !self.words.file.cue.iter().any(speaks_for)
    }

    fn weight_of_terms(&self, cues: &[&Cue]) -> i32 {
        let (weights, mut found) = (self.words.weights(), Vec::new());
        terms::each(self.phrase, self.sentence, cues, |term| found.extend(weights.get_key_value(term)));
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

pub fn weight_of(cues: &[&Cue]) -> i32 {
    cues.iter().filter_map(|cue| cue.weight).map(i32::from).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dating_some_phrases_tips_no_other() {
        const WEIGHTS: [i32; 8] = [-40, -9, -1, 0, 3, 13, 14, 40];
        for choice in 0..WEIGHTS.len().pow(5) {
            let weights = (0..5).map(|place| WEIGHTS[choice / WEIGHTS.len().pow(place) % WEIGHTS.len()]);
            let all: Vec<Leaning> = weights.map(|weight| Leaning { settled: None, weight, enough: 14 }).collect();
            let kept = all.iter().zip(verdicts(&all)).filter(|(_, verdict)| *verdict != Verdict::Rewrite);
            let left: Vec<Leaning> = kept.map(|(leaning, _)| *leaning).collect();
            assert!(!verdicts(&left).contains(&Verdict::Rewrite), "choice {choice}");
        }
    }
}
