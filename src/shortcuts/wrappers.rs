//! The only way to see or run the shortcuts that wrap intents. The caller has applied the policy.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::Shortcuts;
use super::items::Item;
use super::listing::Shortcut;
use super::runner::{Manner, Stopped};
use crate::action::{Context, Output};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::private_file;

impl Shortcuts {
    pub async fn wrappers(&self) -> Result<Vec<Shortcut>> {
        let listing = self.library.listing().await?;
        let wrappers = listing.all().filter(|shortcut| shortcut.is_wrapper);
        Ok(wrappers.cloned().collect())
    }

    /// Runs it with `shortcuts run`, and leaves no history. Its input is a JSON file of `arguments`,
    /// and then `files`. `NotFound` means that the user has removed it, and that nothing ran.
    pub async fn run_wrapper(
        &self,
        wrapper: &Shortcut,
        arguments: &Value,
        files: Vec<PathBuf>,
        gives_files: bool,
        timeout: Duration,
        context: &Context,
    ) -> Result<Output> {
        let json = private_file(arguments.to_string().as_bytes(), ".json").map_err(|cause| {
            Error::new(
                ErrorKind::Unavailable,
                format!("Nothing ran, because the arguments could not be written to a temporary file: {cause}."),
            )
        })?;
        let paths = [json.to_path_buf()].into_iter().chain(files);
        let inputs: Vec<_> = paths.map(Item::File).collect();
        let manner = if gives_files {
            Manner::ForItems
        } else {
            Manner::ForText
        };
        let _turn = self.wait_for_turn(wrapper, context).await?;
        let returned = self
            .run_now(manner, wrapper, &inputs, timeout, context)
            .await
            .map_err(Stopped::into_error)?;
        Ok(self.present(wrapper, returned, context).await)
    }
}
