// Calendar's and Reminders' databases, which follow their content. Plain items are left out.
const { host } = require("../host.js");
const rules = require("./rules.js");
const { ID_PREFIX } = require("./tasks.js");

const seconds = (time) => (time ? (new Date(time) - Date.UTC(2001, 0, 1)) / 1000 : null);

function calendarFiles({ calendars = [] }) {
  const events = calendars.flatMap(({ events }) => events.filter((each) => each.recurrence || each.series));
  const rowOf = (uid) => events.findIndex((each) => each.uid === uid) + 1;
  // A changed occurrence has a row of its own, and no exception date.
  const isChanged = (uid, time) => events.some((each) => each.series === uid && each.usualStart === time);
  const item = (each) => [
    each.uid,
    each.summary ?? null,
    seconds(each.start),
    each.zone ?? "_float",
    Boolean(each.recurrence),
    each.series ? rowOf(each.series) : 0,
    seconds(each.usualStart),
  ];
  const exceptions = ({ uid, excluded = [], recurrence }) =>
    excluded.filter((time) => recurrence && !isChanged(uid, time)).map((time) => [rowOf(uid), seconds(time)]);
  return {
    "Calendar.sqlitedb": {
      "Calendar (UUID TEXT, title TEXT, sharing_status INTEGER)": calendars.map((each) => [
        each.calendarIdentifier ?? null,
        each.name ?? null,
        Boolean(each.shared),
      ]),
      "CalendarItem (UUID TEXT, summary TEXT, start_date REAL, start_tz TEXT, has_recurrences INTEGER, orig_item_id INTEGER, orig_date REAL)":
        events.map(item),
      "ExceptionDate (owner_id INTEGER, date REAL)": events.flatMap(exceptions),
    },
  };
}

const LISTS =
  "ZREMCDBASELIST (ZCKIDENTIFIER VARCHAR, ZNAME VARCHAR, ZSHARINGSTATUS INTEGER, ZPARENTLIST INTEGER, ZISGROUP INTEGER, ZSMARTLISTTYPE VARCHAR, ZMARKEDFORDELETION INTEGER)";
const REMINDERS =
  "ZREMCDREMINDER (Z_PK INTEGER, ZCKIDENTIFIER VARCHAR, ZDACALENDARITEMUNIQUEIDENTIFIER VARCHAR, ZFLAGGED INTEGER, ZPARENTREMINDER INTEGER, ZMARKEDFORDELETION INTEGER)";
const RULES = "ZREMCDOBJECT (ZREMINDER4 INTEGER, ZFREQUENCY INTEGER, ZENDDATE TIMESTAMP, ZMARKEDFORDELETION INTEGER)";
const FREQUENCIES = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"];

/** Each account has a file, and only what is in iCloud has a `ZCKIDENTIFIER`. */
function reminderFiles({ accounts = [] }) {
  const file = ({ name, lists }, index) => {
    const row = (list) => [
      name === "iCloud" ? list.id : null,
      list.name ?? null,
      Boolean(list.shared),
      list.grouped ? 1 : null,
      0,
      null,
      0,
    ];
    const isStored = (each) => each.recurrence || each.flagged || each.hasSubtasks;
    const stored = lists.flatMap(({ reminders = [] }) => reminders.filter(isStored));
    const reminder = ({ id, flagged, hasSubtasks }, key) => {
      const bare = id.slice(ID_PREFIX.length);
      const own = [key + 1, name === "iCloud" ? bare : null, bare, Boolean(flagged), null, 0];
      return hasSubtasks ? [own, [stored.length + key + 1, null, `${bare}-1`, false, key + 1, 0]] : [own];
    };
    const rule = ({ recurrence }, key) => {
      if (!recurrence) return [];
      const { FREQ, UNTIL } = rules.parse(recurrence);
      return [[key + 1, FREQUENCIES.indexOf(FREQ), seconds(UNTIL && rules.unstamp(UNTIL)), 0]];
    };
    const tables = { [LISTS]: lists.map(row), [REMINDERS]: stored.flatMap(reminder), [RULES]: stored.flatMap(rule) };
    return [`Container_v1/Stores/Data-${index}.sqlite`, tables];
  };
  return Object.fromEntries(accounts.map(file));
}

const written = new Map();

/** `isFresh` says that another process may have changed the content, and so the files. */
function writeFiles(id, content, isFresh) {
  const isCalendar = id === "com.apple.iCal";
  const files = (isCalendar ? calendarFiles : reminderFiles)(content);
  const text = JSON.stringify(files);
  if (!isFresh && written.get(id) === text) return;
  written.set(id, text);
  for (const [file, tables] of Object.entries(files)) host("writeScheduleStore", [isCalendar, file, tables]);
}

module.exports = { writeFiles };
