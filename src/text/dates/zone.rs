//! The time zone in a date: a name, an offset, an abbreviation, or several that must agree.

use jiff::ZonedDateTime;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

use super::terms::{Clock, Reading, digits};

/// Each abbreviation with a zone that uses it. One that is listed twice has several meanings.
const ABBREVIATIONS: [(&str, &str); 25] = [
    ("est edt", "America/New_York"),
    ("cst cdt", "America/Chicago"),
    ("mst mdt", "America/Denver"),
    ("pst pdt", "America/Los_Angeles"),
    ("akst akdt", "America/Anchorage"),
    ("hst", "Pacific/Honolulu"),
    ("ast adt", "America/Halifax"),
    ("wet west", "Europe/Lisbon"),
    ("bst", "Europe/London"),
    ("ist", "Europe/Dublin"),
    ("cet cest", "Europe/Paris"),
    ("eet eest", "Europe/Athens"),
    ("msk", "Europe/Moscow"),
    ("sast", "Africa/Johannesburg"),
    ("ist idt", "Asia/Jerusalem"),
    ("ast", "Asia/Riyadh"),
    ("ist", "Asia/Kolkata"),
    ("bst", "Asia/Dhaka"),
    ("cst", "Asia/Shanghai"),
    ("hkt", "Asia/Hong_Kong"),
    ("jst", "Asia/Tokyo"),
    ("kst", "Asia/Seoul"),
    ("awst", "Australia/Perth"),
    ("aest aedt", "Australia/Sydney"),
    ("nzst nzdt", "Pacific/Auckland"),
];
/// Names that stand for a zone all year round.
const NICKNAMES: [(&str, &str); 6] = [
    ("et eastern", "America/New_York"),
    ("ct central", "America/Chicago"),
    ("mt mountain", "America/Denver"),
    ("pt pacific", "America/Los_Angeles"),
    ("uk", "Europe/London"),
    ("sgt", "Asia/Singapore"),
];
const REGIONS: &str = "Africa America Asia Atlantic Australia Europe Indian Pacific";
const CONTRADICTS: &str = "has an offset or abbreviation that its time zone does not have at that \
                           time. Give only the zone's name, such as Europe/Paris, or only an offset";

/// The default is the user's own zone.
#[derive(Debug, Clone, Default)]
pub struct Zone {
    named: Option<TimeZone>,
    offset: Option<Offset>,
    abbreviation: Option<String>,
    /// Whether the time ends in `Z`, which by RFC 9557 contradicts no zone.
    is_universal: bool,
}

fn zones_in(table: &[(&str, &'static str)], word: &str) -> Vec<&'static str> {
    let rows = table.iter();
    let rows = rows.filter(|(names, _)| names.split(' ').any(|name| name == word));
    rows.map(|(_, zone)| *zone).collect()
}

fn known(name: &str) -> Reading<TimeZone> {
    let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
    zone.ok_or_else(|| "has no time zone that we know. Write one like Europe/Paris".to_owned())
}

/// Finds the zone that is named after a city, such as `new york`.
fn city(words: &[&str]) -> Option<TimeZone> {
    let name = words.join("_");
    let get = |region| TimeZone::get(&format!("{region}/{name}")).ok();
    REGIONS.split(' ').find_map(get)
}

/// Parses `+01:00`, `-0500` or `+01`, and after `utc` or `gmt` also `+1`.
fn offset(word: &str) -> Option<Offset> {
    let after_name = word.strip_prefix("utc").or(word.strip_prefix("gmt"));
    if after_name == Some("") || word == "ut" {
        return Some(Offset::UTC);
    }
    let (sign, figures) = after_name.unwrap_or(word).split_at_checked(1)?;
    let sign = [("+", 1), ("-", -1)].iter().find(|it| it.0 == sign)?.1;
    let parts: Vec<&str> = match figures.split_at_checked(2) {
        Some((hours, minutes)) if figures.len() == 4 && !figures.contains(':') => {
            vec![hours, minutes]
        }
        _ => figures.splitn(3, ':').collect(),
    };
    let hours = digits(parts[0], if after_name.is_some() { 1 } else { 2 }, 2)?;
    let sixtieths = |at: usize| digits(parts.get(at).unwrap_or(&"00"), 2, 2).filter(|it| *it < 60);
    let seconds = i32::from(hours * 60 + sixtieths(1)?) * 60 + i32::from(sixtieths(2)?);
    Offset::from_seconds(sign * seconds)
        .ok()
        .filter(|_| hours < 16)
}

/// Whether a time and an offset, such as `9:00` and `-10:00`, could be a start and an end.
fn could_be_hours(time: &str, offset: &str) -> bool {
    let end = offset.strip_prefix('-');
    let end = end.and_then(|end| Clock::parse(end).or(Clock::parse(&format!("{end}:00"))));
    let is_iso = time.starts_with('t') || time.matches(':').count() > 1;
    !is_iso && (Clock::parse(time).zip(end)).is_some_and(|(start, end)| start.time < end.time)
}

/// Keeps a value, and refuses a second one that differs.
fn agree<T: PartialEq>(slot: &mut Option<T>, value: T) -> Reading<()> {
    if slot.as_ref().is_some_and(|held| *held != value) {
        return Err("has two time zones. Give one".to_owned());
    }
    *slot = Some(value);
    Ok(())
}

impl Zone {
    /// Takes the words that give a zone out of `words`.
    pub fn take(words: &mut Vec<&str>) -> Reading<Self> {
        let (mut zone, mut kept) = (Self::default(), Vec::<&str>::new());
        let mut rest = &words[..];
        while let [word, after @ ..] = rest {
            let next_is_offset = after.first().is_some_and(|it| it.starts_with(['+', '-']));
            let taken = match zone.take_name(rest)? {
                Some(count) => count,
                // `UTC +2` is one offset.
                None if ["utc", "gmt"].contains(word) && next_is_offset => {
                    let joined = offset(&format!("{word}{}", after[0]));
                    agree(&mut zone.offset, joined.ok_or("has no valid offset")?)?;
                    2
                }
                None if zone.take_word(word, kept.last().copied())? => 1,
                None => {
                    kept.push(word);
                    1
                }
            };
            rest = &rest[taken..];
        }
        *words = kept;
        Ok(zone)
    }

    /// Takes a name such as `europe/paris`, `eastern` or `new york time` from the start of `words`,
    /// and returns how many words it has.
    fn take_name(&mut self, words: &[&str]) -> Reading<Option<usize>> {
        let words = words.strip_prefix(&["in"]).map_or((words, 0), |it| (it, 1));
        let (words @ [first, ..], skipped) = words else {
            return Ok(None);
        };
        let before_time = words.iter().take(5).position(|word| *word == "time");
        // JavaScript spells out the zone after the offset, as in `GMT+0100 (Central European Time)`.
        if let Some(count) = before_time.filter(|_| self.offset.is_some())
            && count >= 2
            && words[..count].concat().chars().all(char::is_alphabetic)
            && city(&words[..count]).is_none()
        {
            return Ok(Some(skipped + count + 1));
        }
        let has_letters = first.starts_with(|c: char| c.is_alphabetic() || c == '!');
        let (named, count) = if first.contains('/') && has_letters {
            (known(first.trim_start_matches('!'))?, 1)
        } else if let [_, kind @ ("standard" | "daylight"), "time", ..] = words
            && ["eastern", "central", "mountain", "pacific"].contains(first)
        {
            agree(
                &mut self.abbreviation,
                format!("{}{}t", &first[..1], &kind[..1]),
            )?;
            (known(&zones_in(&NICKNAMES, first).concat())?, 3)
        } else if !zones_in(&NICKNAMES, first).is_empty() {
            (
                known(&zones_in(&NICKNAMES, first).concat())?,
                if before_time == Some(1) { 2 } else { 1 },
            )
        } else if let Some(count) = before_time
            && let Some(named) = city(&words[..count])
        {
            (named, count + 1)
        } else {
            return Ok(None);
        };
        agree(&mut self.named, named)?;
        Ok(Some(skipped + count))
    }

    /// Takes an offset or an abbreviation, and returns whether the word was one.
    fn take_word(&mut self, word: &str, before: Option<&str>) -> Reading<bool> {
        let is_signed = word.starts_with(['+', '-']);
        if word == "z" {
            self.is_universal = true;
            agree(&mut self.offset, Offset::UTC)?;
        } else if let Some(offset) = offset(word).filter(|_| before.is_some() || !is_signed) {
            if before.is_some_and(|time| could_be_hours(time, word)) {
                let problem = "could be a start and an end, or a time and its offset. Give one \
                               time, and any offset like UTC-10";
                return Err(problem.to_owned());
            }
            agree(&mut self.offset, offset)?;
        } else if !zones_in(&ABBREVIATIONS, word).is_empty() {
            agree(&mut self.abbreviation, word.to_owned())?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub fn is_given(&self) -> bool {
        self.named.is_some() || self.offset.is_some() || self.abbreviation.is_some()
    }

    pub fn of(zone: &TimeZone) -> Self {
        Self {
            named: Some(zone.clone()),
            ..Self::default()
        }
    }

    /// Returns the time at which this zone's clocks show `local`. `home` is the user's zone. A time
    /// that the clocks skip moves forward by the gap, and one that they repeat is the first.
    pub fn place(&self, local: DateTime, home: &TimeZone) -> Reading<ZonedDateTime> {
        let too_far = |_| "is too far away".to_owned();
        let listed = (self.abbreviation.as_ref()).map(|word| zones_in(&ABBREVIATIONS, word));
        let has_several_meanings = listed.as_ref().is_some_and(|zones| zones.len() > 1)
            && self.offset.is_none()
            && self.named.is_none();
        let zones = match (&self.named, listed, self.offset) {
            (Some(named), ..) => vec![named.clone()],
            // An abbreviation that the user's own zone has means that zone.
            (None, Some(_), _) if has_several_meanings => vec![home.clone()],
            (None, Some(listed), _) => {
                let listed = listed.iter().filter_map(|name| TimeZone::get(name).ok());
                std::iter::once(home.clone()).chain(listed).collect()
            }
            (None, None, Some(offset)) => vec![offset.to_time_zone()],
            (None, None, None) => vec![home.clone()],
        };
        for zone in zones {
            let clocks = zone.to_ambiguous_timestamp(local);
            let readings = match self.offset {
                Some(offset) => vec![offset.to_timestamp(local)],
                None => vec![clocks.compatible(), clocks.later()],
            };
            for reading in readings {
                let time = reading.map_err(too_far)?;
                let info = zone.to_offset_info(time);
                let is_called = |word: &String| info.abbreviation().eq_ignore_ascii_case(word);
                if (self.is_universal || self.offset.is_none_or(|it| it == info.offset()))
                    && self.abbreviation.as_ref().is_none_or(is_called)
                {
                    return Ok(time.to_zoned_datetime(zone.clone()));
                }
            }
        }
        Err(match has_several_meanings {
            true => "has an abbreviation that several time zones use. Give the zone's name, such \
                     as America/Chicago, or an offset"
                .to_owned(),
            false => CONTRADICTS.to_owned(),
        })
    }

    /// Does what [`Self::place`] does, but refuses a time that the clocks skip or repeat.
    pub fn place_exactly(&self, local: DateTime, home: &TimeZone) -> Reading<ZonedDateTime> {
        let time = self.place(local, home)?;
        let clocks = time.time_zone().to_ambiguous_timestamp(local);
        if self.offset.is_some() || !clocks.is_ambiguous() {
            Ok(time)
        } else if time.datetime() != local {
            Err("does not exist, as the clocks go forward then. Give another time".to_owned())
        } else if self.abbreviation.is_none() {
            let first = time.strftime("%FT%R%:z");
            Err(format!(
                "comes twice, as the clocks go back then. Give its offset, as in {first}"
            ))
        } else {
            Ok(time)
        }
    }
}
