//! The words that a date is made of: numbers, lengths, weekdays, months and times of day.

use jiff::Span;
use jiff::civil::{Time, Weekday};

/// Why a text is refused, as the rest of a sentence that starts with the text.
pub type Reading<T> = Result<T, String>;

const FILLERS: [&str; 7] = ["", "the", "at", "@", "on", "of", "coming"];

/// Splits lower-case text into the words that matter. An ISO 8601 time keeps its `t`, as in
/// `t15:00`, and a time's offset becomes a word of its own.
pub fn words(lower: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for word in lower.split(|c: char| c.is_whitespace() || ",[]()".contains(c)) {
        let mut word = word.trim_end_matches('.');
        let is_joint = |&(at, _): &(usize, &str)| {
            word[..at].ends_with(is_digit) && word[at + 1..].starts_with(is_digit)
        };
        if let Some((at, _)) = word.match_indices('t').find(is_joint) {
            words.push(&word[..at]);
            word = &word[at..];
        }
        let suffix = word.find(['+', '-', 'z']);
        match suffix.filter(|at| Clock::parse(&word[..*at]).is_some()) {
            Some(at) => words.extend([&word[..at], &word[at..]]),
            None if is_joined_date(word) => words.extend(word.split(['-', '/', '.'])),
            None => words.push(word),
        }
    }
    words.retain(|word| !FILLERS.contains(word));
    words
}

/// Whether the word is like `15-jan-2027`.
fn is_joined_date(word: &str) -> bool {
    (word.split(['-', '/', '.'])).any(|part| month(part).is_some())
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// Parses a number of `min` to `max` digits, with no sign.
pub fn digits(text: &str, min: usize, max: usize) -> Option<i16> {
    let fits = (min..=max).contains(&text.len()) && text.chars().all(is_digit);
    text.parse().ok().filter(|_| fits)
}

/// Parses `27th`.
pub fn ordinal(word: &str) -> Option<i8> {
    let mut endings = ["st", "nd", "rd", "th"].into_iter();
    let number = endings.find_map(|ending| word.strip_suffix(ending))?;
    Some(digits(number, 1, 2)? as i8).filter(|day| (1..=31).contains(day))
}

/// Parses a number below 100 that is spelt out, such as `two` or `forty-five`.
fn spelt(word: &str) -> Option<usize> {
    const UNITS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen \
                         fourteen fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let unit = |word: &str| Some(UNITS.split(' ').position(|name| name == word)? + 1);
    let tens = |word: &str| Some(TENS.split(' ').position(|name| name == word)? * 10 + 20);
    match word.split_once('-') {
        Some((first, second)) => Some(tens(first)? + unit(second).filter(|it| *it < 10)?),
        None => unit(word).or(tens(word)),
    }
}

pub fn span(words: &[&str]) -> Option<Span> {
    let text = match words {
        ["half", "an", "hour"] => "30 minutes".to_owned(),
        ["an", "hour", "and", "a", "half"] => "90 minutes".to_owned(),
        ["a", "fortnight"] => "2 weeks".to_owned(),
        [unit @ ("hour" | "day" | "week" | "month" | "year")] => format!("1 {unit}"),
        _ => {
            let figure = |word: &&str| match *word {
                "a" | "an" => "1".to_owned(),
                word => spelt(word).map_or(word.to_owned(), |number| number.to_string()),
            };
            Vec::from_iter(words.iter().filter(|word| **word != "and").map(figure)).join(" ")
        }
    };
    // jiff would read `25:00:00` as a length, which nobody means.
    text.parse::<Span>()
        .ok()
        .filter(|span| !text.contains(':') && !span.is_negative())
}

/// Finds a name, or at least its first three letters, among `names`.
fn place_among(names: &str, word: &str) -> Option<i8> {
    let mut names = names.split(' ');
    Some(names.position(|full| word.len() >= 3 && full.starts_with(word))? as i8)
}

pub fn weekday(word: &str) -> Option<Weekday> {
    const NAMES: &str = "monday tuesday wednesday thursday friday saturday sunday";
    Weekday::from_monday_zero_offset(place_among(NAMES, word)?).ok()
}

pub fn month(word: &str) -> Option<i8> {
    const NAMES: &str =
        "january february march april may june july august september october november december";
    Some(place_among(NAMES, word)? + 1)
}

/// A time of day.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    pub time: Time,
    /// Whether it is `24:00`, the end of its day.
    pub ends_day: bool,
    /// Whether it is like `4:30`, with no am, pm, seconds or leading zero.
    pub is_bare: bool,
}

impl Clock {
    pub fn at(time: Time) -> Self {
        Self {
            time,
            ends_day: false,
            is_bare: false,
        }
    }

    /// `9.30` alone could be a date, so a dot needs am or pm.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace(".m", "m");
        let iso = text.strip_prefix('t').filter(|it| it.starts_with(is_digit));
        match (&*text, iso) {
            ("noon" | "midday" | "12noon", _) => Some(Self::at(Time::constant(12, 0, 0, 0))),
            ("24:00" | "24:00:00", _) | (_, Some("24:00" | "24:00:00")) => Some(Self {
                ends_day: true,
                ..Self::at(Time::midnight())
            }),
            // jiff would take an offset too, and drop it.
            _ if text.contains(['+', '-', 'z']) => None,
            // Without its T, jiff refuses a time such as 091000, which could be a year and a month.
            (_, Some(iso)) if !iso.contains(':') => format!("T{iso}").parse().ok().map(Self::at),
            _ => Self::in_figures(iso.unwrap_or(&text)),
        }
    }

    fn in_figures(text: &str) -> Option<Self> {
        let half = [("am", 0), ("pm", 12)]
            .into_iter()
            .find_map(|(name, hours)| Some((text.strip_suffix(name)?, hours)));
        let parts: Vec<&str> = match half {
            Some((text, _)) => text.splitn(3, [':', '.']).collect(),
            None => text.splitn(3, ':').collect(),
        };
        let hour = match (digits(parts[0], 1, 2)?, half) {
            (hour @ 1..=12, Some((_, hours))) => hour % 12 + hours,
            (hour, None) if parts.len() > 1 => hour,
            _ => return None,
        };
        let minute = digits(parts.get(1).unwrap_or(&"00"), 2, 2)?;
        let second = parts.get(2).unwrap_or(&"00");
        let time = format!("{hour:02}:{minute:02}:{second}").parse().ok()?;
        Some(Self {
            is_bare: half.is_none() && parts.len() == 2 && parts[0].len() == 1,
            ..Self::at(time)
        })
    }
}

/// A part of a day, such as the morning.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub first_hour: i8,
    pub hours: i8,
    /// The hour that it means as a single time.
    pub usual_hour: i8,
}

impl Part {
    pub fn parse(word: &str) -> Option<Self> {
        let (first_hour, hours, usual_hour) = match word {
            "morning" => (0, 12, 9),
            "afternoon" => (12, 6, 14),
            "evening" => (18, 6, 19),
            "night" | "tonight" => (18, 6, 20),
            _ => return None,
        };
        Some(Self {
            first_hour,
            hours,
            usual_hour,
        })
    }

    /// Reads a time within this part, which says whether 8 o'clock is 8:00 or 20:00.
    pub fn clock(self, text: &str) -> Option<Clock> {
        let (half, hours) = match self.first_hour {
            0 => ("am", 0..12),
            12 => ("pm", 12..19),
            _ => ("pm", 16..24),
        };
        let readings = [&format!("{text}{half}"), text].map(Clock::parse);
        (readings.into_iter().flatten()).find(|clock| hours.contains(&clock.time.hour()))
    }
}
