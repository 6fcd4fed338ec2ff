// A long-lived JXA worker. It reads one JSON request a line, and writes one line for each
// operation and one to end the request. Each line counts those before it, so a lost one shows.
// It knows no app and decides nothing.
"use strict";

ObjC.import("AppKit");

// After these, the rest of a batch would only fail or wait in the same way.
const FATAL_ERRORS = [-600, -609, -1712, -1743, -1744];
const RUN_LOOP_SECONDS = 0.005;
const ANY_EVENT = 0x2a2a2a2a;

// A path step holds exactly one of these keys.
const STEPS = {
  key: (at, key) => at[key],
  at: (at, index) => at.at(index),
  name: (at, name) => at.byName(name),
  id: (at, id) => at.byId(id),
  // Unlike an array's, this slice includes its end.
  range: (at, [first, last]) => at.slice(first, last),
  whose: (at, test, call) => at.whose({ [test.key]: { [test.operator]: decode(test.value, call) } }),
  result: (_, index, call) => call.results[index],
};

// Operations on the request's app. Each sends at most one Apple event.
const APP_OPERATIONS = {
  get: (op, call) => walk(op.path, call)(),
  properties(op, call) {
    const all = walk(op.path, call).properties();
    return Object.fromEntries(op.keys.filter((key) => key in all).map((key) => [key, all[key]]));
  },
  count: (op, call) => walk(op.path, call).length,
  set(op, call) {
    walk(op.path, call)[op.key] = decode(op.value, call);
  },
  create(op, call) {
    const object = call.app[op.class](decode(op.properties, call));
    walk(op.path, call).push(object);
    return object;
  },
  delete(op, call) {
    call.app.delete(walk(op.path, call));
  },
  command: (op, call) => call.app[op.name](...decode(op.arguments, call)),
};

// Operations that need no running app and start none. Other scripts add theirs here.
const LOCAL_OPERATIONS = {
  process: (op) => processOf(op.app, RUN_LOOP_SECONDS),
  echo: (op, call) => decode(op.value, call),
  // Unlike the quit command, this needs no Automation permission, and waits for no answer.
  quit: (op) => Boolean(runningApp(op.app, 0)?.terminate),
  permission(op) {
    ObjC.import("CoreServices");
    // Bound by hand, since the bridge's own signature rejects a descriptor's pointer.
    ObjC.bindFunction("AEDeterminePermissionToAutomateTarget", [
      "int",
      ["void *", "unsigned int", "unsigned int", "bool"],
    ]);
    const target = $.NSAppleEventDescriptor.descriptorWithBundleIdentifier(op.app);
    return Number($.AEDeterminePermissionToAutomateTarget(target.aeDesc, ANY_EVENT, ANY_EVENT, op.ask));
  },
};

function walk(path, call) {
  return path.reduce((at, step) => {
    const [[kind, detail]] = Object.entries(step);
    return STEPS[kind](at, detail, call);
  }, call.app);
}

// Every JSON object is a tag and its content, so no data can pose as a file or a reference.
function decode(value, call) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => decode(item, call));
  if ("date" in value) return new Date(value.date);
  if ("file" in value) return Path(value.file);
  if ("path" in value) return walk(value.path, call);
  return mapValues(value.record, (item) => decode(item, call));
}

function encode(value) {
  if (value === undefined || value === null) return null;
  if (typeof value !== "object" && typeof value !== "function") return value;
  if (Array.isArray(value)) return value.map(encode);
  if (value instanceof Date) return { date: value.getTime() };
  // The display string is the only view of a reference's keys. Rust parses it.
  const shown = Automation.getDisplayString(value);
  if (shown.startsWith("Path(")) return { file: value.toString() };
  if (typeof value === "function") return { object: shown };
  return { record: mapValues(value, encode) };
}

function mapValues(object, change) {
  return Object.fromEntries(Object.keys(object).map((key) => [key, change(object[key])]));
}

// Bridging a JavaScript array of Objective-C objects with `$` can drop items.
function nativeArray(items) {
  const array = $.NSMutableArray.array;
  for (const item of items) array.addObject(item);
  return array;
}

// Without this, the process's view of other apps goes stale.
function turnRunLoop(seconds) {
  $.NSRunLoop.currentRunLoop.runUntilDate($.NSDate.dateWithTimeIntervalSinceNow(seconds));
}

function runningApp(bundleId, seconds) {
  turnRunLoop(seconds);
  const running = $.NSRunningApplication.runningApplicationsWithBundleIdentifier(bundleId);
  return Number(running.count) === 0 ? null : running.objectAtIndex(0);
}

function processOf(bundleId, seconds) {
  const app = runningApp(bundleId, seconds);
  return app && { pid: Number(app.processIdentifier), hidden: Boolean(app.hidden) };
}

function describeError(error) {
  return { number: Number(error.errorNumber) || -2700, message: String(error.message || error) };
}

function perform(request, results) {
  const call = { app: null, results };
  if (request.app) {
    // A kept Application object can outlive the process that it named.
    call.app = Application(request.app);
    // Starting a closed app from here would show it, or fail with -600.
    if (!call.app.running()) return { closed: true };
  }
  for (const op of request.ops) {
    try {
      const result = (APP_OPERATIONS[op.op] || LOCAL_OPERATIONS[op.op])(op, call);
      send({ at: results.length, ok: encode(result) });
      results.push(result);
    } catch (error) {
      const failure = describeError(error);
      send({ at: results.length, error: failure });
      results.push(undefined);
      if (!op.may_fail || FATAL_ERRORS.includes(failure.number)) break;
    }
  }
  return { shown: Boolean(request.watch) && processOf(request.app, 0)?.hidden === false };
}

function send(message) {
  const line = $(`${JSON.stringify(message)}\n`).dataUsingEncoding($.NSUTF8StringEncoding);
  $.NSFileHandle.fileHandleWithStandardOutput.writeData(line);
}

// Requests are pure ASCII, so a read can never split a character.
function* requests() {
  let pending = "";
  for (;;) {
    const data = $.NSFileHandle.fileHandleWithStandardInput.availableData;
    if (Number(data.length) === 0) return;
    const lines = ObjC.unwrap($.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding)).split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop();
    yield* lines;
  }
}

// osascript calls this once every script on its command line is loaded.
function run() {
  for (const line of requests()) {
    const results = [];
    let end;
    try {
      end = perform(JSON.parse(line), results);
    } catch (error) {
      end = { error: describeError(error) };
    }
    send({ at: results.length, end });
  }
}
