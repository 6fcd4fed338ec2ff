//! Keeps a value that goes into `do shell script` from becoming shell code.

use super::lexer::{Piece, Statement, Token, starts_with};
use super::parameter::{Parameter, ParameterType};
use super::problem::LoadError;

/// Quotes each placeholder in the statement's commands, for the shell quotes that are open there.
/// One that starts a command is meant as code, and one after `quoted form of` is quoted already.
pub fn quote_placeholders(
    statement: &mut Statement,
    parameters: &[Parameter],
) -> Result<(), LoadError> {
    let mut without_spaces: Vec<&mut Token> = statement
        .tokens
        .iter_mut()
        .filter(|token| **token != Token::Space)
        .collect();
    for start in 2..without_spaces.len() {
        if without_spaces[start - 2].is("shell") && without_spaces[start - 1].is("script") {
            quote_command(&mut without_spaces[start..], parameters)
                .map_err(|error| error.in_script(statement.line))?;
        }
    }
    Ok(())
}

fn quote_command(tokens: &mut [&mut Token], parameters: &[Parameter]) -> Result<(), LoadError> {
    let needs_quotes = |index: usize| {
        !matches!(
            parameters[index].kind,
            ParameterType::Integer | ParameterType::Boolean
        )
    };
    let (mut shell, mut has_begun, mut depth) = (Shell::default(), false, 0);
    // These hold the depths at which a `quoted form of` and an inner `do shell script` began. Both
    // are skipped: the first is quoted already, and a later call quotes the second.
    let (mut quoted_at, mut inner_at) = (None, None);
    for at in 0..tokens.len() {
        match &*tokens[at] {
            _ if depth == 0 && ends_command(tokens, at) => break,
            Token::Symbol('(' | '{') => depth += 1,
            Token::Symbol(')' | '}') => {
                quoted_at.take_if(|own| *own == depth);
                inner_at.take_if(|own| *own == depth);
                depth -= 1;
            }
            Token::Symbol('&') => {
                quoted_at.take_if(|own| *own == depth);
                has_begun = true;
            }
            _ if follows(tokens, at + 1, "quoted form") => _ = quoted_at.get_or_insert(depth),
            _ if follows(tokens, at + 1, "shell script") => _ = inner_at.get_or_insert(depth),
            _ => {}
        }
        if quoted_at.or(inner_at).is_some() {
            shell.ends_in_escape = false;
            continue;
        }
        if let Some(index) = tokens[at].lone_placeholder()
            && has_begun
            && needs_quotes(index)
        {
            // A file's text is its POSIX path already, and once quoted it would name no file.
            if parameters[index].kind == ParameterType::FilePath
                && follows(tokens, at, "POSIX path of")
            {
                for word in &mut tokens[at - 3..at] {
                    **word = Token::Space;
                }
            }
            *tokens[at] = Token::Text(vec![Piece::Placeholder(index)]);
        }
        let Token::Text(pieces) = &mut *tokens[at] else {
            continue;
        };
        for piece in pieces {
            match piece {
                Piece::Literal(text) => shell.read(text),
                Piece::Placeholder(index) if has_begun && needs_quotes(*index) => {
                    let (index, open) = (*index, shell.open_quote()?);
                    *piece = Piece::ShellWord { index, open };
                }
                _ => {}
            }
            has_begun = true;
        }
    }
    Ok(())
}

fn follows(tokens: &[&mut Token], at: usize, phrase: &str) -> bool {
    let start = at.saturating_sub(phrase.split(' ').count());
    let before: Vec<&Token> = tokens[start..at].iter().map(|token| &**token).collect();
    starts_with(&before, phrase)
}

/// A command ends where the other parameters of `do shell script` begin, or where the expression
/// around it continues.
fn ends_command(tokens: &[&mut Token], at: usize) -> bool {
    let is_a_property = follows(tokens, at, "short") || follows(tokens, at, "long");
    matches!(*tokens[at], Token::Symbol(')' | '}' | ','))
        || (tokens[at].is("user") && !is_a_property)
        || ["with", "without", "password", "as", "then"]
            .iter()
            .any(|word| tokens[at].is(word))
}

#[derive(Clone, Copy, PartialEq)]
enum ShellContext {
    Quote(char),
    /// Quoting starts afresh inside `( )` or `$( )`.
    Parentheses,
    /// Quotes do not protect a value inside backticks, arithmetic, `${ }` or a comment. This holds
    /// the character that ends it.
    Unquotable(char),
}

/// Tracks the shell's quoting state through the literal text of a command.
#[derive(Default)]
struct Shell {
    within: Vec<ShellContext>,
    has_here_document: bool,
    /// A final `\` or `$` would change the meaning of a quote after it.
    ends_in_escape: bool,
}

impl Shell {
    fn open_quote(&self) -> Result<Option<char>, LoadError> {
        let is_unquotable = |own: &ShellContext| matches!(own, ShellContext::Unquotable(_));
        if self.has_here_document || self.ends_in_escape || self.within.iter().any(is_unquotable) {
            return Err(LoadError::new(
                "a placeholder is where the shell ignores quotes; set a shell variable to it first",
            ));
        }
        Ok(match self.within.last() {
            Some(ShellContext::Quote(quote)) => Some(*quote),
            _ => None,
        })
    }

    fn read(&mut self, text: &str) {
        let (mut chars, mut before) = (text.chars().peekable(), None);
        while let Some(c) = chars.next() {
            self.ends_in_escape = false;
            match (self.within.last().copied(), c) {
                (Some(ShellContext::Quote(end) | ShellContext::Unquotable(end)), _) if c == end => {
                    self.within.pop();
                }
                (Some(ShellContext::Quote('\'') | ShellContext::Unquotable('\n')), _) => {}
                (_, '\\') => self.ends_in_escape = chars.next().is_none(),
                (_, '`') => self.within.push(ShellContext::Unquotable('`')),
                (_, '$') => match chars.next_if(|next| "({".contains(*next)) {
                    Some('{') => self.within.push(ShellContext::Unquotable('}')),
                    Some(_) if chars.peek() == Some(&'(') => {
                        self.within.push(ShellContext::Unquotable(')'))
                    }
                    Some(_) => self.within.push(ShellContext::Parentheses),
                    None => {
                        self.ends_in_escape = chars.peek().is_none()
                            && self.within.last() != Some(&ShellContext::Quote('"'))
                    }
                },
                (Some(ShellContext::Quote(_)), _) => {}
                (_, '\'' | '"') => self.within.push(ShellContext::Quote(c)),
                (_, '(') => self.within.push(ShellContext::Parentheses),
                (Some(ShellContext::Parentheses), ')') => _ = self.within.pop(),
                (_, '#') if before.is_some_and(char::is_whitespace) => {
                    self.within.push(ShellContext::Unquotable('\n'));
                }
                // `<<<` takes an ordinary word.
                (_, '<') if chars.next_if_eq(&'<').is_some() => {
                    self.has_here_document |= chars.next_if_eq(&'<').is_none();
                }
                _ => {}
            }
            before = Some(c);
        }
    }
}
