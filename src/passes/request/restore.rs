//! Bringing a note back from the archive, with its links and its pointer.

use super::{REASON, refusal};
use crate::archive::{self, Record};
use crate::error::{Error, Result};
use crate::markdown::links::{Form, Link};
use crate::markdown::strip_marker;
use crate::memory::paths;
use crate::outcome::{Change, Rule};
use crate::passes::index::place;
use crate::plan::draft::Draft;
use crate::plan::relink::retarget;

/// `name` is where the note lived, or where it lies in the archive.
pub fn restore(draft: &mut Draft, name: &str) -> Result<()> {
    let is_there = |record: &Record| {
        record.archived_as.starts_with(paths::ARCHIVE)
            && draft.note(&record.archived_as).is_some()
            && paths::is_inside(&record.path)
    };
    let record = archive::records(&draft.memory)
        .into_iter()
        .rfind(|record| (record.path == name || record.archived_as == name) && is_there(record));
    let Record { path, archived_as, .. } = record.ok_or_else(|| {
        Error::new(
            format!("{name} is not in the archive"),
            format!("look in {} or try `dream search`", archive::LEDGER),
        )
    })?;
    let note = draft.memory.notes[archived_as.as_str()].clone();
    let is_visible = path.ends_with(".md") && !path.split('/').any(|part| part.starts_with('.'));
    if draft.memory.may_exist(&path) || !is_visible {
        return Err(Error::new(
            format!("cannot restore {archived_as}: {path} is taken, or is no place for a note"),
            "rename the file that is there, or move the archived one by hand",
        ));
    }
    if !note.is_writable() || !draft.may_move(&note, &path) {
        return Err(refusal(draft, "restore", &archived_as));
    }
    draft.record(Change::new(Rule::Restore, &path, &archived_as, format!("restored from {archived_as}")));
    draft.rename(&archived_as, &path);
    let record = Record {
        version: archive::VERSION,
        rule: Rule::Restore,
        path: path.clone(),
        archived_as: archived_as.clone(),
        reason: REASON.to_owned(),
        successor: None,
    };
    draft.append(archive::LEDGER, &record.line(), &note);
    let graph = draft.graph();
    for source in graph.notes.iter().filter(|note| note.is_writable() && note.text.contains(paths::ARCHIVE)) {
        let leads_there = |link: &&Link| {
            link.form != Form::Wiki
                && paths::join(&source.path, &link.target(&source.text)).as_ref() == Some(&archived_as)
        };
        draft.splice(
            source,
            source.links().iter().filter(leads_there).map(|link| retarget(&graph, source, link, &path)).collect(),
        );
    }
    restore_pointer(draft, &archived_as);
    Ok(())
}

/// Puts the note's own line back under the heading that it stood under.
fn restore_pointer(draft: &mut Draft, archived_as: &str) {
    let Some((index, removed)) =
        draft.editable_index().zip(draft.note(&archive::removed_path(&draft.memory.index_path)))
    else {
        return;
    };
    let reason = archive::pointer_reason(archived_as);
    if let Some((label, range)) =
        archive::dropped_pieces(&removed.text).into_iter().rfind(|(label, _)| label.reason == reason)
    {
        let line = removed.text[range].trim_end();
        let bullet = if strip_marker(line) == line.trim_start() && !line.starts_with('|') { "- " } else { "" };
        draft.splice(&index, vec![place::under(&index, &label.section, &format!("{bullet}{line}\n"))]);
    }
}
