//! The outcome of `--all`, a row for each directory.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::summary::notices;
use super::terminal::{BOLD, paint, safe};
use super::{Failure, Report, Snapshot, Status};
use crate::host::environment::display;
use crate::text::thousands;

pub fn render(reports: &[Report], failures: &[Failure]) -> String {
    let size = |report: &Report| {
        let used = |snapshot: &Option<Snapshot>| {
            let gauges = snapshot.iter().flat_map(|snapshot| report.budget.hard.gauges(snapshot.size));
            gauges
                .map(|gauge| (gauge.used * 100).div_ceil(gauge.limit.max(1)))
                .max()
                .map_or("-".to_owned(), |percent| format!("{percent}%"))
        };
        if report.files.is_empty() {
            used(&report.before)
        } else {
            format!("{} → {}", used(&report.before), used(&report.after))
        }
    };
    let result = |report: &Report| match &report.status {
        Status::Postponed => "in use, postponed".to_owned(),
        _ if report.is_over_limit() => "over its limit".to_owned(),
        _ if report.files.is_empty() => "nothing to change".to_owned(),
        Status::Applied(run) => format!("run {}", run.unwrap_or_default()),
        Status::HandedOver(patch) => format!("for the agent to apply: {}", display(patch)),
        Status::Checked | Status::Previewed => "previewed".to_owned(),
    };
    let mut rows = vec![["Directory", "Changes", "Findings", "Budget", "Result"].map(str::to_owned)];
    rows.extend(reports.iter().map(|report| {
        [
            display(&report.root),
            thousands(report.changes.len()),
            thousands(report.findings.len()),
            size(report),
            result(report),
        ]
    }));
    rows.extend(
        failures.iter().map(|failure| {
            [display(&failure.root), "-".to_owned(), "-".to_owned(), "-".to_owned(), "failed".to_owned()]
        }),
    );
    let widths: Vec<usize> =
        (0..5).map(|column| rows.iter().map(|row| safe(&row[column]).width()).max().unwrap_or(0)).collect();
    let mut out: String = reports
        .iter()
        .map(|report| {
            notices(
                &report.notices.iter().map(|notice| format!("{}: {notice}", display(&report.root))).collect::<Vec<_>>(),
            )
        })
        .collect();
    for (at, row) in rows.iter().enumerate() {
        let cells: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{}{}", safe(cell), " ".repeat(width + 2 - safe(cell).width())))
            .collect();
        _ = writeln!(out, "{}", paint(if at == 0 { BOLD } else { anstyle::Style::new() }, cells.trim_end()));
    }
    out
}
