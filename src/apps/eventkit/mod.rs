//! What Calendar and Reminders share: the choice between EventKit and Apple events, calendars and
//! lists, dates, alarms and recurrence. Every rule is in Rust, so that it holds on both routes.

mod access;
pub mod alarm;
pub mod attempt;
mod backend;
pub mod change;
pub mod columns;
pub mod container_actions;
mod container_edit;
pub mod moment;
pub mod probe;
mod rule;
pub mod values;

pub use self::access::permission_check;
pub use self::backend::{Backend, Labels, Route, Service, stored_time};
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

    /// Returns the word for a container, which results and the app's dictionary both use.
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
