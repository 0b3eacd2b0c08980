//! Changes for a person: grouped by pass, with the words that changed, and moved text shown as moved.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthChar;

use super::terminal::{BOLD, CYAN, DIM, GREEN, RED, paint, safe};
use super::words::{Span, word_diff};
use crate::outcome::{Change, Excerpt, Pass, Rule};
use crate::text::{count, thousands};

/// How many changes of one rule are listed, unless all are asked for.
const LISTED: usize = 12;
const WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Whether to show the text of each change, beside its reason.
    pub excerpts: bool,
    /// Whether to leave nothing out.
    pub everything: bool,
}

impl Detail {
    /// About `most` of `items`, and then how many more `plural` there are.
    pub fn list<T>(self, items: &[T], most: usize, plural: &str, show: impl Fn(&T) -> String) -> String {
        let listed = if self.everything || items.len() <= most + 1 { items.len() } else { most };
        let mut out: String = items[..listed].iter().map(show).collect();
        if listed < items.len() {
            let rest = format!("… and {} more {plural}; --verbose lists them", thousands(items.len() - listed));
            _ = writeln!(out, "  {}", paint(DIM, rest));
        }
        out
    }
}

pub fn changes(changes: &[Change], detail: Detail) -> String {
    let mut groups: BTreeMap<Pass, BTreeMap<Rule, Vec<&Change>>> = BTreeMap::new();
    changes
        .iter()
        .for_each(|change| groups.entry(change.pass).or_default().entry(change.rule).or_default().push(change));
    let mut out = String::new();
    for (pass, rules) in groups {
        let total = count(rules.values().map(Vec::len).sum(), "change");
        _ = writeln!(out, "\n{} {}", paint(BOLD, format!("{pass:?}")), paint(DIM, format!("({total})")));
        for (rule, changes) in rules {
            out += &detail.list(&changes, LISTED, &format!("`{rule}` changes"), |one| change(one, detail));
        }
    }
    out
}

pub fn change(change: &Change, detail: Detail) -> String {
    let line = change
        .excerpts
        .first()
        .filter(|_| change.rule == Rule::Date)
        .map_or_default(|excerpt| format!(":{}", excerpt.line));
    let mut out = format!(
        "  {} {} {}\n",
        paint(DIM, &change.id),
        paint(CYAN, format!("{}{line}", change.files[0])),
        safe(&change.message)
    );
    // The message says all of these, and their text would fill the screen.
    let is_move = change.rule.moves_text() || matches!(change.rule, Rule::Archive | Rule::Pack);
    let (excerpts, lines) = if detail.everything { (usize::MAX, usize::MAX) } else { (3, 3) };
    for excerpt in change.excerpts.iter().take(if detail.excerpts { excerpts } else { 0 }) {
        match is_move {
            true if detail.everything => {
                write_side(&mut out, '→', DIM, &[Span { text: excerpt.text.clone(), is_changed: false }], lines)
            }
            true => {}
            false => write_edit(&mut out, excerpt, lines),
        }
    }
    out
}

fn write_edit(out: &mut String, excerpt: &Excerpt, most_lines: usize) {
    let replacement = excerpt.replacement.as_deref().unwrap_or_default();
    let [mut old, mut new] = word_diff(&excerpt.text, replacement);
    for side in [&mut old, &mut new] {
        side.iter_mut().for_each(|span| span.is_changed &= !excerpt.text.is_empty() && !replacement.is_empty());
        // What changed must be in view, however far into its line it is.
        if let [lead, _, ..] = side.as_mut_slice()
            && !lead.is_changed
            && most_lines != usize::MAX
            && let Some((cut, _)) = lead.text.char_indices().nth_back(30)
        {
            lead.text.replace_range(..cut, "…");
        }
    }
    write_side(out, '-', RED, &old, most_lines);
    write_side(out, '+', GREEN, &new, most_lines);
}

fn write_side(out: &mut String, sign: char, style: Style, spans: &[Span], most_lines: usize) {
    let mut lines: Vec<(String, usize)> = vec![Default::default()];
    for span in spans {
        for (at, part) in span.text.split('\n').enumerate() {
            lines.extend((at > 0).then(Default::default));
            let last = lines.len() - 1;
            let (line, width) = &mut lines[last];
            let was_within = *width <= WIDTH;
            let fitting: String = part
                .chars()
                .take_while(|c| {
                    *width += c.width().unwrap_or(1);
                    *width <= WIDTH || most_lines == usize::MAX
                })
                .collect();
            let ellipsis = if was_within && fitting.len() < part.len() { "…" } else { "" };
            *line += &paint(if span.is_changed { style.bold().underline() } else { style }, fitting + ellipsis);
        }
    }
    lines.retain(|(_, width)| *width > 0);
    for (line, _) in lines.iter().take(most_lines) {
        _ = writeln!(out, "      {} {line}", paint(style, sign));
    }
    if lines.len() > most_lines {
        _ = writeln!(out, "        {}", paint(DIM, format!("… {}", count(lines.len() - most_lines, "more line"))));
    }
}
