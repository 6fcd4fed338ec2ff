//! Gives AppleScript its arguments inside its private file, since `ps` shows a command line.

use super::source::{line_at, string_literal};

/// Returns the code with an added line that sets the run handler's parameters, and the number of
/// the line before that. Returns None unless the code has exactly one run handler, with simple
/// parameters.
pub fn written_in(code: &str, arguments: &[String]) -> Option<(String, usize)> {
    let bare = without_strings_and_comments(code);
    let (mut end, mut handlers) = (0, Vec::new());
    for line in bare.split_inclusive(['\n', '\r']) {
        end += line.len();
        let words: Vec<_> = line.split_whitespace().collect();
        let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
        match words[..] {
            // A script object may have a run handler of its own.
            [first, ..] if is(first, "script") => return None,
            [on, run, ref rest @ ..] if (is(on, "on") || is(on, "to")) && is(run, "run") => {
                handlers.push((
                    end - usize::from(line.ends_with(['\n', '\r'])),
                    rest.join(" "),
                ));
            }
            _ => {}
        }
    }
    let [(at, names)] = &handlers[..] else {
        return None;
    };
    let is_name = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let listed = names
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'));
    if !listed
        .unwrap_or(names)
        .split(',')
        .all(|name| is_name(name.trim()))
    {
        return None;
    }
    let values: Vec<_> = arguments.iter().map(|text| string_literal(text)).collect();
    let (head, rest) = code.split_at(*at);
    let filled = format!("{head}\nset {names} to {{{}}}{rest}", values.join(", "));
    Some((filled, line_at(head, usize::MAX)))
}

/// Blanks out strings and comments, keeping every byte offset. Their line breaks go too, so any
/// that is left ends a statement.
fn without_strings_and_comments(code: &str) -> String {
    let (mut bare, mut rest) = (String::new(), code);
    while let Some(first) = rest.chars().next() {
        let (length, filler) = if rest.starts_with("--") || first == '#' {
            (rest.find(['\n', '\r']).unwrap_or(rest.len()), ' ')
        } else if rest.starts_with("(*") {
            (comment_length(rest.as_bytes()), ' ')
        } else if first == '"' || first == '|' {
            (quoted_length(rest.as_bytes()), '"')
        } else if first.is_ascii() {
            (1, first)
        } else {
            (first.len_utf8(), '?')
        };
        bare.extend(std::iter::repeat_n(filler, length));
        rest = &rest[length..];
    }
    bare
}

fn comment_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while at < text.len() && depth > 0 {
        (at, depth) = match text[at..] {
            [b'(', b'*', ..] => (at + 2, depth + 1),
            [b'*', b')', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

#[cfg(test)]
mod tests {
    use super::written_in;

    #[test]
    fn only_a_real_run_handler_is_filled() {
        let filled = |code| written_in(code, &["a\"\n".to_owned()]);
        assert_eq!(
            filled("(* é\non run x\n*)\r\nON run {a} -- \"é\r\na\r\nend"),
            Some((
                "(* é\non run x\n*)\r\nON run {a} -- \"é\nset {a} to {\"a\\\"\\n\"}\r\na\r\nend"
                    .to_owned(),
                4
            ))
        );
        for code in [
            "\"\\\"\non run argv\n\"",
            "(* (* *)\non run argv\n*)",
            "script a\non run argv\nend\nend",
            "on run\nend",
            "on run ¬\nargv\nend",
            "\"\\é",
        ] {
            assert_eq!(filled(code), None, "{code}");
        }
    }
}
