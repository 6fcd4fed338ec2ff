//! The example workflows against the same calls made one by one, and the sandbox's own cost.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::report::{self, row};
use super::samples::{interleave, milliseconds};
use crate::client::{Client, ToolReply};
use crate::mac::{Library, Mac};
use crate::workspace::{self, Programs};

/// How many unread mails, receipts and selected files there are.
const ITEMS: usize = 30;
const ROUNDS: usize = 100;
const CALLS: usize = 200;

/// Each with its input, and whether it loops over items.
const EXAMPLES: [(&str, &str, bool); 6] = [
    ("morning_brief", "{}", true),
    (
        "mail_to_reminders",
        r#"{"from": "boss@acme.example"}"#,
        true,
    ),
    (
        "attendees_to_draft",
        r#"{"meeting": "Budget review", "text": "Bring the figures."}"#,
        false,
    ),
    ("receipts_to_numbers", r#"{"table": "Expenses"}"#, true),
    (
        "book_free_slot",
        r#"{"title": "Deep work", "minutes": 90}"#,
        false,
    ),
    ("shortcut_over_selection", r#"{"shortcut": "Echo"}"#, true),
];

/// Put before an example, so that it lists the calls that it makes.
const TRACING: &str = "const trace = [];
for (const app of ['calendar', 'reminders', 'mail', 'numbers', 'finder', 'shortcuts'])
  globalThis[app] = new Proxy({}, {get: (_, name) => (given = {}) => (trace.push([`${app}.${name}`, given]), mac[app][name](given))});";

#[derive(Default)]
struct Exchange {
    calls: usize,
    bytes: usize,
}

pub fn measure(programs: &Programs) -> Result<()> {
    let columns = [
        "",
        "Workflow: calls / bytes",
        "Single tools: calls / bytes",
        "Fewer bytes",
        "Aim",
        "Saved: bytes",
        "Fewer bytes",
    ];
    report::table(
        &format!("Workflows, with {ITEMS} items to loop over"),
        &columns,
    );
    for (name, input, loops) in EXAMPLES {
        compare(programs, name, serde_json::from_str(input)?, loops)?;
    }
    own_cost(programs)
}

fn compare(programs: &Programs, name: &str, input: Value, loops: bool) -> Result<()> {
    let code = fs::read_to_string(workspace::root().join(format!("examples/workflows/{name}.js")))?;
    // Each on a Mac of its own, since the tasks change things.
    let on_busy_mac =
        |task: &dyn Fn(&mut Client, &Mac, &mut Exchange) -> Result<()>| -> Result<Exchange> {
            let (mac, mut exchange) = (busy_mac(programs)?, Exchange::default());
            task(&mut start(&mac)?, &mac, &mut exchange)?;
            Ok(exchange)
        };
    let whole = on_busy_mac(&|client, _, exchange| {
        exchange
            .call(
                client,
                "run_workflow",
                &json!({"code": code, "input": input}),
            )
            .map(drop)
    })?;
    let saved = on_busy_mac(&|client, _, exchange| {
        let parameter = |(key, value): (&String, &Value)| json!({"name": key, "type": if value.is_number() { "number" } else { "string" }});
        let parameters: Vec<_> = input
            .as_object()
            .into_iter()
            .flatten()
            .map(parameter)
            .collect();
        let definition =
            json!({"name": name, "description": name, "code": code, "parameters": parameters});
        Exchange::default().action(client, "workflows.save", &definition)?;
        exchange
            .action(client, &format!("workflow.{name}"), &input)
            .map(drop)
    })?;
    let single = on_busy_mac(&|client, mac, exchange| {
        let other = busy_mac(programs)?;
        let traced = json!({"code": format!("{TRACING}\n{code}\n;trace"), "input": input});
        let trace = start(&other)?.call("run_workflow", &traced)?.succeeded()?;
        let root = |mac: &Mac| mac.path("").display().to_string();
        let calls: Vec<(String, Value)> =
            serde_json::from_str(&trace.text().replace(&root(&other), &root(mac)))?;
        calls
            .into_iter()
            .try_for_each(|(action, arguments)| exchange.every_page(client, &action, arguments))
    })?;
    let gain = |exchange: &Exchange| single.bytes as f64 / exchange.bytes as f64;
    row(&[
        name,
        &format!("{} / {}", whole.calls, whole.bytes),
        &format!("{} / {}", single.calls, single.bytes),
        &report::ratio(gain(&whole)),
        &if loops {
            report::verdict("10×", gain(&whole) >= 10.0)
        } else {
            String::new()
        },
        &saved.bytes.to_string(),
        &report::ratio(gain(&saved)),
    ]);
    Ok(())
}

impl Exchange {
    fn call(&mut self, client: &mut Client, tool: &str, arguments: &Value) -> Result<ToolReply> {
        let reply = client.call(tool, arguments)?.succeeded()?;
        let read: usize = reply
            .content
            .iter()
            .filter_map(|part| part["text"].as_str())
            .map(str::len)
            .sum();
        self.calls += 1;
        self.bytes += tool.len() + arguments.to_string().len() + read;
        Ok(reply)
    }

    fn action(
        &mut self,
        client: &mut Client,
        action: &str,
        arguments: &Value,
    ) -> Result<ToolReply> {
        self.call(
            client,
            "run_action",
            &json!({"action": action, "arguments": arguments}),
        )
    }

    fn every_page(
        &mut self,
        client: &mut Client,
        action: &str,
        mut arguments: Value,
    ) -> Result<()> {
        loop {
            let page = self
                .action(client, action, &arguments)?
                .json()
                .unwrap_or_default();
            if page["next_cursor"].is_null() || !arguments["limit"].is_null() {
                return Ok(());
            }
            arguments["cursor"] = page["next_cursor"].clone();
        }
    }
}

fn start(mac: &Mac) -> Result<Client> {
    Client::start(mac.server().env("SHORTCUTS_MCP_ALLOW", "run,write"))
}

fn busy_mac(programs: &Programs) -> Result<Mac> {
    let mac = Mac::new(programs, Library::Samples)?;
    let edit = |app: &str, change: &dyn Fn(&mut Value) -> Result<()>| -> Result<()> {
        let file = format!("state/{app}.json");
        let mut content = serde_json::from_str(&mac.read(&file)?)?;
        change(&mut content)?;
        Ok(fs::write(mac.path(&file), content.to_string())?)
    };
    edit("com.apple.mail", &|mail| {
        let messages = mail["$messages"].as_array_mut().context("no mail")?;
        for number in 0..ITEMS * 2 {
            let (sender, subject) = [
                ("Boss <boss@acme.example>", "Question"),
                ("Shop <till@shop.example>", "Your receipt"),
            ][number % 2];
            let mut letter = messages[0].clone();
            letter["id"] = json!(300_000 + number);
            letter["message id"] = json!(format!("{number}@example.com"));
            letter["sender"] = json!(sender);
            letter["subject"] = json!(format!("{subject} {number}"));
            letter["$text"] = json!(format!(
                "Thank you for your order.\nTotal: ${number}.50\nIt will arrive on Tuesday."
            ));
            letter["$thread"] = Value::Null;
            messages.push(letter);
        }
        Ok(())
    })?;
    let files: Vec<_> = (0..ITEMS)
        .map(|number| mac.path(&format!("Users/me/Desktop/scan {number}.txt")))
        .collect();
    files
        .iter()
        .try_for_each(|file| fs::write(file, "A scan."))?;
    edit("com.apple.finder", &|finder| {
        finder["$selection"] = json!(files);
        Ok(())
    })?;
    Ok(mac)
}

fn own_cost(programs: &Programs) -> Result<()> {
    let mac = Mac::new(programs, Library::Samples)?;
    let time = |client: &mut Client, tool: &str, arguments: Value| {
        Ok(milliseconds(
            client.call(tool, &arguments)?.succeeded()?.took,
        ))
    };
    let empty = |client: &mut Client| {
        // A model is never this quick, and the next engine is made between calls.
        std::thread::sleep(std::time::Duration::from_millis(3));
        time(client, "run_workflow", json!({"code": ""}))
    };
    let (mut one, mut other, mut third) = (start(&mac)?, start(&mac)?, start(&mac)?);
    // An action that touches nothing, so that nearly all of its time is the route's.
    let quick = json!({"action": "mail.parse_addresses", "arguments": {"text": "a@example.com"}});
    let looped = format!(
        "for (let n = 0; n < {CALLS}; n++) await call({}, {}); {CALLS}",
        quick["action"], quick["arguments"]
    );
    let [first, warm, inside, direct] = interleave(
        ROUNDS,
        [
            &mut |_| empty(&mut start(&mac)?),
            &mut |_| empty(&mut one),
            &mut |_| {
                let reply = other
                    .call("run_workflow", &json!({"code": looped}))?
                    .succeeded()?;
                ensure!(reply.text() == CALLS.to_string(), "{}", reply.text());
                Ok(milliseconds(reply.took) / CALLS as f64)
            },
            &mut |_| time(&mut third, "run_action", quick.clone()),
        ],
    )?;
    report::table(
        "The sandbox",
        &[
            "",
            "Time",
            "Baseline: the same quick action as a tool call",
            "Budget",
        ],
    );
    for (label, samples, budget) in [
        ("An empty workflow", &warm, 2.0),
        (
            "… as a server's first, which starts the sandbox",
            &first,
            2.0,
        ),
        (
            "One call inside a workflow, the action included",
            &inside,
            0.1,
        ),
    ] {
        let verdict = report::verdict(&format!("{budget} ms"), samples.median() < budget);
        row(&[
            label,
            &report::time(samples),
            &report::time(&direct),
            &verdict,
        ]);
    }
    Ok(())
}
