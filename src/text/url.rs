//! URLs and their hosts. Every `to:HOST` rule rests on this module, so all routes agree on a host.

use percent_encoding::{percent_decode_str, percent_encode_byte};
use unicode_normalization::char::is_combining_mark;
use url::{Host, Url};

use super::{is_invisible, quoted};
use crate::error::{Error, Result};

const MAX_HOST_BYTES: usize = 253;

/// A web address, rewritten so plainly that no browser can take it to another host than we show.
pub struct WebAddress {
    /// The whole address in ASCII. An app is given this, never the caller's text.
    pub url: String,
    /// The host as rules name it: in lower-case ASCII, with no port or final dot.
    pub host: String,
}

impl WebAddress {
    /// Follows the URL Standard, but refuses the forms that serve to disguise a host. An address
    /// with no scheme is taken as https.
    pub fn parse(given: &str) -> Result<Self> {
        let refusal =
            |why: &str| Error::bad_input(format!("{} cannot be used: {why}.", quoted(given)));
        let not_web = || refusal("give an address that starts with http:// or https://");
        let odd_host =
            || refusal("its host is neither a domain name nor an IP address in the usual form");
        let text = given.trim_matches(|c| c <= ' ');
        let text = text.replace(['\t', '\n', '\r'], "");
        let after_scheme = match scheme(&text).filter(|_| !starts_with_host_and_port(&text)) {
            Some(scheme) if scheme == "http" || scheme == "https" => scheme.len() + 1,
            None if !text.starts_with(['/', '\\']) => 0,
            _ => return Err(not_web()),
        };
        let rest = text[after_scheme..].trim_start_matches(['/', '\\']);
        let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest);
        if authority.contains('@') {
            return Err(refusal(
                "a name or password before the host can hide where it leads",
            ));
        }
        let lead = if after_scheme == 0 { "https://" } else { "" };
        let url = Url::parse(&format!("{lead}{text}")).map_err(|cause| match cause {
            url::ParseError::InvalidPort => refusal("its port is not a number up to 65535"),
            _ => odd_host(),
        })?;
        let is_usual = match url.host() {
            // A browser reads `0x7f.1` and `2130706433` as IP addresses too.
            Some(Host::Ipv4(address)) => {
                let written = authority.split(':').next().unwrap_or(authority);
                written.trim_end_matches('.') == address.to_string()
            }
            Some(Host::Ipv6(address)) => address.to_ipv4_mapped().is_none(),
            Some(Host::Domain(name)) => is_domain_name(name) && is_plainly_written(authority),
            None => false,
        };
        let host = url.host_str().filter(|_| is_usual).ok_or_else(odd_host)?;
        Ok(Self {
            host: host.trim_end_matches('.').to_owned(),
            url: url.into(),
        })
    }
}

/// Returns the scheme in lower case, as a browser would read it, or `None` if the text is no URL.
pub fn scheme(text: &str) -> Option<String> {
    // Only the scheme is parsed, so that a URL with a broken host still has one.
    let (scheme, _) = text.split_once(':')?;
    let url = Url::parse(&format!("{scheme}://host")).ok()?;
    Some(url.scheme().to_owned())
}

/// Whether following a link can only open a page, a message or a note, or start a call.
pub fn is_safe_link(url: &str) -> bool {
    let safe = "http https mailto tel sms facetime message notes applenotes";
    scheme(url).is_some_and(|scheme| safe.split(' ').any(|own| own == scheme))
}

/// Returns a link's address in a form that leads to the same place and can stand between
/// parentheses. It is otherwise as it was written.
pub fn as_link_address(url: &str) -> String {
    let url = url
        .trim_matches(|c| c <= ' ')
        .replace(['\t', '\n', '\r'], "");
    let depth = |depth: u8, c| match c {
        '(' => (depth < 2).then_some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    };
    let is_balanced = url.chars().try_fold(0, depth) == Some(0);
    let mut address = String::new();
    for c in url.chars() {
        if c.is_whitespace()
            || is_invisible(c)
            || "<>".contains(c)
            || (!is_balanced && "()".contains(c))
        {
            address.extend(c.to_string().bytes().map(percent_encode_byte));
        } else {
            address.push(c);
        }
    }
    address
}

/// If `text` starts with a web or mail address in angle brackets, returns that and its link.
pub fn address_in_brackets(text: &str) -> Option<(&str, String)> {
    let rest = text.strip_prefix('<')?;
    let (shown, rest) = rest.split_at(rest.find(|c: char| "<>".contains(c) || c.is_whitespace())?);
    let is_mail = shown.split_once('@').is_some_and(|(name, domain)| {
        let is_plain = |c: char| c.is_alphanumeric() || "._+-'".contains(c);
        !name.is_empty() && name.chars().all(is_plain) && is_domain_name(domain)
    });
    let is_web = shown.starts_with("https://") || shown.starts_with("http://");
    let scheme = if is_mail { "mailto:" } else { "" };
    (rest.starts_with('>') && (is_mail || is_web)).then(|| (shown, format!("{scheme}{shown}")))
}

/// Whether the text starts with a host and a port, as `localhost:3000` and `example.org:8080` do,
/// and not with a scheme, as `tel:911` does.
fn starts_with_host_and_port(text: &str) -> bool {
    text.split_once(':').is_some_and(|(name, rest)| {
        (name.contains('.') || name.eq_ignore_ascii_case("localhost"))
            && rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

fn is_domain_name(name: &str) -> bool {
    let is_label = |label: &str| {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        !label.is_empty() && label.bytes().all(is_allowed)
    };
    let name = name.strip_suffix('.').unwrap_or(name);
    name.len() <= MAX_HOST_BYTES && name.split('.').all(is_label)
}

/// Whether a host and port hold only what a reader can see and tell apart from a URL's own signs.
fn is_plainly_written(authority: &str) -> bool {
    let is_plain = |c: char| match c {
        // Browsers disagree about the capital sharp s, and drop the other characters here.
        'ẞ' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' => false,
        _ if is_invisible(c) => false,
        _ => c.is_alphanumeric() || is_combining_mark(c) || "-_:.。．｡".contains(c),
    };
    let written = percent_decode_str(authority).decode_utf8();
    written.is_ok_and(|written| written.chars().all(is_plain))
}
