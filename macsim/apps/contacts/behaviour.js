// Contacts: changes show at once but wait for `save`, and a read-only account drops them in silence.
const { refuse } = require("../../js/errors.js");
const { STANDARD_COMMANDS } = require("../../js/model/standard.js");
const { crowd, daysAgo, idOf, writeFiles } = require("./cards.js");

const joined = (parts, separator) => parts.filter(Boolean).join(separator);
const everyone = (root) => root.elements("people");

function nameOf({ data }) {
  // Contacts composes a name by the user's settings and the name's script, which `$name` stands for.
  if (data.$name) return data.$name;
  const parts = [data.title, data["first name"], data["middle name"], data["last name"], data.suffix];
  return (data.company ? data.organization : joined(parts, " ")) || data.organization || "";
}

function vcard(person) {
  const { data } = person;
  const born = data["birth date"]?.$date.slice(0, 10);
  const lines = [
    "BEGIN:VCARD",
    "VERSION:3.0",
    `FN:${nameOf(person)}`,
    data.$photo && "PHOTO;ENCODING=b;TYPE=JPEG:/9j/4AAQ\r\n SkZJRgAB",
    ...(data.phones ?? []).map(({ value }) => `TEL:${value}`),
    ...(data.emails ?? []).map(({ value }) => `EMAIL:${value}`),
    born && `BDAY${born.startsWith("1604") ? ";X-APPLE-OMIT-YEAR=1604" : ""}:${born}`,
    "END:VCARD",
  ];
  return `${joined(lines, "\r\n")}\r\n`;
}

/** Notes a change to a card, a group or one of a card's entries. False if it is to be dropped. */
function accepts(object) {
  const owner = object.parent?.parent ? object.parent : object;
  if (owner.data.$readOnly) return false;
  owner.data.$touched = true;
  object.app.root.data.unsaved = true;
  return true;
}

// One property that fails sinks the whole record. `$noRecords` makes that happen.
const properties = ({ app }) => app.root.data.$noRecords && refuse(-10000);
const editable = { ignores: (object) => !accepts(object), get: { properties } };

function changeMembers(person, group, change) {
  if (group.class?.name !== "group") refuse(-1700);
  if (!person.data.$readOnly && accepts(group))
    group.data.$members = change(group.data.$members.filter((id) => id !== person.data.id));
  return person;
}

const commands = {
  make(call) {
    const made = STANDARD_COMMANDS.make(call);
    if (!accepts(made)) made.remove();
    return made;
  },
  add: ({ direct, parameters }) => changeMembers(direct, parameters.to, (others) => [...others, direct.data.id]),
  remove: ({ direct, parameters }) => changeMembers(direct, parameters.from, (others) => others),
  save({ root: { data } }) {
    if (data.$saveFails) return;
    for (const item of [...data.people, ...data.groups].filter((each) => each.$touched)) {
      item["modification date"] = daysAgo(0);
      item.$touched = undefined;
    }
    data.unsaved = false;
    writeFiles(data);
  },
};

const classes = {
  application: {
    elements: {
      people(root) {
        if (root.data.$crowd) root.data.people = root.data.people.concat(crowd(root.data.$crowd));
        root.data.$crowd = 0;
        return root.stored(root.app.dictionary.classes.get("person"));
      },
    },
  },
  person: {
    ...editable,
    defaults: () => ({ company: false, "creation date": daysAgo(0) }),
    newId: (serial) => idOf(serial, "ABPerson"),
    get: { name: nameOf, vcard, properties },
    elements: {
      groups: ({ app, data }) => app.root.elements("groups").filter((group) => group.data.$members.includes(data.id)),
    },
  },
  group: {
    ...editable,
    defaults: () => ({ name: "untitled group", $members: [] }),
    newId: (serial) => idOf(serial, "ABGroup"),
    elements: {
      people: ({ app, data }) => everyone(app.root).filter((person) => data.$members.includes(person.data.id)),
    },
  },
  "contact info": { ...editable, defaults: () => ({ label: "_$!<Other>!$_" }) },
  address: {
    ...editable,
    get: {
      "formatted address": ({ data }) =>
        joined([data.street, joined([data.city, data.state, data.zip], " "), data.country], "\n"),
    },
  },
};

// A column of 1,696 names took 293 ms, and a filter on as many notes over a minute.
module.exports = { cost: { event: 10, item: 0.17, test: 36 }, classes, commands };
