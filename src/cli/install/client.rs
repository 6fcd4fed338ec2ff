//! The MCP clients: where each keeps its servers on macOS, and what it wants in an entry.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, ensure};
use clap::ValueEnum;

use super::document::Syntax;
use super::json::Json;
use super::toml::Toml;

pub(super) const CLAUDE_DESKTOP_FOLDER: &str = "Library/Application Support/Claude";
pub(super) const OWN_PERMISSIONS: &str = "SHORTCUTS_MCP_OWN_PERMISSIONS";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    LmStudio,
    ClaudeCode,
    Cursor,
    Vscode,
    Codex,
    /// VS Code's second file, which it shares with the Copilot command line.
    #[value(skip)]
    Copilot,
}

impl Client {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::LmStudio => "LM Studio",
            Self::ClaudeCode => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Vscode | Self::Copilot => "VS Code",
            Self::Codex => "Codex",
        }
    }

    /// The configuration files of all clients, leaving out any whose place cannot be worked out.
    pub fn config_paths(home: &Path) -> impl Iterator<Item = PathBuf> {
        let clients = Self::value_variants().iter();
        let files = clients.flat_map(|client| client.files());
        files.filter_map(|file| file.config_path(home).ok())
    }

    /// Returns one variant for each of the client's files. VS Code reads two, and offers to move
    /// entries from the first to the second.
    pub(super) fn files(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain((self == Self::Vscode).then_some(Self::Copilot))
    }

    pub(super) fn config_path(self, home: &Path) -> anyhow::Result<PathBuf> {
        let path = match self {
            Self::ClaudeDesktop => home
                .join(CLAUDE_DESKTOP_FOLDER)
                .join("claude_desktop_config.json"),
            Self::LmStudio => lm_studio_folder(home)?.join("mcp.json"),
            Self::ClaudeCode => folder_from("CLAUDE_CONFIG_DIR")?
                .unwrap_or_else(|| home.to_owned())
                .join(".claude.json"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => home.join("Library/Application Support/Code/User/mcp.json"),
            Self::Codex => folder_from("CODEX_HOME")?
                .unwrap_or_else(|| home.join(".codex"))
                .join("config.toml"),
            Self::Copilot => folder_from("COPILOT_HOME")?
                .unwrap_or_else(|| home.join(".copilot"))
                .join("mcp-config.json"),
        };
        Ok(std::path::absolute(path)?)
    }

    pub(super) fn syntax(self) -> &'static dyn Syntax {
        if self == Self::Codex { &Toml } else { &Json }
    }

    pub(super) fn servers_key(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    /// Whether an entry says `"type": "stdio"`.
    pub(super) fn names_the_transport(self) -> bool {
        matches!(
            self,
            Self::ClaudeCode | Self::Cursor | Self::Vscode | Self::Copilot
        )
    }

    pub(super) fn reads_only_plain_json(self) -> bool {
        matches!(
            self,
            Self::ClaudeDesktop | Self::LmStudio | Self::ClaudeCode | Self::Copilot
        )
    }

    /// Returns the lists that an entry must have, each with its initial items.
    pub(super) fn required_lists(self) -> &'static [(&'static str, &'static [&'static str])] {
        match self {
            // Without these lists, older Copilot command lines reject the whole file.
            Self::Copilot => &[("args", &[]), ("tools", &["*"])],
            _ => &[],
        }
    }

    /// Variables that an entry gets unless the user has chosen otherwise.
    pub(super) fn default_variables(self) -> &'static [(&'static str, &'static str)] {
        // A client that stays responsible for its servers may lack what macOS needs to prompt.
        const OWN: (&str, &str) = (OWN_PERMISSIONS, "true");
        match self {
            // Claude Desktop already makes the program that it starts responsible for itself.
            Self::ClaudeDesktop => &[],
            // Local models are often loaded with a context of 4,096 tokens.
            Self::LmStudio => &[("SHORTCUTS_MCP_TOOLS", "compact"), OWN],
            _ => &[OWN],
        }
    }

    pub(super) fn restart_advice(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => {
                "Restart Claude Desktop: quit it with Command-Q, then open it again."
            }
            Self::LmStudio => "Restart LM Studio. A chat's Integrations list has the servers.",
            Self::ClaudeCode => "Restart Claude Code. /mcp lists the servers.",
            Self::Cursor => "Restart Cursor.",
            Self::Vscode | Self::Copilot => {
                "Restart VS Code. The command \"MCP: List Servers\" shows the servers."
            }
            Self::Codex => "Restart Codex. /mcp lists the servers.",
        }
    }
}

/// Looks for LM Studio's folder in the same order as its own tools do.
fn lm_studio_folder(home: &Path) -> anyhow::Result<PathBuf> {
    if let Some(folder) = folder_from("LMSTUDIO_HOME")? {
        return Ok(folder);
    }
    let pointer = home.join(".lmstudio-home-pointer");
    if pointer.exists() {
        let text = fs::read_to_string(&pointer)
            .with_context(|| format!("Could not read {}", pointer.display()))?;
        let folder = PathBuf::from(text.trim());
        ensure!(
            folder.is_absolute(),
            "{} should hold the full path of LM Studio's folder. Correct it, or set LMSTUDIO_HOME.",
            pointer.display()
        );
        return Ok(folder);
    }
    let older = home.join(".cache/lm-studio");
    Ok(if older.exists() {
        older
    } else {
        home.join(".lmstudio")
    })
}

fn folder_from(variable: &str) -> anyhow::Result<Option<PathBuf>> {
    let folder = env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from);
    // A quoted tilde would make a folder named `~`, which is dangerous to tidy away.
    ensure!(
        !folder
            .as_ref()
            .is_some_and(|folder| folder.starts_with("~")),
        "{variable} starts with a ~ that the shell did not expand. Use $HOME in its place."
    );
    Ok(folder)
}
