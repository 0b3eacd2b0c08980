//! Choosing the lines of a log that its digest quotes.

use rustc_hash::FxHashSet;

use crate::lexicon::index::shows;
use crate::markdown::outline::{Block, Kind};
use crate::markdown::strip_marker;
use crate::memory::note::Note;
use crate::outcome::Rule;
use crate::plan::relink::rebased;
use crate::text::words::essence;
use crate::text::{self, sentences};
use crate::{markdown, secrets};

const LONGEST_LINE: usize = 600;

/// What a line of a log is to its digest, the most wanted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    OpenItem,
    Decision,
    Heading,
}

/// The lines of `log` that are worth most, within `room` bytes and in their own order.
/// A hand-over's open items are all kept, since nothing else carries them on.
pub fn extract(
    log: &Note,
    digest: &str,
    mut room: usize,
    keep_open_items: bool,
    seen: &mut FxHashSet<String>,
) -> String {
    let mut found: Vec<(Worth, usize, String)> = Vec::new();
    let mut label = None;
    for block in log.outline().blocks.iter().filter(|block| !log.is_managed(&block.range)) {
        let has_secret = log
            .secrets()
            .iter()
            .any(|secret| secret.range.start < block.range.end && block.range.start < secret.range.end);
        found.extend(
            candidates(log, block, digest, &mut label)
                .into_iter()
                .filter(|_| !has_secret)
                .map(|(worth, line)| (worth, block.range.start, line)),
        );
    }
    found.sort_by_key(|(worth, ..)| *worth);
    found.retain(|(worth, _, line)| {
        let fits = line.len() <= room || (keep_open_items && *worth == Worth::OpenItem);
        let is_taken = fits && !secrets::holds_any(line) && seen.insert(essence(strip_marker(line)));
        room = if is_taken { room.saturating_sub(line.len()) } else { room };
        is_taken
    });
    found.sort_by_key(|(_, offset, _)| *offset);
    found.into_iter().map(|(.., line)| line).collect()
}

/// `label` is what the last line such as `**Open items**` made of the lines that follow it.
fn candidates(log: &Note, block: &Block, digest: &str, label: &mut Option<Worth>) -> Vec<(Worth, String)> {
    let outline = log.outline();
    let heading = outline.title(&log.text, block.section);
    let worth_of = |text: &str| match () {
        () if shows(text, |signs| &signs.open_items) => Some(Worth::OpenItem),
        () => shows(text, |signs| &signs.decisions).then_some(Worth::Decision),
    };
    // A summary repeats earlier days, and a label such as "Decisions" says nothing itself.
    let is_label = |heading: &str| worth_of(heading).is_some() && text::units(heading) <= 20;
    if shows(heading, |signs| &signs.summary_headings) {
        return Vec::new();
    }
    *label = label.filter(|_| block.kind == Kind::Item);
    let source = rebased(log, &block.range, digest);
    match block.kind {
        Kind::Heading
            if !outline.is_top(block.section) && !is_label(heading) && !outline.body(block.section).is_empty() =>
        {
            vec![(Worth::Heading, format!("- **{}**\n", heading.replace("**", "")))]
        }
        Kind::Item | Kind::Paragraph => {
            let by_heading = worth_of(heading).filter(|_| is_label(heading));
            let mut found = Vec::new();
            // What follows a prompt is its output.
            for line in
                source.lines().take_while(|line| !line.trim_start().starts_with("```") && !is_machine_output(line))
            {
                let item = line
                    .trim()
                    .strip_prefix(['-', '*', '+'])
                    .filter(|rest| rest.starts_with(' '))
                    .or(line.trim().strip_prefix('・'))
                    .map(str::trim_start);
                let words = item.unwrap_or(line.trim());
                if markdown::is_label(words) {
                    *label = worth_of(words).filter(|_| is_label(words));
                    continue;
                }
                let parts = item.map_or_else(|| sentences::split(words).collect(), |item| vec![item]);
                let parts = parts
                    .into_iter()
                    .filter(|part| (8..=LONGEST_LINE).contains(&part.len()) && !part.starts_with("[x]"));
                let worth = |part: &str| {
                    label
                        .filter(|_| item.is_some())
                        .or(by_heading)
                        .or_else(|| worth_of(part).filter(|_| !part.ends_with(['?', '？'])))
                };
                found.extend(parts.filter_map(|part| Some((worth(part)?, format!("- {part}\n")))));
            }
            found
        }
        _ => Vec::new(),
    }
}

/// A shell's prompt or output, or a line of one of dream's own reports.
fn is_machine_output(line: &str) -> bool {
    let line = strip_marker(line).trim_start_matches('`');
    let is_report = Rule::ALL.iter().any(|rule| {
        line.strip_prefix(rule.name()).is_some_and(|rest| rest.starts_with("  ")) || line.contains(&format!("[{rule}]"))
    });
    is_report
        || line.contains('\u{1B}')
        || ["$ ", "% ", "> ", "+++ ", "--- ", "@@ ", "diff --git", "<!--"].iter().any(|prompt| line.starts_with(prompt))
}
