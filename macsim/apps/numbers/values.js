// What Numbers makes of a value that is written, and what it gives back. `root` is the app's content.
const { notModelled } = require("../../js/host.js");
const { boxOf, lookAt, positions, rowsOf } = require("./grid.js");

const MONTHS = "January February March April May June July August September October November December".split(" ");
const HUNGARIAN = { SUM: "SZUM", AVERAGE: "ÁTLAG", ROUND: "KEREKÍTÉS" };
const OPERATORS = { "/": "÷", "*": "×", "-": "−" };

const numbersIn = (values) => values.flat().filter((value) => typeof value === "number");
const sum = (...values) => numbersIn(values).reduce((total, value) => total + value, 0);
const FUNCTIONS = {
  SUM: sum,
  AVERAGE: (...values) => sum(...values) / numbersIn(values).length,
  ROUND: (value, places) => Number(value.toFixed(places)),
};

const isHungarian = (root) => root.$region === "hu";
const asUtc = (wall) => new Date(`${wall}Z`);
// Today's offset is used for every date, so one across a change of the clocks is an hour out.
const todaysOffset = () => new Date().getTimezoneOffset() * 60_000;

/** Text is parsed as if it were typed, unless the cell has the text format. */
function stored(root, value, format) {
  if (value === null || value === "") return null;
  if (value.$date) return { date: new Date(Date.parse(value.$date) - todaysOffset()).toISOString().slice(0, 19) };
  if (format === "text") return String(value);
  if (typeof value === "boolean" && format !== "checkbox") return Number(value);
  if (typeof value !== "string") return value;
  if (value.startsWith("=")) return { formula: value.replace(/[÷×−]/g, (sign) => "/*-"["÷×−".indexOf(sign)]) };
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  const day = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d)(:\d\d)?)?$/.exec(value);
  if (day) return { date: `${day[1]}T${day[2] ?? "00:00"}${day[3] ?? ":00"}` };
  if (MONTHS.includes(value)) {
    return { date: new Date(Date.UTC(new Date().getFullYear(), MONTHS.indexOf(value))).toISOString().slice(0, 19) };
  }
  const fraction = /^(\d+)\/([1-9]\d*)$/.exec(value);
  if (fraction) return fraction[1] / fraction[2];
  const plain = isHungarian(root) ? value.replace(".", "?").replace(",", ".") : value.replace(/^\$|,/g, "");
  const number = /^([-+]?\d+(?:\.\d+)?)(%?)$/.exec(plain);
  return number ? number[1] / (number[2] ? 100 : 1) : value;
}

/** Text such as `90s` or `€5`, which gives its cell a format as well as a number. */
function measured(root, text) {
  const [, count, unit] = /^(-?\d+)(s|ms)$/.exec(text) ?? [];
  if (unit) return { number: count / (unit === "ms" ? 1000 : 1), look: { format: "duration" } };
  const [, sign, currency, digits] = /^(-?)([€£])([\d.,]+)$/.exec(text) ?? [];
  const number = currency && stored(root, sign + digits);
  return typeof number === "number" ? { number, look: { format: "currency", currency } } : null;
}

/** A formula's result, or `null` for an error. */
function computed(root, table, row, column, depth = 0) {
  const cell = rowsOf(table)[row]?.[column] ?? null;
  if (!cell?.formula) return cell;
  let source = cell.formula.slice(1);
  const otherRegions = isHungarian(root) ? /\.|[A-Z]\d+,/ : /;/;
  if (depth > 30 || otherRegions.test(source)) return null;
  if (isHungarian(root)) source = source.replaceAll(",", ".").replaceAll(";", ",");
  const cellsAt = (name) => {
    const values = positions(boxOf(name)).map((at) => computed(root, table, ...at, depth + 1));
    return name.includes(":") ? values : (values[0] ?? 0);
  };
  if (!/^(SUM|AVERAGE|ROUND|[A-Z]+\d+|[-+*/()\d.,: ])+$/.test(source)) notModelled(`the formula ${cell.formula}`);
  const script = source.replace(/[A-Z]+\d+(:[A-Z]+\d+)?/g, 'cellsAt("$&")');
  const result = new Function("cellsAt", ...Object.keys(FUNCTIONS), `return ${script}`)(
    cellsAt,
    ...Object.values(FUNCTIONS),
  );
  return Number.isFinite(result) ? result : null;
}

function valueAt(root, table, row, column) {
  const value = computed(root, table, row, column);
  if (!value?.date) return value;
  const instant = root.$trueDates ? new Date(value.date) : new Date(asUtc(value.date).getTime() + todaysOffset());
  return { $date: instant.toISOString() };
}

function formulaAt(root, table, row, column) {
  const shown = rowsOf(table)[row][column]?.formula?.replace(/[-*/]/g, (sign) => OPERATORS[sign]) ?? null;
  return shown && isHungarian(root) ? shown.replace(/SUM|AVERAGE|ROUND/g, (name) => HUNGARIAN[name]) : shown;
}

function shownAt(root, table, row, column) {
  const value = computed(root, table, row, column);
  if (value === null || typeof value === "string") return value;
  if (typeof value === "boolean") return String(value).toUpperCase();
  if (value.date) {
    const [year, month, day, hour, minute] = value.date.split(/\D/);
    const hasTime = hour + minute !== "0000";
    if (isHungarian(root)) return `${year}. ${month}. ${day}.${hasTime ? ` ${hour}:${minute}` : ""}`;
    const time = ` ${hour % 12 || 12}:${minute} ${hour < 12 ? "AM" : "PM"}`;
    return `${Number(month)}/${Number(day)}/${year}${hasTime ? time : ""}`;
  }
  const { format, currency } = lookAt(table, row, column);
  if (format === "duration") return `${Math.floor(value / 3600)}h ${Math.floor((value % 3600) / 60)}m`;
  if (format === "currency" && currency) return currency + value.toFixed(2).replace(".", isHungarian(root) ? "," : ".");
  if (format === "currency") return isHungarian(root) ? `${Math.round(value)} Ft` : `$${value.toFixed(2)}`;
  const text = format === "percent" ? `${value * 100}%` : String(value);
  return isHungarian(root) ? text.replace(".", ",") : text;
}

module.exports = { computed, formulaAt, isHungarian, measured, shownAt, stored, valueAt };
