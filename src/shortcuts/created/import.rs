//! Puts a new shortcut into the library. Only the user can do that, with a click on Add Shortcut.

use std::fs::File;
use std::time::{Duration, Instant};

use super::copies;
use super::record::{Origin, Record, Snapshot, recorded};
use super::sign::{NOTICE, sign};
use crate::action::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Effect;
use crate::shortcuts::Shortcuts;
use crate::shortcuts::library::Shortcut;
use crate::text::quoted;

const OPEN_TIMEOUT: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// Holds a shortcut that has been built, and is not yet signed.
pub struct NewShortcut {
    pub name: String,
    pub plist: Vec<u8>,
    /// Every UUID in `plist` starts with this.
    pub uuid_start: String,
    pub origin: Origin,
    pub wraps: Option<Effect>,
}

pub struct Added {
    pub shortcut: Shortcut,
    /// These belong in the call's result.
    pub notes: Vec<String>,
}

/// Holds the state of one call's attempt to add a shortcut.
struct Import<'a> {
    shortcuts: &'a Shortcuts,
    context: &'a Context,
    name: &'a str,
    timeout: Duration,
    notes: Vec<String>,
}

/// Returns the shortcut that was added under `name`, if it is in the library, hidden or not.
pub async fn find_added(shortcuts: &Shortcuts, name: &str) -> Result<Option<Shortcut>> {
    if let Some(kept) = shortcuts.library.get().await?.added_as(name) {
        return Ok(Some(kept.clone()));
    }
    Ok(shortcuts.library.get_fresh().await?.added_as(name).cloned())
}

/// Returns true if the shortcut is known to hold just the steps that have this fingerprint.
pub async fn holds_steps(shortcuts: &Shortcuts, shortcut: &Shortcut, wanted: u64) -> Result<bool> {
    let shortcut = shortcut.clone();
    let origins = shortcuts
        .store
        .off_thread(move |store| recorded(store, &shortcut))
        .await?;
    let is_it = |origin: &Origin| matches!(origin, Origin::Steps { fingerprint, .. } if *fingerprint == wanted);
    Ok(!origins.is_empty() && origins.iter().all(is_it))
}

/// Signs it, opens it and waits up to `timeout` for the user, unless it is in the library already.
/// If the user does not click Add, the error is `Refused`, which ends any workflow as Cancel does.
pub async fn add(
    shortcuts: &Shortcuts,
    new: NewShortcut,
    timeout: Duration,
    context: &Context,
) -> Result<Added> {
    let (name, notes) = (&*new.name, Vec::new());
    let mut import = Import {
        shortcuts,
        context,
        name,
        timeout,
        notes,
    };
    let result = context.unless_halted(import.run(&new)).await;
    let mut notes = import.notes;
    let error = match result {
        Ok(Ok(shortcut)) => return Ok(Added { shortcut, notes }),
        Ok(Err(error)) => error,
        Err(_) => Error::cancelled(format!(
            "Stopped waiting for {} to be added, and nothing ran. It may have been added, or \
                 still be if its sheet is open in Shortcuts, where the user can close it.",
            quoted(name)
        )),
    };
    notes.insert(0, error.message);
    let error = Error::new(error.kind, notes.join("\n"));
    Err(match error.kind {
        ErrorKind::Refused => context.record_decline(error),
        _ => error,
    })
}

impl Import<'_> {
    async fn run(&mut self, new: &NewShortcut) -> Result<Shortcut> {
        let (mac, store) = (&self.shortcuts.mac, &self.shortcuts.store);
        let claim = self.claim().await?;
        if let Some(shortcut) = self.find_now().await? {
            return Ok(self.record_id(shortcut).await);
        }
        if claim.is_none() {
            // Another call, perhaps in another server, is opening the sheet.
            return self.wait_for_add(false).await;
        }

        self.context
            .set_status(format!("Signing {}", quoted(self.name)));
        let earlier = store.off_thread(|store| store.created::<Record>()).await?;
        let signed = sign(&mac.system, self.name, &new.plist).await?;
        self.notes
            .extend(earlier.is_empty().then(|| NOTICE.to_owned()));
        let does_nothing = matches!(&new.origin, Origin::Steps { steps, .. } if steps.is_empty());
        let before = self.shortcuts.library.get().await?;
        let record = Record {
            name: new.name.clone(),
            id: None,
            origin: new.origin.clone(),
            uuid_start: Some(new.uuid_start.clone()),
            wraps: new.wraps,
            library: (!does_nothing).then(|| Snapshot::of(&before)),
        };
        let saving = store.off_thread(move |store| {
            copies::note_library(store, &before)?;
            record.save(store)
        });
        saving.await?;
        let opener = mac.system.program("open").arg(&signed.path);
        let error_message = match opener.run(OPEN_TIMEOUT).await {
            Err(error) if !error.started() => return Err(error.into()),
            Err(error) => Some(error.to_string()),
            Ok(opened) => (!opened.status.success()).then(|| opened.error_message()),
        };
        if let Some(said) = error_message {
            let cause = format!("Shortcuts did not confirm that it opened the file: {said}");
            return Err(may_be_added(self.name, &cause));
        }
        let shortcut = self.wait_for_add(true).await?;
        drop(signed);
        Ok(self.record_id(shortcut).await)
    }

    async fn claim(&self) -> Result<Option<File>> {
        let (store, name) = (&self.shortcuts.store, self.name.to_owned());
        store
            .off_thread(move |store| store.claim_adding(&name))
            .await
    }

    async fn record_id(&mut self, shortcut: Shortcut) -> Shortcut {
        let (own, name) = (shortcut.clone(), self.name.to_owned());
        let saving = self.shortcuts.store.off_thread(move |store| {
            // As a side effect, `recorded` saves the record under the shortcut's id.
            recorded(store, &own)?;
            store.finish_adding(&name)
        });
        self.notes.extend(saving.await.err().map(|unsaved| {
            format!("The shortcut's id was not recorded, so it should not be renamed. {unsaved}")
        }));
        shortcut
    }

    /// macOS does not report a sheet that was closed or refused, so those end in the timeout too.
    async fn wait_for_add(&self, is_own_sheet: bool) -> Result<Shortcut> {
        let label = quoted(self.name);
        self.context.set_status(format!(
            "Waiting for the user to click Add Shortcut for {label} in Shortcuts"
        ));
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            let is_given_up = !is_own_sheet && self.claim().await?.is_some();
            let added = self.find_now().await;
            if let Some(shortcut) =
                added.map_err(|error| may_be_added(self.name, &error.message))?
            {
                return Ok(shortcut);
            }
            if is_given_up {
                return Err(Error::refused(format!(
                    "Another call was adding the shortcut {label}, and ended without it. Nothing ran. Ask the \
                     user whether its sheet is open in Shortcuts before trying again."
                )));
            }
            if started.elapsed() >= self.timeout {
                return Err(Error::refused(format!(
                    "The shortcut {label} was not added in {} s, and nothing ran. The user has to click Add \
                     Shortcut in the Shortcuts app: ask them before trying again. If Shortcuts said that it \
                     contains features not supported on this device, this macOS refuses one of its actions, \
                     and trying again will not help.",
                    self.timeout.as_secs()
                )));
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn find_now(&self) -> Result<Option<Shortcut>> {
        let library = self.shortcuts.library.get_fresh().await?;
        Ok(library.added_as(self.name).cloned())
    }
}

/// Once a sheet may be open, the user can click Add whatever becomes of the call.
fn may_be_added(name: &str, cause: &str) -> Error {
    Error::outcome_unknown(format!(
        "{}. Nothing ran, but {} may have been added, or may still be. Ask the user, or list the shortcuts, before trying again.",
        cause.trim_end_matches('.'),
        quoted(name)
    ))
}
