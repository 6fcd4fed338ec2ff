//! What each call was told, to hold against what is on the Mac at the end.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use serde_json::Value;

use super::mix::{Call, MARK_START};
use crate::mac::Mac;
use crate::workspace::output_of;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done,
    /// It failed, and said that nothing had happened.
    NotDone,
    Undone,
    Unknown,
}

#[derive(Default)]
pub struct Ledger {
    /// Only the calls that leave a trace.
    calls: Vec<(Call, Outcome)>,
    /// The ids that answers gave for their changes.
    changes: Vec<String>,
    pub faults: Vec<String>,
    pub tally: BTreeMap<&'static str, usize>,
}

impl Ledger {
    pub fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    pub fn record(&mut self, call: Call, outcome: Outcome) {
        if call.trace.is_some() {
            self.count(match outcome {
                Outcome::Done => "changes acknowledged",
                Outcome::NotDone => "changes said not to have been made",
                Outcome::Undone => "changes undone",
                Outcome::Unknown => "changes in doubt",
            });
            self.calls.push((call, outcome));
        }
    }

    pub fn note_change(&mut self, answer: &str) {
        let id = answer
            .split_once("\"change\":\"")
            .and_then(|(_, rest)| rest.split_once('"'));
        self.changes.extend(id.map(|(id, _)| id.to_owned()));
    }

    pub fn merge(&mut self, other: Self) {
        self.changes.extend(other.changes);
        self.calls.extend(other.calls);
        self.faults.extend(other.faults);
        for (what, count) in other.tally {
            *self.tally.entry(what).or_default() += count;
        }
    }

    /// Every fault, with those that were noted on the way.
    pub fn audit(mut self, mac: &Mac) -> Result<Vec<String>> {
        self.audit_history(mac)?;
        self.audit_journal(mac)?;
        let mut files = HashMap::new();
        for (call, outcome) in &self.calls {
            let Some((file, times)) = call.trace else {
                continue;
            };
            let marks = files
                .entry(file)
                .or_insert_with(|| marks_in(&mac.read(file).unwrap_or_default()));
            let found = marks.get(&call.mark).copied().unwrap_or_default();
            let is_right = match outcome {
                Outcome::Done => found == times,
                Outcome::NotDone | Outcome::Undone => found == 0,
                Outcome::Unknown => found <= times,
            };
            if !is_right {
                let arguments = &call.arguments;
                self.faults.push(format!(
                    "{outcome:?}, but {found} of {times} times in {file}: {arguments}"
                ));
            }
        }
        Ok(self.faults)
    }

    fn audit_journal(&mut self, mac: &Mac) -> Result<()> {
        let listed = output_of(mac.server().args(["changes", "-n", "1000000"]))?;
        let ids = listed
            .lines()
            .flat_map(|row| row.split('\t').skip(1).take(2));
        let ids = HashSet::<&str>::from_iter(ids);
        let lost = self.changes.iter().filter(|id| !ids.contains(id.as_str()));
        let faults = lost.map(|id| format!("the journal lacks the answered change {id}"));
        self.faults.extend(faults);
        Ok(())
    }

    fn audit_history(&mut self, mac: &Mac) -> Result<()> {
        let mut recorded: HashMap<String, usize> = HashMap::new();
        for line in mac.read("Users/me/.shortcuts-mcp/history.jsonl")?.lines() {
            match serde_json::from_str::<Value>(line) {
                Ok(run) if run["success"] == true => {
                    let name = run["shortcut"].as_str().unwrap_or_default();
                    *recorded.entry(name.to_owned()).or_default() += 1;
                }
                Ok(_) => {}
                Err(_) => self
                    .faults
                    .push(format!("a damaged line of history: {line}")),
            }
        }
        let mut bounds: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        for (call, outcome) in &self.calls {
            for name in &call.runs {
                let (least, most) = bounds.entry(name).or_default();
                *least += usize::from(*outcome == Outcome::Done);
                *most += usize::from(*outcome != Outcome::NotDone);
            }
        }
        for (name, (least, most)) in bounds {
            let found = recorded.get(name).copied().unwrap_or_default();
            if !(least..=most).contains(&found) {
                self.faults.push(format!(
                    "the history has {found} runs of {name}, not {least} to {most}"
                ));
            }
        }
        Ok(())
    }
}

fn marks_in(text: &str) -> HashMap<String, usize> {
    let mut marks = HashMap::new();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    for mark in words.filter(|word| word.starts_with(MARK_START)) {
        *marks.entry(mark.to_owned()).or_default() += 1;
    }
    marks
}
