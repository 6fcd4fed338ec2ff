//! `notes.append`, `notes.replace` and their inverse: what each makes of a note's body.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::library::{Entry, NoteSummary, find_note};
use super::markup::{parse, render, without_lines};
use super::merge::merged;
use super::rewrite::{Edited, Restoration, Rewrite};
use super::snapshot::{Previous, Snapshot};
use super::substitute::substituted;
use super::{APPEND, GET, Notes, REPLACE, RESTORE, compose, get, note};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::EarlierAttempt;
use crate::error::{Error, Result};
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::html::{markdown_to_text, text_of};
use crate::text::{given, quoted};

pub fn append_action(notes: &Arc<Notes>) -> Action {
    let description = "Add Markdown to the end of a note.";
    Action::new(APPEND, Effect::Write, description, notes, append)
        .keywords("put line entry bottom existing continue log journal diary memo jot")
}

pub fn replace_action(notes: &Arc<Notes>) -> Action {
    let description = "Replace all of a note's text, or only the words in `old`. Returns the \
        old text.";
    Action::new(REPLACE, Effect::Write, description, notes, replace)
        .keywords("edit rewrite update change fix correct overwrite tidy memo")
}

pub fn restore_action(notes: &Arc<Notes>) -> Action {
    let description = "Give a note the HTML that it had before an edit.";
    Action::new(RESTORE, Effect::Write, description, notes, restore).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct AppendInput {
    /// Id, title or `selected`.
    id: String,
    /// Markdown.
    text: String,
}

#[derive(Clone, Deserialize, JsonSchema)]
struct ReplaceInput {
    /// Id, title or `selected`.
    id: String,
    /// Markdown. A first line of `# Title` renames the note.
    text: String,
    /// A new title.
    #[serde(default)]
    title: String,
    /// Whole words that occur once, within a line. Only they are replaced, with `text` as plain text.
    #[serde(default)]
    old: String,
}

async fn append(
    notes: Arc<Notes>,
    input: AppendInput,
    context: Context,
) -> Result<Planned<Edited>> {
    let addition = compose::html(&input.text)?;
    if compose::is_blank(&addition) {
        return Err(Error::bad_input("`text` has nothing to add."));
    }
    let (mut session, library) = notes.open_to_plan(GET, &context).await?;
    let entry = find_note(&library.notes(), &mut session, &input.id).await?;
    require_editable(entry)?;
    if let Some(attempt) = EarlierAttempt::at(&context) {
        let now = Snapshot::read(&mut session, &entry.id).await?;
        if attempt.precedes(now.modified)
            && let Some(body) = without_lines(&now.body, &addition)
        {
            library.note_places_of(entry, &context);
            return Ok(keep_addition(library.describe(entry), &now, body, attempt));
        }
    }
    let before = Snapshot::take(&mut session, &entry.id).await?;
    let html = format!("{}{addition}", before.body);
    let mut rewrite = Rewrite::new(&notes, &library, entry, before, html, &context).await?;
    rewrite.appended = Some(input.text.clone());
    let plan = rewrite.plan("Add to", &markdown_to_text(&input.text));
    let remark = compose::checkbox_remark(&input.text);
    Ok(rewrite.commit(&plan, notes, remark, context))
}

async fn replace(
    notes: Arc<Notes>,
    input: ReplaceInput,
    context: Context,
) -> Result<Planned<Edited>> {
    if !input.old.is_empty() && given(&input.title).is_some() {
        return Err(Error::bad_input("Give either `old` or `title`."));
    }
    // A replacement returns the old text, so it is judged as a reading of the note.
    let (mut session, library) = notes.open_to_plan(GET, &context).await?;
    let entry = find_note(&library.notes(), &mut session, &input.id).await?;
    require_editable(entry)?;
    // The text as it was read needs no write, so it is taken even where a write is refused.
    if input.old.is_empty() && given(&input.title).is_none_or(|it| it.trim() == entry.title) {
        let now = get::content(&notes, &mut session, &entry.id, &context).await?;
        if now.value.text == input.text.trim_end() {
            return Ok(keep(library.describe(entry), now.value.text));
        }
    }
    let before = Snapshot::take(&mut session, &entry.id).await?;
    let (old, wanted) = (before.clone(), input.clone());
    let html = blocking(move || match wanted.old.as_str() {
        "" => Ok(merged(&old.body, &with_title(&old.previous(), &wanted)?)),
        words => substituted(&old.body, words, &wanted.text),
    });
    let html = html.await??;
    if html == render(&parse(&before.body)) {
        return Ok(keep(library.describe(entry), before.previous().text));
    }
    let rewrite = Rewrite::new(&notes, &library, entry, before, html, &context).await?;
    let plan = match input.old.as_str() {
        "" => {
            let text = compose::titled_text(&input.title, &input.text);
            rewrite.plan("Replace the text of", &text)
        }
        // The journal keeps a summary even for a shared note, so the words are not part of it.
        old => {
            let mut plan = rewrite.plan("Replace words in", &input.text);
            plan.add_target("Old", quoted(old));
            plan
        }
    };
    let remark = compose::checkbox_remark(&input.text);
    Ok(rewrite.commit(&plan, notes, remark, context))
}

async fn restore(
    notes: Arc<Notes>,
    input: Restoration,
    context: Context,
) -> Result<Planned<Edited>> {
    let (mut session, library) = notes.open_to_plan(GET, &context).await?;
    let entry = find_note(&library.notes(), &mut session, &input.id).await?;
    require_editable(entry)?;
    let mut now = Snapshot::read(&mut session, &entry.id).await?;
    if now.modified.map(|date| date.as_millisecond()) == input.written {
        notes.database.learn_written(&entry.id, now.modified);
    }
    // Only the date shows that nobody has added something that the HTML leaves out.
    let is_ours = notes.database.is_as_written(&entry.id, now.modified);
    context.check_untouched(&entry.id, || &now.body)?;
    if !is_ours {
        let again = Snapshot::take(&mut session, &entry.id).await?;
        context.check_untouched(&entry.id, || &again.body)?;
        now = again;
    }
    let html = render(&parse(&input.body));
    let mut rewrite = Rewrite::new(&notes, &library, entry, now, html, &context).await?;
    if is_ours {
        rewrite.is_incomplete = !std::mem::take(&mut rewrite.risks).is_empty();
    }
    let plan = rewrite.plan("Restore", &text_of(&input.body));
    let remark = input.is_incomplete.then(|| {
        let title = quoted(&entry.title);
        format!(
            "Only what scripts can read of {title} is back. Any checklist, highlight, block \
             quote, link or heading style that the edit removed is not."
        )
    });
    Ok(rewrite.commit(&plan, notes, remark, context))
}

/// The plan for an addition that an earlier attempt has made. `body` is the note without it.
fn keep_addition(
    note: NoteSummary,
    now: &Snapshot,
    body: String,
    attempt: EarlierAttempt,
) -> Planned<Edited> {
    let restoration = Restoration {
        id: note.id.clone(),
        body,
        written: None,
        is_incomplete: false,
    };
    // Nothing tells a table that the attempt added from an attachment that the user added since.
    let inverse = match now.shows_attachment() {
        true => Inverse::Irreversible,
        false => restoration.inverse(&note.title, &now.body),
    };
    let summary = format!("Add to the note {}", quoted(&note.title));
    let output = Output::new(Edited {
        note,
        previous: None,
        unchanged: false,
    });
    let output = output.with_inverse(inverse).with_notes([attempt.note()]);
    Plan::new(Effect::Write, summary).commit(async { Ok(output) })
}

fn require_editable(entry: &Entry) -> Result<()> {
    note::refuse_locked(entry)?;
    if entry.deleted {
        return Err(Error::bad_input(
            "That note is in Recently Deleted. To edit it, bring it back with notes.move.",
        ));
    }
    Ok(())
}

/// The plan for a replacement that would change nothing.
fn keep(note: NoteSummary, text: String) -> Planned<Edited> {
    let title = note.title.clone();
    let mut plan = Plan::new(
        Effect::Write,
        format!("Keep the note {} as it is", quoted(&title)),
    );
    let edited = Edited {
        note,
        previous: Some(Previous { title, text }),
        unchanged: true,
    };
    (plan.changes_items(0)).commit(async { Ok(Output::new(edited).with_inverse(Inverse::NOTHING)) })
}

/// Returns the HTML of the new text, under the old title unless the caller gave another.
fn with_title(old: &Previous, input: &ReplaceInput) -> Result<String> {
    let text = input.text.trim();
    let (old_title, old_rest) = old.text.split_once('\n').unwrap_or((&old.text, ""));
    // A title that is no heading can only be told from the text by what follows it.
    let is_retitled = !compose::starts_with_title(old_title)
        && text.split_once('\n').is_some_and(|it| it.1 == old_rest);
    if given(&input.title).is_some()
        || is_retitled
        || compose::starts_with_title(text)
        || compose::starts_with(text, &old.title)
    {
        compose::titled_html(&input.title, &input.text)
    } else if compose::starts_with(old_title, &old.title) {
        Ok(compose::html(old_title)? + &compose::html(&input.text)?)
    } else {
        compose::titled_html(&old.title, &input.text)
    }
}
