//! The apps that have actions of their own. Each is written on the [`kit`], and is known to the
//! rest of the server by its descriptor in [`ALL`].

pub mod calendar;
mod calls;
pub mod contacts;
pub mod eventkit;
pub mod finder;
pub mod generic;
pub mod kit;
pub mod mail;
pub mod messages;
mod music;
mod notes;
mod numbers;
pub mod reminders;
pub mod safari;
pub mod system;
pub mod terminal;

#[cfg(fuzzing)]
pub use self::{
    notes::{note_html, note_markdown},
    numbers::Area,
};

/// In the order in which their tools are listed.
pub static ALL: &[&kit::AppDescriptor] = &[
    &calendar::APP,
    &reminders::APP,
    &terminal::APP,
    &system::APP,
    &generic::APP,
    &contacts::APP,
    &calls::APP,
    &safari::APP,
    &music::APP,
    &mail::APP,
    &finder::APP,
    &notes::APP,
    &numbers::APP,
    &messages::APP,
];
