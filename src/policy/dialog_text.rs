//! What the confirmation dialog says about a plan.

use super::plan::{Line, Plan};
use super::tally::Tally;
use crate::error::{Error, Result};
use crate::text::{one_line, shorten};

/// The dialog does not scroll, so more than this would push its buttons off a small screen.
const MAX_LINES: usize = 25;
const MAX_CHARS: usize = 1500;
/// How many items of each kind stand for a batch that is too large to list.
const FIRST_FEW: usize = 5;
const MAX_ITEM_CHARS: usize = 200;

/// Returns the dialog's text: recipients, targets and items first, then the start of any long text,
/// then the plan's warnings and `closing`. Each value stays on its own line, so that none can pose as
/// our words.
pub(super) fn compose(action: &str, plan: &Plan, closing: &[String]) -> Result<String> {
    let question = format!("{}?", one_line(plan.summary()));
    let fits = |lines: &[String]| {
        let chars = lines.iter().chain([&question]).map(|it| it.chars().count());
        lines.len() <= MAX_LINES && chars.sum::<usize>() <= MAX_CHARS
    };
    let mut lines = Vec::from_iter(plan.lines().map(whole));
    let is_batch_cut = !fits(&lines);
    if is_batch_cut {
        let essential = plan.lines().filter(|line| !line.is_item);
        if !fits(&Vec::from_iter(essential.map(whole))) {
            return Err(Error::refused(format!(
                "This needs the user's confirmation, but it is too big to show: its recipients, \
                 attachments and other details are shown whole, in {MAX_LINES} lines and \
                 {MAX_CHARS} characters at most. Nothing was done. Split it into smaller calls."
            )));
        }
        lines = with_first_few_items(plan);
    }
    if is_batch_cut || plan.counted_parts().any(|(_, is_step)| is_step) {
        lines.splice(..0, Tally::of(action, plan).lines());
    }
    lines.insert(0, question);
    lines.extend((plan.uploaded_steps()).map(|steps| format!("Steps: {}", one_line(&steps))));
    let excerpt = plan.excerpt_lines().into_iter();
    lines.extend(excerpt.map(|(label, text)| format!("{label}: {}", one_line(&text))));
    let mut paragraphs = vec![lines.join("\n")];
    paragraphs.extend(plan.warnings().into_iter().map(one_line));
    paragraphs.extend_from_slice(closing);
    Ok(paragraphs.join("\n\n"))
}

fn whole(line: Line) -> String {
    format!("{}: {}", line.label, one_line(line.text))
}

/// Returns the plan's lines with only the first few items under each label.
fn with_first_few_items(plan: &Plan) -> Vec<String> {
    let items = |label| (plan.lines()).filter(move |it| it.is_item && it.label == label);
    let (mut lines, mut labels) = (Vec::new(), Vec::new());
    for line in plan.lines() {
        if !line.is_item {
            lines.push(whole(line));
        } else if !labels.contains(&line.label) {
            labels.push(line.label);
            let first = items(line.label).take(FIRST_FEW);
            lines.extend(first.map(|item| shorten(&whole(item), MAX_ITEM_CHARS)));
            let more = items(line.label).skip(FIRST_FEW).count();
            lines.extend((more > 0).then(|| format!("…and {more} more")));
        }
    }
    lines
}
