//! `cargo xtask demo`: a scripted MCP conversation, in which every answer is checked.

mod conversation;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::calls::update;
use crate::client::names_in;
use crate::mac::{Library, Mac};
use crate::workspace::{self, Profile, output_of};
use conversation::Conversation;

type Scene = fn(&mut Conversation, &Mac) -> Result<()>;

const SCENES: [(&str, Scene); 13] = [
    ("What is in my Utilities folder?", list_a_folder),
    ("Make the photo on my desktop smaller.", run_with_a_purpose),
    ("Which one resizes photos, again?", find_by_purpose),
    ("Run Get Wether.", miss_narrowly),
    ("Shout the weather at me.", chain),
    ("Show me how Shrink works.", view),
    ("What did I use today?", recall_today),
    ("Send the report.", be_refused),
    ("Erase my history.", ask_first),
    ("Did Inés write back about lunch?", read_mail),
    ("Book it for Friday, and tell her.", book_and_reply),
    ("Make it one o'clock.", move_the_lunch),
    ("No, put it back.", undo),
];

const DENIED: &str = "shortcut:Send*";

pub fn run() -> Result<()> {
    let programs = workspace::build(Profile::Dev)?;
    let mac = Mac::new(&programs, Library::Samples)?;
    println!("The server and its MCP replies are real. The Mac is simulated, in a temporary");
    println!("folder, and the user and the assistant are scripted. JSON replies are abridged.");
    println!("One setting is made: SHORTCUTS_MCP_DENY={DENIED}");
    let mut conversation = Conversation::start(mac.server().env("SHORTCUTS_MCP_DENY", DENIED))?;
    for (request, scene) in SCENES {
        conversation.user_says(request);
        scene(&mut conversation, &mac).with_context(|| format!("at \"{request}\""))?;
    }
    println!("\nAll {} steps gave what they should.", SCENES.len());
    Ok(())
}

fn list_a_folder(conversation: &mut Conversation, _: &Mac) -> Result<()> {
    let reply = conversation.call("list_shortcuts", json!({"folder": "Utilities"}))?;
    let listed = reply.json()?;
    let names = names_in(&listed["shortcuts"]);
    conversation.server_says(&names.join(", "));
    ensure!(names == ["Echo", "Shrink", "Uppercase", "Word Count"]);
    Ok(())
}

fn run_with_a_purpose(conversation: &mut Conversation, _: &Mac) -> Result<()> {
    let arguments =
        json!({"name": "shrink", "files": ["~/Desktop/photo.png"], "purpose": "resize a photo"});
    let reply = conversation.call("run_shortcut", arguments)?;
    let result = reply.json()?;
    let file = text(&result["file"])?.rsplit('/').next();
    let image = reply.content.iter().find(|block| block["type"] == "image");
    let format = text(&image.context("no image came back")?["mimeType"])?;
    conversation.server_says(&format!(
        "The file {}, and the picture itself as {format}",
        file.unwrap_or_default()
    ));
    ensure!(file == Some("Shrunk.png") && format == "image/png");
    Ok(())
}

fn find_by_purpose(conversation: &mut Conversation, _: &Mac) -> Result<()> {
    let reply = conversation.call("list_shortcuts", json!({"query": "resize photos"}))?;
    let best = &reply.json()?["shortcuts"][0];
    let (name, purpose) = (text(&best["name"])?, text(&best["purposes"][0])?);
    conversation.server_says(&format!("{name}, once run to \"{purpose}\""));
    ensure!((name, purpose) == ("Shrink", "resize a photo"));
    Ok(())
}

fn miss_narrowly(conversation: &mut Conversation, mac: &Mac) -> Result<()> {
    let refusal = conversation.call_in_vain("run_shortcut", json!({"name": "Get Wether"}))?;
    conversation.server_says(&refusal);
    ensure!(refusal.contains("\"Get Weather\""));
    ensure!(!mac.read("runs.jsonl")?.contains("Get Weather"), "it ran");
    Ok(())
}

fn chain(conversation: &mut Conversation, _: &Mac) -> Result<()> {
    let steps = json!({"steps": ["Get Weather", "Uppercase"]});
    let reply = conversation.call("chain_shortcuts", steps)?;
    conversation.server_says(reply.text());
    ensure!(reply.text() == "18°C AND PARTLY CLOUDY IN LISBON");
    Ok(())
}

fn view(conversation: &mut Conversation, mac: &Mac) -> Result<()> {
    let reply = conversation.call("view_shortcut", json!({"name": "Shrink"}))?;
    conversation.server_says(reply.text());
    ensure!(mac.read("opened.jsonl")?.contains("\"Shrink\""));
    Ok(())
}

fn recall_today(conversation: &mut Conversation, _: &Mac) -> Result<()> {
    let reply = conversation.call("shortcuts_usage", json!({"since": "today"}))?;
    let history = &reply.json()?["history"];
    let mut used = names_in(&history["most_used"]);
    conversation.server_says(&format!(
        "{} runs, {} failures: {}",
        history["total"],
        history["failures"],
        used.join(", ")
    ));
    used.sort_unstable();
    ensure!(history["total"] == 3 && used == ["Get Weather", "Shrink", "Uppercase"]);
    Ok(())
}

fn be_refused(conversation: &mut Conversation, mac: &Mac) -> Result<()> {
    let refusal = conversation.call_in_vain("run_shortcut", json!({"name": "Send Report"}))?;
    conversation.server_says(&refusal);
    ensure!(refusal.contains("SHORTCUTS_MCP_DENY"));
    ensure!(!mac.read("runs.jsonl")?.contains("Send Report"), "it ran");
    Ok(())
}

fn ask_first(conversation: &mut Conversation, mac: &Mac) -> Result<()> {
    let refusal = conversation.call_in_vain("shortcuts_usage", json!({"action": "forget"}))?;
    let question = show_dialog(conversation, mac)?;
    conversation.server_says(&refusal);
    ensure!(question.contains("3 runs") && refusal.contains("Cancel"));
    let history = mac.read("Users/me/.shortcuts-mcp/history.jsonl")?;
    ensure!(history.lines().count() == 3, "the history changed");
    Ok(())
}

fn read_mail(conversation: &mut Conversation, _: &Mac) -> Result<()> {
    let found = conversation
        .call("mail_search", json!({"from": "Inés"}))?
        .json()?;
    let mail = &found["messages"][0];
    conversation.server_says(&json!({"id": mail["id"], "subject": mail["subject"]}).to_string());
    let read = conversation
        .call("mail_read", json!({"id": mail["id"]}))?
        .json()?;
    conversation.server_says(text(&read["text"])?);
    ensure!(read["text"] == "Noon at the café, then?");
    conversation.mail = read["id"].clone();
    Ok(())
}

fn book_and_reply(conversation: &mut Conversation, mac: &Mac) -> Result<()> {
    let lunch = json!({"title": "Lunch with Inés", "start": "friday 12:00"});
    let event = conversation.call("calendar_create", lunch)?.json()?;
    conversation
        .server_says(&json!({"weekday": event["weekday"], "start": event["start"]}).to_string());
    ensure!(event["weekday"] == "Friday");
    update(&mac.path("mac.json"), &json!({"dialog": "Allow"}))?;
    let reply = json!({"reply": conversation.mail, "text": "See you there!"});
    let sent = conversation.call("mail_send", reply)?.json()?;
    let question = show_dialog(conversation, mac)?;
    conversation.server_says(&json!({"sent": sent["sent"], "to": sent["to"]}).to_string());
    ensure!(sent["sent"] == true && question.contains("To: ines@example.com"));
    Ok(())
}

fn move_the_lunch(conversation: &mut Conversation, _: &Mac) -> Result<()> {
    let later = json!({"id": "Lunch with Inés", "start": "friday 13:00"});
    let event = conversation.call("calendar_update", later)?.json()?;
    conversation
        .server_says(&json!({"start": event["start"], "change": event["change"]}).to_string());
    ensure!(text(&event["start"])?.contains("T13:00"));
    Ok(())
}

fn undo(conversation: &mut Conversation, mac: &Mac) -> Result<()> {
    let undone = conversation.call("undo", json!({}))?.json()?;
    conversation.server_says(&json!({"results": undone["results"]}).to_string());
    let get = ["call", "calendar.get", r#"{"id": "Lunch with Inés"}"#];
    ensure!(output_of(mac.server().args(get))?.contains("T12:00"));
    Ok(())
}

/// Gives the latest dialog's question.
fn show_dialog(conversation: &Conversation, mac: &Mac) -> Result<String> {
    let dialogs = mac.read("dialogs.jsonl")?;
    let dialog: Value = serde_json::from_str(dialogs.lines().last().context("no dialog")?)?;
    let buttons: Vec<String> = serde_json::from_value(dialog["buttons"].clone())?;
    let question = text(&dialog["text"])?;
    conversation.mac_shows(&format!("{question} [{}]", buttons.join("] [")));
    Ok(question.to_owned())
}

fn text(value: &Value) -> Result<&str> {
    value
        .as_str()
        .with_context(|| format!("expected text, not {value}"))
}
