//! Runs the passes in memory until nothing changes. The preview and the run share the result.

pub mod draft;
pub mod memo;
mod options;
pub mod relink;
pub mod retire;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::draft::Draft;
pub use self::options::Options;
use crate::error::{Error, Result};
use crate::evidence::Evidence;
use crate::memory::Memory;
use crate::memory::note::{Note, Stamp};
use crate::outcome::{Change, Finding, Pass};
use crate::{check, passes};

const MOST_ROUNDS: usize = 20;

#[derive(Debug)]
pub struct Plan {
    pub after: Memory,
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
    /// Sorted by path.
    pub files: Vec<FileChange>,
}

/// A file that is created, edited or deleted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileChange {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// For a new file that is a deleted one under another name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version {
    /// With its BOM.
    pub text: String,
    #[serde(flatten)]
    pub stamp: Stamp,
}

impl FileChange {
    fn between(path: &str, before: Option<&Arc<Note>>, after: Option<&Arc<Note>>) -> Self {
        let version = |note: &Arc<Note>| Version { text: note.contents().into_owned(), stamp: note.stamp };
        let (before, mut after) = (before.map(version), after.map(version));
        // The host reads a note's age from its mtime, and notices an edit only if the mtime changes.
        if let (Some(before), Some(after)) = (&before, &mut after) {
            after.stamp.mtime = after.stamp.mtime.max(before.stamp.mtime) + Duration::from_secs(1);
        }
        Self { path: path.to_owned(), before, after, renamed_from: None }
    }
}

pub fn plan(memory: &Memory, options: &Options) -> Result<Plan> {
    let evidence = Evidence::new(memory, options.today, options.written_on, options.previous_run.as_ref());
    let mut draft = Draft::new(memory, options, &evidence);
    for request in &options.requests {
        passes::request::fulfil(&mut draft, request)?;
    }
    let mut findings = memory.problems.clone();
    findings.extend(settle(&mut draft)?);
    findings.extend(check::budget::over_limit(&draft.memory));
    findings.retain(|finding| !options.declined.contains(&finding.id));
    let (after, changes, renames) = draft.finish();
    let files = differences(memory, &after, &renames);
    Ok(Plan { after, changes, findings: options.levels.apply(findings), files })
}

/// Cycles through the passes until each has seen the final text. Returns what each then found.
fn settle(draft: &mut Draft) -> Result<Vec<Finding>> {
    let selected: Vec<Pass> = Pass::ALL.into_iter().filter(|pass| draft.options.passes.contains(pass)).collect();
    let mut passes = passes::Passes::prepared(draft, &selected);
    let mut findings: BTreeMap<Pass, Vec<Finding>> = BTreeMap::new();
    let mut quiet_passes = 0;
    for &pass in selected.iter().cycle().take(selected.len() * MOST_ROUNDS) {
        let revision = draft.revision();
        draft.pass = pass;
        passes.run(pass, draft);
        findings.insert(pass, std::mem::take(&mut draft.findings));
        quiet_passes = if draft.revision() == revision { quiet_passes + 1 } else { 0 };
        if quiet_passes == selected.len() {
            break;
        }
    }
    if quiet_passes < selected.len() {
        let last =
            draft.changes().last().map(|change| format!(": `{}` keeps changing {}", change.rule, change.files[0]));
        return Err(Error::new(
            format!("the passes do not settle{}", last.unwrap_or_default()),
            "nothing was written; switch that rule off with --allow, and please report this",
        ));
    }
    Ok(findings.into_values().flatten().collect())
}

fn differences(before: &Memory, after: &Memory, renames: &BTreeMap<String, String>) -> Vec<FileChange> {
    let mut files = Vec::new();
    let mut later = after.notes.iter().peekable();
    let created = |(path, new): (&Arc<str>, &Arc<Note>)| {
        let renamed_from = renames
            .get(&**path)
            .filter(|from| before.notes.contains_key(from.as_str()) && !after.notes.contains_key(from.as_str()));
        FileChange { renamed_from: renamed_from.cloned(), ..FileChange::between(path, None, Some(new)) }
    };
    for (path, old) in &before.notes {
        files.extend(std::iter::from_fn(|| later.next_if(|(next, _)| *next < path)).map(created));
        let new = later.next_if(|(next, _)| *next == path).map(|(_, new)| new);
        if new.is_none_or(|new| !Arc::ptr_eq(old, new) && new.text != old.text) {
            files.push(FileChange::between(path, Some(old), new));
        }
    }
    files.extend(later.map(created));
    files
}
