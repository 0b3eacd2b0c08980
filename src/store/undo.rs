//! Taking a run back. An undo is a run of its own, journalled like any other.

use std::fs;

use super::state::{DECLINED, PREVIOUS_RUN, Run};
use super::{Applied, Store, combine, swap};
use crate::error::{Error, IoContext, Result};
use crate::memory::note::Stamp;
use crate::memory::read;
use crate::plan::{FileChange, Version};
use crate::report::shell::Paths;

impl Store<'_> {
    /// Takes back the latest run that stands, and returns it. Nothing if opening the store has just done so.
    pub fn undo(&mut self) -> Result<Option<Run>> {
        if self.recovered_run {
            return Ok(None);
        }
        let run = self.latest_standing()?;
        let (mut files, mut conflicts) = (Vec::new(), Vec::new());
        for file in &run.files {
            match self.inverse(file)? {
                Some(inverse) => files.push(inverse),
                None => conflicts.push(file.path.as_str()),
            }
        }
        if !conflicts.is_empty() {
            let message = format!("cannot undo run {}: later edits overlap it in {}", run.number, conflicts.join(", "));
            return Err(Error::new(
                message,
                format!(
                    "nothing was changed; `dream show {} {}` prints the run, to revert by hand",
                    run.number,
                    Paths::new(&self.root).directory()
                ),
            ));
        }
        files.retain(|file| file.before.is_some() || file.after.is_some());
        let mut declined = self.state.declined()?;
        declined.undone.extend(run.changes.iter().map(|change| change.id.clone()));
        self.save(DECLINED, &declined)?;
        // The phrases that come back would look newly written.
        let record = self.state.folder.join(PREVIOUS_RUN);
        self.disk.remove(&record).cannot("remove", &record)?;
        if let Applied::Raced(path) = self.commit(files, Vec::new(), Some(run.number))? {
            return Err(Error::new(
                format!("cannot undo run {}: {path} is being written to", run.number),
                "nothing was changed; try again",
            ));
        }
        run.new_folders.iter().rev().for_each(|folder| self.disk.tidy(&self.root.join(folder)));
        Ok(Some(run))
    }

    fn latest_standing(&self) -> Result<Run> {
        let mut undone = Vec::new();
        for number in self.state.run_numbers()?.into_iter().rev() {
            match self.state.run(number)? {
                Some(Run { undoes: Some(target), .. }) => undone.push(target),
                Some(run) if !undone.contains(&number) => return Ok(run),
                _ => {}
            }
        }
        Err(Error::new(
            format!("there is no run to undo in {}", self.root.display()),
            "`dream log` lists the runs that dream remembers",
        ))
    }

    /// The change that takes `file` back and keeps later edits. Nothing if they overlap it.
    fn inverse(&self, file: &FileChange) -> Result<Option<FileChange>> {
        let live = swap::real_path(&self.root, &file.path)?;
        let current = match swap::text_of(&live).cannot("read", &live)? {
            Some(text) => Some(Version { text, stamp: read::stamp(&fs::metadata(&live).cannot("read", &live)?) }),
            None => None,
        };
        let restored = match (&file.before, &file.after, &current) {
            (before, after, current)
                if after.as_ref().map(|version| &version.text) == current.as_ref().map(|version| &version.text) =>
            {
                before.clone()
            }
            (None, _, None) => None,
            (Some(before), None, Some(current)) if before.text == current.text => Some(before.clone()),
            (Some(before), Some(after), Some(current)) => {
                let Some(text) = combine::merge(&after.text, &before.text, &current.text) else { return Ok(None) };
                let stamp = Stamp { mtime: current.stamp.mtime + std::time::Duration::from_secs(1), ..current.stamp };
                Some(Version { text, stamp })
            }
            _ => return Ok(None),
        };
        Ok(Some(FileChange { path: file.path.clone(), before: current, after: restored, renamed_from: None }))
    }
}
