// Outgoing messages. A scripted body is wrapped as a quotation, and takes the place of Mail's own.
const { refuse } = require("../../js/errors.js");
const { host } = require("../../js/host.js");
const { STANDARD_COMMANDS } = require("../../js/model/standard.js");
const { person, sourceOf } = require("./mime.js");
const { accountIdOf, allMailboxes, mirror, nextId, pathOf, recipientsOf } = require("./post.js");

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", "<br>");
const quoted = (text) => text.replace(/^/gm, "> ");

function open(root, properties, data) {
  const composer = STANDARD_COMMANDS.make({ root, parameters: { new: "outgoing message" } });
  Object.assign(composer.data, { sender: root.data["primary email"], ...properties, ...data });
  return composer;
}

function answer(kind, prefix) {
  return ({ root, direct: { data: original }, parameters }) => {
    const to = kind === "reply" ? recipientsOf([original.$replyTo ?? original.sender]) : [];
    const cc = parameters["reply to all"] ? recipientsOf(original.$cc) : [];
    const subject = original.subject.startsWith(prefix) ? original.subject : prefix + original.subject;
    const visible = parameters["opening window"] ?? false;
    return open(
      root,
      { subject, visible, "to recipients": to, "cc recipients": cc },
      { $kind: kind, $original: original },
    );
  };
}

function write({ app, data }, text) {
  if (app.root.data.$dropsText || (data.$kind && data.visible)) return;
  data.$written = (data.$written ?? "") + text;
}

function bodyOf({ $written, $html, $pasted, $original, $kind }) {
  if ($pasted)
    return { $text: "", $html: `${$pasted}<blockquote type="cite">${escaped($original.$text)}</blockquote>` };
  if ($written !== undefined)
    return { $text: quoted($written), $html: `<blockquote type="cite">${escaped($written)}</blockquote>` };
  if ($html) return { $html, $text: "" };
  if ($kind === "reply") return { $text: quoted($original.$text) };
  return { $text: $original?.$text, $html: $original?.$html, $files: $original?.$files };
}

function signed(body, signature) {
  if (!signature) return body;
  const $html = body.$html && `${body.$html}<div>${escaped(signature)}</div>`;
  return { ...body, $text: `${body.$text}\n${signature}`, $html };
}

function asMessage({ app, data }) {
  const addresses = (kind) => (data[`${kind} recipients`] ?? []).map(({ address }) => address);
  const attached = data.content.attachments.map(({ "file name": { $file } }) => ({
    name: $file.split("/").at(-1),
    type: "application/octet-stream",
    text: host("readFile", $file) ?? "",
  }));
  const usual = data.$kind === "redirect" ? null : app.root.data.$defaultSignature;
  const body = signed(bodyOf(data), data.$signature ?? usual);
  const id = nextId(app.root);
  // Attachments load in the background, so the first saves can lack them.
  data.$saves = (data.$saves ?? 0) + 1;
  if (data.$saves <= app.root.data.$savesWithoutFiles) attached.length = 0;
  const hidden = app.root.data.$addsBcc ? [app.root.data.$addsBcc] : [];
  return {
    ...body,
    id,
    "message id": `draft-${id}@example.com`,
    "date received": { $date: new Date().toISOString() },
    "read status": true,
    subject: data.subject ?? "",
    sender: data.sender,
    $to: addresses("to"),
    $cc: addresses("cc"),
    $bcc: [...addresses("bcc"), ...hidden],
    $files: [...(body.$files ?? []), ...(app.root.data.$dropsFiles ? [] : attached)],
    $inReplyTo: data.$kind === "reply" ? data.$original["message id"] : undefined,
    $composer: data.$firstId,
  };
}

/** Puts the composer's message in its account's mailbox of that role, in place of any earlier draft. */
function file(composer, role) {
  const { root } = composer.app;
  const { address } = person(composer.data.sender);
  const account = root.data.accounts.find((each) => each["email addresses"].includes(address)) ?? refuse(-10000);
  const box = allMailboxes(root).find((each) => each.data.$role === role && accountIdOf(each) === account.id);
  composer.data.$firstId ??= composer.data.id;
  const message = asMessage(composer);
  root.data.$messages = root.data.$messages.filter((each) => each.$composer !== composer.data.$firstId);
  if (box) root.data.$messages.unshift({ ...message, $account: account.id, $mailbox: pathOf(box) });
  if (root.data.$renumbersComposers) composer.data.id += 1000;
  mirror(root, { changed: true });
  return message;
}

const commands = {
  reply: answer("reply", "Re: "),
  forward: answer("forward", "Fwd: "),
  redirect: answer("redirect", ""),
  make(call) {
    const { new: kind, at, "with data": text } = call.parameters;
    return kind === "paragraph" ? write(at.object.parent, text) : STANDARD_COMMANDS.make(call);
  },
  close({ direct, parameters }) {
    if (parameters.saving === "yes") file(direct, "drafts");
    direct.remove();
  },
  send({ root, direct }) {
    if (root.data.$offline) return false;
    const message = file(direct, "sent");
    root.data.$sent.push({ to: message.$to, cc: message.$cc, bcc: message.$bcc, source: sourceOf(message) });
    direct.remove();
    return root.data.$sendTimesOut ? refuse(-1712) : true;
  },
};

const outgoingMessage = {
  defaults: () => ({ visible: false, content: { attachments: [] } }),
  set: {
    content(composer, text) {
      if (composer.data.$kind) refuse(-1700);
      composer.data.$written = undefined;
      write(composer, text);
    },
    "message signature"({ app, data }, signature) {
      if (!app.root.data.$keepsSignature) data.$signature = signature?.data.content ?? "";
    },
    "html content"({ app, data }, html) {
      if (!app.root.data.$ignoresHtml && !app.root.data.$dropsText && !data.$kind) data.$html = html;
    },
  },
};

module.exports = { commands, file, outgoingMessage };
