//! Mail's accounts and mailboxes: reading them in a fixed number of Apple events, and finding the
//! one that a caller or one of Mail's references means.

use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::action::Context;
use crate::apps::kit::Resolver;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::Hidden;
use crate::text::{fold, given, quoted};

const LOCAL: &str = "On My Mac";
const MAILBOXES: [&str; 3] = ["mailboxes.name", "mailboxes.container", "mailboxes"];
const ALL_MAIL: &str = "All Mail";
/// A top-level mailbox with one of these names marks a Gmail account. All Mail is among them, as
/// Mail may leave its parent out of its path.
const GMAIL_NAMES: [&str; 3] = ["[Gmail]", "[Google Mail]", ALL_MAIL];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Inbox,
    Sent,
    Drafts,
    Trash,
    Junk,
}

/// For each role, Mail's term for the mailbox that unites those of all accounts, and the names that
/// servers give it. Callers use the first name.
const ROLES: [(Role, &str, &[&str]); 5] = [
    (Role::Inbox, "inbox", &["inbox"]),
    (
        Role::Sent,
        "sent mailbox",
        &["sent", "sent messages", "sent items", "sent mail"],
    ),
    (Role::Drafts, "drafts mailbox", &["drafts"]),
    (
        Role::Trash,
        "trash mailbox",
        &["trash", "deleted messages", "deleted items", "bin"],
    ),
    (Role::Junk, "junk mailbox", &["junk", "spam", "junk email"]),
];

#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
    bool => #[serde(skip_serializing_if = "std::ops::Not::not")],
)]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Account {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub full_name: String,
    pub addresses: Vec<String>,
    pub disabled: bool,
    #[serde(skip)]
    hidden: bool,
}

#[derive(Debug, Clone)]
pub struct Mailbox {
    /// The account's id, or empty for On My Mac.
    pub account: String,
    pub path: String,
    /// The account's name, and then the path.
    pub full_path: String,
    /// A hash that is the same in every process and release, as a message's id carries it.
    pub key: u32,
    /// The mailbox's position in its account, or None if only the index has it. It is reached by
    /// position, because names repeat and Mail fails to find some mailboxes by name.
    pub position: Option<usize>,
    pub role: Option<Role>,
    pub hidden: bool,
}

/// All accounts and mailboxes. Hidden ones are included, so that they are never taken for unknown.
#[derive(Default)]
pub struct Directory {
    pub accounts: Vec<Account>,
    pub mailboxes: Vec<Mailbox>,
}

impl Role {
    pub fn name(self) -> &'static str {
        ROLES[self as usize].2[0]
    }
}

impl Mailbox {
    pub fn new(account: Option<&Account>, path: &str, hidden: &Hidden) -> Self {
        let path = composed(path);
        let (id, name) = account.map_or(("", LOCAL), |account| (&account.id, &account.name));
        let names: Vec<&str> = [name].into_iter().chain(path.split('/')).collect();
        let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        Self {
            account: id.to_owned(),
            full_path: format!("{name}/{path}"),
            key: format!("{id}/{path}").bytes().fold(0x811c_9dc5, fnv),
            position: None,
            role: None,
            hidden: hidden.covers(&names) || account.is_some_and(|account| account.hidden),
            path,
        }
    }

    pub fn leaf(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Whether the mailbox that is now at its position, which Mail calls `name`, is still this one.
    pub fn is_named(&self, name: &Value) -> bool {
        name.text()
            .and_then(|name| self.path.strip_suffix(&composed(name)))
            .is_some_and(|parent| parent.is_empty() || parent.ends_with('/'))
    }

    pub fn object(&self) -> Result<Path> {
        let position = self.position.ok_or_else(|| {
            Error::not_found(format!("Mail does not list {}.", quoted(&self.full_path)))
        })?;
        Ok(owner(&self.account).to("mailboxes").at(position))
    }

    /// Whether this holds sent mail or drafts, which are told apart by recipient and not by sender.
    pub fn is_outgoing(&self) -> bool {
        matches!(self.role, Some(Role::Sent | Role::Drafts))
    }

    pub fn is_discarded(&self) -> bool {
        matches!(self.role, Some(Role::Trash | Role::Junk))
    }
}

/// macOS keeps some names with their accents apart, and Mail and its index need not agree.
fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// An account by its id, or the app, which holds the mailboxes of On My Mac.
pub fn owner(account: &str) -> Path {
    match account {
        "" => Path::app(),
        id => Path::app().to("accounts").id(id),
    }
}

/// The account id and the mailbox path in a reference that Mail gave.
fn account_and_path(reference: &Value) -> Option<(&str, String)> {
    let Value::Object(Path(steps)) = reference else {
        return None;
    };
    let (mut account, mut names) = ("", Vec::new());
    for pair in steps.windows(2) {
        match pair {
            [Step::Key(key), Step::Id(Value::Text(id))] if key.ends_with("ccounts") => account = id,
            [Step::Key(key), Step::Name(name)] if !key.ends_with("ccounts") => {
                names.push(name.as_str())
            }
            _ => (),
        }
    }
    Some((account, names.join("/"))).filter(|(_, path)| !path.is_empty())
}

impl Directory {
    pub async fn read(session: &mut Session, hidden: &Hidden) -> Result<Self> {
        let columns = ["name", "full name", "email addresses", "enabled"];
        let columns = [&columns[..], &MAILBOXES].concat();
        let accounts = Path::app().to("accounts");
        let table = session.table(&accounts, &["id"], &columns).await?;
        table.require(&["id", "name", "mailboxes.name"])?;
        let mut directory = Self::default();
        for row in table.rows() {
            let addresses = row.get("email addresses").items().iter();
            let addresses = Vec::from_iter(addresses.filter_map(Value::text).map(str::to_owned));
            let account = Account {
                id: row.text("id").to_owned(),
                name: row.text("name").to_owned(),
                full_name: row.text("full name").to_owned(),
                disabled: row.get("enabled").flag() == Some(false),
                hidden: hidden.covers(&[row.text("name")])
                    || addresses.iter().any(|own| hidden.covers(&[own])),
                addresses,
            };
            directory.add(Some(&account), MAILBOXES.map(|it| row.get(it)), hidden);
            directory.accounts.push(account);
        }
        let unified = ROLES.map(|(_, term, _)| format!("{term}.mailboxes"));
        let terms = MAILBOXES
            .into_iter()
            .chain(unified.iter().map(String::as_str));
        let reads = Vec::from_iter(terms.map(|terms| Op::get(Path::app().to(terms)).may_fail()));
        let values = session.all_or_null(&reads).await?;
        if let [names, containers, references, unified @ ..] = &values[..] {
            directory.add(None, [names, containers, references], hidden);
            directory.assign_roles(unified);
        }
        Ok(directory)
    }

    /// Adds an account's mailboxes. Mail lists nested mailboxes under their leaf names, so a path
    /// comes from the container or, failing that, from the mailbox's own reference.
    fn add(
        &mut self,
        account: Option<&Account>,
        [names, containers, references]: [&Value; 3],
        hidden: &Hidden,
    ) {
        for (position, name) in names.items().iter().enumerate() {
            let Some(name) = name.text() else { continue };
            let own = references.items().get(position).and_then(account_and_path);
            if account.is_none() && own.as_ref().is_some_and(|(id, _)| !id.is_empty()) {
                continue;
            }
            let path = match containers.items().get(position).and_then(account_and_path) {
                Some((_, parent)) => format!("{parent}/{name}"),
                None => own
                    .map(|(_, path)| path)
                    .filter(|path| composed(path).ends_with(&composed(name)))
                    .unwrap_or_else(|| name.to_owned()),
            };
            self.mailboxes.push(Mailbox {
                position: Some(position),
                ..Mailbox::new(account, &path, hidden)
            });
        }
    }

    /// Gives the mailboxes their roles. Names are localised, so Mail's unified mailboxes decide. A
    /// role is guessed from the name only for an account that its unified mailbox lacks.
    fn assign_roles(&mut self, unified: &[Value]) {
        for ((role, _, names), members) in ROLES.iter().zip(unified) {
            let members = members.items().iter();
            let named = Vec::from_iter(members.filter_map(|it| Some(self.referred_to(it)?.key)));
            let mut served: Vec<String> = Vec::new();
            for by_name in [false, true] {
                for mailbox in &mut self.mailboxes {
                    let fits = match by_name {
                        false => named.contains(&mailbox.key),
                        true => names
                            .contains(&fold(mailbox.path.trim_start_matches("[Gmail]/")).as_str()),
                    };
                    if fits && mailbox.role.is_none() && !served.contains(&mailbox.account) {
                        mailbox.role = Some(*role);
                        served.push(mailbox.account.clone());
                    }
                }
            }
        }
    }

    pub fn referred_to(&self, reference: &Value) -> Option<&Mailbox> {
        let (account, path) = account_and_path(reference)?;
        self.at(account, &path)
    }

    pub fn of_account(&self, account: &str) -> impl Iterator<Item = &Mailbox> {
        let all = self.mailboxes.iter();
        all.filter(move |mailbox| mailbox.account == account)
    }

    /// Finds a mailbox by its path. Mail may leave out of a path a parent such as `[Gmail]`, or the
    /// `INBOX` under which some servers keep everything, so a path also means the only mailbox that
    /// differs in that way.
    pub fn at(&self, account: &str, path: &str) -> Option<&Mailbox> {
        let path = composed(path);
        let exact = self.of_account(account).find(|own| own.path == path);
        exact.or_else(|| {
            let ends = |long: &str, short: &str| {
                long.strip_suffix(short)
                    .is_some_and(|rest| rest.ends_with("]/"))
            };
            let mut alike = self.of_account(account).filter(|own| {
                ends(&own.path, &path)
                    || ends(&path, &own.path)
                    || path.strip_prefix("INBOX/") == Some(own.path.as_str())
            });
            alike.next().filter(|_| alike.next().is_none())
        })
    }

    pub fn is_gmail(&self, account: &str) -> bool {
        let is_gmails =
            |it: &Mailbox| GMAIL_NAMES.contains(&it.path.split('/').next().unwrap_or_default());
        !account.is_empty() && self.of_account(account).any(is_gmails)
    }

    /// Returns Gmail's All Mail, which stands in for an archive: an archived message is only there.
    pub fn all_mail(&self, account: &str) -> Option<&Mailbox> {
        let found = self.at(account, &format!("{}/{ALL_MAIL}", GMAIL_NAMES[0]));
        let found = found.or_else(|| self.at(account, ALL_MAIL));
        found.filter(|mailbox| !mailbox.hidden && self.is_gmail(account))
    }

    /// Whether this is a Gmail account with a hidden mailbox. Gmail shows a message under each of
    /// its labels, and only the index tells which labels a message has.
    pub fn hides_a_label(&self, account: &str) -> bool {
        self.is_gmail(account) && self.of_account(account).any(|mailbox| mailbox.hidden)
    }

    /// Returns the mailboxes that stand for a Gmail account's labels. Other accounts have none.
    pub fn labels(&self, account: &str) -> Vec<&Mailbox> {
        if !self.is_gmail(account) {
            return Vec::new();
        }
        let all_mail = self.all_mail(account).map(|it| it.key);
        let is_label = |it: &&Mailbox| {
            matches!(it.role, None | Some(Role::Inbox | Role::Sent))
                && Some(it.key) != all_mail
                && !GMAIL_NAMES.contains(&it.path.as_str())
                && !it.hidden
        };
        self.of_account(account).filter(is_label).collect()
    }

    /// Tells the journal that a change touches this mailbox, by every name that can hide it.
    pub fn note_place(&self, mailbox: &Mailbox, context: &Context) {
        let account = self.accounts.iter().find(|it| it.id == mailbox.account);
        let name = account.map_or(LOCAL, |account| &account.name);
        context.note_place(&Vec::from_iter(
            [name].into_iter().chain(mailbox.path.split('/')),
        ));
        for address in account.iter().flat_map(|account| &account.addresses) {
            context.note_place(&[address]);
        }
    }

    pub fn visible(&self) -> impl Iterator<Item = &Mailbox> {
        self.mailboxes.iter().filter(|mailbox| !mailbox.hidden)
    }

    /// The inboxes of the accounts that are switched on.
    pub fn active_inboxes(&self) -> impl Iterator<Item = &Mailbox> {
        let is_off = |id: &str| self.accounts.iter().any(|it| it.id == id && it.disabled);
        (self.visible()).filter(move |it| it.role == Some(Role::Inbox) && !is_off(&it.account))
    }

    pub fn visible_accounts(&self) -> impl Iterator<Item = &Account> {
        self.accounts.iter().filter(|account| !account.hidden)
    }

    pub fn by_key(&self, key: u32) -> Option<&Mailbox> {
        self.visible().find(|mailbox| mailbox.key == key)
    }

    /// The account with this name, address or id.
    pub fn account(&self, given: &str) -> Result<&Account> {
        Resolver::new("account", self.visible_accounts(), |it| &it.name)
            .with_ids(|it| &it.id)
            .with_aliases(|it| it.addresses.clone())
            .with_detail(|it| it.addresses.join(", "))
            .one(given)
    }

    pub fn account_if_given(&self, name: &str) -> Result<Option<&Account>> {
        given(name).map(|name| self.account(name)).transpose()
    }

    /// Returns the mailbox that `given` names, or for a role such as `inbox` each account's mailbox
    /// with that role. `account` is an id.
    pub fn named(&self, given: &str, account: Option<&str>) -> Result<Vec<&Mailbox>> {
        let given = given.trim().trim_matches('/');
        let all = || (self.visible()).filter(|it| account.is_none_or(|id| it.account == id));
        let role = fold(given);
        let by_role = Vec::from_iter(all().filter(|it| it.role.map(Role::name) == Some(&role)));
        if !by_role.is_empty() {
            return Ok(by_role);
        }
        let resolver = || Resolver::new("mailbox", all(), |it| &it.full_path);
        let whole = resolver().with_aliases(|it| Vec::from_iter(account.map(|_| it.path.clone())));
        // The end of a path counts only if no mailbox has that as its whole path.
        let mut found = whole.matching(given);
        if found.is_empty() {
            let ends = |it: &Mailbox| {
                let slashes = it.full_path.match_indices('/');
                Vec::from_iter(slashes.map(|(at, _)| it.full_path[at + 1..].to_owned()))
            };
            found = resolver().with_aliases(ends).matching(given);
        }
        let resolver = whole.with_advice("mail.mailboxes lists them all.");
        Ok(vec![resolver.only(given, found)?])
    }
}
