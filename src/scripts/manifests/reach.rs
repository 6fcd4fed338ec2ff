//! What a template can reach, as far as its words tell.

use super::lexer::{Piece, Token, starts_with};
use super::outline::Outline;
use super::parameter::{Argument, Parameter};
use crate::macos::App;
use crate::policy::risk;

/// Beside the words that mean code in a dictionary, these do in the language itself: Objective-C,
/// another Mac, and writing to any file or to a terminal.
const CODE_PHRASES: [&str; 5] = [
    "use framework",
    "machine",
    "open for access",
    "write",
    "call method",
];
const HARMLESS_RAW_CODES: [&str; 2] = ["«class utf8»", "«class furl»"];
/// What turns text into a file.
const FILE_PHRASES: [&str; 4] = ["posix file", "alias", "file", "read"];
/// With System Events, these lead to other apps' windows.
const WINDOW_WORDS: [&str; 4] = ["process", "processes", "ui", "window"];

#[derive(Default)]
pub struct Reach {
    /// The names and bundle ids after `application`.
    pub apps: Vec<String>,
    /// Whether it runs code, or reaches an app or a file that cannot be told from its text.
    pub runs_code: bool,
    /// Each statement's words, without strings.
    words: Vec<String>,
    texts: Vec<Vec<Piece>>,
}

impl Reach {
    pub fn of(outline: &Outline, parameters: &[Parameter]) -> Self {
        let mut reach = Self::default();
        let takes_free_text = parameters.iter().any(Parameter::is_free_text);
        for statement in outline.statements() {
            let tokens = statement.solid();
            let mut words = Vec::new();
            for at in 0..tokens.len() {
                let rest = &tokens[at..];
                reach.runs_code |=
                    is_opaque(rest) || (takes_free_text && builds_a_path(&tokens, at));
                match rest[0] {
                    word if word.is("application") || word.is("app") => reach.note_app(&rest[1..]),
                    // `AppleScript's text item delimiters` runs nothing, and no term has a `_`.
                    Token::Word(word) if rest[0].is("AppleScript") || word.contains('_') => {}
                    Token::Word(word) => words.push(word.to_lowercase()),
                    Token::Text(pieces) => reach.texts.push(pieces.clone()),
                    _ => {}
                }
            }
            let words = words.join(" ");
            reach.runs_code |= risk::runs_code(&words);
            reach.words.push(words);
        }
        reach
    }

    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }

    /// Whether using this app makes it a script.
    pub fn runs_code_in(&self, app: &App) -> bool {
        let shortcuts = crate::shortcuts::app();
        shortcuts.is_called(&app.bundle_id)
            || shortcuts.is_called(&app.name)
            || risk::is_terminal(app)
            || (risk::is_file_manager(app) && self.says(&["open"]))
            || (app.is_called("com.apple.systemevents") && self.says(&WINDOW_WORDS))
    }

    /// Whether it may take a text for the name of a file.
    pub fn handles_files(&self) -> bool {
        self.says(&FILE_PHRASES)
    }

    /// The strings, as the script will see them, and the arguments that it may open as URLs.
    pub fn urls(&self, arguments: &[Argument]) -> Vec<String> {
        if !self
            .words
            .iter()
            .flat_map(|words| words.split(' '))
            .any(risk::takes_urls)
            && !self.says(&["reading list"])
        {
            return Vec::new();
        }
        // "Re: lunch" is a title, but a browser would run "javascript: alert(1)".
        let is_url = |text: &String| {
            let is_title = text
                .split_once(':')
                .is_some_and(|(_, rest)| rest.starts_with(' '));
            risk::scheme(text).is_some_and(|scheme| !is_title || scheme == "javascript")
        };
        let filled = self.texts.iter().map(|pieces| {
            let parts = pieces.iter().map(|piece| match piece {
                Piece::Literal(text) => text.as_str(),
                Piece::Placeholder(index) | Piece::ShellWord { index, .. } => {
                    &arguments[*index].text
                }
            });
            parts.collect()
        });
        let given = arguments.iter().map(|argument| argument.text.clone());
        filled.chain(given).filter(is_url).collect()
    }

    fn says(&self, phrases: &[&str]) -> bool {
        self.words
            .iter()
            .any(|words| risk::mentions(words, phrases))
    }

    fn note_app(&mut self, after: &[&Token]) {
        let name = match after {
            [id, name, ..] if id.is("id") => constant(name),
            [name, ..] => constant(name),
            [] => None,
        };
        // A path or an `eppc:` URL could be any app.
        match name.filter(|name| !name.contains(['/', ':'])) {
            Some(name) if self.apps.iter().any(|known| known == name) => {}
            Some(name) => self.apps.push(name.to_owned()),
            None => self.runs_code = true,
        }
    }
}

fn constant(token: &Token) -> Option<&str> {
    match token {
        Token::Text(pieces) => match &pieces[..] {
            [Piece::Literal(text)] => Some(text),
            _ => None,
        },
        _ => None,
    }
}

/// Whether these tokens start something whose effect the words do not show.
fn is_opaque(rest: &[&Token]) -> bool {
    match rest {
        [Token::Enclosed(code), ..] => {
            code.starts_with('«') && !HARMLESS_RAW_CODES.contains(&&**code)
        }
        // The plain spelling of a chevron.
        [Token::Symbol('<'), Token::Symbol('<'), ..] => true,
        [apps, ..] if apps.is("applications") || apps.is("apps") => true,
        // A URL that is put together at run time could have any scheme.
        _ if starts_with(rest, "open location") => {
            !matches!(rest[2..], [Token::Text(_) | Token::Value(_)])
        }
        _ => CODE_PHRASES.iter().any(|phrase| starts_with(rest, phrase)),
    }
}

/// Whether a file is named here by something other than a constant or a file parameter, so that
/// the caller's text could get around the file rules.
fn builds_a_path(tokens: &[&Token], at: usize) -> bool {
    let rest = &tokens[at..];
    let Some(phrase) = FILE_PHRASES.iter().find(|phrase| starts_with(rest, phrase)) else {
        return false;
    };
    let is_built = |token: &Token| match token {
        Token::Text(pieces) => pieces.len() > 1,
        _ => false,
    };
    match (&tokens[..at], rest.get(phrase.split(' ').count())) {
        ([.., subject, before], _) if before.is("as") => {
            *phrase == "posix file" || is_built(subject)
        }
        (_, Some(operand)) if *phrase == "posix file" => constant(operand).is_none(),
        (_, Some(operand)) => is_built(operand),
        (_, None) => false,
    }
}
