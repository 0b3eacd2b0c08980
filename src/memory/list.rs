//! Which files of a directory are notes.

use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::read::Scope;
use super::{Memory, paths};
use crate::archive;
use crate::error::{Error, Result};
use crate::text::thousands;

const MOST_FILES: usize = 200_000;

pub struct Listed {
    pub path: String,
    pub is_symlink: bool,
}

/// The files to read. All others are entered in `memory` as unread.
pub fn list(memory: &mut Memory, scope: Scope) -> Result<Vec<Listed>> {
    let root = memory.root.clone();
    let description = memory.layout.describe();
    let relative = |path: &Path| {
        let below_root = path.as_os_str().as_encoded_bytes().get(root.as_os_str().len()..).unwrap_or_default();
        let path = String::from_utf8_lossy(below_root.trim_prefix(std::path::MAIN_SEPARATOR_STR.as_bytes()));
        if cfg!(windows) { path.replace('\\', "/") } else { path.into_owned() }
    };
    let mut files = Vec::new();
    let mut walk = WalkDir::new(&root).min_depth(1).into_iter();
    let mut seen = 0;
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(cause) => {
                let (path, depth) = (cause.path().unwrap_or(&root).to_owned(), cause.depth());
                let cause = cause.into_io_error().unwrap_or_else(|| io::Error::other("it loops"));
                if depth == 0 {
                    return Err(Error::io("read the directory", &root, &cause));
                }
                memory.skip(relative(&path), &format!("cannot be read: {cause}"));
                continue;
            }
        };
        let (path, kind) = (relative(entry.path()), entry.file_type());
        seen += usize::from(!kind.is_dir());
        if seen > MOST_FILES {
            let message =
                format!("{} holds more than {} files, which is dream's limit", root.display(), thousands(MOST_FILES));
            return Err(Error::new(message, "check that this is the memory directory, or split it"));
        }
        let leads_to_archive = path == ".dream" || path == ".dream/archive";
        let is_outside_layout = entry.depth() == 1
            && !path.eq_ignore_ascii_case(description.index)
            && (scope == Scope::Index || (description.has_only_folders && !description.folders.contains(&&*path)));
        let is_ignored = !leads_to_archive && (paths::file_name(&path).starts_with('.') || is_outside_layout);
        let is_note = match path.strip_prefix(paths::ARCHIVE) {
            Some(name) => archive::is_record_file(name) || (scope == Scope::WithArchive && name.ends_with(".md")),
            None => path.ends_with(".md") || path.eq_ignore_ascii_case(description.index),
        };
        if kind.is_dir() {
            if is_ignored {
                walk.skip_current_dir();
                memory.unread.insert(path);
            }
        } else if !is_ignored
            && kind.is_symlink()
            && entry.path().canonicalize().is_ok_and(|target| entry.path().starts_with(target))
        {
            memory.skip(path, "is a symlink loop");
        } else if is_ignored || !is_note {
            memory.unread.insert(path);
        } else if entry.path().to_str().is_none() {
            memory.skip(path, "its name is not UTF-8");
        } else if kind.is_file() || kind.is_symlink() {
            files.push(Listed { path, is_symlink: kind.is_symlink() });
        } else {
            memory.skip(path, "is not a regular file");
        }
    }
    Ok(files)
}
