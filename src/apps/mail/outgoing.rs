//! What a new message is to hold, worked out before anything is composed.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::fetch::Fetched;
use super::letter::Person;
use super::overview::read_signatures;
use super::parties::{entries_in, implied_recipients, sender};
use super::wording::{Body, Format};
use super::{Mail, admit_reading};
use crate::action::Context;
use crate::apps::contacts::Lookup;
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::{Op, Path};
use crate::text::handle::Kind as Handle;
use crate::text::{fold, given, one_line, quoted};

const MAX_RECIPIENTS: usize = 500;

/// The arguments that a pasted reply can use.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Basics {
    /// Addresses or contacts' names. A reply adds these to its own.
    to: Vec<String>,
    cc: Vec<String>,
    bcc: Vec<String>,
    subject: String,
    text: String,
    format: Option<Format>,
    /// An account or its address.
    from: String,
    /// Its name.
    signature: String,
    /// An id from mail.search, as are reply_all, forward and redirect.
    reply: String,
    reply_all: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    #[serde(flatten)]
    basics: Basics,
    forward: String,
    redirect: String,
    /// File paths.
    attachments: Vec<String>,
}

impl From<Basics> for Input {
    fn from(basics: Basics) -> Self {
        Self {
            basics,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Reply,
    ReplyAll,
    Forward,
    Redirect,
}

pub struct Outgoing {
    /// The message that this one answers or passes on.
    pub original: Option<(Kind, Fetched)>,
    pub sender: Person,
    /// To, Cc and Bcc: everyone whom it may reach, each once.
    pub recipients: [Vec<String>; 3],
    pub subject: String,
    pub body: Body,
    pub files: Vec<PathBuf>,
    /// Contacts, if a name was looked up there.
    pub looked_in: Option<App>,
}

impl Kind {
    pub fn command(self) -> &'static str {
        match self {
            Self::Reply | Self::ReplyAll => "reply",
            Self::Forward => "forward",
            Self::Redirect => "redirect",
        }
    }

    pub fn is_reply(self) -> bool {
        matches!(self, Self::Reply | Self::ReplyAll)
    }
}

impl Input {
    fn original(&self) -> Result<Option<(Kind, &str)>> {
        let all = [
            (Kind::Reply, &self.basics.reply),
            (Kind::ReplyAll, &self.basics.reply_all),
            (Kind::Forward, &self.forward),
            (Kind::Redirect, &self.redirect),
        ];
        let mut named = all
            .into_iter()
            .filter_map(|(kind, id)| Some((kind, given(id)?)));
        let first = named.next();
        if named.next().is_some() {
            return Err(Error::bad_input(
                "Give only one of `reply`, `reply_all`, `forward` and `redirect`.",
            ));
        }
        let adds = [
            &self.basics.text,
            &self.basics.subject,
            &self.basics.signature,
        ]
        .into_iter()
        .any(|text| given(text).is_some())
            || !self.attachments.is_empty();
        if adds && matches!(first, Some((Kind::Redirect, _))) {
            return Err(Error::bad_input(
                "A redirect passes a message on unchanged. To add to it, use `forward`.",
            ));
        }
        Ok(first)
    }
}

impl Outgoing {
    pub async fn plan(mail: &Arc<Mail>, input: &Input, context: &Context) -> Result<Self> {
        let (source, basics) = (input.original()?, &input.basics);
        let files = mail
            .mac
            .files
            .all_existing(input.attachments.clone())
            .await?;
        if let Some(folder) = files.iter().find(|file| file.is_dir()) {
            return Err(Error::bad_input(format!(
                "{} is a folder. Attach its files, or an archive of it.",
                folder.display()
            )));
        }
        let directory = mail.directory(context).await?;
        let mut original = None;
        if let Some((kind, id)) = source {
            admit_reading(context).await?;
            original = Some((
                kind,
                mail.fetch(mail.locate_one(id, context).await?, context)
                    .await?,
            ));
        }
        let mut session = mail.session(context).await?;
        let settings = ["primary email", "always cc myself", "always bcc myself"]
            .map(|term| Op::get(Path::app().to(term)).may_fail());
        let settings: Vec<_> = session
            .each(&settings)
            .await?
            .into_iter()
            .map(|value| value.unwrap_or_default())
            .collect();
        let signature = match given(&basics.signature) {
            Some(name) => Some(signature_named(read_signatures(&mut session).await?, name)?),
            None => None,
        };
        drop(session);
        let sender = sender(
            &directory,
            given(&basics.from),
            original.as_ref().map(|(_, fetched)| fetched),
            settings[0].text(),
        )?;

        let mut lookup = Lookup::new(&mail.mac, context);
        let mut lists = implied_recipients(original.as_ref(), &directory)?;
        for (at, named) in [&basics.to, &basics.cc, &basics.bcc]
            .into_iter()
            .enumerate()
        {
            for entry in named {
                lists[at].extend(entries_in(entry)?);
            }
            if at > 0 && settings[at].flag() == Some(true) {
                lists[at].push(sender.address.clone());
            }
        }
        if lists.iter().map(Vec::len).sum::<usize>() > MAX_RECIPIENTS {
            return Err(Error::bad_input(format!(
                "A message may have at most {MAX_RECIPIENTS} recipients."
            )));
        }
        let mut recipients: [Vec<String>; 3] = Default::default();
        for (at, list) in lists.iter().enumerate() {
            for entry in list {
                let address = lookup
                    .recipient(entry, &[Handle::Email], None)
                    .await?
                    .handle;
                if !recipients
                    .iter()
                    .flatten()
                    .any(|other| other.eq_ignore_ascii_case(&address))
                {
                    recipients[at].push(address);
                }
            }
        }
        let body = Body::new(given(&basics.text), basics.format, signature.as_deref())?;
        let subject = subject(given(&basics.subject), original.as_ref());
        if original.is_none() && subject.is_empty() && body.text.is_empty() && files.is_empty() {
            return Err(Error::bad_input(
                "Give a `subject`, a `text` or `attachments`.",
            ));
        }
        // With anything added, the original goes in as the text that was read here.
        if let Some((Kind::Forward, Fetched { letter, .. })) = &original
            && (letter.is_cut || letter.lacks_text)
            && !(body.text.is_empty() && files.is_empty())
        {
            return Err(Error::bad_input(
                "Only part of that message can be read, so only part would be forwarded. Forward it with no `text`, `signature` or `attachments`.",
            ));
        }
        Ok(Self {
            original,
            sender,
            recipients,
            subject,
            body,
            files,
            looked_in: lookup.app_read(),
        })
    }

    pub fn kind(&self) -> Option<Kind> {
        self.original.as_ref().map(|(kind, _)| *kind)
    }

    /// The message whose attachments go along.
    pub fn passed_on(&self) -> Option<&Fetched> {
        self.original
            .as_ref()
            .filter(|(kind, _)| !kind.is_reply())
            .map(|(_, fetched)| fetched)
    }
}

fn signature_named(signatures: Vec<(String, String)>, wanted: &str) -> Result<String> {
    match signatures
        .iter()
        .filter(|(name, _)| fold(name) == fold(wanted))
        .collect::<Vec<_>>()[..]
    {
        [(_, text)] => Ok(text.clone()),
        _ => {
            let names: Vec<_> = signatures.iter().map(|(name, _)| quoted(name)).collect();
            Err(Error::not_found(format!(
                "{} is not exactly one of Mail's signatures: {}.",
                quoted(wanted),
                names.join(", ")
            )))
        }
    }
}

fn subject(asked: Option<&str>, original: Option<&(Kind, Fetched)>) -> String {
    let subject = match (asked, original) {
        (None, Some((kind, Fetched { letter, .. }))) => {
            let prefix = match kind {
                Kind::Reply | Kind::ReplyAll => "Re: ",
                Kind::Forward => "Fwd: ",
                Kind::Redirect => "",
            };
            let has_prefix = letter
                .subject
                .to_lowercase()
                .starts_with(&prefix.to_lowercase());
            format!("{}{}", if has_prefix { "" } else { prefix }, letter.subject)
        }
        (asked, _) => asked.unwrap_or_default().to_owned(),
    };
    one_line(subject.trim())
}
