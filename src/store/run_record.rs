//! One run as it is stored. The TypeScript server's records have the same shape, with more fields.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files::without_bom;
use crate::error::ErrorKind;
use crate::text::counted;

/// It never holds the input, the output or an error's text.
#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub struct RunRecord<'a> {
    /// This is when the run ended.
    pub timestamp: Timestamp,
    #[serde(borrow)]
    pub shortcut: Cow<'a, str>,
    #[serde(borrow)]
    pub id: Option<&'a str>,
    /// The unit is milliseconds.
    pub duration: u32,
    pub success: bool,
    pub error: Option<ErrorKind>,
}

impl<'a> RunRecord<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_str(str::from_utf8(without_bom(line)).ok()?).ok()
    }

    pub fn ending_now(
        name: &'a str,
        id: Option<&'a str>,
        took: Duration,
        error: Option<ErrorKind>,
    ) -> Self {
        let now = Timestamp::now();
        Self {
            timestamp: Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now),
            shortcut: name.into(),
            id,
            duration: took.as_millis().try_into().unwrap_or(u32::MAX),
            success: error.is_none(),
            error,
        }
    }
}

/// Returns the warning for a file with this many damaged records, or None for zero.
pub fn damage_warning(path: &Path, records: usize) -> Option<String> {
    (records > 0).then(|| {
        let (path, records) = (path.display(), counted(records, "damaged record"));
        format!("{path} has {records}, kept there and not counted.")
    })
}
