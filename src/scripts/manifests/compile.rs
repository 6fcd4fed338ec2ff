//! Turns a template into a script whose text depends on no argument.
//!
//! Each parameter becomes two properties, which handlers and `tell` blocks can see: its text, for
//! use in strings, and its typed value. The run handler fills them from private files.

use super::analysis::Analysis;
use super::lexer::{self, Piece, Statement, Token};
use super::parameter::{Argument, DATE_PARTS, Parameter, ParameterType};
use super::problem::LoadError;
use super::sections::Sections;
use super::shell_quoting;
use crate::scripts::string_literal;

const PREFIX: &str = "mcp_";
const MAX_BYTES: usize = 32 << 10;

pub struct Compiled {
    pub script: String,
    /// This maps each line of the script to the template's line that it came from.
    pub(super) origins: Vec<Option<usize>>,
    pub(super) analysis: Analysis,
}

/// Compiles the template. If it uses a text parameter as a file or a date, this changes the
/// parameter's type to match.
pub fn compile(template: &str, parameters: &mut [Parameter]) -> Result<Compiled, LoadError> {
    if template.len() > MAX_BYTES {
        return Err(LoadError::new("the script is over 32 KB"));
    }
    let mut lexed = lexer::lex(template, parameters)?;
    if lexed.statements.is_empty() {
        return Err(LoadError::new("the script is empty"));
    }
    for statement in &mut lexed.statements {
        reject_our_names(statement)?;
        use_typed_values(statement, parameters);
        shell_quoting::quote_placeholders(statement, parameters)?;
    }
    let sections = Sections::of(&lexed.statements)?;
    let analysis = Analysis::of(&sections, parameters);
    // The shell and JavaScript have a `${name}` of their own. Anywhere else it is a typing mistake.
    if !analysis.guess.runs_code() {
        lexed.unknown_placeholder.map_or(Ok(()), Err)?;
    }

    let theirs = |statement: &Statement| (write(statement), Some(statement.line));
    let ours = |line: String| (line, None);
    let mut lines: Vec<_> = sections.uses.iter().map(theirs).collect();
    // Any `use` line turns off `read` and `current date`, unless this one is there.
    let additions = "use scripting additions";
    if !lines.is_empty() && !sections.uses.iter().any(|used| used.starts_with(additions)) {
        lines.push(ours(additions.to_owned()));
    }
    let (declarations, loading) = prologue(parameters);
    lines.extend(declarations.into_iter().map(ours));
    lines.extend(sections.declarations.iter().map(theirs));
    lines.push(ours(format!("on run {PREFIX}files")));
    lines.extend(loading.into_iter().map(ours));
    lines.extend(sections.body.iter().map(theirs));
    lines.push(ours("end run".to_owned()));
    let (lines, origins): (Vec<_>, _) = lines.into_iter().unzip();
    Ok(Compiled {
        script: lines.join("\n"),
        origins,
        analysis,
    })
}

/// Returns the contents of the files that the script reads, in order. An empty one is passed as
/// `""` instead, since reading an empty file is an error.
pub(super) fn file_contents<'a>(
    parameters: &'a [Parameter],
    arguments: &'a [Argument],
) -> impl Iterator<Item = &'a str> {
    parameters
        .iter()
        .zip(arguments)
        .flat_map(|(parameter, argument)| {
            let parts = (0..part_names(parameter).len())
                .map(|at| argument.parts.get(at).map_or("", |part| part));
            [&*argument.text].into_iter().chain(parts)
        })
}

fn part_names(parameter: &Parameter) -> &'static [&'static str] {
    if parameter.kind == ParameterType::Date {
        &DATE_PARTS
    } else {
        &[]
    }
}

/// Returns the parameters' property declarations, and the statements that fill them.
fn prologue(parameters: &[Parameter]) -> (Vec<String>, Vec<String>) {
    let read =
        |file: usize| format!("(read (POSIX file (item {file} of {PREFIX}files)) as «class utf8»)");
    let (mut declarations, mut loading, mut file) = (Vec::new(), Vec::new(), 1);
    for (index, parameter) in parameters.iter().enumerate() {
        let (text, value) = (text_variable(index), value_variable(index));
        let (absent, typed) = match parameter.kind {
            ParameterType::String => ("\"\"", text.clone()),
            ParameterType::Integer => ("missing value", format!("{text} as number")),
            ParameterType::Boolean => ("false", format!("({text} is \"true\")")),
            ParameterType::FilePath => ("missing value", format!("(POSIX file {text})")),
            ParameterType::Date => ("missing value", "(current date)".to_owned()),
        };
        declarations.push(format!("property {text} : \"\""));
        declarations.push(format!("property {value} : {absent}"));
        loading.push(format!(
            "if (item {file} of {PREFIX}files) is not \"\" then"
        ));
        loading.push(format!("set {text} to {}", read(file)));
        loading.push(format!("set {value} to {typed}"));
        if parameter.kind == ParameterType::Date {
            // On the 31st, setting a shorter month would roll over into the next.
            loading.push(format!("set day of {value} to 1"));
        }
        for part in part_names(parameter) {
            file += 1;
            loading.push(format!(
                "set {part} of {value} to ({} as integer)",
                read(file)
            ));
        }
        loading.push("end if".to_owned());
        file += 1;
    }
    (declarations, loading)
}

fn text_variable(index: usize) -> String {
    format!("{PREFIX}text_{}", index + 1)
}

fn value_variable(index: usize) -> String {
    format!("{PREFIX}value_{}", index + 1)
}

fn reject_our_names(statement: &Statement) -> Result<(), LoadError> {
    let is_ours = |token: &Token| {
        matches!(token, Token::Word(name) | Token::Enclosed(name)
            if name.trim_start_matches('|').to_lowercase().starts_with(PREFIX))
    };
    if statement.tokens.iter().any(is_ours) {
        return Err(
            LoadError::new("names that start with mcp_ are reserved").in_script(statement.line)
        );
    }
    Ok(())
}

/// `date "${x}"` would read the text in the user's locale, and `POSIX file` of a variable fails
/// inside a `tell` block. The typed value stands in for both.
fn use_typed_values(statement: &mut Statement, parameters: &mut [Parameter]) {
    let mut kept: Vec<Token> = Vec::new();
    for token in std::mem::take(&mut statement.tokens) {
        let Some(index) = token.lone_placeholder() else {
            kept.push(token);
            continue;
        };
        let without_spaces: Vec<_> = (0..kept.len())
            .filter(|at| kept[*at] != Token::Space)
            .collect();
        let found = match without_spaces[..] {
            [.., posix, file] if kept[posix].is("POSIX") && kept[file].is("file") => {
                Some((posix, ParameterType::FilePath))
            }
            [.., date] if kept[date].is("date") => Some((date, ParameterType::Date)),
            _ => None,
        };
        let declared = &mut parameters[index].kind;
        match found.filter(|(_, kind)| [*kind, ParameterType::String].contains(declared)) {
            Some((start, kind)) => {
                *declared = kind;
                kept.truncate(start);
                kept.push(Token::Value(index));
            }
            None => kept.push(token),
        }
    }
    statement.tokens = kept;
}

/// Writes a statement as AppleScript, always on one line.
fn write(statement: &Statement) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Literal(text) => string_literal(text),
        Piece::Placeholder(index) => text_variable(*index),
        // `quoted form of` adds its own quotes, so the open quote is closed before the value and
        // reopened after it.
        Piece::ShellWord { index, open } => {
            let quote = string_literal(&String::from_iter(*open));
            format!(
                "({quote} & (quoted form of {}) & {quote})",
                text_variable(*index)
            )
        }
    };
    let token = |token: &Token| match token {
        Token::Word(text) | Token::Enclosed(text) => text.clone(),
        Token::Symbol(symbol) => symbol.to_string(),
        Token::Space => " ".to_owned(),
        Token::Value(index) => format!(" {} ", value_variable(*index)),
        Token::Text(pieces) => match &pieces[..] {
            [] => string_literal(""),
            [only @ Piece::Literal(_)] => piece(only),
            // A quote needs no space beside it, but a variable does.
            [only] => format!(" {} ", piece(only)),
            several => format!(
                " ({}) ",
                several.iter().map(piece).collect::<Vec<_>>().join(" & ")
            ),
        },
    };
    statement.tokens.iter().map(token).collect()
}
