//! The words of a sentence, without its markup, inflection and filler.

use super::{Sentence, Weight};
use crate::lexicon::merge::{Class, MERGE_WORDS, key};
use crate::text::{self, is_hiragana, is_kanji, is_katakana};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Spaced,
    Kanji,
    Katakana,
    Hiragana,
    Sign,
    Other,
}

fn script(c: char) -> Script {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '.' | '/' | ':' | '@' | '\'' | '’' | '-' => Script::Spaced,
        ' ' => Script::Other,
        '<'
        | '>'
        | '='
        | '+'
        | '%'
        | '$'
        | '!'
        | '~'
        | '&'
        | '^'
        | '£'
        | '¥'
        | '€'
        | '±'
        | '×'
        | '÷'
        | '\u{2190}'..='\u{2BFF}'
        | '\u{1F000}'..='\u{1FFFF}' => Script::Sign,
        _ if is_kanji(c) => Script::Kanji,
        _ if is_katakana(c) => Script::Katakana,
        _ if is_hiragana(c) => Script::Hiragana,
        _ if c.is_alphanumeric() => Script::Spaced,
        _ => Script::Other,
    }
}

impl Sentence {
    pub fn of_prose(source: &str) -> Self {
        let folded = text::nfkc(source);
        let mut sentence = Self { words: Vec::with_capacity(source.len() / 4), bag: Vec::new() };
        for (at, part) in folded.split('`').enumerate() {
            if at % 2 == 1 { sentence.push_code(part) } else { sentence.push_prose(part) }
        }
        sentence.sealed()
    }

    pub fn of_code(source: &str) -> Self {
        let mut sentence = Self::default();
        sentence.push_code(source);
        sentence.sealed()
    }

    fn sealed(mut self) -> Self {
        self.bag = self.words.iter().map(|word| word.0).collect();
        self.bag.sort_unstable();
        self
    }

    fn push_code(&mut self, code: &str) {
        for word in code.split_whitespace() {
            // Backticks around a plain word are markup.
            let is_word = word.bytes().all(|byte| byte.is_ascii_lowercase());
            self.words.push((if is_word { key(word) } else { text::hash(word) }, Weight::Fact));
        }
    }

    fn push_prose(&mut self, prose: &str) {
        let (mut rest, mut previous, mut opens_clause) = (prose, Script::Other, self.words.is_empty());
        while let Some(kind) = rest.chars().next().map(script) {
            let (run, after) = rest.split_at(rest.find(|c| script(c) != kind).unwrap_or(rest.len()));
            match kind {
                Script::Spaced => self.push_spaced(run, opens_clause),
                Script::Kanji if run.contains(['不', '非', '未', '無']) => {
                    self.words.push((key(run), Weight::Negation))
                }
                Script::Kanji if run.contains(|c| "〇一二三四五六七八九十百千万".contains(c)) => {
                    self.words.push((key(run), Weight::Fact))
                }
                Script::Kanji | Script::Katakana => self.push_word(run, false),
                Script::Hiragana => {
                    self.push_hiragana(run, previous == Script::Kanji, after.is_empty() || after.starts_with('。'))
                }
                Script::Sign if run != "!" => self.words.push((text::hash(run), Weight::Fact)),
                Script::Sign | Script::Other => {}
            }
            opens_clause = if kind == Script::Other {
                opens_clause || run.contains(['|', '—', '('])
            } else {
                run.ends_with(':')
            };
            (rest, previous) = (after, kind);
        }
    }

    fn push_spaced(&mut self, run: &str, opens_clause: bool) {
        if run.bytes().all(|byte| byte.is_ascii_lowercase()) && !run.ends_with("ing") {
            return self.push_word(run, false);
        }
        let word = run.trim_end_matches(['.', ':', '_', '-', '\'', '’']).trim_start_matches(['_', '\'', ':']);
        let lower = word.to_lowercase().replace('’', "'");
        if let Some(verb) = lower.strip_suffix("n't") {
            self.push_word(verb, false);
            self.push_word("not", false);
        } else if word.starts_with('-') && word.len() > 1
            || word.contains(|c: char| c.is_ascii_digit() || "_./:@".contains(c))
        {
            self.words.push((text::hash(word), Weight::Fact));
        } else {
            self.words.pop_if(|last| lower.ends_with("ing") && MERGE_WORDS.gerund_openers.contains(&last.0));
            let is_name = word.chars().skip(usize::from(opens_clause)).any(char::is_uppercase);
            lower
                .trim_end_matches("'s")
                .split('-')
                .filter(|part| !part.is_empty())
                .for_each(|part| self.push_word(part, is_name));
        }
    }

    fn push_word(&mut self, word: &str, is_name: bool) {
        let key = key(word);
        let plain = if is_name { Weight::Fact } else { Weight::Plain };
        self.words.push(match MERGE_WORDS.classes.get(&key) {
            Some(Class::Negation) => (key, Weight::Negation),
            Some(Class::Qualifier) => (key, Weight::Qualifier),
            Some(Class::Number) => (key, Weight::Fact),
            Some(Class::Filler) if !is_name => return,
            Some(&Class::Synonym(group)) => (group, plain),
            Some(Class::Filler) | None => (key, plain),
        });
    }

    fn push_hiragana(&mut self, run: &str, follows_kanji: bool, ends_sentence: bool) {
        const LONGEST_INFLECTION: usize = 2;
        let words = &*MERGE_WORDS;
        let mut rest = run.to_owned();
        for particle in &words.meaningful_particles {
            if rest.contains(particle.as_str()) {
                self.push_word(particle, false);
                rest = rest.replace(particle.as_str(), "");
            }
        }
        let negative = words.negative_endings.iter().filter_map(|ending| rest.find(ending.as_str())).min();
        let negative = negative
            .or((follows_kanji && rest.ends_with('ず') && !self.ends_with("必")).then(|| rest.len() - 'ず'.len_utf8()));
        // A final な after a verb forbids.
        let negative =
            negative.or(rest.strip_suffix('な').filter(|verb| ends_sentence && !verb.is_empty()).map(str::len));
        let body = &rest[..negative.unwrap_or(rest.len())];
        let particle = words.particles.iter().find(|particle| body.starts_with(particle.as_str()));
        // These say who does what to whom.
        particle
            .and_then(|particle| particle.chars().next())
            .filter(|&case| "にへを".contains(case))
            .into_iter()
            .for_each(|case| self.push_word(if case == 'を' { "を" } else { "に" }, false));
        let mut stem = &body[particle.map_or(0, String::len)..];
        while let Some(shorter) =
            words.endings.iter().chain(&words.particles).find_map(|ending| stem.strip_suffix(ending.as_str()))
        {
            stem = shorter;
        }
        if stem.chars().count() > if follows_kanji && particle.is_none() { LONGEST_INFLECTION } else { 0 } {
            // It may be grammar that changes the rule, such as てもよい, so it is never a mere addition.
            self.words.push((key(stem), Weight::Qualifier));
        }
        if ends_sentence && words.past_endings.iter().any(|ending| run.ends_with(ending.as_str())) {
            self.words.push((key("た"), Weight::Qualifier));
        }
        if negative.is_some() {
            self.push_word("not", false);
        }
    }

    fn ends_with(&self, word: &str) -> bool {
        self.words.last().is_some_and(|last| last.0 == key(word))
    }
}
