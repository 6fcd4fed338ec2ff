//! Where the entry's binary is, and how it is signed.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::{DESKTOP, PROGRAM, content, desktop_with};
use crate::support::{Mac, assert_has, assert_lacks};

const COPY: &str = ".shortcuts-mcp/bin/shortcuts-mcp";
const NPX: &str = ".npm/_npx/5f2a/node_modules/shortcuts-mcp-server/bin/shortcuts-mcp";

/// Another process copies it, since Linux will not run a file that one of our threads has open.
fn program_at(mac: &Mac, path: &str) -> PathBuf {
    let file = mac.home(path);
    fs::create_dir_all(file.parent().expect("folder")).expect("folder");
    let status = Command::new("cp").arg(PROGRAM).arg(&file).status();
    assert!(status.expect("cp").success());
    file
}

fn run(mac: &Mac, program: &Path, arguments: &[&str]) -> String {
    let output = Command::new(program)
        .args(arguments)
        .env_clear()
        .env("HOME", mac.home(""))
        .env("SHORTCUTS_MCP_SYSROOT", mac.root())
        .output()
        .expect("start");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).expect("UTF-8")
}

fn install(mac: &Mac, program: &Path) -> String {
    run(mac, program, &["install", "claude-desktop"])
}

fn command(mac: &Mac) -> PathBuf {
    let entry = &content(mac, DESKTOP)["mcpServers"]["shortcuts"];
    entry["command"].as_str().expect("command").into()
}

fn inode(file: &Path) -> u64 {
    file.metadata().expect("file").ino()
}

#[test]
fn only_a_binary_without_a_proper_signature_is_signed_and_by_a_rename() {
    for (signature, is_signed) in [
        ("linker", true),
        ("unsigned", true),
        ("ad_hoc", false),
        ("developer_id", false),
    ] {
        let mac = Mac::sample();
        mac.edit(|mac| mac["program_signature"] = json!(signature));
        let program = program_at(&mac, ".cargo/bin/shortcuts-mcp");
        let before = inode(&program);
        assert_eq!(install(&mac, &program).contains("Signed"), is_signed);
        assert_eq!(inode(&program) != before, is_signed, "{signature}");
        assert_eq!(command(&mac), program);
        if is_signed {
            let bytes = fs::read(&program).expect("program");
            let end = String::from_utf8_lossy(&bytes[bytes.len() - 400..]);
            assert_has(&end, "Signed as local.shortcuts-mcp");
            assert_has(&end, "personal-information.addressbook");
        }
        assert_lacks(&install(&mac, &program), "Signed");
        assert_eq!(super::neighbours(&mac, ".cargo/bin/x"), ["shortcuts-mcp"]);
    }
}

#[test]
fn a_failure_to_sign_is_told_and_the_entry_is_still_written() {
    let mac = Mac::sample();
    fs::remove_file(mac.root().join("usr/bin/codesign")).expect("remove");
    assert_has(
        &mac.cli(&["install", "claude-desktop"]).ok(),
        "Could not sign",
    );
    assert_eq!(command(&mac), Path::new(PROGRAM));
}

#[test]
fn from_npx_a_private_copy_is_installed_and_later_updated() {
    let mac = Mac::sample();
    let (cached, copy) = (program_at(&mac, NPX), mac.home(COPY));
    assert_has(&install(&mac, &cached), "Copied");
    assert_eq!(command(&mac), copy);
    assert_eq!(
        mac.store("bin").metadata().expect("bin").mode() & 0o777,
        0o700
    );
    assert_lacks(&install(&mac, &cached), "Copied");

    fs::write(&copy, "an older version").expect("write");
    mac.edit(|mac| mac["program_signature"] = json!("linker"));
    let cached_inode = inode(&cached);
    let said = install(&mac, &cached);
    assert_has(&said, "Signed");
    assert_has(&said, "remove the entry and add it again");
    assert_eq!(inode(&cached), cached_inode);
    fs::remove_dir_all(mac.home(".npm")).expect("remove");
    assert_has(&run(&mac, &copy, &["list"]), "Word Count");
}

#[test]
fn no_cache_is_named_and_homebrews_link_is() {
    let mac = Mac::sample();
    let mut program = program_at(&mac, "start/shortcuts-mcp");
    fs::create_dir_all(mac.home("brew/opt")).expect("folder");
    symlink("../Cellar/ours/1.0", mac.home("brew/opt/ours")).expect("link");
    for (folder, written) in [
        (".cache/pnpm/dlx/ab/node_modules/x", COPY),
        ("Library/pnpm/global/5/node_modules/.pnpm/x@1", COPY),
        ("Library/pnpm/global/5/.pnpm/x@1", COPY),
        ("T/xfs-1/dlx-42/x", COPY),
        ("T/bunx-501-x@latest/x", COPY),
        ("T/cargo-installAb3/release", COPY),
        (".nvm/versions/node/v22.1.0/lib/node_modules/x", COPY),
        (".nodenv/versions/22.1.0/lib/node_modules/x", COPY),
        (".asdf/installs/nodejs/22.1.0/lib/node_modules/x", COPY),
        (".local/share/mise/installs/node/22.1.0/lib/x", COPY),
        (
            ".local/share/fnm/node-versions/v22/installation/lib/x",
            COPY,
        ),
        ("brew/Cellar/ours/0.9/bin", COPY),
        (
            "brew/Cellar/ours/1.0/bin",
            "brew/opt/ours/bin/shortcuts-mcp",
        ),
    ] {
        let moved = mac.home(folder).join("shortcuts-mcp");
        fs::create_dir_all(mac.home(folder)).expect("folder");
        fs::rename(&program, &moved).expect("move");
        program = moved;
        let said = run(&mac, &program, &["install", "claude-desktop", "--print"]);
        assert_has(&said, &format!("{written}\""));
        assert_eq!(said.contains("not there yet"), written == COPY);
    }
    assert!(!mac.store("").exists());
}

#[test]
fn fnms_link_for_one_shell_is_not_written() {
    let mac = Mac::sample();
    let program = program_at(&mac, "node/bin/shortcuts-mcp");
    let shells = mac.home(".local/state/fnm_multishells");
    fs::create_dir_all(&shells).expect("folder");
    symlink(mac.home("node"), shells.join("1_2")).expect("link");
    install(&mac, &shells.join("1_2/bin/shortcuts-mcp"));
    assert_eq!(command(&mac), program);
}

#[test]
fn an_entry_that_starts_our_package_through_npx_is_ours() {
    let arguments = ["-y", "shortcuts-mcp-server@latest", "--deny", "send"];
    let mac = desktop_with(&json!({"mac": {"command": "npx", "args": arguments}}));
    mac.cli(&["install", "claude-desktop"]).ok();
    assert_eq!(
        content(&mac, DESKTOP)["mcpServers"],
        json!({"mac": {"command": PROGRAM, "args": ["--deny", "send"]}})
    );
}
