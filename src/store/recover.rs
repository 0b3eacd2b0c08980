//! Rolling back a run that was cut short. It may itself be cut short, and start again.

use std::fs;
use std::io::ErrorKind;

use super::Store;
use super::state::{self, PENDING, Run, STAGED};
use super::swap::{self, Swap};
use crate::error::{IoContext, Result, if_present};
use crate::plan::FileChange;

impl Store<'_> {
    pub(super) fn recover(&mut self) -> Result<()> {
        let (pending, staged) = (self.state.folder.join(PENDING), self.state.folder.join(STAGED));
        if staged.exists() {
            self.disk.remove(&staged).cannot("remove", &staged)?;
        }
        if let Some(run) = state::load::<Run>(&pending)? {
            for (at, file) in run.files.iter().enumerate().rev() {
                self.roll_back(at, file)?;
            }
            run.new_folders.iter().rev().for_each(|folder| self.disk.tidy(&self.root.join(folder)));
            self.disk.sync_folder(&self.root).cannot("sync", &self.root)?;
            self.disk.remove(&pending).cannot("remove", &pending)?;
            self.recovered_run = run.undoes.is_none();
            self.notices.push(format!(
                "{} was cut short, and has been rolled back",
                if self.recovered_run { "the last run" } else { "the last undo" }
            ));
        }
        self.release_parked()
    }

    fn roll_back(&mut self, at: usize, file: &FileChange) -> Result<()> {
        let live = swap::real_path(&self.root, &file.path)?;
        let forward = Swap::new(live.clone(), &at.to_string(), None, None);
        let back = Swap::new(live.clone(), &format!("{at}-back"), file.after.as_ref(), file.before.as_ref());
        let leftovers = [
            forward.staged.with_extension("old"),
            back.staged.with_extension("old"),
            forward.staged,
            back.staged.clone(),
        ];
        let read_leftovers =
            || leftovers.iter().map(|path| if_present(fs::read(path)).cannot("read", path)).collect::<Result<Vec<_>>>();
        let mut displaced = read_leftovers()?;
        let before = file.before.as_ref().map(|version| version.text.as_str());
        let is_changed = match swap::text_of(&live) {
            // A file that the run was to delete is either untouched or gone.
            Ok(current) if file.after.is_none() => current.is_none(),
            Ok(current) => current.is_some() && current.as_deref() != before,
            Err(cause) if cause.kind() == ErrorKind::InvalidData => false,
            Err(cause) => return Err(cause).cannot("read", &live),
        };
        if is_changed {
            back.stage(self.disk).and_then(|()| back.commit(self.disk)).cannot("restore", &live)?;
            displaced.extend(read_leftovers()?);
        }
        let known = [before.unwrap_or_default(), back.base().unwrap_or_default()];
        for bytes in displaced.into_iter().flatten() {
            // A file that was still being staged ends in the middle of a line.
            if !known.iter().any(|text| text.as_bytes().starts_with(&bytes)) {
                self.rescue(&file.path, &String::from_utf8_lossy(&bytes), &known)?;
            }
        }
        leftovers.iter().filter(|path| path.exists()).try_for_each(|path| self.disk.remove(path).cannot("remove", path))
    }
}
