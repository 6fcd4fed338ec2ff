//! The actions that exist, which of them are tools, and their look-up by name.

use std::sync::Arc;

use anyhow::bail;
use wildmatch::WildMatch;

use super::budget::SMALL_REPLY_BYTES;
use super::{Action, BoxFuture, Family, Members, same_name};
use crate::error::{Error, Result};
use crate::policy::{Effect, action_glob};
use crate::text::{quoted, rank};

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum ToolProfile {
    #[default]
    Default,
    /// A small set of tools, for local models with a context of 4,096 tokens.
    Compact,
    /// Only the basic Shortcuts actions and the pinned actions exist.
    Shortcuts,
}

/// The value of `SHORTCUTS_MCP_TOOLS`.
#[derive(Default)]
pub struct ToolSelection {
    profile: ToolProfile,
    pinned: Vec<WildMatch>,
}

pub struct Catalog {
    actions: Vec<Arc<Action>>,
    undo_only: Vec<Arc<Action>>,
    families: Vec<Family>,
    selection: ToolSelection,
    guess: Box<SuggestAction>,
    pub(super) clean_ups: Vec<CleanUp>,
}

/// Given an unknown name, returns the position of the action that was most likely meant.
type SuggestAction = dyn Fn(&[Arc<Action>], &str) -> Option<usize> + Send + Sync;
type CleanUp = Box<dyn Fn() -> BoxFuture<()> + Send + Sync>;

impl ToolProfile {
    pub fn max_result_bytes(self) -> usize {
        if self == Self::Compact {
            SMALL_REPLY_BYTES
        } else {
            40_000
        }
    }
}

impl ToolSelection {
    pub fn parse(entries: &[String], action_ids: &[&str]) -> anyhow::Result<Self> {
        let (mut profiles, mut pinned) = (Vec::new(), Vec::new());
        for entry in entries {
            match entry.to_lowercase().as_str() {
                "default" => profiles.push(ToolProfile::Default),
                "compact" => profiles.push(ToolProfile::Compact),
                "shortcuts" => profiles.push(ToolProfile::Shortcuts),
                _ => match action_glob(entry, action_ids) {
                    Ok(glob) => pinned.push(glob),
                    Err(cause) => bail!(
                        "SHORTCUTS_MCP_TOOLS: {cause} The profiles are default, compact and shortcuts."
                    ),
                },
            }
        }
        if profiles.len() > 1 {
            bail!("SHORTCUTS_MCP_TOOLS: name only one of default, compact and shortcuts.");
        }
        Ok(Self {
            profile: profiles.pop().unwrap_or_default(),
            pinned,
        })
    }

    /// Whether an action exists at all. The `shortcuts` profile has only basic and pinned actions.
    pub fn includes(&self, action: &Action, is_basic: bool) -> bool {
        self.profile != ToolProfile::Shortcuts || is_basic || self.pins(action)
    }

    fn pins_some_of(&self, family: &Family) -> bool {
        self.pinned
            .iter()
            .any(|glob| family.claims(&glob.to_string()))
    }

    fn pins(&self, action: &Action) -> bool {
        self.pinned
            .iter()
            .any(|glob| glob.matches(&action.id.to_lowercase()))
    }
}

impl Catalog {
    pub fn new(actions: Vec<Action>, selection: ToolSelection) -> Self {
        let (undo_only, actions) = actions
            .into_iter()
            .map(Arc::new)
            .partition(|it| it.is_undo_only);
        Self {
            actions,
            undo_only,
            families: Vec::new(),
            selection,
            guess: Box::new(|_, _| None),
            clean_ups: Vec::new(),
        }
    }

    pub fn with_families(mut self, mut families: Vec<Family>) -> Self {
        if self.profile() == ToolProfile::Shortcuts {
            families.retain(|family| self.selection.pins_some_of(family));
        }
        self.families = families;
        self
    }

    pub fn with_guess(
        mut self,
        guess: impl Fn(&[Arc<Action>], &str) -> Option<usize> + Send + Sync + 'static,
    ) -> Self {
        self.guess = Box::new(guess);
        self
    }

    pub fn on_shutdown(
        mut self,
        clean_up: impl Fn() -> BoxFuture<()> + Send + Sync + 'static,
    ) -> Self {
        self.clean_ups.push(Box::new(clean_up));
        self
    }

    pub fn profile(&self) -> ToolProfile {
        self.selection.profile
    }

    pub fn actions(&self) -> &[Arc<Action>] {
        &self.actions
    }

    pub fn families(&self) -> &[Family] {
        &self.families
    }

    /// Returns those of a family's members that exist in this profile.
    pub async fn members(&self, family: &Family, wanted: Option<&str>) -> Result<Members> {
        let all = (family.load)(wanted).await?;
        if self.profile() != ToolProfile::Shortcuts {
            return Ok(all);
        }
        let pinned = all.iter().filter(|action| self.selection.pins(action));
        Ok(pinned.cloned().collect())
    }

    /// Returns the actions that are tools of their own, with their names. A family is loaded only
    /// if it is pinned.
    pub async fn tools(&self) -> Vec<(String, Arc<Action>)> {
        let is_tool = |action: &&Arc<Action>| {
            let in_profile = match self.selection.profile {
                ToolProfile::Compact => action.is_compact_tool,
                ToolProfile::Default | ToolProfile::Shortcuts => action.tool_name.is_some(),
            };
            in_profile || self.selection.pins(action)
        };
        let named = |action: &Arc<Action>| (action.name_as_tool(), Arc::clone(action));
        let mut tools: Vec<_> = self.actions.iter().filter(is_tool).map(named).collect();
        for family in self
            .families
            .iter()
            .filter(|family| self.selection.pins_some_of(family))
        {
            // An app may have been removed since the setting was made, which is no reason to stop.
            let members = self.members(family, None).await.unwrap_or_else(|error| {
                tracing::warn!("{error}");
                Members::default()
            });
            let mut members = members.to_vec();
            members.retain(|action| self.selection.pins(action));
            if members.is_empty() {
                tracing::warn!(
                    "SHORTCUTS_MCP_TOOLS names {} actions, and matches none.",
                    family.glob()
                );
            }
            tools.extend(
                members
                    .into_iter()
                    .map(|action| (family.tool_name(&action.id), action)),
            );
        }
        tools
    }

    /// Finds an action by id or by tool name, loading a family's members if need be.
    pub async fn resolve(&self, name: &str) -> Result<Arc<Action>> {
        let name = name.trim();
        // Fixed actions come first, since a manifest's command may start with a family's prefix.
        if let Some(action) = self.fixed(name) {
            return Ok(Arc::clone(action));
        }
        let Some(family) = self.families.iter().find(|family| family.claims(name)) else {
            // Spelling alone would not lead from `mail.delete` to `mail.trash`, but the example
            // phrases do.
            let meant = (self.guess)(&self.actions, name);
            return Err(no_such_action(name, &self.actions, meant));
        };
        let members = self.members(family, Some(name)).await?;
        let find = |is_named: &dyn Fn(&str) -> bool| members.iter().find(|it| is_named(&it.id));
        find(&|id| id == name)
            .or_else(|| find(&|id| same_name(id, name)))
            .or_else(|| find(&|id| family.tool_name(id) == name))
            .cloned()
            .ok_or_else(|| no_such_action(name, &members, None))
    }

    /// Finds an action by id or by tool name, leaving out the families' members.
    pub fn get(&self, name: &str) -> Result<&Arc<Action>> {
        let name = name.trim();
        self.fixed(name)
            .ok_or_else(|| no_such_action(name, &self.actions, None))
    }

    pub(super) fn undo_only(&self, id: &str) -> Option<&Arc<Action>> {
        self.undo_only.iter().find(|action| action.id == id)
    }

    /// Whether this is the id of an action that is listed as `delete`.
    pub fn deletes(&self, id: &str) -> bool {
        let action = self.undo_only(id).or_else(|| self.fixed(id));
        action.is_some_and(|action| action.effect == Effect::Delete)
    }

    fn fixed(&self, name: &str) -> Option<&Arc<Action>> {
        let by = |is_named: &dyn Fn(&Action) -> bool| {
            self.actions.iter().find(|action| is_named(action))
        };
        by(&|action| action.id.eq_ignore_ascii_case(name))
            .or_else(|| by(&|action| same_name(&action.id, name)))
            .or_else(|| by(&|action| action.name_as_tool().eq_ignore_ascii_case(name)))
    }
}

fn no_such_action(name: &str, known: &[Arc<Action>], meant: Option<usize>) -> Error {
    let mut nearest = rank::nearest(name, known.iter().map(|action| &*action.id));
    if let Some(meant) = meant.filter(|meant| !nearest.is_empty() && !nearest.contains(meant)) {
        nearest.insert(0, meant);
    }
    let nearest: Vec<_> = nearest.into_iter().map(|index| &*known[index].id).collect();
    let hint = if nearest.is_empty() {
        String::new()
    } else {
        format!(" The nearest: {}.", nearest.join(", "))
    };
    Error::not_found(format!(
        "There is no action {}.{hint} Search the actions to find one.",
        quoted(name)
    ))
}

impl Action {
    pub fn name_as_tool(&self) -> String {
        self.tool_name
            .map_or_else(|| Self::tool_name_for(&self.id), str::to_owned)
    }

    pub fn tool_name_for(id: &str) -> String {
        id.to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }
}
