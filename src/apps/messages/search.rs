//! `messages.search`: finds messages by their words, reads a chat's history and lists the unread.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::stored_date;
use super::directory::{Directory, Person};
use super::message::{self, Message};
use super::names::Names;
use super::scan::{Filter, Senders};
use super::{APP, Messages, SEARCH, page};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Listed, Listing, Paging, Query, dated};
use crate::error::{ErrorKind, Result};
use crate::policy::Effect;
use crate::text::dates::PastRange;
use crate::text::{counted, given};

pub fn action(messages: &Arc<Messages>) -> Action {
    let description =
        "Search or read texts in Messages, newest first. Off until the user allows it.";
    Action::new(SEARCH, Effect::Read, description, messages, plan)
        .tool("messages_search")
        .keywords(
            "imessage sms texted said wrote told unread new latest recent missed history \
             conversation thread transcript catch up verification code photo link received",
        )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Words or a "phrase".
    query: Query,
    /// A person, group name or chat id.
    chat: Query,
    /// A person, or me.
    from: Query,
    since: String,
    until: String,
    unread: Option<bool>,
    has_attachment: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct InChat {
    #[serde(flatten)]
    message: Message,
    chat: String,
    chat_name: String,
}

impl Listed for InChat {
    const KEY: &'static str = "messages";
    const MAY_BE_INCOMPLETE: bool = true;
}

/// Nothing is looked up until the commit, so neither a preview nor a refusal can show a chat.
async fn plan(
    messages: Arc<Messages>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Listing<InChat>>>> {
    let page = page(&input.paging, &context)?;
    let (after, now) = (page.after()?, ZonedDateTime::now());
    let (since, until) = PastRange::parse(&input.since, &input.until, &now)?.bounds();
    let mut plan = APP.read_plan("Read messages");
    plan.add_targets("Chat", given(input.chat.as_str()));
    plan.add_targets("From", given(input.from.as_str()));
    if let Some(words) = given(input.query.as_str()) {
        plan.show_excerpt("Words", words);
    }
    Ok(plan.commit(async move {
        let directory = Directory::read(&messages).await?;
        let [chats, mut senders] = [&input.chat, &input.from].map(|query| match query.is_empty() {
            true => Vec::new(),
            false => query.written_alternatives(),
        });
        let is_user = |sender: &String| sender.trim().eq_ignore_ascii_case("me");
        let has_user = senders.iter().any(is_user);
        senders.retain(|sender| !is_user(sender));
        let people = [&chats[..], &senders].concat();
        let read_names = || Names::read(&messages, &directory.handles, &people, &context);
        // Reading Contacts takes far longer than the search, so it waits until a name is needed.
        let mut names = match people.is_empty() {
            true => Names::default(),
            false => read_names().await,
        };
        let mut notes = Vec::new();
        let mut rows = |people, meant| rows_of(people, meant, &directory, &names, &mut notes);
        let chats = rows(&chats, Directory::chats_meant)?;
        let handles = rows(&senders, Directory::handles_meant)?;
        // Without Contacts, a person who was not found may well have written.
        let unsearched = names.failure.as_ref().filter(|_| !notes.is_empty());
        let unsearched = unsearched.map(|_| notes.join(" "));
        let filter = Filter {
            query: input.query.clone(),
            after,
            conversations: directory.conversations(),
            chats: (!input.chat.is_empty()).then_some(chats),
            senders: (!input.from.is_empty()).then_some(Senders { has_user, handles }),
            since: since.map(stored_date),
            until: until.map(stored_date),
            unread: input.unread,
            has_attachment: input.has_attachment,
        };
        let home = messages.mac.system.home().to_owned();
        let read = messages.read(move |db| {
            // One more than the page holds shows whether another page follows.
            let found = filter.scan(db, page.limit().saturating_add(1))?;
            let loaded = message::load(db, &found.hits, &filter.conversations, &home)?;
            Ok((loaded, found.undecoded))
        });
        let (loaded, undecoded) = read.await?;
        if people.is_empty() && !loaded.is_empty() {
            names = read_names().await;
        }

        let chats: HashMap<_, _> = directory.chats.iter().map(|it| (it.row, it)).collect();
        let in_chat = |message: &Message| InChat {
            message: message.shown(&names, &messages.mac.files),
            chat: chats[&message.hit.chat].id.clone(),
            chat_name: chats[&message.hit.chat].title(&names),
        };
        let listing = page.list_sorted(&loaded, |it| it.hit.key, in_chat);
        let undecoded = (undecoded > 0).then(|| {
            let count = counted(undecoded, "message");
            format!("The text of {count} could not be decoded, and was not searched.")
        });
        if loaded.is_empty() && input.chat.is_empty() && !input.query.is_empty() {
            let groups = directory.groups_named_like(&input.query).join(" or ");
            notes.extend(
                given(&groups).map(|it| format!("To read the group {it}, give it as `chat`.")),
            );
        }
        let result = dated(listing.partial(undecoded).partial(unsearched));
        Ok(Output::new(result).with_notes(names.failure.into_iter().chain(notes)))
    }))
}

/// Returns the rows of `chat.db` for the people in `chat` or `from`. A list means any of them, so
/// an unknown person only adds a note, unless all are unknown.
fn rows_of(
    people: &[String],
    meant: fn(&Directory, &Person, &Names) -> Result<Vec<i64>>,
    directory: &Directory,
    names: &Names,
    notes: &mut Vec<String>,
) -> Result<Vec<i64>> {
    let (mut rows, mut unknown) = (Vec::new(), Vec::new());
    for given in people {
        let person = directory.person(given, names);
        match person.and_then(|person| meant(directory, &person, names)) {
            Err(error) if error.kind == ErrorKind::NotFound => unknown.push(error),
            found => rows.extend(found?),
        }
    }
    if rows.is_empty() && !unknown.is_empty() {
        return Err(unknown.remove(0));
    }
    notes.extend(unknown.into_iter().map(|it| it.message));
    Ok(rows)
}
