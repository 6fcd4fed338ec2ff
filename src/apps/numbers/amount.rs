//! Reads an amount as people and Numbers write it, such as `$1,200.50`, `(12,50 €)` or `15%`.

use crate::text::is_invisible;

/// Numbers keeps this many digits of a number.
const MAX_DIGITS: usize = 15;
/// The spellings of each currency. A sign that several share comes with each of them.
const CURRENCIES: [&[&str]; 24] = [
    &["usd", "$", "us$"],
    &["cad", "$", "ca$", "c$"],
    &["aud", "$", "a$", "au$"],
    &["nzd", "$", "nz$"],
    &["mxn", "$", "mx$"],
    &["hkd", "$", "hk$"],
    &["sgd", "$", "s$"],
    &["eur", "€"],
    &["gbp", "£"],
    &["jpy", "¥", "￥", "jp¥", "円"],
    &["cny", "¥", "cn¥", "元"],
    &["inr", "₹", "rs"],
    &["krw", "₩"],
    &["brl", "r$"],
    &["chf", "fr"],
    &["sek", "kr"],
    &["nok", "kr"],
    &["dkk", "kr"],
    &["pln", "zł"],
    &["czk", "kč"],
    &["huf", "ft"],
    &["ils", "₪"],
    &["try", "₺"],
    &["uah", "₴"],
];

#[derive(Debug, PartialEq)]
pub struct Amount {
    is_negative: bool,
    /// The digits, with the separators between them.
    digits: String,
    /// What stands before or after the digits, such as `$`, `EUR` or `%`. It may be empty.
    pub unit: String,
}

impl Amount {
    /// Returns `None` unless the text has one run of digits and separators.
    pub fn parse(text: &str) -> Option<Self> {
        let plain = |c: char| match c {
            '\u{2010}'..='\u{2015}' | '−' => Some('-'),
            '’' => Some('\''),
            _ if c.is_whitespace() => Some(' '),
            _ => Some(c).filter(|c| !is_invisible(*c)),
        };
        let text = String::from_iter(text.chars().filter_map(plain));
        let inside = text
            .trim()
            .strip_prefix('(')
            .and_then(|it| it.strip_suffix(')'));
        let text = inside.unwrap_or(text.trim());
        let is_digit = |c: char| c.is_ascii_digit();
        let (mut start, end) = (text.find(is_digit)?, text.rfind(is_digit)? + 1);
        // The point of `.5` belongs to the number, and that of `Fr.5` to the unit.
        let lead = text[..start].strip_suffix(['.', ',']);
        start -= usize::from(lead.is_some_and(|lead| !lead.ends_with(char::is_alphabetic)));
        let (before, digits, after) = (&text[..start], &text[start..end], &text[end..]);
        let mut unit = format!("{}{after}", before.replacen('+', "", 1));
        let signs = unit.matches('-').count() + usize::from(inside.is_some());
        unit.retain(|c| c != '-' && c != ' ');
        let is_whole = digits.chars().all(|c| is_digit(c) || ".,' ".contains(c));
        (is_whole && signs <= 1).then(|| Self {
            is_negative: signs == 1,
            digits: digits.to_owned(),
            unit,
        })
    }

    /// Returns the number, or why it has no one meaning. `mark` is the decimal mark of the amount's
    /// neighbours, which settles a form such as `1,200`.
    pub fn value(&self, mark: Option<char>) -> Result<f64, &'static str> {
        if matches!(self.digits.as_bytes(), [b'0', b'0'..=b'9', ..]) {
            return Err("would lose its leading zero");
        }
        let significant = self.digits.trim_matches(['0', '.', ',']);
        if significant.matches(|c: char| c.is_ascii_digit()).count() > MAX_DIGITS {
            return Err("would lose digits");
        }
        match (self.reading('.'), self.reading(','), mark) {
            (Some(one), Some(other), None) if one != other => {
                Err("could have a decimal mark or a thousands separator")
            }
            (Some(_), Some(number), Some(',')) | (Some(number), ..) | (_, Some(number), _) => {
                Ok(number)
            }
            (None, None, _) => Err("is not a number"),
        }
    }

    /// Returns the decimal mark by which this text shows `number`, if only one of the two fits.
    pub fn mark_for(&self, number: f64) -> Option<char> {
        match ['.', ','].map(|mark| self.rounds(number, mark)) {
            [true, false] => Some('.'),
            [false, true] => Some(','),
            _ => None,
        }
    }

    /// Whether `number` is exactly what this text shows of the cell's own number, `held`.
    pub fn shows(&self, held: f64, number: f64) -> bool {
        let fits = |mark| self.rounds(held, mark) && self.reading(mark) == Some(number);
        ['.', ','].into_iter().any(fits)
    }

    fn rounds(&self, number: f64, mark: char) -> bool {
        (self.reading(mark)).is_some_and(|shown| (shown - number).abs() <= 0.5)
    }

    /// Returns the number if `mark` is the decimal mark, and any other sign separates thousands.
    fn reading(&self, mark: char) -> Option<f64> {
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((&self.digits, "0"));
        let groups = match whole.chars().find(|c| !c.is_ascii_digit()) {
            Some(separator) => Vec::from_iter(whole.split(separator)),
            None => vec![whole],
        };
        let is_grouped = match &groups[..] {
            // India groups in twos above the thousands.
            [first, middle @ .., last] => {
                let all_have = |length| middle.iter().all(|group| group.len() == length);
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && (all_have(3) || (all_have(2) && first.len() < 3))
                    && last.len() == 3
            }
            _ => true,
        };
        let sign = if self.is_negative { "-" } else { "" };
        let scale = if self.unit == "%" { "e-2" } else { "" };
        let number = format!("{sign}0{}.{fraction}{scale}", groups.concat());
        number.parse().ok().filter(|_| is_grouped)
    }
}

fn spelling(unit: &str) -> String {
    unit.trim_end_matches('.').to_lowercase()
}

pub fn is_currency(unit: &str) -> bool {
    CURRENCIES.iter().any(|all| all.contains(&&*spelling(unit)))
}

/// Whether two units can be one, as `$` and `USD` can.
pub fn is_same_unit(one: &str, other: &str) -> bool {
    let (one, other) = (spelling(one), spelling(other));
    let has_both = |all: &&[&str]| all.contains(&&*one) && all.contains(&&*other);
    one == other || CURRENCIES.iter().any(has_both)
}

#[cfg(test)]
mod tests {
    use super::Amount;

    #[test]
    fn any_amount_reads_back_in_each_region() {
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..2_000 {
            let size = 10_i64.pow(random.u32(1..14));
            let cents = random.i64(-size..size);
            let whole = (cents.abs() / 100).to_string();
            let groups = whole
                .as_bytes()
                .rchunks(3)
                .rev()
                .map(String::from_utf8_lossy);
            let groups = Vec::from_iter(groups);
            for (separator, mark) in [(",", '.'), (".", ','), ("\u{202f}", ','), ("’", '.')] {
                let digits = format!("{}{mark}{:02}", groups.join(separator), cents.abs() % 100);
                let forms = match cents {
                    0.. => [format!("${digits}"), format!("+{digits} €")],
                    _ => [format!("−${digits}"), format!("({digits} €)")],
                };
                for text in forms {
                    let amount = Amount::parse(&text).expect("an amount");
                    assert_eq!(amount.value(None), Ok(cents as f64 / 100.0), "{text}");
                }
            }
        }
    }
}
