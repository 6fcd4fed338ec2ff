//! Guesses the effects of what we did not write: a dictionary's command, an intent or a manifest's
//! script. Nothing declares those dependably, so they are judged by their words, by the URLs and
//! files that they are given, and by the kind of app that they reach.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use self::Weight::{Ignored, Possible, Sure, SureBeside, Verb, VerbOnly};
use super::Effect::{Delete, Script, Send};
use super::{Caution, Effect, Effects, FileRules, Plan};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::App;
use crate::text::url::{self, WebAddress};

/// Where the words come from. Each is a column of [`WORDS`], in this order.
#[derive(Clone, Copy, PartialEq)]
pub enum WordSource {
    /// The name of a command, parameter, property or class.
    Dictionary,
    /// The title or the identifier of an intent.
    Intent,
    /// A statement of a manifest's script, without its strings.
    Manifest,
}

/// How strongly a word suggests its effect.
#[derive(Clone, Copy)]
enum Weight {
    Sure,
    Possible,
    /// Sure as the first word, where it is a verb, and possible elsewhere.
    Verb,
    /// Sure as the first word, and ignored elsewhere.
    VerbOnly,
    /// As `Verb`, and also sure together with one of these words.
    SureBeside(&'static [&'static str]),
    Ignored,
}

/// An effect, its weight for a [dictionary, intent, manifest], and the words that suggest it.
///
/// Only an intent is ever sure to delete or send, because its title says what the whole call does.
/// A term or a statement is just one part of a call, which stays `unknown`.
#[rustfmt::skip]
const WORDS: &[(Effect, [Weight; 3], &[&str])] = &[
    // These run code or start a program.
    (Script, [Sure, Sure, Sure], &[
        "script", "scripts", "javascript", "java script", "js", "applescript", "visual basic",
        "shell", "execute", "eval", "evaluate", "macro", "run command", "run curl", "curl command",
        "run plug in", "run shortcut", "run shortcuts", "initial input", "environment variables",
        "folder action", "attach action", "login item", "open file alarm", "custom application",
        "dispatch message", "use framework", "call method", "open for access",
    ]),
    // These type or click.
    (Script, [Sure, Sure, Sure], &[
        "keystroke", "key code", "key down", "key up", "send key", "send mouse", "click",
        "perform clicks", "input text", "type text", "paste text",
    ]),
    // An intent's title is everyday English, as in "Log a Run" or "Launch Timer".
    (Script, [Sure, Ignored, Sure], &["command", "run", "launch", "perform", "paste"]),
    // Only in AppleScript itself do these write to any file, and reach another Mac.
    (Script, [Ignored, Ignored, Sure], &["write", "machine"]),

    (Delete, [Possible, Sure, Possible], &[
        "delete", "remove", "erase", "empty", "clear", "discard", "wipe", "purge", "destroy", "reset",
    ]),
    // Closing a document can drop its unsaved changes.
    (Delete, [Possible, Possible, Possible], &["close", "saving"]),

    (Send, [Possible, Sure, Possible], &[
        "send", "share", "upload", "publish", "invite", "reply", "respond", "unsubscribe", "edit sent",
    ]),
    // These are nouns too.
    (Send, [Possible, Verb, Possible], &[
        "post", "forward", "email", "dial", "tweet", "toot", "submit", "pay",
    ]),
    (Send, [Possible, SureBeside(STARTS_A_CALL), Possible], &["call"]),
    // As nouns these name every item in a mail or chat app, so even marking one read would count.
    (Send, [Ignored, VerbOnly, Ignored], &["mail", "message"]),
    (Send, [Possible, Possible, Possible], &[
        "redirect", "bounce", "mailto", "attendee", "url", "location", "web", "rule", "print",
    ]),
];
#[rustfmt::skip]
const STARTS_A_CALL: &[&str] = &["start", "place", "make", "create", "phone", "facetime", "face time"];

/// Opening a file with one of these extensions runs a program, or leads to one.
#[rustfmt::skip]
const EXECUTABLE_EXTENSIONS: &[&str] = &[
    "app", "command", "tool", "sh", "zsh", "bash", "py", "rb", "pl",
    "jar", "scpt", "scptd", "applescript", "workflow", "action", "shortcut", "terminal", "pkg",
    "mpkg", "prefpane", "saver", "webloc", "inetloc", "fileloc", "mobileconfig", "wflow", "url",
    "afploc", "ftploc", "mailloc", "vncloc", "csh", "ksh", "tcsh", "jnlp", "term",
    "itermscript", "osax", "service", "definition", "caction",
];

const TERMINALS: &[&str] = &[
    "com.apple.terminal",
    "com.googlecode.iterm2",
    "com.mitchellh.ghostty",
];
/// The apps that can reach every file, past the file rules, and open programs.
const FILE_MANAGERS: &[&str] = &["com.apple.finder", SYSTEM_EVENTS];
/// The apps for mail, messages and calls, in which even a harmless word may reach other people.
const MESSENGERS: &[&str] = &[
    "com.apple.mail",
    "com.apple.MobileSMS",
    "com.apple.FaceTime",
    "com.apple.mobilephone",
    "com.microsoft.Outlook",
    "com.microsoft.teams2",
    "com.tinyspeck.slackmacgap",
    "net.whatsapp.WhatsApp",
    "org.mozilla.thunderbird",
    "org.whispersystems.signal-desktop",
    "ru.keepcoder.Telegram",
    "us.zoom.xos",
];
/// The bundle id of System Events, which can also read and operate every other app's windows.
pub const SYSTEM_EVENTS: &str = "com.apple.systemevents";

pub const FILE_MANAGER_CAUTION: Caution =
    Caution::Ask("This can see any of your files, hidden ones included.");

/// The effects that a call is guessed to have, beyond being `unknown`.
#[derive(Clone, Default)]
pub struct GuessedEffects {
    pub sure: Effects,
    pub possible: Effects,
}

impl GuessedEffects {
    pub fn from_words<'a>(origin: WordSource, names: impl IntoIterator<Item = &'a str>) -> Self {
        let written = Vec::from_iter(names);
        let mut names = Vec::from_iter(written.iter().map(|name| lower_case_words(name)));
        if origin == WordSource::Intent {
            // Splitting an identifier into words makes a click of the product name ClickUp.
            for name in &mut names {
                *name = format!(" {name} ").replace(" click up ", " clickup ");
            }
        }
        // A hyphen does not end the first word, so "E-mail" and "Auto-Forward" are verbs too.
        let first_words = written.iter().filter_map(|name| name.split(' ').next());
        let says = |phrases: &[&str]| names.iter().any(|name| has_any(name, phrases));
        let mut guess = Self::default();
        for (effect, weights, phrases) in WORDS.iter().filter(|(.., phrases)| says(phrases)) {
            let is_first = first_words.clone().any(|word| mentions(word, phrases));
            match weights[origin as usize] {
                Sure => guess.sure.insert(*effect),
                Verb | VerbOnly | SureBeside(_) if is_first => guess.sure.insert(*effect),
                SureBeside(others) if says(others) => guess.sure.insert(*effect),
                Possible | Verb | SureBeside(_) => guess.possible.insert(*effect),
                VerbOnly | Ignored => continue,
            };
        }
        guess
    }

    pub fn runs_code(&self) -> bool {
        self.sure.contains(&Script)
    }

    /// Adds `script` as a sure effect if `has_sign` is set, for evidence other than words.
    pub fn runs_code_if(&mut self, has_sign: bool) {
        self.sure.extend(has_sign.then_some(Script));
    }

    /// Adds the effect that a text would have as a URL. A send is only possible, since the app may
    /// just store the text.
    pub fn add_url(&mut self, url: &str, files: &FileRules) -> Result<()> {
        match of_url(url, files)? {
            Some(Script) => self.runs_code_if(true),
            other => self.possible.extend(other),
        }
        Ok(())
    }

    /// Returns the strongest sure effect, or `unknown` if there is none.
    pub fn effect(&self) -> Effect {
        self.sure.last().copied().unwrap_or(Effect::Unknown)
    }

    /// Adds the strongest sure effect to the plan. The others are added as possible, so that rules
    /// that ask or deny them bind the call too.
    pub fn add_to(&self, plan: &mut Plan) {
        plan.add_effect(self.effect());
        for effect in self.sure.union(&self.possible) {
            plan.add_possible_effect(*effect);
        }
    }
}

/// Whether this command runs code in this app, whatever its arguments.
pub fn command_runs_code(app: &App, command: &str) -> bool {
    let harmless_in_a_terminal = [
        "close", "quit", "focus", "select", "activate", "save", "print",
    ];
    GuessedEffects::from_words(WordSource::Dictionary, [command]).runs_code()
        || (is_terminal(app)
            && !harmless_in_a_terminal
                .iter()
                .any(|word| command.starts_with(word)))
}

/// Whether opening this file would run a program.
pub fn is_executable(path: &Path) -> bool {
    let extension = path
        .extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
        .to_lowercase();
    EXECUTABLE_EXTENSIONS.contains(&&*extension)
        || is_alias(path)
        || path.join("Contents/MacOS").is_dir()
        || (extension.is_empty()
            && path
                .metadata()
                .is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0))
}

/// Whether the file is a Finder alias, which can have any name and lead to anything.
pub fn is_alias(path: &Path) -> bool {
    const BOOKMARK: &[u8] = b"book\0\0\0\0mark";
    // Larger files are not read, since reading a file that is only in the cloud downloads it.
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

pub fn is_messenger(app: &App) -> bool {
    is_among(app, MESSENGERS)
}

fn is_among(app: &App, bundle_ids: &[&str]) -> bool {
    bundle_ids
        .iter()
        .any(|id| app.bundle_id.eq_ignore_ascii_case(id))
}

/// Returns the effect that a text would have where a URL is expected.
pub fn of_url(url: &str, files: &FileRules) -> Result<Option<Effect>> {
    Ok(match scheme(url).as_deref() {
        // We would read `#` or `?` as part of the file's name, but an app would end the name there.
        Some("file") if url.contains(['#', '?']) => Some(Script),
        Some("file") => is_executable(&files.existing(url.trim())?).then_some(Script),
        // An app that opens URLs often accepts a path as well.
        None if url.starts_with(['/', '~']) => match files.existing(url) {
            Ok(file) if is_executable(&file) => Some(Script),
            Err(refusal) if refusal.kind == ErrorKind::Refused => return Err(refusal),
            _ => Some(Send),
        },
        None | Some("http" | "https" | "mailto" | "about") => Some(Send),
        // Any other scheme runs code, or starts whichever program has claimed it.
        Some(_) => Some(Script),
    })
}

pub fn refuse_shortcuts_url(url: &str) -> Result<()> {
    match scheme(url).as_deref() {
        Some("shortcuts" | "workflow") => Err(Error::refused(
            "A Shortcuts URL would get around the rules for shortcuts. Use shortcuts.run.",
        )),
        _ => Ok(()),
    }
}

/// As [`url::scheme`], except that `localhost:3000` is a web address with no scheme.
pub fn scheme(text: &str) -> Option<String> {
    let is_web = |scheme: &str| ["http", "https"].contains(&scheme);
    url::scheme(text).filter(|scheme| is_web(scheme) || WebAddress::parse(text).is_err())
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

/// Whether a name has any of these phrases as whole words. A hyphen separates words too.
pub fn mentions(name: &str, phrases: &[&str]) -> bool {
    has_any(&lower_case_words(name), phrases)
}

fn lower_case_words(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], " ")
}

fn has_any(words: &str, phrases: &[&str]) -> bool {
    let later = words.match_indices(' ').map(|(at, _)| &words[at + 1..]);
    later.chain([words]).any(|from_a_word| {
        let mut rests = phrases.iter().filter_map(|it| from_a_word.strip_prefix(it));
        rests.any(|rest| rest.is_empty() || rest.starts_with(' '))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_counts_for_every_origin_unless_the_table_gives_a_reason() {
        let guess = |origin, name| GuessedEffects::from_words(origin, [name]);
        for origin in [
            WordSource::Dictionary,
            WordSource::Intent,
            WordSource::Manifest,
        ] {
            for (name, effect) in [
                ("Wipe disk", Delete),
                ("purge", Delete),
                ("re-upload", Send),
            ] {
                let GuessedEffects { sure, possible } = guess(origin, name);
                let (expected, other) = match origin {
                    WordSource::Intent => (sure, possible),
                    _ => (possible, sure),
                };
                assert_eq!((expected, other), ([effect].into(), [].into()), "{name}");
            }
            assert!(guess(origin, "do JavaScript").runs_code());
            assert!(!guess(origin, "description").runs_code());
            assert_eq!(
                guess(origin, "log a run").runs_code(),
                origin != WordSource::Intent
            );
            assert_eq!(
                guess(origin, "write").runs_code(),
                origin == WordSource::Manifest
            );
            assert!(guess(origin, "archive message").possible.is_empty());
        }
    }

    #[test]
    fn an_intents_words_are_taken_whole() {
        let effect = |name| GuessedEffects::from_words(WordSource::Intent, [name]).effect();
        for name in ["E-mail Report", "Auto-Forward Note", "Speed-Dial"] {
            assert_eq!(effect(name), Send, "{name}");
        }
        for name in ["Click Update Button", "Click Upload"] {
            assert_eq!(effect(name), Script, "{name}");
        }
        for name in ["Open Click Up", "Click Up Task", "Archive E-mail"] {
            assert_eq!(effect(name), Effect::Unknown, "{name}");
        }
    }

    #[test]
    fn a_scheme_is_read_as_a_browser_would_and_a_port_is_none() {
        assert_eq!(scheme(" Java\nScript: 1").as_deref(), Some("javascript"));
        assert_eq!(scheme("tel:911").as_deref(), Some("tel"));
        assert_eq!(
            scheme("org.example.app:1x").as_deref(),
            Some("org.example.app")
        );
        assert_eq!(scheme("localhost:3000/a"), None);
    }
}
