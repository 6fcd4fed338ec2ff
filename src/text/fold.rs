//! Makes equal the spellings that people take to be the same, at three levels of leniency.

use std::borrow::Cow;
use std::cell::RefCell;

use caseless::Caseless;
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

thread_local! {
    /// A cache, as decomposing a character is slow and a search folds the same few characters
    /// millions of times.
    static UNACCENTED: RefCell<HashMap<char, String>> = RefCell::default();
}

/// Returns a form that is equal for names that differ only in case, Unicode form or the spaces at
/// their ends.
pub fn fold(name: &str) -> String {
    let name = name.trim();
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.nfd().default_case_fold().nfc().collect()
}

/// Folds as [`fold`] does, and also makes equal the names that look the same on a screen. Apple's
/// keyboards curl the quotation marks that a caller types straight, and a screenshot's name holds a
/// narrow space.
pub fn fold_look_alikes(name: &str) -> String {
    let straight: String = name.chars().filter_map(look_alike).collect();
    fold(&collapse_spaces(&straight))
}

/// Folds as [`fold`] does, and also removes look-alikes and accents, for searching and sorting.
pub fn fold_accents(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    push_unaccented(text.trim(), &mut folded);
    folded
}

/// Appends `text` as [`fold_accents`] gives it, for a caller that reuses one buffer.
pub(super) fn push_unaccented(mut text: &str, folded: &mut String) {
    let start = folded.len();
    while !text.is_ascii() {
        let (ascii, rest) = text.split_at(text.bytes().take_while(u8::is_ascii).count());
        folded.push_str(ascii);
        let mut rest = rest.chars();
        if let Some(other) = rest.next() {
            UNACCENTED.with_borrow_mut(|known| {
                folded.push_str(known.entry(other).or_insert_with(|| unaccented(other)));
            });
        }
        text = rest.as_str();
    }
    folded.push_str(text);
    folded[start..].make_ascii_lowercase();
}

pub(super) fn collapse_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn is_double_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„' | '‟' | '″')
}

/// Returns the character that a caller would type for `c`, or `None` if `c` is invisible.
fn look_alike(c: char) -> Option<char> {
    Some(match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '′' => '\'',
        _ if is_double_quote(c) => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        _ if c.is_whitespace() || c.is_control() => ' ',
        _ if is_invisible(c) => return None,
        _ => c,
    })
}

fn unaccented(c: char) -> String {
    let mut spelling = String::new();
    for part in look_alike(c).into_iter().nfd().default_case_fold() {
        // These letters have their accent built in, so decomposing them does not remove it.
        match part {
            'ø' => spelling.push('o'),
            'ł' => spelling.push('l'),
            'đ' => spelling.push('d'),
            'ı' => spelling.push('i'),
            'æ' => spelling.push_str("ae"),
            'œ' => spelling.push_str("oe"),
            _ if is_accent(part) => {}
            _ => spelling.push(part),
        }
    }
    spelling
}

/// Whether `c` is an accent. The marks of Indic and South-East Asian scripts and of kana are not:
/// without its vowel signs or its voicing, a word is another word.
fn is_accent(c: char) -> bool {
    is_combining_mark(c)
        && !matches!(c, '\u{900}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3099}' | '\u{309a}')
}

/// Whether a model would read this character although a person does not see it. The joiners and
/// the emoji selector do not count, because emoji and some scripts need them.
pub fn is_invisible(c: char) -> bool {
    (c.is_control() && !['\n', '\r', '\t'].contains(&c))
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether `c` ends a line, a page or a record.
pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Removes what [`is_invisible`], without joining what it kept apart: a break stays a break, and a
/// control or a filler between two words becomes a space. A character of no width just goes, as a
/// reader sees its neighbours joined.
pub fn without_invisible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }
    let (mut kept, mut owes_space) = (String::with_capacity(text.len()), false);
    for c in text.chars() {
        if !is_invisible(c) || is_line_break(c) {
            if std::mem::take(&mut owes_space) && !c.is_whitespace() && !is_line_break(c) {
                kept.push(' ');
            }
            kept.push(if is_invisible(c) { '\n' } else { c });
        } else if c.is_control() || c == '\u{3164}' {
            owes_space = kept.ends_with(|last: char| !last.is_whitespace());
        }
    }
    kept.into()
}
