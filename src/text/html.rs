//! Turns HTML into clean Markdown, and turns Markdown, text or a caller's HTML into HTML that runs
//! and loads nothing.

mod bounds;
mod definitions;
mod outline;
mod parse_cost;
mod sanitize;
mod style;
#[cfg(test)]
mod tests;

use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, HrStyle, Options};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use self::bounds::{MAX_BYTES, MAX_TAGS, truncate_to_limits, without_base64};
pub use self::sanitize::sanitize_html;
use super::url::scheme;

#[derive(Debug, Default)]
pub struct Markdown {
    pub text: String,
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
    pub fn markdown(&mut self, html: &str) -> String {
        self.cut |= self.bytes > MAX_BYTES || self.tags > MAX_TAGS;
        if self.cut {
            return String::new();
        }
        let html = without_base64(html);
        let read = html_to_markdown(&html);
        self.bytes += html.len().max(read.text.len());
        self.tags += html.matches('<').count();
        self.cut = read.cut;
        self.dropped_hidden |= read.dropped_hidden;
        read.text
    }
}

/// Converts what a reader would see to Markdown. Each line break in the result stands for a break
/// in the original.
pub fn html_to_markdown(html: &str) -> Markdown {
    let html = without_base64(html);
    let within = truncate_to_limits(&html);
    let converter = HtmlToMarkdown::builder()
        .options(Options {
            bullet_list_marker: BulletListMarker::Dash,
            hr_style: HrStyle::Dashes,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            pad_table_cells: false,
            bare_pre_as_code_block: true,
            ..Options::default()
        })
        .build();
    let converted = converter.html_to_tree(within).and_then(|tree| {
        let (visible, found) = outline::visible_html(&tree.root());
        Ok(Markdown {
            text: tidy(&converter.convert(visible.as_str())?),
            cut: found.cut || within.len() < html.len(),
            ..found
        })
    });
    converted.unwrap_or(Markdown {
        cut: true,
        ..Markdown::default()
    })
}

/// Converts Markdown to HTML. Raw HTML stays text, an image becomes a link to its address, and
/// every line break is kept.
pub fn markdown_to_html(markdown: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, harmless_events(markdown));
    html
}

/// The words that a reader of [`markdown_to_html`] sees, for a dialog or a message in plain text.
pub fn markdown_to_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in harmless_events(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::HardBreak | Event::End(TagEnd::Item | TagEnd::Heading(_)) => text += "\n",
            Event::End(TagEnd::Paragraph) => text += "\n\n",
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

/// The events behind [`markdown_to_html`], for an app that lays blocks out in its own way.
pub fn harmless_events(markdown: &str) -> impl Iterator<Item = Event<'_>> {
    use pulldown_cmark::Options;
    let extensions = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut kept_links = Vec::new();
    let markdown = definitions::kept_as_text(markdown, extensions);
    let events = Vec::from_iter(Parser::new_ext(&markdown, extensions).map(Event::into_static));
    flattened(events).flat_map(move |event| match event {
        Event::Start(Tag::HtmlBlock) => vec![Event::Start(Tag::Paragraph)],
        Event::End(TagEnd::HtmlBlock) => vec![Event::End(TagEnd::Paragraph)],
        Event::Html(line) if line.ends_with('\n') => {
            vec![
                Event::Text(line.trim_end().to_owned().into()),
                Event::HardBreak,
            ]
        }
        Event::Html(text) | Event::InlineHtml(text) => vec![Event::Text(text)],
        Event::SoftBreak => vec![Event::HardBreak],
        Event::Start(
            Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            }
            | Tag::Image {
                link_type,
                dest_url,
                title,
                id,
            },
        ) => {
            let is_address = link_type == pulldown_cmark::LinkType::Email;
            let keep = (is_address || is_safe_link(&dest_url)) && !kept_links.contains(&true);
            kept_links.push(keep);
            Vec::from_iter(keep.then_some(Event::Start(Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            })))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            Vec::from_iter((kept_links.pop() == Some(true)).then_some(Event::End(TagEnd::Link)))
        }
        other => vec![other],
    })
}

/// Drops each quotation, list or emphasis that is nested too deeply, and keeps all of its text.
fn flattened(events: Vec<Event<'_>>) -> impl Iterator<Item = Event<'_>> {
    const MAX_LEVELS: usize = 60;
    use TagEnd::{BlockQuote, Emphasis, Item, List, Strikethrough, Strong};
    let nests = |end| {
        matches!(
            end,
            BlockQuote(_) | List(_) | Item | Emphasis | Strong | Strikethrough
        )
    };
    let mut depth = 0;
    events.into_iter().filter_map(move |event| match &event {
        Event::Start(tag) if nests(tag.to_end()) => {
            depth += 1;
            (depth <= MAX_LEVELS).then_some(event)
        }
        Event::End(end) if nests(*end) => {
            depth -= 1;
            match depth < MAX_LEVELS {
                true => Some(event),
                false => (*end == Item).then_some(Event::HardBreak),
            }
        }
        _ => Some(event),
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

fn is_safe_link(url: &str) -> bool {
    let safe = "http https mailto tel sms facetime message notes applenotes";
    scheme(url).is_some_and(|scheme| among(safe, &scheme))
}

/// Removes the spaces at the ends of lines, and all but one of several blank lines in a row.
fn tidy(markdown: &str) -> String {
    let mut lines: Vec<&str> = markdown.lines().map(str::trim_end).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.join("\n").trim().to_owned()
}
