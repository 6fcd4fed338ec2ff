//! What is selected in Finder: `finder.selection`, and `selected` in place of a path.

use std::path::PathBuf;
use std::sync::Arc;

use super::item::{Entry, Items};
use super::{APP, SELECTION, session};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Mac, Search, all_selected, dated, is_selected, one_selected};
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::files::{expand, shown};
use crate::policy::{Content, Effect};
use crate::task::blocking;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List the files that are selected in Finder.";
    Action::new(SELECTION, Effect::Read, description, mac, plan)
        .keywords("highlighted picked clicked")
}

async fn plan(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned<Dated<Items>>> {
    let page = input.paging.page(100, &context)?;
    let plan = APP.read_plan("See what is selected in Finder");
    Ok(plan.commit(async move {
        let (mut entries, hidden) = read(&mac, &context).await?;
        entries.retain(|entry| input.query.matches(&[&name_of(&entry.path)]));
        Ok(Output::new(dated(Items::new(page, &entries, hidden)?)))
    }))
}

/// Returns the selected items' paths. The inner error means that the selection is empty or that the
/// file rules refuse part of it, which need not stop the other items of a batch.
pub async fn paths(mac: &Mac, context: &Context) -> Result<Result<Vec<String>>> {
    APP.authorize_lookup(context).await?;
    let (entries, hidden) = read(mac, context).await?;
    if hidden > 0 {
        return Ok(Err(Error::refused(
            "Refused: the selection has an item that is hidden or in ~/Library. The user can allow \
            its folder in SHORTCUTS_MCP_FOLDERS.",
        )));
    }
    let paths = entries.iter().map(|entry| shown(&entry.path));
    Ok(all_selected("file", APP.name, paths.collect()))
}

/// The path of the one item that the caller means, which the file rules have yet to judge.
pub async fn one(mac: &Mac, given: String, context: &Context) -> Result<String> {
    if is_selected(&given) {
        return one_selected("file", APP.name, paths(mac, context).await??);
    }
    Ok(given)
}

/// Returns whose words are in a result that repeats these paths. The caller wrote all of them
/// except the selected ones.
pub fn content_of<'a>(given: impl IntoIterator<Item = &'a String>) -> Content {
    if given.into_iter().any(|path| is_selected(path)) {
        Content::Others
    } else {
        Content::Own
    }
}

/// The selected items that the file rules allow, and how many others there are.
async fn read(mac: &Mac, context: &Context) -> Result<(Vec<Entry>, usize)> {
    let mut session = session(mac, context).await?;
    let references = references(&mut session).await?;
    let spelt = Vec::from_iter(references.iter().map(|item| spelt_out(mac, item)));
    let if_there = |path: Option<PathBuf>| path.filter(|path| path.symlink_metadata().is_ok());
    let spelt = blocking(move || Vec::from_iter(spelt.into_iter().map(if_there))).await?;
    let mut paths = Vec::new();
    for (path, item) in spelt.into_iter().zip(&references) {
        paths.push(match path {
            Some(path) => path,
            None => by_url(mac, &mut session, item).await?,
        });
    }
    let files = Arc::clone(&mac.files);
    let entries: Result<Vec<_>> =
        blocking(move || Entry::all_allowed(&files, paths).collect()).await?;
    let entries = entries?;
    let hidden = references.len() - entries.len();
    Ok((entries, hidden))
}

async fn references(session: &mut Session) -> Result<Vec<Path>> {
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

/// Builds the path of an item on the start-up disk from the folder names in its reference, which
/// saves asking for its URL. Items on other disks need the URL, since two disks can share a name.
fn spelt_out(mac: &Mac, item: &Path) -> Option<PathBuf> {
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

async fn by_url(mac: &Mac, session: &mut Session, item: &Path) -> Result<PathBuf> {
    let url = session.one(Op::get(item.to("URL"))).await?;
    expand(url.text().unwrap_or_default(), mac.system.home())
        .map_err(|_| Error::failed("Something that is selected in Finder is not a file."))
}
