//! What the self-test tries in Notes, on scratch notes.

use serde_json::json;

use super::APP;
use crate::apps::kit::probe::{Mode, Need, OnError, Probe, Step, has_text, items};
use crate::error::ErrorKind;

const NOTE: &str = "notes[id='{note/id}']";

pub fn probes() -> Vec<Probe> {
    let open = || Need::Open(APP.app());
    let listing = [
        Step::get("counting the notes", "notes")
            .with("limit", 0)
            .keep("all"),
        Step::new(
            "listing the folders",
            "notes.folders",
            json!({"limit": 10_000}),
        )
        .keep("listed"),
        Step::new(
            "reaching every note through its account and folder",
            "notes.search",
            json!({"limit": 1}),
        )
        .expect_that(|kept| {
            // A search leaves out Recently Deleted.
            let folders = items(&kept["listed"]["folders"]).iter();
            let trash = folders.filter(|folder| folder["recently_deleted"] == true);
            let counts = trash
                .map(|it| &it["notes"])
                .chain([&kept["result"]["total"]]);
            kept["all"]["total"] == counts.filter_map(|it| it.as_u64()).sum::<u64>()
        }),
    ];
    let editing = [
        read("reading a list and awkward characters")
            .expect_that(|kept| has_text(&kept["result"]["text"], "- é "))
            .expect_that(|kept| has_text(&kept["result"]["text"], "\"1\";")),
        Step::new(
            "appending to a note",
            "notes.append",
            json!({"id": "{note/id}", "text": "The end"}),
        )
        .expect("/title", "{scratch}"),
        read("reading what was appended")
            .expect_that(|kept| has_text(&kept["result"]["text"], "\"1\";"))
            .expect_that(|kept| has_text(&kept["result"]["text"], "The end")),
    ];
    let trashing = [
        // notes.trash would remember where the note went, and so not depend on the folder's name.
        delete().mode(Mode::RemoveScratchItem),
        read("knowing Recently Deleted in this language")
            .by_apple_events()
            .on_error(OnError::Skip(
                &[ErrorKind::NotFound],
                "the default account must have a Recently Deleted folder",
            ))
            .expect("/recently_deleted", true),
        Step::new(
            "bringing a note back",
            "notes.move",
            json!({"ids": ["{note/id}"], "folder": "{default/id}"}),
        ),
        Step::new(
            "trashing a note",
            "notes.trash",
            json!({"ids": ["{note/id}"]}),
        ),
        read("finding a trashed note").expect("/recently_deleted", true),
    ];
    vec![
        Probe::new("Notes: accounts and folders", [open()], listing),
        Probe::new("Notes: reading and editing", [open()], on_note(editing)),
        Probe::new("Notes: Recently Deleted", [open()], on_note(trashing)),
    ]
}

/// Makes the scratch note that `steps` work on.
fn on_note(steps: impl IntoIterator<Item = Step>) -> impl Iterator<Item = Step> {
    let folder = Step::get(
        "finding the default folder",
        "default account.default folder",
    )
    .with("properties", ["id", "shared"])
    .keep("default")
    .skip_unless(
        |kept| kept["default"]["shared"] != true,
        "the default folder must not be shared",
    );
    let note = Step::new(
        "creating a note",
        "notes.create",
        json!({"title": "{scratch}", "text": "- é < & \"1\";"}),
    )
    .keep("note")
    .expect("/title", "{scratch}")
    // It takes one deletion to reach Recently Deleted, and one to leave it.
    .clean_up([
        delete(),
        delete(),
        Step::get("removing the note", &format!("{NOTE}.name"))
            .on_error(OnError::Expect(ErrorKind::NotFound)),
    ]);
    [folder, note].into_iter().chain(steps)
}

fn read(name: &'static str) -> Step {
    Step::new(name, "notes.get", json!({"id": "{note/id}"}))
}

/// apps.delete reports an error when the note has only moved to Recently Deleted.
fn delete() -> Step {
    let arguments = json!({"app": "{app}", "path": NOTE});
    Step::new("deleting a note", "apps.delete", arguments).on_error(OnError::Ignore)
}
