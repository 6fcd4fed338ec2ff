//! The Mac on which assumptions are tried: GitHub's, or a simulated one for a rehearsal.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};

use super::permissions::{APPS, Grant, Runner};
use super::table::{Row, Section, Verdict};
use crate::mac::{Library, Mac};
use crate::workspace::{Programs, output_of};

/// The programs that GitHub's images treat as responsible for a job. Shells are left out, because
/// a grant to one would hide what happens to the bundle.
const AGENTS: [&str; 2] = ["/opt/hca/hosted-compute-agent", "/opt/hca/start_hca.sh"];
const OPEN: &str = "usr/bin/open";
/// The one app that does not come with macOS.
const OPTIONAL_APP: &str = "Numbers";
const OPEN_DEADLINE: Duration = Duration::from_secs(60);

pub struct Machine {
    pub runner: Option<Runner>,
    pub simulated: Mac,
}

impl Machine {
    pub fn new(programs: &Programs, runner: Option<Runner>) -> Result<Self> {
        let simulated = Mac::new(programs, Library::Samples)?;
        Ok(Self { runner, simulated })
    }

    pub fn name(&self) -> &'static str {
        match self.runner {
            Some(_) => "GitHub's Mac",
            None => "the simulated Mac, which says nothing about macOS",
        }
    }

    /// A program with as bare an environment as a desktop app gives it.
    pub fn command(&self, program: &Path) -> Command {
        if self.runner.is_none() {
            return self.simulated.command(program);
        }
        let is_kept = |name: &str| ["HOME", "USER", "LOGNAME", "TMPDIR"].contains(&name);
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(env::vars().filter(|(name, _)| is_kept(name)))
            .env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin");
        command
    }

    /// Grants the job its permissions and opens the apps. Also gives the names of those that opened.
    pub fn prepare(&self) -> (Section, Vec<&'static str>) {
        let granted = match &self.runner {
            Some(runner) => {
                let grant = |agent| runner.grant(Path::new(agent), Grant::Everything);
                let granted = AGENTS.into_iter().try_for_each(grant);
                Verdict::of(granted.map(|()| AGENTS.join(", ")))
            }
            None => Verdict::NotTried("the simulated Mac has no such database".into()),
        };
        let mut rows = vec![Row::new("TCC's databases take the grants", granted)];
        let program = match self.runner {
            Some(_) => Path::new("/").join(OPEN),
            None => self.simulated.path(OPEN),
        };
        let mut opened = Vec::new();
        for (name, id) in APPS {
            let mut open = self.command(&program);
            open.args(["-g", "-b", id]);
            let outcome = within(OPEN_DEADLINE, move || output_of(&mut open));
            opened.extend(outcome.is_ok().then_some(name));
            let verdict = match Verdict::of(outcome.map(|_| id.to_owned())) {
                Verdict::Failed(why) if name == OPTIONAL_APP => Verdict::NotTried(why),
                verdict => verdict,
            };
            rows.push(Row::new(format!("{name} is there and opens"), verdict));
        }
        (Section::new("Preparing the Mac", true, rows), opened)
    }
}

/// Nobody answers a prompt here, so any step may wait for ever. One that does is left behind.
pub fn within<T: Send + 'static>(
    deadline: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(work())));
    let outcome = receiver.recv_timeout(deadline);
    outcome.with_context(|| format!("no answer within {deadline:?}"))?
}
