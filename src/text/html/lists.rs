//! Gives each item of a list the number or letter that a reader sees.

use htmd::node::Node;

use super::layout::Layout;
use crate::text::markdown::{Block, Line, push_text};

#[derive(Default)]
pub struct Item {
    pub blocks: Vec<Block>,
    /// As in [`Layout::marker`].
    marker: char,
    value: Option<i64>,
}

impl Item {
    pub fn new(node: &Node, layout: &Layout) -> Self {
        Self {
            blocks: Vec::new(),
            marker: layout.marker,
            value: number_in(node, "value"),
        }
    }
}

fn number_in(node: &Node, attribute: &str) -> Option<i64> {
    let number = node.attr(attribute)?.trim().parse::<i32>();
    number.ok().map(i64::from)
}

/// Returns a list, or lines that start with their labels if a list would number them otherwise.
/// The first of `items` is what came before any `<li>`.
pub fn blocks_of(list: &Node, mut items: Vec<Item>) -> Vec<Block> {
    let mut blocks = items.remove(0).blocks;
    let (first, step) = match list.attr("reversed") {
        Some(_) => (items.len() as i64, -1),
        None => (1, 1),
    };
    let mut next = number_in(list, "start").unwrap_or(first);
    let mut labels = Vec::new();
    for item in &mut items {
        let number = item.value.unwrap_or(next);
        labels.push(label(number, item.marker));
        next = number + step;
        if let Some(Block::Text(lines)) = item.blocks.first_mut() {
            unindent(&mut lines[0]);
        }
    }
    let is_numbered = labels.iter().zip(1..).all(|(it, n)| *it == label(n, '1'));
    if items.iter().all(|item| item.blocks.is_empty()) {
        return blocks;
    }
    if is_numbered || labels.iter().all(|label| label == "- ") {
        let items = items.into_iter().map(|item| item.blocks).collect();
        blocks.push(Block::List { is_numbered, items });
        return blocks;
    }
    for (item, label) in items.into_iter().zip(labels) {
        let mut inside = item.blocks.into_iter().peekable();
        let mut line = Line::new();
        match inside.peek_mut() {
            Some(Block::Text(lines)) => {
                push_text(&mut line, &label, &[]);
                lines[0].splice(..0, line);
            }
            _ if label.is_empty() => {}
            _ => {
                push_text(&mut line, label.trim_end(), &[]);
                blocks.push(Block::Text(vec![line]));
            }
        }
        blocks.extend(inside);
    }
    blocks
}

fn label(number: i64, marker: char) -> String {
    let count = match (marker.to_ascii_lowercase(), number) {
        (' ', _) => return String::new(),
        ('-', _) => return "- ".to_owned(),
        ('a', 1..) => letters(number),
        ('i', 1..4000) => roman(number),
        _ => number.to_string(),
    };
    match marker.is_uppercase() {
        true => format!("{}. ", count.to_uppercase()),
        false => format!("{count}. "),
    }
}

/// Counts a, b … z, aa, ab.
fn letters(number: i64) -> String {
    let last = char::from(b'a' + ((number - 1) % 26) as u8);
    match (number - 1) / 26 {
        0 => last.to_string(),
        rest => format!("{}{last}", letters(rest)),
    }
}

fn roman(mut number: i64) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut numeral = String::new();
    for (signs, value) in "m cm d cd c xc l xl x ix v iv i".split(' ').zip(values) {
        numeral += &signs.repeat((number / value) as usize);
        number %= value;
    }
    numeral
}

/// Removes the spaces at the start of a line that is to follow a marker.
pub fn unindent(line: &mut Line) {
    if let Some(first) = line.first_mut() {
        first.text = first.text.trim_start().to_owned();
    }
    line.retain(|run| !run.text.is_empty());
}
