//! `cargo xtask bench`. A wrong reply is an error; a missed target is only printed.

mod app_calls;
mod apps;
mod every_action;
mod journal;
mod large_payloads;
mod large_store;
mod modelled;
mod past;
mod queries;
mod report;
mod rig;
mod samples;
mod session;
mod side_by_side;
mod tools;
mod workflows;

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::mac::Library;
use crate::workspace::{self, Profile, output_of};
use past::Form;
use rig::Rig;
pub use session::memory;
use tools::Tools;

#[derive(clap::Args)]
pub struct Flags {
    /// A folder of real .sdef files to time, in place of the simulator's small ones
    #[arg(long, value_name = "FOLDER")]
    dictionaries: Option<std::path::PathBuf>,
    /// Instead, time every action on three sizes of Mac
    #[arg(long, conflicts_with = "dictionaries")]
    every_action: bool,
}

pub fn run(flags: &Flags) -> Result<()> {
    let programs = workspace::build(Profile::Release)?;
    if cfg!(debug_assertions) {
        // An unoptimised client would add its own time to every figure.
        return Err(Command::new(&programs.xtask)
            .args(std::env::args_os().skip(1))
            .exec()
            .into());
    }
    let tools = Tools::prepare(programs)?;
    let started = Instant::now();
    describe_machine(&tools)?;
    if flags.every_action {
        return every_action::measure(&tools.programs);
    }

    side_by_side::measure(&Rig::new(&tools, Library::Samples)?)?;
    let small = Rig::new(&tools, Library::Samples)?;
    let large = Rig::new(&tools, Library::Large)?.with_past(Form::Lines)?;
    let legacy = Rig::new(&tools, Library::Large)?.with_past(Form::LegacyDays)?;
    // Queries come first: a run would give the legacy store a history file of the new form.
    queries::measure(&large, &legacy)?;
    large_store::measure(&small, &large, &legacy)?;
    large_payloads::measure(&small)?;
    modelled::measure(&tools.programs)?;
    apps::measure(&tools.programs, flags.dictionaries.as_deref())?;
    workflows::measure(&tools.programs)?;
    journal::measure(&tools.programs)?;

    eprintln!("\nMeasured in {} s.", started.elapsed().as_secs());
    Ok(())
}

fn describe_machine(tools: &Tools) -> Result<()> {
    let cpu_info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let processor = cpu_info
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "))
        .map_or(std::env::consts::ARCH, |(_, model)| model);
    let cores = std::thread::available_parallelism()?;
    let system = output_of(Command::new("uname").arg("-sr"))?;
    let rust = output_of(Command::new("rustc").arg("--version"))?;
    let node = output_of(Command::new(&tools.node).arg("--version"))?;
    let loads = fs::read_to_string("/proc/loadavg").context("the bench needs Linux's /proc")?;
    let load = loads.split(' ').next().unwrap_or_default();
    println!(
        "Measured on {processor} with {cores} cores, {}, {} and Node.js {}. \
         The load average at the start was {load}.",
        system.trim(),
        rust.split(" (").next().unwrap_or_default().trim(),
        node.trim()
    );
    Ok(())
}
