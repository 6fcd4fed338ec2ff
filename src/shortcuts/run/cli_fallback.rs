//! The dialog that offers `shortcuts run` when Shortcuts Events cannot be used, and its answer.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::action::Context;
use crate::error::{Error, Result};
use crate::macos::System;
use crate::policy::dialog;
use crate::policy::dialog::Choice;

const QUESTION: &str = "Run your shortcuts with the \"shortcuts run\" command instead?\n\n\
    Shortcuts Events, the usual way, is not permitted or cannot be reached, so the shortcut has not run. \
    The command needs no permission, but it has a side effect: macOS may add a \"Stop and Output\" \
    action to the end of a shortcut that it runs, and that action stays until you remove it.\n\n\
    Your answer covers every shortcut until Shortcuts MCP quits.";
const DECLINED: &str = "The user chose Cancel when offered `shortcuts run` instead, and is not asked again until the server restarts.";
const UNANSWERED: &str =
    "A dialog offered `shortcuts run` instead, and got no answer. The next run asks again.";

#[derive(Default)]
pub struct CliFallback {
    is_allowed: OnceLock<bool>,
    /// This counts the dialogs that have ended with no answer.
    unanswered: AtomicUsize,
}

impl CliFallback {
    pub fn is_allowed(&self) -> bool {
        self.is_allowed.get() == Some(&true)
    }

    /// A run notes this count as it begins. If it has grown since, the run shares that dialog's
    /// outcome, so that runs which fail together raise one dialog.
    pub fn unanswered(&self) -> usize {
        self.unanswered.load(Ordering::Relaxed)
    }

    /// Returns Ok once the user has allowed `shortcuts run`. Otherwise it returns `failure`, and
    /// adds what the user did.
    pub async fn offer(
        &self,
        system: &System,
        unanswered: usize,
        failure: Error,
        context: &Context,
    ) -> Result<()> {
        let with = |remark: &str| Error::new(failure.kind, format!("{failure} {remark}"));
        // A standing answer must not wait behind a dialog about something else.
        if let Some(is_allowed) = self.is_allowed.get() {
            return is_allowed.then_some(()).ok_or_else(|| with(DECLINED));
        }
        context.set_status("Waiting for the user to answer the dialog on the Mac");
        let asking = self.ask_once(system, unanswered, context);
        match context.unless_halted(asking).await {
            Ok(Ok(Some(true))) => Ok(()),
            Ok(Ok(Some(false))) => Err(context.record_decline(with(DECLINED))),
            Ok(Ok(None)) => Err(context.record_decline(with(UNANSWERED))),
            // The dialog failed, or the call was cancelled. It is still true that nothing ran.
            Ok(Err(_)) | Err(_) => Err(failure),
        }
    }

    /// Gives whether the user allowed it, or None if there was no answer.
    async fn ask_once(
        &self,
        system: &System,
        unanswered: usize,
        context: &Context,
    ) -> Result<Option<bool>> {
        let _one_at_a_time = dialog::DIALOG_LOCK.lock().await;
        if self.is_allowed.get().is_none() && self.unanswered() == unanswered {
            match dialog::ask(system, QUESTION, None, &|error| {
                context.record_decline(error)
            })
            .await?
            {
                Choice::None => _ = self.unanswered.fetch_add(1, Ordering::Relaxed),
                answer => _ = self.is_allowed.set(answer != Choice::Cancel),
            }
        }
        Ok(self.is_allowed.get().copied())
    }
}
