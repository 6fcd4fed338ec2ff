//! Joins pieces of text into a line, with a space wherever a reader sees them apart.

use super::layout::{Layout, Shift, Spacing};
use crate::text::markdown::{Line, Mark, push_text, shared_marks};
use crate::text::url::address_in_brackets;

/// Newsletters pad their first line with hundreds of no-break spaces.
const MAX_SPACES: usize = 32;
/// Digits whose sizes differ by more than this are two numbers, such as dollars and cents.
const SAME_SIZE: f32 = 1.15;

#[derive(Default)]
pub struct LineBuilder {
    line: Line,
    /// The spaces and the spacing since the last visible character, and that character's size.
    spaces: String,
    space_marks: Vec<Mark>,
    ends_with_soft_space: bool,
    spacing: Spacing,
    size: f32,
}

impl LineBuilder {
    /// Notes the edge of an element.
    pub fn part(&mut self, spacing: Spacing) {
        self.spacing = self.spacing.max(spacing);
    }

    pub fn push(&mut self, text: &str, marks: &[Mark], layout: &Layout) {
        let is_blank = |c: char| c.is_whitespace() || c == '\u{200c}';
        if text.contains('\u{200c}') && text.chars().all(is_blank) {
            return self.push(" ", marks, layout);
        }
        let is_attached = !self.line.is_empty() && self.spaces.is_empty();
        let shifted = (layout.shift).and_then(|shift| shifted(text, shift, is_attached));
        for piece in shifted
            .as_deref()
            .unwrap_or(text)
            .split_inclusive(char::is_whitespace)
        {
            let word = piece.trim_end();
            if !word.is_empty() {
                if differ_in_size(self.size, layout.size) {
                    self.part(Spacing::Digits);
                }
                self.word(word, marks);
                self.size = layout.size;
            }
            piece[word.len()..]
                .chars()
                .for_each(|space| self.space(space, marks, layout));
        }
    }

    /// Adds a line that was read apart from this one.
    pub fn append(&mut self, line: Line) {
        self.part(Spacing::Cell);
        for run in line {
            self.word(&run.text, &run.marks);
        }
    }

    fn space(&mut self, space: char, marks: &[Mark], layout: &Layout) {
        if self.spaces.is_empty() {
            self.space_marks = marks.to_vec();
        }
        let is_soft = !layout.keeps_spaces && space.is_ascii_whitespace();
        let is_collapsed = is_soft
            && (self.ends_with_soft_space || (self.line.is_empty() && self.spaces.is_empty()));
        self.ends_with_soft_space = is_soft;
        if !is_collapsed && (layout.keeps_spaces || self.spaces.len() < MAX_SPACES) {
            let is_kept = !is_soft && space != '\u{a0}' && !crate::text::is_line_break(space);
            self.spaces.push(if is_kept { space } else { ' ' });
        }
    }

    fn word(&mut self, word: &str, marks: &[Mark]) {
        let spaces = std::mem::take(&mut self.spaces);
        let last = self.line.last();
        let both = |is_it: fn(char) -> bool| {
            word.starts_with(is_it) && last.is_some_and(|run| run.text.ends_with(is_it))
        };
        let is_digit = |c: char| c.is_numeric() && !RAISED.contains(c) && !LOWERED.contains(c);
        let between = match std::mem::take(&mut self.spacing) {
            Spacing::Cell if both(is_digit) => " | ",
            Spacing::Cell if last.is_some() => " ",
            Spacing::Cell => "",
            _ if !spaces.is_empty() => &spaces,
            Spacing::Words if both(char::is_alphanumeric) => " ",
            Spacing::Digits if both(is_digit) => " ",
            _ => "",
        };
        let around = last.map_or(&[][..], |run| shared_marks(marks, &run.marks));
        let around = match spaces.is_empty() {
            true => around,
            false => shared_marks(around, &self.space_marks),
        };
        push_text(&mut self.line, between, around);
        push_text(&mut self.line, word, marks);
        self.ends_with_soft_space = false;
    }

    /// Returns the line. An address in angle brackets needs no mark to be a link.
    pub fn finish(mut self) -> Line {
        for at in 1..self.line.len().saturating_sub(1) {
            if let [before, run, after] = &mut self.line[at - 1..=at + 1]
                && let Some(Mark::Link(address)) = run.marks.last()
                && before.text.ends_with('<')
                && after.text.starts_with('>')
                && address_in_brackets(&format!("<{}>", run.text))
                    .is_some_and(|(_, implied)| implied == **address)
            {
                run.marks.pop();
            }
        }
        self.line
    }
}

pub fn differ_in_size(first: f32, second: f32) -> bool {
    first.max(second) > first.min(second) * SAME_SIZE
}

const LEVEL: &str = "0123456789+-−=()n";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙ";

/// Spells raised or lowered text so that it stays distinct: in Unicode's own small characters where
/// it has them all, and otherwise as `^(text)` or `_(text)`. Returns `None` for text that reads the
/// same on the line, such as `®`, `[1]`, the end of `1st` or a sentence of small print.
pub fn shifted(text: &str, shift: Shift, is_attached: bool) -> Option<String> {
    let (small, sign) = match shift {
        Shift::Up => (RAISED, '^'),
        Shift::Down => (LOWERED, '_'),
    };
    let core = text.trim();
    let small = |c: char| Some(small.chars().zip(LEVEL.chars()).find(|it| it.1 == c)?.0);
    let is_distinct = !core.contains(char::is_alphanumeric)
        || (core.starts_with('[') && core.ends_with(']'))
        || super::among("st nd rd th er re e ème", &core.to_lowercase())
        || (core.contains(' ')
            && (!is_attached || text.starts_with(char::is_whitespace))
            && !core.ends_with(char::is_numeric));
    let spelled = match core.chars().map(small).collect::<Option<String>>() {
        Some(spelled) => spelled,
        None if is_distinct => return None,
        None => format!("{sign}({core})"),
    };
    Some(text.replacen(core, &spelled, 1))
}
