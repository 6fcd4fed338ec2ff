//! Writes formatted text as plain text that means the same, for a dialog or a plain message.

use super::{Block, Mark, Run, Step, list_lines, prefixed, steps};

/// Emphasis goes. A link is followed by its address, and struck words keep their `~~`, since
/// without it they would stand as said.
pub fn to_plain_text(blocks: &[Block]) -> String {
    lines_of(blocks).join("\n")
}

fn lines_of(blocks: &[Block]) -> Vec<String> {
    let lines = blocks.iter().flat_map(|block| match block {
        Block::Text(lines) => lines.iter().map(|line| text_of(line)).collect(),
        Block::Gap => vec![String::new()],
        Block::Heading(_, line) => vec![text_of(line)],
        Block::Quote(inside) => prefixed(lines_of(inside), "> ", "> "),
        Block::List { is_numbered, items } => {
            let items = items.iter().map(|item| lines_of(item));
            list_lines(items, (!is_numbered).then_some('-'))
        }
        Block::Code(code) => code.split('\n').map(str::to_owned).collect(),
        Block::Table { rows, .. } => {
            let cells = rows.iter().map(|row| row.iter().map(|cell| text_of(cell)));
            cells.map(|row| Vec::from_iter(row).join(" | ")).collect()
        }
        Block::Rule => vec!["---".to_owned()],
    });
    lines.collect()
}

fn text_of(line: &[Run]) -> String {
    let (mut text, mut link_start) = (String::new(), 0);
    for step in steps(line) {
        match step {
            Step::Text(words) => text += words,
            Step::Open(Mark::Struck) | Step::Close(Mark::Struck) => text += "~~",
            Step::Open(Mark::Link(_)) => link_start = text.len(),
            Step::Close(Mark::Link(address)) if !spells_out(&text[link_start..], address) => {
                text += &format!(" ({address})");
            }
            _ => {}
        }
    }
    text
}

/// Whether a link's text is its whole address.
fn spells_out(text: &str, address: &str) -> bool {
    let bare = ["mailto:", "tel:"].map(|scheme| address.strip_prefix(scheme));
    text.trim_end_matches('/') == address.trim_end_matches('/') || bare.contains(&Some(text))
}
