// EKEvent: one occurrence, over the record that Calendar's Apple events also see.
const { timeZone, url } = require("../frameworks/Foundation.js");
const { contentOf, integer, object, wrap } = require("../jxa/objc.js");
const calendars = require("./calendars.js");
const { arrayOrNil, dateField, editable, field, itemMembers } = require("./parts.js");
const series = require("./series.js");

const STATUSES = ["none", "confirmed", "tentative", "cancelled"];
const AVAILABILITIES = ["busy", "free", "tentative", "unavailable"];
const ANSWERS = ["unknown", "pending", "accepted", "declined", "tentative"];
const ALARM_KINDS = ["display alarms", "sound alarms", "mail alarms"];

const alarmsOf = (record) =>
  ALARM_KINDS.flatMap((kind) =>
    (record[kind] ?? []).map((each) => ({
      seconds: (each["trigger interval"] ?? 0) * 60,
      date: each["trigger date"]?.$date,
      sound: each["sound name"],
      email: kind === "mail alarms" ? "me@example.com" : undefined,
    })),
  );

function recordOf({ alarms = [], ...record }) {
  for (const kind of ALARM_KINDS) record[kind] = [];
  for (const { seconds, date, sound, email } of alarms) {
    const trigger = date ? { "trigger date": { $date: date } } : { "trigger interval": seconds / 60 };
    record[ALARM_KINDS[email ? 2 : sound ? 1 : 0]].push({ ...trigger, "sound name": sound });
  }
  return record;
}

const participant = (data) =>
  object("EKParticipant", {
    name: wrap(data["display name"]),
    URL: url(data.principal ?? `mailto:${data.email}`),
    participantStatus: integer(ANSWERS.indexOf(data["participation status"] ?? "pending")),
    isCurrentUser: Boolean(data.me),
  });

/** With no arguments, a new event. */
function event(home, occurrence) {
  const { record, start, end } = occurrence ?? {};
  const draft = record
    ? { ...record, start: start.toISOString(), end: end.toISOString(), alarms: alarmsOf(record) }
    : {};
  const state = { draft, calendar: home, was: record && { home: calendars.idOf(home), uid: record.uid, start } };
  const members = {
    ...itemMembers(draft),
    calendarItemIdentifier: [() => wrap(draft.series ?? draft.uid)],
    calendar: field(state, "calendar", (own) => wrap(record?.$withoutCalendar ? null : own), wrap),
    title: field(draft, "summary"),
    location: field(draft, "location"),
    notes: field(draft, "description"),
    URL: field(
      draft,
      "url",
      (text) => wrap(text && url(text)),
      (own) => contentOf(own, "NSURL").text,
    ),
    startDate: dateField(draft, "start"),
    endDate: dateField(draft, "end"),
    timeZone: field(
      draft,
      "zone",
      (name) => wrap(name && timeZone(name)),
      (own) => contentOf(own, "NSTimeZone").name,
    ),
    allDay: field(draft, "allday event", Boolean),
    isDetached: [() => Boolean(draft.series)],
    status: [() => integer(STATUSES.indexOf(draft.status ?? "none"))],
    availability: [
      () => integer(AVAILABILITIES.indexOf(draft.availability ?? (draft["allday event"] ? "free" : "busy"))),
    ],
    organizer: [() => wrap(draft.organizer && participant(draft.organizer))],
    attendees: [() => arrayOrNil((draft.attendees ?? []).map(participant))],
  };
  return editable("EKEvent", members, { state });
}

function between(home, { events }, from, to) {
  return events.flatMap((record) => series.occurrences(record, from, to)).map((each) => event(home, each));
}

/** A series gives its first occurrence. */
function withId(home, { events }, id) {
  const record = events.find(({ uid }) => uid === id);
  return record && event(home, { record, start: new Date(record.start), end: new Date(record.end) });
}

function current(root, { home, uid, start }) {
  const found = calendars.stored(0, root, home);
  const record = calendars.isWritable(found) && found.data.events.find((each) => each.uid === uid);
  return record && { calendar: found.data, record, start };
}

function save(root, state, span) {
  const { draft, calendar } = state;
  const target = calendar && calendars.stored(0, root, calendars.idOf(calendar));
  const was = state.was && current(root, state.was);
  if (!calendars.isWritable(target) || (state.was && !was) || !(new Date(draft.start) <= new Date(draft.end)))
    return false;
  // One occurrence cannot leave its series' calendar.
  if (was && span === 0 && (was.record.recurrence || was.record.series) && was.calendar !== target.data) return false;
  // Nor can an invitation leave its calendar.
  if (was && draft.organizer && !draft.organizer.me && was.calendar !== target.data) return false;
  if (was?.record.locked) return true;
  const record = recordOf(draft);
  series.save(root, target.data, record, was, span === 1);
  Object.assign(draft, { uid: record.uid, series: record.series, start: record.start });
  return true;
}

function remove(root, state, span) {
  const was = current(root, state.was);
  if (was && !was.record.locked) series.cut(was.calendar, was.record, was.start, span === 1);
  return Boolean(was);
}

module.exports = { event, between, withId, save, remove };
