//! What each operation asks of the Mac, from the simulator's `events.log`.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::report::{self, row};
use crate::client::Client;
use crate::mac::{Library, Mac};
use crate::workspace::Programs;

pub fn measure(programs: &Programs) -> Result<()> {
    report::table(
        "Modelled Mac time / processes / Apple events",
        &[
            "",
            "First call",
            "Listing kept",
            "First call, 2,000 shortcuts",
        ],
    );
    let small = Mac::new(programs, Library::Samples)?;
    let large = Mac::new(programs, Library::Large)?;
    let start_up = |mac| {
        Client::start(&mut Mac::server(mac))?.tool_names()?;
        take_cost(mac)
    };
    row(&["Start-up", &start_up(&small)?, "", &start_up(&large)?]);

    // A label, a tool, its arguments, and something that its reply must hold.
    #[rustfmt::skip]
    let operations = [
        ("Run", "run_shortcut", json!({"name": "Get Weather"}), "Lisbon"),
        ("Run with `input`", "run_shortcut", json!({"name": "Uppercase", "input": "abc"}), "ABC"),
        ("Run that returns a picture", "run_shortcut", json!({"name": "Shrink"}), "Shrunk.png"),
        ("Near miss", "run_shortcut", json!({"name": "Get Wether"}), "The nearest"),
        ("Chain of two", "chain_shortcuts", json!({"steps": ["Get Weather", "Uppercase"]}), "LISBON"),
        ("List", "list_shortcuts", json!({}), "\"folder\""),
        ("Search", "list_shortcuts", json!({"query": "weather"}), "Get Weather"),
        ("View", "view_shortcut", json!({"name": "Shrink"}), "Opened"),
        ("Statistics", "shortcuts_usage", json!({"resources": ["statistics"]}), "Get Weather"),
    ];
    for (label, tool, arguments, wanted) in operations {
        let cost = |client: &mut Client, mac| {
            let reply = client.call(tool, &arguments)?;
            ensure!(reply.text().contains(wanted), "{label}: {}", reply.text());
            take_cost(mac)
        };
        let mut client = Client::start(&mut small.server())?;
        row(&[
            label,
            &cost(&mut client, &small)?,
            &cost(&mut client, &small)?,
            &cost(&mut Client::start(&mut large.server())?, &large)?,
        ]);
    }
    Ok(())
}

/// Adds up the log's lines, such as `spawn 10ms shortcuts ["list"]`, and empties it.
pub fn take_cost(mac: &Mac) -> Result<String> {
    let (mut processes, mut events, mut milliseconds) = (0, 0, 0);
    for line in mac.read("events.log")?.lines() {
        let mut words = line.split(' ');
        match words.next() {
            Some("spawn") => processes += 1,
            Some("event") => events += 1,
            Some("framework") => {}
            _ => bail!("an unknown line in events.log: {line}"),
        }
        let cost = words.next().and_then(|word| word.strip_suffix("ms"));
        milliseconds += cost.context("a line without a cost")?.parse::<u64>()?;
    }
    fs::write(mac.path("events.log"), "")?;
    Ok(format!("{milliseconds} ms / {processes} / {events}"))
}
