//! Reads as much CSS as it takes to tell whether text can be seen.

use std::cell::Cell;
use std::collections::HashMap;

use htmd::node::Node;

use super::among;

/// The rules of a document's style sheets that name one tag, class or id and always apply.
#[derive(Default)]
pub struct Sheet {
    rules: HashMap<String, String>,
    exists: bool,
    /// How many bytes of declarations have been applied to elements.
    pub applied: Cell<usize>,
}

impl Sheet {
    pub fn of(root: &Node) -> Self {
        let mut sheet = Self::default();
        root.find(|node| {
            if node.tag_name() == Some("style")
                && let Some(css) = node.first_child()
            {
                sheet.add(&css.text().map(|css| plain_css(&css)).unwrap_or_default());
            }
            false
        });
        sheet
    }

    fn add(&mut self, css: &str) {
        const MAX_RULE_BYTES: usize = 2_000;
        self.exists = true;
        let mut depth = 0_usize;
        for block in css.split('}') {
            if let (0, Some((selectors, body))) = (depth, block.split_once('{'))
                && !body.contains('{')
            {
                for selector in selectors.rsplit(';').next().unwrap_or_default().split(',') {
                    let rule = self.rules.entry(selector.trim().to_owned()).or_default();
                    if rule.len() + body.len() < MAX_RULE_BYTES {
                        rule.push_str(&format!("{body};"));
                    }
                }
            }
            depth = (depth + block.matches('{').count()).saturating_sub(1);
        }
    }

    /// The declarations for an element, the weakest first.
    fn style_of(&self, node: &Node) -> String {
        let attributes = node.attrs();
        let value = |name| {
            attributes
                .get(name)
                .unwrap_or_default()
                .to_ascii_lowercase()
        };
        let tag = node.tag_name().unwrap_or_default();
        let mut selectors = vec![tag.to_owned()];
        for (sign, names) in [('.', value("class")), ('#', value("id"))] {
            for name in names.split_whitespace().take(16) {
                selectors.extend([format!("{sign}{name}"), format!("{tag}{sign}{name}")]);
            }
        }
        let rules = selectors
            .iter()
            .filter_map(|selector| self.rules.get(selector));
        rules.cloned().chain([plain_css(&value("style"))]).collect()
    }
}

/// The CSS in lower case and without its comments.
fn plain_css(css: &str) -> String {
    let mut parts = css.split("/*");
    let start = parts.next();
    let rest = parts.filter_map(|part| Some(part.split_once("*/")?.1));
    start
        .into_iter()
        .chain(rest)
        .collect::<String>()
        .replace("<!--", "")
        .to_ascii_lowercase()
}

/// Whether an element can be seen. All but `gone` can be undone by an element inside it.
#[derive(Clone, Default)]
pub struct Visibility {
    pub gone: bool,
    invisible: bool,
    tiny: bool,
    colour: Option<String>,
    background: Option<String>,
}

impl Visibility {
    pub fn shows_text(&self) -> bool {
        let blends_in = self.colour.as_ref().is_some_and(|colour| {
            colour == "transparent" || Some(colour) == self.background.as_ref()
        });
        !(self.gone || self.invisible || self.tiny || blends_in)
    }

    pub fn inside(&self, node: &Node, sheet: &Sheet) -> Self {
        let style = sheet.style_of(node);
        sheet.applied.set(sheet.applied.get() + style.len());
        let mut declared = HashMap::new();
        for wanted in [false, true] {
            for (name, value) in style.split(';').filter_map(|rule| rule.split_once(':')) {
                if value.contains('!') == wanted {
                    declared.insert(
                        name.trim(),
                        value.split('!').next().unwrap_or_default().trim(),
                    );
                }
            }
        }
        let attributes = node.attrs();
        let get = |name: &str| declared.get(name).copied();
        let any_at_most = |names: &str, most: f32| {
            names
                .split(' ')
                .filter_map(get)
                .filter_map(pixels)
                .any(|size| size <= most)
        };
        let is_clipped = ["overflow", "overflow-x", "overflow-y"]
            .into_iter()
            .filter_map(get)
            .any(|overflow| overflow != "visible");
        let is_pixel = node.tag_name() == Some("img")
            && (any_at_most("width height", 2.0)
                || ["width", "height"]
                    .iter()
                    .filter_map(|side| pixels(attributes.get(side)?))
                    .any(|size| size <= 2.0));
        let mut look = self.clone();
        look.gone |= attributes.get("hidden").is_some()
            || get("display") == Some("none")
            || get("opacity")
                .and_then(|value| value.trim_end_matches('%').parse::<f32>().ok())
                .is_some_and(|opacity| opacity < 0.05)
            || (is_clipped && any_at_most("width height max-width max-height", 1.0))
            || any_at_most("left right top text-indent margin-left margin-top", -500.0)
            || get("clip").is_some_and(|clip| {
                clip.starts_with("rect") && !clip.contains(|c| ('2'..='9').contains(&c))
            })
            || get("transform").is_some_and(|transform| transform.contains("scale(0)"))
            || is_pixel;
        if let Some(visibility) = get("visibility").filter(|value| *value != "inherit") {
            look.invisible = among("hidden collapse", visibility);
        }
        if let Some(size) = get("font-size").or_else(|| {
            get("font")?
                .split([' ', '/'])
                .find(|part| part.ends_with("px") || *part == "0")
        }) {
            let is_relative = size == "inherit"
                || size.ends_with('%')
                || (size.ends_with("em") && !size.ends_with("rem"));
            look.tiny = pixels(size).is_some_and(|size| size <= 2.0) || (is_relative && self.tiny);
        }
        if node.tag_name() == Some("html") && !sheet.exists {
            look.background = Some(colour("white"));
        }
        if let Some(value) = get("color").or(attributes.get("color")) {
            look.colour = Some(colour(value));
        } else if node.tag_name() == Some("a") {
            look.colour = None;
        }
        let behind = get("background-image")
            .or(attributes.get("background"))
            .filter(|image| *image != "none")
            .or(get("background-color"))
            .or(get("background"))
            .or(attributes.get("bgcolor"));
        if let Some(value) = behind
            .map(colour)
            .filter(|value| !among("transparent none inherit", value))
        {
            look.background = Some(value);
        }
        look
    }
}

fn pixels(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let scale = match &length[number.len()..] {
        "" | "px" => 1.0,
        "pt" => 1.33,
        "%" => 0.16,
        _ => 16.0,
    };
    Some(number.parse::<f32>().ok()? * scale)
}

/// Returns one spelling for all the usual ways to write the same colour.
fn colour(value: &str) -> String {
    // Each element keeps its own copy of the value, so a long one is cut.
    const MAX_BYTES: usize = 200;
    let mut value = value.to_ascii_lowercase().replace(' ', "");
    value.truncate(value.floor_char_boundary(MAX_BYTES));
    if let Some((_, parts)) = value
        .strip_suffix(')')
        .filter(|value| value.starts_with("rgb"))
        .and_then(|value| value.split_once('('))
    {
        let parts: Vec<f32> = parts
            .split(',')
            .filter_map(|part| part.parse().ok())
            .collect();
        return match parts[..] {
            [_, _, _, alpha] if alpha < 0.05 => "transparent".to_owned(),
            [red, green, blue, ..] => {
                format!("#{}", hex::encode([red as u8, green as u8, blue as u8]))
            }
            _ => value,
        };
    }
    match value.as_bytes() {
        b"white" => "#ffffff".to_owned(),
        b"black" => "#000000".to_owned(),
        &[b'#', r, g, b] => String::from_utf8_lossy(&[b'#', r, r, g, g, b, b]).into_owned(),
        _ => value,
    }
}
