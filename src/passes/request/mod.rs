//! The changes that the user asks for by name: `dream date`, `merge`, `archive` and `restore`.

mod restore;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{dates, index};
use crate::error::{Error, Result};
use crate::host::layout::Role;
use crate::memory::note::Note;
use crate::outcome::{Change, Pass, Request, Rule};
use crate::plan::draft::Draft;
use crate::plan::retire::{Departure, held_notes};

const REASON: &str = "the user asked";

pub fn fulfil(draft: &mut Draft, request: &Request) -> Result<()> {
    draft.pass = Pass::Dates;
    match request {
        Request::Date(path, line) => date(draft, path, *line),
        Request::Merge(a, b) => {
            // Dates go first here too, since moving a line destroys the evidence for its date.
            dates::rewrite_in(draft, &[a.as_str(), b.as_str()]);
            leaving_no_orphans(draft, Pass::Merge, |draft| merge(draft, a, b))
        }
        Request::Archive(path) => leaving_no_orphans(draft, Pass::Stale, |draft| archive(draft, path)),
        Request::Restore(path) => leaving_no_orphans(draft, Pass::Stale, |draft| restore::restore(draft, path)),
    }
}

fn leaving_no_orphans(draft: &mut Draft, pass: Pass, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
    draft.pass = pass;
    let graph = draft.graph();
    let were_orphans: BTreeSet<&str> =
        draft.memory.orphans(&graph).into_iter().map(|id| graph.notes[id].path.as_str()).collect();
    change(draft)?;
    index::orphans::adopt(draft, |note| !were_orphans.contains(note.path.as_str()));
    Ok(())
}

fn date(draft: &mut Draft, path: &str, line: usize) -> Result<()> {
    let (note, revision) = (editable(draft, path)?, draft.revision());
    dates::rewrite_line(draft, &note, line);
    let reason = draft.findings.drain(..).next_back().map(|finding| finding.message);
    (draft.revision() > revision).ok_or_else(|| {
        let reason = reason.as_deref().unwrap_or("it has no phrase that dream would date or suggest a date for");
        Error::new(format!("cannot date line {line} of {path}: {reason}"), "check the line, or write the date by hand")
    })
}

fn merge(draft: &mut Draft, a: &str, b: &str) -> Result<()> {
    let (survivor, absorbed) = (topic(draft, a)?, removable(draft, b)?);
    if a == b {
        return Err(Error::new(format!("cannot merge {a} with itself"), "name two different notes"));
    }
    if super::merge::as_asked(draft, &survivor, &absorbed) { Ok(()) } else { Err(refusal(draft, "merge", b)) }
}

/// The note at `path`, if dream may edit it.
fn editable(draft: &Draft, path: &str) -> Result<Arc<Note>> {
    let note = draft.note(path).filter(|note| note.role != Role::Archived);
    let note = note.ok_or_else(|| {
        Error::new(
            format!("{path} is not a note in {}", draft.memory.root.display()),
            "check the name; `dream search` finds notes",
        )
    })?;
    let (problem, hint) = match note.storage.frozen {
        Some(reason) => (reason, "fix the file and try again"),
        None if note.pinned => ("is pinned", "remove `pinned: true` first"),
        None => return Ok(note),
    };
    Err(Error::new(format!("{path} {problem}"), hint))
}

fn topic(draft: &Draft, path: &str) -> Result<Arc<Note>> {
    let note = editable(draft, path)?;
    let problem =
        || Error::new(format!("{path} is an index, a log or set aside, not a topic file"), "name a topic file");
    (note.role == Role::Topic && !note.is_listing()).then_some(note).ok_or_else(problem)
}

fn removable(draft: &Draft, path: &str) -> Result<Arc<Note>> {
    let note = topic(draft, path)?;
    let problem = || {
        Error::new(
            format!("{path} is a symlink, or holds text that is marked to be kept"),
            "move it by hand, or remove the mark",
        )
    };
    note.is_removable().then_some(note).ok_or_else(problem)
}

/// Why the draft would not do what was asked.
fn refusal(draft: &mut Draft, action: &str, path: &str) -> Error {
    let reason = draft
        .findings
        .pop()
        .map_or("is covered by a rule that is off, or a change that was declined".to_owned(), |finding| {
            finding.message
        });
    Error::new(format!("cannot {action} {path}: it {reason}"), "see `dream explain blocked` and `dream config`")
}

fn archive(draft: &mut Draft, path: &str) -> Result<()> {
    let (note, graph) = (removable(draft, path)?, draft.graph());
    if !draft.may_retire(&note, &held_notes(&graph)) {
        return Err(refusal(draft, "archive", path));
    }
    draft.record(Change::new(Rule::Archive, path, "", "archived, as asked").replacing(
        &note,
        &(0..note.text.len()),
        "",
    ));
    draft.retire(&[Departure {
        path: path.to_owned(),
        successor: None,
        rule: Rule::Archive,
        reason: REASON.to_owned(),
    }]);
    Ok(())
}
