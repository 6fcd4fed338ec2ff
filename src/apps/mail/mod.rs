//! Mail. Reads use its index and files where Full Disk Access allows, and bounded Apple events
//! where not. Every change goes through Mail, and is read back.

mod attachments;
mod composer;
mod consent;
mod directory;
pub mod emlx;
mod fetch;
mod filter;
mod history;
mod index;
mod letter;
mod locator;
mod lookup;
mod marks;
mod moving;
mod outgoing;
mod overview;
mod parties;
mod paste;
mod prefixes;
mod probe;
mod read;
mod read_attachment;
mod recent;
mod related;
mod search;
mod wording;
mod writing;

#[cfg(fuzzing)]
pub use self::history::fold as fold_history;
pub use self::letter::Letter;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use self::attachments::safe_name;
use self::directory::Directory;
use self::locator::Locator;
pub use self::paste::SCRIPT as PASTE_SCRIPT;
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::database::Database;
use crate::apps::kit::legacy::{Batch, Reading};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::policy::Effect;
use crate::text::counted;

/// Also how long the index is read on the strength of one proof of the Automation permission.
const DIRECTORY_KEPT_FOR: Duration = Duration::from_secs(300);
const MAX_AT_ONCE: usize = 200;

struct Mail {
    mac: Arc<Mac>,
    database: Database,
    prefixes: Arc<Mutex<prefixes::Prefixes>>,
    directory: Mutex<Option<(Instant, Arc<Directory>)>>,
}

fn app() -> App {
    App::new("Mail", "com.apple.mail")
}

impl Mail {
    fn new(mac: &Arc<Mac>) -> Arc<Self> {
        Arc::new(Self {
            mac: Arc::clone(mac),
            database: Database::new(index::SCHEMA),
            prefixes: Arc::default(),
            directory: Mutex::default(),
        })
    }

    async fn session(&self, context: &Context) -> Result<Session> {
        self.mac.engine.session(&app(), &context.cancel).await
    }

    /// For a change: mailboxes are reached by position, which must not be stale.
    async fn fresh_directory(&self, context: &Context) -> Result<Arc<Directory>> {
        self.forget_directory();
        let directory =
            Arc::new(Directory::read(&mut self.session(context).await?, &self.mac.hidden).await?);
        *self.directory.lock() = Some((Instant::now(), Arc::clone(&directory)));
        Ok(directory)
    }

    fn forget_directory(&self) {
        *self.directory.lock() = None;
    }

    async fn directory(&self, context: &Context) -> Result<Arc<Directory>> {
        Ok(self.resolve(context, |_| Ok(())).await?.0)
    }

    /// Looks something up in the directory, which is read again if it is old or lacks that.
    async fn resolve<T>(
        &self,
        context: &Context,
        find: impl Fn(&Directory) -> Result<T>,
    ) -> Result<(Arc<Directory>, T)> {
        let kept = self.directory.lock().clone();
        if let Some((_, directory)) = kept.filter(|(read, _)| read.elapsed() < DIRECTORY_KEPT_FOR)
            && let Ok(found) = find(&directory)
        {
            return Ok((directory, found));
        }
        let directory = self.fresh_directory(context).await?;
        find(&directory).map(|found| (directory, found))
    }

    /// The start of a plan to change messages. It counts them by mailbox, so that any batch fits a dialog.
    async fn plan_change(
        &self,
        verb: &str,
        ids: &[String],
        context: &Context,
    ) -> Result<(Vec<Locator>, Planned)> {
        let locators = self.locate(ids, context).await?;
        if !(1..=MAX_AT_ONCE).contains(&locators.len()) {
            return Err(Error::bad_input(format!(
                "Give from 1 to {MAX_AT_ONCE} `ids`."
            )));
        }
        let directory = self.directory(context).await?;
        let mut counts = BTreeMap::new();
        for mailbox in locators
            .iter()
            .filter_map(|locator| locator.mailbox(&directory).ok())
        {
            *counts.entry(&mailbox.full_path).or_insert(0) += 1;
        }
        let mut plan = Planned::legacy_draft(
            Effect::Write,
            format!("{verb} {} in Mail", counted(locators.len(), "message")),
        );
        plan.targets.extend(
            counts
                .iter()
                .map(|(path, count)| ("Messages", format!("{count} in {path}"))),
        );
        plan.items_changed = locators.len();
        Ok((locators, plan))
    }
}

/// A plan that shows a message is bound by the rules for reading one, before it reads it.
async fn admit_reading(context: &Context) -> Result<()> {
    let reading = Reading {
        action: "mail.read",
        app: app(),
        summary: "Read a message in Mail",
        reads_content: true,
    };
    reading.admit(context).await
}

fn reading(
    summary: &str,
    commit: impl Future<Output = Result<Output>> + Send + 'static,
) -> Planned {
    let mut plan = Planned::legacy(Effect::Read, summary, async {
        commit.await.map(Output::written_by_others)
    });
    plan.reads_content = true;
    plan
}

fn or_gone(error: Error, locator: Locator) -> Error {
    if error.kind == ErrorKind::NotFound {
        locator.gone()
    } else {
        error
    }
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "mail.read",
    send_action: Some("mail.send"),
    can_hide: true,
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 70,
        title: "Mail",
        rule: "app:Mail",
        ability: "search, read, file and draft your email, and ask to send it",
    }),
    ..AppDescriptor::new("Mail", &["com.apple.mail"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let mail = &Mail::new(mac);
    let actions = [
        Action::new("mail.search", Effect::Read, "Find email in all accounts, newest first. Leaves out trash and junk unless named.", mail, search::plan)
            .returns::<search::Matches>()
            .tool("mail_search")
            .keywords("e-mail inbox unread new latest recent received got wrote from sender subject flagged list show check newsletter receipt invoice confirmation heard back gmail"),
        Action::new("mail.read", Effect::Read, "Read an email as Markdown, with its attachments' names. It stays unread.", mail, read::plan)
            .returns::<read::Reading>()
            .tool("mail_read")
            .keywords("e-mail open body text says thread conversation summarise headers raw source selected list attached"),
        Action::new("mail.draft", Effect::Write, "Save a draft email: new, reply, forward or redirect. Sends nothing.", mail, writing::draft)
            .returns::<writing::Drafted>()
            .tool("mail_draft")
            .keywords("e-mail compose write something prepare answer respond all review later unsent without send yet attach"),
        Action::new("mail.send", Effect::Send, "Compose and send an email, once the user confirms. It cannot send a saved draft.", mail, writing::send)
            .returns::<writing::Sent>()
            .tool("mail_send")
            .keywords("email e-mail write reply answer respond all forward redirect attach file report document cc bcc someone"),
        Action::new("mail.paste_reply", Effect::Script, "Draft a reply with formatting, by pasting into Mail's window. It stays open for the user to send.", mail, writing::paste_reply)
            .returns::<writing::Held>()
            .keywords("html rich styled bold threaded"),
        Action::new("mail.read_attachment", Effect::Read, "Read a text, PDF, Word or image file that is attached to an email.", mail, read_attachment::plan)
            .returns::<crate::documents::reader::Document>()
            .keywords("attached enclosed says summarise"),
        Action::new("mail.save_attachments", Effect::Write, "Save an email's attachments as files.", mail, attachments::plan)
            .returns::<Batch<attachments::Saved>>()
            .keywords("e-mail download extract attached pdf document photo invoice"),
        marks::action(mail),
        Action::new("mail.move", Effect::Write, "Move emails to a mailbox.", mail, moving::plan)
            .returns::<Batch<moving::Moved>>()
            .keywords("e-mail archive file away folder label sort organise tidy inbox restore"),
        Action::new("mail.trash", Effect::Write, "Move emails to the trash.", mail, moving::trash)
            .returns::<Batch<moving::Moved>>()
            .keywords("e-mail delete remove bin discard get rid clear inbox newsletters"),
        Action::new("mail.mailboxes", Effect::Read, "List Mail's mailboxes by full path, with unread counts.", mail, overview::mailboxes)
            .returns::<overview::Mailboxes>()
            .keywords("email folders labels how many"),
        Action::new("mail.accounts", Effect::Read, "List Mail's accounts and their addresses.", mail, overview::accounts)
            .returns::<overview::Accounts>()
            .keywords("my own email aliases gmail icloud exchange"),
        Action::new("mail.signatures", Effect::Read, "List Mail's signatures.", mail, overview::signatures)
            .returns::<overview::Signatures>()
            .keywords("email sign-off footer"),
        Action::new("mail.check", Effect::Write, "Have Mail fetch new mail from its servers.", mail, overview::check)
            .returns::<overview::Checking>()
            .keywords("email refresh sync download"),
        Action::new("mail.parse_addresses", Effect::Read, "Split a header such as `Sam <sam@example.com>` into names and addresses.", mail, overview::addresses)
            .returns::<overview::Addresses>()
            .keywords("extract email"),
    ];
    actions
        .into_iter()
        .map(|action| action.in_app(app()))
        .collect()
}
