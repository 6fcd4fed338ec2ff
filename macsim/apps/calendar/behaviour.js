// Calendar by Apple events: slow, blind to occurrences, and silent about what it will not do.
const { refuse } = require("../../js/errors.js");
const { host } = require("../../js/host.js");
const { STANDARD_COMMANDS } = require("../../js/model/standard.js");
const { asEventDate, fitToDays, uuid } = require("../../js/schedule/times.js");

const fail = () => refuse(-10000);

/** Each date is checked against the other as it is set. */
function setTime(key) {
  return ({ data }, { $date }) => {
    const times = { ...data, [key]: $date };
    if (data.uid && new Date(times.start) > new Date(times.end)) fail();
    data[key] = $date;
    if (data.uid) fitToDays(data);
  };
}

const event = {
  idProperty: "uid",
  defaults: () => ({ summary: "New Event", created: new Date().toISOString() }),
  get: {
    "start date": ({ data }) => asEventDate(data.start),
    "end date": ({ data }) => asEventDate(data.end),
    "stamp date": ({ data }) => asEventDate(data.created),
    "allday event": ({ data }) => Boolean(data["allday event"]),
    status: ({ data }) => data.status ?? "none",
    "excluded dates": ({ data }) => (data.excluded ? [{ $date: "1903-12-31T00:00:00.000Z" }] : []),
    properties: (_, { bulk }) => bulk && refuse(-10002),
  },
  set: {
    "start date": setTime("start"),
    "end date": setTime("end"),
    "excluded dates": fail,
    "allday event"({ data }, value) {
      data["allday event"] = value;
      if (data.uid) fitToDays(data);
    },
    recurrence({ data }, value) {
      if (value) data.recurrence = value;
    },
  },
  ignores: ({ data }, change) => data.locked || (change === "delete" && data.recurrence),
};

const calendar = {
  defaults: () => ({ name: "Untitled", account: "iCloud", writable: true, color: [0.5, 0.5, 0.5], events: [] }),
  get: { calendarIdentifier: fail, properties: fail },
  set: {
    color({ data }, value) {
      data.color = value.map((part) => part / 65535);
    },
  },
};

const onScreen = (key, describe) => (call) => {
  call.root.data.screen = { ...call.root.data.screen, [key]: describe(call) };
};

const commands = {
  make(call) {
    const { at, new: kind } = call.parameters;
    if (kind === "event" && !at?.object.data.writable) fail();
    const made = STANDARD_COMMANDS.make(call);
    if (kind === "event") fitToDays(made.data);
    if (kind === "attendee" && made.place.list.length === 1) {
      made.place.list.push({ email: "me@example.com", "participation status": "accepted", me: true });
    }
    if (kind !== "calendar") return made;
    made.data.calendarIdentifier = uuid("CCCCCCCC", Date.now() % 1e12);
    // It can report an error about a calendar that it has made.
    return host("faults", call.root.app.id).noise ? fail() : made;
  },
  delete: (call) => (call.direct.class?.name === "calendar" ? fail() : STANDARD_COMMANDS.delete(call)),
  show: onScreen("event", ({ direct }) => direct.get("uid")),
  "view calendar": onScreen("date", ({ parameters }) => parameters.at.$date),
  "switch view": onScreen("view", ({ parameters }) => parameters.to),
  "reload calendars": onScreen("reloaded", () => true),
};

/** A column of 742 events takes 1.9 s, a filter on 1,349 in 8 calendars 5.3 s, and 600 single reads take over a minute. */
function cost({ kind, target, items, tested }) {
  if (kind !== "get" && kind !== "count") return kind === "make" ? 1700 : 500;
  const readsEvents = target.some(([, key]) => key === "events");
  return readsEvents ? 100 + 2.43 * items + 3.3 * tested : 100;
}

module.exports = { cost, classes: { event, calendar }, commands };
