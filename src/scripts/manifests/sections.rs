//! Sorts a template's statements into those that must stay at the top level and those that run.
//! Only an explicit run handler receives arguments, so the compiled script needs one of its own.

use super::lexer::{Statement, Token, starts_with};
use super::problem::LoadError;

const ALWAYS_BLOCKS: [&str; 8] = [
    "repeat",
    "try",
    "considering",
    "ignoring",
    "with timeout",
    "with transaction",
    "using terms",
    "script",
];

#[derive(Default)]
pub struct Sections {
    pub uses: Vec<Statement>,
    /// These are the properties, globals, handlers and script objects.
    pub declarations: Vec<Statement>,
    pub body: Vec<Statement>,
}

impl Sections {
    pub fn of(mut rest: &[Statement]) -> Result<Self, LoadError> {
        let mut sections = Self::default();
        let mut assignments = Vec::new();
        while let Some(first) = rest.first() {
            let error = |reason| LoadError::new(reason).in_script(first.line);
            let mut length = 1;
            if first.starts_with("use") {
                if has_placeholder(first) {
                    return Err(error("a `use` line cannot hold a placeholder"));
                }
                sections.uses.push(first.clone());
            } else if is_property(first) && (has_placeholder(first) || !assignments.is_empty()) {
                // A property is worked out while compiling, before any argument is there. Those
                // after it wait too, since they may be made from it.
                let (declaration, assignment) =
                    defer(first).ok_or(error("a property has no colon"))?;
                sections.declarations.push(declaration);
                assignments.push(assignment);
            } else if is_property(first) || first.starts_with("global") {
                sections.declarations.push(first.clone());
            } else if is_handler(first) || first.starts_with("script") {
                length =
                    block_length(rest).ok_or(error("a handler or script object has no end"))?;
                sections.add_block(&rest[..length])?;
            } else {
                sections.body.push(first.clone());
            }
            rest = &rest[length..];
        }
        sections.body.splice(..0, assignments);
        Ok(sections)
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.uses.iter().chain(&self.declarations).chain(&self.body)
    }

    fn add_block(&mut self, block: &[Statement]) -> Result<(), LoadError> {
        let is_too_early = |(index, statement): &(usize, &Statement)| {
            has_placeholder(statement) && (*index == 0 || is_property(statement))
        };
        if let Some((_, statement)) = block.iter().enumerate().find(is_too_early) {
            let reason = "a placeholder is in a handler's first line or a script object's property";
            return Err(LoadError::new(reason).in_script(statement.line));
        }
        let line = block[0].line;
        match block[0].without_spaces()[1..] {
            [name] if name.is("run") => {}
            // Arguments come by placeholder, so the template's own `argv` is empty.
            [name, argv @ Token::Word(_)] if name.is("run") => {
                let empty = [Token::Symbol('{'), Token::Symbol('}')];
                self.body.push(assignment(line, argv, &empty));
            }
            [name, ..] if name.is("run") => {
                return Err(
                    LoadError::new("the run handler takes parameters; use placeholders")
                        .in_script(line),
                );
            }
            _ => {
                self.declarations.extend_from_slice(block);
                return Ok(());
            }
        }
        self.body.extend_from_slice(&block[1..block.len() - 1]);
        Ok(())
    }
}

fn has_placeholder(statement: &Statement) -> bool {
    statement.tokens.iter().any(Token::has_placeholder)
}

fn is_property(statement: &Statement) -> bool {
    statement.starts_with("property") || statement.starts_with("prop")
}

fn is_handler(statement: &Statement) -> bool {
    statement.starts_with("to")
        || (statement.starts_with("on") && !statement.starts_with("on error"))
}

/// Splits `property a : b` into `property a : missing value` and `set a to b`.
fn defer(property: &Statement) -> Option<(Statement, Statement)> {
    let colon = property
        .tokens
        .iter()
        .position(|token| *token == Token::Symbol(':'))?;
    let (head, value) = property.tokens.split_at(colon + 1);
    let mut declaration = Statement {
        line: property.line,
        tokens: head.to_vec(),
    };
    declaration
        .tokens
        .extend(spaced(["missing", "value"].map(word)));
    Some((
        declaration,
        assignment(property.line, property.without_spaces().get(1)?, value),
    ))
}

fn assignment(line: usize, variable: &Token, value: &[Token]) -> Statement {
    let head = spaced([word("set"), variable.clone(), word("to")]);
    let tokens = head.chain(value.iter().cloned()).collect();
    Statement { line, tokens }
}

fn word(text: &str) -> Token {
    Token::Word(text.to_owned())
}

fn spaced(tokens: impl IntoIterator<Item = Token>) -> impl Iterator<Item = Token> {
    tokens.into_iter().flat_map(|token| [token, Token::Space])
}

/// Counts the statements of the block that the first one opens, including its `end`.
fn block_length(statements: &[Statement]) -> Option<usize> {
    let mut depth = 1;
    for (index, statement) in statements.iter().enumerate().skip(1) {
        if statement.starts_with("end") && !statement.starts_with("end of") {
            depth -= 1;
        } else if is_handler(statement) || opens_block(&statement.without_spaces()) {
            depth += 1;
        }
        if depth == 0 {
            return Some(index + 1);
        }
    }
    None
}

/// `tell x to` and `if x then` take one statement, which may itself open a block.
fn opens_block(tokens: &[&Token]) -> bool {
    let joiner = match tokens.first() {
        Some(first) if first.is("tell") => "to",
        Some(first) if first.is("if") => "then",
        _ => {
            return ALWAYS_BLOCKS
                .iter()
                .any(|phrase| starts_with(tokens, phrase));
        }
    };
    let mut depth = 0;
    let joint = tokens.windows(2).position(|pair| {
        depth +=
            i32::from(*pair[0] == Token::Symbol('(')) - i32::from(*pair[0] == Token::Symbol(')'));
        let is_part_of_a_term = ["path", "equal", "reference"]
            .iter()
            .any(|word| pair[0].is(word));
        depth == 0 && pair[1].is(joiner) && !(joiner == "to" && is_part_of_a_term)
    });
    joint.is_none_or(|at| at + 2 == tokens.len() || opens_block(&tokens[at + 2..]))
}
