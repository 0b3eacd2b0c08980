//! One directory, from reading it to the report of what was done.

use std::time::{Duration, SystemTime};

use super::progress::Progress;
use super::target::Target;
use crate::error::{Error, Result};
use crate::host::environment;
use crate::memory::Memory;
use crate::passes::dates;
use crate::plan::{self, Plan};
use crate::report::{Report, Snapshot, Status, patch};
use crate::store::disk::Disk;
use crate::store::state::PREVIOUS_RUN;
use crate::store::{Applied, Store};

/// A scheduled run leaves a directory that was written to this lately.
const IN_USE: Duration = Duration::from_secs(10 * 60);
const MOST_ATTEMPTS: usize = 4;
/// How often a directory advances the progress bar.
pub const STEPS: usize = 3;

/// Reads, plans and, unless this is a preview, writes. What was read is returned only for the caller to free, or not.
pub fn execute(
    target: &Target,
    is_preview: bool,
    is_scheduled: bool,
    progress: &Progress,
) -> Result<(Report, Vec<Memory>)> {
    let mut store = if is_preview {
        None
    } else {
        Some(Store::open(&environment::state_folder()?, &target.located.root, Disk::default())?)
    };
    let options = target.remembering_options(is_scheduled)?;
    let mut contested = String::new();
    for _ in 0..MOST_ATTEMPTS {
        progress.step("reading");
        let memory = target.read()?;
        if is_scheduled && !is_preview && is_in_use(&memory) {
            let notices = store.map_or_default(|store| store.notices);
            return Ok((Report { notices, ..target.report(&memory, Status::Postponed) }, Vec::new()));
        }
        progress.step("planning");
        let plan = plan::plan(&memory, &options)?;
        progress.step("writing");
        let status = match &mut store {
            None => Status::Previewed,
            Some(store) if target.belongs_to_openclaw => {
                store.hand_over(&patch::render(&plan.files, ""))?.map_or(Status::Applied(None), Status::HandedOver)
            }
            Some(_) if plan.files.is_empty() => Status::Applied(None),
            Some(store) => match store.apply(&plan.files, &plan.changes)? {
                Applied::Run(number) => Status::Applied(Some(number)),
                Applied::Raced(path) => {
                    contested = path;
                    continue;
                }
            },
        };
        let mut report = target.report(&memory, status);
        if let Some(mut store) = store {
            let on_disk = if target.belongs_to_openclaw { &memory } else { &plan.after };
            // Without this record the next run only knows less.
            store.notices.extend(
                store.save(PREVIOUS_RUN, &dates::record_of_run(on_disk, &options)).err().map(|error| error.message),
            );
            report.notices.append(&mut store.notices);
        }
        let Plan { after, changes, findings, files } = plan;
        return Ok((Report { after: Snapshot::of(&after), changes, findings, files, ..report }, vec![memory, after]));
    }
    Err(Error::new(
        format!("{} keeps changing as dream reads it", target.located.root.join(contested).display()),
        "nothing was written; try again when the agent is idle",
    ))
}

fn is_in_use(memory: &Memory) -> bool {
    let now = SystemTime::now();
    memory.live().any(|note| now.duration_since(note.stamp.mtime).unwrap_or_else(|ahead| ahead.duration()) < IN_USE)
}
