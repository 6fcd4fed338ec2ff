//! The Reading List. Scripting can only add to it; reading it takes Safari's bookmarks file.

use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tabs::Tabs;
use super::{APP, fetch_plan};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::database::Unreadable;
use crate::apps::kit::{Dated, Listed, Listing, Mac, Paging, Query, dated};
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;
use crate::macos::{Backoff, property_list};
use crate::policy::{Content, Effect};
use crate::task::blocking;
use crate::text::dates::local_iso;
use crate::text::url::WebAddress;
use crate::text::{given, shorten};

const LIST: &str = "safari.reading_list";
const DEFAULT_LIMIT: usize = 50;
const FILE: &str = "Library/Safari/Bookmarks.plist";
const FOLDER: &str = "com.apple.ReadingList";

pub fn list_action(mac: &Arc<Mac>) -> Action {
    let description = "List or search Safari's Reading List, newest first.";
    Action::new(LIST, Effect::Read, description, mac, list)
        .keywords("saved articles later unread links")
}

#[derive(Deserialize, JsonSchema)]
struct ListInput {
    /// Words in the title, address or preview.
    #[serde(default)]
    query: Query,
    unread: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
struct Item {
    url: String,
    title: Option<String>,
    preview: Option<String>,
    added: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unread: bool,
}

impl Listed for Item {
    const KEY: &'static str = "items";
}

async fn list(
    mac: Arc<Mac>,
    input: ListInput,
    context: Context,
) -> Result<Planned<Dated<Listing<Item>>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let plan = APP.read_plan("Read Safari's Reading List");
    Ok(plan.commit(async move {
        let mut found = saved(&mac).await?;
        found.retain(|item| {
            let [title, preview] =
                [&item.title, &item.preview].map(|text| text.as_deref().unwrap_or_default());
            input.unread.is_none_or(|unread| unread == item.unread)
                && input.query.matches(&[&item.url, title, preview])
        });
        let render = |item: &Item| Item {
            preview: item.preview.as_ref().map(|text| shorten(text, 200)),
            ..item.clone()
        };
        let listing = page.list(&found, |item| &item.url, render)?;
        Ok(Output::new(dated(listing)))
    }))
}

/// Reads the whole Reading List, newest first.
async fn saved(mac: &Mac) -> Result<Vec<Item>> {
    let path = mac.system.home().join(FILE);
    blocking(move || {
        let bytes = std::fs::read(&path).map_err(|cause| Unreadable::from_io(&path, &cause))?;
        let bookmarks = property_list::from_bytes(&bytes);
        bookmarks.as_ref().and_then(items_in).ok_or_else(|| {
            Error::failed("Safari's bookmarks file is not in a form that this version knows.")
        })
    })
    .await?
}

fn at<'a>(value: &'a plist::Value, keys: &[&str]) -> Option<&'a plist::Value> {
    keys.iter()
        .try_fold(value, |value, key| value.as_dictionary()?.get(key))
}

fn text_at(value: &plist::Value, keys: &[&str]) -> Option<String> {
    at(value, keys)?
        .as_string()
        .and_then(given)
        .map(str::to_owned)
}

fn items_in(bookmarks: &plist::Value) -> Option<Vec<Item>> {
    let mut folders = at(bookmarks, &["Children"])?.as_array()?.iter();
    let folder = folders.find(|folder| text_at(folder, &["Title"]).as_deref() == Some(FOLDER));
    // A list that was never used has no folder, and an emptied list has no children.
    let Some(entries) = folder.and_then(|folder| at(folder, &["Children"])) else {
        return Some(Vec::new());
    };
    let added = |entry: &plist::Value| {
        let date = at(entry, &["ReadingList", "DateAdded"])?.as_date()?;
        Timestamp::try_from(SystemTime::from(date)).ok()
    };
    let mut entries: Vec<_> = entries.as_array()?.iter().collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(added(entry)));
    let item = |entry| {
        Some(Item {
            url: text_at(entry, &["URLString"])?,
            title: text_at(entry, &["URIDictionary", "title"]),
            preview: text_at(entry, &["ReadingList", "PreviewText"]),
            added: added(entry).map(|date| local_iso(&date.to_zoned_datetime(TimeZone::system()))),
            unread: at(entry, &["ReadingList", "DateLastViewed"]).is_none(),
        })
    };
    entries.into_iter().map(item).collect()
}

pub fn add_action(mac: &Arc<Mac>) -> Action {
    let description = "Save a web address or an open tab to Safari's Reading List.";
    Action::new(
        "safari.add_to_reading_list",
        Effect::Send,
        description,
        mac,
        add,
    )
    .keywords("read later keep bookmark article link page offline")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct AddInput {
    /// http or https.
    url: String,
    /// A tab, instead of `url`. Default: the front tab.
    id: String,
    /// Safari uses the page's own instead, if it can fetch that.
    title: String,
}

#[derive(Serialize, JsonSchema)]
struct Saved {
    url: String,
    /// It was seen in the list. If not, do not add it again: nothing here removes a duplicate.
    confirmed: bool,
    /// It was there already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

async fn add(mac: Arc<Mac>, input: AddInput, context: Context) -> Result<Planned<Saved>> {
    let title = given(&input.title);
    let address = match [given(&input.url), given(&input.id)] {
        [Some(_), Some(_)] => return Err(Error::bad_input("Give `url` or `id`, not both.")),
        [Some(url), None] => WebAddress::parse(url)?,
        // The title may be meant to pick a tab, and a wrong page cannot be removed again.
        [None, None] if title.is_some() => {
            return Err(Error::bad_input(
                "`title` only labels the page. Give its `url`, or as `id` a tab's id or whole \
                 title, or `selected` for the front tab.",
            ));
        }
        [None, _] => {
            let tab = Tabs::read_to_plan(&mac, &context).await?.find(&input.id)?;
            let url = tab.whole_url().text().and_then(given);
            WebAddress::parse(url.ok_or_else(|| Error::bad_input("That tab shows no page."))?)?
        }
    };
    let mut plan = fetch_plan(
        "Add a page to Safari's Reading List, which fetches it",
        &address,
    );
    if let Some(title) = title {
        plan.show_excerpt("Title", title);
    }
    let named = title.map(|title| ("with title", title.into()));
    let add = Op::command(
        "add reading list item",
        Some(address.url.as_str().into()),
        named,
    );
    let mut lookup = APP.read_plan("Look for the page in Safari's Reading List");
    let may_look = context.allows_unasked(LIST, lookup.returns(Content::Own));
    Ok(plan.commit(async move {
        let url = address.url;
        let before = if may_look {
            is_saved(&mac, &url).await
        } else {
            None
        };
        let unchanged = before == Some(true);
        if !unchanged {
            APP.session(&mac, &context).await?.one(add).await?;
        }
        let confirmed = unchanged || (before.is_some() && appears(&mac, &url).await);
        // An unconfirmed addition is not an error, since an error would invite a second try.
        let note = (!confirmed).then(|| {
            let why = match before {
                Some(_) => "its list does not show the page yet",
                None => "its list cannot be read here",
            };
            format!("Safari took the request, but {why}. Do not add it again.")
        });
        let inverse = if unchanged {
            Inverse::NOTHING
        } else {
            Inverse::Irreversible
        };
        let saved = Saved {
            url,
            confirmed,
            unchanged,
        };
        Ok(Output::new(saved).with_notes(note).with_inverse(inverse))
    }))
}

/// Returns whether the list has `url`, or `None` if it cannot be read, as without Full Disk Access.
async fn is_saved(mac: &Mac, url: &str) -> Option<bool> {
    let items = saved(mac).await.ok()?;
    let is_it = |item: &Item| WebAddress::parse(&item.url).is_ok_and(|own| own.url == url);
    Some(items.iter().any(is_it))
}

/// Waits for `url` to show in the list, as Safari writes its file some time after it has answered.
async fn appears(mac: &Mac, url: &str) -> bool {
    let mut backoff = Backoff::default();
    while backoff.wait().await {
        if is_saved(mac, url).await == Some(true) {
            return true;
        }
    }
    false
}
