//! What is known about a note from outside its text: when lines were written, and what git ignores.
//!
//! The passes see only `Evidence`. Each source is consulted when it is first asked for.

pub mod dating;
mod git;
mod ignored;
pub mod previous_run;

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

pub use self::git::Blame;
use self::previous_run::PreviousRun;
use crate::calendar::Day;
use crate::host::layout::Layout;
use crate::host::transcripts::{self, Edit};
use crate::host::{claude, environment};
use crate::memory::Memory;
use crate::memory::note::Note;

pub struct Evidence<'a> {
    /// The memory as it was read.
    memory: &'a Memory,
    today: Day,
    written_on: Option<Day>,
    previous_run: Option<&'a PreviousRun>,
    in_git: bool,
    history: OnceLock<Option<git::History>>,
    ignored: OnceLock<Option<ignored::Ignored>>,
    edits: OnceLock<FxHashMap<String, Vec<Edit>>>,
    shared_mtime: OnceLock<Option<SystemTime>>,
}

/// How far apart the mtimes of one copy or checkout may lie.
const COPY_TIME: Duration = Duration::from_secs(60);

impl<'a> Evidence<'a> {
    pub fn new(memory: &'a Memory, today: Day, written_on: Option<Day>, previous_run: Option<&'a PreviousRun>) -> Self {
        Self {
            memory,
            today,
            written_on,
            previous_run,
            in_git: environment::repository_root(&memory.root).is_some(),
            history: OnceLock::new(),
            ignored: OnceLock::new(),
            edits: OnceLock::new(),
            shared_mtime: OnceLock::new(),
        }
    }

    /// Whether git ignores `path`, which need not exist.
    pub fn is_ignored(&self, path: &str) -> bool {
        let ignored =
            self.ignored.get_or_init(|| self.in_git.then(|| ignored::Ignored::start(&self.memory.root)).flatten());
        ignored.as_ref().is_some_and(|ignored| ignored.contains(path))
    }

    /// The day of a note's last edit by its author. Neither a clone nor dream's own edits change it.
    pub fn last_touched(&self, note: &Note) -> Day {
        let by_mtime = Day::of(note.stamp.mtime);
        let by_git = || self.history()?.last_touched(self.memory.notes.get(note.path.as_str())?);
        dating::modified(note).unwrap_or_else(|| by_git().map_or(by_mtime, |day| day.min(by_mtime)))
    }

    fn history(&self) -> Option<&git::History> {
        self.history.get_or_init(|| self.in_git.then(|| git::History::read(&self.memory.root)).flatten()).as_ref()
    }

    /// The host's successful writes to `path`, oldest first.
    fn edits(&self, path: &str) -> &[Edit] {
        let by_path = self.edits.get_or_init(|| {
            let config =
                claude::config_folder().filter(|_| matches!(self.memory.layout, Layout::Claude | Layout::Subagent));
            let mut by_path: FxHashMap<String, Vec<Edit>> = FxHashMap::default();
            for edit in config.map_or_default(|config| transcripts::edits(&config.join("projects"), &self.memory.root))
            {
                by_path.entry(edit.path.clone()).or_default().push(edit);
            }
            by_path
        });
        by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether most of a larger folder has this note's mtime, as after a copy or clone.
    fn has_shared_mtime(&self, note: &Note) -> bool {
        const SMALLEST_FOLDER: usize = 6;
        let is_near = |a: SystemTime, b: SystemTime| {
            a.duration_since(b).unwrap_or_else(|earlier| earlier.duration()) <= COPY_TIME
        };
        let shared = self.shared_mtime.get_or_init(|| {
            // dream's own files share the index's mtime, which is no sign of a copy.
            let mut times: Vec<SystemTime> =
                self.memory.live().filter(|note| note.made.is_none()).map(|note| note.stamp.mtime).collect();
            times.sort_unstable();
            let median = *times.get(times.len() / 2).filter(|_| times.len() >= SMALLEST_FOLDER)?;
            (times.iter().filter(|&&time| is_near(time, median)).count() * 2 > times.len()).then_some(median)
        });
        shared.is_some_and(|shared| is_near(shared, note.stamp.mtime))
    }
}
