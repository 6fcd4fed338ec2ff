//! Turns a result into the reply that a model receives: in parts, and never over the size limit.

use parking_lot::Mutex;
use serde_json::Value;

use crate::action::{Image, OTHERS_WORDS, Output, Resource};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{json_text, shorten_to_bytes, split_chars};

/// Room for the line that says where the text was cut.
const CUT_NOTICE_BYTES: usize = 200;

#[derive(Debug, Clone)]
pub struct Reply {
    /// Set if the call failed.
    pub error: Option<ErrorKind>,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone)]
pub enum Part {
    Text(String),
    Image(Image),
    Resource(Resource, String),
}

/// A finished call's whole answer, from which any page can be read.
pub(super) struct PagedResult {
    error: Option<ErrorKind>,
    text: String,
    chars: usize,
    /// The same data as `text`, with its resources as parts of their own.
    with_resources: Option<Vec<Part>>,
    notes: String,
    images: Vec<Image>,
    /// Where the last page ended, in characters and in bytes, so that reading on does not start
    /// over.
    bookmark: Mutex<(usize, usize)>,
}

impl Reply {
    pub(super) fn text(text: String) -> Self {
        Self {
            error: None,
            parts: vec![Part::Text(text)],
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self {
            error: Some(error.kind),
            parts: vec![Part::Text(error.message)],
        }
    }
}

impl PagedResult {
    pub fn new(result: Result<Output>, max_bytes: usize, embeds_resources: bool) -> Self {
        let error = result.as_ref().err().map(|error| error.kind);
        let output = result.unwrap_or_else(|error| Output::new(error.message.into()));
        let embeds = embeds_resources && !output.resources.is_empty();
        let with_resources =
            embeds.then(|| lift_resources(output.value.clone(), &output.resources));
        let text = json_text(output.value);
        let mut answer = Self {
            error,
            chars: text.chars().count(),
            text,
            with_resources,
            notes: joined_notes(output.notes, max_bytes / 4),
            images: output.images,
            bookmark: Mutex::default(),
        };
        // A long answer is kept as a job, so the memory that `bytes` does not count is freed.
        if !answer.fits(max_bytes) {
            answer.text.shrink_to_fit();
            answer.with_resources = None;
        }
        answer
    }

    pub fn bytes(&self) -> usize {
        let images = self.images.iter().map(|image| image.bytes.len());
        self.text.len() + images.sum::<usize>()
    }

    pub fn fits(&self, max_bytes: usize) -> bool {
        self.text.len() + self.notes.len() <= max_bytes
    }

    /// Returns the page that starts `offset` characters in. Notes and images come with the first
    /// page.
    pub fn page(&self, job: &str, offset: usize, max_bytes: usize) -> Reply {
        if offset > 0 && offset >= self.chars {
            let problem = format!(
                "The offset {offset} is past the end: the result has {} characters.",
                self.chars
            );
            return Error::bad_input(problem).into();
        }
        let mut parts = match &self.with_resources {
            _ if offset > 0 || !self.fits(max_bytes) => self.cut(job, offset, max_bytes),
            Some(parts) => parts.clone(),
            None if self.text.is_empty() => Vec::new(),
            None => vec![Part::Text(self.text.clone())],
        };
        if offset == 0 {
            parts.extend(self.images.iter().cloned().map(Part::Image));
            parts.extend((!self.notes.is_empty()).then(|| Part::Text(self.notes.clone())));
        }
        Reply {
            error: self.error,
            parts,
        }
    }

    fn cut(&self, job: &str, offset: usize, max_bytes: usize) -> Vec<Part> {
        let budget = max_bytes - CUT_NOTICE_BYTES - self.notes.len();
        let mut bookmark = self.bookmark.lock();
        let (chars, bytes) = Some(*bookmark)
            .filter(|(chars, _)| *chars <= offset)
            .unwrap_or_default();
        let (_, unread) = split_chars(&self.text[bytes..], offset - chars);
        let shown = &unread[..unread.floor_char_boundary(budget)];
        let (end, left) = (offset + shown.chars().count(), unread.len() - shown.len());
        *bookmark = (end, self.text.len() - left);
        let mut parts = vec![Part::Text(shown.to_owned())];
        if left > 0 {
            parts.push(Part::Text(format!(
                "[Cut: characters {offset} to {end} of {}. For the rest, call get_job with {{\"job\":\"{job}\",\"offset\":{end}}}.]",
                self.chars
            )));
        }
        parts
    }
}

fn lift_resources(value: Value, resources: &[Resource]) -> Vec<Part> {
    let Value::Object(mut rest) = value else {
        return vec![Part::Text(json_text(value))];
    };
    let mut parts: Vec<Part> = resources
        .iter()
        .filter_map(|resource| {
            Some(Part::Resource(
                *resource,
                rest.shift_remove(resource.key)?.to_string(),
            ))
        })
        .collect();
    parts.extend((!rest.is_empty()).then(|| Part::Text(Value::Object(rest).to_string())));
    parts
}

/// Joins the notes and cuts their end to fit. If they must be cut, the warning about others' words
/// goes first so that it survives.
fn joined_notes(mut notes: Vec<String>, max_bytes: usize) -> String {
    if notes.join("\n").len() > max_bytes {
        notes.sort_by_key(|note| note != OTHERS_WORDS);
    }
    shorten_to_bytes(&notes.join("\n"), max_bytes)
}
