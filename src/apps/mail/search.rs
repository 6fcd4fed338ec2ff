//! `mail.search`: in the index if that can be read, and otherwise in the newest mail.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::num::NonZero;
use std::sync::Arc;

use jiff::{SignedDuration, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::directory::{Directory, Role};
use super::filter::{Filter, Summary, Words};
use super::index::Found;
use super::locator::LABELS_UNKNOWN;
use super::{APP, Mail, recent};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::contacts::Lookup;
use crate::apps::kit::{Dated, Listed, Listing, Page, Paging, Query, dated};
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Effect;
use crate::text::dates::{self, PastRange};
use crate::text::handle::Kind;
use crate::text::{counted, given, shorten};

const DEFAULT_LIMIT: usize = 20;
/// The cap on `limit`, which is needed because every match up to the limit is read at once.
const MAX_LIMIT: usize = 20_000;
const DEFAULT_BODIES: usize = 2000;
/// By Apple events, a large mailbox takes about a third of a second for each message.
const DEFAULT_RECENT: usize = 50;
const MAX_RECENT: usize = 1000;
/// A larger `limit` means "all", as a workflow's does, and is no reason to keep Mail busy for
/// minutes.
const MAX_LIMIT_BY_EVENTS: usize = 200;
const MAX_TEXT_CHARS: usize = 300;

pub fn action(mail: &Arc<Mail>) -> Action {
    let description =
        "Find email in all accounts, newest first. Leaves out trash and junk unless named.";
    Action::new("mail.search", Effect::Read, description, mail, plan)
        .tool("mail_search")
        .keywords(
            "e-mail inbox unread new latest recent received got wrote from sender subject flagged \
             list show check newsletter receipt invoice confirmation heard back gmail",
        )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// Words in the subject or sender.
    query: Query,
    from: Query,
    to: Query,
    subject: Query,
    /// Words in the text. Slower.
    text: Query,
    /// A path, or inbox, sent, drafts, trash or junk.
    mailbox: String,
    account: String,
    /// Such as 2027-01-05 or 3 days ago.
    since: String,
    until: String,
    unread: Option<bool>,
    flagged: Option<bool>,
    has_attachment: Option<bool>,
    /// How many messages a partial search reads.
    #[schemars(range(min = 1, max = 20000))]
    scan: Option<usize>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct Matches {
    #[serde(flatten)]
    coverage: Dated<Coverage>,
    #[serde(flatten)]
    listing: Listing<Match>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
struct Coverage {
    bodies_searched: Option<usize>,
    /// All that was read, where Mail's index could not be.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    searched: Vec<Searched>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Searched {
    mailbox: String,
    newest: usize,
    of: usize,
    back_to: Option<String>,
}

#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Match {
    id: String,
    date: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    from: String,
    /// Only for sent mail and drafts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    to: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    subject: String,
    mailbox: String,
    unread: bool,
    flagged: bool,
    attachments: Option<NonZero<usize>>,
}

impl Listed for Match {
    const KEY: &'static str = "messages";
    const MAY_BE_INCOMPLETE: bool = true;
}

impl Match {
    fn of(summary: &Summary) -> Self {
        Self {
            id: summary.locator().to_string(),
            date: dates::shown(summary.date),
            from: shorten(&summary.from, MAX_TEXT_CHARS),
            to: summary.to.clone(),
            subject: shorten(&summary.subject, MAX_TEXT_CHARS),
            mailbox: summary.mailbox.full_path.clone(),
            unread: summary.unread,
            flagged: summary.flagged,
            attachments: NonZero::new(summary.attachments),
        }
    }
}

/// What either route found.
#[derive(Default)]
struct Answer {
    /// The matches after the cursor, newest first.
    matches: Vec<Summary>,
    /// Whether those are all, and not only enough for one page.
    has_every_match: bool,
    coverage: Coverage,
    /// The reasons why other mail may match too.
    gaps: Vec<String>,
    notes: Vec<String>,
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Matches>> {
    let now = ZonedDateTime::now();
    let (since, until) = PastRange::parse(&input.since, &input.until, &now)?.bounds();
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let page = page.at_most(MAX_LIMIT);
    let mut filter = Filter {
        query: Words::new(input.query),
        subject: Words::new(input.subject),
        from: Words::new(input.from),
        to: Words::new(input.to),
        text: input.text,
        since,
        until,
        unread: input.unread,
        flagged: input.flagged,
        has_attachment: input.has_attachment,
        mailboxes: Vec::new(),
        account: None,
        after: page.after()?,
    };
    Ok(APP.read_plan("Search Mail").commit(async move {
        let scope = |directory: &Directory| scope(directory, &input.account, &input.mailbox);
        let directory = mail
            .directory_that(&context, |it| scope(it).is_ok())
            .await?;
        (filter.account, filter.mailboxes) = scope(&directory)?;
        for words in [&mut filter.from, &mut filter.to] {
            *words = Words::new(with_own_addresses(&words.query, &directory)?);
        }
        let contacts_gap = match add_contacts(&mail, &mut filter, &context).await {
            Ok(()) => None,
            // The words of a relation such as "my wife" would match nothing by themselves.
            Err(unknown) if unknown.kind == ErrorKind::NotFound => return Err(unknown),
            Err(why) => Some(format!("The name was not looked up in Contacts. {why}")),
        };
        let search = Search {
            mail,
            directory,
            filter: Arc::new(filter),
            page,
            scan: input.scan,
            context,
        };
        let mut answer = search.run().await?;
        answer.gaps.extend(contacts_gap);
        if answer.matches.is_empty() {
            answer.notes.extend(unsearched(&search.filter));
        }
        let coverage = dated(answer.coverage);
        let page = page.beside(&(&coverage, &answer.gaps));
        let mut listing = page.list_sorted(&answer.matches, Summary::sort_key, Match::of);
        if answer.has_every_match {
            listing = listing.with_total(page.shown_before().saturating_add(answer.matches.len()));
        } else if !search.filter.text.is_empty() && search.filter.after.is_some() {
            // An earlier page may have passed over texts that it could not read.
            listing = listing.without_total();
        }
        let listing = listing.partial(answer.gaps);
        Ok(Output::new(Matches { coverage, listing }).with_notes(answer.notes))
    }))
}

/// The id of the account and the keys of the mailboxes that the caller named.
fn scope(
    directory: &Directory,
    account: &str,
    mailbox: &str,
) -> Result<(Option<String>, Vec<u32>)> {
    let account = directory.account_if_given(account)?.map(|it| it.id.clone());
    let mailboxes = match given(mailbox) {
        Some(name) => directory.named(name, account.as_deref())?,
        None => Vec::new(),
    };
    Ok((account, mailboxes.iter().map(|it| it.key).collect()))
}

/// Replaces `me` by the addresses of the user's accounts. As a word it would match `acme`.
fn with_own_addresses(query: &Query, directory: &Directory) -> Result<Query> {
    let mut alternatives = query.written_alternatives();
    let before = alternatives.len();
    alternatives.retain(|it| !it.trim().eq_ignore_ascii_case("me"));
    if alternatives.len() == before {
        return Ok(query.clone());
    }
    let own = Vec::from_iter(directory.visible_accounts().flat_map(|it| &it.addresses));
    if own.is_empty() {
        return Err(Error::not_found(
            "Mail has no account with an address, so `me` is nobody.",
        ));
    }
    alternatives.extend(own.into_iter().cloned());
    Query::parse(&json!(alternatives).to_string())
}

/// Lets a contact's name in `from` or `to` stand for the addresses on their card too.
async fn add_contacts(mail: &Mail, filter: &mut Filter, context: &Context) -> Result<()> {
    let mut lookup = Lookup::new(&mail.mac, context);
    for words in [&mut filter.from, &mut filter.to] {
        let names = words.query.written_alternatives();
        for name in names.iter().filter(|name| !name.contains(['@', '*'])) {
            let name = name.trim().trim_matches('"');
            let addresses = lookup.handles_of(name, &[Kind::Email]).await?;
            words.contacts.extend(addresses);
        }
    }
    Ok(())
}

/// A note on where a search that found nothing did not look.
fn unsearched(filter: &Filter) -> Option<String> {
    let mut hints = Vec::new();
    if !filter.query.is_empty() {
        hints.push("`query` looks only in subjects and senders, so try `text` or `to`.");
    }
    if filter.mailboxes.is_empty() {
        hints.push("Trash and junk are searched only when named as `mailbox`.");
    }
    (!hints.is_empty()).then(|| hints.join(" "))
}

struct Search {
    mail: Arc<Mail>,
    directory: Arc<Directory>,
    filter: Arc<Filter>,
    page: Page,
    scan: Option<usize>,
    context: Context,
}

impl Search {
    async fn run(&self) -> Result<Answer> {
        let (filter, limit) = (Arc::clone(&self.filter), self.page.limit());
        let max_bodies = self.scan.unwrap_or(DEFAULT_BODIES);
        let found = (self.mail).read_index(&self.directory, &self.context, move |index| {
            index.search(&filter, limit, max_bodies)
        });
        let why = match found.await? {
            Ok(found) if found.unlisted.is_empty() || found.unlisted != self.filter.mailboxes => {
                return Ok(self.answer_from_index(found, max_bodies));
            }
            Ok(_) => Error::failed("Mail's index has no mailbox of that name."),
            Err(why) => why,
        };
        if !self.filter.text.is_empty() {
            let message = format!(
                "`text` can only be searched in Mail's files. {why} Until then, search by `query`, \
                 `from` or `subject`."
            );
            return Err(Error::new(why.kind, message));
        }
        let answer = self.ask_mail(&why).await;
        answer.inspect_err(|_| self.mail.forget_directory())
    }

    fn answer_from_index(&self, found: Found, max_bodies: usize) -> Answer {
        let mut answer = Answer::default();
        if let Some(next) = &found.stopped_at {
            answer.gaps.push(format!(
                "The search stopped after {max_bodies} messages, at {}. For older ones, pass that \
                 as `until`, raise `scan`, or add another filter.",
                dates::shown(next.date + SignedDuration::from_secs(1))
            ));
        }
        if found.bodies_missing > 0 {
            answer.gaps.push(format!(
                "Not searched: {} whose text Mail keeps in no file that can be read.",
                counted(found.bodies_missing, "message")
            ));
        }
        for mailbox in (self.directory.visible()).filter(|it| found.unlisted.contains(&it.key)) {
            answer.gaps.push(format!(
                "Not searched: {}, which Mail's index lacks. Name it alone as `mailbox`.",
                mailbox.full_path
            ));
        }
        // The user cannot see these mailboxes in Mail either, so the answer is whole without them.
        if found.has_unplaced {
            let note = "Not searched: mailboxes that Mail does not list.";
            answer.notes.push(note.to_owned());
        }
        answer.coverage.bodies_searched =
            (!self.filter.text.is_empty()).then_some(found.bodies_read);
        answer.matches = found.matches;
        answer
    }

    /// Searches the newest messages by Apple events. `why` says why the index was of no use.
    async fn ask_mail(&self, why: &Error) -> Result<Answer> {
        let (directory, filter, limit) = (&self.directory, &self.filter, self.page.limit());
        let default_count = match filter.is_selective() || limit > MAX_LIMIT_BY_EVENTS {
            true => DEFAULT_RECENT,
            false => self.page.shown_before().saturating_add(limit + 1),
        };
        let count = self.scan.unwrap_or(default_count).min(MAX_RECENT);
        let (closed, mailboxes): (Vec<_>, Vec<_>) = (directory.visible())
            .filter(|mailbox| filter.covers(mailbox, mailbox.role == Some(Role::Inbox)))
            .partition(|mailbox| directory.hides_a_label(&mailbox.account));
        if mailboxes.is_empty() {
            return Err(match closed.is_empty() {
                true => Error::bad_input(format!(
                    "Mail shows no inbox to search, so name a `mailbox`. {why}"
                )),
                false => Error::refused(format!("{LABELS_UNKNOWN} {why}")),
            });
        }
        let mut answer = Answer::default();
        (answer.gaps).extend(closed.first().map(|_| LABELS_UNKNOWN.to_owned()));
        let mut session = APP.session(&self.mail.mac, &self.context).await?;
        let mut newest_cut = None;
        for mailbox in mailboxes {
            (self.context).set_status(format!("Reading {}", mailbox.full_path));
            let recent = recent::read(&mut session, mailbox, filter, count).await?;
            let is_inbox = mailbox.role == Some(Role::Inbox);
            if recent.total == 0 && is_inbox && directory.is_gmail(&mailbox.account) {
                answer.gaps.push(format!(
                    "Mail gives {} as empty, which it can do for a Gmail inbox that is not. Try \
                     that account's All Mail as `mailbox`.",
                    mailbox.full_path
                ));
            }
            newest_cut = newest_cut.max(recent.cut_at);
            answer.coverage.searched.push(Searched {
                mailbox: mailbox.full_path.clone(),
                newest: recent.read,
                of: recent.total,
                back_to: recent.cut_at.map(dates::shown),
            });
            answer.matches.extend(recent.matches);
        }
        let mut seen = HashSet::new();
        answer.matches.retain(|summary| seen.insert(summary.row));
        answer.matches.sort_by_key(|it| Reverse(it.sort_key()));
        answer.has_every_match = newest_cut.is_none();
        // A plain list of the newest is whole if the next page starts within what was read.
        let next = answer.matches.get(limit).filter(|_| !filter.is_selective());
        let is_cut = newest_cut.is_some_and(|cut| next.is_none_or(|next| next.date < cut));
        if is_cut || filter.mailboxes.is_empty() || !answer.gaps.is_empty() {
            answer.gaps.push(format!(
                "Only what `searched` lists was read, so other mail may match too. Name a \
                 `mailbox`, or raise `scan` (at most {MAX_RECENT}, and slow). Mail's index would \
                 cover everything at once. {why}"
            ));
        }
        if filter.to.query.terms().any(|term| !term.contains('@')) {
            let gap = "Without Mail's index, `to` finds addresses and contacts, and not names.";
            answer.gaps.push(gap.to_owned());
        }
        Ok(answer)
    }
}
