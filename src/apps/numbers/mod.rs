//! Numbers, by Apple events, on the documents that it has open.

mod add;
mod append;
mod area;
mod block;
mod dates;
mod delete;
mod entry;
mod format;
mod grid;
mod headers;
mod lines;
mod list;
mod open;
mod place;
mod probe;
mod read;
mod rename;
mod save;
mod sort;
mod style;
mod table;
mod workspace;
mod write;
mod writer;

#[cfg(fuzzing)]
pub use self::area::Area;

use std::sync::Arc;

use self::place::Place;
use self::table::Table;
use self::workspace::Workspace;
use crate::action::{Action, Context, Planned};
use crate::apps::kit::legacy::Reading;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::App;
use crate::macos::apple_events::{Op, Session};
use crate::policy::Effect;
use crate::task::blocking;

/// Newest first. The 2026 release installs beside the earlier one.
const BUNDLE_IDS: [&str; 2] = ["com.apple.Numbers", "com.apple.iWork.Numbers"];

/// For the policy, both releases are one app.
fn app() -> App {
    let mut app = App::new("Numbers", BUNDLE_IDS[1]);
    app.aliases = [BUNDLE_IDS[0], BUNDLE_IDS[1], "Numbers Creator Studio"]
        .map(String::from)
        .into();
    app
}

async fn session(mac: &Mac, context: &Context) -> Result<Session> {
    let release = release(mac, context).await?;
    mac.engine.session(&release, &context.cancel).await
}

/// The one that is running, or else the newest.
async fn release(mac: &Mac, context: &Context) -> Result<App> {
    let installed = Arc::clone(&mac.installed);
    let is_release = |app: &App| BUNDLE_IDS.contains(&app.bundle_id.as_str());
    let all = blocking(move || installed.matching(&is_release)).await?;
    let releases: Vec<App> = BUNDLE_IDS
        .iter()
        .filter(|id| all.iter().any(|found| found.app.bundle_id == **id))
        .map(|id| App {
            bundle_id: (*id).to_owned(),
            ..app()
        })
        .collect();
    let Some(newest) = releases.first() else {
        return Err(Error::new(
            ErrorKind::Unavailable,
            "Numbers is not in an Applications folder. It needs macOS, and comes from the App Store.",
        ));
    };
    if releases.len() > 1 {
        for release in &releases {
            let mut session = mac.engine.session(release, &context.cancel).await?;
            if session.is_running().await? {
                return Ok(release.clone());
            }
        }
    }
    Ok(newest.clone())
}

/// A change's errors, preview and result show names and cells, so the rules for reading bind it.
async fn look_to_plan(mac: &Mac, context: &Context) -> Result<(Session, Workspace)> {
    let reading = Reading {
        action: "numbers.read",
        app: app(),
        summary: "Look something up in Numbers",
        reads_content: false,
    };
    reading.admit(context).await?;
    look(mac, context).await
}

async fn table_to_plan(mac: &Mac, place: &Place, context: &Context) -> Result<(Session, Table)> {
    let (mut session, workspace) = look_to_plan(mac, context).await?;
    let table = workspace.table(&mut session, place).await?;
    Ok((session, table))
}

/// Numbers then stays open at shutdown, since it may hold changes that are not saved.
async fn session_to_change(mac: &Mac, context: &Context) -> Result<Session> {
    let mut session = session(mac, context).await?;
    session.leave_app_running();
    Ok(session)
}

async fn look(mac: &Mac, context: &Context) -> Result<(Session, Workspace)> {
    let mut session = session_to_change(mac, context).await?;
    let workspace = Workspace::with_ids(&mut session).await?;
    Ok((session, workspace))
}

/// The table of a plan as it is now: a dialog may have come between.
async fn table_to_change(
    mac: &Mac,
    planned: &Table,
    context: &Context,
) -> Result<(Session, Table)> {
    let (mut session, mut table) = (session_to_change(mac, context).await?, planned.clone());
    match table.refresh(&mut session).await {
        Err(error) if error.kind == ErrorKind::NotFound => Err(workspace::gone(&table.label())),
        outcome => outcome.map(|()| (session, table)),
    }
}

/// Comes after a change, so its failure must not hide that.
async fn activate(session: &mut Session) -> Result<()> {
    let activated = session.one(Op::command("activate", None, [])).await;
    activated.map(drop).map_err(Error::unconfirmed)
}

/// `place` says where: see [`Table::label`].
fn draft(effect: Effect, summary: String, place: String) -> Planned {
    let mut plan = Planned::legacy_draft(effect, summary);
    plan.targets.push(("In", place));
    plan
}

fn changed_meanwhile() -> Error {
    Error::failed("The table changed in the meantime, so nothing was done. Read it again.")
}

fn ignored(what: &str) -> Error {
    Error::failed(format!(
        "Numbers reported no error, but did not {what}. The table or the document may be locked."
    ))
}

pub static APP: AppDescriptor = AppDescriptor {
    aliases: &["Numbers Creator Studio"],
    lookup_action: "numbers.read",
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 120,
        title: "Numbers",
        rule: "app:Numbers",
        ability: "read, edit, save and export your spreadsheets",
    }),
    ..AppDescriptor::new(
        "Numbers",
        &["com.apple.iWork.Numbers", "com.apple.Numbers"],
        actions,
    )
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let actions = [
        Action::new("numbers.list", Effect::Read, "List the spreadsheets open in Numbers, with their sheets and tables.", mac, list::plan)
            .returns::<list::Listing>()
            .keywords("workbook documents tabs worksheets active current which size"),
        Action::new("numbers.read", Effect::Read, "Read a table or range of a spreadsheet open in Numbers.", mac, read::plan)
            .tool("numbers_read")
            .returns::<read::Cells>()
            .keywords("cell values rows column formula total figures data budget expenses sheet workbook look up"),
        Action::new("numbers.append", Effect::Write, "Add rows to a Numbers table by header name. To change cells, use the action numbers.write.", mac, append::plan)
            .tool("numbers_append")
            .returns::<append::Appended>()
            .keywords("spreadsheet sheet log record entry receipt expense purchase tracker ledger bottom line"),
        Action::new("numbers.write", Effect::Write, "Write values or formulas into cells of a Numbers table, which grows to fit. Returns what they held.", mac, write::plan)
            .returns::<write::Overwritten>()
            .keywords("spreadsheet sheet set change update enter put fill type correct sum range budget"),
        Action::new("numbers.add", Effect::Write, "Make a new spreadsheet in Numbers, or add an empty sheet, table, rows or columns.", mac, add::plan)
            .returns::<add::Added>()
            .keywords("create insert blank start workbook document tab worksheet above before"),
        Action::new("numbers.delete", Effect::Delete, "Clear cells, or delete rows, columns, a table or a sheet in Numbers.", mac, delete::plan)
            .returns::<delete::Deleted>()
            .keywords("spreadsheet remove erase wipe empty drop range tab worksheet"),
        Action::new("numbers.rename", Effect::Write, "Rename a sheet or a table in Numbers.", mac, rename::plan)
            .returns::<rename::Renamed>()
            .keywords("spreadsheet tab worksheet title call name"),
        Action::new("numbers.sort", Effect::Write, "Sort a Numbers table by a column, or transpose it.", mac, sort::plan)
            .returns::<sort::Sorted>()
            .keywords("spreadsheet sheet order rank alphabetical ascending descending swap flip rows"),
        Action::new("numbers.format", Effect::Write, "Set the format, font, colours, alignment or size of cells in Numbers, or merge or unmerge them.", mac, format::plan)
            .returns::<format::Formatted>()
            .keywords("spreadsheet style bold italic highlight color currency percent checkbox width height resize wider wrap header row column"),
        Action::new("numbers.open", Effect::Write, "Open a Numbers, Excel or CSV file in Numbers.", mac, open::plan)
            .returns::<list::Described>()
            .keywords("spreadsheet workbook load import xlsx"),
        Action::new("numbers.save", Effect::Write, "Save a Numbers spreadsheet, or export it as PDF, Excel or CSV.", mac, save::plan)
            .returns::<save::Saved>()
            .keywords("workbook convert xlsx copy file keep changes"),
    ];
    actions
        .into_iter()
        .map(|action| action.in_app(app()))
        .collect()
}
