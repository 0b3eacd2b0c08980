//! Pointers that lead nowhere, and notes that nothing leads to.

use crate::evidence::Evidence;
use crate::host::layout::IndexStyle;
use crate::markdown::links::Form;
use crate::memory::graph::Graph;
use crate::memory::{Memory, paths};
use crate::outcome::{Finding, Remedy, Rule};

pub fn dead_pointers(memory: &Memory, graph: &Graph, evidence: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    for id in graph.listings() {
        let note = &graph.notes[id];
        for (at, link) in note.links().iter().enumerate().filter(|(at, _)| graph.targets(id)[*at].is_none()) {
            let target = link.target(&note.text);
            let (rule, message) = match memory.missing_target(graph, id, at) {
                Some(path) if evidence.is_ignored(&path) => {
                    (Rule::DanglingLink, format!("links to {path}, which git ignores and which is not here"))
                }
                Some(path) => (Rule::DeadPointer, format!("links to {path}, which does not exist")),
                None if note.in_code(&link.target) => continue,
                None if link.form == Form::Wiki && !memory.may_exist(&target) => {
                    (Rule::DanglingLink, format!("links to [[{target}]], which names no note"))
                }
                None if link.is_to_local_note(&note.text) && paths::join(&note.path, &target).is_none() => (
                    Rule::DanglingLink,
                    format!("links to {target}, which is outside the directory and was not checked"),
                ),
                None => continue,
            };
            findings.push(Finding::new(rule, &note.path, message).at(note, &link.range));
        }
    }
    findings
}

pub fn orphans(memory: &Memory, graph: &Graph) -> Vec<Finding> {
    if memory.layout.describe().style == IndexStyle::Profile {
        return Vec::new();
    }
    let message = format!("cannot be reached from {}", memory.index_path);
    let finding = |id: usize| {
        Finding::new(Rule::Orphan, &graph.notes[id].path, &message).remedy(Remedy::Run("--only index".to_owned()))
    };
    memory.orphans(graph).into_iter().map(finding).collect()
}
