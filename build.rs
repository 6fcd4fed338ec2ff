//! Writes the version into the Info.plist that `src/main.rs` embeds.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const TEMPLATE: &str = "packaging/Info.plist";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TEMPLATE}");
    // Apple's version keys take numbers only, so no pre-release suffix.
    let version = format!(
        "{}.{}.{}",
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH")
    );
    let plist = fs::read_to_string(TEMPLATE)?.replace("@VERSION@", &version);
    fs::write(Path::new(&env::var("OUT_DIR")?).join("Info.plist"), plist)?;
    Ok(())
}
