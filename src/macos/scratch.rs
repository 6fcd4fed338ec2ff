//! Temporary files, and new files that are kept only if they are whole. A temporary file is named
//! after the process that made it, so that the next one can remove what a SIGKILL left behind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use tempfile::{Builder, TempDir, TempPath};

const PREFIX: &str = "shortcuts-mcp-scratch-";

/// Its first use removes the files that dead servers left. It is lazy, so that start-up does not
/// wait for that.
static OWN_PREFIX: LazyLock<String> = LazyLock::new(|| {
    remove_orphans();
    format!("{PREFIX}{}-", std::process::id())
});

/// Writes a file that only the user can read, and that is deleted on drop.
pub fn private_file(bytes: &[u8], suffix: &str) -> io::Result<TempPath> {
    let mut file = Builder::new()
        .prefix(&*OWN_PREFIX)
        .suffix(suffix)
        .tempfile()?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}

/// Hands text to a script without showing it in `ps`.
pub fn private_text_file(text: &str) -> io::Result<TempPath> {
    private_file(text.as_bytes(), "")
}

/// Makes a folder that only the user can open, and that is deleted on drop.
pub fn private_folder() -> io::Result<TempDir> {
    Builder::new()
        .prefix(&*OWN_PREFIX)
        .permissions(PermissionsExt::from_mode(0o700))
        .tempdir()
}

/// Writes a file under a name that is free. If that fails, as on a full disk, no file is left.
pub fn write_new_file(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = File::create_new(path)?;
    // A server's disk may report that it is full only once the file is flushed.
    let flush = |file: &File| match rustix::fs::fsync(file) {
        Err(Errno::NOTSUP | Errno::INVAL) => Ok(()),
        flushed => flushed.map_err(io::Error::from),
    };
    let written = file.write_all(bytes).and_then(|()| flush(&file));
    written.inspect_err(|_| discard(path)).map(|()| file)
}

/// Removes an unfinished file or folder that this server made, or had an app make. A failure is
/// passed over, since the caller has the first error to report.
pub fn discard(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

fn remove_orphans() {
    let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten();
    for entry in entries.flatten() {
        let owner = entry.file_name().to_str().and_then(owner_of);
        if owner.is_some_and(|owner| test_kill_process(owner) == Err(Errno::SRCH)) {
            discard(&entry.path());
        }
    }
}

/// Returns the process that made a file, if its name has exactly our form. A name such as
/// `shortcuts-mcp-2027-backup.zip` is someone else's.
fn owner_of(name: &str) -> Option<Pid> {
    let (pid, rest) = name.strip_prefix(PREFIX)?.split_once('-')?;
    let random = rest.split('.').next()?;
    let is_ours = random.len() == 6 && random.bytes().all(|byte| byte.is_ascii_alphanumeric());
    Pid::from_raw(pid.parse().ok().filter(|_| is_ours)?)
}
