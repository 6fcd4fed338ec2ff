// Base64 of a text's UTF-8, which the engine lacks.
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function encode(text) {
  const bytes = encodeURIComponent(text)
    .match(/%..|./g)
    ?.map((piece) => (piece.length === 3 ? Number.parseInt(piece.slice(1), 16) : piece.charCodeAt(0)));
  let encoded = "";
  for (let at = 0; at < (bytes?.length ?? 0); at += 3) {
    const group = bytes.slice(at, at + 3);
    const bits = (group[0] << 16) | (group[1] << 8) | group[2];
    encoded += [18, 12, 6, 0].map((shift, n) => (n > group.length ? "=" : DIGITS[(bits >> shift) & 63])).join("");
  }
  return encoded;
}

function decode(encoded) {
  const bits = [...encoded.replaceAll("=", "")].map((digit) => DIGITS.indexOf(digit).toString(2).padStart(6, "0"));
  const bytes = bits.join("").match(/.{8}/g) ?? [];
  return decodeURIComponent(bytes.map((byte) => `%${Number.parseInt(byte, 2).toString(16).padStart(2, "0")}`).join(""));
}

module.exports = { decode, encode };
