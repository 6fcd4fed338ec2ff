//! What a new message is to hold. All of it is worked out before anything is composed, so that the
//! user agrees to exactly what Mail is then given.

mod addresses;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use self::addresses::{recipients, sender};
use super::body::{Body, Format};
use super::email::Person;
use super::fetch::Fetched;
use super::overview::read_signatures;
use super::{APP, Mail, safe_name};
use crate::action::Context;
use crate::apps::contacts::Lookup;
use crate::apps::kit::Resolver;
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::{Op, Path};
use crate::policy::{Content, Effect, Plan};
use crate::text::{fold, given, one_line, shorten};

const MAX_SUBJECT_CHARS: usize = 200;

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
    looked_in: Option<App>,
    /// The original is not in the sender's account, so even a draft gives it to another server.
    changes_account: bool,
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
        let texts = [
            &self.basics.text,
            &self.basics.subject,
            &self.basics.signature,
        ];
        let adds = texts.iter().any(|it| given(it).is_some()) || !self.attachments.is_empty();
        if adds && matches!(first, Some((Kind::Redirect, _))) {
            return Err(Error::bad_input(
                "A redirect passes a message on unchanged. To add to it, use `forward`.",
            ));
        }
        Ok(first)
    }
}

impl Outgoing {
    pub async fn new(mail: &Mail, input: &Input, context: &Context) -> Result<Self> {
        let (source, basics) = (input.original()?, &input.basics);
        let paths = input.attachments.clone();
        let files = mail.mac.files.all_existing(paths).await?;
        if let Some(folder) = files.iter().find(|file| file.is_dir()) {
            return Err(Error::bad_input(format!(
                "{} is a folder. Attach its files, or an archive of it.",
                folder.display()
            )));
        }
        let directory = mail.directory(context).await?;
        let mut original = None;
        if let Some((kind, id)) = source {
            APP.authorize_lookup(context).await?;
            original = Some((kind, mail.fetch_by_id(id, context).await?));
        }
        let mut session = APP.session(&mail.mac, context).await?;
        let settings = ["primary email", "always cc myself", "always bcc myself"]
            .map(|term| Op::get(Path::app().to(term)).may_fail());
        let settings = session.all_or_null(&settings).await?;
        let mut signature = None;
        if let Some(name) = given(&basics.signature) {
            let all = read_signatures(&mut session).await?;
            let resolver = Resolver::new("signature", &all, |it| &it.name);
            signature = Some(resolver.one(name)?.text.clone());
        }
        let fetched = original.as_ref().map(|(_, fetched)| fetched);
        let (asked, primary) = (given(&basics.from), settings[0].text());
        let sender = sender(&mut session, &directory, asked, fetched, primary).await?;
        drop(session);
        let changes_account = fetched.is_some_and(|fetched| {
            let home = (directory.visible_accounts()).find(|it| it.id == fetched.mailbox.account);
            let mut addresses = home.into_iter().flat_map(|it| &it.addresses);
            !addresses.any(|address| sender.is(address))
        });
        let mut named = [&basics.to, &basics.cc, &basics.bcc].map(Vec::clone);
        for (list, copies_self) in named.iter_mut().zip(&settings).skip(1) {
            list.extend((copies_self.flag() == Some(true)).then(|| sender.address.clone()));
        }
        let mut lookup = Lookup::new(&mail.mac, context);
        let recipients = recipients(&named, original.as_ref(), &directory, &mut lookup).await?;
        let body = Body::new(given(&basics.text), basics.format, signature.as_deref())?;
        let subject = subject(given(&basics.subject), original.as_ref());
        if original.is_none() && subject.is_empty() && body.text.is_empty() && files.is_empty() {
            return Err(Error::bad_input(
                "Give a `subject`, a `text` or `attachments`.",
            ));
        }
        // Once anything is added to a forward, it holds only the text that could be read here.
        if let Some((Kind::Forward, Fetched { email, .. })) = &original
            && (email.is_cut || email.lacks_text)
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
            changes_account,
        })
    }

    pub fn kind(&self) -> Option<Kind> {
        self.original.as_ref().map(|(kind, _)| *kind)
    }

    /// The message whose attachments go along.
    pub fn passed_on(&self) -> Option<&Fetched> {
        let (kind, fetched) = self.original.as_ref()?;
        (!kind.is_reply()).then_some(fetched)
    }

    /// Whether the message has no text or file of its own.
    pub fn adds_nothing(&self) -> bool {
        self.body.text.is_empty() && self.files.is_empty()
    }

    /// Returns the plan that the rules judge and the user sees. Any effect but `send` means a
    /// draft.
    pub fn plan(&self, effect: Effect) -> Plan {
        let what = match self.kind() {
            None => "an email",
            Some(Kind::Reply) => "a reply",
            Some(Kind::ReplyAll) => "a reply to all",
            Some(Kind::Forward) => "a forwarded email",
            Some(Kind::Redirect) => "a redirected email",
        };
        let is_send = effect == Effect::Send;
        let verb = if is_send { "Send" } else { "Draft" };
        let mut plan = Plan::new(effect, format!("{verb} {what}"));
        let [to, cc, bcc] = &self.recipients;
        let mut lists = vec![("To", to), ("Cc", cc), ("Bcc", bcc)];
        if is_send {
            // Every recipient is listed first, and the `to:` rules judge each of them.
            plan.add_recipients(self.recipients.concat());
            lists = vec![("Of those, as Cc", cc), ("Of those, as Bcc", bcc)];
        } else if self.changes_account {
            plan.extend_summary(" in another account")
                .add_recipients([self.sender.address.clone()]);
            lists[0].0 = "Addressed to";
        }
        for (label, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            plan.add_target(label, list.join(", "));
        }
        plan.add_target("From", &self.sender.address);
        plan.add_target("Subject", shorten(&self.subject, MAX_SUBJECT_CHARS));
        if let Some((_, Fetched { email, .. })) = &self.original {
            // The subject can be changed, and must not disguise what is quoted or passed on.
            let from = email.from.first().map_or("", |person| &person.address);
            let quoted = shorten(&format!("{from}: {}", email.subject), MAX_SUBJECT_CHARS);
            plan.add_target("Quotes the message from", quoted);
            if email.has_html && self.kind() == Some(Kind::Forward) && !self.adds_nothing() {
                plan.add_target(
                    "Left out of it",
                    "its formatting, and pictures from the web",
                );
            }
        } else {
            plan.returns(Content::Own);
        }
        let own = self.files.iter().map(|file| file.display().to_string());
        let passed_on = (self.passed_on().into_iter()).flat_map(|it| &it.email.attachments);
        let passed_on = passed_on.map(|file| safe_name(&file.name));
        plan.add_targets("Attachment", own.chain(passed_on));
        if !self.body.text.is_empty() {
            plan.show_excerpt("Text", &self.body.text);
        }
        if let Some(contacts) = &self.looked_in {
            plan.add_app(contacts.clone());
        }
        plan
    }
}

fn subject(asked: Option<&str>, original: Option<&(Kind, Fetched)>) -> String {
    let subject = match (asked, original) {
        (None, Some((kind, Fetched { email, .. }))) => {
            let prefix = match kind {
                Kind::Reply | Kind::ReplyAll => "Re: ",
                Kind::Forward => "Fwd: ",
                Kind::Redirect => "",
            };
            let has_prefix = fold(&email.subject).starts_with(&prefix.to_lowercase());
            format!("{}{}", if has_prefix { "" } else { prefix }, email.subject)
        }
        (asked, _) => asked.unwrap_or_default().to_owned(),
    };
    one_line(subject.trim())
}
