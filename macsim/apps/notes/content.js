const { daysAgo, idOf, saveToStore } = require("./records.js");

const ICLOUD = idOf("ICAccount", 1);
const MAIL = idOf("IMAPAccount", 1);
const WORDS = "budget garden invoice travel piano meeting recipe roof school harbour report letter".split(" ");

const folderId = (key) => idOf(key === 9 ? "IMAPFolder" : "ICFolder", key);
const reference = (plural, id) => ({
  $ref: [
    ["elements", plural],
    ["id", id],
  ],
});
const folder = (key, name, more) => ({ id: folderId(key), name, shared: false, $account: ICLOUD, $type: 0, ...more });
const lines = (...texts) => texts.map((text) => `<div>${text || "<br>"}</div>\n`).join("");
const list = (...items) => `<ul>\n${items.map((item) => `<li>${item}</li>\n`).join("")}</ul>\n`;

function note(key, inFolder, title, html, more) {
  return {
    id: idOf(inFolder === 9 ? "IMAPNote" : "ICNote", key),
    name: title,
    body: lines(`<b><h1>${title}</h1></b>`) + html,
    shared: false,
    "password protected": false,
    "creation date": daysAgo(key),
    "modification date": daysAgo(key - 100),
    $folder: folderId(inFolder),
    ...more,
  };
}

const folders = () => [
  folder(2, "Notes"),
  folder(3, "Recently Deleted", { $type: 1 }),
  folder(4, "Work"),
  folder(5, "Clients", { $parent: folderId(4) }),
  folder(6, "Recipes"),
  folder(7, "Family", { shared: true }),
  folder(8, "Tagged", { $type: 2 }),
  folder(9, "Notes", { $account: MAIL }),
];

const samples = () => [
  note(100, 2, "Ideas", lines("A shed for the <b>garden</b>", "Learn piano", "", "R&ampD day")),
  note(101, 2, "Groceries", list("Milk", "Eggs"), { $checklist: true, $ticked: ["Milk"] }),
  note(102, 6, "Crème brûlée", lines("Serves four.") + list("Cream", "Eggs", "Sugar")),
  note(103, 2, "Whiteboard", lines("From Monday", '<img src="data:image/png;base64,iVBORw0KGgo=">'), {
    attachments: [{ name: "board.png" }],
  }),
  note(104, 2, "Passwords", lines("The safe is 4711"), { "password protected": true, $open: true }),
  note(105, 7, "Holiday plan", lines("Lisbon in May"), { shared: true }),
  note(106, 4, "Meeting", lines("The budget is agreed.")),
  note(107, 5, "Meeting", lines("Acme wants a new roof."), { $also: folderId(8), $highlights: true }),
  note(108, 3, "Old ideas", lines("A pond for the garden")),
  note(109, 9, "Parking", lines("Level 3, bay 12")),
];

function filler(index) {
  const words = Array.from({ length: 40 }, (_, at) => WORDS[(index + at * (1 + (index % 5))) % WORDS.length]);
  return note(110 + index, [2, 4, 5, 6][index % 4], `Entry ${index}`, lines(words.join(" ")));
}

module.exports = ({ large }) => {
  const notes = samples();
  notes.push(...Array.from({ length: large ? large * 1000 - notes.length : 0 }, (_, index) => filler(index)));
  saveToStore([...folders(), ...notes]);
  return {
    accounts: [
      { id: ICLOUD, name: "iCloud", "default folder": reference("folders", folderId(2)) },
      { id: MAIL, name: "Fastmail", "default folder": reference("folders", folderId(9)) },
    ],
    folders: folders(),
    notes,
    "default account": reference("accounts", ICLOUD),
    selection: [reference("notes", notes[0].id)],
  };
};
