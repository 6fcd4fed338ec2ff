//! What all apps have in common, written once. An app says what its things are and how to read and
//! write them, and takes the rest from here.
//!
//! | Piece | The one place for |
//! |---|---|
//! | [`AppDescriptor`] | An app's names, permissions, stricter defaults, actions and switch |
//! | [`Probe`] | What the self-test tries in an app |
//! | [`Resolver`] | Finding the item that an id or a whole name means |
//! | [`Query`] | What it means for words to match |
//! | [`Listing`] | Pages, totals and cursors |
//! | [`Unread`] | The cursor of a text that may change between pages |
//! | [`Edit`] | Checking, writing and reading back, with a result and an inverse for each item |
//! | [`Dated`], [`Undo`] | A result's `now`, and its `unchanged` and `previous` |
//! | [`made_file`] | The inverse of making a file or folder |
//! | [`Database`] | Reading one of Apple's SQLite files |

mod batch;
mod cursor;
pub mod database;
mod descriptor;
mod earlier;
mod edit;
mod listing;
mod made_files;
pub mod probe;
mod selection;
mod shapes;
mod sharing;
mod unread;

pub use self::batch::{Batch, MAX_BATCH, check_batch_size, per_item};
pub use self::cursor::{SortKey, is_position};
pub use self::database::Database;
pub use self::descriptor::{AppDescriptor, BundleSwitch, DataPermission, Lockable, Mac};
pub use self::earlier::EarlierAttempt;
pub use self::edit::{Edit, Editor, ReadBack, apply_one, changed_meanwhile};
pub use self::listing::{Listed, Listing, Page, Paging, Search};
pub use self::made_files::{DISCARD, file_state, has_appeared_since, is_finders_own, made_file};
pub use self::probe::Probe;
pub use self::selection::{all_selected, is_selected, one_selected};
pub use self::shapes::{Dated, NoInput, Undo, dated};
pub use self::sharing::SCRIPT as SHARING_SCRIPT;
pub use self::unread::{PagedFrom, Unread};
pub use crate::text::{Query, Resolver, nearest_titles};
