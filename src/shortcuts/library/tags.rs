//! What the name of a shortcut that this server made says about it. A name outlives the store, and
//! goes with the shortcut to the user's other Macs.

use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::{is_invisible, one_line, split_chars};

const WRAPPER: &str = "mcp ";
/// This leaves room for a tag in a file name of 255 bytes.
const MAX_TITLE_CHARS: usize = 50;

/// Names a shortcut that runs one intent, as in `Plant Diary Water Plant [mcp 0123456789abcdef]`.
/// No listing shows such a shortcut, and only the intent's action runs it.
pub fn wrapper_name(title: &str, fingerprint: u64) -> String {
    let title = one_line(title).replace(is_forbidden, " ");
    let words: Vec<_> = title
        .trim_start_matches(['.', ' '])
        .split_whitespace()
        .collect();
    let title = words.join(" ");
    let title = split_chars(&title, MAX_TITLE_CHARS).0;
    format!("{title} [{WRAPPER}{fingerprint:016x}]")
        .trim_start()
        .to_owned()
}

pub fn is_wrapper(name: &str) -> bool {
    // This runs for every name in the library, so the cheap check for a bracket comes first.
    memchr::memchr(b'[', name.as_bytes()).is_some()
        && tags(name)
            .filter_map(|tag| tag.strip_prefix(WRAPPER))
            .any(|digits| digits.len() == 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Names a shortcut that was made from steps, as in `Morning [send]`.
pub fn created_name(title: &str, effect: Effect) -> String {
    format!("{title} [{effect}]")
}

/// Returns the effect that a name is tagged with, or the strongest if it has several tags.
pub fn effect_in(name: &str) -> Option<Effect> {
    tags(name).filter_map(effect_called).max()
}

/// Checks a new shortcut's name, and drops any tag that the caller copied from an earlier result.
pub fn checked_title(given: &str) -> Result<&str> {
    let given = given.trim();
    let untagged = given
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["))
        .filter(|(_, tag)| effect_called(tag).is_some());
    let title = untagged.map_or(given, |(title, _)| title.trim_end());
    if !(1..=MAX_TITLE_CHARS).contains(&title.chars().count())
        || title.starts_with('.')
        || title.contains(is_forbidden)
        || title != one_line(title)
    {
        return Err(Error::bad_input(format!(
            "`name` takes 1 to {MAX_TITLE_CHARS} visible characters on one line, without / : [ ] or a dot at the start."
        )));
    }
    Ok(title)
}

fn effect_called(tag: &str) -> Option<Effect> {
    Effect::ALL
        .into_iter()
        .find(|effect| effect.to_string() == tag)
}

/// A shortcut is named after its file, and brackets hold our tags.
fn is_forbidden(c: char) -> bool {
    "/:[]".contains(c) || c.is_control() || is_invisible(c)
}

/// Looks for tags anywhere in the name, since Shortcuts puts a number after the name of a copy.
fn tags(name: &str) -> impl Iterator<Item = &str> {
    name.split('[')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(']')?.0))
}
