//! Styles, and making a note's text safe to print.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::outcome::Level;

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
