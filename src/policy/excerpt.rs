//! The start of a long text, as the dialog and a preview show it, and an account of the rest.

use crate::text::{counted, is_invisible, is_line_break, shorten, split_chars};

/// How much of a text is shown as a rule, and at most.
pub const USUAL_CHARS: usize = 400;
pub const MOST_CHARS: usize = 1200;
const MAX_LINKS: usize = 4;
const LINK_CHARS: usize = 100;

#[derive(Clone)]
pub struct Excerpt {
    label: &'static str,
    /// One character more than is ever shown, so that a plan never copies a long input.
    start: String,
    chars: usize,
    invisible_chars: usize,
    /// The web addresses that may be left out, each with the count of characters up to its end.
    links: Vec<(usize, String)>,
    /// How many more there are after those.
    more_links: usize,
}

impl Excerpt {
    pub fn new(label: &'static str, text: &str) -> Self {
        let (mut links, mut more_links, mut chars) = (Vec::new(), 0, 0);
        let mut never_shown = 0;
        for piece in text.split_inclusive(|c: char| c.is_whitespace() || c == '"') {
            let word = piece.trim_end().trim_end_matches('"');
            let is_link = word.contains("://") || word.contains("www.") || word.contains("mailto:");
            if is_link && never_shown == MAX_LINKS {
                more_links += 1;
            } else if is_link {
                let end = chars + word.chars().count();
                never_shown += usize::from(end > MOST_CHARS);
                let enclosed = word.strip_prefix('(').and_then(|it| it.rsplit_once(')'));
                links.push((end, shorten(enclosed.map_or(word, |it| it.0), LINK_CHARS)));
            }
            chars += piece.chars().count();
        }
        let invisible = text
            .chars()
            .filter(|&c| is_invisible(c) && !is_line_break(c));
        Self {
            label,
            start: split_chars(text, MOST_CHARS + 1).0.to_owned(),
            chars,
            invisible_chars: invisible.count(),
            links,
            more_links,
        }
    }

    /// Returns the first `count` characters, and then a line for each thing that they do not show.
    pub fn lines(&self, count: usize) -> Vec<(&'static str, String)> {
        let mut lines = vec![(self.label, shorten(&self.start, count))];
        if self.chars > count {
            let links = self.links.iter().filter(|(end, _)| *end > count);
            let total = links.clone().count() + self.more_links;
            let named = Vec::from_iter(links.take(MAX_LINKS).map(|(_, link)| link.as_str()));
            let mut rest = format!("the last {}", counted(self.chars - count, "character"));
            if total > 0 {
                let more = if total > named.len() { " …" } else { "" };
                rest += &format!(
                    ", with {}: {}{more}",
                    counted(total, "link"),
                    named.join(" ")
                );
            }
            lines.push(("Not shown", rest));
        }
        if self.invisible_chars > 0 {
            let invisible = counted(self.invisible_chars, "invisible character");
            lines.push(("Not shown", invisible));
        }
        lines
    }
}
