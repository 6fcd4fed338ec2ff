//! Parses a value as `osascript -s s` prints it: `{"a", 1.5, {|key|:true}, alias "Disk:a.png"}`.

use crate::text::unescape_until;

const MAX_DEPTH: usize = 100;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Missing,
    Bool(bool),
    Integer(i64),
    Real(f64),
    Text(String),
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
    /// An HFS path such as `Disk:Users:me:a.png`, or a POSIX path if it starts with a slash.
    File(String),
    /// A date is printed in the user's language and format, so it stays text.
    Date(String),
    Data {
        kind: String,
        bytes: Vec<u8>,
    },
    /// A constant or an object reference, as printed.
    Term(String),
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("expected {expected} at byte {at}")]
pub struct SyntaxError {
    expected: &'static str,
    at: usize,
}

pub fn parse(source: &str) -> Result<Value, SyntaxError> {
    if source.trim().is_empty() {
        return Ok(Value::Missing);
    }
    let mut parser = Parser { source, at: 0 };
    let value = parser.value(0)?;
    parser.skip_space();
    match parser.rest() {
        "" => Ok(value),
        _ => Err(parser.error("the end")),
    }
}

impl Value {
    pub fn field(&self, name: &str) -> Option<&Value> {
        let Self::Record(fields) = self else {
            return None;
        };
        fields
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value)
    }
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Result<Value, SyntaxError> {
        if self.eat('{') {
            self.collection(depth + 1)
        } else if self.eat('"') {
            self.quoted('"').map(Value::Text)
        } else {
            self.term().map(classify)
        }
    }

    fn collection(&mut self, depth: usize) -> Result<Value, SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(self.error("at most 100 levels of nesting"));
        }
        let (mut items, mut fields) = (Vec::new(), Vec::new());
        let mut closed = self.eat('}');
        while !closed {
            match self.key()? {
                Some(key) if items.is_empty() => fields.push((key, self.value(depth)?)),
                None if fields.is_empty() => items.push(self.value(depth)?),
                _ => return Err(self.error("a list or a record, not a mix")),
            }
            closed = self.eat('}');
            if !closed && !self.eat(',') {
                return Err(self.error("a comma or a closing brace"));
            }
        }
        Ok(if fields.is_empty() {
            Value::List(items)
        } else {
            Value::Record(fields)
        })
    }

    /// Reads a record's key and its colon, if a key comes next. An app's own keys may hold spaces
    /// without being quoted in bars.
    fn key(&mut self) -> Result<Option<String>, SyntaxError> {
        if self.eat('|') {
            let key = self.quoted('|')?;
            return if self.eat(':') {
                Ok(Some(key))
            } else {
                Err(self.error("a colon"))
            };
        }
        let rest = self.rest();
        match rest.find([':', ',', '{', '}', '"']) {
            Some(end) if end > 0 && rest[end..].starts_with(':') => {
                self.at += end + 1;
                Ok(Some(rest[..end].trim_end().to_owned()))
            }
            _ => Ok(None),
        }
    }

    fn quoted(&mut self, closer: char) -> Result<String, SyntaxError> {
        let (text, rest) =
            unescape_until(self.rest(), closer).ok_or(self.error("a closing quote"))?;
        self.at = self.source.len() - rest.len();
        Ok(text)
    }

    /// Reads up to the next comma or closing brace that is outside quotes and chevrons.
    fn term(&mut self) -> Result<&'a str, SyntaxError> {
        let start = self.at;
        loop {
            let rest = self.rest();
            self.at += rest.find([',', '}', '"', '«']).unwrap_or(rest.len());
            if self.eat('"') {
                self.quoted('"')?;
            } else if self.eat('«') {
                self.at += self.rest().find('»').ok_or(self.error("a closing »"))?;
            } else {
                let term = self.source[start..self.at].trim();
                return if term.is_empty() {
                    Err(self.error("a value"))
                } else {
                    Ok(term)
                };
            }
        }
    }

    fn eat(&mut self, sign: char) -> bool {
        self.skip_space();
        let found = self.rest().starts_with(sign);
        if found {
            self.at += sign.len_utf8();
        }
        found
    }

    fn skip_space(&mut self) {
        self.at = self.source.len() - self.rest().trim_start().len();
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn error(&self, expected: &'static str) -> SyntaxError {
        SyntaxError {
            expected,
            at: self.at,
        }
    }
}

fn classify(term: &str) -> Value {
    match term {
        "missing value" => Value::Missing,
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        _ => number(term)
            .or_else(|| data(term))
            .or_else(|| labelled_text(term))
            .unwrap_or_else(|| Value::Term(term.to_owned())),
    }
}

fn number(term: &str) -> Option<Value> {
    let real = || term.parse().ok().filter(|real: &f64| real.is_finite());
    term.parse()
        .ok()
        .map(Value::Integer)
        .or_else(|| real().map(Value::Real))
}

fn data(term: &str) -> Option<Value> {
    let (kind, digits) = term
        .strip_prefix("«data ")?
        .strip_suffix('»')?
        .split_at_checked(4)?;
    Some(Value::Data {
        kind: kind.to_owned(),
        bytes: hex::decode(digits).ok()?,
    })
}

fn labelled_text(term: &str) -> Option<Value> {
    let (label, source) = term.split_once(" \"")?;
    let (text, rest) = unescape_until(source, '"')?;
    let whole = rest.is_empty() || rest.starts_with(" of application \"");
    match label {
        "alias" | "file" | "POSIX file" | "«class furl»" if whole => Some(Value::File(text)),
        "date" if whole => Some(Value::Date(text)),
        _ => None,
    }
}

/// Converts a real to JSON, as an integer if it is whole. AppleScript prints whole numbers past
/// 2^29 as reals, and an id should not gain a `.0`.
pub fn real_as_json(number: f64) -> serde_json::Value {
    const EXACT_UP_TO: f64 = (1u64 << 53) as f64;
    if number.fract() == 0.0 && number.abs() < EXACT_UP_TO {
        (number as i64).into()
    } else {
        number.into()
    }
}
