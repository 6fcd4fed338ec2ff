//! Finds the marks within a paragraph: emphasis, struck words, code and links.
//!
//! A mark must stand at the edges of words. Braces let one stand inside a word, as in
//! `un{**believ**}able`. A backslash is an escape only before signs that would otherwise be a mark.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::{Line, Mark, push_text};
use crate::text::url::is_safe_link;

/// How many unclosed signs are remembered, which keeps the time linear and the nesting shallow.
const MAX_OPENERS: usize = 16;
const MAX_PARENTHESES: usize = 8;

/// A character, and the backslashes before it if it is a sign. Marks are found without looking at
/// those, so adding an escape never changes which signs pair up.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub c: char,
    pub backslashes: usize,
    /// The writer put this here as a mark, so it is never to be escaped.
    pub is_markup: bool,
}

#[derive(Clone, Default)]
pub struct Symbols(pub Vec<Symbol>);

/// The signs at the two ends of a mark.
struct Pair {
    mark: Mark,
    open: Range<usize>,
    close: Range<usize>,
}

impl Pair {
    /// The places that an escape goes before. A link's address is not among them.
    fn signs(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let end = match self.mark {
            Mark::Link(_) => self.close.start + 1,
            _ => self.close.end,
        };
        self.open.clone().chain(self.close.start..end)
    }
}

impl Symbols {
    pub fn of(text: &str) -> Self {
        let mut symbols = Self::default();
        symbols.push(text, false);
        symbols
    }

    pub fn push(&mut self, text: &str, is_markup: bool) {
        for c in text.chars() {
            let mut backslashes = 0;
            let is_sign = matches!(c, '*' | '_' | '~' | '`' | '[' | ']');
            while is_sign && self.0.pop_if(|last| last.c == '\\').is_some() {
                backslashes += 1;
            }
            self.0.push(Symbol {
                c,
                backslashes,
                is_markup,
            });
        }
    }

    /// Returns the text, with an escape for each mark that its own signs would make by accident.
    pub fn escaped(mut self) -> String {
        for pair in self.pairs() {
            if pair.signs().all(|at| !self.0[at].is_markup) {
                pair.signs().for_each(|at| self.0[at].backslashes += 1);
            }
        }
        self.text(0..self.0.len())
    }

    /// Whether a link that came next would be taken for an escaped one, or for a picture.
    pub fn would_spoil_link(&self) -> bool {
        self.spoils_link(self.0.len())
    }

    fn spoils_link(&self, at: usize) -> bool {
        self.before(at) == '\\' || self.starts_picture(at)
    }

    fn starts_picture(&self, at: usize) -> bool {
        self.before(at) == '!' && self.before(at.wrapping_sub(1)).is_whitespace()
    }

    /// Whether single signs around this text may well be part of it, as in the password `*abc123*`
    /// or the dialling code `*67 then 555*`. Such text is italic only in braces.
    pub fn is_code(&self, inside: Range<usize>) -> bool {
        let (text, first) = (self.text(inside.clone()), self.at(inside.start));
        let is_one_word = text.bytes().all(|b| b.is_ascii_graphic());
        let is_marked = "*_~`[{".contains(first) || text.contains("://");
        let has_signs = text.contains(|c: char| c.is_ascii_digit() || "@#$%^&+=".contains(c));
        first.is_ascii_digit() || "#@".contains(first) || (is_one_word && has_signs && !is_marked)
    }

    /// Puts braces around all the text from `start` on.
    pub fn brace_from(&mut self, start: usize) {
        self.push("{}", true);
        let end = self.0.len() - 1;
        self.0[start..end].rotate_right(1);
    }

    fn text(&self, range: Range<usize>) -> String {
        let mut text = String::with_capacity(range.len());
        for symbol in &self.0[range] {
            text.extend(std::iter::repeat_n('\\', symbol.backslashes));
            text.push(symbol.c);
        }
        text
    }

    /// The character at a place. Beyond either end of the text, that is a line break.
    fn at(&self, at: usize) -> char {
        self.0.get(at).map_or('\n', |symbol| symbol.c)
    }

    fn before(&self, at: usize) -> char {
        self.at(at.wrapping_sub(1))
    }

    fn has(&self, at: usize, text: &str) -> bool {
        text.chars().zip(at..).all(|(c, at)| self.at(at) == c)
    }

    fn find(&self, from: usize, is_it: impl Fn(usize) -> bool) -> usize {
        let end = self.0.len();
        (from..end).find(|&at| is_it(at)).unwrap_or(end)
    }

    fn run_at(&self, at: usize) -> Range<usize> {
        at..self.find(at, |next| self.at(next) != self.at(at))
    }

    fn pairs(&self) -> Vec<Pair> {
        let (mut pairs, mut openers) = (Vec::new(), Vec::<Range<usize>>::new());
        let (mut at, mut address_end) = (0, 0);
        while at < self.0.len() {
            let mut next = at + 1;
            match self.at(at) {
                '\n' => openers.retain(|open| open.len() > 1),
                '[' => openers.push(at..next),
                ']' => next = self.close_link(at, &mut openers, &mut pairs),
                _ if at < address_end => {}
                ':' | 'w' if self.has(at, "://") || self.has(at, "www.") => {
                    let is_struck = openers.iter().any(|open| self.at(open.start) == '~');
                    address_end = self.address_end(at, is_struck);
                }
                '`' => {
                    let open = self.run_at(at);
                    let code = self.code(open.clone());
                    next = code.as_ref().map_or(open.end, |pair| pair.close.end);
                    pairs.extend(code);
                }
                sign @ ('*' | '_' | '~') => {
                    let run = self.run_at(at);
                    next = run.end;
                    if run.len() == 2 || (sign != '~' && run.len() <= 3) {
                        let closed = self.close_emphasis(run.clone(), &mut openers, &mut pairs);
                        if !closed && self.opens(&run) {
                            openers.push(run);
                        }
                    }
                }
                _ => {}
            }
            if openers.len() > MAX_OPENERS {
                openers.remove(0);
            }
            at = next;
        }
        pairs
    }

    /// Where a bare web address ends. The punctuation after it may close a mark around it.
    fn address_end(&self, from: usize, is_struck: bool) -> usize {
        let end = self.find(from, |at| {
            let c = self.at(at);
            c.is_whitespace()
                || matches!(c, '<' | '>' | '"' | '—')
                || is_wide_punctuation(c)
                || ["](", "{*", "{~", "{`", "*}"]
                    .iter()
                    .any(|it| self.has(at, it))
                || (is_struck && self.has(at, "~~"))
        });
        let last = (from..end).rfind(|&at| self.at(at).is_alphanumeric());
        last.map_or(end, |last| last + 1)
    }

    fn code(&self, open: Range<usize>) -> Option<Pair> {
        if open.len() > 3 || !may_precede(self.before(open.start), 2) {
            return None;
        }
        let mut close = open.clone();
        while close == open || close.len() != open.len() {
            let next = self.find(close.end, |at| matches!(self.at(at), '`' | '\n'));
            close = (self.at(next) == '`').then(|| self.run_at(next))?;
        }
        let is_snug =
            !self.at(open.end).is_whitespace() && !self.before(close.start).is_whitespace();
        let mark = Mark::Code;
        is_snug.then_some(Pair { mark, open, close })
    }

    fn opens(&self, run: &Range<usize>) -> bool {
        may_precede(self.before(run.start), run.len()) && may_start(self.at(run.end), run.len())
    }

    /// Pairs a run of signs with the openers that it closes, and returns whether there were any.
    fn close_emphasis(
        &self,
        run: Range<usize>,
        openers: &mut Vec<Range<usize>>,
        pairs: &mut Vec<Pair>,
    ) -> bool {
        let (sign, last) = (self.at(run.start), self.before(run.start));
        let after = [self.at(run.end), self.at(run.end + 1)];
        if !may_end(last, run.len()) || !may_follow(last, sign, run.len(), after) {
            return false;
        }
        let mut rest = run.clone();
        while !rest.is_empty() {
            let fits = |open: &Range<usize>| {
                self.at(open.start) == sign
                    && (open.len() == rest.len() || open.len().max(rest.len()) == 3)
            };
            let Some(found) = openers.iter().rposition(fits) else {
                break;
            };
            let whole = openers[found].clone();
            let width = whole.len().min(rest.len()).min(2);
            let (open, close) = (whole.end - width..whole.end, rest.start..rest.start + width);
            openers.truncate(found);
            if !self.is_deliberate(sign, width, open.end..close.start) {
                return true;
            }
            openers.extend(Some(whole.start..open.start).filter(|left| !left.is_empty()));
            rest.start = close.end;
            let mark = match (sign, width) {
                ('~', _) => Mark::Struck,
                (_, 1) => Mark::Italic,
                _ => Mark::Bold,
            };
            pairs.push(Pair { mark, open, close });
        }
        rest != run
    }

    /// Whether well-placed signs mean emphasis, and not a name such as `__init__`, a pattern such as
    /// `**/build/**` or `"*draft*"`, a mask such as `***-**`, or a code.
    fn is_deliberate(&self, sign: char, width: usize, inside: Range<usize>) -> bool {
        let content = String::from_iter(inside.clone().map(|at| self.at(at)));
        let is_one_word = !content.contains(char::is_whitespace);
        let is_slash = |at: usize| self.at(at) == '/' || self.0[at].backslashes > 0;
        let around = [self.before(inside.start - 1), self.at(inside.end + 1)];
        let is_pattern = (content.starts_with('/') && is_slash(inside.end - 1))
            || (is_one_word && matches!(around, ['"', '"'] | ['\'', '\'']));
        let is_compound = |word: Option<&str>| {
            word.is_some_and(|it| it.trim_matches(['_', '.']).contains(['_', '.']))
        };
        let mut words = content.split_whitespace();
        let is_name = sign == '_'
            && ((is_one_word && width == 2)
                || is_compound(words.next())
                || is_compound(words.next_back()));
        let is_code = width == 1 && (sign, around) != ('*', ['{', '}']) && self.is_code(inside);
        sign == '~' || (!is_pattern && !is_name && !is_code && content.contains(can_be_stressed))
    }

    /// Handles a `]`, and returns the place to go on from.
    fn close_link(
        &self,
        at: usize,
        openers: &mut Vec<Range<usize>>,
        pairs: &mut Vec<Pair>,
    ) -> usize {
        let is_bracket = |open: &Range<usize>| self.at(open.start) == '[';
        let Some(found) = openers.iter().rposition(is_bracket) else {
            return at + 1;
        };
        let Some((address, end)) = self.destination(at + 1) else {
            // The outermost bracket stays, as a link's text may have a `]` of its own.
            if openers[..found].iter().any(is_bracket) {
                openers.remove(found);
            }
            return at + 1;
        };
        pairs.push(Pair {
            mark: Mark::Link(address.into()),
            open: openers[found].clone(),
            close: at..end,
        });
        openers.truncate(found);
        openers.retain(|open| !is_bracket(open));
        end
    }

    /// Reads `(address)` or `(<address> "title")`, and returns the address and the place after it.
    fn destination(&self, open: usize) -> Option<(String, usize)> {
        if self.at(open) != '(' {
            return None;
        }
        let is_enclosed = self.at(open + 1) == '<';
        let start = open + 1 + usize::from(is_enclosed);
        let (mut end, mut depth) = (start, 0);
        loop {
            match self.at(end) {
                '\n' | '<' => return None,
                '>' if is_enclosed => break,
                _ if is_enclosed => {}
                '(' if depth == MAX_PARENTHESES => return None,
                '(' => depth += 1,
                ')' if depth > 0 => depth -= 1,
                c if c == ')' || c.is_whitespace() => break,
                _ => {}
            }
            end += 1;
        }
        let mut close = end + usize::from(is_enclosed);
        if self.has(close, " \"") {
            let quote = self.find(close + 2, |at| matches!(self.at(at), '"' | '\n'));
            close = (self.at(quote) == '"').then_some(quote + 1)?;
        }
        let address = (self.at(close) == ')').then(|| self.text(start..end))?;
        is_safe_link(&address).then_some((address, close + 1))
    }

    /// Widens a pair to the other signs that belong to it: a picture's `!`, or braces in a word.
    fn widened(&self, mut pair: Pair) -> Pair {
        let (start, end) = (pair.open.start, pair.close.end);
        let outside = self.before(start.wrapping_sub(1));
        let is_link = matches!(pair.mark, Mark::Link(_));
        let needs_braces = match is_link {
            true => self.spoils_link(start.wrapping_sub(1)),
            false => {
                let stands_alone = outside.is_whitespace() && self.at(end + 1).is_whitespace();
                let is_code =
                    pair.mark == Mark::Italic && self.is_code(pair.open.end..pair.close.start);
                self.at(start) != '_' && (is_code || !stands_alone)
            }
        };
        if is_link && self.starts_picture(start) {
            pair.open.start -= 1;
        } else if needs_braces && (self.before(start), self.at(end)) == ('{', '}') {
            (pair.open.start, pair.close.end) = (start - 1, end + 1);
        }
        pair
    }
}

/// Parses a paragraph into its lines.
pub fn parse(text: &str) -> Vec<Line> {
    let mut symbols = Symbols::of(text);
    let (mut pairs, escaped): (Vec<_>, Vec<_>) =
        (symbols.pairs().into_iter()).partition(|pair| symbols.0[pair.open.start].backslashes == 0);
    for at in escaped.iter().flat_map(Pair::signs) {
        symbols.0[at].backslashes = symbols.0[at].backslashes.saturating_sub(1);
    }
    pairs.sort_by_key(|pair| pair.open.start);
    let mut pairs = pairs
        .into_iter()
        .map(|pair| symbols.widened(pair))
        .peekable();
    let (mut lines, mut line) = (Vec::new(), Line::new());
    let (mut open, mut marks) = (Vec::<Pair>::new(), Vec::new());
    let mut at = 0;
    while let Some(symbol) = symbols.0.get(at) {
        push_text(&mut line, &"\\".repeat(symbol.backslashes), &marks);
        if let Some(pair) = open.pop_if(|pair| pair.close.start == at) {
            if let Mark::Link(address) = &pair.mark
                && pair.open.end == at
                && symbol.backslashes == 0
            {
                push_text(&mut line, address, &marks);
            }
            marks.pop();
            at = pair.close.end;
        } else if let Some(pair) = pairs.next_if(|pair| pair.open.start == at) {
            at = pair.open.end;
            marks.push(pair.mark.clone());
            open.push(pair);
        } else {
            match symbol.c {
                '\n' => lines.push(std::mem::take(&mut line)),
                c => push_text(&mut line, c.encode_utf8(&mut [0; 4]), &marks),
            }
            at += 1;
        }
    }
    lines.push(line);
    lines
}

/// Whether `width` signs can open a mark after `c`. One sign alone is more often an accident, so it
/// needs a clearer edge.
pub fn may_precede(c: char, width: usize) -> bool {
    c.is_whitespace()
        || "([{\"'*_~“‘„«‹¿¡—–".contains(c)
        || is_wide_punctuation(c)
        || (width > 1 && ("/:-$>|".contains(c) || is_foreign_edge(c)))
}

/// Whether the text in a mark can start with `c`. It cannot in `*.txt` or `count(*)`.
pub fn may_start(c: char, width: usize) -> bool {
    !c.is_whitespace() && (width > 1 || !".,;:)]}/\\=".contains(c))
}

pub fn may_end(c: char, width: usize) -> bool {
    !c.is_whitespace() && (width > 1 || !"([{/=".contains(c))
}

/// Whether `width` of `sign` can close a mark whose text ends with `last`, before the two
/// characters `after`.
pub fn may_follow(last: char, sign: char, width: usize, [c, next]: [char; 2]) -> bool {
    matches!(sign, '~' | '`')
        || c.is_whitespace()
        || ")]}\"'*_~”’“»›—–…".contains(c)
        || is_wide_punctuation(c)
        || (c == '-' && sign == '*')
        || (".,;:!?".contains(c) && !next.is_ascii_alphanumeric())
        || (width > 1 && (last == ':' || "/:,%(<|".contains(c) || is_foreign_edge(c)))
}

/// Whether emphasis around `c` alone could be meant.
pub fn can_be_stressed(c: char) -> bool {
    !c.is_whitespace() && !c.is_ascii_punctuation()
}

/// Whether a word may end at `c`: it is a symbol, or is of a script that puts no space there.
fn is_foreign_edge(c: char) -> bool {
    let is_letter = c.is_alphanumeric() || is_combining_mark(c);
    (!c.is_ascii() && !is_letter)
        || matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

fn is_wide_punctuation(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{3002}' | '\u{3008}'..='\u{3011}') || "！（），：；？".contains(c)
}
