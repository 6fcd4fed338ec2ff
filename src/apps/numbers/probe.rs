//! The self-test's probe of Numbers, which uses a scratch document and closes it unsaved.

use serde_json::{Value, json};

use super::APP;
use crate::apps::kit::probe::{Need, Probe, Step, items};

pub fn probes() -> Vec<Probe> {
    let on_table = |name, action| Step::new(name, action, json!({"document": "{made/id}"}));
    let read = |name, range: &str| on_table(name, "numbers.read").with("range", range);
    // numbers.write reads each cell back, and fails if Numbers has made something else of it.
    let write = |name, range: &str, values: Value| {
        let write = on_table(name, "numbers.write");
        write.with("range", range).with("values", values)
    };
    // Wherever the clocks change, one of these dates has a different offset from today's.
    let dates = ["2027-01-05 14:30", "2027-07-05 14:30"].map(|date| json!({"date": date}));
    let close = json!({
        "app": "{app}", "command": "close", "target": "documents[id='{made/id}']",
        "parameters": {"saving": "no"},
    });
    let steps = [
        Step::get("listing the documents", "documents.id")
            .with("limit", 10_000)
            .keep("before"),
        Step::new(
            "making a document",
            "numbers.add",
            json!({"what": "document"}),
        )
        .keep("made")
        .expect_that(|kept| kept["made"]["id"].is_string() && !is_listed(kept, "before"))
        .clean_up([
            Step::new("closing the document", "apps.command", close),
            Step::get("closing the document", "documents.id")
                .with("limit", 10_000)
                .expect_that(|kept| !is_listed(kept, "result")),
        ]),
        write(
            "writing text and dates",
            "B2:D3",
            json!([[{"text": "007"}, "=1+1", "TRUE"], [dates[0], dates[1], 1.5]]),
        ),
        write(
            "replacing and emptying text",
            "B2:D3",
            json!([[7, {"formula": "=SUM(6*2)/3"}, null], [{"text": "1/2"}, null, true]]),
        )
        .keep("written"),
        write(
            "writing a formula back as it was read",
            "C4",
            json!([[{"formula": "{written/formulas/0/formula}"}]]),
        )
        .expect("/formulas/0/formula", "{written/formulas/0/formula}")
        .expect("/formulas/0/value", 4),
        on_table("inserting a row", "numbers.add")
            .with("what", "rows")
            .with("rows", 1)
            .with("before", "2"),
        read("finding a cell that made way", "B3").expect("/rows/0/0", 7),
    ];
    let open = Need::Open(APP.app());
    vec![Probe::new("Numbers: cells, text and dates", [open], steps)]
}

/// Whether the scratch document is in a kept list of documents.
fn is_listed(kept: &Value, list: &str) -> bool {
    let documents = items(&kept[list]["items"]);
    documents.iter().any(|it| it["id"] == kept["made"]["id"])
}
