//! Runs the doctor's self-test, and turns its checks into verdicts.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::machine::{Machine, within};
use super::permissions::APPS;
use super::table::{Row, Section, Verdict};
use crate::mac::{Library, Mac};
use crate::workspace::Programs;

/// What some probes call, and the defaults refuse or ask about.
const ALLOWED: &str = "messages.*,terminal.tabs,apps.get,apps.create";
const DEADLINE: Duration = Duration::from_mins(20);

#[derive(Deserialize)]
pub struct Report {
    checks: Vec<Check>,
}

#[derive(Deserialize)]
pub struct Check {
    check: String,
    pub status: Status,
    pub detail: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Note,
    Problem,
}

impl Report {
    pub fn find(&self, name: &str) -> Option<&Check> {
        self.checks.iter().find(|check| check.check == name)
    }
}

pub fn self_test(machine: &Machine, programs: &Programs, open_apps: &[&str]) -> Result<Section> {
    // With every app and an Echo shortcut, the simulated Mac shows which probes there are.
    let complete = Mac::new(programs, Library::Samples)?;
    let mut listing = complete.server();
    listing.args(["doctor", "--echo-shortcut", "Echo"]);
    let expected = run(listing, &APPS.map(|(name, _)| name), DEADLINE);
    let expected = expected.context("could not list the probes on the simulated Mac")?;

    let mut doctor = machine.command(&programs.server);
    doctor.arg("doctor");
    let rows = rows(&expected, &run(doctor, open_apps, DEADLINE));
    Ok(Section::new("The doctor's self-test", true, rows))
}

fn run(mut doctor: Command, apps: &[&str], deadline: Duration) -> Result<Report> {
    doctor
        .args(["--self-test", "--json"])
        .args(apps.iter().flat_map(|app| ["--request", app]))
        .env("SHORTCUTS_MCP_ALLOW", ALLOWED)
        .stderr(Stdio::inherit());
    // A report with problems also ends in failure, so the status alone says nothing.
    let output = within(deadline, move || Ok(doctor.output()?))?;
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("it ended with {} and no report", output.status))
}

fn rows(expected: &Report, found: &Result<Report>) -> Vec<Row> {
    let (finished, checks) = match found {
        Ok(Report { checks }) => (
            Verdict::held_if(!checks.is_empty(), format!("{} checks", checks.len())),
            &checks[..],
        ),
        Err(error) => (Verdict::Failed(format!("{error:#}")), &[][..]),
    };
    let mut rows = vec![Row::new("The doctor finishes", finished)];
    rows.extend(checks.iter().map(|check| {
        let detail = check.detail.clone();
        let verdict = match check.status {
            Status::Ok => Verdict::Held(detail),
            Status::Note => Verdict::NotTried(detail.replace("not tried: ", "")),
            Status::Problem => Verdict::Failed(detail),
        };
        Row::new(&check.check, verdict)
    }));
    let is_missing = |name: &&String| !checks.iter().any(|check| check.check == **name);
    let missing = (expected.checks.iter().map(|check| &check.check)).filter(is_missing);
    let verdict = Verdict::NotTried("missing from the doctor's report".into());
    rows.extend(missing.map(|name| Row::new(name, verdict.clone())));
    rows
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn report(statuses: &[&str]) -> Result<Report> {
        let check = |(index, status)| json!({"check": format!("probe {index}"), "status": status, "detail": "d"});
        let checks: Vec<_> = statuses.iter().enumerate().map(check).collect();
        Ok(serde_json::from_value(json!({"checks": checks}))?)
    }

    fn verdicts(found: &Result<Report>) -> Result<Vec<&'static str>> {
        let word = |row: &Row| match row.verdict {
            Verdict::Held(_) => "held",
            Verdict::Failed(_) => "failed",
            Verdict::NotTried(_) => "not tried",
        };
        Ok(rows(&report(&["ok"; 4])?, found).iter().map(word).collect())
    }

    #[test]
    fn only_a_probe_that_says_ok_has_held() -> Result<()> {
        assert_eq!(
            verdicts(&report(&["ok", "problem", "note"]))?,
            ["held", "held", "failed", "not tried", "not tried"]
        );
        Ok(())
    }

    #[test]
    fn nothing_holds_when_the_doctor_crashes_hangs_or_says_nothing() -> Result<()> {
        for (script, milliseconds) in [
            ("kill -KILL $$", 30_000),
            ("exec sleep 1", 10),
            ("true", 30_000),
            (r#"echo '{"checks": []}'"#, 30_000),
        ] {
            let mut doctor = Command::new("/bin/sh");
            doctor.args(["-c", script]);
            assert_eq!(
                verdicts(&run(doctor, &[], Duration::from_millis(milliseconds)))?,
                ["failed", "not tried", "not tried", "not tried", "not tried"],
                "{script}"
            );
        }
        Ok(())
    }
}
