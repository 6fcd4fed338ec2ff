//! Writes formatted text as Markdown that parses back to the same words.

use std::ops::Range;

use super::blocks::{self, Kind, Lines};
use super::inline::{self, Symbols, can_be_stressed, may_end, may_follow, may_precede, may_start};
use super::{Block, Line, Mark, Run, list_lines, prefixed, words_of};

pub fn to_markdown(blocks: &[Block]) -> String {
    lines_of(blocks).join("\n")
}

fn lines_of(blocks: &[Block]) -> Vec<String> {
    let (mut lines, mut is_text) = (Vec::new(), Vec::new());
    let mut last_bullet = None;
    for block in blocks {
        let follows = match block {
            Block::Gap => last_bullet,
            _ => last_bullet.take(),
        };
        match block {
            Block::Text(text) => lines.extend(paragraph(text).split('\n').map(str::to_owned)),
            Block::Gap => lines.push(String::new()),
            Block::Rule => lines.push("---".to_owned()),
            Block::Heading(rank, line) => {
                let text = paragraph(std::slice::from_ref(line));
                // `# of` starts a count, unless more space sets the sign apart.
                let space = if text.starts_with("of ") { "  " } else { " " };
                lines.push(format!("{}{space}{text}", "#".repeat(*rank)));
            }
            Block::Quote(inside) => {
                let mut inside = lines_of(inside);
                // An empty line tells a quoted number from a comparison.
                if inside.iter().all(|line| blocks::starts_with_number(line)) {
                    inside.push(String::new());
                }
                lines.extend(prefixed(inside, "> ", "> "));
            }
            Block::List { is_numbered, items } => {
                let items = Vec::from_iter(items.iter().map(|item| lines_of(item)));
                let is_minus = matches!(&items[..], [only] if matches!(&only[..], [line] if blocks::starts_with_number(line)));
                let mut firsts = items.iter().filter_map(|lines| lines.first());
                let is_divider = firsts.any(|line| line.starts_with("- -"));
                // Another bullet keeps a list apart from the one before it.
                let bullet = if is_minus || is_divider || follows == Some('-') {
                    '*'
                } else {
                    '-'
                };
                last_bullet = (!is_numbered).then_some(bullet);
                lines.extend(list_lines(items.into_iter(), last_bullet));
            }
            Block::Code(code) => {
                let longest = code.split(|c| c != '`').map(str::len).max();
                let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
                let all = [fence.as_str()].into_iter().chain(code.split('\n'));
                lines.extend(all.chain([fence.as_str()]).map(str::to_owned));
            }
            Block::Table { columns, rows } => {
                let mut rows = rows.iter().map(|row| table_row(row));
                lines.extend(rows.next());
                lines.push(format!("|{}", " - |".repeat(columns.len())));
                lines.extend(rows);
            }
        }
        is_text.resize(lines.len(), matches!(block, Block::Text(_)));
    }
    with_markers_escaped(lines, &is_text)
}

/// Escapes each line of text that would be parsed as part of another kind of block.
fn with_markers_escaped(lines: Vec<String>, is_text: &[bool]) -> Vec<String> {
    let (source, mut escaped) = (Lines::new(&lines), lines.clone());
    let mut at = 0;
    while at < lines.len() {
        let (kind, end) = source.span_at(at);
        let is_block = !matches!(kind, Kind::Text);
        // A block that starts in text ends with that text, once it is escaped.
        let end = match is_block && is_text[at] {
            true => (at..end).find(|&at| !is_text[at] && !lines[at].is_empty()),
            false => None,
        }
        .unwrap_or(end);
        for inside in (at..end).filter(|&inside| is_text[inside]) {
            if is_block && !is_text[at] {
                // An indent would put this text in the list above it.
                escaped[inside] = lines[inside].trim_start().to_owned();
            }
            if is_block || blocks::is_escaped(&lines[inside]) {
                blocks::escape(&mut escaped[inside]);
            }
        }
        at = end;
    }
    escaped
}

fn table_row(cells: &[Line]) -> String {
    let cell = |line: &Line| {
        let text = paragraph(std::slice::from_ref(line)).replace("\\|", "\\\\|");
        let words = text
            .split(' ')
            .map(|word| if word == "|" { "\\|" } else { word });
        format!(" {} |", Vec::from_iter(words).join(" "))
    };
    format!("|{}", String::from_iter(cells.iter().map(cell)))
}

fn paragraph(lines: &[Line]) -> String {
    let mut symbols = Symbols::default();
    for line in lines {
        symbols.0.extend(settled(line).0);
        symbols.push("\n", false);
    }
    symbols.0.pop();
    symbols.escaped()
}

/// Returns a line with its marks, in a form that is written the same way once it is read back. That
/// takes another round where a mark had to be moved or left out.
fn settled(line: &[Run]) -> Symbols {
    const MAX_ROUNDS: usize = 3;
    let (mut symbols, mut parsed) = marked(line);
    for _ in 0..MAX_ROUNDS {
        let Some(line) = parsed else { break };
        (symbols, parsed) = marked(&line);
    }
    symbols
}

/// Returns a line with its marks, and what that parses as if it is not the same. Where its own signs
/// get in their way, the marks go in braces, or else those are left out that add nothing to the
/// meaning.
fn marked(line: &[Run]) -> (Symbols, Option<Line>) {
    let words = words_of(line);
    if line.iter().all(|run| run.marks.is_empty()) {
        return (Symbols::of(&words), None);
    }
    let marks = line
        .iter()
        .flat_map(|run| run.text.chars().map(|_| &run.marks[..]));
    let chars = Vec::from_iter(words.chars());
    let (marks, joints) = (Vec::from_iter(marks), joints(&chars));
    let attempt = |(keeps_emphasis, forces_braces)| {
        let mut writer = LineWriter {
            chars: &chars,
            marks: &marks,
            joints: &joints,
            keeps_emphasis,
            forces_braces,
            symbols: Symbols::default(),
        };
        writer.write(0..chars.len(), 0, chars.len());
        writer.symbols
    };
    let ways = [(true, false), (true, true), (false, true)];
    let found = ways.into_iter().map(attempt).find_map(|symbols| {
        let parsed = inline::parse(&symbols.clone().escaped()).swap_remove(0);
        (words_of(&parsed) == words).then(|| (symbols, Some(parsed).filter(|it| it != line)))
    });
    found.unwrap_or_else(|| (attempt((false, false)), None))
}

/// For each place between two characters, whether it is inside an address or an amount, where
/// emphasis would spoil what a caller copies.
fn joints(chars: &[char]) -> Vec<bool> {
    let mut joints = vec![false; chars.len() + 1];
    let mut join = |is_part: fn(&char) -> bool, is_whole: fn(&str) -> bool| {
        let mut start = 0;
        for word in chars.chunk_by(|a, b| is_part(a) && is_part(b)) {
            let end = word.iter().rposition(|c| c.is_alphanumeric() || *c == '/');
            if let Some(last) = end.filter(|&last| last > 0 && is_whole(&String::from_iter(word))) {
                joints[start + 1..=start + last].fill(true);
            }
            start += word.len();
        }
    };
    join(
        |c| c.is_ascii_graphic() && !"<>()[]\"".contains(*c),
        |it| it.contains("://"),
    );
    join(
        |c| c.is_alphanumeric() || "@._+-".contains(*c),
        |it| it.contains('@'),
    );
    join(
        |c| c.is_ascii_digit() || "$€£¥.,".contains(*c),
        |it| !it.starts_with(['.', ',']),
    );
    joints
}

struct LineWriter<'a> {
    chars: &'a [char],
    marks: &'a [&'a [Mark]],
    joints: &'a [bool],
    keeps_emphasis: bool,
    forces_braces: bool,
    symbols: Symbols,
}

impl LineWriter<'_> {
    /// Writes `range` with its marks from `depth` inwards. The mark around it closes at `limit`.
    fn write(&mut self, range: Range<usize>, depth: usize, limit: usize) {
        let (marks, mut start) = (self.marks, range.start);
        for group in marks[range].chunk_by(|a, b| a.get(depth) == b.get(depth)) {
            let whole = start..start + group.len();
            start = whole.end;
            let Some(mark) = group[0].get(depth) else {
                self.symbols
                    .push(&String::from_iter(&self.chars[whole]), false);
                continue;
            };
            let Some(inside) = self.fitted(mark, whole.clone(), depth) else {
                self.write(whole, depth + 1, limit);
                continue;
            };
            self.write(whole.start..inside.start, depth + 1, limit);
            let (open, close) = self.signs(mark, &inside, limit);
            self.symbols.push(&open, true);
            let first = self.symbols.0.len();
            self.write(inside.clone(), depth + 1, inside.end);
            self.symbols.push(&close, true);
            if open == "*" && self.symbols.is_code(first..self.symbols.0.len() - 1) {
                self.symbols.brace_from(first - 1);
            }
            self.write(inside.end..whole.end, depth + 1, limit);
        }
    }

    /// Returns the part of `range` that a mark can be written around.
    fn fitted(&self, mark: &Mark, mut range: Range<usize>, depth: usize) -> Option<Range<usize>> {
        let is_emphasis = matches!(mark, Mark::Bold | Mark::Italic);
        let width = if *mark == Mark::Italic { 1 } else { 2 };
        let splits = |at: usize| is_emphasis && self.joints[at];
        // A change of weight between two digits tells them apart, as in a price's cents.
        let parts_digits =
            |at: usize| splits(at) && self.chars[at - 1..=at].iter().all(char::is_ascii_digit);
        let (start, end) = (range.start, range.end);
        let link_at = |at: usize| {
            let mut inner = self.marks[at][depth + 1..].iter();
            inner.find(|mark| matches!(mark, Mark::Link(_)))
        };
        let splits_link = |at: usize| {
            start < at && at < end && link_at(at).is_some() && link_at(at) == link_at(at - 1)
        };
        let is_own_sign =
            |c: char| (is_emphasis && c == '*') || (*mark == Mark::Struck && c == '~');
        range.start = range.clone().find(|&at| {
            let c = self.chars[at];
            // A link's bracket stands between the mark and its first character.
            let c = if link_at(at).is_some() { '[' } else { c };
            may_start(c, width)
                && !is_own_sign(c)
                && !splits_link(at)
                && (!splits(at) || (at == start && parts_digits(at)))
        })?;
        range.end = 1 + range.clone().rfind(|&at| {
            // The parser looks past the backslashes before a sign.
            let counts = |c: &&char| **c != '\\' || matches!(mark, Mark::Link(_));
            let last = self.chars[range.start..=at].iter().rfind(counts);
            let last = link_at(at).map_or(last.copied(), |_| Some(')'));
            last.is_some_and(|c| may_end(c, width) && !is_own_sign(c))
                && !splits_link(at + 1)
                && (!splits(at + 1) || (at + 1 == end && parts_digits(end)))
        })?;
        let inside = &self.chars[range.clone()];
        let is_kept = match mark {
            Mark::Struck | Mark::Link(_) => true,
            Mark::Code => self.keeps_emphasis && !inside.contains(&'`'),
            _ => self.keeps_emphasis && inside.iter().copied().any(can_be_stressed),
        };
        is_kept.then_some(range)
    }

    fn signs(&self, mark: &Mark, inside: &Range<usize>, limit: usize) -> (String, String) {
        let last = self.symbols.0.last();
        let before = last.map_or(' ', |symbol| symbol.c);
        let (sign, width) = match mark {
            Mark::Link(address) if self.symbols.would_spoil_link() => {
                return ("{[".to_owned(), format!("]({address})}}"));
            }
            Mark::Link(address) => return ("[".to_owned(), format!("]({address})")),
            Mark::Bold => ('*', 2),
            Mark::Italic => ('*', 1),
            Mark::Struck => ('~', 2),
            Mark::Code => ('`', 1),
        };
        let after = |at: usize| if at < limit { self.chars[at] } else { ' ' };
        let after = [after(inside.end), after(inside.end + 1)];
        let stands_alone = before.is_whitespace() && after[0].is_whitespace();
        let is_at_edges = may_precede(before, if sign == '`' { 2 } else { width })
            && may_follow(self.chars[inside.end - 1], sign, width, after);
        let signs = sign.to_string().repeat(width);
        match stands_alone || (is_at_edges && !self.forces_braces) {
            true => (signs.clone(), signs),
            false => (format!("{{{signs}"), format!("{signs}}}")),
        }
    }
}
