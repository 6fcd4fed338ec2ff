//! Confirms a change in an app that answers before it acts.

use super::{Op, Session, Value};
use crate::error::{Error, Result};
use crate::macos::Backoff;

impl Session {
    /// Repeats `reads` until `holds` accepts their values, in which an object that is not there is
    /// null. `change` completes "Music was asked to …". A failure never says that nothing happened.
    pub async fn read_back(
        &mut self,
        change: &str,
        reads: &[Op],
        holds: &(dyn Fn(&[Value]) -> bool + Sync),
    ) -> Result<Vec<Value>> {
        let mut backoff = Backoff::default();
        while backoff.wait().await {
            match self.all_or_null(reads).await {
                Ok(values) if holds(&values) => return Ok(values),
                Ok(_) => {}
                Err(error) => return Err(self.unconfirmed(change, &error.message)),
            }
        }
        Err(self.unconfirmed(change, "It has not done so yet."))
    }

    /// Does what [`Self::all`] does, but an object that is not there gives null, as does any
    /// failure of a read that [`Op::may_fail`].
    pub async fn all_or_null(&mut self, reads: &[Op]) -> Result<Vec<Value>> {
        let lenient: Vec<_> = reads.iter().cloned().map(Op::may_fail).collect();
        let results = self.each(&lenient).await?.into_iter().zip(reads);
        results
            .map(|(result, read)| match result {
                Err(error) if read.may_fail || error.is_missing_object() => Ok(Value::Null),
                result => result.map_err(|error| error.explain(&self.app.name)),
            })
            .collect()
    }

    /// The error for a failure after a change was sent.
    pub fn unconfirmed(&self, change: &str, cause: &str) -> Error {
        let app = &self.app.name;
        Error::outcome_unknown(format!(
            "{app} was asked to {change}, which could not be confirmed, so look before repeating it. {cause}"
        ))
    }
}
