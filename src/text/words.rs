//! Words as they are compared: case, width and inflection folded, CJK as pairs of characters.

use std::ops::Range;

use super::{is_hiragana, is_unspaced};

/// The letters, digits and operators of `text` in lower case: what stays when only markup changes.
pub fn essence(text: &str) -> String {
    let is_content = |c: &char| c.is_alphanumeric() || "<>=+%≤≥≠±!".contains(*c);
    super::nfkc(text).chars().filter(is_content).flat_map(char::to_lowercase).collect()
}

/// Whether `range` of `text` is no part of a longer ASCII word.
pub fn is_whole(text: &str, range: &Range<usize>) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let splits_word = |at: usize| text[..at].ends_with(is_word) && text[at..].starts_with(is_word);
    !splits_word(range.start) && !splits_word(range.end)
}

/// Calls `emit` with the hash of each term in `text`, without allocating.
pub fn terms(text: &str, mut emit: impl FnMut(u64)) {
    // Finding runs from a bit mask spares the processor a wrong guess at each end of each word.
    let mut start = None;
    for (number, block) in text.as_bytes().chunks(64).enumerate() {
        let inside = word_bytes(block);
        let mut edges = inside ^ (inside << 1 | u64::from(start.is_some()));
        while edges != 0 {
            let at = number * 64 + edges.trailing_zeros() as usize;
            edges &= edges - 1;
            match start.take() {
                Some(start) => run_terms(text, start..at, &mut emit),
                None => start = Some(at),
            }
        }
    }
    start.into_iter().for_each(|start| run_terms(text, start..text.len(), &mut emit));
}

/// The distinct terms of `text`.
pub fn term_set(text: &str) -> rustc_hash::FxHashSet<u64> {
    let mut set = rustc_hash::FxHashSet::default();
    terms(text, |term| _ = set.insert(term));
    set
}

/// A bit for each of up to 64 bytes that is a letter, a digit or not ASCII.
fn word_bytes(block: &[u8]) -> u64 {
    let mut flags = [0_u8; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte >= 0x80));
    }
    // The product gathers the low bit of each of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}

#[inline(always)]
fn run_terms(text: &str, run: Range<usize>, emit: &mut impl FnMut(u64)) {
    let window = text.as_bytes()[run.start..]
        .first_chunk()
        .filter(|_| run.len() <= 16)
        .map(|window| u128::from_le_bytes(*window));
    match window.map(|window| window & low_bytes(run.len())).filter(|word| word & repeated(0x80) == 0) {
        // Setting this bit lowers a letter, and leaves a digit as it is.
        Some(word) => emit(packed_key(word | repeated(0x20), run.len())),
        None => mixed_terms(&text[run], emit),
    }
}

const fn repeated(byte: u8) -> u128 {
    u128::from_le_bytes([byte; 16])
}

/// A mask of the first `count` bytes, of at most 16.
fn low_bytes(count: usize) -> u128 {
    const ONES_THEN_ZEROS: [[u8; 16]; 2] = [[0xFF; 16], [0; 16]];
    ONES_THEN_ZEROS.as_flattened()[16 - count..].first_chunk().map_or(0, |mask| u128::from_le_bytes(*mask))
}

/// The hash of a lower-case word without its English inflection.
pub fn key(word: &[u8]) -> u64 {
    let (head, tail) = word.split_at(word.len().saturating_sub(16));
    let key = packed_key(tail.iter().rev().fold(0, |packed, &byte| packed << 8 | u128::from(byte)), tail.len().max(1));
    if head.is_empty() { key } else { super::hash((head, key)) }
}

/// The same for the first `length` bytes of `word`. It has no branches, since no processor can guess a word's ending.
#[inline(always)]
fn packed_key(word: u128, length: usize) -> u64 {
    let ending = (word << (128 - 8 * length) >> 64) as u64;
    let letter = |back: usize| (ending >> (56 - 8 * back)) as u8;
    let ends_in = |suffix: &[u8]| {
        let packed = suffix.iter().rev().fold(0, |packed, &byte| packed << 8 | u64::from(byte));
        (length >= suffix.len() + 3) & (ending >> (64 - 8 * suffix.len()) == packed)
    };
    let is_plural = ends_in(b"s") & (letter(1) != b's') & (letter(1) != b'u');
    let mut cut = (3 * usize::from(ends_in(b"ing") | ends_in(b"ies") | ends_in(b"ied")))
        .max(2 * usize::from(ends_in(b"ed")))
        .max(is_plural.into());
    cut += usize::from((length >= cut + 4) & ((letter(cut) == b'e') | (letter(cut) == b'y')));
    cut += usize::from((length >= cut + 4) & (letter(cut) == letter(cut + 1)) & letter(cut).is_ascii_lowercase());
    let stem = word & low_bytes(length - cut);
    let product =
        u128::from(stem as u64 ^ 0x243F_6A88_85A3_08D3) * u128::from((stem >> 64) as u64 ^ 0x9E37_79B9_7F4A_7C15);
    product as u64 ^ (product >> 64) as u64
}

/// The terms of any text, a character at a time.
#[inline(never)]
fn mixed_terms(text: &str, emit: &mut impl FnMut(u64)) {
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
            run.push(c, emit);
        } else {
            run.end(emit);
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
            emit(key(&word[..length]));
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
    fn the_quick_way_gives_the_same_terms() {
        for padding in 0..70 {
            let text = format!(
                "{}Retries stopped; Übung x86_64 設定をCIで internationalisations IS {}",
                " ".repeat(padding),
                "a ".repeat(padding)
            );
            let mut slowly = Vec::new();
            mixed_terms(&text, &mut |term| slowly.push(term));
            assert_eq!(all(&text), slowly);
        }
    }

    #[test]
    fn japanese_is_split_without_spaces() {
        assert_eq!(all("設定変更をCIで見る"), [all("設定"), all("定変"), all("変更"), all("ci"), all("見")].concat());
    }
}
