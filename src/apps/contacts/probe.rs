//! What the self-test tries in Contacts. It changes only a scratch card and a scratch group.

use serde_json::{Value, json};

use super::APP;
use crate::apps::kit::probe::{Need, Probe, Step, has_text, items};

/// A number that is set aside for fiction.
const PHONE: &str = "+12025550100";
const SAMPLE: usize = 5;

pub fn probes() -> Vec<Probe> {
    vec![files(), cards_and_groups()]
}

/// In a large address book, a search reads only the cards that Contacts' files point to.
fn files() -> Probe {
    let search = |name, query: &str| {
        let arguments = json!({"query": query, "limit": 10_000});
        Step::new(name, "contacts.search", arguments)
            .for_each("sample/contacts")
            .expect_that(|kept| {
                let found = items(&kept["result"]["contacts"]);
                found.iter().any(|card| card["id"] == kept["item"]["id"])
            })
    };
    let steps = [
        Step::new("listing cards", "contacts.search", json!({"limit": SAMPLE}))
            .by_apple_events()
            .keep("sample"),
        search("finding a card by its name", "{item/name}")
            .only_if(|kept| kept["item"]["name"].is_string()),
        search("finding a card by its number", "{item/phones/0/value}")
            .only_if(|kept| kept["item"]["phones"][0]["value"].is_string()),
        search("finding a card by its address", "{item/emails/0/value}")
            .only_if(|kept| kept["item"]["emails"][0]["value"].is_string()),
    ];
    let needs = [Need::Open(APP.app()), Need::FullDiskAccess];
    Probe::new("Contacts: searches find a sample of cards", needs, steps)
}

fn cards_and_groups() -> Probe {
    let update = |name| Step::new(name, "contacts.update", json!({"id": "{card/id}"}));
    let regroup = |name| Step::new(name, "contacts.update_group", json!({"id": "{group/id}"}));
    let steps = [
        // Saving a scratch card would also save what the user is in the middle of.
        Step::get("looking for unsaved edits", "unsaved").skip_unless(
            |kept| kept["result"]["value"] == false,
            "Contacts must have no unsaved edits",
        ),
        Step::new(
            "creating a card",
            "contacts.create",
            json!({"last_name": "{scratch}"}),
        )
        .keep("card")
        .expect("/last_name", "{scratch}")
        .clean_up([Step::new(
            "removing the card",
            "contacts.delete",
            json!({"ids": ["{card/id}"]}),
        )]),
        update("a labelled phone, and a birthday with no year")
            .with("birthday", "--05-15")
            .with("phones", json!([{"label": "mobile", "value": PHONE}]))
            .expect("/birthday", "--05-15")
            .expect("/phones/0/label", "mobile"),
        Step::new(
            "leaving the year out of the vCard",
            "contacts.get",
            json!({"id": "{card/id}", "vcard": true}),
        )
        .expect_that(|kept| has_text(&kept["result"]["vcard"], "X-APPLE-OMIT-YEAR")),
        update("removing a phone and clearing a birthday")
            .with("remove", [PHONE])
            .with("clear", ["birthday"])
            .expect("/phones/0", Value::Null)
            .expect("/birthday", Value::Null),
        Step::new(
            "creating a group",
            "contacts.create_group",
            json!({"name": "{scratch}"}),
        )
        .keep("group")
        .expect("/name", "{scratch}")
        .expect("/existed", Value::Null)
        .clean_up([Step::new(
            "removing the group",
            "contacts.delete_group",
            json!({"id": "{group/id}"}),
        )]),
        regroup("joining a group")
            .with("add", ["{card/id}"])
            .expect("/results/0/member", true),
        regroup("leaving a group")
            .with("remove", ["{card/id}"])
            .expect("/results/0/member", false),
    ];
    Probe::new("Contacts: cards and groups", [Need::Open(APP.app())], steps)
}
