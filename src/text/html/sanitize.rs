//! Strips a caller's own HTML of everything but its text and formatting.

use htmd::HtmlToMarkdown;
use htmd::node::Node;

use super::bounds::truncate_to_limits;
use super::style::{Sheet, Visibility};
use super::{BLOCKS, LINES, MAX_DEPTH, UNSHOWN, among, escape, link_of};
use crate::text::without_invisible;

const OTHER_FORMATTING: &str = "a b strong i em u s strike del ins sub sup small big span font code tt br img thead tbody tfoot td th";
const PLAIN_ATTRIBUTES: &str = "align valign alt bgcolor border cellpadding cellspacing color colspan rowspan dir face height width size start type value reversed";

/// Returns a caller's HTML with only formatting left: no script, style sheet, form, remote image or
/// hidden text. Returns `None` if the HTML is too big or too deep to check.
pub fn sanitize_html(html: &str) -> Option<String> {
    if truncate_to_limits(html).len() < html.len() {
        return None;
    }
    let tree = HtmlToMarkdown::new().html_to_tree(html).ok()?;
    let mut clean = String::new();
    copy_formatting(&tree.root(), &Visibility::default(), 0, &mut clean)?;
    Some(clean)
}

fn copy_formatting(
    parent: &Node,
    visibility: &Visibility,
    depth: usize,
    clean: &mut String,
) -> Option<()> {
    if depth > MAX_DEPTH {
        return None;
    }
    for node in &parent.children() {
        if let Some(text) = node.text().filter(|_| visibility.shows_text()) {
            clean.push_str(&escape(&without_invisible(&text)));
        }
        let Some(tag) = node.tag_name().filter(|tag| !among(UNSHOWN, tag)) else {
            continue;
        };
        let visibility = visibility.inside(&node, &Sheet::default().style_of(&node));
        let attributes = node.attrs();
        let is_embedded = |source: &str| {
            ["png", "jpeg", "gif"]
                .iter()
                .any(|kind| source.starts_with(&format!("data:image/{kind};base64,")))
        };
        if visibility.gone || (tag == "img" && !attributes.get("src").is_some_and(is_embedded)) {
            continue;
        }
        let is_kept = [BLOCKS, LINES, OTHER_FORMATTING]
            .iter()
            .any(|names| among(names, tag))
            && tag != "form";
        if is_kept {
            clean.push_str(&format!("<{tag}"));
            for name in PLAIN_ATTRIBUTES.split(' ').chain(["href", "src", "style"]) {
                let value = attributes.get(name).and_then(|value| match name {
                    "href" => link_of(&node).filter(|_| tag == "a"),
                    "src" => (tag == "img").then(|| value.to_owned()),
                    "style" => Some(inert_style(value)).filter(|style| !style.is_empty()),
                    _ => Some(value.to_owned()),
                });
                if let Some(value) = value {
                    clean.push_str(&format!(" {name}=\"{}\"", escape(&value)));
                }
            }
            clean.push('>');
        }
        copy_formatting(&node, &visibility, depth + 1, clean)?;
        if is_kept && !among("br hr img", tag) {
            clean.push_str(&format!("</{tag}>"));
        }
    }
    Some(())
}

/// Removes each declaration that could load something, or turn letters round. CSS loads things only
/// through functions, so only `rgb` and `rgba` are allowed.
fn inert_style(style: &str) -> String {
    let is_inert = |declaration: &&str| {
        let rest = declaration.replace("rgb(", "").replace("rgba(", "");
        declaration.contains(':')
            && !rest.contains(['(', '\\', '@'])
            && !rest.to_ascii_lowercase().contains("unicode-bidi")
    };
    style
        .split(';')
        .filter(is_inert)
        .collect::<Vec<_>>()
        .join(";")
}
