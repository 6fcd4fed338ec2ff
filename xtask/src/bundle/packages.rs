//! What each package holds. All have the same binary, and take their description from the manifest.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::PROGRAM;
use super::archive::{self, Entry};
use crate::{manifest, workspace};

pub const BUNDLE: &str = "shortcuts-mcp.mcpb";
pub const NPM: &str = "shortcuts-mcp-npm.tgz";
pub const PLUGIN: &str = "shortcuts-mcp-plugin.zip";
pub const TARBALL: &str = "shortcuts-mcp-macos.tar.gz";

/// `shortcuts-mcp` on npm is the TypeScript server.
const NPM_NAME: &str = "shortcuts-mcp-server";
const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
const SKILL: &str = "skills/use-mac/SKILL.md";
/// The keys that mean the same in the bundle's manifest, a plugin's and npm's.
const SHARED_KEYS: [&str; 6] = [
    "version",
    "description",
    "author",
    "homepage",
    "license",
    "keywords",
];

/// `is_host` says that the binary is this machine's own, and not the universal one.
pub fn write(folder: &Path, manifest: &Value, binary: &[u8], is_host: bool) -> Result<()> {
    let licence = read("LICENSE")?;
    let server = format!("server/{PROGRAM}");
    archive::zip(
        &folder.join(BUNDLE),
        &[
            Entry::json(manifest::FILE, manifest),
            Entry::file("LICENSE", &licence),
            Entry::program(&server, binary),
        ],
    )?;
    // The binary is not in `bin`, which Claude Code adds to the PATH of the assistant's shell.
    // There, a flag could lift the rules that the user gave the server.
    archive::zip(
        &folder.join(PLUGIN),
        &[
            Entry::json(PLUGIN_MANIFEST, &plugin_manifest(manifest)?),
            Entry::file(SKILL, &read(&format!("packaging/plugin/{SKILL}"))?),
            Entry::file("LICENSE", &licence),
            Entry::program(&server, binary),
        ],
    )?;
    archive::tar_gz(
        &folder.join(NPM),
        &[
            Entry::json("package/package.json", &npm_manifest(manifest, is_host)),
            Entry::file("package/README.md", &read("packaging/npm/README.md")?),
            Entry::file("package/LICENSE", &licence),
            Entry::program(&format!("package/bin/{PROGRAM}"), binary),
        ],
    )?;
    archive::tar_gz(
        &folder.join(TARBALL),
        &[
            Entry::file("LICENSE", &licence),
            Entry::program(PROGRAM, binary),
        ],
    )
}

fn plugin_manifest(manifest: &Value) -> Result<Value> {
    let mut plugin =
        serde_json::from_slice(&read(&format!("packaging/plugin/{PLUGIN_MANIFEST}"))?)?;
    copy_keys(&SHARED_KEYS, manifest, &mut plugin);
    Ok(plugin)
}

/// `bin` is the binary itself. A Node.js wrapper would slow the start, and hold the permissions.
fn npm_manifest(manifest: &Value, is_host: bool) -> Value {
    let mut package = json!({"name": NPM_NAME});
    copy_keys(&SHARED_KEYS, manifest, &mut package);
    copy_keys(&["repository"], manifest, &mut package);
    package["bin"] = json!({PROGRAM: format!("bin/{PROGRAM}")});
    if is_host {
        // npm refuses to publish a private package.
        package["private"] = json!(true);
    } else {
        package["os"] = json!(["darwin"]);
    }
    package
}

/// Only a release's manifest has addresses, so a key may be missing.
fn copy_keys(keys: &[&str], from: &Value, to: &mut Value) {
    for key in keys {
        if let Some(value) = from.get(key) {
            to[key] = value.clone();
        }
    }
}

fn read(in_checkout: &str) -> Result<Vec<u8>> {
    Ok(fs::read(workspace::root().join(in_checkout))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_universal_npm_package_can_be_published_and_only_for_macos() {
        let manifest = json!({"name": "shortcuts-mcp", "version": "1.2.3", "tools": []});
        assert_eq!(
            npm_manifest(&manifest, false),
            json!({
                "name": "shortcuts-mcp-server",
                "version": "1.2.3",
                "bin": {"shortcuts-mcp": "bin/shortcuts-mcp"},
                "os": ["darwin"],
            })
        );
        assert_eq!(npm_manifest(&manifest, true)["private"], true);
    }
}
