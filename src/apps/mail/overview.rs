//! The small actions that are about no one message: listing mailboxes, accounts and signatures,
//! fetching new mail, and splitting a header into addresses.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::directory::{Account, Directory, Mailbox, Role, owner};
use super::email::Person;
use super::index::Counts;
use super::{APP, Mail};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Listed, Listing, Search};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Row, Session};
use crate::policy::{Content, Effect, Plan};

const SIGNATURES: &str = "mail.signatures";
const PARSE_ADDRESSES: &str = "mail.parse_addresses";

pub fn mailboxes_action(mail: &Arc<Mail>) -> Action {
    let description = "List Mail's mailboxes by full path, with unread counts.";
    Action::new("mail.mailboxes", Effect::Read, description, mail, mailboxes)
        .keywords("email folders labels how many")
}

#[derive(Deserialize, JsonSchema)]
struct MailboxesInput {
    /// Only this account's, by name or address.
    #[serde(default)]
    account: String,
    #[serde(flatten)]
    search: Search,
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

impl Listed for Counted {
    const KEY: &'static str = "mailboxes";
    const MAY_BE_INCOMPLETE: bool = true;
}

async fn mailboxes(
    mail: Arc<Mail>,
    MailboxesInput { account, search }: MailboxesInput,
    context: Context,
) -> Result<Planned<Listing<Counted>>> {
    let page = search.paging.page(usize::MAX, &context)?;
    let mut plan = APP.read_plan("List Mail's mailboxes");
    Ok(plan.returns(Content::Own).commit(async move {
        let directory = mail.fresh_directory(&context).await?;
        let account = directory.account_if_given(&account)?;
        let mut found = Vec::from_iter(directory.visible());
        found.retain(|it| {
            account.is_none_or(|account| it.account == account.id)
                && (search.query).matches(&[&it.full_path, it.role.map_or("", Role::name)])
        });
        let indexed = mail.read_index(&directory, &context, |index| index.counts());
        let (counts, gaps) = match indexed.await? {
            Ok(counts) => {
                let gaps = uncounted(&directory, &found, &counts);
                (counts, gaps)
            }
            Err(why) => (
                unread_counts(&mut APP.session(&mail.mac, &context).await?, &directory).await?,
                vec![format!(
                    "Every mailbox is listed, but the messages are not counted, and the unread \
                     counts are Mail's own, which can be stale or missing. {why}"
                )],
            ),
        };
        let render = |mailbox: &&Mailbox| {
            let Counts { unread, messages } = counts.get(&mailbox.key).copied().unwrap_or_default();
            Counted {
                path: mailbox.full_path.clone(),
                role: mailbox.role.map(Role::name),
                unread: NonZero::new(unread),
                messages: NonZero::new(messages),
            }
        };
        let listing = page.beside(&gaps).list(&found, |it| it.key, render)?;
        Ok(Output::new(listing.partial(gaps)))
    }))
}

/// Names the inboxes that the index lacks. Any other mailbox that it lacks is taken to be one that
/// only holds mailboxes, as `[Gmail]` does.
fn uncounted(
    directory: &Directory,
    listed: &[&Mailbox],
    counts: &HashMap<u32, Counts>,
) -> Vec<String> {
    let lacking = (directory.active_inboxes())
        .filter(|inbox| !counts.contains_key(&inbox.key))
        .filter(|inbox| listed.iter().any(|it| it.key == inbox.key));
    let gap = |it: &Mailbox| format!("Not counted: {}, which Mail's index lacks.", it.full_path);
    lacking.map(gap).collect()
}

/// Each mailbox's unread count by its key. The totals are 0, as each would take an Apple event.
async fn unread_counts(
    session: &mut Session,
    directory: &Directory,
) -> Result<HashMap<u32, Counts>> {
    let accounts = directory.visible_accounts().map(|it| it.id.as_str());
    let owners = Vec::from_iter(accounts.chain([""]));
    let read = |id: &&str| Op::get(owner(id).to("mailboxes.unread count")).may_fail();
    let reads = Vec::from_iter(owners.iter().map(read));
    let columns = session.all_or_null(&reads).await?;
    let columns: HashMap<_, _> = owners.into_iter().zip(columns).collect();
    let count = |mailbox: &Mailbox| {
        let column = columns.get(mailbox.account.as_str())?.items();
        let unread = column.get(mailbox.position?)?.number()? as i64;
        Some((
            mailbox.key,
            Counts {
                unread,
                messages: 0,
            },
        ))
    };
    Ok(directory.visible().filter_map(count).collect())
}

pub fn accounts_action(mail: &Arc<Mail>) -> Action {
    let description = "List Mail's accounts and their addresses.";
    Action::new("mail.accounts", Effect::Read, description, mail, accounts)
        .keywords("my own email aliases gmail icloud exchange")
}

impl Listed for Account {
    const KEY: &'static str = "accounts";
}

async fn accounts(
    mail: Arc<Mail>,
    Search { query, paging }: Search,
    context: Context,
) -> Result<Planned<Listing<Account>>> {
    let page = paging.page(usize::MAX, &context)?;
    let mut plan = APP.read_plan("List Mail's accounts");
    Ok(plan.returns(Content::Own).commit(async move {
        let directory = mail.fresh_directory(&context).await?;
        let mut found = Vec::from_iter(directory.visible_accounts());
        found.retain(|it| query.matches(&[&it.name, &it.full_name, &it.addresses.join(" ")]));
        let listing = page.list(&found, |it| &it.id, |it| (*it).clone())?;
        Ok(Output::new(listing))
    }))
}

pub fn signatures_action(mail: &Arc<Mail>) -> Action {
    let description = "List Mail's signatures.";
    Action::new(SIGNATURES, Effect::Read, description, mail, signatures)
        .keywords("email sign-off footer")
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Signature {
    pub name: String,
    pub text: String,
}

impl Listed for Signature {
    const KEY: &'static str = "signatures";
}

async fn signatures(
    mail: Arc<Mail>,
    Search { query, paging }: Search,
    context: Context,
) -> Result<Planned<Listing<Signature>>> {
    let page = paging.page(usize::MAX, &context)?;
    let mut plan = APP.read_plan("List Mail's signatures");
    Ok(plan.returns(Content::Own).commit(async move {
        let mut found = read_signatures(&mut APP.session(&mail.mac, &context).await?).await?;
        found.retain(|it| query.matches(&[&it.name, &it.text]));
        let listing = page.list(&found, |it| &it.name, Signature::clone)?;
        Ok(Output::new(listing))
    }))
}

pub async fn read_signatures(session: &mut Session) -> Result<Vec<Signature>> {
    let signatures = Path::app().to("signatures");
    let table = session
        .columns(&signatures, &[], &["name", "content"])
        .await?;
    let signature = |row: Row| Signature {
        name: row.text("name").to_owned(),
        text: row.text("content").to_owned(),
    };
    Ok(table.rows().map(signature).collect())
}

pub fn check_action(mail: &Arc<Mail>) -> Action {
    let description = "Have Mail fetch new mail from its servers.";
    Action::new("mail.check", Effect::Write, description, mail, check)
        .keywords("email refresh sync download")
}

#[derive(Deserialize, JsonSchema)]
struct CheckInput {
    /// Only this account, by name or address.
    #[serde(default)]
    account: String,
}

#[derive(Serialize, JsonSchema)]
struct Checked {
    /// The accounts' names.
    checking: Vec<String>,
}

async fn check(mail: Arc<Mail>, input: CheckInput, context: Context) -> Result<Planned<Checked>> {
    let mut plan = Plan::new(Effect::Write, "Have Mail check for new mail");
    plan.returns(Content::Own).changes_items(0);
    Ok(plan.commit(async move {
        let directory = mail.fresh_directory(&context).await?;
        let accounts = match directory.account_if_given(&input.account)? {
            Some(account) => vec![account],
            None => Vec::from_iter(directory.visible_accounts().filter(|it| !it.disabled)),
        };
        let check = |id| Op::command("check for new mail", None, [("for", owner(id).into())]);
        let ops = Vec::from_iter(accounts.iter().map(|account| check(&account.id)));
        APP.session(&mail.mac, &context).await?.all(&ops).await?;
        let checking = accounts.iter().map(|it| it.name.clone()).collect();
        let note = "Mail fetches in the background, and does not say when it is done. Search in a \
                    few seconds.";
        let output = Output::new(Checked { checking }).with_notes([note]);
        Ok(output.with_inverse(Inverse::NOTHING))
    }))
}

pub fn parse_addresses_action(mail: &Arc<Mail>) -> Action {
    let description = "Split a header such as `Sam <sam@example.com>` into names and addresses.";
    Action::new(PARSE_ADDRESSES, Effect::Read, description, mail, parse).keywords("extract email")
}

#[derive(Deserialize, JsonSchema)]
struct AddressesInput {
    /// Such as: Sam Lee <sam@example.com>, bo@example.com
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct Addresses {
    addresses: Vec<Person>,
}

async fn parse(_: Arc<Mail>, input: AddressesInput, _: Context) -> Result<Planned<Addresses>> {
    let mut plan = APP.read_plan("Split text into names and addresses");
    Ok(plan.returns(Content::Own).commit(async move {
        let mut addresses = Person::all_in(&input.text);
        addresses.retain(|person| person.address.contains('@'));
        Ok(Output::new(Addresses { addresses }))
    }))
}
