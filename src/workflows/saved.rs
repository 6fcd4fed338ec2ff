//! Reads the saved workflows from the store, and makes each an action of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::definition::{Definition, FORMAT_VERSION, name_from};
use super::run::{Program, run};
use super::{Workflows, check_size, limits, running};
use crate::action::{Action, Context, Members, Planned};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::store::Store;
use crate::text::{one_line, quoted};

pub const PREFIX: &str = "workflow.";

pub(super) fn parse(name: &str, file: &[u8]) -> Result<Definition> {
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
    /// Returns the saved workflows as actions, or only `wanted` if that exists. The files are read
    /// each time, since another server may have saved a workflow.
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

    /// Makes the action for a saved workflow. A damaged workflow is still listed, with its error as
    /// its description.
    fn member(self: &Arc<Self>, id: String, definition: Result<Definition>) -> Action {
        let (description, schema) = match &definition {
            Ok(definition) => (one_line(&definition.description), definition.schema()),
            Err(error) => (
                error.message.clone(),
                json!({"type": "object", "additionalProperties": true}),
            ),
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
            is_atomic: false,
            timeout: Duration::from_secs(limits::DEFAULT_SECONDS),
        };
        let plan = running(
            format!("Run the saved workflow {}", quoted(&id[PREFIX.len()..])),
            &program.code,
        );
        let commit = async move {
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
        };
        Ok(plan.commit(commit).previewing_itself())
    }

    pub(super) async fn file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let name = name.to_owned();
        self.store
            .off_thread(move |store| store.workflow(&name))
            .await
    }

    pub(super) async fn existing(&self, given: &str) -> Result<(String, Vec<u8>)> {
        let name = name_from(given)?;
        match self.file(&name).await? {
            Some(file) => Ok((name, file)),
            None => Err(Error::not_found(format!(
                "There is no saved workflow {}. workflows.search lists them.",
                quoted(&name)
            ))),
        }
    }
}
