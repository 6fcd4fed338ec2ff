//! The places where other people may see a file, as far as its path tells.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::paths::is_within;
use super::{CLOUDS, FileRules, inside};
use crate::policy::{Effect, Plan};

const ICLOUD: &str = CLOUDS[0];
/// macOS gives this attribute to Desktop and Documents while iCloud syncs them.
const SYNCED_ATTRIBUTE: &str = "com.apple.icloud.desktop";

/// Makes a plan a send, because it writes where other people may look.
pub fn add_sharing(plan: &mut Plan) {
    plan.extend_summary(", where others may see it");
    if plan.has(Effect::Unknown) && plan.steps().is_empty() {
        // A step is judged apart, so allowing a general action does not allow this send too.
        let mut sending = Plan::new(Effect::Send, plan.summary());
        for app in plan.apps() {
            sending.add_app(app.clone());
        }
        plan.add_steps([sending]);
    }
    plan.add_effect(Effect::Send);
}

impl FileRules {
    /// Makes the plan a send if it puts something in a cloud or shared folder, from where it leaves
    /// the Mac. Call this for each real path that the plan writes, with its source if that is a
    /// file.
    pub fn add_write_effects(&self, plan: &mut Plan, to: &Path, from: Option<&Path>) {
        if self.shares(from.unwrap_or(Path::new("/")), to) {
            add_sharing(plan);
        }
    }

    /// Whether the hidden files in a folder would still be refused to callers, and unshared, after
    /// this move.
    pub fn keeps_closed(&self, from: &Path, to: &Path) -> bool {
        let overlaps = |open: &PathBuf| is_within(to, open) || is_within(open, to);
        !self.shares(from, to) && !self.exceptions.iter().any(overlaps)
    }

    /// Whether this real path is in a cloud drive or a shared folder.
    pub fn is_in_shared_place(&self, path: &Path) -> bool {
        self.shares(Path::new("/"), path)
    }

    pub fn is_in_icloud(&self, path: &Path) -> bool {
        inside(path, &self.system.home().join(ICLOUD)).is_some()
    }

    /// Whether only macOS can tell if this real path is shared, because it is in a folder that a
    /// cloud syncs or on a disk that may be a server's.
    pub fn is_synced_or_mounted(&self, path: &Path) -> bool {
        let home = self.system.home();
        let is_in = |folder: PathBuf| inside(path, &folder).is_some();
        let is_in_synced = |name: &str| {
            let link = home.join(ICLOUD).join("com~apple~CloudDocs").join(name);
            let mark = || rustix::fs::getxattr(home.join(name), SYNCED_ATTRIBUTE, &mut [0_u8; 0]);
            is_in(home.join(name)) && (mark().is_ok() || link.is_symlink())
        };
        let disk = |path: &Path| path.metadata().ok().map(|meta| meta.dev());
        if !is_in(home.to_owned()) {
            let volumes = self.system.path("/Volumes");
            return inside(path, &volumes).is_some_and(|rest| rest != Path::new(""));
        }
        CLOUDS
            .iter()
            .chain(&["Dropbox"])
            .any(|it| is_in(home.join(it)))
            || ["Desktop", "Documents"].into_iter().any(is_in_synced)
            || disk(path) != disk(home)
    }

    /// Whether others may get to see what goes from one real path to the other. A path does not
    /// tell which folders of a cloud drive are shared, so any may be.
    fn shares(&self, from: &Path, to: &Path) -> bool {
        let home = self.system.home();
        let drives = CLOUDS.iter().filter_map(|cloud| {
            let cloud = home.join(cloud);
            Some(cloud.join(inside(to, &cloud)?.iter().next()?))
        });
        let folders = [
            home.join("Public"),
            home.join("Dropbox"),
            self.system.path("/Users/Shared"),
        ];
        drives
            .chain(folders)
            .any(|place| is_within(to, &place) && !is_within(from, &place))
    }
}
