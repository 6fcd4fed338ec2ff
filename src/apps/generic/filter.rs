//! The `filter` and `sort` of `apps.get`. Both are done here, since an app's `whose` is slower than
//! reading the column, and drops items.

use std::cmp::Ordering;
use std::mem::discriminant;

use jiff::ZonedDateTime;
use serde_json::{Map, Value as Json};

use super::rows::Rows;
use super::scriptable::Scriptable;
use super::values::Converter;
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::{Class, Field, same_term};
use crate::macos::apple_events::{Path, Step, Value};
use crate::policy::files::expand;
use crate::text::dates::{self, Direction, Frame, Gap, When};
use crate::text::{Name, Query, fold_accents, json_text, quoted};

const OPERATORS: [(&str, &[&str], Operator); 9] = [
    ("is", &["=", "==", "eq", "equals"], Operator::Is),
    ("not", &["!=", "ne"], Operator::Not),
    ("contains", &[], Operator::Contains),
    ("starts_with", &["begins_with"], Operator::StartsWith),
    ("ends_with", &[], Operator::EndsWith),
    (">", &["gt", "after"], Operator::Above),
    (">=", &["gte"], Operator::AtLeast),
    ("<", &["lt", "before"], Operator::Below),
    ("<=", &["lte"], Operator::AtMost),
];

const NOT_TEXT: [&str; 6] = [
    "integer",
    "real",
    "number",
    "boolean",
    "date",
    "missing value",
];

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Is,
    Not,
    Contains,
    StartsWith,
    EndsWith,
    Above,
    AtLeast,
    Below,
    AtMost,
}

#[derive(Default)]
pub struct Filter {
    conditions: Vec<Condition>,
    sort: Option<Sort>,
    /// Notes that tell the caller how each date was read.
    pub notes: Vec<String>,
}

struct Condition {
    property: String,
    operator: Operator,
    /// The operand's lower bound. It equals `most`, except for a date such as `today`, which covers
    /// a range of times.
    least: Key,
    most: Key,
    /// For `contains`: the texts of which one must be there, matched as any search's phrase is.
    phrases: Vec<Query>,
    /// Whether a list is compared as a whole, and not item by item.
    is_whole_list: bool,
    /// The object that the property is compared with, if the operand is one.
    object: Option<Path>,
}

struct Sort {
    property: String,
    is_descending: bool,
}

/// A value in the form in which it is compared. Text has lost its case and accents.
#[derive(Clone, PartialEq, PartialOrd)]
enum Key {
    Number(f64),
    Text(String),
    /// Text as it is sorted, with its numbers by their value.
    Ordered(Vec<u32>),
    Missing,
}

impl Filter {
    /// Checks the conditions and the sort against `class`. `sort` is `name`, `-name` or
    /// `name desc`.
    pub fn parse(
        app: &Scriptable,
        class: Option<&Class>,
        conditions: &Map<String, Json>,
        sort: &str,
    ) -> Result<Self> {
        let mut filter = Self::default();
        for (name, condition) in conditions {
            let field = app.property(class, name)?;
            match condition {
                Json::Object(comparisons) if comparisons.is_empty() => {
                    return Err(Error::bad_input(format!(
                        "`{name}` has no comparison. Give a value, or leave it out of the filter."
                    )));
                }
                Json::Object(comparisons) => {
                    for (word, operand) in comparisons {
                        filter.add(app, field, operator(word)?, operand)?;
                    }
                }
                operand => filter.add(app, field, Operator::Is, operand)?,
            }
        }
        let sort = sort.trim();
        let descending = sort.strip_prefix('-').or(sort.strip_suffix(" desc"));
        let name = descending.unwrap_or(sort.trim_end_matches(" asc"));
        if !name.is_empty() {
            filter.sort = Some(Sort {
                property: app.property(class, name)?.term.name.clone(),
                is_descending: descending.is_some(),
            });
        }
        Ok(filter)
    }

    /// Returns the properties that the filter tests or sorts by.
    pub fn properties(&self) -> Vec<String> {
        let tested = self.conditions.iter().map(|it| &it.property);
        let sorted = self.sort.iter().map(|sort| &sort.property);
        tested.chain(sorted).cloned().collect()
    }

    /// Returns the positions in [`Rows::objects`] of the objects that pass, in sorted order.
    pub fn apply(&self, rows: &Rows) -> Result<Vec<usize>> {
        let objects = rows.objects();
        for condition in &self.conditions {
            condition.check_form(objects.iter().map(|it| it.get(&condition.property)))?;
        }
        let kept = (0..objects.len()).filter(|&position| {
            (self.conditions.iter()).all(|it| it.passes(objects[position].get(&it.property)))
        });
        let Some(sort) = &self.sort else {
            return Ok(kept.collect());
        };
        let key = |position: usize| match Key::of(objects[position].get(&sort.property)) {
            Key::Text(text) => Key::Ordered(Name::order(&text)),
            other => other,
        };
        let mut keyed = Vec::from_iter(kept.map(|position| (key(position), position)));
        keyed.sort_by(|one, other| sort.compare(&one.0, &other.0));
        Ok(keyed.into_iter().map(|(_, position)| position).collect())
    }

    fn add(
        &mut self,
        app: &Scriptable,
        field: &Field,
        operator: Operator,
        operand: &Json,
    ) -> Result<()> {
        use Operator::{Contains, EndsWith, StartsWith};
        let (property, types) = (field.term.name.clone(), &field.types);
        let is_textual = matches!(operator, Contains | StartsWith | EndsWith);
        if is_textual && types.0.iter().all(|kind| NOT_TEXT.contains(&&*kind.name)) {
            return Err(Error::bad_input(format!(
                "`{property}` is {types}, not text. Compare it with is, not, >, >=, < or <=."
            )));
        }
        let is_equality = matches!(operator, Operator::Is | Operator::Not);
        if !is_equality && is_blank(operand) {
            return Err(Error::bad_input(format!(
                "`{property}` is compared with {operand}, which would pass every object or none. \
                 Give a value, or leave the comparison out."
            )));
        }
        let mut object = None;
        let phrase = |part: &Json| Query::phrase(&json_text(part.clone()));
        let phrases = match (operator, operand) {
            (Contains, Json::Array(parts)) => parts.iter().map(phrase).collect(),
            (Contains, part) => vec![phrase(part)],
            (StartsWith | EndsWith, Json::Array(_)) => {
                return Err(Error::bad_input("Only `contains` takes a list."));
            }
            _ => Vec::new(),
        };
        let exactly = |value: Value| (Key::of(&value), Key::of(&value));
        let (least, most) = match operand {
            Json::String(text) if types.has("date") && !is_textual => {
                self.period(text, operator)?
            }
            Json::Null => exactly(Value::Null),
            Json::Array(items) if items.is_empty() => exactly(Value::Null),
            // A space at the inner end counts, so that `Dr ` does not start `Drew`.
            Json::String(text) if is_textual && !types.has("file") => {
                let (before, after) = if operator == EndsWith {
                    ("|", "")
                } else {
                    ("", "|")
                };
                let folded = fold_accents(&format!("{before}{text}{after}"));
                let part = Key::Text(folded[before.len()..folded.len() - after.len()].to_owned());
                (part.clone(), part)
            }
            _ if is_textual || types.has("file") => {
                let text = json_text(operand.get("file").unwrap_or(operand).clone());
                let is_whole = |text: &&String| text.starts_with('~') || is_equality;
                let path = Some(&text)
                    .filter(is_whole)
                    .map(|it| expand(it, app.mac.system.home()));
                let path = path
                    .transpose()?
                    .map(|it| it.to_string_lossy().into_owned());
                exactly(Value::Text(path.unwrap_or(text)))
            }
            _ => {
                let value = Converter::new(app).field(field, operand)?;
                if let Value::Object(path) = value.items().first().unwrap_or(&value) {
                    object = Some(path.clone());
                }
                exactly(value)
            }
        };
        self.conditions.push(Condition {
            property,
            operator,
            least,
            most,
            phrases,
            is_whole_list: is_equality && operand.as_array().is_some_and(|it| it.len() > 1),
            object,
        });
        Ok(())
    }

    /// The first and the last moment that a date covers.
    fn period(&mut self, text: &str, operator: Operator) -> Result<(Key, Key)> {
        let (now, when) = (ZonedDateTime::now(), When::parse(text)?);
        let period = match operator {
            // "After Monday" means last Monday, and "before Monday" means the next.
            Operator::Above | Operator::AtLeast if when.gap() == Some(Gap::Week) => {
                when.period(&Frame::new(&now, Direction::Past))?
            }
            // A period that starts or ends now would pass every item of the past, or none.
            _ if when.length().is_some() && when.shift().is_none() => {
                return Err(
                    when.refusal("could be past or future. Write it like 3 days ago, or in 3 days")
                );
            }
            _ => when.nearest_period(&now)?,
        };
        self.notes.push(format!(
            "{} was read as {}. It is now {}.",
            quoted(text),
            dates::describe_now(&period.start),
            dates::describe_now(&now)
        ));
        let [start, end] = [period.start, period.end].map(|it| it.timestamp().as_millisecond());
        let last = start.max(end - 1);
        Ok((Key::Number(start as f64), Key::Number(last as f64)))
    }
}

impl Condition {
    /// Refuses an object that is named in another way than the app names those in `values`. One
    /// object has many paths, so it would seem to differ from them all.
    fn check_form<'a>(&self, values: impl Iterator<Item = &'a Value>) -> Result<()> {
        let Some(wanted) = &self.object else {
            return Ok(());
        };
        let form = |path: &Path| Vec::from_iter(path.0.iter().map(discriminant::<Step>));
        let objects = values.filter_map(|value| match value.items().first().unwrap_or(value) {
            Value::Object(path) => Some(path),
            _ => None,
        });
        let objects = Vec::from_iter(objects);
        match objects.first() {
            Some(example) if objects.iter().all(|it| form(it) != form(wanted)) => {
                Err(Error::bad_input(format!(
                    "`{}` cannot be compared with `{wanted}`. Give the object as a read of that \
                     property does, such as `{example}`.",
                    self.property
                )))
            }
            _ => Ok(()),
        }
    }

    fn passes(&self, value: &Value) -> bool {
        match (value, self.operator) {
            (Value::List(items), _) if items.is_empty() => self.compare(Key::Missing),
            _ if self.is_whole_list => self.compare(Key::of(value)),
            (Value::List(items), Operator::Not) => items.iter().all(|item| self.passes(item)),
            (Value::List(items), _) => items.iter().any(|item| self.passes(item)),
            _ => self.compare(Key::of(value)),
        }
    }

    fn compare(&self, key: Key) -> bool {
        let is_comparable = discriminant(&key) == discriminant(&self.least) && key != Key::Missing;
        let is_equal = || key >= self.least && key <= self.most;
        match (self.operator, &key, &self.least) {
            (Operator::Is, ..) => is_equal(),
            (Operator::Not, ..) => !is_equal(),
            _ if !is_comparable => false,
            (Operator::Contains, Key::Text(text), _) => {
                self.phrases.iter().any(|it| it.matches(&[text]))
            }
            (Operator::StartsWith, Key::Text(text), Key::Text(part)) => text.starts_with(part),
            (Operator::EndsWith, Key::Text(text), Key::Text(part)) => text.ends_with(part),
            (Operator::Above, ..) => key > self.most,
            (Operator::AtLeast, ..) => key >= self.least,
            (Operator::Below, ..) => key < self.least,
            (Operator::AtMost, ..) => key <= self.most,
            _ => false,
        }
    }
}

impl Sort {
    /// Orders two keys. Missing values come last in both directions.
    fn compare(&self, one: &Key, other: &Key) -> Ordering {
        let order = one.partial_cmp(other).unwrap_or(Ordering::Equal);
        if self.is_descending && *one != Key::Missing && *other != Key::Missing {
            order.reverse()
        } else {
            order
        }
    }
}

impl Key {
    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Missing,
            Value::Bool(flag) => Self::Number(f64::from(*flag)),
            Value::Number(number) => Self::Number(*number),
            Value::Date(date) => Self::Number(date.as_millisecond() as f64),
            Value::Text(text) | Value::File(text) => Self::Text(fold_accents(text)),
            Value::List(items) => {
                let texts = items.iter().map(|item| json_text(item.to_json()));
                Self::Text(fold_accents(&Vec::from_iter(texts).join("\n")))
            }
            other => Self::Text(fold_accents(&other.to_json().to_string())),
        }
    }
}

/// Whether an operand, or any text in its list, has nothing to compare.
fn is_blank(operand: &Json) -> bool {
    match operand {
        Json::Null => true,
        Json::String(text) => fold_accents(text).trim().is_empty(),
        Json::Array(items) => items.is_empty() || items.iter().any(is_blank),
        Json::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

fn operator(word: &str) -> Result<Operator> {
    let is_word = |name: &&str| {
        *name == word.trim() || (name.starts_with(char::is_alphabetic) && same_term(name, word))
    };
    let found = OPERATORS
        .iter()
        .find(|(name, others, _)| is_word(name) || others.iter().any(is_word));
    found.map(|(.., operator)| *operator).ok_or_else(|| {
        Error::bad_input(format!(
            "{} is not a comparison. The choices are: {}.",
            quoted(word),
            OPERATORS.map(|(name, ..)| name).join(", ")
        ))
    })
}
