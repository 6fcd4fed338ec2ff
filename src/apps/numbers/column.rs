//! The type of a column, as its cells show it, and what a string means in a column of that type.

use jiff::SpanRelativeTo;

use super::amount::{Amount, is_currency, is_same_unit};
use super::cell::{Cell, Entry};
use super::dates;
use super::given::flag_in;
use crate::text::dates::{Gap, When, length};
use crate::text::quoted;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Date,
    Duration,
    Flag,
    Number,
}

/// One cell of a column.
#[derive(Clone, Default)]
pub struct Sample {
    pub row: usize,
    pub cell: Cell,
    pub shown: String,
    /// Empty for the text and number formats, which read as null.
    pub format: String,
}

pub struct Column {
    /// The cells around those that are written, from top to bottom, without headers and footers.
    body: Vec<Sample>,
    /// The type of most cells, if any has one.
    kind: Option<Kind>,
    /// Whether most filled cells are words, such as names.
    is_wordy: bool,
    /// Whether no cell is filled, so that only the call's other values suggest a type.
    is_empty: bool,
    mark: Option<char>,
    /// For plain numbers, the currency that the header names, or else the first that was given.
    currency: Option<String>,
}

impl Kind {
    /// Words such as `n/a` stand in columns of any type, so they have none.
    pub fn of(entry: &Entry) -> Option<Self> {
        match entry {
            Entry::Number(_) => Some(Self::Number),
            Entry::Duration(_) => Some(Self::Duration),
            Entry::Date(_) => Some(Self::Date),
            Entry::Flag(_) => Some(Self::Flag),
            Entry::Text(text) if text.contains(char::is_numeric) => Some(Self::Text),
            _ => None,
        }
    }

    /// Returns the commonest kind. Of several, the last in the order of their declaration wins.
    fn commonest(kinds: &[Self]) -> Option<Self> {
        let all = [
            Self::Text,
            Self::Date,
            Self::Duration,
            Self::Flag,
            Self::Number,
        ];
        let count = |kind: &Self| kinds.iter().filter(|it| *it == kind).count();
        all.into_iter()
            .max_by_key(count)
            .filter(|_| !kinds.is_empty())
    }
}

impl Sample {
    /// Returns the type that the cell's format or value has, unless that is text.
    fn kind(&self) -> Option<Kind> {
        match &*self.format {
            "currency" | "percent" | "fraction" | "scientific" | "slider" | "stepper"
            | "rating" => Some(Kind::Number),
            "duration" => Some(Kind::Duration),
            "date and time" => Some(Kind::Date),
            "checkbox" => Some(Kind::Flag),
            _ => Kind::of(&self.cell.value).filter(|kind| *kind != Kind::Text),
        }
    }

    fn amount(&self) -> Option<(Amount, f64)> {
        match self.cell.value {
            Entry::Number(number) => Some((Amount::parse(&self.shown)?, number)),
            _ => None,
        }
    }
}

impl Column {
    /// `given` are the types of the call's other values for this column, which count if it is empty.
    pub fn new(body: Vec<Sample>, header: &str, given: &[Kind]) -> Self {
        let filled = Vec::from_iter(body.iter().filter(|it| it.cell.value != Entry::Empty));
        let kind_of = |it: &&Sample| match it.cell.value {
            Entry::Text(_) => Kind::of(&it.cell.value),
            _ => it.kind(),
        };
        let kinds = Vec::from_iter(filled.iter().filter_map(kind_of));
        let mut amounts = body.iter().filter_map(Sample::amount);
        let mut words = header.split(|c: char| c.is_whitespace() || "()[],".contains(c));
        Self {
            kind: Kind::commonest(if filled.is_empty() { given } else { &kinds }),
            is_wordy: kinds.len() * 2 < filled.len(),
            is_empty: filled.is_empty(),
            mark: amounts.find_map(|(amount, number)| amount.mark_for(number)),
            currency: words.find(|word| is_currency(word)).map(str::to_owned),
            body,
        }
    }

    pub fn last(&self) -> Option<&Sample> {
        self.body.last()
    }

    /// Returns what `text` means in the cell `own`, or why it has no one meaning. In a header or a
    /// footer, `is_label`, text is as much at home as in a column of words. Text that is kept among
    /// values of another type comes with `true`.
    pub fn read(
        &mut self,
        text: &str,
        own: &Sample,
        is_label: bool,
    ) -> Result<(Entry, bool), String> {
        let kind = own.kind().or(self.kind).unwrap_or(Kind::Text);
        let typed = match kind {
            Kind::Text => return Ok((Entry::text(text), false)),
            Kind::Number => self.number(text, own).map(Entry::Number),
            Kind::Date => date(text),
            Kind::Duration => seconds(text).map(Entry::Duration),
            Kind::Flag => flag_in(text)
                .map(Entry::Flag)
                .ok_or_else(|| "is not true or false".to_owned()),
        };
        let may_be_words = is_label || (self.is_wordy && own.kind().is_none());
        // A block in an empty column may bring its own heading, such as `Q1 2027`.
        let may_be_heading = self.is_empty
            && own.kind().is_none()
            && (text.starts_with('=') || text.contains(char::is_alphabetic));
        match typed {
            Ok(entry) => Ok((entry, false)),
            Err(_) if may_be_words || may_be_heading || !text.contains(char::is_numeric) => {
                Ok((Entry::text(text), !may_be_words))
            }
            Err(why) => Err(format!("{} {why}", quoted(text))),
        }
    }

    fn number(&mut self, text: &str, own: &Sample) -> Result<f64, String> {
        let amount = Amount::parse(text).ok_or("is not a number")?;
        let own_amount = own.amount();
        let own_mark = own_amount
            .as_ref()
            .and_then(|(it, number)| it.mark_for(*number));
        let number = amount.value(self.mark.or(own_mark))?;
        let (above, below) = self
            .body
            .split_at(self.body.partition_point(|it| it.row < own.row));
        let nearest = || above.iter().rev().chain(below).find_map(Sample::amount);
        let shown = match own_amount.or_else(nearest) {
            _ if own.format == "percent" => "%".to_owned(),
            // An empty cell with a currency format does not show which currency that is.
            Some((it, _)) if own.format != "currency" || it.unit != "%" => it.unit,
            _ => String::new(),
        };
        match (&*amount.unit, &*shown) {
            ("", "%") if number != 0.0 => Err("needs a % among percentages".to_owned()),
            ("", _) => Ok(number),
            (unit, "") if is_currency(unit) => {
                let currency = self.currency.get_or_insert_with(|| unit.to_owned());
                let other = format!("is not in {currency}, as the column is");
                is_same_unit(unit, currency).then_some(number).ok_or(other)
            }
            (_, "") => Err("is not a plain number, as the column's are".to_owned()),
            (unit, shown) if is_same_unit(unit, shown) => Ok(number),
            (_, shown) => Err(format!("is not in {shown}, as the column is")),
        }
    }
}

fn date(text: &str) -> Result<Entry, String> {
    let is_weekday = When::parse(text).is_ok_and(|when| when.gap() == Some(Gap::Week));
    let date = dates::parse(text).ok().filter(|_| !is_weekday);
    let why = "is not a date with one meaning, such as 2027-01-05";
    date.map(Entry::Date).ok_or_else(|| why.to_owned())
}

fn seconds(text: &str) -> Result<f64, String> {
    let exact =
        length(text).and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let why = "is not a duration such as 1h 30m";
    exact
        .map(|it| it.as_secs_f64())
        .ok_or_else(|| why.to_owned())
}
