//! `messages.send`: who gets what. [`super::delivery`] does the sending.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::address::{Address, Service};
use super::conversation::{Chat, names_ever_given};
use super::database::FOLDER;
use super::delivery::{self, Addressee, Delivery};
use super::directory::Directory;
use super::names::is_chat_id;
use super::receipt::Part;
use super::{APP, Messages, SEND};
use crate::action::{Action, Context, Planned};
use crate::apps::contacts::{Lookup, Recipient};
use crate::apps::kit::database::Unreadable;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::{Content, Effect, Plan};
use crate::task::blocking;
use crate::text::handle::Kind;
use crate::text::{given, is_invisible, quoted};

pub fn action(messages: &Arc<Messages>) -> Action {
    let description = "Send a text or files by iMessage or SMS.";
    Action::new(SEND, Effect::Send, description, messages, plan)
        .tool("messages_send")
        .keywords(
            "tell let know write reply answer respond ping someone person friend mom mum dad \
             wife husband group chat running late share photo picture",
        )
}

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

async fn plan(
    messages: Arc<Messages>,
    input: Input,
    context: Context,
) -> Result<Planned<Delivery>> {
    let text = given(&input.text).map(str::to_owned);
    if text.is_none() && input.attachments.is_empty() {
        return Err(Error::bad_input("Give `text`, `attachments` or both."));
    }
    let files = sendable(&messages, input.attachments.clone()).await?;
    let mut plan = Plan::new(Effect::Send, "Send a message");
    // A name in `to` is never a group's: a stranger could start a group called "Mom".
    let addressee = match (given(input.to.trim()), given(input.chat.trim())) {
        (Some(to), None) if !is_chat_id(to) => {
            let mut lookup = Lookup::new(&messages.mac, &context);
            let person = person(&mut lookup, to, given(&input.label)).await?;
            if messages.mac.hidden.covers_handle(&person.handle) {
                return Err(Error::refused(format!(
                    "SHORTCUTS_MCP_HIDE covers the chat with {}.",
                    quoted(to)
                )));
            }
            match lookup.app_read() {
                Some(contacts) => plan.add_app(contacts),
                None => plan.returns(Content::Own),
            };
            context.note_place(&[&person.handle]);
            plan.add_recipients([person.handle.clone()]);
            plan.add_targets("Contact", &person.name)
                .add_targets("Label", &person.label);
            Addressee {
                chat: None,
                to: vec![person.handle],
                name: person.name.unwrap_or_default(),
            }
        }
        (Some(chat), None) | (None, Some(chat)) => {
            if input.service.is_some() || given(&input.label).is_some() {
                return Err(Error::bad_input(
                    "A chat has its own service and members. Leave out `service` and `label`, \
                     or use `to`.",
                ));
            }
            let chat = existing_chat(&messages, chat, &context).await?;
            plan.add_recipients(chat.members.clone());
            plan.add_recipients((!chat.is_group()).then(|| chat.identifier.clone()));
            plan.add_targets("Group", given(&chat.name.replace(is_invisible, "")));
            Addressee {
                chat: Some(chat.id),
                to: chat.members,
                name: String::new(),
            }
        }
        _ => {
            return Err(Error::bad_input(
                "Give either `to`, for a person, or `chat`, for a group.",
            ));
        }
    };
    plan.add_targets("By", input.service.map(Service::term));
    plan.add_targets("File", files.iter().map(|it| it.display().to_string()));
    if let Some(text) = &text {
        plan.show_excerpt("Text", text);
    }
    let mut parts = Vec::from_iter(text.map(Part::Text));
    parts.extend(files.into_iter().map(Part::File));
    Ok(plan.commit(async move {
        let address = match &addressee.chat {
            Some(id) => chat_address(&messages, id, &addressee.to).await?,
            None => person_address(&messages, &addressee.to[0], input.service, &context).await,
        };
        delivery::deliver(&messages, address, &parts, addressee, &context).await
    }))
}

/// Finds the recipient. Most cards have an address as well as a number, so without a `label` the
/// card's only mobile number is preferred.
async fn person(lookup: &mut Lookup, to: &str, label: Option<&str>) -> Result<Recipient> {
    const KINDS: [Kind; 2] = [Kind::Phone, Kind::Email];
    match lookup.recipient(to, &KINDS, label.or(Some("mobile"))).await {
        Err(error) if label.is_none() && error.kind == ErrorKind::BadInput => {
            lookup.recipient(to, &KINDS, None).await
        }
        Err(error) if error.kind == ErrorKind::NotFound => Err(Error::not_found(format!(
            "{error} For a group, use `chat`."
        ))),
        found => found,
    }
}

/// Finds a chat. This counts as reading, as the dialog, the preview and `to:` rules all need the
/// chat's members.
async fn existing_chat(messages: &Messages, given: &str, context: &Context) -> Result<Chat> {
    APP.authorize_lookup(context).await?;
    let chat = Directory::read(messages).await?.exactly(given)?.clone();
    if chat.members.is_empty() {
        return Err(Error::failed(
            "Messages lists nobody in that chat, so there is no telling who would get this.",
        ));
    }
    // These are all the names by which a chat can be hidden, and a group's former ones count too.
    let mut names = Vec::new();
    if chat.is_group() {
        names = messages.read(names_ever_given).await?;
        names.retain(|(row, _)| chat.rows().any(|own| own == *row));
    }
    let own = chat
        .parts()
        .flat_map(|it| [&it.name, &it.id, &it.identifier]);
    for name in own.chain(names.iter().map(|(_, name)| name)) {
        if !name.is_empty() {
            context.note_place(&[name]);
        }
    }
    Ok(chat)
}

async fn sendable(messages: &Messages, given: Vec<String>) -> Result<Vec<PathBuf>> {
    let files = messages.mac.files.all_existing(given).await?;
    if files.is_empty() {
        return Ok(files);
    }
    let folder = messages.mac.system.home().join(FOLDER);
    blocking(move || {
        if let Some(other) = files.iter().find(|path| !path.is_file()) {
            return Err(Error::bad_input(format!(
                "{} is a folder. Send its files, or a zip of it.",
                other.display()
            )));
        }
        if let Err(cause) = std::fs::read_dir(&folder) {
            let why = Error::from(Unreadable::from_io(&folder, &cause));
            let lead = "Nothing was sent: Messages takes files only from its own folder.";
            return Err(Error::new(why.kind, format!("{lead} {why}")));
        }
        Ok(files)
    })
    .await?
}

/// The dialog may have been open for minutes, so the members are compared with the `agreed` ones.
async fn chat_address(messages: &Messages, id: &str, agreed: &[String]) -> Result<Address> {
    match Directory::read(messages).await?.with_id(id) {
        Some(chat) if chat.members == agreed => Ok(Address::of_chat(chat)),
        _ => Err(Error::failed(
            "The chat's members have just changed, so nothing was sent.",
        )),
    }
}

/// Chooses how to reach a person. Their existing chat shows whether they take iMessage, and without
/// a chat or a `service`, iMessage is tried.
async fn person_address(
    messages: &Messages,
    handle: &str,
    service: Option<Service>,
    context: &Context,
) -> Address {
    let is_theirs = |chat: &&Chat| {
        !chat.is_group()
            && chat.identifier.eq_ignore_ascii_case(handle)
            && matches!(&chat.members[..], [only] if only.eq_ignore_ascii_case(handle))
    };
    if service.is_none()
        && APP.allows_lookup(context)
        && let Ok(directory) = Directory::read(messages).await
        && let Some(chat) = directory.chats.iter().find(is_theirs)
    {
        return Address::of_chat(chat);
    }
    Address {
        chats: Vec::new(),
        handle: Some(handle.to_owned()),
        service: service.unwrap_or(Service::Imessage),
    }
}
