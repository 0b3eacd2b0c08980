//! What happened to a directory, and the formats in which to tell it.

pub mod diagnostics;
pub mod github;
pub mod html;
pub mod json;
pub mod patch;
pub mod review;
pub mod sarif;
pub mod shell;
pub mod summary;
pub mod table;
pub mod terminal;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::check::budget::{Loss, loss};
use crate::error::Error;
use crate::host::budget::{Budget, Size};
use crate::host::environment;
use crate::host::layout::Layout;
use crate::memory::Memory;
use crate::memory::note::Note;
use crate::outcome::{Change, Finding, Level, Remedy, Rule};
use crate::plan::FileChange;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Checked,
    Previewed,
    /// With the run's number, if there was anything to write.
    Applied(Option<u64>),
    /// The patch was saved here, for the agent to apply.
    HandedOver(PathBuf),
    /// A scheduled run met a directory that is in use.
    Postponed,
}

/// The index at one moment.
pub struct Snapshot {
    pub note: Arc<Note>,
    pub size: Size,
    pub loss: Option<Loss>,
}

pub struct Report {
    pub root: PathBuf,
    /// Why this directory, if the user did not name it.
    pub reason: Option<&'static str>,
    pub layout: Layout,
    /// Whether a command needs `--layout` to accept this directory.
    pub names_layout: bool,
    pub budget: Budget,
    pub status: Status,
    pub notes: usize,
    pub before: Option<Snapshot>,
    pub after: Option<Snapshot>,
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
    pub files: Vec<FileChange>,
    pub notices: Vec<String>,
}

/// A directory that could not be done.
pub struct Failure {
    pub root: PathBuf,
    pub error: Error,
}

impl Snapshot {
    pub fn of(memory: &Memory) -> Option<Self> {
        let note = memory.index()?.clone();
        Some(Self { size: memory.budget.size(&note.text), loss: loss(memory), note })
    }

    pub fn entries_cut(&self) -> usize {
        self.loss.as_ref().map_or(0, |loss| loss.entries.len())
    }
}

impl Report {
    pub fn new(memory: &Memory, status: Status) -> Self {
        Self {
            root: memory.root.clone(),
            reason: None,
            layout: memory.layout,
            names_layout: false,
            budget: memory.budget,
            status,
            notes: memory.live().count(),
            before: Snapshot::of(memory),
            after: None,
            changes: Vec::new(),
            findings: Vec::new(),
            files: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    pub fn is_over_limit(&self) -> bool {
        self.findings.iter().any(|finding| finding.rule == Rule::OverLimit && finding.level == Level::Error)
    }

    /// The command that would act on `finding`.
    pub fn command(&self, finding: &Finding, paths: &shell::Paths) -> Option<String> {
        let arguments = match finding.remedy.as_ref()? {
            Remedy::Run(options) => format!("{options} {}", paths.directory()),
            Remedy::Request(request) => paths.arguments(request),
        };
        let layout = if self.names_layout { format!(" --layout {}", self.layout) } else { String::new() };
        Some(format!("dream {}{layout}", arguments.trim_start()))
    }

    /// Each finding with its command.
    pub fn findings_with_commands(&self) -> impl Iterator<Item = (&Finding, Option<String>)> {
        let paths = shell::Paths::new(&self.root);
        self.findings.iter().map(move |finding| (finding, self.command(finding, &paths)))
    }

    /// The changes as CI shows them, as findings, and then the findings.
    pub fn annotations(&self) -> Vec<(Finding, Option<String>)> {
        let level = if self.status == Status::Previewed { Level::Warning } else { Level::Hint };
        let changes = self.changes.iter().map(|change| (Finding { level, ..change.clone().into_pending() }, None));
        self.findings_with_commands().map(|(finding, command)| (finding.clone(), command)).chain(changes).collect()
    }
}

/// The way from the repository's root to `root`, with a final `/`. Empty outside git.
pub fn repository_prefix(root: &Path) -> String {
    environment::repository_root(root).map_or_default(|repository| prefix_below(repository, root))
}

/// The same for an annotation, which outside git counts from the working directory.
pub fn annotation_prefix(root: &Path) -> String {
    let base = environment::repository_root(root).map(Path::to_owned).or_else(|| std::env::current_dir().ok());
    base.map_or_default(|base| prefix_below(&base, root))
}

fn prefix_below(base: &Path, root: &Path) -> String {
    root.strip_prefix(base).into_iter().flatten().map(|part| part.to_string_lossy() + "/").collect()
}

/// A finding's message as a sentence: most open with a verb whose subject is the file.
pub fn sentence(finding: &Finding) -> String {
    format!("{}: {}", finding.files[0], finding.message)
}
