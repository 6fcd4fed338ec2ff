// A message's source, as Mail gives it and as it keeps it on disk.
const { encode: base64 } = require("../../js/model/base64.js");

const word = (text) => (/^[ !#-~]*$/.test(text) ? text : `=?utf-8?B?${base64(text)}?=`);

function person(text) {
  const [, name = "", address = text] = /^(.*) <(.*)>$/.exec(text) ?? [];
  return { name, address };
}

const people = (list) =>
  list
    ?.map(person)
    .map(({ name, address }) => (name ? `${word(name)} <${address}>` : address))
    .join(", ");

const textPart = (kind, text) => `Content-Type: text/${kind}; charset=utf-8\n\n${text}`;

const multipart = (kind, parts) =>
  `Content-Type: multipart/${kind}; boundary="=_${kind}"\n\n${parts.map((part) => `--=_${kind}\n${part}\n`).join("")}--=_${kind}--\n`;

function filePart({ name, type, text }, emptied, disposition) {
  const encoded = base64(text);
  const head = `Content-Type: ${type}\nContent-Disposition: ${disposition}; filename="${word(name)}"\nContent-Transfer-Encoding: base64`;
  return emptied ? `${head}\nX-Apple-Content-Length: ${encoded.length}\n\n\n` : `${head}\n\n${encoded}`;
}

/** `emptied` leaves out the attachments' bytes, as a partial file does. */
function sourceOf(message, emptied) {
  if (message.$source) return message.$source;
  const headers = {
    From: people([message.sender]),
    To: people(message.$to),
    Cc: people(message.$cc),
    Bcc: people(message.$bcc),
    "Reply-To": message.$replyTo,
    Subject: word(message.subject),
    Date: new Date(message["date received"].$date).toUTCString().replace("GMT", "+0000"),
    "Message-Id": `<${message["message id"]}>`,
    "In-Reply-To": message.$inReplyTo && `<${message.$inReplyTo}>`,
    References: message.$inReplyTo && `<${message.$inReplyTo}>`,
  };
  const lines = Object.entries(headers).flatMap(([name, value]) => (value ? [`${name}: ${value}\n`] : []));
  const plain = textPart("plain", message.$text ?? "");
  const body = message.$html ? multipart("alternative", [plain, textPart("html", message.$html)]) : plain;
  const files = (message.$files ?? []).map((file) => filePart(file, emptied, "attachment"));
  if (message.$composer && message.$html && files.length > 0 && !emptied) {
    // Mail puts a file in the flow of the HTML, and the plain form names none.
    const flow = message.$files.flatMap((file) => [filePart(file, false, "inline"), textPart("html", "<div></div>")]);
    const html = textPart("html", message.$html);
    return lines.join("") + multipart("alternative", [plain, multipart("mixed", [html, ...flow])]);
  }
  return lines.join("") + (files.length > 0 ? multipart("mixed", [body, ...files]) : body);
}

module.exports = { sourceOf, person };
