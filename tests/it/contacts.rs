//! Contacts and calls.

mod calls;
mod changing;
mod reading;
mod shortlist;

use serde_json::{Value, json};

use crate::support::{Mac, PeerTable, assert_has, assert_lacks};

const APP: &str = "com.apple.AddressBook";

fn edit_content(mac: &Mac, change: impl FnOnce(&mut Value)) {
    mac.edit_content(APP, change);
}

fn names(result: &Value) -> Vec<&str> {
    let contacts = result["contacts"].as_array().expect("contacts");
    contacts
        .iter()
        .filter_map(|contact| contact["name"].as_str())
        .collect()
}

fn links(mac: &Mac) -> Vec<Value> {
    mac.log("opened")
        .iter()
        .map(|opened| opened["url"].clone())
        .collect()
}

#[test]
fn every_tool_of_the_peer_has_a_call_that_does_its_job() {
    let mac = Mac::sample().set("ALLOW", "send,delete");
    let (mut client, mut table) = (mac.connect(), PeerTable::in_doc("contacts.md"));
    assert_eq!(table.remaining().len(), 18);
    let mut call = |tool, id: &Value| table.call(&mut client, tool, &[("CONTACT_ID", id)]);
    let none = &Value::Null;
    assert_eq!(names(&call("search-contacts", none).json()), ["Inés Gómez"]);
    assert_eq!(
        names(&call("search-by-modification-date", none).json()),
        ["Inés Gómez"]
    );
    assert_eq!(
        call("read-contact", none).json()["addresses"][0]["city"],
        "Oakland"
    );
    assert_eq!(call("get-my-card", none).json()["name"], "Alex Morgan");
    let vcard = call("get-vcard", none).json()["vcard"].take();
    let vcard = vcard.as_str().expect("a vCard");
    assert_has(vcard, "FN:Inés Gómez\r\nTEL:");
    assert_lacks(vcard, "SkZJ");
    let made = call("create-contact", none).json();
    assert_eq!(
        made["phones"],
        json!([{"label": "mobile", "value": "202 555 0166"}])
    );
    let id = &made["id"];
    let mut edited = call("update-contact", id).json();
    let previous = edited
        .as_object_mut()
        .and_then(|card| card.shift_remove("previous"));
    assert_eq!(
        previous,
        Some(json!({"clear": ["job_title"], "remove": ["work noor@example.com"]}))
    );
    assert_eq!(
        (&edited["job_title"], &edited["phones"]),
        (&json!("Pilot"), &made["phones"])
    );
    assert_eq!(call("create-group", id).json()["name"], "Choir");
    assert_eq!(call("rename-group", id).json()["previous"]["name"], "Choir");
    assert_eq!(
        call("add-to-group", id).json()["previous"],
        json!({"remove": [id]})
    );
    assert_eq!(call("list-groups", id).json()["groups"][0]["members"], 1);
    assert_eq!(
        names(&call("list-group-members", id).json()),
        ["Noor Haddad"]
    );
    assert_eq!(
        call("remove-from-group", id).json()["results"][0]["member"],
        false
    );
    assert_eq!(call("delete-group", id).json()["deleted"]["name"], "Band");
    assert_eq!(
        call("delete-contact", id).json()["results"][0]["deleted"],
        edited
    );
    for tool in ["call-phone", "call-facetime-audio", "call-facetime-video"] {
        assert_has(&call(tool, none).ok(), "macOS was asked");
    }
    assert_eq!(
        links(&mac),
        [
            "tel://+12025550143",
            "facetime-audio://sam@acme.example",
            "facetime://+13125550177"
        ]
    );
    assert!(table.remaining().is_empty());
}
