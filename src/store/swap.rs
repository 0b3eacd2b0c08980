//! Replacing one file while an agent, which takes no lock, may be writing to it.
//!
//! The new text is staged beside the file and exchanged with it. What comes out of the exchange is
//! compared with what was expected, so a write at any moment is seen, and its lines are kept.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::combine::{lines_beyond, union};
use super::disk::Disk;
use crate::error::{Error, IoContext, Result, if_present};
use crate::memory::note::Stamp;
use crate::memory::{paths, read};
use crate::plan::Version;

pub struct Swap<'a> {
    pub live: PathBuf,
    pub staged: PathBuf,
    pub from: Option<&'a Version>,
    pub to: Option<&'a Version>,
}

/// Where the file called `path` really is. No folder on the way may be a symlink.
pub fn real_path(root: &Path, path: &str) -> Result<PathBuf> {
    let live = root.join(path);
    let is_link = |path: &Path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_symlink());
    let linked_folder = live.ancestors().skip(1).take_while(|folder| *folder != root).find(|folder| is_link(folder));
    if !paths::is_inside(path) || linked_folder.is_some() {
        let message = format!("cannot write {}: it would lie outside the memory directory", live.display());
        return Err(Error::new(message, format!("make {} a real folder", linked_folder.unwrap_or(root).display())));
    }
    if is_link(&live) { read::write_target(&live).cannot("write through", &live) } else { Ok(live) }
}

pub fn text_of(path: &Path) -> io::Result<Option<String>> {
    // Opening a FIFO would wait for ever.
    match if_present(fs::metadata(path))? {
        Some(metadata) if !metadata.is_file() => {
            Err(io::Error::new(ErrorKind::InvalidData, "it is not a regular file"))
        }
        _ => if_present(fs::read_to_string(path)),
    }
}

impl<'a> Swap<'a> {
    /// `name` sets the staged file apart from the others of its run.
    pub fn new(live: PathBuf, name: &str, from: Option<&'a Version>, to: Option<&'a Version>) -> Self {
        Self { staged: live.with_file_name(format!(".dream-{name}.tmp")), live, from, to }
    }

    pub fn base(&self) -> Option<&str> {
        self.from.map(|version| version.text.as_str())
    }

    pub fn stage(&self, disk: Disk) -> io::Result<()> {
        let Some(to) = self.to else { return Ok(()) };
        let file = disk.write(&self.staged, &to.text, Some(to.stamp))?;
        // Root may tend another user's memory, which must stay that user's.
        #[cfg(unix)]
        if let Some(owner) = self.live.ancestors().take(2).find_map(|path| fs::metadata(path).ok()) {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(&file, Some(owner.uid()), Some(owner.gid()));
        }
        disk.sync(&file)
    }

    /// Puts the staged text in place. Returns what the file is taken to have held, which is now at `staged`.
    pub fn commit(&self, disk: Disk) -> io::Result<Option<String>> {
        const MOST_TRIES: usize = 50;
        let Some(to) = self.to else { return self.delete(disk) };
        let mut expected = self.base().map(str::to_owned);
        let mut restaged = None;
        for tries_left in (0..MOST_TRIES).rev() {
            let current = text_of(&self.live)?;
            if current != expected && tries_left > 0 {
                let text = current
                    .as_ref()
                    .map_or(to.text.clone(), |current| union(self.base().unwrap_or_default(), &to.text, current));
                restaged =
                    Some(disk.write(&self.staged, &text, Some(Stamp { mtime: SystemTime::now(), ..to.stamp }))?);
                expected = current;
                continue;
            }
            let result = if current.is_some() {
                disk.exchange(&self.staged, &self.live)
            } else {
                disk.rename_new(&self.staged, &self.live)
            };
            match result {
                Err(cause)
                    if matches!(cause.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) && tries_left > 0 => {}
                result => {
                    result?;
                    restaged.iter().try_for_each(|file| disk.sync(file))?;
                    return Ok(current.map(|_| expected.unwrap_or_default()));
                }
            }
        }
        unreachable!("the last try returns")
    }

    /// A file that has changed since it was read stays.
    fn delete(&self, disk: Disk) -> io::Result<Option<String>> {
        let current = text_of(&self.live)?.filter(|current| Some(current.as_str()) == self.base());
        current.map(|current| disk.rename(&self.live, &self.staged).map(|()| current)).transpose()
    }
}

/// Appends to `live` the lines of `displaced` that are neither there nor `known`. Returns whether there were any.
pub fn rescue(disk: Disk, live: &Path, displaced: &str, known: &[&str]) -> io::Result<bool> {
    const MOST_TRIES: usize = 10;
    let foreign = lines_beyond(displaced, known);
    for tries in 0..MOST_TRIES {
        let current = if foreign.is_empty() { String::new() } else { text_of(live)?.unwrap_or_default() };
        let missing = lines_beyond(&foreign, &[&current]);
        if missing.is_empty() {
            return Ok(tries > 0);
        }
        disk.append(
            live,
            &format!("{}{missing}", if current.is_empty() || current.ends_with('\n') { "" } else { "\n" }),
        )?;
        // A writer that read the file just before may be about to replace it. Look again.
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(true)
}
