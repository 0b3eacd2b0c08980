//! Styles, and making a note's text safe to print.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use crate::outcome::Level;
use crate::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// `text` in `style`. Whatever it holds stays text.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", safe(&text.to_string()))
}

pub fn level_style(level: Level) -> Style {
    match level {
        Level::Error => RED.bold(),
        Level::Warning => YELLOW.bold(),
        Level::Hint | Level::Off => CYAN,
    }
}

/// `text` with a visible sign for each character that would move the cursor, or turn the line around.
pub fn safe(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let shown = |c: char| match c {
        '\t' => ' ',
        '\0'..='\x1F' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(c),
        _ if is_active(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    if text.contains(is_active) { text.chars().map(shown).collect() } else { text.into() }
}

/// The same for text whose line ends are meant.
pub fn safe_lines(text: &str) -> String {
    text.lines().map(safe).collect::<Vec<_>>().join("\n")
}

/// A run of words, and whether the other version lacks it.
pub struct Span {
    pub text: String,
    pub is_changed: bool,
}

/// Two versions of a text, each split where it differs from the other.
pub fn word_diff(old: &str, new: &str) -> [Vec<Span>; 2] {
    fn words(text: &str) -> Vec<&str> {
        let joins = |c: char| (c.is_alphanumeric() && !text::is_unspaced(c)) || c == '-';
        let starts = text
            .char_indices()
            .filter(|&(at, c)| at > 0 && !(joins(c) && text[..at].ends_with(joins)))
            .map(|(at, _)| at);
        let mut start = 0;
        starts.chain([text.len()]).map(|end| &text[std::mem::replace(&mut start, end)..end]).collect()
    }
    let (old, new) = (words(old), words(new));
    let mut sides: [Vec<Span>; 2] = Default::default();
    for change in TextDiff::from_slices(&old, &new).iter_all_changes() {
        let is_changed = change.tag() != ChangeTag::Equal;
        for (side, _) in
            sides.iter_mut().zip([ChangeTag::Insert, ChangeTag::Delete]).filter(|(_, other)| *other != change.tag())
        {
            match side.last_mut().filter(|last| last.is_changed == is_changed) {
                Some(last) => last.text += change.value(),
                None => side.push(Span { text: change.value().to_owned(), is_changed }),
            }
        }
    }
    sides
}
