//! Every tool of the peer has a row in a table of the docs. Each app's own tests run its rows.

use std::fs;

use crate::support::{PeerTable, outside_data};

#[test]
#[ignore = "needs ../shared"]
fn each_of_the_peers_115_tools_has_a_row() {
    let coverage = outside_data("../coverage.md");
    let coverage = fs::read_to_string(coverage).expect("the list of tools");
    let rows = coverage
        .lines()
        .skip_while(|line| *line != "| App | Tools |")
        .skip(2);
    let (mut total, mut missing) = (0, Vec::new());
    for (app, tools) in rows.map_while(|row| row.trim_matches(['|', ' ']).split_once(" | ")) {
        // Two apps have a `list-accounts`, so a row counts only on its own app's page.
        let page = format!("{}.md", app.replace("FaceTime", "Contacts").to_lowercase());
        let table = PeerTable::in_doc(&page);
        let names = tools.split([',', ' ']).filter(|word| word.contains('-'));
        for tool in names {
            total += 1;
            if !table.remaining().contains(&tool) {
                missing.push(format!("{page}: {tool}"));
            }
        }
    }
    assert_eq!((total, missing), (115, Vec::new()));
}
