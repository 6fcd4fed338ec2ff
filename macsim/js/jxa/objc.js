// The Objective-C bridge: `$`, `ObjC`, and the objects that `frameworks/` builds its classes from.
const { hasDoubt, host, notModelled } = require("../host.js");

const contents = new WeakMap();
const slots = new WeakMap();
const symbols = new Map();
const bindable = new Map();

/**
 * An Objective-C object or class. A method without arguments is a getter among `members`, since it
 * runs on access. `content` is what `contentOf` gives back, and `content.js` what it unwraps to.
 */
function object(className, members, content = {}) {
  const proxy = new Proxy(() => {}, {
    apply: () => notModelled(`calling ${className} as a function`),
    get(_, key) {
      if (Object.hasOwn(members, key)) {
        const member = members[key];
        const isMethod = typeof member === "function" && !contents.has(member) && !member.fillsArguments;
        if (isMethod) return (...given) => member.apply(members, given.map(held));
        return member === nil && className.startsWith("EK") && hasDoubt("unset_is_undefined") ? undefined : member;
      }
      if (key === "isNil") return () => proxy === nil;
      if (key === "js") return unwrap(proxy);
      if (key === "toString" || key === Symbol.toPrimitive) return () => `[id ${className}]`;
      if (typeof key === "symbol" || key === "then" || key === "toJSON") return undefined;
      return notModelled(`${className}.${key}`);
    },
    set(_, key, value) {
      if (!Object.getOwnPropertyDescriptor(members, key)?.set) notModelled(`setting ${className}.${key}`);
      members[key] = held(value);
      return true;
    },
  });
  contents.set(proxy, { className, ...content });
  return proxy;
}

// Like any other object, it is truthy.
const nil = object("nil", {}, { js: undefined });

/** What `$()` gives: nil, until a method that takes a pointer to an object fills it. */
function emptySlot() {
  const slot = new Proxy(() => {}, { get: (_, key) => held(slot)[key] });
  slots.set(slot, nil);
  return slot;
}

const held = (value) => slots.get(value) ?? value;
const fill = (slot, value) => slots.has(slot) && slots.set(slot, value);

/** An `NSInteger` reaches a script as a string. */
const integer = (number) => String(number);

function contentOf(value, className) {
  const content = contents.get(held(value));
  return content?.className === className ? content : notModelled(`something else where ${className} belongs`);
}

function unwrap(value) {
  const content = contents.get(held(value));
  return content && "js" in content ? content.js : value;
}

function deepUnwrap(value) {
  const unwrapped = unwrap(value);
  return Array.isArray(unwrapped) ? unwrapped.map(deepUnwrap) : unwrapped;
}

function wrap(value) {
  if (value === undefined || value === null) return nil;
  return contents.has(held(value)) ? held(value) : require("../frameworks/Foundation.js").wrap(value);
}

function importFramework(name) {
  const file = `frameworks/${name}.js`;
  if (!host("hasSource", `js/${file}`)) notModelled(`ObjC.import("${name}")`);
  const framework = require(`../${file}`);
  for (const entry of Object.entries(framework.symbols ?? {})) symbols.set(...entry);
  for (const entry of Object.entries(framework.bindable ?? {})) bindable.set(...entry);
}

function bindFunction(name, [, parameters]) {
  const bound = bindable.get(name) ?? notModelled(`binding ${name}, or its framework is not imported`);
  if (parameters.length !== bound.length) notModelled(`${name} with ${parameters.length} parameters`);
  symbols.set(name, bound);
}

function bridge(...given) {
  if (given.length === 0) return emptySlot();
  const [value] = given;
  const drops = Array.isArray(value) && hasDoubt("bridged_arrays_drop_objects");
  return wrap(drops ? value.filter((item) => !contents.has(item)) : value);
}

const $ = new Proxy(bridge, {
  get(_, key) {
    if (typeof key === "symbol") return undefined;
    if (!symbols.has(key)) importFramework("Foundation");
    return symbols.get(key) ?? notModelled(`$.${key}, or its framework is not imported`);
  },
});

const ObjC = object("ObjC", { import: importFramework, bindFunction, wrap, unwrap, deepUnwrap });

module.exports = { $, ObjC, object, nil, integer, contentOf, fill, wrap, unwrap };
