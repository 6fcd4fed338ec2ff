//! The HTML of mails and notes, and the Markdown and HTML that callers give.

use htmd::HtmlToMarkdown;
use shortcuts_mcp::fuzzing::{note_html, note_markdown};
use shortcuts_mcp::text::html::{
    html_to_markdown, markdown_to_html, sanitize_html, text_of, text_to_html,
};
use shortcuts_mcp::text::is_invisible;

use crate::on_text;

const ACTIVE_TAGS: &str = "script style iframe object embed svg math form input link meta base";
const SAFE_SCHEMES: &str = "http https mailto tel sms facetime message notes applenotes";

pub fn html(bytes: &[u8]) {
    let check: fn(&str) = match bytes.len() % 3 {
        0 => |html| assert_readable(html, &html_to_markdown(html).text),
        1 => |html| assert_readable(html, &note_markdown(html).text),
        _ => |html| assert_inert(&sanitize_html(html).unwrap_or_default()),
    };
    on_text(bytes, &[check]);
}

pub fn markdown(bytes: &[u8]) {
    let check: fn(&str) = match bytes.len() % 3 {
        0 => |text| assert_inert(&markdown_to_html(text)),
        1 => |text| assert_inert(&note_html(text).unwrap_or_default()),
        _ => text_stays_text,
    };
    on_text(bytes, &[check]);
}

fn text_stays_text(text: &str) {
    let html = text_to_html(text);
    assert_inert(&html);
    // HTML has no way to write a NUL.
    let marks = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '\0', "");
    assert_eq!(marks(&text_of(&html)), marks(text));
}

/// Nothing that only a model would see, and no flood from a small page.
fn assert_readable(html: &str, markdown: &str) {
    // A link's address is cleaned later, with the whole result.
    assert!(markdown.contains("](") || markdown.contains('<') || !markdown.contains(is_invisible));
    assert!(markdown.len() <= 10_000 + 200 * html.len());
}

/// As a browser parses it, it runs nothing and loads nothing.
fn assert_inert(html: &str) {
    let among = |names: &str, name: &str| names.split(' ').any(|own| own == name);
    let tree = HtmlToMarkdown::new().html_to_tree(html).expect("a tree");
    tree.root().find(|node| {
        assert!(
            !among(ACTIVE_TAGS, node.tag_name().unwrap_or("-")),
            "{html}"
        );
        for name in ["onclick", "onerror", "onload", "srcset", "background"] {
            assert!(node.attr(name).is_none(), "{html}");
        }
        if let Some(source) = node.attr("src") {
            assert!(source.starts_with("data:image/"), "{html}");
        }
        if let Some(style) = node.attr("style") {
            assert!(!style.to_lowercase().contains("url("), "{html}");
        }
        if let Some(link) = node.attr("href").and_then(|to| url::Url::parse(&to).ok()) {
            assert!(among(SAFE_SCHEMES, link.scheme()), "{html}");
        }
        false
    });
}
