//! Finds the headings, lists, quotations, tables and code among a text's lines.
//!
//! A line belongs to a block only by its own marker or indent, so an answer under a quotation is
//! never taken into it. An indent alone, or a line of signs under a title, marks nothing.

use std::cell::Cell;
use std::ops::Range;

use pulldown_cmark::Alignment;

use super::{Block, Line, inline};
use crate::text::is_line_break;

/// Deeper markers stay text.
const MAX_LEVELS: usize = 30;
const TAB_WIDTH: usize = 4;

/// What a line would be if the lines around it agreed.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Text,
    Heading(usize),
    Quote,
    Bullet(char),
    Number(usize),
    Fence(usize),
    Rule,
    /// The line under a table's heading.
    Columns,
}

pub enum Kind {
    Text,
    Heading(usize),
    Quote,
    /// The lines of each item.
    List(Vec<Range<usize>>),
    Code,
    Rule,
    Table,
}

pub struct Lines<'a> {
    lines: &'a [String],
    /// A fence of this length has no end, so no later one that is as long needs to look for it.
    unclosed_fence: Cell<usize>,
}

pub fn parse(markdown: &str) -> Vec<Block> {
    let text = markdown.replace("\r\n", "\n");
    let lines = Vec::from_iter(text.trim_end().split(is_line_break).map(str::to_owned));
    blocks(&lines, 0)
}

fn blocks(lines: &[String], level: usize) -> Vec<Block> {
    let (source, mut blocks) = (Lines::new(lines), Vec::new());
    let (mut text_start, mut at) = (0, 0);
    while at < lines.len() {
        let (kind, end) = match level < MAX_LEVELS {
            true => source.span_at(at),
            false => (Kind::Text, lines.len()),
        };
        if let Some(block) = block(kind, lines, at..end, level + 1) {
            push_paragraphs(&lines[text_start..at], &mut blocks);
            blocks.push(block);
            text_start = end;
        }
        at = end;
    }
    push_paragraphs(&lines[text_start..], &mut blocks);
    blocks
}

fn block(kind: Kind, all: &[String], span: Range<usize>, level: usize) -> Option<Block> {
    let lines = &all[span];
    Some(match kind {
        Kind::Text => return None,
        Kind::Rule => Block::Rule,
        Kind::Heading(rank) => Block::Heading(rank, one_line(after_marker(&lines[0]).trim())),
        Kind::Quote => {
            let inside = lines.iter().map(|line| after_marker(line).to_owned());
            let mut inside = blocks(&Vec::from_iter(inside), level);
            inside.pop_if(|last| *last == Block::Gap);
            Block::Quote(inside)
        }
        Kind::List(items) => Block::List {
            is_numbered: matches!(shape(&lines[0]), Shape::Number(_)),
            items: Vec::from_iter(items.into_iter().map(|item| item_blocks(&all[item], level))),
        },
        Kind::Code => {
            let inside = lines[1..lines.len() - 1].iter();
            let inside = inside.map(|line| dedented(line, indent(&lines[0])));
            Block::Code(Vec::from_iter(inside).join("\n"))
        }
        Kind::Table => {
            let columns = Vec::from_iter(cells(&lines[1], 0).into_iter().map(alignment));
            let row = |line: &String| {
                let cells = cells(line, columns.len()).into_iter();
                let mut row = Vec::from_iter(cells.map(|cell| one_line(&cell.replace("\\|", "|"))));
                row.resize(columns.len(), Line::new());
                row
            };
            let rows = lines[..1].iter().chain(&lines[2..]).map(row).collect();
            Block::Table { columns, rows }
        }
    })
}

fn item_blocks(lines: &[String], level: usize) -> Vec<Block> {
    let first = after_marker(&lines[0]).trim_start();
    let marker = lines[0].split_whitespace().next().unwrap_or_default();
    let offset = indent(&lines[0]) + marker.len() + 1;
    let rest = lines[1..].iter().map(|line| dedented(line, offset));
    let inside = Vec::from_iter([first].into_iter().chain(rest).map(str::to_owned));
    blocks(&inside, level)
}

fn push_paragraphs(lines: &[String], blocks: &mut Vec<Block>) {
    for group in lines.chunk_by(|a, b| is_blank(a) == is_blank(b)) {
        if !is_blank(&group[0]) {
            let lines = Vec::from_iter(group.iter().map(|line| unescaped(line.trim_end())));
            blocks.push(Block::Text(inline::parse(&lines.join("\n"))));
        } else if !blocks.is_empty() {
            blocks.push(Block::Gap);
        }
    }
}

fn one_line(text: &str) -> Line {
    inline::parse(text).swap_remove(0)
}

impl<'a> Lines<'a> {
    pub fn new(lines: &'a [String]) -> Self {
        Self {
            lines,
            unclosed_fence: Cell::new(usize::MAX),
        }
    }

    /// The line at a place. Beyond either end, that is a blank one.
    fn at(&self, at: usize) -> &str {
        self.lines.get(at).map_or("", String::as_str)
    }

    fn find(&self, from: usize, is_it: impl Fn(&str) -> bool) -> usize {
        let end = self.lines.len();
        (from..end).find(|&at| is_it(self.at(at))).unwrap_or(end)
    }

    /// Returns what starts at a line, and the line after its end.
    pub fn span_at(&self, at: usize) -> (Kind, usize) {
        let (line, text) = (self.at(at), (Kind::Text, at + 1));
        match shape(line) {
            Shape::Bullet(_) | Shape::Number(1) => self.list(at),
            Shape::Heading(rank) => (Kind::Heading(rank), at + 1),
            Shape::Rule if is_blank(self.at(at.wrapping_sub(1))) => (Kind::Rule, at + 1),
            Shape::Quote => {
                let end = self.find(at, |line| shape(line) != Shape::Quote);
                // `> 5 mm` is a comparison.
                let quoted = self.lines[at..end].iter().map(|line| after_marker(line));
                let is_text =
                    quoted.clone().all(starts_with_number) || quoted.clone().all(is_blank);
                (if is_text { Kind::Text } else { Kind::Quote }, end)
            }
            Shape::Fence(width) if width < self.unclosed_fence.get() => {
                let closes = |line: &str| line.len() >= width && line.bytes().all(|b| b == b'`');
                let last = self.find(at + 1, |line| closes(line.trim()));
                if last == self.lines.len() {
                    self.unclosed_fence.set(width);
                    return text;
                }
                (Kind::Code, last + 1)
            }
            Shape::Text | Shape::Columns if shape(self.at(at + 1)) == Shape::Columns => {
                let count = cells(self.at(at + 1), 0).len();
                if !line.contains('|') || cells(line, count).len() != count || is_escaped(line) {
                    return text;
                }
                let is_row = |line: &str| line.contains('|') && cells(line, count).len() <= count;
                (Kind::Table, self.find(at + 2, |line| !is_row(line)))
            }
            _ => text,
        }
    }

    fn list(&self, start: usize) -> (Kind, usize) {
        let (first, inner) = (shape(self.at(start)), indent(self.at(start)) + 2);
        let (mut items, mut at) = (Vec::new(), start);
        let end = loop {
            let next = self.find(at + 1, |line| !is_blank(line) && indent(line) < inner);
            let expected = match first {
                Shape::Number(_) => Shape::Number(items.len() + 2),
                bullet => bullet,
            };
            if shape(self.at(next)) != expected {
                let last = (at..next).rfind(|&at| !is_blank(self.at(at)));
                items.push(at..last.unwrap_or(at) + 1);
                break last.unwrap_or(at) + 1;
            }
            items.push(at..next);
            at = next;
        };
        let lines = &self.lines[start..end];
        let is_beside = |is_it: &dyn Fn(&str) -> bool| {
            let neighbours = [self.at(start.wrapping_sub(1)), self.at(end)];
            neighbours.into_iter().any(is_it)
        };
        let is_text = match first {
            // Answers to questions 1, 2 and 5 are not a list and a line.
            Shape::Number(_) => is_beside(&|line| matches!(bare_shape(line), Shape::Number(_))),
            // A dash is a minus in `- 3 degrees`, and beside a line that starts with a plus.
            Shape::Bullet('-') => {
                (lines.len() == 1 && starts_with_number(after_marker(&lines[0])))
                    || is_beside(&|line| line.trim_start().starts_with("+ "))
            }
            _ => false,
        };
        let is_empty = lines.iter().all(|line| line.split_whitespace().count() < 2);
        match is_text || is_empty {
            true => (Kind::Text, end),
            false => (Kind::List(items), end),
        }
    }
}

fn shape(line: &str) -> Shape {
    let text = line.trim();
    if !text.starts_with(|c: char| c.is_ascii_digit() || "#>-*`|:".contains(c)) {
        return Shape::Text;
    }
    let (marker, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    let is_all = |text: &str, sign: u8| !text.is_empty() && text.bytes().all(|b| b == sign);
    let is_column = |cell: &str| is_all(cell.trim_matches(':'), b'-');
    let ticks = text.len() - text.trim_start_matches('`').len();
    let is_language = |name: &str| !name.trim().contains([' ', '`']);
    let number = marker.strip_suffix('.').filter(|it| !it.starts_with('0'));
    let number = number.and_then(|it| it.parse().ok()).unwrap_or(0);
    match marker {
        _ if marker != "-" && text.contains('|') && cells(text, 0).into_iter().all(is_column) => {
            Shape::Columns
        }
        // These are a divider and a schedule for cron.
        "-" if rest.len() > 1 && rest.split(' ').all(|word| word == "-") => Shape::Text,
        "*" if text.contains("* * ") || text.ends_with("* *") => Shape::Text,
        "-" => Shape::Bullet('-'),
        "*" => Shape::Bullet('*'),
        _ if number > 0 => Shape::Number(number),
        _ if indent(line) >= TAB_WIDTH => Shape::Text,
        ">" => Shape::Quote,
        "---" if rest.is_empty() => Shape::Rule,
        "#" if rest.starts_with("of ") => Shape::Text,
        _ if is_all(marker, b'#') && marker.len() <= 6 && !rest.is_empty() => {
            Shape::Heading(marker.len())
        }
        _ if ticks >= 3 && is_language(&text[ticks..]) => Shape::Fence(ticks),
        _ => Shape::Text,
    }
}

/// Splits a line where its escape goes: after its indent and its number.
fn split_at_sign(line: &str) -> (&str, &str) {
    let sign = line.trim_start();
    let sign = sign.trim_start_matches(|c: char| c.is_ascii_digit());
    line.split_at(line.len() - sign.len())
}

/// The shape that a line would have without its escapes.
fn bare_shape(line: &str) -> Shape {
    let (start, sign) = split_at_sign(line);
    match sign.starts_with('\\') {
        true => shape(&[start, sign.trim_start_matches('\\')].concat()),
        false => shape(line),
    }
}

/// Whether a line starts with a backslash that parsing would remove.
pub fn is_escaped(line: &str) -> bool {
    split_at_sign(line).1.starts_with('\\') && bare_shape(line) != Shape::Text
}

/// Makes the marker at the start of a line plain text, if there is one.
pub fn escape(line: &mut String) {
    if bare_shape(line) != Shape::Text {
        line.insert(split_at_sign(line).0.len(), '\\');
    }
}

fn unescaped(line: &str) -> String {
    let (start, sign) = split_at_sign(line);
    [start, &sign[usize::from(is_escaped(line))..]].concat()
}

fn after_marker(line: &str) -> &str {
    let parts = line.trim_start().split_once([' ', '\t']);
    parts.map_or("", |(_, rest)| rest)
}

pub fn starts_with_number(text: &str) -> bool {
    let number = text
        .trim_start()
        .trim_start_matches(|c| "$€£¥.-−".contains(c));
    number.starts_with(|c: char| c.is_ascii_digit())
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

fn column_after(column: usize, space: char) -> usize {
    match space {
        '\t' => (column + 1).next_multiple_of(TAB_WIDTH),
        _ => column + 1,
    }
}

fn indent(line: &str) -> usize {
    let spaces = line.chars().take_while(|c| c.is_whitespace());
    spaces.fold(0, column_after)
}

/// Removes at most `width` columns of a line's indent.
fn dedented(line: &str, width: usize) -> &str {
    let mut column = 0;
    line.trim_start_matches(|c: char| {
        let is_removed = c.is_whitespace() && column < width;
        column = column_after(column, c);
        is_removed
    })
}

/// Splits a table's row. If the bars with a space on both sides make `count` cells, any other bar
/// is text, so that one in an address or in code needs no escape.
fn cells(row: &str, count: usize) -> Vec<&str> {
    let row = row.trim();
    let split = |needs_spaces: bool| {
        let is_edge = |c: Option<char>| !needs_spaces || c.is_none_or(char::is_whitespace);
        let (mut cells, mut start) = (Vec::new(), 0);
        for (at, _) in row.match_indices('|') {
            let (before, after) = (row[..at].chars().next_back(), row[at + 1..].chars().next());
            if before != Some('\\') && is_edge(before) && is_edge(after) {
                cells.extend((at > 0).then(|| row[start..at].trim()));
                start = at + 1;
            }
        }
        cells.extend((start < row.len() || cells.is_empty()).then(|| row[start..].trim()));
        cells
    };
    let spaced = split(true);
    if spaced.len() == count {
        spaced
    } else {
        split(false)
    }
}

fn alignment(cell: &str) -> Alignment {
    match (cell.starts_with(':'), cell.ends_with(':')) {
        (true, true) => Alignment::Center,
        (true, false) => Alignment::Left,
        (false, true) => Alignment::Right,
        (false, false) => Alignment::None,
    }
}
