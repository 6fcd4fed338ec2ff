//! A file that cannot be written whole is not left behind.

use std::fs;

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::Mac;

fn count(mac: &Mac, folder: &str) -> usize {
    fs::read_dir(mac.home(folder)).map_or(0, Iterator::count)
}

#[test]
fn half_a_file_that_an_app_wrote_is_removed() {
    let mac = Mac::sample().set("ALLOW", "unknown");
    mac.edit(|mac| mac["disk_is_full"] = json!(true));
    let (before, mut client) = (count(&mac, "Desktop"), mac.connect());
    for extension in ["numbers", "pdf", "xlsx", "csv"] {
        let path = format!("~/Desktop/Budget.{extension}");
        client
            .action("numbers.save", json!({"path": path}))
            .fails(Failed);
    }
    let export = json!({"app": "Library Card", "command": "export", "target": "current shelf",
        "parameters": {"to": "~/Desktop/books.csv"}});
    client.action("apps.command", export).fails(Failed);
    assert_eq!(count(&mac, "Desktop"), before);
}

/// The limit on a file's size stands in for a full disk. It is set once the apps' workers run, as
/// they would inherit it and could not write the simulator's logs.
#[test]
#[cfg(target_os = "linux")]
fn half_a_file_that_the_server_wrote_is_removed() {
    use rustix::process::{Resource, Rlimit, prlimit};

    use crate::support::{Client, assert_has};

    // With the journal on that disk, each call would stop at a dialog.
    let mac = Mac::sample().set("JOURNAL_DAYS", "0");
    let server = mac.command();
    let mut shell = std::process::Command::new("/bin/sh");
    shell
        .args(["-c", "trap '' XFSZ; exec \"$0\""])
        .arg(server.get_program())
        .env_clear()
        .envs(
            server
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped());
    let mut client = Client::with_handshake(shell);
    let mail = client
        .action("mail.search", json!({"has_attachment": true}))
        .json()["messages"][0]["id"]
        .take();
    let card = client.action("contacts.search", json!({})).json()["contacts"][0]["id"].take();
    client.action("mail.read", json!({"id": mail})).ok();
    client.action("contacts.get", json!({"id": card})).ok();
    let limit = Rlimit {
        current: Some(2),
        maximum: None,
    };
    prlimit(Some(client.pid()), Resource::Fsize, limit).expect("limit");
    let before = count(&mac, "Desktop");
    for (action, arguments) in [
        (
            "mail.save_attachments",
            json!({"id": mail, "folder": "~/Desktop"}),
        ),
        ("mail.save_attachments", json!({"id": mail})),
        (
            "contacts.get",
            json!({"id": card, "path": "~/Desktop/card.vcf"}),
        ),
    ] {
        assert_has(&client.action(action, arguments).fails(Failed), "too large");
    }
    assert_eq!(count(&mac, "Desktop"), before);
    assert_eq!(count(&mac, "Library/Caches/shortcuts-mcp"), 0);
}
