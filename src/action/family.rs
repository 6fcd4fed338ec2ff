//! Actions that exist only once something has been read, such as an app's intents.

use std::sync::Arc;

use anyhow::bail;
use wildmatch::WildMatch;

use super::{Action, BoxFuture, Dispatcher};
use crate::error::Result;
use crate::text::{fingerprint, rank};

/// Cursor allows 60 characters for the server's name and the tool's together.
const TOOL_NAME_CHARS: usize = 45;

/// The tools that are no action, whose names no action may take.
pub const GENERAL_TOOLS: [&str; 3] = ["get_job", "find_actions", "run_action"];

pub type Members = Arc<[Arc<Action>]>;
type Load = dyn Fn(Option<&str>) -> BoxFuture<Result<Members>> + Send + Sync;

pub struct Family {
    /// How its ids start, with the dot.
    pub prefix: &'static str,
    /// Whether its members are few and quick enough to be in an overview.
    pub is_listed: bool,
    /// Its members now. Every search calls this, so it keeps what it has read. Given a name,
    /// only the member of that name need be current.
    pub load: Box<Load>,
}

impl Family {
    /// Stands for all its ids when the settings are checked, so that start-up need not load them.
    pub fn glob(&self) -> String {
        format!("{}*", self.prefix)
    }

    /// Whether an id, a tool name or a glob could be meant for one of its members.
    pub(super) fn claims(&self, name: &str) -> bool {
        Action::tool_name_for(name).starts_with(&Action::tool_name_for(self.prefix))
    }

    /// The id as a tool name if that loses nothing. Otherwise its end, which says most, and a
    /// fingerprint, since ids that differ only in case or signs would share a name.
    pub(super) fn tool_name(&self, id: &str) -> String {
        let (lead, rest) = (Action::tool_name_for(self.prefix), &id[self.prefix.len()..]);
        let name = Action::tool_name_for(rest);
        if name == rest && lead.len() + name.len() <= TOOL_NAME_CHARS {
            return lead + &name;
        }
        let mark = format!("_{:06x}", fingerprint(id.as_bytes()) >> 40);
        let room = TOOL_NAME_CHARS - lead.len() - mark.len();
        let mut end = name.as_str();
        while end.len() > room {
            end = end.split_once('_').map_or(&end[..room], |(_, later)| later);
        }
        format!("{lead}{end}{mark}")
    }
}

impl Dispatcher {
    /// A misspelt rule would protect nothing, so a family that one names is read at start-up.
    /// A member that is merely gone, or yet to come, is no reason to stop.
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
            // The assistant chooses the ids in a listed family, so a near miss there must not stop start-up.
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

/// Whether a glob, as far as its first wildcard, is a slip or two from an id.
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
