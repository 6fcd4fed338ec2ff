//! The journal's entries on disk: a line each, in numbered files. A file covers at most an hour, so
//! that entries expire by the removal of whole files. Whoever writes here holds the journal's lock.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::entry::Entry;
use super::index::{self, Sieve};
use crate::store::files::{self, AtPath, LineFile, StoreError, or_absent};

pub const MAX_MB: u64 = 256;
const SEGMENT_BYTES: u64 = 4 << 20;
const HOUR: Duration = Duration::from_secs(60 * 60);
pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The files `NUMBER-DAYS.jsonl` and `NUMBER-DAYS.index`. The name says how long they are kept, so
/// that a command with the default settings does not cut short a server's longer journal.
pub(super) struct Segment {
    number: u64,
    days: u32,
    path: PathBuf,
}

/// Lists the segments, the oldest first.
pub(super) fn list(folder: &Path) -> Result<Vec<Segment>, StoreError> {
    let segment = |name: &String| {
        let (number, days) = name.strip_suffix(".jsonl")?.split_once('-')?;
        Some(Segment {
            number: number.parse().ok()?,
            days: days.parse().ok()?,
            path: folder.join(name),
        })
    };
    let mut segments = Vec::from_iter(files::names_in(folder)?.iter().filter_map(segment));
    segments.sort_by_key(|segment| segment.number);
    Ok(segments)
}

pub(super) fn append(folder: &Path, days: u32, entry: &Entry) -> Result<(), StoreError> {
    let last = list(folder)?.pop();
    let number = last.as_ref().map_or(1, |last| last.number + 1);
    let segment = match last.filter(|last| last.days >= days && last.takes_more()) {
        Some(last) => last,
        None => {
            files::create_private_folder(folder)?;
            prune(folder)?;
            let path = folder.join(format!("{number}-{days}.jsonl"));
            Segment { number, days, path }
        }
    };
    let line = serde_json::to_vec(entry).map_err(io::Error::from);
    let entries = LineFile::open(&segment.path)?;
    // The index goes first, since a line there that leads nowhere does no harm.
    let indexed = index::line(entry, entries.next_offset());
    LineFile::open(&segment.index_path())?.append(indexed.into_bytes())?;
    entries.append(line.at(&segment.path)?)
}

/// Removes the segments that have expired, and the oldest of those that pass the size limit.
pub(super) fn prune(folder: &Path) -> Result<(), StoreError> {
    let mut bytes = SEGMENT_BYTES;
    for segment in list(folder)?.iter().rev() {
        let sizes = [&segment.path, &segment.index_path()].map(fs::metadata);
        bytes += sizes.iter().flatten().map(fs::Metadata::len).sum::<u64>();
        if bytes > MAX_MB << 20 || is_older(&segment.path, DAY * segment.days) {
            segment.remove()?;
        }
    }
    Ok(())
}

pub(super) fn is_older(file: &Path, age: Duration) -> bool {
    let modified = fs::metadata(file).and_then(|file| file.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

impl Segment {
    fn index_path(&self) -> PathBuf {
        self.path.with_extension("index")
    }

    fn takes_more(&self) -> bool {
        let hour = |time: SystemTime| {
            let since = time.duration_since(SystemTime::UNIX_EPOCH).ok()?;
            Some(since.as_secs() / HOUR.as_secs())
        };
        fs::metadata(&self.path).is_ok_and(|file| {
            file.len() < SEGMENT_BYTES
                && file.modified().ok().and_then(hour) == hour(SystemTime::now())
        })
    }

    fn remove(&self) -> Result<(), StoreError> {
        files::remove_if_there(&self.index_path())?;
        files::remove_if_there(&self.path)
    }

    /// Gives `visit` the entries, the newest first. A damaged line costs only itself.
    pub fn scan(
        &self,
        sieve: Option<&Sieve>,
        visit: &mut dyn FnMut(Entry) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, StoreError> {
        let index = sieve.map(|_| or_absent(fs::read(self.index_path())));
        let index = index.transpose().at(&self.index_path())?.flatten();
        let Some((sieve, index)) = sieve.zip(index) else {
            let bytes = files::read(&self.path)?;
            let lines = bytes.rsplit(|byte| *byte == b'\n');
            return Ok(lines.filter_map(Entry::parse).try_for_each(visit));
        };
        let Some(file) = or_absent(File::open(&self.path)).at(&self.path)? else {
            return Ok(ControlFlow::Continue(()));
        };
        let (mut file, mut line) = (BufReader::with_capacity(2048, file), Vec::new());
        for offset in sieve.offsets(&index).into_iter().rev() {
            line.clear();
            file.seek(SeekFrom::Start(offset)).at(&self.path)?;
            file.read_until(b'\n', &mut line).at(&self.path)?;
            if Entry::parse(&line).is_some_and(|entry| visit(entry).is_break()) {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Erases the chosen entries, and any damaged line, as that may hold text too.
    pub fn erase(&self, is_erased: &dyn Fn(&Entry) -> bool) -> Result<(), StoreError> {
        let bytes = files::read(&self.path)?;
        let (mut kept, mut index) = (Vec::new(), String::new());
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            if let Some(entry) = Entry::parse(line).filter(|entry| !is_erased(entry)) {
                index += &(index::line(&entry, kept.len() as u64) + "\n");
                kept.extend(line);
            }
        }
        if kept.is_empty() {
            return self.remove();
        }
        if kept.len() < bytes.len() {
            // A segment with no index is read whole, so a crash in between hides no entry.
            files::remove_if_there(&self.index_path())?;
            files::replace(&self.path, &kept)?;
            files::replace(&self.index_path(), index.as_bytes())?;
        }
        Ok(())
    }
}
