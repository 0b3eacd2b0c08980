//! Where new lines go in a note.

use crate::markdown::outline::Kind;
use crate::memory::note::Note;
use crate::text::splice::{Splice, is_blank, remove_lines};

/// `lines` after a block, set off by blank lines unless they go on with its list or table.
pub fn after_block(note: &Note, block: usize, lines: &str) -> Splice {
    let blocks = &note.outline().blocks;
    let kind = if lines.starts_with('|') { Kind::Row } else { Kind::Item };
    let continues = |other: Kind| other == kind && !lines.starts_with('#');
    let is_followed =
        blocks.get(block + 1).is_some_and(|next| next.range.start == blocks[block].range.end && !continues(next.kind));
    Splice::insert(
        blocks[block].range.end,
        format!(
            "{}{lines}{}",
            if continues(blocks[block].kind) { "" } else { "\n" },
            if is_followed { "\n" } else { "" }
        ),
    )
}

/// `lines` after the last of a section's own blocks that is no closing rule.
pub fn in_section(note: &Note, section: usize, lines: &str) -> Splice {
    let outline = note.outline();
    match outline.sections[section].blocks.clone().rfind(|&block| outline.blocks[block].kind != Kind::Rule) {
        Some(block) => after_block(note, block, lines),
        None if note.outline().blocks.is_empty() => at_end(note, lines),
        None => Splice::insert(note.outline().blocks[0].range.start, format!("{lines}\n")),
    }
}

pub fn at_end(note: &Note, lines: &str) -> Splice {
    let needs_gap = !is_blank(&note.text) && !note.text.ends_with("\n\n") && !note.text.ends_with("\n\r\n");
    Splice::insert(note.text.len(), format!("{}{lines}", if needs_gap { "\n" } else { "" }))
}

/// `lines` at the end of the section called `title`, which is added if need be. No title means the top.
pub fn under(note: &Note, title: &str, lines: &str) -> Splice {
    let outline = note.outline();
    let top = usize::from(outline.sections.len() > 1 && outline.is_top(1));
    let section = if title.is_empty() { Some(top) } else { outline.find_section(&note.text, title) };
    match section.filter(|&section| !note.is_managed(&outline.span(outline.sections[section].blocks.clone()))) {
        Some(section) => in_section(note, section, lines),
        None if title.is_empty() => at_end(note, lines),
        None => at_end(note, &format!("## {title}\n\n{lines}")),
    }
}

/// For lines that belong to no section: the end of an index without headings, or else under `title`.
pub fn apart(note: &Note, title: &str, lines: &str) -> Splice {
    let outline = note.outline();
    under(note, if (0..outline.sections.len()).all(|section| outline.is_top(section)) { "" } else { title }, lines)
}

/// `note` without the headings that have nothing under them, among the sections that were `drained`.
pub fn without_empty_headings(note: Note, drained: impl Fn(usize) -> bool) -> Note {
    let outline = note.outline();
    let empty = (1..outline.sections.len())
        .filter(|&section| drained(section) && !outline.is_top(section) && outline.subtree(section).len() == 1);
    let spans: Vec<_> = empty.map(|section| outline.span(outline.subtree(section))).collect();
    let splices = remove_lines(&note.text, &spans);
    note.into_spliced(splices)
}
