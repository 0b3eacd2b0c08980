//! A vault's profile: repeated lines collapse, then the oldest dated lines move to a history topic.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{place, pointer};
use crate::calendar::Day;
use crate::evidence::dating::split_opening_date;
use crate::host::budget::Size;
use crate::lexicon::{Language, index};
use crate::markdown::outline::Kind;
use crate::markdown::strip_marker;
use crate::memory::kind::{self, Made};
use crate::memory::note::Note;
use crate::memory::{Memory, paths};
use crate::outcome::{Change, Rule};
use crate::passes::merge::repeats;
use crate::plan::draft::Draft;
use crate::plan::relink::rebased;
use crate::text::splice::remove_lines;
use crate::text::{self, clip};

struct DatedLine {
    range: Range<usize>,
    section: usize,
    day: Day,
    /// How many newer dated lines its section has.
    newer: usize,
}

pub fn compact(draft: &mut Draft, must_compact: &mut bool) {
    let budget = draft.memory.budget;
    let is_over =
        |memory: &Memory| memory.index().is_some_and(|profile| !budget.hard.admit(budget.size(&profile.text)));
    *must_compact = *must_compact || is_over(draft.original) || is_over(&draft.memory);
    if let Some(profile) = draft.editable_index().filter(|_| *must_compact) {
        repeats::collapse(draft, &profile, &repeats::find(&profile));
    }
    if let Some(profile) = draft.editable_index().filter(|_| *must_compact) {
        move_oldest(draft, &profile);
    }
}

/// The lines that may move, in the order in which they do.
fn dated_lines(profile: &Note) -> Vec<DatedLine> {
    let mut lines = Vec::new();
    for block in profile.outline().blocks.iter().filter(|block| !profile.is_kept(&block.range)) {
        let ranges: Vec<Range<usize>> = match block.kind {
            Kind::Item => vec![block.range.clone()],
            Kind::Paragraph => text::lines(&profile.text[block.range.clone()])
                .map(|(_, line)| text::range_in(&profile.text, line))
                .collect(),
            _ => continue,
        };
        for range in ranges {
            let day = split_opening_date(&profile.text[range.clone()]).map(|(day, _)| day);
            lines.extend(day.map(|day| DatedLine { range, section: block.section, day, newer: 0 }));
        }
    }
    lines.sort_by_key(|line| (line.section, std::cmp::Reverse((line.day, line.range.start))));
    lines
        .chunk_by_mut(|a, b| a.section == b.section)
        .for_each(|section| section.iter_mut().enumerate().for_each(|(newer, line)| line.newer = newer));
    lines.sort_by_key(|line| (std::cmp::Reverse(line.newer), line.day));
    lines
}

fn move_oldest(draft: &mut Draft, profile: &Note) {
    let (budget, labels) = (draft.memory.budget, index::labels(Language::of(profile.body())));
    let lines = dated_lines(profile);
    let existing = draft
        .memory
        .live()
        .find(|note| note.made == Some(Made::Topic) && note.is_editable())
        .map(|note| note.path.clone());
    let Some(newest) = lines.iter().map(|line| line.day).max() else { return };
    let path = existing.unwrap_or_else(|| {
        draft.free_path(&format!(
            "{}{newest}_{}.md",
            draft.memory.layout.describe().topics,
            labels.history.replace(' ', "-")
        ))
    });
    let link = format!("- [[{}]]\n", paths::stem(&path));
    let needs_link = !profile.text.contains(paths::stem(&path));
    let mut size = budget.size(&profile.text)
        + if needs_link { Size::of(&format!("\n## {}\n\n{link}", labels.history)) } else { Size::default() };
    let mut moved: Vec<DatedLine> = Vec::new();
    for line in lines {
        let source = &profile.text[line.range.clone()];
        let change = Change::new(
            Rule::History,
            &profile.path,
            source,
            format!("\"{}\" moved to {path}", clip(strip_marker(source), 40)),
        )
        .and_file(&path);
        // A section's newest line goes only if the profile is too long without that.
        let goal = if line.newer > 0 { budget.target() } else { budget.hard };
        let is_needed = !goal.admit(if moved.is_empty() { budget.size(&profile.text) } else { size });
        if is_needed && draft.accepts(&change) && draft.may_move(profile, &path) {
            draft.record(change.replacing(profile, &line.range, ""));
            size = size - Size::of(source);
            moved.push(line);
        }
    }
    if moved.is_empty() {
        return;
    }
    moved.sort_by_key(|line| line.range.start);
    if draft.note(&path).is_none() {
        draft.create(
            &path,
            &format!(
                "{}# {}\n",
                pointer::frontmatter(&path, &labels.history, kind::Kind::User, Made::Topic),
                labels.history
            ),
            profile,
        );
    }
    let mut sections: BTreeMap<usize, String> = BTreeMap::new();
    moved.iter().for_each(|line| {
        *sections.entry(line.section).or_default() += &format!("{}\n", rebased(profile, &line.range, &path).trim_end())
    });
    for (section, lines) in sections {
        let history = draft.memory.notes[path.as_str()].clone();
        draft.splice(&history, vec![place::under(&history, profile.outline().title(&profile.text, section), &lines)]);
    }
    let trimmed =
        profile.spliced(remove_lines(&profile.text, &moved.iter().map(|line| line.range.clone()).collect::<Vec<_>>()));
    draft.put(if needs_link { trimmed.spliced(vec![place::apart(&trimmed, &labels.history, &link)]) } else { trimmed });
}
