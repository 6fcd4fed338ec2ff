//! One system root: its description, folders and logs.

pub mod address_book;
pub mod bundles;
pub mod chat_db;
pub mod config;
pub mod consent;
pub mod cost;
pub mod eventkit;
pub mod files;
pub mod harness;
pub mod identifiers;
pub mod imported;
pub mod logs;
pub mod messages;
pub mod note_store;
pub mod processes;
pub mod schedule_stores;
pub mod shortcuts_db;
pub mod signature;
pub mod state;
pub mod strike;
pub mod terms;
pub mod watched;
pub mod workflows;

use std::path::{Path, PathBuf};

use anyhow::Result;

use config::Config;
use logs::Logs;
use messages::Message;

pub const CONFIG_FILE: &str = "mac.json";
pub const HOME: &str = "Users/me";
pub const STARTUP_DISK: &str = "Macintosh HD";

pub struct Mac {
    pub root: PathBuf,
    pub config: Config,
}

impl Mac {
    pub fn open(root: &Path) -> Result<Self> {
        let mut config = Config::read(&root.join(CONFIG_FILE))?;
        config.shortcuts.extend(imported::shortcuts(root)?);
        Ok(Self {
            root: root.to_owned(),
            config,
        })
    }

    pub fn home(&self) -> PathBuf {
        self.root.join(HOME)
    }

    pub fn logs(&self) -> Logs<'_> {
        Logs::of(&self.root)
    }

    /// One of the system's own texts, in the user's language.
    pub fn say(&self, message: Message) -> String {
        message.localised(self.config.language)
    }
}
