//! What the journal needs to know of one call while it runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::journal::digest;

/// Vowels and look-alike characters are left out, so that an id is easy to copy and spells no word.
const ID_CHARS: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
const ID_LENGTH: usize = 10;

pub(super) struct Trail {
    pub id: String,
    /// When the outermost call began.
    pub started: Timestamp,
    /// A digest of the action and its arguments.
    pub fingerprint: String,
    pub places: Mutex<Vec<Vec<String>>>,
    outer: Option<Arc<Self>>,
    is_approved: AtomicBool,
    is_recorded: AtomicBool,
    has_inverse: AtomicBool,
}

impl Trail {
    pub fn new(outer: Option<Arc<Self>>, action: &str, arguments: &Value) -> Arc<Self> {
        let random = || char::from(ID_CHARS[fastrand::usize(..ID_CHARS.len())]);
        Arc::new(Self {
            id: std::iter::repeat_with(random).take(ID_LENGTH).collect(),
            started: outer.as_ref().map_or_else(Timestamp::now, |it| it.started),
            fingerprint: digest(&json!([action, digest(arguments)])),
            places: Mutex::default(),
            outer,
            is_approved: AtomicBool::new(false),
            is_recorded: AtomicBool::new(false),
            has_inverse: AtomicBool::new(false),
        })
    }

    /// This call, and then each call that it is part of.
    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |trail| trail.outer.as_deref())
    }

    /// Returns the ids of the calls that this one is part of, the outermost first.
    pub fn part_of(&self) -> Vec<String> {
        let mut ids = Vec::from_iter(self.outwards().skip(1).map(|it| it.id.clone()));
        ids.reverse();
        ids
    }

    pub fn note_approval(&self) {
        (self.outwards()).for_each(|it| it.is_approved.store(true, Ordering::Relaxed));
    }

    /// Whether the user has agreed in a dialog to any part of the outermost call.
    pub fn is_approved(&self) -> bool {
        (self.outwards()).any(|it| it.is_approved.load(Ordering::Relaxed))
    }

    pub fn note_entry(&self, has_inverse: bool) {
        for trail in self.outwards() {
            trail.is_recorded.store(true, Ordering::Relaxed);
            trail.has_inverse.fetch_or(has_inverse, Ordering::Relaxed);
        }
    }

    pub fn has_inverse(&self) -> bool {
        self.has_inverse.load(Ordering::Relaxed)
    }

    /// Returns the id by which the journal knows this call, once it or a call in it has an entry.
    pub fn recorded_id(&self) -> Option<&str> {
        (self.is_recorded.load(Ordering::Relaxed)).then_some(&self.id)
    }
}
