//! The readers and writers of references.

use proptest::prelude::*;
use serde_json::json;
use shortcuts_mcp::macos::apple_events::{Path, jxa_name};

use super::trusting;

const TRICKY: &str = "[a1 .\\[\\]()'\"\\\\=é🎵\n]{1,10}";

#[test]
fn terms_become_jxa_names() {
    let cases = [
        ("URL", "url"),
        ("POSIX path", "posixPath"),
        ("persistent ID", "persistentID"),
        ("do JavaScript", "doJavaScript"),
        ("UI elements", "uiElements"),
    ];
    cases
        .iter()
        .for_each(|(term, name)| assert_eq!(jxa_name(term), *name));
}

#[test]
fn a_reference_that_cannot_be_sent_back_is_not_guessed_at() {
    for shown in [
        r#"Application("C").calendars.whose({_match: [ObjectSpecifier().name, "P"]}).calendars.at(0)"#,
        "Application.currentApplication()",
        r#"Application("C").a.at(-1)"#,
    ] {
        assert_eq!(Path::from_display(shown), None);
    }
}

proptest! {
    #![proptest_config(crate::support::seeded())]

    #[test]
    fn a_display_string_is_read_whatever_its_names_hold(name in TRICKY, id in TRICKY, index in 0usize..1000) {
        let shown = format!("Application({}).folders.byName({}).files.byId({}).tags.at({index})", json!(name), json!(name), json!(id));
        prop_assert_eq!(Path::from_display(&shown), Some(Path::app().to("folders").named(&name).to("files").id(id).to("tags").at(index)));
    }
}

#[test]
fn a_returned_reference_leads_back_to_its_object_whatever_its_name() {
    let mac = trusting();
    let client = std::cell::RefCell::new(mac.connect());
    let config = proptest::test_runner::Config {
        cases: 30,
        ..crate::support::seeded()
    };
    let checked = proptest::test_runner::TestRunner::new(config).run(&TRICKY, |name| {
        let client = &mut client.borrow_mut();
        client
            .card(
                "set",
                json!({"path": "notes[1]", "properties": {"name": name}}),
            )
            .ok();
        let listed = client.card("get", json!({"path": "notes"})).json();
        prop_assert_eq!(
            &client
                .card("get", json!({"path": listed["items"][0]["ref"]}))
                .json()["name"],
            &json!(name)
        );
        Ok(())
    });
    checked.expect("every name");
}
