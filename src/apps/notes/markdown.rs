//! Turns a note's HTML into Markdown, with Notes' ways of writing headings and checklists.

use super::compose::visible_chars;
use super::markup::{Piece, parse, render};
use super::styles::{Item, PLACEHOLDER};
use crate::text::html::{Markdown, html_to_markdown};

pub fn markdown(body: &str) -> Markdown {
    // Notes puts each table in an `object`, which elsewhere holds nothing to read.
    let mut read = html_to_markdown(&with_headings(
        &body.replace("<object>", "").replace("</object>", ""),
    ));
    // Notes makes its headings bold, which Markdown's headings need not repeat.
    let unbold = |line: &str| match line.split_once(" **") {
        Some((level, rest)) if !level.is_empty() && level.chars().all(|c| c == '#') => rest
            .strip_suffix("**")
            .filter(|title| !title.contains("**"))
            .map_or_else(|| line.to_owned(), |title| format!("{level} {title}")),
        _ => line.to_owned(),
    };
    read.text = read.text.lines().map(unbold).collect::<Vec<_>>().join("\n");
    read
}

/// Does what [`markdown`] does, and gives each item of a checklist its box. Returns None if the
/// stored `items` are not those of the body.
pub fn with_boxes(body: &str, items: &[Item]) -> Option<Markdown> {
    let letters = |text: &str| String::from_iter(visible_chars(text).filter(|&c| c != PLACEHOLDER));
    let mut items = items.iter().filter(|it| !letters(&it.text).is_empty());
    let mut html = String::new();
    for part in parse(body).split_inclusive(|it| it.name() == "li" && it.opens()) {
        let own = part
            .iter()
            .take_while(|it| !["li", "ul", "ol"].contains(&it.name()));
        let text = letters(&String::from_iter(own.filter_map(|it| it.shown)));
        if !html.is_empty() && !text.is_empty() {
            let item = items.next().filter(|item| letters(&item.text) == text)?;
            html.extend(item.ticked.map(|it| if it { "[x] " } else { "[ ] " }));
        }
        html += &render(part);
    }
    items.next().is_none().then(|| markdown(&html))
}

/// Gives each heading one pair of tags. Notes keeps a heading from a script as a line of large bold
/// text, and writes its own with a pair of tags for each run of one style, even an empty run.
fn with_headings(body: &str) -> String {
    let heading = |line: &str| {
        let (size, rest) = line
            .strip_prefix("<div><b><span style=\"font-size: ")?
            .split_once("px\">")?;
        let level = match size {
            "24" => 1,
            "18" => 2,
            _ => return None,
        };
        let (text, end) = rest.split_once("</span></b>")?;
        ["</div>", "<br></div>"]
            .contains(&end)
            .then(|| format!("<div><h{level}>{text}</h{level}></div>"))
    };
    let restore = |line: &str| {
        let line = heading(line).unwrap_or_else(|| line.to_owned());
        match line.contains("<h") {
            true => line.split_inclusive("</div>").map(joined_runs).collect(),
            false => line,
        }
    };
    Vec::from_iter(body.lines().map(restore)).join("\n")
}

/// Drops the tags of an empty heading, and those between the runs of one heading.
fn joined_runs(line: &str) -> String {
    let is_heading = |it: &Piece| matches!(it.name().as_bytes(), [b'h', b'1'..=b'6']);
    let mut kept: Vec<Piece> = Vec::new();
    for piece in parse(line) {
        let last = is_heading(&piece).then(|| kept.iter().rposition(is_heading));
        let last = last.flatten().filter(|&at| {
            let (tag, between) = (&kept[at], &kept[at + 1..]);
            let is_empty = tag.opens() && piece.closes() && !between.iter().any(Piece::is_ink);
            let goes_on = line.starts_with("<div")
                && tag.closes()
                && between.iter().all(|it| it.plain().is_none());
            tag.name() == piece.name() && (is_empty || goes_on)
        });
        match last {
            Some(at) => drop(kept.remove(at)),
            None => kept.push(piece),
        }
    }
    render(&kept)
}
