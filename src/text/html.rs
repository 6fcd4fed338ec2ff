//! Turns HTML into clean Markdown, and turns Markdown, text or a caller's HTML into HTML that runs
//! and loads nothing.

mod bounds;
mod grid;
mod layout;
mod line;
mod lists;
mod outline;
mod parse_cost;
mod restore;
mod sanitize;
mod style;
#[cfg(test)]
mod tests;

use htmd::HtmlToMarkdown;
use htmd::node::Node;
use pulldown_cmark::{Event, Tag};

use self::bounds::{MAX_BYTES, MAX_TAGS, truncate_to_limits, without_base64};
use self::outline::Outline;
pub use self::restore::restore_meaning;
pub use self::sanitize::sanitize_html;
use super::url::{as_link_address, is_safe_link};
use super::{is_line_break, markdown};

#[derive(Debug, Default)]
pub struct Markdown {
    pub text: String,
    /// The same words as plain text, as [`markdown_to_text`] gives them.
    pub plain: String,
    /// The HTML was too big or too deep to read whole.
    pub cut: bool,
    /// The HTML had text that a reader would not see.
    pub dropped_hidden: bool,
}

/// Reads the HTML parts of one document, which share the bounds on what is read.
#[derive(Default)]
pub struct Parts {
    bytes: usize,
    tags: usize,
    pub cut: bool,
    pub dropped_hidden: bool,
}

impl Parts {
    pub fn read(&mut self, html: &str) -> Markdown {
        self.cut |= self.bytes > MAX_BYTES || self.tags > MAX_TAGS;
        if self.cut {
            return Markdown::default();
        }
        let html = without_base64(html);
        let read = html_to_markdown(&html);
        self.bytes += html.len().max(read.text.len());
        self.tags += html.matches('<').count();
        self.cut = read.cut;
        self.dropped_hidden |= read.dropped_hidden;
        read
    }
}

/// Converts what a reader would see to Markdown. Each line break in the result stands for a break
/// in the original.
pub fn html_to_markdown(html: &str) -> Markdown {
    let html = without_base64(html);
    let within = truncate_to_limits(&html);
    let Ok(tree) = HtmlToMarkdown::new().html_to_tree(within) else {
        return Markdown {
            cut: true,
            ..Markdown::default()
        };
    };
    let outline = Outline::of(&tree.root());
    Markdown {
        text: markdown::to_markdown(&outline.blocks),
        plain: markdown::to_plain_text(&outline.blocks),
        cut: outline.cut || within.len() < html.len(),
        dropped_hidden: outline.dropped_hidden,
    }
}

/// Converts Markdown to HTML. Whatever is not a deliberate mark stays as typed, raw HTML included.
/// An image becomes a link to its address, and every line break is kept.
pub fn markdown_to_html(markdown: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, harmless_events(markdown));
    html
}

/// The words that a reader of [`markdown_to_html`] sees, for a dialog or a message in plain text.
/// A link is followed by its address, and struck words keep their `~~`.
pub fn markdown_to_text(markdown: &str) -> String {
    markdown::to_plain_text(&markdown::parse(markdown))
}

/// The events behind [`markdown_to_html`], for an app that lays blocks out in its own way.
pub fn harmless_events(markdown: &str) -> impl Iterator<Item = Event<'_>> {
    let events = markdown::to_events(&markdown::parse(markdown));
    // The crate's own writer would percent-encode brackets and letters, and so change an address.
    events.into_iter().map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            let address = escape(&as_link_address(&dest_url));
            Event::InlineHtml(format!("<a href=\"{address}\">").into())
        }
        other => other,
    })
}

/// Puts each line in a `<div>` of its own, and keeps its spacing.
pub fn text_to_html(text: &str) -> String {
    let line = |line: &str| match escape(line).replace("  ", " &nbsp;") {
        line if line.is_empty() => "<div><br></div>".to_owned(),
        line => match line.strip_prefix(' ') {
            Some(rest) => format!("<div>&nbsp;{rest}</div>"),
            None => format!("<div>{line}</div>"),
        },
    };
    let text = text.replace("\r\n", "\n").replace(is_line_break, "\n");
    text.lines().map(line).collect()
}

/// All of a document's text, seen or not, with nothing between its blocks.
pub fn text_of(html: &str) -> String {
    let mut text = String::new();
    if let Ok(tree) = HtmlToMarkdown::new().html_to_tree(html) {
        tree.root().find(|node| {
            text.push_str(node.text().as_deref().unwrap_or_default());
            false
        });
    }
    text
}

/// Returns how the text in a `<sup>` or `<sub>` tag reads after a word, if that is not as it stands.
pub fn shifted_text(tag: &str, text: &str) -> Option<String> {
    match tag {
        "sup" => line::shifted(text, layout::Shift::Up, true),
        "sub" => line::shifted(text, layout::Shift::Down, true),
        _ => None,
    }
}

/// Makes text safe to put between tags or in a quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

const MAX_DEPTH: usize = 150;
/// Elements whose content is not the document's text.
const UNSHOWN: &str = "head title script style template iframe object embed svg noembed noframes noscript datalist select audio video canvas";
const BLOCKS: &str = "p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre hr";
const LINES: &str = "div center table caption tr dl dt dd section article header footer main nav aside address figure figcaption form fieldset details summary";

/// Whether `name` is one of the `names`, which are separated by spaces.
fn among(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// The address that an element links to, unless it is unsafe or too long to show.
fn link_of(node: &Node) -> Option<String> {
    const MAX_BYTES: usize = 8_000;
    let address = node.attr("href").filter(|it| it.len() <= MAX_BYTES)?;
    is_safe_link(&address).then(|| as_link_address(&address))
}
