//! Expands a rule into its occurrences by RFC 5545, since Apple events give a series only once, at
//! its first date.

use jiff::civil::{Date, Weekday};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

use super::{DAILY, MONTHLY, Rule, WEEKLY, YEARLY};

/// How far to look for a rule that may never fall on any day.
const HORIZON_YEARS: i16 = 50;

impl Rule {
    /// Returns the starts between `from` and `to`, inclusive, of a series that began at `first`.
    /// `first` is always an occurrence, and the others keep its time of day in its zone.
    pub fn starts(&self, first: &ZonedDateTime, from: Timestamp, to: Timestamp) -> Vec<Timestamp> {
        let zone = first.time_zone();
        let to = self
            .until
            .map_or(to, |until| to.min(until.max(first.timestamp())));
        // A rule with a count has to be walked from its first occurrence.
        let near = if self.count.is_some() {
            first.date()
        } else {
            zone.to_datetime(from).date()
        };
        let days = self
            .days_until(first.date(), near, zone.to_datetime(to).date())
            .filter(|day| *day > first.date());
        let later = days.filter_map(|day| zone.to_timestamp(day.to_datetime(first.time())).ok());
        let all = std::iter::once(first.timestamp())
            .chain(later)
            .take(self.count.map_or(usize::MAX, |count| count as usize));
        all.filter(|start| (from..=to).contains(start)).collect()
    }

    /// Returns the days from `near` on that fit the rule, ignoring its count and its end.
    pub(super) fn days(&self, first: Date, near: Date) -> impl Iterator<Item = Date> {
        let horizon = near.saturating_add(HORIZON_YEARS.years());
        self.days_until(first, near, horizon)
            .filter(move |day| *day >= near)
    }

    /// Returns the days that fit in each period (a day, week, month or year), from the period that
    /// holds `near` to the one that holds `last`. `first` is the day on which the series began.
    fn days_until(&self, first: Date, near: Date, last: Date) -> impl Iterator<Item = Date> {
        let origin = self.period_start(first);
        let interval = i64::from(self.interval.max(1));
        let years = i64::from(near.year() - origin.year());
        let days = origin.duration_until(near).as_hours() / 24;
        let elapsed = match self.frequency {
            DAILY => days,
            WEEKLY => days / 7,
            MONTHLY => years * 12 + i64::from(near.month() - origin.month()),
            _ => years,
        };
        let period = move |index: i64| {
            let span = match self.frequency {
                DAILY => Span::new().try_days(index),
                WEEKLY => Span::new().try_weeks(index),
                MONTHLY => Span::new().try_months(index),
                _ => Span::new().try_years(index),
            };
            origin.checked_add(span.ok()?).ok()
        };
        let starts = (elapsed.max(0) / interval..).map_while(move |step| period(step * interval));
        starts
            .take_while(move |start| *start <= last)
            .flat_map(move |start| self.in_period(start, first))
    }

    /// Weeks start on Monday unless the rule says otherwise.
    fn start_of_week(&self, day: Date) -> Date {
        let first = Weekday::from_sunday_one_offset(self.week_start).unwrap_or(Weekday::Monday);
        day.saturating_sub(day.weekday().since(first).days())
    }

    fn period_start(&self, day: Date) -> Date {
        match self.frequency {
            DAILY => day,
            WEEKLY => self.start_of_week(day),
            MONTHLY => day.first_of_month(),
            _ => day.first_of_year(),
        }
    }

    fn in_period(&self, start: Date, first: Date) -> Vec<Date> {
        let length =
            [1, 7, start.days_in_month().into(), start.days_in_year()][self.frequency.min(YEARLY)];
        let days = start.series(1.day()).take(length as usize);
        let days: Vec<Date> = days.filter(|day| self.fits(*day, first)).collect();
        let count = days.len() as i16;
        days.into_iter()
            .zip(1..)
            .filter(|(_, place)| allows(&self.positions, *place, count))
            .map(|(day, _)| day)
            .collect()
    }

    fn fits(&self, day: Date, first: Date) -> bool {
        let in_month = (i16::from(day.day()), i16::from(day.days_in_month()));
        let in_year = (day.day_of_year(), day.days_in_year());
        let is_weekday = |&(weekday, nth): &(i8, i16)| {
            let is_by_year = self.frequency == YEARLY && self.months.is_empty();
            let place = if is_by_year { in_year } else { in_month };
            weekday == day.weekday().to_sunday_one_offset()
                && (nth == 0 || self.frequency < MONTHLY || allows_week(&[nth], place))
        };
        let names_days =
            !(self.weekdays.is_empty() && self.month_days.is_empty() && self.year_days.is_empty());
        // Whatever the rule does not specify is taken from the first occurrence.
        let is_like_first = match self.frequency {
            DAILY => true,
            _ if self.frequency == WEEKLY || !self.weeks.is_empty() => {
                day.weekday() == first.weekday()
            }
            MONTHLY => day.day() == first.day(),
            _ => {
                day.day() == first.day()
                    && (!self.months.is_empty() || day.month() == first.month())
            }
        };
        (names_days || is_like_first)
            && allows(&self.months, day.month().into(), 12)
            && allows(&self.month_days, in_month.0, in_month.1)
            && allows(&self.year_days, in_year.0, in_year.1)
            && (self.weekdays.is_empty() || self.weekdays.iter().any(is_weekday))
            && (self.weeks.is_empty() || self.is_in_weeks(day))
    }

    /// Returns whether `day` is in one of the rule's weeks, each of which belongs to the year of
    /// its fourth day.
    fn is_in_weeks(&self, day: Date) -> bool {
        let fourth = self.start_of_week(day).saturating_add(3.days());
        allows_week(&self.weeks, (fourth.day_of_year(), fourth.days_in_year()))
    }
}

/// Returns whether `list` is empty or names this place among `count`, counting from either end.
fn allows(list: &[i16], place: i16, count: i16) -> bool {
    list.is_empty() || list.contains(&place) || list.contains(&(place - count - 1))
}

/// Applies [`allows`] to the week of a day that has this place among `length` days.
fn allows_week(list: &[i16], (place, length): (i16, i16)) -> bool {
    let week = (place - 1) / 7 + 1;
    allows(list, week, week + (length - place) / 7)
}
