//! Tells private windows from others. Scripting cannot, but Safari's database of tabs can. It has
//! ids of its own, so a window is recognised there by its addresses.

use std::collections::HashSet;

use crate::apps::kit::database::{Schema, has_full_disk_access, text};
use crate::apps::kit::{Database, Mac};
use crate::macos::apple_events::Value;
use crate::task::blocking;
use crate::text::given;

const FILE: &str = "Library/Containers/com.apple.Safari/Data/Library/Safari/SafariTabs.db";
const SCHEMA: Schema = &[
    (
        "windows",
        &["active_tab_group_id", "private_tab_group_id", "date_closed"],
    ),
    ("bookmarks", &["parent", "url"]),
];

/// The addresses in Safari's open windows.
#[derive(Default)]
pub struct Addresses {
    /// None if no private window is open.
    private: Option<HashSet<String>>,
    ordinary: HashSet<String>,
}

impl Addresses {
    /// Without the database, no window is known to be private.
    pub async fn read(mac: &Mac) -> Self {
        let home = mac.system.home().to_owned();
        let read = blocking(move || {
            // Without that access, touching another app's container would raise a prompt.
            has_full_disk_access(&home).filter(|has| *has)?;
            let all = Database::new(SCHEMA).read_blocking(&home.join(FILE), |connection| {
                let mut query = connection.prepare(
                    "SELECT w.active_tab_group_id IS w.private_tab_group_id, b.url FROM windows w
                    LEFT JOIN bookmarks b ON b.parent = w.active_tab_group_id
                    WHERE w.date_closed IS NULL AND w.active_tab_group_id IS NOT NULL",
                )?;
                let (mut all, mut rows) = (Self::default(), query.query([])?);
                while let Some(row) = rows.next()? {
                    let addresses = match row.get(0)? {
                        true => all.private.get_or_insert_default(),
                        false => &mut all.ordinary,
                    };
                    addresses.insert(text(row, 1)?.into_owned());
                }
                Ok(all)
            });
            all.ok()
        });
        read.await.ok().flatten().unwrap_or_default()
    }

    /// Whether a window with these addresses may be private. The database can lag, so while any
    /// private window is open, only a window that it shows to be ordinary counts as that.
    pub fn is_private(&self, urls: &[Value]) -> bool {
        let Some(private) = &self.private else {
            return false;
        };
        let urls = Vec::from_iter(urls.iter().filter_map(|url| url.text().and_then(given)));
        let is_only_in = |these: &HashSet<String>, others: &HashSet<String>| {
            (urls.iter()).any(|url| these.contains(*url) && !others.contains(*url))
        };
        !urls.is_empty()
            && (is_only_in(private, &self.ordinary) || !is_only_in(&self.ordinary, private))
    }
}
