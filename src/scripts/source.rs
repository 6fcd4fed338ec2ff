//! A script's code, read once, so that what the user is shown is what runs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::macos::private_file;
use crate::policy::{Content, Effect, FileRules, Plan};
use crate::store::read_bounded;
use crate::task::blocking;
use crate::text::{counted, quoted, shorten};

const MAX_FILE_MB: u64 = 10;
const SHOWN_VALUE_CHARS: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    AppleScript,
    JavaScript,
    Jxa,
}

/// The arguments that give a script, as text or as a file.
#[derive(Deserialize, JsonSchema)]
pub struct SourceInput {
    /// The script's text. Give this or `path`.
    #[serde(default)]
    code: String,
    /// The full path of a script: text, or a compiled .scpt.
    #[serde(default)]
    path: String,
    /// Default applescript, or javascript for a .js or .jxa file. jxa means javascript.
    language: Option<Language>,
}

pub enum Source {
    AppleScript(String),
    JavaScript(String),
    Compiled(Vec<u8>),
}

impl SourceInput {
    /// Returns the code, and the file that it came from, if any.
    pub async fn load(self, files: &Arc<FileRules>) -> Result<(Source, Option<PathBuf>)> {
        match (self.code.trim().is_empty(), self.path.trim().is_empty()) {
            (false, true) => Ok((Source::text(self.code, self.language), None)),
            (true, false) => {
                let files = Arc::clone(files);
                blocking(move || {
                    let path = files.existing(&self.path)?;
                    Ok((Source::read(&path, self.language)?, Some(path)))
                })
                .await?
            }
            _ => Err(Error::bad_input("Give exactly one of `code` and `path`.")),
        }
    }
}

impl Source {
    fn text(code: String, language: Option<Language>) -> Self {
        match language {
            None | Some(Language::AppleScript) => Self::AppleScript(code),
            Some(Language::JavaScript | Language::Jxa) => Self::JavaScript(code),
        }
    }

    fn read(path: &Path, language: Option<Language>) -> Result<Self> {
        let unusable = |why: &dyn std::fmt::Display| {
            let name = quoted(&path.to_string_lossy());
            Error::bad_input(format!("Cannot use the script {name}: {why}."))
        };
        if path.is_dir() {
            return Err(unusable(
                &"it is a folder. For a bundle, name the .scpt in its Contents/Resources/Scripts",
            ));
        }
        let bytes = read_bounded(path, MAX_FILE_MB).map_err(|cause| unusable(&cause))?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "scpt" {
            return Ok(Self::Compiled(bytes));
        }
        let (code, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(unusable(
                &"it is not UTF-8 text. Save it as that, or as a .scpt",
            ));
        }
        let by_name = (extension == "js" || extension == "jxa").then_some(Language::JavaScript);
        Ok(Self::text(code.into_owned(), language.or(by_name)))
    }

    /// Returns the language as `osascript -l` spells it. For a compiled script, osascript ignores
    /// this.
    pub fn language(&self) -> &'static str {
        match self {
            Self::JavaScript(_) => "JavaScript",
            Self::AppleScript(_) | Self::Compiled(_) => "AppleScript",
        }
    }

    /// Describes the script for a plan's summary, as in `3 lines of AppleScript`.
    fn description(&self) -> String {
        match self {
            Self::AppleScript(code) | Self::JavaScript(code) => {
                let lines = line_at(code.trim_end(), usize::MAX);
                format!("{} of {}", counted(lines, "line"), self.language())
            }
            Self::Compiled(bytes) => {
                format!("a compiled script of {}", counted(bytes.len(), "byte"))
            }
        }
    }

    /// Starts a plan that shows the user this code. Its commit must run this same value.
    pub fn plan(&self, verb: &str, file: Option<PathBuf>) -> Plan {
        let mut plan = Plan::new(Effect::Script, format!("{verb} {}", self.description()));
        plan.returns(Content::ScriptOutput)
            .add_targets("File", file.map(|path| path.display().to_string()));
        if let Self::AppleScript(code) | Self::JavaScript(code) = self {
            plan.show_code(code);
        }
        plan
    }

    /// Writes a copy that only the user can read, and that is deleted on drop.
    pub(super) fn private_copy(&self) -> io::Result<TempPath> {
        let (suffix, bytes) = match self {
            Self::AppleScript(code) => (".applescript", code.as_bytes()),
            Self::JavaScript(code) => (".js", code.as_bytes()),
            Self::Compiled(bytes) => (".scpt", &bytes[..]),
        };
        private_file(bytes, suffix)
    }
}

/// Returns the number of the line that holds the character at `offset`. Script Editor ends lines
/// with a carriage return.
pub(super) fn line_at(code: &str, offset: usize) -> usize {
    let before = crate::text::split_chars(code, offset).0;
    before.replace("\r\n", "\n").matches(['\n', '\r']).count() + 1
}

/// Shortens a long argument for the dialog, and adds its full length.
pub fn shown_value(value: &str) -> String {
    match value.chars().count() {
        ..=SHOWN_VALUE_CHARS => value.to_owned(),
        all => format!("{} ({all} characters)", shorten(value, SHOWN_VALUE_CHARS)),
    }
}

/// Quotes text as an AppleScript string, on one line.
pub fn string_literal(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n")
        .replace('\r', "\\r");
    format!("\"{escaped}\"")
}
