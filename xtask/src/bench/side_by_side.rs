//! Our server beside the peer, on the small library.

use anyhow::{Result, ensure};

use super::report::{self, memory, row, time, verdict};
use super::rig::Rig;
use super::samples::{Samples, interleave, timed};
use super::session::Server::{self, Ours, Peer};
use super::session::{Run, Session};
use crate::workspace::output_of;

const STARTS: usize = 15;
const CALLS: usize = 300;
const WORKLOADS: usize = 3;
const CALLS_IN_A_WORKLOAD: usize = 100;

const START_UP_TARGET: f64 = 50.0;
const PRIVATE_MEMORY_TARGET: f64 = 15.0;
const RUN_TARGET: f64 = 3.0;

const RICHER_RUNS: [(&str, Run); 3] = [
    ("… with `input`", Run::Input("a sentence to work on")),
    ("… with a repeated `purpose`", Run::RepeatedPurpose),
    ("… with a new `purpose` each time", Run::NewPurpose),
];

pub fn measure(rig: &Rig) -> Result<()> {
    report::table(
        &format!("Beside the peer, with {} shortcuts", rig.shortcuts.len()),
        &["", "shortcuts-mcp", "Peer", "Peer ÷ ours", "Target"],
    );
    let start_up = in_new_servers(rig, STARTS, |session| Ok(session.start_up))?;
    let label = "Start to first `tools/list`";
    compare(label, &start_up, time, Some(START_UP_TARGET));
    let [_, loading] = interleave(
        STARTS,
        [
            // The peer runs in between, as it does above, so that the processor's caches are as cold.
            &mut |_| Ok(Session::start(rig, Peer)?.start_up),
            &mut |_| Ok(timed(|| output_of(rig.mac.server().arg("--version")))?.1),
        ],
    )?;
    row(&[
        "… floor: our binary printing its version",
        &time(&loading),
        "",
        "",
        "",
    ]);
    let peaks = in_new_servers(rig, WORKLOADS, peak_after_workload)?;
    let median = |peaks: &Samples| memory(peaks.median());
    compare("Peak memory, with files' pages", &peaks, median, None);
    let private = in_new_servers(rig, WORKLOADS, |session| {
        peak_after_workload(session).and_then(|_| session.private_memory())
    })?;
    compare(
        "Private memory",
        &private,
        median,
        Some(PRIVATE_MEMORY_TARGET),
    );

    let (mut ours, mut peer) = (Session::start(rig, Ours)?, Session::start(rig, Peer)?);
    let [by_us, by_peer, floor] = interleave(
        CALLS,
        [
            &mut |round| ours.run(Run::Plain, round),
            &mut |round| peer.run(Run::Plain, round),
            &mut |_| run_without_a_server(rig),
        ],
    )?;
    compare("`run_shortcut`", &[by_us, by_peer], time, Some(RUN_TARGET));
    for (label, run) in RICHER_RUNS {
        let mut ours = |round| ours.run(run, round);
        let mut peer = |round| peer.run(run, round);
        let times = interleave(CALLS, [&mut ours, &mut peer])?;
        compare(label, &times, time, Some(RUN_TARGET));
    }
    let times = in_new_servers(rig, STARTS, |session| session.run(Run::Plain, 0))?;
    compare("… as a server's first call", &times, time, None);

    let times = interleave(CALLS, [&mut |_| ours.list(), &mut |_| peer.list()])?;
    compare("`list_shortcuts`, listing kept", &times, time, None);
    let times = in_new_servers(rig, STARTS, |session| session.list())?;
    compare("… as a server's first call", &times, time, None);

    row(&["Floor: the stand-in alone", &time(&floor), "", "", ""]);
    rig.check_history()
}

/// Each sample comes from a server that has just started.
fn in_new_servers(
    rig: &Rig,
    rounds: usize,
    measure: fn(&mut Session) -> Result<f64>,
) -> Result<[Samples; 2]> {
    let fresh = |server: Server| move |_| measure(&mut Session::start(rig, server)?);
    interleave(rounds, [&mut fresh(Ours), &mut fresh(Peer)])
}

fn peak_after_workload(session: &mut Session) -> Result<f64> {
    for round in 0..CALLS_IN_A_WORKLOAD {
        session.list()?;
        session.run(Run::Plain, round)?;
    }
    session.peak_memory()
}

fn run_without_a_server(rig: &Rig) -> Result<f64> {
    let (printed, took) = rig.run_directly("")?;
    ensure!(printed.ends_with("on 0 bytes"));
    Ok(took)
}

fn compare(
    label: &str,
    [ours, peer]: &[Samples; 2],
    show: fn(&Samples) -> String,
    target: Option<f64>,
) {
    let ratio = peer.median() / ours.median();
    let target = target.map(|target| verdict(&format!("{target}×"), ratio >= target));
    row(&[
        label,
        &show(ours),
        &show(peer),
        &report::ratio(ratio),
        &target.unwrap_or_default(),
    ]);
}
