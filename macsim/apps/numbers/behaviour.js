// Numbers: cells are addressed, not stored as objects, and are written one at a time.
const { refuse } = require("../../js/errors.js");
const { AppObject } = require("../../js/model/objects.js");
const { STANDARD_COMMANDS } = require("../../js/model/standard.js");
const { FILE_COMMANDS } = require("./files.js");
const {
  boxOf,
  emptyRows,
  insertLine,
  layers,
  lookAt,
  nameOf,
  newTable,
  positions,
  reaim,
  removeLine,
  rowsOf,
} = require("./grid.js");
const { computed, formulaAt, measured, shownAt, stored, valueAt } = require("./values.js");

const USUAL_LOOK = {
  format: "automatic",
  "font name": "HelveticaNeue",
  "font size": 10,
  "text color": [0, 0, 0],
  "background color": null,
  alignment: "auto align",
  "vertical alignment": "top",
  "text wrap": true,
  height: 20,
  width: 98,
};

const FONTS = /^((HelveticaNeue|Georgia)(-(Bold|Italic|BoldItalic))?|Arial(-(Bold|Italic|BoldItalic))?MT)$/;

const faults = (object) => object.app.root.data;
const tableOf = (object) => (object.class.name === "table" ? object : object.parent);
const isLocked = (object) => tableOf(object).data.locked === true;
const wholeOf = ({ data }) => ({ top: 0, left: 0, bottom: rowsOf(data).length - 1, right: rowsOf(data)[0].length - 1 });

function part(table, kind, box) {
  const { app } = table;
  return new AppObject(app, app.dictionary.classes.get(kind), box, { parent: table, plural: `${kind}s` });
}

const cellsIn = (table, box) =>
  positions(box).map(([row, column]) => part(table, "cell", { top: row, left: column, bottom: row, right: column }));

function touch(object) {
  if (object.class.name !== "document") return touch(object.parent);
  object.data.modified = true;
  if (faults(object).$autosaveRenames && !object.data.name.endsWith(".numbers")) object.data.name += ".numbers";
}

function restyle(range, change) {
  const [, looks] = layers(range.parent.data);
  for (const [row, column] of positions(range.data)) looks[row][column] = { ...looks[row][column], ...change };
  touch(range);
}

function readLook(range, name) {
  const value = lookAt(range.parent.data, range.data.top, range.data.left)[name] ?? USUAL_LOOK[name];
  if (name === "format" && ["text", "number"].includes(value)) return null;
  // Colours are written from 0 to 65535, and read as fractions.
  return Array.isArray(value) ? value.map((channel) => channel / 65535) : value;
}

function writeLook(range, name, value) {
  if (name === "font name" && !FONTS.test(value)) refuse(-10000);
  // Setting a format gives it the region's currency.
  restyle(range, { [name]: value, ...(name === "format" && { currency: undefined }) });
  if (name !== "format" || value !== "checkbox") return;
  const [rows] = layers(range.parent.data);
  for (const [row, column] of positions(range.data)) rows[row][column] = [true, 1].includes(rows[row][column]);
}

const forEachLook = (hook) =>
  Object.fromEntries(Object.keys(USUAL_LOOK).map((name) => [name, (range, value) => hook(range, name, value)]));
const ofCell = (read) => (cell) => read(faults(cell), cell.parent.data, cell.data.top, cell.data.left);

function writeValue(cell, value) {
  const { top, left } = cell.data;
  const table = cell.parent.data;
  if (table.$failsAt === nameOf(top, left)) refuse(table.$failsWith ?? -10000);
  const { format } = lookAt(table, top, left);
  const measure = typeof value === "string" && format !== "text" ? measured(faults(cell), value) : null;
  layers(table)[0][top][left] = measure ? measure.number : stored(faults(cell), value, format);
  if (measure) return restyle(cell, measure.look);
  const resets = typeof value === "number" && ["currency", "duration", "date and time"].includes(format);
  restyle(cell, resets ? { format: "automatic" } : {});
}

function resize(table, isRow, count) {
  const size = () => (isRow ? wholeOf(table).bottom : wholeOf(table).right) + 1;
  if (count < 2) refuse(-10000);
  while (size() < count) insertLine(table.data, isRow, size(), size() - 1);
  while (size() > count) removeLine(table.data, isRow, size() - 1);
  touch(table);
}

function rename(object, name) {
  if (object.place.list.some((other) => other !== object.data && other.name === name)) refuse(-10000);
  object.data.name = name;
  touch(object);
}

const newSheet = () => ({ tables: [newTable("Table 1", emptyRows(22, 7), { "header column count": 1 })] });

const classes = {
  application: {
    elements: {
      documents: (root) =>
        root.data.$alert ? refuse(-1712) : root.stored(root.app.dictionary.classes.get("document")),
    },
  },
  document: {
    defaults: () => ({ name: "Untitled", modified: false, sheets: [{ name: "Sheet 1", ...newSheet() }] }),
    get: {
      properties: () => refuse(-10000),
      "active sheet": (document) => document.elements("sheets")[document.data.$active ?? 0],
    },
  },
  sheet: { defaults: newSheet, set: { name: rename } },
  table: {
    defaults: () => newTable(undefined, emptyRows(5, 4)),
    ignores: isLocked,
    get: {
      properties: (table) => faults(table).$noProperties && refuse(-10000),
      "row count": (table) => wholeOf(table).bottom + 1,
      "column count": (table) => wholeOf(table).right + 1,
    },
    set: {
      name: rename,
      "row count": (table, count) => resize(table, true, count),
      "column count": (table, count) => resize(table, false, count),
    },
    elements: {
      cells: (table) => cellsIn(table, wholeOf(table)),
      ranges: () => [],
      rows: (table) =>
        rowsOf(table.data).map((_, row) => part(table, "row", { ...wholeOf(table), top: row, bottom: row })),
      columns: (table) =>
        rowsOf(table.data)[0].map((_, column) =>
          part(table, "column", { ...wholeOf(table), left: column, right: column }),
        ),
    },
    addressed(table, plural, name) {
      const [box, whole] = [boxOf(name), wholeOf(table)];
      if (plural === "ranges" && faults(table).$noRanges) refuse(-1719);
      if (!box || box.bottom > whole.bottom || box.right > whole.right) refuse(-1728);
      return part(table, plural.slice(0, -1), box);
    },
  },
  range: {
    ignores: isLocked,
    get: {
      ...forEachLook(readLook),
      name: ({ data }) => [...new Set([nameOf(data.top, data.left), nameOf(data.bottom, data.right)])].join(":"),
    },
    set: forEachLook(writeLook),
    elements: { cells: (range) => cellsIn(range.parent, range.data) },
  },
  cell: {
    get: { value: ofCell(valueAt), formula: ofCell(formulaAt), "formatted value": ofCell(shownAt) },
    set: { value: writeValue },
  },
};

const adding = (isRow, offset) => (table, box) => {
  const like = isRow ? box.top : box.left;
  insertLine(table, isRow, like + offset, like);
};

/** Each gets the table's data, the box that it was aimed at, and the event. A locked table ignores them. */
const TABLE_COMMANDS = {
  "add row above": adding(true, 0),
  "add row below": adding(true, 1),
  "add column before": adding(false, 0),
  "add column after": adding(false, 1),
  remove(table, box, { direct }) {
    const isRow = direct.class.name === "row";
    if (isRow && box.top < table["header row count"]) table["header row count"]--;
    else if (isRow && box.top >= rowsOf(table).length - table["footer row count"]) table["footer row count"]--;
    removeLine(table, isRow, isRow ? box.top : box.left);
  },
  clear(table, box) {
    for (const layer of layers(table)) for (const [row, column] of positions(box)) layer[row][column] = null;
  },
  merge(table, box, { direct }) {
    const straddles = (count, first, last) => first < count && last >= count;
    if (straddles(table["header row count"], box.top, box.bottom)) refuse(-10000);
    if (straddles(table["header column count"], box.left, box.right)) refuse(-10000);
    const [rows] = layers(table);
    const values = positions(box).flatMap(([row, column]) => rows[row].splice(column, 1, null)[0] ?? []);
    rows[box.top][box.left] = values.length > 1 ? values.join("\t") : (values[0] ?? null);
    table.$merged = [...(table.$merged ?? []), direct.get("name")];
  },
  unmerge(table, _, { direct }) {
    table.$merged = table.$merged?.filter((name) => name !== direct.get("name"));
  },
  sort(table, _, { root, parameters }) {
    const [rows] = layers(table);
    const first = table["header row count"];
    const body = rows.map((_, row) => row).slice(first, rows.length - table["footer row count"]);
    const keys = rows.map((_, row) => computed(root.data, table, row, parameters.by.data.left));
    const comparable = (key) => key.date ?? key.toLowerCase?.() ?? key;
    const sign = parameters.direction === "descending" ? -1 : 1;
    const order = (a, b) => sign * ((comparable(a) > comparable(b)) - (comparable(a) < comparable(b)));
    // Empty cells go last either way.
    body.sort((a, b) => (keys[a] === null) - (keys[b] === null) || (keys[a] === null ? 0 : order(keys[a], keys[b])));
    for (const [place, was] of body.entries())
      reaim(rows[was], (row, column) => [row === was ? first + place : row, column]);
    for (const layer of layers(table)) layer.splice(first, body.length, ...body.map((row) => layer[row]));
  },
  transpose(table) {
    [table.$rows, table.$looks] = layers(table).map((layer) =>
      layer[0].map((_, column) => layer.map((row) => row[column])),
    );
    reaim(table.$rows.flat(), (row, column) => [column, row]);
    table["footer row count"] = 0;
  },
};

const commands = {
  ...FILE_COMMANDS,
  make({ root, parameters }) {
    if (parameters.new === "sheet" && parameters["with properties"]?.name) refuse(-10006);
    const made = STANDARD_COMMANDS.make({ root, parameters });
    const { list } = made.place;
    if (parameters.new === "document") {
      list.unshift(list.pop());
      return made;
    }
    const usual = (number) => `${parameters.new === "sheet" ? "Sheet" : "Table"} ${number}`;
    for (let number = 1; !made.data.name; number++) {
      if (list.every(({ name }) => name !== usual(number))) rename(made, usual(number));
    }
    return made;
  },
  delete(event) {
    touch(event.direct);
    STANDARD_COMMANDS.delete(event);
  },
};

for (const [name, change] of Object.entries(TABLE_COMMANDS)) {
  commands[name] = (event) => {
    if (isLocked(event.direct)) return;
    change(tableOf(event.direct).data, event.direct.data, event);
    touch(event.direct);
  };
}

// A cell took 19 ms to write. Nobody has timed a bulk read, so it has the usual rate.
module.exports = { cost: { event: 19 }, classes, commands };
