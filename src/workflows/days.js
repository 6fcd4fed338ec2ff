// Results give a whole day as "2027-01-15". JavaScript reads that as midnight in UTC, which in America is the evening
// before. Here such a Date keeps that instant, but stays its day when it is read, written out or passed to a call.
() => {
  const Instant = Date;
  const base = Instant.prototype;
  const DAY_MS = 86400000;
  const day = Object.create(base);
  const isDay = (date) => Object.prototype.isPrototypeOf.call(day, date) && date.getTime() % DAY_MS === 0;
  const localMidnight = (date) => new Instant(date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate());

  function override(name, onDay) {
    const value = function (...given) {
      return isDay(this) ? onDay(this, given) : base[name].apply(this, given);
    };
    Object.defineProperty(day, name, { value, writable: true, configurable: true });
  }

  const READERS = `getFullYear getMonth getDate getDay getHours getMinutes toString toDateString toTimeString
    toLocaleString toLocaleDateString toLocaleTimeString`;
  for (const name of READERS.split(/\s+/)) override(name, (date, given) => localMidnight(date)[name](...given));
  for (const part of ["FullYear", "Month", "Date"]) {
    override(`set${part}`, (date, given) => date[`setUTC${part}`](...given));
  }
  // With a time of day, it is an ordinary Date on that day.
  for (const name of ["setHours", "setMinutes", "setSeconds", "setMilliseconds"]) {
    override(name, (date, given) => {
      date.setTime(localMidnight(date).getTime());
      return Object.setPrototypeOf(date, base)[name](...given);
    });
  }
  override("toJSON", (date) => date.toISOString().split("T")[0]);

  // The engine would put a date with no year in 2001, and read 3/4/2027 as Americans do.
  const parse = Instant.parse;
  function checked(text) {
    const [, first, second] = /^\s*(\d\d?)[/.-](\d\d?)\b/.exec(text) ?? [];
    const hasTwoOrders = first <= 12 && second <= 12 && Number(first) !== Number(second);
    if (Number.isNaN(parse(text)) || (/\d{4}/.test(text) && !hasTwoOrders)) return text;
    throw new RangeError(`"${text}" could be several dates. Write 2027-01-15, or give the text to the action.`);
  }
  Instant.parse = (text) => parse(checked(String(text)));

  globalThis.Date = new Proxy(Instant, {
    construct(_, given, target) {
      const date = Reflect.construct(Instant, given, target);
      const [from] = given;
      if (given.length === 1 && typeof from === "string") checked(from);
      const isText = typeof from === "string" && /^\d{4}-\d\d-\d\d$/.test(from);
      if (given.length !== 1 || target !== globalThis.Date || !(isText || isDay(from))) return date;
      // The engine would make 30 February a day in March.
      if (isText && date.getUTCDate() !== Number(from.slice(8))) date.setTime(Number.NaN);
      return Object.setPrototypeOf(date, day);
    },
  });
};
