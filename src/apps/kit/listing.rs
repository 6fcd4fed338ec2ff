//! The result of every search and list: one page of whole items, with the total and the next
//! cursor.

use std::borrow::Cow;
use std::hash::Hash;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, json};

use super::cursor::{self, Cursor, Shown, SortKey, not_a_cursor};
use crate::action::{ByteBudget, Context, LISTING_KEYWORD, READ_WHOLE_KEYWORD};
use crate::error::Result;
use crate::text::{Query, given};

/// An item as a listing shows it.
pub trait Listed: Serialize + JsonSchema {
    /// The key that holds the items, such as "reminders".
    const KEY: &'static str;
    /// Whether a listing of these can lack its `total`, or be `partial`.
    const MAY_BE_INCOMPLETE: bool = false;
    /// Whether every item is read for each page even so, which makes one long page the cheapest.
    const IS_READ_WHOLE: bool = false;
}

/// One page of items. It can be a whole result, or be flattened into a larger result.
pub struct Listing<T> {
    total: Option<usize>,
    partial: Option<String>,
    items: Vec<T>,
    next_cursor: Option<Cursor>,
}

// The arguments of every listing, to be flattened into its input. A doc comment here would become
// the description of that input.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

/// The arguments of a listing that has no filter but words.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words that each must have.
    #[serde(default)]
    pub query: Query,
    #[serde(flatten)]
    pub paging: Paging,
}

/// Which items the caller wants, and how much room the reply has for them.
#[derive(Clone, Copy)]
pub struct Page {
    cursor: Option<Cursor>,
    limit: usize,
    budget: ByteBudget,
}

impl Paging {
    pub fn page(&self, default_limit: usize, context: &Context) -> Result<Page> {
        let limit = self.limit.unwrap_or(default_limit);
        Page::new(self.cursor.as_deref(), limit, context.budget())
    }
}

impl Page {
    pub fn new(cursor: Option<&str>, limit: usize, budget: ByteBudget) -> Result<Self> {
        let cursor = cursor
            .and_then(given)
            .map(|text| Cursor::parse(text.trim()));
        Ok(Self {
            cursor: cursor.transpose()?,
            limit,
            budget,
        })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Caps the page's limit, for items that are costly to read.
    pub fn at_most(self, max_items: usize) -> Self {
        let limit = self.limit.min(max_items);
        Self { limit, ..self }
    }

    /// Takes the room that `others`, the rest of the result, needs out of the page's budget.
    pub fn beside(self, others: &impl Serialize) -> Self {
        let budget = self.budget.beside(others);
        Self { budget, ..self }
    }

    /// Pages all the items that match, in their order. `id` is whatever stays the same when an item
    /// changes. Only the items on this page are rendered.
    pub fn list<'a, Item, Id: Hash, T: Listed>(
        &self,
        items: &'a [Item],
        id: impl Fn(&'a Item) -> Id,
        mut render: impl FnMut(&'a Item) -> T,
    ) -> Result<Listing<T>> {
        let (shown, hashes, unseen) = self.unseen(items, id)?;
        let page = self.fill(unseen.into_iter().map(&mut render));
        let next = hashes.get(page.len());
        Ok(Listing {
            total: Some(items.len()),
            partial: None,
            next_cursor: next.map(|next| shown.and(&hashes[..page.len()]).remember(*next)),
            items: page,
        })
    }

    /// The items that [`Self::list`] may render, for a caller that must first read more about them.
    pub fn upcoming<'a, Item, Id: Hash>(
        &self,
        items: &'a [Item],
        id: impl Fn(&'a Item) -> Id,
    ) -> Result<Vec<&'a Item>> {
        let (.., mut unseen) = self.unseen(items, id)?;
        unseen.truncate(self.limit);
        Ok(unseen)
    }

    /// Returns what the earlier pages showed, then the hashes of the next items, then those items.
    /// It takes one item more than the limit, to show whether another page follows.
    fn unseen<'a, Item, Id: Hash>(
        &self,
        items: &'a [Item],
        id: impl Fn(&'a Item) -> Id,
    ) -> Result<(Shown, Vec<u64>, Vec<&'a Item>)> {
        let hashes = || cursor::hashes(items.iter().map(&id));
        let shown = match self.cursor {
            None => Shown::default(),
            Some(Cursor::Unseen(bookmark)) => Shown::before(bookmark, hashes())?,
            Some(other) => return Err(not_a_cursor(&other.to_string())),
        };
        let seen = shown.to_set();
        let unseen = hashes().zip(items).filter(|(hash, _)| !seen.contains(hash));
        let (hashes, unseen) = unseen.take(self.limit.saturating_add(1)).unzip();
        Ok((shown, hashes, unseen))
    }

    /// Returns the key of the last item that has been shown, for [`Self::list_sorted`].
    pub fn after(&self) -> Result<Option<SortKey>> {
        match self.cursor {
            None => Ok(None),
            Some(Cursor::After { key, .. }) => Ok(Some(key)),
            Some(other) => Err(not_a_cursor(&other.to_string())),
        }
    }

    /// Returns how many items the earlier pages of [`Self::list_sorted`] held.
    pub fn shown_before(&self) -> usize {
        match self.cursor {
            Some(Cursor::After { shown, .. }) => shown,
            _ => 0,
        }
    }

    /// Pages what is too much to read whole. `items` are those that come [`Self::after`] the
    /// cursor, and must exceed the limit if that many remain. The total is known only if they do
    /// not.
    pub fn list_sorted<'a, Item, T: Listed>(
        &self,
        items: &'a [Item],
        key: impl Fn(&Item) -> SortKey,
        render: impl FnMut(&'a Item) -> T,
    ) -> Listing<T> {
        const { assert!(T::MAY_BE_INCOMPLETE) };
        let earlier = self.shown_before();
        let page = self.fill(items.iter().map(render));
        let last = items[..page.len()]
            .last()
            .filter(|_| page.len() < items.len());
        Listing {
            total: (items.len() <= self.limit).then(|| earlier.saturating_add(items.len())),
            partial: None,
            next_cursor: last.map(|last| Cursor::After {
                key: key(last),
                shown: earlier.saturating_add(page.len()),
            }),
            items: page,
        }
    }

    /// Returns the position of the page's first item, from 0, for [`Self::list_by_position`].
    pub fn start(&self) -> Result<usize> {
        match self.cursor {
            None => Ok(0),
            Some(Cursor::Position(start)) => Ok(start),
            Some(other) => Err(not_a_cursor(&other.to_string())),
        }
    }

    /// Pages `total` items that have no identity but their position, such as a table's rows.
    /// `from_start` renders them in order from [`Self::start`].
    pub fn list_by_position<T: Listed>(
        &self,
        total: usize,
        from_start: impl Iterator<Item = T>,
    ) -> Result<Listing<T>> {
        let page = self.fill(from_start);
        let end = self.start()?.saturating_add(page.len());
        Ok(Listing {
            total: Some(total),
            partial: None,
            items: page,
            next_cursor: (end < total).then_some(Cursor::Position(end)),
        })
    }

    fn fill<T: Serialize>(&self, items: impl Iterator<Item = T>) -> Vec<T> {
        self.budget.fill(items.take(self.limit))
    }
}

impl<T: Listed> Listing<T> {
    /// Says why other items may match too, if any `reasons` are given. Such a listing has no total,
    /// so that it cannot be taken for complete.
    pub fn partial(mut self, reasons: impl IntoIterator<Item = String>) -> Self {
        const { assert!(T::MAY_BE_INCOMPLETE) };
        let reasons = Vec::from_iter(self.partial.take().into_iter().chain(reasons));
        if !reasons.is_empty() {
            (self.total, self.partial) = (None, Some(reasons.join(" ")));
        }
        self
    }

    /// Sets the total, unless the listing is partial. This is for a source that has counted every
    /// match but gave only some.
    pub fn with_total(mut self, total: usize) -> Self {
        self.total = self.partial.is_none().then_some(total);
        self
    }

    /// Leaves items out of this page, such as a table's empty rows. The total and the cursor stay.
    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.items.retain(keep);
    }

    /// Drops the total, for a source of which only one page was read.
    pub fn without_total(mut self) -> Self {
        const { assert!(T::MAY_BE_INCOMPLETE) };
        self.total = None;
        self
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn next_cursor(&self) -> Option<String> {
        self.next_cursor.map(|cursor| cursor.to_string())
    }
}

impl<T: Listed> Serialize for Listing<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Some(total) = &self.total {
            map.serialize_entry("total", total)?;
        }
        if let Some(partial) = &self.partial {
            map.serialize_entry("partial", partial)?;
        }
        map.serialize_entry(T::KEY, &self.items)?;
        if let Some(cursor) = self.next_cursor() {
            map.serialize_entry("next_cursor", &cursor)?;
        }
        map.end()
    }
}

impl<T: Listed> JsonSchema for Listing<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Listing of {}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (mut properties, mut required) = (Map::new(), vec![T::KEY]);
        properties.insert("total".into(), json!({"type": "integer"}));
        if T::MAY_BE_INCOMPLETE {
            properties["total"]["description"] = json!("Only if every match was counted.");
            if T::IS_READ_WHOLE {
                properties["total"][READ_WHOLE_KEYWORD] = json!(true);
            }
            let partial = json!({"type": "string", "description": "Why others may match too."});
            properties.insert("partial".into(), partial);
        } else {
            required.insert(0, "total");
        }
        let item = generator.subschema_for::<T>();
        let items = json!({"type": "array", "items": item, LISTING_KEYWORD: true});
        properties.insert(T::KEY.into(), items);
        properties.insert("next_cursor".into(), json!({"type": "string"}));
        json_schema!({"type": "object", "properties": properties, "required": required})
    }
}
