//! When was a line written? Each source gives a window of days.

use std::fmt;
use std::ops::Range;

use super::{Blame, Evidence};
use crate::calendar::{self, Day};
use crate::host::layout::Role;
use crate::markdown::strip_marker;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::text::words::essence;

/// Nine in ten notes up to this size are written on one day.
const ONE_SITTING_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    On(Day),
    Likely(Day),
    Between(Day, Day),
    Until(Day),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Line,
    Heading,
    FileName,
    Frontmatter,
    Flag,
    Transcript,
    Git,
    PreviousRun,
    Modified,
    Mtime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dating {
    Known(Window, Source),
    /// Two sources are more than a day apart.
    Conflict((Day, Source), (Day, Source)),
    /// With the reason.
    Unknown(&'static str),
}

impl Evidence<'_> {
    /// When the phrase at `phrase` was written. `sentence` holds it.
    pub fn dating(&self, note: &Note, phrase: &Range<usize>, sentence: &Range<usize>) -> Dating {
        let own = self.own_date(note, phrase.start);
        if let Some(day) = self.written_on {
            let (day, source) = own.unwrap_or((day, Source::Flag));
            return Dating::Known(Window::On(day), source);
        }
        let line = &note.text[note.lines().expand(phrase)];
        let blame = self.history().and_then(|history| history.blame(&note.path, line, &note.text[phrase.clone()]));
        let by_git = if let Some(Blame::On(day)) = blame { Some((day, Source::Git)) } else { None };
        let by_transcript =
            self.transcript_day(note, &note.text[sentence.clone()]).map(|day| (day, Source::Transcript));
        let mut exact = [own, by_transcript, by_git].into_iter().flatten();
        let Some(first) = exact.next() else { return self.bounds(note, phrase, blame) };
        let mtime = (Day::of(note.stamp.mtime), Source::Mtime);
        let is_later_than_file = !self.has_shared_mtime(note) && first.0.days_since(mtime.0) > 1;
        let contradiction =
            exact.find(|(day, _)| day.days_since(first.0).abs() > 1).or(is_later_than_file.then_some(mtime));
        // A log is the record of its day, whenever it was saved or committed.
        match contradiction.filter(|_| note.role != Role::Log) {
            Some(other) => Dating::Conflict(first, other),
            None => Dating::Known(Window::On(first.0), first.1),
        }
    }

    /// The day that the note itself gives for the text at `offset`.
    pub fn own_date(&self, note: &Note, offset: usize) -> Option<(Day, Source)> {
        let from_name = Day::find(paths::stem(&note.path)).map(|day| (day, Source::FileName));
        if note.role == Role::Log {
            return from_name;
        }
        let outline = note.outline();
        let from_line =
            || opening_date(&note.text[note.lines().expand(&(offset..offset))]).map(|day| (day, Source::Line));
        let from_heading = || {
            outline
                .ancestry(outline.section_at(offset))
                .find_map(|section| only_date(outline.title(&note.text, section)))
        };
        let key = |name| Day::find(&note.get(name)?);
        let is_unedited = |created: &Day| {
            let by_mtime = (!self.has_shared_mtime(note)).then(|| Day::of(note.stamp.mtime));
            modified(note).or(key("updated")).or(by_mtime).is_none_or(|last| last.days_since(*created) <= 1)
        };
        let own = from_line()
            .or_else(|| from_heading().map(|day| (day, Source::Heading)))
            .or(from_name.filter(|_| !self.memory.layout.describe().names_carry_last_edit))
            .or_else(|| key("date").or(key("created").filter(is_unedited)).map(|day| (day, Source::Frontmatter)));
        // A date still to come is that of a plan, not of the writing.
        own.filter(|(day, _)| *day <= self.today)
    }

    fn transcript_day(&self, note: &Note, sentence: &str) -> Option<Day> {
        let edits = self.edits(&note.path);
        let sentence = essence(edits.first().map(|_| sentence)?);
        let first = edits.iter().find(|edit| essence(&edit.new).contains(&sentence))?;
        (!essence(&first.old).contains(&sentence)).then(|| Day::of(first.time))
    }

    fn bounds(&self, note: &Note, phrase: &Range<usize>, blame: Option<Blame>) -> Dating {
        let (mtime, is_copy) = (Day::of(note.stamp.mtime), self.has_shared_mtime(note));
        // An edit from outside the host leaves `modified` as it was.
        let stamped = modified(note).filter(|day| is_copy || blame.is_some() || mtime.days_since(*day) <= 1);
        let saved = stamped.map_or((mtime, Source::Mtime), |day| (day, Source::Modified));
        let committed = match blame {
            Some(Blame::Shallow) if stamped.is_none() => return Dating::Unknown("a shallow clone hides the history"),
            Some(Blame::By(day) | Blame::Imported(day)) => Some((day, Source::Git)),
            _ => None,
        };
        let named = Day::find(paths::stem(&note.path)).filter(|_| self.memory.layout.describe().names_carry_last_edit);
        let others = [committed, named.map(|day| (day, Source::FileName))];
        let (upper, source) =
            others.into_iter().flatten().fold(saved, |best, other| if other.0 < best.0 { other } else { best });
        let lower = self
            .previous_run
            .filter(|run| run.day <= upper && !is_copy && run.lacks(&note.text, phrase))
            .map(|run| run.day);
        let is_likely = upper == saved.0
            && (stamped.is_some() || !is_copy)
            && named.is_none()
            && self.was_written_at_once(note, upper)
            && !self.may_predate(note, phrase, upper);
        match lower {
            _ if upper.days_since(self.today) > 1 => Dating::Unknown("the file's time lies in the future"),
            Some(lower) if lower == upper => Dating::Known(Window::On(upper), Source::PreviousRun),
            _ if is_likely => Dating::Known(Window::Likely(upper), saved.1),
            Some(lower) => Dating::Known(Window::Between(lower, upper), Source::PreviousRun),
            None => Dating::Known(Window::Until(upper), source),
        }
    }

    /// A phrase that was left alone can be dated once its note gains others, by an edit or a merge.
    fn may_predate(&self, note: &Note, phrase: &Range<usize>, day: Day) -> bool {
        let line = note.text[note.lines().expand(phrase)].trim();
        let is_as_read = |read: &Note| read.stamp.mtime == note.stamp.mtime && read.text.contains(line);
        self.previous_run.is_some_and(|run| run.day < day && !run.lacks(&note.text, phrase))
            || !self.memory.notes.get(note.path.as_str()).is_some_and(|read| is_as_read(read))
    }

    fn was_written_at_once(&self, note: &Note, day: Day) -> bool {
        let created = note.get("created").and_then(|value| Day::find(&value));
        let first_edit = self.edits(&note.path).first().map(|edit| Day::of(edit.time));
        let first_commit = self.history().and_then(|history| history.first_seen(&note.path));
        let has_earlier_version =
            [created, first_edit, first_commit].into_iter().flatten().any(|earlier| earlier < day);
        note.text.len() <= ONE_SITTING_BYTES && note.role != Role::Index && note.made.is_none() && !has_earlier_version
    }
}

/// The local day of the `modified` key.
pub fn modified(note: &Note) -> Option<Day> {
    let value = note.get("modified")?;
    calendar::parse_instant(&value).map(Day::of).or_else(|| Day::find(&value))
}

/// The date that a line opens with, and the rest of the line.
pub fn split_opening_date(line: &str) -> Option<(Day, &str)> {
    let start = strip_marker(line).trim_start_matches(['*', '[', '(', '（', '【']);
    let (range, day) = Day::find_all(&start[..start.floor_char_boundary(24)]).next()?;
    (range.start == 0).then(|| (day, start[range.end..].trim_start_matches(['*', ' '])))
}

/// The date that a line is headed with, as in a journal.
pub fn opening_date(line: &str) -> Option<Day> {
    let (day, rest) = split_opening_date(line)?;
    let is_range = Day::find_all(rest).next().is_some_and(|(next, _)| next.start <= 4);
    (rest.starts_with([':', '：', '—', '–', '-', ']', ')', '）', '】']) && !is_range).then_some(day)
}

/// A heading with two dates gives a period, not a day.
fn only_date(title: &str) -> Option<Day> {
    let mut days = Day::find_all(title).map(|(_, day)| day);
    days.next().filter(|first| days.all(|other| other == *first))
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Line => "the date that opens the line",
            Self::Heading => "the heading",
            Self::FileName => "the file name",
            Self::Frontmatter => "the frontmatter",
            Self::Flag => "--written-on",
            Self::Transcript => "the transcript",
            Self::Git => "git",
            Self::PreviousRun => "dream's previous run",
            Self::Modified => "`modified`",
            Self::Mtime => "the mtime",
        })
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::On(day) => write!(f, "on {day}"),
            Self::Likely(day) => write!(f, "around {day}"),
            Self::Between(from, to) => write!(f, "between {from} and {to}"),
            Self::Until(day) => write!(f, "by {day}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Memory;
    use crate::text::splice::Splice;

    #[test]
    fn a_line_from_another_note_has_no_likely_day() {
        let memory = Memory::of(&[("a.md", "Its own.\n")]);
        let merged = memory.notes["a.md"].spliced(vec![Splice::insert(9, "Another's.\n")]);
        let day = Day::of(merged.stamp.mtime);
        let evidence = Evidence::new(&memory, day, None, None);
        let dating = |phrase| evidence.dating(&merged, &phrase, &phrase);
        assert_eq!(dating(0..3), Dating::Known(Window::Likely(day), Source::Mtime));
        assert_eq!(dating(9..12), Dating::Known(Window::Until(day), Source::Mtime));
    }
}
