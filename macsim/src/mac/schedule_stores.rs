//! The few columns of Calendar's and Reminders' databases that are modelled, and time zones.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, params_from_iter};
use serde_json::Value;

use super::HOME;

pub const CALENDAR: &str = "Library/Group Containers/group.com.apple.calendar";
pub const REMINDERS: &str = "Library/Group Containers/group.com.apple.reminders";

/// Each table's definition, such as `Store (name TEXT)`, and its rows.
pub type Tables = BTreeMap<String, Vec<Vec<Value>>>;

/// Replaces tables in one of an app's files. Without Full Disk Access there is nowhere to write.
pub fn write(root: &Path, is_calendar: bool, file: &str, tables: &Tables) -> Result<()> {
    let top = root
        .join(HOME)
        .join(if is_calendar { CALENDAR } else { REMINDERS });
    if !top.is_dir() {
        return Ok(());
    }
    let file = top.join(file);
    fs::create_dir_all(file.parent().unwrap_or(&top))?;
    let mut connection = Connection::open(file)?;
    connection.execute_batch("PRAGMA synchronous = OFF")?;
    let transaction = connection.transaction()?;
    for (definition, rows) in tables {
        let name = definition.split(' ').next().unwrap_or_default();
        transaction.execute_batch(&format!(
            "DROP TABLE IF EXISTS {name}; CREATE TABLE {definition}"
        ))?;
        for row in rows {
            let places = vec!["?"; row.len()].join(", ");
            let mut insert =
                transaction.prepare_cached(&format!("INSERT INTO {name} VALUES ({places})"))?;
            insert.execute(params_from_iter(row.iter().map(cell)))?;
        }
    }
    Ok(transaction.commit()?)
}

fn cell(value: &Value) -> Cell {
    match value {
        Value::String(text) => Cell::Text(text.clone()),
        Value::Bool(flag) => Cell::Integer((*flag).into()),
        other => other.as_f64().map_or(Cell::Null, Cell::Real),
    }
}

/// Returns by how many milliseconds a zone's clocks are ahead of UTC at a time.
pub fn zone_offset(zone: &str, milliseconds: i64) -> Result<i64> {
    let offset = TimeZone::get(zone)?.to_offset(Timestamp::from_millisecond(milliseconds)?);
    Ok(i64::from(offset.seconds()) * 1000)
}
