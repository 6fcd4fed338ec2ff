//! A note's HTML as a row of tags and characters, so that words can change while every tag stays.

use crate::text::html::text_of;
use crate::text::is_invisible;

/// Notes writes these entities with no semicolon.
pub const ENTITIES: [(&str, char); 5] = [
    ("&amp", '&'),
    ("&lt", '<'),
    ("&gt", '>'),
    ("&quot", '"'),
    ("&nbsp", '\u{a0}'),
];
const BLOCKS: &str = "div p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre hr table tr td th";
const LONGEST_ENTITY: usize = 12;

/// One tag or one character.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub source: &'a str,
    /// What a reader sees, which is nothing for a tag and for the line breaks around tags.
    pub shown: Option<char>,
}

impl<'a> Piece<'a> {
    /// The tag's name, which is empty for a character.
    pub fn name(&self) -> &'a str {
        let inside = self.source.strip_prefix('<').unwrap_or_default();
        let mut words = inside.trim_start_matches('/').split([' ', '\n', '/', '>']);
        words.next().unwrap_or_default()
    }

    pub fn closes(&self) -> bool {
        self.source.starts_with("</")
    }

    /// Whether this is a tag that a later one closes.
    pub fn opens(&self) -> bool {
        let name = self.name();
        name.starts_with(char::is_alphabetic)
            && !self.closes()
            && !["br", "hr", "img", "meta"].contains(&name)
    }

    pub fn is_block(&self) -> bool {
        self.shown.is_none() && BLOCKS.split(' ').any(|name| name == self.name())
    }

    /// Whether a reader sees more here than white space.
    pub fn is_ink(&self) -> bool {
        self.shown.is_some_and(|c| !c.is_whitespace()) || ["hr", "img"].contains(&self.name())
    }

    /// The character as plain text has it, where a tag that ends a line is a line break.
    pub fn plain(&self) -> Option<char> {
        match self.shown {
            Some('\u{a0}') => Some(' '),
            None if self.is_block() || self.name() == "br" => Some('\n'),
            shown => shown,
        }
    }
}

pub fn parse(mut html: &str) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    while let Some(first) = html.chars().next() {
        let (bytes, shown) = match first {
            '<' => (tag_length(html), None),
            '&' => entity(html).map_or((1, Some('&')), |(bytes, c)| (bytes, Some(c))),
            '\n' => {
                let follows_text = pieces.last().is_some_and(|it| it.shown.is_some());
                let is_space = follows_text && html[1..].starts_with(|c| c != '<');
                (1, is_space.then_some(' '))
            }
            c => (c.len_utf8(), (!is_invisible(c)).then_some(c)),
        };
        let (source, rest) = html.split_at(bytes);
        pieces.push(Piece { source, shown });
        html = rest;
    }
    pieces
}

fn tag_length(html: &str) -> usize {
    let mut is_quoted = false;
    let end = html.bytes().position(|byte| {
        is_quoted ^= byte == b'"';
        byte == b'>' && !is_quoted
    });
    end.map_or(html.len(), |end| end + 1)
}

/// The length and the meaning of the entity that `html` starts with.
fn entity(html: &str) -> Option<(usize, char)> {
    if let Some((name, c)) = ENTITIES.iter().find(|(name, _)| html.starts_with(name)) {
        let has_semicolon = html[name.len()..].starts_with(';');
        return Some((name.len() + usize::from(has_semicolon), *c));
    }
    let mut start = html.bytes().take(LONGEST_ENTITY);
    let bytes = start.position(|byte| byte == b';')? + 1;
    let name = Some(&html[..bytes]).filter(|name| !name.contains('<'))?;
    let meaning = text_of(&format!("<span>{name}</span>"));
    Some((bytes, meaning.parse().ok()?))
}

/// Returns `body` without the last run of whole lines that reads as `lines` does, if it has one.
pub fn without_lines(body: &str, lines: &str) -> Option<String> {
    let ink = |pieces: &[Piece]| -> (Vec<usize>, Vec<Option<char>>) {
        let inked = pieces.iter().enumerate().filter(|(_, it)| it.is_ink());
        inked.map(|(at, it)| (at, it.shown)).unzip()
    };
    let pieces = parse(body);
    let ((places, had), (_, wanted)) = (ink(&pieces), ink(&parse(lines)));
    let breaks_line = |gap: &[Piece]| gap.iter().any(|it| it.plain() == Some('\n'));
    let starts_line = |at: usize| {
        at == 0 || at == places.len() || breaks_line(&pieces[places[at - 1]..places[at]])
    };
    let count = wanted.len();
    let is_it = |&at: &usize| {
        count > 0 && starts_line(at) && starts_line(at + count) && had[at..at + count] == wanted
    };
    let first = (0..=had.len().checked_sub(count)?).rfind(is_it)?;
    let (mut start, mut end) = (places[first], places[first + count - 1] + 1);
    let is_lead = |it: &Piece| it.opens() || it.source == "\n";
    while start > 0 && is_lead(&pieces[start - 1]) {
        start -= 1;
    }
    // This line break ends the line before.
    start += usize::from(pieces[start].source == "\n");
    while pieces
        .get(end)
        .is_some_and(|it| !it.opens() && !it.is_ink())
    {
        end += 1;
    }
    // A tag whose partner lies outside the run stays, as when Notes has joined two lists.
    let (mut closers, mut openers) = (Vec::new(), Vec::new());
    for piece in &pieces[start..end] {
        if piece.opens() {
            openers.push(*piece);
        } else if piece.closes() && openers.pop().is_none() {
            closers.push(*piece);
        }
    }
    let kept = [&pieces[..start], &closers[..], &openers[..], &pieces[end..]];
    Some(render(&kept.concat()))
}

/// Joins the pieces. Every entity gets its semicolon, as other text may follow it than before.
pub fn render(pieces: &[Piece]) -> String {
    let mut html = String::new();
    for piece in pieces {
        html += piece.source;
        if ENTITIES.iter().any(|(name, _)| *name == piece.source) {
            html.push(';');
        }
    }
    html
}
