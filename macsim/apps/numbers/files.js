// Opening, saving and exporting. The simulator's `.numbers` file is `PK` and then the sheets as JSON.
const { refuse } = require("../../js/errors.js");
const { host } = require("../../js/host.js");
const { STANDARD_COMMANDS } = require("../../js/model/standard.js");
const { newTable, rowsOf } = require("./grid.js");
const { isHungarian, shownAt, stored } = require("./values.js");

const fileName = (path) => path.split("/").at(-1);
const write = (path, text) => host("writeFile", [path, text]) || refuse(-10000);
const store = (file, sheets) => write(file.$file, `PK${JSON.stringify(sheets)}`);
const reply = (root, result) => (root.data.$neverReplies ? refuse(-1712) : result);

/** Until the user dismisses it, no event gets an answer. */
function alert(root) {
  root.data.$alert = true;
  refuse(-1712);
}

/** The fields of a CSV file, which may be quoted, with any kind of line break. */
function recordsIn(text, separator) {
  const field = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "g");
  const records = [[]];
  for (const [, quoted, plain, end] of text.trimEnd().matchAll(field)) {
    records[records.length - 1].push(plain ?? quoted.replace(/""/g, '"'));
    if (!end) break;
    if (end !== separator) records.push([]);
  }
  return records;
}

function open({ root, direct: { $file: path } }) {
  const text = host("readFile", path) ?? "";
  const isImport = path.endsWith(".csv");
  if (!isImport && !text.startsWith("PK[")) alert(root);
  const { data } = STANDARD_COMMANDS.make({ root, parameters: { new: "document" } });
  if (isImport) {
    const records = recordsIn(text, isHungarian(root.data) ? ";" : ",");
    const length = Math.max(...records.map((fields) => fields.length));
    const rows = records.map((fields) => Array.from({ length }, (_, at) => stored(root.data, fields[at] ?? "")));
    Object.assign(data, {
      name: fileName(path).slice(0, -4),
      sheets: [{ name: "Sheet 1", tables: [newTable("Table 1", rows)] }],
    });
  } else {
    Object.assign(data, { name: fileName(path), file: { $file: path }, sheets: JSON.parse(text.slice(2)) });
  }
  root.data.documents.unshift(root.data.documents.pop());
  return reply(root, root.elements("documents")[0]);
}

function save({ root, direct: { data }, parameters }) {
  const file = parameters.in ?? data.file ?? alert(root);
  if (root.data.$savesNothing) return;
  store(file, data.sheets);
  Object.assign(data, { file, name: fileName(file.$file), modified: false });
  reply(root);
}

function csvOf(root, table) {
  const line = (cells, row) =>
    cells.map((_, column) => shownAt(root, table, row, column)).join(isHungarian(root) ? ";" : ",");
  return `${rowsOf(table).map(line).join("\n")}\n`;
}

function exportDocument({ root, direct: { data }, parameters: { to, as } }) {
  if (root.data.$exportFails) refuse(6);
  if (as !== "CSV") return write(to.$file, as === "PDF" ? "%PDF-1.4\n" : "PK\x03\x04");
  const tables = data.sheets.flatMap((sheet) =>
    sheet.tables.map((table) => [`${sheet.name}-${table.name}.csv`, table]),
  );
  if (tables.length === 1) return write(to.$file, csvOf(root.data, tables[0][1]));
  host("makeFolder", to.$file);
  for (const [name, table] of tables) write(`${to.$file}/${name}`, csvOf(root.data, table));
}

function close({ root, direct, parameters }) {
  if (direct.data.modified && parameters.saving !== "no") alert(root);
  direct.remove();
}

module.exports = { FILE_COMMANDS: { open, save, export: exportDocument, close }, store };
