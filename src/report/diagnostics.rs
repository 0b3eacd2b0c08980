//! The text of `dream check`: each finding with its source.

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};

use super::terminal::{BOLD, DIM, GREEN, RED, paint, safe};
use super::{Report, shell, summary};
use crate::check::budget::describe_size;
use crate::outcome::{Excerpt, Finding, Level};
use crate::text::{count, thousands};

/// How many findings of one rule are shown, unless all are asked for.
const SHOWN: usize = 10;

pub fn render(report: &Report, everything: bool, has_failed: bool) -> String {
    let paths = shell::Paths::new(&report.root);
    let mut out = String::new();
    for group in report.findings.chunk_by(|a, b| a.rule == b.rule) {
        let shown = if everything { group.len() } else { group.len().min(SHOWN) };
        group[..shown].iter().for_each(|finding| out += &diagnostic(finding, &paths, report.command(finding, &paths)));
        if shown < group.len() {
            out += &(paint(
                DIM,
                format!(
                    "… and {} more `{}` findings; --verbose shows them",
                    thousands(group.len() - shown),
                    group[0].rule
                ),
            ) + "\n\n");
        }
    }
    let size = report.before.as_ref().map_or(format!("no {}", report.layout.describe().index), |index| {
        format!("{} has {}", index.note.path, describe_size(report.budget.hard, index.size, " and "))
    });
    let counts: Vec<String> = [Level::Error, Level::Warning, Level::Hint]
        .iter()
        .filter(|&&level| report.count(level) > 0)
        .map(|&level| count(report.count(level), level.name()))
        .collect();
    let verdict = if has_failed { paint(RED.bold(), "Failed") } else { paint(GREEN.bold(), "Passed") };
    let counts = if counts.is_empty() { String::new() } else { paint(BOLD, format!(" with {}", counts.join(", "))) };
    format!("{out}{}  {verdict}{counts}: {}.\n", summary::heading(report), safe(&size))
}

fn diagnostic(finding: &Finding, paths: &shell::Paths, command: Option<String>) -> String {
    let level = match finding.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Hint | Level::Off => annotate_snippets::Level::INFO.with_name("hint"),
    };
    let excerpts: Vec<&Excerpt> =
        finding.excerpts.iter().filter(|excerpt| excerpt.line > 0 && !excerpt.text.is_empty()).take(2).collect();
    let subject = if excerpts.is_empty() { paths.plain(&finding.files[0]) } else { finding.files[0].clone() };
    let title =
        level.primary_title(safe(&format!("{subject}: {}", finding.message)).into_owned()).id(finding.rule.name());
    let snippet = |excerpt: &&Excerpt| {
        let line = excerpt.text.lines().next().unwrap_or_default();
        let focus = if excerpt.focus.is_empty() { 0..line.len() } else { excerpt.focus.clone() };
        let offset = |at: usize| safe(&line[..line.floor_char_boundary(at)]).len();
        let path = safe(&paths.plain(&excerpt.file)).into_owned();
        Snippet::source(safe(line).into_owned())
            .path(path)
            .line_start(excerpt.line)
            .annotation(AnnotationKind::Primary.span(offset(focus.start)..offset(focus.end)))
    };
    let help = command.map(|command| annotate_snippets::Level::HELP.message(format!("run `{}`", safe(&command))));
    Renderer::styled().render(&[Group::with_title(title).elements(excerpts.iter().map(snippet)).elements(help)])
        + "\n\n"
}
