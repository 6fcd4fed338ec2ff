// Notes: a new body destroys what HTML cannot hold, and a second deletion is for good.
const { refuse } = require("../../js/errors.js");
const { notModelled } = require("../../js/host.js");
const { STANDARD_COMMANDS, ignores } = require("../../js/model/standard.js");
const { daysAgo, idOf, plaintextOf, rewritten, saveToStore } = require("./records.js");

const all = ({ app }, plural) => app.root.elements(plural);
const folderOf = (note) => all(note, "folders").find(({ data }) => data.id === note.data.$folder);
// A locked note that the user has open is like any other to a script.
const isShut = (data) => data["password protected"] && !data.$open;
const unlessShut = (data, text) => (isShut(data) ? "" : text);

function setBody({ data }, html) {
  data.body = rewritten(html);
  data.name = plaintextOf(data.body).trim().split("\n")[0] || "New Note";
  data.attachments = (data.body.match(/<object>/g) ?? []).map(() => ({}));
  data.$checklist = false;
  data.$highlights = false;
  delete data.$ticked;
  delete data.$quoted;
  delete data.$link;
  data["modification date"] = daysAgo(0);
  if (data.id) saveToStore([data]);
}

function deleteFolder(folder) {
  const isEmpty = (plural) => folder.elements(plural).length === 0;
  if (folder.class.name !== "folder" || !["notes", "folders"].every(isEmpty))
    notModelled("deleting an account, or a folder that holds something");
  folder.remove();
}

const commands = {
  make({ root, parameters: { at, ...parameters } }) {
    const holder = at?.object ?? notModelled("making something in no folder or account");
    const made = STANDARD_COMMANDS.make({ root, parameters });
    const inFolder = holder.class.name === "folder";
    if (made.class.name === "note") made.data.$folder = (inFolder ? holder : holder.get("default folder")).data.id;
    else if (inFolder) Object.assign(made.data, { $account: holder.data.$account, $parent: holder.data.id });
    else made.data.$account = holder.data.id;
    saveToStore([made.data]);
    return made;
  },
  move({ direct, parameters: { to } }) {
    if (direct.class.name !== "note" || to.object.class.name !== "folder") refuse(-10024);
    if (to.object.data.$account !== folderOf(direct).data.$account) notModelled("a move between accounts");
    if (!ignores(direct, "move") && to.object.data.$type !== 2) direct.data.$folder = to.object.data.id;
    saveToStore([direct.data]);
  },
  delete({ direct }) {
    if (direct.class.name !== "note") return deleteFolder(direct);
    if (ignores(direct, "delete")) return;
    const { $account, id } = folderOf(direct).data;
    const trash = all(direct, "folders").find(({ data }) => data.$account === $account && data.$type === 1);
    if (!trash || trash.data.id === id) direct.remove();
    else Object.assign(direct.data, { $folder: trash.data.id, $also: undefined, shared: false });
  },
  show({ root, direct }) {
    root.set("selection", [direct]);
  },
};

const classes = {
  account: {
    elements: {
      // Nested folders too.
      folders: (account) => all(account, "folders").filter(({ data }) => data.$account === account.data.id),
      notes: (account) => all(account, "notes").filter((note) => folderOf(note).data.$account === account.data.id),
    },
  },
  folder: {
    defaults: () => ({ name: "New Folder", shared: false, $type: 0 }),
    newId: (serial) => idOf("ICFolder", serial),
    elements: {
      folders: (folder) => all(folder, "folders").filter(({ data }) => data.$parent === folder.data.id),
      notes: (folder) => all(folder, "notes").filter(({ data }) => [data.$folder, data.$also].includes(folder.data.id)),
    },
  },
  note: {
    defaults: () => ({
      name: "New Note",
      body: "",
      shared: false,
      "password protected": false,
      "creation date": daysAgo(0),
      "modification date": daysAgo(0),
    }),
    newId: (serial) => idOf("ICNote", serial),
    ignores: ({ data }, change) => data.$readOnly === true || data.$readOnly === change || isShut(data),
    get: {
      container: folderOf,
      body: ({ data }) => unlessShut(data, data.body),
      plaintext: ({ data }) => unlessShut(data, data.$plaintext ?? plaintextOf(data.body)),
    },
    set: { body: setBody, name: () => notModelled("a note's name, which Notes repeats in its body") },
  },
};

// One note's text and body took 116 ms, a column of 921 texts 97 ms, and a filter on them 671 ms.
module.exports = { cost: { event: 58, item: 0.042, test: 0.67 }, classes, commands };
