//! Splits a template into statements of tokens. The script that runs is written out from these, so
//! nothing can hide in a comment or a line break from the code that judges them.

use super::parameter::{Parameter, is_name};
use super::problem::LoadError;

#[derive(Debug, Clone, PartialEq)]
pub enum Token {
    /// A word is a term, a variable or a number.
    Word(String),
    Symbol(char),
    /// This is `|a name|` or `«class utf8»`, with its bars or chevrons.
    Enclosed(String),
    Text(Vec<Piece>),
    /// This is a placeholder outside a string, and holds its parameter's index.
    Value(usize),
    Space,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Literal(String),
    Placeholder(usize),
    /// This is a placeholder in a shell command. `open` is the shell quote that it is inside, if
    /// any.
    ShellWord {
        index: usize,
        open: Option<char>,
    },
}

#[derive(Debug, Clone)]
pub struct Statement {
    /// The statement starts on this line of the template.
    pub line: usize,
    pub tokens: Vec<Token>,
}

pub struct Lexed {
    pub statements: Vec<Statement>,
    /// This reports the first `${name}` in a string that names no parameter. The text stays as it
    /// is written.
    pub unknown_placeholder: Option<LoadError>,
}

const UNKNOWN_PLACEHOLDER: &str = "a placeholder names no parameter";

pub fn lex(template: &str, parameters: &[Parameter]) -> Result<Lexed, LoadError> {
    let mut lexer = Lexer {
        rest: template,
        line: 1,
        parameters,
        unknown_placeholder: None,
    };
    let mut statements = Vec::new();
    while !lexer.rest.is_empty() {
        let line = lexer.line;
        let tokens = lexer.statement().map_err(|error| error.in_script(line))?;
        statements.extend((!tokens.is_empty()).then_some(Statement { line, tokens }));
    }
    Ok(Lexed {
        statements,
        unknown_placeholder: lexer.unknown_placeholder,
    })
}

impl Token {
    pub fn is(&self, wanted: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(wanted))
    }

    pub fn has_placeholder(&self) -> bool {
        match self {
            Self::Text(pieces) => pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Placeholder(_))),
            other => matches!(other, Self::Value(_)),
        }
    }

    /// Returns the parameter's index if the whole token is `${name}` or `"${name}"`.
    pub fn lone_placeholder(&self) -> Option<usize> {
        match self {
            Self::Value(index) => Some(*index),
            Self::Text(pieces) => match pieces[..] {
                [Piece::Placeholder(index)] => Some(index),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Statement {
    pub fn without_spaces(&self) -> Vec<&Token> {
        self.tokens
            .iter()
            .filter(|token| **token != Token::Space)
            .collect()
    }

    pub fn starts_with(&self, phrase: &str) -> bool {
        starts_with(&self.without_spaces(), phrase)
    }
}

pub fn starts_with(tokens: &[&Token], phrase: &str) -> bool {
    let mut tokens = tokens.iter();
    phrase
        .split(' ')
        .all(|word| tokens.next().is_some_and(|token| token.is(word)))
}

struct Lexer<'a> {
    rest: &'a str,
    line: usize,
    parameters: &'a [Parameter],
    unknown_placeholder: Option<LoadError>,
}

impl<'a> Lexer<'a> {
    fn statement(&mut self) -> Result<Vec<Token>, LoadError> {
        let (mut tokens, mut continues) = (Vec::new(), false);
        while let Some(next) = self.peek() {
            let token = match next {
                '\n' | '\r' if !continues => break,
                '\n' | '\r' | '¬' => {
                    continues = next == '¬';
                    self.line_break_or_character();
                    Token::Space
                }
                _ => self.token(next)?,
            };
            continues &= token == Token::Space;
            match (tokens.last(), &token) {
                (None | Some(Token::Space), Token::Space) => {}
                (Some(Token::Word(_) | Token::Value(_) | Token::Symbol('.')), Token::Value(_))
                | (Some(Token::Value(_)), Token::Word(_) | Token::Symbol('.')) => {
                    return Err(LoadError::new(
                        "a placeholder is part of a word or a number",
                    ));
                }
                _ => tokens.push(token),
            }
        }
        self.line_break_or_character();
        tokens.pop_if(|last| *last == Token::Space);
        Ok(tokens)
    }

    fn token(&mut self, next: char) -> Result<Token, LoadError> {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if self.eat("--") || self.eat("#") {
            self.take_while(|c| c != '\n' && c != '\r');
            return Ok(Token::Space);
        }
        if self.eat("(*") {
            return self.block_comment().map(|()| Token::Space);
        }
        if let Some((name, index)) = self.placeholder() {
            return index
                .map(Token::Value)
                .ok_or_else(|| LoadError::about(UNKNOWN_PLACEHOLDER, name));
        }
        if is_in_word(next) {
            return Ok(Token::Word(self.take_while(is_in_word).to_owned()));
        }
        self.advance();
        match next {
            '"' => self.text(),
            '|' => self.enclosed('|', '|'),
            '«' => self.enclosed('«', '»'),
            '’' => Ok(Token::Symbol('\'')),
            _ if next.is_whitespace() => Ok(Token::Space),
            _ if "(){}[],:&+-*/^=<>'.≠≤≥÷".contains(next) => Ok(Token::Symbol(next)),
            _ => Err(LoadError::about(
                "a character that AppleScript does not use is outside a string",
                next,
            )),
        }
    }

    fn block_comment(&mut self) -> Result<(), LoadError> {
        let mut depth = 1;
        while depth > 0 {
            if self.eat("(*") {
                depth += 1;
            } else if self.eat("*)") {
                depth -= 1;
            } else {
                self.advance()
                    .ok_or(LoadError::new("a comment is never closed"))?;
            }
        }
        Ok(())
    }

    fn enclosed(&mut self, opener: char, closer: char) -> Result<Token, LoadError> {
        let inside = self.take_while(|c| c != closer && !"\"\\$\n\r".contains(c));
        if self.advance() != Some(closer) {
            return Err(LoadError::new(
                "bars or chevrons are not closed, or hold a placeholder, a quote or an escape",
            ));
        }
        Ok(Token::Enclosed(format!("{opener}{inside}{closer}")))
    }

    fn text(&mut self) -> Result<Token, LoadError> {
        let (mut pieces, mut literal) = (Vec::new(), String::new());
        let flush = |pieces: &mut Vec<Piece>, literal: &mut String| {
            pieces.extend((!literal.is_empty()).then(|| Piece::Literal(std::mem::take(literal))));
        };
        while !self.eat("\"") {
            match self.placeholder() {
                Some((_, Some(index))) => {
                    flush(&mut pieces, &mut literal);
                    pieces.push(Piece::Placeholder(index));
                }
                Some((name, None)) => {
                    literal.push_str(&format!("${{{name}}}"));
                    let error = LoadError::about(UNKNOWN_PLACEHOLDER, name).in_script(self.line);
                    self.unknown_placeholder.get_or_insert(error);
                }
                None => literal.push(self.character_of_text()?),
            }
        }
        flush(&mut pieces, &mut literal);
        Ok(Token::Text(pieces))
    }

    fn character_of_text(&mut self) -> Result<char, LoadError> {
        match self
            .advance()
            .ok_or(LoadError::new("a string is never closed"))?
        {
            '\\' => match self.advance() {
                Some('n') => Ok('\n'),
                Some('r') => Ok('\r'),
                Some('t') => Ok('\t'),
                Some(same @ ('"' | '\\')) => Ok(same),
                _ => Err(LoadError::new(
                    "a string has an escape that AppleScript does not know",
                )),
            },
            plain => Ok(plain),
        }
    }

    /// Takes a `${name}`, and finds its parameter.
    fn placeholder(&mut self) -> Option<(&'a str, Option<usize>)> {
        let (name, rest) = self.rest.strip_prefix("${")?.split_once('}')?;
        is_name(name).then(|| {
            self.rest = rest;
            (
                name,
                self.parameters.iter().position(|known| known.name == name),
            )
        })
    }

    fn line_break_or_character(&mut self) {
        if self.advance() == Some('\r') && self.peek() == Some('\n') {
            self.advance();
        }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn advance(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        self.line += usize::from(next == '\n' || (next == '\r' && self.peek() != Some('\n')));
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// `wanted` must refuse a line break, since this does not count lines.
    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}
