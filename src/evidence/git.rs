//! The history of a directory's lines, from one `git log`.
//!
//! `git blame` costs a process a file, and dates a line anew when it is moved or a word in it
//! changes. So lines are followed here by their content.

use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::calendar::Day;
use crate::memory::note::Note;
use crate::text::{self, words};

/// A commit that adds this many files is an import of older notes.
const BULK_FILES: usize = 10;
const DAY_SECONDS: i64 = 24 * 3600;

/// What git knows of when a line was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The folder was also committed in the 24 hours before.
    On(Day),
    By(Day),
    /// In a bulk import, whose date may be anything.
    Imported(Day),
    /// At the boundary of a shallow clone.
    Shallow,
}

pub struct History {
    log: String,
    commits: Vec<Commit>,
    /// The hunks of each path.
    files: FxHashMap<String, Vec<usize>>,
    hunks: Vec<Hunk>,
    /// For each line's hash, the hunks that added (true) or removed it, oldest first.
    events: OnceLock<FxHashMap<u64, Vec<(usize, bool)>>>,
}

struct Commit {
    /// In the author's zone.
    day: Day,
    time: i64,
    new_files: usize,
    is_shallow: bool,
}

struct Hunk {
    commit: usize,
    file: u64,
    /// The `-` and `+` lines, in `History::log`.
    lines: Range<usize>,
}

pub fn command(directory: &Path) -> Command {
    let mut git = Command::new("git");
    // A hook's variables would point git at the wrong repository, and a repository's config may name programs.
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE").env("GIT_NO_LAZY_FETCH", "1");
    git.args([
        "-c",
        "core.quotePath=false",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "log.showSignature=false",
        "-c",
        "log.showRoot=true",
    ]);
    git.current_dir(directory).stdin(Stdio::null()).stderr(Stdio::null());
    git
}

impl History {
    pub fn read(directory: &Path) -> Option<Self> {
        let mut git = command(directory);
        git.args([
            "log",
            "--reverse",
            "--patch",
            "--unified=0",
            "--inter-hunk-context=0",
            "--no-renames",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
        ]);
        git.args([
            "--relative",
            "--no-prefix",
            "--no-follow",
            "--date=raw",
            "--decorate-refs=refs/none",
            "--format=%x01%ad %D",
            "--",
            ".",
        ]);
        let output = git.output().ok().filter(|output| output.status.success())?;
        Some(Self::parse(String::from_utf8_lossy_owned(output.stdout)))
    }

    fn parse(log: String) -> Self {
        let (mut commits, mut hunks) = (Vec::<Commit>::new(), Vec::<Hunk>::new());
        let mut files: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        let (mut path, mut in_hunk) = ("", false);
        for (start, line) in text::lines(&log) {
            let end = start + line.len();
            match (line.as_bytes()[0], commits.last_mut()) {
                (b'+' | b'-' | b'\\', _) if in_hunk => {
                    hunks.last_mut().into_iter().for_each(|hunk| hunk.lines.end = end)
                }
                (1, _) => {
                    commits.extend(Commit::parse(&line[1..]));
                    in_hunk = false;
                }
                (b'@', Some(_)) => {
                    in_hunk = true;
                    files.entry(path.to_owned()).or_default().push(hunks.len());
                    hunks.push(Hunk { commit: commits.len() - 1, file: text::hash(path), lines: end..end });
                }
                (b'n', Some(commit)) if line.starts_with("new file") => commit.new_files += 1,
                (b'+' | b'-', _) if line.trim_end() != "--- /dev/null" && line.trim_end() != "+++ /dev/null" => {
                    path = line.get(4..).unwrap_or_default().trim_end_matches(['\n', '\t']);
                }
                _ => in_hunk = false,
            }
        }
        Self { log, commits, files, hunks, events: OnceLock::new() }
    }

    fn lines(&self, hunk: usize, sign: char) -> impl Iterator<Item = &str> {
        self.log[self.hunks[hunk].lines.clone()].split('\n').filter_map(move |line| line.strip_prefix(sign))
    }

    /// When `phrase` first stood in `line` of `path`. Nothing if the line is not committed.
    pub fn blame(&self, path: &str, line: &str, phrase: &str) -> Option<Blame> {
        let events = self.events.get_or_init(|| {
            let mut events: FxHashMap<u64, Vec<(usize, bool)>> = FxHashMap::default();
            for (hunk, sign) in (0..self.hunks.len()).flat_map(|hunk| [(hunk, '-'), (hunk, '+')]) {
                self.lines(hunk, sign)
                    .filter(|line| line.len() > 4)
                    .for_each(|line| events.entry(line_key(line)).or_default().push((hunk, sign == '+')));
            }
            events
        });
        let (mut line, mut file, mut before) = (line, text::hash(path), usize::MAX);
        loop {
            let events = events.get(&line_key(line))?;
            let earlier = &events[..events.partition_point(|&(hunk, _)| self.hunks[hunk].commit < before)];
            let in_file = earlier.iter().rfind(|(hunk, _)| self.hunks[*hunk].file == file);
            let &(hunk, _) = in_file.or(earlier.last()).filter(|(_, is_added)| *is_added)?;
            before = self.hunks[hunk].commit;
            let same_commit = earlier.iter().rev().skip_while(|(other, _)| self.hunks[*other].commit > before);
            let moved_from = same_commit
                .take_while(|(other, _)| self.hunks[*other].commit == before)
                .find(|(_, is_added)| !is_added);
            if let Some(&(source, _)) = moved_from {
                file = self.hunks[source].file;
            } else if let Some(old) =
                self.lines(hunk, '-').filter(|old| old.contains(phrase)).take(16).find(|old| is_edit_of(line, old))
            {
                (line, file) = (old, self.hunks[hunk].file);
            } else {
                return Some(self.judge(before));
            }
        }
    }

    fn judge(&self, at: usize) -> Blame {
        let commit = &self.commits[at];
        let follows_closely = at > 0 && (0..=DAY_SECONDS).contains(&(commit.time - self.commits[at - 1].time));
        match commit {
            Commit { is_shallow: true, .. } => Blame::Shallow,
            Commit { new_files: BULK_FILES.., .. } => Blame::Imported(commit.day),
            _ if follows_closely => Blame::On(commit.day),
            _ => Blame::By(commit.day),
        }
    }

    /// The day of the first commit that holds `path`.
    pub fn first_seen(&self, path: &str) -> Option<Day> {
        Some(self.commits[self.hunks[*self.files.get(path)?.first()?].commit].day)
    }

    /// The day of the last commit that changed more than dates and links. Nothing if there are later edits.
    pub fn last_touched(&self, note: &Note) -> Option<Day> {
        let hunks = self.files.get(&note.path)?;
        let sum = |lines: &mut dyn Iterator<Item = &str>| lines.map(line_key).fold(0, u64::wrapping_add);
        let net = |hunk: &usize| sum(&mut self.lines(*hunk, '+')).wrapping_sub(sum(&mut self.lines(*hunk, '-')));
        if hunks.iter().map(net).fold(0, u64::wrapping_add) != sum(&mut note.text.lines()) {
            return None;
        }
        let &hunk = hunks.iter().rfind(|&&hunk| !self.is_upkeep(hunk))?;
        let commit = &self.commits[self.hunks[hunk].commit];
        (!commit.is_shallow).then_some(commit.day)
    }

    /// Whether a hunk only dates its lines or retargets their links, as dream does.
    fn is_upkeep(&self, hunk: usize) -> bool {
        let years = |line: &str| line.matches("20").count();
        let is_upkeep = |(old, new): (&str, &str)| {
            is_edit_of(new, old) && (years(new) > years(old) || new.contains(".md") || new.contains("[["))
        };
        self.lines(hunk, '-').count() == self.lines(hunk, '+').count()
            && self.lines(hunk, '-').zip(self.lines(hunk, '+')).all(is_upkeep)
    }
}

impl Commit {
    /// From `1772600000 +0900 grafted`.
    fn parse(header: &str) -> Option<Self> {
        let mut fields = header.split_whitespace();
        let (time, zone): (i64, i64) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        let day = Day::in_zone(time, zone / 100 * 3600 + zone % 100 * 60)?;
        Some(Self { day, time, new_files: 0, is_shallow: header.contains("grafted") })
    }
}

fn line_key(line: &str) -> u64 {
    text::hash(line.trim_start_matches('\u{FEFF}').trim())
}

/// Whether most of the words of `old` are still in `new`.
fn is_edit_of(new: &str, old: &str) -> bool {
    let present = words::term_set(new);
    let (mut kept, mut all) = (0, 0);
    words::terms(old, |term| (kept, all) = (kept + usize::from(present.contains(&term)), all + 1));
    kept * 10 >= all * 6
}
