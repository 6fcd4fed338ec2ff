//! Hands each part of a message to Messages, once, and stops at the first that goes wrong.

use std::fs;
use std::path::{Path as FilePath, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tempfile::TempDir;

use super::address::{Address, Service, participant};
use super::database::ATTACHMENTS;
use super::receipt::{Part, Receipt, Watch};
use super::{APP, Messages};
use crate::action::{Context, Failures, Inverse, Output};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::task::blocking;

const DO_NOT_REPEAT: &str = "Do not send it again until the user has looked in Messages.";

#[derive(Serialize, JsonSchema)]
pub struct Delivery {
    #[serde(flatten)]
    addressee: Addressee,
    parts: Vec<SentPart>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Addressee {
    pub chat: Option<String>,
    pub to: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct SentPart {
    /// An attachment's. The text has none.
    path: Option<String>,
    error: Option<String>,
    status: Status,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Sent,
    Sending,
    Unconfirmed,
    Unknown,
    Failed,
    NotTried,
}

/// Sends the parts in order. The call as a whole fails only if the first part does.
pub async fn deliver(
    messages: &Messages,
    address: Address,
    parts: &[Part],
    addressee: Addressee,
    context: &Context,
) -> Result<Output<Delivery>> {
    // The session is held to the end, so that no other send of ours can be taken for this one.
    let session = APP.session(&messages.mac, context).await?;
    let chat = address.chats.first().map(String::as_str);
    let mut sender = Sender {
        target: chat.map(|id| Path::app().to("chats").id(id)),
        messages,
        session,
        address,
        context,
    };
    let (mut sent, mut notes, mut has_failed) = (Vec::new(), Vec::new(), false);
    for part in parts {
        let outcome = match has_failed {
            true => None,
            false => Some(sender.send(part).await),
        };
        let (status, error) = match outcome {
            None => (Status::NotTried, None),
            Some(Err(error)) if sent.is_empty() => return Err(error),
            Some(Err(error)) => {
                has_failed = true;
                notes.push("One part went wrong. Do not send the ones before it again.".to_owned());
                match error.kind {
                    ErrorKind::OutcomeUnknown => (Status::Unknown, Some(error.message)),
                    _ => (Status::Failed, Some(error.message)),
                }
            }
            Some(Ok((status, note))) => {
                notes.extend(note.filter(|note| !notes.contains(note)));
                (status, None)
            }
        };
        let path = match part {
            Part::Text(_) => None,
            Part::File(path) => Some(path.display().to_string()),
        };
        sent.push(SentPart {
            path,
            error,
            status,
        });
    }
    let failed = sent.iter().filter(|part| part.error.is_some());
    let failures = has_failed.then(|| Failures {
        total: parts.len(),
        items: failed.map(|part| json!(part)).collect(),
        errors: Vec::new(),
    });
    let mut output = Output::new(Delivery {
        addressee,
        parts: sent,
    });
    output.failures = failures;
    Ok(output.with_notes(notes).with_inverse(Inverse::Irreversible))
}

struct Sender<'a> {
    messages: &'a Messages,
    session: Session,
    address: Address,
    /// The chat or participant to send to, once it is known.
    target: Option<Path>,
    context: &'a Context,
}

impl Sender<'_> {
    /// Sends one part. Returns its status if Messages took it, with a note unless that is `sent`.
    async fn send(&mut self, part: &Part) -> Result<(Status, Option<String>)> {
        let (content, copy) = match part {
            Part::Text(text) => (Value::from(text.as_str()), None),
            Part::File(file) => {
                let attachments = self.messages.mac.system.home().join(ATTACHMENTS);
                let file = file.clone();
                let copying = blocking(move || copy_for_sending(&file, &attachments));
                let (folder, copy) = copying.await??;
                (Value::File(copy.display().to_string()), Some(folder))
            }
        };
        let watch = Watch::start(self.messages, &self.address, part).await;
        let doubt = match self.hand_over(content).await {
            Ok(()) => None,
            Err(error) if error.kind == ErrorKind::OutcomeUnknown => Some(error),
            Err(error) => return Err(Error::new(error.kind, format!("It was not sent. {error}"))),
        };
        // Messages may go on showing the attachment from this copy.
        let _ = copy.map(TempDir::keep);
        self.context.set_status("Waiting for Messages to send");
        let receipt = match watch {
            Ok(watch) => watch.wait(self.messages, self.context).await,
            Err(error) => Err(error),
        };
        let unknown = |why: &str| {
            let message = format!("{why} {DO_NOT_REPEAT}");
            Err(Error::outcome_unknown(message))
        };
        match (receipt, doubt) {
            (Ok(Receipt::Sent), _) => Ok((Status::Sent, None)),
            (Ok(Receipt::Sending), _) => {
                let note = format!("Messages is still sending. {DO_NOT_REPEAT}");
                Ok((Status::Sending, Some(note)))
            }
            (Ok(Receipt::Failed(code)), _) => {
                let is_number = self.address.handle.iter().any(|it| !it.contains('@'));
                let advice = match is_number && self.address.service == Service::Imessage {
                    true => " If they do not use iMessage, set `service` to sms.",
                    false => "",
                };
                Err(Error::failed(format!(
                    "Messages marked it Not Delivered (error {code}).{advice}"
                )))
            }
            (_, Some(doubt)) => unknown(&doubt.message),
            (Ok(Receipt::EmptyRow), None) => unknown(
                "Messages took it, but recorded only an empty message in no chat. That is a \
                 known fault, and it was probably not sent.",
            ),
            (Ok(Receipt::Nothing), None) => unknown(
                "Messages took it, but it has not appeared in the chat. It may or may not be sent.",
            ),
            (Err(error), None) => {
                let note = "Messages took it, but whether it went could not be checked.";
                let note = format!("{note} {DO_NOT_REPEAT} {error}");
                Ok((Status::Unconfirmed, Some(note)))
            }
        }
    }

    async fn hand_over(&mut self, content: Value) -> Result<()> {
        if let Some(target) = self.target.clone()
            && self.send_to(target, content.clone()).await?
        {
            return Ok(());
        }
        // Messages can lack a chat that its database has. Nothing has gone out then.
        let Some(handle) = &self.address.handle else {
            return Err(Error::not_found(
                "Messages does not have that chat loaded. The user can open it there, and then \
                 try again.",
            ));
        };
        let person = participant(&mut self.session, handle, self.address.service).await?;
        self.target = Some(person.clone());
        if self.send_to(person, content).await? {
            Ok(())
        } else {
            Err(Error::not_found("Messages could not find the recipient."))
        }
    }

    /// Sends, or returns false if there is no such target. That is the only error known to mean
    /// that nothing was sent.
    async fn send_to(&mut self, target: Path, content: Value) -> Result<bool> {
        let send = Op::command("send", Some(content), [("to", target.into())]);
        let number = match self.session.try_one(send).await? {
            Ok(_) => return Ok(true),
            Err(error) if error.is_missing_object() => return Ok(false),
            Err(error) => error.number,
        };
        // Only the number is given, since the app's own words could name a chat.
        let message =
            format!("Messages reported error {number} while sending. It may or may not have gone.");
        Err(Error::outcome_unknown(message))
    }
}

/// Copies a file into Messages' folder, since its sandbox cannot send from elsewhere. Dropping the
/// returned folder deletes the copy.
fn copy_for_sending(file: &FilePath, attachments: &FilePath) -> Result<(TempDir, PathBuf)> {
    let copy = || {
        let ours = attachments.join("shortcuts-mcp");
        fs::create_dir_all(&ours)?;
        let folder = TempDir::with_prefix_in("sent-", ours)?;
        let copy = folder.path().join(file.file_name().unwrap_or_default());
        fs::copy(file, &copy)?;
        std::io::Result::Ok((folder, copy))
    };
    copy().map_err(|cause| {
        Error::failed(format!(
            "{} was not sent, as it could not be copied for Messages: {cause}.",
            file.display()
        ))
    })
}
