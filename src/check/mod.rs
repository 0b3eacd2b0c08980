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
use crate::outcome::{Change, Finding};
use crate::plan::{self, Options};

/// `instructions` is the text of the project's CLAUDE.md, and is given only for a strict check.
pub fn check(memory: &Memory, options: &Options, scope: Scope, instructions: Option<&str>) -> Result<Vec<Finding>> {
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
    if let Some(instructions) = instructions.filter(|_| scope != Scope::Index) {
        let plan = plan::plan(memory, options)?;
        findings.extend(hints::find(memory, instructions, &plan));
        let known: Vec<_> =
            findings.iter().map(|finding| finding.rule).chain([crate::outcome::Rule::OverLimit]).collect();
        findings.extend(plan.findings.into_iter().filter(|finding| !known.contains(&finding.rule)));
        let pending =
            |change: Change| Change { message: format!("pending: {}", change.message), ..change }.into_pending();
        findings.extend(plan.changes.into_iter().map(pending));
    }
    // A run on the folder of a lone index would take all its Markdown for notes.
    findings.iter_mut().filter(|_| scope == Scope::Index).for_each(|finding| finding.remedy = None);
    findings.retain(|finding| !options.declined.contains(&finding.id));
    Ok(options.levels.apply(findings))
}
