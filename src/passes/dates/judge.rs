//! Does a phrase point at one particular time? Most do not: here go code, quotations and names, and `weigh` has the rest.

use std::ops::Range;
use std::sync::OnceLock;

use super::mention::{self, Mention};
use super::weigh::{self, Context};
use crate::evidence::dating;
use crate::host::layout::{Role, opens_with_date};
use crate::lexicon::dates::{Genre, Verdict};
use crate::lexicon::{Language, Lexicon};
use crate::markdown::links::{self, Form};
use crate::markdown::prose::{self, Passage};
use crate::memory::kind::Kind;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::text::{self, range_in, sentences};

/// How much of a sentence, on either side of the phrase, the cues see.
const REACH: usize = 240;
/// A sentence with more phrases is left alone. Each date can tip the next phrase, and the passes must settle.
const MOST_IN_A_SENTENCE: usize = 12;

/// A phrase that is to be dated or reported.
#[derive(Clone, Debug)]
pub struct Judged {
    pub mention: Mention,
    pub sentence: Range<usize>,
    pub verdict: Verdict,
}

/// A phrase, and its sentence.
type Place = (Mention, Range<usize>);

/// A passage, taken apart once for all its phrases. Positions are in the whole text.
struct Setting<'a> {
    text: &'a str,
    /// Nothing for a lone line.
    note: Option<&'a Note>,
    genre: Genre,
    passage: Passage,
    sentences: Vec<Range<usize>>,
    /// Quotations, code, and links' targets.
    verbatim: Vec<Range<usize>>,
    /// Links' titles, which are names.
    titles: Vec<Range<usize>>,
    headings: OnceLock<Vec<String>>,
}

pub fn note(lexicon: &Lexicon, note: &Note) -> Vec<Judged> {
    let (places, leanings): (Vec<_>, Vec<_>) = survey(lexicon, note, |context| context.leaning()).into_iter().unzip();
    (places.into_iter().zip(weigh::verdicts(&leanings)))
        .filter(|((mention, _), verdict)| *verdict != Verdict::Keep && !note.is_kept(&mention.range))
        .map(|((mention, sentence), verdict)| Judged { mention, sentence, verdict })
        .collect()
}

/// What `look` sees in each phrase of the author's own prose that is no name.
pub fn survey<T>(lexicon: &Lexicon, note: &Note, look: impl Fn(&Context) -> T) -> Vec<(Place, T)> {
    let mut mentions = mention::find(lexicon, &note.text).into_iter().peekable();
    if mentions.peek().is_none() {
        return Vec::new();
    }
    let description = note
        .front
        .field(&note.text, "description")
        .map(|field| Passage { range: field.inner(&note.text), is_heading: false });
    let genre = match note.kind {
        _ if note.role == Role::Log || opens_with_date(paths::stem(&note.path)) => Genre::Diary,
        Kind::Feedback | Kind::Reference => Genre::Timeless,
        _ => Genre::Other,
    };
    let mut seen = Vec::new();
    for passage in description.into_iter().chain(prose::passages(&note.text, note.front.body)) {
        while mentions.next_if(|mention| mention.range.start < passage.range.start).is_some() {}
        let within: Vec<Mention> =
            std::iter::from_fn(|| mentions.next_if(|mention| mention.range.end <= passage.range.end)).collect();
        if !within.is_empty() {
            let setting = Setting { note: Some(note), ..Setting::new(&note.text, genre, passage) };
            let by_sentence = within.chunk_by(|a, b| setting.sentence_of(a) == setting.sentence_of(b));
            let mentions = by_sentence.filter(|mentions| mentions.len() <= MOST_IN_A_SENTENCE).flatten();
            seen.extend(mentions.filter_map(|mention| setting.show(lexicon, mention.clone(), &look)));
        }
    }
    seen
}

/// Whether a line of prose holds a phrase that could get dated in `home`, under some heading or after some words.
pub fn might_date(lexicon: &Lexicon, line: &str, home: &str) -> bool {
    let is_open = |context: &Context| context.phrase.unit.is_datable() && !context.lacks_event();
    let holds_one = |language| {
        mention::find_in(lexicon, language, line).any(|mention| {
            let setting = Setting::new(line, Genre::Other, Passage { range: 0..line.len(), is_heading: false });
            setting.show(lexicon, mention, is_open).is_some_and(|(_, is_open)| is_open)
        })
    };
    // Kanji alone are Japanese as soon as they stand in a note with kana.
    holds_one(Language::English)
        || (text::has_unspaced(line) && holds_one(Language::Japanese) && (text::has_kana(line) || text::has_kana(home)))
}

impl<'a> Setting<'a> {
    fn new(text: &'a str, genre: Genre, passage: Passage) -> Self {
        let source = &text[passage.range.clone()];
        let shift = |range: Range<usize>| passage.range.start + range.start..passage.range.start + range.end;
        let mut verbatim = prose::quotations(source);
        let mut titles = Vec::new();
        for link in links::scan(source) {
            verbatim.push(if link.form == Form::Markdown { link.title.end..link.range.end } else { link.range });
            titles.push(shift(link.title));
        }
        let is_address = |word: &&str| word.contains("://") || word.contains("www.");
        verbatim.extend(
            source
                .split(|c: char| c.is_whitespace() || "、。（）".contains(c))
                .filter(is_address)
                .map(|word| range_in(source, word)),
        );
        let verbatim = text::coalesce(verbatim.into_iter().map(shift).collect());
        Self {
            text,
            genre,
            note: None,
            sentences: sentences::split(source).map(|sentence| range_in(text, sentence)).collect(),
            passage,
            verbatim,
            titles,
            headings: OnceLock::new(),
        }
    }

    /// Shows a phrase to `look`, unless it is verbatim, a name or already dated.
    fn show<T>(&self, lexicon: &Lexicon, mention: Mention, look: impl FnOnce(&Context) -> T) -> Option<(Place, T)> {
        let words = lexicon.dates(mention.language);
        let (phrase, range) = (mention.phrase(words), &mention.range);
        if text::overlaps(&self.verbatim, range) || text::overlaps(&self.titles, range) {
            return None;
        }
        let whole = self.sentence_of(&mention)?;
        let start = whole.start.max(self.text.ceil_char_boundary(range.start.saturating_sub(REACH))).min(range.start);
        let sentence = start..whole.end.min(self.text.floor_char_boundary(range.end + REACH)).max(range.end);
        let (before, after) = (self.plain(sentence.start..range.start), self.plain(range.end..sentence.end));
        let opening = &self.text[self.passage.range.start
            ..self.text.floor_char_boundary(self.passage.range.start + REACH).min(self.passage.range.end)];
        let is_dated_line = phrase.needs_event && dating::opening_date(opening).is_some();
        if is_dated_line
            || has_date_after(&after)
            || self.is_name(range, &before)
            || (mention.language == Language::Japanese && self.is_chinese(&sentence))
        {
            return None;
        }
        // A label such as "User:" or "How to apply:" governs the whole passage.
        let label = opening
            .split_inclusive([':', '：'])
            .next()
            .filter(|label| label.len() < 28 && sentence.start >= self.passage.range.start + label.len());
        let label = label.map_or_default(|label| self.plain(range_in(self.text, label)) + " ");
        let seen = format!("{}{label}{before}¤{after}", if self.passage.is_heading { "# " } else { "" });
        // A log is a conversation, and whoever spoke in it spoke on its day.
        let is_log = self.note.is_some_and(|note| note.role == Role::Log);
        let spoken = seen.split_once(": ").filter(|(speaker, _)| is_log && speaker.chars().all(char::is_alphabetic));
        let seen = spoken.map_or(&*seen, |(_, words)| words);
        let sight = look(&Context { words, phrase, genre: self.genre, sentence: seen, headings: &|| self.headings() });
        Some(((mention, sentence), sight))
    }

    fn sentence_of(&self, mention: &Mention) -> Option<&Range<usize>> {
        self.sentences.get(self.sentences.partition_point(|sentence| sentence.end <= mention.range.start))
    }

    /// The headings above the passage, and the lead-in of its list. A diary's say only what the day held.
    fn headings(&self) -> &[String] {
        let find = || {
            let note = self.note.filter(|_| self.genre != Genre::Diary)?;
            let outline = note.outline();
            let block = outline.block_at(self.passage.range.start)?;
            let titles =
                outline.ancestry(outline.blocks[block].section).map(|section| outline.title(&note.text, section));
            Some(
                titles
                    .chain(note.lead_in_of(block))
                    .map(|line| folded(&line[..line.floor_char_boundary(REACH)]))
                    .collect(),
            )
        };
        self.headings.get_or_init(|| find().unwrap_or_default())
    }

    /// `range` as the cues see it, with `§` for what is verbatim.
    fn plain(&self, range: Range<usize>) -> String {
        let mut kept = String::new();
        let mut copied = range.start;
        let first = self.verbatim.partition_point(|gap| gap.end <= range.start);
        for gap in self.verbatim[first..].iter().take_while(|gap| gap.start < range.end) {
            kept = kept + &self.text[copied..gap.start.max(copied)] + "§";
            copied = gap.end.min(range.end);
        }
        kept += &self.text[copied..range.end];
        folded(&kept)
    }

    /// A capital inside a sentence, or on a second word, makes a name: "the Today view", "This Week".
    fn is_name(&self, range: &Range<usize>, before: &str) -> bool {
        let phrase = &self.text[range.clone()];
        if !phrase.starts_with(|c: char| c.is_ascii_uppercase()) || !phrase.contains(|c: char| c.is_ascii_lowercase()) {
            return false;
        }
        let is_capitalised = |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase()) && !word.ends_with("day");
        let next_word = self.text[range.end..]
            .strip_prefix(' ')
            .and_then(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
        let is_followed = next_word.is_some_and(|word| {
            word.len() > 1 && is_capitalised(word) && word.contains(|c: char| c.is_ascii_lowercase())
        });
        let opens_clause = !before.trim_end().ends_with(|c: char| c.is_ascii_alphanumeric() || ",/".contains(c));
        let opens_with_weekday =
            phrase.split(' ').next().is_some_and(|word| word.ends_with("day") && phrase.contains(" week"));
        // A heading or a label may be in title case: "Work Completed Today".
        let previous = self.text[..range.start]
            .strip_suffix(' ')
            .and_then(|rest| rest.rsplit(|c: char| !c.is_ascii_alphabetic()).next());
        let is_title =
            self.passage.is_heading || previous.is_some_and(|word| is_capitalised(word) && word.ends_with("ed"));
        !is_title
            && ((!opens_clause && !opens_with_weekday) || is_followed || phrase.split(' ').skip(1).any(is_capitalised))
    }

    /// Japanese does not run to this many kanji without kana.
    fn is_chinese(&self, sentence: &Range<usize>) -> bool {
        let sentence = &self.text[sentence.clone()];
        !text::has_kana(sentence)
            && (sentence.contains(['，', '了', '們', '们']) && !sentence.contains("完了")
                || sentence.chars().filter(|&c| text::is_kanji(c)).count() > 12)
    }
}

/// In lower case and half width, without emphasis.
pub fn folded(text: &str) -> String {
    let lower = text::nfkc(text).to_lowercase();
    let mut plain = String::with_capacity(lower.len());
    for c in lower.chars().filter(|&c| c != '*') {
        match c {
            '’' => plain.push('\''),
            _ if !c.is_whitespace() => plain.push(c),
            _ if !plain.ends_with(' ') => plain.push(' '),
            _ => {}
        }
    }
    plain
}

/// Whether a year follows in brackets. No cue can override this, or a run would never settle.
fn has_date_after(after: &str) -> bool {
    let aside = after.trim_start_matches("'s").trim_start().strip_prefix('(').and_then(|rest| rest.split(')').next());
    let is_year = |word: &str| word.len() == 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    aside.is_some_and(|aside| aside.split(|c: char| !c.is_ascii_alphanumeric() && c != '#').any(is_year))
}
