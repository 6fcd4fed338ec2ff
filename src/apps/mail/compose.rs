//! `mail.draft`, `mail.send` and `mail.paste_reply`. A saved draft's id does not last and Mail
//! cannot send a saved draft, so sending composes a new message too.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::composer::{Composer, Draft};
use super::email::Email;
use super::locator::Locator;
use super::outgoing::{Basics, Input, Kind, Outgoing};
use super::read::Heading;
use super::{Mail, attachments, drafts, paste};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::Value;
use crate::policy::Effect;

const PASTE_REPLY: &str = "mail.paste_reply";
const SAVED_BEFORE: &str = "The earlier attempt had saved this draft, so no other was made.";

pub fn draft_action(mail: &Arc<Mail>) -> Action {
    let description = "Save a draft email: new, reply, forward or redirect. Sends nothing.";
    Action::new("mail.draft", Effect::Write, description, mail, draft)
        .tool("mail_draft")
        .keywords(
            "e-mail compose write something prepare answer respond all review later unsent without \
             send yet attach",
        )
}

pub fn send_action(mail: &Arc<Mail>) -> Action {
    let description =
        "Compose and send an email, once the user confirms. It cannot send a saved draft.";
    Action::new("mail.send", Effect::Send, description, mail, send)
        .tool("mail_send")
        .keywords(
            "email e-mail write reply answer respond all forward redirect attach file report \
             document cc bcc someone",
        )
}

pub fn paste_reply_action(mail: &Arc<Mail>) -> Action {
    let description = "Draft a reply with formatting, by pasting into Mail's window. It stays open \
                       for the user to send.";
    Action::new(PASTE_REPLY, Effect::Script, description, mail, paste_reply)
        .keywords("html rich styled bold threaded")
}

#[derive(Deserialize, JsonSchema)]
struct DraftInput {
    #[serde(flatten)]
    message: Input,
    /// Open it in Mail for review.
    #[serde(default)]
    show: bool,
}

/// What the saved draft holds.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Contents {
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
struct Drafted {
    #[serde(flatten)]
    contents: Contents,
    id: Option<String>,
    mailbox: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Sent {
    sent: bool,
    #[serde(flatten)]
    contents: Contents,
}

async fn draft(mail: Arc<Mail>, input: DraftInput, context: Context) -> Result<Planned<Drafted>> {
    let outgoing = Outgoing::new(&mail, &input.message, &context).await?;
    note_places(&mail, &outgoing, &context).await?;
    Ok(outgoing.plan(Effect::Write).commit(async move {
        if let Some((locator, email)) = earlier_draft(&mail, &outgoing, &context).await? {
            let directory = mail.directory(&context).await?;
            let drafted = Drafted {
                contents: contents(&outgoing, &email, None),
                id: Some(locator.to_string()),
                mailbox: Some(locator.mailbox(&directory)?.full_path.clone()),
            };
            let inverse = drafts::inverse(locator, &email, input.show);
            return Ok(Output::new(drafted)
                .with_notes([SAVED_BEFORE])
                .with_inverse(inverse));
        }
        let directory = mail.directory(&context).await?;
        let (mut composer, draft) = compose(&mail, &outgoing, false, &context).await?;
        let contents = contents(&outgoing, &draft.email, Some(draft.is_html));
        let mut notes = remarks(&outgoing, &draft);
        // The draft is saved by now, and an error would lead the caller to make a second one.
        let left = composer.leave(draft.id.clone(), input.show).await;
        let (row, home) = left.unwrap_or_else(|error| {
            notes.push(format!("It may not have been shown. {}", cause(&error)));
            Default::default()
        });
        let place = row.number().zip(directory.referred_to(&home));
        let locator = place.map(|(row, mailbox)| Locator::new(row as i64, mailbox));
        let id = locator.map(|it| it.to_string());
        let inverse = drafts::inverse(
            locator.unwrap_or(unplaced(&draft)),
            &draft.email,
            input.show,
        );
        notes.extend(id.is_none().then(|| "Its `id` is not known.".to_owned()));
        let mailbox = place.map(|(_, mailbox)| mailbox.full_path.clone());
        let output = Output::new(Drafted {
            contents,
            id,
            mailbox,
        });
        Ok(output.with_inverse(inverse).with_notes(notes).with_notes([
            "Saved as a draft, and not sent. Its id soon changes. The user can send it from Mail, \
             or mail.send makes and sends a new one.",
        ]))
    }))
}

async fn paste_reply(
    mail: Arc<Mail>,
    input: Basics,
    context: Context,
) -> Result<Planned<Contents>> {
    let outgoing = Outgoing::new(&mail, &input.into(), &context).await?;
    if outgoing.kind().is_none() || outgoing.body.text.is_empty() {
        return Err(Error::bad_input(
            "Give `reply` or `reply_all`, and a `text`. For anything else, use mail.draft.",
        ));
    }
    let mut plan = outgoing.plan(Effect::Script);
    plan.extend_summary(", by pasting into Mail");
    plan.add_app(paste::system_events()).acts_as("mail.draft");
    note_places(&mail, &outgoing, &context).await?;
    Ok(plan.commit(async move {
        if let Some((locator, email)) = earlier_draft(&mail, &outgoing, &context).await? {
            return Ok(Output::new(contents(&outgoing, &email, None))
                .with_notes([SAVED_BEFORE])
                .with_inverse(drafts::inverse(locator, &email, true)));
        }
        let opening = Composer::open(&mail, &outgoing, true, &context);
        let mut composer = opening.await.map_err(unsent)?;
        match composer.fill_by_pasting(&mail).await {
            Ok(draft) => Ok(
                Output::new(contents(&outgoing, &draft.email, Some(draft.is_html)))
                    .with_notes([
                        "The reply is open in Mail and saved as a draft. It was not sent.",
                    ])
                    .with_inverse(drafts::inverse(unplaced(&draft), &draft.email, true)),
            ),
            Err(error) => Err(abandon(&mut composer, error).await),
        }
    }))
}

async fn send(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Sent>> {
    let outgoing = Outgoing::new(&mail, &input, &context).await?;
    // Mail's "always Cc myself" must not pass for a recipient.
    let mut everyone = outgoing.recipients.iter().flatten();
    if outgoing.recipients[0].is_empty() && everyone.all(|address| outgoing.sender.is(address)) {
        return Err(Error::bad_input("Give a recipient in `to`."));
    }
    if outgoing.kind().is_some_and(Kind::is_reply) && outgoing.adds_nothing() {
        return Err(Error::bad_input("Give the reply a `text`."));
    }
    note_places(&mail, &outgoing, &context).await?;
    Ok(outgoing.plan(Effect::Send).commit(async move {
        let (mut composer, draft) = compose(&mail, &outgoing, true, &context).await?;
        let unknown = |cause: &str| {
            let advice = "It may have been sent. Look in the sent mailbox and the Outbox, and do \
                          not send it again before that.";
            Error::outcome_unknown(format!("{cause} {advice}"))
        };
        match composer.send().await {
            Ok(Value::Bool(true)) => (),
            Ok(Value::Bool(false)) => {
                let declined = Error::failed("Mail declined to send it.");
                return Err(abandon(&mut composer, declined).await);
            }
            Ok(_) => return Err(unknown("Mail did not say whether it sent it.")),
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(unfinished(&error)),
            Err(error) => return Err(unknown(&error.message)),
        }
        let (sent, contents) = (true, contents(&outgoing, &draft.email, Some(draft.is_html)));
        Ok(Output::new(Sent { sent, contents })
            .with_notes(remarks(&outgoing, &draft))
            .with_notes(["If the Mac is offline, it waits in the Outbox."])
            .with_inverse(Inverse::Irreversible))
    }))
}

/// Tells the journal of the sender's mailboxes that get the message, and of the original's.
async fn note_places(mail: &Mail, outgoing: &Outgoing, context: &Context) -> Result<()> {
    let directory = mail.directory(context).await?;
    for account in &directory.accounts {
        if account.addresses.iter().any(|it| outgoing.sender.is(it)) {
            (directory.of_account(&account.id))
                .filter(|it| it.is_outgoing())
                .for_each(|it| directory.note_place(it, context));
            context.note_place(&[&account.name]);
        }
    }
    match &outgoing.original {
        Some((_, fetched)) => mail.note_places(&directory, fetched.locator, context).await,
        None => Ok(()),
    }
}

/// Returns the draft that this same call has saved already, if its outcome was unknown.
async fn earlier_draft(
    mail: &Mail,
    outgoing: &Outgoing,
    context: &Context,
) -> Result<Option<(Locator, Email)>> {
    match context.doubtful_attempt() {
        Some(started) => drafts::saved_since(mail, outgoing, started, context).await,
        None => Ok(None),
    }
}

/// Returns an id without a mailbox, which is enough for an undo to find the draft.
fn unplaced(draft: &Draft) -> Locator {
    let row = draft.id.number().unwrap_or_default() as i64;
    Locator { row, mailbox: 0 }
}

/// Composes the message, and returns only once its saved draft holds all that was planned.
async fn compose<'a>(
    mail: &Mail,
    outgoing: &'a Outgoing,
    is_to_be_sent: bool,
    context: &Context,
) -> Result<(Composer<'a>, Draft)> {
    let copies = copies_to_forward(mail, outgoing, context).await;
    let carried = copies.map_err(unsent)?;
    let opening = Composer::open(mail, outgoing, false, context);
    let mut composer = opening.await.map_err(unsent)?;
    match composer.fill(&carried, is_to_be_sent).await {
        Ok(draft) => Ok((composer, draft)),
        Err(error) => Err(abandon(&mut composer, error).await),
    }
}

async fn abandon(composer: &mut Composer<'_>, error: Error) -> Error {
    if !error.concerns_app() {
        // The first failure is the one to report.
        let _ = composer.close().await;
    }
    unfinished(&error)
}

/// Rewords an error from before anything was saved, to say that nothing was sent.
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

/// The error's message without the general advice on an unknown outcome, as more is known here.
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
    let passed_on = outgoing.passed_on().filter(|_| !outgoing.adds_nothing());
    let Some(fetched) = passed_on.filter(|it| !it.email.attachments.is_empty()) else {
        return Ok(Vec::new());
    };
    // Mail may read them after this call has ended.
    let folder = mail.mac.files.result_folder();
    let folder = folder.map_err(attachments::cannot_save)?;
    let mut copies = Vec::new();
    for at in 0..fetched.email.attachments.len() {
        copies.push(attachments::save(mail, fetched, at, folder.path(), context).await?);
    }
    let _ = folder.keep();
    Ok(copies)
}

/// `is_html` is None if it is not known how the text went in.
fn contents(outgoing: &Outgoing, email: &Email, is_html: Option<bool>) -> Contents {
    let [to, cc, bcc] = outgoing.recipients.clone();
    let attachments = email.attachments.iter();
    let format = is_html.map(|is_html| if is_html { "html" } else { "text" });
    Contents {
        from: outgoing.sender.address.clone(),
        heading: Heading {
            to,
            cc,
            bcc,
            subject: email.subject.clone(),
        },
        attachments: attachments.map(|file| file.name.clone()).collect(),
        threaded: email.in_reply_to.is_some(),
        format: format.filter(|_| !outgoing.body.text.is_empty()),
    }
}

fn remarks(outgoing: &Outgoing, draft: &Draft) -> Vec<String> {
    let lost_format = (outgoing.body.is_formatted && !draft.is_html).then_some(
        "Mail took no HTML here, so the text went in without its formatting. For a reply, \
         mail.paste_reply can format it.",
    );
    let wrapped = (draft.is_wrapped)
        .then_some("Other mail apps may show the text as a quotation, as with all scripted mail.");
    Vec::from_iter(lost_format.into_iter().chain(wrapped).map(str::to_owned))
}
