//! Phone numbers and email addresses: tidying them, comparing them, and E.164.

use rlibphonenumber::{PHONE_NUMBER_UTIL, PhoneNumber, PhoneNumberFormat, Region};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};
use crate::text::{fold, is_invisible, quoted};

/// How many final digits a [`bucket`] keeps: enough to tell numbers apart, and few enough to leave
/// out country codes and trunk prefixes.
const TAIL_DIGITS: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Phone,
    Email,
}

impl Kind {
    /// Returns whether a text is meant as a number or an address, however malformed, or `None` for
    /// a name.
    pub fn of(text: &str) -> Option<Self> {
        let tidied = tidy(text);
        if tidied.contains('@') {
            Some(Self::Email)
        } else {
            let has_digits = tidied.contains(|c: char| c.is_ascii_digit());
            let is_number = tidied.starts_with('+') || !tidied.contains(char::is_alphabetic);
            (has_digits && is_number).then_some(Self::Phone)
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Phone => "phone number",
            Self::Email => "email address",
        }
    }
}

/// Removes a URL scheme, and the invisible direction marks that Contacts puts around numbers.
fn tidy(text: &str) -> String {
    let visible = |c: char| match c {
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        // These are Arabic and Persian digits, which normalising leaves alone.
        '\u{660}'..='\u{669}' | '\u{6f0}'..='\u{6f9}' => char::from_digit(c as u32 % 16, 10),
        other => Some(other),
    };
    let text: String = text.nfkc().filter_map(visible).collect();
    let text = text.trim();
    let bare = ["tel:", "mailto:"]
        .iter()
        .find_map(|scheme| text.strip_prefix(scheme));
    bare.unwrap_or(text).trim_start_matches("//").to_owned()
}

/// A number as it looks, without the direction marks and special hyphens that Contacts keeps.
pub fn plain_number(number: &str) -> String {
    number.replace(is_invisible, "").replace('\u{2011}', "-")
}

/// Removes the `(0)` from a number such as `+44 (0)20 …`, as that zero is dialled only at home.
fn without_trunk_hint(number: &str) -> String {
    let is_country_code =
        |text: &str| text.contains('+') && text.matches(char::is_numeric).count() <= 3;
    match number.split_once("(0)") {
        Some((code, rest)) if is_country_code(code) => format!("{code}{rest}"),
        _ => number.to_owned(),
    }
}

/// The digits of a number, without its extension.
pub fn digits(number: &str) -> String {
    let tidied = if number.is_ascii() {
        number.to_owned()
    } else {
        tidy(number)
    };
    without_trunk_hint(&tidied)
        .chars()
        .skip_while(|c| !c.is_ascii_digit())
        .take_while(|c| !c.is_alphabetic() && !",;#".contains(*c))
        .filter(char::is_ascii_digit)
        .collect()
}

/// Returns a key for indexing handles. Handles that are the [`same`] share a key, and so may a few
/// others.
pub fn bucket(handle: &str) -> String {
    if handle.contains('@') {
        return fold(handle);
    }
    let digits = digits(handle);
    digits[digits.len().saturating_sub(TAIL_DIGITS)..].to_owned()
}

/// Whether two spellings are one handle. A number without a country code matches the same number in
/// any country.
pub fn same(one: &str, other: &str) -> bool {
    if one.contains('@') || other.contains('@') {
        return fold(one) == fold(other);
    }
    let significant = |text: &str| digits(text).trim_start_matches('0').to_owned();
    let (first, second) = (significant(one), significant(other));
    let is_tail = |text: &str, short: &str, long: &str| {
        // What is left over must be a country code, not an area code as well.
        !text.contains('+')
            && short.len() >= 8
            && long.ends_with(short)
            && long.len() - short.len() <= 3
    };
    !first.is_empty()
        && (first == second || is_tail(one, &first, &second) || is_tail(other, &second, &first))
}

/// Returns the text as one bare email address. Fails if it has anything that a URL or a header
/// would read as more.
pub fn address(text: &str) -> Result<String> {
    let tidied = tidy(text);
    let is_plain = |part: &str, signs: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || signs.contains(c))
    };
    let is_address = tidied.split_once('@').is_some_and(|(user, host)| {
        is_plain(user, ".!#$%&'*+-/=?^_`{|}~")
            && host.contains('.')
            && host.split('.').all(|label| is_plain(label, "-"))
    });
    if is_address {
        Ok(tidied)
    } else {
        Err(Error::bad_input(format!(
            "{} is not one email address.",
            quoted(text)
        )))
    }
}

/// Returns a number in its international form, such as `+14155550132`, or an error if that would be
/// a guess. The first call loads the world's numbering plans, so call this off the runtime's
/// thread.
pub fn e164(text: &str, region: Option<Region>) -> Result<String> {
    let refuse = |why: &str| {
        Error::bad_input(format!(
            "{} {why}. Give the whole number with + and its country code.",
            quoted(text)
        ))
    };
    let tidied = tidy(text);
    let dialled = without_trunk_hint(&tidied).replace([' ', '-', '.', '/', '(', ')'], "");
    let digits = dialled.strip_prefix('+').unwrap_or(&dialled);
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(refuse(
            "has letters, an extension or signs such as * and #, which cannot be dialled from here",
        ));
    }
    let formatted = |number: PhoneNumber| number.format_as(PhoneNumberFormat::E164).into_owned();
    if dialled.starts_with('+') {
        return match PhoneNumber::parse(&dialled, None) {
            Ok(number) if number.is_valid() => Ok(formatted(number)),
            // The number may be in a range newer than our tables, and taking it as written is no
            // guess.
            Ok(_) if (10..=15).contains(&digits.len()) => Ok(dialled),
            _ => Err(refuse("is not a whole phone number")),
        };
    }
    let Some(region) = region else {
        return Err(refuse(
            "has no country code, and this Mac's region is not known",
        ));
    };
    // Germany's local 8912345 is also a valid number in Munich, whose area code is 089.
    let may_be_local = |number: &PhoneNumber| {
        let national = self::digits(&number.format_as(PhoneNumberFormat::National));
        digits.len() < 10 && digits.len() < national.len()
    };
    PhoneNumber::parse(&dialled, Some(region))
        .ok()
        .filter(|number| number.is_valid() && !may_be_local(number))
        .or_else(|| after_trunk_prefix(&dialled, region))
        .map(formatted)
        .ok_or_else(|| {
            refuse(&format!(
                "is not a whole number in this Mac's region, {region}, so the rest would be a guess"
            ))
        })
}

/// Parses a number without its leading trunk zero. The library keeps that zero where what follows
/// starts like a carrier's code, as in Colombia's 0 321.
fn after_trunk_prefix(dialled: &str, region: Region) -> Option<PhoneNumber> {
    let parse = |text: &str| PhoneNumber::parse(text, Some(region)).ok();
    let example = PHONE_NUMBER_UTIL.get_example_number(region).ok()?;
    let is_trunk_prefix =
        parse(&format!("0{}", example.get_national_significant_number()))? == example;
    let rest = dialled.strip_prefix('0').filter(|_| is_trunk_prefix)?;
    parse(rest)
        .filter(|number| number.is_valid() && number.get_national_significant_number() == rest)
}
