//! The Reading List. Scripting can only add to it; reading it takes Safari's bookmarks file.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::tabs::Tabs;
use super::{app, session};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::database::Unreadable;
use crate::apps::kit::legacy::words::Words;
use crate::apps::kit::legacy::{Page, Reading};
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;
use crate::macos::property_list;
use crate::policy::Effect;
use crate::policy::Plan;
use crate::task::blocking;
use crate::text::dates::{describe_now, local_iso};
use crate::text::{given, shorten};

pub const LIST: &str = "safari.reading_list";
/// Safari writes its file in its own time. These are the waits before each look.
const PAUSES_MS: [u64; 4] = [0, 200, 800, 2000];
const FILE: &str = "Library/Safari/Bookmarks.plist";
const FOLDER: &str = "com.apple.ReadingList";

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words in the title, address or preview.
    query: Option<String>,
    unread: Option<bool>,
    /// Default 50.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    now: String,
    total: usize,
    items: Vec<Item>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Item {
    url: String,
    title: Option<String>,
    preview: Option<String>,
    added: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unread: bool,
}

pub async fn list(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let page = Page::new(input.cursor.as_deref(), input.limit.unwrap_or(50), &context)?;
    let mut plan = Planned::legacy(Effect::Read, "Read Safari's Reading List", async move {
        let mut found = saved(&mac).await?;
        let mut words = Words::new(input.query.as_deref().unwrap_or_default());
        found.retain(|item| {
            let texts =
                [&item.title, &item.preview].map(|text| text.as_deref().unwrap_or_default());
            input.unread.is_none_or(|unread| unread == item.unread)
                && words.are_in(&format!("{}\n{}", item.url, texts.join("\n")))
        });
        let total = found.len();
        let (items, next_cursor) = page.take(found.into_iter(), |item| Item {
            preview: item.preview.map(|text| shorten(&text, 200)),
            ..item
        });
        Ok(Output::of(&Listing {
            now: describe_now(&ZonedDateTime::now()),
            total,
            items,
            next_cursor,
        })
        .written_by_others())
    });
    plan.reads_content = true;
    Ok(plan)
}

/// Newest first.
pub async fn saved(mac: &Mac) -> Result<Vec<Item>> {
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
    // A list that was never used has no folder, and an emptied one no children.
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

#[derive(Deserialize, JsonSchema)]
pub struct Add {
    /// http or https.
    url: Option<String>,
    /// A tab, instead of `url`. Default: the front tab.
    id: Option<String>,
    /// Safari uses the page's own instead, if it can fetch that.
    title: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    url: String,
    /// It was seen in the list. If not, do not add it again: nothing here removes a duplicate.
    confirmed: bool,
    /// It was there already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

pub async fn add(mac: Arc<Mac>, input: Add, context: Context) -> Result<Planned> {
    let title = input.title.as_deref().and_then(given);
    let address = match [&input.url, &input.id].map(|text| text.as_deref().and_then(given)) {
        [Some(_), Some(_)] => return Err(Error::bad_input("Give `url` or `id`, not both.")),
        [Some(url), None] => Address::parse(url)?,
        // The title may be meant to pick a tab, and a wrong page cannot be removed again.
        [None, None] if title.is_some() => {
            return Err(Error::bad_input(
                "`title` only labels the page. Give its `url`, or as `id` a tab's id or whole title, or `selected` for the front tab.",
            ));
        }
        [None, id] => {
            let tab = Tabs::read_to_plan(&mac, &context).await?.find(id)?;
            let url = tab.whole_url().text().and_then(given);
            Address::parse(url.ok_or_else(|| Error::bad_input("That tab shows no page."))?)?
        }
    };
    let mut plan = address.draft("Add a page to Safari's Reading List, which fetches it");
    plan.excerpt = title.map(|title| Plan::excerpt_of("Title", title));
    let named = title.map(|title| ("with title", title.into()));
    let add = Op::command(
        "add reading list item",
        Some(address.url.as_str().into()),
        named,
    );
    let looking = Reading {
        action: LIST,
        app: app(),
        summary: "",
        reads_content: false,
    };
    let may_look = looking.is_free(&context);
    Ok(plan.committing(async move {
        let url = address.url;
        let before = if may_look {
            is_saved(&mac, &url).await
        } else {
            None
        };
        let unchanged = before == Some(true);
        if !unchanged {
            session(&mac, &context).await?.one(add).await?;
        }
        let confirmed = unchanged || (before.is_some() && appears(&mac, &url).await);
        // No error, which would invite a second try.
        let note = (!confirmed).then(|| {
            let why = match before {
                Some(_) => "its list does not show the page yet",
                None => "its list cannot be read here",
            };
            format!("Safari took the request, but {why}. Do not add it again.")
        });
        Ok(Output::of(&Saved {
            url,
            confirmed,
            unchanged,
        })
        .with_notes(note))
    }))
}

/// None if the list cannot be read, as without Full Disk Access.
async fn is_saved(mac: &Mac, url: &str) -> Option<bool> {
    let items = saved(mac).await.ok()?;
    let is_it = |item: &Item| Address::parse(&item.url).is_ok_and(|own| own.url == url);
    Some(items.iter().any(is_it))
}

async fn appears(mac: &Mac, url: &str) -> bool {
    for pause in PAUSES_MS {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        if is_saved(mac, url).await == Some(true) {
            return true;
        }
    }
    false
}
