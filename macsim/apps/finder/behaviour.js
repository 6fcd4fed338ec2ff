// Finder, as a view of the real files under the system root.
const { refuse } = require("../../js/errors.js");
const { host, notModelled } = require("../../js/host.js");
const { AppObject } = require("../../js/model/objects.js");

const STARTUP_DISK = "Macintosh HD";

const lastName = (path) => path.slice(path.lastIndexOf("/") + 1);
const systemRoot = (root) => root.data.$home.replace(/\/Users\/me$/, "");
const trashOf = (root) => `${root.data.$home}/.Trash`;

// Finder shows a colon in a name as a slash.
function item(parent, className, path, { name = lastName(path).replaceAll(":", "/"), property } = {}) {
  const kind = parent.app.dictionary.classes.get(className);
  const place = property ? { parent, property } : { parent, plural: kind.plural };
  return new AppObject(parent.app, kind, { name, $path: path }, place);
}

const children = (parent) =>
  host("listFolder", parent.data.$path)
    .filter(([name]) => !name.startsWith("."))
    .map(([name, isFolder]) => item(parent, isFolder ? "folder" : "document file", `${parent.data.$path}/${name}`));

const startupDisk = (root) => item(root, "disk", systemRoot(root), { name: STARTUP_DISK, property: "startup disk" });

const otherDisks = (root) => root.data.$otherDisks.map(({ name, path }) => item(root, "disk", path, { name }));

function itemAt(root, path) {
  const disk = otherDisks(root).find(({ data }) => path.startsWith(`${data.$path}/`)) ?? startupDisk(root);
  const step = (parent, name) => {
    const [, isFolder] = host("listFolder", parent.data.$path).find(([own]) => own === name) ?? refuse(-1728);
    return item(parent, isFolder ? "folder" : "document file", `${parent.data.$path}/${name}`);
  };
  const names = path.slice(disk.data.$path.length + 1).split("/");
  return names.reduce(step, disk);
}

const application = {
  get: {
    selection: (root) => root.data.$selection.map((path) => itemAt(root, path)),
    "startup disk": startupDisk,
    home: (root) => item(root, "folder", root.data.$home, { property: "home" }),
    trash: (root) => item(root, "trash-object", trashOf(root), { name: "Trash", property: "trash" }),
  },
  elements: {
    disks: (root) => [item(root, "disk", systemRoot(root), { name: STARTUP_DISK }), ...otherDisks(root)],
  },
};

const container = {
  elements: {
    items: children,
    folders: (parent) => children(parent).filter((child) => child.class.name === "folder"),
    "document files": (parent) => children(parent).filter((child) => child.class.name !== "folder"),
  },
};

const classes = {
  application,
  container,
  item: {
    referredToBy: "name",
    get: {
      URL: ({ data }) => `file://${data.$path.split("/").map(encodeURIComponent).join("/")}`,
      "modification date": ({ data }) => ({ $date: new Date(host("modified", data.$path) * 1000).toISOString() }),
    },
    set: { name: () => notModelled("renaming an item") },
  },
};

const commands = {
  delete({ root, direct }) {
    const path = direct.$file ?? direct.data?.$path ?? notModelled("deleting anything but one item");
    if (root.data.$locked.includes(lastName(path))) return;
    const place = host("trash", path) ?? refuse(-1728);
    return children(application.get.trash(root)).find(({ data }) => lastName(data.$path) === lastName(place));
  },
  move({ root, direct: { data }, parameters: { to } }) {
    if (!data?.$path.startsWith(`${trashOf(root)}/`) || !to.$file) notModelled("moving an item");
    if (!host("move", [data.$path, `${to.$file}/${lastName(data.$path)}`])) refuse(-15267);
  },
  empty({ root }) {
    const names = host("listFolder", trashOf(root)).map(([name]) => name);
    if (names.length === 0) refuse(-128);
    for (const name of names) if (!root.data.$locked.includes(name)) host("erase", `${trashOf(root)}/${name}`);
  },
};

module.exports = { classes, commands };
