//! The self-test of what is below the actions: the server's scripts, `osascript`, `sips` and the
//! apps' dictionaries.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use crate::action::Context;
use crate::apps;
use crate::apps::kit::Mac;
use crate::finding::Finding;
use crate::macos::apple_events::{BRIDGE, Op, Value};
use crate::macos::source_form;
use crate::macos::source_form::Value as Source;
use crate::macos::{ScriptError, System, private_file, private_folder, private_text_file};
use crate::task::blocking;
use crate::{scripts, shortcuts};

/// Text with the kinds of character that tools tend to mangle.
pub const AWKWARD_TEXT: &str = "one \"two\" \\n\n\tthrée, {四} 🎵";

/// Every script that the server runs, for the self-test to compile.
const SCRIPTS: &[(&str, &str)] = &[
    ("run_shortcut.applescript", shortcuts::RUN_SCRIPT),
    ("confirm.applescript", crate::policy::dialog::SCRIPT),
    ("bridge.js", BRIDGE),
    ("paste.js", apps::mail::PASTE_SCRIPT),
    ("desktop.js", apps::system::SCRIPT),
    ("pdf.js", crate::documents::reader::PDF_SCRIPT),
    ("sharing.js", apps::kit::SHARING_SCRIPT),
    ("trash.js", apps::finder::TRASH_SCRIPT),
    ("run_javascript.js", scripts::JAVASCRIPT_RUNNER),
    ("eventkit.js", apps::eventkit::SCRIPT),
];
const PROBE_SCRIPT: &str = include_str!("probe.applescript");
const DEADLINE: Duration = Duration::from_secs(60);
/// A PNG of one grey pixel, in hex.
const PNG: &str = "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b550000000a49444154789c636800000082008177cd72b60000000049454e44ae426082";

type Found = Result<String, String>;

pub async fn run(mac: &Arc<Mac>, context: &Context) -> Vec<Finding> {
    context.set_status("Running the self-test");
    let system = &mac.system;
    let mut checks = Vec::new();
    for (name, source) in SCRIPTS {
        checks.push(Finding::probe(
            &format!("compile {name}"),
            compile(system, name, source).await,
        ));
    }
    let tried = [
        (
            "AppleScript: text, files and arguments",
            round_trip(system).await,
        ),
        ("AppleScript: error numbers", error_number(system).await),
        ("JXA worker: values", worker_values(mac, context).await),
        ("scripts", scripts::probe(mac, context).await),
        (
            "manifest templates",
            scripts::manifests::probe(mac, context).await,
        ),
        (
            "confirmation dialog",
            crate::policy::dialog::probe(system).await,
        ),
        ("image previews", preview(system).await),
        ("dictionaries", dictionaries(mac).await),
    ];
    checks.extend(tried.map(|(name, found)| Finding::probe(name, found)));
    checks
}

async fn compile(system: &System, name: &str, source: &str) -> Found {
    let folder = private_folder().map_err(text)?;
    let language = if name.ends_with(".js") {
        "JavaScript"
    } else {
        "AppleScript"
    };
    let compiler = system
        .program("osacompile")
        .args(["-l", language, "-o"])
        .arg(folder.path().join("probe.scpt"))
        .args(["-e", source]);
    let finished = compiler.run(DEADLINE).await.map_err(text)?;
    if finished.status.success() {
        Ok("compiles".to_owned())
    } else {
        Err(finished.error_message())
    }
}

async fn round_trip(system: &System) -> Found {
    let file = private_text_file(AWKWARD_TEXT).map_err(text)?;
    let printed = system
        .applescript(
            PROBE_SCRIPT,
            vec![file.to_path_buf().into(), "-e é".into()],
            DEADLINE,
        )
        .await
        .map_err(text)?;
    let Source::List(items) = source_form::parse(&printed).map_err(text)? else {
        return Err("the result is not a list".to_owned());
    };
    match &items[..] {
        [Source::Text(read), ..] if read != AWKWARD_TEXT => {
            Err(format!("the text came back as {read:?}"))
        }
        [_, Source::File(hfs), _]
            if system.path_from_hfs(hfs).canonicalize().ok() != file.canonicalize().ok() =>
        {
            Err("an alias does not lead back to its file".to_owned())
        }
        [Source::Text(_), Source::File(_), Source::Text(argument)] if argument == "-e é" => {
            Ok(format!(
                "intact, with line breaks {}",
                if printed.contains('\n') {
                    "raw"
                } else {
                    "escaped"
                }
            ))
        }
        _ => Err("the items came back as other types, or the argument was altered".to_owned()),
    }
}

async fn error_number(system: &System) -> Found {
    match system
        .applescript(
            PROBE_SCRIPT,
            vec!["/no such file (1)".into(), "".into()],
            DEADLINE,
        )
        .await
    {
        Err(ScriptError::Failed(failure)) if failure.number < 0 => {
            Ok(format!("a missing file gives {}", failure.number))
        }
        Err(other) => Err(text(other)),
        Ok(_) => Err("a missing file gave no error".to_owned()),
    }
}

async fn worker_values(mac: &Arc<Mac>, context: &Context) -> Found {
    let record = Value::record([("page count", Value::from(1.5)), ("none", Value::Null)]);
    let sent = Value::List(vec![
        AWKWARD_TEXT.into(),
        Value::Date(Timestamp::UNIX_EPOCH),
        Value::File("/usr/bin".to_owned()),
        record,
    ]);
    let mut session = mac
        .engine
        .local_session("self-test", None, &context.cancel)
        .await
        .map_err(text)?;
    match session
        .one(Op::local("echo", json!({"value": sent})))
        .await
        .map_err(text)?
    {
        returned if returned == sent => Ok("text, dates, files and records are intact".to_owned()),
        returned => Err(format!("they came back as {}", returned.to_json())),
    }
}

async fn preview(system: &System) -> Found {
    let file = private_file(&hex::decode(PNG).map_err(text)?, ".png").map_err(text)?;
    let made = crate::documents::images::preview(system, &file, usize::MAX).await;
    made.filter(|image| infer::image::is_jpeg(&image.bytes))
        .map(|_| "sips makes a JPEG".to_owned())
        .ok_or_else(|| "sips made no JPEG".to_owned())
}

/// Loads every app's dictionary. Only Apple's apps are named if they fail, as which others a person
/// has is their own business.
async fn dictionaries(mac: &Arc<Mac>) -> Found {
    let installed = Arc::clone(&mac.installed);
    let load = move || {
        let apps = installed.all();
        let scriptable: Vec<_> = apps
            .iter()
            .filter(|found| found.dictionary.is_some())
            .collect();
        let broken: Vec<_> = scriptable
            .iter()
            .filter(|found| installed.dictionary(found).is_err())
            .map(|found| &found.app)
            .collect();
        let apples: Vec<_> = broken
            .iter()
            .filter(|app| app.bundle_id.starts_with("com.apple."))
            .map(|app| &*app.name)
            .collect();
        let detail = format!(
            "{} of {} load",
            scriptable.len() - broken.len(),
            scriptable.len()
        );
        if apples.is_empty() && !scriptable.is_empty() {
            Ok(detail)
        } else {
            Err(format!("{detail}; not {}", apples.join(", ")))
        }
    };
    blocking(load).await.map_err(text)?
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
