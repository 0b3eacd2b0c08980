//! What the last scheduled run leaves for the morning.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::error::{IoContext, Result};
use crate::host::environment;
use crate::store::disk::{self, Disk};
use crate::store::state;

const RECORD: &str = "last-scheduled-run.json";

#[derive(Serialize, Deserialize)]
pub struct LastRun {
    pub time: SystemTime,
    /// None until it ends, and so for a run that was killed.
    pub exit_code: Option<u8>,
}

pub fn report_file() -> Result<PathBuf> {
    Ok(environment::state_folder()?.join("last-report.txt"))
}

pub fn load() -> Result<Option<LastRun>> {
    state::load(&environment::state_folder()?.join(RECORD))
}

pub fn save(exit_code: Option<u8>, report: &str) -> Result<()> {
    let folder = environment::state_folder()?;
    disk::create_private_folder(&folder).cannot("create", &folder)?;
    let files = [
        (report_file()?, report.to_owned()),
        (folder.join(RECORD), state::encode(&LastRun { time: SystemTime::now(), exit_code })),
    ];
    files
        .iter()
        .try_for_each(|(file, contents)| Disk::default().write(file, contents, None).map(drop).cannot("write", file))
}
