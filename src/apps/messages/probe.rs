//! What the self-test tries in Messages and its database. It only reads, and sends nothing.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::APP;
use crate::apps::kit::probe::{Need, OnError, Probe, Step, items};
use crate::error::ErrorKind;
use crate::macos::App;

/// A number that is set aside for fiction.
const NOBODY: &str = "+12025550100";
const NOT_SET_UP: OnError = OnError::Skip(
    &[ErrorKind::NotFound, ErrorKind::Unavailable],
    "Messages must be signed in, with a window open",
);

pub fn probes() -> Vec<Probe> {
    let open = || Need::Open(APP.app());
    // Reading chats looks up people's names, which would start Contacts.
    let contacts = || Need::Open(App::new("Contacts", "com.apple.AddressBook"));
    let newest = |name| Step::new(name, "messages.search", json!({})).on_error(NOT_SET_UP);
    let database = [
        newest("decoding the newest texts")
            .with("limit", 200)
            .expect_that(|kept| {
                let messages = items(&kept["result"]["messages"]);
                messages.iter().all(|it| it["undecodable"] != true)
            }),
        newest("reading dates as nanoseconds since 2001")
            .with("limit", 1)
            .expect_that(|kept| items(&kept["result"]["messages"]).iter().all(is_recent)),
    ];
    let people = "accounts[id='{accounts/items/0/id}'].participants";
    let someone_new = [
        Step::get("finding the iMessage account", "accounts.id")
            .with(
                "filter",
                json!({"service type": "iMessage", "enabled": true}),
            )
            .on_error(NOT_SET_UP)
            .keep("accounts")
            .skip_unless(
                |kept| !items(&kept["accounts"]["items"]).is_empty(),
                "Messages must be signed in to iMessage",
            ),
        Step::get("naming a number", &format!("{people}['{NOBODY}'].handle"))
            .or(json!({"app": "{app}", "path": people, "filter": {"handle": NOBODY}}))
            .expect_that(|kept| {
                let result = &kept["result"];
                result["value"] == NOBODY || result["items"][0]["handle"] == NOBODY
            }),
    ];
    let by_id = |index| format!("chats[id='{{latest/chats/{index}/id}}'].id");
    let chat = [
        Step::new("listing chats", "messages.chats", json!({"limit": 3}))
            .on_error(NOT_SET_UP)
            .keep("latest")
            .skip_unless(
                |kept| !items(&kept["latest"]["chats"]).is_empty(),
                "Messages must have a chat",
            ),
        Step::get("finding a recent chat by its id in the database", &by_id(0))
            .or(json!({"app": "{app}", "path": by_id(1)}))
            .or(json!({"app": "{app}", "path": by_id(2)})),
    ];
    vec![
        Probe::new(
            "Messages: database",
            [Need::FullDiskAccess, contacts()],
            database,
        ),
        Probe::new("Messages: addressing someone new", [open()], someone_new),
        Probe::new(
            "Messages: addressing a chat",
            [open(), Need::FullDiskAccess, contacts()],
            chat,
        ),
    ]
}

/// Whether a message's date is plausible. If the database used a coarser unit, the date would fall
/// in 2001, and if it counted from 1970, the date would be decades ahead.
fn is_recent(message: &Value) -> bool {
    let year = SignedDuration::from_hours(365 * 24);
    let date = message["date"].as_str().and_then(|it| it.parse().ok());
    date.is_some_and(|date| (-year..year * 20).contains(&Timestamp::now().duration_since(date)))
}
