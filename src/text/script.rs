//! Telling the scripts of Japanese, and others that use no spaces, from the rest.

pub fn is_hiragana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゖ')
}

pub fn is_katakana(c: char) -> bool {
    matches!(c, 'ァ'..='ヺ' | 'ー')
}

pub fn is_kanji(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{2FFFF}' | '々')
}

pub fn has_kana(text: &str) -> bool {
    // Kana lie in U+3040 to U+30FF, whose UTF-8 always opens with this byte.
    memchr::memchr_iter(0xE3, text.as_bytes()).any(|at| text[at..].starts_with(|c| is_hiragana(c) || is_katakana(c)))
}

pub fn has_unspaced(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_unspaced)
}

/// Whether `c` belongs to a script that puts no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    is_hiragana(c) || is_katakana(c) || is_kanji(c) || matches!(c, '\u{0E00}'..='\u{0EFF}')
}
