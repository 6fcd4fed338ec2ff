//! Paths as callers write them and as results show them, and how two paths are compared.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use crate::error::{Error, Result};
use crate::text::url::scheme;
use crate::text::{fold, is_invisible, quoted};

/// As [`expand_full`], but the path may also start with the name of a folder in Finder's sidebar.
pub fn expand(given: &str, home: &Path) -> Result<PathBuf> {
    as_meant(given, |text| from_sidebar(text, home))
}

/// Expands a path that is written in full, from `~`, or as a `file:` URL. It may be quoted or
/// escaped as for a shell, unless a file has just that name.
pub fn expand_full(given: &str, home: &Path) -> Result<PathBuf> {
    as_meant(given, |text| in_full(text, home))
}

/// Whether text is written as a full path, with or without quotes.
pub fn is_full_path(text: &str) -> bool {
    unquoted(text).starts_with(['/', '~'])
}

/// Picks between a path as it is written and as a shell would read it, which is how Terminal gives
/// a dragged file. The reading of which most exists wins, and for a new file that is the shell's.
fn as_meant(given: &str, expand: impl Fn(&str) -> Result<PathBuf>) -> Result<PathBuf> {
    let (written, bare) = (expand(given), unquoted(given));
    let unescaped = unescaped(given, &bare);
    // An app that is given the text itself must find the file that the rules have judged.
    let is_exact = is_file_url(given) || given.split('/').any(|name| name == "..");
    if is_exact || unescaped == given {
        return written;
    }
    let missing = |path: &Path| {
        let folders = path.ancestors();
        folders
            .take_while(|it| it.symlink_metadata().is_err())
            .count()
    };
    let readings = [written.clone(), expand(&bare), expand(&unescaped)];
    let readings = Vec::from_iter(readings.into_iter().flatten());
    let existing = readings.iter().find(|path| missing(path) == 0);
    let nearest = || readings.iter().rev().min_by_key(|path| missing(path));
    existing.or_else(nearest).cloned().map_or(written, Ok)
}

/// Removes the spaces and the one pair of quotes around a path.
fn unquoted(given: &str) -> String {
    let text = given.trim();
    let between = |(open, close): (char, char)| text.strip_prefix(open)?.strip_suffix(close);
    let quotes = [('\'', '\''), ('"', '"'), ('‘', '’'), ('“', '”')];
    // Between single quotes, a shell spells an apostrophe as '\''.
    let inner = quotes.into_iter().find_map(between);
    inner.map_or_else(|| text.to_owned(), |inner| inner.replace(r"'\''", "'"))
}

/// Removes each backslash before a space or a sign from `bare`, which is `given` unquoted.
fn unescaped(given: &str, bare: &str) -> String {
    let (mut text, mut chars) = (String::new(), bare.chars().peekable());
    while let Some(c) = chars.next() {
        let is_escaped =
            |next: &char| c == '\\' && !next.is_alphanumeric() && !"./".contains(*next);
        // A name's last space was trimmed, although it was escaped.
        let lost_space = c == '\\' && chars.peek().is_none() && given.ends_with(' ');
        text.push(
            chars
                .next_if(is_escaped)
                .unwrap_or(if lost_space { ' ' } else { c }),
        );
    }
    text
}

fn from_sidebar(given: &str, home: &Path) -> Result<PathBuf> {
    const SIDEBAR: [&str; 6] = [
        "Desktop",
        "Documents",
        "Downloads",
        "Movies",
        "Music",
        "Pictures",
    ];
    let (first, rest) = given.split_once('/').unwrap_or((given, ""));
    let is_first = |name: &&str| name.eq_ignore_ascii_case(first);
    let icloud =
        is_first(&"iCloud Drive").then_some("Library/Mobile Documents/com~apple~CloudDocs");
    match SIDEBAR.into_iter().find(is_first).or(icloud) {
        Some(folder) => in_full(&format!("~/{folder}/{rest}"), home),
        None if is_file_url(given) => from_url(given),
        None => in_full(given, home).map_err(|error| {
            let advice = "Desktop/, Documents/ and Downloads/ will do too.";
            Error::new(error.kind, format!("{error} {advice}"))
        }),
    }
}

fn in_full(given: &str, home: &Path) -> Result<PathBuf> {
    if is_file_url(given) {
        return from_url(given);
    }
    let in_home = ["~", "${HOME}"]
        .iter()
        .find_map(|prefix| Path::new(given).strip_prefix(prefix).ok());
    match in_home {
        Some(rest) => Ok(home.join(rest)),
        None if given.starts_with('/') => Ok(PathBuf::from(given)),
        // A relative path is refused, since a client may start the server in any folder.
        None => Err(Error::bad_input(format!(
            "{} is not a full path. Start it with / or ~/.",
            quoted(given)
        ))),
    }
}

pub(super) fn is_file_url(given: &str) -> bool {
    scheme(given).as_deref() == Some("file")
}

/// Converts a `file:` URL to a path. Some apps are given the URL itself, so a URL that they could
/// take for another file is refused.
fn from_url(given: &str) -> Result<PathBuf> {
    let refusal = |why| {
        Error::refused(format!(
            "Refused: {} {why}. Give the path itself.",
            quoted(given)
        ))
    };
    // The URL Standard drops tabs and line breaks, even from between two dots.
    if given.contains(char::is_control) {
        return Err(refusal("has a control character in it"));
    }
    // The standard also drops `a/..` from a path, but the disk follows `a` if that is a link.
    let decoded = percent_decode_str(given).decode_utf8_lossy();
    if decoded.split('/').any(|name| name.trim() == "..") {
        return Err(refusal("has `..` in it, which could lead to a hidden path"));
    }
    // Callers leave these unescaped in a name, and cutting the name there could mean another file.
    let escaped = (given.replace('#', "%23").replace('?', "%3F")).replace('\\', "%5C");
    // A URL with a host has no path here, although an app may ignore the host and open the rest.
    let url = Url::parse(&escaped).ok();
    let path = url.and_then(|url| url.to_file_path().ok());
    let path = path.ok_or_else(|| refusal("is not a file on this Mac"))?;
    // The parser takes a name that ends like `C:` for a Windows drive, and adds a slash to it.
    Ok(path.components().collect())
}

/// Returns a path in a form that the caller can pass back. A path with invisible characters becomes
/// a URL, because results lose those characters, and it would then name another file.
pub fn shown(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.contains(|c: char| is_invisible(c) || c.is_control())
        && let Ok(url) = Url::from_file_path(path)
    {
        return url.into();
    }
    text.into_owned()
}

/// Resolves the links in as much of the path as exists.
pub(super) fn canonicalize_existing(path: &Path) -> PathBuf {
    let resolve = |known: &Path| {
        let mut real = known.canonicalize().ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    };
    let real = path.ancestors().find_map(resolve);
    real.unwrap_or_else(|| path.to_owned())
}

/// Returns the rest of `path` below `folder`, or `None` if it is not inside. Folders are compared
/// by identity, because macOS has many spellings for each: any letter case, either Unicode form,
/// and `/System/Volumes/Data/…`.
pub(super) fn inside<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|meta| (meta.dev(), meta.ino()));
    let wanted = identity(folder)?;
    let found = path
        .ancestors()
        .find(|ancestor| identity(ancestor) == Some(wanted))?;
    path.strip_prefix(found).ok()
}

/// Whether `path` is inside `folder`, which, unlike for [`inside`], need not exist yet: a move
/// could be what creates it.
pub(super) fn is_within(path: &Path, folder: &Path) -> bool {
    inside(path, folder).is_some() || comparison_key(path).starts_with(comparison_key(folder))
}

/// Returns the one canonical spelling of a path, whether or not anything is there.
pub(super) fn comparison_key(path: &Path) -> PathBuf {
    let folded = fold(&canonicalize_existing(path).to_string_lossy());
    let on_data_volume = Path::new(&folded).strip_prefix("/system/volumes/data");
    Path::new("/").join(on_data_volume.unwrap_or(Path::new(&folded)))
}
