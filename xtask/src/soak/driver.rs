//! One client: it keeps its server busy, disturbs it, and judges each answer.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::ledger::{Ledger, Outcome};
use super::mix::Call;
use super::processes::{self, Footprint};
use super::server::{Server, temporary_files};
use crate::mac::Mac;

const IN_FLIGHT: usize = 8;
/// On average, in calls.
const CANCEL_EVERY: u32 = 50;
const KILL_CHILD_EVERY: u32 = 150;
const RESTART_EVERY: u32 = 400;

/// How an error says that the call had no effect.
const NOTHING_HAPPENED: [&str; 3] = ["nothing was done", "nothing ran", "nothing was changed"];

#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    Steady,
    Restarted,
}

pub struct Driver<'a> {
    mac: &'a Mac,
    life: Life,
    server: Server,
    /// Apart, so that timing cannot change which calls a seed gives.
    calls: Rng,
    victims: Rng,
    waiting: BTreeMap<u64, Sent>,
    /// These may get one answer, or none.
    cancelled: BTreeMap<u64, Sent>,
    ledger: Ledger,
}

struct Sent {
    call: Call,
    /// Something was killed or cancelled while it ran, so it may fail.
    is_disturbed: bool,
}

impl<'a> Driver<'a> {
    pub fn new(mac: &'a Mac, life: Life, seed: u64) -> Result<Self> {
        let mut calls = Rng::with_seed(seed);
        Ok(Self {
            mac,
            life,
            server: Server::start(mac)?,
            victims: calls.fork(),
            calls,
            waiting: BTreeMap::new(),
            cancelled: BTreeMap::new(),
            ledger: Ledger::default(),
        })
    }

    pub fn run(mut self, calls: u32) -> Result<(Ledger, Vec<Footprint>)> {
        let (mut footprints, is_restarted) = (Vec::new(), self.life == Life::Restarted);
        for sent in 1..=calls {
            self.wait_until(IN_FLIGHT - 1)?;
            let mut call = Call::random(&mut self.calls, is_restarted);
            if !is_restarted && call.has_become_long(self.mac) {
                call = Call::with_input(&mut self.victims);
            }
            self.send(call)?;
            if self.calls.u32(..CANCEL_EVERY) == 0 {
                self.cancel_one()?;
            }
            if self.calls.u32(..KILL_CHILD_EVERY) == 0 {
                self.kill_a_child();
            }
            if is_restarted && self.calls.u32(..RESTART_EVERY) == 0 {
                self.restart()?;
            }
            if !is_restarted && sent % (calls / 10) == 0 {
                self.wait_until(0)?;
                footprints.push(Footprint::of(self.server.pid())?);
            }
        }
        let last = Call::with_input(&mut self.calls);
        self.send(last)?;
        self.wait_until(0)?;
        self.stop(None)?;
        Ok((self.ledger, footprints))
    }

    fn send(&mut self, call: Call) -> Result<()> {
        let params = json!({"name": call.tool, "arguments": call.arguments});
        let id = self.server.request("tools/call", params)?;
        let is_disturbed = false;
        self.waiting.insert(id, Sent { call, is_disturbed });
        Ok(())
    }

    fn wait_until(&mut self, in_flight: usize) -> Result<()> {
        while self.waiting.len() > in_flight {
            let answer = self.server.answer()?;
            if let Some((job, sent)) = self.judge(&answer) {
                self.ledger.count("waits for a job");
                let params = json!({"name": "get_job", "arguments": {"job": job}});
                let id = self.server.request("tools/call", params)?;
                self.waiting.insert(id, sent);
            }
        }
        Ok(())
    }

    /// Gives the call back if it has become a job.
    fn judge(&mut self, answer: &Value) -> Option<(String, Sent)> {
        let id = answer["id"].as_u64().unwrap_or_default();
        let Some(sent) = self
            .waiting
            .remove(&id)
            .or_else(|| self.cancelled.remove(&id))
        else {
            self.ledger
                .faults
                .push(format!("a second or stray answer: {answer}"));
            return None;
        };
        let blocks = answer["result"]["content"].as_array().into_iter().flatten();
        let text: String = blocks.filter_map(|block| block["text"].as_str()).collect();
        if text.starts_with("Not finished after") {
            let job = text.split('"').find(|word| word.starts_with("job-"));
            return Some((job.unwrap_or_default().to_owned(), sent));
        }
        let Sent { call, is_disturbed } = sent;
        let failed = answer["result"]["isError"] != false;
        let is_expected = failed == call.must_fail && text.contains(&call.expected);
        if !(is_expected || (failed && is_disturbed)) {
            let answer: String = answer.to_string().chars().take(500).collect();
            self.ledger
                .faults
                .push(format!("{} gave {answer}", call.arguments));
        }
        // A listing names only a workflow and its changes, and not an undo in between.
        if !call.undoes_itself {
            self.ledger.note_change(&text);
        }
        let text = text.to_lowercase();
        // Of a chain, such words may be about its second step alone.
        let did_nothing =
            call.runs.len() < 2 && NOTHING_HAPPENED.iter().any(|words| text.contains(words));
        let outcome = match (failed, did_nothing) {
            _ if call.undoes_itself && is_expected => Outcome::Undone,
            _ if call.undoes_itself => Outcome::Unknown,
            (false, _) => Outcome::Done,
            (true, true) => Outcome::NotDone,
            (true, false) => Outcome::Unknown,
        };
        self.ledger.record(call, outcome);
        None
    }

    fn cancel_one(&mut self) -> Result<()> {
        let chosen = self.victims.choice(self.waiting.keys().copied());
        if let Some((id, mut sent)) = chosen.and_then(|id| self.waiting.remove_entry(&id)) {
            self.ledger.count("cancels");
            sent.is_disturbed = true;
            self.cancelled.insert(id, sent);
            self.server
                .notify("notifications/cancelled", json!({"requestId": id}))?;
        }
        Ok(())
    }

    fn kill_a_child(&mut self) {
        let Some(child) = self
            .victims
            .choice(processes::children_of(self.server.pid()))
        else {
            return;
        };
        self.ledger.count("children killed");
        // It may have ended by itself since.
        let _ = Pid::from_raw(child.cast_signed()).map(|pid| kill_process(pid, Signal::KILL));
        while processes::live_parent(child).is_some() {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.disturb_all();
    }

    fn restart(&mut self) -> Result<()> {
        let (signal, what) = match self.calls.bool() {
            true => (Signal::TERM, "servers stopped by SIGTERM"),
            false => (Signal::KILL, "servers stopped by SIGKILL"),
        };
        self.ledger.count(what);
        self.disturb_all();
        self.stop(Some(signal))?;
        self.server = Server::start(self.mac)?;
        Ok(())
    }

    fn stop(&mut self, signal: Option<Signal>) -> Result<()> {
        for answer in self.server.stop(signal)? {
            if let Some((_, sent)) = self.judge(&answer) {
                self.ledger.record(sent.call, Outcome::Unknown);
            }
        }
        self.cancelled.append(&mut self.waiting);
        while let Some((_, sent)) = self.cancelled.pop_first() {
            self.ledger.record(sent.call, Outcome::Unknown);
        }
        let own = format!("-{}-", self.server.pid());
        for name in temporary_files(self.mac)?
            .iter()
            .filter(|name| name.contains(&own))
        {
            match signal {
                Some(Signal::KILL) => self
                    .ledger
                    .count("temporary files that a SIGKILL left to the next server"),
                _ => self
                    .ledger
                    .faults
                    .push(format!("an orderly stop left {name}")),
            }
        }
        Ok(())
    }

    fn disturb_all(&mut self) {
        for sent in self.waiting.values_mut() {
            sent.is_disturbed = true;
        }
    }
}
