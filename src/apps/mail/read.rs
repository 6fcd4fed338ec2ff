//! `mail.read`: one message or its thread.

use std::num::NonZero;
use std::sync::Arc;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::email::Person;
use super::fetch::Fetched;
use super::filter::Summary;
use super::{APP, Mail, history};
use crate::action::{Action, Context, LISTING_KEYWORD, Output, Planned};
use crate::apps::kit::{Dated, Listed, Listing, Page, dated, per_item};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::dates;

const THREAD_PAGE: usize = 25;

pub fn action(mail: &Arc<Mail>) -> Action {
    let description = "Read an email as Markdown, with its attachments' names. It stays unread.";
    Action::new("mail.read", Effect::Read, description, mail, plan)
        .tool("mail_read")
        .keywords(
            "e-mail open body text says thread conversation summarise headers raw source selected \
             list attached",
        )
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// From mail.search, or `selected`.
    id: String,
    /// The whole conversation, oldest first.
    #[serde(default)]
    thread: bool,
    /// Keep quoted history.
    #[serde(default)]
    quoted: bool,
    /// The raw source as `text`.
    #[serde(default)]
    source: bool,
    cursor: Option<String>,
}

/// One message, or a thread's.
#[derive(Serialize, JsonSchema)]
#[schemars(transform = unmark_listing)]
struct Messages {
    #[serde(flatten)]
    message: Option<Message>,
    #[serde(flatten)]
    thread: Option<Listing<Message>>,
}

/// A workflow gets this result as an object and not as a list, since it is usually one message.
fn unmark_listing(schema: &mut Schema) {
    if let Some(Value::Object(list)) = schema.pointer_mut("/properties/messages") {
        list.shift_remove(LISTING_KEYWORD);
    }
}

#[serde_with::apply(
    bool => #[serde(skip_serializing_if = "std::ops::Not::not")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
    Option => #[serde(skip_serializing_if = "Option::is_none")],
)]
#[derive(Default, Serialize, JsonSchema)]
struct Message {
    id: String,
    mailbox: String,
    date: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    from: String,
    reply_to: Vec<String>,
    #[serde(flatten)]
    heading: Heading,
    attachments: Vec<Attached>,
    quoted_lines_left_out: Option<NonZero<usize>>,
    hidden_text_left_out: bool,
    too_big_to_read_whole: bool,
    text_not_downloaded: bool,
    /// Why one of a thread has no `text`.
    error: Option<String>,
    text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Attached {
    name: String,
    r#type: String,
    bytes: usize,
}

#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Default, Serialize, JsonSchema)]
pub struct Heading {
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subject: String,
}

impl Listed for Message {
    const KEY: &'static str = "messages";
    const MAY_BE_INCOMPLETE: bool = true;
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Dated<Messages>>> {
    if input.source && input.thread {
        return Err(Error::bad_input(
            "`source` is for one message. Leave out `thread`.",
        ));
    }
    let limit = context.max_items(THREAD_PAGE);
    let page = Page::new(input.cursor.as_deref(), limit, context.budget())?;
    Ok(APP.read_plan("Read a message in Mail").commit(async move {
        if input.thread {
            let (message, thread) = (None, Some(thread(&mail, &input, &page, &context).await?));
            return Ok(Output::new(dated(Messages { message, thread })));
        }
        let fetched = mail.fetch_by_id(&input.id, &context).await?;
        let mut message = describe(&fetched, input.quoted || input.source);
        let note = if input.source {
            message.text = Some(String::from_utf8_lossy(&fetched.stored.source).into_owned());
            (message.hidden_text_left_out, message.too_big_to_read_whole) = (false, false);
            fetched.stored.attachments.is_some().then_some(
                "Mail keeps the attachments' bytes apart from this source. mail.save_attachments \
                 gives them.",
            )
        } else {
            (!message.attachments.is_empty()).then_some("mail.read_attachment reads an attachment.")
        };
        let (message, thread) = (Some(message), None);
        Ok(Output::new(dated(Messages { message, thread })).with_notes(note))
    }))
}

async fn thread(
    mail: &Mail,
    input: &Input,
    page: &Page,
    context: &Context,
) -> Result<Listing<Message>> {
    let (locator, after) = (mail.locate_one(&input.id, context).await?, page.after()?);
    let directory = mail.directory(context).await?;
    let members = mail.read_index(&directory, context, move |index| {
        let asked = index.summary(locator.row, &[locator.mailbox])?;
        index.thread(asked.ok_or_else(|| locator.gone())?)
    });
    let mut members = match members.await? {
        Ok(members) => members,
        Err(why) => {
            let only = [mail.fetch(locator, context).await?];
            let listing = page.list_sorted(&only, |_| (0, 0), |it| describe(it, true));
            return Ok(listing.partial([format!(
                "This is the one message, with the history that it quotes, as only Mail's index \
                 knows the thread. {why}"
            )]));
        }
    };
    let total = members.len();
    members.retain(|member| Some(member.sort_key()) > after);
    let mut messages = Vec::new();
    for member in members.iter().take(page.limit()) {
        let fetched = per_item(mail.fetch(member.locator(), context).await)?;
        messages.push(match fetched {
            Ok(fetched) => describe(&fetched, input.quoted),
            Err(error) => unreadable(member, error),
        });
    }
    let mut messages = messages.into_iter();
    let next = |_| messages.next().unwrap_or_default();
    let listing = page.list_sorted(&members, Summary::sort_key, next);
    Ok(listing.with_total(total))
}

fn unreadable(member: &Summary, error: Error) -> Message {
    Message {
        id: member.locator().to_string(),
        mailbox: member.mailbox.full_path.clone(),
        date: Some(dates::shown(member.date)),
        from: member.from.clone(),
        heading: Heading {
            to: member.to.clone(),
            subject: member.subject.clone(),
            ..Heading::default()
        },
        error: Some(error.message),
        ..Message::default()
    }
}

fn describe(fetched: &Fetched, keeps_history: bool) -> Message {
    let email = &fetched.email;
    let people = |people: &[Person]| people.iter().map(Person::to_string).collect::<Vec<_>>();
    // What a forward quotes is the point of it.
    let is_forward = ["fwd:", "fw:"]
        .iter()
        .any(|prefix| email.subject.to_lowercase().starts_with(prefix));
    let (text, folded) = if keeps_history || is_forward {
        (email.body.clone(), 0)
    } else {
        history::fold(&email.body)
    };
    let attachments = email.attachments.iter().map(|file| Attached {
        name: file.name.clone(),
        r#type: file.mime_type.clone(),
        bytes: file.size,
    });
    Message {
        id: fetched.locator.to_string(),
        mailbox: fetched.mailbox.full_path.clone(),
        date: email.date.map(dates::shown),
        from: Person::joined(&email.from),
        reply_to: people(&email.reply_to),
        heading: Heading {
            to: people(&email.to),
            cc: people(&email.cc),
            bcc: people(&email.bcc),
            subject: email.subject.clone(),
        },
        attachments: attachments.collect(),
        quoted_lines_left_out: NonZero::new(folded),
        hidden_text_left_out: email.had_hidden_text,
        too_big_to_read_whole: email.is_cut,
        text_not_downloaded: email.lacks_text,
        error: None,
        text: Some(text),
    }
}
