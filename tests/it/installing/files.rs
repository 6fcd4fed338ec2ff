//! Backups, modes, links, and files that must be refused.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use super::{CODEX, CURSOR, PROGRAM, neighbours, text};
use crate::support::{Mac, assert_has, assert_lacks};

fn mode(mac: &Mac, path: &str) -> u32 {
    fs::metadata(mac.home(path)).expect(path).mode() & 0o777
}

#[test]
fn each_change_has_its_own_private_backup_and_a_repeat_has_none() {
    let mac = Mac::sample();
    let path = mac.write(CURSOR, "{\"token\": 1}");
    fs::set_permissions(&path, Permissions::from_mode(0o640)).expect("mode");
    assert_has(&mac.cli(&["install", "cursor"]).ok(), "mcp.json.backup-1");
    let installed = text(&mac, CURSOR);
    let inode = || fs::metadata(&path).expect("file").ino();
    let first_inode = inode();

    assert_has(&mac.cli(&["install", "cursor"]).ok(), "Nothing to change");
    assert_eq!(inode(), first_inode);
    mac.cli(&["uninstall", "cursor"]).ok();
    assert_has(&mac.cli(&["uninstall", "cursor"]).ok(), "Nothing to change");

    assert_eq!(
        neighbours(&mac, CURSOR),
        ["mcp.json", "mcp.json.backup-1", "mcp.json.backup-2"]
    );
    assert_eq!(text(&mac, ".cursor/mcp.json.backup-1"), "{\"token\": 1}");
    assert_eq!(text(&mac, ".cursor/mcp.json.backup-2"), installed);
    assert_eq!(mode(&mac, CURSOR), 0o640);
    assert_eq!(mode(&mac, ".cursor/mcp.json.backup-1"), 0o600);
}

#[test]
fn only_install_makes_a_file_and_it_is_private() {
    let mac = Mac::sample();
    assert_has(&mac.cli(&["uninstall", "cursor"]).ok(), "Nothing to change");
    assert!(!mac.home(".cursor").exists());
    mac.cli(&["install", "cursor"]).ok();
    assert_eq!(neighbours(&mac, CURSOR), ["mcp.json"]);
    assert_eq!(mode(&mac, CURSOR), 0o600);
}

#[test]
fn a_link_is_followed_even_to_a_file_that_is_not_there_yet() {
    let mac = Mac::sample();
    fs::create_dir(mac.home(".cursor")).expect("folder");
    symlink("../dotfiles/cursor.json", mac.home(CURSOR)).expect("link");
    mac.cli(&["install", "cursor"]).ok();
    assert_has(&text(&mac, "dotfiles/cursor.json"), PROGRAM);
    mac.cli(&["uninstall", "cursor"]).ok();
    assert_lacks(&text(&mac, "dotfiles/cursor.json"), PROGRAM);

    assert!(mac.home(CURSOR).is_symlink());
    assert_eq!(neighbours(&mac, "dotfiles/cursor.json"), ["cursor.json"]);
    assert_eq!(neighbours(&mac, CURSOR), ["mcp.json", "mcp.json.backup-1"]);
}

#[test]
fn a_read_only_file_a_folder_and_a_loop_of_links_are_refused() {
    let mac = Mac::sample();
    let path = mac.write(CURSOR, "{}");
    let refusal = || mac.cli(&["install", "cursor"]).failed_with(1);
    fs::set_permissions(&path, Permissions::from_mode(0o444)).expect("mode");
    assert_has(&refusal(), "read-only");
    assert_eq!(text(&mac, CURSOR), "{}");

    fs::remove_file(&path)
        .and_then(|()| symlink(&path, &path))
        .expect("link");
    assert_has(&refusal(), "was not changed");
    fs::remove_file(&path)
        .and_then(|()| fs::create_dir(&path))
        .expect("folder");
    assert_has(&refusal(), "not a file");
    assert_eq!(neighbours(&mac, CURSOR), ["mcp.json"]);
}

#[test]
fn a_broken_or_misshapen_file_is_refused_by_name_and_line() {
    let json: [(&[u8], &str); 7] = [
        (b"{\n\"a\": \"SECRET\"\n\"b\": 2}", "line 2"),
        (b"{\n\"mcpServers\": {\n'a': {}}}", "line 3"),
        (b"{\n\"mcpServers\": {", "not valid JSON"),
        (b"{\n\"a\": \"caf\xe9\"}", "line 2: this is not UTF-8"),
        (b"\n[]", "line 2: the whole file should be an object"),
        (
            b"{\n/* a\nb */\n\"mcpServers\": []}",
            "line 4: mcpServers should be an object",
        ),
        (
            b"{\"mcpServers\": null}",
            "line 1: mcpServers should be an object",
        ),
    ];
    let toml: [(&[u8], &str); 4] = [
        (
            b"a = 1\ntoken = \"SECRET\n",
            "line 2: this is not valid TOML",
        ),
        (b"[a]\n[b]\n[a]\n", "line 3: this is not valid TOML"),
        (
            b"a = 1\nmcp_servers = 3\n",
            "line 2: mcp_servers should be a table",
        ),
        (
            b"\n\n[[mcp_servers]]\n",
            "line 3: mcp_servers should be a table",
        ),
    ];
    let mac = Mac::sample();
    for (client, path, cases) in [("cursor", CURSOR, &json[..]), ("codex", CODEX, &toml[..])] {
        for (bytes, problem) in cases {
            let file = mac.write(path, bytes);
            for command in ["install", "uninstall"] {
                let error = mac.cli(&[command, client]).failed_with(1);
                assert_has(&error, &file.display().to_string());
                assert_has(&error, problem);
                assert_lacks(&error, "SECRET");
            }
            assert_has(&mac.cli(&["install", client, "--print"]).ok(), PROGRAM);
            assert_eq!(fs::read(file).expect("file"), *bytes);
            assert_eq!(neighbours(&mac, path).len(), 1);
        }
    }
}

#[test]
fn a_misshapen_env_on_our_entry_is_refused() {
    let mac = Mac::sample();
    mac.write(
        CURSOR,
        "{\"mcpServers\": {\"x\": {\"command\": \"shortcuts-mcp\",\n\"env\": [\"A=b\"]}}}",
    );
    assert_has(
        &mac.cli(&["install", "cursor"]).failed_with(1),
        "line 2: mcpServers.x.env should be an object",
    );
}
