//! One file of memory. It never changes: an edit makes a new note, parsed only as far as asked.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::entries::{self, Entry};
use super::kind::{Kind, Made};
use super::paths;
use crate::host::layout::Role;
use crate::host::managed;
use crate::markdown;
use crate::markdown::frontmatter::Frontmatter;
use crate::markdown::links::{self, Link};
use crate::markdown::outline::{self, Outline};
use crate::secrets::{self, Secret};
use crate::text::splice::{self, Splice};
use crate::text::{self, LineIndex};

const KEEP_MARK: &str = "<!-- dream:keep -->";

/// What the file system holds about a file, beside its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub mtime: SystemTime,
    /// Unix permission bits.
    pub mode: u32,
}

impl Stamp {
    pub fn is_owner_only(self) -> bool {
        self.mode & 0o044 == 0
    }
}

/// How a file is stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Storage {
    pub bom: bool,
    /// A symlink is written through, and never removed.
    pub symlink: bool,
    /// Why the file must never be rewritten.
    pub frozen: Option<&'static str>,
}

#[derive(Debug)]
pub struct Note {
    pub path: String,
    /// The same for each Unicode form of the path.
    pub path_key: u64,
    /// Without the BOM.
    pub text: String,
    pub role: Role,
    pub stamp: Stamp,
    pub storage: Storage,
    pub front: Frontmatter,
    pub kind: Kind,
    pub made: Option<Made>,
    pub pinned: bool,
    links: OnceLock<Vec<Link>>,
    may_be_managed: OnceLock<bool>,
    parsed: OnceLock<Box<Parsed>>,
}

/// What only few notes are ever asked for.
#[derive(Debug, Default)]
struct Parsed {
    outline: OnceLock<Outline>,
    entries: OnceLock<Vec<Entry>>,
    lines: OnceLock<LineIndex>,
    kept: OnceLock<Vec<Range<usize>>>,
    managed: OnceLock<Vec<Range<usize>>>,
    secrets: OnceLock<Vec<Secret>>,
}

impl Note {
    pub fn new(path: String, text: String, role: Role, stamp: Stamp, storage: Storage) -> Self {
        let front = Frontmatter::parse(&text);
        let get = |key| front.get(&text, key);
        let kind = get("type").as_deref().or_else(|| paths::stem(&path).split(['_', '-']).next()).and_then(Kind::named);
        let (kind, made) = (kind.unwrap_or(Kind::Other), get("dream").as_deref().and_then(Made::named));
        let pinned = get("pinned")
            .is_some_and(|value| value.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("true")));
        Self {
            path_key: text::hash(&*text::nfc(&path)),
            path,
            text,
            role,
            stamp,
            storage,
            front,
            kind,
            made,
            pinned,
            links: OnceLock::new(),
            may_be_managed: OnceLock::new(),
            parsed: OnceLock::new(),
        }
    }

    pub fn spliced(&self, mut splices: Vec<Splice>) -> Self {
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let mut text = splice::apply(&self.text, &splices);
        // On the first line, what was a rule would open frontmatter.
        if text.starts_with("---") && !self.text.starts_with("---") {
            text.insert_str(0, splice::line_ending(&self.text));
        }
        Self::new(self.path.clone(), text, self.role, self.stamp, self.storage)
    }

    /// The same, but keeps what was parsed if there is nothing to do.
    pub fn into_spliced(self, splices: Vec<Splice>) -> Self {
        if splices.is_empty() { self } else { self.spliced(splices) }
    }

    /// The file's contents, BOM included.
    pub fn contents(&self) -> Cow<'_, str> {
        if self.storage.bom { format!("\u{FEFF}{}", self.text).into() } else { self.text.as_str().into() }
    }

    pub fn body(&self) -> &str {
        &self.text[self.front.body..]
    }

    pub fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        self.front.get(&self.text, key)
    }

    /// The heading that the body opens with.
    pub fn heading(&self) -> Option<&str> {
        self.body().trim_start().lines().next().filter(|line| line.starts_with("# ")).map(markdown::strip_marker)
    }

    /// Whether this is something that the agent must always have in view.
    pub fn is_standing(&self) -> bool {
        self.pinned || matches!(self.kind, Kind::User | Kind::Feedback)
    }

    /// Whether this is the index, or a list of pointers that dream moved out of it.
    pub fn is_listing(&self) -> bool {
        self.role == Role::Index || self.made == Some(Made::SubIndex)
    }

    /// Whether its links may be repaired.
    pub fn is_writable(&self) -> bool {
        self.storage.frozen.is_none() && self.role != Role::Reserved
    }

    /// Whether a pass may change its words.
    pub fn is_editable(&self) -> bool {
        self.is_writable() && !self.pinned && self.role != Role::SetAside
    }

    /// Whether a pass may take it out of the live memory.
    pub fn is_removable(&self) -> bool {
        self.is_editable()
            && self.role == Role::Topic
            && !self.is_listing()
            && !self.storage.symlink
            && !self.is_kept(&(0..self.text.len()))
    }

    pub fn links(&self) -> &[Link] {
        self.links.get_or_init(|| links::scan(&self.text))
    }

    /// The positions in `links()` of the links that start in `range`.
    pub fn links_in(&self, range: &Range<usize>) -> Range<usize> {
        let before = |offset| self.links().partition_point(|link| link.range.start < offset);
        before(range.start)..before(range.end)
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(Box::default)
    }

    pub fn outline(&self) -> &Outline {
        self.parsed().outline.get_or_init(|| Outline::parse(&self.text, self.front.body))
    }

    pub fn in_code(&self, range: &Range<usize>) -> bool {
        self.outline().in_code(&self.text, range)
    }

    pub fn entries(&self) -> &[Entry] {
        self.parsed().entries.get_or_init(|| entries::find(self))
    }

    pub fn lines(&self) -> &LineIndex {
        self.parsed().lines.get_or_init(|| LineIndex::new(&self.text))
    }

    pub fn secrets(&self) -> &[Secret] {
        self.parsed().secrets.get_or_init(|| secrets::find(&self.text))
    }

    /// What a person would call it: its heading, its `name` or its file name.
    pub fn title(&self) -> String {
        let spoken = |name: &str| {
            if name.contains(' ') { name.to_owned() } else { paths::subject(name).replace(['_', '-'], " ") }
        };
        let named = || self.get("name").filter(|name| !name.contains('/')).map(|name| spoken(&name));
        let title = self.heading().map(str::to_owned).or_else(named);
        markdown::plain(&title.unwrap_or_else(|| paths::subject(&self.path).replace('_', " ")))
    }

    /// Whether a block is a line such as "Never run these:", without which what follows means something else.
    pub fn is_lead_in(&self, block: usize) -> bool {
        let block = &self.outline().blocks[block];
        block.kind == outline::Kind::Paragraph && markdown::is_label(&self.text[block.range.clone()])
    }

    /// The lead-in of the list that `block` is an item of.
    pub fn lead_in_of(&self, block: usize) -> Option<&str> {
        const FARTHEST: usize = 64;
        let blocks = &self.outline().blocks;
        let above = (0..=block).rev().take(FARTHEST + 1).find(|&at| blocks[at].kind != outline::Kind::Item)?;
        (above < block && self.is_lead_in(above)).then(|| &self.text[blocks[above].range.clone()])
    }

    /// The title of the section that `offset` lies in, or nothing above the first heading.
    pub fn section_title_at(&self, offset: usize) -> &str {
        self.outline().title(&self.text, self.outline().section_at(offset))
    }

    /// Whether the owner or the host wants any of `range` left where and as it is.
    pub fn is_kept(&self, range: &Range<usize>) -> bool {
        let kept = self.parsed().kept.get_or_init(|| {
            text::coalesce(
                memchr::memmem::find_iter(self.text.as_bytes(), KEEP_MARK)
                    .filter_map(|at| self.marked_by(at))
                    .collect(),
            )
        });
        text::overlaps(kept, range) || self.is_managed(range)
    }

    pub fn has_managed_text(&self) -> bool {
        self.is_managed(&(0..self.text.len()))
    }

    /// Whether any of `range` is the host's own, down to its links.
    pub fn is_managed(&self, range: &Range<usize>) -> bool {
        let managed = || text::coalesce(managed::ranges(&self.text, self.outline()));
        *self.may_be_managed.get_or_init(|| managed::may_occur_in(&self.text))
            && text::overlaps(self.parsed().managed.get_or_init(managed), range)
    }

    /// A mark covers its block, or its section if it stands in or next to a heading. Alone on a
    /// line, it covers the block below.
    fn marked_by(&self, mark: usize) -> Option<Range<usize>> {
        let outline = self.outline();
        let at = outline.block_at(mark).filter(|_| !self.in_code(&(mark..mark + 1)))?;
        let block = &outline.blocks[at];
        let is_alone = self.text[block.range.clone()].trim() == KEEP_MARK;
        let follows_heading = is_alone && block.section > 0 && outline.body(block.section).start == at;
        let subject = outline.blocks.get(at + usize::from(is_alone && !follows_heading)).unwrap_or(block);
        let is_section = follows_heading || subject.kind == outline::Kind::Heading;
        let covered = if is_section { outline.span(outline.subtree(subject.section)) } else { subject.range.clone() };
        Some(covered.start.min(block.range.start)..covered.end)
    }
}
