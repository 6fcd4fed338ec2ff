//! Reduces a document to what a reader sees, in the few kinds of block that Markdown has.

use std::mem::take;

use htmd::node::Node;
use pulldown_cmark::Alignment;

use super::grid::{Grid, is_grid};
use super::layout::{Layout, Shift, Spacing};
use super::line::LineBuilder;
use super::lists::{self, Item};
use super::style::{Sheet, Visibility};
use super::{MAX_DEPTH, UNSHOWN, among, link_of};
use crate::text::markdown::{Block, Line, Mark, words_of};
use crate::text::url::is_safe_link;
use crate::text::{is_line_break, shorten, without_invisible};

/// A link is written again for each of its lines, so the outline can outgrow its document.
const MAX_OUTLINE_BYTES: usize = 4_000_000;
/// The limit on the bytes of style that are applied, and on the bytes that indenting will copy.
const MAX_WORK: usize = 16_000_000;

#[derive(Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
    /// The document was too big or too deep to read whole.
    pub cut: bool,
    pub dropped_hidden: bool,
    sheet: Sheet,
    line: LineBuilder,
    /// The rank of the heading that is being read.
    heading: Option<usize>,
    /// The items so far of the list that is being read, and the rows so far of the table.
    items: Vec<Item>,
    table: Grid,
    bytes: usize,
    indenting: usize,
}

#[derive(Clone, Default)]
struct Context {
    look: Visibility,
    layout: Layout,
    depth: usize,
    /// How many lists and quotations enclose the node.
    indents: usize,
    marks: Vec<Mark>,
    parent: Parent,
}

/// The nearest block around a node that gathers blocks of its own.
#[derive(Clone, Copy, Default, PartialEq)]
enum Parent {
    #[default]
    Other,
    List,
    Grid,
}

impl Outline {
    pub fn of(root: &Node) -> Self {
        let mut outline = Self {
            sheet: Sheet::of(root),
            ..Self::default()
        };
        outline.blocks = spaced(outline.inside(root, &Context::default()), false);
        outline
    }

    fn is_spent(&self) -> bool {
        self.bytes > MAX_OUTLINE_BYTES || self.indenting.max(self.sheet.applied.get()) > MAX_WORK
    }

    /// Returns the blocks in an element, apart from those before it.
    fn inside(&mut self, node: &Node, context: &Context) -> Vec<Block> {
        self.end_line();
        let before = take(&mut self.blocks);
        self.children(node, context);
        self.end_line();
        std::mem::replace(&mut self.blocks, before)
    }

    fn children(&mut self, parent: &Node, context: &Context) {
        for node in &parent.children() {
            match (node.text(), node.tag_name()) {
                _ if self.is_spent() => return self.cut = true,
                (Some(text), _) => self.text(&text, context),
                (_, Some(_)) if context.depth > MAX_DEPTH => self.cut = true,
                (_, Some(tag)) if among(UNSHOWN, tag) => self.line.part(Spacing::Digits),
                (_, Some(tag)) => self.element(&node, tag, context),
                _ => {}
            }
        }
    }

    fn text(&mut self, text: &str, context: &Context) {
        let text = without_invisible(text);
        if !context.look.shows_text() {
            self.dropped_hidden |= !text.chars().all(|c| c.is_whitespace() || c == '\u{200c}');
            return;
        }
        let marks = context.marks.iter().map(|mark| match mark {
            Mark::Link(address) => address.len(),
            _ => 1,
        });
        let marks: usize = marks.sum();
        let breaks = |c| context.layout.keeps_lines && is_line_break(c);
        for (at, piece) in text.split(breaks).enumerate() {
            self.bytes += piece.len() + marks;
            self.indenting += context.indents * (piece.len() + context.indents);
            if self.is_spent() {
                return self.cut = true;
            }
            if at > 0 {
                self.line_break();
            }
            self.line.push(piece, &context.marks, &context.layout);
        }
    }

    /// Ends the line, and returns whether it had any text.
    fn end_line(&mut self) -> bool {
        let mut line = take(&mut self.line).finish();
        match (self.heading, self.blocks.last_mut()) {
            _ if line.is_empty() => return false,
            (Some(rank), _) => {
                lists::unindent(&mut line);
                self.blocks.push(Block::Heading(rank, line));
            }
            (None, Some(Block::Text(lines))) => lines.push(line),
            (None, _) => self.blocks.push(Block::Text(vec![line])),
        }
        true
    }

    fn line_break(&mut self) {
        if !self.end_line() {
            self.blocks.push(Block::Gap);
        }
    }

    fn end_paragraph(&mut self) {
        self.end_line();
        self.blocks.push(Block::Gap);
    }

    fn element(&mut self, node: &Node, tag: &str, outer: &Context) {
        let style = self.sheet.style_of(node);
        let mut context = Context {
            look: outer.look.inside(node, &style),
            layout: outer.layout.inside(node, &style),
            depth: outer.depth + 1,
            indents: outer.indents + usize::from(among("ul ol blockquote", tag)),
            ..outer.clone()
        };
        if context.look.gone {
            return self.children(node, &context);
        }
        add_marks(node, tag, &mut context);
        match tag {
            "br" => self.line_break(),
            "img" => self.image(node, &context),
            "input" if is_choice(node) => {
                let is_ticked = node.attr("checked").is_some();
                self.text(if is_ticked { "☑" } else { "☐" }, &context);
            }
            "mfrac" | "msup" | "msub" if context.depth <= MAX_DEPTH => {
                self.formula(node, tag, context);
            }
            "hr" => {
                self.end_line();
                self.blocks.push(Block::Rule);
            }
            "blockquote" => {
                context.parent = Parent::Other;
                let inside = spaced(self.inside(node, &context), false);
                self.end_paragraph();
                self.blocks
                    .extend((!inside.is_empty()).then_some(Block::Quote(inside)));
            }
            "pre" => {
                context.parent = Parent::Other;
                let inside = self.inside(node, &context);
                self.end_paragraph();
                self.blocks.extend(as_code(inside));
                self.end_paragraph();
            }
            "ul" | "ol" => self.list(node, context),
            "li" if context.parent == Parent::List => {
                self.end_item();
                self.items.push(Item::new(node, &context.layout));
                self.children(node, &context);
                self.end_line();
            }
            "table" if is_grid(node) => self.grid(node, context),
            "tr" if context.parent == Parent::Grid => {
                self.table.start_row();
                self.children(node, &context);
            }
            "td" | "th" if context.parent == Parent::Grid => {
                let cell = as_one_line(self.inside(node, &context));
                self.table.add(node, cell);
            }
            "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                self.end_paragraph();
                let around = self.heading;
                self.heading = tag[1..].parse().ok().or(around);
                self.children(node, &context);
                self.end_paragraph();
                self.heading = around;
            }
            _ => {
                self.part(context.layout.spacing);
                self.children(node, &context);
                self.part(context.layout.spacing);
            }
        }
    }

    fn part(&mut self, spacing: Spacing) {
        match spacing {
            Spacing::Line => drop(self.end_line()),
            _ => self.line.part(spacing),
        }
    }

    fn image(&mut self, node: &Node, context: &Context) {
        let attributes = node.attrs();
        let alt = attributes.get("alt").map(str::trim);
        match alt.filter(|alt| !alt.is_empty()) {
            Some(alt) => self.text(&format!("(image: {})", shorten(alt, 80)), context),
            None if attributes.get("src").is_some_and(is_safe_link) => self.part(Spacing::Words),
            None => self.text("(image)", context),
        }
    }

    /// Reads a fraction, a power or an index in MathML, where only their order tells the parts.
    fn formula(&mut self, node: &Node, kind: &str, mut context: Context) {
        let mut is_second = false;
        self.part(Spacing::Digits);
        for part in &node.children() {
            let Some(tag) = part.tag_name().filter(|tag| !among(UNSHOWN, tag)) else {
                continue;
            };
            match kind {
                _ if !is_second => {}
                "msup" => context.layout.shift = Some(Shift::Up),
                "msub" => context.layout.shift = Some(Shift::Down),
                _ => self.text("/", &context),
            }
            let is_group = kind == "mfrac" && !among("mn mi", tag);
            self.text(if is_group { "(" } else { "" }, &context);
            self.element(&part, tag, &context);
            self.text(if is_group { ")" } else { "" }, &context);
            is_second = true;
        }
    }

    fn list(&mut self, node: &Node, mut context: Context) {
        self.end_line();
        if context.parent != Parent::List {
            self.end_paragraph();
        }
        context.parent = Parent::List;
        let (before, outer_items) = (take(&mut self.blocks), take(&mut self.items));
        // Whatever comes before the first item has no marker.
        self.items.push(Item::default());
        self.children(node, &context);
        self.end_item();
        let items = std::mem::replace(&mut self.items, outer_items);
        self.blocks = before;

        self.blocks.extend(lists::blocks_of(node, items));
        self.end_paragraph();
    }

    /// Gives the last item all that was read since it began, so a list directly inside a list
    /// belongs to the item before it.
    fn end_item(&mut self) {
        self.end_line();
        if let Some(item) = self.items.last_mut() {
            item.blocks = spaced(take(&mut self.blocks), true);
        }
    }

    fn grid(&mut self, node: &Node, mut context: Context) {
        context.parent = Parent::Grid;
        let caption = self.inside(node, &context);
        self.blocks.extend(caption);
        let mut rows = take(&mut self.table).into_rows();
        rows.retain(|row| !row.is_empty());
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        rows.iter_mut()
            .for_each(|row| row.resize(width, Line::new()));
        if rows.iter().flatten().any(|cell| !cell.is_empty()) {
            let columns = vec![Alignment::None; width];
            self.blocks.push(Block::Table { columns, rows });
        }
    }
}

fn is_choice(input: &Node) -> bool {
    let kind = input.attr("type").map(|it| it.to_ascii_lowercase());
    kind.is_some_and(|it| among("checkbox radio", &it))
}

fn add_marks(node: &Node, tag: &str, context: &mut Context) {
    let mark = match tag {
        "b" | "strong" | "i" | "em" if context.marks.contains(&Mark::Code) => None,
        "b" | "strong" => Some(Mark::Bold),
        "i" | "em" => Some(Mark::Italic),
        "code" | "tt" => Some(Mark::Code),
        "a" => link_of(node).map(|address| Mark::Link(address.into())),
        _ => None,
    };
    let marks = &mut context.marks;
    if let Some(Mark::Link(_)) = mark {
        marks.retain(|mark| !matches!(mark, Mark::Link(_)));
    }
    let struck = context.layout.is_struck.then_some(Mark::Struck);
    for mark in struck.into_iter().chain(mark) {
        if !marks.contains(&mark) {
            marks.push(mark);
        }
    }
    // Markdown has no marks inside code.
    marks.sort_by_key(|mark| *mark == Mark::Code);
}

/// Puts one blank line between blocks, and none at either end. Text runs on into text, unless the
/// document had a blank line there, and in an item it runs on into a list.
fn spaced(blocks: Vec<Block>, is_item: bool) -> Vec<Block> {
    let (mut spaced, mut had_gap) = (Vec::new(), false);
    for block in blocks {
        if block == Block::Gap {
            had_gap = true;
            continue;
        }
        match (spaced.last_mut(), block, take(&mut had_gap)) {
            (Some(Block::Text(lines)), Block::Text(more), false) => lines.extend(more),
            (Some(Block::Text(_)), list @ Block::List { .. }, _) if is_item => spaced.push(list),
            (None, block, _) => spaced.push(block),
            (_, block, _) => spaced.extend([Block::Gap, block]),
        }
    }
    spaced
}

/// Makes preformatted lines a block of code, unless that would lose a link or a struck word.
fn as_code(blocks: Vec<Block>) -> Vec<Block> {
    let has_meaning = |mark: &Mark| matches!(mark, Mark::Struck | Mark::Link(_));
    let is_plain = |line: &Line| !line.iter().flat_map(|run| &run.marks).any(has_meaning);
    let mut code = Vec::new();
    for block in &blocks {
        match block {
            Block::Gap => code.push(String::new()),
            Block::Text(lines) if lines.iter().all(is_plain) => {
                code.extend(lines.iter().map(|line| words_of(line)));
            }
            _ => return blocks,
        }
    }
    let code = code.join("\n").trim_matches('\n').to_owned();
    Vec::from_iter((!code.is_empty()).then_some(Block::Code(code)))
}

/// Joins a cell's lines. Two numbers get a sign between them, as `1 200` could be one number.
fn as_one_line(blocks: Vec<Block>) -> Line {
    let mut joined = LineBuilder::default();
    for block in blocks {
        let lines = match block {
            Block::Text(lines) => lines,
            Block::Heading(_, line) => vec![line],
            _ => continue,
        };
        for mut line in lines {
            lists::unindent(&mut line);
            joined.append(line);
        }
    }
    joined.finish()
}
