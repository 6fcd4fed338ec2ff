//! Puts a new shortcut into the library. Only the user can do that, with a click on Add Shortcut.

use std::fs::File;
use std::time::{Duration, Instant};

use super::Shortcuts;
use super::listing::Shortcut;
use super::origin::{Origin, Record};
use super::renames::Snapshot;
use super::signing;
use super::signing::NOTICE;
use crate::action::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::text::quoted;

const OPEN_DEADLINE: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub struct NewShortcut {
    pub name: String,
    pub plist: Vec<u8>,
    /// How every UUID in `plist` starts.
    pub uuid_start: String,
    pub origin: Origin,
}

pub struct Added {
    pub shortcut: Shortcut,
    /// For the call's result.
    pub notes: Vec<String>,
}

impl Shortcuts {
    /// The shortcut that was added under `name`, if it is in the library, hidden or not.
    pub async fn added(&self, name: &str) -> Result<Option<Shortcut>> {
        if let Some(kept) = self.library.listing().await?.added_as(name) {
            return Ok(Some(kept.clone()));
        }
        self.added_by_now(name).await
    }

    /// The same for a name that the caller chose, which must be one that the assistant may use.
    pub async fn existing(&self, name: &str) -> Result<Option<Shortcut>> {
        let listing = self.library.listing_now().await?;
        if !listing.would_show(name) {
            return Err(Error::refused(format!(
                "SHORTCUTS_MCP_SHORTCUTS names the only shortcuts that exist here, so nothing was created. The user can add {} to it.",
                quoted(name)
            )));
        }
        Ok(listing.added_as(name).cloned())
    }

    /// Signs it, opens it and waits up to `wait` for the user, unless it is in the library already.
    /// A sheet that gets no Add is `Refused`, and ends any workflow as Cancel in a dialog does.
    pub async fn add(&self, new: NewShortcut, wait: Duration, context: &Context) -> Result<Added> {
        let mut notes = Vec::new();
        let adding = self.add_once(&new, wait, &mut notes, context);
        let result = context.unless_halted(adding).await;
        let result = result.unwrap_or_else(|_| {
            Err(Error::new(
                ErrorKind::Cancelled,
                format!(
                    "Stopped waiting for {} to be added, and nothing ran. It may have been added, or still be if its \
                     sheet is open in Shortcuts, where the user can close it.",
                    quoted(&new.name)
                ),
            ))
        });
        match result {
            Ok(shortcut) => Ok(Added { shortcut, notes }),
            Err(error) => {
                notes.insert(0, error.message);
                let error = Error::new(error.kind, notes.join("\n"));
                Err(match error.kind {
                    ErrorKind::Refused => context.declined(error),
                    _ => error,
                })
            }
        }
    }

    async fn add_once(
        &self,
        new: &NewShortcut,
        wait: Duration,
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<Shortcut> {
        let claim = self.claim(&new.name).await?;
        if let Some(shortcut) = self.added_by_now(&new.name).await? {
            self.note_added(&shortcut, &new.name, notes).await;
            return Ok(shortcut);
        }
        if claim.is_none() {
            // Another call, perhaps in another server, is raising the sheet.
            return self.wait_for_add(&new.name, wait, false, context).await;
        }

        context.report(format!("Signing {}", quoted(&new.name)));
        let earlier = self
            .store
            .off_thread(|store| store.created::<Record>())
            .await?;
        let signed = signing::sign(&self.system, &new.name, &new.plist).await?;
        notes.extend(earlier.is_empty().then(|| NOTICE.to_owned()));
        let does_nothing = matches!(&new.origin, Origin::Steps { deeds, .. } if deeds.is_empty());
        let listing = self.library.listing().await?;
        let record = Record {
            name: new.name.clone(),
            id: None,
            origin: new.origin.clone(),
            uuid_start: Some(new.uuid_start.clone()),
            library: (!does_nothing).then(|| Snapshot::of(&listing)),
        };
        self.store
            .off_thread(move |store| record.save(store))
            .await?;
        let opener = self.system.program("open").arg(&signed.path);
        let opened = opener.run(OPEN_DEADLINE).await;
        let complaint = match opened {
            Err(error) if !error.started() => return Err(error.into()),
            Err(error) => Some(error.to_string()),
            Ok(opened) => (!opened.status.success()).then(|| opened.complaint()),
        };
        if let Some(said) = complaint {
            let cause = format!("Shortcuts did not confirm that it opened the file: {said}");
            return Err(may_be_added(&new.name, &cause));
        }
        let shortcut = self.wait_for_add(&new.name, wait, true, context).await?;
        drop(signed);

        self.note_added(&shortcut, &new.name, notes).await;
        Ok(shortcut)
    }

    async fn claim(&self, name: &str) -> Result<Option<File>> {
        let name = name.to_owned();
        self.store
            .off_thread(move |store| store.claim_adding(&name))
            .await
    }

    async fn note_added(&self, shortcut: &Shortcut, name: &str, notes: &mut Vec<String>) {
        let name = name.to_owned();
        let saved = async {
            // Looking its record up puts that under its id.
            self.origins(shortcut).await?;
            self.store
                .off_thread(move |store| store.finish_adding(&name))
                .await
        };
        notes.extend(saved.await.err().map(|unsaved| {
            format!("The shortcut's id was not recorded, so it should not be renamed. {unsaved}")
        }));
    }

    /// Nothing tells us of a sheet that was closed or refused, so those end as silence does.
    async fn wait_for_add(
        &self,
        name: &str,
        wait: Duration,
        is_own_sheet: bool,
        context: &Context,
    ) -> Result<Shortcut> {
        let label = quoted(name);
        context.report(format!(
            "Waiting for the user to click Add Shortcut for {label} in Shortcuts"
        ));
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            let is_given_up = !is_own_sheet && self.claim(name).await?.is_some();
            let added = self.added_by_now(name).await;
            if let Some(shortcut) = added.map_err(|error| may_be_added(name, &error.message))? {
                return Ok(shortcut);
            }
            if is_given_up {
                return Err(Error::refused(format!(
                    "Another call was adding the shortcut {label}, and ended without it. Nothing ran. Ask the \
                     user whether its sheet is open in Shortcuts before trying again."
                )));
            }
            if started.elapsed() >= wait {
                return Err(Error::refused(format!(
                    "The shortcut {label} was not added in {} s, and nothing ran. The user has to click Add \
                     Shortcut in the Shortcuts app: ask them before trying again. If Shortcuts said that it \
                     contains features not supported on this device, this macOS refuses one of its actions, \
                     and trying again will not help.",
                    wait.as_secs()
                )));
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn added_by_now(&self, name: &str) -> Result<Option<Shortcut>> {
        Ok(self.library.listing_now().await?.added_as(name).cloned())
    }
}

/// Once a sheet may be open, the user can click Add whatever becomes of the call.
fn may_be_added(name: &str, cause: &str) -> Error {
    Error::new(
        ErrorKind::OutcomeUnknown,
        format!(
            "{}. Nothing ran, but {} may have been added, or may still be. Ask the user, or list the shortcuts, before trying again.",
            cause.trim_end_matches('.'),
            quoted(name)
        ),
    )
}
