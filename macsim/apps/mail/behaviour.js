// Mail: nested mailboxes under their leaf names, Gmail's labels, and ids that change with a move,
// unless it only changes labels.
const { refuse } = require("../../js/errors.js");
const { host, notModelled } = require("../../js/host.js");
const { AppObject } = require("../../js/model/objects.js");
const composer = require("./composer.js");
const { sourceOf } = require("./mime.js");
const post = require("./post.js");

const UNIFIED = {
  inbox: "inbox",
  "sent mailbox": "sent",
  "drafts mailbox": "drafts",
  "trash mailbox": "trash",
  "junk mailbox": "junk",
};
const ALL_MAIL = "[Gmail]/All Mail";
const UNSET = { "flagged status": false, "flag index": -1, "junk mail status": false, "background color": "none" };

const table = (keys, make) => Object.fromEntries(keys.map((key) => [key, make(key)]));

function views(parent, name, list) {
  const kind = parent.app.dictionary.classes.get(name);
  return list.map((data) => new AppObject(parent.app, kind, data, { parent, plural: kind.plural, list }));
}

function change({ app, data }, fields) {
  if (!app.root.data.$messages.includes(data)) notModelled("changing one of the large mailbox's older messages");
  Object.assign(data, fields);
  post.mirror(app.root, { changed: true });
}

const commands = {
  ...composer.commands,
  "check for new mail"({ root, parameters }) {
    root.data.$checked = parameters.for?.data.name ?? "all";
  },
  delete({ direct }) {
    if (!direct.class.name.endsWith("recipient")) notModelled("deleting anything but a recipient");
    direct.remove();
  },
  // Gmail takes a copy for one more label on the same message.
  duplicate({ direct, parameters }) {
    const box = parameters.to.object;
    if (!box.data.$label || direct.data.$mailbox !== ALL_MAIL) notModelled("copying anywhere but to a Gmail label");
    if (box.data.$takesNoCopies) return;
    change(direct, { $labels: [...new Set([...direct.data.$labels, post.pathOf(box)])] });
  },
  move({ root, direct, parameters }) {
    const box = parameters.to.object;
    if (direct.data.$stuck) return;
    const [$account, path] = [post.accountIdOf(box), post.pathOf(box)];
    const [$mailbox, added] = box.data.$label ? [ALL_MAIL, [path]] : [path, []];
    const from = post.pathOf(direct.parent);
    if ($mailbox === ALL_MAIL && direct.data.$mailbox === ALL_MAIL && $account === direct.data.$account) {
      const kept = direct.data.$labels.filter((label) => label !== from && label !== path);
      change(direct, { $labels: [...kept, ...added], $left: root.data.$findsWhatLeft ? from : undefined });
    } else {
      change(direct, { id: post.nextId(root), $account, $mailbox, $labels: added, $left: undefined });
    }
    // A mailbox that another device made can arrive at any time.
    if (root.data.$arrivingMailbox) root.data.accounts[0].mailboxes.unshift({ name: root.data.$arrivingMailbox });
  },
  save({ direct, parameters }) {
    if (direct.class.name === "outgoing message") return void composer.file(direct, "drafts");
    if (direct.data.unfetchable || !host("writeFile", [parameters.in.$file, direct.data.text])) refuse(-10000);
  },
};

const classes = {
  application: {
    get: table(Object.keys(UNIFIED), (name) => () => ({ name: `All ${name}`, $unites: UNIFIED[name] })),
    elements: {
      accounts(root) {
        const accounts = root.stored(root.app.dictionary.classes.get("account"));
        if (!root.isMirrored && root.data.$messages) {
          root.isMirrored = true;
          post.mirror(root, { changed: false });
        }
        return accounts;
      },
      mailboxes: post.mailboxesIn,
    },
  },
  account: { elements: { mailboxes: post.mailboxesIn } },
  mailbox: {
    missedByName: ({ data }) => data.$missedByName,
    get: {
      account: (box) => (post.accountIdOf(box) ? post.ownerOf(box) : null),
      container: ({ parent }) => (post.isMailbox(parent) ? parent : null),
      "unread count": (box) => post.messagesIn(box).filter(({ data }) => !data["read status"]).length,
    },
    elements: {
      messages: post.messagesIn,
      mailboxes: (box) =>
        box.data.$unites
          ? post.allMailboxes(box.app.root).filter(({ data }) => data.$role === box.data.$unites)
          : box.stored(box.class),
    },
  },
  message: {
    failsWhenEmpty: true,
    ignores: ({ data }) => data.$stuck,
    get: {
      ...table(Object.keys(UNSET), (name) => (message) => message.data[name] ?? UNSET[name]),
      mailbox: ({ app, data, parent }) =>
        app.root.data.$findsWhatLeft
          ? post.mailboxesIn(post.ownerOf(parent)).find((box) => post.pathOf(box) === data.$mailbox)
          : parent,
      source: ({ data }) => sourceOf(data, data.$notDownloaded),
    },
    set: {
      ...table(
        ["read status", ...Object.keys(UNSET)],
        (name) => (message, value) => change(message, { [name]: value }),
      ),
      "flagged status": (message, on) => change(message, { "flagged status": on, "flag index": on ? 0 : -1 }),
      "flag index": (message, index) => change(message, { "flagged status": index >= 0, "flag index": index }),
    },
    elements: {
      "to recipients": (message) => views(message, "to recipient", post.recipientsOf(message.data.$to)),
      "cc recipients": (message) => views(message, "cc recipient", post.recipientsOf(message.data.$cc)),
      "mail attachments": (message) => views(message, "mail attachment", message.data.$files ?? []),
    },
  },
  "outgoing message": composer.outgoingMessage,
};

// In a mailbox of 29,617, a column took 130 ms and 42 ms a message, one message 100 ms, and a filter
// 74 s. Fifty messages of a small one took 0.6 s for all their columns.
function cost({ kind, target, items, tested, app }) {
  if (!target?.some(([, key]) => key === "messages")) return 20 + items;
  const weight = Math.min(1, (app.mailboxSize ?? 0) / 29_617);
  if (kind === "count") return 20 + 275 * weight;
  return 20 + (items ? 110 : 80) * weight + items * (1.5 + 40.5 * weight) + tested * 2.5;
}

module.exports = { cost, classes, commands };
