//! The format of `mac.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Number, Value};

use super::bundles::SHORTCUTS_EVENTS;
use super::eventkit::EventKit;
use super::identifiers;
use super::strike::Strike;
use super::workflows::{ActionFaults, EnumVariables, ExtraBundle, FirstRun, Import, Signing};

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub macos: String,
    pub language: Language,
    pub automation: Automation,
    pub dialog: DialogAnswer,
    pub escaped_newlines: bool,
    pub full_disk_access: bool,
    pub permission_query_hangs: bool,
    /// The full paths of the files and folders that are shared through a cloud.
    pub shared_items: Vec<String>,
    /// The full paths at which a server's disk is mounted.
    pub servers: Vec<String>,
    /// Whether an app that writes a file leaves half of it, and fails.
    pub disk_is_full: bool,
    pub program_signature: ProgramSignature,
    pub eventkit: EventKit,
    /// By bundle id.
    pub apps: BTreeMap<String, AppFaults>,
    pub doubts: Vec<Doubt>,
    pub strike: Option<Strike>,
    pub signing: Signing,
    pub import: Import,
    pub first_run: FirstRun,
    pub enum_variables: EnumVariables,
    /// By the identifier that a workflow uses.
    pub actions: BTreeMap<String, ActionFaults>,
    pub bundles: Vec<ExtraBundle>,
    pub shortcuts: Vec<Shortcut>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            macos: "15.5".into(),
            language: Language::English,
            automation: Automation::Granted,
            dialog: DialogAnswer::Button("Cancel".into()),
            escaped_newlines: false,
            full_disk_access: true,
            permission_query_hangs: false,
            shared_items: Vec::new(),
            servers: Vec::new(),
            disk_is_full: false,
            program_signature: ProgramSignature::AdHoc,
            eventkit: EventKit::default(),
            apps: BTreeMap::new(),
            doubts: Vec::new(),
            strike: None,
            signing: Signing::default(),
            import: Import::default(),
            first_run: FirstRun::default(),
            enum_variables: EnumVariables::default(),
            actions: BTreeMap::new(),
            bundles: Vec::new(),
            shortcuts: Vec::new(),
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let parse = || Self::parse(&std::fs::read(path)?);
        parse().with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn parse(json: &[u8]) -> Result<Self> {
        serde_json::from_slice::<Self>(json)?.checked()
    }

    pub fn has(&self, doubt: Doubt) -> bool {
        self.doubts.contains(&doubt)
    }

    pub fn automation_of(&self, id: &str) -> Automation {
        let usual = match id {
            SHORTCUTS_EVENTS => self.automation,
            _ => Automation::Granted,
        };
        let own = self.apps.get(id).and_then(|app| app.automation);
        own.unwrap_or(usual)
    }

    /// An app's settings, with the system's language unless it has its own.
    pub fn faults_of(&self, id: &str) -> AppFaults {
        let mut faults = self.apps.get(id).cloned().unwrap_or_default();
        faults.language.get_or_insert(self.language);
        faults
    }

    pub fn faults_of_action(&self, id: &str) -> ActionFaults {
        let own = self.actions.get(id).or_else(|| self.actions.get("*"));
        own.cloned().unwrap_or_default()
    }

    /// Refuses what no Mac could be, and gives an id to each shortcut that lacks one.
    pub fn checked(mut self) -> Result<Self> {
        ensure!(
            self.major_version().is_some_and(|major| major >= 12),
            "\"macos\" must be a version from 12 on, such as \"15.5\""
        );
        for Shortcut { name, seconds, .. } in &self.shortcuts {
            ensure!(
                (0.0..1e9).contains(seconds),
                "{name:?} cannot take {seconds} seconds"
            );
        }
        identifiers::fill_in(&mut self.shortcuts)?;
        Ok(self)
    }

    /// The `shortcuts` program learnt about identifiers in macOS 13.
    pub fn cli_knows_identifiers(&self) -> bool {
        self.major_version() >= Some(13)
    }

    fn major_version(&self) -> Option<u32> {
        self.macos.split('.').next()?.parse().ok()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Language {
    #[serde(rename = "en")]
    English,
    #[serde(rename = "ja")]
    Japanese,
}

/// The state of the Automation permission.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Automation {
    Granted,
    Denied,
    Undecided,
    Unanswered,
}

/// How a bare program is signed, until `codesign` signs it.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProgramSignature {
    Unsigned,
    Linker,
    AdHoc,
    DeveloperId,
}

/// A way in which a real Mac may differ from the usual model. No source settles these.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    EventsUnreachable,
    EventsDropObjects,
    EventsAwaitConsent,
    EventsTakeOnlyText,
    EventsRunInTurn,
    FolderDropsOneResult,
    FolderRefusesOneResult,
    RangesExcludeEnd,
    BridgedArraysDropObjects,
    UnsetIsUndefined,
    EventStoreGoesStale,
    EventkitWithholdsData,
}

/// What is unusual about one app.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AppFaults {
    automation: Option<Automation>,
    language: Option<Language>,
    #[serde(deserialize_with = "word_or_false")]
    hang: Option<Hang>,
    #[serde(deserialize_with = "word_or_false")]
    crash: Option<Crash>,
    noise: bool,
    churn: u32,
    times_out: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Hang {
    All,
    Writes,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Crash {
    Writes,
}

fn word_or_false<'de, D, T>(input: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    match Value::deserialize(input)? {
        Value::Bool(false) => Ok(None),
        word => Option::deserialize(word).map_err(serde::de::Error::custom),
    }
}

/// What the user does with every dialog.
#[derive(Serialize, Deserialize)]
pub enum DialogAnswer {
    #[serde(rename = "no answer")]
    NoAnswer,
    #[serde(rename = "hang")]
    Hang,
    /// The dialog stays up until the description has another answer.
    #[serde(rename = "wait")]
    Wait,
    #[serde(untagged)]
    Button(String),
}

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shortcut {
    pub name: String,
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// How long a run would take on a Mac; nothing waits for it.
    pub seconds: f64,
    /// How long a run really takes.
    pub wait_ms: u64,
    pub does: Behaviour,
}

impl Default for Shortcut {
    fn default() -> Self {
        Self {
            name: "New Shortcut".into(),
            id: String::new(),
            folder: None,
            seconds: 0.25,
            wait_ms: 0,
            does: Behaviour::Nothing,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Behaviour {
    Nothing,
    Echo,
    Uppercase,
    WordCount,
    Returns(Vec<Item>),
    Fails {
        #[serde(default = "action_failed")]
        number: i32,
        message: Option<String>,
    },
    Cancelled,
    Prints(String),
    Crash,
    Workflow(Value),
}

pub fn action_failed() -> i32 {
    -1753
}

/// One result, as `mac.json` describes it.
#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "an item is a string, number, boolean or array, or has the one key dictionary, file, data, date or repeat"
)]
pub enum Item {
    Text(String),
    Number(Number),
    Boolean(bool),
    List(Vec<Item>),
    Tagged(TaggedItem),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TaggedItem {
    Dictionary(Map<String, Value>),
    File(PathBuf),
    Data {
        #[serde(rename = "type")]
        type_code: String,
        file: PathBuf,
    },
    Date(String),
    Repeat {
        text: String,
        times: usize,
    },
}
