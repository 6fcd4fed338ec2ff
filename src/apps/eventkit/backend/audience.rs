//! Who gets to see a change, because of the calendar or list that it is in.

use super::Backend;
use crate::text::quoted;

/// The account whose items stay on the Mac.
const LOCAL_ACCOUNT: &str = "On My Mac";

/// Each recipient ends in a quotation mark, so that no name can pass for an allowed address.
impl Backend {
    /// Tells the journal that the call touches this container, so that `HIDE` hides the change too.
    pub fn note_place(&self, id: &str) {
        if let Ok(own) = self.container(id) {
            self.note_named(own.account.as_deref(), &own.name);
        }
    }

    /// A container in an unknown account is not noted, so any new `HIDE` hides its changes.
    pub fn note_named(&self, account: Option<&str>, name: &str) {
        if let Some(account) = account {
            self.context.note_place(&[account, name]);
        }
    }

    /// Returns the recipient of a change in this container, if it is shared.
    pub fn sharers(&self, id: &str) -> Option<String> {
        let container = self.container(id).ok().filter(|own| own.is_shared)?;
        Some(format!("everyone who shares {}", quoted(&container.label)))
    }

    /// Returns the account that an item reaches by going from one container to another, if that is
    /// another company's. What is read-only, such as a holiday, is not the user's to keep private.
    pub fn other_account(&self, from: &str, to: &str) -> Option<String> {
        let from = self.writable(from).ok()?.account.as_ref()?;
        let to = self.container(to).ok()?.account.as_ref()?;
        (from != to && to != LOCAL_ACCOUNT).then(|| format!("the account {}", quoted(to)))
    }

    /// Returns the recipients of a change to an item that was in `from`, unless it is new, and will
    /// be in `to`.
    pub fn audience(&self, from: Option<&str>, to: &str) -> Vec<String> {
        let left = from.map(|from| [self.sharers(from), self.other_account(from, to)]);
        let all = left.into_iter().flatten().chain([self.sharers(to)]);
        all.flatten().collect()
    }
}
