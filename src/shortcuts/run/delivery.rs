//! How `shortcuts run` is asked to hand over a result.
//!
//! Results keep their types only in a folder, but a folder is known to work only for several
//! results. A run cannot be repeated to find out, so what each run leaves decides for the next.

use std::collections::HashSet;

use parking_lot::Mutex;

#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    /// This passes `-o FOLDER/`.
    Folder,
    /// This passes `-o FILE.txt --output-type public.plain-text`.
    TextFile,
}

#[derive(Default)]
pub struct Deliveries(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    /// A folder has received a single result, so the form works on this Mac.
    folder_works: bool,
    /// These shortcuts left their folder empty.
    left_empty: HashSet<String>,
}

impl Deliveries {
    pub fn choose(&self, shortcut: &str) -> Delivery {
        let seen = self.0.lock();
        if !seen.folder_works && seen.left_empty.contains(shortcut) {
            Delivery::TextFile
        } else {
            Delivery::Folder
        }
    }

    /// Takes note of how many results a shortcut left in its folder.
    pub fn record(&self, shortcut: &str, results: usize) {
        let mut seen = self.0.lock();
        match results {
            0 => _ = seen.left_empty.insert(shortcut.to_owned()),
            1 => seen.folder_works = true,
            _ => {}
        }
    }
}
