// Reminders by Apple events: no recurrence, one alarm, and no way to tell that a date has no time.
const { refuse } = require("../../js/errors.js");
const { STANDARD_COMMANDS } = require("../../js/model/standard.js");
const { ID_PREFIX, complete } = require("../../js/schedule/tasks.js");
const { asEventDate, dayOf, newId, uuid } = require("../../js/schedule/times.js");

const lists = (root) => root.elements("accounts").flatMap((account) => account.elements("lists"));

/** The app keeps any start on the due date. */
const setDue = (data, due, allDay) => Object.assign(data, { due, allDay, start: data.start && due });

const application = {
  elements: {
    lists: (root) => lists(root).filter(({ data }) => !data.grouped),
    reminders: (root) => lists(root).flatMap((list) => list.elements("reminders")),
  },
  get: { "default list": (root) => lists(root)[0] },
};

const reminder = {
  defaults: () => ({ name: "New Reminder", created: new Date().toISOString() }),
  newId: (serial) => ID_PREFIX + uuid("DDDDDDDD", serial),
  get: {
    "due date": ({ data }) => asEventDate(data.due),
    "allday due date": ({ data }) => asEventDate(data.due && `${dayOf(new Date(data.due))}T00:00:00`),
    "remind me date": ({ data }) => asEventDate(data.alarms?.find((alarm) => alarm.date)?.date),
    "creation date": ({ data }) => asEventDate(data.created),
    priority: ({ data }) => data.priority ?? 0,
    flagged: ({ data }) => Boolean(data.flagged),
    completed: ({ data }) => Boolean(data.completed),
    container: () => refuse(-10000),
  },
  set: {
    "due date": ({ data }, { $date }) => setDue(data, $date, false),
    "allday due date": ({ data }, { $date }) => setDue(data, `${dayOf(new Date($date))}T00:00:00`, true),
    "remind me date"({ data }, { $date }) {
      data.alarms = [{ date: $date }, ...(data.alarms ?? []).filter((alarm) => !alarm.date)];
    },
    completed: ({ data }, value) => complete(data, value),
  },
  ignores: ({ data }) => data.locked,
};

const commands = {
  make({ root, parameters }) {
    const isTopList = parameters.new === "list" && (parameters.at?.object ?? root) === root;
    const at = isTopList ? { object: root.elements("accounts")[0] } : (parameters.at ?? { object: lists(root)[0] });
    return STANDARD_COMMANDS.make({ root, parameters: { ...parameters, at } });
  },
  move(call) {
    const [home] = lists(call.root).filter(({ data }) => data.reminders.includes(call.direct.data));
    const moved = STANDARD_COMMANDS.move(call);
    // This is really a copy and a deletion.
    if (home?.data.shared || call.parameters.to.object.data.shared) moved.data.id = ID_PREFIX + newId(call.root.data);
  },
  show({ root, direct }) {
    root.data.screen = direct.get("id");
  },
};

/** A column of 317 reminders takes 0.7 s, a filter on them 1 s, and 124 single reads 27 s. */
const cost = ({ items, tested }) => 218 + 1.52 * items + 2.5 * tested;

const list = { defaults: () => ({ name: "New List", color: "#007AFF", reminders: [] }) };

module.exports = { cost, classes: { application, list, reminder }, commands };
