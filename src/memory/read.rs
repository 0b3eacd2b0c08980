//! Reading a memory directory from disk, each file once.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use encoding_rs::UTF_8;
use rayon::prelude::*;

use super::Memory;
use super::list::{Listed, list};
use super::note::{Note, Stamp, Storage};
use crate::error::{Error, Result};
use crate::host::budget::Budget;
use crate::host::layout::{Layout, Role};
use crate::outcome::{Finding, Rule};
use crate::text::thousands;

pub const LARGEST_FILE: u64 = 16 << 20;

/// How much of a directory a command needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Only the index, in a folder that is not memory.
    Index,
    /// The live notes, and the archive's records.
    Live,
    WithArchive,
}

pub fn read(root: &Path, layout: Layout, budget: Budget, scope: Scope) -> Result<Memory> {
    let index_path = layout.describe().index.to_owned();
    let mut memory = Memory {
        root: root.to_owned(),
        layout,
        budget,
        index_path,
        notes: [].into(),
        unread: [].into(),
        problems: Vec::new(),
    };
    let mut files = list(&mut memory, scope)?;
    files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    let spellings = || files.iter().map(|file| &file.path).filter(|path| path.eq_ignore_ascii_case(&memory.index_path));
    if let Some(spelt) = spellings().min_by_key(|path| **path != memory.index_path) {
        memory.index_path = spelt.clone();
    }
    let results: Vec<_> =
        files.par_iter().map_init(Vec::new, |buffer, file| read_note(&memory, file, buffer)).collect::<Result<_>>()?;
    let mut notes = Vec::with_capacity(files.len());
    for (file, result) in files.into_iter().zip(results) {
        match result {
            Ok(note) => {
                if let Some(reason) = note.storage.frozen {
                    memory.problems.push(Finding::new(Rule::Unreadable, &file.path, format!("{reason}; left alone")));
                }
                notes.push((Arc::from(file.path), note));
            }
            Err(cause) if file.path == memory.index_path => {
                return Err(Error::io("read", &root.join(&file.path), &cause));
            }
            Err(cause) => memory.skip(file.path, &format!("cannot be read: {cause}")),
        }
    }
    memory.notes = notes.into_iter().collect();
    memory.problems.sort_by(|a, b| a.files.cmp(&b.files));
    Ok(memory)
}

impl Memory {
    pub(super) fn skip(&mut self, path: String, reason: &str) {
        self.problems.push(Finding::new(Rule::Unreadable, &path, format!("{reason}; left alone")));
        self.unread.insert(path);
    }
}

/// The outer error stops the command; the inner one concerns only this file.
fn read_note(memory: &Memory, file: &Listed, bytes: &mut Vec<u8>) -> Result<io::Result<Arc<Note>>> {
    let path = memory.root.join(&file.path);
    let open = || -> io::Result<_> {
        let frozen = if file.is_symlink { judge_symlink(&memory.root, &path)? } else { None };
        let handle = File::open(&path)?;
        Ok((handle.metadata()?, handle, frozen))
    };
    let (metadata, handle, frozen) = match open() {
        Ok(opened) => opened,
        Err(cause) => return Ok(Err(cause)),
    };
    if metadata.len() > LARGEST_FILE {
        let message = format!(
            "{} is {} bytes, and dream's limit is 16 MiB a file",
            path.display(),
            thousands(metadata.len() as usize)
        );
        return Err(Error::new(message, "split the file, or move it out of the memory directory"));
    }
    bytes.clear();
    bytes.reserve(metadata.len() as usize);
    // Stopping at the known length saves a system call. A later append is met when writing.
    Ok(handle.take(metadata.len()).read_to_end(bytes).map(|_| {
        let (text, encoding, has_errors) = UTF_8.decode(bytes);
        let frozen = frozen.or(match () {
            () if encoding != UTF_8 => Some("is UTF-16, which the host cannot load (save it as UTF-8)"),
            () if has_errors => Some("is not valid UTF-8 (save it as UTF-8)"),
            () if memchr::memchr(0, bytes).is_some() => Some("holds NUL bytes (save it as UTF-8 text)"),
            () if has_conflict_markers(&text) => Some("holds merge-conflict markers (resolve them)"),
            () => None,
        });
        let storage = Storage { bom: bytes.starts_with("\u{FEFF}".as_bytes()), symlink: file.is_symlink, frozen };
        let role = if file.path == memory.index_path { Role::Index } else { memory.layout.role(&file.path) };
        Arc::new(Note::new(file.path.clone(), text.into_owned(), role, stamp(&metadata), storage))
    }))
}

fn has_conflict_markers(text: &str) -> bool {
    let opens_line = |marker: &str| {
        memchr::memmem::find_iter(text.as_bytes(), marker).any(|at| at == 0 || text.as_bytes()[at - 1] == b'\n')
    };
    text.contains("<<<<<<< ") && opens_line("<<<<<<< ") && opens_line(">>>>>>> ")
}

/// Why a symlinked note is only read. An error if it is not even that.
fn judge_symlink(root: &Path, link: &Path) -> io::Result<Option<&'static str>> {
    let target = write_target(link)?;
    Ok(target.starts_with(root).then_some("is a symlink to another file in this directory"))
}

/// The file behind a symlink, if dream may write through to it.
pub fn write_target(link: &Path) -> io::Result<PathBuf> {
    let target = link.canonicalize()?;
    let metadata = fs::metadata(&target)?;
    #[cfg(unix)]
    let is_ours = std::os::unix::fs::MetadataExt::uid(&metadata) == rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    let is_ours = true;
    if metadata.is_file() && is_ours && target.extension().is_some_and(|suffix| suffix == "md") {
        Ok(target)
    } else {
        Err(io::Error::other("it is a symlink to something other than a regular .md file of this user"))
    }
}

pub fn stamp(metadata: &Metadata) -> Stamp {
    #[cfg(unix)]
    let mode = std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777;
    #[cfg(not(unix))]
    let mode = if metadata.permissions().readonly() { 0o444 } else { 0o644 };
    Stamp { mtime: metadata.modified().unwrap_or(UNIX_EPOCH).max(UNIX_EPOCH), mode }
}
