//! `finder.trash` and `finder.empty_trash`. Finder does both, so that Put Back works.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::{self, Change, Outcome, Route};
use super::{TRASH, selection, session};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Batch, Editor, Mac, NoInput, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::{Content, Effect, Plan};
use crate::text::counted;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Move files or folders to the Trash. An undo puts them back.";
    Action::new(TRASH, Effect::Write, description, mac, plan)
        .keywords("delete remove desktop downloads")
}

pub fn empty_action(mac: &Arc<Mac>) -> Action {
    let description = "Empty the Mac's Trash, for good.";
    Action::new(
        "finder.empty_trash",
        Effect::Delete,
        description,
        mac,
        plan_empty,
    )
    .keywords("bin recycle purge permanently")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Full paths, or `selected`.
    paths: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Emptied {
    /// How many items were erased. A folder is one.
    deleted: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Batch<Outcome>>> {
    let content = selection::content_of(&input.paths);
    let paths = edit::Paths::expand(&mac, input.paths, &context).await?;
    let prepare = |mac: &Mac, given: &str, context: &Context| {
        let path = mac.files.entry(given)?;
        Change::vet(&mac.files, path, None, Route::Trash, &context.cancel)
    };
    let summary = "Move files to the Trash".to_owned();
    edit::plan(paths, prepare, summary, content, mac, context).await
}

async fn plan_empty(mac: Arc<Mac>, _: NoInput, context: Context) -> Result<Planned<Emptied>> {
    let items = Trash(session(&mac, &context).await?).count().await?;
    if items == 0 {
        let output = Output::new(Emptied::of(0)).with_inverse(Inverse::NOTHING);
        let mut plan = Plan::new(Effect::Read, "Nothing: the Trash is empty");
        return Ok(plan.returns(Content::Own).commit(async { Ok(output) }));
    }
    let summary = format!("Empty the Trash, erasing {}", counted(items, "item"));
    let mut plan = Plan::new(Effect::Delete, summary);
    plan.changes_items(items).returns(Content::Own);
    Ok(plan.commit(async move { apply_one(Trash(session(&mac, &context).await?), items).await }))
}

impl Emptied {
    fn of(deleted: usize) -> Self {
        let unchanged = deleted == 0;
        Self { deleted, unchanged }
    }
}

struct Trash(Session);

impl Trash {
    async fn count(&mut self) -> Result<usize> {
        self.0.count(Path::app().to("trash.items")).await
    }
}

impl Editor for Trash {
    /// How many items the user agreed to erase.
    type Change = usize;
    type Done = Emptied;

    async fn is_current(&mut self, items: &mut usize) -> Result<bool> {
        Ok(self.count().await? == *items)
    }

    async fn write(&mut self, _: &mut usize) -> Result<()> {
        self.0.one(Op::command("empty", None, [])).await.map(drop)
    }

    async fn read_back(&mut self, items: &usize) -> Result<ReadBack<Emptied>> {
        Ok(match self.count().await? {
            0 => ReadBack::Applied(Emptied::of(*items), Inverse::Irreversible),
            left => ReadBack::Pending(Error::outcome_unknown(format!(
                "Finder was told to empty the Trash, but it still holds {}. Finder may still \
                    be at work, or be asking about a locked item.",
                counted(left, "item")
            ))),
        })
    }
}
