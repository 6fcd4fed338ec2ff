//! The words that a date is made of: lengths, weekdays and times of day.

use jiff::Span;
use jiff::civil::{Time, Weekday};

/// The words that matter, with a leading time of day put last: `3pm on friday` is `friday 3pm`.
pub fn words(lower: &str) -> Vec<&str> {
    let all = lower.split(|c: char| c.is_whitespace() || c == ',');
    let mut words: Vec<_> = all
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !["", "the", "at", "on"].contains(word))
        .map(|word| if word == "sept" { "sep" } else { word })
        .collect();
    let is_time = |count: &usize| clock(&words[..*count].concat()).is_some();
    let leading = (1..=words.len().min(2)).rfind(is_time);
    words.rotate_left(leading.unwrap_or_default());
    words
}

pub fn span(words: &[&str]) -> Option<Span> {
    const NUMBERS: &str = "one two three four five six seven eight nine ten eleven twelve";
    let number = |word| Some(NUMBERS.split(' ').position(|name| name == word)? + 1);
    let text = match *words {
        ["half", "an", "hour"] => "30 minutes".to_owned(),
        ["a" | "an", unit] | [unit @ ("hour" | "day" | "week" | "month" | "year")] => {
            format!("1 {unit}")
        }
        [count, unit] if number(count).is_some() => format!("{} {unit}", number(count)?),
        _ => words.join(" "),
    };
    // jiff would read `25:00:00` as a length, which nobody means.
    text.parse::<Span>()
        .ok()
        .filter(|span| !text.contains(':') && !span.is_negative())
}

pub fn weekday(name: &str) -> Option<Weekday> {
    const NAMES: [&str; 7] = [
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
    ];
    let offset = NAMES
        .iter()
        .position(|full| name.len() >= 3 && full.starts_with(name))?;
    Weekday::from_monday_zero_offset(offset as i8).ok()
}

/// Parses a time of day. `9.30` alone could be a date, so a dot needs am or pm.
pub fn clock(text: &str) -> Option<Time> {
    let text = text.trim_end_matches('.').replace(".m", "m");
    match &*text {
        "noon" | "midday" => Time::new(12, 0, 0, 0).ok(),
        "midnight" => Some(Time::midnight()),
        _ => ["%H:%M", "%H:%M:%S", "%I:%M%P", "%I.%M%P", "%I%P"]
            .iter()
            .find_map(|format| Time::strptime(format, &text).ok()),
    }
}
