//! Telling a memory directory from any other folder, and which layout it has.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::layout::{INDEX, Layout, PROFILE, opens_with_date};
use super::{claude, environment, openclaw};
use crate::error::{Error, IoContext, Result};
use crate::markdown::frontmatter::Frontmatter;
use crate::memory::kind::Kind;

const PROJECT_FILES: [&str; 12] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "Gemfile",
    "composer.json",
    "CMakeLists.txt",
    "Makefile",
    "src",
];

/// The names directly in a folder.
pub struct Listing<'a> {
    folder: &'a Path,
    names: OnceCell<Vec<String>>,
}

impl<'a> Listing<'a> {
    pub fn of(folder: &'a Path) -> Result<Self> {
        fs::read_dir(folder).cannot("read the directory", folder)?;
        Ok(Self { folder, names: OnceCell::new() })
    }

    fn names(&self) -> &[String] {
        let entries = || fs::read_dir(self.folder).into_iter().flatten().flatten();
        self.names.get_or_init(|| entries().filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    /// The layout that the folder's place gives it, whatever it holds.
    fn placed_layout(&self) -> Option<Layout> {
        let is_within = |levels: usize, name: &str| {
            self.folder.ancestors().nth(levels).is_some_and(|folder| folder.ends_with(name))
        };
        let is_subagents = claude::SUBAGENT_FOLDERS.iter().any(|name| is_within(1, name));
        let is_claudes = is_within(0, "memory")
            && is_within(2, "projects")
            && (is_within(3, ".claude") || self.folder.ancestors().nth(3) == claude::config_folder().as_deref());
        is_subagents.then_some(Layout::Subagent).or(is_claudes.then_some(Layout::Claude))
    }

    fn has(&self, name: &str) -> bool {
        self.names().iter().any(|other| other == name)
    }

    pub fn has_in_any_case(&self, name: &str) -> bool {
        self.names().iter().any(|other| other.eq_ignore_ascii_case(name))
    }

    pub fn has_index(&self) -> bool {
        self.has_in_any_case(INDEX)
    }

    /// Whether it has an index or another layout's marks, rather than only notes.
    pub fn is_marked(&self) -> bool {
        self.has_index() || self.marked_layout().is_some()
    }

    fn notes(&self) -> impl Iterator<Item = &String> {
        self.names().iter().filter(|name| name.ends_with(".md") && !name.eq_ignore_ascii_case(INDEX))
    }

    /// The layout whose marks the folder has.
    fn marked_layout(&self) -> Option<Layout> {
        if let Some(layout) = self.placed_layout() {
            return Some(layout);
        }
        let vault_marks = [self.has_in_any_case(PROFILE), self.has("Topics"), self.has("DailyNote")];
        let workspace_files = openclaw::BOOTSTRAP_FILES.iter().filter(|name| self.has(name)).count();
        if !self.has_index() && vault_marks.iter().filter(|&&mark| mark).count() >= 2 {
            Some(Layout::Vault)
        } else if (workspace_files >= 2 && (self.has_index() || self.has("memory")))
            || (self.has_index() && holds_logs(&self.folder.join("memory")))
        {
            Some(Layout::Openclaw)
        } else {
            ((self.has_index() || self.folder.ends_with("memory")) && self.is_mostly_logs()).then_some(Layout::Logs)
        }
    }

    /// Whether it has daily logs, perhaps by year, and its other notes are few or are not Claude Code's.
    fn is_mostly_logs(&self) -> bool {
        let is_log = |name: &str| name.len() == "0000-00-00.md".len() && opens_with_date(name);
        let years = self.names().iter().filter(|name| name.len() == 4 && name.parse::<u16>().is_ok());
        let filed =
            years.flat_map(|year| walkdir::WalkDir::new(self.folder.join(year)).max_depth(2).into_iter().flatten());
        let logs = self.notes().filter(|name| is_log(name)).count()
            + filed.filter(|entry| is_log(&entry.file_name().to_string_lossy())).count();
        let others =
            || self.notes().filter(|name| !is_log(name) && !name.starts_with("topic-") && !name.starts_with("index-"));
        logs > 0 && (logs >= others().count() || !others().any(|name| has_memory_type(&self.folder.join(name))))
    }

    pub fn is_mostly_memory_notes(&self) -> bool {
        const SAMPLE: usize = 200;
        let mut names: Vec<&String> = self.notes().collect();
        names.sort();
        names.truncate(SAMPLE);
        let typed = names.iter().filter(|name| has_memory_type(&self.folder.join(name))).count();
        typed > 0 && typed * 2 >= names.len()
    }

    /// The folder's layout, or why it is not memory.
    pub fn layout(&self) -> Result<Layout> {
        let shown = || environment::display(self.folder);
        if let Some(workspace) = self
            .folder
            .parent()
            .filter(|_| self.folder.ends_with("memory") && self.placed_layout().is_none() && !self.has_index())
            && Listing::of(workspace).is_ok_and(|listing| listing.marked_layout() == Some(Layout::Openclaw))
        {
            let message = format!("{} is part of an OpenClaw workspace", shown());
            return Err(Error::new(
                message,
                format!("run dream on the workspace, {}", environment::display(workspace)),
            ));
        }
        if let Some(layout) = self.marked_layout() {
            return Ok(layout);
        }
        let project_file = PROJECT_FILES.iter().find(|name| self.has(name));
        let reason = match project_file {
            _ if self.folder.ends_with("memory") && project_file.is_none() => return Ok(Layout::Claude),
            Some(file) if self.has_index() => format!("it has a {INDEX}, but `{file}` marks it as a source tree"),
            _ if self.has_index() || self.is_mostly_memory_notes() => return Ok(Layout::Claude),
            _ => format!("it has no {INDEX}, is not named `memory`, and most of its notes have no memory `type`"),
        };
        let hint = "name the memory directory itself, or pass --layout if this really is one";
        Err(Error::new(format!("{} is not a memory directory: {reason}", shown()), hint))
    }
}

/// Whether `folder` is a whole memory directory, rather than a subfolder full of notes.
pub fn is_marked_memory(folder: &Path) -> bool {
    Listing::of(folder).is_ok_and(|listing| listing.layout().is_ok() && listing.is_marked())
}

fn holds_logs(folder: &Path) -> bool {
    Listing::of(folder).is_ok_and(|listing| !listing.has_index() && listing.notes().any(|name| opens_with_date(name)))
}

fn has_memory_type(file: &Path) -> bool {
    let mut head = Vec::new();
    if !file.is_file() || File::open(file).and_then(|file| file.take(4096).read_to_end(&mut head)).is_err() {
        return false;
    }
    let text = encoding_rs::UTF_8.decode(&head).0;
    Frontmatter::parse(&text).get(&text, "type").is_some_and(|kind| Kind::named(&kind).is_some())
}

/// The memory directories that a repository or project holds.
pub fn directories_within(root: &Path) -> Vec<PathBuf> {
    const DEPTH: usize = 6;
    const SKIPPED: [&str; 6] = ["node_modules", "target", "vendor", "fixtures", "testdata", "worktrees"];
    let mut found = Vec::new();
    let mut walk = walkdir::WalkDir::new(root).min_depth(1).max_depth(DEPTH).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let name = entry.file_name().to_string_lossy();
        if (name.starts_with('.') && name != ".claude") || SKIPPED.contains(&&*name) {
            walk.skip_current_dir();
        } else if is_marked_memory(entry.path()) {
            walk.skip_current_dir();
            found.push(entry.into_path());
        }
    }
    found
}
