//! Turns formatted text into the events from which `pulldown_cmark` writes HTML.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Tag, TagEnd};

use super::{Block, Line, Mark, Run, Step, steps};
use crate::text::url::address_in_brackets;

pub fn to_events(blocks: &[Block]) -> Vec<Event<'static>> {
    let mut events = Events::default();
    blocks.iter().for_each(|block| events.block(block));
    events.0
}

#[derive(Default)]
struct Events(Vec<Event<'static>>);

impl Events {
    fn within(&mut self, tag: Tag<'static>, fill: impl FnOnce(&mut Self)) {
        let end = tag.to_end();
        self.0.push(Event::Start(tag));
        fill(self);
        self.0.push(Event::End(end));
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Gap => {}
            Block::Rule => self.0.push(Event::Rule),
            Block::Text(lines) => self.within(Tag::Paragraph, |events| events.lines(lines)),
            Block::Heading(rank, line) => {
                let heading = Tag::Heading {
                    level: HeadingLevel::try_from(*rank).unwrap_or(HeadingLevel::H6),
                    id: None,
                    classes: Vec::new(),
                    attrs: Vec::new(),
                };
                self.within(heading, |events| events.line(line));
            }
            Block::Quote(inside) => self.within(Tag::BlockQuote(None), |events| {
                inside.iter().for_each(|block| events.block(block));
            }),
            Block::List { is_numbered, items } => {
                self.within(Tag::List(is_numbered.then_some(1)), |events| {
                    items.iter().for_each(|item| events.item(item));
                });
            }
            Block::Code(code) => {
                let tag = Tag::CodeBlock(CodeBlockKind::Fenced("".into()));
                self.within(tag, |events| events.text(format!("{code}\n")));
            }
            Block::Table { columns, rows } => self.within(Tag::Table(columns.clone()), |events| {
                for (at, row) in rows.iter().enumerate() {
                    let tag = if at == 0 {
                        Tag::TableHead
                    } else {
                        Tag::TableRow
                    };
                    events.within(tag, |events| {
                        for cell in row {
                            events.within(Tag::TableCell, |events| events.line(cell));
                        }
                    });
                }
            }),
        }
    }

    /// An item's text is a paragraph only if it has several.
    fn item(&mut self, blocks: &[Block]) {
        let texts = blocks.iter().filter(|it| matches!(it, Block::Text(_)));
        let is_tight = texts.count() == 1;
        self.within(Tag::Item, |events| {
            for block in blocks {
                match block {
                    Block::Text(lines) if is_tight => events.lines(lines),
                    other => events.block(other),
                }
            }
        });
    }

    fn lines(&mut self, lines: &[Line]) {
        for (at, line) in lines.iter().enumerate() {
            self.0.extend((at > 0).then_some(Event::HardBreak));
            self.line(line);
        }
    }

    fn line(&mut self, line: &[Run]) {
        let (mut open, mut after_space) = (Vec::new(), true);
        for step in steps(line) {
            match step {
                Step::Open(mark) => {
                    open.push(mark);
                    self.0.extend(tag_of(mark).map(Event::Start));
                }
                Step::Close(mark) => {
                    open.pop();
                    self.0
                        .extend(tag_of(mark).map(|it| Event::End(it.to_end())));
                }
                Step::Text(text) => {
                    let text = with_spaces_kept(text, &mut after_space);
                    if open.contains(&&Mark::Code) {
                        self.0.push(Event::Code(text.into()));
                    } else if open.iter().any(|mark| matches!(mark, Mark::Link(_))) {
                        self.text_with_tabs(&text);
                    } else {
                        self.text_with_links(&text);
                    }
                }
            }
        }
    }

    /// Links each address in angle brackets. The brackets stay, as in `Sam <sam@example.com>`.
    fn text_with_links(&mut self, text: &str) {
        let mut done = 0;
        for (at, _) in text.match_indices('<') {
            if let Some((shown, address)) = address_in_brackets(&text[at..]) {
                self.text_with_tabs(&text[done..=at]);
                self.0.push(Event::Start(link(&address)));
                self.text(shown.to_owned());
                self.0.push(Event::End(TagEnd::Link));
                done = at + 1 + shown.len();
            }
        }
        self.text_with_tabs(&text[done..]);
    }

    fn text_with_tabs(&mut self, text: &str) {
        if !text.contains('\t') {
            return self.text(text.to_owned());
        }
        let span = "<span style=\"white-space:pre-wrap\">";
        self.0.push(Event::InlineHtml(span.into()));
        self.text(text.to_owned());
        self.0.push(Event::InlineHtml("</span>".into()));
    }

    fn text(&mut self, text: String) {
        self.0.push(Event::Text(text.into()));
    }
}

/// Makes each space that HTML would collapse a no-break space.
fn with_spaces_kept(text: &str, after_space: &mut bool) -> String {
    let kept = text.chars().map(|c| {
        let would_collapse = std::mem::replace(after_space, c == ' ') && c == ' ';
        if would_collapse { '\u{a0}' } else { c }
    });
    kept.collect()
}

/// Code has an event of its own, and so no tag.
fn tag_of(mark: &Mark) -> Option<Tag<'static>> {
    match mark {
        Mark::Bold => Some(Tag::Strong),
        Mark::Italic => Some(Tag::Emphasis),
        Mark::Struck => Some(Tag::Strikethrough),
        Mark::Link(address) => Some(link(address)),
        Mark::Code => None,
    }
}

fn link(address: &str) -> Tag<'static> {
    Tag::Link {
        link_type: LinkType::Inline,
        dest_url: address.to_owned().into(),
        title: "".into(),
        id: "".into(),
    }
}
