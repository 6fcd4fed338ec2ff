//! Replaces whole words in a note's HTML, for `notes.replace` with `old`.

use unicode_normalization::char::is_combining_mark;

use super::compose::check_size;
use super::markup::{parse, render};
use crate::error::{Error, Result};
use crate::text::html::escape;
use crate::text::is_invisible;

/// Returns `body` with `new` in place of the one occurrence of `old`, and all its tags as they
/// were.
pub fn substituted(body: &str, old: &str, new: &str) -> Result<String> {
    check_size(new)?;
    let mut pieces = parse(body);
    let shown = pieces.iter().enumerate();
    let shown = shown.filter_map(|(at, piece)| Some((at, piece.plain()?)));
    let (places, text): (Vec<usize>, String) = shown.unzip();
    let old = old.replace(is_invisible, "").replace('\u{a0}', " ");
    let missing = || {
        Error::not_found(
            "`old` is not in the note. Give whole words or numbers, exactly and with no Markdown, \
             from one line and in one style.",
        )
    };
    let first = match Vec::from_iter(occurrences(&text, &old))[..] {
        [] => return Err(missing()),
        [offset] => text[..offset].chars().count(),
        ref several => {
            return Err(Error::bad_input(format!(
                "`old` is in the note {} times. Give more of the words around it.",
                several.len()
            )));
        }
    };
    let range = places[first]..=places[first + old.chars().count() - 1];
    if pieces[range.clone()].iter().any(|it| !it.name().is_empty()) {
        return Err(missing());
    }
    let new = escape(new).replace("  ", " &nbsp;").replace('\n', "<br>");
    let new = parse(&new);
    pieces.splice(range, new);
    Ok(render(&pieces))
}

/// The offsets at which `old` stands whole in `text`. Overlapping ones count.
fn occurrences<'a>(text: &'a str, old: &'a str) -> impl Iterator<Item = usize> + 'a {
    let next = move |from: usize| Some(from + text.get(from..)?.find(old)?);
    let first = next(0).filter(|_| !old.is_empty());
    let all = std::iter::successors(first, move |at| next(text.ceil_char_boundary(at + 1)));
    all.filter(move |&at| !is_inside_word(text, at) && !is_inside_word(text, at + old.len()))
}

/// Whether cutting `text` at this offset would split a word, a number or a character.
fn is_inside_word(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    let Some((left, right)) = before.chars().next_back().zip(after.chars().next()) else {
        return false;
    };
    let (earlier, later) = (
        &before[..before.len() - left.len_utf8()],
        &after[right.len_utf8()..],
    );
    let is_modifier = matches!(right, '\u{200d}' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}');
    let starts_fraction = left == '.' && right.is_numeric() && !earlier.ends_with(is_letter);
    (is_combining_mark(right) || is_modifier || left == '\u{200d}')
        || (is_letter(left) && is_letter(right))
        || (is_han_numeral(left) && is_han_numeral(right))
        || starts_fraction
        || joins(earlier, left, after)
        || joins(before, right, later)
        || is_inside_link(before, after)
}

/// Whether a web address runs on across the cut. The punctuation after one is not part of it.
fn is_inside_link(before: &str, after: &str) -> bool {
    const MAX_BYTES: usize = 500;
    let earlier = before.bytes().rev().take(MAX_BYTES);
    let start = before.len() - earlier.take_while(u8::is_ascii_graphic).count();
    let mut later = after.bytes().take_while(u8::is_ascii_graphic);
    before[start..].contains("://") && later.any(|b| b.is_ascii_alphanumeric())
}

/// Whether `mark` makes one word or number of its two sides, as in `1,500`, `10:30` and `can't`.
fn joins(before: &str, mark: char, after: &str) -> bool {
    let in_word = before.ends_with(is_letter) && after.starts_with(is_letter);
    let in_number = before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
    match mark {
        '\'' | '’' => {
            let is_possessive = after.starts_with('s') && !after[1..].starts_with(is_letter);
            in_word && !is_possessive
        }
        '-' | '\u{2010}' | '\u{2011}' | '.' | '@' => in_word,
        ',' | ':' | '/' | '٫' | '٬' | '，' | '．' | '：' => in_number,
        // A space groups thousands in many languages.
        ' ' | '\u{2009}' | '\u{202f}' => {
            let last_group = before.chars().rev().take_while(|c| c.is_numeric());
            let next_group = after.chars().take_while(|c| c.is_numeric());
            in_number && last_group.count() <= 3 && next_group.count() == 3
        }
        _ => false,
    }
}

/// Whether `c` belongs to a word that has visible ends. Chinese, Japanese, Thai and their like put
/// no space between words, and Korean none before a particle.
fn is_letter(c: char) -> bool {
    let is_unspaced = matches!(c,
        '\u{e00}'..='\u{fff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{11ff}'
        | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}');
    c.is_numeric() || (!is_unspaced && (c.is_alphabetic() || c == '_' || is_combining_mark(c)))
}

fn is_han_numeral(c: char) -> bool {
    "〇零一二三四五六七八九十百千万萬亿億两兩".contains(c)
}
