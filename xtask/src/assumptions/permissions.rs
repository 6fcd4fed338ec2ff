//! Writes permissions straight into TCC's databases, which only a disposable runner may suffer.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::output_of;

/// The name by which the doctor knows each app, and the bundle id that gets its Apple events.
pub const APPS: [(&str, &str); 14] = [
    ("Shortcuts", "com.apple.shortcuts.events"),
    ("System Events", "com.apple.systemevents"),
    ("System Settings", "com.apple.systempreferences"),
    ("Finder", "com.apple.finder"),
    ("Calendar", "com.apple.iCal"),
    ("Reminders", "com.apple.reminders"),
    ("Contacts", "com.apple.AddressBook"),
    ("Notes", "com.apple.Notes"),
    ("Mail", "com.apple.mail"),
    ("Messages", "com.apple.MobileSMS"),
    ("Safari", "com.apple.Safari"),
    ("Music", "com.apple.Music"),
    ("Terminal", "com.apple.Terminal"),
    ("Numbers", "com.apple.iWork.Numbers"),
];
/// With the version of each one's row. Calendar's rose when full access became a level of its own.
const DATA_SERVICES: [(&str, u8); 3] = [("Calendar", 2), ("Reminders", 1), ("AddressBook", 1)];
/// Below the root for the system's database, and below the home folder for the user's.
const DATABASE: &str = "Library/Application Support/com.apple.TCC/TCC.db";
const NO_TARGET: &str = "UNUSED";

#[derive(Clone, Copy, PartialEq)]
pub enum Grant {
    Everything,
    /// The data is denied outright, since an open question would raise a prompt.
    AutomationOnly,
}

/// Proof that this machine is thrown away after the job.
pub struct Runner(());

impl Runner {
    pub fn this_machine() -> Result<Self> {
        Self::described_by(env::consts::OS, |name| env::var(name).unwrap_or_default())
    }

    fn described_by(system: &str, variable: impl Fn(&str) -> String) -> Result<Self> {
        ensure!(
            system == "macos"
                && variable("GITHUB_ACTIONS") == "true"
                && variable("RUNNER_ENVIRONMENT") == "github-hosted",
            "This rewrites the Mac's privacy permissions, so it runs only on a GitHub-hosted macOS \
             runner. Use --simulated here, or `shortcuts-mcp doctor --self-test` on your own Mac."
        );
        Ok(Self(()))
    }

    pub fn grant(&self, program: &Path, grant: Grant) -> Result<()> {
        let program = program.to_str().context("the path is not UTF-8")?;
        let home = env::home_dir().context("there is no home folder")?;
        let (user, system) = statements(program, grant);
        for (folder, sql) in [(&*home, user), (Path::new("/"), system)] {
            output_of(
                Command::new("/usr/bin/sudo")
                    .args(["-n", "/usr/bin/sqlite3", "-bail", "-cmd", ".timeout 10000"])
                    .arg(folder.join(DATABASE))
                    .arg(sql),
            )?;
        }
        Ok(())
    }
}

/// For the user's database, and for the system's.
fn statements(program: &str, grant: Grant) -> (String, String) {
    let client = program.replace('\'', "''");
    // Columns are named because releases add more, all with defaults. Client type 1 is a path,
    // value 2 allows, reason 3 is "set by the user", and target type 0 is a bundle id.
    let row = |service: &str, version: u8, target: &str, is_allowed: bool| {
        let value = if is_allowed { 2 } else { 0 };
        format!(
            "INSERT OR REPLACE INTO access (service, client, client_type, auth_value, auth_reason, \
             auth_version, indirect_object_identifier_type, indirect_object_identifier, flags) \
             VALUES ('kTCCService{service}', '{client}', 1, {value}, 3, {version}, 0, '{target}', 0);"
        )
    };
    let has_data = grant == Grant::Everything;
    let automation = APPS.map(|(_, id)| row("AppleEvents", 1, id, true));
    let data = DATA_SERVICES.map(|(service, version)| row(service, version, NO_TARGET, has_data));
    let media = row("MediaLibrary", 1, NO_TARGET, has_data);
    (
        automation.concat() + &data.concat() + &media,
        row("SystemPolicyAllFiles", 1, NO_TARGET, has_data),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mac_that_github_hosts_is_a_runner() {
        let is_runner = |system, actions: &str, environment: &str| {
            let variable = |name: &str| match name {
                "GITHUB_ACTIONS" => actions.to_owned(),
                _ => environment.to_owned(),
            };
            Runner::described_by(system, variable).is_ok()
        };
        assert!(is_runner("macos", "true", "github-hosted"));
        assert!(!is_runner("macos", "true", "self-hosted"));
        assert!(!is_runner("macos", "", "github-hosted"));
        assert!(!is_runner("linux", "true", "github-hosted"));
    }

    #[test]
    fn the_rows_fill_every_required_column_and_replace_earlier_ones() -> Result<()> {
        let database = rusqlite::Connection::open_in_memory()?;
        database.execute_batch(
            "CREATE TABLE access (service NOT NULL, client NOT NULL, client_type NOT NULL,
                auth_value NOT NULL, auth_reason NOT NULL, auth_version NOT NULL, flags,
                indirect_object_identifier_type, indirect_object_identifier NOT NULL,
                PRIMARY KEY (service, client, client_type, indirect_object_identifier))",
        )?;
        let program = "/Claude's Extensions/server";
        for (grant, allowed) in [(Grant::Everything, 19), (Grant::AutomationOnly, 14)] {
            let (user, system) = statements(program, grant);
            database.execute_batch(&(user + &system))?;
            let count = "SELECT count(*) FROM access WHERE client = ? AND auth_value = 2";
            let found: u8 = database.query_row(count, [program], |row| row.get(0))?;
            assert_eq!(found, allowed);
        }
        Ok(())
    }
}
