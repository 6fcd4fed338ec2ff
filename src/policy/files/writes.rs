//! The further rules for places that a call would change. A file put where macOS, a shell or this
//! server looks for programs would get round the denial of scripts.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::paths::{comparison_key, is_within};
use super::{CLOUDS, FileRules, canonicalize_existing, inside, refusal};
use crate::error::{Error, Result};
use crate::policy::Plan;
use crate::text::quoted;

impl FileRules {
    /// Forbids changes to the manifests, this program and the paths that `others` returns, whatever
    /// the settings allow. An entry of `manifests` that is not a path is reported when the
    /// manifests are loaded.
    pub fn with_protected_paths(
        mut self,
        manifests: &[String],
        others: fn(&Path) -> Vec<PathBuf>,
    ) -> Self {
        let home = self.system.home().to_owned();
        let expand = |entry: &String| super::expand_full(entry, &home).ok();
        let manifests: Vec<_> = manifests.iter().filter_map(expand).collect();
        self.own = LazyLock::new(Box::new(move || {
            // A folder of manifests may hold links to files elsewhere.
            let listed = manifests.iter().flat_map(std::fs::read_dir).flatten();
            let linked: Vec<_> = listed.flatten().map(|file| file.path()).collect();
            let all = manifests.into_iter().chain(linked).chain(others(&home));
            let all = all.chain(std::env::current_exe());
            all.map(|path| comparison_key(&path)).collect()
        }));
        self
    }

    /// Refuses a change to any file that decides how this server behaves.
    pub fn check_not_own(&self, path: &Path, given: &str) -> Result<()> {
        let path = comparison_key(path);
        let overlaps = |own: &PathBuf| path.starts_with(own) || own.starts_with(&path);
        if self.own.iter().any(overlaps) {
            return Err(Error::refused(format!(
                "Refused: {} would change this server's program or manifests, its store, or a \
                client's configuration. Only the user can do that.",
                quoted(given)
            )));
        }
        Ok(())
    }

    /// Judges a file that will be read or written later, and need not exist yet.
    pub fn check_future(&self, path: &Path, given: &str, is_written: bool) -> Result<()> {
        let real = canonicalize_existing(path);
        if is_written {
            self.check_change(&real, given)
        } else {
            self.check(&real, given)
        }
    }

    /// Judges a real path at which something is to appear, or from which it is to go.
    pub fn check_change(&self, path: &Path, given: &str) -> Result<()> {
        self.check(path, given)?;
        self.check_not_own(path, given)?;
        if self.is_excepted(path) {
            return Ok(());
        }
        let (home, system) = (self.system.home(), &self.system);
        let is_for_documents = inside(path, &system.path("/")).is_none()
            || ["/Volumes", "/Users/Shared", "/tmp"]
                .map(|place| system.path(place))
                .into_iter()
                .chain([home.to_owned(), std::env::temp_dir()])
                .any(|place| inside(path, &place).is_some());
        let mut own_names = inside(path, home).unwrap_or(path).iter();
        if !is_for_documents {
            Err(refusal(given, "is among the Mac's own folders"))
        } else if is_within(path, &home.join("Applications"))
            || own_names.any(|name| name.eq_ignore_ascii_case("bin"))
        {
            Err(refusal(given, "is where programs are kept"))
        } else {
            Ok(())
        }
    }

    /// Judges the real path of a file that an app may write, or of a folder that it may write in.
    pub fn add_output_effects(&self, plan: &mut Plan, place: &Path) -> Result<()> {
        let mut file = place.to_owned();
        file.extend(place.is_dir().then_some("any name"));
        self.check_change(&file, &place.to_string_lossy())?;
        self.add_write_effects(plan, &file, None);
        Ok(())
    }

    /// Whether the items in this real folder are whole disks or cloud drives.
    pub(super) fn holds_drives(&self, folder: &Path) -> bool {
        let clouds = CLOUDS.iter().map(|cloud| self.system.home().join(cloud));
        clouds
            .chain([self.system.path("/Volumes")])
            .any(|place| inside(folder, &place) == Some(Path::new("")))
    }
}
