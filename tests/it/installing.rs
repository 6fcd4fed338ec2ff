//! `install`, `uninstall` and `completions`.

mod binary;
mod files;
mod layout;
mod other_servers;
mod vscode;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

const OWN: &str = "SHORTCUTS_MCP_OWN_PERMISSIONS";
const PROGRAM: &str = env!("CARGO_BIN_EXE_shortcuts-mcp");
const DESKTOP: &str = "Library/Application Support/Claude/claude_desktop_config.json";
const LM_STUDIO: &str = ".lmstudio/mcp.json";
const CURSOR: &str = ".cursor/mcp.json";
const VSCODE: &str = "Library/Application Support/Code/User/mcp.json";
const CODEX: &str = ".codex/config.toml";

fn text(mac: &Mac, path: &str) -> String {
    fs::read_to_string(mac.home(path)).expect(path)
}

fn content(mac: &Mac, path: &str) -> Value {
    serde_json::from_str(&text(mac, path)).expect("JSON")
}

/// The sorted names in the folder that holds `path`.
fn neighbours(mac: &Mac, path: &str) -> Vec<String> {
    let mut names: Vec<String> = fs::read_dir(mac.home(path).parent().expect("folder"))
        .expect("folder")
        .map(|file| file.expect("file").file_name().display().to_string())
        .collect();
    names.sort();
    names
}

fn desktop_with(servers: &Value) -> Mac {
    let mac = Mac::sample();
    mac.write(DESKTOP, format!("{:#}", json!({"mcpServers": servers})));
    mac
}

#[test]
fn each_json_client_gets_its_own_file_and_shape() {
    let mac = Mac::sample();
    let typed = json!({"type": "stdio", "command": PROGRAM, "env": {OWN: "true"}});
    let compact =
        json!({"command": PROGRAM, "env": {"SHORTCUTS_MCP_TOOLS": "compact", OWN: "true"}});
    for (client, path, list, entry) in [
        (
            "claude-desktop",
            DESKTOP,
            "mcpServers",
            &json!({"command": PROGRAM}),
        ),
        ("lm-studio", LM_STUDIO, "mcpServers", &compact),
        ("claude-code", ".claude.json", "mcpServers", &typed),
        ("cursor", CURSOR, "mcpServers", &typed),
        ("vscode", VSCODE, "servers", &typed),
    ] {
        let snippet = mac.cli(&["install", client, "--print"]).json();
        assert_eq!(snippet, json!({list: {"shortcuts": entry}}));
        assert!(!mac.home(path).exists(), "--print wrote {path}");

        let said = mac.cli(&["install", client]).ok();
        assert_has(&said, &format!("Created {}", mac.home(path).display()));
        assert_has(&said, "Restart");
        assert_eq!(content(&mac, path), snippet);

        assert_has(
            &mac.cli(&["uninstall", client]).ok(),
            "Removed \"shortcuts\"",
        );
        assert_eq!(content(&mac, path), json!({list: {}}));
    }
}

#[test]
fn codex_gets_toml() {
    let mac = Mac::sample();
    let expected = format!(
        "[mcp_servers.shortcuts]\ncommand = \"{PROGRAM}\"\n\n[mcp_servers.shortcuts.env]\n{OWN} = \"true\"\nSHORTCUTS_MCP_DENY = \"send\"\n"
    );
    assert_eq!(
        mac.cli(&["install", "codex", "--deny=send", "--print"])
            .ok(),
        expected
    );
    mac.cli(&["install", "codex", "--deny=send"]).ok();
    assert_eq!(text(&mac, CODEX), expected);
    mac.cli(&["uninstall", "codex"]).ok();
    assert_eq!(text(&mac, CODEX), "");
}

#[test]
fn the_entry_starts_a_server_with_its_settings() {
    let mac = Mac::sample();
    mac.cli(&["install", "lm-studio", "--deny", "run"]).ok();
    let entry = &content(&mac, LM_STUDIO)["mcpServers"]["shortcuts"];
    let mut server = Command::new(entry["command"].as_str().expect("command"));
    server
        .env_clear()
        .env("HOME", mac.home(""))
        .env("SHORTCUTS_MCP_SYSROOT", mac.root())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    for (name, value) in entry["env"].as_object().expect("env") {
        server.env(name, value.as_str().expect("text"));
    }
    let mut client = Client::with_handshake(server);
    assert_lacks(&json!(client.tools()).to_string(), "\"view_shortcut\"");
    assert_has(
        &client.run("Word Count").fails(Refused),
        "SHORTCUTS_MCP_DENY",
    );
}

#[test]
fn a_clients_own_variable_moves_its_file() {
    for (client, variable, file, usual) in [
        (
            "claude-code",
            "CLAUDE_CONFIG_DIR",
            "moved/.claude.json",
            ".claude.json",
        ),
        ("codex", "CODEX_HOME", "moved/config.toml", CODEX),
        ("lm-studio", "LMSTUDIO_HOME", "moved/mcp.json", LM_STUDIO),
    ] {
        let mac = Mac::sample().variable(variable, "moved");
        mac.cli(&["install", client]).ok();
        assert_has(&text(&mac, file), PROGRAM);
        assert!(!mac.home(usual).exists());

        let mac = mac.variable(variable, "~/moved");
        assert_has(&mac.cli(&["install", client]).failed_with(1), variable);

        let mac = mac.variable(variable, "");
        mac.cli(&["install", client]).ok();
        assert_has(&text(&mac, usual), PROGRAM);
    }
}

#[test]
fn lm_studios_folder_is_found_in_its_own_order() {
    let mac = Mac::sample();
    let assert_goes_to = |mac: &Mac, path| {
        mac.cli(&["install", "lm-studio"]).ok();
        assert_has(&text(mac, path), "compact");
    };
    assert_goes_to(&mac, LM_STUDIO);
    mac.write(".cache/lm-studio/settings.json", "{}");
    assert_goes_to(&mac, ".cache/lm-studio/mcp.json");
    mac.write(".lmstudio-home-pointer", "\n");
    assert_has(
        &mac.cli(&["install", "lm-studio"]).failed_with(1),
        ".lmstudio-home-pointer",
    );
    mac.write(
        ".lmstudio-home-pointer",
        format!("{}\n", mac.home("My Models").display()),
    );
    assert_goes_to(&mac, "My Models/mcp.json");
    assert_goes_to(&mac.variable("LMSTUDIO_HOME", "chosen"), "chosen/mcp.json");
}

#[test]
fn only_flags_become_settings_and_never_the_system_root() {
    let mac = Mac::sample().set("ASK", "run").set("DENY", "write");
    let root = mac.root().to_str().expect("UTF-8");
    let names = r#"Say "hi"\, twice,Café/*"#;
    mac.cli(&[
        "--job-after=45",
        "install",
        "cursor",
        "--deny",
        "send",
        "--shortcuts",
        names,
        "--sysroot",
        root,
    ])
    .ok();
    assert_eq!(
        content(&mac, CURSOR)["mcpServers"]["shortcuts"]["env"],
        json!({OWN: "true", "SHORTCUTS_MCP_DENY": "send", "SHORTCUTS_MCP_SHORTCUTS": names, "SHORTCUTS_MCP_JOB_AFTER": "45"})
    );
}

#[test]
fn a_setting_that_would_stop_the_server_is_not_written() {
    let mac = Mac::sample();
    assert_has(
        &mac.cli(&["install", "cursor", "--deny", "sned"])
            .failed_with(2),
        "sned",
    );
    assert!(!mac.home(CURSOR).exists());
}

#[test]
fn installing_again_keeps_the_users_key_and_choices() {
    let mac = Mac::sample();
    let file = |command: &str, deny: &str| {
        json!({"mcpServers": {"mac": {
            "command": command, "args": ["--log", "info"], "timeout": 90000, "disabled": true,
            "env": {"TZ": "UTC", OWN: "false", "SHORTCUTS_MCP_TOOLS": "default", "SHORTCUTS_MCP_DENY": deny},
        }}})
    };
    mac.write(LM_STUDIO, file("/old/shortcuts-mcp", "write").to_string());
    assert_has(&mac.cli(&["install", "lm-studio"]).ok(), "switched off");
    assert_eq!(content(&mac, LM_STUDIO), file(PROGRAM, "write"));

    let said = mac.cli(&["install", "lm-studio", "--deny", "send"]).ok();
    assert_has(&said, "Set SHORTCUTS_MCP_DENY to \"send\"");
    let refusal = mac
        .cli(&["install", "lm-studio", "--log", "off"])
        .failed_with(1);
    assert_has(&refusal, "args has --log");
    assert_eq!(content(&mac, LM_STUDIO), file(PROGRAM, "send"));
}

#[test]
fn a_second_entry_of_ours_keeps_its_settings() {
    let old = json!({"command": "/old/shortcuts-mcp"});
    let mac = desktop_with(&json!({"careful": old, "shortcuts": old}));
    mac.cli(&["install", "claude-desktop", "--allow", "send"])
        .ok();
    assert_eq!(
        content(&mac, DESKTOP)["mcpServers"],
        json!({
            "careful": {"command": PROGRAM},
            "shortcuts": {"command": PROGRAM, "env": {"SHORTCUTS_MCP_ALLOW": "send"}},
        })
    );
    mac.cli(&["uninstall", "claude-desktop"]).ok();
    assert_eq!(content(&mac, DESKTOP)["mcpServers"], json!({}));
}

#[test]
fn further_entries_get_their_own_permissions_unless_the_user_chose() {
    for (flags, own) in [(&[][..], "true"), (&["--own-permissions=false"], "false")] {
        let mac = Mac::sample();
        let plain = json!({"command": PROGRAM});
        let chosen = json!({"command": PROGRAM, "env": {OWN: "false"}});
        let servers = json!({"shortcuts": plain, "plain": plain, "chosen": chosen});
        mac.write(LM_STUDIO, json!({"mcpServers": servers}).to_string());
        let install = [&["install", "lm-studio"], flags].concat();
        assert_has(&mac.cli(&install).ok(), "in \"plain\" too");
        let servers = &content(&mac, LM_STUDIO)["mcpServers"];
        assert_eq!(servers["plain"]["env"], json!({OWN: own}));
        assert_eq!(servers["chosen"], chosen);
        assert_has(&mac.cli(&install).ok(), "Nothing to change");
    }
}

#[test]
fn the_entry_for_an_unlisted_client_is_plain_and_holds_its_own_permissions() {
    let print = ["install", "claude-desktop", "--own-permissions", "--print"];
    assert_eq!(
        Mac::sample().cli(&print).json()["mcpServers"]["shortcuts"],
        json!({"command": PROGRAM, "env": {OWN: "true"}})
    );
}

#[test]
fn the_command_is_the_link_that_outlives_an_upgrade() {
    let mac = Mac::sample();
    mac.write("other/shortcuts-mcp", "not executable, and not us");
    fs::create_dir(mac.home("bin")).expect("bin");
    let link = mac.home("bin/shortcuts-mcp");
    symlink(PROGRAM, &link).expect("link");
    for typed in [
        "shortcuts-mcp",
        "./bin/shortcuts-mcp",
        "other/../bin/shortcuts-mcp",
    ] {
        let output = Command::new("/bin/sh")
            .args(["-c", "\"$0\" install cursor --print", typed])
            .env_clear()
            .env("PATH", format!("{0}/other:{0}/bin", mac.home("").display()))
            .env("HOME", mac.home(""))
            .current_dir(mac.home(""))
            .output()
            .expect("sh");
        let snippet: Value = serde_json::from_slice(&output.stdout).expect("JSON");
        let command = snippet["mcpServers"]["shortcuts"]["command"].as_str();
        assert_eq!(command.map(Path::new), Some(&*link), "{typed}");
    }
}

#[test]
fn completions_know_the_commands_and_the_clients() {
    let mac = Mac::sample();
    assert_has(
        &mac.cli(&["completions", "zsh"]).ok(),
        "#compdef shortcuts-mcp",
    );
    assert_has(&mac.cli(&["completions", "fish"]).ok(), "uninstall");

    let script = mac.write("complete.bash", mac.cli(&["completions", "bash"]).ok());
    let press_tab = r#"source "$0"; COMP_WORDS=(shortcuts-mcp install cl); COMP_CWORD=2
        $(complete -p shortcuts-mcp | sed 's/.*-F \([^ ]*\).*/\1/') shortcuts-mcp cl install
        echo "${COMPREPLY[@]}""#;
    let output = Command::new("bash")
        .args(["-c", press_tab])
        .arg(script)
        .output()
        .expect("bash");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "claude-desktop claude-code\n"
    );
}

#[test]
fn a_list_that_is_replaced_is_shown_and_can_be_added_to() {
    let mac = Mac::sample();
    let install = |flags: &[&str]| mac.cli(&[&["install", "cursor"], flags].concat()).ok();
    let allowed =
        || content(&mac, CURSOR)["mcpServers"]["shortcuts"]["env"]["SHORTCUTS_MCP_ALLOW"].clone();
    install(&["--allow", "messages.*"]);
    let said = install(&["--allow", "script"]);
    assert_has(&said, r#"to "script". It was "messages.*""#);
    assert_has(&said, "--add --allow 'messages.*'");
    assert_eq!(allowed(), "script");
    for _ in 0..2 {
        let said = install(&["--add", "--allow", r"shortcut:A\, B,messages.*"]);
        assert_lacks(&said, "no longer");
        assert_eq!(allowed(), r"script,shortcut:A\, B,messages.*");
    }
}

#[test]
fn half_an_emoji_elsewhere_in_the_file_stays_as_it_is() {
    let mac = Mac::sample();
    let history = r#""history": ["cut \ud83d", "\udc00 \\ud83d \ud83d\ude00"], "\ud83d": 1"#;
    mac.write(".claude.json", format!("{{{history}}}"));
    assert_lacks(&mac.cli(&["install", "claude-code"]).ok(), "not plain JSON");
    assert_has(&text(&mac, ".claude.json"), PROGRAM);
    assert_has(
        &text(&mac, ".claude.json"),
        r#"["cut \ud83d", "\udc00 \\ud83d \ud83d\ude00"]"#,
    );
    mac.cli(&["uninstall", "claude-code"]).ok();
    assert_has(&text(&mac, ".claude.json"), r#""\ud83d": 1"#);
}
