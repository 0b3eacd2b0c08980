//! The entries of an index: the lines, items and rows that hold a link.

use std::ops::Range;

use super::note::Note;
use crate::markdown::outline::Kind;
use crate::markdown::{references, strip_marker};
use crate::text::{self, sentences};

/// Stands between the links of a packed line.
pub const PACK_SEPARATOR: &str = " · ";
/// Before its link, a pointer has at most a label of this many units.
const LONGEST_LABEL: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A whole block.
    Block,
    /// A list item within another.
    Nested,
    /// One link of a line that holds only links.
    Packed,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub range: Range<usize>,
    pub block: usize,
    /// Positions in `Note::links`. Never empty.
    pub links: Range<usize>,
    pub shape: Shape,
    /// Whether the entry is about its first link, rather than prose that mentions it.
    pub is_pointer: bool,
}

impl Entry {
    /// What a pointer says after its link.
    pub fn hook<'a>(&self, note: &'a Note) -> &'a str {
        let after_link = note.links()[self.links.start].range.end.min(self.range.end);
        note.text[after_link..self.range.end]
            .trim_start_matches(|c: char| c.is_whitespace() || "—–-:：|`".contains(c))
            .trim_end()
    }

    /// The entry as whole lines.
    pub fn as_lines(&self, note: &Note) -> String {
        let source = note.text[self.range.clone()].trim_end();
        if self.shape == Shape::Packed { format!("- {source}\n") } else { format!("{source}\n") }
    }
}

/// In order of their start.
pub fn find(note: &Note) -> Vec<Entry> {
    let outline = note.outline();
    let mut nested = outline.nested_items.iter().peekable();
    let mut entries = Vec::new();
    for (at, block) in outline.blocks.iter().enumerate() {
        let links = note.links_in(&block.range);
        if block.kind == Kind::Item && is_packed(note, &block.range, &links) {
            let entry = |link: usize| Entry {
                range: note.links()[link].range.clone(),
                block: at,
                links: link..link + 1,
                shape: Shape::Packed,
                is_pointer: true,
            };
            entries.extend(links.map(entry));
        } else if matches!(block.kind, Kind::Item | Kind::Paragraph | Kind::Row) {
            entries.extend(entry(note, at, &block.range, Shape::Block));
        }
        while let Some(item) = nested.next_if(|item| item.start < block.range.end) {
            entries.extend(entry(note, at, item, Shape::Nested).filter(|_| block.kind == Kind::Item));
        }
    }
    entries
}

fn is_packed(note: &Note, range: &Range<usize>, links: &Range<usize>) -> bool {
    let links = &note.links()[links.clone()];
    let [first, .., last] = links else { return false };
    &note.text[range.start..first.range.start] == "- "
        && note.text.get(last.range.end..range.end).is_some_and(text::splice::is_blank)
        && links.windows(2).all(|pair| &note.text[pair[0].range.end..pair[1].range.start] == PACK_SEPARATOR)
}

fn entry(note: &Note, block: usize, range: &Range<usize>, shape: Shape) -> Option<Entry> {
    let links = note.links_in(range);
    let first = note.links()[links.clone()].first()?;
    let before = &note.text[range.start..first.range.start];
    let label = strip_marker(before);
    let is_label = || {
        text::units(label) <= LONGEST_LABEL
            && !label.contains('\n')
            && sentences::pauses(label).all(|(_, pause)| pause != sentences::Pause::Sentence)
    };
    let introduces = || {
        let end = label.trim_end_matches([' ', '`', '*', '_', '!']);
        let is_decoration = !end.contains(char::is_alphanumeric);
        is_decoration || end.ends_with([':', '：', '→', '—', '–', '-', '|', '>']) || end.eq_ignore_ascii_case("see")
    };
    let is_pointer =
        label.len() <= LONGEST_LABEL * 4 && is_label() && introduces() && references::defined_label(before).is_none();
    Some(Entry { range: range.clone(), block, links, shape, is_pointer })
}

/// The splice that takes each of the sorted `entries` out of `note`.
pub fn removal(note: &Note, entries: &[&Entry]) -> Vec<text::splice::Splice> {
    use text::splice::{Splice, remove_lines};
    let mut whole_lines = Vec::new();
    // `None` stands for the next of the splices that remove whole lines.
    let mut splices: Vec<Option<Splice>> = Vec::new();
    for line in entries.chunk_by(|a, b| a.shape == Shape::Packed && a.block == b.block) {
        let block = &note.outline().blocks[line[0].block].range;
        let all = note.links_in(block);
        if line[0].shape != Shape::Packed || line.len() == all.len() {
            whole_lines.push(if line[0].shape == Shape::Packed { block.clone() } else { line[0].range.clone() });
            splices.push(None);
            splices.extend(line[1..].iter().map(|entry| Some(Splice::insert(entry.range.start, ""))));
            continue;
        }
        for (earlier, entry) in line.iter().enumerate() {
            let Range { start, end } = entry.range;
            let opens_line = entry.links.start == all.start + earlier;
            let range = if opens_line { start..end + PACK_SEPARATOR.len() } else { start - PACK_SEPARATOR.len()..end };
            splices.push(Some(Splice::new(range, "")));
        }
    }
    let mut line_removals = remove_lines(&note.text, &whole_lines).into_iter();
    splices.into_iter().filter_map(|splice| splice.or_else(|| line_removals.next())).collect()
}
