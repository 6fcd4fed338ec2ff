//! What is wrong with the steps. All are reported together, so that one more call mends them.

use crate::error::{Error, ErrorKind, Result};

const SHOWN: usize = 20;

/// Holds each error with the number of its step.
#[derive(Default)]
pub struct Problems(Vec<(String, Error)>);

impl Problems {
    /// Keeps only a step's first error, as its others may follow from that.
    pub fn record<T>(&mut self, step_number: &str, result: Result<T>) -> Option<T> {
        let is_first = self.0.iter().all(|(earlier, _)| earlier != step_number);
        let keep = |error| {
            self.0
                .extend(is_first.then(|| (step_number.to_owned(), error)))
        };
        result.map_err(keep).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns true if the Mac failed and not the caller, so that each later step might fail as
    /// slowly.
    pub fn are_fatal(&self) -> bool {
        use ErrorKind::{BadInput, NotFound, Refused};
        let is_the_callers = |kind| matches!(kind, BadInput | NotFound | Refused);
        self.0.iter().any(|(_, error)| !is_the_callers(error.kind))
    }

    pub fn into_result(self) -> Result<()> {
        let Some((_, first)) = self.0.first() else {
            return Ok(());
        };
        let line = |(step_number, error): &(String, Error)| format!("Step {step_number}: {error}");
        let mut lines: Vec<_> = self.0.iter().take(SHOWN).map(line).collect();
        if self.0.len() > SHOWN {
            lines.push(format!(
                "Mistakes in later steps: {}.",
                self.0.len() - SHOWN
            ));
        }
        Err(Error::new(first.kind, lines.join("\n")))
    }
}
