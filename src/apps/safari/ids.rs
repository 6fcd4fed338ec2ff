//! The ids that we give tabs, as Safari gives none.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use parking_lot::Mutex;

use crate::macos::apple_events::Value;

pub const PREFIX: &str = "tab-";
/// Past this many, the former ids are forgotten.
const MAX_FORMER: usize = 20_000;

/// For each id that ended because this process closed another tab, that tab's id since then.
static FORMER: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// Returns the ids of a window's tabs. A tab that is alone at its address in the window is known by
/// those two, so it keeps its id when it moves there. Tabs that share an address differ only in
/// position, so any change to their window ends their ids.
pub fn of_window(window: i64, urls: &[Value]) -> Vec<String> {
    let urls = Vec::from_iter(urls.iter().map(Value::text));
    let mut layout = DefaultHasher::new();
    urls.hash(&mut layout);
    let id = |(at, url): (usize, &Option<&str>)| {
        let mut hasher = DefaultHasher::new();
        (window, url).hash(&mut hasher);
        if urls.iter().filter(|other| *other == url).count() > 1 {
            (at, layout.finish()).hash(&mut hasher);
        }
        format!("{PREFIX}{:012x}", hasher.finish() >> 16)
    };
    urls.iter().enumerate().map(id).collect()
}

/// Records that this process closed the tab at `index` among `urls`. It is then known where each of
/// the others went, so their ids can go on naming them.
pub fn learn_closed(window: i64, mut urls: Vec<Value>, index: usize) {
    let mut before = of_window(window, &urls);
    let closed = before.remove(index);
    urls.remove(index);
    let pairs = before.into_iter().zip(of_window(window, &urls));
    let changed = BTreeMap::from_iter(pairs.filter(|(old, new)| old != new));
    let mut former = FORMER.lock();
    if former.len() > MAX_FORMER {
        former.clear();
    }
    former.retain(|old, now| *old != closed && *now != closed);
    for now in former.values_mut() {
        if let Some(next) = changed.get(now) {
            now.clone_from(next);
        }
    }
    former.extend(changed);
}

pub fn successor(id: &str) -> Option<String> {
    FORMER.lock().get(id).cloned()
}
