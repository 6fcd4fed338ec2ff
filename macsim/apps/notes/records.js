// Notes' ids, its way with HTML, and its database.
const { host } = require("../../js/host.js");

const SECONDS_TO_2001 = 978_307_200;
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

const idOf = (entity, key) => `x-coredata://5E1F0C3A-0000-4000-A000-000000000001/${entity}/p${key}`;
const daysAgo = (days) => ({ $date: new Date(Date.now() - days * 86_400_000).toISOString() });

function plaintextOf(body) {
  return body
    .replace(/<object>.*?<\/object>|<img[^>]*>/gs, "\ufffc")
    .replace(/>\n</g, "><")
    .replace(/(<br>|<\/h\d>|<\/h\d><\/b>)?<\/(div|li)>|<\/h\d>|<br>/g, "\n")
    .replace(/<[^>]*>/g, "")
    .replace(/&(amp|lt|gt|quot|nbsp)/g, (_, name) => ENTITIES[name]);
}

/** No HTML makes one of Notes' own headings. */
function boldLine(tag, text) {
  const size = { h1: 24, h2: 18 }[tag];
  return `<div><b>${size ? `<span style="font-size: ${size}px">${text}</span>` : text}</b></div>`;
}

/** Notes keeps its own form of what it is given, in which an entity has no semicolon. */
function rewritten(html) {
  return html
    .replace(
      /<(\/?)(strong|em|del|p)>/g,
      (_, end, tag) => `<${end}${{ strong: "b", em: "i", del: "strike", p: "div" }[tag]}>`,
    )
    .replace(/(<div>)?(<b>)?<(h\d)>(.*?)<\/\3>(<\/b>)?(<\/div>)?/g, (...parts) => boldLine(parts[3], parts[4]))
    .replace(/(<object>)?(<table.*?<\/table>)(<\/object>)?/gs, "<object>$2</object>")
    .replace(/(<[^>]*>)|(&(?:amp|lt|gt|quot|nbsp));/g, (_, tag, entity) => tag ?? entity)
    .replace(/<\/div>\n*/g, "</div>\n");
}

/** The text in runs of one style. Private-use characters carry the tags through `plaintextOf`. */
function runsOf({ body, $checklist, $ticked = [] }) {
  const marks = { "<li>": 1, "<strike>": 2, "<sup>": 3, "<sub>": 4, "</strike>": 5, "</sup>": 6, "</sub>": 6 };
  const tags = /<li>|<\/?(strike|sup|sub)>/g;
  const text = plaintextOf(body.replace(tags, (tag) => `<i>${String.fromCharCode(0xe000 + marks[tag])}<i>`));
  const style = { struck: false, height: 0 };
  const changes = { 2: { struck: true }, 3: { height: 1 }, 4: { height: -1 }, 5: { struck: false }, 6: { height: 0 } };
  const bare = (marked) => marked.replace(/[\ue001-\ue006]/g, "");
  return (text.match(/[^\n]*\n|[^\n]+/g) ?? []).flatMap((line) => {
    const list = line.includes("\ue001") ? ($checklist ? 103 : 100) : null;
    const ticked = $ticked.includes(bare(line).trim());
    return line.split(/(?=[\ue001-\ue006])/).map((part) => {
      Object.assign(style, changes[part.charCodeAt(0) - 0xe000]);
      return { text: bare(part), list, ticked, ...style };
    });
  });
}

function contentOf(note) {
  const { body, attachments = [], $quoted = false, $highlights = false, $link } = note;
  const cellsOf = (table) => plaintextOf(table.replace(/<\/?object>/g, "").replace(/<\/t[dh]>/g, "<br>"));
  return {
    runs: /<(li|strike|sup|sub)>/.test(body) ? runsOf(note) : [{ text: plaintextOf(body) }],
    quoted: $quoted,
    highlighted: $highlights,
    link: $link,
    tables: (body.match(/<object>.*?<\/object>/gs) ?? []).map(cellsOf),
    files: attachments.flatMap(({ name }) => name ?? []),
  };
}

function saveToStore(records) {
  const columns = (record) => [
    Number(record.id.split("/p").at(-1)),
    record.$type ?? null,
    record.$checklist ?? null,
    record.$highlights ?? null,
    record.body === undefined ? null : Date.parse(record["modification date"].$date) / 1000 - SECONDS_TO_2001,
    record.shared === true,
  ];
  const row = (record) => [columns(record), record.body === undefined ? null : contentOf(record)];
  host("saveToNoteStore", records.filter(({ id }) => id.includes("/IC")).map(row));
}

module.exports = { idOf, daysAgo, plaintextOf, rewritten, saveToStore };
