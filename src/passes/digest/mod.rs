//! One extractive digest a month, of the logs that are older than 30 days. The logs stay.
//!
//! A digest only ever gains days, so what its owner adds to it is safe.

mod extract;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::extract::extract;
use super::dates;
use super::index::{place, pointer};
use crate::calendar::Day;
use crate::host::layout::{IndexStyle, Role};
use crate::lexicon::Language;
use crate::lexicon::index::{self, Labels};
use crate::markdown;
use crate::markdown::{links, strip_marker};
use crate::memory::kind::Made;
use crate::memory::note::{Note, Stamp};
use crate::memory::paths;
use crate::outcome::{Change, Excerpt, Rule};
use crate::plan::draft::Draft;
use crate::text::count;
use crate::text::words::essence;

const OLDER_THAN_DAYS: i64 = 30;
/// A digest is at most one part in this many of its logs.
const SHARE: usize = 5;
const LIST: &str = "index.md";

pub fn run(draft: &mut Draft) {
    let Some(folder) = draft.memory.layout.describe().digests else { return };
    let mut months: BTreeMap<String, Vec<(Day, Arc<Note>)>> = BTreeMap::new();
    for log in draft.memory.live().filter(|note| note.role == Role::Log && note.storage.frozen.is_none()) {
        if let Some(day) =
            Day::find(paths::stem(&log.path)).filter(|day| draft.options.today.days_since(*day) > OLDER_THAN_DAYS)
        {
            months.entry(day.year_month()).or_default().push((day, log.clone()));
        }
    }
    let Some(sample) = draft.memory.index().or(months.values().flatten().map(|(_, log)| log).next()) else { return };
    let labels = index::labels(Language::of(sample.body()));
    for (month, logs) in &mut months {
        logs.sort_by_key(|(day, _)| *day);
        // A numbered `2026-10-10.md` would pass for a daily note, which OpenClaw may promote.
        let plain = format!("{folder}{month}.md");
        let is_usable = pointer::own_path(draft, &plain, Made::Digest) == plain;
        let path = if is_usable {
            plain
        } else {
            pointer::own_path(draft, &format!("{folder}{month}-digest.md"), Made::Digest)
        };
        extend(draft, &path, &labels.digest.replace("{month}", month), logs);
    }
    if draft.memory.layout.describe().style != IndexStyle::Profile {
        list(draft, folder, labels);
    }
}

fn head(title: &str) -> String {
    format!("---\ndream: {}\n---\n\n# {title}\n", Made::Digest.name())
}

/// Adds the days after the last one that the digest at `path` cites.
fn extend(draft: &mut Draft, path: &str, title: &str, logs: &[(Day, Arc<Note>)]) {
    let existing = draft.note(path);
    let head = head(title);
    let link =
        |log: &Note| links::to_markdown(&markdown::plain(paths::stem(&log.path)), &paths::relative(path, &log.path));
    let old = existing.as_ref().map_or(head.as_str(), |digest| &digest.text);
    let cited = logs.iter().rposition(|(_, log)| old.contains(&link(log))).map_or(0, |last| last + 1);
    let mut seen: FxHashSet<String> = old.lines().map(|line| essence(strip_marker(line))).collect();
    let mut read: usize = logs[..cited].iter().map(|(_, log)| log.text.len()).sum();
    let (mut added, mut sources) = (String::new(), Vec::new());
    // The newest log gives the file its age, and no text may leave an owner-only one for a wider place.
    for (_, log) in &logs[cited..] {
        let is_allowed = draft.may_move(log, path)
            && (existing.is_some()
                || sources
                    .first()
                    .is_none_or(|first: &&Arc<Note>| first.stamp.is_owner_only() || !log.stamp.is_owner_only()));
        read += log.text.len();
        let heading = format!("\n## {}\n\n", link(log));
        let room = (read / SHARE).saturating_sub(old.len() + added.len() + heading.len());
        let lines = if is_allowed {
            extract(
                &dates::resolved(draft, log),
                path,
                room,
                draft.memory.layout.describe().style == IndexStyle::Profile,
                &mut seen,
            )
        } else {
            String::new()
        };
        if !lines.is_empty() {
            added = added + &heading + &lines;
            sources.push(log);
        }
    }
    let Some((first, last)) = sources.first().zip(sources.last()) else { return };
    let mut change = Change::new(Rule::Digest, path, "", format!("digest of {}", count(sources.len(), "daily log")));
    if draft.accepts(&change) {
        change.excerpts.push(Excerpt::added(path, added.trim_start()));
        draft.record(change);
        let source = Note::new(
            String::new(),
            last.text.clone(),
            Role::Log,
            Stamp { mode: first.stamp.mode, ..last.stamp },
            last.storage,
        );
        draft.append(path, &if existing.is_some() { added } else { head + &added }, &source);
    }
}

/// Keeps the list of digests current, and the index's one line that points to it.
fn list(draft: &mut Draft, folder: &str, labels: &Labels) {
    let path = pointer::own_path(draft, &format!("{folder}{LIST}"), Made::Digest);
    let digests: Vec<Arc<Note>> = draft
        .memory
        .live()
        .filter(|note| note.made == Some(Made::Digest) && note.path != path && paths::folder(&note.path) == folder)
        .cloned()
        .collect();
    let Some(newest) = digests.last() else { return };
    let listed = draft.note(&path).map(|list| list.text.clone());
    let line = |digest: &Arc<Note>| pointer::line(paths::stem(&digest.path), paths::file_name(&digest.path), "");
    let missing: String = digests
        .iter()
        .filter(|digest| listed.as_ref().is_none_or(|list| !list.contains(paths::file_name(&digest.path))))
        .map(line)
        .collect();
    let index_path = draft.memory.index_path.clone();
    let is_named = draft.memory.index().is_some_and(|index| index.text.contains(&path) || !index.is_editable());
    let is_shelved = draft.memory.live().any(|note| note.made.is_some() && note.text.contains(&path));
    let change =
        Change::new(Rule::Digest, &path, "", "list of digests, behind one line of the index").and_file(&index_path);
    if (missing.is_empty() && (is_named || is_shelved)) || !draft.accepts(&change) {
        return;
    }
    draft.record(change);
    if !missing.is_empty() {
        draft.append(
            &path,
            &listed.map_or(format!("{}\n{missing}", head(&labels.digests)), |_| missing.clone()),
            newest,
        );
    }
    let pointer = pointer::line(&labels.digests, &path, &labels.digests_hook);
    match draft.editable_index() {
        _ if is_named || is_shelved => {}
        Some(index) => draft.splice(&index, vec![place::under(&index, "", &pointer)]),
        None => draft.create(&index_path, &format!("# {}\n\n{pointer}", labels.memory), newest),
    }
}
