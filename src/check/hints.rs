//! What a strict check suggests about feedback and the project's instructions.

use rustc_hash::FxHashSet;

use crate::archive;
use crate::host::layout::Role;
use crate::lexicon::index::shows;
use crate::memory::Memory;
use crate::memory::kind::Kind;
use crate::memory::note::Note;
use crate::outcome::{Finding, Remedy, Request, Rule};
use crate::plan::Plan;
use crate::text::{self, words};

pub fn find(memory: &Memory, instructions: &str, plan: &Plan) -> Vec<Finding> {
    let instructed: FxHashSet<u64> = word_pairs(instructions).into_iter().collect();
    let merged_before = archive::records(memory)
        .into_iter()
        .filter(|record| record.rule == Rule::Merge)
        .filter_map(|record| record.successor);
    let merged_now =
        plan.changes.iter().filter(|change| change.rule == Rule::Merge).map(|change| change.files[0].clone());
    let suggested = plan
        .findings
        .iter()
        .filter(|finding| finding.rule == Rule::PossibleDuplicate)
        .map(|finding| finding.files[0].clone());
    let saved_twice: FxHashSet<String> = merged_before.chain(merged_now).chain(suggested).collect();
    let mut findings = Vec::new();
    for note in memory.live().filter(|note| note.role == Role::Topic && note.made.is_none()) {
        if repeats(note, &instructed) {
            let finding = Finding::new(
                Rule::RepeatsClaudeMd,
                &note.path,
                "repeats CLAUDE.md, which already loads in every session",
            );
            findings.push(finding.remedy(Remedy::Request(Request::Archive(note.path.clone()))));
        } else if note.kind == Kind::Feedback
            && (saved_twice.contains(&note.path) || shows(note.body(), |signs| &signs.relearned))
        {
            findings.push(Finding::new(
                Rule::PromoteFeedback,
                &note.path,
                "was learned more than once; consider making it a rule in CLAUDE.md",
            ));
        }
        if note.kind == Kind::Feedback && !shows(note.body(), |signs| &signs.reasons) {
            findings.push(Finding::new(
                Rule::MissingWhy,
                &note.path,
                "gives no reason; a **Why:** line lets the agent judge the edge cases",
            ));
        }
    }
    findings
}

fn word_pairs(source: &str) -> Vec<u64> {
    let mut terms = Vec::new();
    words::terms(source, |term| terms.push(term));
    terms.windows(2).map(text::hash).collect()
}

/// Whether the instructions have most of the note's wording, leaving aside its reasons.
fn repeats(note: &Note, instructed: &FxHashSet<u64>) -> bool {
    let pairs =
        word_pairs(if instructed.is_empty() { "" } else { note.body().split("**Why").next().unwrap_or_default() });
    pairs.len() >= 5 && pairs.iter().filter(|pair| instructed.contains(pair)).count() * 10 >= pairs.len() * 7
}
