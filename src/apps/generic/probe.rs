//! The self-test of the JXA forms that every app's actions rely on. It only reads.

use crate::apps::kit::probe::{Need, Probe, Step, items};
use crate::macos::App;

/// Returns a probe that reads Notes, which always has a folder. Finder is always open, but reading
/// Finder asks the user first.
pub fn probes() -> Vec<Probe> {
    let steps = [
        Step::get("counting", "folders")
            .with("limit", 0)
            .keep("count"),
        Step::get("reading a column", "folders.name")
            .with("limit", 10_000)
            .keep("column")
            .expect_that(|kept| kept["count"]["total"] == items(&kept["column"]["items"]).len()),
        Step::get("reading a range", "folders.name")
            .with("limit", 1)
            .expect("/items/0/name", "{column/items/0/name}"),
        Step::get("parsing a reference", "default account.default folder")
            .with("properties", ["name"])
            .keep("object"),
        Step::get("following a parsed reference", "{object/ref}.name")
            .expect("/value", "{object/name}"),
    ];
    let notes = Need::Open(App::new("Notes", "com.apple.Notes"));
    let name = "JXA: columns, ranges and references";
    vec![Probe::new(name, [notes], steps)]
}
