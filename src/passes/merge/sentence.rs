//! What a sentence says, without its markup, inflection and filler, and how two differ.

use crate::lexicon::merge::{Class, MERGE_WORDS, key};
use crate::text::{self, is_hiragana, is_kanji, is_katakana};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Plain,
    /// A number, name, identifier or sign.
    Fact,
    /// A word such as "only" or "unless".
    Qualifier,
    Negation,
}

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    words: Vec<(u64, Weight)>,
    /// The keys of `words`, sorted.
    bag: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    /// Ours says all that theirs does, and more.
    OursAdds,
    TheirsAdds,
    Reworded,
    /// They differ in a number, name, identifier or negation.
    Disagrees,
}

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

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The same for sentences that are `Relation::Same`.
    pub fn key(&self) -> u64 {
        self.words.iter().fold(0, |hash, word| text::hash((hash, word.0)))
    }

    pub fn has(&self, word: u64) -> bool {
        self.bag.binary_search(&word).is_ok()
    }

    /// The words that `other` lacks.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u64> + 'a {
        self.words.iter().map(|word| word.0).filter(|&word| !other.has(word))
    }

    /// How far the two use the same words, from 0 to 1. A short sentence within a long one counts as close.
    pub fn overlap(&self, other: &Self) -> f32 {
        let (shorter, longer) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        let mut others = longer.bag.iter().peekable();
        let mut is_shared = |word: &&u64| {
            while others.next_if(|other| other < word).is_some() {}
            others.peek() == Some(word)
        };
        let shared = shorter.bag.iter().filter(&mut is_shared).count() as f32;
        let contained = if shorter.len() >= 3 { shared / shorter.len() as f32 * 0.75 } else { 0.0 };
        contained.max(2.0 * shared / (self.len() + other.len()).max(1) as f32)
    }

    pub fn relation(&self, theirs: &Self) -> Relation {
        let has_own_fact = |a: &Self, b: &Self| a.words.iter().any(|word| word.1 == Weight::Fact && !b.has(word.0));
        let negations = |sentence: &Self| sentence.words.iter().filter(|word| word.1 == Weight::Negation).count();
        match (self.only_adds_to(theirs), theirs.only_adds_to(self)) {
            (true, true) => Relation::Same,
            (true, false) => Relation::OursAdds,
            (false, true) => Relation::TheirsAdds,
            _ if has_own_fact(self, theirs) && has_own_fact(theirs, self) => Relation::Disagrees,
            _ if negations(self) != negations(theirs)
                && self.beyond(theirs).chain(theirs.beyond(self)).count() <= 3 =>
            {
                Relation::Disagrees
            }
            _ => Relation::Reworded,
        }
    }

    /// Whether this is `other`, word for word and in order, with at most plain words between.
    fn only_adds_to(&self, other: &Self) -> bool {
        let mut wanted = other.words.iter().peekable();
        self.words.iter().all(|word| wanted.next_if(|next| next.0 == word.0).is_some() || word.1 == Weight::Plain)
            && wanted.next().is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn tells_what_differs() {
        for (ours, theirs, relation) in [
            ("**Keep** the logs in `tmp`.", "Logs are stored in tmp", Reworded),
            ("Just store the logs in `tmp`.", "**Keep** logs in tmp", Same),
            ("Run the linter.", "Run the linter and the formatter.", TheirsAdds),
            ("Run the linter.", "Run the linter only on release branches.", Reworded),
            ("Round only when printing.", "Round only to print.", Same),
            ("Deploy the site.", "Deploy the site when asked.", Reworded),
            ("Copy it to staging.", "Copy it from staging.", Reworded),
            ("Use pnpm in CI.", "Don't use pnpm in CI.", Disagrees),
            ("The limit is 3.", "The limit is 5.", Disagrees),
            ("Retry when n < 3", "Retry when n > 3", Disagrees),
            ("Offset is -5", "Offset is 5", Disagrees),
            ("Ask Alice first.", "Ask Bob first.", Disagrees),
            ("Build then test.", "Test then build.", Reworded),
            ("札を掛け、もう一度数える。", "札を掛けて、もう一度数えます。", Same),
            ("納品書を同封する。", "納品書を同封しない。", Disagrees),
            ("札をつける。", "札をはずす。", Reworded),
            ("倉庫から店に運ぶ。", "倉庫に店から運ぶ。", Reworded),
            ("金曜に出荷する。", "金曜に出荷するな。", Disagrees),
            ("履歴を圧縮すること。", "履歴を圧縮してもよい。", Reworded),
            ("鍵を交換する。", "鍵を交換した。", Reworded),
            ("店主が客に渡す。", "店主に客が渡す。", Reworded),
            ("期限は三日。", "期限は五日。", Disagrees),
        ] {
            assert_eq!(Sentence::of_prose(ours).relation(&Sentence::of_prose(theirs)), relation, "{ours} / {theirs}");
        }
    }
}
