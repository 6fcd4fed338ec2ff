//! Pasting into a reply's window, the only known way to a reply that is threaded and formatted.

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::body::Body;
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::macos::{App, Backoff, responsible};

pub const SCRIPT: &str = include_str!("paste.js");

/// How long to wait after the key press, which returns before Mail has read the clipboard.
const PASTE_SECONDS: f64 = 0.8;
/// The errors for looking at another app's windows, or pressing a key, without Accessibility.
const NOT_TRUSTED: [i32; 2] = [-25211, 1002];

pub fn system_events() -> App {
    App::new("System Events", "com.apple.systemevents")
}

fn advice() -> String {
    format!(
        "Pasting needs {} to be allowed in System Settings > Privacy & Security > Accessibility",
        responsible::row()
    )
}

/// Pastes `body` into the window with this `title`, which is the reply's subject.
pub async fn paste(mac: &Mac, title: &str, body: &Body) -> Result<()> {
    // Cancelling kills a worker, which would then not put the clipboard back.
    let never = CancellationToken::new();
    let (engine, app) = (&mac.engine, system_events());
    engine.session(&app, &never).await?.launch().await?;
    let mut session = (engine.local_session("System Events", Some(SCRIPT), &never)).await?;
    let html = format!("<meta charset=\"utf-8\">{}", body.html);
    let details = json!({"process": "Mail", "title": title, "role": "AXWebArea", "html": html, "text": body.text, "seconds": PASTE_SECONDS});
    let paste = Op::local("paste", details).changing();
    let (mut missing, mut backoff) = (None, Backoff::default());
    // The script pastes only once the window has come up and has the focus.
    while backoff.wait().await {
        missing = match session.try_one(paste.clone()).await? {
            Ok(Value::Bool(true)) => return Ok(()),
            Err(error) if NOT_TRUSTED.contains(&error.number) => {
                let message = format!("{}: {error}.", advice());
                return Err(Error::permission(message));
            }
            // A window that is not up yet gives the same errors as one that may not be looked at.
            Err(error) if error.is_missing_object() => Some(error),
            Err(error) => return Err(error.explain("System Events")),
            _ => None,
        };
    }
    let Some(error) = missing else {
        let message = "The focus was not in the reply's text, so nothing was pasted.";
        return Err(Error::failed(message));
    };
    let cause = "The reply's window did not come up, or may not be looked at.";
    let message = format!("{cause} {}: {error}.", advice());
    Err(Error::permission(message))
}
