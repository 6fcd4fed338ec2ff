//! What moves with a reminder's due date: its alarm at that time, and its start.

use super::reminder::Reminder;
use crate::apps::eventkit::alarm;
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::given;
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::Moment;
use crate::error::{Error, Result};

pub fn follow_due(before: &Reminder, after: &mut Reminder) {
    if after.due != before.due {
        move_alarm(before, after);
        move_start(before, after);
    }
}

/// The app's own alarm counts from the due time, and so moves by itself. With no time, it would ring at midnight.
fn move_alarm(before: &Reminder, after: &mut Reminder) {
    let is_timed = matches!(after.due, Some(Moment::At(_)));
    if let Some(Moment::At(was)) = before.due {
        after
            .alarms
            .retain(|alarm| before.time_of(alarm) != Some(was) || (is_timed && alarm.at.is_none()));
    }
    if let Some(Moment::At(time)) = after.due
        && after
            .alarms
            .iter()
            .all(|alarm| after.time_of(alarm) != Some(time))
    {
        after.alarms.push(Alarm::at(time));
    }
}

/// The app keeps the start on the due date, and EventKit refuses one that comes after it.
fn move_start(before: &Reminder, after: &mut Reminder) {
    let Some(starts) = before.starts else { return };
    let is_on = |due: Moment| starts.start() == due.start() || starts == Moment::Day(due.day());
    let is_after = |due: Moment| starts.start() > due.start();
    if before.due.is_some_and(is_on) || after.due.is_some_and(is_after) {
        after.starts = after.due;
    }
}

/// The alarms that turning `from` into `into` must name, as following the due date would give others.
pub fn alarms_to_name(from: &Reminder, into: &Reminder) -> Option<Vec<String>> {
    let mut followed = Reminder {
        due: into.due,
        ..from.clone()
    };
    follow_due(from, &mut followed);
    let [got, wanted] = [followed.alarms, into.alarms.clone()].map(|mut alarms| {
        alarms.retain(|alarm| alarm.place.is_none());
        alarm::sort(&mut alarms);
        alarms
    });
    (got != wanted).then(|| alarm::describe(&wanted))
}

/// Those at a place stay, as they could not be put back. No `texts` change nothing, unless it `clears`.
pub fn replace_alarms(reminder: &mut Reminder, texts: &[String], clears: bool) -> Result<()> {
    let day = reminder.due.map_or_else(moment::today, Moment::day);
    let texts = texts.iter().filter_map(|text| given(text));
    let alarms = texts
        .map(|text| Alarm::parse(text, day))
        .collect::<Result<Vec<_>>>()?;
    if alarms.iter().any(|alarm| alarm.mail) {
        return Err(Error::bad_input("A reminder's alarm sends no email."));
    }
    // Whatever the app itself gave it may stay.
    for alarm in alarms.iter().filter(|new| !reminder.alarms.contains(new)) {
        if alarm.sound.is_some() {
            return Err(Error::bad_input("A reminder's alarm has no sound."));
        }
        if reminder.time_of(alarm).is_none() {
            return Err(Error::bad_input(
                "It has no due date to count from. Give a date and time.",
            ));
        }
    }
    if clears || !alarms.is_empty() {
        reminder.alarms.retain(|alarm| alarm.place.is_some());
        reminder.alarms.extend(alarms);
    }
    Ok(())
}
