//! A query's words, and the period that it names.

use std::ops::Range;

use regex::Regex;

use crate::calendar::Day;
use crate::lexicon::Language;
use crate::lexicon::dates::Unit;
use crate::lexicon::merge::MERGE_WORDS;
use crate::passes::dates::mention;
use crate::passes::dates::period::Period;
use crate::plan::Options;
use crate::text::{self, is_kanji, words};

#[derive(Debug)]
pub struct Query {
    pub terms: Vec<Term>,
    /// The first day, and the day after the last.
    pub period: Option<Range<Day>>,
    /// What is left without the period.
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Hashed(u64),
    /// One kanji, which in a text is mostly part of a pair.
    Kanji(char),
}

impl Query {
    pub fn parse(query: &str, options: &Options) -> Self {
        let mut words = text::nfkc(query).into_owned();
        let period = days(&mut words, options);
        let kanji = words.split(|c| !is_kanji(c)).filter_map(|run| run.parse::<char>().ok());
        let mut terms: Vec<Term> = kanji.map(Term::Kanji).collect();
        words::terms(&words, |term| {
            let is_known = terms
                .iter()
                .any(|known| matches!(known, Term::Kanji(c) if text::hash(c) == term) || *known == Term::Hashed(term));
            terms.extend((!is_known).then_some(Term::Hashed(term)));
        });
        let is_telling = |term: &Term| !matches!(term, Term::Hashed(term) if MERGE_WORDS.common.contains(term));
        if period.is_some() || terms.iter().any(is_telling) {
            terms.retain(is_telling);
        }
        Self { terms, period, words }
    }
}

/// Takes the period out of `query`: one date or phrase, two that bound it, or a span back from today.
fn days(query: &mut String, options: &Options) -> Option<Range<Day>> {
    let tomorrow = options.today.plus_days(1)?;
    if let Some((range, days)) = recent_days(query) {
        query.replace_range(range, " ");
        return Some(tomorrow.plus_days(-days)?..tomorrow);
    }
    let mut take = |options: &Options| {
        let (range, period) = relative_period(query, options).or_else(|| absolute_period(query, options))?;
        let opening =
            ["since ", "after "].into_iter().find(|word| query[..range.start].to_ascii_lowercase().ends_with(word));
        let closing = ["以降", "以来", "から"].into_iter().find(|word| query[range.end..].starts_with(word));
        query.replace_range(range.start - opening.map_or(0, str::len)..range.end + closing.map_or(0, str::len), " ");
        Some((period, opening.or(closing).is_some()))
    };
    let (first, is_open) = take(options)?;
    // In 去年の11月, the year says which November.
    let within_year = first
        .end()?
        .plus_days(-1)
        .filter(|_| first.unit == Unit::Year)
        .map(|today| Options { today, ..options.clone() });
    Some(match take(within_year.as_ref().unwrap_or(options)) {
        Some((second, _)) if within_year.is_some() && second.unit != Unit::Year => second.start..second.end()?,
        Some((second, _)) => first.start.min(second.start)..first.end()?.max(second.end()?),
        None => first.start..if is_open { tomorrow } else { first.end()? },
    })
}

/// "last 7 days", "past 2 weeks" or 過去3日, in days.
fn recent_days(query: &str) -> Option<(Range<usize>, i64)> {
    const PATTERN: &str =
        r"(?i-u:last |past )([0-9]{1,3}) (?i-u:(day|week|month)s?)|(?:過去|直近)([0-9]{1,3})(日|週|[かヶカ]月)間?";
    let found = Regex::new(query.contains(char::is_numeric).then_some(PATTERN)?).ok()?.captures(query)?;
    let (_, [count, unit]) = found.extract();
    let days = match unit.to_ascii_lowercase().as_str() {
        "day" | "日" => 1,
        "week" | "週" => 7,
        _ => 30,
    };
    Some((found.get_match().range(), count.parse::<i64>().ok()? * days))
}

fn relative_period(query: &str, options: &Options) -> Option<(Range<usize>, Period)> {
    let mut mentions =
        Language::ALL.into_iter().flat_map(|language| mention::find_in(&options.lexicon, language, query));
    mentions.find_map(|mention| {
        let latest = || {
            Some(Period {
                unit: Unit::Day,
                start: options.today.plus_days(-1)?.back_to(mention.weekday.filter(|_| mention.offset < 0)?)?,
            })
        };
        Some((
            mention.range.clone(),
            Period::of(options.lexicon.dates(mention.language), &mention, options.today, options.week_start)
                .or_else(latest)?,
        ))
    })
}

/// `2026-03-01`, `2026-03`, `March 1`, `1 March 2026`, `3月1日` or `2026年3月`. Without a year, the latest.
fn absolute_period(query: &str, options: &Options) -> Option<(Range<usize>, Period)> {
    if let Some((range, start)) = Day::find_all(query).next() {
        return Some((range, Period { unit: Unit::Day, start }));
    }
    let names = Language::ALL.iter().flat_map(|&language| options.lexicon.dates(language).file.months.iter().zip(1..));
    let months: Vec<(&String, u32)> =
        names.flat_map(|(names, month)| names.iter().map(move |name| (name, month))).collect();
    let lower = query.to_ascii_lowercase();
    if !months.iter().any(|(name, _)| lower.contains(name.as_str())) && !lower.contains("20") {
        return None;
    }
    let name = months.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join("|");
    let pattern = format!(
        r"(?-u:\b)(?:(20[0-9][0-9])-([01][0-9])(?-u:\b)|(?:(20[0-9][0-9])年|([0-9]{{1,2}}) |(in ))?({name})(?: ?([0-9]{{1,2}})(?:日|st|nd|rd|th|(?-u:\b)))?(?:,? (20[0-9][0-9]))?(?:[^a-z]|$))"
    );
    Regex::new(&pattern).ok()?.captures_iter(&lower).find_map(|found| {
        let number = |groups: &[usize]| groups.iter().find_map(|&group| found.get(group)?.as_str().parse::<u32>().ok());
        let (year, day) = (number(&[1, 3, 8]), number(&[4, 7]));
        // "may" and "march" are words too.
        let named = found
            .get(6)
            .filter(|name| year.is_some() || day.is_some() || found.get(5).is_some() || !name.as_str().is_ascii());
        let month = number(&[2]).or_else(|| {
            months
                .iter()
                .find(|(name, _)| Some(name.as_str()) == named.map(|named| named.as_str()))
                .map(|(_, month)| *month)
        })?;
        let years = year.map_or(options.today.year() - 4..=options.today.year(), |year| year as i32..=year as i32);
        let start = years
            .rev()
            .filter_map(|year| Day::new(year, month, day.unwrap_or(1)))
            .find(|start| year.is_some() || *start <= options.today)?;
        let end = (1..found.len()).filter_map(|group| found.get(group)).map(|part| part.end()).max()?;
        let suffix = ["日", "st", "nd", "rd", "th"]
            .iter()
            .find(|suffix| day.is_some() && lower[end..].starts_with(**suffix))
            .map_or(0, |suffix| suffix.len());
        Some((
            found.get_match().start()..end + suffix,
            Period { unit: if day.is_some() { Unit::Day } else { Unit::Month }, start },
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_leaves_the_words() {
        let options = Options::new("2026-03-05".parse().unwrap());
        for (query, period, words) in [
            ("deploy last week", "2026-02-23..2026-03-02", "deploy"),
            ("先月 請求", "2026-02-01..2026-03-01", "請求"),
            ("3月1日の会議", "2026-03-01..2026-03-02", "の会議"),
            ("１２月", "2025-12-01..2026-01-01", ""),
            ("kiln March 9th", "2025-03-09..2025-03-10", "kiln"),
            ("tax 2025-11", "2025-11-01..2025-12-01", "tax"),
            ("trip in june", "2025-06-01..2025-07-01", "trip"),
            ("oven since 2026-02-27", "2026-02-27..2026-03-06", "oven"),
            ("2月1日から2月5日", "2026-02-01..2026-02-06", ""),
            ("去年の2月", "2025-02-01..2025-03-01", "の"),
            ("oven last 7 days", "2026-02-27..2026-03-06", "oven"),
            ("what may break the market", "", "what may break the market"),
        ] {
            let query = Query::parse(query, &options);
            assert_eq!(
                (
                    query.period.map_or_default(|days| format!("{}..{}", days.start, days.end)).as_str(),
                    query.words.trim()
                ),
                (period, words)
            );
        }
    }
}
