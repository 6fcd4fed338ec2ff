//! Asks macOS whether other people can see a file or folder, where its path does not tell: in a
//! cloud drive, and on a disk that may be a server's. Any other path costs no process.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::json;

use super::descriptor::Mac;
use crate::action::Context;
use crate::error::{ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::files::add_sharing;
use crate::policy::{Effect, Plan};
use crate::task::blocking;

pub const SCRIPT: &str = include_str!("sharing.js");

#[derive(Default)]
struct Answer {
    /// Whether any of the paths is shared, or is in a shared folder or on a server.
    is_shared: bool,
    /// Whether macOS said in so many words that the first is not shared.
    is_private: bool,
}

impl Mac {
    /// Whether any of these real paths is shared through a cloud, or is on a server's disk.
    pub async fn is_any_shared(&self, paths: Vec<PathBuf>, context: &Context) -> Result<bool> {
        Ok(self.ask_about(paths, context).await?.is_shared)
    }

    /// Makes the plan a send if it writes at a real path in a shared folder or on a server.
    pub async fn add_sharing_effects(
        &self,
        plan: &mut Plan,
        path: &Path,
        context: &Context,
    ) -> Result<()> {
        if !plan.has(Effect::Send) && self.is_any_shared(vec![path.into()], context).await? {
            add_sharing(plan);
        }
        Ok(())
    }

    /// Whether others may see a change to the document in this file. Most documents in iCloud are
    /// private, so there macOS is believed. Other clouds need not tell it what they share.
    pub async fn is_shared_document(&self, file: &Path, context: &Context) -> Result<bool> {
        let (files, file) = (Arc::clone(&self.files), file.to_owned());
        let (file, is_in_shared_place, is_in_icloud) = blocking(move || {
            let real = file.canonicalize().unwrap_or(file);
            let (is_shared, is_in_icloud) =
                (files.is_in_shared_place(&real), files.is_in_icloud(&real));
            (real, is_shared, is_in_icloud)
        })
        .await?;
        if is_in_shared_place && !is_in_icloud {
            return Ok(true);
        }
        let answer = self.ask_about(vec![file], context).await?;
        Ok(answer.is_shared || (is_in_icloud && !answer.is_private))
    }

    async fn ask_about(&self, paths: Vec<PathBuf>, context: &Context) -> Result<Answer> {
        let files = Arc::clone(&self.files);
        let items = blocking(move || {
            let doubtful = paths.iter().flat_map(|path| {
                let existing = path.ancestors().filter(|it| it.exists());
                existing.take_while(|it| files.is_synced_or_mounted(it))
            });
            IndexSet::<PathBuf>::from_iter(doubtful.map(Path::to_owned))
        })
        .await?;
        if items.is_empty() {
            return Ok(Answer::default());
        }
        let paths = Vec::from_iter(items.iter().map(|it| it.to_string_lossy()));
        let (engine, cancel) = (&self.engine, &context.cancel);
        let mut session = engine
            .local_session("Foundation", Some(SCRIPT), cancel)
            .await?;
        let answers = match session
            .one(Op::local("sharing", json!({"paths": paths})))
            .await
        {
            Ok(Value::List(answers)) if answers.len() == items.len() => answers,
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            // With no answer, the user is asked.
            _ => {
                return Ok(Answer {
                    is_shared: true,
                    is_private: false,
                });
            }
        };
        let is_shared = |answer: &Value| {
            answer.field("shared").flag() == Some(true)
                || answer.field("local").flag() == Some(false)
        };
        Ok(Answer {
            is_shared: answers.iter().any(is_shared),
            is_private: answers[0].field("shared").flag() == Some(false),
        })
    }
}
