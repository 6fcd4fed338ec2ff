//! Exact figures from the history, in the user's time zone.

use std::cmp::Reverse;

use indexmap::IndexMap;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use schemars::JsonSchema;
use serde::Serialize;

use super::{AnyObject, Filter, FilterSummary, History, PastRun};
use crate::error::ErrorKind;
use crate::text::dates::{self, describe_now, local_iso};

const TREND_DAYS: i32 = 14;
const MAX_USUAL_SHORTCUTS: usize = 5;

/// The keys that the TypeScript server had keep their names. Times are in milliseconds.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Statistics {
    #[serde(rename = "generatedAt")]
    generated_at: String,
    now: String,
    executions: Executions,
    success_rate: Option<f64>,
    /// `average`, `min`, `median`, `p95` and `max`, if any run started.
    #[schemars(with = "AnyObject")]
    timing: OptionalTiming,
    /// `last-7-days`, `previous-7-days` and `runs-by-day`.
    #[schemars(with = "AnyObject")]
    trend: Trend,
    usual_at_this_hour: IndexMap<String, usize>,
    shortcuts_used: usize,
    per_shortcut: IndexMap<String, Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<AnyObject>")]
    only: Option<FilterSummary>,
}

#[derive(Serialize, JsonSchema)]
struct Executions {
    total: usize,
    successes: usize,
    failures: usize,
    unknown: usize,
}

/// This serialises as `{}` if no run started.
#[derive(Serialize)]
struct OptionalTiming {
    #[serde(flatten)]
    timing: Option<Timing>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Trend {
    last_7_days: Option<Tally>,
    previous_7_days: Option<Tally>,
    runs_by_day: IndexMap<String, usize>,
}

#[derive(Serialize)]
struct Tally {
    runs: usize,
    failures: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
struct Figures {
    count: usize,
    failures: usize,
    success_rate: Option<f64>,
    avg_duration: Option<u64>,
    median: Option<u32>,
    p95: Option<u32>,
    last_run: Option<String>,
}

/// Groups the runs by shortcut, most used first.
pub fn by_shortcut(history: &History) -> Vec<(&str, Vec<&PastRun>)> {
    let mut groups: Vec<_> = history
        .shortcuts
        .iter()
        .map(|name| (name.as_str(), Vec::new()))
        .collect();
    for run in &history.runs {
        groups[run.shortcut].1.push(run);
    }
    groups.sort_by_key(|(name, runs)| (Reverse(runs.len()), *name));
    groups
}

pub fn count_failures<'a>(runs: impl IntoIterator<Item = &'a PastRun>) -> usize {
    runs.into_iter().filter(|run| run.error.is_some()).count()
}

pub fn summarise(
    history: &History,
    filter: &Filter,
    now: &ZonedDateTime,
    shortcuts_shown: usize,
) -> Statistics {
    let runs = &history.runs;
    let unknown = runs
        .iter()
        .filter(|run| run.error == Some(ErrorKind::OutcomeUnknown))
        .count();
    let unsuccessful = count_failures(runs);
    let groups = by_shortcut(history);
    let per_shortcut = groups
        .iter()
        .take(shortcuts_shown)
        .map(|(name, runs)| ((*name).to_owned(), one_shortcut(runs)))
        .collect();
    Statistics {
        generated_at: local_iso(now),
        now: describe_now(now),
        executions: Executions {
            total: runs.len(),
            successes: runs.len() - unsuccessful,
            failures: unsuccessful,
            unknown,
        },
        success_rate: success_rate(runs),
        timing: OptionalTiming {
            timing: Timing::of(runs),
        },
        trend: trend(runs, filter, now),
        usual_at_this_hour: usual_at_this_hour(&groups, now),
        shortcuts_used: groups.len(),
        per_shortcut,
        only: filter.describe(),
    }
}

#[derive(Serialize)]
struct Timing {
    average: u64,
    min: u32,
    median: u32,
    p95: u32,
    max: u32,
}

impl Timing {
    /// The median of an even count is the mean of the middle two; p95 is by nearest rank.
    fn of<'a>(runs: impl IntoIterator<Item = &'a PastRun>) -> Option<Self> {
        let mut times: Vec<u32> = runs
            .into_iter()
            .filter(started)
            .map(|run| run.milliseconds)
            .collect();
        times.sort_unstable();
        let count = times.len();
        let total: u64 = times.iter().copied().map(u64::from).sum();
        Some(Self {
            min: *times.first()?,
            max: *times.last()?,
            average: (total + count as u64 / 2) / count as u64,
            median: times[(count - 1) / 2].midpoint(times[count / 2]),
            p95: times[(count * 95).div_ceil(100) - 1],
        })
    }
}

fn one_shortcut(runs: &[&PastRun]) -> Figures {
    let timing = Timing::of(runs.iter().copied());
    Figures {
        count: runs.len(),
        failures: count_failures(runs.iter().copied()),
        success_rate: success_rate(runs.iter().copied()),
        avg_duration: timing.as_ref().map(|timing| timing.average),
        median: timing.as_ref().map(|timing| timing.median),
        p95: timing.as_ref().map(|timing| timing.p95),
        last_run: runs.last().map(|run| dates::shown(run.ended)),
    }
}

/// A run that macOS never started says nothing about the shortcut.
fn started(run: &&PastRun) -> bool {
    !matches!(
        run.error,
        Some(ErrorKind::Permission | ErrorKind::Unavailable | ErrorKind::NotFound)
    )
}

/// Returns a rate from 0 to 1. It is rounded down, so that only a clean record shows 1.
fn success_rate<'a>(runs: impl IntoIterator<Item = &'a PastRun> + Clone) -> Option<f64> {
    let total = runs.clone().into_iter().filter(started).count();
    let successes = total - count_failures(runs.into_iter().filter(started));
    (successes * 1000)
        .checked_div(total)
        .map(|thousandths| thousandths as f64 / 1000.0)
}

/// Counts runs by local calendar day, up to today. A day that the filter keeps only in part is left out.
fn trend(runs: &[PastRun], filter: &Filter, now: &ZonedDateTime) -> Trend {
    let day = |ago: i32| now.date().saturating_sub(ago.days());
    let start_of = |ago: i32| {
        day(ago)
            .to_zoned_datetime(now.time_zone().clone())
            .map_or(Timestamp::MIN, |start| start.timestamp())
    };
    let between = |first: i32, last: i32| {
        let (start, end) = (start_of(first), start_of(last - 1));
        let is_covered = filter.since.is_none_or(|since| since <= start)
            && filter
                .until
                .is_none_or(|until| until >= end.min(now.timestamp()));
        is_covered.then(|| {
            &runs[runs.partition_point(|run| run.ended < start)
                ..runs.partition_point(|run| run.ended < end)]
        })
    };
    let tally = |runs: &[PastRun]| Tally {
        runs: runs.len(),
        failures: count_failures(runs),
    };
    let daily = (0..TREND_DAYS)
        .rev()
        .filter_map(|ago| Some((day(ago).to_string(), between(ago, ago)?.len())))
        .collect();
    Trend {
        last_7_days: between(6, 0).map(tally),
        previous_7_days: between(13, 7).map(tally),
        runs_by_day: daily,
    }
}

/// Counts each shortcut's runs in this hour of the day, and keeps those with at least two.
fn usual_at_this_hour(
    groups: &[(&str, Vec<&PastRun>)],
    now: &ZonedDateTime,
) -> IndexMap<String, usize> {
    let (zone, hour) = (now.time_zone(), i64::from(now.hour()));
    let in_this_hour = |run: &&&PastRun| {
        let local = run.ended.as_second() + i64::from(zone.to_offset(run.ended).seconds());
        local.rem_euclid(24 * 3600) / 3600 == hour
    };
    let mut counts: Vec<_> = groups
        .iter()
        .map(|(name, runs)| (*name, runs.iter().filter(in_this_hour).count()))
        .collect();
    counts.retain(|(_, count)| *count >= 2);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.truncate(MAX_USUAL_SHORTCUTS);
    let owned = |(name, count): (&str, _)| (name.to_owned(), count);
    counts.into_iter().map(owned).collect()
}
