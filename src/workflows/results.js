// Adapts the results of calls for a workflow's code, and catches mistakes for which JavaScript would quietly give a
// wrong answer.
() => {
  const MAX_GUESSES = 4;
  const PROBED = new Set(["then", "toJSON"]);
  const AsyncFunction = (async () => {}).constructor;
  const listKeys = new WeakMap();
  const guesses = new Map();
  let recentGuess;
  let missingInput;
  let isInputRecent = false;
  let warnings = [];

  function noteGuess(action, key, fields) {
    if (!fields || typeof key === "symbol" || PROBED.has(key) || /^\d/.test(key) || fields.includes(key)) return;
    const id = `${action} ${key}`;
    recentGuess =
      guesses.get(id) ?? `The code read .${key}, which ${action} does not give there. It gives: ${fields.join(", ")}.`;
    if (guesses.has(id) || guesses.size >= MAX_GUESSES) return;
    guesses.set(id, recentGuess);
    warnings.push(recentGuess);
  }

  const listOf = (result) =>
    listKeys.has(result) && Object.hasOwn(result, listKeys.get(result)) ? result[listKeys.get(result)] : undefined;

  // A result that holds a list can be used as that list.
  const prototypeFor = (action, fields) =>
    new Proxy(Object.prototype, {
      get(base, key, result) {
        if (key in base) return Reflect.get(base, key, result);
        const list = listOf(result);
        if (list && key in list) return typeof list[key] === "function" ? list[key].bind(list) : list[key];
        return noteGuess(action, key, fields);
      },
    });

  function wrap(owner, name, replacement) {
    const original = owner[name];
    owner[name] = function (...given) {
      return replacement(original, this, given);
    };
  }

  const unwrapped = (value) => listOf(value) ?? value;
  wrap(Array, "isArray", (isArray, _, [value]) => isArray(unwrapped(value)));
  wrap(Array.prototype, "concat", (concat, list, given) => concat.apply(list, given.map(unwrapped)));
  wrap(Array.prototype, "flat", (flat, list, given) => flat.apply(Array.from(list, unwrapped), given));
  wrap(Array.prototype, "flatMap", (flatMap, list, [each, owner]) =>
    flatMap.call(list, (...given) => unwrapped(each.apply(owner, given))),
  );

  // An async callback returns a promise, which is truthy, so every item would pass the test.
  for (const name of ["filter", "find", "findLast", "findIndex", "some", "every"]) {
    wrap(Array.prototype, name, (original, list, given) => {
      if (given[0] instanceof AsyncFunction)
        throw new TypeError(`${name} cannot wait for an async function. Use a for loop.`);
      return original.apply(list, given);
    });
  }

  return {
    wrapResult(action, value, { list, fields, item_fields }) {
      if (!(list || fields) || typeof value !== "object" || value === null) return;
      if (list) listKeys.set(value, list);
      Object.setPrototypeOf(value, prototypeFor(action, fields));
      if (!item_fields) return;
      const prototype = prototypeFor(action, item_fields);
      for (const item of value[list]) Object.setPrototypeOf(item, prototype);
    },
    // A key may be left out if it is declared, or if the code tests it or gives it a default.
    watchInput({ input, parameters, code }) {
      const isTested = (key) =>
        new RegExp(
          `\\b${key}["'\\]\\s]*(\\?[^.]|\\|\\||&&|[=!]=)|(!|\\bif\\s*\\()(input\\.)?${key}\\b|[{,]\\s*${key}\\s*(:\\s*\\w+\\s*)?=`,
        ).test(code);
      const expected = new Set([...PROBED, ...parameters]);
      const get = (base, key, owner) => {
        if (key in base || typeof key === "symbol" || expected.has(key)) return Reflect.get(base, key, owner);
        if (/^\w+$/.test(key) && isTested(key)) expected.add(key);
        else {
          missingInput = `input.${key} was not given. If it may be left out, write input.${key} ?? null.`;
          isInputRecent = true;
        }
        return undefined;
      };
      Object.setPrototypeOf(input, new Proxy(Object.prototype, { get }));
    },
    // A guessed field or a missing input must not become "Call undefined", or leave out a note's text. The server judges
    // filters, by their values alone.
    checkArgument(what, value) {
      const cause = recentGuess ?? missingInput;
      if (value === undefined && cause) throw new TypeError(`${what} is undefined. ${cause}`);
      // Real data may hold the word "undefined", so an input that was found missing before the last call is not blamed.
      const suspect = recentGuess ?? (isInputRecent ? missingInput : [...guesses.values()].at(-1));
      if (typeof value === "string" && suspect && /\bundefined\b/.test(value)) {
        throw new TypeError(`${what} holds undefined. ${suspect}`);
      }
    },
    noteCall() {
      isInputRecent = false;
      recentGuess = undefined;
    },
    takeWarnings() {
      const taken = warnings;
      warnings = [];
      return taken;
    },
  };
};
