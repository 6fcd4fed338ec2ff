//! How the results of the commands look.

use serde_json::Value;

use super::terminal::{is_interactive, table};
use crate::discovery::Found;
use crate::text::{counted, json_text};

const CHART_WIDTH: u64 = 30;

pub fn shortcuts(result: &Value) -> String {
    let found = items(&result["shortcuts"]);
    if !is_interactive() {
        return table(
            ["Name", "Folder", "Id"],
            found
                .iter()
                .map(|row| ["name", "folder", "id"].map(|key| text(&row[key]))),
        );
    }
    if found.is_empty() {
        return "No shortcuts.".to_owned();
    }
    let rows = found.iter().map(|row| {
        let star = if row["favorite"] == true { " ★" } else { "" };
        // An id is worth its width only where the name does not say which shortcut is meant.
        let has_duplicate = found
            .iter()
            .filter(|other| other["name"] == row["name"])
            .count()
            > 1;
        let id = if has_duplicate && row["id"].is_string() {
            format!(" ({})", text(&row["id"]))
        } else {
            String::new()
        };
        let purposes: Vec<_> = items(&row["purposes"])
            .iter()
            .rev()
            .take(2)
            .map(text)
            .collect();
        [
            format!("{}{id}{star}", text(&row["name"])),
            text(&row["folder"]),
            purposes.join("; "),
        ]
    });
    table(["Name", "Folder", "Used to"], rows)
}

pub fn history(history: &Value) -> String {
    let runs = items(&history["runs"]);
    let rows = runs.iter().map(|run| {
        [
            time(&run["time"]),
            text(&run["shortcut"]),
            duration(&run["ms"]),
            run["error"].as_str().unwrap_or("ok").to_owned(),
        ]
    });
    let table = table(["When", "Shortcut", "Took", "Result"], rows);
    match (is_interactive(), runs.len()) {
        (false, _) => table,
        (true, 0) => "No runs.".to_owned(),
        (true, shown) => format!(
            "{table}\n{shown} of {}.",
            counted(count(&history["total"]) as usize, "run")
        ),
    }
}

pub fn changes(result: &Value) -> String {
    let changes = items(&result["changes"]);
    if changes.is_empty() && is_interactive() {
        return "No changes.".to_owned();
    }
    let rows = changes.iter().map(|change| {
        let state = match (&change["outcome"], &change["can_undo"], &change["undone"]) {
            (_, Value::Bool(true), Value::Null) => "can be undone",
            (_, Value::Bool(true), _) => "partly undone",
            (_, _, Value::Number(_)) => "undone",
            (Value::String(outcome), ..) => outcome,
            _ => "final",
        };
        let details = items(&change["details"]).iter().take(2);
        let what = [&change["summary"]].into_iter().chain(details).map(text);
        [
            time(&change["time"]),
            text(&change["id"]),
            text(&change["part_of"]),
            state.to_owned(),
            Vec::from_iter(what).join(". "),
        ]
    });
    table(["When", "Id", "Part of", "State", "What"], rows)
}

pub fn undone(result: &Value) -> String {
    let line = |item: &Value| match item["error"].as_str() {
        Some(error) => format!("Not undone: {}: {error}\n", text(&item["item"])),
        None => format!("Undone: {}\n", text(&item["undone"])),
    };
    let lines: String = items(&result["results"]).iter().map(line).collect();
    let again = result["change"].as_str();
    lines
        + &again.map_or_else(String::new, |id| {
            format!("To redo it: shortcuts-mcp undo {id}")
        })
}

pub fn statistics(statistics: &Value) -> String {
    let rows = fields(&statistics["per-shortcut"]).map(|(name, record)| {
        [
            name.clone(),
            text(&record["count"]),
            rate(&record["success-rate"]),
            duration(&record["median"]),
            duration(&record["p95"]),
        ]
    });
    let table = table(["Shortcut", "Runs", "Succeeded", "Median", "p95"], rows);
    let total = count(&statistics["executions"]["total"]);
    if !is_interactive() {
        return table;
    }
    if total == 0 {
        return "No runs.".to_owned();
    }
    let mut sections = vec![
        format!(
            "{}, {} succeeded. Median {}, p95 {}.\n",
            counted(total as usize, "run"),
            rate(&statistics["success-rate"]),
            duration(&statistics["timing"]["median"]),
            duration(&statistics["timing"]["p95"])
        ),
        table,
        chart(&statistics["trend"]["runs-by-day"]),
    ];
    let usual: Vec<_> = fields(&statistics["usual-at-this-hour"])
        .map(|(name, _)| crate::text::one_line(name))
        .collect();
    sections
        .extend((!usual.is_empty()).then(|| format!("Usual at this hour: {}\n", usual.join(", "))));
    sections.join("\n")
}

pub fn actions(found: &[Found]) -> String {
    let rows = found.iter().map(|found| {
        [
            found.action.id.clone(),
            found.effect().to_string(),
            found.headline(),
        ]
    });
    table(["Action", "Effect", "Does"], rows)
}

/// The doctor's report looks the same in a terminal and a pipe, because it is meant to be pasted.
pub fn report(report: &Value) -> String {
    let line = |check: &Value| {
        let fix = check["fix"]
            .as_str()
            .map(|fix| format!("{:9}{fix}\n", ""))
            .unwrap_or_default();
        format!(
            "{:9}{}: {}\n{fix}",
            text(&check["status"]),
            text(&check["check"]),
            text(&check["detail"])
        )
    };
    let lines: String = items(&report["checks"]).iter().map(line).collect();
    format!(
        "shortcuts-mcp {}\n{lines}{}.",
        text(&report["version"]),
        counted(count(&report["problems"]) as usize, "problem")
    )
}

fn chart(runs_by_day: &Value) -> String {
    let most = fields(runs_by_day)
        .map(|(_, runs)| count(runs))
        .max()
        .unwrap_or(0);
    if most == 0 {
        return String::new();
    }
    let line = |(day, runs): (&String, &Value)| {
        let day = day
            .parse::<jiff::civil::Date>()
            .map_or_else(|_| day.clone(), |day| day.strftime("%a %e %b").to_string());
        format!(
            "{day} │{} {runs}\n",
            "█".repeat((count(runs) * CHART_WIDTH).div_ceil(most) as usize)
        )
    };
    fields(runs_by_day).map(line).collect()
}

/// Formats a time for the eye in a terminal, and with its offset in a pipe.
fn time(time: &Value) -> String {
    match is_interactive() {
        true => text(time).replace('T', " ").chars().take(19).collect(),
        false => text(time),
    }
}

/// Formats a duration with its unit in a terminal, and as bare milliseconds in a pipe.
fn duration(milliseconds: &Value) -> String {
    match count(milliseconds) {
        _ if milliseconds.is_null() => String::new(),
        bare if !is_interactive() => bare.to_string(),
        short @ 0..1000 => format!("{short} ms"),
        long => format!("{:.1} s", long as f64 / 1000.0),
    }
}

/// Formats a rate as a percentage in a terminal, and as a number from 0 to 1 in a pipe.
fn rate(rate: &Value) -> String {
    if is_interactive() && !rate.is_null() {
        format!("{:.1}%", rate.as_f64().unwrap_or(0.0) * 100.0).replace(".0%", "%")
    } else {
        text(rate)
    }
}

fn text(value: &Value) -> String {
    json_text(value.clone())
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
