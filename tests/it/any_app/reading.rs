use serde_json::json;

use super::{CARD, FICTION};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn an_object_comes_with_every_type_of_value_and_a_reference_that_works() {
    let mac = Mac::sample().variable("TZ", "Asia/Tokyo");
    let mut client = mac.connect();
    let reply = client.card("get", json!({"path": "shelves['Fiction'].books[1]"}));
    let book = reply.json();
    assert_eq!(
        (&book["name"], &book["page count"], &book["rating"]),
        (&json!("The Salt Road"), &json!(320), &json!(4.5))
    );
    assert_eq!(
        (&book["tags"], &book["due date"]),
        (&json!(["travel", "classic"]), &json!(null))
    );
    assert_eq!(
        book["cover file"],
        json!({"file": mac.home("Desktop/photo.png")})
    );
    assert_has(&reply.ok(), "`barcode` could not be read");
    assert_eq!(
        client
            .card("get", json!({"path": "shelf[1].Books[2].dueDate"}))
            .json(),
        json!({"value": "2027-03-05T21:00:00+09:00"})
    );
    assert_eq!(
        client
            .card("get", json!({"path": "current_shelf.books[-1].writer"}))
            .json()["value"],
        "Mara Quill"
    );

    let selected = client.card("get", json!({"path": "selection"})).json();
    assert_eq!(
        client
            .card(
                "get",
                json!({"path": selected["value"][1]["ref"], "properties": "name"})
            )
            .json()["name"],
        "Café Zéro"
    );
    assert_eq!(
        client.card("get", json!({"path": "current shelf"})).json()["name"],
        "Fiction"
    );
    assert_has(
        &client
            .card("get", json!({"path": format!("{FICTION}[id=999]")}))
            .fails(NotFound),
        "no such object",
    );
    assert_has(
        &client
            .card("get", json!({"path": "shelves['Nope'].books"}))
            .fails(NotFound),
        "no such object",
    );
}

#[test]
fn collections_are_filtered_and_sorted_in_any_nesting() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut names = |filter, sort| {
        client.names(json!({"path": "shelves.books", "filter": filter, "sort": sort}))
    };
    assert_eq!(
        names(json!({"name": {"contains": "CAFE"}}), ""),
        ["Café Zéro"]
    );
    assert_eq!(
        names(
            json!({"finished": true, "pageCount": {">": "320", "<=": 540}}),
            "-page count"
        ),
        ["The \"Last\" Ferry", "Small Orbits"]
    );
    assert_eq!(
        names(
            json!({"format": "Hardcover", "author": {"not": "ines varga"}}),
            ""
        ),
        ["Winter Orchard"]
    );
    assert_eq!(
        names(json!({"due date": "2027-03-05"}), ""),
        ["Winter Orchard"]
    );
    assert_eq!(names(json!({"due date": {">": "2027-03-05"}}), ""), [""; 0]);
    assert_eq!(
        names(json!({"tags": "space", "due date": null}), ""),
        ["Small Orbits"]
    );
    assert_eq!(names(json!({}), "-due date")[0], "Winter Orchard");

    let last = &client
        .card("get", json!({"path": "shelves.books.author"}))
        .json()["items"][6];
    assert_eq!(
        *last,
        json!({"ref": "shelves[id='S2'].books[id=203]", "author": "Ines Varga"})
    );
    assert_eq!(
        client
            .card("get", json!({"path": "shelves['Empty'].books"}))
            .json(),
        json!({"total": 0, "items": []})
    );
    assert_eq!(
        client
            .card("get", json!({"path": FICTION, "limit": 0}))
            .json(),
        json!({"total": 4})
    );
}

#[test]
fn objects_without_ids_are_named_only_where_the_name_is_their_own() {
    let notes = Mac::sample()
        .connect()
        .card("get", json!({"path": "notes"}))
        .json();
    assert_eq!(
        notes["items"]
            .as_array()
            .expect("items")
            .iter()
            .map(|note| &note["ref"])
            .collect::<Vec<_>>(),
        ["notes['To read']", "notes[2]", "notes[3]"]
    );
}

#[test]
fn a_column_that_fails_does_not_sink_the_others_or_pass_for_a_filter() {
    let mac = Mac::sample();
    mac.edit_app(CARD, json!({"times_out": ["author"]}));
    let mut client = mac.connect();
    let reply = client.card(
        "get",
        json!({"path": FICTION, "properties": ["barcode", "blurb", "author", "rating"]}),
    );
    let first = json!({"ref": format!("{FICTION}[id=101]"), "blurb": "All about The Salt Road.", "author": "Mara Quill", "rating": 4.5});
    assert_eq!(reply.json()["items"][0], first);
    assert_has(&reply.ok(), "`barcode` could be read for only 0 of these 4");
    assert_has(
        &client
            .card("get", json!({"path": FICTION, "filter": {"blurb": "x"}}))
            .fails(Failed),
        "cannot give `blurb`",
    );
}

#[test]
fn columns_that_fall_out_of_step_are_read_again_or_refused() {
    let mac = Mac::sample();
    let query = json!({"path": FICTION, "properties": ["name", "page count"], "sort": "name"});
    let steady = mac.connect().card("get", query.clone()).json();
    mac.edit_app(CARD, json!({"churn": 3}));
    assert_eq!(mac.connect().card("get", query.clone()).json(), steady);
    mac.edit_app(CARD, json!({"churn": 1000}));
    assert_has(
        &mac.connect().card("get", query).fails(Failed),
        "kept changing",
    );
}

#[test]
fn ten_thousand_objects_take_seven_events_and_a_warm_call_no_process() {
    let mac = Mac::large();
    let mut client = mac.connect();
    client.card("get", json!({"path": "name"})).ok();
    let five = ["name", "author", "page count", "rating", "finished"];
    for extra in [
        json!({}),
        json!({"sort": "-page count"}),
        json!({"limit": 10_000}),
        json!({"cursor": "5000"}),
    ] {
        let mut query = extra;
        (query["path"], query["properties"]) = (json!("shelves['Archive'].books"), json!(five));
        assert_eq!(mac.cost_of(|| _ = client.card("get", query).ok()), (0, 7));
    }
    let page = client
        .card(
            "get",
            json!({"path": "shelves['Archive'].books", "cursor": "9990", "limit": 6}),
        )
        .json();
    assert_eq!(
        (&page["items"][0]["name"], &page["next_cursor"]),
        (&json!("Volume 9991"), &json!("9996"))
    );
    let end = client
        .card(
            "get",
            json!({"path": "shelves['Archive'].books", "cursor": "9996", "limit": 4}),
        )
        .json();
    assert_eq!(
        (&end["items"][3]["name"], &end["next_cursor"], &end["total"]),
        (&json!("Volume 10000"), &json!(null), &json!(10_000))
    );
}

#[test]
fn a_wrong_term_gets_the_nearest_and_nothing_is_sent() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let cases = [
        ("get", json!({"path": "shelfs"}), "shelves"),
        ("get", json!({"path": "books"}), "shelves"),
        (
            "get",
            json!({"path": FICTION, "properties": ["pages"]}),
            "page count",
        ),
        (
            "get",
            json!({"path": FICTION, "filter": {"rating": {"~": 1}}}),
            "starts_with",
        ),
        (
            "get",
            json!({"path": FICTION, "filter": {"rating": "high"}}),
            "must be real",
        ),
        (
            "get",
            json!({"path": FICTION, "filter": {"rating": {"contains": 1}}}),
            "not text",
        ),
        ("get", json!({"path": "shelves[0]"}), "count from [1]"),
        ("get", json!({"path": "shelves.books[1]"}), "Pick one first"),
        ("get", json!({"path": "shelves['x"}), "not a path"),
        (
            "set",
            json!({"path": format!("{FICTION}[1]"), "properties": {"format": "hardback"}}),
            "hardcover",
        ),
        (
            "set",
            json!({"path": format!("{FICTION}[1]"), "properties": {"ISBN": "1"}}),
            "read-only",
        ),
        (
            "set",
            json!({"path": format!("{FICTION}[1]"), "properties": {"page count": 1.5}}),
            "must be integer",
        ),
        (
            "set",
            json!({"path": FICTION, "properties": {"rating": 1}}),
            "many objects",
        ),
        ("create", json!({"class": "book"}), "one of: shelf"),
        ("command", json!({"command": "lemd"}), "lend"),
        (
            "command",
            json!({"command": "doShellScript", "target": "id"}),
            "no command",
        ),
        (
            "command",
            json!({"command": "lend", "target": format!("{FICTION}[1]")}),
            "needs the parameter `to`",
        ),
        (
            "command",
            json!({"command": "lend", "target": "shelves[1]", "parameters": {"to": "Bo"}}),
            "must be a book",
        ),
        ("describe", json!({"term": "bok"}), "book"),
    ];
    for (verb, arguments, advice) in cases {
        assert_has(&client.card(verb, arguments).fails(BadInput), advice);
    }
    assert_has(
        &client
            .action("apps.get", json!({"app": "Libary Card"}))
            .fails(NotFound),
        "Library Card",
    );
    assert_has(
        &client
            .action("apps.get", json!({"app": "Calculator"}))
            .fails(BadInput),
        "not scriptable",
    );
    assert_eq!(mac.events(), "");
}

#[test]
fn a_workflow_loops_over_a_whole_collection_and_reads_one_object_or_value() {
    let code = "const get = (path, more) => apps.get({app: 'Library Card', path, ...more});\n\
                const all = await get('shelves[1].books');\n\
                const last = all.at(-1);\n\
                const [one, name] = [await get(last.ref), await get(last.ref + '.name')];\n\
                const count = await get('shelves[1].books', {limit: 0});\n\
                return [[...all].length, count.total, last.name, one.name, name.value]";
    let found = Mac::sample().connect().workflow(code).json();
    assert!(
        found[0].as_u64() > Some(1) && found[2].is_string(),
        "{found}"
    );
    assert_eq!(
        [&found[1], &found[3], &found[4]],
        [&found[0], &found[2], &found[2]]
    );
}
