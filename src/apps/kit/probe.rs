//! An app's part of the doctor's self-test.

pub struct Probe;
