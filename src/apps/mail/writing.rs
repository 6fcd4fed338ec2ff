//! `mail.draft` and `mail.send`. A saved draft's id does not last and Mail cannot send one, so
//! sending composes too.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mail;
use super::attachments::cannot_save;
use super::composer::{Composer, Draft, drafts};
use super::consent::describe;
use super::locator::Locator;
use super::outgoing::{Basics, Input, Kind, Outgoing};
use super::read::Heading;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::batch::halts;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;

#[derive(Deserialize, JsonSchema)]
pub struct DraftInput {
    #[serde(flatten)]
    message: Input,
    /// Open it in Mail for review.
    #[serde(default)]
    show: bool,
}

/// What the saved draft holds.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Held {
    #[serde(skip_serializing_if = "String::is_empty")]
    from: String,
    #[serde(flatten)]
    heading: Heading,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    threaded: bool,
    /// html or text.
    format: Option<&'static str>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Drafted {
    #[serde(flatten)]
    held: Held,
    id: Option<String>,
    mailbox: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Sent {
    sent: bool,
    #[serde(flatten)]
    held: Held,
}

pub async fn draft(mail: Arc<Mail>, input: DraftInput, context: Context) -> Result<Planned> {
    let outgoing = Outgoing::plan(&mail, &input.message, &context).await?;
    let plan = describe(Effect::Write, &outgoing);
    Ok(plan.committing(async move {
        let directory = mail.directory(&context).await?;
        let (mut composer, draft) = compose(&mail, &outgoing, &context).await?;
        let mut result = Drafted { held: held(&outgoing, &draft), id: None, mailbox: None };
        let mut notes = remarks(&outgoing, &draft);
        // It is saved by now, and an error would lead to a second draft.
        match leave(&mut composer, draft.id, input.show).await {
            Ok((id, home)) => {
                if let Some((mailbox, row)) = directory.referred_to(&home).zip(id.number()) {
                    result.id = Some(Locator { row: row as i64, mailbox: mailbox.key }.to_string());
                    result.mailbox = Some(mailbox.full_path.clone());
                }
            }
            Err(error) => notes.push(format!("It may not have been shown. {}", cause(&error))),
        }
        if result.id.is_none() {
            notes.push("Its `id` is not known.".to_owned());
        }
        notes.push("Saved as a draft, and not sent. Its id soon changes. The user can send it from Mail, or mail.send makes and sends a new one.".to_owned());
        Ok(finish(&outgoing, Output::of(&result), notes))
    }))
}

/// Shows or closes the composer. Gives the draft's latest id, and its mailbox if Mail says.
async fn leave(composer: &mut Composer<'_>, mut id: Value, show: bool) -> Result<(Value, Value)> {
    if show {
        let reveal = Op::set(composer.object.clone(), "visible", true);
        composer
            .session
            .all(&[reveal, Op::command("activate", None, [])])
            .await?;
    } else {
        composer.close().await?;
        id = composer.new_draft().await?.map_or(id, |saved| saved.id);
    }
    let read = Op::get(drafts().id(id.clone()).to("mailbox"));
    let home = composer.session.each(&[read]).await?.pop();
    Ok((id, home.and_then(|home| home.ok()).unwrap_or_default()))
}

pub async fn paste_reply(mail: Arc<Mail>, input: Basics, context: Context) -> Result<Planned> {
    let outgoing = Outgoing::plan(&mail, &input.into(), &context).await?;
    if outgoing.kind().is_none() || outgoing.body.text.is_empty() {
        return Err(Error::bad_input(
            "Give `reply` or `reply_all`, and a `text`. For anything else, use mail.draft.",
        ));
    }
    let mut plan = describe(Effect::Script, &outgoing);
    plan.summary += ", by pasting into Mail";
    plan.apps.push(crate::apps::system::system_events());
    plan.acts_as("mail.draft");
    Ok(plan.committing(async move {
        let mut composer = Composer::open(&mail, &outgoing, true, &context)
            .await
            .map_err(unsent)?;
        let draft = match composer.fill_by_pasting(&mail).await {
            Ok(draft) => draft,
            Err(error) => return Err(abandon(&mut composer, error).await),
        };
        let note = "The reply is open in Mail and saved as a draft. It was not sent.";
        Ok(finish(
            &outgoing,
            Output::of(&held(&outgoing, &draft)),
            vec![note.to_owned()],
        ))
    }))
}

pub async fn send(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned> {
    let outgoing = Outgoing::plan(&mail, &input, &context).await?;
    if outgoing.recipients[0].is_empty()
        && outgoing
            .recipients
            .iter()
            .flatten()
            .all(|address| outgoing.sender.is(address))
    {
        return Err(Error::bad_input("Give a recipient in `to`."));
    }
    if outgoing.kind().is_some_and(Kind::is_reply)
        && outgoing.body.text.is_empty()
        && outgoing.files.is_empty()
    {
        return Err(Error::bad_input("Give the reply a `text`."));
    }
    let plan = describe(Effect::Send, &outgoing);
    Ok(plan.committing(async move {
        let (mut composer, draft) = compose(&mail, &outgoing, &context).await?;
        let unknown = |cause: Error| {
            let advice = "It may have been sent. Look in the sent mailbox and the Outbox, and do not send it again before that.";
            Error::new(ErrorKind::OutcomeUnknown, format!("{cause} {advice}"))
        };
        let answer = composer.session.one(Op::command("send", Some(composer.object.clone().into()), [])).await;
        match answer {
            Ok(Value::Bool(true)) => (),
            Ok(Value::Bool(false)) => return Err(abandon(&mut composer, Error::failed("Mail declined to send it.")).await),
            Ok(_) => return Err(unknown(Error::failed("Mail did not say whether it sent it."))),
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(unfinished(&error)),
            Err(error) => return Err(unknown(error)),
        }
        let result = Sent { sent: true, held: held(&outgoing, &draft) };
        let mut notes = remarks(&outgoing, &draft);
        notes.push("If the Mac is offline, it waits in the Outbox.".to_owned());
        Ok(finish(&outgoing, Output::of(&result), notes))
    }))
}

/// A composer whose saved draft holds all that was planned.
async fn compose<'a>(
    mail: &Mail,
    outgoing: &'a Outgoing,
    context: &Context,
) -> Result<(Composer<'a>, Draft)> {
    let carried = copies_to_forward(mail, outgoing, context)
        .await
        .map_err(unsent)?;
    let mut composer = Composer::open(mail, outgoing, false, context)
        .await
        .map_err(unsent)?;
    match composer.fill(&carried).await {
        Ok(draft) => Ok((composer, draft)),
        Err(error) => Err(abandon(&mut composer, error).await),
    }
}

async fn abandon(composer: &mut Composer<'_>, error: Error) -> Error {
    if halts::<()>(&[Err(error.clone())]).is_ok() {
        // The first failure is the one to report.
        let _ = composer.close().await;
    }
    unfinished(&error)
}

fn unsent(error: Error) -> Error {
    match error.kind {
        ErrorKind::OutcomeUnknown => unfinished(&error),
        kind => Error::new(kind, format!("{error} Nothing was sent.")),
    }
}

fn unfinished(error: &Error) -> Error {
    let advice = "Nothing was sent. An unfinished draft may be left in Mail's drafts, for the user to finish or delete.";
    Error::new(error.kind, format!("{} {advice}", cause(error)))
}

/// Without the general advice on an unknown outcome, as more is known here.
fn cause(error: &Error) -> &str {
    match error.message.find(". ") {
        Some(end) if error.kind == ErrorKind::OutcomeUnknown => &error.message[..=end],
        _ => &error.message,
    }
}

/// Writing in a forward can take Mail's own attachments out of it, so copies are kept at hand.
async fn copies_to_forward(
    mail: &Mail,
    outgoing: &Outgoing,
    context: &Context,
) -> Result<Vec<PathBuf>> {
    let is_written_in = !outgoing.body.text.is_empty() || !outgoing.files.is_empty();
    let Some(fetched) = outgoing
        .passed_on()
        .filter(|fetched| is_written_in && !fetched.letter.attachments.is_empty())
    else {
        return Ok(Vec::new());
    };
    // Mail may read them after this call has ended.
    let folder = mail.mac.files.result_folder().map_err(cannot_save)?.keep();
    let mut copies = Vec::new();
    for at in 0..fetched.letter.attachments.len() {
        copies.push(mail.save_attachment(fetched, at, &folder, context).await?);
    }
    Ok(copies)
}

fn held(outgoing: &Outgoing, draft: &Draft) -> Held {
    let [to, cc, bcc] = outgoing.recipients.clone();
    let attachments = draft.letter.attachments.iter();
    let format = if draft.is_html { "html" } else { "text" };
    Held {
        from: outgoing.sender.address.clone(),
        heading: Heading {
            to,
            cc,
            bcc,
            subject: draft.letter.subject.clone(),
        },
        attachments: attachments.map(|file| file.name.clone()).collect(),
        threaded: draft.letter.in_reply_to.is_some(),
        format: (!outgoing.body.text.is_empty()).then_some(format),
    }
}

fn remarks(outgoing: &Outgoing, draft: &Draft) -> Vec<String> {
    let remarks = [
        (
            outgoing.body.is_formatted && !draft.is_html,
            "Mail took no HTML here, so the text went in as plain Markdown. For a reply, mail.paste_reply can format it.",
        ),
        (
            draft.is_wrapped,
            "Other mail apps may show the text as a quotation, as with all scripted mail.",
        ),
    ];
    remarks
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, remark)| remark.to_owned())
        .collect()
}

fn finish(outgoing: &Outgoing, output: Output, notes: Vec<String>) -> Output {
    let output = output.with_notes(notes);
    if outgoing.original.is_some() {
        output.written_by_others()
    } else {
        output
    }
}
