// Strings, data, files and the run loop. Data is only ever text here, or bytes that are not UTF-8.
const { host, notModelled } = require("../host.js");
const { ObjC, object, nil, integer, contentOf, fill, unwrap, wrap: wrapAny } = require("../jxa/objc.js");
const base64 = require("../model/base64.js");
const { withDesktop } = require("../model/desktop.js");

const UTF8 = 4;

/** What to do at each turn of the run loop. */
const runLoopObservers = [];

function requireUtf8(encoding) {
  if (Number(encoding) !== UTF8) notModelled(`the string encoding ${encoding}`);
}

function string(text) {
  const members = {
    length: integer(text.length),
    UTF8String: text,
    dataUsingEncoding(encoding) {
      requireUtf8(encoding);
      return text.isWellFormed() ? data(text) : nil;
    },
  };
  return object("NSString", members, { js: text });
}

function data(text, byteCount) {
  const members = {
    get length() {
      return integer(byteCount ?? encodeURIComponent(text).replace(/%../g, "x").length);
    },
    base64EncodedStringWithOptions: () => string(base64.encode(text)),
  };
  return object("NSData", members, { text });
}

function array(items) {
  const objectAtIndex = (index) => items[Number(index)] ?? notModelled("an index beyond an NSArray's end");
  return object("NSArray", { count: integer(items.length), objectAtIndex }, { js: items });
}

function mutableArray() {
  const items = [];
  return object("NSMutableArray", { addObject: (item) => void items.push(item) }, { js: items });
}

const number = (value) =>
  object("NSNumber", { intValue: Math.trunc(value), doubleValue: Number(value) }, { js: value });
const date = (ms) => object("NSDate", { timeIntervalSince1970: ms / 1000 }, { js: new Date(ms) });

function wrap(value) {
  if (typeof value === "string") return string(value);
  if (typeof value === "number" || typeof value === "boolean") return number(value);
  if (value instanceof Date) return date(value.getTime());
  return Array.isArray(value) ? array(value.map(wrapAny)) : notModelled(`$() of a ${typeof value}`);
}

const url = (text) => object("NSURL", { absoluteString: string(text) }, { text });

const isAmong = (folders, path) => folders.some((folder) => `${path}/`.startsWith(`${folder}/`));

const RESOURCE_VALUES = {
  // Only iCloud says of an item that it is not shared.
  NSURLUbiquitousItemIsSharedKey: (path) =>
    isAmong(host("sharedItems"), path) || (path.includes("/Library/Mobile Documents/") ? false : undefined),
  NSURLVolumeIsLocalKey: (path) => !isAmong(host("servers"), path),
};

function fileUrl(path) {
  const lookUp = (key) => (RESOURCE_VALUES[key] ?? notModelled(`the resource value ${key}`))(path);
  const resourceValuesForKeysError = (keys) => {
    const values = new Map(unwrap(keys).map((key) => [unwrap(key), lookUp(unwrap(key))]));
    return object("NSDictionary", { objectForKey: (key) => wrapAny(values.get(unwrap(key))) });
  };
  return object("NSURL", { resourceValuesForKeysError }, { path });
}

function trashItemAtURLResultingItemURLError(item, result, error) {
  const place = host("trash", contentOf(item, "NSURL").path);
  if (place === null) fill(error, object("NSError", { localizedDescription: string("It couldn’t be moved.") }));
  else fill(result, object("NSURL", { lastPathComponent: string(place.split("/").at(-1)) }));
  return place !== null;
}
trashItemAtURLResultingItemURLError.fillsArguments = true;

const zone = object("NSTimeZone", {});
const timeZone = (name) => object("NSTimeZone", { name: string(name) }, { name });

const DATE_PARTS = ["year", "month", "day", "hour", "minute"];
const UNDEFINED_PART = "9223372036854775807";

/** `parts` is kept up to date as a script sets them. */
function dateComponents(parts) {
  const members = {};
  for (const name of [...DATE_PARTS, "timeZone"]) {
    const get = () => (name === "timeZone" ? (parts[name] ?? nil) : integer(parts[name] ?? UNDEFINED_PART));
    const set = (value) => {
      parts[name] = value;
    };
    Object.defineProperty(members, name, { get, set });
  }
  return object("NSDateComponents", members, { parts });
}

const output = (stream) =>
  object("NSFileHandle", { writeData: (bytes) => void host(stream, contentOf(bytes, "NSData").text) });

const input = object("NSFileHandle", {
  get availableData() {
    const { text, length } = host("readStdin");
    return data(text, length);
  },
});

const runLoop = object("NSRunLoop", {
  runUntilDate(limit) {
    host("sleep", Math.max(0, contentOf(limit, "NSDate").js - Date.now()) / 1000);
    for (const observer of runLoopObservers) observer();
  },
});

const bundleWithPath = (path) =>
  object("NSBundle", {
    get load() {
      ObjC.import(/(\w+)\.framework$/.exec(unwrap(path))?.[1] ?? notModelled("loading anything but a framework"));
      return true;
    },
  });

const standardUserDefaults = object("NSUserDefaults", {
  boolForKey: (key) =>
    unwrap(key) === "AppleInterfaceStyleSwitchesAutomatically"
      ? withDesktop(false, ({ autoAppearance }) => autoAppearance === true)
      : notModelled(`the preference ${unwrap(key)}`),
});

const symbols = {
  NSUTF8StringEncoding: UTF8,
  NSDate: object("NSDate", {
    dateWithTimeIntervalSinceNow: (seconds) => date(Date.now() + seconds * 1000),
    dateWithTimeIntervalSince1970: (seconds) => date(seconds * 1000),
  }),
  NSDateComponents: object("NSDateComponents", {
    alloc: object("NSDateComponents", {
      get init() {
        return dateComponents({});
      },
    }),
  }),
  NSTimeZone: object("NSTimeZone", { localTimeZone: zone, timeZoneWithName: (name) => timeZone(unwrap(name)) }),
  NSURL: object("NSURL", {
    URLWithString: (text) => (/\s/.test(unwrap(text)) ? nil : url(unwrap(text))),
    fileURLWithPath: (path) => fileUrl(unwrap(path)),
  }),
  NSMutableArray: object("NSMutableArray", {
    get array() {
      return mutableArray();
    },
  }),
  NSData: object("NSData", {
    alloc: object("NSData", { initWithBase64EncodedStringOptions: (text) => data(base64.decode(unwrap(text))) }),
  }),
  NSFileManager: object("NSFileManager", {
    defaultManager: object("NSFileManager", { trashItemAtURLResultingItemURLError }),
  }),
  NSBundle: object("NSBundle", { bundleWithPath }),
  NSUserDefaults: object("NSUserDefaults", { standardUserDefaults }),
  NSNumber: object("NSNumber", { numberWithInt: number }),
  NSRunLoop: object("NSRunLoop", { currentRunLoop: runLoop }),
  NSFileHandle: object("NSFileHandle", {
    fileHandleWithStandardInput: input,
    fileHandleWithStandardOutput: output("writeStdout"),
    fileHandleWithStandardError: output("writeStderr"),
  }),
  NSString: object("NSString", {
    alloc: object("NSString", {
      initWithDataEncoding(bytes, encoding) {
        requireUtf8(encoding);
        return wrapAny(contentOf(bytes, "NSData").text);
      },
    }),
    stringWithContentsOfFileEncodingError(path, encoding) {
      requireUtf8(encoding);
      return wrapAny(host("readFile", unwrap(path)));
    },
  }),
  NSAppleEventDescriptor: object("NSAppleEventDescriptor", {
    descriptorWithBundleIdentifier: (id) =>
      object("NSAppleEventDescriptor", { aeDesc: object("AEDesc", {}, { bundleId: unwrap(id) }) }),
  }),
};

module.exports = { symbols, data, wrap, runLoopObservers, url, dateComponents, timeZone };
