//! The sections that `shortcuts.usage` returns.

use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::Listing;
use crate::action::{Keyed, Output, Resource};
use crate::apps::kit::legacy::Page;
use crate::error::ErrorKind;
use crate::store::statistics;
use crate::store::statistics::Statistics;
use crate::store::{Filter, History, Only, Profile, ProfileChange, Store, StoreError, Unspelled};
use crate::text::dates::{describe_now, local_iso};
use crate::text::fold_accents;

pub const AVAILABLE: Resource = Resource {
    key: "shortcuts",
    uri: "shortcuts://available",
    mime_type: "application/json",
};
pub const PROFILE: Resource = Resource {
    key: "profile",
    uri: "context://user/profile",
    mime_type: "text/plain",
};
pub const STATISTICS: Resource = Resource {
    key: "statistics",
    uri: "statistics://generated",
    mime_type: "application/json",
};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Profile,
    Shortcuts,
    Statistics,
    History,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Usage {
    #[serde(flatten)]
    #[schemars(with = "Unspelled")]
    pub updated: Option<Profile>,
    /// As the `data` that puts it back.
    #[schemars(with = "Option<Unspelled>")]
    pub removed: Option<ProfileChange>,
    /// How many runs were erased.
    pub forgotten: Option<usize>,
    /// In the shape of `data`.
    #[schemars(with = "Option<Unspelled>")]
    pub profile: Option<Profile>,
    pub shortcuts: Option<Keyed<Available>>,
    pub statistics: Option<Statistics>,
    pub history: Option<Runs>,
}

#[derive(Serialize, JsonSchema)]
pub struct Available {
    id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    purposes: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Runs {
    now: String,
    /// The filter.
    #[schemars(with = "Option<Unspelled>")]
    only: Option<Only>,
    total: usize,
    failures: usize,
    shortcuts_used: usize,
    most_used: Vec<Used>,
    runs: Vec<Ran>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Used {
    name: String,
    runs: usize,
    failures: usize,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Ran {
    time: String,
    shortcut: String,
    ms: u32,
    #[schemars(with = "Option<String>")]
    error: Option<ErrorKind>,
}

impl Usage {
    pub fn forgotten(runs: usize) -> Self {
        Self {
            forgotten: Some(runs),
            ..Self::default()
        }
    }
}

pub struct Report {
    pub sections: Vec<Section>,
    pub listing: Arc<Listing>,
    pub filter: Filter,
    pub page: Page,
    /// How many of the most used shortcuts get figures of their own.
    pub limit: usize,
    pub now: ZonedDateTime,
    pub notes: Vec<String>,
}

impl Report {
    /// Adds each section to `result`, reading only the files that they need.
    pub fn write(mut self, store: &Store, mut result: Usage) -> Result<Output, StoreError> {
        let wants =
            |these: [Section; 2]| self.sections.iter().any(|section| these.contains(section));
        let (mut profile, mut history) = (Arc::default(), History::default());
        if wants([Section::Profile, Section::Shortcuts]) {
            let (stored, warning) = store.profile(&*self.listing)?;
            profile = stored;
            self.notes.extend(warning);
        }
        if wants([Section::Statistics, Section::History]) {
            history = store.history(&*self.listing, &self.filter)?;
            self.notes.append(&mut history.warnings);
            // A deleted shortcut still has runs, so only a name with none can be called a mistake.
            let named = self
                .filter
                .shortcut
                .as_ref()
                .filter(|_| history.runs.is_empty());
            self.notes.extend(
                named
                    .and_then(|name| self.listing.resolve_exactly(name).err())
                    .map(|error| error.message),
            );
        }
        let mut resources = Vec::new();
        for section in &self.sections {
            match section {
                Section::Profile => {
                    result.profile = Some(profile.shown(&*self.listing));
                    resources.push(PROFILE);
                }
                Section::Shortcuts => {
                    result.shortcuts = Some(self.available(&profile));
                    resources.push(AVAILABLE);
                }
                Section::Statistics => {
                    result.statistics = Some(statistics::summarise(
                        &history,
                        &self.filter,
                        &self.now,
                        self.limit,
                    ));
                    resources.push(STATISTICS);
                }
                Section::History => result.history = Some(self.history(&history, &result)),
            }
        }
        Ok(Output {
            resources,
            ..Output::of(&result).with_notes(self.notes)
        })
    }

    fn available(&self, profile: &Profile) -> Keyed<Available> {
        let mut shortcuts: Vec<_> = self.listing.visible().collect();
        shortcuts.sort_by_cached_key(|shortcut| fold_accents(shortcut.label()));
        let entries = shortcuts.into_iter().map(|shortcut| {
            let entry = Available {
                id: shortcut.key().to_owned(),
                purposes: profile.purposes(shortcut.label()).to_vec(),
            };
            (shortcut.label().to_owned(), entry)
        });
        Keyed(entries.collect())
    }

    fn history(&self, history: &History, other_sections: &Usage) -> Runs {
        let groups = statistics::by_shortcut(history);
        let most_used = groups.iter().take(self.limit).map(|(name, runs)| Used {
            name: (*name).to_owned(),
            runs: runs.len(),
            failures: statistics::count_failures(runs.iter().copied()),
        });
        let mut section = Runs {
            now: describe_now(&self.now),
            only: self.filter.describe(&self.now),
            total: history.runs.len(),
            failures: statistics::count_failures(&history.runs),
            shortcuts_used: groups.len(),
            most_used: most_used.collect(),
            runs: Vec::new(),
            next_cursor: None,
        };
        let page = self.page.beside(other_sections).beside(&section);
        (section.runs, section.next_cursor) = page.take(history.runs.iter().rev(), |run| Ran {
            time: local_iso(&run.ended.to_zoned_datetime(self.now.time_zone().clone())),
            shortcut: history.shortcuts[run.shortcut].clone(),
            ms: run.milliseconds,
            error: run.error,
        });
        section
    }
}
