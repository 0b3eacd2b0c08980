//! The archive's records: why each note is there, and the text that was dropped from a live file.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::memory::Memory;
use crate::memory::paths::{self, ARCHIVE};
use crate::outcome::Rule;
use crate::text;

pub const VERSION: u32 = 1;
pub const LEDGER: &str = ".dream/archive/records.jsonl";
const REMOVED_SUFFIX: &str = ".removed.md";
const LABEL: (&str, &str) = ("<!-- dream ", " -->");

/// One line of the ledger.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub rule: Rule,
    /// Where the note lived.
    pub path: String,
    pub archived_as: String,
    pub reason: String,
    /// The note that took its links.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub successor: Option<String>,
}

/// What stands above each piece of dropped text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Label {
    pub version: u32,
    pub rule: Rule,
    /// The heading that the text stood under.
    pub section: String,
    pub reason: String,
}

/// Whether a file in the archive is one of dream's records, rather than a note.
pub fn is_record_file(name: &str) -> bool {
    name == &LEDGER[ARCHIVE.len()..] || name.ends_with(REMOVED_SUFFIX)
}

/// The file that holds the text dropped from the live file `path`.
pub fn removed_path(path: &str) -> String {
    format!("{ARCHIVE}{}{}{REMOVED_SUFFIX}", paths::folder(path), paths::stem(path))
}

/// The reason that a dropped pointer carries, by which `restore` finds it again.
pub fn pointer_reason(archived_as: &str) -> String {
    format!("its note is now {archived_as}")
}

/// Oldest first. A line that is no record, after a bad merge say, is passed over.
pub fn records(memory: &Memory) -> Vec<Record> {
    let lines = memory.notes.get(LEDGER).into_iter().flat_map(|ledger| ledger.text.lines());
    lines.filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// The live notes that the user brought back, and that no pass may take away again.
pub fn restored(memory: &Memory) -> BTreeSet<String> {
    let mut restored = BTreeSet::new();
    for record in records(memory) {
        if record.rule == Rule::Restore {
            restored.insert(record.path)
        } else {
            restored.remove(&record.path)
        };
    }
    restored
}

impl Record {
    pub fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

impl Label {
    /// `text` under this label.
    pub fn above(&self, text: &str) -> String {
        // `>` is escaped so that no heading can end the comment.
        let json = serde_json::to_string(self).unwrap_or_default().replace('>', r"\u003e");
        format!("{}{json}{}\n{}\n\n", LABEL.0, LABEL.1, text.trim_end())
    }
}

/// The pieces of a `.removed.md` file, oldest first.
pub fn dropped_pieces(removed: &str) -> Vec<(Label, Range<usize>)> {
    let mut pieces: Vec<(Label, Range<usize>)> = Vec::new();
    for (start, line) in text::lines(removed) {
        let json = line.trim_end().strip_circumfix(LABEL.0, LABEL.1);
        let end = start + line.len();
        match (json.and_then(|json| serde_json::from_str(json).ok()), pieces.last_mut()) {
            (Some(label), _) => pieces.push((label, end..end)),
            (None, Some((_, range))) => range.end = end,
            (None, None) => {}
        }
    }
    pieces
}
