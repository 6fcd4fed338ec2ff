//! Which cards a search fits, and how well.

use jiff::ZonedDateTime;

use schemars::JsonSchema;
use serde::Deserialize;

use super::birthdays::Birthdays;
use super::card::local_day;
use super::database::StoredCard;
use crate::apps::kit::Query;
use crate::error::{Error, Result};
use crate::macos::apple_events::Row;
use crate::text::handle::{self, Kind};
use crate::text::{Name, fold_accents, given, quoted};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Name,
    Company,
    Email,
    Phone,
    JobTitle,
    Address,
    Birthday,
    Notes,
}

/// One query of a search. A list of queries gives several, of which a card must fit any.
pub struct Filter {
    field: Option<Field>,
    query: Query,
    words: Vec<String>,
    digits: String,
    birthdays: Option<Birthdays>,
}

impl Filter {
    /// Without a `field`, a number is looked for only among phones, and an address among emails.
    pub fn new(query: Query, field: Option<Field>, now: &ZonedDateTime) -> Result<Self> {
        let text = query.as_str();
        let evident = match Kind::of(text) {
            Some(Kind::Phone) => Some(Field::Phone),
            Some(Kind::Email) if query.terms().count() == 1 => Some(Field::Email),
            _ => None,
        };
        if field == Some(Field::Phone) && !query.is_empty() && handle::digits(text).is_empty() {
            return Err(Error::bad_input(format!(
                "{} has no digits to look for among phones. To find a name, leave `field` out.",
                quoted(text)
            )));
        }
        let names_days = field == Some(Field::Birthday) && !query.is_empty();
        Ok(Self {
            birthdays: names_days
                .then(|| Birthdays::parse(text, now))
                .transpose()?,
            field: field.or(evident),
            words: Name::words(text),
            digits: handle::digits(text).trim_start_matches('0').to_owned(),
            query,
        })
    }

    pub fn columns(&self) -> &'static [&'static str] {
        match self.field {
            None if self.query.is_empty() => &[],
            None => &["name", "nickname", "organization", "emails.value"],
            Some(Field::Name) => &["name", "nickname", "maiden name"],
            Some(Field::Company) => &["organization"],
            Some(Field::Email) => &["emails.value"],
            Some(Field::Phone) => &["phones.value"],
            Some(Field::JobTitle) => &["job title"],
            Some(Field::Address) => &["addresses.formatted address"],
            Some(Field::Birthday) => &["birth date"],
            Some(Field::Notes) => &["note"],
        }
    }

    /// What the searched columns hold.
    pub fn texts<'a>(&self, row: Row<'a>) -> Vec<&'a str> {
        let cells = self.columns().iter().map(|column| row.get(column));
        let values = cells.flat_map(|cell| cell.items().iter().chain([cell]));
        values.filter_map(|it| given(it.text()?)).collect()
    }

    /// Returns the row's rank, where lower is better, or None if it does not match. With a field
    /// and no text, everyone who has that field matches.
    pub fn rank(&self, row: Row) -> Option<u8> {
        if self.field == Some(Field::Birthday) {
            let (day, wanted) = (local_day(row.get("birth date"))?, self.birthdays.as_ref());
            return wanted.is_none_or(|days| days.include(day)).then_some(0);
        }
        let texts = self.texts(row);
        if self.query.is_empty() {
            return (self.field.is_none() || !texts.is_empty()).then_some(0);
        }
        match self.field {
            Some(Field::Phone) => texts.iter().filter_map(|own| self.rank_phone(own)).min(),
            _ if !self.query.matches(&texts) => None,
            Some(Field::Email) => {
                let is_whole = |own: &&str| self.query.terms().eq([&*fold_accents(own)]);
                Some(u8::from(!texts.iter().any(is_whole)))
            }
            _ => Some(self.rank_name(row)),
        }
    }

    /// Whether Contacts' files hold the searched field, so that [`Self::may_fit`] can be used.
    pub fn narrows(&self) -> bool {
        use Field::{Company, Email, Name, Phone};
        !self.query.is_empty() && matches!(self.field, None | Some(Name | Company | Email | Phone))
    }

    /// Returns true for every card that [`Self::rank`] would take.
    pub fn may_fit(&self, card: &StoredCard) -> bool {
        match self.field {
            Some(Field::Phone) => card.phones().any(|own| self.rank_phone(own).is_some()),
            Some(Field::Email) => self.query.matches(&Vec::from_iter(card.emails())),
            _ => card.may_match(&self.query),
        }
    }

    fn rank_phone(&self, own: &str) -> Option<u8> {
        let is_part = !self.digits.is_empty() && handle::digits(own).contains(&self.digits);
        handle::same(own, self.query.as_str())
            .then_some(0)
            .or(is_part.then_some(1))
    }

    /// The whole name comes first, then whole words of it, then the starts of words, then the rest.
    fn rank_name(&self, row: Row) -> u8 {
        let [name, nickname] = ["name", "nickname"].map(|column| Name::words(row.text(column)));
        let holds = |fits: fn(&str, &str) -> bool| {
            let has = |word: &String| name.iter().chain(&nickname).any(|own| fits(own, word));
            self.words.iter().all(has)
        };
        let tiers = [
            name == self.words,
            holds(|own, word| own == word),
            holds(|own, word| own.starts_with(word)),
        ];
        tiers.iter().take_while(|holds| !**holds).count() as u8
    }
}
