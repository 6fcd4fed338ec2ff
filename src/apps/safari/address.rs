//! A web address, rewritten so plainly that no browser can take it to another host than we show.

use std::net::{Ipv4Addr, Ipv6Addr};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::action::Planned;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::quoted;

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>');
const MAX_HOST_BYTES: usize = 253;

pub struct Address {
    /// In ASCII. Safari is given this, never the caller's text.
    pub url: String,
    pub host: String,
}

impl Address {
    /// Follows the URL Standard, but refuses the forms that serve to disguise a host. With no
    /// scheme, it is https.
    pub fn parse(given: &str) -> Result<Self> {
        let refusal =
            |why: &str| Error::bad_input(format!("{} cannot be used: {why}.", quoted(given)));
        let text = given
            .trim_matches(|c| c <= ' ')
            .replace(['\t', '\n', '\r'], "");
        let (scheme, rest) = split_scheme(&text).unwrap_or(("https", &text));
        let scheme = scheme.to_ascii_lowercase();
        if !["http", "https"].contains(&scheme.as_str()) || text.starts_with(['/', '\\']) {
            return Err(refusal(
                "give an address that starts with http:// or https://",
            ));
        }
        let rest = rest.trim_start_matches(['/', '\\']);
        let (authority, rest) = split_before(rest, &['/', '\\', '?', '#']);
        if authority.contains('@') {
            return Err(refusal(
                "a name or password before the host can hide where it leads",
            ));
        }
        let colon = authority.rfind(':').filter(|_| !authority.ends_with(']'));
        let (host, port) = authority.split_at(colon.unwrap_or(authority.len()));
        let port = port.trim_start_matches(':');
        if !port.is_empty() && (!is_digits(port) || port.parse::<u16>().is_err()) {
            return Err(refusal("its port is not a number up to 65535"));
        }
        let host = plain_host(host).ok_or_else(|| {
            refusal("its host is neither a domain name nor an IP address in the usual form")
        })?;
        let (path, query) = split_before(rest, &['?', '#']);
        let path = path.get(1..).unwrap_or_default().replace('\\', "/") + query;
        let colon = if port.is_empty() { "" } else { ":" };
        Ok(Self {
            url: format!(
                "{scheme}://{host}{colon}{port}/{}",
                utf8_percent_encode(&path, ESCAPED)
            ),
            // A final dot names the same host, so it must not get past a rule.
            host: host.trim_end_matches('.').to_owned(),
        })
    }

    /// The whole address is shown, since any part of it can carry data away.
    pub fn draft(&self, summary: &str) -> Planned {
        let mut plan = Planned::legacy_draft(Effect::Send, summary);
        plan.recipients.push(self.host.clone());
        plan.targets.push(("Address", self.url.clone()));
        plan
    }
}

fn split_before<'a>(text: &'a str, ends: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `localhost:3000` and `example.org:8080` have a port and no scheme, unlike `tel:911` and
/// `com.example.app://x`.
fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = text.split_once(':')?;
    let is_scheme = scheme
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let is_host = (scheme.contains('.') || scheme.eq_ignore_ascii_case("localhost"))
        && rest.starts_with(|c: char| c.is_ascii_digit());
    (is_scheme && !is_host).then_some((scheme, rest))
}

fn plain_host(written: &str) -> Option<String> {
    if let Some(bracketed) = written.strip_prefix('[') {
        let address: Ipv6Addr = bracketed.strip_suffix(']')?.parse().ok()?;
        return address
            .to_ipv4_mapped()
            .is_none()
            .then(|| format!("[{address}]"));
    }
    let decoded = percent_decode_str(written).decode_utf8().ok()?;
    // Browsers drop these marks, and disagree about the capital sharp s.
    let is_unclear = |c| matches!(c, 'ẞ' | '\u{34f}' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..);
    if decoded.contains(is_unclear) {
        return None;
    }
    let mapped: String = decoded.nfkc().flat_map(char::to_lowercase).nfc().collect();
    let mapped = mapped.replace('。', ".");
    let (name, dot) = mapped
        .strip_suffix('.')
        .map_or((&*mapped, ""), |name| (name, "."));
    let last = name.rsplit('.').next()?;
    // A browser reads `0x7f.1` and `2130706433` as IP addresses too.
    if is_digits(last) || last.starts_with("0x") {
        return name
            .parse::<Ipv4Addr>()
            .ok()
            .map(|address| address.to_string());
    }
    let is_allowed = |c: char| c.is_alphanumeric() || is_combining_mark(c) || "-_".contains(c);
    let is_label = |label: &str| !label.is_empty() && label.chars().all(is_allowed);
    (name.len() <= MAX_HOST_BYTES && name.split('.').all(is_label)).then(|| {
        name.split('.')
            .map(ascii_label)
            .collect::<Vec<_>>()
            .join(".")
            + dot
    })
}

/// Punycode, with the constants of RFC 3492. A look-alike of a known name then looks unlike it.
fn ascii_label(label: &str) -> String {
    if label.is_ascii() {
        return label.to_owned();
    }
    let mut encoded: String = label.chars().filter(char::is_ascii).collect();
    let ascii = encoded.len() as u64;
    encoded.extend((ascii > 0).then_some('-'));
    let points: Vec<u64> = label.chars().map(u64::from).collect();
    let (mut floor, mut delta, mut bias, mut done) = (128, 0, 72, ascii);
    while let Some(&next) = points.iter().filter(|point| **point >= floor).min() {
        delta += (next - floor) * (done + 1);
        for &point in &points {
            delta += u64::from(point < next);
            if point == next {
                push_number(&mut encoded, delta, bias);
                bias = adapted_bias(delta / if done == ascii { 700 } else { 2 }, done + 1);
                (delta, done) = (0, done + 1);
            }
        }
        (floor, delta) = (next + 1, delta + 1);
    }
    format!("xn--{encoded}")
}

fn push_number(encoded: &mut String, mut number: u64, bias: u64) {
    let digit = |value: u64| char::from(b"abcdefghijklmnopqrstuvwxyz0123456789"[value as usize]);
    for place in (36u64..).step_by(36) {
        let threshold = place.saturating_sub(bias).clamp(1, 26);
        if number < threshold {
            return encoded.push(digit(number));
        }
        encoded.push(digit(threshold + (number - threshold) % (36 - threshold)));
        number = (number - threshold) / (36 - threshold);
    }
}

fn adapted_bias(damped: u64, points: u64) -> u64 {
    let (mut delta, mut bias) = (damped + damped / points, 0);
    while delta > 455 {
        (delta, bias) = (delta / 35, bias + 36);
    }
    bias + 36 * delta / (delta + 38)
}
