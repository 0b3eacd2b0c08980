//! One self-contained page. The template escapes everything, and the page runs no script.

use askama::Template;

use super::terminal::{safe, safe_lines};
use super::words::{Span, word_diff};
use super::{Report, Snapshot, Status};
use crate::host::environment::display;
use crate::lexicon::Language;
use crate::outcome::{Change, Excerpt, Finding, Pass, Rule};
use crate::secrets;
use crate::text::{self, count, thousands};

#[derive(Template)]
#[template(path = "page.html", config = "src/report/askama.toml")]
struct Page<'a> {
    directories: Vec<Directory<'a>>,
}

struct Directory<'a> {
    name: String,
    about: String,
    /// Decides which glyphs a browser takes for kanji.
    language: &'static str,
    gauges: Vec<Gauge>,
    indexes: Vec<Index>,
    groups: Vec<Group<'a>>,
    findings: Vec<(&'a Finding, Option<String>)>,
}

struct Gauge {
    label: String,
    figure: String,
    /// Percentages of the bar.
    used: usize,
    limit: usize,
    is_over: bool,
}

struct Index {
    label: String,
    lines: Vec<Line>,
}

struct Line {
    number: usize,
    text: String,
    is_cut: bool,
    opens_cut: bool,
}

struct Group<'a> {
    title: String,
    is_open: bool,
    changes: Vec<(&'a Change, Vec<Pair>)>,
}

/// One excerpt, side by side.
struct Pair {
    sides: [Vec<Span>; 2],
    /// The file that the text moves to, word for word.
    moved_to: Option<String>,
}

pub fn render(reports: &[Report]) -> String {
    Page { directories: reports.iter().map(directory).collect() }.render().expect("writing to a string cannot fail")
        + "\n"
}

fn directory(report: &Report) -> Directory<'_> {
    let moments = [("Before", &report.before), ("After", &report.after)];
    let moments: Vec<(&str, &Snapshot)> = moments
        .into_iter()
        .filter_map(|(label, index)| Some((if report.after.is_some() { label } else { "Now" }, index.as_ref()?)))
        .collect();
    let status = match report.status {
        Status::Applied(Some(run)) => format!("applied as run {run}"),
        _ => "nothing was written".to_owned(),
    };
    let mut groups: Vec<(Pass, Rule)> = report.changes.iter().map(|change| (change.pass, change.rule)).collect();
    groups.sort_unstable();
    groups.dedup();
    Directory {
        name: display(&report.root),
        about: format!(
            "{} layout · {} · {} · {} · {status}",
            report.layout,
            count(report.notes, "file"),
            count(report.changes.len(), "change"),
            count(report.findings.len(), "finding")
        ),
        language: if moments.iter().any(|(_, index)| Language::of(&index.note.text) == Language::Japanese) {
            "ja"
        } else {
            "en"
        },
        gauges: gauges(report, &moments),
        indexes: moments.iter().map(|(label, snapshot)| index(label, snapshot)).collect(),
        groups: groups.into_iter().map(|(pass, rule)| group(report, pass, rule)).collect(),
        findings: report.findings_with_commands().collect(),
    }
}

fn gauges(report: &Report, moments: &[(&str, &Snapshot)]) -> Vec<Gauge> {
    let mut all: Vec<_> = moments
        .iter()
        .flat_map(|(label, index)| {
            report.budget.hard.gauges(index.size).enumerate().map(move |(at, gauge)| (at, *label, gauge))
        })
        .collect();
    all.sort_by_key(|(at, ..)| *at);
    // One scale for all, so that the limit is one line down the page.
    let widest = all.iter().map(|(.., gauge)| gauge.used * 100 / gauge.limit.max(1)).max().unwrap_or(0).max(110);
    let gauge = |(_, label, gauge): (usize, &str, crate::host::budget::Gauge)| Gauge {
        label: format!("{label}, {}s", gauge.unit),
        figure: format!("{} of {}", thousands(gauge.used), thousands(gauge.limit)),
        used: gauge.used * 100 / gauge.limit.max(1) * 100 / widest,
        limit: 100 * 100 / widest,
        is_over: gauge.used > gauge.limit,
    };
    all.into_iter().map(gauge).collect()
}

fn index(label: &str, snapshot: &Snapshot) -> Index {
    let (note, cut) = (&snapshot.note, snapshot.loss.as_ref().map_or(0..0, |loss| loss.range.clone()));
    let line = |(at, (start, line)): (usize, (usize, &str))| Line {
        number: at + 1,
        text: safe(&secrets::mask_within(&note.text, note.secrets(), start..start + line.trim_end().len()))
            .into_owned(),
        is_cut: start < cut.end && cut.start < start + line.len(),
        opens_cut: !cut.is_empty() && (start..start + line.len()).contains(&cut.start),
    };
    let loads = if snapshot.loss.is_some() {
        format!("the host drops {}", count(snapshot.entries_cut(), "entry"))
    } else {
        "all of it loads".to_owned()
    };
    Index { label: format!("{label}: {loads}"), lines: text::lines(&note.text).enumerate().map(line).collect() }
}

fn group(report: &Report, pass: Pass, rule: Rule) -> Group<'_> {
    const MOST_SHOWN_OPEN: usize = 15;
    let pairs = |change: &Change| {
        let moved_to = match rule {
            _ if rule.moves_text() => change.files.get(1).cloned(),
            Rule::Archive | Rule::DropEntry | Rule::DropPointer => Some("the archive".to_owned()),
            _ => None,
        };
        let pair = |excerpt: &Excerpt| {
            let mut sides =
                word_diff(&safe_lines(&excerpt.text), &safe_lines(excerpt.replacement.as_deref().unwrap_or_default()));
            sides[0].iter_mut().for_each(|span| span.is_changed &= moved_to.is_none());
            Pair { sides, moved_to: moved_to.clone() }
        };
        change.excerpts.iter().map(pair).collect()
    };
    let changes: Vec<_> = report
        .changes
        .iter()
        .filter(|change| change.pass == pass && change.rule == rule)
        .map(|change| (change, pairs(change)))
        .collect();
    Group {
        title: format!("{pass:?} · {rule} · {}", count(changes.len(), "change")),
        is_open: changes.len() <= MOST_SHOWN_OPEN,
        changes,
    }
}
