// Events and reminders that have a time zone of their own.
const { host } = require("../host.js");
const rules = require("./rules.js");

/** The time at which the Mac's clock shows what the zone's does at `time`. */
function fromZone(zone, time) {
  const there = new Date(+time + host("zoneOffset", [zone, +time]));
  return new Date(there.toISOString().slice(0, -1));
}

function toZone(zone, time) {
  const clock = time - time.getTimezoneOffset() * 60_000;
  return new Date(clock - host("zoneOffset", [zone, clock - host("zoneOffset", [zone, clock])]));
}

/** A series keeps its time of day in its own zone, if it has one. */
function* startsOf({ recurrence, zone, start, "allday event": isAllDay }, from, to) {
  if (!zone || isAllDay) return yield* rules.starts(recurrence, new Date(start), from, to);
  const rule = rules.parse(recurrence);
  rule.UNTIL &&= rules.stamp(fromZone(zone, rules.unstamp(rule.UNTIL)));
  const times = [new Date(start), from, to].map((time) => fromZone(zone, time));
  for (const time of rules.starts(rules.print(rule), ...times)) yield toZone(zone, time);
}

module.exports = { fromZone, toZone, startsOf };
