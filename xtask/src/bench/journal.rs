//! What the journal costs: recording a change, a start and a search with 100,000 entries, and the
//! Apple events of an undo.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::modelled::take_cost;
use super::report::{self, figure, row, time, verdict};
use super::samples::{interleave, milliseconds, timed};
use crate::client::{Client, ToolReply};
use crate::mac::{Library, Mac};
use crate::workspace::{Programs, output_of};

const JOURNAL: &str = "Users/me/.shortcuts-mcp/journal";
const ENTRIES: usize = 100_000;
/// A busy week has a file for each hour.
const SEGMENTS: usize = 160;

pub fn measure(programs: &Programs) -> Result<()> {
    let columns = ["", "Time", "Baseline", "The baseline is", "Budget"];
    report::table("The journal", &columns);
    recording(&Mac::new(programs, Library::Samples)?)?;
    let [empty, full] = [(); 2].map(|()| Mac::new(programs, Library::Samples));
    let (empty, full) = (empty?, full?);
    fill(&full)?;
    start_up(&empty, &full)?;
    searches(&full)?;
    undoing(&Mac::new(programs, Library::Large)?)
}

fn connect(mac: &Mac, days: &str) -> Result<Client> {
    let mut server = mac.server();
    server.env("SHORTCUTS_MCP_ALLOW", "write");
    Client::start(server.env("SHORTCUTS_MCP_JOURNAL_DAYS", days))
}

fn call(client: &mut Client, action: &str, arguments: Value) -> Result<ToolReply> {
    let call = json!({"action": action, "arguments": arguments});
    client.call("run_action", &call)?.succeeded()
}

fn recording(mac: &Mac) -> Result<()> {
    let change = |days, base: usize| {
        connect(mac, days).map(move |mut client| {
            move |round: usize| {
                let reply = call(
                    &mut client,
                    "system.volume",
                    json!({"level": base + round % 2 * 20}),
                )?;
                ensure!(reply.json()?["change"].is_string(), "it was not recorded");
                Ok(milliseconds(reply.took))
            }
        })
    };
    let [saved, held] = interleave(300, [&mut change("7", 10)?, &mut change("0", 60)?])?;
    let added = saved.median() - held.median();
    row(&[
        &format!("A change, recorded: {} ms more", figure(added)),
        &time(&saved),
        &time(&held),
        "The same, kept in memory",
        &verdict("0.3 ms more", added < 0.3),
    ]);
    Ok(())
}

/// Writes a week of entries, each a copy of a real one with another id, time and name.
fn fill(mac: &Mac) -> Result<()> {
    let rename = json!({"path": "~/Documents/notes.txt", "name": "NAME.txt"});
    call(&mut connect(mac, "7")?, "finder.rename", rename)?;
    let model = mac.read(&format!("{JOURNAL}/1-7.jsonl"))?;
    let words = mac.read(&format!("{JOURNAL}/1-7.index"))?;
    let words = words.trim_end().rsplit(' ').next().context("an index")?;
    let mut entry: Value = serde_json::from_str(&model)?;
    let (now, each) = (Timestamp::now(), ENTRIES / SEGMENTS);
    for segment in 0..SEGMENTS {
        let (mut lines, mut index) = (String::new(), String::new());
        for number in segment * each..(segment + 1) * each {
            let at = now - SignedDuration::from_secs(5 * (ENTRIES - number) as i64);
            entry["id"] = json!(format!("c{number}"));
            (entry["time"], entry["started"]) = (json!(at.to_string()), json!(at.to_string()));
            let name = format!("report{number}x");
            let words = words.replace("nametxt", &format!("{name}txt"));
            writeln!(index, "{} {} {words}", lines.len(), at.as_microsecond())?;
            writeln!(lines, "{}", entry.to_string().replace("NAME", &name))?;
        }
        let file = mac.path(&format!("{JOURNAL}/{}-7", segment + 1));
        fs::write(file.with_extension("jsonl"), lines)?;
        fs::write(file.with_extension("index"), index)?;
    }
    Ok(())
}

fn start_up(empty: &Mac, full: &Mac) -> Result<()> {
    let [mut empty, mut full] = [empty, full].map(|mac| {
        move |_| {
            let start =
                || Client::start(&mut mac.server()).and_then(|mut it| Ok((it.tools()?, it)));
            Ok(timed(start)?.1)
        }
    });
    let [empty, full] = interleave(100, [&mut empty, &mut full])?;
    row(&[
        "Start to first `tools/list`, 100,000 entries",
        &time(&full),
        &time(&empty),
        "No entries",
        &verdict("No more", full.median() <= empty.median() * 1.1),
    ]);
    Ok(())
}

fn searches(mac: &Mac) -> Result<()> {
    let mut client = connect(mac, "7")?;
    let mut floor = |_| {
        let read = |number| fs::read(mac.path(&format!("{JOURNAL}/{number}-7.index")));
        Ok(timed(|| Ok((1..=SEGMENTS).try_for_each(|it| read(it).map(drop))?))?.1)
    };
    for (label, arguments, wanted) in [
        ("`changes.search`: the newest", json!({}), 30),
        ("… a word that all have", json!({"query": "rename"}), 30),
        ("… a word of the oldest", json!({"query": "report7x"}), 1),
        ("… a word that none has", json!({"query": "invoice"}), 0),
        (
            "… until five days ago",
            json!({"until": "120 hours ago"}),
            30,
        ),
    ] {
        let mut search = |_| {
            let reply = call(&mut client, "changes.search", arguments.clone())?;
            let found = reply.json()?["changes"].as_array().map(Vec::len);
            ensure!(found == Some(wanted), "{label} found {found:?}");
            Ok(milliseconds(reply.took))
        };
        let [search, floor] = interleave(30, [&mut search, &mut floor])?;
        let budget = verdict("10 ms", search.median() < 10.0);
        row(&[
            label,
            &time(&search),
            &time(&floor),
            "Reading the indexes",
            &budget,
        ]);
    }
    let command =
        |words: &'static [&str]| move |_| Ok(timed(|| output_of(mac.server().args(words)))?.1);
    let (mut search, mut floor) = (command(&["changes", "report7x"]), command(&["--version"]));
    let [search, floor] = interleave(30, [&mut search, &mut floor])?;
    row(&[
        "… a word of the oldest, command line",
        &time(&search),
        &time(&floor),
        "`--version`",
        "",
    ]);
    Ok(())
}

/// Most of the large Mac's mail is only in its index, so these are the messages that can be moved.
fn add_messages(mac: &Mac) -> Result<()> {
    const STATE: &str = "state/com.apple.mail.json";
    let mut content: Value = serde_json::from_str(&mac.read(STATE)?)?;
    let messages = content["$messages"].as_array_mut().context("messages")?;
    for id in 100..300 {
        let mut message = messages[6].clone();
        (message["id"], message["$mailbox"]) = (json!(id), json!("Projects"));
        message["message id"] = json!(format!("batch-{id}@example.com"));
        messages.push(message);
    }
    Ok(fs::write(mac.path(STATE), content.to_string())?)
}

fn undoing(mac: &Mac) -> Result<()> {
    report::table(
        "Undoing a batch: modelled time / processes / Apple events",
        &["", "Making it", "Undoing it", "Budget"],
    );
    add_messages(mac)?;
    let mut client = connect(mac, "7")?;
    #[rustfmt::skip]
    let batches = [
        ("Archive 200 mails", "mail.search", json!({"mailbox": "iCloud/Projects", "limit": 200}), "mail.move({ids, mailbox: 'Archive'})"),
        ("Flag 200 mails", "mail.search", json!({"mailbox": "iCloud/Projects", "limit": 200}), "mail.update({ids, flagged: true})"),
        ("Complete 100 reminders", "reminders.search", json!({"limit": 100}), "reminders.update({ids, completed: true})"),
        ("Trash 50 notes", "notes.search", json!({"limit": 50}), "notes.trash({ids})"),
    ];
    for (label, search, arguments, change) in batches {
        let run = |client: &mut Client, code: String, input: Value| {
            call(
                client,
                "workflows.run",
                json!({"code": code, "input": input}),
            )
        };
        let find = format!("(await {search}(input)).map(item => item.id)");
        let ids = run(&mut client, find, arguments)?.json()?;
        take_cost(mac)?;
        let code = format!("const {{ids}} = input; return (await {change}).change");
        let id = run(&mut client, code, json!({"ids": ids}))?
            .text()
            .to_owned();
        let made = take_cost(mac)?;
        let undone = call(&mut client, "changes.undo", json!({"id": id}))?;
        ensure!(undone.json()?["failed"].is_null(), "{}", undone.text());
        let undone = take_cost(mac)?;
        let events = |cost: &str| cost.rsplit(' ').next()?.parse::<usize>().ok();
        let is_met = events(&undone) <= events(&made).map(|count| count * 2);
        row(&[label, &made, &undone, &verdict("Twice the events", is_met)]);
    }
    Ok(())
}
