// Turns code as models write it into the body of an async function. Every line keeps its number. Each change is tried
// on the real parser first, so that text in a string or comment stays as it is.
(compiles) => {
  const FENCE = /^\s*```/;
  const MAX_TRIES = 300;

  function unfenced(code) {
    const lines = code.split("\n");
    // A Markdown fence parses as a tagged template, so code that starts with a fence is stripped even if it compiles.
    if (!lines.some((line) => FENCE.test(line)) || (!FENCE.test(code) && compiles(code))) return code;
    if (lines.length === 1) return code.replace(/^\s*```(js|javascript)?|```\s*$/g, "");
    const first = lines.findIndex((line) => FENCE.test(line));
    const found = lines.findLastIndex((line) => /```\s*$/.test(line));
    const last = found > first ? found : lines.length;
    const kept = (line, at) => (at > first && at <= last ? (at < last ? line : line.replace(/```\s*$/, "")) : "");
    return lines.map(kept).join("\n");
  }

  function unexported(code) {
    if (!code.includes("export ") || compiles(code)) return code;
    const isCode = (at) => compiles(code.slice(0, at));
    return code.replace(/^[ \t]*export (default )?/gm, (words, _, at) => (isCode(at) ? "" : words));
  }

  // In `const notes = await notes.search()`, the variable hides the app's actions, so such calls get `mac.` in front.
  function unshadowed(code, ids) {
    const awaited = code.matchAll(/\b(?:const|let|var)\s+(\w+|\{[^{}]*\}|\[[^[\]]*\])\s*=\s*\(?await\s/g);
    const hidden = new Set(Array.from(awaited).flatMap((found) => found[1].split(/\W+/)));
    if (hidden.size === 0) return code;
    return code.replace(
      /(?<![\w.$])(\w+)\.(\w+)(?=\(\s*[{)])|(?<=\bawait\s+)(\w+)\.(\w+)(?=\()/g,
      (whole, ...found) => {
        const [app, at] = [found[0] ?? found[2], found[4]];
        const id = whole.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
        if (!hidden.has(app) || !ids.includes(id)) return whole;
        const isText = compiles(`${code.slice(0, at)}@${code.slice(at)}`);
        return isText ? whole : `mac.${whole}`;
      },
    );
  }

  function callingMain(code) {
    const name = /^(?:async\s+function|function|const)\s+(main|run|workflow)\b/m.exec(code)?.[1];
    const isUnused = name && code.split(/[^\w.]+/).filter((word) => word === name).length === 1;
    return isUnused ? `${code}\n;return typeof ${name} === "function" ? ${name}(input) : undefined` : undefined;
  }

  function asExpression(statement) {
    const end = statement.lastIndexOf(";");
    const isFinal = end >= 0 && /^(?:\s|\/\/.*(?:\n|$)|\/\*(?:(?!\*\/).)*\*\/)*$/.test(statement.slice(end + 1));
    const forms = isFinal ? [statement, statement.slice(0, end)] : [statement];
    return forms.map((form) => `;return (${form}\n)`).find(compiles);
  }

  function returningLast(code) {
    const starts = [0, ...Array.from(code.matchAll(/[\n;}]/g), (found) => found.index + 1)];
    for (const start of starts.slice(-MAX_TRIES).reverse()) {
      const [before, last] = [code.slice(0, start), code.slice(start)];
      if (!/\S/.test(last)) continue;
      const returned = asExpression(last);
      if (!returned || !compiles(before)) continue;
      const words = last.replace(/^(?:\s|\/\/.*|\/\*(?:(?!\*\/)[\s\S])*\*\/)*/, "");
      if (/^(async\s+)?(function[\s*]+\w|class\s)/.test(words)) break;
      const goesOn = /^[([`+/-]/.test(words) && compiles(`${before}\n.x`);
      if (!goesOn && compiles(before + returned)) return before + returned;
    }
    return code;
  }

  return (written, ids) => {
    const code = unshadowed(unexported(unfenced(written.replace(/^#!.*/, ""))), ids);
    return callingMain(code) ?? returningLast(code);
  };
};
