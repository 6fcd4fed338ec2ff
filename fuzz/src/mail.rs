//! Mail's message files, the history that replies quote, and Messages' archived text.

use std::collections::HashSet;

use shortcuts_mcp::apps::mail::emlx::source_in;
use shortcuts_mcp::apps::messages::body::{attribute, decode, struck};
use shortcuts_mcp::fuzzing::{Email, split_history};

use crate::on_text;

pub fn mail(bytes: &[u8]) {
    emlx(bytes);
    email(bytes);
    if let Some(text) = decode(bytes) {
        assert!(text.len() <= 3 * bytes.len());
    }
    attribute(bytes, "IMAudioTranscription");
    assert!(struck(bytes).concat().len() <= 9 * bytes.len());
    on_text(bytes, &[history, archived]);
}

fn emlx(bytes: &[u8]) {
    assert!(source_in(bytes).is_none_or(|source| source.len() < bytes.len()));
    let file = [format!("{:<10}\n", bytes.len()).as_bytes(), bytes].concat();
    assert_eq!(source_in(&[&file, &b"<plist/>"[..]].concat()), Some(bytes));
    assert_eq!(source_in(&file[..file.len() - 1]), None);
}

fn email(source: &[u8]) {
    let Ok(email) = Email::parse(source) else {
        return;
    };
    // A part's place names a folder on the disk.
    let mut places = HashSet::new();
    for attachment in &email.attachments {
        let mut numbers = attachment.part.split('.');
        assert!(numbers.all(|number| number.parse::<u32>().is_ok()));
        assert!(places.insert(&attachment.part));
    }
    only_the_end_goes(&email);
}

fn history(body: &str) {
    if let Ok(email) = Email::parse(format!("Subject: Re: x\n\n{body}").as_bytes()) {
        only_the_end_goes(&email);
    }
}

/// Only the end goes, and never all that was written.
fn only_the_end_goes(email: &Email) {
    if let Some(split) = split_history(email) {
        assert!(!split.own.trim().is_empty());
        let whole = Vec::from_iter(email.body.lines()).join("\n");
        assert!(whole.starts_with(&split.own));
    }
}

fn archived(text: &str) {
    let length = match u8::try_from(text.len()) {
        Ok(short @ ..0x80) => vec![short],
        _ => [&[0x82], &(text.len() as u32).to_le_bytes()[..]].concat(),
    };
    let start = b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01@\x84\x08NSString\x01\x94\x84\x01+";
    let archive = [start, &length[..], text.as_bytes()].concat();
    assert_eq!(decode(&archive).as_deref(), Some(text));
    assert_eq!(decode(&archive[..archive.len() - 1]), None);
}
