//! `macsim init`: building a system root.

mod apps;
mod intents;
pub mod large;
pub mod samples;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::mac::config::Config;
use crate::mac::harness::Harness;
use crate::mac::logs::Log;
use crate::mac::{CONFIG_FILE, HOME, STARTUP_DISK, state};
use crate::programs;

/// In the home folder.
const NEED_FULL_DISK_ACCESS: [&str; 8] = [
    crate::mac::address_book::FOLDER,
    "Library/Mail",
    "Library/Messages",
    "Library/Safari",
    crate::mac::note_store::FOLDER,
    crate::mac::schedule_stores::CALENDAR,
    crate::mac::schedule_stores::REMINDERS,
    crate::mac::shortcuts_db::FOLDER,
];

/// Building over an earlier root resets its description, samples, state and logs.
pub fn build_root(
    root: &Path,
    config: &Config,
    large: usize,
    dictionaries: Option<&Path>,
) -> Result<()> {
    let bin = root.join(programs::DIRECTORY);
    ensure!(
        !bin.exists() || root.join(CONFIG_FILE).exists(),
        "{} has programs of its own, and is not a simulated Mac",
        root.display()
    );
    let state = root.join(state::FOLDER);
    if state.exists() {
        let ours = root.join(CONFIG_FILE).exists();
        ensure!(ours, "{} is not a simulated Mac's", state.display());
        fs::remove_dir_all(&state)?;
    }
    let description = serde_json::to_string_pretty(config)? + "\n";
    write(&root.join(CONFIG_FILE), description)?;
    let macsim = std::env::current_exe()?;
    for program in programs::ALL {
        link(&bin.join(program.name), &macsim)?;
    }
    link(&root.join("Volumes").join(STARTUP_DISK), Path::new("/"))?;
    let version_file = root.join("System/Library/CoreServices/SystemVersion.plist");
    write(&version_file, system_version(&config.macos))?;
    for (path, contents) in samples::home_files()? {
        write(&root.join(HOME).join(path), contents)?;
    }
    let locale = property_list(&[("AppleLocale", "<string>en_US</string>".into())]);
    write(
        &root
            .join(HOME)
            .join("Library/Preferences/.GlobalPreferences.plist"),
        locale,
    )?;
    for log in Log::ALL {
        write(&root.join(log.file_name()), "")?;
    }
    fs::create_dir(state)?;
    for folder in NEED_FULL_DISK_ACCESS {
        set_access(&root.join(HOME).join(folder), config.full_disk_access)?;
    }
    apps::install_modelled(root, &config.macos, large)?;
    if let Some(folder) = dictionaries {
        apps::install_real(root, folder)?;
    }
    intents::install(root, config, large > 0)?;
    Harness::from_environment()?.save(root)
}

/// Root ignores modes, so a forbidden folder is a link to itself, which nobody can follow.
fn set_access(folder: &Path, allowed: bool) -> Result<()> {
    create(folder, || {
        if folder.is_symlink() {
            fs::remove_file(folder)?;
        }
        fs::create_dir_all(folder)?;
        if !allowed {
            fs::remove_dir_all(folder)?;
            symlink(folder.file_name().unwrap_or_default(), folder)?;
        }
        Ok(())
    })
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    create(path, || fs::write(path, contents))
}

fn link(path: &Path, target: &Path) -> Result<()> {
    create(path, || {
        if path.is_symlink() {
            fs::remove_file(path)?;
        }
        symlink(target, path)
    })
}

fn create(path: &Path, make: impl FnOnce() -> std::io::Result<()>) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| make())
        .with_context(|| format!("cannot create {}", path.display()))
}

fn system_version(version: &str) -> String {
    let version = format!("<string>{version}</string>");
    property_list(&[
        ("ProductName", "<string>macOS</string>".into()),
        ("ProductUserVisibleVersion", version.clone()),
        ("ProductVersion", version),
    ])
}

/// Each value is XML already.
fn property_list(entries: &[(&str, String)]) -> String {
    let entry = |(key, value): &(&str, String)| format!("\t<key>{key}</key>\n\t{value}\n");
    let entries: String = entries.iter().map(entry).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
{entries}</dict>
</plist>
"#
    )
}
