//! Extracts the text of a word processor's document with `textutil`.

use std::path::Path;
use std::time::Duration;

use super::{footnotes, unreadable};
use crate::error::Result;
use crate::macos::System;
use crate::task::blocking;
use crate::text::html::html_to_markdown;

const DEADLINE: Duration = Duration::from_secs(60);
/// How `textutil` writes struck, raised and lowered text in HTML.
const SIGNS_OF_MEANING: [&str; 5] = ["line-through", "<s>", "<sup>", "<sub>", "vertical-align"];
/// A piece of this size is well within the bounds on reading HTML.
const PIECE_BYTES: usize = 100_000;

pub async fn text_of(system: &System, path: &Path, format: &str) -> Result<String> {
    let mut text = body_of(system, path, format).await?;
    if format == "docx" {
        let path = path.to_owned();
        text.push_str(&blocking(move || footnotes::text_of(&path)).await?);
    }
    Ok(text)
}

/// Returns a document's text. `textutil`'s own plain text would have a struck word stand as said,
/// and join a raised digit to its number, so a document with either is read from HTML.
async fn body_of(system: &System, path: &Path, format: &str) -> Result<String> {
    let html = convert(system, path, format, "html").await?;
    if SIGNS_OF_MEANING.iter().any(|sign| html.contains(sign)) {
        let text = blocking(move || plain_text(&html)).await?;
        return text.ok_or_else(|| unreadable(path, "one of its tables or paragraphs is too big"));
    }
    // These end a table's cell, a line and a page.
    let breaks = ['\u{7}', '\u{b}', '\u{c}', '\u{2028}'];
    Ok(convert(system, path, format, "txt")
        .await?
        .replace(breaks, "\n"))
}

/// Reads a long document in pieces that start at a paragraph, each with the style sheet.
fn plain_text(html: &str) -> Option<String> {
    let (head, mut body) = html.split_once("<body>").unwrap_or(("", html));
    let mut text = String::new();
    while !body.is_empty() {
        let least = body.floor_char_boundary(PIECE_BYTES);
        let next = body[least..].find("\n<p ").map(|at| least + at);
        let (piece, rest) = body.split_at(next.unwrap_or(body.len()));
        let read = html_to_markdown(&format!("{head}<body>{piece}"));
        if read.cut {
            return None;
        }
        text += &format!("{}\n", read.plain);
        body = rest;
    }
    Some(text)
}

/// The format is forced, or `textutil` could take the file for a web page and fetch its pictures.
async fn convert(system: &System, path: &Path, from: &str, to: &str) -> Result<String> {
    let arguments = [
        "-convert",
        to,
        "-stdout",
        "-encoding",
        "UTF-8",
        "-format",
        from,
    ];
    let textutil = system.program("textutil").args(arguments);
    let finished = textutil.arg(path).run(DEADLINE).await?;
    // `textutil` exits with 0 even for a file that it cannot read.
    if !finished.status.success() || finished.stdout.is_empty() && !finished.stderr.is_empty() {
        return Err(unreadable(
            path,
            finished.error_message().trim_end_matches('.'),
        ));
    }
    Ok(finished.stdout)
}
