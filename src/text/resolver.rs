//! Finds the one item that a caller means by an id or a whole name, and words the errors for none
//! and for several.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::{Name, Query, closest, plain_name, quoted, rank};
use crate::error::{Error, Result};

pub const MAX_CHOICES: usize = 10;
const MAX_NEAREST: usize = 5;

type Getter<'a, T, Value> = Box<dyn Fn(T) -> Value + Send + Sync + 'a>;

/// The items that a caller may mean. `T` is a cheap handle, such as a reference or a table's row.
///
/// An id wins over a name. Of the names, only the closest matches count, so `Cafe` is taken for
/// `Café` only when nothing is called `Cafe`.
pub struct Resolver<'a, T> {
    noun: &'a str,
    items: Vec<T>,
    name: Getter<'a, T, Cow<'a, str>>,
    id: Option<Getter<'a, T, Cow<'a, str>>>,
    aliases: Getter<'a, T, Vec<String>>,
    detail: Getter<'a, T, String>,
    is_preferred: Getter<'a, T, bool>,
    advice: &'a str,
    /// The positions of the items by [`Name::key`], so that a batch does not fold every name again.
    index: OnceLock<HashMap<String, Vec<usize>>>,
}

impl<'a, T: Copy> Resolver<'a, T> {
    /// Makes a resolver. `noun` is what one item is called in a message, such as "reminder".
    pub fn new<Text: Into<Cow<'a, str>>>(
        noun: &'a str,
        items: impl IntoIterator<Item = T>,
        name: impl Fn(T) -> Text + Send + Sync + 'a,
    ) -> Self {
        Self {
            noun,
            items: items.into_iter().collect(),
            name: Box::new(move |item| name(item).into()),
            id: None,
            aliases: Box::new(|_| Vec::new()),
            detail: Box::new(|_| String::new()),
            is_preferred: Box::new(|_| true),
            advice: "",
            index: OnceLock::new(),
        }
    }

    pub fn with_ids<Text: Into<Cow<'a, str>>>(
        mut self,
        id: impl Fn(T) -> Text + Send + Sync + 'a,
    ) -> Self {
        self.id = Some(Box::new(move |item| id(item).into()));
        self
    }

    /// Gives each item further whole names, such as a folder's name without its account.
    pub fn with_aliases(mut self, aliases: impl Fn(T) -> Vec<String> + Send + Sync + 'a) -> Self {
        self.aliases = Box::new(aliases);
        self.index = OnceLock::new();
        self
    }

    /// Sets what tells an item from its namesakes in an error, such as its date or its folder.
    pub fn with_detail(mut self, detail: impl Fn(T) -> String + Send + Sync + 'a) -> Self {
        self.detail = Box::new(detail);
        self
    }

    /// Sets which items are preferred. A name means any other item, such as a completed reminder,
    /// only if no preferred item has that name.
    pub fn preferring(mut self, is_preferred: impl Fn(T) -> bool + Send + Sync + 'a) -> Self {
        self.is_preferred = Box::new(is_preferred);
        self
    }

    /// Sets a sentence to end the error for no match, such as "Find it with notes.search."
    pub fn with_advice(mut self, advice: &'a str) -> Self {
        self.advice = advice;
        self
    }

    pub fn one(&self, given: &str) -> Result<T> {
        self.only(given, self.matching(given))
    }

    /// Returns every item that fits, or an error if none does.
    pub fn some(&self, given: &str) -> Result<Vec<T>> {
        Some(self.matching(given))
            .filter(|found| !found.is_empty())
            .ok_or_else(|| self.none(given))
    }

    pub fn matching(&self, given: &str) -> Vec<T> {
        let given = given.trim();
        if given.is_empty() {
            return Vec::new();
        }
        if let Some(id) = &self.id {
            // Some accounts' ids differ only in case, so the exact one wins.
            let fitting = (self.items.iter()).filter(|it| id(**it).eq_ignore_ascii_case(given));
            if let Some(item) = fitting.min_by_key(|it| id(**it) != given) {
                return vec![*item];
            }
        }
        let wanted = Name::new(given);
        let positions = self.index().get(&Name::key(given));
        let mut found = closest(positions.into_iter().flatten().map(|&position| {
            let item = self.items[position];
            let name_matches = self.names(item).map(|name| wanted.name_match(&name));
            (item, name_matches.max().flatten())
        }));
        if found.iter().any(|item| (self.is_preferred)(*item)) {
            found.retain(|item| (self.is_preferred)(*item));
        }
        found
    }

    /// Returns the only item in `found`, or the error for none or several. This is for an app that
    /// has its own idea of which items fit.
    pub fn only(&self, given: &str, found: Vec<T>) -> Result<T> {
        match found[..] {
            [only] => Ok(only),
            [] => Err(self.none(given)),
            _ if given.trim().is_empty() => Err(Error::bad_input(format!(
                "Say which {}: {}.",
                self.noun,
                self.choices(&found)
            ))),
            _ => Err(Error::bad_input(format!(
                "{} fits more than one {}. Give the {} of one: {}.",
                quoted(given),
                self.noun,
                if self.id.is_some() {
                    "id"
                } else {
                    "whole name"
                },
                self.choices(&found)
            ))),
        }
    }

    /// Returns the error for a name that nothing has. The error offers the nearest names, or
    /// failing those all the items if they are few.
    pub fn none(&self, given: &str) -> Error {
        let noun = self.noun;
        let key = if self.id.is_some() {
            "id or whole name"
        } else {
            "name"
        };
        if given.trim().is_empty() {
            return Error::bad_input(format!("Give the {noun}'s {key}."));
        }
        let mut preferred = self.items.clone();
        preferred.retain(|item| (self.is_preferred)(*item));
        let names = Vec::from_iter(preferred.iter().map(|item| (self.name)(*item)));
        let nearest = nearest(given, names.iter().map(|name| &**name));
        let nearest = Vec::from_iter(nearest.into_iter().map(|position| preferred[position]));
        let offer = if !nearest.is_empty() {
            format!(" The nearest: {}.", self.choices(&nearest))
        } else if (1..=MAX_CHOICES).contains(&preferred.len()) {
            format!(" The choices are: {}.", self.choices(&preferred))
        } else {
            String::new()
        };
        let message = format!(
            "No {noun} has the {key} {}.{offer} {}",
            quoted(given),
            self.advice
        );
        Error::not_found(message.trim_end())
    }

    fn choices(&self, items: &[T]) -> String {
        let describe = |&item: &T| {
            let id = self.id.as_ref().map(|id| format!("id {}", id(item)));
            let mut facts = Vec::from_iter(id.into_iter().chain([(self.detail)(item)]));
            facts.retain(|fact| !fact.is_empty());
            match quoted(&(self.name)(item)) {
                name if facts.is_empty() => name,
                name => format!("{name} ({})", facts.join(", ")),
            }
        };
        choices(items.iter().map(describe))
    }

    fn names(&self, item: T) -> impl Iterator<Item = Cow<'a, str>> + use<'a, T> {
        let aliases = (self.aliases)(item).into_iter().map(Cow::from);
        aliases.chain([(self.name)(item)])
    }

    fn index(&self) -> &HashMap<String, Vec<usize>> {
        self.index.get_or_init(|| {
            let mut index: HashMap<String, Vec<usize>> = HashMap::default();
            for (position, item) in self.items.iter().enumerate() {
                for name in self.names(*item) {
                    let positions = index.entry(Name::key(&name)).or_default();
                    if positions.last() != Some(&position) {
                        positions.push(position);
                    }
                }
            }
            index
        })
    }
}

/// Joins the choices that an error offers. Those past the first [`MAX_CHOICES`] are only counted.
pub fn choices(all: impl ExactSizeIterator<Item: AsRef<str>>) -> String {
    let left_out = all.len().saturating_sub(MAX_CHOICES);
    let mut shown = Vec::from_iter(all.take(MAX_CHOICES).map(|it| plain_name(it.as_ref())));
    if left_out > 0 {
        shown.push(format!("and {left_out} more"));
    }
    shown.join("; ")
}

/// A note for a search that found nothing, if any of these titles is close to its words.
pub fn nearest_titles<'a>(
    query: &Query,
    titles: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let mut titles = Vec::from_iter(titles);
    titles.sort_unstable();
    titles.dedup();
    let nearest = nearest(query.as_str(), titles.iter().copied());
    let shown = |position: usize| quoted(&plain_name(titles[position]));
    let nearest = Vec::from_iter(nearest.into_iter().map(shown));
    (!nearest.is_empty()).then(|| format!("The nearest titles are: {}.", nearest.join(", ")))
}

/// Returns the positions of the names that contain `given`, or else of the names most like it.
fn nearest<'a>(given: &str, names: impl Iterator<Item = &'a str> + Clone) -> Vec<usize> {
    let phrase = Query::phrase(given);
    let holding = names
        .clone()
        .enumerate()
        .filter(|(_, name)| phrase.matches(&[name]));
    let holding = Vec::from_iter(holding.map(|(position, _)| position).take(MAX_NEAREST));
    if holding.is_empty() {
        rank::nearest(given, names)
    } else {
        holding
    }
}
