//! Days and instants. No other module names `chrono`.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Datelike, Local, Months, NaiveDate, TimeDelta, Timelike};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Day(NaiveDate);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Weekday {
    #[default]
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

impl Weekday {
    pub const ALL: [Self; 7] =
        [Self::Monday, Self::Tuesday, Self::Wednesday, Self::Thursday, Self::Friday, Self::Saturday, Self::Sunday];

    /// Days from `earlier` forward to this weekday, 0 to 6.
    pub fn days_after(self, earlier: Self) -> i64 {
        (self as i64 - earlier as i64).rem_euclid(7)
    }
}

impl Day {
    pub fn new(year: i32, month: u32, day: u32) -> Option<Self> {
        NaiveDate::from_ymd_opt(year, month, day).and_then(Self::four_digit)
    }

    fn four_digit(date: NaiveDate) -> Option<Self> {
        (1000..=9999).contains(&date.year()).then_some(Self(date))
    }

    /// The day of `time` in this machine's zone.
    pub fn of(time: SystemTime) -> Self {
        Self(local(time).date_naive())
    }

    /// The day of a Unix time in a zone that is `offset` seconds east of UTC.
    pub fn in_zone(seconds: i64, offset: i64) -> Option<Self> {
        DateTime::from_timestamp(seconds.checked_add(offset)?, 0).map(|time| Self(time.date_naive()))
    }

    pub fn plus_days(self, days: i64) -> Option<Self> {
        self.0.checked_add_signed(TimeDelta::try_days(days)?).and_then(Self::four_digit)
    }

    pub fn plus_months(self, months: i64) -> Option<Self> {
        let span = Months::new(months.unsigned_abs().try_into().ok()?);
        let date = if months < 0 { self.0.checked_sub_months(span) } else { self.0.checked_add_months(span) };
        date.and_then(Self::four_digit)
    }

    pub fn days_since(self, earlier: Self) -> i64 {
        (self.0 - earlier.0).num_days()
    }

    /// The latest `weekday` that is not after this day.
    pub fn back_to(self, weekday: Weekday) -> Option<Self> {
        let today = i64::from(self.0.weekday().num_days_from_monday());
        self.plus_days(-(today - weekday as i64).rem_euclid(7))
    }

    pub fn year(self) -> i32 {
        self.0.year()
    }

    pub fn month(self) -> u32 {
        self.0.month()
    }

    pub fn day_of_month(self) -> u32 {
        self.0.day()
    }

    /// `2026-03`.
    pub fn year_month(self) -> String {
        format!("{:04}-{:02}", self.year(), self.month())
    }

    /// Every full date in `text`: `2026-03-04`, `2026/3/4`, `2026_03_04`, `20260304` or `2026年3月4日`.
    pub fn find_all(text: &str) -> impl Iterator<Item = (Range<usize>, Self)> {
        let bytes = text.as_bytes();
        memchr::memchr_iter(b'2', bytes).filter_map(move |start| {
            if start > 0 && bytes[start - 1].is_ascii_digit() {
                return None;
            }
            let (day, rest) = read_date(&text[start..])?;
            Some((start..text.len() - rest.len(), day))
        })
    }

    pub fn find(text: &str) -> Option<Self> {
        Self::find_all(text).next().map(|(_, day)| day)
    }
}

fn read_date(text: &str) -> Option<(Day, &str)> {
    fn digits(text: &str) -> (&str, &str) {
        text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
    }
    let (year, rest) = digits(text);
    if !year.starts_with("20") {
        return None;
    }
    if year.len() == 8 {
        return Some((Day::new(year[..4].parse().ok()?, year[4..6].parse().ok()?, year[6..].parse().ok()?)?, rest));
    }
    let separator = rest.chars().next().filter(|c| year.len() == 4 && "-/_.年".contains(*c))?;
    let (month, rest) = digits(&rest[separator.len_utf8()..]);
    let (day, rest) = digits(rest.strip_prefix(if separator == '年' { '月' } else { separator })?);
    let rest = if separator == '年' { rest.strip_prefix('日')? } else { rest };
    Some((Day::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)?, rest))
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Day {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        (text.parse().ok().and_then(Self::four_digit))
            .ok_or_else(|| format!("`{text}` is not a calendar date; write it as YYYY-MM-DD"))
    }
}

impl TryFrom<String> for Day {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Day> for String {
    fn from(day: Day) -> Self {
        day.to_string()
    }
}

fn local(time: SystemTime) -> DateTime<Local> {
    let seconds = time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    let instant = seconds.try_into().ok().and_then(|seconds| DateTime::from_timestamp(seconds, 0));
    instant.unwrap_or_default().with_timezone(&Local)
}

/// Reads an RFC 3339 time.
pub fn parse_instant(text: &str) -> Option<SystemTime> {
    DateTime::parse_from_rfc3339(text).ok().map(SystemTime::from)
}

/// Minutes since midnight, in this machine's zone.
pub fn minute_of_day(time: SystemTime) -> u32 {
    local(time).num_seconds_from_midnight() / 60
}

/// `2026-03-04 03:00`, in this machine's zone.
pub fn format_instant(time: SystemTime) -> String {
    local(time).format("%Y-%m-%d %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_spelling() {
        for text in ["a 2026-03-04 b", "2026/3/4", "log_2026_03_04.md", "x20260304", "2026年3月4日に"] {
            assert_eq!(Day::find(text), Day::new(2026, 3, 4), "{text}");
        }
        for text in ["2026-02-30", "120260304", "2026-03", "2026-03/04", "202603041"] {
            assert_eq!(Day::find(text), None, "{text}");
        }
    }

    #[test]
    fn zones_move_the_day() {
        let new_years_eve_noon = 1_798_718_400;
        assert_eq!(Day::in_zone(new_years_eve_noon, 14 * 3600), Day::new(2027, 1, 1));
        assert_eq!(Day::in_zone(new_years_eve_noon - 7200, -11 * 3600), Day::new(2026, 12, 30));
    }
}
