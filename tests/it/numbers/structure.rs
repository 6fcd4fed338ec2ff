use serde_json::json;

use super::{APP, edit_guests, guests, on_guests};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn only_what_holds_data_asks_before_it_goes() {
    let mac = Mac::sample();
    let (before, mut client) = (mac.content(APP), mac.connect());
    for (action, arguments) in [
        (
            "numbers.delete",
            json!({"what": "rows", "table": "Guests", "range": "2"}),
        ),
        (
            "numbers.delete",
            json!({"what": "columns", "table": "Guests", "range": "B"}),
        ),
        (
            "numbers.delete",
            json!({"what": "table", "table": "Guests"}),
        ),
        ("numbers.delete", json!({"what": "sheet", "sheet": "Party"})),
        (
            "numbers.format",
            json!({"table": "Guests", "range": "A2:B2", "merge": true}),
        ),
    ] {
        assert_has(&client.action(action, arguments).fails(Refused), "Cancel");
    }
    assert_has(
        &json!(mac.log("dialogs")).to_string(),
        "Budget.numbers › Party › Guests",
    );
    assert_eq!(mac.content(APP), before);

    let cleared = on_guests(
        &mut client,
        "delete",
        json!({"what": "contents", "range": "A:B"}),
    )
    .json();
    assert_eq!(cleared["previous"]["values"][1], json!(["Ana", 2]));
    on_guests(&mut client, "write", cleared["previous"].clone()).ok();
    let back = on_guests(&mut client, "read", json!({"range": "A2:B2"})).json();
    assert_eq!(back["rows"], json!([["Ana", 2]]));
    on_guests(
        &mut client,
        "delete",
        json!({"what": "contents", "range": "A:B"}),
    )
    .ok();
    on_guests(
        &mut client,
        "delete",
        json!({"what": "rows", "range": "3:4"}),
    )
    .ok();
    assert_eq!(mac.log("dialogs").len(), 5);
    // Its chart is still there.
    assert_has(
        &client
            .action("numbers.delete", json!({"what": "sheet", "sheet": "Party"}))
            .fails(Refused),
        "Cancel",
    );
}

#[test]
fn a_request_that_could_mean_more_than_it_says_is_refused() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let (before, mut client) = (mac.content(APP), mac.connect());
    for (verb, arguments, complaint, kind) in [
        (
            "delete",
            json!({"what": "rows", "range": "B"}),
            "does not name rows",
            BadInput,
        ),
        (
            "delete",
            json!({"what": "rows", "range": "1:4"}),
            "whole table",
            BadInput,
        ),
        (
            "delete",
            json!({"what": "rows", "range": "4:5"}),
            "beyond",
            BadInput,
        ),
        (
            "delete",
            json!({"what": "rows"}),
            "need a `range`",
            BadInput,
        ),
        (
            "delete",
            json!({"what": "table", "range": "2"}),
            "takes none",
            BadInput,
        ),
        (
            "delete",
            json!({"what": "sheet"}),
            "leave `table` out",
            BadInput,
        ),
        (
            "add",
            json!({"what": "rows", "columns": 2}),
            "`columns` does not go",
            BadInput,
        ),
        (
            "rename",
            json!({"what": "sheet", "sheet": "Party", "name": "spending"}),
            "taken",
            BadInput,
        ),
        ("sort", json!({"by": "Age"}), "Name, Seats", BadInput),
        (
            "format",
            json!({"range": "A1", "text_color": "reddish"}),
            "#RRGGBB",
            BadInput,
        ),
        (
            "format",
            json!({"range": "A1", "font": "No Such Font"}),
            "Setting `font` failed",
            Failed,
        ),
    ] {
        assert_has(
            &on_guests(&mut client, verb, arguments).fails(kind),
            complaint,
        );
    }
    assert_eq!(mac.content(APP), before);
}

#[test]
fn no_ignored_change_is_called_done() {
    let mac = Mac::sample().set("ALLOW", "delete");
    edit_guests(
        &mac,
        json!({"locked": true, "$rows": [["Name", "Seats"], ["Ana", 2], ["Bo", 1]]}),
    );
    let mut client = mac.connect();
    for (verb, arguments) in [
        ("append", json!({"records": {"Name": "Di"}})),
        ("add", json!({"what": "columns"})),
        ("delete", json!({"what": "contents", "range": "A2"})),
        ("delete", json!({"what": "rows", "range": "2"})),
        ("delete", json!({"what": "table"})),
        ("rename", json!({"what": "table", "name": "Friends"})),
        ("sort", json!({"by": "B"})),
        ("sort", json!({"transpose": true})),
        ("format", json!({"range": "A1:B1", "bold": true})),
        ("format", json!({"range": "A", "column_width": 40})),
    ] {
        assert_has(
            &on_guests(&mut client, verb, arguments).fails(Failed),
            "locked",
        );
    }
}

#[test]
fn a_style_returns_what_it_replaced() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut format =
        |arguments| on_guests(&mut client, "format", arguments).json()["previous"].take();
    assert_eq!(
        format(json!({"range": "A1", "bold": true, "text_color": "ff8000"})),
        json!({"text_color": "#000000", "font": "HelveticaNeue"})
    );
    let previous = format(
        json!({"range": "A1:B1", "italic": true, "text_color": "#000000", "format": "text", "alignment": "center", "vertical_alignment": "bottom", "wrap": false, "font_size": 12}),
    );
    assert_eq!(previous["text_color"], json!(["#FF8000", "#000000"]));
    assert_eq!(
        guests(&mac)["$looks"][0][0]["font name"],
        "HelveticaNeue-BoldItalic"
    );
    assert_eq!(
        guests(&mac)["$looks"][0][1]["font name"],
        "HelveticaNeue-Italic"
    );
    format(json!({"range": "A2", "font": "ArialMT"}));
    assert_eq!(
        format(json!({"range": "2", "bold": true}))["font"],
        json!(["ArialMT", "HelveticaNeue"])
    );
    assert_eq!(guests(&mac)["$looks"][1][0]["font name"], "Arial-BoldMT");
}

#[test]
fn emptying_keeps_formats_and_a_format_returns_the_values_that_it_replaced() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    on_guests(
        &mut client,
        "format",
        json!({"range": "B2", "format": "percent"}),
    )
    .ok();
    on_guests(
        &mut client,
        "delete",
        json!({"what": "contents", "range": "B2"}),
    )
    .ok();
    assert_eq!(guests(&mac)["$rows"][1], json!(["Ana", null]));
    assert_eq!(guests(&mac)["$looks"][1][1]["format"], "percent");
    let boxes = on_guests(
        &mut client,
        "format",
        json!({"range": "A3:B3", "format": "checkbox"}),
    );
    assert_eq!(boxes.json()["previous"]["values"], json!([["Bo", 1]]));
    let halfway = json!({"range": "A4", "format": "checkbox", "font": "No Such Font"});
    assert_has(
        &on_guests(&mut client, "format", halfway).fails(Failed),
        r#"[["Cy"]]"#,
    );
}

#[test]
fn a_sort_can_be_undone_or_else_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut call = |verb, arguments| on_guests(&mut client, verb, arguments);
    let order =
        call("sort", json!({"by": "Seats", "descending": true})).json()["previous"]["rows"].take();
    assert_eq!(order, json!([4, 2, 3]));
    call("write", json!({"range": "C2:C4", "values": order})).ok();
    call("sort", json!({"by": "C"})).ok();
    assert_eq!(call("sort", json!({"by": "C"})).json()["unchanged"], true);
    let names = call("read", json!({"range": "A"})).json()["rows"].take();
    assert_eq!(names, json!([["Name"], ["Ana"], ["Bo"], ["Cy"]]));

    edit_guests(&mac, json!({"header row count": 0}));
    assert_has(
        &call("sort", json!({"by": "Name"})).fails(BadInput),
        "not a header row",
    );
    edit_guests(&mac, json!({"$rows": vec![[1, 2]; 5001], "$looks": null}));
    assert_has(&call("sort", json!({"by": "A"})).fails(Refused), "Cancel");
}

#[test]
fn what_is_added_or_renamed_is_named_as_later_calls_take_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut added = client
        .action("numbers.add", json!({"what": "sheet", "name": "Trip"}))
        .json();
    added["id"].take();
    assert_eq!(
        added,
        json!({"id": null, "document": "Budget.numbers", "sheet": "Trip", "table": "Table 1", "range": "A1:G22"})
    );
    let mut rename = |sheet| {
        client
            .action(
                "numbers.rename",
                json!({"what": "sheet", "sheet": sheet, "name": "Rome"}),
            )
            .json()
    };
    assert_eq!(
        rename("Trip"),
        json!({"name": "Rome", "previous": {"name": "Trip"}})
    );
    assert_eq!(rename("Rome"), json!({"name": "Rome", "unchanged": true}));
    for (query, total) in [("rome", 1), ("budget guests", 1), ("trip", 0)] {
        let listed = client.action("numbers.list", json!({"query": query}));
        assert_eq!(listed.json()["total"], total, "{query}");
    }
}

#[test]
fn what_a_deleted_row_held_cannot_be_written_over_the_next_one() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let mut client = mac.connect();
    let deleted = on_guests(&mut client, "delete", json!({"what": "rows", "range": "2"}));
    assert_has(&deleted.ok(), "numbers.add");
    let undo = on_guests(&mut client, "write", deleted.json()["previous"].clone());
    assert_has(&undo.fails(BadInput), "`range`");
}
