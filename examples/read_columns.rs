//! The scripting engine as a library: prints properties of every object in a collection, with one
//! Apple event for each property.
//!
//! ```sh
//! cargo run --example read_columns -- Reminders lists name color
//! ```

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use shortcuts_mcp::macos::System;
use shortcuts_mcp::macos::apple_events::{Engine, Installed, Path};
use tokio_util::sync::CancellationToken;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let [app, collection, columns @ ..] = &arguments[..] else {
        bail!("usage: read_columns APP COLLECTION PROPERTY…")
    };

    let root = std::env::var_os("SHORTCUTS_MCP_SYSROOT").unwrap_or_else(|| "/".into());
    let system = Arc::new(System::new(
        root.into(),
        dirs::home_dir().context("no home folder")?,
    ));
    let app = Installed::new(Arc::clone(&system)).find(app)?.app.clone();
    let engine = Engine::new(system, Duration::from_secs(60));

    let table = engine
        .session(&app, &CancellationToken::new())
        .await?
        .columns(&Path::app().to(collection), &[], columns)
        .await;
    // Quits the app again if this program started it.
    engine.shut_down().await;

    let table = table?;
    for row in table.rows() {
        println!(
            "{}",
            serde_json::Value::from_iter(columns.iter().map(|column| row.get(column).to_json()))
        );
    }
    Ok(())
}
