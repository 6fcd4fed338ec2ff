//! Starts the bundle as Claude Desktop does, in several variants, and sees whose permissions count.
//! Each variant unpacks its own copy, so its grants and its lines in tccd's log are its own.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::fs::{XattrFlags, setxattr};
use serde_json::{Value, json};

use super::doctor::{Report, Status};
use super::machine::{Machine, within};
use super::permissions::Grant;
use super::table::{Row, Section, Verdict};
use super::tccd;
use crate::bundle::archive::{self, Unpacked};
use crate::bundle::trial;
use crate::client::{Client, ToolReply};
use crate::workspace::Programs;

const OWN_PERMISSIONS: &str = "SHORTCUTS_MCP_OWN_PERMISSIONS";
const RESPONSIBLE_CHECK: &str = "responsible process";
const AUTOMATION_CHECK: &str = "permission: Shortcuts Events";
const PERMISSION_CHECKS: [&str; 4] = [
    AUTOMATION_CHECK,
    "permission: Calendars (EventKit)",
    "permission: Reminders (EventKit)",
    "permission: Full Disk Access",
];
/// Actions that need an app's own data.
const READS: [&str; 3] = ["contacts.groups", "calendar.calendars", "reminders.lists"];
const SHELL: &str = "/bin/sh";
const DEADLINE: Duration = Duration::from_mins(3);
const ONLY_ON_A_MAC: &str = "only macOS can tell";

#[derive(Clone, Copy, PartialEq)]
pub enum Launch {
    AsShipped,
    LinkerSigned,
    AutomationOnly,
    WithoutSetting,
    Quarantined,
}

/// Those that may leave a prompt on the screen come last.
pub const ALL: [Launch; 5] = [
    Launch::AsShipped,
    Launch::LinkerSigned,
    Launch::AutomationOnly,
    Launch::WithoutSetting,
    Launch::Quarantined,
];

struct Installed<'a> {
    launch: Launch,
    machine: &'a Machine,
    programs: &'a Programs,
    bundle: Unpacked,
    /// With links resolved, as TCC files it.
    binary: String,
    since: Instant,
}

impl Launch {
    pub fn try_on(self, machine: &Machine, programs: &Programs, bundle: &Path) -> Section {
        let title = match self {
            Self::AsShipped => "The bundle, as its manifest starts it",
            Self::LinkerSigned => "A binary as Cargo builds it, in the bundle's place",
            Self::AutomationOnly => "The bundle, with Automation granted and the data denied",
            Self::WithoutSetting => "The bundle, without SHORTCUTS_MCP_OWN_PERMISSIONS",
            Self::Quarantined => "The bundle, with its binary in quarantine",
        };
        let rows = match self.install(machine, programs, bundle) {
            Ok(installed) => installed.rows(),
            Err(error) => vec![Row::new("It can be installed", Verdict::of(Err(error)))],
        };
        Section::new(title, self == Self::AsShipped, rows)
    }

    fn install<'a>(
        self,
        machine: &'a Machine,
        programs: &'a Programs,
        file: &Path,
    ) -> Result<Installed<'a>> {
        let bundle = archive::unpack(file).with_context(|| file.display().to_string())?;
        let binary = bundle.entry_point()?.canonicalize()?;
        if self == Self::LinkerSigned {
            fs::remove_file(&binary)?;
            fs::copy(&programs.server, &binary)?;
        }
        if let Some(runner) = &machine.runner {
            let grant = match self {
                Self::AutomationOnly => Grant::AutomationOnly,
                _ => Grant::Everything,
            };
            runner.grant(&binary, grant)?;
            if self == Self::Quarantined {
                let downloaded = b"0081;00000000;Safari;";
                setxattr(
                    &binary,
                    "com.apple.quarantine",
                    downloaded,
                    XattrFlags::empty(),
                )?;
            }
        }
        Ok(Installed {
            launch: self,
            machine,
            programs,
            bundle,
            binary: binary.display().to_string(),
            since: Instant::now(),
        })
    }
}

impl Installed<'_> {
    fn rows(&self) -> Vec<Row> {
        let report = self.doctor(json!({}));
        let answers = match &report {
            Ok(_) => Verdict::Held("its doctor answered".into()),
            Err(error) => Verdict::Failed(format!("{error:#}")),
        };
        let mut rows = vec![Row::new("It starts under a disclaiming parent", answers)];
        let report = report.ok();
        let report = report.as_ref();
        match self.launch {
            Launch::AsShipped | Launch::LinkerSigned => {
                rows.extend(self.responsible("the binary", &self.binary, report));
                rows.extend(grants(report));
                rows.extend(self.reads());
            }
            Launch::AutomationOnly => rows.extend(self.reads()),
            Launch::WithoutSetting => {
                rows.extend(self.responsible("the shell", SHELL, report));
                rows.extend(grants(report));
                rows.push(Row::new("Automation still prompts", self.prompts()));
            }
            Launch::Quarantined if self.machine.runner.is_none() => {
                rows[0].verdict = Verdict::NotTried(ONLY_ON_A_MAC.into());
            }
            Launch::Quarantined => {}
        }
        rows
    }

    /// The manifest's command, with every option at its default, under the disclaiming parent.
    fn command(&self) -> Result<Command> {
        let offered = self.bundle.manifest["user_config"].as_object().into_iter();
        let default = |(key, option): (&String, &Value)| (key.clone(), option["default"].clone());
        let defaults = offered.flatten().map(default).collect();
        let server = trial::command(&self.bundle, &self.machine.simulated, &defaults)?;
        let from_manifest = &self.bundle.manifest["server"]["mcp_config"]["env"];
        let variables = server.get_envs().filter_map(|(name, value)| {
            from_manifest.get(name.to_str()?)?;
            Some((name, value?))
        });
        let parent = self.programs.xtask.with_file_name("disclaim");
        let mut command = self.machine.command(&parent);
        command
            .current_dir("/")
            .arg(server.get_program())
            .args(server.get_args())
            .envs(variables)
            // The reply must be the result itself, never a job to wait for.
            .env("SHORTCUTS_MCP_JOB_AFTER", DEADLINE.as_secs().to_string());
        if self.launch == Launch::WithoutSetting {
            command.env_remove(OWN_PERMISSIONS);
        }
        Ok(command)
    }

    fn call(&self, tool: &'static str, arguments: Value) -> Result<ToolReply> {
        let mut command = self.command()?;
        let call = move || Client::start(&mut command)?.call(tool, &arguments);
        within(DEADLINE, call)?.succeeded()
    }

    fn doctor(&self, arguments: Value) -> Result<Report> {
        let reply = self.call("doctor", arguments)?;
        Ok(serde_json::from_value(reply.json()?)?)
    }

    fn reads(&self) -> [Row; 3] {
        READS.map(|action| {
            let read = self.call("run_action", json!({"action": action}));
            let verdict = Verdict::of(read.map(|reply| format!("{} bytes", reply.text().len())));
            Row::new(format!("`{action}` answers"), verdict)
        })
    }

    fn tccd_log(&self) -> Result<String> {
        ensure!(self.machine.runner.is_some(), ONLY_ON_A_MAC);
        // Entries take a moment to become readable.
        std::thread::sleep(Duration::from_secs(3));
        tccd::log(self.since.elapsed().as_secs() + 1)
    }

    fn responsible(&self, who: &str, path: &str, report: Option<&Report>) -> [Row; 2] {
        let by_doctor = match report.and_then(|report| report.find(RESPONSIBLE_CHECK)) {
            _ if self.machine.runner.is_none() => Verdict::NotTried(ONLY_ON_A_MAC.into()),
            Some(check) => {
                // The detail opens with the program's name. It is a note if the restart failed.
                let named = check.detail.split(',').next();
                let is_sure = check.status == Status::Ok || self.launch == Launch::WithoutSetting;
                let holds = is_sure && named == path.rsplit('/').next();
                Verdict::held_if(holds, check.detail.clone())
            }
            None => missing(),
        };
        let by_log = match self.tccd_log() {
            Ok(log) => match Vec::from_iter(tccd::responsible_for(&log, &self.binary))[..] {
                [] => Verdict::NotTried("no request in the log names the binary".into()),
                ref paths => Verdict::held_if(paths == [path], paths.join(", ")),
            },
            Err(error) => Verdict::NotTried(format!("{error:#}")),
        };
        [
            Row::new(format!("The doctor holds {who} responsible"), by_doctor),
            Row::new(format!("tccd's log holds {who} responsible"), by_log),
        ]
    }

    /// An unanswered prompt makes the call fail, so only the log can show that there was one.
    fn prompts(&self) -> Verdict {
        let asked = self.doctor(json!({"request": ["Shortcuts"]})).ok();
        let state = asked
            .as_ref()
            .and_then(|asked| asked.find(AUTOMATION_CHECK));
        let state = state.map_or("unanswered", |check| &check.detail);
        match self.tccd_log().as_deref().map(tccd::automation_prompt) {
            Ok(Some(line)) => Verdict::Held(line.to_owned()),
            Ok(None) if state == "denied" => Verdict::Failed("denied with no prompt".into()),
            Ok(None) => Verdict::NotTried(format!("no prompt in the log; the doctor: {state}")),
            Err(error) => Verdict::NotTried(format!("{error:#}")),
        }
    }
}

/// Each of these was granted, so even what the doctor calls optional has failed if it is not ok.
fn grants(report: Option<&Report>) -> [Row; 4] {
    PERMISSION_CHECKS.map(|name| {
        let verdict = match report.and_then(|report| report.find(name)) {
            Some(check) => Verdict::held_if(check.status == Status::Ok, check.detail.clone()),
            None => missing(),
        };
        Row::new(
            format!("A grant to the binary's path gives {name}"),
            verdict,
        )
    })
}

/// These checks are in every report, so one that is absent must not pass unnoticed.
fn missing() -> Verdict {
    Verdict::Failed("missing from the doctor's report".into())
}
