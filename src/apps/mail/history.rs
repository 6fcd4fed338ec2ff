//! Finds the history at the end of a reply: the earlier messages that it quotes. Anything else that
//! looks like it, such as a forwarded message, may be the point of the mail, so in doubt it stays.

mod phrases;

use self::phrases::{ANSWERED_BELOW, FORWARD_PREFIXES, FORWARDED, FROM, REPLY_PREFIXES, WROTE};
use super::email::Email;
use crate::text::fold_accents;

/// From, the date and the subject are always there.
const MIN_HEADERS: usize = 3;
const MAX_HEADERS: usize = 10;
const MAX_LABEL_CHARS: usize = 20;

/// A reply's text, cut where its history starts.
pub struct Split {
    pub own: String,
    pub lines_left_out: usize,
    /// The words of the earlier message as the reply gives them.
    quoted: String,
}

impl Split {
    /// Whether the history has no word that `earlier` lacks at that place. Answers that are typed
    /// into a quotation may differ from it by nothing but their colour.
    pub fn only_repeats(&self, earlier: &Email) -> bool {
        let texts = earlier.plain_forms.iter().chain([&earlier.body]);
        let quoted = fold_accents(&self.quoted);
        texts.map(|text| fold_accents(text)).any(|text| {
            let mut original = words(&text);
            words(&quoted).all(|word| original.any(|own| own == word))
        })
    }

    /// Whether the writer says that there is something to read in the history.
    pub fn points_below(&self) -> bool {
        let own = fold_accents(&self.own);
        let spaced = format!(" {} ", Vec::from_iter(words(&own)).join(" "));
        ANSWERED_BELOW.iter().any(|cue| spaced.contains(cue))
    }
}

/// Returns None unless the message is a reply with words of its own and then only history.
pub fn split(email: &Email) -> Option<Split> {
    let subject = Subject::parse(&email.subject);
    let lines = Vec::from_iter(email.body.lines());
    // A forward names the earlier message in its headers too, so those alone prove nothing.
    let (start, quoted_from) = match subject.first_prefix.as_deref() {
        Some(prefix) if REPLY_PREFIXES.contains(&prefix) => {
            unmarked_history(&lines, &subject).or_else(|| marked_history(&lines))?
        }
        None if email.in_reply_to.is_some() => marked_history(&lines)?,
        _ => return None,
    };
    // What follows a forwarded message belongs to it, and the user may have no other copy.
    if lines[..quoted_from].iter().any(|it| introduces_forward(it)) {
        return None;
    }
    let own = lines[..start].join("\n").trim_end().to_owned();
    (!own.trim().is_empty()).then(|| Split {
        own,
        lines_left_out: lines.len() - start,
        quoted: lines[quoted_from..].join("\n"),
    })
}

/// A subject, folded.
struct Subject {
    /// The word before the first colon, such as `re` or `wg`, which tells what the message is.
    first_prefix: Option<String>,
    /// What is left without the known prefixes and the tags.
    topic: String,
}

impl Subject {
    fn parse(subject: &str) -> Self {
        let folded = fold_accents(subject).replace('：', ":");
        let (mut rest, mut first_prefix) = (without_tags(&folded), None);
        while let Some((prefix, after)) = rest.split_once(':') {
            // Some programs count the replies, as in `Re[2]:`.
            let prefix = prefix.trim_end_matches(|c: char| !c.is_alphabetic());
            if !["ext", "external"].contains(&prefix) {
                first_prefix.get_or_insert(prefix.to_owned());
                if !REPLY_PREFIXES.contains(&prefix) && !FORWARD_PREFIXES.contains(&prefix) {
                    break;
                }
            }
            rest = without_tags(after);
        }
        Self {
            first_prefix,
            topic: words(rest).collect(),
        }
    }
}

/// Removes what a server or a mailing list puts first, such as `[EXTERNAL]` or `***SPAM***`.
fn without_tags(mut subject: &str) -> &str {
    loop {
        subject = subject.trim_start();
        let closer = match subject.chars().next() {
            Some('[') => ']',
            Some('(') => ')',
            Some('{') => '}',
            Some('【') => '】',
            Some('*') => '*',
            _ => return subject,
        };
        match subject.trim_start_matches('*').split_once(closer) {
            Some((_, rest)) => subject = rest.trim_start_matches(closer),
            None => return subject,
        }
    }
}

/// Finds a quotation that runs to the end and is introduced as someone's earlier message. Returns
/// the first line of that introduction, and the first after it.
fn marked_history(lines: &[&str]) -> Option<(usize, usize)> {
    let last_own = (lines.iter()).rposition(|line| !is_blank(line) && !is_quoted(line))?;
    let first_quoted = last_own + 1 + lines[last_own + 1..].iter().position(|it| is_quoted(it))?;
    // Apple's Mail quotes the introduction too.
    if is_attribution(lines[first_quoted]) && !is_attribution(lines[last_own]) {
        let is_whole = !lines[last_own].trim_end().ends_with(':');
        return is_whole.then_some((first_quoted, first_quoted + 1));
    }
    // A long introduction is wrapped, often just before or inside the address.
    let is_wrapped = lines[last_own].trim() == "wrote:"
        || lines[..last_own].last().is_some_and(|it| it.ends_with('<'));
    let start = last_own.saturating_sub(usize::from(is_wrapped));
    is_attribution(&lines[start..=last_own].join(" ")).then_some((start, first_quoted))
}

/// Whether this is a line such as "On 5 January, Sam wrote:", and not "The lawyer wrote:".
fn is_attribution(line: &str) -> bool {
    let line = fold_accents(unquoted(line));
    let has_time = line
        .as_bytes()
        .windows(4)
        .any(|it| it[1] == b':' && [it[0], it[2], it[3]].iter().all(u8::is_ascii_digit));
    let has_address = line.contains('@');
    let is_dated = line.starts_with("on ") || line.contains(|c: char| c.is_ascii_digit());
    line.ends_with([':', '：'])
        && match WROTE.iter().any(|verb| line.contains(verb)) {
            true => is_dated || has_address,
            false => has_time && has_address,
        }
}

fn introduces_forward(line: &str) -> bool {
    let line = fold_accents(line);
    line.ends_with([':', '：', '-']) && FORWARDED.iter().any(|word| line.contains(word))
}

/// Finds where Outlook's history starts. Outlook marks no lines as quoted, and begins with the
/// earlier message's headers. Returns the history's first line, and the first after those headers.
fn unmarked_history(lines: &[&str], subject: &Subject) -> Option<(usize, usize)> {
    let filled = Vec::from_iter((0..lines.len()).filter(|at| !is_blank(lines[*at])));
    let first = filled.iter().position(|at| {
        header(lines[*at]).is_some_and(|(label, _)| FROM.contains(&label.as_str()))
    })?;
    let headers = filled[first..].iter().map_while(|at| header(lines[*at]));
    let is_on_topic = |(_, value): (String, &str)| Subject::parse(value).topic == subject.topic;
    // A message on another subject was pasted or forwarded, and is not what this one answers.
    let count = 1 + headers.take(MAX_HEADERS).position(is_on_topic)?;
    let before = *filled.get(first.checked_sub(1)?)?;
    if count < MIN_HEADERS {
        return None;
    }
    let rest = &lines[filled[first + count - 1] + 1..];
    // Where Outlook does mark the quotation, a line without the mark is an answer.
    let mut filled_rest = rest.iter().filter(|line| !is_blank(line));
    if filled_rest.next().is_some_and(|it| is_quoted(it)) && !filled_rest.all(|it| is_quoted(it)) {
        return None;
    }
    let rule = lines[before].replace(['\\', ' '], "");
    let is_rule = rule.starts_with("---") || rule.starts_with("___");
    let start = if is_rule { before } else { filled[first] };
    Some((start, lines.len() - rest.len()))
}

/// Splits a line such as `**From:** Sam` into its folded label and its value.
fn header(line: &str) -> Option<(String, &str)> {
    let (label, value) = line.split_once([':', '：'])?;
    let is_mark = |c: char| c.is_whitespace() || "*\\".contains(c);
    let label = label.trim_matches(is_mark);
    let is_label = label.chars().count() <= MAX_LABEL_CHARS && !is_quoted(line);
    is_label.then(|| (fold_accents(label), value.trim_start_matches(is_mark)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Markdown escapes a mark that the HTML has as text.
fn is_quoted(line: &str) -> bool {
    line.starts_with('>') || line.starts_with("\\>")
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches(['>', '\\', ' '])
}
