//! Changes and findings: what the passes and checks conclude, as data. All their text is masked.

mod rule;

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::rule::{Level, Pass, Rule};
use crate::memory::note::Note;
use crate::{secrets, text};

/// Something that a run does.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// The same for the same change in every run. `--skip` takes it.
    pub id: String,
    pub rule: Rule,
    pub pass: Pass,
    /// Relative to the directory.
    pub files: Vec<String>,
    pub message: String,
    pub excerpts: Vec<Excerpt>,
}

/// Something that dream saw, and left as it is.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub id: String,
    pub rule: Rule,
    pub level: Level,
    /// Relative to the directory.
    pub files: Vec<String>,
    pub message: String,
    pub excerpts: Vec<Excerpt>,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

/// The text that a change or finding is about. Long text is clipped.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub file: String,
    /// Counted from 1, in the file as the pass met it. 0 for new text.
    pub line: usize,
    pub text: String,
    /// What takes its place, for a change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<String>,
    /// The bytes of `text` to point at.
    #[serde(skip)]
    pub focus: Range<usize>,
}

/// What would act on a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    Request(Request),
    /// A run with these options.
    Run(String),
}

/// A change that the user asks for by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// A note, and a line of it.
    Date(String, usize),
    Merge(String, String),
    Archive(String),
    Restore(String),
}

/// The levels that the user has set.
#[derive(Clone, Debug, Default)]
pub struct Levels(pub BTreeMap<Rule, Level>);

impl Levels {
    pub fn of(&self, rule: Rule) -> Level {
        self.0.get(&rule).copied().unwrap_or(rule.default_level())
    }

    /// `findings` at their levels, without those that are off, the most pressing first.
    pub fn apply(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.iter_mut().for_each(|finding| finding.level = self.of(finding.rule));
        findings.retain(|finding| finding.level != Level::Off);
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.rule));
        findings
    }
}

const ID_DIGITS: usize = 8;

impl Change {
    /// `key` tells this change from others of its rule in `file`, and must not depend on positions.
    pub fn new(rule: Rule, file: &str, key: &str, message: impl AsRef<str>) -> Self {
        let id = text::fingerprint(&[rule.name(), file, key.trim()], ID_DIGITS);
        let message = secrets::mask(message.as_ref()).into_owned();
        Self { id, rule, pass: Pass::Index, files: vec![file.to_owned()], message, excerpts: Vec::new() }
    }

    pub fn and_file(mut self, file: &str) -> Self {
        self.files.push(file.to_owned());
        self
    }

    /// Shows that `range` of `note` becomes `replacement`.
    pub fn replacing(mut self, note: &Note, range: &Range<usize>, replacement: &str) -> Self {
        let (file, line) = (note.path.clone(), note.lines().number(range.start));
        let (text, replacement) = (shown(&note.text[range.clone()]), Some(shown(replacement)));
        self.excerpts.push(Excerpt { file, line, text, replacement, focus: 0..0 });
        self
    }

    /// As `check --strict` reports a change that is still to be made.
    pub fn into_pending(self) -> Finding {
        let Self { id, rule, files, message, excerpts, .. } = self;
        Finding {
            id,
            rule,
            level: rule.default_level(),
            files,
            message,
            excerpts,
            remedy: Some(Remedy::Run(String::new())),
        }
    }
}

fn shown(text: &str) -> String {
    const LONGEST: usize = 4000;
    let masked = secrets::mask(text.trim_end());
    let end = masked.floor_char_boundary(LONGEST);
    text::splice::with_line_ending(&masked[..end], "\n") + if end < masked.len() { "…" } else { "" }
}

impl Finding {
    pub fn new(rule: Rule, file: &str, message: impl AsRef<str>) -> Self {
        let message = secrets::mask(message.as_ref()).into_owned();
        let id = text::fingerprint(&[rule.name(), file], ID_DIGITS);
        Self {
            id,
            rule,
            level: rule.default_level(),
            files: vec![file.to_owned()],
            message,
            excerpts: Vec::new(),
            remedy: None,
        }
    }

    pub fn and_file(mut self, file: &str) -> Self {
        self.id = text::fingerprint(&[&self.id, file], ID_DIGITS);
        self.files.push(file.to_owned());
        self
    }

    /// Points at `range` of `note`.
    pub fn at(mut self, note: &Note, range: &Range<usize>) -> Self {
        let excerpt = Excerpt::around(note, range);
        self.id = text::fingerprint(&[&self.id, &excerpt.text], ID_DIGITS);
        self.excerpts.push(excerpt);
        self
    }

    /// Where an annotation goes: the line of the first excerpt, else the top of the file.
    pub fn line(&self) -> usize {
        self.excerpts.first().map_or(1, |excerpt| excerpt.line.max(1))
    }

    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }
}

impl Excerpt {
    /// New text, whose line is not settled yet.
    pub fn added(file: &str, text: &str) -> Self {
        Self { file: file.to_owned(), line: 0, text: String::new(), replacement: Some(shown(text)), focus: 0..0 }
    }

    /// The line on which `range` starts, or the part of a long line that is near it.
    pub fn around(note: &Note, range: &Range<usize>) -> Self {
        const CONTEXT: usize = 160;
        let (source, line) = (&note.text, note.lines().expand(&(range.start..range.start)));
        let line_end = line.start + source[line.clone()].trim_end().len();
        let start = line.start.max(source.floor_char_boundary(range.start.saturating_sub(CONTEXT)));
        let end = line_end.min(source.ceil_char_boundary(range.end.min(range.start + CONTEXT) + CONTEXT)).max(start);
        let text = secrets::mask_within(source, note.secrets(), start..end);
        let offset = |at: usize| secrets::mask_within(source, note.secrets(), start..at.clamp(start, end)).len();
        let focus = offset(range.start)..offset(range.end);
        Self { file: note.path.clone(), line: note.lines().number(range.start), text, replacement: None, focus }
    }
}
