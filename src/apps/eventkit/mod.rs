//! What Calendar and Reminders share: the choice between EventKit and Apple events, calendars and
//! lists, dates, alarms and recurrence. The rules are here and in those two modules, above both routes.

mod access;
pub mod alarm;
pub mod change;
mod container;
mod container_changes;
pub mod containers;
mod expand;
pub mod moment;
mod rule;
mod store;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::access::permission_check;
pub use self::container::Container;
pub use self::rule::Rule;
pub use self::store::{Route, Store};
use crate::action::{Action, Output};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Reading;
use crate::apps::kit::legacy::words;
use crate::error::{Error, Result};
use crate::macos::App;
pub use crate::text::given;
use crate::text::quoted;
use crate::text::rank;

pub const SCRIPT: &str = include_str!("eventkit.js");
const HYPHENS: [char; 4] = ['-', '\u{2010}', '\u{2011}', '\u{2013}'];

/// Numbered as EventKit's `EKEntityType`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Entity {
    Events = 0,
    Reminders = 1,
}

/// What one app's actions share.
pub struct Schedule {
    mac: Arc<Mac>,
    entity: Entity,
    has_asked: AtomicBool,
}

impl Schedule {
    pub fn new(mac: &Arc<Mac>, entity: Entity) -> Arc<Self> {
        Arc::new(Self {
            mac: Arc::clone(mac),
            entity,
            has_asked: AtomicBool::new(false),
        })
    }

    pub fn own(&self, actions: impl IntoIterator<Item = Action>) -> Vec<Action> {
        actions
            .into_iter()
            .map(|action| action.in_app(self.entity.app()))
            .collect()
    }
}

impl Entity {
    pub fn app(self) -> App {
        match self {
            Self::Events => App::new("Calendar", "com.apple.iCal"),
            Self::Reminders => App::new("Reminders", "com.apple.reminders"),
        }
    }

    /// What a plan shows of the items that it looks up.
    pub fn reading(self) -> Reading<'static> {
        let (action, summary) = match self {
            Self::Events => ("calendar.search", "Look something up in Calendar"),
            Self::Reminders => ("reminders.search", "Look something up in Reminders"),
        };
        Reading {
            action,
            app: self.app(),
            summary,
            reads_content: false,
        }
    }

    /// What holds its items, in results and in the app's dictionary alike.
    fn container(self) -> &'static str {
        ["calendar", "list"][self as usize]
    }

    fn containers(self) -> &'static str {
        ["calendars", "lists"][self as usize]
    }

    /// As System Settings names the permission.
    fn permission(self) -> &'static str {
        ["Calendars", "Reminders"][self as usize]
    }
}

/// A result about dates, which also says what day it is.
#[derive(Serialize, JsonSchema)]
pub struct Dated<Content> {
    now: String,
    #[serde(flatten)]
    content: Content,
}

pub fn dated<Content: Serialize>(content: Content) -> Output {
    Output::of(&Dated {
        now: moment::now_described(),
        content,
    })
}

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

pub fn several(
    noun: &str,
    name: &str,
    count: usize,
    choices: impl Iterator<Item = String>,
) -> Error {
    const SHOWN: usize = 10;
    Error::bad_input(format!(
        "{count} {noun}s are called {}. Give an id, such as: {}.",
        quoted(name),
        choices.take(SHOWN).collect::<Vec<_>>().join("; ")
    ))
}

/// A sentence for words that matched none of these titles, if any is close.
pub fn nearest_titles(wanted: &str, mut titles: Vec<String>) -> Option<String> {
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

pub fn missing(noun: &str, name: &str) -> Error {
    missing_but(noun, name, None)
}

fn missing_but(noun: &str, name: &str, nearest: Option<String>) -> Error {
    Error::not_found(format!(
        "No {noun} has the id or title {}. {}",
        quoted(name),
        nearest.as_deref().unwrap_or("Search for it again.")
    ))
}

/// A query that the stages of a scan can share. `standup` and `stand-up` are the same word.
pub struct Words {
    all: Mutex<words::Words>,
    /// Nothing but titles need be read.
    pub are_a_title: bool,
}

impl Words {
    pub fn new(query: &str) -> Self {
        Self {
            all: Mutex::new(words::Words::new(&unhyphenated(query))),
            are_a_title: false,
        }
    }

    pub fn of_title(title: &str) -> Self {
        Self {
            are_a_title: true,
            ..Self::new(title)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.lock().is_empty()
    }

    pub fn are_in(&self, texts: &[&str]) -> bool {
        self.is_empty() || self.all.lock().are_in(&unhyphenated(&texts.join("\n")))
    }
}

/// Only between letters, since `1-2` is not `12`.
fn unhyphenated(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for piece in text.split_inclusive(HYPHENS) {
        let is_in_word = piece.starts_with(char::is_alphabetic)
            && joined
                .strip_suffix(HYPHENS)
                .is_some_and(|word| word.ends_with(char::is_alphabetic));
        if is_in_word {
            joined.pop();
        }
        joined += piece;
    }
    joined
}
