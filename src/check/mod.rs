//! The findings of `dream check`: what the host would cut, misread or leak.

pub mod budget;
mod hints;
pub mod links;
mod notes;

use rayon::prelude::*;

use crate::error::Result;
use crate::evidence::Evidence;
use crate::memory::Memory;
use crate::memory::graph::Graph;
use crate::memory::read::Scope;
use crate::outcome::{Change, Finding, Level, Rule};
use crate::plan::{self, Options};

/// What is found without planning.
const CHECKED: [Rule; 10] = [
    Rule::OverLimit,
    Rule::NearLimit,
    Rule::Secret,
    Rule::Unreadable,
    Rule::DeadPointer,
    Rule::DanglingLink,
    Rule::Orphan,
    Rule::Frontmatter,
    Rule::SummaryLength,
    Rule::TooManyTags,
];

/// `instructions` gives the text of the project's CLAUDE.md.
pub fn check(
    memory: &Memory,
    options: &Options,
    scope: Scope,
    is_strict: bool,
    instructions: impl Fn() -> String,
) -> Result<Vec<Finding>> {
    let mut findings = memory.problems.clone();
    let live: Vec<_> = memory.live().collect();
    let of_notes = || live.par_iter().flat_map_iter(|note| notes::check(memory.layout, note)).collect::<Vec<_>>();
    let of_links = || {
        let (graph, evidence) = (Graph::new(memory), Evidence::new(memory, options.today, None, None));
        let is_whole = scope != Scope::Index;
        if is_whole {
            [links::dead_pointers(memory, &graph, &evidence), links::orphans(memory, &graph)].concat()
        } else {
            Vec::new()
        }
    };
    let of_size = || budget::over_limit(memory).or_else(|| budget::near_limit(memory));
    let (of_links, (of_size, of_notes)) = rayon::join(of_links, || rayon::join(of_size, of_notes));
    findings.extend(of_size.into_iter().chain(of_links).chain(of_notes));
    // Raising a rule that only a plan can find asks for a plan, though not for the rest of a strict check.
    let is_wanted = |rule: Rule| {
        !CHECKED.contains(&rule)
            && (is_strict || options.levels.0.get(&rule).is_some_and(|&level| level >= Level::Warning))
    };
    if scope != Scope::Index && Rule::ALL.iter().copied().any(is_wanted) {
        let plan = plan::plan(memory, options)?;
        let hints = hints::find(memory, &instructions(), &plan);
        let pending =
            |change: Change| Change { message: format!("pending: {}", change.message), ..change }.into_pending();
        let planned = hints.into_iter().chain(plan.findings).chain(plan.changes.into_iter().map(pending));
        findings.extend(planned.filter(|finding| is_wanted(finding.rule)));
    }
    // A run on the folder of a lone index would take all its Markdown for notes.
    findings.iter_mut().filter(|_| scope == Scope::Index).for_each(|finding| finding.remedy = None);
    findings.retain(|finding| !options.declined.contains(&finding.id));
    Ok(options.levels.apply(findings))
}
