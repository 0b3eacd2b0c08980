//! Memory directories as values, with the note sizes, links and faults of real ones.
//!
//! Rare features come at fixed positions rather than by chance, so that even 40 notes give every pass work.

use crate::prose::{Language, Random, Writer};

/// 2026-01-01 in Unix time. Everything is written in that year.
pub const YEAR_START: u64 = 1_767_225_600;
const DAY: u64 = 86_400;
pub const YEAR: u64 = 365 * DAY;

pub struct Note {
    pub name: String,
    pub text: String,
    pub mtime: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Varied,
    /// The same, less the lines that need dating.
    Undated,
    /// One body with a few values filled in: the worst case for finding duplicates.
    Templated,
}

pub fn date(time: u64) -> String {
    let (mut day, mut month) = ((time - YEAR_START) / DAY, 0);
    let lengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    while day >= lengths[month] {
        (day, month) = (day - lengths[month], month + 1);
    }
    format!("2026-{:02}-{:02}", month + 1, day + 1)
}

/// `count` topic notes, oldest first, and then an index that names four in five.
pub fn topics(language: Language, style: Style, count: usize, seed: u64) -> Vec<Note> {
    let (mut notes, mut index) = (Vec::<Note>::new(), String::from("# Memory\n\n"));
    let mut seeds = Random(seed);
    let template = Writer::new(language, seed).blocks(2_100);
    for position in 0..count {
        let mut writer = Writer::new(language, seeds.fraction().to_bits());
        let kind = writer.random.pick(&["project", "project", "project", "feedback", "feedback", "reference", "user"]);
        // Letters keep names unique. Digits would exempt every pair from merging.
        let suffix: String = position.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
        let stem = format!("{kind}_{}_{suffix}", writer.identifier("_"));
        let mtime = YEAR_START + YEAR * position as u64 / count as u64;
        let head = frontmatter(&mut writer, &stem, kind);
        let text = match (style, position % 100) {
            (Style::Templated, _) => format!("{head}{template}- {}\n- {}\n", writer.phrase(3), writer.phrase(3)),
            (_, 21) if position % 500 == 121 => notes[position - 9].text.clone(),
            (_, 21) => format!("{}\n{}\n", notes[position - 9].text, writer.sentence()),
            (_, 34 | 84) => {
                let successor = &notes[position - 1].name;
                let banner =
                    writer.either(format!("Superseded by {successor}."), format!("廃止: {successor} を参照。"));
                format!("{head}{banner}\n\n{}", body(&mut writer, &notes, mtime))
            }
            _ => head + &body(&mut writer, &notes, mtime) + &relative_date(&mut writer, position, style),
        };
        if position % 5 != 2 {
            index += &format!("- [{} {}]({stem}.md) — {}\n", writer.word(), writer.word(), writer.phrase(6));
        }
        notes.push(Note { name: stem + ".md", text, mtime });
    }
    notes.push(Note { name: "MEMORY.md".into(), text: index, mtime: YEAR_START + YEAR - 1 });
    notes
}

fn frontmatter(writer: &mut Writer, stem: &str, kind: &str) -> String {
    let nesting = writer.random.pick(&["", "metadata:\n  "]);
    let (name, description) = (stem.replace('_', "-"), writer.phrase(12));
    format!("---\nname: {name}\ndescription: {description}\n{nesting}type: {kind}\n---\n\n")
}

fn body(writer: &mut Writer, earlier: &[Note], mtime: u64) -> String {
    // Log-normal, for a mean of 2.6 KB a note and a long tail.
    let normal = (0..12).map(|_| writer.random.fraction()).sum::<f64>() - 6.0;
    let mut text = writer.blocks((1_400.0 * (0.8 * normal).exp()) as usize);
    if writer.random.below(2) == 0 {
        text += &format!("{} ({})\n\n", writer.phrase(5), date(mtime));
    }
    text += &format!("**Why:** {}\n\n**How to apply:** {}\n", writer.sentence(), writer.sentence());
    for _ in 0..writer.random.pick(&[0, 0, 0, 1, 2, 4]).min(earlier.len()) {
        let target = &earlier[writer.random.below(earlier.len())].name;
        let stem = target.trim_end_matches(".md");
        let link = match writer.random.below(16) {
            0 => format!("[[{}]]", writer.identifier("-")),
            1 => format!("[{}]({target})", writer.word()),
            2..7 => format!("[[{}]]", stem.replace('_', "-")),
            _ => format!("[[{stem}]]"),
        };
        text += &format!("- {}: {link}\n", writer.phrase(3));
    }
    text
}

/// One note in twenty has such a line. Three in five of them mean "at present", and need no date.
fn relative_date(writer: &mut Writer, position: usize, style: Style) -> String {
    let (english, japanese) = match position % 100 {
        5 | 45 | 65 => ("Today the _ is the only one that works.", "今日では_が一般的である。"),
        25 if style == Style::Varied => ("We fixed the _ today.", "今日、_を修正した。"),
        85 if style == Style::Varied => ("The _ failed yesterday.", "昨日、_が失敗した。"),
        _ => return String::new(),
    };
    format!("\n{}\n", writer.either(english, japanese).replace('_', writer.word()))
}

/// A year of daily logs beside a short MEMORY.md.
pub fn logs() -> Vec<Note> {
    let log = |day| {
        let (mut writer, mtime) = (Writer::new(Language::English, day), YEAR_START + day * DAY + DAY / 2);
        let mut text = format!("# {}\n\n", date(mtime));
        for cue in ["Decided:", "TODO:", "Lesson:", "Yesterday we fixed"] {
            text += &format!("{}- {cue} {}.\n\n", writer.blocks(1_500), writer.phrase(8));
        }
        Note { name: date(mtime) + ".md", text, mtime }
    };
    let text = Writer::new(Language::English, YEAR).blocks(3_000);
    (0..365).map(log).chain([Note { name: "MEMORY.md".into(), text, mtime: YEAR_START + YEAR - 1 }]).collect()
}
