//! What Calendar and Reminders share: the choice between EventKit and Apple events, calendars and
//! lists, dates, alarms and recurrence. Every rule is in Rust, so that it holds on both routes.

mod access;
pub mod alarm;
mod backend;
pub mod change;
pub mod columns;
pub mod container_actions;
mod container_edit;
pub mod moment;
mod rule;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::access::permission_check;
pub use self::backend::{Backend, Labels, Route, Service};
pub use self::rule::Rule;

pub const SCRIPT: &str = include_str!("eventkit.js");

/// Which of the two apps is meant, numbered as EventKit's `EKEntityType`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Entity {
    Events = 0,
    Reminders = 1,
}

impl Entity {
    fn app_name(self) -> &'static str {
        ["Calendar", "Reminders"][self as usize]
    }

    /// What holds its items, in results and in the app's dictionary alike.
    fn container(self) -> &'static str {
        ["calendar", "list"][self as usize]
    }

    fn containers(self) -> &'static str {
        ["calendars", "lists"][self as usize]
    }

    /// The dictionary's term for a container's items.
    fn items(self) -> &'static str {
        ["events", "reminders"][self as usize]
    }

    /// The permission's name in System Settings.
    fn permission(self) -> &'static str {
        ["Calendars", "Reminders"][self as usize]
    }
}

/// A result about dates. It also says what day it is, which a model does not know.
#[derive(Serialize, JsonSchema)]
pub struct Dated<Content> {
    now: String,
    #[serde(flatten)]
    content: Content,
}

pub fn dated<Content>(content: Content) -> Dated<Content> {
    let now = moment::now_described();
    Dated { now, content }
}

// LEGACY: all below. Contacts imports `require_few`, and Music and Safari `choose` and `nearly`.
use crate::error::{Error, Result};
use crate::text::{quoted, rank};

/// For a list of items to look up or change one by one.
pub fn require_few(count: usize) -> Result<()> {
    const MAX_AT_ONCE: usize = 500;
    if count > MAX_AT_ONCE {
        return Err(Error::bad_input(format!(
            "Give at most {MAX_AT_ONCE} items at a time, not {count}."
        )));
    }
    Ok(())
}

/// For a name that stands for an id. Each choice is described with its id.
pub fn choose<T>(
    noun: &str,
    name: &str,
    mut found: Vec<T>,
    describe: impl Fn(&T) -> String,
) -> Result<T> {
    if found.len() > 1 {
        return Err(several(noun, name, found.len(), found.iter().map(describe)));
    }
    found.pop().ok_or_else(|| missing(noun, name))
}

fn several(noun: &str, name: &str, count: usize, choices: impl Iterator<Item = String>) -> Error {
    const SHOWN: usize = 10;
    Error::bad_input(format!(
        "{count} {noun}s are called {}. Give an id, such as: {}.",
        quoted(name),
        choices.take(SHOWN).collect::<Vec<_>>().join("; ")
    ))
}

/// A sentence for words that matched none of these titles, if any is close.
fn nearest_titles(wanted: &str, mut titles: Vec<String>) -> Option<String> {
    titles.sort();
    titles.dedup();
    let nearest = rank::nearest(wanted, titles.iter().map(String::as_str));
    let nearest: Vec<_> = nearest
        .into_iter()
        .map(|index| quoted(&titles[index]))
        .collect();
    (!nearest.is_empty()).then(|| format!("The nearest titles are: {}.", nearest.join(", ")))
}

/// For a name that is no whole title. `near` describes those that have it in theirs, and failing
/// that, it may be like one of the `other_titles`.
pub fn nearly(
    noun: &str,
    name: &str,
    near: impl Iterator<Item = String>,
    other_titles: Vec<String>,
) -> Error {
    let near: Vec<_> = near.take(5).collect();
    if near.is_empty() {
        return missing_but(noun, name, nearest_titles(name, other_titles));
    }
    Error::not_found(format!(
        "No {noun} has the whole title {}. Give one of these ids: {}.",
        quoted(name),
        near.join("; ")
    ))
}

fn missing(noun: &str, name: &str) -> Error {
    missing_but(noun, name, None)
}

fn missing_but(noun: &str, name: &str, nearest: Option<String>) -> Error {
    Error::not_found(format!(
        "No {noun} has the id or title {}. {}",
        quoted(name),
        nearest.as_deref().unwrap_or("Search for it again.")
    ))
}
