//! The files in an app's bundle, and those of the store.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;
use shortcuts_mcp::fuzzing::{Strings, read_metadata};
use shortcuts_mcp::macos::System;
use shortcuts_mcp::macos::apple_events::dictionary::Dictionary;
use shortcuts_mcp::store::{Filter, Names, Store};
use shortcuts_mcp::text::is_invisible;

/// `fuzz/run` sets `TMPDIR` to a folder that it removes.
static HOME: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().expect("a folder").keep());

struct NoLibrary;

impl Names for NoLibrary {
    fn current(&self, _: &str, _: Option<&str>) -> Option<(&str, Option<&str>)> {
        None
    }

    fn is_visible(&self, _: &str) -> bool {
        true
    }
}

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
    fs::write(path, bytes).expect("a file");
}

/// One file, read as a dictionary, as App Intents metadata and as a table of strings.
pub fn bundle(bytes: &[u8]) {
    let file = HOME.join("en.lproj/Localizable.strings");
    write(&file, bytes);
    let assert_shown = |text: &str| {
        assert!(text.chars().count() <= 401);
        assert!(!text.contains(|c: char| c.is_control() || is_invisible(c)));
    };
    if let Ok(dictionary) = Dictionary::load(&file, &System::new(HOME.clone(), HOME.clone())) {
        for class in dictionary
            .classes
            .iter()
            .filter(|class| !class.term.name.is_empty())
        {
            assert!(dictionary.class(&class.term.name).is_some());
        }
    }
    for (_, intent) in read_metadata(&file, "15.0").unwrap_or_default().intents {
        assert_shown(&intent.title);
        assert_shown(&intent.description);
    }
    assert_shown(&Strings::new(&HOME).text(&json!({"key": "k"})));
}

/// The same bytes as the TypeScript server's day file, cache and profile, and as our history.
pub fn store(bytes: &[u8]) {
    let store = Store::new(&HOME);
    for name in [
        "executions/2026-01-05.json",
        "shortcuts-cache.txt",
        "user-profile.json",
        "history.jsonl",
    ] {
        write(&store.folder().join(name), bytes);
    }
    let history = store
        .history(&NoLibrary, &Filter::default())
        .expect("damage is only a warning");
    assert!(history.runs.is_sorted_by_key(|run| run.ended));
    assert!(
        history
            .runs
            .iter()
            .all(|run| run.shortcut < history.shortcuts.len())
    );
    store.profile(&NoLibrary).expect("damage is only a warning");
    let profile = fs::read(store.folder().join("user-profile.json"));
    assert_eq!(profile.expect("reading moves nothing"), bytes);
}
