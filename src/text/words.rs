//! Words as they are compared: case, width and inflection folded, CJK as pairs of characters.

use unicode_normalization::UnicodeNormalization;

use super::{is_hiragana, is_unspaced};

/// The letters, digits and operators of `text` in lower case: what stays when only markup changes.
pub fn essence(text: &str) -> String {
    let is_content = |c: &char| c.is_alphanumeric() || "<>=+%≤≥≠±!".contains(*c);
    if text.is_ascii() {
        return text.chars().filter(is_content).map(|c| c.to_ascii_lowercase()).collect();
    }
    text.nfkc().filter(is_content).flat_map(char::to_lowercase).collect()
}

/// A lower-case English word without its inflection. Only ever compared with other stems.
pub fn stem(word: &[u8]) -> &[u8] {
    let mut stem = match word {
        [stem @ .., b'i', b'n', b'g'] | [stem @ .., b'i', b'e', b's' | b'd'] | [stem @ .., b'e', b'd']
            if stem.len() >= 3 =>
        {
            stem
        }
        [.., b's' | b'u', b's'] => word,
        [stem @ .., b's'] if stem.len() >= 3 => stem,
        _ => word,
    };
    if let [rest @ .., b'e' | b'y'] = stem
        && rest.len() >= 3
    {
        stem = rest;
    }
    match stem {
        [.., a, b] if a == b && stem.len() > 3 && a.is_ascii_alphabetic() => &stem[..stem.len() - 1],
        _ => stem,
    }
}

/// Calls `emit` with the hash of each term in `text`, without allocating.
pub fn terms(text: &str, mut emit: impl FnMut(u64)) {
    const LONGEST_WORD: usize = 32;
    let mut word = [0; LONGEST_WORD + 4];
    let mut length = 0;
    let mut run = UnspacedRun::default();
    for c in text.chars().chain([' ']) {
        let c = match c {
            '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
            _ => c,
        };
        if !c.is_ascii() && is_unspaced(c) {
            run.push(c, &mut emit);
        } else {
            run.end(&mut emit);
            if c.is_alphanumeric() {
                if length < LONGEST_WORD {
                    let lower =
                        if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) };
                    length += lower.encode_utf8(&mut word[length..]).len();
                }
                continue;
            }
        }
        if length > 0 {
            emit(super::hash(stem(&word[..length])));
            length = 0;
        }
    }
}

#[derive(Default)]
struct UnspacedRun {
    previous: Option<char>,
    paired: bool,
}

impl UnspacedRun {
    /// Hiragana is mostly grammar, so it pairs only with hiragana, and a lone kanji stands for itself.
    fn push(&mut self, c: char, emit: &mut impl FnMut(u64)) {
        match self.previous {
            Some(previous) if is_hiragana(previous) == is_hiragana(c) => {
                emit(super::hash((previous, c)));
                self.paired = true;
            }
            _ => self.end(emit),
        }
        self.previous = Some(c);
    }

    fn end(&mut self, emit: &mut impl FnMut(u64)) {
        if let Some(last) = self.previous.take()
            && !std::mem::take(&mut self.paired)
            && !is_hiragana(last)
        {
            emit(super::hash(last));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Vec<u64> {
        let mut found = Vec::new();
        terms(text, |term| found.push(term));
        found
    }

    #[test]
    fn inflection_case_and_width_fold() {
        assert_eq!(all("Comparing stopped retries ＣＳＶ"), all("compare stop retry csv"));
        assert_ne!(all("compare"), all("compile"));
    }

    #[test]
    fn japanese_is_split_without_spaces() {
        assert_eq!(all("設定変更をCIで見る"), [all("設定"), all("定変"), all("変更"), all("ci"), all("見")].concat());
    }
}
