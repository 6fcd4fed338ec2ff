//! Drives scriptable apps: their dictionaries, typed paths and operations, and the workers that
//! carry those out. It knows no app in particular.
//!
//! An app module takes a [`Session`] from the [`Engine`], names objects with [`Path`], reads whole
//! columns into a [`Table`], and sends changes as [`Op`]s.

pub mod dictionary;
mod engine;
mod failure;
mod installed;
mod lifecycle;
mod op;
mod path;
mod read_back;
mod session;
mod table;
mod value;
mod worker;

pub use engine::Engine;
pub use failure::AppError;
pub use installed::{Installed, InstalledApp};
pub use lifecycle::Permission;
pub use op::Op;
pub use path::{Path, Step, jxa_name};
pub use session::{Attempt, Session};
pub use table::{Row, TRIES_WHILE_CHANGING, Table};
pub use value::Value;
pub use worker::BRIDGE;
