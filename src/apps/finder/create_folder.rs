//! `finder.create_folder`, which creates a folder and any missing folders above it.

use std::fs;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::item::{cannot, children};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Mac, has_appeared_since, made_file};
use crate::error::Result;
use crate::policy::files::shown;
use crate::policy::{Content, Effect, FileRules, Plan};
use crate::task::blocking;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Create a folder on the disk.";
    Action::new(
        "finder.create_folder",
        Effect::Write,
        description,
        mac,
        plan,
    )
    .keywords("directory mkdir desktop documents")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Such as ~/Documents/Taxes/2026. Missing folders above it are made too.
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Created {
    path: String,
    /// It was there already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    existed: bool,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Created>> {
    let files = Arc::clone(&mac.files);
    let path = blocking(move || files.destination(&files.locate(&input.path)?)).await??;
    let mut plan = Plan::new(Effect::Write, "Create a folder");
    plan.add_target("Folder", shown(&path))
        .changes_items(usize::from(!path.is_dir()));
    mac.files.add_write_effects(&mut plan, &path, None);
    mac.add_sharing_effects(&mut plan, &path, &context).await?;
    let attempt = context.doubtful_attempt();
    let create = move || {
        let path = mac.files.destination(&path)?;
        let missing = path
            .ancestors()
            .take_while(|it| it.symlink_metadata().is_err());
        let topmost = missing.last();
        let existed = topmost.is_none();
        if existed && !path.is_dir() {
            return Err(FileRules::taken(&shown(&path)));
        }
        fs::create_dir_all(&path).map_err(cannot("create", &path))?;
        // Putting an item in a folder moves its date too, so only an empty one is taken for ours.
        let is_ours = existed
            && attempt.is_some_and(|time| has_appeared_since(&path, time))
            && children(&path)?.is_empty();
        let made = topmost.or(is_ours.then_some(path.as_path()));
        let inverse = made.map_or(Inverse::NOTHING, made_file);
        let note = is_ours.then_some("The earlier attempt had made it.");
        let path = shown(&path);
        let output = Output::new(Created { path, existed }).with_notes(note);
        Ok(output.with_inverse(inverse))
    };
    Ok(plan
        .returns(Content::Own)
        .commit(async { blocking(create).await? }))
}
