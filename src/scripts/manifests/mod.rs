//! `SHORTCUTS_MCP_MANIFESTS`: the user's AppleScript templates in JSON files, each of which becomes
//! an action. These have nothing to do with the bundle's own `manifest.json`.
//!
//! A template goes through `files`, `json`, `lexer`, `shell_quoting`, `sections`, `analysis` and
//! `compile`, and ends as a `command`.

mod analysis;
mod command;
mod compile;
mod files;
mod json;
mod lexer;
mod parameter;
mod probe;
mod problem;
mod sections;
mod shell_quoting;

#[cfg(fuzzing)]
pub use self::command::Command as ManifestCommand;
pub use self::json::read as read_manifest;

use std::collections::HashSet;
use std::sync::Arc;

use self::command::Command;
pub use self::compile::compile;
pub use self::parameter::Parameter;
pub use self::probe::probe;
use self::problem::{LoadError, Problem};
use crate::action::{Action, GENERAL_TOOLS};
use crate::apps::kit::Mac;
use crate::finding::Finding;
use crate::text::{counted, one_line};

/// Records how many commands loaded, and what kept the rest from loading.
#[derive(Default)]
pub struct Manifests {
    loaded: usize,
    /// The commands with these ids did not load, but a rule may still name them.
    pub left_out: Vec<String>,
    problems: Vec<Problem>,
}

impl Manifests {
    /// Adds each good command to `actions`, and logs the rest.
    pub fn load(entries: &[String], mac: &Arc<Mac>, actions: &mut Vec<Action>) -> Self {
        let mut manifests = Self::default();
        if entries.is_empty() {
            return manifests;
        }
        // A call may use an id or a tool name, and two ids can share one of those.
        let mut taken: HashSet<String> = actions
            .iter()
            .flat_map(|action| [action.name_as_tool(), Action::tool_name_for(&action.id)])
            .chain(GENERAL_TOOLS.map(str::to_owned))
            .collect();
        for (file, text) in files::read_all(entries, mac.system.home()) {
            let written = text.map_or_else(
                |error| vec![json::Entry::bad(1, error)],
                |text| json::read(&text),
            );
            for entry in written {
                let command = entry.command.and_then(Command::new).and_then(|command| {
                    let name = Action::tool_name_for(&command.id);
                    if taken.insert(name) {
                        return Ok(command);
                    }
                    Err(LoadError::new(
                        "another action has this id, or the same name as a tool",
                    ))
                });
                match command {
                    Ok(command) => {
                        manifests.loaded += 1;
                        actions.push(command.into_action(mac));
                    }
                    Err(error) => {
                        let (file, line) = (file.clone(), entry.line);
                        let problem = Problem { file, line, error };
                        let what = entry.id.as_deref().map_or("It".to_owned(), one_line);
                        tracing::warn!("SHORTCUTS_MCP_MANIFESTS: {problem} {what} is left out.");
                        manifests.problems.push(problem);
                        manifests.left_out.extend(entry.id);
                    }
                }
            }
        }
        manifests
    }

    /// A rule that matches no action stops start-up. It may have been meant for a file that could
    /// not be read, whose ids are unknown.
    pub fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match self.problems.first() {
            Some(problem) => anyhow::anyhow!("{error} A manifest did not load: {problem}"),
            None => error,
        }
    }

    pub fn checks(&self) -> Vec<Finding> {
        let loaded = counted(self.loaded, "command");
        let summary =
            (self.loaded > 0).then(|| Finding::ok("manifests", format!("{loaded} loaded")));
        let problems = self.problems.iter().map(Problem::finding);
        summary.into_iter().chain(problems).collect()
    }
}
