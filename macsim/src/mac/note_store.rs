//! The few columns of Notes' database that are modelled.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use rusqlite::Connection;
use rusqlite::types::Null;
use serde::Deserialize;

use super::HOME;

pub const FOLDER: &str = "Library/Group Containers/group.com.apple.notes";

/// The key, a folder's type, a note's checklist flag, highlight flag and seconds since 2001, and
/// whether it is shared.
type Columns = (
    i64,
    Option<i64>,
    Option<bool>,
    Option<bool>,
    Option<f64>,
    bool,
);
/// A folder has no content.
pub type Row = (Columns, Option<Content>);

/// Attachments share a table with notes and folders, whose keys stay below this.
const FIRST_ATTACHMENT: i64 = 100_000_000;

#[derive(Deserialize)]
pub struct Content {
    runs: Vec<Run>,
    quoted: bool,
    highlighted: bool,
    link: Option<String>,
    /// Each table's cells, a line each.
    tables: Vec<String>,
    files: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Run {
    text: String,
    /// The style of a list's paragraph.
    list: Option<usize>,
    ticked: bool,
    struck: bool,
    height: isize,
}

/// Without Full Disk Access there is nowhere to write, and nobody to read.
pub fn save(root: &Path, rows: &[Row]) -> Result<()> {
    let folder = root.join(HOME).join(FOLDER);
    if !folder.is_dir() {
        return Ok(());
    }
    let mut connection = Connection::open(folder.join("NoteStore.sqlite"))?;
    connection.execute_batch(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS ZICCLOUDSYNCINGOBJECT (Z_PK INTEGER PRIMARY KEY,
            ZFOLDERTYPE INTEGER, ZHASCHECKLIST INTEGER, ZHASEMPHASIS INTEGER, ZMODIFICATIONDATE1 TIMESTAMP,
            ZSERVERSHAREDATA BLOB, ZZONEOWNERNAME VARCHAR, ZMARKEDFORDELETION INTEGER, ZNOTE INTEGER,
            ZNOTE1 INTEGER, ZTYPEUTI VARCHAR, ZALTTEXT VARCHAR, ZSUMMARY VARCHAR, ZTITLE VARCHAR,
            ZUSERTITLE VARCHAR, ZURLSTRING VARCHAR, ZOCRSUMMARY VARCHAR, ZHANDWRITINGSUMMARY VARCHAR,
            ZADDITIONALINDEXABLETEXT VARCHAR);
        CREATE TABLE IF NOT EXISTS ZICNOTEDATA (Z_PK INTEGER PRIMARY KEY, ZNOTE INTEGER UNIQUE, ZDATA BLOB)",
    )?;
    let transaction = connection.transaction()?;
    // Values go by position, so that a test can rename a column as Apple might.
    let mut replace = transaction.prepare(
        "REPLACE INTO ZICCLOUDSYNCINGOBJECT VALUES (?, ?, ?, ?, ?, IIF(?, x'01', NULL), NULL, 0, ?,
            NULL, ?, NULL, ?, ?, NULL, NULL, NULL, NULL, NULL)",
    )?;
    for ((key, kind, checklist, highlights, modified, shared), content) in rows {
        replace.execute((
            key, kind, checklist, highlights, modified, shared, Null, Null, Null, Null,
        ))?;
        let Some(content) = content else { continue };
        transaction
            .prepare_cached("REPLACE INTO ZICNOTEDATA VALUES (?1, ?1, ?2)")?
            .execute((key, content.archive()?))?;
        let first = FIRST_ATTACHMENT + key * 1000;
        transaction
            .prepare_cached("DELETE FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK BETWEEN ?1 AND ?1 + 999")?
            .execute([first])?;
        let tables = (content.tables.iter()).map(|it| ("com.apple.notes.table", Some(it), None));
        let files = (content.files.iter()).map(|it| ("public.data", None, Some(it)));
        for (own, (kind, cells, name)) in (first..).zip(tables.chain(files)) {
            replace.execute((own, Null, Null, Null, Null, false, key, kind, cells, name))?;
        }
    }
    drop(replace);
    Ok(transaction.commit()?)
}

impl Content {
    /// A gzipped protobuf of the text and its runs of styles.
    fn archive(&self) -> Result<Vec<u8>> {
        let text: String = self.runs.iter().map(|run| &*run.text).collect();
        let mut note = nested(2, text.as_bytes());
        for run in &self.runs {
            let mut paragraph = [number(3, 1), number(8, self.quoted.into())].concat();
            paragraph.extend(run.list.iter().flat_map(|style| number(1, *style)));
            if run.list == Some(103) {
                paragraph.extend(nested(5, &number(2, run.ticked.into())));
            }
            let mut fields = number(1, run.text.encode_utf16().count());
            fields.extend(nested(2, &paragraph));
            fields.extend(number(7, run.struck.into()));
            fields.extend(number(8, run.height.cast_unsigned()));
            fields.extend(self.link.iter().flat_map(|to| nested(9, to.as_bytes())));
            fields.extend(number(14, self.highlighted.into()));
            note.extend(nested(5, &fields));
        }
        let document = [number(2, 0), nested(3, &note)].concat();
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(&nested(2, &document))?;
        Ok(packed.finish()?)
    }
}

fn number(field: u8, mut value: usize) -> Vec<u8> {
    let mut bytes = vec![field << 3];
    while value >= 0x80 {
        bytes.push(value.to_le_bytes()[0] | 0x80);
        value >>= 7;
    }
    bytes.push(value.to_le_bytes()[0]);
    bytes
}

fn nested(field: u8, content: &[u8]) -> Vec<u8> {
    let mut bytes = number(field, content.len());
    bytes[0] |= 2;
    bytes.extend(content);
    bytes
}
