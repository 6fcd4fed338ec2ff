//! Accounts, mailboxes, signatures, fetching new mail, and addresses in text.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mail;
use super::directory::{Directory, Mailbox, Role, owner};
use super::letter::Person;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::words::{Search, Words};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Session, TableRead};
use crate::policy::Effect;
use crate::text::given;

#[derive(Deserialize, JsonSchema)]
pub struct MailboxesInput {
    /// Only this account's, by name or address.
    #[serde(default)]
    account: String,
    #[serde(flatten)]
    search: Search,
}

#[derive(Deserialize, JsonSchema)]
pub struct CheckInput {
    /// Only this account, by name or address.
    #[serde(default)]
    account: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct AddressesInput {
    /// Such as: Sam Lee <sam@example.com>, bo@example.com
    text: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Accounts {
    total: usize,
    accounts: Vec<Account>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Account {
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    full_name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    addresses: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    disabled: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Mailboxes {
    total: usize,
    mailboxes: Vec<Counted>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Counted {
    path: String,
    /// inbox, sent, drafts, trash or junk.
    role: Option<&'static str>,
    unread: Option<NonZero<i64>>,
    messages: Option<NonZero<i64>>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Signatures {
    total: usize,
    signatures: Vec<Signature>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Signature {
    name: String,
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Checking {
    /// The accounts' names.
    checking: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Addresses {
    addresses: Vec<Person>,
}

pub async fn accounts(mail: Arc<Mail>, search: Search, context: Context) -> Result<Planned> {
    let page = search.page(usize::MAX, &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "List Mail's accounts",
        async move {
            let directory = mail.fresh_directory(&context).await?;
            let mut words = Words::new(&search.query);
            let mut found: Vec<_> = directory.visible_accounts().collect();
            found.retain(|own| {
                words.are_in(&format!(
                    "{}\n{}\n{}",
                    own.name,
                    own.full_name,
                    own.addresses.join("\n")
                ))
            });
            let (accounts, next_cursor) = page.take(found.iter(), |account| Account {
                name: account.name.clone(),
                full_name: account.full_name.clone(),
                addresses: account.addresses.clone(),
                disabled: !account.enabled,
            });
            Ok(Output::of(&Accounts {
                total: found.len(),
                accounts,
                next_cursor,
            }))
        },
    ))
}

pub async fn mailboxes(
    mail: Arc<Mail>,
    input: MailboxesInput,
    context: Context,
) -> Result<Planned> {
    let page = input.search.page(usize::MAX, &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "List Mail's mailboxes",
        async move {
            let directory = mail.fresh_directory(&context).await?;
            let account = given(&input.account)
                .map(|name| directory.account(name))
                .transpose()?;
            let indexed = mail.indexed(&directory, |index| {
                Ok(index
                    .mailboxes
                    .values()
                    .map(|own| (own.mailbox.key, (own.unread, own.total)))
                    .collect())
            });
            let (counts, note): (HashMap<_, _>, _) = match indexed.await? {
                Ok(counts) => (counts, None),
                Err(_) => (
                    unread_counts(&mut mail.session(&context).await?, &directory).await?,
                    Some(
                        "The unread counts are Mail's own, which can be stale or missing."
                            .to_owned(),
                    ),
                ),
            };
            let mut words = Words::new(&input.search.query);
            let mailboxes: Vec<&Mailbox> = directory
                .visible()
                .filter(|mailbox| account.is_none_or(|account| mailbox.account == account.id))
                .filter(|mailbox| {
                    let role = mailbox.role.map_or("", Role::name);
                    words.are_in(&format!("{}\n{role}", mailbox.full_path))
                })
                .collect();
            let total = mailboxes.len();
            let (mailboxes, next_cursor) = page.take(mailboxes.into_iter(), |mailbox| {
                let (unread, messages) = counts.get(&mailbox.key).copied().unwrap_or_default();
                Counted {
                    path: mailbox.full_path.clone(),
                    role: mailbox.role.map(Role::name),
                    unread: NonZero::new(unread),
                    messages: NonZero::new(messages),
                }
            });
            Ok(Output::of(&Mailboxes {
                total,
                mailboxes,
                next_cursor,
            })
            .with_notes(note))
        },
    ))
}

/// With no totals, which would take an event for each mailbox.
async fn unread_counts(
    session: &mut Session,
    directory: &Directory,
) -> Result<HashMap<u32, (i64, i64)>> {
    let owners: Vec<&str> = directory
        .visible_accounts()
        .map(|account| account.id.as_str())
        .chain([""])
        .collect();
    let ops: Vec<_> = owners
        .iter()
        .map(|id| Op::get(owner(id).to("mailboxes.unread count")).may_fail())
        .collect();
    let columns: HashMap<_, _> = owners.into_iter().zip(session.each(&ops).await?).collect();
    let count = |mailbox: &Mailbox| {
        let column = columns.get(mailbox.account.as_str())?.as_ref().ok()?;
        Some((
            mailbox.key,
            (column.items().get(mailbox.position?)?.number()? as i64, 0),
        ))
    };
    Ok(directory.visible().filter_map(count).collect())
}

/// Each one's name and text.
pub async fn read_signatures(session: &mut Session) -> Result<Vec<(String, String)>> {
    let read = TableRead {
        collection: Path::app().to("signatures"),
        keys: &[],
        columns: &["name", "content"],
    };
    let table = session.table(&read).await?;
    table.require(read.columns)?;
    Ok(table
        .rows()
        .map(|row| (row.text("name").to_owned(), row.text("content").to_owned()))
        .collect())
}

pub async fn signatures(mail: Arc<Mail>, search: Search, context: Context) -> Result<Planned> {
    let page = search.page(usize::MAX, &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "List Mail's signatures",
        async move {
            let mut found = read_signatures(&mut mail.session(&context).await?).await?;
            let mut words = Words::new(&search.query);
            found.retain(|(name, text)| words.are_in(&format!("{name}\n{text}")));
            let total = found.len();
            let (signatures, next_cursor) =
                page.take(found.into_iter(), |(name, text)| Signature { name, text });
            Ok(Output::of(&Signatures {
                total,
                signatures,
                next_cursor,
            }))
        },
    ))
}

pub async fn check(mail: Arc<Mail>, input: CheckInput, context: Context) -> Result<Planned> {
    Ok(Planned::legacy(
        Effect::Write,
        "Have Mail check for new mail",
        async move {
            let directory = mail.fresh_directory(&context).await?;
            let accounts = match given(&input.account) {
                Some(name) => vec![directory.account(name)?],
                None => directory
                    .visible_accounts()
                    .filter(|account| account.enabled)
                    .collect(),
            };
            let ops: Vec<_> = accounts
                .iter()
                .map(|account| {
                    Op::command(
                        "check for new mail",
                        None,
                        [("for", owner(&account.id).into())],
                    )
                })
                .collect();
            mail.session(&context).await?.all(&ops).await?;
            let checking = accounts
                .iter()
                .map(|account| account.name.clone())
                .collect();
            let note = "Mail fetches in the background, and does not say when it is done. Search in a few seconds.";
            Ok(Output::of(&Checking { checking }).with_notes([note.to_owned()]))
        },
    ))
}

pub async fn addresses(_: Arc<Mail>, input: AddressesInput, _: Context) -> Result<Planned> {
    Ok(Planned::legacy(
        Effect::Read,
        "Split text into names and addresses",
        async move {
            let mut addresses = Person::all_in(&input.text);
            addresses.retain(|person| person.address.contains('@'));
            Ok(Output::of(&Addresses { addresses }))
        },
    ))
}
