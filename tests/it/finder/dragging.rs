//! A path as Terminal gives it for a dragged file.

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, seeded};

#[test]
fn any_name_is_found_escaped_quoted_or_with_a_space_after_it() {
    let mac = Mac::sample();
    let client = std::cell::RefCell::new(mac.connect());
    let mut runner = TestRunner::new(Config {
        cases: 40,
        ..seeded()
    });
    let tried = runner.run(&r#"a[ a\[\]()'"&$!é\\]{1,8}"#, |name| {
        let file = mac.write(&format!("My Work/{name}"), &name);
        let path = file.to_string_lossy();
        let escape = |c: char| match c.is_alphanumeric() || "/.".contains(c) {
            true => c.to_string(),
            false => format!("\\{c}"),
        };
        let escaped = String::from_iter(path.chars().map(escape));
        let single = format!("'{}'", path.replace('\'', r"'\''"));
        for given in [
            format!("{escaped} "),
            escaped,
            single,
            format!("\"{path}\""),
        ] {
            let read = client
                .borrow_mut()
                .action("finder.read", json!({"path": given}));
            prop_assert_eq!(&read.json()["text"], &json!(name), "{}", given);
        }
        Ok(std::fs::remove_file(&file)?)
    });
    tried.expect("each form is found");
}

#[test]
fn a_file_of_just_that_name_wins_and_the_rules_still_hold() {
    let mac = Mac::sample();
    mac.write(r"Work/a\ b", "backslash");
    mac.write("Work/a b", "plain");
    mac.write("Work/Ana’s plan", "curly");
    mac.write(".my keys/key", "secret");
    let mut client = mac.connect();
    let mut read = |path: &str| client.action("finder.read", json!({"path": path}));
    assert_eq!(read(r"~/Work/a\ b").json()["text"], "backslash");
    assert_eq!(read(r"~/Work/Ana\'s\ plan ").json()["text"], "curly");
    read(r"'~/.my\ keys/key'").fails(Refused);
}

#[test]
fn every_action_that_takes_a_path_takes_a_dragged_one() {
    let mac = Mac::sample().set("ALLOW", "unknown");
    mac.write("My Work/My File.txt", "");
    mac.write("My Work/a (1).csv", "Item,Cost\nTea,3\n");
    let (file, folder) = (r"~/My\ Work/My\ File.txt ", r"'~/My Work'");
    let export = json!({"app": "Library Card", "command": "export", "target": "current shelf",
        "parameters": {"to": r"~/My\ Work/My\ Books.csv"}});
    let mut client = mac.connect();
    for (action, arguments) in [
        ("finder.details", json!({"path": file})),
        ("finder.list", json!({"folder": folder})),
        ("finder.search", json!({"folder": folder, "name": "file"})),
        (
            "finder.copy",
            json!({"paths": [file], "folder": folder, "name": "b.txt"}),
        ),
        (
            "finder.create_folder",
            json!({"path": r"~/My\ Work/New\ Folder"}),
        ),
        ("finder.trash", json!({"paths": [file]})),
        (
            "numbers.save",
            json!({"path": "\"~/My Work/My Budget.pdf\""}),
        ),
        ("numbers.open", json!({"path": r"~/My\ Work/a\ \(1\).csv"})),
        ("apps.command", export),
    ] {
        client.action(action, arguments).ok();
    }
    for name in ["b.txt", "New Folder", "My Budget.pdf", "My Books.csv"] {
        assert!(mac.home("My Work").join(name).exists(), "{name}");
    }
}
