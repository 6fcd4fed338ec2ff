//! Where macOS keeps its programs and the user's folders.

use std::path::{Path, PathBuf};

use super::{Process, ProcessError};

#[derive(Debug)]
pub struct System {
    root: PathBuf,
    home: PathBuf,
}

impl System {
    pub fn new(root: PathBuf, home: PathBuf) -> Self {
        Self { root, home }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Returns a system path such as `/Volumes`, under the system root.
    pub fn path(&self, absolute: &str) -> PathBuf {
        self.root.join(absolute.trim_start_matches('/'))
    }

    /// Returns the version, such as `15.2`, or `None` if this is not a Mac.
    pub fn macos_version(&self) -> Option<String> {
        let file = self.path("/System/Library/CoreServices/SystemVersion.plist");
        let mut info = super::property_list::from_file(&file)?.into_dictionary()?;
        info.remove("ProductVersion")?.into_string()
    }

    /// Prepares to run one of Apple's programs in `/usr/bin`. `PATH` is never searched, since
    /// another tool is also named `shortcuts`.
    pub fn program(&self, name: &str) -> Process {
        Process::new(self.path("/usr/bin").join(name))
    }

    /// Converts an HFS path, which AppleScript prints as `Disk:Users:me:a.png`, to a POSIX path.
    pub fn path_from_hfs(&self, hfs: &str) -> PathBuf {
        // The two notations swap separators: a slash in an HFS name is a colon on disk.
        let mut names = hfs
            .split(':')
            .filter(|name| !name.is_empty())
            .map(|name| name.replace('/', ":"));
        let volume = self.path("/Volumes").join(names.next().unwrap_or_default());
        // In /Volumes, the start-up disk is a link to `/`, or is not listed at all.
        let mut path = volume.canonicalize().unwrap_or_else(|_| self.root.clone());
        path.extend(names);
        path
    }
}

/// Prepares to run another copy of this program.
pub fn own_program() -> Result<Process, ProcessError> {
    Ok(Process::new(std::env::current_exe()?))
}
