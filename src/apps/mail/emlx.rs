//! Mail's message files: a line with a byte count, that many bytes of MIME, and a property list.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// No mail server takes a message as big as this.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct Stored {
    pub source: Vec<u8>,
    /// Where a partial file's attachments are, each in a folder named for its part.
    pub attachments: Option<PathBuf>,
}

/// Returns the MIME source in a file, or None if the file is damaged or still being written.
pub fn source_in(file: &[u8]) -> Option<&[u8]> {
    let line_end = file.iter().position(|byte| *byte == b'\n')?;
    let first_line = str::from_utf8(&file[..line_end]).ok()?;
    let length = first_line.trim().parse().ok()?;
    file[line_end + 1..].get(..length)
}

/// Finds messages' files in one of Mail's data folders, such as `V10`.
pub struct Folders {
    version: PathBuf,
    /// Each mailbox's `Data` folders, whose parents have names that the index does not give.
    data: HashMap<String, Vec<PathBuf>>,
}

impl Folders {
    pub fn new(version: PathBuf) -> Self {
        Self {
            version,
            data: HashMap::new(),
        }
    }

    /// Reads the file of message `row`. `mailbox` is the account's folder and the mailbox's path.
    pub fn read(&mut self, mailbox: &str, row: i64) -> Option<Stored> {
        let folders = self.data.entry(mailbox.to_owned()).or_insert_with(|| {
            // A volume other than Apple's own may tell the two forms of an accent apart.
            let spellings = [
                mailbox.into(),
                mailbox.nfd().collect(),
                mailbox.nfc().collect(),
            ];
            let mut found = spellings
                .iter()
                .map(|it: &String| data_folders(&self.version, it));
            found.find(|it| !it.is_empty()).unwrap_or_default()
        });
        // Message 123456 is in the folder 3/2/1: the digits of its thousands, in reverse.
        let thousands = (row / 1000).to_string();
        let digits = thousands.trim_start_matches('0').chars();
        let shard: PathBuf = digits.rev().map(String::from).collect();
        let mut places = folders
            .iter()
            .flat_map(|data| ["", ".partial"].map(|kind| (data.join(&shard), kind)));
        places.find_map(|(shard, kind)| {
            let path = shard.join(format!("Messages/{row}{kind}.emlx"));
            path.metadata()
                .ok()
                .filter(|file| file.len() <= MAX_FILE_BYTES)?;
            let file = fs::read(path).ok()?;
            Some(Stored {
                source: source_in(&file)?.to_vec(),
                attachments: (!kind.is_empty()).then(|| shard.join(format!("Attachments/{row}"))),
            })
        })
    }
}

fn data_folders(version: &Path, mailbox: &str) -> Vec<PathBuf> {
    let mut names = mailbox.split('/');
    let mut folder = version.join(names.next().unwrap_or_default());
    folder.extend(names.map(|name| format!("{name}.mbox")));
    let stores = fs::read_dir(folder).into_iter().flatten().flatten();
    stores
        .map(|store| store.path().join("Data"))
        .filter(|data| data.is_dir())
        .collect()
}

/// The file for one part. It is found by listing, since its name is the sender's choice.
pub fn attachment_file(attachments: &Path, part: &str) -> Option<PathBuf> {
    let entries = fs::read_dir(attachments.join(part)).ok()?.flatten();
    let mut files = entries.filter(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_file()) && entry.file_name() != ".DS_Store"
    });
    files
        .next()
        .filter(|_| files.next().is_none())
        .map(|entry| entry.path())
}
