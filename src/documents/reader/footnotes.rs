//! Reads the footnotes, endnotes and comments of a Word file, which `textutil` leaves out, and
//! tells whether a file of another format has any.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use memchr::memmem;
use roxmltree::{Document, Node};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::text::html::{escape, html_to_markdown};

const PARTS: [(&str, &str); 3] = [
    ("Footnotes", "word/footnotes.xml"),
    ("Endnotes", "word/endnotes.xml"),
    ("Comments", "word/comments.xml"),
];
const MAX_PART_BYTES: u64 = 8 << 20;
/// The XML parser calls itself for each level, so a deeper part could overflow the stack.
const MAX_DEPTH: usize = 100;

/// Returns each kind that the file has, under a line such as `[Footnotes]`.
pub fn text_of(path: &Path) -> String {
    let archive = File::open(path).ok().map(ZipArchive::new);
    let Some(Ok(mut archive)) = archive else {
        return String::new();
    };
    let mut text = String::new();
    for (title, name) in PARTS {
        let notes = match archive.by_name(name) {
            Err(ZipError::FileNotFound) => continue,
            part => part.ok().and_then(notes_in),
        };
        match notes.as_deref() {
            Some("") => {}
            Some(notes) => text += &format!("\n[{title}]\n{notes}"),
            None => text += &format!("\n[{title}: damaged or too big, and not read]\n"),
        }
    }
    text
}

fn notes_in(part: impl Read) -> Option<String> {
    let mut xml = String::new();
    // A part that is cut short does not parse.
    part.take(MAX_PART_BYTES).read_to_string(&mut xml).ok()?;
    let document = Document::parse(Some(&xml).filter(|it| is_shallow(it))?).ok()?;
    let mut text = String::new();
    for note in document.root_element().children() {
        let read = html_to_markdown(&String::from_iter(note.descendants().map(html_of)));
        if read.cut {
            return None;
        }
        // Word keeps the line above its footnotes as one with no text.
        if !read.plain.is_empty() {
            let author = attribute(note, "author").map(|name| format!("{name}: "));
            text += &format!("- {}{}\n", author.unwrap_or_default(), read.plain);
        }
    }
    Some(text)
}

fn is_shallow(xml: &str) -> bool {
    let mut depth = 0_usize;
    xml.split('<').skip(1).all(|tag| {
        let is_empty = tag.split('>').next().is_some_and(|it| it.ends_with('/'));
        match tag.chars().next() {
            Some('/') => depth = depth.saturating_sub(1),
            Some('?' | '!') => {}
            _ => depth += usize::from(!is_empty),
        }
        depth <= MAX_DEPTH
    })
}

fn html_of(node: Node) -> String {
    match node.tag_name().name() {
        "p" | "br" | "cr" => "<br>".to_owned(),
        "tab" => " ".to_owned(),
        "noBreakHyphen" => "-".to_owned(),
        "t" => {
            // A run's properties come first in it.
            let properties = node
                .parent()
                .and_then(|run| run.children().take(2).find(Node::is_element));
            let properties = properties.into_iter().flat_map(|it| it.children());
            let text = escape(node.text().unwrap_or_default());
            let tags = properties.take(64).filter_map(tag_for);
            tags.fold(text, |html, tag| format!("<{tag}>{html}</{tag}>"))
        }
        _ => String::new(),
    }
}

fn tag_for(property: Node) -> Option<&'static str> {
    match (property.tag_name().name(), attribute(property, "val")) {
        ("strike" | "dstrike", None | Some("1" | "true" | "on")) => Some("s"),
        ("vertAlign", Some("superscript")) => Some("sup"),
        ("vertAlign", Some("subscript")) => Some("sub"),
        _ => None,
    }
}

/// Finds an attribute in any namespace, as Word's strict format has its own.
fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let found = node.attributes().find(|it| it.name() == name);
    found.map(|it| it.value())
}

/// Returns why a document's text is partial, if it may have notes that [`text_of`] does not read.
/// `format` is `textutil`'s name for the file's. This blocks.
pub fn left_out(path: &Path, format: &str) -> Option<&'static str> {
    let has_any = |bytes: &[u8], signs: &[&str]| {
        (signs.iter()).any(|sign| memmem::find(bytes, sign.as_bytes()).is_some())
    };
    let has_notes = match format {
        "docx" => Some(false),
        "odt" => open_document(path).map(|xml| has_any(&xml, &[":note-body", ":annotation"])),
        "rtf" => (fs::read(path).ok()).map(|it| has_any(&it, &[r"\footnote", r"\annotation"])),
        _ => fs::read(path).ok().and_then(|it| is_in_old_word(&it)),
    };
    let reason = "Footnotes and comments may be left out. They are read from a .docx copy.";
    (has_notes != Some(false)).then_some(reason)
}

fn open_document(path: &Path) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(File::open(path).ok()?).ok()?;
    let (part, mut xml) = (archive.by_name("content.xml").ok()?, Vec::new());
    let length = part.take(MAX_PART_BYTES).read_to_end(&mut xml).ok()?;
    ((length as u64) < MAX_PART_BYTES).then_some(xml)
}

/// A Word 97 file's main stream starts at a sector's edge, with a header that counts the characters
/// of its footnotes, comments and endnotes. Returns `None` if there is no such header.
fn is_in_old_word(bytes: &[u8]) -> Option<bool> {
    const MAGIC: [u8; 2] = [0xec, 0xa5];
    const COUNTS: [usize; 3] = [0x50, 0x5c, 0x60];
    let headers = bytes.chunks_exact(512).filter(|it| it.starts_with(&MAGIC));
    let has_any = |header: &[u8]| COUNTS.iter().any(|at| header[*at..at + 4] != [0; 4]);
    headers.map(has_any).reduce(|one, other| one || other)
}
