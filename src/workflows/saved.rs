//! Saved workflows as actions, and the actions that save, show and remove them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::definition::{Definition, FORMAT_VERSION, Parameter, name_from};
use super::run::{Program, run};
use super::{Workflows, check_size, limits, running};
use crate::action::{Action, Context, Members, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::store::Store;
use crate::text::rank;
use crate::text::{one_line, quoted};

pub const PREFIX: &str = "workflow.";

#[derive(Deserialize, JsonSchema)]
pub struct Save {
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
pub struct Named {
    /// Its name or action id.
    id: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[serde(default)]
    query: String,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize)]
struct Stored<'a> {
    version: u32,
    #[serde(flatten)]
    definition: &'a Definition,
}

#[derive(Serialize, JsonSchema)]
pub struct Whole {
    name: String,
    #[serde(flatten)]
    definition: Definition,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Changed {
    id: String,
    /// Saving this undoes the change.
    previous: Option<Whole>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    id: String,
    /// Saving this brings it back. Absent if its file was damaged.
    deleted: Option<Whole>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Found {
    total: usize,
    workflows: Vec<Listed>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    id: String,
    description: String,
}

pub async fn save(workflows: Arc<Workflows>, input: Save, _: Context) -> Result<Planned> {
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
    let mut plan = workflows.swapping("Save", name, old, Some(format!("{file:#}\n")));
    plan.excerpt = Some(Plan::excerpt_of("Code", &definition.code));
    Ok(plan)
}

pub async fn delete(workflows: Arc<Workflows>, input: Named, _: Context) -> Result<Planned> {
    let (name, file) = workflows.existing(&input.id).await?;
    Ok(workflows.swapping("Delete", name, Some(file), None))
}

pub async fn get(workflows: Arc<Workflows>, input: Named, _: Context) -> Result<Planned> {
    Ok(Planned::legacy(
        Effect::Read,
        "Read a saved workflow",
        async move {
            let (name, file) = workflows.existing(&input.id).await?;
            Ok(Output::of(&Whole {
                definition: parse(&name, &file)?,
                name,
            }))
        },
    ))
}

pub async fn search(workflows: Arc<Workflows>, input: Search, context: Context) -> Result<Planned> {
    let page = Page::new(input.cursor.as_deref(), input.limit.unwrap_or(50), &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "List the saved workflows",
        async move {
            let all = workflows.members(None).await?;
            let mut ranker = rank::Ranker::new(&input.query);
            for action in all.iter() {
                ranker.add(
                    [
                        (2.0, &action.id[PREFIX.len()..]),
                        (1.0, &*action.description),
                    ],
                    1.0,
                );
            }
            let order = if input.query.trim().is_empty() {
                (0..all.len()).collect()
            } else {
                ranker.finish()
            };
            let (listed, next_cursor) = page.take(order.iter(), |&at| Listed {
                id: all[at].id.clone(),
                description: all[at].description.clone(),
            });
            Ok(Output::of(&Found {
                total: order.len(),
                workflows: listed,
                next_cursor,
            }))
        },
    ))
}

fn parse(name: &str, file: &[u8]) -> Result<Definition> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::failed(format!(
            "The file of the workflow {} cannot be used: {cause}",
            quoted(name)
        ))
    };
    let stored: Value = serde_json::from_slice(file).map_err(|cause| unusable(&cause))?;
    if stored["version"]
        .as_u64()
        .is_some_and(|version| version > FORMAT_VERSION.into())
    {
        return Err(unusable(&"a later release wrote it."));
    }
    let definition: Definition =
        serde_json::from_value(stored).map_err(|cause| unusable(&cause))?;
    definition
        .check()
        .and_then(|()| check_size(&definition.code))
        .map_err(|cause| unusable(&cause))?;
    Ok(definition)
}

impl Workflows {
    /// Read each time, since another server may have saved one. Only `wanted` is, if it exists.
    pub(super) async fn members(self: Arc<Self>, wanted: Option<String>) -> Result<Members> {
        let read = move |store: &Store| {
            let name = wanted.and_then(|id| name_from(id.get(PREFIX.len()..)?).ok());
            let one =
                name.and_then(|name| store.workflow(&name).transpose().map(|file| (name, file)));
            one.map_or_else(|| store.workflows(), |one| Ok(vec![one]))
        };
        let files = self.store.off_thread(read).await?;
        let member = |(name, file): (String, std::result::Result<Vec<u8>, _>)| {
            let definition = file
                .map_err(Error::from)
                .and_then(|file| parse(&name, &file));
            Arc::new(self.member(format!("{PREFIX}{name}"), definition))
        };
        let is_named_by_us =
            |(name, _): &(String, _)| name_from(name).is_ok_and(|tidy| tidy == *name);
        Ok(files
            .into_iter()
            .filter(is_named_by_us)
            .map(member)
            .collect())
    }

    /// A damaged one is still listed, and says what is wrong.
    fn member(self: &Arc<Self>, id: String, definition: Result<Definition>) -> Action {
        let (description, schema) = match &definition {
            Ok(definition) => (one_line(&definition.description), definition.schema()),
            Err(error) => (error.message.clone(), json!({"type": "object"})),
        };
        let (workflows, own_id) = (Arc::clone(self), id.clone());
        Action::with_schema(
            &id,
            Effect::Unknown,
            &description,
            move || schema.clone(),
            move |given, context| {
                std::future::ready(definition.clone().and_then(|definition| {
                    Arc::clone(&workflows).plan_saved(own_id.clone(), definition, given, context)
                }))
            },
        )
    }

    fn plan_saved(
        self: Arc<Self>,
        id: String,
        definition: Definition,
        given: Map<String, Value>,
        context: Context,
    ) -> Result<Planned> {
        let mut input = definition.defaults()?;
        input.extend(given);
        let program = Program {
            parameters: definition.parameter_names(),
            code: definition.code,
            input,
            is_preview: false,
            timeout: Duration::from_secs(limits::DEFAULT_SECONDS),
        };
        let plan = running(
            format!("Run the saved workflow {}", quoted(&id[PREFIX.len()..])),
            &program.code,
        );
        Ok(plan.committing(async move {
            let started = Instant::now();
            let mut result = run(&self.sandboxes, program, &context).await;
            if !context.is_preview {
                let error = result.as_ref().err().map(|error| error.kind);
                let saved = self
                    .store
                    .record_run(&id, None, started.elapsed(), error)
                    .await;
                if let (Err(unsaved), Ok(output)) = (saved, &mut result) {
                    output
                        .notes
                        .push(format!("This run is not in the history. {unsaved}"));
                }
            }
            result
        }))
    }

    async fn file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let name = name.to_owned();
        self.store
            .off_thread(move |store| store.workflow(&name))
            .await
    }

    async fn existing(&self, given: &str) -> Result<(String, Vec<u8>)> {
        let name = name_from(given)?;
        match self.file(&name).await? {
            Some(file) => Ok((name, file)),
            None => Err(Error::not_found(format!(
                "There is no saved workflow {}. workflows.search lists them.",
                quoted(&name)
            ))),
        }
    }

    fn swapping(
        self: Arc<Self>,
        verb: &str,
        name: String,
        old: Option<Vec<u8>>,
        new: Option<String>,
    ) -> Planned {
        let previous = old.as_ref().map(|file| {
            parse(&name, file).map(|definition| Whole {
                name: name.clone(),
                definition,
            })
        });
        // What cannot be read cannot be handed back.
        let effect = if matches!(previous, Some(Err(_))) {
            Effect::Delete
        } else {
            Effect::Write
        };
        let mut plan =
            Planned::legacy_draft(effect, format!("{verb} the workflow {}", quoted(&name)));
        plan.items_changed = old.iter().count();
        let (id, previous) = (format!("{PREFIX}{name}"), previous.and_then(Result::ok));
        let output = match new {
            Some(_) => Output::of(&Changed { id, previous }),
            None => Output::of(&Deleted {
                id,
                deleted: previous,
            }),
        };
        plan.committing(async move {
            let swap = move |store: &Store| {
                store.swap_workflow(&name, old.as_deref(), new.as_deref().map(str::as_bytes))
            };
            if !self.store.off_thread(swap).await? {
                return Err(Error::failed(
                    "That workflow has just been changed by something else, so nothing was done.",
                ));
            }
            Ok(output)
        })
    }
}
