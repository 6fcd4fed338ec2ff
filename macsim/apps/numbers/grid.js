// A table's cells. `$rows` holds values, `{date}` and `{formula}`; `$looks` holds formats and styles.
const blank = (count) => Array(count).fill(null);

function newTable(name, rows, more) {
  return { name, "header row count": 1, "header column count": 0, "footer row count": 0, $rows: rows, ...more };
}

const emptyRows = (rows, columns) => blank(rows).map(() => blank(columns));

let generated;

/** A `$generated` table has no stored cells until it is changed. */
function rowsOf(table) {
  if (table.$rows) return table.$rows;
  const [rows, columns] = table.$generated;
  const cell = (row, column) => {
    if (row === 0) return ["Day", "Station"][column] ?? `Sensor ${column - 1}`;
    if (column === 0) return { date: new Date(Date.UTC(2024, 0, row)).toISOString().slice(0, 19) };
    if (column === 1) return `Station ${row % 17}`;
    return (row + column) % 97 === 0 ? null : ((row * 31 + column * 7) % 1000) / 10;
  };
  generated ??= emptyRows(rows, columns).map((cells, row) => cells.map((_, column) => cell(row, column)));
  return generated;
}

/** Both layers, ready to be changed. */
function layers(table) {
  table.$rows ??= rowsOf(table).map((row) => [...row]);
  table.$looks ??= emptyRows(table.$rows.length, table.$rows[0].length);
  return [table.$rows, table.$looks];
}

const lookAt = (table, row, column) => table.$looks?.[row][column] ?? {};

const letters = (column) =>
  (column < 26 ? "" : letters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
const nameOf = (row, column) => letters(column) + (row + 1);

/** `{top, left, bottom, right}`, with both ends included. */
function boxOf(name) {
  const corners = name.split(":").map((corner) => /^([A-Z]+)(\d+)$/.exec(corner));
  if (corners.includes(null)) return null;
  const columnOf = ([, word]) => [...word].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
  const [first, last = first] = corners;
  return { top: first[2] - 1, left: columnOf(first), bottom: last[2] - 1, right: columnOf(last) };
}

function positions({ top, left, bottom, right }) {
  const all = [];
  for (let row = top; row <= bottom; row++) for (let column = left; column <= right; column++) all.push([row, column]);
  return all;
}

/** `move` takes the row and column of a reference to its new ones. */
function reaim(cells, move) {
  for (const cell of cells.filter((each) => each?.formula)) {
    cell.formula = cell.formula.replace(/\b[A-Z]+\d+\b/g, (name) => nameOf(...move(boxOf(name).top, boxOf(name).left)));
  }
}

/** Adds a line at `index`, which looks like the one at `like`. */
function insertLine(table, isRow, index, like) {
  const [rows, looks] = layers(table);
  if (isRow) {
    looks.splice(index, 0, [...looks[like]]);
    rows.splice(index, 0, blank(rows[0].length));
  } else {
    for (const row of looks) row.splice(index, 0, row[like]);
    for (const row of rows) row.splice(index, 0, null);
  }
  const isLast = index === (isRow ? rows.length : rows[0].length) - 1;
  if (!isLast) shiftReferences(rows, isRow, index, 1);
}

function removeLine(table, isRow, index) {
  for (const layer of layers(table)) for (const list of isRow ? [layer] : layer) list.splice(index, 1);
  shiftReferences(table.$rows, isRow, index, -1);
}

function shiftReferences(rows, isRow, from, by) {
  const shifted = (index) => (index >= from ? Math.max(index + by, 0) : index);
  reaim(rows.flat(), (row, column) => (isRow ? [shifted(row), column] : [row, shifted(column)]));
}

module.exports = {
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
};
