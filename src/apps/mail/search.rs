//! `mail.search`: by the index if it can be read, and otherwise in the newest mail.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::directory::{Directory, Role};
use super::filter::{Filter, Listed, Summary, Words, words_of};
use super::locator::LABELS_UNKNOWN;
use super::lookup::{Found, Query};
use super::{Mail, reading, recent};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::text::dates;
use crate::text::dates::PastRange;
use crate::text::{counted, given};

const DEFAULT_LIMIT: usize = 20;
const DEFAULT_BODIES: usize = 2000;
/// By Apple events, a large mailbox takes about a third of a second for each message.
const DEFAULT_RECENT: usize = 50;
const MAX_RECENT: usize = 1000;
/// A larger `limit` means "all", as a workflow's does, and is no reason to keep Mail busy for minutes.
const MAX_LIMIT_READ_FOR: usize = 200;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Words in the subject or sender.
    query: String,
    from: String,
    to: String,
    subject: String,
    /// Words in the text. Slower.
    text: String,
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
    #[schemars(range(min = 1, max = 20000))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Matches {
    now: String,
    bodies_searched: Option<usize>,
    /// All that was read, where Mail's index could not be.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    searched: Vec<Searched>,
    /// Only if every match was seen.
    total: Option<usize>,
    messages: Vec<Listed>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Searched {
    mailbox: String,
    newest: usize,
    of: usize,
    back_to: Option<String>,
}

impl Input {
    fn filter(&self, now: &ZonedDateTime) -> Result<Filter> {
        let (since, until) = PastRange::parse(&self.since, &self.until, now)?.bounds();
        Ok(Filter {
            words: Words::new(
                [&self.query, &self.subject, &self.from, &self.to].map(|text| given(text)),
            )?,
            body: words_of(given(&self.text)),
            since,
            until,
            unread: self.unread,
            flagged: self.flagged,
            has_attachment: self.has_attachment,
        })
    }

    /// Where a search that found nothing did not look.
    fn elsewhere(&self) -> Option<String> {
        let hints = [
            given(&self.query)
                .map(|_| "`query` looks only in subjects and senders, so try `text` or `to`."),
            given(&self.mailbox)
                .is_none()
                .then_some("Trash and junk are searched only when named as `mailbox`."),
        ];
        let hints: Vec<_> = hints.into_iter().flatten().collect();
        (!hints.is_empty()).then(|| hints.join(" "))
    }

    /// The account's id and the mailboxes' keys.
    fn scope(&self, directory: &Directory) -> Result<(Option<String>, Vec<u32>)> {
        let account = given(&self.account)
            .map(|name| directory.account(name))
            .transpose()?
            .map(|account| account.id.clone());
        let mailboxes = given(&self.mailbox)
            .map(|name| directory.named(name, account.as_deref()))
            .transpose()?;
        Ok((
            account,
            mailboxes
                .iter()
                .flatten()
                .map(|mailbox| mailbox.key)
                .collect(),
        ))
    }
}

pub async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned> {
    let now = ZonedDateTime::now();
    let filter = input.filter(&now)?;
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(DEFAULT_LIMIT),
        &context,
    )?;
    Ok(reading("Search Mail", async move {
        let (directory, (account, mailboxes)) = mail
            .resolve(&context, |directory| input.scope(directory))
            .await?;
        let (start, limit) = page.window();
        let query = Arc::new(Query {
            filter,
            mailboxes,
            account,
            start,
            limit,
            scan: input.scan.unwrap_or(DEFAULT_BODIES),
        });
        let mut answer = Answer::default();
        answer.result.now = dates::describe_now(&now);
        let shared = Arc::clone(&query);
        let found = mail.indexed(&directory, move |index| index.search(&shared));
        let found = found.await?.map_err(Error::from).and_then(|found| {
            match !query.mailboxes.is_empty() && found.unlisted == query.mailboxes {
                true => Err(Error::failed("Mail's index has no mailbox of that name.")),
                false => Ok(found),
            }
        });
        match found {
            Ok(found) => answer.take_indexed(found, &query, &directory),
            Err(why) if !query.filter.body.is_empty() => {
                return Err(Error::new(
                    why.kind,
                    format!(
                        "`text` can only be searched in Mail's files. {why} Until then, search by `query`, `from` or `subject`."
                    ),
                ));
            }
            Err(why) => {
                let asked = answer
                    .ask_mail(&mail, &directory, &query, input.scan, &why, &context)
                    .await;
                asked.inspect_err(|_| mail.forget_directory())?;
            }
        }
        if answer.count == 0 {
            answer.notes.extend(input.elsewhere());
        }
        let mut result = answer.result;
        result.total = answer.is_whole.then_some(answer.count);
        (result.messages, result.next_cursor) =
            page.beside(&result).take(0..answer.count, |position| {
                answer.page[position - start].listed()
            });
        Ok(Output::of(&result).with_notes(answer.notes))
    }))
}

#[derive(Default)]
struct Answer {
    result: Matches,
    notes: Vec<String>,
    page: Vec<Summary>,
    count: usize,
    /// Whether `count` is that of all the matches.
    is_whole: bool,
}

impl Answer {
    fn take_indexed(&mut self, found: Found, query: &Query, directory: &Directory) {
        self.result.bodies_searched = (!query.filter.body.is_empty()).then_some(found.bodies_read);
        if let Some(next) = &found.stopped_at {
            self.notes.push(format!(
                "The search stopped after {} messages, at {}. For older ones, pass that as `until`, raise `scan`, or add another filter.",
                query.scan,
                dates::shown(next.date + jiff::SignedDuration::from_secs(1))
            ));
        }
        if found.bodies_missing > 0 {
            self.notes.push(format!(
                "Not searched: {} whose text Mail keeps in no file that can be read.",
                counted(found.bodies_missing, "message")
            ));
        }
        if found.unplaced > 0 {
            self.notes.push(format!(
                "Not searched: {} in mailboxes that Mail does not list.",
                counted(found.unplaced as usize, "message")
            ));
        }
        for mailbox in directory
            .visible()
            .filter(|mailbox| found.unlisted.contains(&mailbox.key))
        {
            self.notes.push(format!(
                "Not searched: {}, which Mail's index lacks. Name it alone as `mailbox`.",
                mailbox.full_path
            ));
        }
        self.is_whole = found.count <= query.start.saturating_add(query.limit)
            && found.stopped_at.is_none()
            && found.bodies_missing == 0
            && found.unlisted.is_empty();
        (self.page, self.count) = (found.page, found.count);
    }

    async fn ask_mail(
        &mut self,
        mail: &Mail,
        directory: &Directory,
        query: &Query,
        scan: Option<usize>,
        why: &Error,
        context: &Context,
    ) -> Result<()> {
        let end = query.start.saturating_add(query.limit);
        let usual = if query.filter.is_selective() || query.limit > MAX_LIMIT_READ_FOR {
            DEFAULT_RECENT
        } else {
            end.saturating_add(1)
        };
        let most = scan.unwrap_or(usual).min(MAX_RECENT);
        let mailboxes = directory
            .visible()
            .filter(|mailbox| match &query.mailboxes[..] {
                [] => {
                    mailbox.role == Some(Role::Inbox)
                        && query
                            .account
                            .as_ref()
                            .is_none_or(|id| mailbox.account == *id)
                }
                keys => keys.contains(&mailbox.key),
            });
        let (closed, mailboxes): (Vec<_>, Vec<_>) =
            mailboxes.partition(|mailbox| directory.hides_a_label(&mailbox.account));
        if !closed.is_empty() {
            if mailboxes.is_empty() {
                return Err(Error::refused(format!("{LABELS_UNKNOWN} {why}")));
            }
            self.notes.push(LABELS_UNKNOWN.to_owned());
        }
        let mut session = mail.session(context).await?;
        let (mut matches, mut searched, mut is_cut) = (Vec::new(), Vec::new(), false);
        for mailbox in mailboxes {
            context.report(format!("Reading {}", mailbox.full_path));
            let recent = recent::read(&mut session, mailbox, &query.filter, most).await?;
            let is_doubtful = recent.total == 0
                && mailbox.role == Some(Role::Inbox)
                && directory.is_gmail(&mailbox.account);
            if is_doubtful {
                self.notes.push(format!(
                    "Mail gives {} as empty, which it can do for a Gmail inbox that is not. Try that account's All Mail as `mailbox`.",
                    mailbox.full_path
                ));
            }
            is_cut |= recent.cut_at.is_some() || is_doubtful;
            searched.push(Searched {
                mailbox: mailbox.full_path.clone(),
                newest: recent.read,
                of: recent.total,
                back_to: recent.cut_at.map(dates::shown),
            });
            matches.extend(recent.matches);
        }
        if searched.is_empty() {
            return Err(Error::bad_input(format!(
                "Mail shows no inbox to search, so name a `mailbox`. {why}"
            )));
        }
        let mut seen = HashSet::new();
        matches.retain(|summary| seen.insert(summary.row));
        matches.sort_by_key(|summary| Reverse((summary.date, summary.row)));
        (self.count, self.is_whole) = (
            matches.len(),
            !is_cut && closed.is_empty() && !query.mailboxes.is_empty(),
        );
        self.page = matches.into_iter().skip(query.start).collect();
        self.result.searched = searched;
        if !self.is_whole {
            self.notes.push(format!(
                "Only what `searched` lists was read, so other mail may match too. Name a `mailbox`, or raise `scan` (at most {MAX_RECENT}, and slow). Mail's index would cover everything at once. {why}"
            ));
        }
        if query.filter.words.may_name_a_recipient() {
            self.is_whole = false;
            self.notes
                .push("Without Mail's index, `to` finds addresses and not names.".to_owned());
        }
        Ok(())
    }
}
