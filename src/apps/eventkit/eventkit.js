// Moves events, reminders and their calendars in and out of EventKit. It is loaded after bridge.js,
// and decides nothing. Times are seconds since 1970, and entity 0 is events and 1 is reminders.
"use strict";

ObjC.import("EventKit");

const FETCH_TURN_SECONDS = 0.005;
const STORES_PER_PROCESS = 5;
const NUMBER_LISTS = {
  month_days: "daysOfTheMonth",
  months: "monthsOfTheYear",
  weeks: "weeksOfTheYear",
  year_days: "daysOfTheYear",
  positions: "setPositions",
};
const EVENT_RULES =
  "An invitation may not be editable or movable, and an event or its alarm may not outlast the gap between its repeats";
const DATE_PARTS = ["year", "month", "day", "hour", "minute"];

const statusOf = (entity) => Number($.EKEventStore.authorizationStatusForEntityType(entity));
// A property that is not set may be plain `undefined` rather than nil.
const isNil = (object) => object === undefined || object === null || object.isNil();
const unlessNil = (object, read) => (isNil(object) ? undefined : read(object));
const textOf = (string) => unlessNil(string, ObjC.unwrap);
const secondsOf = (date) => unlessNil(date, () => Math.floor(Number(date.timeIntervalSince1970)));
const itemsOf = (array) => unlessNil(array, ObjC.unwrap) ?? [];
const calendarIdOf = (item) => unlessNil(item.calendar, (calendar) => textOf(calendar.calendarIdentifier));
const dateAt = (seconds) => $.NSDate.dateWithTimeIntervalSince1970(seconds);
const zoneCalled = (name) => existing($.NSTimeZone.timeZoneWithName($(name)));
const orNil = (value, make = $) => (value === null || value.length === 0 ? $() : make(value));

// macOS limits how many stores a process may open, and one made before a grant stays empty.
const kept = { store: null, grants: "", madeAt: 0, made: 0 };

function freshStore() {
  const grants = [0, 1].map(statusOf).join();
  if (kept.store === null || grants !== kept.grants) {
    Object.assign(kept, { store: $.EKEventStore.alloc.init, grants, madeAt: Date.now(), made: kept.made + 1 });
  }
  // Reading this property calls the method, which makes the store forget what it has cached.
  void kept.store.reset;
  return kept.store;
}

function existing(object) {
  if (isNil(object)) throw Object.assign(new Error("It is no longer there"), { errorNumber: -1728 });
  return object;
}

// Reading the NSError can crash osascript, so only the boolean is used.
function accepted(succeeded, rules = "The account may not allow that") {
  if (!succeeded) throw new Error(`It refused the change. ${rules}`);
}

function readCalendar(calendar) {
  const rgb = unlessNil(calendar.color, (color) => color.colorUsingColorSpace($.NSColorSpace.sRGBColorSpace));
  return {
    id: textOf(calendar.calendarIdentifier),
    name: textOf(calendar.title),
    account: unlessNil(calendar.source, (source) => textOf(source.title)),
    writable: Boolean(calendar.allowsContentModifications),
    // This property is not public, so it may be undefined.
    is_shared: Number(calendar.sharingStatus) > 0,
    knows_sharing: Number(calendar.sharingStatus) >= 0,
    color: rgb && unlessNil(rgb, () => [rgb.redComponent, rgb.greenComponent, rgb.blueComponent].map(Number)),
  };
}

function readAlarm(alarm) {
  return {
    offset: Math.round(Number(alarm.relativeOffset)),
    at: secondsOf(alarm.absoluteDate),
    sound: textOf(alarm.soundName),
    mail: !isNil(alarm.emailAddress),
    place: unlessNil(alarm.structuredLocation, (place) => textOf(place.title) ?? ""),
    leaving: Number(alarm.proximity) === 2,
  };
}

function makeAlarm({ offset, at, sound, place, leaving, circle }) {
  const alarm = at === null ? $.EKAlarm.alarmWithRelativeOffset(offset) : $.EKAlarm.alarmWithAbsoluteDate(dateAt(at));
  if (sound !== null) alarm.soundName = $(sound);
  if (circle) {
    ObjC.import("CoreLocation");
    const location = $.EKStructuredLocation.locationWithTitle($(place));
    // The import loads this class, but may give it no name under `$`.
    const CLLocation = $.NSClassFromString("CLLocation");
    location.geoLocation = CLLocation.alloc.initWithLatitudeLongitude(circle.latitude, circle.longitude);
    location.radius = circle.radius;
    alarm.structuredLocation = location;
    alarm.proximity = leaving ? 2 : 1;
  }
  return alarm;
}

// Alarms that stay are left as they are, with whatever we cannot read of them.
function setAlarms(item, wanted) {
  const missing = [...wanted];
  for (const alarm of itemsOf(item.alarms)) {
    const fields = Object.entries(readAlarm(alarm));
    const index = missing.findIndex((each) => fields.every(([key, value]) => each[key] === (value ?? null)));
    if (index < 0) item.removeAlarm(alarm);
    else missing.splice(index, 1);
  }
  for (const alarm of missing) item.addAlarm(makeAlarm(alarm));
}

function readRule(item) {
  if (!item.hasRecurrenceRules) return undefined;
  const [rule] = itemsOf(item.recurrenceRules);
  return {
    frequency: Number(rule.frequency),
    interval: Number(rule.interval),
    week_start: Number(rule.firstDayOfTheWeek),
    count: unlessNil(rule.recurrenceEnd, (end) => Number(end.occurrenceCount) || undefined),
    until: unlessNil(rule.recurrenceEnd, (end) => secondsOf(end.endDate)),
    weekdays: itemsOf(rule.daysOfTheWeek).map((day) => [Number(day.dayOfTheWeek), Number(day.weekNumber)]),
    ...mapValues(NUMBER_LISTS, (name) => itemsOf(rule[name]).map((number) => Number(ObjC.unwrap(number)))),
  };
}

function makeRule(rule) {
  const listOf = (values, make) => orNil(values.map(make), nativeArray);
  let end = $();
  if (rule.count !== null) end = $.EKRecurrenceEnd.recurrenceEndWithOccurrenceCount(rule.count);
  if (rule.until !== null) end = $.EKRecurrenceEnd.recurrenceEndWithEndDate(dateAt(rule.until));
  return $.EKRecurrenceRule.alloc.initRecurrenceWithFrequencyIntervalDaysOfTheWeekDaysOfTheMonthMonthsOfTheYearWeeksOfTheYearDaysOfTheYearSetPositionsEnd(
    rule.frequency,
    rule.interval,
    listOf(rule.weekdays, ([day, nth]) => $.EKRecurrenceDayOfWeek.dayOfWeekWeekNumber(day, nth)),
    ...Object.keys(NUMBER_LISTS).map((key) => listOf(rule[key], (number) => $.NSNumber.numberWithInt(number))),
    end,
  );
}

function readItem(item, whole) {
  return {
    id: textOf(item.calendarItemIdentifier),
    calendar: calendarIdOf(item) ?? "",
    title: textOf(item.title),
    notes: textOf(item.notes),
    rule: readRule(item),
    created: whole ? secondsOf(item.creationDate) : undefined,
    alarms: whole ? itemsOf(item.alarms).map(readAlarm) : [],
  };
}

function readPerson(person) {
  return {
    name: textOf(person.name),
    url: unlessNil(person.URL, (url) => textOf(url.absoluteString)),
    status: Number(person.participantStatus),
    me: Boolean(person.isCurrentUser),
  };
}

function readEvent(event, whole, people = whole) {
  const attendees = itemsOf(event.attendees).filter((person) => people || person.isCurrentUser);
  return {
    ...readItem(event, whole),
    start: secondsOf(event.startDate),
    end: secondsOf(event.endDate),
    all_day: Boolean(event.allDay),
    location: textOf(event.location),
    url: unlessNil(event.URL, (url) => textOf(url.absoluteString)),
    detached: Boolean(event.isDetached),
    status: Number(event.status),
    availability: Number(event.availability),
    attendees: attendees.map(readPerson),
    organizer: people ? unlessNil(event.organizer, readPerson) : undefined,
    zone: whole ? unlessNil(event.timeZone, (zone) => textOf(zone.name)) : undefined,
  };
}

// A part that is not set is a huge number.
const readComponents = (components) => ({
  parts: DATE_PARTS.map((part) => Number(components[part])).filter((part) => part < 10000),
  zone: unlessNil(components.timeZone, (zone) => textOf(zone.name)),
});

function readReminder(reminder, whole) {
  return {
    ...readItem(reminder, whole),
    priority: Number(reminder.priority),
    completed: Boolean(reminder.completed),
    completed_at: secondsOf(reminder.completionDate),
    due: unlessNil(reminder.dueDateComponents, readComponents),
    zone: unlessNil(reminder.dueDateComponents, readComponents)?.zone,
    starts: whole ? unlessNil(reminder.startDateComponents, readComponents) : undefined,
  };
}

// The components name no calendar system, as EventKit throws on the user's unless that is Gregorian.
function makeComponents({ parts, zone, floats }) {
  const components = $.NSDateComponents.alloc.init;
  for (const [index, part] of parts.entries()) components[DATE_PARTS[index]] = part;
  if (parts.length > 3 && !floats) components.timeZone = zone ? zoneCalled(zone) : $.NSTimeZone.localTimeZone;
  return components;
}

// For each field that can be written: EventKit's name for it, and how to make its value.
const FIELDS = {
  title: ["title", (text) => $(text)],
  notes: ["notes", (text) => orNil(text)],
  location: ["location", (text) => orNil(text)],
  url: ["URL", (url) => orNil(url, () => $.NSURL.URLWithString($(url)))],
  all_day: ["allDay", Boolean],
  zone: ["timeZone", (name) => orNil(name, zoneCalled)],
  start: ["startDate", dateAt],
  end: ["endDate", dateAt],
  priority: ["priority", Number],
  completed: ["completed", Boolean],
  completed_at: ["completionDate", dateAt],
  starts: ["startDateComponents", (starts) => orNil(starts, makeComponents)],
  due: ["dueDateComponents", (due) => orNil(due, makeComponents)],
  rule: ["recurrenceRules", (rule) => orNil(rule, () => nativeArray([makeRule(rule)]))],
  calendar: ["calendar", (id, store) => calendarWithId(store, id)],
  beside: ["source", (id, store) => calendarWithId(store, id).source],
  color: ["color", ([red, green, blue]) => $.NSColor.colorWithSRGBRedGreenBlueAlpha(red, green, blue, 1)],
};

function write(item, fields, store) {
  for (const [key, value] of Object.entries(fields)) {
    if (key === "alarms") setAlarms(item, value);
    else item[FIELDS[key][0]] = FIELDS[key][1](value, store);
  }
}

const calendarWithId = (store, id) => existing(store.calendarWithIdentifier($(id)));
const calendarsWithIds = (store, ids) => nativeArray(ids.map((id) => calendarWithId(store, id)));
const itemWithId = (store, id) => store.calendarItemWithIdentifier($(id));

function eventsBetween(store, start, end, calendars) {
  const predicate = store.predicateForEventsWithStartDateEndDateCalendars(dateAt(start), dateAt(end), calendars);
  return itemsOf(store.eventsMatchingPredicate(predicate));
}

// An id alone gives the first occurrence of a series, so any other is looked for around its start.
function eventAt(store, { id, start }) {
  if (start === null) return itemWithId(store, id);
  const isWanted = (event) => secondsOf(event.startDate) === start && textOf(event.calendarItemIdentifier) === id;
  const found = eventsBetween(store, start - 1, start + 1, $()).filter(isWanted);
  // One that was moved onto another's time has the same id, and is the one that was just written.
  return found.find((event) => event.isDetached) ?? found[0] ?? $();
}

// An id can lead into any calendar or list, even a hidden one.
function readIfAmong(item, calendars, read) {
  const isAmong = !isNil(item) && calendars.includes(calendarIdOf(item));
  return isAmong ? read(item, true) : null;
}

// EKSpanFutureEvents and EKSpanThisEvent, which the bridge may not name.
const spanOf = (op) => (op.future ? 1 : 0);

const STORE_OPERATIONS = {
  // The completion handler may never be called, so the caller watches the status instead.
  requestAccess(op, store) {
    const method = ["requestFullAccessToEventsWithCompletion", "requestFullAccessToRemindersWithCompletion"][op.entity];
    if (typeof store[method] === "function") store[method](() => {});
    else store.requestAccessToEntityTypeCompletion(op.entity, () => {});
  },
  calendars(op, store) {
    const usual = op.entity === 0 ? store.defaultCalendarForNewEvents : store.defaultCalendarForNewReminders;
    const usualId = unlessNil(usual, () => textOf(usual.calendarIdentifier));
    const calendars = itemsOf(store.calendarsForEntityType(op.entity)).map(readCalendar);
    return calendars.map((calendar) => ({ ...calendar, is_default: calendar.id === usualId }));
  },
  saveCalendar(op, store) {
    const calendar = op.id
      ? calendarWithId(store, op.id)
      : $.EKCalendar.calendarForEntityTypeEventStore(op.entity, store);
    write(calendar, op.fields, store);
    accepted(store.saveCalendarCommitError(calendar, true, $()));
  },
  removeCalendar: (op, store) => accepted(store.removeCalendarCommitError(calendarWithId(store, op.id), true, $())),
  events: (op, store) =>
    eventsBetween(store, op.start, op.end, calendarsWithIds(store, op.calendars)).map((event) =>
      readEvent(event, false, op.people),
    ),
  event: (op, store) => readIfAmong(eventAt(store, op.key), op.calendars, readEvent),
  saveEvent(op, store) {
    const event = op.key ? existing(eventAt(store, op.key)) : $.EKEvent.eventWithEventStore(store);
    write(event, op.fields, store);
    accepted(store.saveEventSpanCommitError(event, spanOf(op), true, $()), EVENT_RULES);
    return textOf(event.calendarItemIdentifier);
  },
  removeEvent: (op, store) =>
    accepted(store.removeEventSpanCommitError(existing(eventAt(store, op.key)), spanOf(op), true, $())),
  // If the completion handler is never called, the server's timeout ends this wait.
  reminders(op, store) {
    const lists = calendarsWithIds(store, op.calendars);
    const predicate = op.open
      ? store.predicateForIncompleteRemindersWithDueDateStartingEndingCalendars($(), $(), lists)
      : store.predicateForRemindersInCalendars(lists);
    let found;
    store.fetchRemindersMatchingPredicateCompletion(predicate, (reminders) => {
      found = reminders ?? $();
    });
    while (found === undefined) turnRunLoop(FETCH_TURN_SECONDS);
    if (found.isNil()) throw new Error("It could not fetch the reminders");
    return itemsOf(found).map((reminder) => readReminder(reminder, false));
  },
  remindersWithIds: (op, store) => op.ids.map((id) => readIfAmong(itemWithId(store, id), op.calendars, readReminder)),
  saveReminder(op, store) {
    const reminder = op.id ? existing(itemWithId(store, op.id)) : $.EKReminder.reminderWithEventStore(store);
    write(reminder, op.fields, store);
    accepted(store.saveReminderCommitError(reminder, true, $()));
    return textOf(reminder.calendarItemIdentifier);
  },
  removeReminder: (op, store) =>
    accepted(store.removeReminderCommitError(existing(itemWithId(store, op.id)), true, $())),
};

// Results are JSON text, since the bridge would otherwise ask of each object whether it is a
// reference.
Object.assign(
  LOCAL_OPERATIONS,
  mapValues(STORE_OPERATIONS, (operation) => (op) => JSON.stringify(operation(op, freshStore()) ?? null)),
  {
    // Gives false if a new store is due, but this process may open no more.
    expireStore(op) {
      if (Date.now() - kept.madeAt >= op.milliseconds) kept.store = null;
      return kept.store !== null || kept.made < STORES_PER_PROCESS;
    },
    accessStatus(op) {
      turnRunLoop(op.wait);
      return statusOf(op.entity);
    },
  },
);
