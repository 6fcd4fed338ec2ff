//! `mail.read`: one message or its thread.

use std::num::NonZero;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fetch::Fetched;
use super::filter::Summary;
use super::letter::Person;
use super::{Mail, history, reading};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::apps::kit::legacy::batch::halts;
use crate::error::{Error, Result};
use crate::text::dates;

const THREAD_PAGE: usize = 25;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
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
#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Reading {
    now: String,
    #[serde(flatten)]
    message: Option<Message>,
    /// Only if the whole thread is known.
    total: Option<usize>,
    /// With `thread`, in place of the one message.
    messages: Option<Vec<Message>>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, Serialize, JsonSchema)]
struct Message {
    id: String,
    mailbox: String,
    date: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    from: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reply_to: Vec<String>,
    #[serde(flatten)]
    heading: Heading,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<Attached>,
    quoted_lines_left_out: Option<NonZero<usize>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden_text_left_out: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    too_big_to_read_whole: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    text_not_downloaded: bool,
    /// Why one of a thread has no `text`.
    error: Option<String>,
    text: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Attached {
    name: String,
    r#type: String,
    bytes: usize,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Heading {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cc: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bcc: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subject: String,
}

pub async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned> {
    if input.source && input.thread {
        return Err(Error::bad_input(
            "`source` is for one message. Leave out `thread`.",
        ));
    }
    let page = Page::new(
        input.cursor.as_deref(),
        context.max_items(THREAD_PAGE),
        &context,
    )?;
    Ok(reading("Read a message in Mail", async move {
        let locator = mail.locate_one(&input.id, &context).await?;
        let mut notes = Vec::new();
        if input.thread {
            let directory = mail.directory(&context).await?;
            let members = mail.indexed(&directory, move |index| {
                match index.summary(locator.row, &[locator.mailbox])? {
                    Some(asked) => index.thread(asked),
                    None => Err(locator.gone().into()),
                }
            });
            match members.await? {
                Ok(members) => return thread(&mail, &members, &page, input.quoted, &context).await,
                Err(why) => notes.push(format!("This is the one message, with the history that it quotes, as only Mail's index knows the thread. {why}")),
            }
        }
        let fetched = mail.fetch(locator, &context).await?;
        let mut message = describe(&fetched, input.quoted || input.thread || input.source);
        if input.source {
            if fetched.stored.attachments.is_some() {
                notes.push("Mail keeps the attachments' bytes apart from this source. mail.save_attachments gives them.".to_owned());
            }
            message.text = Some(String::from_utf8_lossy(&fetched.stored.source).into_owned());
            (message.hidden_text_left_out, message.too_big_to_read_whole) = (false, false);
        } else if !message.attachments.is_empty() {
            notes.push("mail.read_attachment reads an attachment.".to_owned());
        }
        let mut result = Reading::new();
        match input.thread {
            true => result.messages = Some(vec![message]),
            false => result.message = Some(message),
        }
        Ok(Output::of(&result).with_notes(notes))
    }))
}

impl Reading {
    fn new() -> Self {
        Self {
            now: dates::describe_now(&ZonedDateTime::now()),
            ..Self::default()
        }
    }
}

async fn thread(
    mail: &Mail,
    members: &[Summary],
    page: &Page,
    quoted: bool,
    context: &Context,
) -> Result<Output> {
    let (start, limit) = page.window();
    let mut messages = Vec::new();
    for member in members.iter().skip(start).take(limit) {
        let fetched = [mail.fetch(member.locator(), context).await];
        let is_grave = halts(&fetched).is_err();
        messages.push(match fetched {
            [Ok(fetched)] => describe(&fetched, quoted),
            [Err(error)] if is_grave => return Err(error),
            [Err(error)] => unreadable(member, error),
        });
    }
    let (messages, next_cursor) = page.take(0..members.len(), |position| {
        messages[position - start].clone()
    });
    Ok(Output::of(&Reading {
        total: Some(members.len()),
        messages: Some(messages),
        next_cursor,
        ..Reading::new()
    }))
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

fn describe(
    Fetched {
        locator,
        mailbox,
        letter,
        ..
    }: &Fetched,
    keeps_history: bool,
) -> Message {
    let people = |people: &[Person]| people.iter().map(Person::to_string).collect::<Vec<_>>();
    // What a forward quotes is the point of it.
    let is_forward = ["fwd:", "fw:"]
        .iter()
        .any(|prefix| letter.subject.to_lowercase().starts_with(prefix));
    let (text, folded) = if keeps_history || is_forward {
        (letter.body.clone(), 0)
    } else {
        history::fold(&letter.body)
    };
    let attachments = letter.attachments.iter().map(|file| Attached {
        name: file.name.clone(),
        r#type: file.mime_type.clone(),
        bytes: file.size,
    });
    Message {
        id: locator.to_string(),
        mailbox: mailbox.full_path.clone(),
        date: letter.date.map(dates::shown),
        from: people(&letter.from).join(", "),
        reply_to: people(&letter.reply_to),
        heading: Heading {
            to: people(&letter.to),
            cc: people(&letter.cc),
            bcc: people(&letter.bcc),
            subject: letter.subject.clone(),
        },
        attachments: attachments.collect(),
        quoted_lines_left_out: NonZero::new(folded),
        hidden_text_left_out: letter.had_hidden_text,
        too_big_to_read_whole: letter.is_cut,
        text_not_downloaded: letter.lacks_text,
        error: None,
        text: Some(text),
    }
}
