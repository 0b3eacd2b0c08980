//! The day, week, month or year that a phrase means, given when it was written.

use super::mention::Mention;
use super::terms;
use crate::calendar::{Day, Weekday};
use crate::evidence::dating::Window;
use crate::lexicon::dates::{DateWords, Unit};
use crate::text;

/// A period, by its first day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub unit: Unit,
    pub start: Day,
}

/// What is known of the period that a phrase means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Exactly(Period),
    Likely(Period),
    Between(Period, Period),
    Until(Period),
}

impl When {
    pub fn of(words: &DateWords, mention: &Mention, window: Window, week_start: Weekday) -> Option<Self> {
        let period = |written| Period::of(words, mention, written, week_start);
        Some(match window {
            Window::On(day) => Self::Exactly(period(day)?),
            Window::Likely(day) => Self::Likely(period(day)?),
            Window::Until(day) => Self::Until(period(day)?),
            Window::Between(from, to) => match (period(from)?, period(to)?) {
                (from, to) if from == to => Self::Exactly(from),
                (from, to) => Self::Between(from, to),
            },
        })
    }

    /// Whether `sentence` already names the day that is meant.
    pub fn is_named_in(self, words: &DateWords, sentence: &str) -> bool {
        let (Self::Exactly(period) | Self::Likely(period) | Self::Until(period)) = self else { return false };
        if period.unit != Unit::Day || !sentence.contains(char::is_numeric) {
            return false;
        }
        let (month, day) = (period.start.month(), period.start.day_of_month());
        let sentence = text::nfkc(sentence).to_lowercase();
        let tokens = spelled_tokens(&sentence);
        words.file.day_spellings.iter().any(|spelling| {
            let spelling = spelling.replace("{m}", &month.to_string()).replace("{d}", &day.to_string());
            words.file.months[month as usize - 1].iter().any(|name| {
                let spelling = spelling.replace("{month}", name);
                let wanted = spelled_tokens(&spelling);
                tokens.windows(wanted.len()).any(|found| found == wanted)
            })
        })
    }
}

/// Without leading noughts, so that 03/04 is 3/4.
fn spelled_tokens(text: &str) -> Vec<&str> {
    terms::tokens(text).map(|token| token.trim_start_matches('0')).collect()
}

impl Period {
    pub fn of(words: &DateWords, mention: &Mention, written: Day, week_start: Weekday) -> Option<Self> {
        let (unit, offset) = (mention.phrase(words).unit, mention.offset);
        let this_week = written.back_to(week_start)?;
        let week = || this_week.plus_days(offset.checked_mul(7)?);
        let (unit, start) = match (unit, mention.weekday) {
            // "Last Friday" is clear only if the latest Friday lies in the week before.
            (Unit::Day, Some(weekday)) => {
                (unit, written.plus_days(-1)?.back_to(weekday).filter(|day| *day < this_week)?)
            }
            (Unit::Week, Some(weekday)) => (Unit::Day, week()?.plus_days(weekday.days_after(week_start))?),
            (Unit::Day, None) => (unit, written.plus_days(offset)?),
            (Unit::Week, None) => (unit, week()?),
            (Unit::Month, _) => (unit, Day::new(written.year(), written.month(), 1)?.plus_months(offset)?),
            (Unit::Year, _) => (unit, Day::new(written.year(), 1, 1)?.plus_months(offset.checked_mul(12)?)?),
            (Unit::Vague | Unit::Ambiguous | Unit::Nothing, _) => return None,
        };
        Some(Self { unit, start })
    }

    /// The first day after it.
    pub fn end(self) -> Option<Day> {
        match self.unit {
            Unit::Week => self.start.plus_days(7),
            Unit::Month => self.start.plus_months(1),
            Unit::Year => self.start.plus_months(12),
            _ => self.start.plus_days(1),
        }
    }
}
