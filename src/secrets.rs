//! Finding keys, tokens and passwords, and masking them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::lexicon::{self, Pattern};
use crate::text::finder::WordFinder;

const MASK: &str = "••••••••";
const CELL_PADDING: [char; 4] = [' ', '\t', '*', '`'];

#[derive(Clone, Debug)]
pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

#[derive(Deserialize)]
struct Rules {
    placeholders: Vec<String>,
    secret: Vec<Shape>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Shape {
    name: String,
    triggers: Vec<String>,
    /// Whether a trigger may end a longer name, as in `dbPassword`.
    #[serde(default)]
    inside_words: bool,
    /// Whether a trigger that ends a table cell labels the next cell and, in the header, its column.
    #[serde(default)]
    labels_cells: bool,
    pattern: String,
}

struct Scanner {
    rules: Rules,
    patterns: Vec<Pattern>,
    triggers: WordFinder,
    /// For each trigger, its position in `rules.secret`.
    owners: Vec<usize>,
}

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| {
    let rules: Rules = lexicon::built_in(include_str!("../rules/secrets.toml"));
    let triggers = WordFinder::new(rules.secret.iter().flat_map(|shape| &shape.triggers));
    let owners =
        rules.secret.iter().enumerate().flat_map(|(at, shape)| shape.triggers.iter().map(move |_| at)).collect();
    let patterns = rules.secret.iter().map(|shape| Pattern::new(format!("^{}", shape.pattern))).collect();
    Scanner { rules, patterns, triggers, owners }
});

pub fn preload() {
    LazyLock::force(&SCANNER);
}

/// The secrets in `text`, in order and disjoint.
pub fn find(text: &str) -> Vec<Secret> {
    const LONGEST: usize = 8192;
    let scanner = &*SCANNER;
    let mut found: Vec<Secret> = Vec::new();
    let mut resume = 0;
    let mut label_ends = Vec::new();
    for hit in scanner.triggers.find_iter(text) {
        let (start, owner) = (hit.range.start, scanner.owners[hit.word]);
        let shape = &scanner.rules.secret[owner];
        let after = text[hit.range.end..].trim_start_matches(CELL_PADDING);
        if shape.labels_cells && after.starts_with('|') {
            label_ends.push((text.len() - after.len(), shape.name.as_str()));
        }
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let is_inside_word = text[..start].ends_with(is_word) && text[start..].starts_with(is_word);
        let window = &text[start..text.floor_char_boundary(start + LONGEST)];
        if start < resume || (is_inside_word && !shape.inside_words) || !has_random_run(window) {
            continue;
        }
        let Some(value) = scanner.patterns[owner].groups(window).pop() else { continue };
        resume = start + value.end;
        if looks_live(&window[value.clone()], &scanner.rules.placeholders) {
            found.push(Secret { kind: &shape.name, range: start + value.start..resume });
        }
    }
    if !label_ends.is_empty() {
        found.extend(in_tables(text, &label_ends, &scanner.rules.placeholders));
        found.sort_by_key(|secret| secret.range.start);
        found.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            earlier.range.end = earlier.range.end.max(if overlaps { later.range.end } else { 0 });
            overlaps
        });
    }
    found
}

/// The live values in cells that stand beside a label, or below one in the header.
/// `label_ends` has the position of the bar after each label, and its kind of secret.
fn in_tables(text: &str, label_ends: &[(usize, &'static str)], placeholders: &[String]) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut header = Vec::new();
    let mut cell_start = 0;
    for line in text.split_inclusive('\n') {
        let mut labels: Vec<Option<&'static str>> = Vec::new();
        for (column, cell) in line.split_inclusive('|').enumerate() {
            let label = labels.last().copied().flatten().or(header.get(column).copied().flatten());
            let unpadded = cell.trim_start_matches(CELL_PADDING);
            let value = unpadded.trim_end_matches(['|', '\r', '\n']).trim_end_matches(CELL_PADDING);
            if let Some(kind) = label.filter(|_| is_opaque(value) && looks_live(value, placeholders)) {
                let start = cell_start + cell.len() - unpadded.len();
                found.push(Secret { kind, range: start..start + value.len() });
            }
            cell_start += cell.len();
            let own = label_ends.binary_search_by_key(&(cell_start - 1), |&(end, _)| end);
            labels.push(own.ok().map(|at| label_ends[at].1));
        }
        if !line.contains('|') {
            header.clear();
        } else if header.is_empty() {
            header = labels;
        }
    }
    found
}

/// Whether a cell is one long word, and not a name such as the design token `gray-2xl-100`.
fn is_opaque(cell: &str) -> bool {
    let is_name = cell.len() < 32 && cell.contains('-') && !cell.contains(|c: char| c.is_ascii_uppercase());
    cell.len() >= 8 && cell.bytes().all(|byte| byte.is_ascii_graphic()) && !is_name
}

/// Whether a word of letters and digits comes soon: most triggers fail this, and need no regex.
fn has_random_run(window: &str) -> bool {
    let near = &window.as_bytes()[..window.len().min(96)];
    near.split(|byte| !byte.is_ascii_graphic()).any(|word| word.len() >= 8 && is_mixed(word))
}

fn is_mixed(word: &[u8]) -> bool {
    let capitals = || word.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    (word.iter().any(u8::is_ascii_digit) && word.iter().any(u8::is_ascii_alphabetic)) || capitals() * 4 > word.len()
}

fn looks_live(value: &str, placeholders: &[String]) -> bool {
    let lower = value.to_lowercase();
    // One symbol may be part of a password, but a value that opens with it is a variable.
    let is_placeholder =
        placeholders.iter().any(|word| if word.len() == 1 { lower.starts_with(word) } else { lower.contains(word) });
    let is_constant = value.contains('_') && value.bytes().all(|byte| !byte.is_ascii_lowercase());
    let is_path = value.starts_with(['/', '~', '.'])
        || value.contains("://")
        || (value.contains('/') && value.contains('.'))
        || value.contains("()");
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    is_mixed(value.as_bytes()) && (has_digit || value.len() >= 20) && !is_placeholder && !is_constant && !is_path
}

pub fn holds_any(text: &str) -> bool {
    !find(text).is_empty()
}

pub fn mask(text: &str) -> Cow<'_, str> {
    match find(text) {
        none if none.is_empty() => text.into(),
        secrets => mask_within(text, &secrets, 0..text.len()).into(),
    }
}

/// `range` of `text`, with the `secrets` of the whole text masked. Line ends stay.
pub fn mask_within(text: &str, secrets: &[Secret], range: Range<usize>) -> String {
    let mut masked = String::new();
    let mut copied = range.start;
    let first = secrets.partition_point(|secret| secret.range.end <= range.start);
    for secret in secrets[first..].iter().take_while(|secret| secret.range.start < range.end) {
        let (start, end) = (secret.range.start.max(copied), secret.range.end.min(range.end));
        masked += &text[copied..start];
        for line in text[start..end].split_inclusive('\n') {
            masked += MASK;
            masked += &line[line.trim_end().len()..];
        }
        copied = end;
    }
    masked + &text[copied..range.end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_examples_hold() {
        let rules: toml::Table = lexicon::built_in(include_str!("../rules/secrets.toml"));
        for shape in rules["secret"].as_array().unwrap() {
            for (key, is_secret) in [("examples", true), ("counter-examples", false)] {
                for example in shape[key].as_array().unwrap() {
                    assert_eq!(holds_any(&example.as_str().unwrap().replace('§', "")), is_secret, "{example}");
                }
            }
        }
    }

    #[test]
    fn labelled_table_cells_are_masked() {
        for table in [
            "| Host | Password |\n| --- | --- |\n| staging01 | `§` |\n| staging02 | § |\n\n| a | build2026x |\n",
            "| 項目 | 値 |\r\n|---|---|\r\n| **パスワード** | § |\r\n| ホスト | staging01 |\r\n",
            "| Token | Size |\n| - | - |\n| gray-2xl-100 | 1024x768px |\n| § | |",
        ] {
            assert_eq!(mask(&table.replace('§', "k9Xq2mZp81")), table.replace('§', MASK));
        }
        assert_eq!(find("| Token |\n| - |\n| token=k9Xq2mZp81 |").len(), 1);
    }

    #[test]
    fn part_of_a_secret_is_masked_too() {
        let text = "password: k9Xq2mZp81 ok";
        assert_eq!(mask(text), "password: •••••••• ok");
        assert_eq!(mask_within(text, &find(text), 14..23), "•••••••• ok");
    }
}
