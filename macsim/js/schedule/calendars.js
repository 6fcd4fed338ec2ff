// EKCalendar, which stands for a calendar of events or a list of reminders.
const { color } = require("../frameworks/AppKit.js");
const { contentOf, integer, object, wrap } = require("../jxa/objc.js");
const { editable, field } = require("./parts.js");
const { newId } = require("./times.js");

const toHex = (rgb) =>
  `#${rgb
    .map((part) =>
      Math.round(part * 255)
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`.toUpperCase();
const fromHex = (hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255);

/** By `EKEntityType`. `all` gives `{id, account, data, siblings}` for each. */
const ENTITIES = [
  {
    app: "com.apple.iCal",
    all: (root) =>
      (root.calendars ?? []).map((data) => ({
        id: data.calendarIdentifier,
        account: data.account,
        data,
        siblings: root.calendars,
      })),
    add: (root, id, account) =>
      root.calendars.push({ calendarIdentifier: id, account, writable: true, color: [0, 0, 1], events: [] }),
    keepColor: (rgb) => rgb,
  },
  {
    app: "com.apple.reminders",
    all: (root) =>
      (root.accounts ?? []).flatMap(({ name, lists }) =>
        lists.map((data) => ({ id: data.id, account: name, data, siblings: lists })),
      ),
    add: (root, id, account) =>
      root.accounts.find(({ name }) => name === account).lists.push({ id, color: "#0000FF", reminders: [] }),
    keepColor: toHex,
  },
];

const stored = (entity, root, id) => ENTITIES[entity].all(root).find((each) => each.id === id);
const isWritable = (found) => Boolean(found) && found.data.writable !== false;

function calendar(entity, { id, account, data } = { data: {} }) {
  const draft = {
    id,
    account,
    name: data.name,
    rgb: typeof data.color === "string" ? fromHex(data.color) : data.color,
  };
  const source = (name) => object("EKSource", { title: wrap(name) }, { name });
  const members = {
    calendarIdentifier: [() => wrap(draft.id)],
    title: field(draft, "name"),
    source: field(draft, "account", source, (own) => contentOf(own, "EKSource").name),
    color: field(draft, "rgb", color, (own) => contentOf(own, "NSColor").rgb),
    allowsContentModifications: [() => data.writable !== false],
    sharingStatus: [() => integer(data.shared ? 1 : 0)],
  };
  return editable("EKCalendar", members, { entity, draft });
}

function save(root, { entity, draft }) {
  if (!draft.account || !draft.name) return false;
  if (!draft.id) {
    draft.id = newId(root);
    ENTITIES[entity].add(root, draft.id, draft.account);
  }
  const found = stored(entity, root, draft.id);
  if (!isWritable(found)) return false;
  found.data.name = draft.name;
  if (draft.rgb) found.data.color = ENTITIES[entity].keepColor(draft.rgb);
  return true;
}

function remove(root, { entity, draft }) {
  const found = stored(entity, root, draft.id);
  if (isWritable(found)) found.siblings.splice(found.siblings.indexOf(found.data), 1);
  return isWritable(found);
}

const idOf = (own) => contentOf(own, "EKCalendar").draft.id;

module.exports = { ENTITIES, calendar, stored, isWritable, save, remove, idOf };
