//! Reads the dates that leave the year or the hour open, such as `january 15`, `thursday afternoon`
//! and `this weekend`.

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan};

use super::terms::{clock, span, weekday, words};
use super::{Direction, Period, Reader, moment};

/// The parts of a day, each with its first hour, its length, and the hour that it means as a single
/// time.
const PARTS_OF_A_DAY: [(&str, i8, i8, i8); 5] = [
    ("morning", 0, 12, 9),
    ("afternoon", 12, 6, 14),
    ("evening", 18, 6, 19),
    ("night", 18, 6, 20),
    ("tonight", 18, 6, 20),
];
/// The longest wait from one 29 February to the next.
const YEARS_TRIED: i16 = 8;
const MAX_WORDS: usize = 8;

/// Returns the usual hour of the part of the day that ends `text`, such as 9:00 for `morning`.
pub fn usual_time(text: &str) -> Option<Time> {
    let lower = text.to_lowercase();
    let last = *words(&lower).last()?;
    let (.., hour) = PARTS_OF_A_DAY.iter().find(|(name, ..)| *name == last)?;
    Time::new(*hour, 0, 0, 0).ok()
}

/// Whether `text` is like `evening` or `morning at 8`, with no word for which day.
pub fn is_part_of_any_day(text: &str) -> bool {
    let is_part =
        |word: &&str| *word != "tonight" && PARTS_OF_A_DAY.iter().any(|(name, ..)| name == word);
    words(&text.to_lowercase()).first().is_some_and(is_part)
}

/// For text that starts with a day and a month's name, returns the first such day from `earliest`
/// on, and the text with that day written in full.
pub fn month_day_from(text: &str, earliest: Date) -> Option<(Date, String)> {
    let now = &earliest
        .to_datetime(Time::midnight())
        .to_zoned_datetime(TimeZone::UTC)
        .ok()?;
    let (reader, lower) = (
        Reader {
            now,
            facing: Direction::Future,
        },
        text.to_lowercase(),
    );
    let words = words(&lower);
    (2..=words.len().min(MAX_WORDS)).rev().find_map(|split| {
        let day = reader.by_month(&words[..split])?;
        Some((day, format!("{day} {}", words[split..].join(" "))))
    })
}

/// Parses a shift in time, such as `+1h`, `-30m`, `an hour later` or `2 days earlier`.
pub fn shift(text: &str) -> Option<Span> {
    let lower = text.trim().to_lowercase();
    let later = lower.strip_prefix('+').or(lower.strip_suffix("later"));
    let earlier = lower.strip_prefix('-').or(lower.strip_suffix("earlier"));
    match (later, earlier) {
        (Some(length), None) => span(&words(length)),
        (None, Some(length)) => span(&words(length)).map(Span::negate),
        _ => None,
    }
}

impl Reader<'_> {
    pub(super) fn everyday(&self, words: &[&str]) -> Option<Period> {
        // Every way to split the words is tried, which would take too long for a long text.
        if words.len() > MAX_WORDS || words.contains(&"midnight") {
            return None;
        }
        if let [which @ .., "weekend"] = words {
            return self.weekend(which);
        }
        (0..=words.len()).rev().find_map(|split| {
            let (day, rest) = words.split_at(split);
            let day = match day {
                [] | ["this"] if !rest.is_empty() => self.now.date(),
                ["this", name] => self.day(&[name]).filter(|_| weekday(name).is_some())?,
                _ => self.day(day).or_else(|| self.by_month(day))?,
            };
            self.within(day, rest)
        })
    }

    fn weekend(&self, which: &[&str]) -> Option<Period> {
        let since_saturday =
            self.now.weekday().to_monday_zero_offset() - Weekday::Saturday.to_monday_zero_offset();
        let weeks: i8 = match which {
            [] | ["this"] if self.facing == Direction::Past && since_saturday < 0 => -1,
            [] | ["this"] => 0,
            ["last"] => -1,
            ["next"] => 1,
            _ => return None,
        };
        let saturday = self
            .now
            .date()
            .checked_add((weeks * 7 - since_saturday).days());
        self.days(saturday.ok()?, 2.days())
    }

    /// Parses `january 15` or `friday the 15th of jan 2027`. With no year, it takes the nearest
    /// such day in the direction that the reader faces.
    fn by_month(&self, words: &[&str]) -> Option<Date> {
        let named = weekday(words.first()?);
        let plain = words[usize::from(named.is_some())..]
            .iter()
            .filter(|word| **word != "of")
            .map(|word| {
                let number = ["st", "nd", "rd", "th"]
                    .iter()
                    .find_map(|ending| word.strip_suffix(ending));
                number
                    .filter(|number| number.parse::<u8>().is_ok())
                    .unwrap_or(word)
            });
        let plain: Vec<&str> = plain.collect();
        let (today, step) = (
            self.now.date(),
            if self.facing == Direction::Past {
                -1
            } else {
                1
            },
        );
        let day = match plain[..] {
            [first, second] => (0..=YEARS_TRIED)
                .filter_map(|years| {
                    self.day(&[first, second, &(today.year() + years * step).to_string()])
                })
                .find(|day| *day == today || (*day > today) == (step > 0))?,
            [_, _, _] => self.day(&plain)?,
            _ => return None,
        };
        named
            .is_none_or(|named| named == day.weekday())
            .then_some(day)
    }

    /// Returns all of `day`, or the part of it or the time that `words` name.
    fn within(&self, day: Date, words: &[&str]) -> Option<Period> {
        let Some((first, time)) = words.split_first() else {
            return self.days(day, 1.day());
        };
        let Some(&(_, from, hours, _)) = PARTS_OF_A_DAY.iter().find(|(name, ..)| name == first)
        else {
            return self
                .at(day.to_datetime(clock(&words.concat())?))
                .map(moment);
        };
        if time.is_empty() {
            let start = day.at(from, 0, 0, 0);
            return Some(Period {
                start: self.at(start)?,
                end: self.at(start.checked_add(hours.hours()).ok()?)?,
            });
        }
        // The part of the day says whether 8 o'clock is in the morning or the evening.
        let text = time.concat();
        let readings = [
            format!("{text}{}", if from < 12 { "am" } else { "pm" }),
            text,
        ];
        let mut times = readings.iter().filter_map(|text| clock(text));
        let time = times.find(|time| (from..from + hours).contains(&time.hour()))?;
        self.at(day.to_datetime(time)).map(moment)
    }
}
