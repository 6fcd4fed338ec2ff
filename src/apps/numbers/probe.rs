//! Numbers's part of the self-test.

use crate::apps::kit::Probe;

pub fn probes() -> Vec<Probe> {
    Vec::new()
}
