//! Works out from a template's words which apps it reaches, and what it may do there.

use super::lexer::{Piece, Token, starts_with};
use super::parameter::{Argument, Parameter};
use super::sections::Sections;
use crate::macos::App;
use crate::policy::risk::{self, GuessedEffects, WordSource};

const HARMLESS_RAW_CODES: [&str; 2] = ["«class utf8»", "«class furl»"];
/// These turn a text into a file.
const FILE_PHRASES: [&str; 4] = ["posix file", "alias", "file", "read"];
/// With System Events, these lead to other apps' windows.
const WINDOW_WORDS: [&str; 4] = ["process", "processes", "ui", "window"];

#[derive(Default)]
pub struct Analysis {
    /// These are the names and bundle ids that follow `application`.
    pub apps: Vec<String>,
    /// Reaching an app or a file that the text does not name counts as running code.
    pub guess: GuessedEffects,
    /// Each entry holds one statement's words, without its strings.
    words: Vec<String>,
    /// These are the template's string literals.
    texts: Vec<Vec<Piece>>,
}

impl Analysis {
    pub fn of(sections: &Sections, parameters: &[Parameter]) -> Self {
        let (mut analysis, mut has_opaque_part) = (Self::default(), false);
        let takes_free_text = parameters.iter().any(Parameter::is_free_text);
        for statement in sections.statements() {
            let tokens = statement.without_spaces();
            let mut words = Vec::new();
            for at in 0..tokens.len() {
                let rest = &tokens[at..];
                has_opaque_part |=
                    is_opaque(rest) || (takes_free_text && builds_a_path(&tokens, at));
                match rest[0] {
                    word if word.is("application") || word.is("app") => {
                        has_opaque_part |= !analysis.add_app(&rest[1..])
                    }
                    // `AppleScript's text item delimiters` runs nothing, and no term has a `_`.
                    Token::Word(word) if rest[0].is("AppleScript") || word.contains('_') => {}
                    Token::Word(word) => words.push(word.to_lowercase()),
                    Token::Text(pieces) => analysis.texts.push(pieces.clone()),
                    _ => {}
                }
            }
            analysis.words.push(words.join(" "));
        }
        let statements = analysis.words.iter().map(String::as_str);
        analysis.guess = GuessedEffects::from_words(WordSource::Manifest, statements);
        analysis.guess.runs_code_if(has_opaque_part);
        analysis
    }

    /// Returns true if the template could run arbitrary code through this app.
    pub fn runs_code_in(&self, app: &App) -> bool {
        let shortcuts = App::shortcuts();
        shortcuts.is_called(&app.bundle_id)
            || shortcuts.is_called(&app.name)
            || risk::is_terminal(app)
            || (risk::is_file_manager(app) && self.says(&["open"]))
            || (app.is_called(risk::SYSTEM_EVENTS) && self.says(&WINDOW_WORDS))
    }

    /// Returns true if the template may use a text as the name of a file.
    pub fn handles_files(&self) -> bool {
        self.says(&FILE_PHRASES)
    }

    /// Returns the string literals and arguments that the script may open as URLs, with their
    /// placeholders filled in.
    pub fn urls(&self, arguments: &[Argument]) -> Vec<String> {
        let mut words = self.words.iter().flat_map(|words| words.split(' '));
        if !words.any(risk::takes_urls) && !self.says(&["reading list"]) {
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

    pub fn says(&self, phrases: &[&str]) -> bool {
        self.words
            .iter()
            .any(|words| risk::mentions(words, phrases))
    }

    /// Records the app that is named in `after`, the tokens after `application`. Returns false if
    /// that is not a constant name or id.
    fn add_app(&mut self, after: &[&Token]) -> bool {
        let name = match after {
            [id, name, ..] if id.is("id") => constant(name),
            [name, ..] => constant(name),
            [] => None,
        };
        // A path or an `eppc:` URL could be any app.
        match name.filter(|name| !name.contains(['/', ':'])) {
            Some(name) if self.apps.iter().any(|known| known == name) => {}
            Some(name) => self.apps.push(name.to_owned()),
            None => return false,
        }
        true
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

/// Returns true if these tokens start something whose effect the words do not show.
fn is_opaque(rest: &[&Token]) -> bool {
    match rest {
        [Token::Enclosed(code), ..] => {
            code.starts_with('«') && !HARMLESS_RAW_CODES.contains(&&**code)
        }
        // `<<` is another way to write the `«` that opens a raw code.
        [Token::Symbol('<'), Token::Symbol('<'), ..] => true,
        [apps, ..] if apps.is("applications") || apps.is("apps") => true,
        // A URL that is put together at run time could have any scheme.
        _ if starts_with(rest, "open location") => {
            !matches!(rest[2..], [Token::Text(_) | Token::Value(_)])
        }
        _ => false,
    }
}

/// Returns true if a file is named here by something other than a constant or a file parameter, so
/// that the caller's text could get around the file rules.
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
