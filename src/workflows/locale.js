// QuickJS has no Intl, and its locale methods ignore their arguments. Here each is either right or an error.
() => {
  const isUnnamed = (locale) => locale === undefined || locale === "default" || locale?.length === 0;
  const givenKeys = (options) => Object.keys(options ?? {}).filter((key) => options[key] !== undefined);

  function refuse(method, locale, option, advice) {
    const what = option ? `has no ${option} option` : `does not know the locale ${JSON.stringify(locale)}`;
    throw new TypeError(`${method} ${what}, as there is no Intl. ${advice}`);
  }

  // With no locale, a date is written in the one order that every reader and every action takes the same way.
  function formatDate(method, date, locale, options) {
    const advice = "Leave it out, or use getDay(), getMonth() and the like.";
    const isAmerican = locale === "en-US" || locale === "en";
    if (!isAmerican && !isUnnamed(locale)) refuse(method, locale, undefined, advice);
    const keys = givenKeys(options);
    const isClock = method === "toLocaleTimeString" && keys.includes("hour") && keys.includes("minute");
    const unknown = keys.find((key) => !(isClock && ["hour", "minute", "second", "hour12"].includes(key)));
    if (unknown) refuse(method, locale, unknown, advice);
    if (Number.isNaN(date.getTime())) return "Invalid Date";

    const two = (number) => String(number).padStart(2, "0");
    const [year, month, day, hours] = [date.getFullYear(), date.getMonth() + 1, date.getDate(), date.getHours()];
    const dayText = isAmerican ? `${month}/${day}/${year}` : `${year}-${two(month)}-${two(day)}`;
    const hasHalves = options?.hour12 ?? isAmerican;
    const hour = hasHalves ? hours % 12 || 12 : hours;
    const parts = [hasHalves && options?.hour !== "2-digit" ? hour : two(hour), two(date.getMinutes())];
    if (!isClock || options.second) parts.push(two(date.getSeconds()));
    const timeText = parts.join(":") + (hasHalves ? (hours < 12 ? " AM" : " PM") : "");
    if (method === "toLocaleString") return `${dayText}, ${timeText}`;
    return method === "toLocaleDateString" ? dayText : timeText;
  }

  for (const method of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    Date.prototype[method] = function (locale, options) {
      return formatDate(method, this, locale, options);
    };
  }

  for (const type of [Number, BigInt]) {
    type.prototype.toLocaleString = function (locale, options) {
      const [option] = givenKeys(options);
      if (option || !isUnnamed(locale)) refuse("toLocaleString", locale, option, "Use toFixed(2) and the like.");
      return String(this);
    };
  }

  Array.prototype.toLocaleString = function (locale, options) {
    return this.map((item) => item?.toLocaleString(locale, options) ?? "").join(",");
  };

  for (const side of ["Lower", "Upper"]) {
    const [method, plain] = [`toLocale${side}Case`, `to${side}Case`];
    String.prototype[method] = function (locale) {
      if (/^(az|lt|tr)\b/i.test(locale)) refuse(method, locale, undefined, `Use ${plain}().`);
      return this[plain]();
    };
  }

  // The engine's own order is that of code points, which puts "Zebra" before "apple" and "Émile" after both.
  const LEVELS = { base: 1, accent: 2, variant: 3 };
  const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d" };
  const order = (one, other) => (one < other ? -1 : one > other ? 1 : 0);
  const isAscii = (text) => /^[ -~]*$/.test(text);
  const lowered = (text) => (isAscii(text) ? text : text.normalize("NFD")).toLowerCase();
  const letters = (lower) =>
    isAscii(lower) ? lower : lower.replace(/\p{M}/gu, "").replace(/[ßæœøłđ]/g, (letter) => PLAIN_LETTERS[letter]);
  const padNumbers = (text) => text.replace(/\d+/g, (digits) => digits.padStart(30, "0"));

  String.prototype.localeCompare = function (that, locale, options) {
    const advice = "Leave it out.";
    if (!isUnnamed(locale) && !/^en\b/.test(locale)) refuse("localeCompare", locale, undefined, advice);
    const levels = LEVELS[options?.sensitivity ?? "variant"];
    const unknown =
      options && givenKeys(options).find((key) => key !== "numeric" && !(key === "sensitivity" && levels));
    if (unknown) refuse("localeCompare", locale, unknown, advice);
    const text = options?.numeric ? (given) => padNumbers(String(given)) : String;
    const [one, other] = [text(this), text(that)];
    const [lowerOne, lowerOther] = [lowered(one), lowered(other)];
    return (
      order(letters(lowerOne), letters(lowerOther)) ||
      (levels > 1 && order(lowerOne, lowerOther)) ||
      (levels > 2 && order(other.normalize("NFD"), one.normalize("NFD"))) ||
      0
    );
  };
};
