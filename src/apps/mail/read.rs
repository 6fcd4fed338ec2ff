//! `mail.read`: one message or its thread.

use std::num::NonZero;
use std::sync::Arc;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::email::Person;
use super::fetch::Fetched;
use super::filter::Summary;
use super::history::{self, Split};
use super::{APP, Mail};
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
    /// Why some of the text is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<String>,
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

impl Message {
    /// Says why the text is not whole, if it is not.
    fn gap(&self) -> Option<String> {
        let why = match self {
            Self { error: Some(_), .. } => "could not be read",
            _ if self.text_not_downloaded => "has not been downloaded by Mail",
            _ if self.too_big_to_read_whole => "is too big to read whole",
            _ => return None,
        };
        Some(format!("The text of {} {why}.", self.id))
    }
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
            let partial = None;
            return Ok(Output::new(dated(Messages {
                partial,
                message,
                thread,
            })));
        }
        let fetched = mail.fetch_by_id(&input.id, &context).await?;
        let keeps_history = input.quoted || input.source;
        let mut message = read(&mail, &fetched, keeps_history, &context).await?;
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
        let (partial, message, thread) = (message.gap(), Some(message), None);
        Ok(Output::new(dated(Messages {
            partial,
            message,
            thread,
        }))
        .with_notes(note))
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
            let listing = page.list_sorted(&only, |_| (0, 0), |it| describe(it, None));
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
            Ok(fetched) => read(mail, &fetched, input.quoted, context).await?,
            Err(error) => unreadable(member, error),
        });
    }
    let gaps = Vec::from_iter(messages.iter().filter_map(Message::gap));
    let mut messages = messages.into_iter();
    let next = |_| messages.next().unwrap_or_default();
    let listing = page
        .beside(&gaps)
        .list_sorted(&members, Summary::sort_key, next);
    Ok(listing.with_total(total).partial(gaps))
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

async fn read(
    mail: &Mail,
    fetched: &Fetched,
    keeps_history: bool,
    context: &Context,
) -> Result<Message> {
    let split = history::split(&fetched.email).filter(|it| !keeps_history && !it.points_below());
    let (split, parent) = match (split, fetched.email.in_reply_to.clone()) {
        (Some(split), Some(parent)) => (split, parent),
        (split, _) => return Ok(describe(fetched, split)),
    };
    let (directory, row) = (mail.directory(context).await?, fetched.locator.row);
    let answered = mail.read_index(&directory, context, move |it| it.answered(row, &parent));
    let answered = answered.await?.ok().flatten().filter(|it| !it.lacks_text);
    let has_answers = answered.is_some_and(|earlier| !split.only_repeats(&earlier));
    Ok(describe(fetched, (!has_answers).then_some(split)))
}

fn describe(fetched: &Fetched, split: Option<Split>) -> Message {
    let email = &fetched.email;
    let people = |people: &[Person]| people.iter().map(Person::to_string).collect::<Vec<_>>();
    let (text, folded) = match split {
        Some(split) => (split.own, split.lines_left_out),
        None => (email.body.clone(), 0),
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
