//! The self-test's probes of files, in a scratch folder, and of Finder's references.

use serde_json::json;

use super::APP;
use crate::apps::kit::probe::{Mode, Need, OnError, Probe, Step, has_text};
use crate::error::ErrorKind;
use crate::text::fold;

/// Both sample files hold the word "café".
const PDF: &[u8] = include_bytes!("probe.pdf");
const RTF: &[u8] = br"{\rtf1\ansi caf\'e9}";

pub fn probes() -> Vec<Probe> {
    let copying = [
        Step::new(
            "copying a folder",
            "finder.copy",
            json!({"paths": ["{folder}/original"], "name": "copy"}),
        ),
        // On most disks, the new spelling finds the file itself.
        rename("changing the case of a name", "sample.rtf", "Sample.rtf"),
        rename("renaming onto another file", "Sample.rtf", "taken.rtf")
            .on_error(OnError::Expect(ErrorKind::Refused)),
        read("{folder}/copy/Sample.rtf"),
    ];
    let search = |name, words| {
        let place = json!({"folder": "{root}/System/Applications", "since": "2001-01-01"});
        Step::new(name, "finder.search", place).with("query", words)
    };
    let spotlight = [
        search("quoting awkward characters", r#"a"b'c\d*e?f"#),
        search("searching without case and accents", "CALCULÁTOR")
            .with("name", ".app")
            .skip_unless(
                |kept| has_text(&kept["result"]["items"][0]["path"], ".app"),
                "Spotlight must be on, and it did not find Calculator",
            ),
        Step::new(
            "reading what is indexed",
            "finder.details",
            json!({"path": "{result/items/0/path}"}),
        )
        .expect_that(|kept| kept["result"]["kind"].is_string()),
    ];
    let finder = [
        Step::new("counting the Trash", "finder.empty_trash", json!({})).mode(Mode::PlanOnly),
        Step::new("reading the selection", "finder.selection", json!({})).skip_unless(
            |kept| kept["result"]["items"][0]["path"].is_string(),
            "a file must be selected in Finder",
        ),
    ];
    vec![
        Probe::new("Files: reading a PDF", [], [read("{folder}/sample.pdf")])
            .with_file("sample.pdf", PDF),
        Probe::new("Files: reading rich text", [], [read("{folder}/a.rtf")])
            .with_file("a.rtf", RTF),
        Probe::new("Files: copying without overwriting", [], copying)
            .with_file("original/sample.rtf", RTF)
            .with_file("original/taken.rtf", b""),
        Probe::new("Files: Spotlight", [], spotlight),
        Probe::new(
            "Finder: the selection and the Trash",
            [Need::Open(APP.app())],
            finder,
        ),
    ]
}

fn read(path: &str) -> Step {
    Step::new("reading a file", "finder.read", json!({"path": path})).expect_that(|kept| {
        let text = kept["result"]["text"].as_str();
        text.is_some_and(|text| fold(text).contains("café"))
    })
}

fn rename(name: &'static str, from: &str, to: &str) -> Step {
    let arguments = json!({"path": format!("{{folder}}/copy/{from}"), "name": to});
    Step::new(name, "finder.rename", arguments)
}
