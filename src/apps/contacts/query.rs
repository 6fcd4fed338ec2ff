//! Which cards a query fits, and how well.

use jiff::ZonedDateTime;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::birthdays::Birthdays;
use super::directory::words;
use super::store::Stored;
use crate::error::Result;
use crate::macos::apple_events::{Row, Value};
use crate::text::fold_accents;
use crate::text::handle;
use crate::text::handle::Kind;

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

pub struct Query {
    pub field: Option<Field>,
    text: String,
    words: Vec<String>,
    digits: String,
    birthdays: Option<Birthdays>,
}

impl Query {
    pub fn new(text: &str, field: Option<Field>, now: &ZonedDateTime) -> Result<Self> {
        let evident = Kind::of(text).map(|kind| {
            if kind == Kind::Phone {
                Field::Phone
            } else {
                Field::Email
            }
        });
        let names_days = field == Some(Field::Birthday) && !text.trim().is_empty();
        Ok(Self {
            birthdays: names_days
                .then(|| Birthdays::parse(text, now))
                .transpose()?,
            field: field.or(evident),
            text: fold_accents(text),
            words: words(text),
            digits: handle::digits(text).trim_start_matches('0').to_owned(),
        })
    }

    pub fn columns(&self) -> &'static [&'static str] {
        match self.field {
            None if self.text.is_empty() => &[],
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
    pub fn texts(&self, row: Row) -> Vec<String> {
        let text = |value: &Value| {
            value
                .text()
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
        };
        let cells = self.columns().iter().map(|column| row.get(column));
        cells
            .flat_map(|cell| cell.items().iter().chain([cell]))
            .filter_map(text)
            .collect()
    }

    /// Lower is better. With a field and no text, everyone who has that field matches.
    pub fn rank(&self, row: Row) -> Option<u8> {
        if self.field == Some(Field::Birthday) {
            let day = birthday(row)?;
            return self
                .birthdays
                .as_ref()
                .is_none_or(|days| days.include(day))
                .then_some(0);
        }
        let texts = self.texts(row);
        if self.text.is_empty() {
            return (self.field.is_none() || !texts.is_empty()).then_some(0);
        }
        match self.field {
            Some(Field::Phone) => texts.iter().filter_map(|own| self.rank_phone(own)).min(),
            Some(Field::Email) => texts.iter().filter_map(|own| self.rank_email(own)).min(),
            _ => {
                let all = words(&texts.join(" ")).join(" ");
                if self.words.is_empty() || !self.words.iter().all(|word| all.contains(word)) {
                    return None;
                }
                let name = words(&format!("{} {}", row.text("name"), row.text("nickname")));
                let holds = |fits: fn(&str, &str) -> bool| {
                    self.words
                        .iter()
                        .all(|word| name.iter().any(|own| fits(own, word)))
                };
                let tiers = [
                    words(row.text("name")) == self.words,
                    holds(|own, word| own == word),
                    holds(|own, word| own.starts_with(word)),
                ];
                Some(tiers.iter().take_while(|holds| !**holds).count() as u8)
            }
        }
    }

    /// Whether [`Self::may_fit`] can tell.
    pub fn narrows(&self) -> bool {
        use Field::{Company, Email, Name, Phone};
        !self.text.is_empty() && matches!(self.field, None | Some(Name | Company | Email | Phone))
    }

    /// True of every card that [`Self::rank`] would take.
    pub fn may_fit(&self, card: &Stored) -> bool {
        match self.field {
            Some(Field::Phone) => card.phones().any(|own| self.rank_phone(own).is_some()),
            Some(Field::Email) => card.emails().any(|own| self.rank_email(own).is_some()),
            _ => card.may_hold(&self.words),
        }
    }

    fn rank_phone(&self, own: &str) -> Option<u8> {
        let is_part = !self.digits.is_empty() && handle::digits(own).contains(&self.digits);
        handle::same(own, &self.text)
            .then_some(0)
            .or(is_part.then_some(1))
    }

    fn rank_email(&self, own: &str) -> Option<u8> {
        let own = fold_accents(own);
        own.contains(&self.text)
            .then_some(u8::from(own != self.text))
    }
}

pub fn birthday(row: Row) -> Option<Date> {
    let time = row.get("birth date").date()?;
    Some(time.to_zoned_datetime(TimeZone::system()).date())
}
