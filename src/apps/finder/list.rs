//! `finder.list`.

use std::cmp::Reverse;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::item;
use super::item::{Entry, Listing};
use super::reading;
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::apps::kit::legacy::words::Words;
use crate::documents::reader::name_of;
use crate::error::Result;
use crate::task::blocking;
use crate::text::fold_accents;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Such as ~/Downloads. By default, the home folder.
    #[serde(default)]
    folder: String,
    /// Words that must all be in the name.
    #[serde(default)]
    query: String,
    /// By default, name.
    sort: Option<Order>,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Order {
    Name,
    Newest,
    Largest,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(100),
        &context,
    )?;
    let target = (
        "Folder",
        crate::text::given(&input.folder).unwrap_or("~").to_owned(),
    );
    let list = move || {
        let paths = item::children(&item::folder(&mac, &input.folder)?)?;
        let all = paths.len();
        let mut entries = Entry::all_allowed(&mac.files, paths).collect::<Result<Vec<_>>>()?;
        let hidden = all - entries.len();
        let mut words = Words::new(&input.query);
        entries.retain(|entry| words.are_in(&name_of(&entry.path)));
        entries.sort_by_cached_key(|entry| {
            let measure = match input.sort.unwrap_or(Order::Name) {
                Order::Name => None,
                Order::Newest => entry.modified().map(|time| time.as_nanosecond()),
                Order::Largest => entry.bytes().map(i128::from),
            };
            let name = name_of(&entry.path);
            (Reverse(measure), fold_accents(&name), name)
        });
        Ok(Listing::output(&page, &entries, hidden))
    };
    let mut plan = reading("List a folder", async { blocking(list).await? });
    plan.targets.push(target);
    Ok(plan)
}
