//! Makes a note's new body out of its old one wherever the two read alike. Markdown has no fonts,
//! sizes, colours or alignment, and this is how a replacement keeps them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::compose;
use super::markdown::markdown;
use super::markup::{Piece, parse, render};
use crate::text::html::shifted_text;

/// Comparing two sequences costs the product of their lengths. Past this, only their common start
/// and end are found.
const MAX_COMPARISONS: usize = 4_000_000;
/// How many old lines are tried as the origin of a changed line.
const LOOK_AHEAD: usize = 20;

/// Returns HTML that reads as `new` does, with as much as possible of the markup of `old`.
pub fn merged(old: &str, new: &str) -> String {
    let (old, new) = (parse(old), parse(new));
    render(&reworded(&old, &new).unwrap_or_else(|| merged_lines(&old, &new)))
}

fn reading(pieces: &[Piece]) -> String {
    markdown(&render(pieces)).text
}

/// Whether a caller who read `pieces` and passed that back could have given `wanted`.
fn reads_as(pieces: &[Piece], wanted: &str) -> bool {
    let read = reading(pieces);
    read == wanted || compose::html(&read).is_ok_and(|html| markdown(&html).text == wanted)
}

/// A word, a mark, or a stretch of white space, which is `"\n"` if it ends a line and `" "` if not.
struct Word {
    text: String,
    places: Vec<usize>,
}

/// The characters as a caller read them, each with its place. Raised and lowered text is spelled
/// in small characters, or else its tags stand for the signs around it.
fn spelled(pieces: &[Piece]) -> Vec<(usize, char)> {
    let (mut chars, mut opener) = (Vec::<(usize, char)>::new(), None);
    for (at, piece) in pieces.iter().enumerate() {
        chars.extend(piece.plain().map(|c| (at, c)));
        if !["sup", "sub"].contains(&piece.name()) {
            continue;
        }
        if piece.opens() {
            opener = Some((at, chars.len()));
        } else if let Some((open, first)) = opener.take() {
            let text = String::from_iter(chars[first..].iter().map(|it| it.1));
            let Some(read) = shifted_text(piece.name(), &text) else {
                continue;
            };
            let mut places = Vec::from_iter(chars.drain(first..).map(|it| it.0));
            if read.chars().count() > places.len() {
                places = [vec![open, open], places, vec![at]].concat();
            }
            chars.extend(places.into_iter().zip(read.chars()));
        }
    }
    chars
}

fn words(pieces: &[Piece]) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for (at, c) in spelled(pieces) {
        let is_space = c.is_whitespace();
        let text = if is_space && c != '\n' { ' ' } else { c };
        match words.last_mut() {
            None if is_space => continue,
            Some(last) if is_space && last.text.trim().is_empty() => {
                if c == '\n' {
                    last.text = c.into();
                }
                last.places.push(at);
            }
            Some(last) if c.is_alphanumeric() && last.text.ends_with(char::is_alphanumeric) => {
                last.text.push(c);
                last.places.push(at);
            }
            _ => words.push(Word {
                text: text.into(),
                places: vec![at],
            }),
        }
    }
    words.pop_if(|last| last.text.trim().is_empty());
    words
}

/// Returns `old` with the words of `new`, if that makes it read as `new` does.
fn reworded<'a>(old: &[Piece<'a>], new: &[Piece<'a>]) -> Option<Vec<Piece<'a>>> {
    let (had, has) = (words(old), words(new));
    let changes = differences(&had, &has, |word| &word.text);
    let changed = |(from, to): &Difference| had[from.clone()].iter().chain(&has[to.clone()]);
    if changes.iter().flat_map(changed).any(|it| it.text == "\n") {
        return None;
    }
    let wanted = reading(new);
    let in_line = |at: usize| had.get(at).filter(|word| word.text != "\n");
    // Words added between two styles may belong to either.
    [true, false].into_iter().find_map(|leans_left| {
        let (mut removed, mut added) = (HashSet::<usize>::new(), HashMap::new());
        for (from, to) in &changes {
            let left = from.start.checked_sub(1).and_then(in_line);
            let left = left.and_then(|word| Some(word.places.last()? + 1));
            let right = in_line(from.start).map(|word| word.places[0]);
            let place = match leans_left && from.is_empty() {
                true => left.or(right),
                false => right.or(left),
            };
            removed.extend(had[from.clone()].iter().flat_map(|word| &word.places));
            added.insert(place?, &has[to.clone()]);
        }
        let mut result = Vec::new();
        for at in 0..=old.len() {
            let words = added.get(&at).into_iter().flat_map(|words| *words);
            result.extend(words.flat_map(|word| &word.places).map(|&at| new[at]));
            result.extend(old.get(at).filter(|_| !removed.contains(&at)));
        }
        reads_as(&result, &wanted).then_some(result)
    })
}

/// A line, a whole list or an item of one.
struct Line<'a> {
    /// The empty lines before it.
    gap: Vec<Piece<'a>>,
    pieces: Vec<Piece<'a>>,
    reading: String,
}

impl Line<'_> {
    fn tag(&self) -> &str {
        self.pieces[0].name()
    }

    fn has_gap(&self) -> bool {
        self.gap.iter().any(|piece| piece.name() == "br")
    }

    fn resembles(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|line| {
            let words = line.reading.split(|c: char| !c.is_alphanumeric());
            HashSet::<&str>::from_iter(words.filter(|word| !word.is_empty()))
        });
        2 * own.intersection(&others).count() >= own.len().min(others.len()).max(1)
    }
}

/// Returns the lines, and the empty ones after the last.
fn lines<'a>(pieces: &[Piece<'a>]) -> (Vec<Line<'a>>, Vec<Piece<'a>>) {
    let (mut lines, mut gap) = (Vec::new(), Vec::new());
    for pieces in outermost(pieces).into_iter().flat_map(split_at_breaks) {
        if pieces.iter().any(Piece::is_ink) {
            lines.push(Line {
                gap: std::mem::take(&mut gap),
                reading: reading(&pieces),
                pieces,
            });
        } else {
            gap.extend(pieces);
        }
    }
    (lines, gap)
}

/// Splits HTML into its outermost blocks, and whatever stands between them.
fn outermost<'p, 'a>(pieces: &'p [Piece<'a>]) -> Vec<&'p [Piece<'a>]> {
    let mut depth = 0_usize;
    let is_same_part = |left: &Piece, right: &Piece| {
        depth = (depth + usize::from(left.opens())).saturating_sub(left.closes().into());
        depth > 0 || !(left.is_block() || right.is_block())
    };
    pieces.chunk_by(is_same_part).collect()
}

/// Gives each line of a `div` a `div` of its own, which is how Notes keeps lines.
fn split_at_breaks<'a>(block: &[Piece<'a>]) -> Vec<Vec<Piece<'a>>> {
    let [open, inside @ .., close] = block else {
        return vec![block.to_vec()];
    };
    if open.name() != "div" || !close.closes() {
        return vec![block.to_vec()];
    }
    let mut depth = 0_usize;
    let ends_line = |piece: &Piece| {
        depth = (depth + usize::from(piece.opens())).saturating_sub(piece.closes().into());
        depth == 0 && piece.name() == "br"
    };
    let parts = inside.split_inclusive(ends_line);
    parts.map(|it| [&[*open], it, &[*close]].concat()).collect()
}

fn merged_lines<'a>(old: &[Piece<'a>], new: &[Piece<'a>]) -> Vec<Piece<'a>> {
    let ((had, end), (has, _)) = (lines(old), lines(new));
    let origins = origins(&had, &has);
    let mut result = Vec::new();
    for (at, line) in has.iter().enumerate() {
        let Some(origin) = origins[at] else {
            result.extend(line.gap.iter().chain(&line.pieces));
            continue;
        };
        let (old, above) = (&had[origin], at.checked_sub(1));
        let has_same_neighbour = above.map(|it| origins[it]) == origin.checked_sub(1).map(Some);
        // Markdown has an empty line around each heading and list, whether the note has or not.
        let is_gap_meant = line.tag() == "div" && above.is_some_and(|it| has[it].tag() == "div");
        let keeps_gap = has_same_neighbour && (!is_gap_meant || old.has_gap() == line.has_gap());
        result.extend(if keeps_gap { &old.gap } else { &line.gap });
        result.extend(edited(old, line).as_ref().unwrap_or(&line.pieces));
    }
    result.extend(end);
    result
}

/// Returns the old line, changed to read as the new one, if it can be.
fn edited<'a>(old: &Line<'a>, new: &Line<'a>) -> Option<Vec<Piece<'a>>> {
    if old.reading == new.reading {
        return Some(old.pieces.clone());
    }
    reworded(&old.pieces, &new.pieces).or_else(|| {
        let ([open, had @ .., close], [_, has @ .., _]) = (&old.pieces[..], &new.pieces[..]) else {
            return None;
        };
        let are_lists = old.tag() == new.tag() && ["ul", "ol"].contains(&old.tag());
        let list = are_lists.then(|| [vec![*open], merged_lines(had, has), vec![*close]].concat());
        list.filter(|list| reads_as(list, &new.reading))
    })
}

/// For each new line, the position of the old line that it is, or was edited from, or moved from.
fn origins(had: &[Line], has: &[Line]) -> Vec<Option<usize>> {
    let changes = differences(had, has, |line| &line.reading);
    let gone = changes.iter().flat_map(|(from, _)| from.clone());
    let gone: HashMap<&str, usize> = gone.map(|at| (&*had[at].reading, at)).collect();
    let (mut origins, mut kept_from) = (Vec::new(), 0);
    for (from, to) in &changes {
        origins.extend((kept_from..from.start).map(Some));
        kept_from = from.end;
        let mut unused = from.clone();
        for (line, opposite) in has[to.clone()].iter().zip(from.start..) {
            let mut nearby = unused.clone().take(LOOK_AHEAD);
            let similar = nearby.find(|&at| had[at].resembles(line));
            unused.start = similar.map_or(unused.start, |at| at + 1);
            let moved = gone.get(&*line.reading).copied();
            origins.push(
                moved
                    .or(similar)
                    .or((from.len() == to.len()).then_some(opposite)),
            );
        }
    }
    origins.extend((kept_from..had.len()).map(Some));
    origins
}

/// A stretch of the old sequence, and what the new one has in its place.
type Difference = (Range<usize>, Range<usize>);

/// Finds what two sequences do not share, by their longest common subsequence.
fn differences<T>(old: &[T], new: &[T], key: impl Fn(&T) -> &String) -> Vec<Difference> {
    let same = |(left, right): &(&T, &T)| key(left) == key(right);
    let start = old.iter().zip(new).take_while(same).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = (old.iter().rev().zip(new.iter().rev()).take_while(same)).count();
    let (rows, columns) = (old.len() - end, new.len() - end);
    let mut shared = Vec::new();
    if rows.saturating_mul(columns) <= MAX_COMPARISONS {
        let mut longest = vec![vec![0_u16; columns + 1]; rows + 1];
        for row in (0..rows).rev() {
            for column in (0..columns).rev() {
                longest[row][column] = match same(&(&old[row], &new[column])) {
                    true => longest[row + 1][column + 1] + 1,
                    false => longest[row + 1][column].max(longest[row][column + 1]),
                };
            }
        }
        let (mut row, mut column) = (0, 0);
        while row < rows && column < columns {
            if same(&(&old[row], &new[column])) {
                shared.push((row, column));
                (row, column) = (row + 1, column + 1);
            } else if longest[row + 1][column] >= longest[row][column + 1] {
                row += 1;
            } else {
                column += 1;
            }
        }
    }
    let (mut found, mut from) = (Vec::new(), (0, 0));
    for (row, column) in shared.into_iter().chain([(rows, columns)]) {
        if from != (row, column) {
            found.push((start + from.0..start + row, start + from.1..start + column));
        }
        from = (row + 1, column + 1);
    }
    found
}
