// Where the messages are: one list, seen through the mailboxes, and mirrored in Mail's files.
const { host } = require("../../js/host.js");
const { AppObject } = require("../../js/model/objects.js");
const { person, sourceOf } = require("./mime.js");

const CROWD_WITH_FILES = 3000;
const NAMES = "Ada Bruno Chloé Dmitri Elif Farid Grace Hiro Imani Jonas Kavya".split(" ");
const TOPICS = "Agenda Renewal Photos Minutes Tickets Question Update Offer Schedule Report Welcome".split(" ");

const isMailbox = (object) => object?.class.name === "mailbox";
const pathOf = (box) => (isMailbox(box.parent) ? `${pathOf(box.parent)}/` : "") + box.data.name;
const ownerOf = (box) => (isMailbox(box) ? ownerOf(box.parent) : box);
const accountIdOf = (box) => ownerOf(box).data.id ?? null;

/** With the nested ones, outermost first. */
function mailboxesIn(owner) {
  const own = owner.stored(owner.app.dictionary.classes.get("mailbox"));
  return [...own, ...own.flatMap(mailboxesIn)];
}

const allMailboxes = (root) => [...root.elements("accounts"), root].flatMap(mailboxesIn);

let crowd = [];

/** Older mail for the first account's inbox, newest first. It is made again in each process. */
function crowdOf({ data }) {
  if (crowd.length === (data.$crowd ?? 0)) return crowd;
  const start = Date.parse(data.$messages.at(-1)["date received"].$date);
  const $to = data.accounts[0]["email addresses"];
  crowd = Array.from({ length: data.$crowd }, (_, n) => ({
    id: (data.$older ?? 0) + data.$crowd - n,
    "message id": `crowd-${n}@example.com`,
    "date received": { $date: new Date(start - (n + 1) * 1_500_000).toISOString() },
    "read status": n % 9 > 0,
    sender: `${NAMES[(n % 4999) % 11]} Writer${n % 4999} <writer${n % 4999}@example.org>`,
    subject: `${n % 3 ? "" : "Re: "}${TOPICS[(n >> 1) % 11]} for project ${n >> 1}`,
    $text: `This is note number ${n}.`,
    $account: data.accounts[0].id,
    $mailbox: "INBOX",
    $thread: 1000 + (n >> 1),
    $noFile: n >= CROWD_WITH_FILES,
    $to,
  }));
  return crowd;
}

let crowdObjects;

function messagesIn(box) {
  const { app, data } = box;
  if (data.$unites) return box.elements("mailboxes").flatMap(messagesIn);
  const [account, path, list] = [accountIdOf(box), pathOf(box), app.root.data.$messages];
  const place = { parent: box, plural: "messages", list };
  const wrap = (message) => new AppObject(app, app.dictionary.classes.get("message"), message, place);
  let found = list
    .filter((each) => each.$account === account && [each.$mailbox, each.$left, ...(each.$labels ?? [])].includes(path))
    .sort((a, b) => b["date received"].$date.localeCompare(a["date received"].$date))
    .map(wrap);
  if (app.root.data.$crowd && path === "INBOX" && account === app.root.data.accounts[0].id) {
    crowdObjects ??= crowdOf(app.root).map(wrap);
    found = found.concat(crowdObjects);
  }
  app.mailboxSize = found.length;
  return data.$oldestFirst ? found.reverse() : found;
}

function nextId({ data }) {
  data.$lastId = (data.$lastId ?? (data.$older ?? 0) + 200_000) + 1;
  return data.$lastId;
}

/** Mail's URLs and folders have their accents apart from the letters. */
const decomposed = (path) => path.normalize("NFD");
const encoded = (path) => decomposed(path).split("/").map(encodeURIComponent).join("/");

/** Writes the index and the message files. They are first made when Mail first gets an event. */
function mirror(root, { changed }) {
  const state = host("mailStoreState");
  if (state === "forbidden" || (state === "made" && !changed)) return;
  const schemes = new Map(root.data.accounts.map(({ id, $scheme }) => [id, $scheme]));
  const url = (account, path) => `${schemes.get(account) ?? "local"}://${account ?? "LOCAL"}/${encoded(path)}`;
  const urls = new Map();
  const urlOnce = (account, path) =>
    urls.get(account + path) ?? urls.set(account + path, url(account, path)).get(account + path);
  const row = (message) => ({
    id: message.id,
    header: message["message id"],
    mailbox: urlOnce(message.$account, message.$mailbox),
    labels: message.$labels?.map((label) => url(message.$account, label)),
    folder: message.$noFile ? undefined : [message.$account ?? "LOCAL", decomposed(message.$mailbox)],
    source: message.$noFile ? undefined : sourceOf(message, true),
    files: message.$files,
    sender: message.sender,
    to: message.$to,
    cc: message.$cc,
    subject: message.subject,
    date: message["date received"].$date,
    read: message["read status"],
    flagged: message["flagged status"],
    thread: message.$thread ?? message.id,
  });
  host("writeMailStore", {
    mailboxes: allMailboxes(root).map((box) => url(accountIdOf(box), pathOf(box))),
    messages: (state === "made" ? [] : crowdOf(root)).concat(root.data.$messages).map(row),
    older: root.data.$older ?? 0,
    kept: (root.data.$older ?? 0) + (root.data.$crowd ?? 0),
  });
}

const recipientsOf = (list) => (list ?? []).map(person);

module.exports = {
  accountIdOf,
  allMailboxes,
  isMailbox,
  mailboxesIn,
  messagesIn,
  mirror,
  nextId,
  ownerOf,
  pathOf,
  recipientsOf,
};
