//! What comes back from a run.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, Reply, assert_has};

fn returning(items: Value) -> Mac {
    Mac::with_shortcuts(json!([{"name": "It", "does": {"returns": items}}]))
}

fn image_bytes(reply: &Reply) -> Vec<u8> {
    BASE64_STANDARD
        .decode(reply.images()[0]["data"].as_str().expect("data"))
        .expect("base64")
}

#[test]
fn values_come_back_as_what_they_are() {
    let record = json!({"a key": [1, 2.5, null], "ok": true, "nested": {"say": "\"hi\", {x}"}});
    let cases = [
        (json!(["Soup, etc.", "Rice"]), json!(["Soup, etc.", "Rice"])),
        (json!([42]), json!(42)),
        (json!([3_000_000_000_u64]), json!(3_000_000_000_u64)),
        (json!([-1.5e-7]), json!(-1.5e-7)),
        (json!([false]), json!(false)),
        (json!([{"dictionary": record}]), record.clone()),
        (json!([[1, 2], [3]]), json!([[1, 2], [3]])),
    ];
    for (items, expected) in cases {
        assert_eq!(returning(items).connect().run("It").json(), expected);
    }
    assert_eq!(
        returning(json!(["missing value"])).connect().run("It").ok(),
        "missing value"
    );
    assert_eq!(
        returning(json!([{"date": "5 March 2027"}]))
            .connect()
            .run("It")
            .ok(),
        "5 March 2027"
    );
}

#[test]
fn the_command_runner_keeps_the_types_and_order_of_results() {
    let numbers: Vec<_> = (1..=12).map(|number| format!("item {number}")).collect();
    assert_eq!(
        returning(json!(numbers))
            .set("RUNNER", "cli")
            .connect()
            .run("It")
            .json(),
        json!(numbers)
    );
    let mac = Mac::sample().set("RUNNER", "cli");
    let mut client = mac.connect();
    assert_eq!(client.run("Battery Status").json()["level"], 82);
    assert_has(&client.run("Lights Off").ok(), "no output");
    let kept = || {
        std::fs::read_dir(mac.home("Library/Caches/shortcuts-mcp"))
            .expect("results")
            .count()
    };
    assert_eq!(kept(), 0);
    let picture = client.run("Shrink");
    assert_eq!(
        image_bytes(&picture),
        std::fs::read(picture.json()["file"].as_str().expect("path")).expect("file")
    );
    assert_eq!(kept(), 1);
}

#[test]
fn line_breaks_may_be_raw_or_escaped() {
    let text = "one\ntwo\r\n\tthree \\n";
    let mac = returning(json!([text]));
    mac.edit(|mac| mac["escaped_newlines"] = json!(true));
    assert_eq!(mac.connect().run("It").ok(), text);
}

#[test]
fn no_output_is_said_plainly() {
    assert_has(
        &Mac::sample().connect().run("Lights Off").ok(),
        "\"Stop and Output\"",
    );
    assert_has(
        &returning(json!([""])).connect().run("It").ok(),
        "empty text",
    );
}

#[test]
fn a_result_that_cannot_be_decoded_is_still_a_success() {
    let mac = Mac::with_shortcuts(json!([{"name": "It", "does": {"prints": "{\"half"}}]));
    let reply = mac.connect().run("It");
    assert_has(&reply.ok(), "could not be decoded");
    assert_eq!(reply.texts()[0], "{\"half");
}

#[test]
fn an_image_is_image_content_whether_it_is_a_file_or_data() {
    for item in [
        json!({"file": "Desktop/photo.png"}),
        json!({"data": {"type": "PNGf", "file": "Desktop/photo.png"}}),
    ] {
        let mac = returning(json!([item]));
        let photo = std::fs::read(mac.home("Desktop/photo.png")).expect("photo");
        let reply = mac.connect().run("It");
        assert_eq!(reply.images()[0]["mimeType"], "image/png");
        assert_eq!(image_bytes(&reply), photo);
        assert_eq!(
            std::fs::read(reply.json()["file"].as_str().expect("path")).expect("file"),
            photo
        );
    }
}

#[test]
fn a_file_comes_back_as_a_path_that_the_next_call_accepts() {
    let name = "Library/Containers/x/a:b \"c\".pdf";
    let mac = Mac::with_shortcuts(
        json!([{"name": "It", "does": {"returns": [{"file": name}]}}, {"name": "Echo", "does": "echo"}]),
    );
    let path = mac.write(name, "%PDF-1.4");
    let mut client = mac.connect();
    client
        .call("run_shortcut", json!({"name": "Echo", "files": [path]}))
        .fails(Refused);
    assert_eq!(client.run("It").json(), json!({"file": path}));
    assert_eq!(
        client
            .call("run_shortcut", json!({"name": "Echo", "files": [path]}))
            .json(),
        json!({"file": path})
    );
}

#[test]
fn a_large_image_is_shown_smaller_or_else_by_path() {
    let mac = returning(json!([{"file": "big.png"}]));
    // Decoders stop at a PNG's end, so padding makes a large file that is quick to read.
    let mut padded = std::fs::read(mac.home("Desktop/photo.png")).expect("photo");
    padded.resize(2 << 20, 0);
    mac.write("big.png", padded);
    let mut client = mac.connect();
    let reply = client.run("It");
    assert_eq!(reply.images()[0]["mimeType"], "image/jpeg");
    assert!(reply.0.to_string().len() < 900_000);
    assert_eq!(mac.temporary_files(), 0);

    std::fs::remove_file(mac.root().join("usr/bin/sips")).expect("remove");
    assert_has(&client.run("It").ok(), "by path only");
}

#[test]
fn a_small_file_with_many_pixels_is_shown_smaller() {
    let mac = returning(json!([{"file": "wide.jpg"}]));
    let made = std::process::Command::new(mac.root().join("usr/bin/sips"))
        .args(["-s", "format", "jpeg", "-Z", "2100"])
        .arg(mac.home("Desktop/photo.png"))
        .arg("--out")
        .arg(mac.home("wide.jpg"))
        .output();
    assert!(made.expect("sips").status.success());
    assert!(mac.home("wide.jpg").metadata().expect("a file").len() < 400_000);
    let reply = mac.connect().run("It");
    let shown = BASE64_STANDARD.decode(reply.images()[0]["data"].as_str().expect("data"));
    let size = imagesize::blob_size(&shown.expect("base64")).expect("a picture");
    assert_eq!(size.width.max(size.height), 1568);
}

#[test]
fn a_long_result_is_cut_and_can_be_read_to_its_end() {
    for (tools, limit, times) in [("default", 40_000, 700_000), ("compact", 3_000, 5_000)] {
        let mac =
            returning(json!([{"repeat": {"text": "aé", "times": times}}])).set("TOOLS", tools);
        let mut client = mac.connect();
        let mut reply = client.run("It");
        let (job, mut whole, mut offset) = (reply.job(), String::new(), 0);
        loop {
            assert!(reply.ok().len() <= limit);
            whole += reply.texts()[0];
            offset += reply.texts()[0].chars().count();
            let Some(notice) = reply.texts().get(1).copied() else {
                break;
            };
            assert_has(notice, &format!("\"offset\":{offset}"));
            reply = client.call("get_job", json!({"job": job, "offset": offset}));
        }
        assert!(whole == "aé".repeat(times));
        assert_has(
            &client
                .call("get_job", json!({"job": job, "offset": offset}))
                .fails(BadInput),
            "past the end",
        );
    }
}
