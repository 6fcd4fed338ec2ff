//! Runs `shortcuts sign`, since Shortcuts imports only signed files.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::macos::{ProcessError, System, private_folder};
use crate::text::shorten;

pub const NOTICE: &str = "Adding a shortcut needs Apple's signing, which uses the user's iCloud account. Apple \
    may receive a copy of the shortcut's steps, but not of what it is given when it runs. Added shortcuts \
    sync to the user's other devices.";

const TIMEOUT: Duration = Duration::from_secs(60);
/// Apple's signing service fails now and then, so it is tried again after each of these pauses.
const RETRY_PAUSES_MS: [u64; 3] = [250, 1000, 3000];
const SIGNED_START: &[u8] = b"AEA1";
/// From macOS 14.4, enough lines of this come first to crowd out the cause of a failure.
const NOISE: &str = "Unrecognized attribute string flag";

/// The file holds the account's id, so dropping this deletes it.
pub struct Signed {
    pub path: PathBuf,
    _folder: TempDir,
}

/// Signs the property list into a file called `name`, since a shortcut takes its name from its
/// file.
pub async fn sign(system: &System, name: &str, plist: &[u8]) -> Result<Signed> {
    let folder = private_folder().map_err(ProcessError::NoTemporaryFile)?;
    let unsigned = folder.path().join("unsigned.shortcut");
    fs::write(&unsigned, plist).map_err(ProcessError::NoTemporaryFile)?;
    let path = folder.path().join(format!("{name}.shortcut"));
    let mut pauses = RETRY_PAUSES_MS.into_iter();
    loop {
        let signing = system
            .program("shortcuts")
            .args(["sign", "--mode", "people-who-know-me", "--input"])
            .arg(&unsigned)
            .arg("--output")
            .arg(&path);
        let mut finished = signing.run(TIMEOUT).await?;
        // Some versions print warnings when they succeed, so only the output file shows whether it
        // worked.
        if fs::read(&path).is_ok_and(|bytes| bytes.starts_with(SIGNED_START)) {
            return Ok(Signed {
                path,
                _folder: folder,
            });
        }
        let lines = finished.stderr.split_inclusive('\n');
        finished.stderr = lines.filter(|line| !line.contains(NOISE)).collect();
        let said = shorten(finished.error_message().trim_end_matches('.'), 500);
        // The message is in the user's language, but the brand is the same in all of them.
        if said.contains("iCloud") {
            return Err(Error::permission(format!(
                "Nothing was added: macOS signs a shortcut only for a user who is signed in to iCloud. \
                     Ask the user to sign in, in System Settings, then try again. macOS said: {said}."
            )));
        }
        let advice = match pauses.next() {
            _ if said.contains("correct format") => {
                "macOS also says this when the app that started this server is sandboxed."
            }
            Some(pause) => {
                tokio::time::sleep(Duration::from_millis(pause)).await;
                continue;
            }
            None => {
                "Apple's signing fails now and then: check the network, and try again in a minute."
            }
        };
        return Err(Error::failed(format!(
            "Nothing was added, because macOS could not sign the shortcut: {said}. {advice}"
        )));
    }
}
