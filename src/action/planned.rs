//! What a planner returns: its plan, and the commit that carries the plan out.

use std::any::Any;
use std::pin::Pin;

use serde::Serialize;
use serde_json::{Value, json};

use super::output::Output;
use crate::error::Result;
use crate::policy::Plan;

pub type BoxFuture<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// A plan with its commit. `T` is the type of the action's result.
pub struct Planned<T = Value> {
    pub(super) plan: Plan,
    pub(super) commit: BoxFuture<Result<Output<T>>>,
    pub(super) previews_itself: bool,
}

impl Plan {
    /// Pairs this plan with its commit. Nothing polls `commit` until the rules, and the user if
    /// asked, have agreed to the plan.
    pub fn commit<T>(
        &self,
        commit: impl Future<Output = Result<Output<T>>> + Send + 'static,
    ) -> Planned<T> {
        Planned {
            plan: self.clone(),
            commit: Box::pin(commit),
            previews_itself: false,
        }
    }
}

impl<T> Planned<T> {
    /// Returns the plan, so that a planner that builds on another's work can declare more.
    pub fn plan_mut(&mut self) -> &mut Plan {
        &mut self.plan
    }

    /// Makes a preview run the commit, which must do nothing but make other calls. Those calls are
    /// then previewed.
    pub fn previewing_itself(self) -> Self {
        Self {
            previews_itself: true,
            ..self
        }
    }
}

impl<T: Serialize + Send + 'static> Planned<T> {
    pub(super) fn into_json(self) -> Planned {
        let commit = self.commit;
        Planned {
            plan: self.plan,
            commit: Box::pin(async { Ok(commit.await?.map(to_json)) }),
            previews_itself: self.previews_itself,
        }
    }
}

/// Converts a result to JSON. One that is JSON already, such as a shortcut's 100 MB of text, is
/// moved and not copied.
fn to_json<T: Serialize + 'static>(mut value: T) -> Value {
    match (&mut value as &mut dyn Any).downcast_mut::<Value>() {
        Some(json) => json.take(),
        None => json!(value),
    }
}
