//! Families: groups of actions that are loaded on first need, such as apps' intents.

use std::sync::Arc;

use anyhow::bail;
use wildmatch::WildMatch;

use super::{Action, BoxFuture, Dispatcher};
use crate::error::Result;
use crate::text::{fingerprint, rank};

/// The longest tool name. The Cursor editor allows 60 characters for the server's name and the
/// tool's together.
const TOOL_NAME_CHARS: usize = 45;

/// The names of the tools that are not actions. No action may take one of these names.
pub const GENERAL_TOOLS: [&str; 3] = ["get_job", "find_actions", "run_action"];

pub type Members = Arc<[Arc<Action>]>;
type Load = dyn Fn(Option<&str>) -> BoxFuture<Result<Members>> + Send + Sync;

pub struct Family {
    /// The start of every member's id, including the dot.
    pub prefix: &'static str,
    /// Whether the members are few enough, and load quickly enough, to be in an overview.
    pub is_listed: bool,
    /// Returns the current members. Every search calls this, so a slow loader should cache them.
    /// Given a name, only the member of that name need be current.
    pub load: Box<Load>,
}

impl Family {
    /// Returns a glob that stands for every member's id when the settings are checked, so that
    /// start-up need not load the members.
    pub fn glob(&self) -> String {
        format!("{}*", self.prefix)
    }

    /// Whether an id, a tool name or a glob could be meant for one of its members.
    pub(super) fn claims(&self, name: &str) -> bool {
        Action::tool_name_for(name).starts_with(&Action::tool_name_for(self.prefix))
    }

    /// Returns a member's tool name, which is its id if that converts without loss. Otherwise the
    /// name is the id's end, which says most, plus a fingerprint, since ids that differ only in
    /// case or punctuation would share a name.
    pub(super) fn tool_name(&self, id: &str) -> String {
        let (lead, rest) = (Action::tool_name_for(self.prefix), &id[self.prefix.len()..]);
        let name = Action::tool_name_for(rest);
        if name == rest && lead.len() + name.len() <= TOOL_NAME_CHARS {
            return lead + &name;
        }
        let mark = format!("_{:06x}", fingerprint(id.as_bytes()) >> 40);
        let budget = TOOL_NAME_CHARS - lead.len() - mark.len();
        let mut end = name.as_str();
        while end.len() > budget {
            end = end
                .split_once('_')
                .map_or(&end[..budget], |(_, later)| later);
        }
        format!("{lead}{end}{mark}")
    }
}

impl Dispatcher {
    /// Checks the ASK and DENY rules that name a family's members, since a misspelt rule would
    /// protect nothing. A member that is merely gone, or yet to come, only causes a warning.
    pub async fn check_family_rules(&self) -> anyhow::Result<()> {
        let catalog = self.catalog();
        for (setting, written) in self.gate().policy().restricting_globs() {
            let names_part =
                |family: &&Family| written.starts_with(family.prefix) && written != family.glob();
            let Some(family) = catalog.families().iter().find(names_part) else {
                continue;
            };
            // The rule holds even if the members cannot be loaded now.
            let members = catalog.members(family, None).await.unwrap_or_default();
            let ids = || members.iter().chain(catalog.actions()).map(|one| &*one.id);
            let glob = WildMatch::new(&written);
            if ids().any(|id| glob.matches(&id.to_lowercase())) {
                continue;
            }
            // The assistant chooses the ids in a listed family, so a near miss there must not stop
            // start-up.
            match ids().find(|id| is_near(&written, id)) {
                Some(id) if family.is_listed => tracing::warn!(
                    "{setting}: \"{written}\" matches no action. Was it meant for {id}?"
                ),
                Some(id) => bail!(
                    "{setting}: \"{written}\" matches no action. Was it meant for {id}? If not, remove it."
                ),
                None => tracing::warn!("{setting}: \"{written}\" matches no action at present."),
            }
        }
        Ok(())
    }
}

/// Whether a glob, up to its first wildcard, looks like a typo of `id`.
fn is_near(glob: &str, id: &str) -> bool {
    let id = id.to_lowercase();
    let Some((start, _)) = glob.split_once(['*', '?']) else {
        return rank::is_typo(glob, &id);
    };
    // Every id in a family starts alike, so a short start would be near them all.
    let is_telling = start.split_once('.').is_some_and(|(_, own)| own.len() > 4);
    let mut starts = (1..=id.len()).filter_map(|length| id.get(..length));
    is_telling && starts.any(|own| rank::is_typo(start, own))
}
