//! Reduces a document to what a reader sees, in the few elements that Markdown has.

use htmd::node::Node;

use super::style::{Sheet, Visibility};
use super::{BLOCKS, LINES, MAX_DEPTH, Markdown, UNSHOWN, among, escape, is_safe_link};
use crate::text::is_invisible;

/// A link is written again for each of its lines, so the outline can outgrow its document.
const MAX_OUTLINE_BYTES: usize = 4_000_000;
/// The limit on the bytes of style that are applied, and on the bytes that indenting will copy.
const MAX_WORK: usize = 16_000_000;

/// Returns the reduced HTML, and a [`Markdown`] whose flags say what was left out.
pub fn visible_html(root: &Node) -> (String, Markdown) {
    let mut outline = Outline {
        sheet: Sheet::of(root),
        ..Outline::default()
    };
    outline.children(root, &Context::default());
    outline.close_marks(0);
    (outline.html, outline.result)
}

#[derive(Clone, Default)]
struct Context {
    look: Visibility,
    depth: usize,
    /// How many lists and quotations enclose the node.
    indents: usize,
    /// Opening tags of the emphasis and link in force. They are written around each run of text,
    /// since in Markdown they cannot span blocks.
    marks: Vec<String>,
    in_grid: bool,
    preformatted: bool,
}

#[derive(Default)]
struct Outline {
    html: String,
    sheet: Sheet,
    open_marks: Vec<String>,
    mid_line: bool,
    owes_break: bool,
    /// How many rows the current table has had so far.
    rows: usize,
    indenting: usize,
    result: Markdown,
}

impl Outline {
    fn is_spent(&self) -> bool {
        self.html.len() > MAX_OUTLINE_BYTES
            || self.indenting.max(self.sheet.applied.get()) > MAX_WORK
    }

    fn children(&mut self, parent: &Node, context: &Context) {
        for node in &parent.children() {
            match (node.text(), node.tag_name()) {
                _ if self.is_spent() => return self.result.cut = true,
                (Some(text), _) => self.text(&text, context),
                (_, Some(_)) if context.depth > MAX_DEPTH => self.result.cut = true,
                (_, Some(tag)) if !among(UNSHOWN, tag) => self.element(&node, tag, context),
                _ => {}
            }
        }
    }

    fn text(&mut self, text: &str, context: &Context) {
        let text = text.replace(is_invisible, "");
        let lines = if context.preformatted {
            text.lines().count()
        } else {
            1
        };
        self.indenting += context.indents * (text.len() + lines * context.indents);
        let is_blank = text.chars().all(|c| c.is_whitespace() || c == '\u{200c}');
        if self.is_spent() {
            self.result.cut = true;
        } else if !context.look.shows_text() {
            self.result.dropped_hidden |= !is_blank;
        } else if is_blank && !context.preformatted {
            self.close_marks_outside(&context.marks);
            self.space();
        } else {
            if std::mem::take(&mut self.owes_break) {
                self.boundary("<br>");
            }
            let marks = if context.preformatted {
                &[][..]
            } else {
                &context.marks
            };
            let text = if self.mid_line || context.preformatted {
                &text
            } else {
                text.trim_ascii_start()
            };
            let shared = self.close_marks_outside(marks);
            self.html.extend(marks[shared..].iter().map(String::as_str));
            self.open_marks.extend_from_slice(&marks[shared..]);
            self.html.push_str(&escape(&text.replace('\u{a0}', " ")));
            self.mid_line = true;
        }
    }

    fn space(&mut self) {
        if self.mid_line && !self.owes_break {
            self.html.push(' ');
        }
    }

    /// Closes the open emphasis and links that are not in `marks`, and returns how many stay open.
    fn close_marks_outside(&mut self, marks: &[String]) -> usize {
        let shared = marks
            .iter()
            .zip(&self.open_marks)
            .take_while(|(a, b)| a == b)
            .count();
        self.close_marks(shared);
        shared
    }

    fn close_marks(&mut self, keep: usize) {
        for mark in self.open_marks.drain(keep..).rev() {
            let name = mark[1..].split([' ', '>']).next().unwrap_or_default();
            self.html.push_str(&format!("</{name}>"));
        }
    }

    fn boundary(&mut self, tag: &str) {
        self.close_marks(0);
        self.html.push_str(tag);
        (self.mid_line, self.owes_break) = (false, false);
    }

    fn element(&mut self, node: &Node, tag: &str, outer: &Context) {
        let mut context = Context {
            look: outer.look.inside(node, &self.sheet),
            depth: outer.depth + 1,
            ..outer.clone()
        };
        let attributes = node.attrs();
        if context.look.gone {
            return self.children(node, &context);
        }
        context.preformatted |= tag == "pre";
        if tag == "table" {
            (context.in_grid, self.rows) = (is_grid(node), 0);
        }
        self.rows += usize::from(tag == "tr");
        context.indents += usize::from(among("ul ol blockquote", tag));
        if let Some(mark) = mark_of(node, tag).filter(|mark| !context.marks.contains(mark)) {
            context.marks.push(mark);
        }
        match tag {
            "br" if context.preformatted => self.boundary("\n"),
            "br" if self.owes_break => self.boundary("<br><br>"),
            "br" => self.boundary("<br>"),
            "img" => {
                let is_remote = attributes.get("src").is_some_and(is_safe_link);
                match attributes
                    .get("alt")
                    .map(str::trim)
                    .filter(|alt| !alt.is_empty())
                {
                    Some(alt) => self.text(
                        &format!("(image: {})", crate::text::shorten(alt, 80)),
                        &context,
                    ),
                    None if !is_remote => self.text("(image)", &context),
                    None => {}
                }
            }
            _ if among(BLOCKS, tag) || (context.in_grid && among("table tr td th", tag)) => {
                // Markdown's tables need a heading row, and one kind of cell in each row.
                let tag = match tag {
                    "td" | "th" if self.rows == 1 => "th",
                    "th" => "td",
                    other => other,
                };
                let start = attributes
                    .get("start")
                    .and_then(|start| start.parse::<u32>().ok());
                let start = start
                    .map(|start| format!(" start={start}"))
                    .unwrap_or_default();
                // A list directly inside a list belongs to the item before it.
                let is_sublist = among("ul ol", tag) && self.html.trim_end().ends_with("</li>");
                if is_sublist {
                    self.html
                        .truncate(self.html.trim_end().len() - "</li>".len());
                }
                self.boundary(&format!("<{tag}{start}>"));
                self.children(node, &context);
                self.boundary(&format!(
                    "</{tag}>{}",
                    if is_sublist { "</li>" } else { "" }
                ));
            }
            _ if among(LINES, tag) || among("td th", tag) => {
                let edge = |outline: &mut Self| match tag {
                    "td" | "th" => outline.space(),
                    _ => outline.owes_break = outline.mid_line,
                };
                edge(self);
                self.children(node, &context);
                edge(self);
            }
            _ => self.children(node, &context),
        }
    }
}

fn mark_of(node: &Node, tag: &str) -> Option<String> {
    match tag {
        "b" | "strong" => Some("<b>".to_owned()),
        "i" | "em" => Some("<i>".to_owned()),
        "s" | "strike" | "del" => Some("<del>".to_owned()),
        "code" | "tt" => Some("<code>".to_owned()),
        "a" => {
            let url = node
                .attr("href")
                .filter(|url| is_safe_link(url) && url.len() <= 2_000)?;
            Some(format!("<a href=\"{}\">", escape(url.trim())))
        }
        _ => None,
    }
}

/// Whether a table holds data rather than layout: its rows are of equal length, and it has no
/// pictures, tables or blocks other than paragraphs.
fn is_grid(table: &Node) -> bool {
    let mut widths = Vec::new();
    let has_layout = table.find(|node| {
        let tag = node.tag_name().unwrap_or_default();
        match (tag, widths.last_mut()) {
            ("tr", _) => widths.push(0),
            ("td" | "th", Some(width)) => *width += 1,
            _ => {}
        }
        node != table && (among("table img caption", tag) || (tag != "p" && among(BLOCKS, tag)))
    });
    has_layout.is_none()
        && table.attr("role").is_none_or(|role| role != "presentation")
        && widths.len() > 1
        && widths.iter().all(|&width| width > 1 && width == widths[0])
}
