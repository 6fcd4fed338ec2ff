//! Finds a saved draft again, and `mail.discard_draft`, which only an undo calls. Each save gives a
//! draft another id and another Message-ID, so it is known by what it holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Mail;
use super::body::squeezed;
use super::directory::Role;
use super::edit::{Access, Change};
use super::email::{Email, Person, bare_text};
use super::locator::Locator;
use super::mover::{self, Move, Moved, TRASH};
use super::outgoing::Outgoing;
use crate::action::{Action, Context, Inverse, Planned, State};
use crate::apps::kit::{Batch, Edit};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path};
use crate::policy::{Effect, Plan};

const DISCARD: &str = "mail.discard_draft";
/// A Date header has no fractions of a second.
const DATE_SLACK: SignedDuration = SignedDuration::from_secs(2);

pub fn discard_action(mail: &Arc<Mail>) -> Action {
    let description = "Move a draft that was made by mail.draft to the trash.";
    Action::new(DISCARD, Effect::Write, description, mail, discard).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    id: String,
    #[serde(default)]
    subject: String,
    /// Whether the draft was left open in a window.
    #[serde(default)]
    shown: bool,
}

/// Returns the inverse of making the draft that was saved as `email`.
pub fn inverse(locator: Locator, email: &Email, shown: bool) -> Inverse {
    let (id, subject) = (locator.to_string(), &email.subject);
    let arguments = json!({"id": id, "subject": subject, "shown": shown});
    let name = format!("Draft: {subject}");
    Inverse::call(DISCARD, arguments).of(id, name.trim_end(), State::of(&contents(email)))
}

/// Returns all that the user can edit in a draft.
fn contents(email: &Email) -> serde_json::Value {
    let files = Vec::from_iter(email.attachments.iter().map(|it| (&it.name, it.size)));
    let people = [&email.from, &email.to, &email.cc, &email.bcc];
    json!([people, email.subject, email.body, files])
}

async fn discard(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Batch<Moved>>> {
    let last = Locator::parse(&input.id)?;
    let mut plan = Plan::new(Effect::Write, "Move a draft to the trash in Mail");
    Ok(plan.acts_as(TRASH).commit(async move {
        let mut access = Access::open(&mail, context.clone()).await?;
        let mut drafts = with_subject(&mut access, &input.subject).await?;
        // A save gives a higher number, so a lower one is an older draft with the same subject.
        drafts.retain(|(locator, _)| locator.row >= last.row);
        let mut found = Err(Error::failed(
            "It has been sent, moved or changed since, so it was left as it is.",
        ));
        for (locator, email) in drafts {
            let untouched = context.check_untouched(&input.id, || contents(&email));
            found = found.or(untouched.map(|()| locator));
        }
        let (locator, directory) = (found?, Arc::clone(&access.directory));
        let source = locator.mailbox(&directory)?;
        let trash = directory.named(Role::Trash.name(), Some(&source.account))?[0];
        directory.note_place(trash, &context);
        let mut details = Move::new(&directory, source, trash)?;
        details.known_as = Some(input.id.clone());
        let edit = Edit::new(vec![input.id], vec![Ok(Change::new(locator, details))])?;
        // Mail does not tell what has been typed in a window since the last save.
        let window = "The draft's window is left open, in case the user has typed in it.";
        let output = mover::apply(access, edit).await?;
        Ok(output.with_notes(input.shown.then_some(window)))
    }))
}

/// Returns the finished draft that an attempt at `started` saved, if its outcome was only unknown.
pub async fn saved_since(
    mail: &Mail,
    outgoing: &Outgoing,
    started: Timestamp,
    context: &Context,
) -> Result<Option<(Locator, Email)>> {
    let mut access = Access::open(mail, context.clone()).await?;
    let mut drafts = with_subject(&mut access, &outgoing.subject).await?;
    drafts.retain(|(_, email)| {
        email.date.is_some_and(|date| date >= started - DATE_SLACK)
            && is_as_planned(email, outgoing)
    });
    Ok(drafts.pop())
}

fn is_as_planned(email: &Email, outgoing: &Outgoing) -> bool {
    let has_all = |people: &[Person], planned: &[String]| {
        BTreeSet::from_iter(people.iter().map(|it| it.address.to_lowercase()))
            == BTreeSet::from_iter(planned.iter().map(|it| it.to_lowercase()))
    };
    let texts = [&outgoing.body.text, &bare_text(&outgoing.body.html)].map(|it| squeezed(it));
    let forms = email.plain_forms.each_ref().map(|form| squeezed(form));
    let passed_on = outgoing.passed_on().map(|it| it.email.attachments.len());
    has_all(&email.to, &outgoing.recipients[0])
        && has_all(&email.cc, &outgoing.recipients[1])
        && email.from.iter().any(|it| it.is(&outgoing.sender.address))
        && (forms.iter()).any(|form| texts.iter().any(|text| form.contains(text)))
        && email.attachments.len() >= outgoing.files.len() + passed_on.unwrap_or_default()
}

/// Returns the drafts with this subject that are not hidden, in the order of their numbers.
async fn with_subject(access: &mut Access<'_>, subject: &str) -> Result<Vec<(Locator, Email)>> {
    let drafts = Path::app().to("drafts mailbox.messages");
    let table = access
        .session
        .columns(&drafts, &["id"], &["subject"])
        .await?;
    let alike = (table.rows()).filter(|row| squeezed(row.text("subject")) == squeezed(subject));
    let rows = BTreeSet::from_iter(alike.filter_map(|row| Some(row.get("id").number()? as i64)));
    let mut found = Vec::new();
    for row in rows {
        let reads = ["mailbox", "source"].map(|term| Op::get(drafts.id(row).to(term)));
        let values = access.session.all_or_null(&reads).await?;
        if let Some(mailbox) = access.directory.referred_to(&values[0])
            && !mailbox.hidden
            && let Some(source) = values[1].text()
            && let Ok(email) = Email::parse(source.as_bytes())
        {
            found.push((Locator::new(row, mailbox), email));
        }
    }
    Ok(found)
}
