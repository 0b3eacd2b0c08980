//! A note's sections and blocks, each as whole lines that can be moved word for word.

use std::ops::Range;

use super::blocks::{self, Code, Found};
use crate::text::splice::{before_blank_lines, is_blank};
use crate::text::{self, LineIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Heading,
    /// A top-level list item, with all that is nested in it.
    Item,
    Paragraph,
    /// A table's header and its rule.
    TableHead,
    Row,
    Code,
    Quote,
    Html,
    Rule,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    pub range: Range<usize>,
    pub section: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// 0 for the text above the first heading, which is always section 0.
    pub level: usize,
    pub title: Range<usize>,
    pub parent: usize,
    /// The heading and the blocks up to the next heading.
    pub blocks: Range<usize>,
    /// The first section that is not within this one.
    pub next: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
    pub sections: Vec<Section>,
    /// List items within other list items.
    pub nested_items: Vec<Range<usize>>,
    code: Code,
    /// The blocks that head a table.
    table_heads: Vec<usize>,
}

impl Outline {
    pub fn parse(text: &str, body: usize) -> Self {
        let lines = LineIndex::new(text);
        let (found, code) = blocks::scan(text, body);
        let mut outline = Self { sections: vec![Section::default()], code, ..Self::default() };
        let mut in_block_until = body;
        for Found { kind, level, content } in found {
            // The parser's range for an item can run into the indent of the line after it.
            let mut range = lines.expand(&content);
            if range.start < in_block_until {
                if kind == Kind::Item && is_blank(&text[range.start..content.start]) {
                    outline.nested_items.push(range);
                } else if let Some(last) = outline.blocks.last_mut() {
                    // After a lone CR, a block starts within the line of the one before.
                    in_block_until = in_block_until.max(range.end);
                    last.range.end = in_block_until;
                }
                continue;
            }
            if kind == Kind::TableHead {
                range.end = text::line_end(text, range.end);
            }
            outline.fill_gap(text, in_block_until..range.start);
            in_block_until = range.end;
            outline.push(text, kind, level, range);
        }
        outline.fill_gap(text, in_block_until..text.len());
        outline.close_sections();
        outline
    }

    /// Link definitions give no event, but are text like any other.
    fn fill_gap(&mut self, text: &str, gap: Range<usize>) {
        if gap.start < gap.end && !is_blank(&text[gap.clone()]) {
            let range = text::splice::skip_blank_lines(text, gap.start)..before_blank_lines(text, gap.end);
            self.push(text, Kind::Paragraph, 0, range);
        }
    }

    fn push(&mut self, text: &str, kind: Kind, level: usize, range: Range<usize>) {
        let source = &text[range.clone()];
        if kind == Kind::Heading {
            let mut parent = self.sections.len() - 1;
            while self.sections[parent].level >= level {
                parent = self.sections[parent].parent;
            }
            let title = super::strip_marker(source.lines().next().unwrap_or(source)).trim();
            let blocks = self.blocks.len()..self.blocks.len();
            self.sections.push(Section { level, title: text::range_in(text, title), parent, blocks, next: 0 });
        }
        self.table_heads.extend((kind == Kind::TableHead).then_some(self.blocks.len()));
        let section = self.sections.len() - 1;
        // Pointers are often listed one to a line, with no bullets.
        if kind == Kind::Paragraph && source.lines().all(|line| line.starts_with('[')) {
            let at = range.start;
            self.blocks.extend(text::lines(source).map(|(start, line)| Block {
                kind,
                range: at + start..at + start + line.len(),
                section,
            }));
        } else {
            self.blocks.push(Block { kind, range, section });
        }
        self.sections[section].blocks.end = self.blocks.len();
    }

    fn close_sections(&mut self) {
        for at in (0..self.sections.len()).rev() {
            let Section { next, parent, .. } = self.sections[at];
            self.sections[at].next = next.max(at + 1);
            self.sections[parent].next = self.sections[parent].next.max(self.sections[at].next);
        }
    }

    /// A section's blocks without its heading and its subsections.
    pub fn body(&self, section: usize) -> Range<usize> {
        let blocks = &self.sections[section].blocks;
        blocks.start + usize::from(section > 0)..blocks.end
    }

    /// A section's blocks with its heading and its subsections.
    pub fn subtree(&self, section: usize) -> Range<usize> {
        let Section { blocks, next, .. } = &self.sections[section];
        blocks.start..self.sections[next - 1].blocks.end
    }

    /// The bytes of a run of blocks.
    pub fn span(&self, blocks: Range<usize>) -> Range<usize> {
        let blocks = &self.blocks[blocks];
        blocks.first().zip(blocks.last()).map_or(0..0, |(first, last)| first.range.start..last.range.end)
    }

    /// The header of the table that `block` is a row of.
    pub fn table_head(&self, block: usize) -> Option<usize> {
        let earlier = &self.table_heads[..self.table_heads.partition_point(|&head| head < block)];
        earlier.last().copied().filter(|_| self.blocks[block].kind == Kind::Row)
    }

    pub fn block_at(&self, offset: usize) -> Option<usize> {
        let at = self.blocks.partition_point(|block| block.range.end <= offset);
        self.blocks.get(at).filter(|block| block.range.start <= offset).map(|_| at)
    }

    pub fn section_at(&self, offset: usize) -> usize {
        self.block_at(offset).map_or(0, |block| self.blocks[block].section)
    }

    /// `section` and the sections around it, innermost first, without section 0.
    pub fn ancestry(&self, section: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(section), |&at| Some(self.sections[at].parent)).take_while(|&at| at > 0)
    }

    pub fn title<'a>(&self, text: &'a str, section: usize) -> &'a str {
        &text[self.sections[section].title.clone()]
    }

    pub fn find_section(&self, text: &str, title: &str) -> Option<usize> {
        (0..self.sections.len()).find(|&section| self.title(text, section) == title)
    }

    /// Whether `section` is the whole note: the text above any heading, or the note's title.
    pub fn is_top(&self, section: usize) -> bool {
        section == 0 || (section == 1 && self.sections[1].level == 1)
    }

    pub fn in_code(&self, text: &str, range: &Range<usize>) -> bool {
        self.code.overlaps(text, range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_whole_lines() {
        let text = "# T\n\n- a\n  - b\n\n- c\n## U\n| h |\n|---|\n| r |\n\n[x]: x.md\n\n```\n# no\n```\n";
        let outline = Outline::parse(text, 0);
        let blocks: Vec<_> = outline.blocks.iter().map(|block| &text[block.range.clone()]).collect();
        assert_eq!(
            blocks,
            [
                "# T\n",
                "- a\n  - b\n",
                "- c\n",
                "## U\n",
                "| h |\n|---|\n",
                "| r |\n",
                "[x]: x.md\n",
                "```\n# no\n```\n"
            ]
        );
        assert_eq!(&text[outline.nested_items[0].clone()], "  - b\n");
        assert_eq!(outline.subtree(1), 0..8);
        assert_eq!(outline.title(text, 2), "U");
    }
}
