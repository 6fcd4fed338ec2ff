//! The reply to each call in `examples/calls.json`, and each listed tool, against the files in
//! `tests/snapshots`. `UPDATE_SNAPSHOTS=1` rewrites the files of the tests that are run.

mod normalise;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::Context;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use self::normalise::{Clock, Normaliser};
use crate::support::calls::{ALLOW, Examples};
use crate::support::{Mac, Reply, family_of, test_each_family};

/// A call sees what earlier calls changed, so all are made once, whichever families are checked.
static REPLIES: LazyLock<BTreeMap<String, Value>> = LazyLock::new(make_every_call);

test_each_family!(check_replies);

#[test]
fn tools_default() {
    check_tools("tools_default", &Mac::sample());
}

#[test]
fn tools_compact() {
    check_tools("tools_compact", &Mac::sample().set("TOOLS", "compact"));
}

fn check_replies(family: &str) {
    let own = REPLIES.iter().filter(|(id, _)| family_of(id) == family);
    check_folder(family, own.map(|(id, reply)| (id.as_str(), reply)));
}

fn check_tools(folder: &str, mac: &Mac) {
    let tools = mac.connect().tools();
    let names = tools
        .iter()
        .map(|tool| tool["name"].as_str().expect("name"));
    let order = json!(names.clone().collect::<Vec<_>>());
    check_folder(folder, names.zip(&tools).chain([("_order", &order)]));
}

fn make_every_call() -> BTreeMap<String, Value> {
    let examples = Examples::read().expect("examples");
    let (mac, clock) = loop {
        let clock = Clock::at_midday();
        let mac = Mac::sample_in_zone(&clock.zone()).set("ALLOW", ALLOW);
        // Some sample content counts its days in UTC, so start again if midnight passed there.
        if clock.is_same_day_in_utc() {
            break (mac, clock);
        }
    };
    let macsim = Path::new(env!("CARGO_BIN_EXE_shortcuts-mcp")).with_file_name("macsim");
    examples.prepare(&macsim, mac.root()).expect("the Mac");
    let normaliser = Normaliser::new(clock, mac.root());
    let mut client = mac.connect();
    let mut replies = BTreeMap::new();
    for (id, arguments) in &examples.calls {
        let look_up = &mut |id: &str, arguments: &Value| {
            let reply = client.action(id, arguments.clone());
            let text = reply.texts().first().copied().unwrap_or_default();
            serde_json::from_str(text).with_context(|| format!("{id} gave: {text}"))
        };
        // A broken look-up shows in this action's snapshot, and leaves the others to be checked.
        let reply = match examples.filled(arguments, look_up) {
            Ok(arguments) => readable(client.action(id, arguments)),
            Err(error) => json!({"look_up_failed": error.to_string()}),
        };
        replies.insert(id.clone(), normaliser.reply(id, &reply));
    }
    replies
}

/// The whole reply, with JSON text parsed and other text split into lines, for a useful diff.
fn readable(Reply(mut reply): Reply) -> Value {
    let unpack = |text: &Value| {
        let text = text.as_str().expect("text");
        match serde_json::from_str::<Value>(text) {
            Ok(data) => json!({"data": data}),
            Err(_) => json!({"lines": text.split('\n').collect::<Vec<_>>()}),
        }
    };
    for block in reply["content"].as_array_mut().expect("content") {
        if let Some(text) = block.pointer_mut("/resource/text") {
            *text = unpack(text);
        } else if block["type"] == "text" {
            *block = unpack(&block["text"]);
        }
    }
    reply
}

/// Reports every file in the folder that differs, is missing or is left over.
fn check_folder<'a>(folder: &str, snapshots: impl Iterator<Item = (&'a str, &'a Value)>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/snapshots")
        .join(folder);
    let actual: BTreeMap<_, _> = snapshots
        .map(|(name, value)| (folder.join(format!("{name}.snap")), format!("{value:#}\n")))
        .collect();
    let stored = fs::read_dir(&folder).into_iter().flatten();
    let left_over: Vec<_> = stored
        .map(|entry| entry.expect("a snapshot").path())
        .filter(|file| file.extension().is_some_and(|end| end == "snap"))
        .filter(|file| !actual.contains_key(file))
        .collect();
    if env::var("UPDATE_SNAPSHOTS").as_deref() == Ok("1") {
        fs::create_dir_all(&folder).expect("folder");
        for file in left_over {
            fs::remove_file(file).expect("remove");
        }
        for (file, text) in actual {
            fs::write(file, text).expect("write");
        }
        return;
    }
    let changed = actual
        .iter()
        .filter(|(file, text)| fs::read_to_string(file).ok().as_ref() != Some(text))
        .map(|(file, text)| format!("{} differs:\n{}", file.display(), diff(file, text)));
    let left_over = left_over
        .iter()
        .map(|file| format!("{} is left over.\n", file.display()));
    let report: String = changed.chain(left_over).collect();
    assert!(
        report.is_empty(),
        "\n{report}\nTo accept this, run the same test with UPDATE_SNAPSHOTS=1."
    );
}

fn diff(stored: &Path, actual: &str) -> String {
    let mut file = NamedTempFile::new().expect("file");
    file.write_all(actual.as_bytes()).expect("write");
    let mut diff = Command::new("diff");
    let output = diff.arg("-uN").arg(stored).arg(file.path()).output();
    String::from_utf8_lossy(&output.expect("diff").stdout).into_owned()
}
