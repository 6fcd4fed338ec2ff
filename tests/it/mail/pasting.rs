use std::fs;

use serde_json::{Value, json};

use super::{APP, id_of};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn a_pasted_reply_is_formatted_and_threaded_and_the_clipboard_comes_back() {
    let mac = Mac::sample();
    let id = id_of(&mut mac.connect(), "lunch");
    let arguments = json!({"reply": id, "text": "**Friday** works."});
    assert_has(
        &mac.connect()
            .action("mail.paste_reply", arguments.clone())
            .fails(Refused),
        "SHORTCUTS_MCP_ALLOW",
    );

    let mac = mac.set("ALLOW", "mail.paste_reply");
    let (board, items) = (
        mac.root().join("state/pasteboard.json"),
        json!([{"public.png": "one", "public.tiff": "two"}, {"public.file-url": "three"}]),
    );
    fs::write(&board, json!({"items": items}).to_string()).expect("clipboard");
    let forward = mac
        .connect()
        .action("mail.paste_reply", json!({"forward": id}));
    assert_lacks(&forward.fails(BadInput), "attachments");
    let draft = mac.connect().action("mail.paste_reply", arguments).json();
    assert_eq!(
        [&draft["format"], &draft["threaded"]],
        [&json!("html"), &json!(true)]
    );
    let state = mac.content(APP);
    for wanted in ["<strong>Friday</strong>", "Noon at the café"] {
        assert_has(&state["$messages"][0]["$html"].to_string(), wanted);
    }
    assert_eq!(state["$sent"], json!([]));
    let after: Value = serde_json::from_slice(&fs::read(board).expect("clipboard")).expect("JSON");
    assert_eq!(after["items"], items);
}

#[test]
fn no_key_is_pressed_unless_the_focus_is_in_the_reply() {
    let mac = Mac::sample().set("ALLOW", "script");
    let mut client = mac.connect();
    let id = id_of(&mut client, "lunch");
    for (focus, refusal, problem, kind) in [
        ("AXTextField", None, "nothing was pasted", Failed),
        ("AXWebArea", Some(-1719), "Accessibility", Permission),
        ("AXWebArea", Some(-1728), "Accessibility", Permission),
    ] {
        let state = json!({"$focus": focus, "$accessibility": refusal.is_none(), "$refusal": refusal, "processes": [{"name": "Mail"}]});
        fs::write(
            mac.root().join("state/com.apple.systemevents.json"),
            state.to_string(),
        )
        .expect("content");
        assert_has(
            &client
                .action("mail.paste_reply", json!({"reply": id, "text": "Hi"}))
                .fails(kind),
            problem,
        );
    }
    assert_lacks(&mac.events(), "System Events keystroke");
}
