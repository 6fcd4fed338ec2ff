//! Relations such as "my spouse", which stand for the related names on the user's own card.

use super::label;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Path, Session};
use crate::text::{fold_look_alikes, quoted};

/// The words that may follow "my", and the labels that they stand for. Other words are left to be
/// names, since a sender may be called "My Bank".
const RELATIONS: &[(&[&str], &[&str])] = &[
    (&["spouse"], &["spouse", "wife", "husband"]),
    (&["wife"], &["wife", "spouse"]),
    (&["husband"], &["husband", "spouse"]),
    (&["partner"], &["partner"]),
    (&["mother", "mom", "mum"], &["mother"]),
    (&["father", "dad"], &["father"]),
    (&["parent", "parents"], &["parent", "mother", "father"]),
    (&["daughter"], &["daughter"]),
    (&["son"], &["son"]),
    (&["child", "children"], &["child", "daughter", "son"]),
    (&["sister"], &["sister"]),
    (&["brother"], &["brother"]),
    (&["friend"], &["friend"]),
    (&["assistant"], &["assistant"]),
    (&["manager", "boss"], &["manager"]),
];

pub struct Relation<'a> {
    given: &'a str,
    labels: &'static [&'static str],
}

impl<'a> Relation<'a> {
    pub fn parse(given: &'a str) -> Option<Self> {
        let folded = fold_look_alikes(given);
        let word = folded.strip_prefix("my ")?;
        let (_, labels) = RELATIONS.iter().find(|(words, _)| words.contains(&word))?;
        Some(Self { given, labels })
    }

    /// Returns the names that the user's own card gives for this relation, or an error if none.
    pub async fn names(&self, session: &mut Session) -> Result<Vec<String>> {
        let related = Path::app().to("my card").to("related names");
        let table = match session.columns(&related, &[], &["label", "value"]).await {
            Err(error) if error.kind == ErrorKind::NotFound => {
                return Err(self.unknown("No card is set as the user's own in Contacts."));
            }
            table => table?,
        };
        let is_meant = |label: &str| self.labels.contains(&&*label::shown(label).to_lowercase());
        let related = table.rows().filter(|row| is_meant(row.text("label")));
        let names = Vec::from_iter(related.map(|row| row.text("value").to_owned()));
        if names.is_empty() {
            return Err(self.unknown(&format!(
                "The user's own card in Contacts has no related name with the label {}.",
                self.labels.join(" or ")
            )));
        }
        Ok(names)
    }

    /// The error for a relation that leads to nobody. `cause` is a whole sentence.
    pub fn unknown(&self, cause: &str) -> Error {
        Error::not_found(format!(
            "It is not known who {} is. {cause} Give the person's name, number or address.",
            quoted(self.given)
        ))
    }
}
