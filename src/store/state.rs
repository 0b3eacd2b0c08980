//! What dream remembers about one directory, in the user's state folder. Reading it takes no lock.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, IoContext, Result, if_present};
use crate::evidence::previous_run::PreviousRun;
use crate::outcome::Change;
use crate::plan::FileChange;
use crate::text;

pub const VERSION: u32 = 1;
/// How many runs and undos the journal keeps.
pub const KEPT_RUNS: usize = 100;
pub const STAGED: &str = "staged.tmp";
pub const PENDING: &str = "pending.json";
pub const PREVIOUS_RUN: &str = "previous-run.json";
pub const DECLINED: &str = "declined.json";

/// The journal's entry for a run or an undo.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub number: u64,
    pub directory: String,
    pub time: SystemTime,
    /// The run that this one takes back.
    pub undoes: Option<u64>,
    pub changes: Vec<Change>,
    pub files: Vec<FileChange>,
    /// The folders that it had to create, outermost first.
    pub new_folders: Vec<String>,
}

/// The ids of changes that are not to be made again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Declined {
    /// In any run.
    pub never: BTreeSet<String>,
    /// In a scheduled run.
    pub undone: BTreeSet<String>,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    contents: &'a T,
}

pub fn encode(contents: &impl Serialize) -> String {
    serde_json::to_string(&Versioned { version: VERSION, contents }).expect("dream's records are plain data") + "\n"
}

pub fn load<T: DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let Some(json) = if_present(fs::read(file)).cannot("read", file)? else { return Ok(None) };
    let damaged = |cause: serde_json::Error| {
        Error::new(format!("{} is damaged: {cause}", file.display()), "move it away and try again")
    };
    match serde_json::from_slice::<Header>(&json).map_err(damaged)?.version {
        VERSION => serde_json::from_slice(&json).map_err(damaged),
        other => Err(Error::new(
            format!("{} has format version {other}, and this dream reads version {VERSION}", file.display()),
            "upgrade dream",
        )),
    }
}

#[derive(Clone, Debug)]
pub struct State {
    pub folder: PathBuf,
}

impl State {
    /// `root` must be without symlinks.
    pub fn of(state_folder: &Path, root: &Path) -> Self {
        Self { folder: state_folder.join(text::fingerprint(&[&root.to_string_lossy()], 16)) }
    }

    pub fn run_file(&self, number: u64) -> PathBuf {
        self.folder.join(format!("run-{number}.json"))
    }

    /// Oldest first.
    pub fn run_numbers(&self) -> Result<Vec<u64>> {
        let entries =
            if_present(fs::read_dir(&self.folder)).cannot("read", &self.folder)?.into_iter().flatten().flatten();
        let number = |entry: fs::DirEntry| entry.file_name().to_str()?.strip_circumfix("run-", ".json")?.parse().ok();
        let mut numbers: Vec<u64> = entries.filter_map(number).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub fn run(&self, number: u64) -> Result<Option<Run>> {
        load(&self.run_file(number))
    }

    /// Whether a run is under way, or was cut short.
    pub fn has_pending_run(&self) -> bool {
        self.folder.join(PENDING).exists()
    }

    pub fn declined(&self) -> Result<Declined> {
        Ok(load(&self.folder.join(DECLINED))?.unwrap_or_default())
    }

    /// A record that cannot be read is just no evidence.
    pub fn previous_run(&self) -> Option<PreviousRun> {
        load(&self.folder.join(PREVIOUS_RUN)).ok()?
    }
}
