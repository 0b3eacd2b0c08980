//! Applies a plan so that it can be undone, and so that a crash or another writer loses nothing.
//!
//! A run is journalled as pending, staged, swapped in file by file, and only then given its number.
//! Whoever next takes the lock rolls a pending run back.

mod combine;
pub mod disk;
mod parked;
mod recover;
pub mod state;
mod swap;
mod undo;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::Serialize;

use self::disk::Disk;
use self::state::{KEPT_RUNS, PENDING, Run, State};
use self::swap::Swap;
use crate::error::{Error, IoContext, Result};
use crate::host::layout;
use crate::outcome::Change;
use crate::plan::FileChange;

pub struct Store<'a> {
    pub state: State,
    /// What the user should know of what the store did unasked.
    pub notices: Vec<String>,
    root: PathBuf,
    disk: Disk<'a>,
    /// Whether opening it rolled a run back.
    recovered_run: bool,
    /// The system releases it, however the process ends.
    _lock: File,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Applied {
    Run(u64),
    /// This file changed after it was read. Nothing was written.
    Raced(String),
}

impl<'a> Store<'a> {
    /// Waits for any other dream on `root`, and rolls back a run that was cut short.
    pub fn open(state_folder: &Path, root: &Path, disk: Disk<'a>) -> Result<Self> {
        let state = State::of(state_folder, root);
        disk::create_private_folder(&state.folder).cannot("create the journal in", &state.folder)?;
        let lock_path = state.folder.join("lock");
        let lock =
            disk::open_private(&lock_path).and_then(|lock| lock.lock().map(|()| lock)).cannot("lock", &lock_path)?;
        let mut store =
            Self { state, notices: Vec::new(), root: root.to_owned(), disk, recovered_run: false, _lock: lock };
        store.recover()?;
        Ok(store)
    }

    /// Replaces one of the state's own files.
    pub fn save(&self, name: &str, contents: &impl Serialize) -> Result<()> {
        let file = self.state.folder.join(name);
        self.disk.save(&file, &state::encode(contents)).cannot("write", &file)
    }

    pub fn apply(&mut self, files: &[FileChange], changes: &[Change]) -> Result<Applied> {
        self.commit(files.to_vec(), changes.to_vec(), None)
    }

    /// Leaves `patch` in the directory for its agent to apply, or removes the last one if this is empty.
    pub fn hand_over(&self, patch: &str) -> Result<Option<PathBuf>> {
        let file = swap::real_path(&self.root, ".dream/pending.patch")?;
        if patch.is_empty() {
            return self.disk.remove(&file).cannot("remove", &file).map(|()| None);
        }
        self.disk
            .create_folder(&self.root.join(".dream"))
            .and_then(|()| self.disk.save(&file, patch))
            .cannot("write", &file)?;
        Ok(Some(file))
    }

    fn swaps<'f>(&self, files: &'f [FileChange]) -> Result<Vec<Swap<'f>>> {
        let swap = |(at, file): (usize, &'f FileChange)| {
            Ok(Swap::new(
                swap::real_path(&self.root, &file.path)?,
                &at.to_string(),
                file.before.as_ref(),
                file.after.as_ref(),
            ))
        };
        files.iter().enumerate().map(swap).collect()
    }

    fn commit(&mut self, mut files: Vec<FileChange>, changes: Vec<Change>, undoes: Option<u64>) -> Result<Applied> {
        // Text arrives in its new place before it leaves the old one, and the index is edited last.
        let is_index = |file: &FileChange| layout::is_index_name(&file.path);
        files.sort_by_key(|file| (file.after.is_none(), file.before.is_some(), is_index(file)));
        for (file, swap) in files.iter().zip(self.swaps(&files)?) {
            let current = swap::text_of(&swap.live).cannot("read", &swap.live)?;
            // Lines that were only appended are carried along, or a busy agent would starve the run.
            let has_grown = || {
                swap.base().zip(current.as_ref()).is_some_and(|(base, current)| {
                    swap.to.is_some() && !base.is_empty() && combine::appended(base, current).is_some()
                })
            };
            if current.as_deref() != swap.base() && !has_grown() {
                return Ok(Applied::Raced(file.path.clone()));
            }
        }
        let folders: BTreeSet<&str> =
            files.iter().flat_map(|file| file.path.match_indices('/').map(|(end, _)| &file.path[..end])).collect();
        let new_folders =
            folders.into_iter().filter(|folder| !self.root.join(folder).exists()).map(str::to_owned).collect();
        let numbers = self.state.run_numbers()?;
        let number = numbers.last().map_or(1, |last| last + 1);
        let run = Run {
            number,
            directory: self.root.to_string_lossy().into_owned(),
            time: SystemTime::now(),
            undoes,
            changes,
            files,
            new_folders,
        };
        if let Err(failure) = self.write(&run) {
            let outcome = if self.recover().is_ok() {
                "nothing was changed"
            } else {
                "the next dream command will roll the run back"
            };
            return Err(Error::new(failure.message, format!("{outcome}; {}", failure.hint)));
        }
        // The run stands, whatever happens to these.
        _ = self.disk.sync_folder(&self.state.folder);
        numbers.iter().rev().skip(KEPT_RUNS - 1).for_each(|&old| _ = self.disk.remove(&self.state.run_file(old)));
        Ok(Applied::Run(number))
    }

    fn write(&mut self, run: &Run) -> Result<()> {
        let (disk, swaps) = (self.disk, self.swaps(&run.files)?);
        self.save(PENDING, run)?;
        disk.sync_folder(&self.state.folder).cannot("sync", &self.state.folder)?;
        for folder in run.new_folders.iter().map(|folder| self.root.join(folder)) {
            disk.create_folder(&folder).cannot("create", &folder)?;
        }
        swaps.par_iter().try_for_each(|swap| swap.stage(disk).cannot("write", &swap.live))?;
        let displaced =
            swaps.iter().map(|swap| swap.commit(disk).cannot("replace", &swap.live)).collect::<Result<Vec<_>>>()?;
        let touched = swaps.iter().filter_map(|swap| swap.live.parent().map(Path::to_owned));
        let parents = run.new_folders.iter().filter_map(|folder| self.root.join(folder).parent().map(Path::to_owned));
        touched
            .chain(parents)
            .collect::<BTreeSet<_>>()
            .par_iter()
            .try_for_each(|folder| disk.sync_folder(folder).cannot("sync", folder))?;
        self.park(run, &swaps, displaced)?;
        disk.rename(&self.state.folder.join(PENDING), &self.state.run_file(run.number))
            .cannot("write the journal in", &self.state.folder)
    }
}
