//! The command line. Whatever reaches the Mac is a call through the dispatcher, under its policy.

mod allowed;
mod arguments;
mod commands;
pub mod install;
mod terminal;
mod views;

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::arguments::{Arguments, Command};
use crate::macos::responsible;
use crate::workflows::sandbox;
use crate::{Assembly, apps, assemble, mcp, settings};

const EXIT_BAD_SETTING: u8 = 2;

pub fn main() -> ExitCode {
    // These two are for other programs, so they are in neither the help nor the completions.
    let internal = match std::env::args_os().nth(1) {
        Some(first) if first == sandbox::COMMAND => Some(sandbox::serve()),
        Some(first) if first == "--bundle-switches" => Some(print_bundle_switches()),
        _ => None,
    };
    if let Some(outcome) = internal {
        return outcome.map_or_else(
            |error| report(&error, ExitCode::FAILURE),
            |()| ExitCode::SUCCESS,
        );
    }
    let arguments = Arguments::parse();
    // Only this crate's lines are logged, because rmcp's hold whole requests and results.
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), arguments.settings.log);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(io::stderr))
        .with(only_ours)
        .init();

    // `install` only writes the setting into a client's file, so it needs no restart.
    if arguments.settings.own_permissions
        && !matches!(arguments.command, Some(Command::Install { .. }))
        && let Err(error) = responsible::restart_as_responsible()
    {
        tracing::warn!("The permissions stay with the app that started this server: {error}.");
    }

    let assembled = settings::reject_unknown_variables().and_then(|()| {
        let home = dirs::home_dir().context("The home folder is unknown. Set HOME.")?;
        assemble(&arguments.settings, home)
    });
    let assembly = match assembled {
        Ok(assembly) => assembly,
        Err(error) => return report(&error, ExitCode::from(EXIT_BAD_SETTING)),
    };
    match run(arguments, assembly) {
        Ok(code) => code,
        // `shortcuts-mcp list | head` is not a failure.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => report(&error, ExitCode::FAILURE),
    }
}

fn run(
    arguments: Arguments,
    Assembly {
        dispatcher,
        discovery,
    }: Assembly,
) -> anyhow::Result<ExitCode> {
    // The work is waiting on processes, so more threads would only cost start-up time and memory.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let is_server = arguments.command.is_none();
    let result = runtime.block_on(async {
        let work = async {
            if let Err(error) = dispatcher.check_family_rules().await {
                return Ok(report(&error, ExitCode::from(EXIT_BAD_SETTING)));
            }
            match arguments.command {
                Some(command) => commands::run(command, &dispatcher, &discovery).await,
                None => {
                    terminal::explain_if_started_by_hand();
                    let job_after = Duration::from_secs(arguments.settings.job_after);
                    mcp::serve(Arc::clone(&dispatcher), discovery, job_after)
                        .await
                        .map(|()| ExitCode::SUCCESS)
                }
            }
        };
        // The work stays polled after a signal, so that a call can clean up and say how far it got.
        let interrupted = async {
            stop_signal().await?;
            dispatcher.cancel_calls().await;
            tokio::time::sleep(Duration::from_millis(20)).await;
            Ok(if is_server {
                ExitCode::SUCCESS
            } else {
                ExitCode::FAILURE
            })
        };
        let result = tokio::select! {
            biased;
            result = interrupted => result,
            result = work => result,
        };
        dispatcher.shut_down().await;
        result
    });
    // This drops every task, which kills any child that is left. A pending read of stdin cannot
    // be cancelled, so it is not waited for.
    runtime.shutdown_background();
    result
}

/// `cargo xtask manifest` writes these into `manifest.json`.
fn print_bundle_switches() -> anyhow::Result<()> {
    let switches = Vec::from_iter(apps::ALL.iter().filter_map(|app| app.bundle_switch));
    Ok(terminal::print(&serde_json::to_string(&switches)?)?)
}

async fn stop_signal() -> io::Result<()> {
    let (mut terminate, mut interrupt, mut hang_up) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
        signal(SignalKind::hangup())?,
    );
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        _ = hang_up.recv() => {}
    }
    Ok(())
}

fn report(error: &anyhow::Error, code: ExitCode) -> ExitCode {
    terminal::remark(&format!("error: {error:#}"));
    code
}
