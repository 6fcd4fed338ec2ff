//! What only a release knows: who owns the repository, and where the packages will be.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::packages;
use crate::workspace;

/// Each file that tells an installer where a package is: its template's folder, its name, and the package.
const LISTINGS: [(&str, &str, &str); 3] = [
    (".", "server.json", packages::BUNDLE),
    ("packaging", "shortcuts-mcp.rb", packages::TARBALL),
    ("packaging", "marketplace.json", packages::PLUGIN),
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Release<'a> {
    repository: &'a str,
    owner: &'a str,
}

impl<'a> Release<'a> {
    pub fn new(repository: &'a str, tag: &str) -> Result<Self> {
        ensure!(
            tag.strip_prefix('v') == Some(VERSION),
            "The tag is {tag}, but Cargo.toml calls for v{VERSION}."
        );
        // These names go into JSON and Ruby strings, where none of these characters needs an escape.
        let is_name = |name: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            !matches!(name, "" | "." | "..") && name.chars().all(is_allowed)
        };
        let (owner, _) = repository
            .strip_prefix("https://github.com/")
            .and_then(|path| path.split_once('/'))
            .filter(|(owner, name)| is_name(owner) && is_name(name))
            .context("--repository must have the form https://github.com/OWNER/NAME.")?;
        Ok(Self { repository, owner })
    }

    pub fn stamp(&self, manifest: &mut Value) {
        let Self { repository, owner } = self;
        manifest["author"] = json!({"name": owner, "url": format!("https://github.com/{owner}")});
        manifest["repository"] = json!({"type": "git", "url": repository});
        manifest["homepage"] = json!(repository);
        manifest["documentation"] = json!(format!("{repository}/tree/v{VERSION}/docs"));
        manifest["support"] = json!(format!("{repository}/issues"));
    }

    /// Fills in each listing's blanks, and writes it beside its package in `folder`.
    pub fn write_listings(&self, folder: &Path) -> Result<()> {
        let Self { repository, owner } = self;
        for (templates, name, package) in LISTINGS {
            let url = format!("{repository}/releases/download/v{VERSION}/{package}");
            let digest = Sha256::digest(fs::read(folder.join(package))?);
            let listing = fs::read_to_string(workspace::root().join(templates).join(name))?
                .replace("@OWNER@", owner)
                .replace("@REPOSITORY@", repository)
                .replace("@VERSION@", VERSION)
                .replace("@URL@", &url)
                .replace("@SHA256@", &hex::encode(digest));
            ensure!(!listing.contains('@'), "{name} has an unknown blank");
            fs::write(folder.join(name), listing)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPOSITORY: &str = "https://github.com/OWNER/NAME";
    const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));

    #[test]
    fn each_listing_points_at_its_own_package_of_this_tag() -> Result<()> {
        let folder = tempfile::tempdir()?;
        for package in [packages::BUNDLE, packages::TARBALL, packages::PLUGIN] {
            fs::write(folder.path().join(package), package)?;
        }
        Release::new(REPOSITORY, TAG)?.write_listings(folder.path())?;
        let read = |name: &str| fs::read_to_string(folder.path().join(name));
        let url = |package: &str| format!("{REPOSITORY}/releases/download/{TAG}/{package}");
        let digest = |package: &str| hex::encode(Sha256::digest(package));

        let formula = read("shortcuts-mcp.rb")?;
        assert!(formula.contains(&format!("url \"{}\"", url(packages::TARBALL))));
        assert!(formula.contains(&format!("sha256 \"{}\"", digest(packages::TARBALL))));

        let marketplace: Value = serde_json::from_str(&read("marketplace.json")?)?;
        let source = &marketplace["plugins"][0]["source"];
        assert_eq!(source["url"], url(packages::PLUGIN));
        assert_eq!(source["sha256"], digest(packages::PLUGIN));

        let entry: Value = serde_json::from_str(&read("server.json")?)?;
        assert_eq!(entry["name"], "io.github.OWNER/shortcuts-mcp");
        assert_eq!(entry["packages"][0]["identifier"], url(packages::BUNDLE));
        assert_eq!(entry["packages"][0]["fileSha256"], digest(packages::BUNDLE));
        // The registry's limit.
        assert!((entry["description"].as_str()).is_some_and(|text| text.len() <= 100));
        Ok(())
    }

    #[test]
    fn a_wrong_tag_or_address_is_refused() {
        assert!(Release::new(REPOSITORY, "v0.0.0").is_err());
        assert!(Release::new("OWNER/NAME", TAG).is_err());
        for ending in ["/", "\"", "\\", "#{1}", "@URL@", "\n", " ", "é"] {
            let repository = format!("{REPOSITORY}{ending}");
            assert!(Release::new(&repository, TAG).is_err(), "{repository}");
        }
        assert!(Release::new("https://github.com/../NAME", TAG).is_err());
    }
}
