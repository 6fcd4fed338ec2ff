//! A simulated Mac, an MCP client, and waiting.

#[path = "../../../xtask/src/calls.rs"]
pub mod calls;
mod client;
mod families;
mod mac;
mod peer_table;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use client::{Client, Reply};
pub use families::family_of;
pub(crate) use families::test_each_family;
pub use mac::Mac;
pub use peer_table::PeerTable;
pub use shortcuts_mcp::error::ErrorKind;

/// Long enough for a busy machine. It only ends a test that has already failed.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "expected {wanted:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &str) {
    assert!(
        !text.contains(unwanted),
        "did not expect {unwanted:?} in:\n{text}"
    );
}

/// Other people's files, which cannot be in this repository. A test that reads them is marked
/// `#[ignore = "needs ../shared"]`, and `.ci/run` includes it when the folder is there.
#[track_caller]
pub fn outside_data(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/data")
        .join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The same cases on every run.
pub fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Default::default()
    }
}
