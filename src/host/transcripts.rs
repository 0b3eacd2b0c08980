//! The writes to a memory directory that Claude Code's transcripts record.
//!
//! The format is declared unstable, so whatever cannot be read is just no evidence.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use memchr::memmem::Finder;
use rayon::prelude::*;
use serde_json::Value;

use crate::calendar;

/// One successful Write or Edit.
#[derive(Debug)]
pub struct Edit {
    /// Relative to the memory directory.
    pub path: String,
    pub time: SystemTime,
    pub old: String,
    pub new: String,
    id: String,
}

/// The edits under `directory`, oldest first, from the transcripts under `projects`.
pub fn edits(projects: &Path, directory: &Path) -> Vec<Edit> {
    // The transcripts name the directory as the client saw it, which may be through a symlink.
    let names: Vec<_> = directory.iter().rev().take(2).map(|name| name.to_string_lossy()).collect();
    let [name, parent] = names.as_slice() else { return Vec::new() };
    let tail = Value::from(Path::new(parent.as_ref()).join(name.as_ref()).to_string_lossy()).to_string();
    let mention = Finder::new(tail.trim_matches('"'));
    let files = walkdir::WalkDir::new(projects).max_depth(4).sort_by_file_name().into_iter().flatten();
    let is_transcript = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && entry.path().extension().is_some_and(|suffix| suffix == "jsonl")
    };
    let files: Vec<PathBuf> = files.filter(is_transcript).map(walkdir::DirEntry::into_path).collect();
    let mut edits: Vec<Edit> = files.par_iter().flat_map_iter(|file| read(file, directory, &mention)).collect();
    edits.sort_by_key(|edit| edit.time);
    edits
}

fn read(file: &Path, directory: &Path, mention: &Finder) -> Vec<Edit> {
    let Ok(file) = File::open(file) else { return Vec::new() };
    let mut reader = BufReader::with_capacity(1 << 18, file);
    let (tool_use, tool_result) = (Finder::new("\"tool_use\""), Finder::new("\"tool_result\""));
    let mut edits: Vec<Edit> = Vec::new();
    let mut unanswered: Vec<usize> = Vec::new();
    let mut row = Vec::new();
    while next_row(&mut reader, &mut row) {
        let answers = tool_result.find(if unanswered.is_empty() { &[] } else { &row }).is_some();
        if !answers && (mention.find(&row).is_none() || tool_use.find(&row).is_none()) {
            continue;
        }
        let Ok(row) = serde_json::from_slice::<Value>(&row) else { continue };
        for item in row["message"]["content"].as_array().into_iter().flatten() {
            if let Some(edit) = call(&row, item, directory) {
                unanswered.push(edits.len());
                edits.push(edit);
            } else if let Some(at) = unanswered.iter().position(|&at| item["tool_use_id"] == edits[at].id) {
                let edit = &mut edits[unanswered.swap_remove(at)];
                if item["is_error"] == true {
                    edit.new.clear();
                } else if let Some(original) = row["toolUseResult"]["originalFile"].as_str() {
                    original.clone_into(&mut edit.old);
                }
            }
        }
    }
    edits
}

/// `read_until`, with a vectorised search: transcripts run to gigabytes.
fn next_row(reader: &mut impl BufRead, row: &mut Vec<u8>) -> bool {
    row.clear();
    while let Ok(buffer @ [_, ..]) = reader.fill_buf() {
        let end = memchr::memchr(b'\n', buffer);
        let length = end.map_or(buffer.len(), |end| end + 1);
        row.extend_from_slice(&buffer[..length]);
        reader.consume(length);
        if end.is_some() {
            break;
        }
    }
    !row.is_empty()
}

fn call(row: &Value, item: &Value, directory: &Path) -> Option<Edit> {
    if row["type"] != "assistant" || item["type"] != "tool_use" {
        return None;
    }
    let input = &item["input"];
    let new = input["content"].as_str().or(input["new_string"].as_str())?;
    let written = Path::new(input["file_path"].as_str()?);
    let folder =
        written.ancestors().skip(1).find(|folder| folder.canonicalize().is_ok_and(|folder| folder == directory))?;
    Some(Edit {
        path: written.strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/"),
        time: calendar::parse_instant(row["timestamp"].as_str()?)?,
        old: input["old_string"].as_str().unwrap_or_default().to_owned(),
        new: new.to_owned(),
        id: item["id"].as_str().unwrap_or_default().to_owned(),
    })
}
