//! Reads as much of an element's place and style as changes what its text means: whether it is
//! struck, raised or lowered, and whether it stands apart from the text beside it.

use htmd::node::Node;

use super::style::{Style, pixels};
use super::{LINES, among};

const USUAL_SIZE: f32 = 16.0;
/// The sizes that `<font size>` names.
const FONT_SIZES: [f32; 7] = [10.0, 13.0, 16.0, 18.0, 24.0, 32.0, 48.0];

/// What an element's edges keep apart, the weakest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spacing {
    #[default]
    None,
    Digits,
    Words,
    Cell,
    Line,
}

#[derive(Clone, Copy)]
pub enum Shift {
    Up,
    Down,
}

#[derive(Clone)]
pub struct Layout {
    pub spacing: Spacing,
    pub is_struck: bool,
    pub shift: Option<Shift>,
    /// The size of the text, in pixels.
    pub size: f32,
    pub keeps_lines: bool,
    pub keeps_spaces: bool,
    /// How a list's items are marked, as the `type` of an `<ol>` says it, or `-` or ` `.
    pub marker: char,
    /// Whether the element lays its children out side by side.
    is_row: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            spacing: Spacing::None,
            is_struck: false,
            shift: None,
            size: USUAL_SIZE,
            keeps_lines: false,
            keeps_spaces: false,
            marker: '-',
            is_row: false,
        }
    }
}

impl Layout {
    pub fn inside(&self, node: &Node, style: &Style) -> Self {
        let tag = node.tag_name().unwrap_or_default();
        let display = style.get("display").unwrap_or_default();
        let size = self.size_of(node, tag, style);
        let spacing = self.spacing_of(tag, display, style);
        let is_inline = spacing < Spacing::Cell;
        let is_struck = match style
            .get("text-decoration-line")
            .or(style.get("text-decoration"))
        {
            // A page that shows deleted words by their colour has deleted them all the same.
            Some(lines) => lines.contains("line-through") || tag == "del",
            None => among("s strike del", tag),
        };
        let spaces = style.get("white-space").or((tag == "pre").then_some("pre"));
        let spaces = spaces.filter(|it| *it != "inherit");
        Self {
            spacing,
            is_struck: self.is_struck || is_struck,
            shift: (shift_of(tag, style, size < self.size).filter(|_| is_inline)).or(self.shift),
            size,
            keeps_lines: spaces.map_or(self.keeps_lines, |it| it.contains("pre")),
            keeps_spaces: spaces.map_or(self.keeps_spaces, |it| among("pre pre-wrap", it)),
            marker: marker_of(node, tag, style).unwrap_or(self.marker),
            is_row: display.contains("flex") || display.contains("grid"),
        }
    }

    fn size_of(&self, node: &Node, tag: &str, style: &Style) -> f32 {
        let times = |size: &str, unit| size.strip_suffix(unit)?.parse::<f32>().ok();
        let of_font = || {
            let size: usize = node.attr("size").filter(|_| tag == "font")?.parse().ok()?;
            FONT_SIZES.get(size.checked_sub(1)?).copied()
        };
        let size = match style.font_size() {
            Some(size) if size.contains("small") => Some(self.size * 0.8),
            Some(size) if size.contains("large") => Some(self.size * 1.2),
            Some(size) => (times(size, "em").or(times(size, "%").map(|percent| percent / 100.0)))
                .map(|factor| factor * self.size)
                .or(pixels(size)),
            None if tag == "small" => Some(self.size * 0.8),
            None if tag == "big" => Some(self.size * 1.2),
            None => of_font(),
        };
        size.unwrap_or(self.size)
    }

    fn spacing_of(&self, tag: &str, display: &str, style: &Style) -> Spacing {
        let is_set = |name: &str| {
            let mut lengths = style.get(name).unwrap_or_default().split(' ');
            lengths.any(|length| pixels(length).is_some_and(|length| length != 0.0))
        };
        let any_set = |names: &str| names.split(' ').any(is_set);
        let is_one_of = |name, values| style.get(name).is_some_and(|it| among(values, it));
        if among(LINES, tag)
            || among("li legend hgroup menu dialog body", tag)
            || among("block flex grid list-item table table-row", display)
        {
            Spacing::Line
        } else if among("td th", tag) || display == "table-cell" {
            Spacing::Cell
        } else if self.is_row
            || among("button input textarea rt q", tag)
            || is_one_of("position", "absolute fixed")
            || any_set("margin margin-left margin-right padding padding-left padding-right")
        {
            Spacing::Words
        } else if display.starts_with("inline-")
            || among("label mn", tag)
            || is_one_of("float", "left right")
            || style
                .get("vertical-align")
                .is_some_and(|it| it != "baseline")
            || any_set("top bottom border border-left border-right")
        {
            Spacing::Digits
        } else {
            Spacing::None
        }
    }
}

/// Text that is only aligned with the top, or moved a little, is raised if it is smaller too.
fn shift_of(tag: &str, style: &Style, is_smaller: bool) -> Option<Shift> {
    let align = style
        .get("vertical-align")
        .or(style.get("font-variant-position"));
    let length = |name| style.get(name).and_then(pixels);
    let height = (length("vertical-align").or(length("bottom"))).or(length("top").map(|it| -it));
    match (tag, align) {
        ("sup", _) | (_, Some("super")) => Some(Shift::Up),
        ("sub", _) | (_, Some("sub")) => Some(Shift::Down),
        _ if !is_smaller => None,
        (_, Some("top" | "text-top")) => Some(Shift::Up),
        _ if height? > 0.0 => Some(Shift::Up),
        _ => (height? < 0.0).then_some(Shift::Down),
    }
}

fn marker_of(node: &Node, tag: &str, style: &Style) -> Option<char> {
    if !among("ul ol li", tag) {
        return None;
    }
    let styled = style.get("list-style-type").or(style.get("list-style"));
    let styled = styled
        .unwrap_or_default()
        .split(' ')
        .find_map(|name| match name {
            "decimal" | "decimal-leading-zero" => Some('1'),
            "lower-alpha" | "lower-latin" => Some('a'),
            "upper-alpha" | "upper-latin" => Some('A'),
            "lower-roman" => Some('i'),
            "upper-roman" => Some('I'),
            "disc" | "circle" | "square" => Some('-'),
            "none" => Some(' '),
            _ => None,
        });
    let typed = node.attr("type").filter(|it| among("1 a A i I", it));
    (styled.or_else(|| typed?.chars().next())).or(match tag {
        "ul" => Some('-'),
        "ol" => Some('1'),
        _ => None,
    })
}
