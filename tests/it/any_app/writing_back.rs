//! What a read gives can be set again, or be filtered by, and means the same.

use serde_json::{Value, json};

use super::{CARD, FICTION, trusting};
use crate::support::ErrorKind::*;
use crate::support::assert_has;

#[test]
fn setting_what_was_read_changes_nothing() {
    let mac = trusting();
    mac.edit_content(CARD, |content| {
        let book = &mut content["shelves"][0]["books"][1];
        book["blurb"] = json!("A long\u{ad} story. ".repeat(40));
        book["author"] = json!("To\u{200b}mas");
        book["tags"] = json!(["so\u{ad}ft"]);
        book["due date"] = json!({"$date": "2027-03-05T12:00:00.500Z"});
    });
    let (before, mut client) = (mac.content(CARD), mac.connect());
    for path in (1..=4).map(|at| format!("{FICTION}[{at}]")) {
        let mut properties = client.card("get", json!({"path": path})).json();
        let fields = properties.as_object_mut().expect("properties");
        fields.retain(|name, _| !["ref", "id", "ISBN"].contains(&name.as_str()));
        let set = client.card("set", json!({"path": path, "properties": properties}));
        assert_eq!(set.json()["unchanged"], true, "{path}");
    }
    let path = format!("{FICTION}[2]");
    let cut = client.card("get", json!({"path": path})).json()["blurb"].take();
    let longer = json!({"blurb": format!("{} More.", cut.as_str().expect("blurb"))});
    assert_has(
        &client
            .card("set", json!({"path": path, "properties": longer}))
            .fails(BadInput),
        "cut short",
    );
    assert_eq!(mac.content(CARD), before);

    let formula = "documents[1].sheets[1].tables[1].rows[6].cells[4]";
    let numbers =
        |properties: Value| json!({"app": "Numbers", "path": formula, "properties": properties});
    let value = client.action("apps.get", numbers(json!(["value"]))).json()["value"].take();
    let before = mac.content("com.apple.iWork.Numbers");
    client
        .action("apps.set", numbers(json!({"value": value})))
        .ok();
    assert_eq!(mac.content("com.apple.iWork.Numbers"), before);
}

#[test]
fn a_filter_neither_widens_nor_finds_nothing_by_accident() {
    let mac = trusting();
    let mut client = mac.connect();
    for operator in ["contains", "starts_with", "ends_with", ">", "<="] {
        for operand in [
            json!(""),
            json!(" \u{200b}"),
            json!(null),
            json!([]),
            json!(["a", ""]),
            json!({}),
        ] {
            let filter = json!({"name": {operator: operand}});
            client
                .card("get", json!({"path": FICTION, "filter": filter}))
                .fails(BadInput);
        }
    }
    let empty = json!({"path": FICTION, "filter": {"name": {}}});
    client.card("get", empty).fails(BadInput);
    let cover = mac.home("Desktop/photo.png");
    for (filter, total) in [
        (json!({"tags": ["travel", "classic"]}), 1),
        (json!({"tags": {"not": ["travel", "classic"]}}), 3),
        (json!({"tags": []}), 2),
        (json!({"tags": {"not": []}}), 2),
        (json!({"cover file": {"is": {"file": cover}}}), 1),
        (json!({"cover file": {"not": "~/Desktop/photo.png"}}), 3),
        (json!({"name": {"starts_with": "Win "}}), 0),
        (json!({"name": {"contains": "*"}}), 0),
    ] {
        let found = client
            .card("get", json!({"path": FICTION, "filter": filter}))
            .json();
        assert_eq!(found["total"], total, "{filter}");
    }
}

#[test]
fn names_are_sorted_with_their_numbers_by_value() {
    let mac = trusting();
    let notes = ["Week 10", "week 2", "Week 1"].map(|name| json!({"name": name, "text": ""}));
    mac.edit_content(CARD, |content| content["notes"] = json!(notes));
    let names = mac
        .connect()
        .names(json!({"path": "notes", "sort": "name"}));
    assert_eq!(names, ["Week 1", "week 2", "Week 10"]);
}
