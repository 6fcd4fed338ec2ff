//! The actions that save, find, show and remove workflows.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::definition::{Definition, FORMAT_VERSION, Parameter, name_from};
use super::saved::{PREFIX, parse};
use super::{Workflows, check_size};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{Listed, Listing, Search, changed_meanwhile};
use crate::error::{Error, Result};
use crate::policy::{Content, Effect, Plan};
use crate::store::Store;
use crate::text::quoted;
use crate::text::rank::Ranker;

const SAVE: &str = "workflows.save";
const DELETE: &str = "workflows.delete";
const DEFAULT_LIMIT: usize = 50;

pub fn actions(workflows: &Arc<Workflows>) -> [Action; 4] {
    [
        Action::new(
            SAVE,
            Effect::Write,
            "Save a workflow's code, with parameters, as an action of its own.",
            workflows,
            save,
        )
        .keywords("keep remember reuse later routine"),
        Action::new(
            "workflows.search",
            Effect::Read,
            "List or search the saved workflows.",
            workflows,
            search,
        ),
        Action::new(
            "workflows.get",
            Effect::Read,
            "Read a saved workflow's code and parameters.",
            workflows,
            get,
        ),
        Action::new(
            DELETE,
            Effect::Write,
            "Remove a saved workflow, and return what it was.",
            workflows,
            delete,
        ),
    ]
    .map(Action::closed_world)
}

#[derive(Deserialize, JsonSchema)]
struct Save {
    /// Such as morning_brief. It becomes the action workflow.NAME.
    name: String,
    /// What it does, in the words that someone would search by.
    description: String,
    /// As for run_workflow. It reads its arguments from `input`.
    code: String,
    #[serde(default)]
    parameters: Vec<Parameter>,
    /// Replace the one of that name.
    #[serde(default)]
    replace: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Named {
    /// Its name or action id.
    id: String,
}

#[derive(Serialize)]
struct Stored<'a> {
    version: u32,
    #[serde(flatten)]
    definition: &'a Definition,
}

#[derive(Serialize, JsonSchema)]
struct NamedDefinition {
    name: String,
    #[serde(flatten)]
    definition: Definition,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Changed {
    id: String,
    /// Saving this undoes the change.
    previous: Option<NamedDefinition>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Deleted {
    id: String,
    /// Saving this brings it back. Absent if its file was damaged.
    deleted: Option<NamedDefinition>,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    id: String,
    description: String,
}

impl Listed for Summary {
    const KEY: &'static str = "workflows";
}

async fn save(
    workflows: Arc<Workflows>,
    input: Save,
    context: Context,
) -> Result<Planned<Changed>> {
    let name = name_from(&input.name)?;
    check_size(&input.code)?;
    let definition = Definition {
        description: input.description,
        parameters: input.parameters,
        code: input.code,
    };
    definition.check()?;
    workflows.check_syntax(&definition.code).await?;
    let old = workflows.file(&name).await?;
    context.check_untouched(&name, || old.as_deref().map(String::from_utf8_lossy))?;
    if old.is_some() && !input.replace {
        return Err(Error::bad_input(format!(
            "There is already a workflow {}. Choose another name, or pass `replace`.",
            quoted(&name)
        )));
    }
    let file = json!(Stored {
        version: FORMAT_VERSION,
        definition: &definition
    });
    let swap = FileChange {
        workflows,
        name,
        old,
        new: Some(format!("{file:#}\n")),
    };
    let mut plan = swap.plan("Save");
    plan.show_excerpt("Code", &definition.code);
    Ok(plan.commit(swap.apply(|id, previous| Changed { id, previous })))
}

async fn delete(
    workflows: Arc<Workflows>,
    input: Named,
    context: Context,
) -> Result<Planned<Deleted>> {
    let (name, file) = workflows.existing(&input.id).await?;
    context.check_untouched(&name, || String::from_utf8_lossy(&file))?;
    let swap = FileChange {
        workflows,
        name,
        old: Some(file),
        new: None,
    };
    Ok(swap
        .plan("Delete")
        .commit(swap.apply(|id, deleted| Deleted { id, deleted })))
}

async fn get(
    workflows: Arc<Workflows>,
    input: Named,
    _: Context,
) -> Result<Planned<NamedDefinition>> {
    let mut plan = Plan::new(Effect::Read, "Read a saved workflow");
    Ok(plan.returns(Content::Own).commit(async move {
        let (name, file) = workflows.existing(&input.id).await?;
        let definition = parse(&name, &file)?;
        Ok(Output::new(NamedDefinition { name, definition }))
    }))
}

async fn search(
    workflows: Arc<Workflows>,
    input: Search,
    context: Context,
) -> Result<Planned<Listing<Summary>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let mut plan = Plan::new(Effect::Read, "List the saved workflows");
    Ok(plan.returns(Content::Own).commit(async move {
        let all = workflows.members(None).await?;
        let mut found = Vec::from_iter(all.iter());
        if !input.query.is_empty() {
            let mut ranker = Ranker::new(input.query.as_str());
            for action in all.iter() {
                ranker.add(
                    [
                        (2.0, &action.id[PREFIX.len()..]),
                        (1.0, &*action.description),
                    ],
                    1.0,
                );
            }
            found = ranker.finish().into_iter().map(|at| &all[at]).collect();
        }
        let summary = |action: &&Arc<Action>| Summary {
            id: action.id.clone(),
            description: action.description.clone(),
        };
        Ok(Output::new(page.list(&found, |it| &it.id, summary)?))
    }))
}

/// The replacement of a workflow's file. `None` in `old` or `new` means that there is no file.
struct FileChange {
    workflows: Arc<Workflows>,
    name: String,
    old: Option<Vec<u8>>,
    new: Option<String>,
}

impl FileChange {
    fn previous(&self) -> Option<Result<NamedDefinition>> {
        let name = self.name.clone();
        Some(
            parse(&name, self.old.as_ref()?).map(|definition| NamedDefinition { name, definition }),
        )
    }

    fn plan(&self, verb: &str) -> Plan {
        // A damaged file cannot be handed back, so it is lost for good.
        let effect = match self.previous() {
            Some(Err(_)) => Effect::Delete,
            _ => Effect::Write,
        };
        let mut plan = Plan::new(
            effect,
            format!("{verb} the workflow {}", quoted(&self.name)),
        );
        plan.returns(Content::Own);
        plan
    }

    /// Replaces the file, unless it has changed since planning. `result` builds the action's result
    /// from the workflow's id and its previous definition.
    async fn apply<T>(self, result: fn(String, Option<NamedDefinition>) -> T) -> Result<Output<T>> {
        let (id, previous) = (format!("{PREFIX}{}", self.name), self.previous());
        let inverse = match &previous {
            None => Inverse::call(DELETE, json!({"id": id})),
            Some(Err(_)) => Inverse::Irreversible,
            Some(Ok(previous)) => {
                let mut arguments = json!(previous);
                arguments["replace"] = json!(self.new.is_some());
                Inverse::call(SAVE, arguments)
            }
        };
        let inverse = inverse.of(&self.name, &id, State::of(&self.new));
        let Self {
            workflows,
            name,
            old,
            new,
        } = self;
        let swap = move |store: &Store| {
            store.swap_workflow(&name, old.as_deref(), new.as_deref().map(str::as_bytes))
        };
        if !workflows.store.off_thread(swap).await? {
            return Err(changed_meanwhile());
        }
        Ok(Output::new(result(id, previous.and_then(Result::ok))).with_inverse(inverse))
    }
}
