// An app that no server has code for, with one of each fault that real apps are known for.
const { refuse } = require("../../js/errors.js");
const { host } = require("../../js/host.js");

const LOAN_MS = 14 * 24 * 60 * 60 * 1000;

const one = (direct) => (Array.isArray(direct) ? refuse(-1700) : direct);
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

const EXPORTS = {
  CSV: (books) => ["name,author", ...books.map(({ name, author }) => `${quoted(name)},${quoted(author)}`)],
  "plain text": (books) => books.map(({ name, author }) => `${name} by ${author}`),
};

const book = {
  defaults: () => ({
    name: "Untitled",
    author: "",
    "page count": 0,
    rating: 0,
    finished: false,
    format: "paperback",
    tags: [],
    ISBN: "",
    "web URL": "",
    blurb: "",
    locked: false,
  }),
  get: {
    blurb: ({ data }, { bulk }) => (bulk ? refuse(-1728) : data.blurb),
    barcode: () => refuse(-10000),
  },
  ignores: ({ data }) => data.locked,
  failsWhenEmpty: true,
};

const commands = {
  lend({ direct, parameters }) {
    const usual = new Date(Math.floor((Date.now() + LOAN_MS) / 1000) * 1000);
    one(direct).data["due date"] = parameters.until ?? { $date: usual.toISOString() };
    direct.data.borrower = parameters.to;
    return direct;
  },

  export({ direct, parameters }) {
    const lines = EXPORTS[parameters.as ?? "CSV"](one(direct).data.books);
    if (!host("writeFile", [parameters.to.$file, lines.map((line) => `${line}\n`).join("")])) refuse(-10000);
  },

  stamp({ direct, parameters }) {
    if (!host("writeFile", [direct?.$file ?? parameters.path ?? parameters.output, "Library Card\n"])) refuse(-10000);
  },

  search({ root, parameters }) {
    const wanted = parameters.for.toLowerCase();
    const books = root.elements("shelves").flatMap((shelf) => shelf.elements("books"));
    return books.filter(({ data }) => `${data.name}\n${data.author}`.toLowerCase().includes(wanted));
  },

  "do script": ({ direct }) => direct,
};

module.exports = {
  cost: { event: 10, item: 0.15, test: 1 },
  classes: {
    book,
    shelf: { defaults: () => ({ name: "Untitled", books: [] }), newId: (serial) => `S${serial}` },
    note: { defaults: () => ({ name: "Untitled", text: "" }) },
  },
  commands,
  readOnlyCommands: ["search"],
};
