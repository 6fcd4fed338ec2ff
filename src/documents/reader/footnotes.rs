//! Reads the footnotes, endnotes and comments of a Word file, which `textutil` leaves out.

use std::fs::File;
use std::io::Read;
use std::path::Path;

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
    let document = Document::parse(&xml).ok()?;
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
