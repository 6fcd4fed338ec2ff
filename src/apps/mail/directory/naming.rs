//! Finds the account or mailbox that a caller names.

use super::{Account, Directory, Mailbox};
use crate::error::{Error, Result};
use crate::text::{fold, quoted};

const MAX_CHOICES: usize = 40;

impl Directory {
    /// By name, address or id.
    pub fn account(&self, given: &str) -> Result<&Account> {
        let wanted = fold(given);
        let is_meant = |account: &&Account| {
            [&account.name, &account.id]
                .into_iter()
                .chain(&account.addresses)
                .any(|own| fold(own) == wanted)
        };
        match self.visible_accounts().filter(is_meant).collect::<Vec<_>>()[..] {
            [account] => Ok(account),
            _ => {
                let choices: Vec<_> = self
                    .visible_accounts()
                    .map(|account| format!("{} ({})", account.name, account.addresses.join(", ")))
                    .collect();
                Err(Error::not_found(format!(
                    "{} is not exactly one of Mail's accounts: {}.",
                    quoted(given),
                    choices.join("; ")
                )))
            }
        }
    }

    /// One mailbox, or for a role such as `inbox` that of each account. `account` is an id.
    pub fn named(&self, given: &str, account: Option<&str>) -> Result<Vec<&Mailbox>> {
        let wanted = fold(given.trim().trim_matches('/'));
        let those = |fits: &dyn Fn(&Mailbox) -> bool| -> Vec<&Mailbox> {
            self.visible()
                .filter(|mailbox| account.is_none_or(|id| mailbox.account == id) && fits(mailbox))
                .collect()
        };
        let by_role = those(&|mailbox| mailbox.role.is_some_and(|role| role.name() == wanted));
        if !by_role.is_empty() {
            return Ok(by_role);
        }
        let mut found = those(&|mailbox| {
            fold(&mailbox.full_path) == wanted
                || (account.is_some() && fold(&mailbox.path) == wanted)
        });
        if found.is_empty() {
            let ending = format!("/{wanted}");
            found = those(&|mailbox| fold(&mailbox.full_path).ends_with(&ending));
        }
        let listed = |mailboxes: &[&Mailbox]| {
            let paths: Vec<_> = mailboxes
                .iter()
                .take(MAX_CHOICES)
                .map(|mailbox| mailbox.full_path.as_str())
                .collect();
            paths.join(", ")
        };
        match found.len() {
            1 => Ok(found),
            0 => Err(Error::not_found(format!(
                "There is no mailbox {}. mail.mailboxes lists them all, such as: {}.",
                quoted(given),
                listed(&those(&|_| true))
            ))),
            _ => Err(Error::bad_input(format!(
                "{} could be any of: {}. Give the whole path.",
                quoted(given),
                listed(&found)
            ))),
        }
    }
}
