// EventKit's small objects, alarms and rules, and the means to build its large ones.
const { contentOf, integer, nil, object, unwrap, wrap } = require("../jxa/objc.js");
const rules = require("./rules.js");

/** An object whose members are `[get, set]` pairs or methods. */
function editable(className, members, content) {
  const all = {};
  for (const [name, member] of Object.entries(members)) {
    Object.defineProperty(all, name, Array.isArray(member) ? { get: member[0], set: member[1] } : { value: member });
  }
  return object(className, all, content);
}

/** A member that is kept under `key`. Nil clears it. */
function field(data, key, show = wrap, keep = unwrap) {
  const set = (value) => {
    data[key] = value === nil ? undefined : keep(value);
  };
  return [() => show(data[key]), set];
}

const dateField = (data, key) =>
  field(
    data,
    key,
    (text) => wrap(text && new Date(text)),
    (date) => unwrap(date).toISOString(),
  );
const integerField = (data, key) => field(data, key, (value) => integer(value ?? 0), Number);
const arrayOrNil = (items) => wrap(items.length > 0 ? items : null);

function place(data) {
  const geoLocation = field(data, "point", wrap, (point) => ({ ...contentOf(point, "CLLocation") }));
  const radius = field(data, "radius", (metres) => metres ?? 0);
  return editable("EKStructuredLocation", { title: field(data, "title"), geoLocation, radius }, { data });
}

/** `data` has `seconds` or `date`, and perhaps `sound`, `email`, `place` and `proximity`. */
function alarm(data) {
  const members = {
    relativeOffset: [() => data.seconds ?? 0],
    absoluteDate: dateField(data, "date"),
    soundName: field(data, "sound"),
    emailAddress: field(data, "email"),
    proximity: integerField(data, "proximity"),
    structuredLocation: field(
      data,
      "place",
      (own) => (own ? place(own) : nil),
      (own) => contentOf(own, "EKStructuredLocation").data,
    ),
  };
  return editable("EKAlarm", members, { data });
}

const FREQUENCIES = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"];
const NUMBER_LISTS = {
  daysOfTheMonth: "BYMONTHDAY",
  monthsOfTheYear: "BYMONTH",
  weeksOfTheYear: "BYWEEKNO",
  daysOfTheYear: "BYYEARDAY",
  setPositions: "BYSETPOS",
};

function weekday(text) {
  const members = {
    dayOfTheWeek: integer(rules.DAYS.indexOf(text.slice(-2)) + 1),
    weekNumber: integer(Number(text.slice(0, -2))),
  };
  return object("EKRecurrenceDayOfWeek", members, { text });
}

function end({ COUNT, UNTIL }) {
  const members = { occurrenceCount: integer(COUNT ?? 0), endDate: wrap(UNTIL && rules.unstamp(UNTIL)) };
  return COUNT || UNTIL ? object("EKRecurrenceEnd", members, { parts: { COUNT, UNTIL } }) : nil;
}

function rule(text) {
  const parts = rules.parse(text);
  const skipsWeeks = parts.FREQ === "WEEKLY" && parts.INTERVAL > 1;
  const members = {
    frequency: integer(FREQUENCIES.indexOf(parts.FREQ)),
    interval: integer(parts.INTERVAL ?? 1),
    firstDayOfTheWeek: integer(rules.DAYS.indexOf(parts.WKST ?? (skipsWeeks ? "MO" : "")) + 1),
    daysOfTheWeek: arrayOrNil(rules.listOf(parts.BYDAY).map(weekday)),
    recurrenceEnd: end(parts),
  };
  for (const [name, part] of Object.entries(NUMBER_LISTS))
    members[name] = arrayOrNil(rules.listOf(parts[part]).map(Number));
  return object("EKRecurrenceRule", members, { text });
}

function newRule(frequency, interval, weekdays, ...rest) {
  const ending = rest.pop();
  const parts = { FREQ: FREQUENCIES[frequency], INTERVAL: interval };
  parts.BYDAY = unwrap(weekdays)
    ?.map((day) => contentOf(day, "EKRecurrenceDayOfWeek").text)
    .join(",");
  for (const [index, part] of Object.values(NUMBER_LISTS).entries())
    parts[part] = unwrap(rest[index])?.map(unwrap).join(",");
  return rule(rules.print({ ...parts, ...(ending === nil ? {} : contentOf(ending, "EKRecurrenceEnd").parts) }));
}

/** What events and reminders share. `draft` is a copy, which only a save stores. */
function itemMembers(draft) {
  const setAlarms = (alarms) => {
    draft.alarms = alarms;
  };
  const onlyRule = (list) => contentOf(unwrap(list)[0], "EKRecurrenceRule").text;
  return {
    creationDate: [() => wrap(draft.created && new Date(draft.created))],
    alarms: [() => arrayOrNil((draft.alarms ?? []).map(alarm))],
    addAlarm: (added) => setAlarms([...(draft.alarms ?? []), contentOf(added, "EKAlarm").data]),
    removeAlarm: (removed) => setAlarms(draft.alarms.filter((each) => each !== contentOf(removed, "EKAlarm").data)),
    hasRecurrenceRules: [() => Boolean(draft.recurrence)],
    recurrenceRules: field(draft, "recurrence", (text) => arrayOrNil(text ? [rule(text)] : []), onlyRule),
  };
}

const symbols = {
  EKAlarm: object("EKAlarm", {
    alarmWithRelativeOffset: (seconds) => alarm({ seconds }),
    alarmWithAbsoluteDate: (date) => alarm({ date: unwrap(date).toISOString() }),
  }),
  EKStructuredLocation: object("EKStructuredLocation", {
    locationWithTitle: (title) => place({ title: unwrap(title) }),
  }),
  EKRecurrenceDayOfWeek: object("EKRecurrenceDayOfWeek", {
    dayOfWeekWeekNumber: (day, nth) => weekday(`${nth || ""}${rules.DAYS[day - 1]}`),
  }),
  EKRecurrenceEnd: object("EKRecurrenceEnd", {
    recurrenceEndWithOccurrenceCount: (COUNT) => end({ COUNT }),
    recurrenceEndWithEndDate: (date) => end({ UNTIL: rules.stamp(unwrap(date)) }),
  }),
  EKRecurrenceRule: object("EKRecurrenceRule", {
    alloc: object("EKRecurrenceRule", {
      initRecurrenceWithFrequencyIntervalDaysOfTheWeekDaysOfTheMonthMonthsOfTheYearWeeksOfTheYearDaysOfTheYearSetPositionsEnd:
        newRule,
    }),
  }),
};

module.exports = { editable, field, dateField, integerField, arrayOrNil, itemMembers, symbols };
