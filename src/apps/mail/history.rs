//! Finds the history at the end of a reply: the earlier messages that it quotes.

/// Returns the text without its history, and how many lines were removed. Quotations that are
/// answered stay, as does a message that is nothing but a quotation.
pub fn fold(body: &str) -> (String, usize) {
    let lines: Vec<&str> = body.lines().collect();
    let is_blank = |line: &&str| line.trim().is_empty();
    let start = header_block(&lines).or_else(|| {
        let last_own = lines
            .iter()
            .rposition(|line| !is_blank(line) && !line.starts_with('>'))?;
        lines[last_own + 1..]
            .iter()
            .any(|line| !is_blank(line))
            .then(|| {
                let introduces = lines[last_own].trim_end().ends_with("wrote:");
                last_own + usize::from(!introduces)
            })
    });
    match start.filter(|start| !lines[..*start].iter().all(is_blank)) {
        Some(start) => (
            lines[..start].join("\n").trim_end().to_owned(),
            lines.len() - start,
        ),
        None => (body.to_owned(), 0),
    }
}

/// Finds where Outlook's history starts. Outlook marks no lines as quoted, and begins with the
/// earlier message's headers.
fn header_block(lines: &[&str]) -> Option<usize> {
    let starts = |line: &str, label: &str| {
        line.trim_start_matches(['*', '-', '\\', ' '])
            .starts_with(label)
    };
    (0..lines.len()).find(|&at| {
        let follows = |label| lines[at..].iter().take(10).any(|line| starts(line, label));
        starts(lines[at], "Original Message--")
            || (starts(lines[at], "From:") && follows("Sent:") && follows("Subject:"))
    })
}
