//! How often each shortcut has run lately, at a cost that does not grow with the history.

use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;

use super::{Store, StoreError, legacy, store};

const RUNS: usize = 1000;
/// About that many runs.
const BYTES: u64 = 150_000;

/// Under the name that it had then.
pub struct Use {
    pub shortcut: String,
    pub id: Option<String>,
    pub runs: usize,
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
struct Ran {
    shortcut: String,
    id: Option<String>,
}

impl Store {
    /// These only order a search, so damage is left for the history to report.
    pub fn recent_uses(&self) -> Result<Vec<Use>, StoreError> {
        let mut runs: Vec<Ran> = Vec::new();
        if self.read_lines(BYTES, &mut |line| {
            runs.extend(serde_json::from_slice::<Ran>(line))
        })? {
            for day in legacy::day_files(self)?.rev() {
                if runs.len() >= RUNS {
                    break;
                }
                let bytes = store::read(&day).unwrap_or_default();
                let text = str::from_utf8(&bytes).unwrap_or_default();
                runs.extend(serde_json::from_str::<Vec<Ran>>(text).unwrap_or_default());
            }
        }
        let mut counts: HashMap<Ran, usize> = HashMap::with_capacity(runs.len());
        for ran in runs {
            *counts.entry(ran).or_default() += 1;
        }
        let counted = |(Ran { shortcut, id }, runs)| Use { shortcut, id, runs };
        Ok(counts.into_iter().map(counted).collect())
    }
}
