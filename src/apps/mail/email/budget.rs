//! Refuses a source that would exhaust the parser. The parser frees attached messages by recursion,
//! and gives each message that is inside an encoded part its own copy of that part. So a source is
//! first surveyed with the parser's decoding turned off, which runs into neither problem.

use mail_parser::decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode};
use mail_parser::{HeaderName, MessageParser, MessagePart, MimeHeaders, PartType};

/// This is enough for 256 attached messages, or 5,000 other parts.
const BUDGET_BYTES: usize = 256 << 20;
const MESSAGE_BYTES: usize = 1 << 20;
const PART_BYTES: usize = BUDGET_BYTES / 5_000;

pub fn is_affordable(source: &[u8]) -> bool {
    let parser = MessageParser::new()
        .header_content_type(HeaderName::ContentType)
        .default_header_ignore();
    let (mut decoded, mut spent) = (Vec::new(), 0);
    survey(&parser, source, MESSAGE_BYTES, &mut decoded, &mut spent);
    while let Some(inner) = decoded.pop().filter(|_| spent <= BUDGET_BYTES) {
        let message_bytes = MESSAGE_BYTES.max(inner.len());
        survey(&parser, &inner, message_bytes, &mut decoded, &mut spent);
    }
    spent <= BUDGET_BYTES
}

fn survey(
    parser: &MessageParser,
    source: &[u8],
    message_bytes: usize,
    decoded: &mut Vec<Vec<u8>>,
    spent: &mut usize,
) {
    // The whole tree is taken apart even once it is over budget, as dropping it would recurse.
    let mut parts = parser.parse(source).unwrap_or_default().parts;
    while let Some(part) = parts.pop() {
        *spent += PART_BYTES;
        if *spent <= BUDGET_BYTES
            && let Some(inner) = encoded_message(&part, source)
        {
            *spent += message_bytes.max(inner.len());
            decoded.push(inner);
        }
        if let PartType::Message(inner) = part.body {
            *spent += message_bytes;
            parts.extend(inner.parts);
        }
    }
}

fn encoded_message(part: &MessagePart, source: &[u8]) -> Option<Vec<u8>> {
    // In a digest, a part with no type is a message.
    if part
        .content_type()
        .is_some_and(|kind| kind.ctype() != "message")
    {
        return None;
    }
    let mut headers = part.headers.iter();
    let header = headers.rfind(|header| header.name == HeaderName::ContentTransferEncoding)?;
    let encoding = source.get(header.offset_start as usize..header.offset_end as usize)?;
    let rest = source.get(part.offset_body as usize..)?;
    match &*encoding.trim_ascii().to_ascii_lowercase() {
        b"base64" => base64_decode(rest.split(|byte| *byte == b'-').next()?),
        b"quoted-printable" => quoted_printable_decode(rest),
        _ => None,
    }
}
