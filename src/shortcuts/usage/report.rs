//! The sections that `shortcuts.usage` returns.

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::action::{Output, Resource};
use crate::apps::kit::{Listed, Listing, Page};
use crate::error::{ErrorKind, Result};
use crate::shortcuts::library::Library;
use crate::store::statistics::{self, Statistics};
use crate::store::{
    AnyObject, Filter, FilterSummary, History, PastRun, Profile, ProfileChange, Store,
};
use crate::text::Name;
use crate::text::dates::{self, describe_now};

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
    #[schemars(with = "AnyObject")]
    pub updated: Option<Profile>,
    /// As the `data` that puts it back.
    #[schemars(with = "Option<AnyObject>")]
    pub removed: Option<ProfileChange>,
    /// How many runs were erased.
    pub forgotten: Option<usize>,
    /// In the shape of `data`.
    #[schemars(with = "Option<AnyObject>")]
    pub profile: Option<Profile>,
    pub shortcuts: Option<IndexMap<String, Available>>,
    pub statistics: Option<Statistics>,
    pub history: Option<HistorySection>,
}

#[derive(Serialize, JsonSchema)]
pub struct Available {
    id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    purposes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct HistorySection {
    #[serde(flatten)]
    totals: Totals,
    #[serde(flatten)]
    runs: Listing<RunRow>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Totals {
    now: String,
    /// The filter.
    #[schemars(with = "Option<AnyObject>")]
    only: Option<FilterSummary>,
    failures: usize,
    shortcuts_used: usize,
    most_used: Vec<MostUsed>,
}

#[derive(Serialize, JsonSchema)]
struct MostUsed {
    name: String,
    runs: usize,
    failures: usize,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct RunRow {
    time: String,
    shortcut: String,
    ms: u32,
    #[schemars(with = "Option<String>")]
    error: Option<ErrorKind>,
}

impl Listed for RunRow {
    const KEY: &'static str = "runs";
}

impl Usage {
    pub fn forgotten(runs: usize) -> Self {
        Self {
            forgotten: Some(runs),
            ..Self::default()
        }
    }
}

/// Holds what one call asked to be shown.
pub struct Report {
    pub sections: Vec<Section>,
    pub library: Arc<Library>,
    pub filter: Filter,
    pub page: Page,
    /// This many of the most used shortcuts get figures of their own.
    pub limit: usize,
    pub now: ZonedDateTime,
    pub notes: Vec<String>,
}

impl Report {
    /// Adds each section to `result`, reading only the files that they need.
    pub fn write(mut self, store: &Store, mut result: Usage) -> Result<Output<Usage>> {
        let wants =
            |these: [Section; 2]| self.sections.iter().any(|section| these.contains(section));
        let (mut profile, mut history) = (Arc::default(), History::default());
        if wants([Section::Profile, Section::Shortcuts]) {
            let (stored, warning) = store.profile(&*self.library)?;
            profile = stored;
            self.notes.extend(warning);
        }
        if wants([Section::Statistics, Section::History]) {
            history = store.history(&*self.library, &self.filter)?;
            self.notes.append(&mut history.warnings);
            // A deleted shortcut still has runs, so only a name with none can be called a mistake.
            if let Some(name) = &self.filter.shortcut
                && history.runs.is_empty()
                && let Err(error) = self.library.resolve_whole(name)
            {
                self.notes.push(error.message);
            }
        }
        let mut resources = Vec::new();
        for section in &self.sections {
            match section {
                Section::Profile => {
                    result.profile = Some(profile.shown(&*self.library));
                    resources.push(PROFILE);
                }
                Section::Shortcuts => {
                    result.shortcuts = Some(self.available(&profile));
                    resources.push(AVAILABLE);
                }
                Section::Statistics => {
                    let figures =
                        statistics::summarise(&history, &self.filter, &self.now, self.limit);
                    result.statistics = Some(figures);
                    resources.push(STATISTICS);
                }
                Section::History => result.history = Some(self.history(&history, &result)?),
            }
        }
        Ok(Output {
            resources,
            ..Output::new(result).with_notes(self.notes)
        })
    }

    fn available(&self, profile: &Profile) -> IndexMap<String, Available> {
        let mut shortcuts: Vec<_> = self.library.visible().collect();
        shortcuts.sort_by_cached_key(|shortcut| Name::order(shortcut.label()));
        let entries = shortcuts.into_iter().map(|shortcut| {
            let entry = Available {
                id: shortcut.key().to_owned(),
                purposes: profile.purposes(shortcut.label()).to_vec(),
            };
            (shortcut.label().to_owned(), entry)
        });
        entries.collect()
    }

    fn history(&self, history: &History, other_sections: &Usage) -> Result<HistorySection> {
        let groups = statistics::by_shortcut(history);
        let most_used = groups.iter().take(self.limit).map(|(name, runs)| MostUsed {
            name: (*name).to_owned(),
            runs: runs.len(),
            failures: statistics::count_failures(runs.iter().copied()),
        });
        let totals = Totals {
            now: describe_now(&self.now),
            only: self.filter.describe(),
            failures: statistics::count_failures(&history.runs),
            shortcuts_used: groups.len(),
            most_used: most_used.collect(),
        };

        let row = |run: &&PastRun| RunRow {
            time: dates::shown(run.ended),
            shortcut: history.shortcuts[run.shortcut].clone(),
            ms: run.milliseconds,
            error: run.error,
        };
        let newest_first = Vec::from_iter(history.runs.iter().rev());
        let page = self.page.beside(other_sections).beside(&totals);
        let runs = page.list(&newest_first, |run| (run.ended, run.milliseconds), row)?;
        Ok(HistorySection { totals, runs })
    }
}
