//! Rewrites relative dates as absolute ones.
//!
//! `mention` finds the phrases, `judge` and `weigh` ask whether each points at one particular time, the
//! evidence says when it was written, and `wording` puts the date as a person would.

mod judge;
pub mod mention;
pub mod period;
mod terms;
mod weigh;
mod wording;

#[cfg(test)]
mod fit;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;

use self::judge::Judged;
pub use self::judge::might_date;
use crate::evidence::dating::Dating;
use crate::evidence::previous_run::{self, PreviousRun};
use crate::host::layout::Role;
use crate::lexicon::dates::{Unit, Verdict};
use crate::memory::Memory;
use crate::memory::note::Note;
use crate::outcome::{Change, Finding, Remedy, Request, Rule};
use crate::plan::Options;
use crate::plan::draft::Draft;
use crate::plan::memo::{Finds, Memo};
use crate::text::splice::{self, Splice};

#[derive(Default)]
pub struct Dates {
    judged: Memo<Vec<Judged>>,
}

/// The phrases of one line that are rewritten together.
struct LineEdit {
    change: Change,
    splices: Vec<Splice>,
}

impl Dates {
    /// The notes that hold phrases to date or report.
    pub fn judge(&mut self, memory: &Memory, options: &Options) -> Vec<Finds<Judged>> {
        let notes: Vec<&Arc<Note>> = memory.live().filter(|note| note.is_editable()).collect();
        self.judged.finds(&notes, |note| judge::note(&options.lexicon, note))
    }

    pub fn run(&mut self, draft: &mut Draft) {
        for (note, phrases) in self.judge(&draft.memory, draft.options) {
            rewrite(draft, &note, &phrases);
        }
    }
}

/// Rewrites the dates of just these notes.
pub fn rewrite_in(draft: &mut Draft, paths: &[&str]) {
    for path in paths {
        if let Some(note) = draft.note(path).filter(|note| note.is_editable()) {
            rewrite(draft, &note, &judge::note(&draft.options.lexicon, &note));
        }
    }
    draft.findings.clear();
}

/// Rewrites the dates of one line, the doubtful ones too.
pub fn rewrite_line(draft: &mut Draft, note: &Note, line: usize) {
    let mut phrases = judge::note(&draft.options.lexicon, note);
    phrases.retain(|phrase| note.lines().number(phrase.mention.range.start) == line);
    for phrase in phrases.iter_mut().filter(|phrase| phrase.verdict == Verdict::Doubtful) {
        phrase.verdict = Verdict::Rewrite;
    }
    rewrite(draft, note, &phrases);
}

fn rewrite(draft: &mut Draft, note: &Note, phrases: &[Judged]) {
    let (edits, findings) = resolve(draft, note, phrases);
    draft.findings.extend(findings);
    let mut splices = Vec::new();
    for edit in edits {
        if draft.accepts(&edit.change) {
            draft.record(edit.change);
            splices.extend(edit.splices);
        }
    }
    draft.splice(note, splices);
}

/// `note` as this pass would leave it.
pub fn resolved(draft: &Draft, note: &Note) -> Note {
    let (edits, _) = resolve(draft, note, &judge::note(&draft.options.lexicon, note));
    note.spliced(edits.into_iter().flat_map(|edit| edit.splices).collect())
}

fn resolve(draft: &Draft, note: &Note, phrases: &[Judged]) -> (Vec<LineEdit>, Vec<Finding>) {
    let (mut edits, mut findings) = (Vec::new(), Vec::new());
    let line_of = |phrase: &Judged| note.lines().number(phrase.mention.range.start);
    for on_line in phrases.chunk_by(|a, b| line_of(a) == line_of(b)) {
        let (mut splices, mut reasons) = (Vec::new(), Vec::new());
        for phrase in on_line {
            match date(draft, note, phrase) {
                Ok(Some((splice, reason))) => {
                    splices.push(splice);
                    reasons.push(reason);
                }
                Ok(None) => {}
                // A log is a record: nobody will go back and reword it.
                Err(_) if note.role == Role::Log => {}
                Err(finding) => findings.push((*finding).at(note, &phrase.mention.range)),
            }
        }
        if splices.is_empty() {
            continue;
        }
        let line = note.lines().expand(&on_line[0].mention.range);
        let within_line = |splice: &Splice| {
            Splice::new(splice.range.start - line.start..splice.range.end - line.start, &*splice.text)
        };
        let rewritten = splice::apply(&note.text[line.clone()], &splices.iter().map(within_line).collect::<Vec<_>>());
        reasons.dedup();
        reasons.truncate(4);
        // A line that was declined stays declined when it moves out of the index.
        let home = if note.made.is_some() { &draft.memory.index_path } else { &note.path };
        let change = Change {
            files: vec![note.path.clone()],
            ..Change::new(Rule::Date, home, &note.text[line.clone()], reasons.join("; "))
        };
        edits.push(LineEdit { change: change.replacing(note, &line, &rewritten), splices });
    }
    (edits, findings)
}

/// The edit for one phrase and its reason, or why it is left.
fn date(draft: &Draft, note: &Note, phrase: &Judged) -> Result<Option<(Splice, String)>, Box<Finding>> {
    let Judged { mention, sentence, verdict } = phrase;
    let words = draft.options.lexicon.dates(mention.language);
    let said = &note.text[mention.range.clone()];
    let finding = |rule, message: &str| Box::new(Finding::new(rule, &note.path, format!("\"{said}\" {message}")));
    match (mention.phrase(words).unit, verdict) {
        (Unit::Vague, _) | (_, Verdict::Vague) => {
            return Err(finding(Rule::VagueDate, "names no particular time; write a date if you know it"));
        }
        (Unit::Ambiguous, _) => return Err(finding(Rule::AmbiguousDate, AMBIGUOUS)),
        _ => {}
    }
    let is_doubtful = *verdict == Verdict::Doubtful;
    let (window, source) = match draft.evidence.dating(note, &mention.range, sentence) {
        Dating::Known(window, source) => (window, source),
        _ if is_doubtful => return Ok(None),
        Dating::Conflict((day, source), (other, other_source)) => {
            return Err(finding(
                Rule::DateConflict,
                &format!("was written on {day} by {source}, but on {other} by {other_source}"),
            ));
        }
        Dating::Unknown(reason) => {
            let finding = finding(Rule::Undated, &format!("cannot be dated, since {reason}; give the day"));
            return Err(Box::new(finding.remedy(Remedy::Run("--only dates --written-on YYYY-MM-DD".to_owned()))));
        }
    };
    let Some(when) = period::When::of(words, mention, window, draft.options.week_start) else {
        return if mention.weekday.is_some() { Err(finding(Rule::AmbiguousDate, AMBIGUOUS)) } else { Ok(None) };
    };
    if when.is_named_in(words, &note.text[sentence.clone()]) {
        return Ok(None);
    }
    let splice = wording::word(words, &note.text, phrase, when, note.role == Role::Log);
    let result = if splice.range.is_empty() { format!("{said}{}", splice.text) } else { splice.text.clone() };
    let proposal = format!("\"{result}\", written {window} by {source}");
    if is_doubtful {
        let finding = finding(Rule::PossibleDate, &format!("may need a date: {proposal}"));
        return Err(Box::new(Finding { remedy: request_to_date(draft, note, phrase), ..*finding }));
    }
    Ok(Some((splice, format!("\"{said}\" → {proposal}"))))
}

/// Nothing if the run moves or edits the line, since the command must hold both before and after it.
fn request_to_date(draft: &Draft, note: &Note, phrase: &Judged) -> Option<Remedy> {
    let (read, number) =
        (draft.original.notes.get(note.path.as_str())?, note.lines().number(phrase.mention.range.start));
    (read.text[read.lines().range(number)?] == note.text[note.lines().range(number)?])
        .then(|| Remedy::Request(Request::Date(note.path.clone(), number)))
}

const AMBIGUOUS: &str = "can mean more than one day; write the date";

/// The record that lets the next run tell new phrases from old ones.
pub fn record_of_run(memory: &Memory, options: &Options) -> PreviousRun {
    let notes: Vec<&Arc<Note>> = memory.live().collect();
    let marks_in = |note: &&Arc<Note>| -> Vec<String> {
        mention::find(&options.lexicon, &note.text)
            .iter()
            .flat_map(|mention| previous_run::marks(&note.text, &mention.range))
            .collect()
    };
    PreviousRun {
        day: options.today,
        lexicon: options.lexicon.fingerprint(),
        marks: notes.par_iter().flat_map_iter(marks_in).collect(),
    }
}
