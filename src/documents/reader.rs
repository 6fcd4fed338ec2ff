//! Reads a text, PDF, Word or image file, a page at a time: for Finder and for Mail's attachments.

mod footnotes;
mod pdf;
mod rich;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::pdf::SCRIPT as PDF_SCRIPT;
use crate::action::{Context, Image, Output};
use crate::documents::images;
use crate::error::{Error, Result};
use crate::macos::System;
use crate::macos::apple_events::Engine;
use crate::task::blocking;
use crate::text::{given, quoted};

const MAX_TEXT_MB: u64 = 64;
/// The room that is left for the keys around the text, the file's name and the notes.
const MARGIN_BYTES: usize = 700;
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

#[derive(Default)]
pub struct Request {
    pub cursor: String,
    /// The encoding of plain text that is not Unicode.
    pub encoding: String,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Document {
    name: String,
    /// `text`, `pdf`, `document` or `image`.
    format: &'static str,
    pages: Option<usize>,
    /// Among those of this result. They are blank, or pictures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pages_without_text: Vec<usize>,
    /// Some bytes are not in the `encoding` given, and show as U+FFFD.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    garbled: bool,
    /// What is left out.
    partial: Option<&'static str>,
    next_cursor: Option<String>,
    text: Option<String>,
}

enum Format {
    Text,
    Pdf,
    /// A word processor's document, with `textutil`'s name for its format.
    Rich(&'static str),
    Image(&'static str),
}

impl Request {
    fn cursor(&self) -> Option<&str> {
        given(&self.cursor).map(str::trim)
    }
}

impl Document {
    fn of(format: &'static str) -> Self {
        Self {
            format,
            ..Self::default()
        }
    }

    /// Returns the page of `text` that starts at the request's cursor, which is a byte offset.
    fn page_of(format: &'static str, text: &str, request: &Request, budget: usize) -> Result<Self> {
        let cursor = request.cursor().unwrap_or("0");
        let rest = cursor
            .parse()
            .ok()
            .and_then(|start: usize| text.get(start..));
        let rest = rest.ok_or_else(|| bad_cursor(cursor))?;
        let (shown, _) = fitting(rest, budget);
        let left = rest.len() - shown.len();
        Ok(Self {
            next_cursor: (left > 0).then(|| (text.len() - left).to_string()),
            text: Some(shown.to_owned()),
            ..Self::of(format)
        })
    }
}

/// Reads one page of a file. `path` must be a real path that the file rules allow.
pub async fn read(
    system: &System,
    engine: &Arc<Engine>,
    path: &Path,
    request: Request,
    context: &Context,
) -> Result<Output<Document>> {
    let budget = context.page_bytes.saturating_sub(MARGIN_BYTES);
    let file = path.to_owned();
    let format = blocking(move || format_of(&file)).await?;
    let mut image = None;
    let mut document = match format.map_err(|cause| read_error(path, &cause))? {
        Format::Pdf => pdf::read(engine, path, &request, budget, context).await?,
        Format::Rich(format) => {
            let (text, file) = (rich::text_of(system, path, format).await?, path.to_owned());
            Document {
                partial: blocking(move || footnotes::left_out(&file, format)).await?,
                ..Document::page_of("document", &text, &request, budget)?
            }
        }
        Format::Image(mime_type) => {
            let shown = images::show(system, path, mime_type, Image::BUDGET_BYTES).await;
            image = Some(
                shown.ok_or_else(|| unreadable(path, "macOS could not make a preview of it"))?,
            );
            Document::of("image")
        }
        Format::Text => {
            let file = path.to_owned();
            blocking(move || read_text(&file, &request, budget)).await??
        }
    };
    document.name = name_of(path);
    let mut output = Output::new(document);
    output.images.extend(image);
    Ok(output)
}

/// Tells the format by the first bytes, since names mislead: many a `.doc` is RTF.
fn format_of(path: &Path) -> io::Result<Format> {
    let mut start = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut start)?;
    let is_pdf = || start.windows(5).any(|bytes| bytes == b"%PDF-");
    Ok(match &*extension_of(path) {
        "pdf" if is_pdf() => Format::Pdf,
        _ if start.starts_with(b"%PDF-") => Format::Pdf,
        _ if start.starts_with(b"{\\rtf") => Format::Rich("rtf"),
        "docx" | "docm" | "dotx" | "doc" if start.starts_with(ZIP) => Format::Rich("docx"),
        "odt" if start.starts_with(ZIP) => Format::Rich("odt"),
        "doc" | "dot" if start.starts_with(COMPOUND_FILE) => Format::Rich("doc"),
        _ => images::image_type(path)?.map_or(Format::Text, Format::Image),
    })
}

fn read_text(path: &Path, request: &Request, budget: usize) -> Result<Document> {
    let encoding = given(&request.encoding).map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::bad_input(format!(
                "{} is not an encoding. Try windows-1252, macintosh, shift_jis or utf-16le.",
                quoted(label)
            ))
        })
    });
    let encoding = encoding.transpose()?;
    if path
        .metadata()
        .is_ok_and(|meta| meta.len() > MAX_TEXT_MB << 20)
    {
        return Err(unreadable(path, &format!("it is over {MAX_TEXT_MB} MB")));
    }
    let bytes = fs::read(path).map_err(|cause| read_error(path, &cause))?;
    let (text, _, garbled) = encoding.unwrap_or(UTF_8).decode(&bytes);
    if text.contains('\0') {
        return Err(unreadable(
            path,
            "it has NUL bytes, so it is not a text, PDF, Word or image file, or it has a \
            password. Export it as one of those. For UTF-16 without a byte order mark, set \
            `encoding` to utf-16le",
        ));
    }
    if garbled && encoding.is_none() {
        return Err(unreadable(
            path,
            "it is not UTF-8. Set `encoding`, such as windows-1252 (Windows, Excel) or \
            macintosh, or to utf-8 to read past the bad bytes",
        ));
    }
    Ok(Document {
        garbled,
        ..Document::page_of("text", &text, request, budget)?
    })
}

/// Returns the start of `text` that fits in `budget` bytes as JSON, and an upper bound on its size.
/// The piece ends with a whole line where lines are short, and is empty only if `text` is.
fn fitting(text: &str, budget: usize) -> (&str, usize) {
    let mut used = 0;
    for (at, c) in text.char_indices() {
        used += if c < ' ' || c == '"' || c == '\\' {
            2
        } else {
            c.len_utf8()
        };
        if used > budget && at > 0 {
            let line_end = text[..at].rfind('\n').filter(|end| *end >= at / 2);
            return (&text[..line_end.map_or(at, |end| end + 1)], budget);
        }
    }
    (text, used)
}

/// Returns the extension in lower case, or an empty string if there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Puts an error into words, with the setting to check if macOS may be withholding the file.
pub fn describe_io_error(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::PermissionDenied => format!(
            "{cause}. It may be locked, or {} may need to be allowed in System Settings > \
            Privacy & Security > Files and Folders",
            crate::macos::responsible::row()
        ),
        _ => cause.to_string(),
    }
}

fn unreadable(path: &Path, why: &str) -> Error {
    Error::failed(format!("Cannot read {}: {why}.", quoted(&name_of(path))))
}

fn read_error(path: &Path, cause: &io::Error) -> Error {
    let error = unreadable(path, &describe_io_error(cause));
    Error::of_file(cause, error.kind, error.message)
}

fn bad_cursor(cursor: &str) -> Error {
    Error::bad_input(format!(
        "{} is not a cursor in this file, which may have changed. Pass the last `next_cursor`, \
        or leave it out.",
        quoted(cursor)
    ))
}
