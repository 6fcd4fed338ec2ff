//! `textutil`, for the text or HTML of RTF without groups and of a Word file whose archive is not
//! compressed.

use std::fs;
use std::process::ExitCode;

use anyhow::Result;

use super::{fail_with, succeed_with};
use crate::dictionary::parse_xml;
use crate::mac::Mac;
use crate::not_modelled;

pub fn main(_: &Mac, arguments: &[String]) -> Result<ExitCode> {
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    let [
        "-convert",
        form @ ("txt" | "html"),
        "-stdout",
        "-encoding",
        "UTF-8",
        "-format",
        format @ ("rtf" | "docx"),
        path,
    ] = words[..]
    else {
        return Err(not_modelled(format!("textutil {arguments:?}")));
    };
    let bytes = fs::read(path).unwrap_or_default();
    let source = String::from_utf8_lossy(&bytes);
    match if format == "rtf" {
        rich_text(&source)
    } else {
        word(&source)
    } {
        Some(runs) if form == "html" => succeed_with(html(&runs)),
        Some(runs) => succeed_with(String::from_iter(runs.into_iter().map(|run| run.1))),
        None => fail_with(
            0,
            &format!("Error reading {path}.  The file isn’t in the correct format."),
        ),
    }
}

#[derive(Clone, Copy)]
enum Look {
    Plain,
    Struck,
    Raised,
    Lowered,
}

type Runs = Vec<(Look, String)>;

/// Writes as Cocoa's HTML writer does: a paragraph to a line, and most looks as classes.
fn html(runs: &Runs) -> String {
    const PARAGRAPH: &str = "<p class=\"p1\">";
    let is_struck = runs.iter().any(|run| matches!(run.0, Look::Struck));
    let rule = if is_struck {
        "span.s1 {text-decoration: line-through}"
    } else {
        ""
    };
    let mut html = format!(
        "<html>\n<head>\n<style type=\"text/css\">\np.p1 {{margin: 0.0px 0.0px 0.0px 0.0px}}\n{rule}\n</style>\n</head>\n<body>\n{PARAGRAPH}"
    );
    for (look, text) in runs {
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        html += &match look {
            _ if text == "\n" || text == "\u{c}" => format!("</p>\n{PARAGRAPH}"),
            _ if text.is_empty() => text,
            Look::Plain => text,
            Look::Struck => format!("<span class=\"s1\">{text}</span>"),
            Look::Raised => format!("<sup>{text}</sup>"),
            Look::Lowered => format!("<sub>{text}</sub>"),
        };
    }
    html + "</p>\n</body>\n</html>\n"
}

fn rich_text(source: &str) -> Option<Runs> {
    let body = source.strip_prefix('{')?.trim_end().strip_suffix('}')?;
    let (mut runs, mut look) = (Runs::new(), Look::Plain);
    for part in body.split('\\').skip(1) {
        if let Some(coded) = part.strip_prefix('\'') {
            let (code, rest) = coded.split_at_checked(2)?;
            let coded = char::from(u8::from_str_radix(code, 16).ok()?);
            runs.push((look, format!("{coded}{rest}")));
            continue;
        }
        let (control, rest) = part.split_once(' ').unwrap_or((part, ""));
        match control {
            "par" => runs.push((look, "\n".to_owned())),
            "page" => runs.push((look, "\u{c}".to_owned())),
            "strike" => look = Look::Struck,
            "super" => look = Look::Raised,
            "sub" => look = Look::Lowered,
            "strike0" | "nosupersub" => look = Look::Plain,
            _ => {}
        }
        runs.push((look, rest.to_owned()));
    }
    Some(runs)
}

fn word(source: &str) -> Option<Runs> {
    const END: &str = "</w:document>";
    let xml = source.get(source.find("<w:document")?..source.find(END)? + END.len())?;
    let document = parse_xml(xml).ok()?;
    let mut runs = Runs::new();
    for paragraph in document
        .descendants()
        .filter(|node| node.tag_name().name() == "p")
    {
        let mut look = Look::Plain;
        for node in paragraph.descendants() {
            match (
                node.tag_name().name(),
                node.attributes().next().map(|it| it.value()),
            ) {
                ("r", _) => look = Look::Plain,
                ("strike", None) => look = Look::Struck,
                ("vertAlign", Some("superscript")) => look = Look::Raised,
                ("vertAlign", Some("subscript")) => look = Look::Lowered,
                _ if node.is_text() => runs.push((look, node.text()?.to_owned())),
                _ => {}
            }
        }
        runs.push((Look::Plain, "\n".to_owned()));
    }
    Some(runs)
}
