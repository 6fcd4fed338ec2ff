// EKReminder, over the record that Reminders' Apple events also see. It has no flag.
const { dateComponents, timeZone } = require("../frameworks/Foundation.js");
const { contentOf, nil, unwrap, wrap } = require("../jxa/objc.js");
const calendars = require("./calendars.js");
const { editable, field, integerField, itemMembers } = require("./parts.js");
const { ID_PREFIX, complete } = require("./tasks.js");
const { dayOf, newId } = require("./times.js");
const { fromZone, toZone } = require("./zones.js");

function dueComponents({ due, allDay, zone }) {
  if (!due) return nil;
  const date = zone && !allDay ? fromZone(zone, new Date(due)) : new Date(due);
  const time = allDay ? {} : { hour: date.getHours(), minute: date.getMinutes(), timeZone: zone && timeZone(zone) };
  return dateComponents({ year: date.getFullYear(), month: date.getMonth() + 1, day: date.getDate(), ...time });
}

function setDue(draft, components) {
  if (components === nil) return Object.assign(draft, { due: undefined, allDay: undefined });
  const { year, month, day, hour, minute, timeZone: own } = contentOf(components, "NSDateComponents").parts;
  const clock = new Date(year, month - 1, day, hour ?? 12, minute ?? 0);
  const zone = own && contentOf(own, "NSTimeZone").name;
  const date = zone ? toZone(zone, clock) : clock;
  const allDay = hour === undefined;
  return Object.assign(draft, { due: allDay ? `${dayOf(date)}T00:00:00` : date.toISOString(), allDay, zone });
}

/** A start with no time reads back as midnight. */
function setStart(draft, components) {
  draft.start = setDue({}, components).due;
}

/** With no arguments, a new reminder. */
function reminder(home, record) {
  const draft = { ...record };
  const state = { draft, calendar: home };
  const members = {
    ...itemMembers(draft),
    calendarItemIdentifier: [() => wrap(draft.id?.slice(ID_PREFIX.length))],
    calendar: field(state, "calendar", wrap, wrap),
    title: field(draft, "name"),
    notes: field(draft, "body"),
    priority: integerField(draft, "priority"),
    completed: field(draft, "completed", Boolean),
    completionDate: [
      () => wrap(draft["completion date"] && new Date(draft["completion date"].$date)),
      (date) => Object.assign(state, { completedAt: { $date: unwrap(date).toISOString() } }),
    ],
    dueDateComponents: [() => dueComponents(draft), (components) => setDue(draft, components)],
    startDateComponents: [() => dueComponents({ due: draft.start }), (components) => setStart(draft, components)],
  };
  return editable("EKReminder", members, { state });
}

function withId(home, { reminders }, id) {
  const record = reminders.find((each) => each.id.toLowerCase() === (ID_PREFIX + id).toLowerCase());
  return record && reminder(home, record);
}

function current(root, { id }) {
  const list = calendars.ENTITIES[1].all(root).find(({ data }) => data.reminders.some((each) => each.id === id));
  const index = list?.data.reminders.findIndex((each) => each.id === id);
  return calendars.isWritable(list) ? { home: list.data, index, record: list.data.reminders[index] } : null;
}

function save(root, { draft, calendar, completedAt }) {
  const target = calendar && calendars.stored(1, root, calendars.idOf(calendar));
  const was = draft.id && current(root, draft);
  if (!calendars.isWritable(target) || (draft.id && !was) || (draft.recurrence && !draft.due)) return false;
  if (new Date(draft.start) > new Date(draft.due)) return false;
  if (was && was.home !== target.data && (was.home.shared || target.data.shared || draft.hasSubtasks)) return false;
  if (was?.record.locked) return true;
  if (Boolean(draft.completed) !== Boolean(was?.record.completed)) complete(draft, draft.completed);
  if (completedAt) Object.assign(draft, { completed: true, "completion date": completedAt });
  if (!was) draft.created = new Date().toISOString();
  draft.id ??= ID_PREFIX + newId(root);
  was?.home.reminders.splice(was.index, 1);
  target.data.reminders.push({ ...draft });
  return true;
}

function remove(root, { draft }) {
  const was = current(root, draft);
  if (was && !was.record.locked) was.home.reminders.splice(was.index, 1);
  return Boolean(was);
}

module.exports = { reminder, withId, save, remove };
