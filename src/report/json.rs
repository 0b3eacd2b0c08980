//! The JSON output, and its schema.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Failure, Report, Snapshot, Status};
use crate::host::budget::{Limits, Size};
use crate::host::layout::Layout;
use crate::outcome::{Change, Finding};

const VERSION: u32 = 1;

/// The output of dream with `--format json`.
#[derive(Serialize, JsonSchema)]
struct Output<'a> {
    /// The format's version. New keys and rules may appear without a new version.
    version: u32,
    directories: Vec<Directory<'a>>,
    changes: Vec<ChangeIn<'a>>,
    findings: Vec<FindingIn<'a>>,
    /// The directories that could not be done.
    errors: Vec<Failed<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Directory<'a> {
    /// Absolute.
    path: String,
    layout: Layout,
    status: Outcome,
    /// The number that `dream show` takes, if files were written.
    run: Option<u64>,
    limits: Limits,
    before: Option<Index<'a>>,
    after: Option<Index<'a>>,
    notices: &'a [String],
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    Checked,
    Previewed,
    Applied,
    /// The patch was saved for the agent to apply.
    HandedOver,
    Postponed,
}

#[derive(Serialize, JsonSchema)]
struct Index<'a> {
    file: &'a str,
    #[serde(flatten)]
    size: Size,
    /// The first line that the host drops, if any.
    first_cut_line: Option<usize>,
    entries_cut: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ChangeIn<'a> {
    /// A position in `directories`.
    directory: usize,
    #[serde(flatten)]
    change: &'a Change,
}

#[derive(Serialize, JsonSchema)]
struct FindingIn<'a> {
    /// A position in `directories`.
    directory: usize,
    #[serde(flatten)]
    finding: &'a Finding,
    /// The shell command that would act on it.
    command: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Failed<'a> {
    path: String,
    message: &'a str,
    hint: &'a str,
}

fn index(snapshot: &Snapshot) -> Index<'_> {
    let first_cut_line = snapshot.loss.as_ref().map(|loss| snapshot.note.lines().number(loss.range.start));
    Index {
        file: &snapshot.note.path,
        size: snapshot.size,
        first_cut_line,
        entries_cut: snapshot.loss.iter().flat_map(|loss| loss.names(&snapshot.note)).collect(),
    }
}

fn directory(report: &Report) -> Directory<'_> {
    let (status, run) = match report.status {
        Status::Checked => (Outcome::Checked, None),
        Status::Previewed => (Outcome::Previewed, None),
        Status::Applied(run) => (Outcome::Applied, run),
        Status::HandedOver(_) => (Outcome::HandedOver, None),
        Status::Postponed => (Outcome::Postponed, None),
    };
    let (before, after) = (report.before.as_ref().map(index), report.after.as_ref().map(index));
    Directory {
        path: report.root.display().to_string(),
        layout: report.layout,
        status,
        run,
        limits: report.budget.hard,
        before,
        after,
        notices: &report.notices,
    }
}

pub fn render(reports: &[Report], failures: &[Failure]) -> String {
    let numbered = || reports.iter().enumerate();
    pretty(&Output {
        version: VERSION,
        directories: reports.iter().map(directory).collect(),
        changes: numbered()
            .flat_map(|(directory, report)| report.changes.iter().map(move |change| ChangeIn { directory, change }))
            .collect(),
        findings: numbered()
            .flat_map(|(directory, report)| {
                report.findings_with_commands().map(move |(finding, command)| FindingIn { directory, finding, command })
            })
            .collect(),
        errors: failures
            .iter()
            .map(|Failure { root, error }| Failed {
                path: root.display().to_string(),
                message: &error.message,
                hint: &error.hint,
            })
            .collect(),
    })
}

pub fn schema() -> String {
    pretty(&schemars::schema_for!(Output))
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports are plain data") + "\n"
}
