//! Who holds the permissions, with Apple's functions for that played by a preloaded library.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use clap::{Args, FromArgMatches};
use serde_json::json;
use shortcuts_mcp::macos::apple_events::AppError;
use shortcuts_mcp::settings::Settings;

use crate::support::{Client, Mac, assert_has, assert_lacks};

const EDITOR: &str =
    "Tools/Visual Studio Code.app/Contents/Frameworks/Code Helper.app/Contents/MacOS/Code Helper";
const OURS: &str = "shortcuts-mcp, whose permissions follow";

static LIBRARY: LazyLock<&str> = LazyLock::new(|| {
    let library = concat!(env!("CARGO_TARGET_TMPDIR"), "/responsibility.so");
    let status = Command::new("rustc")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["--edition=2024", "--crate-type=cdylib", "-o", library])
        .arg("macsim/preload/responsibility.rs")
        .status();
    assert!(status.expect("rustc").success());
    library
});

fn under(program: &str) -> Mac {
    Mac::sample()
        .variable("LD_PRELOAD", &LIBRARY)
        .variable("MACSIM_RESPONSIBLE", program)
}

#[test]
fn the_setting_restarts_the_server_with_its_pipes_arguments_and_variables() {
    let mac = under("/bin/sh")
        .set("OWN_PERMISSIONS", "true")
        .set("DENY", "send");
    let mut command = mac.command();
    command.args(["--ask", "delete"]);
    let mut client = Client::with_handshake(command);
    let report = client.call("doctor", json!({})).ok();
    assert_has(&report, OURS);
    assert_has(&report, "ask: delete; deny: send");
    assert_lacks(&report, "could not take");

    let children = client.children();
    assert!(!children.is_empty());
    for child in children {
        let file = format!("/proc/{}/environ", child.as_raw_nonzero());
        let variables = fs::read_to_string(file).expect("a running child");
        assert_has(&variables, "SHORTCUTS_MCP_DENY");
        assert_lacks(&variables, "OWN_PERMISSIONS");
        assert_lacks(&variables, "RESTARTED");
    }
}

#[test]
fn it_carries_on_where_the_function_is_missing_or_fails() {
    for mac in [
        Mac::sample(),
        under("/bin/sh").variable("MACSIM_SETEXEC_FAILS", "1"),
    ] {
        let mac = mac.set("OWN_PERMISSIONS", "true");
        let ran = mac.cli(&["doctor"]);
        assert_has(&ran.stderr, "The permissions stay with");
        assert_has(&ran.ok(), "could not take its own");
        mac.connect().run("Grocery List").ok();
    }
}

#[test]
fn in_a_terminal_the_doctor_names_it_and_says_how_to_check_the_server() {
    let mac = under("/System/Applications/Utilities/Terminal.app/Contents/MacOS/Terminal");
    for arguments in [&["doctor"][..], &["doctor", "--own-permissions=false"]] {
        let report = mac.cli(arguments).ok();
        assert_has(&report, "responsible process: Terminal, whose");
        assert_has(&report, "doctor --own-permissions");
    }
    assert_has(&mac.cli(&["--own-permissions", "doctor"]).ok(), OURS);
    let mistyped = mac.set("OWN_PERMISSIONS", "ture").cli(&["doctor"]);
    assert_has(&mistyped.failed_with(2), "true, false");
}

#[test]
fn the_recorded_path_tells_whether_the_server_or_a_shell_is_responsible() {
    let program = fs::canonicalize(env!("CARGO_BIN_EXE_shortcuts-mcp")).expect("the program");
    for (recorded, name, status) in [
        (program.to_str().expect("UTF-8"), "shortcuts-mcp", "ok"),
        ("/elsewhere/shortcuts-mcp", "shortcuts-mcp", "note"),
        ("/bin/sh", "sh", "note"),
    ] {
        let report = under(recorded).connect().call("doctor", json!({})).json();
        let detail = format!("{name}, whose permissions follow");
        assert_has(
            &report.to_string(),
            &format!(r#""status":"{status}","detail":"{detail}""#),
        );
    }
    let stuck = under("/bin/sh").variable("MACSIM_SETEXEC_FAILS", "1");
    let report = stuck.cli(&["doctor", "--own-permissions"]).ok();
    assert_has(&report, "look for sh.");
}

#[test]
fn each_fix_names_the_row_in_system_settings() {
    for (own, row) in [("", "Visual Studio Code"), ("true", "shortcuts-mcp")] {
        let mac = under("").set("OWN_PERMISSIONS", own);
        let editor = mac.write(EDITOR, "").display().to_string();
        let mac = mac.variable("MACSIM_RESPONSIBLE", &editor);
        mac.edit(|mac| mac["eventkit"] = json!({"events": "denied"}));
        mac.edit(|mac| mac["automation"] = json!("denied"));
        mac.edit_app("com.apple.AddressBook", json!({"automation": "denied"}));
        let report = mac
            .cli(&["doctor", "--full-disk-access", "--request", "Contacts"])
            .stdout;
        assert_has(&report, &format!("switch on Shortcuts Events under {row}."));
        assert_has(&report, &format!("give {row} full access"));
        let data =
            format!("{row} to be switched on in System Settings > Privacy & Security > Contacts");
        assert_has(&report, &data);
        assert_eq!(report.contains("or add --own-permissions"), own.is_empty());
        let revealed = mac.log("opened")[1]["revealed"].to_string();
        assert_has(&revealed, row);
        assert_lacks(&revealed, "Helper");
    }
}

#[test]
fn a_privilege_violation_names_both_permissions() {
    // The advice learns of each app's pane when a server is assembled in this process.
    let mac = Mac::sample();
    let flags = Settings::augment_args(clap::Command::new("test")).get_matches_from(["test"]);
    let mut settings = Settings::from_arg_matches(&flags).expect("settings");
    settings.sysroot = mac.root().to_owned();
    shortcuts_mcp::assemble(&settings, mac.home("")).expect("a server");

    let (number, message) = (-10004, "A privilege violation occurred.".to_owned());
    let error = AppError { number, message }.explain("Calendar");
    assert_has(&error.message, "switch on Calendar under");
    assert_has(&error.message, "Privacy & Security > Calendars");
}
