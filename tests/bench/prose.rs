//! Seeded filler text. Its statistics follow public memory directories; none of its words come from them.

use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    English,
    Japanese,
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.fraction() * limit as f64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Picks by Zipf's law. A larger `flatness` makes the first items less dominant.
    fn zipf<'a, T>(&mut self, items: &'a [T], flatness: f64) -> &'a T {
        let rank = flatness * ((items.len() as f64 / flatness + 1.0).powf(self.fraction()) - 1.0);
        &items[(rank as usize).min(items.len() - 1)]
    }
}

const VOCABULARY: usize = 50_000;
const FUNCTION_WORDS: &str = "the a to and is in of not it for on that with as when or this be by from was are if no \
    at but so only before an any all has after must never use into than then which each because should does without";
const PARTICLES: [&str; 14] =
    ["の", "を", "は", "に", "が", "で", "と", "も", "から", "では", "して", "する", "なら", "まで"];
const ENDINGS: [&str; 6] = ["する。", "した。", "しない。", "である。", "になる。", "すること。"];

static FUNCTION: LazyLock<Vec<&str>> = LazyLock::new(|| FUNCTION_WORDS.split(' ').collect());
static LATIN: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut random = Random(1);
    let mut letter = |at: usize| char::from(random.pick(if at % 3 == 1 { b"aeiou" } else { b"bcdfghlmnprstvaeio" }));
    // As in a real language, common words are short.
    (0..VOCABULARY).map(|rank| (0..3 + (rank + 1).ilog10() as usize + rank % 3).map(&mut letter).collect()).collect()
});
static JAPANESE: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut random = Random(2);
    let word = |rank: usize| {
        let (first, choices, length) = if rank % 4 == 3 { ('ア', 80, 3 + rank % 3) } else { ('一', 2_000, 2) };
        (0..length).filter_map(|_| char::from_u32(first as u32 + random.below(choices) as u32)).collect()
    };
    (0..VOCABULARY).map(word).collect()
});

/// Writes about one subject: a few words recur, which is what tells notes apart under TF-IDF.
pub struct Writer {
    pub random: Random,
    pub language: Language,
    vocabulary: &'static [String],
    subject: Vec<&'static str>,
}

impl Writer {
    pub fn new(language: Language, seed: u64) -> Self {
        let mut random = Random(seed);
        let vocabulary: &[String] = if language == Language::English { &LATIN } else { &JAPANESE };
        let subject = (0..20).map(|_| random.zipf(vocabulary, 30.0).as_str()).collect();
        Self { random, language, vocabulary, subject }
    }

    pub fn either<T>(&self, english: T, japanese: T) -> T {
        if self.language == Language::English { english } else { japanese }
    }

    /// Latin in both languages, as code and file names are.
    pub fn identifier(&mut self, separator: &str) -> String {
        format!("{}{separator}{}", self.random.zipf(&LATIN, 10.0), self.random.zipf(&LATIN, 10.0))
    }

    pub fn word(&mut self) -> &'static str {
        match self.random.below(5) {
            0 | 1 => self.random.zipf::<&str>(&self.subject, 3.0),
            _ => self.random.zipf(self.vocabulary, 5.0).as_str(),
        }
    }

    pub fn phrase(&mut self, length: usize) -> String {
        let mut text = self.word().to_owned();
        for _ in 1..length {
            match self.language {
                Language::Japanese => text += self.random.zipf::<&str>(&PARTICLES, 3.0),
                Language::English if self.random.below(2) == 0 => text += " ",
                Language::English => text += &format!(" {} ", self.random.zipf(&FUNCTION, 2.0)),
            }
            match self.random.below(100) {
                0..7 => text += &format!("`{}`", self.identifier("_")),
                7..9 => text += &format!("**{}**", self.word()),
                9..12 => text += &self.random.below(500).to_string(),
                _ => text += self.word(),
            }
        }
        text
    }

    pub fn sentence(&mut self) -> String {
        let length = 4 + self.random.below(11);
        let mut text = self.phrase(length);
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        let ending = self.random.pick(&ENDINGS);
        text + self.either(".", ending)
    }

    /// Markdown blocks of at least `bytes` in all.
    pub fn blocks(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while text.len() < bytes {
            let count = 1 + self.random.below(4);
            text += &match self.random.below(40) {
                0..6 => format!("## {}\n\n{}\n", self.phrase(3), self.sentence()),
                6..16 => (0..=count).map(|_| format!("- {}\n", self.sentence())).collect(),
                16 => format!("```sh\n{} --{}\n```\n", self.identifier("-"), self.identifier("=")),
                _ => (0..count).map(|_| self.sentence() + "\n").collect(),
            };
            text += "\n";
        }
        text
    }
}
