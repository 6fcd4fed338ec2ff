//! Mail. Reads use its index and files where Full Disk Access allows, and bounded Apple events
//! where not. Every change goes through Mail, and is read back.

mod attachments;
mod body;
mod by_date;
mod compose;
mod composer;
mod directory;
mod drafts;
mod edit;
mod email;
pub mod emlx;
mod fetch;
mod filter;
mod history;
mod identity;
mod index;
mod locator;
mod marks;
mod move_back;
mod mover;
mod moves;
mod outgoing;
mod overview;
mod paste;
mod probe;
mod read;
mod recent;
mod retrace;
mod search;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use self::attachments::safe_name;
use self::directory::Directory;
pub use self::email::Email;
#[cfg(fuzzing)]
pub use self::history::split as split_history;
pub use self::paste::SCRIPT as PASTE_SCRIPT;
use crate::action::{Action, Context};
use crate::apps::kit::{AppDescriptor, BundleSwitch, Database, Mac};
use crate::error::Result;
use crate::policy::Content;

/// How long the directory is cached. Reading it proves that we have the Automation permission, so
/// this is also how long the index stays open after that permission is withdrawn.
const DIRECTORY_KEPT_FOR: Duration = Duration::from_secs(300);

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "mail.read",
    lookup_content: Content::Others,
    send_action: Some("mail.send"),
    can_hide: true,
    probes: probe::probes,
    bundle_switch: Some(BundleSwitch {
        position: 70,
        title: "Mail",
        rule: "app:Mail",
        ability: "search, read, file and draft your email, and ask to send it",
    }),
    ..AppDescriptor::new("Mail", &["com.apple.mail"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let mail = &Arc::new(Mail {
        mac: Arc::clone(mac),
        database: Database::new(index::SCHEMA),
        prefixes: Arc::default(),
        directory: Mutex::default(),
    });
    vec![
        search::action(mail),
        read::action(mail),
        compose::draft_action(mail),
        compose::send_action(mail),
        compose::paste_reply_action(mail),
        attachments::read_action(mail),
        attachments::save_action(mail),
        marks::action(mail),
        moves::move_action(mail),
        moves::trash_action(mail),
        marks::restore_action(mail),
        move_back::action(mail),
        drafts::discard_action(mail),
        overview::mailboxes_action(mail),
        overview::accounts_action(mail),
        overview::signatures_action(mail),
        overview::check_action(mail),
        overview::parse_addresses_action(mail),
    ]
}

/// What Mail's actions share from one call to the next.
struct Mail {
    mac: Arc<Mac>,
    database: Database,
    prefixes: Arc<Mutex<index::Prefixes>>,
    directory: Mutex<Option<(Instant, Arc<Directory>)>>,
}

impl Mail {
    async fn fresh_directory(&self, context: &Context) -> Result<Arc<Directory>> {
        self.forget_directory();
        let mut session = APP.session(&self.mac, context).await?;
        let directory = Arc::new(Directory::read(&mut session, &self.mac.hidden).await?);
        *self.directory.lock() = Some((Instant::now(), Arc::clone(&directory)));
        Ok(directory)
    }

    fn forget_directory(&self) {
        *self.directory.lock() = None;
    }

    async fn directory(&self, context: &Context) -> Result<Arc<Directory>> {
        self.directory_that(context, |_| true).await
    }

    /// The directory as it was last read, unless that is old or lacks what the caller needs.
    async fn directory_that(
        &self,
        context: &Context,
        suffices: impl Fn(&Directory) -> bool,
    ) -> Result<Arc<Directory>> {
        let kept = self.directory.lock().clone();
        match kept {
            Some((read, kept)) if read.elapsed() < DIRECTORY_KEPT_FOR && suffices(&kept) => {
                Ok(kept)
            }
            _ => self.fresh_directory(context).await,
        }
    }
}
