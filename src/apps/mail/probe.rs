//! What the self-test tries in Mail. It sends nothing, and its one scratch message is never saved,
//! because removing a draft could leave it on a server.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::APP;
use crate::apps::kit::probe::{Mode, Need, Probe, Step, has_text, items};

/// No mail can be delivered to this domain.
const NOWHERE: &str = "nobody@self-test.invalid";
const SAMPLE: usize = 5;

pub fn probes() -> Vec<Probe> {
    let open = || Need::Open(APP.app());
    let search = |name| Step::new(name, "mail.search", json!({"limit": SAMPLE}));
    let read =
        |name| Step::new(name, "mail.read", json!({"id": "{item/id}"})).for_each("newest/messages");
    let mailboxes = [
        accounts(),
        Step::new(
            "finding an inbox and a trash in each account",
            "mail.mailboxes",
            json!({"account": "{item/name}", "limit": 10_000}),
        )
        .for_each("accounts/accounts")
        .only_if(|kept| kept["item"]["disabled"] != true)
        .expect_that(|kept| {
            let mailboxes = items(&kept["result"]["mailboxes"]);
            let has = |role: &&str| mailboxes.iter().any(|mailbox| mailbox["role"] == *role);
            ["inbox", "trash"].iter().all(has)
        }),
    ];
    let by_apple_events = [
        accounts(),
        search("reading the newest messages")
            .with("mailbox", "inbox")
            .with("has_attachment", false)
            .by_apple_events(),
        Step::get("listing the drafts", "drafts mailbox.messages.id"),
    ];
    let index = [
        accounts(),
        // Only a search of the index covers all mail, and so has no `searched` to report.
        search("searching the index")
            .keep("newest")
            .expect("/searched", Value::Null),
        read("reading a message's file"),
        read("finding the same id and date in Mail")
            .by_apple_events()
            .expect_that(|kept| {
                let time = |of: &str| kept[of]["date"].as_str()?.parse::<Timestamp>().ok();
                let times = time("item").zip(time("result"));
                times.is_some_and(|(a, b)| a.as_second().abs_diff(b.as_second()) <= 1)
            }),
    ];
    vec![
        Probe::new("Mail: mailboxes", [open()], mailboxes),
        Probe::new(
            "Mail: newest messages and drafts",
            [open()],
            by_apple_events,
        ),
        Probe::new(
            "Mail: index and files",
            [open(), Need::FullDiskAccess],
            index,
        ),
        Probe::new("Mail: composing", [open()], composing()),
    ]
}

fn accounts() -> Step {
    Step::new("listing the accounts", "mail.accounts", json!({}))
        .keep("accounts")
        .skip_unless(
            |kept| kept["accounts"]["accounts"][0]["addresses"][0].is_string(),
            "Mail must have an account",
        )
}

/// Returns steps that compose with the general actions, as mail.draft would save the message. Those
/// actions must be allowed.
fn composing() -> Vec<Step> {
    let create = |name, class, properties: Value| {
        let arguments = json!({"app": "{app}", "class": class, "properties": properties});
        Step::new(name, "apps.create", arguments)
    };
    let address = |class| {
        create("adding a recipient", class, json!({"address": NOWHERE}))
            .with("path", "{message/ref}")
            .expect("/address", NOWHERE)
    };
    let sender = "{accounts/accounts/0/addresses/0}";
    let message = json!({"subject": "{scratch}", "sender": sender, "visible": false});
    let close = json!({
        "app": "{app}", "command": "close", "target": "{message/ref}",
        "parameters": {"saving": "no"},
    });
    vec![
        accounts(),
        create("making an unsaved message", "outgoing message", message)
            .keep("message")
            .expect("/subject", "{scratch}")
            // A reference by position could come to mean a message that the user is writing.
            .expect_that(|kept| has_text(&kept["message"]["ref"], "[id="))
            .clean_up([Step::new("discarding the message", "apps.command", close)]),
        Step::get("setting the sender", "{message/ref}.sender").expect_that(|kept| {
            let own = kept["accounts"]["accounts"][0]["addresses"][0].as_str();
            own.is_some_and(|own| has_text(&kept["result"]["value"], own))
        }),
        address("to recipient"),
        address("cc recipient"),
        address("bcc recipient"),
        Step::new(
            "removing a recipient",
            "apps.delete",
            json!({"app": "{app}", "path": "{message/ref}.to recipients[1]"}),
        )
        .mode(Mode::RemoveScratchItem),
    ]
}
