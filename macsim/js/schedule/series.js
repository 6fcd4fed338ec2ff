// Events as Calendar stores them: a series is one record, and a changed occurrence is another.
const rules = require("./rules.js");
const { addDays, dayOf, fitToDays, newId } = require("./times.js");
const { startsOf } = require("./zones.js");

/** `{record, start, end}` for each occurrence that touches the range. */
function occurrences(record, from, to) {
  const first = new Date(record.start);
  if (first > to) return [];
  const length = new Date(record.end) - first;
  if (!record.recurrence) return +first + length >= from ? [{ record, start: first, end: new Date(record.end) }] : [];
  const days = Math.round(length / rules.DAY_MS) - 1;
  const endOf = (start) =>
    new Date(record["allday event"] ? `${dayOf(addDays(start, days))}T23:59:59` : +start + length);
  return [...startsOf(record, new Date(from - length - rules.DAY_MS), to)]
    .filter((start) => endOf(start) >= from && !record.excluded?.includes(start.toISOString()))
    .map((start) => ({ record, start, end: endOf(start) }));
}

/** Takes an occurrence, or it and all later ones, out of its calendar. Gives the rule for what was taken. */
function cut(calendar, record, start, withFuture) {
  const drop = (unwanted) => {
    calendar.events = calendar.events.filter((each) => !unwanted(each));
  };
  if (!record.recurrence) return drop((each) => each === record);
  if (!withFuture) {
    record.excluded = [...(record.excluded ?? []), start.toISOString()];
    return undefined;
  }
  drop((each) => each.series === record.uid && new Date(each.start) >= start);
  const rule = rules.parse(record.recurrence);
  const first = new Date(record.start);
  const before = rule.COUNT ? [...startsOf(record, first, new Date(start - 1000))].length : 0;
  if (start <= first) drop((each) => each === record || each.series === record.uid);
  record.recurrence = rules.print({ ...rule, COUNT: "", UNTIL: rules.stamp(new Date(start - 1000)) });
  return rules.print({ ...rule, COUNT: rule.COUNT && rule.COUNT - before });
}

/** Stores `draft` in `target`, in place of the occurrence `was`, if any. */
function save(root, target, draft, was, withFuture) {
  fitToDays(draft);
  if (!was) Object.assign(draft, { uid: newId(root), created: new Date().toISOString() });
  else if (!was.record.recurrence || (withFuture && was.start <= new Date(was.record.start))) {
    was.calendar.events.splice(was.calendar.events.indexOf(was.record), 1);
  } else {
    const keepsRule = draft.recurrence === was.record.recurrence;
    const rest = cut(was.calendar, was.record, was.start, withFuture);
    if (keepsRule || !withFuture) draft.recurrence = rest;
    if (!withFuture) Object.assign(draft, { series: was.record.uid, usualStart: was.start.toISOString() });
    draft.uid = newId(root);
  }
  target.events.push(draft);
}

module.exports = { occurrences, cut, save };
