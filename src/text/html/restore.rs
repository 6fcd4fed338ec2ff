//! Puts back what a browser's plain text of a page leaves out: which words are struck or raised,
//! and where one number ends. The text stays the browser's, as only that has what scripts wrote.

use std::ops::Range;

use htmd::HtmlToMarkdown;
use htmd::node::Node;

use super::bounds::{truncate_to_limits, without_base64};
use super::layout::{Layout, Spacing};
use super::line::{differ_in_size, shifted};
use super::style::{Sheet, Visibility};
use super::{BLOCKS, MAX_DEPTH, UNSHOWN, among};
use crate::text::is_invisible;

/// The limit on the bytes of style that are applied.
const MAX_STYLE_BYTES: usize = 16_000_000;
/// The limit on the bytes that are searched, for all changes together.
const MAX_SEARCHED_BYTES: usize = 400_000_000;
/// How many bytes before and after a change must agree, from the surest way to the least sure.
const SURROUNDINGS: [(usize, usize); 5] = [(24, 24), (24, 0), (0, 24), (4, 0), (0, 4)];

pub struct Restored {
    pub text: String,
    /// The source marks some words that the text has too, but it is not clear at which place.
    pub is_doubtful: bool,
}

enum Change {
    Strike,
    Spell(String),
    /// A space goes after the first digit.
    Part,
}

/// Returns `text` with the marks that [`super::html_to_markdown`] would give the same words.
pub fn restore_meaning(text: &str, source: &str) -> Restored {
    let page = Page::of(source);
    if page.changes.is_empty() {
        return Restored {
            text: text.to_owned(),
            is_doubtful: false,
        };
    }
    let (mut letters, mut places) = (String::new(), Vec::new());
    for (at, c) in text.char_indices().filter(|it| is_letter(it.1)) {
        letters.push(c.to_ascii_lowercase());
        places.extend(at..at + c.len_utf8());
    }
    let (mut edits, mut is_doubtful, mut budget) = (Vec::new(), false, MAX_SEARCHED_BYTES);
    for (range, change) in &page.changes {
        if budget == 0 {
            is_doubtful = true;
            break;
        }
        let Some(at) = page.find(range, &letters, &mut budget) else {
            is_doubtful |= letters.contains(&page.letters[range.clone()]);
            continue;
        };
        let (start, end) = (places[at], places[at + range.len() - 1] + 1);
        // The second number puts the edits at one place in order.
        match change {
            Change::Strike => edits.extend([(start, 2, start, "~~"), (end, 0, end, "~~")]),
            Change::Spell(spelled) => edits.push((start, 3, end, spelled)),
            Change::Part if end - start == 2 => edits.push((start + 1, 1, start + 1, " ")),
            Change::Part => {}
        }
    }
    edits.sort_unstable();
    let (mut restored, mut done) = (String::new(), 0);
    for (start, _, end, new) in edits {
        restored.extend([text.get(done..start).unwrap_or_default(), new]);
        done = done.max(end);
    }
    Restored {
        text: restored + &text[done..],
        is_doubtful,
    }
}

/// Spacing and case are not compared, as style sheets change them.
fn is_letter(c: char) -> bool {
    !c.is_whitespace() && !is_invisible(c)
}

#[derive(Default)]
struct Page {
    sheet: Sheet,
    letters: String,
    changes: Vec<(Range<usize>, Change)>,
    /// Which of the changes is the struck text that more could be added to.
    struck: Option<usize>,
    /// What has come since the last letter, and that letter's size.
    spacing: Spacing,
    has_space: bool,
    size: f32,
}

impl Page {
    fn of(source: &str) -> Self {
        let (mut page, source) = (Self::default(), without_base64(source));
        if let Ok(tree) = HtmlToMarkdown::new().html_to_tree(truncate_to_limits(&source)) {
            page.sheet = Sheet::of(&tree.root());
            page.read(&tree.root(), &Visibility::default(), &Layout::default(), 0);
        }
        page
    }

    fn read(&mut self, parent: &Node, look: &Visibility, layout: &Layout, depth: usize) {
        for node in &parent.children() {
            if look.gone || depth > MAX_DEPTH || self.sheet.applied.get() > MAX_STYLE_BYTES {
                return;
            }
            if let Some(text) = node.text() {
                self.add(&text, layout);
            } else if let Some(tag) = node.tag_name().filter(|tag| !among(UNSHOWN, tag)) {
                let style = self.sheet.style_of(&node);
                let layout = layout.inside(&node, &style);
                let is_line = tag == "br" || among(BLOCKS, tag);
                let spacing = if is_line {
                    Spacing::Line
                } else {
                    layout.spacing
                };
                self.spacing = self.spacing.max(spacing);
                self.read(&node, &look.inside(&node, &style), &layout, depth + 1);
                self.spacing = self.spacing.max(spacing);
            }
        }
    }

    fn add(&mut self, text: &str, layout: &Layout) {
        let start = self.letters.len();
        let letters = text.chars().filter(|&c| is_letter(c));
        self.letters.extend(letters.map(|c| c.to_ascii_lowercase()));
        let range = start..self.letters.len();
        self.has_space |= text.starts_with(char::is_whitespace);
        if range.is_empty() {
            return;
        }
        let spacing = std::mem::take(&mut self.spacing);
        let is_attached = start > 0 && !self.has_space && spacing < Spacing::Cell;
        let is_digit = |at: usize| self.letters.as_bytes()[at].is_ascii_digit();
        let is_apart = spacing > Spacing::None || differ_in_size(self.size, layout.size);
        if let Some(spelled) = layout.shift.and_then(|it| shifted(text, it, is_attached)) {
            let spelled = Change::Spell(spelled.trim().to_owned());
            self.changes.push((range.clone(), spelled));
        } else if is_attached && is_apart && is_digit(start - 1) && is_digit(start) {
            self.changes.push((start - 1..start + 1, Change::Part));
        }
        match self.struck.filter(|_| spacing < Spacing::Cell) {
            _ if !layout.is_struck => self.struck = None,
            Some(at) => self.changes[at].0.end = range.end,
            None => {
                self.struck = Some(self.changes.len());
                self.changes.push((range, Change::Strike));
            }
        }
        (self.has_space, self.size) = (text.ends_with(char::is_whitespace), layout.size);
    }

    /// Returns where `range` starts in the other `letters`. A passage that is repeated is matched
    /// in order, and only if both have it equally often.
    fn find(&self, range: &Range<usize>, letters: &str, budget: &mut usize) -> Option<usize> {
        SURROUNDINGS.into_iter().find_map(|(before, after)| {
            *budget = budget.saturating_sub(letters.len() + self.letters.len());
            let start = (self.letters).floor_char_boundary(range.start.saturating_sub(before));
            let end = self.letters.ceil_char_boundary(range.end + after);
            let passage = &self.letters[start..end];
            let [own, others] = [&self.letters, letters]
                .map(|all| Vec::from_iter(all.match_indices(passage).map(|it| it.0)));
            let nth = own.iter().position(|&at| at == start)?;
            (own.len() == others.len()).then(|| others[nth] + range.start - start)
        })
    }
}
