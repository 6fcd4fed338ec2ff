//! Tries what the server assumes about macOS on one of GitHub's Macs, and prints each verdict.

mod doctor;
mod launches;
mod machine;
mod permissions;
mod table;
mod tccd;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use self::machine::Machine;
use self::table::{Row, Section, Summary, Verdict};
use crate::manifest;
use crate::workspace::{self, Profile};

const NO_SHORTCUT: &str = "it needs a shortcut, and adding one takes iCloud and a click";
const OUT_OF_REACH: [(&str, &str); 7] = [
    ("Shortcuts Events returns objects as results", NO_SHORTCUT),
    ("Shortcuts Events takes files and lists", NO_SHORTCUT),
    ("No extra consent prompt stops a run", NO_SHORTCUT),
    ("`shortcuts run -o` fills an existing folder", NO_SHORTCUT),
    ("The dialog comes to the front", "it needs someone to look"),
    ("A kept EventKit store stays fresh", "it has no probe"),
    ("EventKit prompts under LM Studio", "it needs LM Studio"),
];

#[derive(Args)]
pub struct Flags {
    /// Rehearse on the simulated Mac, which says nothing about macOS
    #[arg(long)]
    simulated: bool,
    /// The .mcpb to start [default with --simulated: one around the debug build]
    #[arg(long, value_name = "FILE", required_unless_present = "simulated")]
    bundle: Option<PathBuf>,
    /// Also append the tables to this file
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
}

pub fn run(flags: &Flags) -> Result<()> {
    let runner = (!flags.simulated).then(permissions::Runner::this_machine);
    let runner = runner.transpose()?;
    let programs = workspace::build(Profile::Dev)?;
    let scratch = tempfile::tempdir()?;
    let bundle = match &flags.bundle {
        Some(bundle) => bundle.clone(),
        None => pack_for_rehearsal(&programs.server, scratch.path())?,
    };
    let machine = Machine::new(&programs, runner)?;

    let mut summary = Summary::start(flags.summary.as_deref(), machine.name())?;
    let (preparation, open_apps) = machine.prepare();
    summary.add(&preparation)?;
    summary.add(&doctor::self_test(&machine, &programs, &open_apps)?)?;
    for launch in launches::ALL {
        summary.add(&launch.try_on(&machine, &programs, &bundle))?;
    }
    let untried = |(doubt, why): (&str, &str)| Row::new(doubt, Verdict::NotTried(why.into()));
    let untried = OUT_OF_REACH.map(untried).into();
    summary.add(&Section::informing("What a runner cannot settle", untried))?;

    let failures = summary.required_failures();
    ensure!(failures == 0, "{failures} required assumptions failed.");
    Ok(())
}

/// Uncompressed, because a debug build is large and each launch unpacks it again.
fn pack_for_rehearsal(server: &Path, folder: &Path) -> Result<PathBuf> {
    let bundle = folder.join("rehearsal.mcpb");
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(File::create(&bundle)?);
    for (name, source) in [
        (manifest::FILE, &*workspace::root().join(manifest::FILE)),
        ("server/shortcuts-mcp", server),
    ] {
        zip.start_file(name, options)?;
        io::copy(&mut File::open(source)?, &mut zip)?;
    }
    zip.finish()?;
    Ok(bundle)
}
