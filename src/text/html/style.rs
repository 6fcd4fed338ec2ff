//! Finds the CSS that applies to an element, and tells from it whether text can be seen.

use std::cell::Cell;
use std::collections::HashMap;

use htmd::node::Node;

use super::among;

/// The key of the rules whose last part has only attributes.
const NO_NAME: &str = "[]";

/// The rules of a document's style sheets that always apply, and name tags, classes, ids or
/// attributes.
#[derive(Default)]
pub struct Sheet {
    rules: HashMap<String, String>,
    /// The parts and declarations of each longer selector, by a name that its last part has.
    nested_rules: HashMap<String, Vec<(Vec<String>, String)>>,
    exists: bool,
    /// How many bytes of selectors and declarations have been applied to elements.
    pub applied: Cell<usize>,
}

/// The declarations that hold for one element.
pub struct Style {
    declared: HashMap<String, String>,
    has_sheet: bool,
}

impl Style {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.declared.get(name).map(String::as_str)
    }

    pub fn font_size(&self) -> Option<&str> {
        let is_size = |part: &&str| part.ends_with("px") || *part == "0";
        (self.get("font-size")).or_else(|| self.get("font")?.split([' ', '/']).find(is_size))
    }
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
        self.exists = true;
        let mut depth = 0_usize;
        for block in css.split('}') {
            if let (0, Some((selectors, body))) = (depth, block.split_once('{'))
                && !body.contains('{')
            {
                for selector in selectors.rsplit(';').next().unwrap_or_default().split(',') {
                    self.add_rule(selector, body);
                }
            }
            depth = (depth + block.matches('{').count()).saturating_sub(1);
        }
    }

    fn add_rule(&mut self, selector: &str, body: &str) {
        const MAX_RULE_BYTES: usize = 2_000;
        const MAX_NESTED_RULES: usize = 8;
        let parts = selector.split(|c: char| c.is_whitespace() || c == '>');
        let parts = Vec::from_iter(parts.filter(|it| !it.is_empty()).map(str::to_owned));
        let last = parts.last().cloned().unwrap_or_default();
        let is_simple = last.matches(['.', '#']).count() < 2 && !last.contains('[');
        if parts.len() < 2 && is_simple {
            let rule = self.rules.entry(last).or_default();
            if rule.len() + body.len() < MAX_RULE_BYTES {
                rule.push_str(&format!("{body};"));
            }
            return;
        }
        // Looking through an element's ancestors is slow, so only what changes a meaning is kept.
        let matters =
            |rule: &&str| rule.contains("line-through") || rule.contains("vertical-align");
        if body.len() + selector.len() < MAX_RULE_BYTES {
            let kept = body.split(';').filter(matters).map(|it| format!("{it};"));
            let kept = String::from_iter(kept);
            let name = conditions(&last).filter(|it| !it.starts_with('[')).last();
            let name = name.unwrap_or(NO_NAME).to_owned();
            let rules = self.nested_rules.entry(name).or_default();
            if !kept.is_empty() && rules.len() < MAX_NESTED_RULES {
                rules.push((parts, kept));
            }
        }
    }

    pub fn style_of(&self, node: &Node) -> Style {
        let selectors = selectors_of(node);
        let rules = selectors.iter().filter_map(|it| self.rules.get(it));
        let names = std::iter::once(NO_NAME).chain(selectors.iter().map(String::as_str));
        let nested = names.filter_map(|it| self.nested_rules.get(it));
        let nested = nested.flatten().filter(|it| self.selects(&it.0, node));
        let own = node.attr("style").map(|style| plain_css(&style));
        // The weakest come first.
        let css = rules.chain(nested.map(|it| &it.1)).chain(&own);
        let css = String::from_iter(css.map(String::as_str));
        self.applied.update(|bytes| bytes + css.len());
        let mut declared = HashMap::new();
        for is_important in [false, true] {
            for (name, value) in css.split(';').filter_map(|rule| rule.split_once(':')) {
                if value.contains('!') == is_important {
                    let value = value.split('!').next().unwrap_or_default();
                    declared.insert(name.trim().to_owned(), value.trim().to_owned());
                }
            }
        }
        Style {
            declared,
            has_sheet: self.exists,
        }
    }

    /// Whether a node fits a selector's last part, and its ancestors fit the others in order.
    fn selects(&self, parts: &[String], node: &Node) -> bool {
        let mut ancestors = std::iter::successors(node.parent(), Node::parent);
        parts.split_last().is_some_and(|(last, outer)| {
            self.fits(node, last)
                && (outer.iter().rev()).all(|part| ancestors.any(|it| self.fits(&it, part)))
        })
    }

    fn fits(&self, node: &Node, part: &str) -> bool {
        let own = selectors_of(node);
        let bytes = ["class", "id"].map(|it| node.attr(it).map_or(8, |it| it.len()));
        let work = bytes[0] + bytes[1] + part.len();
        self.applied.update(|so_far| so_far + work);
        conditions(part).all(|condition| {
            let test = condition.strip_prefix('[');
            let Some(test) = test.and_then(|it| it.strip_suffix(']')) else {
                return own.iter().any(|it| it == condition);
            };
            match test.split_once('=') {
                Some((name, value)) => (node.attr(name))
                    .is_some_and(|it| it.eq_ignore_ascii_case(value.trim_matches(['"', '\'']))),
                None => node.attr(test).is_some(),
            }
        })
    }
}

/// Splits a part of a selector such as `p.old[lang=en]` into `p`, `.old` and `[lang=en]`.
fn conditions(mut part: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = part.chars().next()?.len_utf8();
        let end = match part.starts_with('[') {
            true => part.find(']').map(|at| at + 1),
            false => part[first..].find(['.', '#', '[']).map(|at| at + first),
        };
        let (condition, rest) = part.split_at(end.unwrap_or(part.len()));
        part = rest;
        Some(condition)
    })
}

/// The simple selectors that match an element, the weakest first.
fn selectors_of(node: &Node) -> Vec<String> {
    let tag = node.tag_name().unwrap_or_default();
    let mut selectors = vec![tag.to_owned()];
    for (sign, attribute) in [('.', "class"), ('#', "id")] {
        let names = node.attr(attribute).map(|names| names.to_ascii_lowercase());
        for name in names.unwrap_or_default().split_whitespace().take(16) {
            selectors.extend([format!("{sign}{name}"), format!("{tag}{sign}{name}")]);
        }
    }
    selectors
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

    pub fn inside(&self, node: &Node, style: &Style) -> Self {
        let attributes = node.attrs();
        let get = |name: &str| style.get(name);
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
        if let Some(size) = style.font_size() {
            let is_relative = size == "inherit"
                || size.ends_with('%')
                || (size.ends_with("em") && !size.ends_with("rem"));
            look.tiny = pixels(size).is_some_and(|size| size <= 2.0) || (is_relative && self.tiny);
        }
        if node.tag_name() == Some("html") && !style.has_sheet {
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

pub fn pixels(length: &str) -> Option<f32> {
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
