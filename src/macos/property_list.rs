//! Reads a property list. A binary one may share its values, so 200 bytes can stand for terabytes.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

const MAX_BYTES: u64 = 256 << 20;
/// A parsed list may be this many times its file's size. The usual sharing of keys stays far below
/// that.
const MAX_GROWTH: u64 = 500;
/// Each read is charged this much extra, which is about a value's size in memory divided by the
/// reads that it takes.
const BYTES_PER_READ: u64 = 16;

pub fn from_file(path: &Path) -> Option<plist::Value> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).ok()?;
    file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    from_bytes(&bytes)
}

pub fn from_bytes(bytes: &[u8]) -> Option<plist::Value> {
    plist::Value::from_reader(Metered {
        bytes: Cursor::new(bytes),
        left: MAX_BYTES.min(bytes.len() as u64 * MAX_GROWTH),
    })
    .ok()
}

/// The parser reads a shared value again at each use, so what it reads measures what it builds.
struct Metered<'a> {
    bytes: Cursor<&'a [u8]>,
    left: u64,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        let left = self.left.checked_sub(count as u64 + BYTES_PER_READ);
        self.left = left.ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(count)
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
