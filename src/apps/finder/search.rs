//! `finder.search`: files by their name, text, kind and date, as Spotlight knows them.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::item::{self, Entry, Item, Items};
use super::{APP, spotlight};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Listed, Mac, Page, Paging, Query, dated};
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::policy::files::shown;
use crate::policy::{Effect, FileRules};
use crate::task::blocking;
use crate::text::dates::PastRange;
use crate::text::{Name, quoted};

const RECENT: &str = "7 days ago";
/// How many of a folder's items are looked up to see whether it is indexed.
const SAMPLES: usize = 8;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Find files with Spotlight.";
    Action::new("finder.search", Effect::Read, description, mac, plan)
        .tool("finder_search")
        .keywords("where saved document pdf spreadsheet locate lost recent computer disk")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Words in the name or text.
    query: Query,
    /// Words in the name.
    name: Query,
    kind: Option<Kind>,
    folder: String,
    /// Changed since.
    since: String,
    until: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Pdf,
    Image,
    Video,
    Audio,
    Folder,
}

// A search can be partial, unlike the other listings of items.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Match(Item);

impl Listed for Match {
    const KEY: &'static str = Item::KEY;
    const MAY_BE_INCOMPLETE: bool = true;
}

impl From<Item> for Match {
    fn from(item: Item) -> Self {
        Self(item)
    }
}

async fn plan(
    mac: Arc<Mac>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Items<Match>>>> {
    let now = ZonedDateTime::now();
    let page = input.paging.page(20, &context)?;
    let mut range = PastRange::parse(&input.since, &input.until, &now)?;
    let mut tests = Vec::from_iter(spotlight::in_name(&input.name));
    tests.extend(input.kind.map(Kind::test));
    let mut notes = Vec::new();
    if tests.is_empty() && input.query.as_str().is_empty() && !range.is_bounded() {
        range = PastRange::parse(RECENT, "", &now)?;
        notes.push(format!(
            "With nothing to look for, these are the items changed since {RECENT}."
        ));
    }
    tests.extend(spotlight::changed_in(&range));
    Ok(APP.read_plan("Search for files").commit(async move {
        let (files, given) = (Arc::clone(&mac.files), input.folder.clone());
        let folder = blocking(move || item::folder(&files, &given)).await??;
        let paths = find(&mac, &folder, &input.query, &tests, &context).await?;
        let files = Arc::clone(&mac.files);
        let found = blocking(move || matches(&files, paths, &input, &range, page)).await??;
        if found.listing.items().is_empty() {
            require_index(&mac, folder, &context).await?;
        }
        Ok(Output::new(dated(found)).with_notes(notes))
    }))
}

/// Returns the files that pass `tests` and have the query in their name or text. A name may spell a
/// word in more ways than can be listed, so a second, looser search finds names to match here.
async fn find(
    mac: &Mac,
    folder: &Path,
    query: &Query,
    tests: &[String],
    context: &Context,
) -> Result<Vec<PathBuf>> {
    let run = async |words: Option<String>| {
        let tests = Vec::from_iter(words.into_iter().chain(tests.iter().cloned()));
        spotlight::find(mac, folder, &tests.join(" && "), context).await
    };
    let sure = run(spotlight::in_name_or_text(query));
    if query.is_empty() {
        return sure.await;
    }
    let (mut paths, named) = tokio::try_join!(sure, run(spotlight::in_name(query)))?;
    let query = query.clone();
    blocking(move || {
        paths.extend(
            named
                .into_iter()
                .filter(|it| query.matches(&[&name_of(it)])),
        );
        paths.sort_unstable();
        paths.dedup();
        paths
    })
    .await
}

/// Returns a page of what Spotlight found, with matches by name first and then the newest. The page
/// does not say how many the file rules keep out, as that would reveal what a closed file holds.
fn matches(
    files: &FileRules,
    mut paths: Vec<PathBuf>,
    input: &Input,
    range: &PastRange,
    page: Page,
) -> Result<Items<Match>> {
    paths.retain(|path| input.name.matches(&[&name_of(path)]));
    let allowed = Vec::from_iter(Entry::all_allowed(files, paths));
    let withheld = allowed.iter().find_map(|it| it.as_ref().err().cloned());
    let mut entries = Vec::from_iter(allowed.into_iter().flatten());
    if let (Some(error), []) = (&withheld, &entries[..]) {
        return Err(error.clone());
    }
    entries.retain(|entry| range.contains(entry.modified()));
    entries.sort_by_cached_key(|entry| {
        let is_in_name = input.query.matches(&[&name_of(&entry.path)]);
        let order = Name::order(&entry.path.to_string_lossy());
        (Reverse((is_in_name, entry.modified())), order)
    });
    let mut found = Items::new(page, &entries, 0)?;
    let reason = withheld.map(|error| format!("Some matches are left out. {error}"));
    let is_long = !spotlight::is_respelled(&input.query);
    let unspelt = is_long.then(|| {
        format!(
            "A `query` of over {} bytes finds a file's text only as it is spelt, with the same \
            hyphens and apostrophes.",
            spotlight::MAX_RESPELLED_BYTES
        )
    });
    found.listing = found.listing.partial(reason.into_iter().chain(unspelt));
    Ok(found)
}

impl Kind {
    fn test(self) -> String {
        let content_type = match self {
            Self::Pdf => "com.adobe.pdf",
            Self::Image => "public.image",
            Self::Video => "public.movie",
            Self::Audio => "public.audio",
            Self::Folder => "public.folder",
        };
        format!("kMDItemContentTypeTree == \"{content_type}\"")
    }
}

/// Fails if Spotlight has not indexed the folder. Where Spotlight is off or excluded, it finds
/// nothing and reports no error.
async fn require_index(mac: &Mac, folder: PathBuf, context: &Context) -> Result<()> {
    let (files, listed) = (Arc::clone(&mac.files), folder.clone());
    let known = blocking(move || item::children(&listed).map(|paths| files.filter_allowed(paths)))
        .await??;
    let samples = known.iter().take(SAMPLES);
    let test = spotlight::any(samples.map(|path| spotlight::named(&name_of(path))));
    if known.is_empty()
        || !spotlight::find(mac, &folder, &test, context)
            .await?
            .is_empty()
    {
        return Ok(());
    }
    Err(Error::failed(format!(
        "Spotlight has not indexed {}, so it cannot be searched. It may be off or excluded in \
        System Settings > Spotlight. finder.list works without it.",
        quoted(&shown(&folder))
    )))
}
