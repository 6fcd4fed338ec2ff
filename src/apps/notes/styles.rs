//! Reads the styles that only a note's stored form shows. That form is a gzipped protobuf, which
//! holds the note's text and runs of styles.

use std::io::Read;

use flate2::read::GzDecoder;
use prost::Message;

/// A note's plain text has this where a table, a tag or a file is.
pub const PLACEHOLDER: char = '\u{fffc}';
/// An archive that unpacks to more than this is cut, and so counts as unreadable.
const MAX_BYTES: u64 = 4 << 20;
/// The styles of paragraph for bullets, dashes, numbers and a checklist.
const LISTS: [i32; 4] = [100, 101, 102, CHECKLIST];
const CHECKLIST: i32 = 103;

#[derive(Message)]
pub struct Styles {
    #[prost(string, tag = "2")]
    pub text: String,
    #[prost(message, repeated, tag = "5")]
    runs: Vec<Run>,
}

/// An item of any list.
pub struct Item {
    pub text: String,
    /// None unless the list is a checklist.
    pub ticked: Option<bool>,
}

#[derive(Message)]
struct Archive {
    #[prost(message, tag = "2")]
    document: Option<Document>,
}

#[derive(Message)]
struct Document {
    #[prost(message, tag = "3")]
    note: Option<Styles>,
}

#[derive(Message)]
struct Run {
    /// In UTF-16 units.
    #[prost(uint32, tag = "1")]
    length: u32,
    #[prost(message, required, tag = "2")]
    paragraph: Paragraph,
    #[prost(bool, tag = "7")]
    is_struck: bool,
    /// Positive for raised text, and negative for lowered.
    #[prost(int32, tag = "8")]
    height: i32,
    #[prost(string, optional, tag = "9")]
    link: Option<String>,
    #[prost(int32, tag = "14")]
    highlight: i32,
}

#[derive(Message)]
struct Paragraph {
    #[prost(int32, tag = "1")]
    style: i32,
    #[prost(message, required, tag = "5")]
    check_box: CheckBox,
    #[prost(bool, tag = "8")]
    is_block_quote: bool,
}

#[derive(Message)]
struct CheckBox {
    #[prost(bool, tag = "2")]
    is_ticked: bool,
}

impl Styles {
    /// Returns the styles in `archive`, or None if its form is not known.
    pub fn read(archive: &[u8]) -> Option<Self> {
        let mut stored = Vec::new();
        let mut unpacked = GzDecoder::new(archive).take(MAX_BYTES);
        unpacked.read_to_end(&mut stored).ok()?;
        Archive::decode(&*stored).ok()?.document?.note
    }

    pub fn has_block_quote(&self) -> bool {
        self.runs.iter().any(|run| run.paragraph.is_block_quote)
    }

    pub fn has_checklist(&self) -> bool {
        self.runs.iter().any(|run| run.paragraph.style == CHECKLIST)
    }

    pub fn has_highlights(&self) -> bool {
        self.runs.iter().any(|run| run.highlight != 0)
    }

    /// Whether any text is struck, raised or lowered, which changes what it means.
    pub fn has_marked_text(&self) -> bool {
        self.runs.iter().any(|run| run.is_struck || run.height != 0)
    }

    /// The links' addresses.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.runs.iter().filter_map(|run| run.link.as_deref())
    }

    /// Each character with its run.
    fn chars(&self) -> impl Iterator<Item = (char, &Run)> {
        let units = self.runs.iter();
        let mut units = units.flat_map(|run| std::iter::repeat_n(run, run.length as usize));
        let with_run = move |c: char| Some((c, units.nth(c.len_utf16() - 1)?));
        self.text.chars().map_while(with_run)
    }

    pub fn list_items(&self) -> Vec<Item> {
        let chars = Vec::from_iter(self.chars());
        let item = |line: &[(char, &Run)]| {
            let paragraph = &line.first()?.1.paragraph;
            LISTS.contains(&paragraph.style).then(|| Item {
                text: line.iter().map(|(c, _)| c).collect(),
                ticked: (paragraph.style == CHECKLIST).then_some(paragraph.check_box.is_ticked),
            })
        };
        chars.split(|(c, _)| *c == '\n').filter_map(item).collect()
    }

    /// The text in stretches, each with the HTML tag that strikes, raises or lowers it, if any.
    pub fn marked_text(&self) -> Vec<(String, Option<&'static str>)> {
        let mut stretches: Vec<(String, _)> = Vec::new();
        for (c, run) in self.chars() {
            let tag = match run.height {
                _ if c == '\n' => None,
                _ if run.is_struck => Some("del"),
                1.. => Some("sup"),
                ..0 => Some("sub"),
                0 => None,
            };
            match stretches.last_mut() {
                Some((text, last)) if *last == tag => text.push(c),
                _ => stretches.push((c.into(), tag)),
            }
        }
        stretches
    }
}
