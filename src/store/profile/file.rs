//! Reading and replacing `user-profile.json`. A run only appends its purpose to a short queue,
//! so that it need not wait for the whole profile to be rewritten and synced.

use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::{fs, io};

use foldhash::HashSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Profile, ProfileChange};
use crate::store::files::{self, AtPath, or_absent, without_bom};
use crate::store::{Names, Store, StoreError, legacy};

const FILE: &str = "user-profile.json";
const QUEUE: &str = "new-purposes.jsonl";
const LOCK: &str = "user-profile.lock";

/// The profile is cached with its file's inode, size and change time, which show when it is stale.
pub type CachedProfile = (Arc<Profile>, (u64, u64, i64, i64));

#[derive(Serialize, Deserialize)]
pub struct NewPurpose {
    pub shortcut: String,
    pub id: Option<String>,
    pub purpose: String,
}

enum StoredProfile {
    Valid(Arc<Profile>),
    Damaged(serde_json::Error),
}

impl Store {
    /// Returns the profile with each shortcut's current name, and a warning if it is damaged.
    pub fn profile(&self, names: &dyn Names) -> Result<(Arc<Profile>, Option<String>), StoreError> {
        // The queue is read first, because another server may be moving it into the profile.
        let queued = self.queued_purposes(names)?;
        Ok(match self.stored_profile()? {
            StoredProfile::Valid(profile) => {
                let mut profile = with_current_names(profile, names);
                for change in queued {
                    Arc::make_mut(&mut profile).add(change);
                }
                (profile, None)
            }
            StoredProfile::Damaged(cause) => {
                let path = self.folder().join(FILE);
                let warning = format!(
                    "{} is damaged ({cause}). It is kept, and read as empty.",
                    path.display()
                );
                (Arc::default(), Some(warning))
            }
        })
    }

    /// Parses and caches the file, so that a later [`Self::profile`] need not.
    pub fn load_profile(&self) -> Result<(), StoreError> {
        self.stored_profile().map(drop)
    }

    /// Saves a purpose, and returns a warning if the profile was damaged. Any later edit moves
    /// it from the queue into the profile.
    pub fn add_purpose(
        &self,
        names: &dyn Names,
        new: &NewPurpose,
    ) -> Result<Option<String>, StoreError> {
        match self.stored_profile()? {
            StoredProfile::Valid(profile)
                if profile.knows(&new.shortcut, new.id.as_deref(), &new.purpose) =>
            {
                Ok(None)
            }
            StoredProfile::Valid(_) => self.append_line(QUEUE, LOCK, new).map(|()| None),
            StoredProfile::Damaged(_) => {
                let change = ProfileChange::purpose(&new.shortcut, &new.purpose);
                Ok(self.edit_profile(names, |profile| profile.add(change))?.1)
            }
        }
    }

    pub fn move_queued_purposes(&self, names: &dyn Names) -> Result<(), StoreError> {
        // A damaged profile is left for a later edit, which can report the damage to its caller.
        if self.folder().join(QUEUE).exists()
            && matches!(self.stored_profile()?, StoredProfile::Valid(_))
        {
            self.edit_profile(names, |_| ())?;
        }
        Ok(())
    }

    /// Returns the queued purposes, with each shortcut's current name. A half-written line is
    /// skipped: its run was told that the purpose was not saved.
    fn queued_purposes(&self, names: &dyn Names) -> Result<Vec<ProfileChange>, StoreError> {
        let change = |new: NewPurpose| {
            let name = names
                .current(&new.shortcut, new.id.as_deref())
                .map_or(&*new.shortcut, |(name, _)| name);
            ProfileChange::purpose(name, &new.purpose)
        };
        let queued = files::read_json_lines(&self.folder().join(QUEUE))?;
        Ok(queued.into_iter().map(change).collect())
    }

    /// Applies `edit` to the latest profile. A damaged file is set aside first, with a warning.
    pub fn edit_profile<T>(
        &self,
        names: &dyn Names,
        edit: impl FnOnce(&mut Profile) -> T,
    ) -> Result<(T, Option<String>), StoreError> {
        let _lock = self.lock(LOCK)?;
        let path = self.folder().join(FILE);
        // A file's times are too coarse to trust when another server may just have replaced it.
        self.cached_profile.lock().take();
        let (mut profile, warning) = match self.stored_profile()? {
            StoredProfile::Valid(profile) => {
                self.cached_profile.lock().take();
                let profile = with_current_names(profile, names);
                (Arc::unwrap_or_clone(profile), None)
            }
            StoredProfile::Damaged(cause) => {
                let aside = path.with_extension(format!(
                    "damaged-{}.json",
                    Timestamp::now().as_millisecond()
                ));
                fs::rename(&path, &aside).at(&path)?;
                let warning = format!(
                    "The profile was damaged ({cause}), so a new one was started. The old one is {}.",
                    aside.display()
                );
                (Profile::default(), Some(warning))
            }
        };
        for change in self.queued_purposes(names)? {
            profile.add(change);
        }
        let outcome = edit(&mut profile);
        profile.bind_ids(|name| names.current(name, None)?.1.map(str::to_owned));
        let json = serde_json::to_vec(&profile).map_err(io::Error::from);
        files::replace(&path, &json.at(&path)?)?;
        files::remove_if_there(&self.folder().join(QUEUE))?;
        Ok((outcome, warning))
    }

    fn stored_profile(&self) -> Result<StoredProfile, StoreError> {
        let path = self.folder().join(FILE);
        let Some(metadata) = or_absent(fs::metadata(&path)).at(&path)? else {
            return Ok(StoredProfile::Valid(Arc::default()));
        };
        let stamp = (
            metadata.ino(),
            metadata.len(),
            metadata.ctime(),
            metadata.ctime_nsec(),
        );
        let mut cached = self.cached_profile.lock();
        if let Some((profile, _)) = cached.as_ref().filter(|(_, then)| *then == stamp) {
            return Ok(StoredProfile::Valid(Arc::clone(profile)));
        }
        let mut profile = match without_bom(&files::read(&path)?).trim_ascii() {
            b"" => Profile::default(),
            json => match serde_json::from_slice(json) {
                Ok(profile) => profile,
                Err(cause) => return Ok(StoredProfile::Damaged(cause)),
            },
        };
        if profile.shortcut_ids.is_empty() {
            // The TypeScript server kept no ids in the profile.
            let mentioned: HashSet<&str> = profile.shortcuts().map(String::as_str).collect();
            let legacy_ids = legacy::cached_ids(self, &|name| mentioned.contains(name));
            profile.bind_ids(|name| legacy_ids.get(name).cloned());
        }
        let profile = Arc::new(profile);
        *cached = Some((Arc::clone(&profile), stamp));
        Ok(StoredProfile::Valid(profile))
    }
}

fn with_current_names(mut profile: Arc<Profile>, names: &dyn Names) -> Arc<Profile> {
    let renames = profile.renames(names);
    if !renames.is_empty() {
        Arc::make_mut(&mut profile).rename(&renames);
    }
    profile
}
