//! Pasting into a reply's window, the only known way to a reply that is threaded and formatted.

use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::wording::Body;
use crate::apps::kit::Mac;
use crate::apps::system::system_events;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};

pub const SCRIPT: &str = include_str!("paste.js");

/// How long to wait before each look at the focus, while the window comes up.
const PAUSES_MS: [u64; 5] = [0, 200, 300, 500, 1000];
/// The key press returns before Mail has read the clipboard.
const PASTE_SECONDS: f64 = 0.8;
/// What macOS gives for a look at another app's windows, or a key press, without Accessibility.
const NOT_TRUSTED: [i32; 2] = [-25211, 1002];

fn advice() -> String {
    format!(
        "Pasting needs {} to be allowed in System Settings > Privacy & Security > Accessibility",
        crate::macos::responsible::row()
    )
}

/// `title` is the window's, which is the reply's subject.
pub async fn paste(mac: &Mac, title: &str, body: &Body) -> Result<()> {
    // Cancelling kills a worker, which would then not put the clipboard back.
    let never = CancellationToken::new();
    mac.engine
        .session(&system_events(), &never)
        .await?
        .launch()
        .await?;
    let mut session = mac
        .engine
        .local_session("System Events", Some(SCRIPT), &never)
        .await?;
    let html = format!("<meta charset=\"utf-8\">{}", body.html);
    let details = json!({"process": "Mail", "title": title, "role": "AXWebArea", "html": html, "text": body.text, "seconds": PASTE_SECONDS});
    let ops = [Op::local("paste", details).changing()];
    let mut missing = None;
    for pause in PAUSES_MS {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        missing = match session.each(&ops).await?.pop() {
            Some(Ok(Value::Bool(true))) => return Ok(()),
            Some(Err(error)) if NOT_TRUSTED.contains(&error.number) => {
                let message = format!("{}: {error}.", advice());
                return Err(Error::new(ErrorKind::Permission, message));
            }
            // A window that is not up yet has the same numbers as one that may not be looked at.
            Some(Err(error)) if error.is_missing_object() => Some(error),
            Some(Err(error)) => return Err(error.explain("System Events")),
            _ => None,
        };
    }
    Err(match missing {
        Some(error) => Error::new(
            ErrorKind::Permission,
            format!(
                "The reply's window did not come up, or may not be looked at. {}: {error}.",
                advice()
            ),
        ),
        None => Error::failed("The focus was not in the reply's text, so nothing was pasted."),
    })
}
