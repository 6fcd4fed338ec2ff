// The store. It works on the content of Calendar and Reminders, whether or not they are running.
const { hasDoubt, host, notModelled } = require("../host.js");
const { contentOf, integer, nil, object, unwrap, wrap } = require("../jxa/objc.js");
const { withContent } = require("../model/store.js");
const calendars = require("../schedule/calendars.js");
const events = require("../schedule/events.js");
const parts = require("../schedule/parts.js");
const reminders = require("../schedule/reminders.js");
const { runLoopObservers } = require("./Foundation.js");

const FULL_ACCESS = 3;
const MOST_STORES = 10;
const FOUR_YEARS_MS = 1461 * 86_400_000;

const isSince = (version) => Number.parseInt(host("macos"), 10) >= version;
/** By entity: the status that this process goes on reading after it has asked. */
const stale = [];
const status = (entity) => stale[entity] ?? host("eventKitStatus", [Number(entity), false]);
const faults = () => host("faults", "EventKit");
const charge = (ms, what) => host("logFramework", [Math.round(ms), `EventKit ${what}`]);

const completions = [];
runLoopObservers.push(() => {
  for (const completion of completions.splice(0)) completion();
});

let storesMade = 0;

function newStore() {
  const hasData = ++storesMade <= MOST_STORES && !hasDoubt("eventkit_withholds_data");
  // A store that was made before a grant stays empty.
  const granted = [0, 1].map((entity) => hasData && status(entity) === FULL_ACCESS);
  /** By app: what a stale store goes on seeing, until it writes. */
  const snapshots = new Map();

  function read(app, visit) {
    if (!hasDoubt("event_store_goes_stale")) return withContent(app, false, visit);
    if (!snapshots.has(app)) snapshots.set(app, withContent(app, false, JSON.stringify));
    return visit(JSON.parse(snapshots.get(app)));
  }

  /** `work(calendar, data)` for each calendar among `wanted`. Without the grant there are none, and no error. */
  function each(entity, wanted, work) {
    if (faults().hang === "all") host("hang");
    const ids = unwrap(wanted)?.map(calendars.idOf);
    const { app, all } = calendars.ENTITIES[entity];
    const chosen = (root) => all(root).filter(({ id }) => !ids?.length || ids.includes(id));
    const visit = (root) => chosen(root).flatMap((found) => work(calendars.calendar(entity, found), found.data) ?? []);
    return granted[entity] ? read(app, visit) : [];
  }

  function write(entity, commit, work) {
    if (commit !== true) notModelled("a change that is not committed at once");
    const done = granted[entity] && withContent(calendars.ENTITIES[entity].app, true, work);
    snapshots.clear();
    charge(50, "write");
    if (faults().crash) host("crash");
    if (faults().hang) host("hang");
    return done;
  }

  const all = (entity) => each(entity, nil, (calendar) => calendar);
  const usual = (entity) => wrap(all(entity).find((calendar) => calendar.allowsContentModifications));
  const onEvent = (work) => (event, span, commit) =>
    write(0, commit, (root) => work(root, contentOf(event, "EKEvent").state, Number(span)));
  const onReminder = (work) => (reminder, commit) =>
    write(1, commit, (root) => work(root, contentOf(reminder, "EKReminder").state));
  const onCalendar = (work) => (calendar, commit) => {
    const content = contentOf(calendar, "EKCalendar");
    return write(content.entity, commit, (root) => work(root, content));
  };
  const predicate = (content) => object("NSPredicate", {}, content);
  // The completion handler is never called.
  function request(entity) {
    if (isSince(26)) stale[entity] = status(entity);
    host("eventKitStatus", [Number(entity), true]);
  }
  const since14 = (method) => (isSince(14) ? method : undefined);

  return object("EKEventStore", {
    requestFullAccessToEventsWithCompletion: since14(() => request(0)),
    requestFullAccessToRemindersWithCompletion: since14(() => request(1)),
    requestAccessToEntityTypeCompletion: (entity) => !since14(true) && request(entity),
    reset: undefined,
    calendarsForEntityType: (entity) => wrap(all(Number(entity))),
    calendarWithIdentifier: (id) => wrap([...all(0), ...all(1)].find((own) => calendars.idOf(own) === unwrap(id))),
    get defaultCalendarForNewEvents() {
      return usual(0);
    },
    get defaultCalendarForNewReminders() {
      return usual(1);
    },
    calendarItemWithIdentifier(id) {
      const among = (entity, kind) => each(entity, nil, (calendar, data) => kind.withId(calendar, data, unwrap(id)))[0];
      return wrap(among(0, events) ?? among(1, reminders));
    },
    predicateForEventsWithStartDateEndDateCalendars: (from, to, wanted) =>
      predicate({ from: unwrap(from), to: unwrap(to), wanted }),
    eventsMatchingPredicate(test) {
      const { from, to, wanted } = contentOf(test, "NSPredicate");
      const end = new Date(Math.min(to, +from + FOUR_YEARS_MS));
      const found = each(0, wanted, (calendar, data) => events.between(calendar, data, from, end));
      charge(20 + 0.35 * found.length, "events");
      return wrap(found);
    },
    predicateForRemindersInCalendars: (wanted) => predicate({ wanted }),
    predicateForIncompleteRemindersWithDueDateStartingEndingCalendars: (from, to, wanted) =>
      from === nil && to === nil ? predicate({ wanted, open: true }) : notModelled("a range of due dates"),
    fetchRemindersMatchingPredicateCompletion(test, completion) {
      const { wanted, open } = contentOf(test, "NSPredicate");
      const found = each(1, wanted, (list, data) =>
        data.reminders
          .filter(({ completed }) => !(open && completed))
          .map((record) => reminders.reminder(list, record)),
      );
      charge(20 + 0.35 * found.length, "reminders");
      completions.push(() => completion(faults().times_out.includes("reminders") ? nil : wrap(found)));
    },
    saveEventSpanCommitError: onEvent(events.save),
    removeEventSpanCommitError: onEvent(events.remove),
    saveReminderCommitError: onReminder(reminders.save),
    removeReminderCommitError: onReminder(reminders.remove),
    saveCalendarCommitError: onCalendar(calendars.save),
    removeCalendarCommitError: onCalendar(calendars.remove),
  });
}

const symbols = {
  ...parts.symbols,
  EKEventStore: object("EKEventStore", {
    authorizationStatusForEntityType: (entity) => integer(status(entity)),
    alloc: object("EKEventStore", {
      get init() {
        return newStore();
      },
    }),
  }),
  EKEvent: object("EKEvent", { eventWithEventStore: () => events.event() }),
  EKReminder: object("EKReminder", { reminderWithEventStore: () => reminders.reminder() }),
  EKCalendar: object("EKCalendar", { calendarForEntityTypeEventStore: (entity) => calendars.calendar(Number(entity)) }),
};

module.exports = { symbols };
