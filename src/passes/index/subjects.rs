//! Saying what a file of moved text holds, in that text's own words.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pointer::quotable;
use crate::lexicon::index::Labels;
use crate::lexicon::merge::{Class, MERGE_WORDS, key};
use crate::markdown::outline::Kind;
use crate::markdown::strip_marker;
use crate::memory::kind::Made;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::plan::draft::Draft;
use crate::text::{self, is_hiragana, is_kanji, is_katakana, sentences};

const LONGEST_SUBJECT: usize = 48;
/// Of more phrases than this, the words that they share say more than the first few do.
const MOST_NAMED: usize = 16;

/// A hook of at most `room` units for `note`, whose pointer is already called `title`.
pub fn hook(draft: &Draft, labels: &Labels, note: &Note, title: &str, room: usize) -> String {
    let outline = note.outline();
    let headings: Vec<&str> = (1..outline.sections.len())
        .map(|section| outline.title(&note.text, section))
        .filter(|heading| *heading != title)
        .collect();
    let leads = leads(note);
    // A sub-index is its entries. Moved prose is its headings, if it has some.
    let phrases =
        if leads.is_empty() || (note.made != Some(Made::SubIndex) && headings.len() >= 2) { &headings } else { &leads };
    if phrases.is_empty() {
        return keywords(draft, note, &note.body().lines().collect::<Vec<_>>(), title, room);
    }
    if phrases.len() > MOST_NAMED {
        return keywords(draft, note, phrases, title, room);
    }
    let length = (room / phrases.len()).clamp(LONGEST_SUBJECT * 2 / 3, LONGEST_SUBJECT);
    let mut seen = FxHashSet::default();
    let mut names: Vec<String> = phrases
        .iter()
        .filter_map(|phrase| quotable(draft, gist(phrase), length).map(without_loose_end))
        .filter(|name| seen.insert(name.clone()))
        .collect();
    let mut used = 0;
    if let Some(first_left_out) = names.iter().position(|name| {
        used += text::units(name) + 2;
        used > room
    }) {
        names.truncate(first_left_out.max(1));
        names.push("…".to_owned());
    }
    names.join(&labels.list_separator)
}

/// A clause that was cut short, without the little words that now lead nowhere.
fn without_loose_end(name: String) -> String {
    let (mut kept, ellipsis) = name.strip_suffix('…').map_or((name.as_str(), ""), |kept| (kept, "…"));
    while let Some((rest, _)) =
        kept.rsplit_once(' ').filter(|(_, last)| !ellipsis.is_empty() && MERGE_WORDS.common.contains(&key(last)))
    {
        kept = rest;
    }
    let ends_word = |rest: &&str| !rest.ends_with(is_hiragana);
    let particle =
        MERGE_WORDS.particles.iter().find_map(|particle| kept.strip_suffix(particle.as_str()).filter(ends_word));
    format!("{}{ellipsis}", particle.unwrap_or(kept))
}

/// `phrase` without its asides, and a path without its folders.
fn gist(phrase: &str) -> &str {
    let phrase = phrase.trim_start_matches(|c: char| !c.is_alphanumeric() && !"「『\"`[(".contains(c));
    let end = [" (", "（", " — "].iter().filter_map(|aside| phrase.find(aside)).min().filter(|&end| end >= 6);
    let phrase = &phrase[..end.unwrap_or(phrase.len())];
    if phrase.contains(' ') { phrase } else { paths::file_name(phrase.trim_end_matches(['/', '`'])) }
}

/// What each entry or block opens with: its link's title, its bold words or its first clause.
fn leads(note: &Note) -> Vec<&str> {
    let mut pointers = note.entries().iter().filter(|entry| entry.is_pointer).peekable();
    let mut leads = Vec::new();
    for (at, block) in note.outline().blocks.iter().enumerate() {
        let known = leads.len();
        while let Some(entry) = pointers.next_if(|entry| entry.block == at) {
            leads.push(
                paths::subject(&note.text[note.links()[entry.links.start].title.clone()]).trim_end_matches(".md"),
            );
        }
        if leads.len() == known && matches!(block.kind, Kind::Item | Kind::Paragraph | Kind::Row) {
            let line = strip_marker(note.text[block.range.clone()].lines().next().unwrap_or_default())
                .trim_start_matches(['|', ' ']);
            let bold = line.strip_prefix("**").and_then(|rest| rest.split("**").next());
            let clause = || &line[..sentences::pauses(line).next().map_or(line.len(), |(mark, _)| mark.start)];
            leads.push(
                bold.unwrap_or_else(clause)
                    .split('|')
                    .next()
                    .unwrap_or(line)
                    .trim_end_matches([':', '：', '.', '。', ' ']),
            );
        }
    }
    leads
}

/// The words that between them stand for most of `phrases`.
fn keywords(draft: &Draft, note: &Note, phrases: &[&str], title: &str, room: usize) -> String {
    let in_title: Vec<u64> = words(title).map(|word| key(&word.to_lowercase())).collect();
    let mut found: Vec<(&str, Vec<usize>)> = Vec::new();
    let mut positions: FxHashMap<u64, usize> = FxHashMap::default();
    for (at, phrase) in phrases.iter().enumerate() {
        for word in words(phrase).filter(|word| {
            !note.secrets().iter().any(|secret| secret.range.contains(&text::range_in(&note.text, word).start))
        }) {
            let key = key(&word.to_lowercase());
            if !MERGE_WORDS.common.contains(&key)
                && MERGE_WORDS.classes.get(&key).is_none_or(|class| matches!(class, Class::Synonym(_)))
                && !in_title.contains(&key)
            {
                let position = *positions.entry(key).or_insert(found.len());
                found.resize_with(found.len().max(position + 1), || (word, Vec::new()));
                found[position].1.push(at);
            }
        }
    }
    found.sort_by_key(|(word, phrases)| Reverse((phrases.len(), word.contains(char::is_uppercase), word.len().min(9))));
    let mut is_covered = vec![false; phrases.len()];
    let mut chosen: Vec<(usize, &str)> = Vec::new();
    let mut used = 2;
    for (word, phrases) in found {
        let is_new = word.len() > 3 || word.contains(char::is_uppercase);
        let is_new = is_new && phrases.iter().filter(|&&phrase| !is_covered[phrase]).count() * 2 > phrases.len();
        if is_new && used + text::units(word) + 2 <= room && quotable(draft, word, LONGEST_SUBJECT).is_some() {
            used += text::units(word) + 2;
            phrases.iter().for_each(|&phrase| is_covered[phrase] = true);
            chosen.push((phrases.len(), word));
        }
    }
    let separator = if chosen.iter().any(|(_, word)| word.contains(text::is_unspaced)) { "、" } else { ", " };
    chosen.iter().map(|(_, word)| *word).collect::<Vec<_>>().join(separator)
}

/// Words of three letters or more, and runs of kanji or katakana.
fn words(phrase: &str) -> impl Iterator<Item = &str> {
    let is_japanese = |c: char| is_kanji(c) || is_katakana(c);
    let is_word = move |word: &&str| {
        let length = word.chars().count();
        word.starts_with(char::is_alphabetic)
            && length <= 24
            && length >= if word.contains(is_japanese) || word.chars().all(char::is_uppercase) { 2 } else { 3 }
    };
    phrase.split(|c: char| !c.is_alphanumeric() || is_hiragana(c)).filter(is_word)
}
