//! Reports the rules of this process, and those that each client starts the server with. A shell
//! has other variables than a client gives, so the two often differ.

use crate::cli::install::{self, Entry};
use crate::finding::Finding;
use crate::macos::System;
use crate::settings::{List, Settings};

const RULE_LISTS: [&str; 3] = ["allow", "ask", "deny"];

pub struct Rules {
    /// The names of the lists that make up a policy.
    names: Vec<&'static str>,
    own: String,
}

impl Rules {
    pub fn of(settings: &Settings) -> Self {
        let lists = settings.policy_lists();
        Self {
            names: lists.iter().map(|(name, _)| *name).collect(),
            own: in_words(lists.into_iter()),
        }
    }

    /// Reads the clients' files, so this blocks.
    pub fn findings(&self, system: &System) -> Vec<Finding> {
        let entries = install::entries_with_us(system.home());
        let mut clients = Vec::from_iter(entries.iter().map(|entry| entry.client));
        clients.dedup();
        if clients.is_empty() {
            let none = Finding::note("clients", "none has this server in its own file").with_fix(
                "Unless it is an extension or a project's server, run `shortcuts-mcp install CLIENT`.",
            );
            return vec![none, Finding::ok("policy", &self.own)];
        }
        let mut findings = vec![Finding::ok("clients", clients.join(", "))];
        findings.extend(entries.iter().map(|entry| self.finding_of(entry)));
        findings.push(Finding::ok(
            "policy",
            format!("in this process, {}", self.own),
        ));
        findings
    }

    fn finding_of(&self, entry: &Entry) -> Finding {
        let check = format!("policy in {}", entry.client);
        let mut lists: Vec<(&str, List)> = Vec::new();
        for name in &self.names {
            // The parser's message would quote the entry, which may name a person.
            let Ok(list) = entry.setting(name).unwrap_or_default().parse() else {
                let fix = format!("Install again with a valid --{name}.");
                return Finding::problem(&check, format!("{name} cannot be read"), fix);
            };
            lists.push((name, list));
        }
        Finding::ok(
            &check,
            in_words(lists.iter().map(|(name, list)| (*name, list))),
        )
    }
}

/// Entries that name a shortcut, a person or a folder are only counted.
fn in_words<'a>(lists: impl Iterator<Item = (&'a str, &'a List)>) -> String {
    let is_private =
        |entry: &&str| entry.contains(':') && !entry.to_lowercase().starts_with("app:com.apple.");
    let describe = |(name, list): (&str, &List)| {
        if !RULE_LISTS.contains(&name) {
            return format!("{name}: {}", list.len());
        }
        let (private, mut shown): (Vec<_>, Vec<_>) =
            list.iter().map(String::as_str).partition(is_private);
        let count = format!("{} by name", private.len());
        shown.extend((!private.is_empty()).then_some(&*count));
        format!("{name}: {}", shown.join(", "))
    };
    let parts = Vec::from_iter(lists.filter(|(_, list)| !list.is_empty()).map(describe));
    match parts.is_empty() {
        true => "the defaults, under which scripts and reading Messages are off".to_owned(),
        false => parts.join("; "),
    }
}
