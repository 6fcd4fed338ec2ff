//! The subcommands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::cli::install::Client;
use crate::settings::Settings;

/// Lets an AI assistant use your Mac's Shortcuts and apps. With no command, serves MCP on stdio.
#[derive(Parser)]
#[command(name = "shortcuts-mcp", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Subcommand)]
pub enum Command {
    /// List your shortcuts, or search them by name and past purpose
    List {
        query: Vec<String>,
        /// Only those in this folder
        #[arg(long)]
        folder: Option<String>,
        /// At most this many
        #[arg(long, short = 'n')]
        limit: Option<u32>,
        #[command(flatten)]
        format: Format,
    },
    /// Run a shortcut and print its output
    Run {
        /// Its name or id
        name: String,
        /// Text to pass, or - to read it from stdin
        #[arg(long, short, allow_hyphen_values = true)]
        input: Option<String>,
        /// A file to pass; repeat for more
        #[arg(long = "file", short, value_name = "PATH")]
        files: Vec<PathBuf>,
        /// What this run is for, remembered for searches
        #[arg(long)]
        purpose: Option<String>,
        /// How long to wait [default: 120]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u32>,
    },
    /// Open a shortcut in the Shortcuts editor
    View {
        /// Its name or id
        name: String,
    },
    /// Show past runs, newest first
    History {
        #[command(flatten)]
        runs: HistoryArgs,
        /// Only runs that did not succeed
        #[arg(long)]
        failed: bool,
    },
    /// Show success rates, timings and trends
    Stats {
        #[command(flatten)]
        runs: HistoryArgs,
    },
    /// List the actions, or search them
    Actions {
        query: Vec<String>,
        /// Print TypeScript declarations for writing workflows, with the intents that match the query
        #[arg(long, conflicts_with = "json")]
        types: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Run any action and print its result
    Call {
        /// An id from `actions`
        id: String,
        /// The arguments as a JSON object, or - to read them from stdin
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
        /// Show what would be done, and do nothing
        #[arg(long)]
        preview: bool,
    },
    /// Run a JavaScript file that calls actions, and print its result
    Workflow {
        /// The file, or - to read it from stdin
        file: PathBuf,
        /// A JSON object that the code reads as `input`
        #[arg(long, short, value_name = "JSON")]
        input: Option<String>,
        /// Make the reads, and only list the changes
        #[arg(long)]
        preview: bool,
        /// Undo its changes if it fails
        #[arg(long)]
        atomic: bool,
        /// How long it may take [default: 600]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u32>,
    },
    /// Show what was changed, sent or deleted, newest first
    Changes {
        query: Vec<String>,
        /// From this time: today, "2 hours ago", 2027-01-05
        #[arg(long, value_name = "WHEN")]
        since: Option<String>,
        /// Up to the end of this time
        #[arg(long, value_name = "WHEN")]
        until: Option<String>,
        /// At most this many rows
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: u32,
        /// Erase the journal instead, or its part up to --until
        #[arg(long, conflicts_with_all = ["query", "since", "limit"])]
        forget: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Undo the last call, the one with this id, or everything since a time
    Undo {
        /// An id from `changes`
        id: Option<String>,
        /// Undo everything from this time on: today, "10 minutes ago"
        #[arg(long, value_name = "WHEN", conflicts_with = "id")]
        since: Option<String>,
        /// Show what would be undone, and do nothing
        #[arg(long)]
        preview: bool,
        #[command(flatten)]
        format: Format,
    },
    /// List what you chose Always Allow for, or revoke it
    Allowed(AllowedArgs),
    /// Check this Mac's set-up and permissions, with a fix for each problem
    Doctor {
        /// Bring up the permission prompts for these apps, or for all
        #[arg(long, value_name = "APP", num_args = 1.., value_delimiter = ',')]
        request: Vec<String>,
        /// Open the Full Disk Access settings, and show the file to add
        #[arg(long)]
        full_disk_access: bool,
        /// Also try the server's scripts and assumptions
        #[arg(long)]
        self_test: bool,
        /// A harmless shortcut for the self-test to run
        #[arg(long, value_name = "NAME")]
        shortcut: Option<String>,
        /// A shortcut that returns its input, to test text and files with
        #[arg(long, value_name = "NAME")]
        echo_shortcut: Option<String>,
        /// Build a small shortcut and run it; you will be asked to add it
        #[arg(long)]
        create_shortcut: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Add this server to an MCP client, with any settings given as flags
    Install {
        client: Client,
        /// Show the entry, and change nothing
        #[arg(long)]
        print: bool,
        /// Add to the entry's lists, such as --allow, instead of replacing them
        #[arg(long, conflicts_with = "print")]
        add: bool,
    },
    /// Remove this server from an MCP client
    Uninstall { client: Client },
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct HistoryArgs {
    /// Only this shortcut
    pub shortcut: Option<String>,
    /// From this time: today, "this week", "3 days ago", 2027-01-05
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Up to the end of this time
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,
    /// At most this many rows
    #[arg(long, short = 'n', default_value_t = 20)]
    pub limit: u32,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct AllowedArgs {
    /// Ask again about the answers with these ids
    #[arg(long, value_name = "ID", num_args = 1..)]
    pub revoke: Vec<String>,
    /// Ask again about everything
    #[arg(long, conflicts_with = "revoke")]
    pub revoke_all: bool,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}
