//! The limits on workflows, which `docs/workflows.md` also states.

use std::time::Duration;

pub const CODE_KB: usize = 100;
/// The most time that a workflow may spend running JavaScript. Waiting for a call does not count.
pub const COMPUTING: Duration = Duration::from_secs(3);
pub const DEFAULT_SECONDS: u64 = 600;
pub const MEMORY_MB: usize = 128;
pub const STACK_KB: usize = 1024;
/// The most calls that a workflow may make, including those of the workflows that it calls.
pub const CALLS: usize = 5000;
/// The most calls that a workflow runs at a time. Further calls wait their turn.
pub const CALLS_AT_ONCE: usize = 8;
/// The most items in one result, where the call gives no `limit`.
pub const ITEMS: usize = 20_000;
pub const NESTING: usize = 4;
pub const WORKFLOWS_AT_ONCE: usize = 32;
