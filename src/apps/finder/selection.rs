//! What is selected in Finder: `finder.selection`, and `selected` in place of a path.

use std::path::PathBuf;
use std::sync::Arc;

use super::item::{Entry, Listing, shown};
use super::{SELECTION, app, reading, session};
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Reading;
use crate::apps::kit::legacy::words::{Search, Words};
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::files::expand as expand_path;
use crate::task::blocking;

const SUMMARY: &str = "See what is selected in Finder";

pub async fn plan(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(100, &context)?;
    Ok(reading(SUMMARY, async move {
        let (mut entries, hidden) = read(&mac, &context).await?;
        let mut words = Words::new(&input.query);
        entries.retain(|entry| words.are_in(&name_of(&entry.path)));
        Ok(Listing::output(&page, &entries, hidden))
    }))
}

/// `paths`, with the selected items in place of `selected`.
pub async fn expand(mac: &Mac, mut paths: Vec<String>, context: &Context) -> Result<Vec<String>> {
    let Some(at) = paths
        .iter()
        .position(|path| path.trim().eq_ignore_ascii_case("selected"))
    else {
        return Ok(paths);
    };
    let reading = Reading {
        action: SELECTION,
        app: app(),
        summary: SUMMARY,
        reads_content: true,
    };
    reading.admit(context).await?;
    match read(mac, context).await? {
        (_, 1..) => Err(Error::refused(
            "Refused: the selection has an item that is hidden or in ~/Library. The user can allow its folder in SHORTCUTS_MCP_FOLDERS.",
        )),
        (entries, _) if entries.is_empty() => {
            Err(Error::not_found("Nothing is selected in Finder."))
        }
        (entries, _) => {
            paths.splice(at..=at, entries.iter().map(|entry| shown(&entry.path)));
            Ok(paths)
        }
    }
}

pub async fn one(mac: &Mac, path: String, context: &Context) -> Result<String> {
    let mut paths = expand(mac, vec![path], context).await?;
    if paths.len() > 1 {
        return Err(Error::bad_input(format!(
            "{} items are selected in Finder. Give one path: finder.selection lists them.",
            paths.len()
        )));
    }
    Ok(paths.remove(0))
}

/// Those that the file rules allow, and how many others there are.
async fn read(mac: &Mac, context: &Context) -> Result<(Vec<Entry>, usize)> {
    let mut session = session(mac, context).await?;
    let references = references(&mut session).await?;
    let spelt: Vec<_> = references.iter().map(|item| spelt_out(mac, item)).collect();
    let is_there = |path: &PathBuf| path.symlink_metadata().is_ok();
    let mut paths: Vec<_> = blocking(move || {
        spelt
            .into_iter()
            .map(|path| path.filter(is_there))
            .collect()
    })
    .await?;
    for (path, item) in paths
        .iter_mut()
        .zip(&references)
        .filter(|(path, _)| path.is_none())
    {
        *path = Some(by_url(mac, &mut session, item).await?);
    }
    let files = Arc::clone(&mac.files);
    let entries = blocking(move || {
        Entry::all_allowed(&files, paths.into_iter().flatten().collect())
            .collect::<Result<Vec<_>>>()
    })
    .await??;
    let hidden = references.len() - entries.len();
    Ok((entries, hidden))
}

pub async fn references(session: &mut Session) -> Result<Vec<Path>> {
    let reference = |item: &Value| match item {
        Value::Object(path) => Ok(path.clone()),
        _ => Err(Error::failed(
            "Finder gave its selection in a form that is not understood. Give the path.",
        )),
    };
    match session.get(Path::app().to("selection")).await? {
        Value::Null => Ok(Vec::new()),
        Value::List(items) => items.iter().map(reference).collect(),
        only => Ok(vec![reference(&only)?]),
    }
}

/// A reference names each folder on the way, which saves an event for each item. Other disks need
/// that event, since two can have one name.
pub fn spelt_out(mac: &Mac, item: &Path) -> Option<PathBuf> {
    let steps = item.0.strip_prefix(&Path::app().to("startup disk").0[..])?;
    let mut path = mac.system.path("/");
    for pair in steps.chunks(2) {
        let [Step::Key(_), Step::Name(name)] = pair else {
            return None;
        };
        // What Finder shows as a slash is a colon on disk.
        path.push(name.replace('/', ":"));
    }
    Some(path)
}

pub async fn by_url(mac: &Mac, session: &mut Session, item: &Path) -> Result<PathBuf> {
    let url = session.one(Op::get(item.to("URL"))).await?;
    expand_path(url.text().unwrap_or_default(), mac.system.home())
        .map_err(|_| Error::failed("Something that is selected in Finder is not a file."))
}
