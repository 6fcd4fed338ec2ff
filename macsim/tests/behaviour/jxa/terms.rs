use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::CARD;
use crate::support::{Mac, macsim};

const PHOTOS: &str = r#"<dictionary><suite name="Invented">
  <class name="application"><element type="box"/></class>
  <class name="box" plural="boxes"><property name="lid colour" type="text"/></class>
</suite></dictionary>"#;

#[test]
fn each_term_is_logged_once_as_the_dictionary_spells_it() {
    let mac = Mac::with_card_open();
    mac.worker()
        .check(r#"book.writer(); book.format = "audio book"; book.author()"#);
    let term = |class, kind, term| json!({"app": CARD, "class": class, "kind": kind, "term": term});
    assert_eq!(
        mac.log("terms.jsonl"),
        [
            term("application", "element", "shelves"),
            term("shelf", "element", "books"),
            term("book", "property", "author"),
            term("book", "property", "format"),
            term("book format", "enumerator", "audio book"),
        ]
    );
}

#[test]
fn a_term_that_the_real_dictionary_lacks_fails_the_check() {
    let scratch = Mac::sample();
    let (folder, root, log) = (
        scratch.path("real"),
        scratch.path("mac"),
        scratch.path("all"),
    );
    fs::create_dir(&folder).expect("a folder");
    scratch.write("real/Photos.sdef", PHOTOS);
    // A log of its own keeps these invented terms out of the test run's.
    let mut init = Command::new(env!("CARGO_BIN_EXE_macsim"));
    init.args(["init", &root, "--dictionaries", &folder]);
    assert!(
        init.env("MACSIM_TERMS", &log)
            .status()
            .expect("a start")
            .success()
    );
    let source = "app = Application('com.apple.Photos'); app.launch(); app.boxes.lidColour()";
    let mut osascript = Command::new(format!("{root}/usr/bin/osascript"));
    let ran = osascript.args(["-l", "JavaScript", "-e", source]).output();
    assert!(ran.expect("a start").status.success());

    let passed = "2 terms are in the real dictionaries\n";
    assert_eq!(
        macsim(&["check-terms", "--system", &root, &log]).ok(),
        passed
    );
    let check = || macsim(&["check-terms", "--dictionaries", &folder, &log]);
    assert_eq!(check().ok(), passed);
    scratch.write("real/Photos.sdef", PHOTOS.replace("colour", "color"));
    assert!(check().exits(70).contains("lid colour"));

    // Only an app that does not come with macOS may be missing.
    let sent = fs::read_to_string(&log).expect("the log");
    let check = || macsim(&["check-terms", "--system", &folder, &log]);
    assert!(check().exits(70).contains("has no dictionary"));
    fs::write(&log, sent.replace("com.apple.Photos", "com.apple.Numbers")).expect("a log");
    assert!(check().ok().contains("skipped: 2 terms of Numbers"));
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_dictionary_drives_an_empty_app() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/sdef");
    assert!(folder.exists(), "{} is missing", folder.display());
    let folder = folder.display().to_string();
    let mac = Mac::init(&["--dictionaries", &folder]);
    mac.worker().check(
        r#"
        names = "Calendar,Contacts,Finder,Ghostty,Google Chrome,Keynote,Mail,Messages,Music,Notes,Numbers,Reminders,Safari,System Settings,Terminal".split(",")
        for (const name of [...names, "Photos", "System Events"]) Application(name).launch()
        names.every((name) => Application(name).windows.length >= 0) ==> true
        Application("Photos").albums.length >= 0 && Application("System Events").processes.length >= 0 ==> true
        "#,
    );
    let run = r#"tell application "Shortcuts Events" to run shortcut "Echo" with input "a""#;
    mac.script(run, &[]).ok();
    let log = mac.path("terms.jsonl");
    macsim(&["check-terms", "--dictionaries", &folder, &log]).ok();
}
