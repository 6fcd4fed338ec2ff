//! Pages of a collection that changes between them.

use serde_json::{Value, json};

use super::{FICTION, trusting};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac};

fn items(page: &Value) -> &[Value] {
    page["items"].as_array().expect("items")
}

fn delete(client: &mut Client, item: &Value) {
    client.card("delete", json!({"path": item["ref"]})).ok();
}

#[test]
fn deleting_a_page_loses_nothing_from_the_next() {
    for (path, sort) in [(FICTION, ""), (FICTION, "-name"), ("shelves.books", "")] {
        let mac = trusting();
        let mut client = mac.connect();
        let mut query = json!({"path": path, "sort": sort});
        let all = client.card("get", query.clone()).json();
        query["limit"] = json!(2);
        let first = client.card("get", query.clone()).json();
        assert_eq!(items(&first), &items(&all)[..2]);
        items(&first).iter().for_each(|it| delete(&mut client, it));
        query["cursor"] = first["next_cursor"].clone();
        let second = client.card("get", query).json();
        assert_eq!(items(&second), &items(&all)[2..4], "{path} {sort}");
    }
}

#[test]
fn a_page_goes_on_from_the_object_before_it_or_says_that_it_cannot() {
    let mac = trusting();
    let mut client = mac.connect();
    let all = client.card("get", json!({"path": FICTION})).json();
    let first = client
        .card("get", json!({"path": FICTION, "limit": 1}))
        .json();
    let next = json!({"path": FICTION, "limit": 1, "cursor": first["next_cursor"]});
    delete(&mut client, &items(&all)[1]);
    assert_eq!(
        items(&client.card("get", next.clone()).json()),
        &items(&all)[2..3]
    );
    delete(&mut client, &items(&all)[0]);
    client.card("get", next).fails(NotFound);
}

#[test]
fn a_later_page_of_a_steady_collection_reads_only_its_range() {
    let mac = Mac::large();
    let mut client = mac.connect();
    let mut query = json!({"path": "shelves['Archive'].books", "limit": 3});
    query["cursor"] = client.card("get", query.clone()).json()["next_cursor"].clone();
    let mut second = Value::Null;
    assert_eq!(
        mac.cost_of(|| second = client.card("get", query).json()),
        (0, 3)
    );
    assert_eq!(items(&second)[0]["name"], "Volume 4");
    assert_eq!(second["total"], Value::Null);
}
