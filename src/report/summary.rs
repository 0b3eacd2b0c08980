//! What a run did, at a glance, and what to do next.

use std::fmt::Write;

use super::review::{self, Detail};
use super::terminal::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, level_style, paint, safe, safe_lines};
use super::{Report, Snapshot, Status, shell};
use crate::error::Error;
use crate::host::environment::display;
use crate::outcome::{Change, Finding, Rule};
use crate::plan::FileChange;
use crate::text::{clip, count, thousands};

/// How many findings of one rule are listed, unless all are asked for.
const LISTED: usize = 5;

/// `apply_command` makes a preview real.
pub fn one(report: &Report, detail: Detail, apply_command: &str) -> String {
    format!(
        "{}{}{}\n{}{}",
        heading(report),
        review::changes(&report.changes, detail),
        findings(report, detail),
        budget(report),
        next_step(report, apply_command)
    )
}

pub fn heading(report: &Report) -> String {
    let reason = report.reason.map_or_default(|reason| format!("{reason}; "));
    let place = if report.reason.is_some() && display(&report.root) == "." {
        report.root.display().to_string()
    } else {
        display(&report.root)
    };
    let about = paint(DIM, format!("({reason}{} layout, {})", report.layout, count(report.notes, "file")));
    format!("{} {about}\n{}", paint(BOLD, place), notices(&report.notices))
}

pub fn notices(notices: &[String]) -> String {
    notices.iter().map(|notice| format!("{} {}\n", paint(YELLOW.bold(), "note:"), safe(notice))).collect()
}

pub fn error(error: &Error) -> String {
    format!(
        "{} {}\n{} {}\n",
        paint(RED.bold(), "error:"),
        safe_lines(&error.message),
        paint(CYAN, "hint:"),
        safe_lines(&error.hint)
    )
}

fn findings(report: &Report, detail: Detail) -> String {
    let mut out = String::new();
    if !report.findings.is_empty() {
        _ = writeln!(
            out,
            "\n{} {}",
            paint(BOLD, "Left as it is"),
            paint(DIM, format!("({})", count(report.findings.len(), "finding")))
        );
    }
    let paths = shell::Paths::new(&report.root);
    for group in report.findings.chunk_by(|a, b| a.rule == b.rule) {
        let plural = format!("`{}` findings", group[0].rule);
        out += &detail.list(group, LISTED, &plural, |one| finding(one, report.command(one, &paths)));
    }
    out
}

pub fn finding(finding: &Finding, command: Option<String>) -> String {
    let line = if let [only] = finding.excerpts.as_slice() { format!(":{}", only.line) } else { String::new() };
    let mut out = format!(
        "  {} {} {}\n",
        paint(level_style(finding.level), finding.rule),
        paint(CYAN, format!("{}{line}", finding.files[0])),
        safe(&finding.message)
    );
    for excerpt in finding.excerpts.iter().filter(|_| finding.rule == Rule::Conflict) {
        _ = writeln!(
            out,
            "      {} {}",
            paint(DIM, format!("{}:{}", excerpt.file, excerpt.line)),
            safe(&clip(&excerpt.text[excerpt.focus.clone()], 140))
        );
    }
    out + &command.map_or_default(|command| format!("      {}\n", paint(DIM, format!("$ {command}"))))
}

fn budget(report: &Report) -> String {
    let Some(after) = &report.after else { return String::new() };
    let before = report.before.as_ref().map_or_default(|before| before.size);
    let mut out = format!("{}\n", paint(BOLD, &after.note.path));
    for (old, new) in report.budget.hard.gauges(before).zip(report.budget.hard.gauges(after.size)) {
        let used = |used: usize| paint(if used > new.limit { RED } else { GREEN }, format!("{:>7}", thousands(used)));
        let change =
            if old.used == new.used { used(new.used) } else { format!("{} → {}", used(old.used), used(new.used)) };
        _ = writeln!(out, "  {:<10} {change}  of {}", format!("{}s", new.unit), thousands(new.limit));
    }
    let cut = |snapshot: &Snapshot| snapshot.loss.is_some().then(|| count(snapshot.entries_cut(), "entry"));
    let is_done = matches!(report.status, Status::Applied(_));
    out + &match (report.before.as_ref().and_then(cut), cut(after)) {
        (None, None) => String::new(),
        (Some(lost), None) if is_done => format!("  The host was dropping {lost}. Now it loads the whole index.\n"),
        (Some(lost), None) => format!("  The host is dropping {lost}. After this run it loads the whole index.\n"),
        (_, Some(lost)) => format!(
            "  {}\n",
            paint(RED, format!("The host {} {lost}.", if is_done { "still drops" } else { "would still drop" }))
        ),
    }
}

/// `3 changes to 2 files`.
pub fn extent(changes: &[Change], files: &[FileChange]) -> String {
    format!("{} to {}", count(changes.len(), "change"), count(files.len(), "file"))
}

fn next_step(report: &Report, apply_command: &str) -> String {
    let paths = shell::Paths::new(&report.root);
    let extent = extent(&report.changes, &report.files);
    let line = match &report.status {
        Status::Postponed => "It was written to in the last ten minutes, so it waits for another night.".to_owned(),
        _ if report.files.is_empty() => "Nothing to change.".to_owned(),
        Status::Checked | Status::Previewed => {
            format!("{extent}. Nothing was written. To apply them: {}", paint(BOLD, apply_command))
        }
        Status::Applied(run) => format!(
            "Run {} made {extent}. To take it back: {}",
            run.unwrap_or_default(),
            paint(BOLD, format!("dream undo {}", paths.directory()))
        ),
        Status::HandedOver(patch) => {
            let request = format!(
                "Read {} and make its changes with edit, write or apply_patch (in its own format), never with exec or git. \
                 Move and delete files with apply_patch, then delete the patch.",
                patch.trim_prefix(&report.root).display()
            );
            format!(
                "{extent}. dream made none of them: after an outside edit, OpenClaw can stop loading MEMORY.md for good.\n\
                 Unless you have edited MEMORY.md by hand since the agent last wrote it, have the agent use its own file tools:\n  {}",
                paint(BOLD, request)
            )
        }
    };
    format!("{}{line}\n", if report.after.is_some() { "\n" } else { "" })
}
