//! Checks a request's size before it is parsed, since each JSON value takes up to 250 bytes of
//! memory once parsed.

use rmcp::model::RequestId;
use serde::Deserialize;

/// The longest request. It exceeds the limit on a shortcut's input, with room for escapes, so that
/// too long an input gets that limit's error instead.
pub const MAX_BYTES: usize = 40 << 20;
/// The deepest nesting. Past 127 levels the parser gives up without finding the id, and the client
/// would get no answer.
const MAX_DEPTH: usize = 100;
const MAX_VALUES: usize = 250_000;
const MAX_OUTLINE_BYTES: usize = 4096;

#[derive(Default)]
pub struct RequestScanner {
    /// The outermost object, with whatever is nested in it emptied, so that the id is found even if
    /// the client puts it last.
    top: Vec<u8>,
    bytes: usize,
    values: usize,
    depth: usize,
    deepest: usize,
    in_string: bool,
    is_escaped: bool,
}

impl RequestScanner {
    pub fn add(&mut self, mut piece: &[u8]) {
        self.bytes += piece.len();
        loop {
            if self.in_string && !self.is_escaped && self.depth > 1 {
                piece = &piece[memchr::memchr2(b'"', b'\\', piece).unwrap_or(piece.len())..];
            }
            let Some((&byte, rest)) = piece.split_first() else {
                return;
            };
            piece = rest;
            let depth_before = self.depth;
            self.step(byte);
            if depth_before.min(self.depth) <= 1 && self.top.len() < MAX_OUTLINE_BYTES {
                self.top.push(byte);
            }
        }
    }

    fn step(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => {
                self.values += 1;
                self.depth += 1;
                self.deepest = self.deepest.max(self.depth);
            }
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            b',' => self.values += 1,
            _ => {}
        }
    }

    /// Returns the error message if the line is over a limit.
    pub fn excess(&self) -> Option<String> {
        let (limit, unit) = if self.bytes > MAX_BYTES {
            (MAX_BYTES >> 20, "MB")
        } else if self.deepest > MAX_DEPTH {
            (MAX_DEPTH, "levels of nesting")
        } else if self.values > MAX_VALUES {
            (MAX_VALUES, "values")
        } else {
            return None;
        };
        Some(format!(
            "Invalid request: it is over the limit of {limit} {unit}. Nothing was done."
        ))
    }

    pub fn id(&self) -> Option<RequestId> {
        #[derive(Deserialize)]
        struct Request {
            id: RequestId,
        }
        let request: Request = serde_json::from_slice(&self.top).ok()?;
        Some(request.id)
    }
}
