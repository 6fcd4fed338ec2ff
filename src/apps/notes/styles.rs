//! Reads the styles that only a note's stored form shows. That form is a gzipped protobuf, which
//! holds the note's text and runs of styles.

use std::io::Read;

use flate2::read::GzDecoder;
use prost::Message;

/// An archive that unpacks to more than this is cut, and so counts as unreadable.
const MAX_BYTES: u64 = 4 << 20;

pub struct Styles {
    pub has_block_quote: bool,
    /// The links' addresses.
    pub links: Vec<String>,
}

#[derive(Message)]
struct Archive {
    #[prost(message, tag = "2")]
    document: Option<Document>,
}

#[derive(Message)]
struct Document {
    #[prost(message, tag = "3")]
    note: Option<Note>,
}

#[derive(Message)]
struct Note {
    #[prost(message, repeated, tag = "5")]
    runs: Vec<Run>,
}

#[derive(Message)]
struct Run {
    #[prost(message, tag = "2")]
    paragraph: Option<Paragraph>,
    #[prost(string, optional, tag = "9")]
    link: Option<String>,
}

#[derive(Message)]
struct Paragraph {
    #[prost(bool, tag = "8")]
    is_block_quote: bool,
}

impl Styles {
    /// Returns the styles in `archive`, or None if its form is not known.
    pub fn read(archive: &[u8]) -> Option<Self> {
        let mut stored = Vec::new();
        let mut unpacked = GzDecoder::new(archive).take(MAX_BYTES);
        unpacked.read_to_end(&mut stored).ok()?;
        let runs = Archive::decode(&*stored).ok()?.document?.note?.runs;
        let mut paragraphs = runs.iter().filter_map(|run| run.paragraph.as_ref());
        Some(Self {
            has_block_quote: paragraphs.any(|paragraph| paragraph.is_block_quote),
            links: runs.into_iter().filter_map(|run| run.link).collect(),
        })
    }
}
