//! A writer that opened a file before the swap goes on writing to the displaced one.
//! So displaced files wait in the state folder until the next command, which looks at them again.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Store;
use super::state::{self, Run};
use super::swap::{self, Swap};
use crate::error::{IoContext, Result, if_present};

const LIST: &str = "parked.json";

#[derive(Serialize, Deserialize)]
struct Parked {
    /// For each file of the run, its path and how many bytes of the displaced one are accounted for.
    files: Vec<(String, usize)>,
}

impl Store<'_> {
    fn parking_place(&self, position: usize) -> PathBuf {
        self.state.folder.join(format!("parked-{position}.md"))
    }

    /// `expected` is what each swap took its file to hold.
    pub(super) fn park(&mut self, run: &Run, swaps: &[Swap], expected: Vec<Option<String>>) -> Result<()> {
        let files = run
            .files
            .iter()
            .zip(&expected)
            .map(|(file, expected)| (file.path.clone(), expected.as_ref().map_or(0, String::len)))
            .collect();
        self.save(LIST, &Parked { files })?;
        for (at, (swap, expected)) in swaps.iter().zip(expected).enumerate() {
            let Some(expected) = expected else { continue };
            let displaced = fs::read(&swap.staged).cannot("read", &swap.staged)?;
            if displaced != expected.as_bytes() {
                self.rescue(&run.files[at].path, &String::from_utf8_lossy(&displaced), &[&expected])?;
            }
            // The state folder may be on another file system.
            self.disk
                .rename(&swap.staged, &self.parking_place(at))
                .or_else(|_| self.disk.remove(&swap.staged))
                .cannot("remove", &swap.staged)?;
        }
        Ok(())
    }

    pub(super) fn release_parked(&mut self) -> Result<()> {
        let list = self.state.folder.join(LIST);
        let Some(Parked { files }) = state::load(&list)? else { return Ok(()) };
        for (at, (path, known)) in files.iter().enumerate() {
            let place = self.parking_place(at);
            if let Some(bytes) = if_present(fs::read(&place)).cannot("read", &place)? {
                self.rescue(path, &String::from_utf8_lossy(bytes.get(*known..).unwrap_or_default()), &[])?;
                self.disk.remove(&place).cannot("remove", &place)?;
            }
        }
        self.disk.remove(&list).cannot("remove", &list)
    }

    pub(super) fn rescue(&mut self, path: &str, displaced: &str, known: &[&str]) -> Result<()> {
        if displaced.is_empty() {
            return Ok(());
        }
        let live = swap::real_path(&self.root, path)?;
        if swap::rescue(self.disk, &live, displaced, known).cannot("write", &live)? {
            self.notices.push(format!("{path} was written to as dream replaced it; those lines are now at its end"));
        }
        Ok(())
    }
}
