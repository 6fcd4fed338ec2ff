// Follows the steps of a reference to the objects or values that it names.
const { refuse } = require("../errors.js");
const { hasDoubt, notModelled } = require("../host.js");
const { AppObject, plain } = require("./objects.js");
const { memberName } = require("./spelling.js");

/** Gives `found`, nested in `depth` arrays: one for each set of elements on the way. */
function resolve(start, steps) {
  const { app } = start;
  let found = start;
  let depth = 0;
  let elementClass;
  let filtered = false;
  let unlisted;
  for (const [position, [form, key]] of steps.entries()) {
    if (form === "word") refuse(found === app.root ? -1708 : -1700);
    if (form === "elements") {
      const owner = found;
      unlisted = (name) => owner.hooks?.unlisted?.(owner, key, name);
      const [nextForm, name] = steps[position + 1] ?? [];
      const isAddressed = (each) => nextForm === "name" && each.hooks.addressed;
      const elementsOf = (each) => (isAddressed(each) ? [each.hooks.addressed(each, key, name)] : each.elements(key));
      found = mapAt(found, depth++, (each) => elementsOf(asObject(each)));
      elementClass = app.dictionary.plurals.get(key);
    } else if (form === "property") {
      const bulk = depth > 0;
      if (bulk && app.faults.times_out.includes(key)) refuse(-1712);
      if (depth === 1 && found.length === 0 && app.hooksOf(elementClass).failsWhenEmpty) refuse(-1728);
      found = mapAt(found, depth, (each) => read(asObject(each), key, bulk));
    } else {
      if (depth === 0) refuse(-1728);
      found = mapAt(found, depth - 1, (objects) => SELECTORS[form](objects, key, filtered, unlisted));
      if (form !== "range" && form !== "whose") depth--;
    }
    filtered = form === "whose";
  }
  return { found, depth };
}

function mapAt(found, depth, change) {
  if (depth === 0) return change(found);
  return found.map(depth === 1 ? (each) => change(each) : (each) => mapAt(each, depth - 1, change));
}

const asObject = (value) => (value instanceof AppObject ? value : refuse(-1728));

function read(object, name, bulk) {
  if (name !== "properties") return object.get(name, bulk);
  object.hooks.get.properties?.(object, { bulk });
  const names = [...object.class.properties.keys()].filter((each) => each !== "properties" && each !== "class");
  const fields = names.map((each) => [memberName(each), object.get(each, bulk)]);
  return { pcls: memberName(object.class.name), ...Object.fromEntries(fields) };
}

const fold = (value) => (typeof value === "string" ? value.toLowerCase() : value);

const SELECTORS = {
  index(objects, index, filtered) {
    if (index < 0) notModelled("a negative index");
    return objects[index] ?? refuse(filtered ? -1728 : -1719);
  },
  name: (objects, name, _, unlisted) =>
    objects.find((each) => fold(each.get("name")) === fold(name) && !each.hooks.missedByName?.(each)) ??
    unlisted(name) ??
    refuse(-1728),
  id: (objects, id) => objects.find((each) => each.get(each.idProperty) === id) ?? refuse(-1728),
  range(objects, [first, end]) {
    const last = hasDoubt("ranges_exclude_end") ? end - 1 : end;
    if (first < 0 || last < first) notModelled("a range that is negative or runs backwards");
    if (last >= objects.length) refuse(-1719);
    return first === last ? [] : objects.slice(first, last + 1);
  },
  whose: (objects, test) => objects.filter((each) => passes(each, test)),
};

function passes(object, test) {
  const { operator, tests, steps, value } = test;
  if (operator === "_and") return tests.every((each) => passes(object, each));
  if (operator === "_or") return tests.some((each) => passes(object, each));
  if (operator === "_not") return !tests.some((each) => passes(object, each));
  object.app.tested++;
  const left = comparable(resolve(object, steps).found);
  const right = comparable(value?.$ref ? object.app.find(value.$ref) : value);
  if (left === null || right === null) return operator === "_equals" && left === right;
  if (Array.isArray(left)) {
    return operator === "_contains" ? left.includes(right) : notModelled(`${operator} on a list`);
  }
  if (typeof left !== typeof right) refuse(-1700);
  if (typeof left !== "string" && TEXT_OPERATORS.includes(operator)) refuse(-1700);
  return COMPARISONS[operator](left, right);
}

function comparable(value) {
  if (value === null || typeof value !== "object") return fold(value);
  if (Array.isArray(value)) return value.map(comparable);
  // A type of its own, so that a date compares with nothing but a date.
  return value.$date ? BigInt(Date.parse(value.$date)) : JSON.stringify(plain(value));
}

const TEXT_OPERATORS = ["_contains", "_beginsWith", "_endsWith"];

const COMPARISONS = {
  _equals: (left, right) => left === right,
  _contains: (left, right) => left.includes(right),
  _beginsWith: (left, right) => left.startsWith(right),
  _endsWith: (left, right) => left.endsWith(right),
  _greaterThan: (left, right) => left > right,
  _greaterThanEquals: (left, right) => left >= right,
  _lessThan: (left, right) => left < right,
  _lessThanEquals: (left, right) => left <= right,
};

/** The objects that a reference names, in one flat list. */
function objectsAt(root, steps) {
  const { found, depth } = resolve(root, steps);
  return [found].flat(depth + 1).map(asObject);
}

module.exports = { resolve, objectsAt, COMPARISONS };
