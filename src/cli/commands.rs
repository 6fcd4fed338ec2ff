//! Turns each subcommand into an action call, and prints the result.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use clap::CommandFactory;
use serde_json::{Value, json};

use super::arguments::{Arguments, Command, Format, HistoryArgs};
use super::{allowed, terminal, views};
use crate::action::{Dispatcher, Output, declarations};
use crate::cli::install::{self, Launch};
use crate::discovery::{Discovery, Found};
use crate::store::read_bounded;
use crate::text::{json_text, replace_lone_surrogates};

/// This is more than any action takes. It stops the reading of an endless pipe, whose text the
/// action then refuses as too long.
const MAX_INPUT_MB: u64 = 40;

const BEST_MATCHES: usize = 20;

pub async fn run(
    command: Command,
    dispatcher: &Arc<Dispatcher>,
    discovery: &Discovery,
) -> anyhow::Result<ExitCode> {
    match command {
        Command::List {
            query,
            folder,
            limit,
            format,
        } => {
            let arguments = json!({"query": query.join(" "), "folder": folder, "limit": limit.unwrap_or(u32::MAX)});
            show(
                &call(dispatcher, "shortcuts.list", arguments).await?,
                &format,
                views::shortcuts,
            )
        }
        Command::Run {
            name,
            input,
            files,
            purpose,
            timeout,
        } => {
            let files = files
                .iter()
                .map(std::path::absolute)
                .collect::<io::Result<Vec<_>>>()?;
            let files = serde_json::to_value(files)?;
            let input = or_stdin(input).await?;
            let arguments = json!({"name": name, "input": input, "files": files, "purpose": purpose, "timeout_seconds": timeout});
            print(call(dispatcher, "shortcuts.run", arguments).await?)
        }
        Command::View { name } => {
            print(call(dispatcher, "shortcuts.view", json!({"name": name})).await?)
        }
        Command::History { runs, failed } => {
            let history = usage(dispatcher, "history", &runs, failed).await?;
            show(&history, &runs.format, views::history)
        }
        Command::Stats { runs } => show(
            &usage(dispatcher, "statistics", &runs, false).await?,
            &runs.format,
            views::statistics,
        ),
        Command::Actions {
            query, types: true, ..
        } => {
            let mut all = discovery.search(dispatcher, "").await;
            all.extend(discovery.search(dispatcher, &query.join(" ")).await);
            terminal::print(&declarations(all.iter().map(|found| &*found.action)))
        }
        Command::Workflow {
            file,
            input,
            preview,
            atomic,
            timeout,
        } => {
            let code = read_code(file).await?;
            let arguments = json!({"code": code, "input": input, "preview": preview, "atomic": atomic, "timeout_seconds": timeout});
            print(call(dispatcher, "workflows.run", arguments).await?)
        }
        Command::Actions { query, format, .. } => {
            let mut found = discovery.search(dispatcher, &query.join(" ")).await;
            if !query.is_empty() {
                found.truncate(BEST_MATCHES);
            }
            if format.json {
                let describe = |found: &Found| {
                    let mut described = found.describe_with_schemas();
                    described["tool"] = found.action.name_as_tool().into();
                    described["returns"] = found.action.result_form().into();
                    described
                };
                print(found.iter().map(describe).collect())
            } else {
                terminal::print(&views::actions(&found))
            }
        }
        Command::Changes {
            until,
            forget: true,
            ..
        } => print(call(dispatcher, "changes.forget", json!({"until": until})).await?),
        Command::Changes {
            query,
            since,
            until,
            limit,
            format,
            ..
        } => {
            let arguments =
                json!({"query": query.join(" "), "since": since, "until": until, "limit": limit});
            let changes = call(dispatcher, "changes.search", arguments).await?;
            show(&changes, &format, views::changes)
        }
        Command::Undo {
            id,
            since,
            preview,
            format,
        } => {
            let arguments = json!({"id": id, "since": since});
            if preview {
                print(call_preview(dispatcher, "changes.undo", arguments).await?)
            } else {
                let undone = call(dispatcher, "changes.undo", arguments).await?;
                show(&undone, &format, views::undone)?;
                return Ok(ExitCode::from(u8::from(undone["failed"].is_number())));
            }
        }
        Command::Allowed(arguments) => {
            allowed::run(&arguments, dispatcher.gate().store())?;
            Ok(())
        }
        Command::Doctor {
            request,
            full_disk_access,
            self_test,
            shortcut,
            echo_shortcut,
            create_shortcut,
            format,
        } => {
            let arguments = json!({
                "request": request,
                "full_disk_access": full_disk_access,
                "self_test": self_test,
                "shortcut": shortcut,
                "echo_shortcut": echo_shortcut,
                "create_shortcut": create_shortcut,
            });
            let report = call(dispatcher, "doctor.check", arguments).await?;
            show(&report, &format, views::report)?;
            return Ok(if report["problems"] == 0 {
                ExitCode::SUCCESS
            } else {
                ExitCode::FAILURE
            });
        }
        Command::Call {
            id,
            arguments,
            preview,
        } => {
            let text = or_stdin(arguments).await?;
            let mut text = text.unwrap_or_else(|| "{}".to_owned()).into_bytes();
            replace_lone_surrogates(&mut text);
            let arguments =
                serde_json::from_slice(&text).context("The arguments are not valid JSON")?;
            if preview {
                print(call_preview(dispatcher, &id, arguments).await?)
            } else {
                print(call(dispatcher, &id, arguments).await?)
            }
        }
        Command::Install { client, print, add } => {
            let launch = Launch::of_this_program(&Arguments::command().get_matches(), add)?;
            terminal::print(&if print {
                if let Some(note) = launch.binary.missing_copy_note() {
                    terminal::remark(&note);
                }
                install::snippet(client, &launch)?
            } else {
                install::install(client, &launch).await?
            })
        }
        Command::Uninstall { client } => terminal::print(&install::uninstall(client)?),
        Command::Completions { shell } => {
            terminal::print(&install::completions(shell, Arguments::command()))
        }
    }?;
    Ok(ExitCode::SUCCESS)
}

/// A terminal or a pipe takes a result of any length and waits for it, so there are no pages or jobs.
async fn call(
    dispatcher: &Arc<Dispatcher>,
    action: &str,
    arguments: Value,
) -> anyhow::Result<Value> {
    let context = dispatcher.context(usize::MAX);
    let output =
        terminal::with_spinner(context.status(), dispatcher.run(action, arguments, context))
            .await?;
    Ok(with_notes(output))
}

async fn call_preview(
    dispatcher: &Arc<Dispatcher>,
    action: &str,
    arguments: Value,
) -> anyhow::Result<Value> {
    let context = dispatcher.context(usize::MAX);
    Ok(with_notes(
        dispatcher.preview(action, arguments, context).await?,
    ))
}

async fn usage(
    dispatcher: &Arc<Dispatcher>,
    section: &str,
    runs: &HistoryArgs,
    failed: bool,
) -> anyhow::Result<Value> {
    let arguments = json!({
        "resources": [section],
        "shortcut": runs.shortcut,
        "since": runs.since,
        "until": runs.until,
        "limit": runs.limit,
        "failed": failed,
    });
    Ok(call(dispatcher, "shortcuts.usage", arguments).await?[section].take())
}

/// Notes go to stderr, so that stdout holds only the result.
fn with_notes(output: Output) -> Value {
    output.notes.iter().for_each(|note| terminal::remark(note));
    output.value
}

fn show(value: &Value, format: &Format, view: fn(&Value) -> String) -> io::Result<()> {
    terminal::print(&if format.json {
        value.to_string()
    } else {
        view(value)
    })
}

fn print(value: Value) -> io::Result<()> {
    terminal::print(&json_text(value))
}

async fn read_code(file: PathBuf) -> anyhow::Result<String> {
    if file.as_os_str() == "-" {
        return Ok(or_stdin(Some("-".to_owned())).await?.unwrap_or_default());
    }
    let bytes = read_bounded(&file, MAX_INPUT_MB)
        .with_context(|| format!("Could not read {}", file.display()))?;
    let (code, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(
        !is_malformed,
        "{} is not UTF-8. Save it as that.",
        file.display()
    );
    Ok(code.into_owned())
}

async fn or_stdin(given: Option<String>) -> anyhow::Result<Option<String>> {
    if given.as_deref() != Some("-") {
        return Ok(given);
    }
    let read =
        tokio::task::spawn_blocking(|| io::read_to_string(io::stdin().take(MAX_INPUT_MB << 20)));
    read.await?
        .map(Some)
        .context("Could not read stdin as text")
}
