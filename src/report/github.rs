//! GitHub Actions: annotations, and the job summary.

use std::fmt::Write;

use super::terminal::safe;
use super::{Report, annotation_prefix, sentence};
use crate::check::budget::describe_size;
use crate::host::environment::display;
use crate::outcome::Level;
use crate::text::thousands;

/// The runner ends a command at a line end, and in older syntax starts one at `##[` anywhere in a line.
fn data(text: &str) -> String {
    safe(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).replace("##[", "## [")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn annotations(reports: &[Report]) -> String {
    let mut out = String::new();
    for report in reports {
        let prefix = annotation_prefix(&report.root);
        for (finding, command) in report.annotations() {
            let level = if finding.level <= Level::Hint { "notice" } else { finding.level.name() };
            let line = finding.line();
            let message = sentence(&finding) + &command.map_or_default(|command| format!("\nRun: {command}"));
            _ = writeln!(
                out,
                "::{level} file={},line={line},title=dream ({})::{}",
                property(&format!("{prefix}{}", finding.files[0])),
                finding.rule,
                data(&message)
            );
        }
    }
    out
}

/// `text` as plain words in a Markdown table.
fn cell(text: &str) -> String {
    safe(text)
        .chars()
        .map(|c| if "\\`*_[]<>|&~#@!$:".contains(c) { format!("&#{};", u32::from(c)) } else { c.to_string() })
        .collect()
}

pub fn job_summary(reports: &[Report]) -> String {
    const MOST_ROWS: usize = 50;
    let mut out = String::new();
    for report in reports {
        _ = writeln!(out, "### dream: {}\n", cell(&display(&report.root)));
        for (label, index) in [("", &report.before), (" after the run", &report.after)] {
            if let Some(index) = index {
                _ = writeln!(
                    out,
                    "- {}{label}: {}",
                    cell(&index.note.path),
                    describe_size(report.budget.hard, index.size, ", ")
                );
            }
        }
        let rows = report.annotations();
        out += if rows.is_empty() {
            "\nNo findings.\n"
        } else {
            "\n| Level | Rule | File | Message |\n| --- | --- | --- | --- |\n"
        };
        for (finding, _) in rows.iter().take(MOST_ROWS) {
            _ = writeln!(
                out,
                "| {} | `{}` | {} | {} |",
                finding.level.name(),
                finding.rule,
                cell(&finding.files[0]),
                cell(&finding.message)
            );
        }
        if rows.len() > MOST_ROWS {
            _ = writeln!(out, "\nAnd {} more.", thousands(rows.len() - MOST_ROWS));
        }
        out.push('\n');
    }
    out
}
