//! What a sentence says, and how two differ.

mod read;

use crate::text;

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

impl Sentence {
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
