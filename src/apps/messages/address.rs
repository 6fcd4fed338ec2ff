//! Where a message goes, and how Messages' scripting reaches that.

use schemars::JsonSchema;
use serde::Deserialize;

use super::conversation::Chat;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::handle::same as same_handle;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    Imessage,
    Sms,
}

#[derive(Clone)]
pub struct Address {
    /// The ids of an existing conversation. The first is tried first, and Messages may record the
    /// message under any.
    pub chats: Vec<String>,
    /// The other person's number or address, or None for a group.
    pub handle: Option<String>,
    pub service: Service,
}

impl Service {
    pub fn term(self) -> &'static str {
        match self {
            Self::Imessage => "iMessage",
            Self::Sms => "SMS",
        }
    }
}

impl Address {
    pub fn of_chat(chat: &Chat) -> Self {
        // The id does not say which service it is: since macOS 26 it starts with `any`.
        let service = match chat.service.as_str() {
            "SMS" | "RCS" => Service::Sms,
            _ => Service::Imessage,
        };
        Self {
            chats: chat.ids().cloned().collect(),
            handle: match &chat.members[..] {
                [only] if !chat.is_group() => Some(only.clone()),
                _ => None,
            },
            service,
        }
    }
}

/// The object that stands for someone on a service, even if the user has never written to them.
pub async fn participant(session: &mut Session, handle: &str, service: Service) -> Result<Path> {
    let known = account(session, service).await?.to("participants");
    for person in [
        known.named(handle),
        known.whose_equals("handle", handle).at(0),
    ] {
        // A name is whatever its owner chose, so the handle behind it is checked.
        let found = session.each(&[Op::get(person.to("handle"))]).await?;
        if matches!(&found[..], [Ok(Value::Text(own))] if same_handle(own, handle)) {
            return Ok(person);
        }
    }
    Err(Error::not_found(format!(
        "Messages cannot address {handle} by {}. The user can start that chat in Messages, and \
         then try again.",
        service.term()
    )))
}

/// Finds the service's enabled account. Accounts are read one by one, so that an account that
/// cannot give its type does not hide the rest.
async fn account(session: &mut Session, service: Service) -> Result<Path> {
    let accounts = Path::app().to("accounts");
    for id in session.get(accounts.to("id")).await?.items() {
        let account = accounts.id(id.clone());
        let reads = ["service type", "enabled"].map(|term| Op::get(account.to(term)));
        if matches!(&session.each(&reads).await?[..], [Ok(Value::Text(kind)), Ok(Value::Bool(true))] if kind == service.term())
        {
            return Ok(account);
        }
    }
    let advice = match service {
        Service::Imessage => "The user can sign in under Messages > Settings > iMessage.",
        Service::Sms => {
            "The user can turn on Text Message Forwarding for this Mac on their iPhone."
        }
    };
    let kind = service.term();
    let message = format!("Messages has no {kind} account that is on. {advice}");
    Err(Error::unavailable(message))
}
