//! Builds and signs the universal binary on Linux, installing the tools on first use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{
    ENTITLEMENTS_FILE, IDENTIFIER, MINIMUM_MACOS, PROGRAM, RUST_TARGETS, is_missing, run_aloud,
};
use crate::workspace;

const RUST_VERSION: &str = "1.94.0";
const ZIG_PACKAGES: [&str; 2] = ["ziglang==0.17.1", "cargo-zigbuild==0.24.1"];
const SIGNER_CRATE: &str = "apple-codesign@0.29.0";
const UNIVERSAL_TARGET: &str = "universal2-apple-darwin";

pub fn build(folder: &Path, binary: &Path) -> Result<()> {
    let rust = installed(&folder.join("rust"), RUST_VERSION, install_rust)?;
    let zig = installed(&folder.join("zig"), &ZIG_PACKAGES.join(" "), install_zig)?;
    let signer = installed(&folder.join("rcodesign"), SIGNER_CRATE, install_signer)?;

    let usual_path = env::var_os("PATH").unwrap_or_default();
    let path = [zig.clone(), rust.clone()].into_iter();
    run_aloud(
        Command::new(zig.join("cargo-zigbuild"))
            .current_dir(workspace::root())
            .env(
                "PATH",
                env::join_paths(path.chain(env::split_paths(&usual_path)))?,
            )
            // The cargo that started this task points these at its own toolchain.
            .env("CARGO", rust.join("cargo"))
            .env_remove("RUSTC")
            .env_remove("LD_LIBRARY_PATH")
            .env("MACOSX_DEPLOYMENT_TARGET", MINIMUM_MACOS)
            .env("CARGO_ZIGBUILD_CACHE_DIR", folder.join("cache/zigbuild"))
            .env("ZIG_GLOBAL_CACHE_DIR", folder.join("cache/zig"))
            .args(["zigbuild", "--locked", "--release", "--package", PROGRAM])
            .args(["--target", UNIVERSAL_TARGET, "--target-dir"])
            .arg(folder.join("target")),
    )?;
    run_aloud(
        Command::new(signer.join("rcodesign"))
            .args(["sign", "--binary-identifier", IDENTIFIER])
            .args(["--code-signature-flags", "runtime"])
            .arg("--entitlements-xml-file")
            .arg(workspace::root().join(ENTITLEMENTS_FILE))
            .arg(folder.join(format!("target/{UNIVERSAL_TARGET}/release/{PROGRAM}")))
            .arg(binary),
    )
}

/// A tool's `bin` folder. The receipt comes last, so an interrupted install starts again.
fn installed(prefix: &Path, version: &str, install: fn(&Path) -> Result<()>) -> Result<PathBuf> {
    let receipt = prefix.join("installed.txt");
    if !fs::read_to_string(&receipt).is_ok_and(|found| found == version) {
        println!("Installing {version} in {}", prefix.display());
        install(prefix)?;
        fs::write(receipt, version)?;
    }
    Ok(prefix.join("bin"))
}

fn install_rust(prefix: &Path) -> Result<()> {
    ensure!(
        !is_missing("micromamba"),
        "Install micromamba, which fetches Rust {RUST_VERSION} for macOS from conda-forge."
    );
    run_aloud(
        Command::new("micromamba")
            .args(["create", "--yes", "--quiet", "--channel=conda-forge"])
            .arg("--prefix")
            .arg(prefix)
            .arg(format!("rust={RUST_VERSION}"))
            .args(RUST_TARGETS.map(|target| format!("rust-std-{target}={RUST_VERSION}"))),
    )
}

fn install_zig(prefix: &Path) -> Result<()> {
    run_aloud(Command::new("python3").args(["-m", "venv"]).arg(prefix))
        .context("Install Python 3 with its venv module, which fetches the Zig linker.")?;
    run_aloud(
        Command::new(prefix.join("bin/pip"))
            .args(["install", "--quiet", "--disable-pip-version-check"])
            .args(ZIG_PACKAGES),
    )
}

/// Unoptimised, because compiling it takes far longer than signing does.
fn install_signer(prefix: &Path) -> Result<()> {
    run_aloud(
        Command::new(env!("CARGO"))
            .args(["install", "--locked", "--no-default-features", "--debug"])
            .args(["--config", "profile.dev.debug=false", SIGNER_CRATE])
            .arg("--root")
            .arg(prefix),
    )
}
