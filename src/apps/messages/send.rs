//! `messages.send`: who gets what. [`super::delivery`] does the sending.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::address::{Address, Service};
use super::delivery;
use super::delivery::{Addressee, Part};
use super::directory::Chat;
use super::{CHATS, Messages, READING_RULE, reading};
use crate::action::{Context, Planned};
use crate::apps::contacts::{Lookup, Recipient};
use crate::apps::kit::database::Unreadable;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Plan;
use crate::policy::{Caution, Effect};
use crate::task::blocking;
use crate::text::handle::Kind;
use crate::text::{given, is_invisible, quoted};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// A number, address or contact's name.
    to: String,
    /// Or a group's name or chat id.
    chat: String,
    text: String,
    /// Paths.
    attachments: Vec<String>,
    service: Option<Service>,
    /// Which of a contact's numbers: mobile, work.
    label: String,
}

enum Audience {
    Person(Recipient),
    Chat(Chat),
}

pub async fn plan(messages: Arc<Messages>, input: Input, context: Context) -> Result<Planned> {
    let text = given(&input.text).map(str::to_owned);
    if text.is_none() && input.attachments.is_empty() {
        return Err(Error::bad_input("Give `text`, `attachments` or both."));
    }
    let files = sendable(&messages, input.attachments.clone()).await?;
    let mut plan = Planned::legacy_draft(Effect::Send, "Send a message");
    let is_chat_id = |to: &str| to.contains(";-;") || to.contains(";+;");
    // A name in `to` is never a group's: a stranger could start a group called "Mom".
    let audience = match (given(input.to.trim()), given(input.chat.trim())) {
        (Some(to), None) if !is_chat_id(to) => {
            let mut lookup = Lookup::new(&messages.mac, &context);
            let person = person(&mut lookup, to, given(&input.label))
                .await
                .map_err(|error| match error.kind {
                    ErrorKind::NotFound => {
                        Error::not_found(format!("{error} For a group, use `chat`."))
                    }
                    _ => error,
                })?;
            if messages.mac.hidden.covers_handle(&person.handle) {
                return Err(Error::refused(format!(
                    "SHORTCUTS_MCP_HIDE covers the chat with {}.",
                    quoted(to)
                )));
            }
            plan.apps.extend(lookup.app_read());
            plan.recipients = vec![person.handle.clone()];
            plan.targets
                .extend(person.name.clone().map(|name| ("Contact", name)));
            plan.targets
                .extend(person.label.clone().map(|label| ("Label", label)));
            Audience::Person(person)
        }
        (Some(chat), None) | (None, Some(chat)) => {
            if input.service.is_some() || given(&input.label).is_some() {
                return Err(Error::bad_input(
                    "A chat has its own service and members. Leave out `service` and `label`, or use `to`.",
                ));
            }
            let chat = existing_chat(&messages, chat, &context).await?;
            plan.reads_content = true;
            plan.recipients = chat.members.clone();
            if !chat.is_group() && !chat.members.contains(&chat.identifier) {
                plan.recipients.push(chat.identifier.clone());
            }
            plan.targets.extend(
                (!chat.name.is_empty()).then(|| ("Group", chat.name.replace(is_invisible, ""))),
            );
            Audience::Chat(chat)
        }
        _ => {
            return Err(Error::bad_input(
                "Give either `to`, for a person, or `chat`, for a group.",
            ));
        }
    };
    plan.targets.extend(
        input
            .service
            .map(|service| ("By", service.term().to_owned())),
    );
    plan.targets.extend(
        files
            .iter()
            .map(|file| ("File", file.display().to_string())),
    );
    plan.excerpt = text.as_deref().map(|text| Plan::excerpt_of("Text", text));
    let parts: Vec<_> = text
        .map(Part::Text)
        .into_iter()
        .chain(files.into_iter().map(Part::File))
        .collect();
    Ok(plan.committing(async move {
        let address = audience.address(&messages, input.service, &context).await?;
        delivery::deliver(&messages, address, &parts, audience.shown(), &context).await
    }))
}

/// Most cards have an address as well as a number, so without a `label` the one mobile number is meant.
async fn person(lookup: &mut Lookup, to: &str, label: Option<&str>) -> Result<Recipient> {
    const KINDS: [Kind; 2] = [Kind::Phone, Kind::Email];
    match lookup.recipient(to, &KINDS, label.or(Some("mobile"))).await {
        Err(error) if label.is_none() && error.kind == ErrorKind::BadInput => {
            lookup.recipient(to, &KINDS, None).await
        }
        found => found,
    }
}

/// The dialog, the preview and `to:` rules all need its members, so this counts as reading.
async fn existing_chat(messages: &Messages, given: &str, context: &Context) -> Result<Chat> {
    context
        .admit(
            CHATS,
            &reading("Look up a chat and its members, to send to it"),
        )
        .await?;
    let chat = messages.directory().await?.exactly(given)?.clone();
    if chat.members.is_empty() {
        return Err(Error::failed(
            "Messages lists nobody in that chat, so there is no telling who would get this.",
        ));
    }
    Ok(chat)
}

async fn sendable(messages: &Messages, given: Vec<String>) -> Result<Vec<PathBuf>> {
    let files = messages.mac.files.all_existing(given).await?;
    if files.is_empty() {
        return Ok(files);
    }
    let folder = messages.store.folder.clone();
    blocking(move || {
        if let Some(other) = files.iter().find(|path| !path.is_file()) {
            return Err(Error::bad_input(format!(
                "{} is a folder. Send its files, or a zip of it.",
                other.display()
            )));
        }
        match std::fs::read_dir(&folder).map_err(|cause| Unreadable::from_io(&folder, &cause)) {
            Ok(_) => Ok(files),
            Err(unreadable) => {
                let Error { kind, message } = unreadable.into();
                Err(Error::new(
                    kind,
                    format!(
                        "Nothing was sent: Messages takes files only from its own folder. {message}"
                    ),
                ))
            }
        }
    })
    .await?
}

impl Audience {
    async fn address(
        &self,
        messages: &Messages,
        service: Option<Service>,
        context: &Context,
    ) -> Result<Address> {
        match self {
            Self::Chat(agreed) => {
                // The dialog may have been open for minutes.
                let directory = messages.directory().await?;
                match directory.with_id(&agreed.id) {
                    Some(chat) if chat.members == agreed.members => Ok(Address::of_chat(chat)),
                    _ => Err(Error::failed(
                        "The chat's members have just changed, so nothing was sent.",
                    )),
                }
            }
            Self::Person(Recipient { handle, .. }) => {
                // Their chat knows whether they take iMessage. Without it, iMessage is tried.
                let may_look = service.is_none() && context.allows_unasked(CHATS, &reading(""));
                let directory = if may_look {
                    messages.directory().await.ok()
                } else {
                    None
                };
                let is_theirs = |chat: &&Chat| {
                    !chat.is_group()
                        && chat.identifier.eq_ignore_ascii_case(handle)
                        && matches!(&chat.members[..], [only] if only.eq_ignore_ascii_case(handle))
                };
                let theirs = directory.iter().flat_map(|all| &all.chats).find(is_theirs);
                Ok(theirs.map_or_else(
                    || Address {
                        chat: None,
                        handle: Some(handle.clone()),
                        service: service.unwrap_or(Service::Imessage),
                    },
                    Address::of_chat,
                ))
            }
        }
    }

    fn shown(self) -> Addressee {
        let (chat, to, name) = match self {
            Self::Person(person) => (None, vec![person.handle], person.name),
            Self::Chat(chat) => (Some(chat.id), chat.members, None),
        };
        Addressee {
            chat,
            to,
            name: name.unwrap_or_default(),
        }
    }
}
