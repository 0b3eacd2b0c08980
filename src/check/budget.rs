//! Whether the host loads the whole index.

use std::ops::Range;

use crate::host::budget::{Gauge, Limits, Overflow, Size};
use crate::markdown::outline::{Block, Kind};
use crate::markdown::{plain, strip_marker};
use crate::memory::Memory;
use crate::memory::note::Note;
use crate::outcome::{Finding, Remedy, Rule};
use crate::secrets;
use crate::text::{clip, count, thousands};

/// What the host leaves out of an index.
pub struct Loss {
    pub range: Range<usize>,
    /// The blocks that are cut.
    pub entries: Vec<Range<usize>>,
}

impl Loss {
    /// What each entry is called.
    pub fn names<'a>(&'a self, index: &'a Note) -> impl Iterator<Item = String> + 'a {
        self.entries.iter().map(|entry| name(index, entry))
    }
}

pub fn loss(memory: &Memory) -> Option<Loss> {
    let index = memory.index()?;
    let range = memory.budget.cut(&index.text)?;
    let is_cut = |block: &&Block| {
        block.range.start < range.end
            && range.start < block.range.end
            && !matches!(block.kind, Kind::Heading | Kind::Rule | Kind::TableHead | Kind::Html)
    };
    let entries = index.outline().blocks.iter().filter(is_cut).map(|block| block.range.clone()).collect();
    Some(Loss { range, entries })
}

fn name(index: &Note, range: &Range<usize>) -> String {
    let link = index.links()[index.links_in(range)]
        .first()
        .filter(|link| link.range.start < range.start + 8)
        .map(|link| link.title.clone());
    let range = link.unwrap_or(range.start..index.text.floor_char_boundary(range.start + 200).min(range.end));
    clip(&plain(strip_marker(&secrets::mask_within(&index.text, index.secrets(), range))), 40)
}

/// `212 lines (12 over the limit of 200)`, `9,000 characters (16,000 left)`.
fn describe(gauge: Gauge) -> String {
    let used = count(gauge.used, gauge.unit);
    match gauge.limit.checked_sub(gauge.used) {
        Some(room) => format!("{used} ({} left of {})", thousands(room), thousands(gauge.limit)),
        None => {
            format!("{used} ({} over the limit of {})", thousands(gauge.used - gauge.limit), thousands(gauge.limit))
        }
    }
}

pub fn describe_size(limits: Limits, size: Size, separator: &str) -> String {
    limits.gauges(size).map(describe).collect::<Vec<_>>().join(separator)
}

fn measurements(memory: &Memory) -> Option<String> {
    let size = memory.budget.size(&memory.index()?.text);
    Some(describe_size(memory.budget.hard, size, " and "))
}

pub fn over_limit(memory: &Memory) -> Option<Finding> {
    const NAMED: usize = 8;
    let index = memory.index().filter(|index| !memory.budget.hard.admit(memory.budget.size(&index.text)))?;
    let finding =
        |message: &str| Finding::new(Rule::OverLimit, &index.path, message).remedy(Remedy::Run(String::new()));
    let Some(loss) = loss(memory) else { return Some(finding(&format!("has {}", measurements(memory)?))) };
    let (first, last) =
        (index.lines().number(loss.range.start), index.lines().number(loss.range.end.saturating_sub(1)));
    let part = match memory.budget.overflow {
        Overflow::Tail | Overflow::Nothing => format!("everything from line {first} on"),
        Overflow::Middle => format!("the middle, lines {first} to {last}"),
    };
    let mut names: Vec<String> = loss.names(index).take(NAMED).map(|name| format!("\"{name}\"")).collect();
    names.extend((loss.entries.len() > NAMED).then(|| format!("and {} more", thousands(loss.entries.len() - NAMED))));
    let message = format!(
        "has {}. The host drops {part}, which holds {}: {}",
        measurements(memory)?,
        count(loss.entries.len(), "entry"),
        names.join(", ")
    );
    let line = loss.range.start..index.lines().expand(&(loss.range.start..loss.range.start)).end;
    Some(finding(message.trim_end_matches([':', ' '])).at(index, &line))
}

pub fn near_limit(memory: &Memory) -> Option<Finding> {
    let index = memory.index().filter(|index| {
        memory.budget.soft_percent < 100 && memory.budget.soft().are_reached_by(memory.budget.size(&index.text))
    })?;
    Some(
        Finding::new(Rule::NearLimit, &index.path, format!("is near its limit, with {}", measurements(memory)?))
            .remedy(Remedy::Run(String::new())),
    )
}
