//! Pages neither skip nor repeat an item, whatever happens to the items between them.

use proptest::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use shortcuts_mcp::action::ByteBudget;
use shortcuts_mcp::apps::kit::{Listed, Listing, Page};

use crate::support::{ErrorKind, seeded};

#[derive(Serialize, JsonSchema)]
struct Item(u32);

impl Listed for Item {
    const KEY: &'static str = "items";
    const MAY_BE_INCOMPLETE: bool = true;
}

fn page(cursor: Option<&str>, limit: usize) -> Page {
    Page::new(cursor, limit, ByteBudget::in_reply_of(usize::MAX)).expect("a cursor")
}

fn ids(listing: &Listing<Item>) -> impl Iterator<Item = u32> {
    listing.items().iter().map(|item| item.0)
}

/// Reads every page. After each, `change` may do anything to the items.
fn walk(
    mut items: Vec<u32>,
    list: impl Fn(Option<&str>, &[u32]) -> Listing<Item>,
    mut change: impl FnMut(&mut Vec<u32>),
) -> (Vec<u32>, Vec<u32>) {
    let (mut shown, mut cursor) = (Vec::new(), None);
    loop {
        let listing = list(cursor.as_deref(), &items);
        shown.extend(ids(&listing));
        cursor = listing.next_cursor();
        if cursor.is_none() {
            return (shown, items);
        }
        change(&mut items);
    }
}

fn assert_each_once(mut shown: Vec<u32>, stayed: impl IntoIterator<Item = u32>) {
    assert!(
        stayed.into_iter().all(|id| shown.contains(&id)),
        "one was skipped: {shown:?}"
    );
    shown.sort_unstable();
    assert!(
        shown.windows(2).all(|pair| pair[0] != pair[1]),
        "one was repeated: {shown:?}"
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn items_may_come_go_and_change_their_order(count in 0..40u32, limit in 1..8usize, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut new_ids = 100..110;
        let list = |cursor: Option<&str>, items: &[u32]| page(cursor, limit).list(items, |id| id, |id| Item(*id)).expect("a page");
        let (shown, left) = walk((0..count).collect(), list, |items| {
            items.retain(|_| random.u8(..5) > 0);
            items.extend(new_ids.next());
            random.shuffle(items);
        });
        assert_each_once(shown, left);
    }

    #[test]
    fn sorted_items_may_come_and_go(count in 0..40u32, limit in 1..8usize, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let key = |id: &u32| (i64::from(*id / 3) - 5, i64::from(*id));
        let list = |cursor: Option<&str>, items: &[u32]| {
            let page = page(cursor, limit);
            let after = page.after().expect("a key");
            let rest = items.iter().copied().filter(|id| after.is_none_or(|after| key(id) > after));
            page.list_sorted(&Vec::from_iter(rest.take(limit + 1)), key, |id| Item(*id))
        };
        let (shown, left) = walk((0..count).collect(), list, |items| items.retain(|_| random.u8(..5) > 0));
        assert_each_once(shown, left);
    }

    #[test]
    fn an_id_that_is_listed_twice_is_shown_twice(items in prop::collection::vec(0..4u32, 0..20), limit in 1..5usize) {
        let list = |cursor: Option<&str>, items: &[u32]| page(cursor, limit).list(items, |id| id, |id| Item(*id)).expect("a page");
        prop_assert_eq!(walk(items.clone(), list, |_| ()).0, items);
    }
}

#[test]
fn a_cursor_can_be_used_again() {
    let items = Vec::from_iter(1000..1010);
    let list = |cursor: Option<String>, limit| {
        page(cursor.as_deref(), limit)
            .list(&items, |id| id, |id| Item(*id))
            .expect("a page")
    };
    let first = list(None, 2).next_cursor();
    let (long, short) = (list(first.clone(), 5), list(first, 1));
    assert_eq!(
        Vec::from_iter(ids(&list(short.next_cursor(), 2))),
        [1003, 1004]
    );
    assert_eq!(
        Vec::from_iter(ids(&list(long.next_cursor(), 9))),
        [1007, 1008, 1009]
    );
}

#[test]
fn a_cursor_that_leads_nowhere_is_an_error_and_not_an_empty_page() {
    for (cursor, kind) in [("abc.1", ErrorKind::NotFound), ("20", ErrorKind::BadInput)] {
        let listed = page(Some(cursor), 5).list(&[1, 2], |id| id, |id| Item(*id));
        assert_eq!(listed.err().map(|error| error.kind), Some(kind));
    }
}
