//! Measuring an index as its host does.

use std::borrow::Cow;
use std::ops::{Add, Range, Sub};

use schemars::JsonSchema;
use serde::Serialize;

use crate::markdown::outline::Outline;
use crate::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Size {
    pub lines: usize,
    /// UTF-16 code units.
    pub chars: usize,
    pub bytes: usize,
}

impl Size {
    pub fn of(text: &str) -> Self {
        let lines = text::count_newlines(text) + usize::from(!text.is_empty() && !text.ends_with('\n'));
        Self { lines, chars: text::units(text), bytes: text.len() }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { lines: self.lines + other.lines, chars: self.chars + other.chars, bytes: self.bytes + other.bytes }
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let lines = self.lines.saturating_sub(other.lines);
        Self { lines, chars: self.chars.saturating_sub(other.chars), bytes: self.bytes.saturating_sub(other.bytes) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Limits {
    pub lines: Option<usize>,
    /// UTF-16 code units.
    pub chars: Option<usize>,
    pub bytes: Option<usize>,
}

/// One limit, and how much of it is used.
#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    pub unit: &'static str,
    pub used: usize,
    pub limit: usize,
}

impl Limits {
    pub fn or(self, other: Self) -> Self {
        Self { lines: self.lines.or(other.lines), chars: self.chars.or(other.chars), bytes: self.bytes.or(other.bytes) }
    }

    pub fn percent(self, percent: usize) -> Self {
        let scale = |limit: Option<usize>| limit.map(|limit| limit.saturating_mul(percent) / 100);
        Self { lines: scale(self.lines), chars: scale(self.chars), bytes: scale(self.bytes) }
    }

    pub fn gauges(self, size: Size) -> impl Iterator<Item = Gauge> {
        [("line", size.lines, self.lines), ("character", size.chars, self.chars), ("byte", size.bytes, self.bytes)]
            .into_iter()
            .filter_map(|(unit, used, limit)| Some(Gauge { unit, used, limit: limit? }))
    }

    pub fn admit(self, size: Size) -> bool {
        self.gauges(size).all(|gauge| gauge.used <= gauge.limit)
    }

    /// How far `size` is over each limit. As much as it has where there is none.
    pub fn excess(self, size: Size) -> Size {
        let over = |used: usize, limit: Option<usize>| used.saturating_sub(limit.unwrap_or(0));
        Size {
            lines: over(size.lines, self.lines),
            chars: over(size.chars, self.chars),
            bytes: over(size.bytes, self.bytes),
        }
    }

    pub fn are_reached_by(self, size: Size) -> bool {
        self.gauges(size).any(|gauge| gauge.used >= gauge.limit)
    }
}

/// What a host leaves out before it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    Everything,
    WithoutFrontmatterAndComments,
}

/// What a host drops from an index that is too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Tail,
    Middle,
    /// The limit is only a convention.
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub hard: Limits,
    pub counting: Counting,
    pub overflow: Overflow,
    /// The share of the limits, in percent, at which compaction starts.
    pub soft_percent: usize,
}

impl Budget {
    pub fn soft(&self) -> Limits {
        self.hard.percent(self.soft_percent)
    }

    /// Where compaction stops.
    pub fn target(&self) -> Limits {
        self.hard.percent(self.soft_percent - 10)
    }

    pub fn size(&self, index: &str) -> Size {
        Size::of(counted(index, &self.hidden(index)).trim())
    }

    /// The parts of `index` that the host neither counts nor sends.
    pub fn hidden(&self, index: &str) -> Vec<Range<usize>> {
        if self.counting == Counting::Everything {
            return Vec::new();
        }
        let opening = text::line_end(index, 0);
        // The host ends frontmatter at the next `---`, even in the middle of a line.
        let closing = (index[..opening].trim_end() == "---").then(|| index[opening..].find("---")).flatten();
        let body = closing.map_or(0, |closing| opening + closing + 3);
        let mut hidden = Vec::from_iter((body > 0).then_some(0..body));
        if index.contains("<!--") {
            let outline = Outline::parse(index, if body > 0 { text::line_end(index, body) } else { 0 });
            let mut resume = body;
            for (start, line) in text::lines(index) {
                if start >= resume && line.starts_with("<!--") && !outline.in_code(index, &(start..start + 1)) {
                    let Some(length) = index[start..].find("-->") else { break };
                    resume = index.len() - index[start + length + 3..].trim_start_matches(['\r', '\n']).len();
                    hidden.push(start..resume);
                }
            }
        }
        hidden
    }

    /// The bytes of `index` that do not load because it is over the limit.
    pub fn cut(&self, index: &str) -> Option<Range<usize>> {
        let hidden = self.hidden(index);
        let counted = counted(index, &hidden);
        let content = counted.trim();
        if self.hard.admit(Size::of(content)) {
            return None;
        }
        let cut = match self.overflow {
            Overflow::Tail => {
                let mut loaded = Size::default();
                let first_cut = text::lines(content).find(|(_, line)| {
                    let fits = self.hard.admit(loaded + Size { lines: 1, ..Size::of(line.trim_suffix('\n')) });
                    loaded = loaded + Size::of(line);
                    !fits
                });
                first_cut.map_or(0, |(start, _)| start)..content.len()
            }
            Overflow::Nothing => return None,
            Overflow::Middle => middle(content, self.hard),
        };
        let in_source = |offset: usize| {
            let offset = text::range_in(&counted, content).start + offset;
            hidden.iter().fold(offset, |offset, gap| if gap.start <= offset { offset + gap.len() } else { offset })
        };
        Some(in_source(cut.start)..in_source(cut.end).min(index.len()))
    }
}

/// The host keeps three quarters of its limit from the head and a quarter from the tail, less a marker.
fn middle(content: &str, limits: Limits) -> Range<usize> {
    const MARKER: usize = 111;
    let limits = Limits { chars: limits.chars.map(|chars| chars.saturating_sub(MARKER)), ..limits };
    fn fitting(chars: impl Iterator<Item = char>, limits: Limits) -> usize {
        let mut size = Size::default();
        let fits = |c: &char| {
            size = size + Size { lines: usize::from(*c == '\n'), chars: c.len_utf16(), bytes: c.len_utf8() };
            limits.admit(size)
        };
        chars.take_while(fits).map(char::len_utf8).sum()
    }
    let head = fitting(content.chars(), limits.percent(75));
    head..(content.len() - fitting(content.chars().rev(), limits.percent(25))).max(head)
}

fn counted<'a>(index: &'a str, hidden: &[Range<usize>]) -> Cow<'a, str> {
    if hidden.is_empty() {
        return index.into();
    }
    let starts = [0].into_iter().chain(hidden.iter().map(|gap| gap.end));
    let ends = hidden.iter().map(|gap| gap.start).chain([index.len()]);
    starts.zip(ends).map(|(start, end)| &index[start..end]).collect()
}

#[cfg(test)]
mod tests {
    use crate::host::layout::Layout;

    #[test]
    fn counts_utf16_units() {
        let budget = Layout::Claude.describe().budget;
        assert_eq!(budget.cut(&"あ".repeat(25_000)), None);
        assert_eq!(budget.cut(&"😀".repeat(12_500)), None);
        assert!(budget.cut(&("😀".repeat(12_500) + "a")).is_some());
    }

    #[test]
    fn cuts_after_line_200() {
        let budget = Layout::Claude.describe().budget;
        let head = format!("---\na: b\n---\n<!-- note -->\n\n{}", "x\n".repeat(200));
        assert_eq!(budget.cut(&head), None);
        let index = format!("{head}lost\n");
        assert_eq!(&index[budget.cut(&index).unwrap()], "lost");
    }

    #[test]
    fn only_the_main_session_ignores_frontmatter_and_comments() {
        let index = "---\na: b\n---\n<!-- c -->\ntext <!-- trails -->\n```\n<!-- code -->\n```\n";
        assert_eq!(Layout::Claude.describe().budget.size(index).lines, 4);
        assert_eq!(Layout::Subagent.describe().budget.size(index).lines, 8);
    }

    #[test]
    fn openclaw_drops_the_middle() {
        let cut = Layout::Openclaw.describe().budget.cut(&"x".repeat(20_001)).unwrap();
        assert_eq!((cut.start, 20_001 - cut.end), (14_916, 4_972));
    }
}
