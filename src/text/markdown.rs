//! Formatted text, and the Markdown that stands for it.
//!
//! Callers give ordinary words far more often than Markdown, and CommonMark rewrites those: it takes
//! the stars out of `2*3*4`, a backslash out of `\\server`, and renumbers `2.`, `4.`, `7.`. So this
//! dialect has a mark only where one can hardly be an accident, and keeps all else as typed. The
//! writer asks the parser what would be a mark, so it escapes nothing more than that.

mod blocks;
mod events;
mod inline;
mod plain;
mod write;

use std::rc::Rc;

use pulldown_cmark::Alignment;

pub use self::blocks::parse;
pub use self::events::to_events;
pub use self::plain::to_plain_text;
pub use self::write::to_markdown;

#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    /// Lines with no blank line between them.
    Text(Vec<Line>),
    /// A blank line.
    Gap,
    Heading(usize, Line),
    Quote(Vec<Block>),
    /// A numbered list counts from 1. Lines with any other numbers are text, which no app renumbers.
    List {
        is_numbered: bool,
        items: Vec<Vec<Block>>,
    },
    Code(String),
    /// The first row is the heading, and every row has a cell for each column.
    Table {
        columns: Vec<Alignment>,
        rows: Vec<Vec<Line>>,
    },
    Rule,
}

pub type Line = Vec<Run>;

/// Some text, and the marks around it, the outermost first.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub text: String,
    pub marks: Vec<Mark>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mark {
    Bold,
    Italic,
    Struck,
    Code,
    Link(Rc<str>),
}

/// Adds text to the end of a line.
pub fn push_text(line: &mut Line, text: &str, marks: &[Mark]) {
    match line.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.marks == marks => last.text.push_str(text),
        _ => line.push(Run {
            text: text.to_owned(),
            marks: marks.to_vec(),
        }),
    }
}

/// Returns a line's words without their marks.
pub fn words_of(line: &[Run]) -> String {
    line.iter().map(|run| run.text.as_str()).collect()
}

/// Returns the marks that two runs are both inside.
pub fn shared_marks<'a>(first: &'a [Mark], second: &[Mark]) -> &'a [Mark] {
    &first[..first.iter().zip(second).take_while(|(a, b)| a == b).count()]
}

enum Step<'a> {
    Open(&'a Mark),
    Text(&'a str),
    Close(&'a Mark),
}

/// Returns a line as nested marks. A mark stays open from one run to the next.
fn steps(line: &[Run]) -> Vec<Step<'_>> {
    let (mut steps, mut open) = (Vec::new(), &[][..]);
    for run in line {
        let shared = shared_marks(open, &run.marks).len();
        steps.extend(open[shared..].iter().rev().map(Step::Close));
        steps.extend(run.marks[shared..].iter().map(Step::Open));
        steps.push(Step::Text(&run.text));
        open = &run.marks;
    }
    steps.extend(open.iter().rev().map(Step::Close));
    steps
}

/// Puts `first` before the first line and `rest` before the others, as a list or a quotation does.
fn prefixed(lines: Vec<String>, first: &str, rest: &str) -> Vec<String> {
    if lines.is_empty() {
        return vec![first.trim_end().to_owned()];
    }
    let prefixes = std::iter::once(first).chain(std::iter::repeat(rest));
    let join = |(prefix, line): (&str, String)| match line.is_empty() {
        true => prefix.trim_end().to_owned(),
        false => format!("{prefix}{line}"),
    };
    prefixes.zip(lines).map(join).collect()
}

/// Returns a list's lines, given those of each item. With no `bullet`, the items are numbered.
fn list_lines(items: impl Iterator<Item = Vec<String>>, bullet: Option<char>) -> Vec<String> {
    let lines = items.zip(1..).flat_map(|(lines, number)| {
        let marker = bullet.map_or_else(|| format!("{number}. "), |sign| format!("{sign} "));
        prefixed(lines, &marker, &" ".repeat(marker.len()))
    });
    lines.collect()
}
