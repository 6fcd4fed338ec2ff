//! `finder.details`, which describes a file or folder from the disk and from Spotlight's index.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::disk::Contents;
use super::item::{Entry, Item, as_found, local_time};
use super::open::{Input, effect_of_opening};
use super::{APP, selection};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Mac, dated};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::task::blocking;

const DEADLINE: Duration = Duration::from_secs(10);

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Get a file's or folder's size, dates, kind and tags.";
    Action::new("finder.details", Effect::Read, description, mac, plan)
        .keywords("info big space metadata dimensions modified")
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Details {
    #[serde(flatten)]
    item: Item,
    created: Option<String>,
    /// In a folder, at any depth.
    files: Option<usize>,
    /// How many items in a folder the file rules keep out of `files` and `bytes`.
    hidden: Option<usize>,
    /// Opening it could run a program.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    executable: bool,
    #[serde(flatten)]
    indexed: Indexed,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Indexed {
    #[serde(alias = "kMDItemKind")]
    kind: Option<String>,
    #[serde(alias = "kMDItemUserTags")]
    tags: Option<Vec<String>>,
    #[serde(alias = "kMDItemFinderComment")]
    comment: Option<String>,
    #[serde(alias = "kMDItemNumberOfPages")]
    pages: Option<u64>,
    #[serde(alias = "kMDItemPixelWidth")]
    width: Option<u64>,
    #[serde(alias = "kMDItemPixelHeight")]
    height: Option<u64>,
    #[serde(alias = "kMDItemDurationSeconds")]
    seconds: Option<f64>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Dated<Details>>> {
    let given = as_found(&mac, selection::one(&mac, input.path, &context).await?).await?;
    let mut plan = APP.read_plan("Get a file's details");
    Ok(plan.add_target("File", &given).commit(async move {
        let (files, cancel) = (Arc::clone(&mac.files), context.cancel.clone());
        let (path, mut details) = blocking(move || {
            let entry = Entry::at(files.existing(&given)?)?;
            let mut details = Details {
                item: entry.describe(),
                created: local_time(entry.meta.created()),
                files: None,
                hidden: None,
                executable: effect_of_opening(&entry.path) == Effect::Script,
                indexed: Indexed::default(),
            };
            if entry.meta.is_dir() {
                let contents = Contents::of(&entry.path, Some(&files), &cancel)?;
                details.item.bytes = Some(contents.bytes);
                details.files = Some(contents.files);
                details.hidden = Some(contents.closed).filter(|count| *count > 0);
            }
            Result::Ok((entry.path, details))
        })
        .await??;
        let gap = match indexed(&mac, &path).await.map(|it| details.indexed = it) {
            Ok(()) if details.indexed.kind.is_some() => return Ok(Output::new(dated(details))),
            Ok(()) => "Spotlight has nothing on it.".to_owned(),
            Err(error) => format!("Spotlight could not be asked. {error}"),
        };
        Ok(Output::new(dated(details))
            .with_notes([format!("Its kind and tags are not known. {gap}")]))
    }))
}

async fn indexed(mac: &Mac, path: &Path) -> Result<Indexed> {
    let mdls = mac.system.program("mdls").args(["-plist", "-"]).arg(path);
    plist::from_bytes(mdls.run(DEADLINE).await?.stdout.as_bytes())
        .map_err(|_| Error::failed("Its answer was not a property list."))
}
