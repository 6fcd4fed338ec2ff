//! Adds to a step's plan what its URLs and paths may reach. Only what is written out is known.

use crate::apps::kit::Mac;
use crate::apps::mail;
use crate::error::{Error, Result};
use crate::policy::{Effect, FileRules, Plan};
use crate::shortcuts::file_format::Piece;
use crate::shortcuts::intents::risk;
use crate::text::url::WebAddress;

const DRIVE: &str = "Library/Mobile Documents";
/// The Get File and Save File steps take paths relative to this folder of iCloud Drive.
const FOLDER: &str = "iCloud~is~workflow~my~workflows/Documents";

/// Adds the URL's effects and recipient to the plan, and rewrites the start of a web address in its
/// normalised form.
pub fn add_url_effects(url: &mut [Piece], files: &FileRules, plan: &mut Plan) -> Result<()> {
    let start = match url.first() {
        Some(Piece::Text(start)) => start.as_str(),
        _ => "",
    };
    let is_whole = url.iter().all(|piece| matches!(piece, Piece::Text(_)));
    let lower = start.to_ascii_lowercase();
    let after_scheme = ["https://", "http://"]
        .iter()
        .find_map(|scheme| lower.strip_prefix(scheme));
    let effect = match after_scheme {
        Some(rest) if is_whole || rest.contains(['/', '?', '#']) => {
            let WebAddress { url: plain, host } = WebAddress::parse(start)?;
            // Shortcuts might read another host out of an unusual spelling.
            url[0] = Piece::Text(plain);
            plan.extend_summary(&format!(" at {host}"))
                .add_recipients([host]);
            Effect::Send
        }
        Some(_) => {
            plan.extend_summary(" at a host that is decided when it runs");
            plan.add_possible_effect(Effect::Send);
            Effect::Send
        }
        None if is_whole && (!start.contains(':') || lower.trim().starts_with("file:")) => {
            return Err(Error::bad_input(
                "A URL here starts with its scheme, such as https://, and cannot name a file.",
            ));
        }
        None if is_whole || lower.starts_with("mailto:") => {
            plan.add_possible_effect(Effect::Send);
            if lower.trim().starts_with("mailto:") {
                plan.add_app(mail::APP.app()).acts_as("mail.draft");
            }
            risk::of_url(start, files)?.unwrap_or(Effect::Send)
        }
        // It might turn out to open a file, a program or another shortcut.
        None => {
            risk::check_text(start, files)?;
            plan.extend_summary(", which could be anything as it does not start with https://");
            Effect::Script
        }
    };
    if effect == Effect::Script {
        plan.add_possible_effect(Effect::Send);
    }
    plan.add_effect(effect);
    Ok(())
}

pub fn add_path_effects(path: &str, is_new: bool, mac: &Mac, plan: &mut Plan) -> Result<()> {
    if path.starts_with('~')
        || path
            .split('/')
            .any(|name| name.is_empty() || name.starts_with('.'))
    {
        return Err(Error::refused(
            "`path` is a file inside the Shortcuts folder of iCloud Drive, such as Lists/today.txt, with no hidden name or `..` in it.",
        ));
    }
    if is_new {
        // A new file leaves the Mac, as any copy into a cloud drive does.
        plan.add_effect(Effect::Send);
        plan.add_possible_effect(Effect::Write);
    }
    // Without iCloud Drive there is no file to check, and the file rules would refuse the path
    // merely for being in ~/Library.
    let drive = mac.system.home().join(DRIVE);
    if drive.exists() {
        let full = drive.join(FOLDER).join(path);
        mac.files.check_future(&full, path, is_new)?;
    }
    Ok(())
}
