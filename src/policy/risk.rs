//! What a generic call might really do, judged from the words that it uses.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::apps::messages;
use crate::error::{ErrorKind, Result};
use crate::macos::App;
use crate::policy::{Caution, FileRules};

/// In the name of a command, parameter, property or class, these mean code, keys or clicks.
const CODE_WORDS: &[&str] = &[
    "script",
    "scripts",
    "javascript",
    "applescript",
    "shell",
    "execute",
    "eval",
    "evaluate",
    "macro",
    "visual basic",
    "command",
    "run",
    "launch",
    "perform",
    "keystroke",
    "key code",
    "key down",
    "key up",
    "send key",
    "send mouse",
    "click",
    "input text",
    "initial input",
    "environment variables",
    "paste",
    "folder action",
    "attach action",
    "login item",
    "open file alarm",
    "custom application",
    "dispatch message",
];
const SENDING_WORDS: &[&str] = &[
    "send", "forward", "redirect", "bounce", "reply", "mailto", "email", "attendee", "share",
    "post", "publish", "url", "location", "web", "rule", "print",
];
const DELETING_WORDS: &[&str] = &[
    "delete", "remove", "erase", "empty", "clear", "close", "saving",
];
const RUNNABLE: &[&str] = &[
    "app",
    "command",
    "tool",
    "sh",
    "zsh",
    "bash",
    "py",
    "rb",
    "pl",
    "jar",
    "scpt",
    "scptd",
    "applescript",
    "workflow",
    "action",
    "shortcut",
    "terminal",
    "pkg",
    "mpkg",
    "prefpane",
    "saver",
    "webloc",
    "inetloc",
    "fileloc",
    "mobileconfig",
    "wflow",
    "url",
    "afploc",
    "ftploc",
    "mailloc",
    "vncloc",
    "csh",
    "ksh",
    "tcsh",
    "jnlp",
    "term",
    "itermscript",
    "osax",
    "service",
    "definition",
    "caction",
];

const TERMINALS: &[&str] = &[
    "com.apple.terminal",
    "com.googlecode.iterm2",
    "com.mitchellh.ghostty",
];
/// They reach every file, past the file rules, and open programs.
const FILE_MANAGERS: &[&str] = &["com.apple.finder", "com.apple.systemevents"];
const MESSAGES: &[&str] = &["com.apple.mobilesms", "com.apple.ichat"];

/// Whether a term's name says that it runs code or types keys.
pub fn runs_code(name: &str) -> bool {
    mentions(name, CODE_WORDS)
}

/// Whether this command runs code in this app, whatever its arguments.
pub fn command_runs_code(app: &App, command: &str) -> bool {
    let is_harmless_in_a_terminal = [
        "close", "quit", "focus", "select", "activate", "save", "print",
    ]
    .iter()
    .any(|word| command.starts_with(word));
    runs_code(command) || (is_terminal(app) && !is_harmless_in_a_terminal)
}

/// Whether opening this would run a program.
pub fn is_executable(path: &Path) -> bool {
    let extension = path
        .extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
        .to_lowercase();
    RUNNABLE.contains(&&*extension)
        || is_alias(path)
        || path.join("Contents/MacOS").is_dir()
        || (extension.is_empty()
            && path
                .metadata()
                .is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0))
}

/// Whether it is a Finder alias, which can have any name and lead to anything.
pub fn is_alias(path: &Path) -> bool {
    const BOOKMARK: &[u8] = b"book\0\0\0\0mark";
    // Reading a file that is only in the cloud downloads it.
    const MAX_BYTES: u64 = 64 << 10;
    let mut finder_info = [0; 32];
    let is_flagged = rustix::fs::getxattr(path, "com.apple.FinderInfo", &mut finder_info).is_ok()
        && finder_info[8] & 0x80 != 0;
    is_flagged
        || path
            .metadata()
            .is_ok_and(|meta| meta.is_file() && meta.len() <= MAX_BYTES)
            && std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(BOOKMARK))
}

pub fn is_terminal(app: &App) -> bool {
    is_among(app, TERMINALS)
}

pub fn is_file_manager(app: &App) -> bool {
    is_among(app, FILE_MANAGERS)
}

pub fn is_messages(app: &App) -> bool {
    is_among(app, MESSAGES)
}

pub fn caution(app: &App) -> Option<Caution> {
    if is_messages(app) {
        Some(Caution::DenyUnless(messages::READING_RULE))
    } else if is_terminal(app) {
        Some(Caution::Ask(
            "A terminal can show passwords and private output.",
        ))
    } else {
        is_file_manager(app).then_some(Caution::Ask(
            "This can see any of your files, hidden ones included.",
        ))
    }
}

pub fn may_send(terms: &[&str]) -> bool {
    terms.iter().any(|term| mentions(term, SENDING_WORDS))
}

pub fn may_delete(terms: &[&str]) -> bool {
    terms.iter().any(|term| mentions(term, DELETING_WORDS))
}

pub enum UrlRisk {
    Shortcuts,
    Code,
    Sends,
}

/// What a text would do where a URL is expected.
pub fn of_url(url: &str, files: &FileRules) -> Result<Option<UrlRisk>> {
    Ok(match scheme(url).as_deref() {
        Some("shortcuts" | "workflow") => Some(UrlRisk::Shortcuts),
        Some("file") => is_executable(&files.existing(url.trim())?).then_some(UrlRisk::Code),
        // An app that opens addresses often takes a path for one.
        None if url.starts_with(['/', '~']) => match files.existing(url) {
            Ok(file) if is_executable(&file) => Some(UrlRisk::Code),
            Err(refusal) if refusal.kind == ErrorKind::Refused => return Err(refusal),
            _ => Some(UrlRisk::Sends),
        },
        None | Some("http" | "https" | "mailto" | "about") => Some(UrlRisk::Sends),
        // Any other scheme runs code, or starts whichever program has claimed it.
        Some(_) => Some(UrlRisk::Code),
    })
}

/// Whether a property, parameter or command by this name expects a URL.
pub fn takes_urls(name: &str) -> bool {
    name.to_lowercase().ends_with("url")
        || mentions(name, &["url", "location", "open", "reading list", "link"])
}

/// Whether a name, or a path in either notation, would lead a file manager to a hidden place.
pub fn names_hidden_place(name: &str) -> bool {
    name.split(['/', ':'])
        .any(|part| part.starts_with('.') || part.eq_ignore_ascii_case("Library"))
}

fn is_among(app: &App, bundle_ids: &[&str]) -> bool {
    bundle_ids
        .iter()
        .any(|id| app.bundle_id.eq_ignore_ascii_case(id))
}

pub fn mentions(name: &str, phrases: &[&str]) -> bool {
    let spaced = format!(" {} ", name.to_lowercase().replace(['-', '_'], " "));
    phrases
        .iter()
        .any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

/// Browsers skip leading blanks and any tab or line break, so `java\nscript:` is a scheme too.
pub fn scheme(text: &str) -> Option<String> {
    let start = text
        .trim_start_matches(|c: char| c <= ' ')
        .replace(['\t', '\n', '\r'], "")
        .to_lowercase();
    let (scheme, rest) = start.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+.-".contains(c));
    let is_port = rest
        .split('/')
        .next()
        .is_some_and(|port| port.parse::<u16>().is_ok())
        && (scheme == "localhost" || scheme.contains('.'));
    (is_scheme && !is_port).then(|| scheme.to_owned())
}
