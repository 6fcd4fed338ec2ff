//! `finder.list`: a folder's items, read from the disk.

use std::cmp::Reverse;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::APP;
use super::item::{self, Entry, Items, as_found};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Mac, Paging, Query, dated};
use crate::documents::reader::name_of;
use crate::error::Result;
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::{Name, given};

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List the files in a folder on the disk.";
    Action::new("finder.list", Effect::Read, description, mac, plan)
        .keywords("directory desktop downloads documents browse largest biggest")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Such as ~/Downloads. By default, the home folder.
    #[serde(default)]
    folder: String,
    /// Words that must all be in the name.
    #[serde(default)]
    query: Query,
    /// By default, name.
    sort: Option<Order>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Order {
    Name,
    Newest,
    Largest,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Dated<Items>>> {
    let page = input.paging.page(100, &context)?;
    let folder = as_found(&mac, given(&input.folder).unwrap_or("~").to_owned()).await?;
    let mut plan = APP.read_plan("List a folder");
    plan.add_target("Folder", &folder);
    let list = move || {
        let paths = item::children(&item::folder(&mac.files, &folder)?)?;
        let all = paths.len();
        let mut entries = Entry::all_allowed(&mac.files, paths).collect::<Result<Vec<_>>>()?;
        let hidden = all - entries.len();
        entries.retain(|entry| input.query.matches(&[&name_of(&entry.path)]));
        entries.sort_by_cached_key(|entry| {
            let measure = match input.sort.unwrap_or(Order::Name) {
                Order::Name => None,
                Order::Newest => entry.modified().map(|time| time.as_nanosecond()),
                Order::Largest => entry.bytes().map(i128::from),
            };
            let name = name_of(&entry.path);
            (Reverse(measure), Name::order(&name), name)
        });
        Ok(Output::new(dated(Items::new(page, &entries, hidden)?)))
    };
    Ok(plan.commit(async { blocking(list).await? }))
}
