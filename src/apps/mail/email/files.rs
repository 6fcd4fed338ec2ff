//! The files among a message's parts.

use std::collections::HashSet;

use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders, PartType};

use super::emptied_size;
use crate::text::given;

/// The extensions that are not simply the second half of their type.
const EXTENSIONS: [(&str, &str); 14] = [
    ("jpeg", "jpg"),
    ("pjpeg", "jpg"),
    ("svg+xml", "svg"),
    ("plain", "txt"),
    ("calendar", "ics"),
    ("vcard", "vcf"),
    ("rfc822", "eml"),
    ("msword", "doc"),
    ("vnd.ms-excel", "xls"),
    (
        "vnd.openxmlformats-officedocument.wordprocessingml.document",
        "docx",
    ),
    (
        "vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "xlsx",
    ),
    (
        "vnd.openxmlformats-officedocument.presentationml.presentation",
        "pptx",
    ),
    ("quicktime", "mov"),
    ("pkcs7-signature", "p7s"),
];
/// A line of Base64 has 76 characters and its end.
const BASE64_LINE_BYTES: usize = 77;

pub struct Attachment {
    pub name: String,
    /// Whether the sender gave the name. Mail makes up another for a file that has none.
    pub is_named: bool,
    pub mime_type: String,
    pub size: usize,
    /// Its place among the parts, such as `2.1`.
    pub part: String,
    /// The contents, or None where Mail has taken them out of the source.
    pub bytes: Option<Vec<u8>>,
}

pub fn attachments(message: &Message) -> Vec<Attachment> {
    let mut found = Vec::new();
    let mut pending = vec![(0, String::new())];
    // In a malformed message, a multipart can be listed among its own parts.
    let mut seen = HashSet::new();
    while let Some((id, place)) = pending.pop() {
        let Some(part) = message.part(id).filter(|_| seen.insert(id)) else {
            continue;
        };
        if let PartType::Multipart(children) = &part.body {
            let dot = if place.is_empty() { "" } else { "." };
            let numbered = children.iter().enumerate().rev();
            pending.extend(numbered.map(|(at, child)| (*child, format!("{place}{dot}{}", at + 1))));
        } else if message.attachments.contains(&id) || part.attachment_name().is_some() {
            let emptied = emptied_size(part);
            let name = part.attachment_name().and_then(given);
            let unnamed = || match extension(part) {
                Some(extension) => format!("attachment {}.{extension}", found.len() + 1),
                None => format!("attachment {}", found.len() + 1),
            };
            let kind = part
                .content_type()
                .map(|kind| format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or_default()));
            found.push(Attachment {
                name: name.map_or_else(unnamed, decoded_name),
                is_named: name.is_some(),
                mime_type: kind.unwrap_or_default(),
                size: emptied.map_or(part.len(), |encoded| decoded_size(part, encoded)),
                part: if place.is_empty() {
                    "1".to_owned()
                } else {
                    place
                },
                bytes: emptied.is_none().then(|| bytes_of(message, part)),
            });
        }
    }
    found
}

/// The extension for a file that has no name, by its type or else by its first bytes.
fn extension(part: &MessagePart) -> Option<String> {
    if part.is_message() {
        return Some("eml".to_owned());
    }
    let kind = part.content_type().and_then(|it| it.subtype());
    let kind = kind.unwrap_or_default().to_ascii_lowercase();
    let kind = kind.trim_start_matches("x-");
    let listed = EXTENSIONS.iter().find(|(own, _)| *own == kind);
    let is_extension = (2..=4).contains(&kind.len()) && kind.chars().all(char::is_alphanumeric);
    let by_bytes = || infer::get(part.contents()).map(|it| it.extension());
    let extension = listed.map(|(_, extension)| *extension);
    (extension.or_else(by_bytes).or(is_extension.then_some(kind))).map(str::to_owned)
}

/// Estimates the size of a file that Mail took out of the source.
fn decoded_size(part: &MessagePart, encoded: usize) -> usize {
    match part.content_transfer_encoding() {
        Some(name) if name.eq_ignore_ascii_case("base64") => {
            (encoded - encoded / BASE64_LINE_BYTES) / 4 * 3
        }
        _ => encoded,
    }
}

/// Decodes a file's name, which Outlook and Yahoo encode as a subject and again as a parameter.
fn decoded_name(name: &str) -> String {
    let header = format!("Subject: {}\n\n", name.replace(['\r', '\n'], " "));
    let parsed = name
        .contains("=?")
        .then(|| MessageParser::default().parse_headers(&header));
    let decoded = parsed
        .flatten()
        .and_then(|it| it.subject().map(str::to_owned));
    decoded.unwrap_or_else(|| name.to_owned())
}

/// Returns a part's bytes as they were sent, since the parser turns a text part into UTF-8.
fn bytes_of(message: &Message, part: &MessagePart) -> Vec<u8> {
    use mail_parser::Encoding;
    use mail_parser::decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode};
    let raw = message
        .raw_message()
        .get(part.raw_body_offset() as usize..part.raw_end_offset() as usize);
    let decoded = raw
        .filter(|_| part.is_text())
        .and_then(|raw| match part.encoding {
            Encoding::Base64 => base64_decode(raw),
            Encoding::QuotedPrintable => quoted_printable_decode(raw),
            Encoding::None => Some(raw.to_vec()),
        });
    decoded.unwrap_or_else(|| part.contents().to_vec())
}
