//! Builds the `.mcpb` and the other packages around one binary. If a check fails, none is left behind.

pub mod archive;
mod cross;
mod inspect;
mod native;
mod packages;
mod release;
mod signature;
pub mod trial;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;

use self::release::Release;
use crate::manifest;
use crate::workspace::{self, Profile, output_of};

const PROGRAM: &str = "shortcuts-mcp";
const RUST_TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];
const MINIMUM_MACOS: &str = "12.0";
const IDENTIFIER: &str = "local.shortcuts-mcp";
const ENTITLEMENTS_FILE: &str = "packaging/entitlements.plist";
const VALIDATOR: &str = "@anthropic-ai/mcpb@2.1.2";
const ON_A_MAC: bool = cfg!(target_os = "macos");

#[derive(Args)]
pub struct Flags {
    /// Pack this machine's own binary, to try the packages without a cross build
    #[arg(long, conflicts_with = "identity")]
    host: bool,
    /// Where Linux keeps its cross toolchain and cache [default: target/cross]
    #[arg(long, env = "XTASK_CROSS_DIR", value_name = "DIR")]
    cross_dir: Option<PathBuf>,
    /// Sign with this Developer ID from the Mac's keychain, instead of ad hoc
    #[arg(long, value_name = "NAME")]
    identity: Option<String>,
    /// Stamp this GitHub repository into the packages, and write server.json, the Homebrew formula and marketplace.json
    #[arg(long, value_name = "URL", requires = "tag")]
    repository: Option<String>,
    /// The release's tag, which must be v and the version
    #[arg(long, requires = "repository")]
    tag: Option<String>,
}

pub fn run(flags: &Flags) -> Result<()> {
    ensure!(
        ON_A_MAC || flags.identity.is_none(),
        "--identity needs a Mac's keychain."
    );
    let release = (flags.repository.as_deref().zip(flags.tag.as_deref()))
        .map(|(repository, tag)| Release::new(repository, tag))
        .transpose()?;
    let programs = workspace::build(if flags.host {
        Profile::Release
    } else {
        Profile::Dev
    })?;
    let target = (programs.server.ancestors().nth(2)).context("no target folder")?;
    let output = target.join(if flags.host { "bundle-host" } else { "bundle" });
    if output.exists() {
        fs::remove_dir_all(&output)?;
    }
    let mut manifest = manifest::checked(&programs)?;
    if let Some(release) = &release {
        release.stamp(&mut manifest);
    }

    let staging = tempfile::tempdir_in(target)?;
    let binary = staging.path().join(PROGRAM);
    if flags.host {
        fs::copy(&programs.server, &binary)?;
    } else if ON_A_MAC {
        native::build(target, flags.identity.as_deref(), &binary)?;
    } else {
        let folder = (flags.cross_dir.clone()).unwrap_or_else(|| target.join("cross"));
        cross::build(&std::path::absolute(folder)?, &binary)?;
    }
    packages::write(staging.path(), &manifest, &fs::read(&binary)?, flags.host)?;

    // Every check reads what a user would get, not what went in.
    let unpacked = archive::unpack(&staging.path().join(packages::BUNDLE))?;
    validate(unpacked.folder())?;
    if !flags.host {
        inspect::universal_binary(&fs::read(unpacked.entry_point()?)?)?;
    }
    if flags.host || ON_A_MAC {
        trial::run(&unpacked, &programs)?;
    } else {
        println!("Skipped starting it, which needs a Mac or --host.");
    }

    if let Some(release) = &release {
        release.write_listings(staging.path())?;
    }
    fs::rename(staging.keep(), &output)?;
    for file in fs::read_dir(&output)? {
        let path = file?.path();
        println!(
            "Wrote {} ({} bytes).",
            path.display(),
            path.metadata()?.len()
        );
    }
    Ok(())
}

fn validate(unpacked: &Path) -> Result<()> {
    if is_missing("npx") {
        println!("Skipped `mcpb validate`, which needs Node.js.");
        return Ok(());
    }
    run_aloud(
        Command::new("npx")
            .args(["--yes", "--prefer-offline", "--ignore-scripts"])
            .args(["--loglevel=error", VALIDATOR, "validate"])
            .arg(unpacked.join(manifest::FILE)),
    )
}

fn is_missing(program: &str) -> bool {
    let started = Command::new(program).arg("--version").output();
    started.is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

/// Runs a tool that must succeed, and shows all that it prints.
fn run_aloud(command: &mut Command) -> Result<()> {
    output_of(command.stdout(std::io::stdout())).map(drop)
}
