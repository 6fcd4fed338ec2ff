// Sets up the globals that a workflow sees, and runs its code. The code can only ask for calls: the server decides what
// they do.
(compile, repair, results) => {
  const { parse, stringify } = JSON;
  const MAX_LOG_CHARS = 100000;

  const waiting = new Map();
  const unhandled = new Map();
  let calls = [];
  let logs = [];
  let lastId = 0;
  let logged = 0;
  let ending;
  let placeholder;
  let undefinedMark;

  // When QuickJS knows no position, it reports the start of the function that wraps the code, so that position is
  // ignored.
  const lineOf = (error) => Number(/\bworkflow:(?!1:\d\b)(\d+)/.exec(error?.stack)?.[1]) || undefined;
  const missingAwait = (what) => new TypeError(`${what}. Put await before the call.`);

  function plain(_, value) {
    if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Error ? value.message : value;
  }

  // Rejects arguments that JSON would quietly turn into null or {}, such as NaN, an invalid date or a promise.
  function exact(key, value) {
    const what = key ? `The value of ${key}` : "The argument";
    if (value instanceof Promise) throw missingAwait(`${what} is still a promise`);
    if (value === null ? this[key] instanceof Date : typeof value === "number" && !Number.isFinite(value)) {
      throw new TypeError(`${what} is ${this[key]}.`);
    }
    if (typeof value === "function" || typeof value === "symbol" || value instanceof RegExp) {
      throw new TypeError(`${what} is a ${value instanceof RegExp ? "RegExp" : typeof value}, which no action takes.`);
    }
    results.checkArgument(what, value);
    return value === undefined ? undefinedMark : plain(key, value);
  }

  // Stands for the result of a change in a preview. Reading or calling any part of it gives this same value.
  const unknown = new Proxy(() => {}, {
    get(_, key) {
      if (key === "then") return undefined;
      if (key === "toJSON" || key === Symbol.toPrimitive) return () => placeholder;
      if (key === Symbol.iterator) return () => [unknown][Symbol.iterator]();
      return typeof key === "symbol" ? undefined : unknown;
    },
    apply: () => unknown,
  });

  const pendingCall = new Proxy(Object.create(Promise.prototype), {
    get(base, key, promise) {
      if (key === Symbol.iterator || key === Symbol.toPrimitive) throw missingAwait("This is still a promise");
      if (typeof key === "symbol" || key === "toJSON" || key in base) return Reflect.get(base, key, promise);
      throw missingAwait(`A promise has no ${key}`);
    },
  });

  function ask(request) {
    const origin = new Error();
    const id = ++lastId;
    calls.push({ id, line: lineOf(origin), ...request });
    return new Promise((resolve, reject) => waiting.set(id, { resolve, reject, origin, action: request.action }));
  }

  function call(action, ...given) {
    const [input, ...more] = given.length > 0 ? given : [{}];
    if (more.length > 0) throw new TypeError(`${action} takes one object, such as {name: value}.`);
    const request = { action: String(action), arguments: stringify(input, exact) };
    const promise = ask(request);
    results.noteCall();
    promise[Symbol.asyncIterator] = () => itemsOf(promise, request);
    return Object.setPrototypeOf(promise, pendingCall);
  }

  async function* itemsOf(whole, request) {
    try {
      const result = await whole;
      if (typeof result !== "object" || !result?.[Symbol.iterator])
        throw new TypeError(`${request.action} gives no list.`);
      return yield* result;
    } catch (error) {
      if (error?.kind !== "too_many") throw error;
    }
    yield* pagedItemsOf(request);
  }

  // The items come as chunks of JSON text, and only the chunk in use is parsed.
  async function* pagedItemsOf({ action, arguments: given }) {
    let cursor;
    do {
      const page = stringify({ ...parse(given), cursor });
      const { value, shape } = await ask({ action, arguments: page, in_chunks: true });
      for (const chunk of value[shape.list]) yield* wrapped(action, { value: { [shape.list]: parse(chunk) }, shape });
      cursor = value.next_cursor;
    } while (cursor);
  }

  const namespace = (path) =>
    new Proxy(() => {}, {
      get(_, key) {
        if (key === Symbol.toPrimitive || key === "toJSON") return () => `[the actions ${path}]`;
        return typeof key === "symbol" || key === "then" ? undefined : namespace(path ? `${path}.${key}` : key);
      },
      apply: (_target, _this, given) => call(path, ...given),
    });

  function log(...values) {
    if (logged > MAX_LOG_CHARS) return;
    const shown = (key, part) =>
      part instanceof Promise ? "[A promise. Put await before the call.]" : plain(key, part);
    const show = (value) => (typeof value === "object" ? stringify(value, shown) : String(value));
    const line = values.map(show).join(" ");
    const budget = MAX_LOG_CHARS - logged;
    logs.push(line.length > budget ? `${line.slice(0, budget)}\n[The log is cut here.]` : line);
    logged += line.length + 1;
  }

  const sleep = (milliseconds) => ask({ sleep: Math.max(0, Number(milliseconds) || 0) });

  // Awaits every promise inside a returned value, in case the code left out an await.
  async function settled(given, depth = 0) {
    const value = await given;
    if (depth > 100) throw new TypeError("The result contains itself, or is nested too deeply.");
    if (typeof value !== "object" || value === null) return value;
    for (const [key, part] of Object.entries(value)) {
      if (typeof part === "object" && part !== null) value[key] = await settled(part, depth + 1);
    }
    return value;
  }

  async function encoded(value) {
    let hasPromise = false;
    const noting = (key, part) => {
      hasPromise ||= part instanceof Promise;
      return part instanceof Promise ? null : plain(key, part);
    };
    const text = stringify(value, noting);
    return hasPromise ? stringify(await settled(value), plain) : text;
  }

  function failure(error) {
    const isError = error instanceof Error;
    const name = isError && error.name !== "Error" ? `${error.name}: ` : "";
    const said = isError ? error.message : typeof error === "object" ? stringify(error) : String(error);
    return { failed: { message: name + said, line: lineOf(error), kind: isError ? error.kind : undefined } };
  }

  async function main({ code, input, ids }) {
    const value = await compile(repair(code, ids))();
    return encoded(typeof value === "function" && value !== unknown ? await value(input) : value);
  }

  function start(begin) {
    const apps = {};
    for (const id of begin.ids) {
      const name = id.slice(0, id.indexOf("."));
      apps[name] ??= namespace(name);
    }
    for (const [tool, id] of begin.tools) apps[tool] ??= (...given) => call(id, ...given);
    const console = { log, info: log, warn: log, error: log, debug: log, table: log };
    const setTimeout = (then, milliseconds) => void sleep(milliseconds).then(then);
    const given = { ...apps, mac: namespace(""), call, sleep, setTimeout, console, input: begin.input };
    const free = Object.entries(begin.input).filter(([name]) => !(name in globalThis));
    Object.assign(globalThis, Object.fromEntries(free), given);
    ({ placeholder, undefinedMark } = begin);
    results.watchInput(begin);
    main(begin).then(
      (text) => {
        ending ??= { returned: text ?? "null" };
      },
      (error) => {
        ending = failure(error);
      },
    );
  }

  function wrapped(action, { value, shape, is_unknown }) {
    if (shape) results.wrapResult(action, value, shape);
    return is_unknown ? unknown : value;
  }

  function settle(answer) {
    const { resolve, reject, origin, action } = waiting.get(answer.id);
    waiting.delete(answer.id);
    if (answer.error) reject(Object.assign(origin, answer.error, { action }));
    else resolve(answer.shape?.is_chunked ? answer : wrapped(action, answer));
  }

  return {
    receive(line) {
      const message = parse(line);
      if (message.start) start(message.start);
      else if (message.settle) settle(message.settle);
      else ending = compile(repair(message.check, [])) && { returned: "null" };
    },
    noteRejection: (promise, reason, isHandled) =>
      isHandled ? unhandled.delete(promise) : unhandled.set(promise, reason),
    abort(error, reason) {
      ending = reason ? { failed: { message: reason } } : failure(error);
    },
    // Calls that nobody waited for are finished too, and their errors are the workflow's.
    report() {
      let end = ending?.failed ? ending : undefined;
      if (!end && waiting.size === 0) {
        const stuck = new Error("It waits for a promise that nothing will settle.");
        end = unhandled.size > 0 ? failure([...unhandled.values()][0]) : (ending ?? failure(stuck));
      }
      const turn = stringify({ calls: end ? [] : calls, logs, warnings: results.takeWarnings(), end });
      calls = [];
      logs = [];
      return turn;
    },
  };
};
