//! Every fuzz target in one binary, so that the library is built once. `FUZZ_TARGET` chooses.

#![no_main]

mod callers;
mod files;
mod mail;
mod markup;
mod printed;
mod templates;

use std::sync::LazyLock;

type Target = fn(&[u8]);

/// Those that read other people's data come first. Each has a file of seeds under its name.
const TARGETS: &[(&str, Target)] = &[
    ("html", markup::html),
    ("mail", mail::mail),
    ("printed", printed::printed),
    ("address", callers::address),
    ("markdown", markup::markdown),
    ("dates", callers::dates),
    ("templates", templates::templates),
    ("arguments", callers::arguments),
    ("bundle", files::bundle),
    ("store", files::store),
];

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.iter().find(|(name, _)| *name == wanted);
    found.expect("FUZZ_TARGET names a target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHOSEN(bytes));

/// Runs each check on the input, if it is text.
fn on_text(bytes: &[u8], checks: &[fn(&str)]) {
    if let Ok(text) = str::from_utf8(bytes) {
        checks.iter().for_each(|check| check(text));
    }
}

/// An error may repeat some of what it was given, but never grows with it.
fn assert_brief(error: &shortcuts_mcp::error::Error) {
    let length = error.message.chars().count();
    assert!((1..1_000).contains(&length), "{error}");
}
