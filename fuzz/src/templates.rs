//! Manifests, the scripts that take arguments, and the `{{names}}` in a shortcut's steps.

use serde_json::json;
use shortcuts_mcp::fuzzing::{ManifestCommand, Token, read_manifest, tokens, written_in};
use shortcuts_mcp::scripts::manifests::{Parameter, compile};
use shortcuts_mcp::scripts::string_literal;

use crate::on_text;

pub fn templates(bytes: &[u8]) {
    on_text(bytes, &[manifest, template, run_handler, step_text]);
}

fn manifest(text: &str) {
    for entry in read_manifest(text) {
        assert!((1..=text.split('\n').count()).contains(&entry.line));
        if let Ok(command) = entry.command.and_then(ManifestCommand::new) {
            assert!(command.id.contains('.') && !command.id.starts_with("script."));
        }
    }
}

fn template(text: &str) {
    let kinds = [
        ("s", "string"),
        ("n", "integer"),
        ("b", "boolean"),
        ("f", "filePath"),
        ("d", "date"),
    ];
    let declared = kinds.map(|(name, kind)| json!({"name": name, "type": kind}));
    let mut parameters: Vec<Parameter> =
        serde_json::from_value(json!(declared)).expect("parameters");
    let Ok(compiled) = compile(text, &mut parameters) else {
        return;
    };
    assert!(compiled.script.len() <= 10_000 + 100 * text.len());
    // The tokens were judged, so writing them out must not join any into a comment.
    for line in compiled.script.lines() {
        let code = outside_quotes(line).expect("closed quotes");
        assert!(
            !["--", "(*", "#", "$"]
                .iter()
                .any(|sign| code.contains(sign)),
            "{line}"
        );
    }
}

fn outside_quotes(line: &str) -> Option<String> {
    let (mut code, mut closer, mut chars) = (String::new(), None, line.chars());
    while let Some(c) = chars.next() {
        match (closer, c) {
            (Some(_), '\\') => _ = chars.next(),
            (Some(end), _) => closer = Some(end).filter(|end| *end != c),
            (None, _) => {
                closer = [('"', '"'), ('|', '|'), ('«', '»')]
                    .iter()
                    .find(|pair| pair.0 == c)
                    .map(|pair| pair.1);
                code.push(c);
            }
        }
    }
    closer.is_none().then_some(code)
}

/// One line is added, and the code is otherwise as it was.
fn run_handler(code: &str) {
    let Some((filled, _)) = written_in(code, &[code.to_owned()]) else {
        return;
    };
    let (head, rest) = filled
        .split_once(&format!(" to {{{}}}", string_literal(code)))
        .expect("the value");
    let (head, _) = head.rsplit_once("\nset ").expect("a line of its own");
    assert_eq!(format!("{head}{rest}"), code);
}

fn step_text(text: &str) {
    for token in tokens(text) {
        let (Token::Text(inner) | Token::Name(inner)) = token;
        assert!((1..=text.len()).contains(&inner.len()));
    }
    if !text.is_empty() {
        let escaped = text.replace("{{", "{{{{");
        assert_eq!(tokens(&escaped), [Token::Text(text.to_owned())]);
    }
}
