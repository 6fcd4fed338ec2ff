//! Claude Desktop's extensions, which it runs as well as the servers in its file.

use std::fs;
use std::path::Path;

use super::client::CLAUDE_DESKTOP_FOLDER;
use super::recognise::{NAME, read_json};

/// Tells of extensions that are this server or its predecessor. Claude Desktop keeps its own
/// records of them, so only the user can remove one.
pub fn notes(home: &Path) -> Vec<String> {
    let folders = fs::read_dir(home.join(CLAUDE_DESKTOP_FOLDER).join("Claude Extensions"));
    let manifests = folders
        .into_iter()
        .flatten()
        .filter_map(|folder| read_json(&folder.ok()?.path().join("manifest.json")));
    manifests
        .filter(|manifest| manifest["name"] == NAME)
        .filter_map(|manifest| {
            let server = match manifest["server"]["type"].as_str()? {
                "node" => "The TypeScript server",
                "binary" => "This server",
                _ => return None,
            };
            Some(format!(
                "{server} is installed as a Claude Desktop extension, and offers its tools whatever this file says. To remove it, open Settings > Extensions."
            ))
        })
        .collect()
}
