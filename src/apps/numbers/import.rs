//! Puts back the text that Numbers changes when it imports a CSV file. It reads each field as if it
//! were typed, so the code `007` becomes 7, and a long account number loses its last digits.

use std::fs;
use std::path::Path;

use encoding_rs::UTF_8;

use super::area::Area;
use super::cell::Entry;
use super::table::Table;
use super::writer::{Block, MAX_CELLS};
use crate::action::Context;
use crate::error::{Error, Result};
use crate::task::blocking;

/// Numbers keeps this many digits of a number.
const MAX_DIGITS: usize = 15;
/// A signed number with this many digits is taken for a phone number.
const PHONE_DIGITS: usize = 8;

/// Writes the file's codes over the numbers that they became, and returns a note if any remain.
pub async fn keep_codes(
    table: &mut Table,
    file: &Path,
    context: &Context,
) -> Result<Option<String>> {
    let (file, whole) = (file.to_owned(), table.shape.whole());
    let width = whole.columns.len();
    let mut codes = blocking(move || codes_in(&file, width)).await??;
    let count = codes.len();
    codes.retain(|(cell, _)| cell.clipped(&whole) == *cell);
    let mut misplaced = count - codes.len();
    let Some(area) = codes
        .iter()
        .map(|(cell, _)| cell.clone())
        .reduce(Area::joined)
    else {
        return Ok(note(misplaced));
    };
    let values = table.property(&area, "value").await?;
    let shown = table.property(&area, "formatted value").await?;
    let (mut entries, mut written) = (vec![None; area.size()], 0);
    for (cell, code) in codes {
        let at = area.index_of(&cell);
        let pair = values[at].number().zip(code.parse::<f64>().ok());
        // The number shows that the field and the cell are the same one.
        let is_its_number = pair.is_some_and(|(held, own)| (held - own).abs() <= own * 1e-14);
        if shown[at].text() == Some(&code) {
            continue;
        } else if is_its_number && written < MAX_CELLS {
            (entries[at], written) = (Some(Entry::Text(code)), written + 1);
        } else {
            misplaced += 1;
        }
    }
    if written > 0 {
        Block::new(area, entries).write(table, context).await?;
    }
    Ok(note(misplaced))
}

fn note(remaining: usize) -> Option<String> {
    (remaining > 0).then(|| {
        format!(
            "{remaining} codes such as 007 may have become numbers and lost digits. finder.read \
            gives the file's own text."
        )
    })
}

/// Returns the cells whose text a number cannot hold. The separator is the one that gives the
/// table's width, since Numbers picks it by the Mac's region.
fn codes_in(file: &Path, width: usize) -> Result<Vec<(Area, String)>> {
    let bytes = fs::read(file).map_err(|cause| Error::failed(format!("{cause}.")))?;
    let (text, ..) = UTF_8.decode(&bytes);
    let read = |separator: u8| {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator);
        let (mut reader, mut record) = (
            builder.from_reader(text.as_bytes()),
            csv::StringRecord::new(),
        );
        let (mut codes, mut widest, mut row) = (Vec::new(), 0, 0);
        loop {
            // The reader passes over empty lines, each of which is a row of the table.
            let start = reader.position().byte() as usize;
            let gap = text[start..]
                .split(|c| c != '\r' && c != '\n')
                .next()
                .unwrap_or_default();
            let is_rest_of_break = text[..start].ends_with('\r') && gap.starts_with('\n');
            row += gap.replace("\r\n", "\n").len() - usize::from(is_rest_of_break);
            if !reader.read_record(&mut record).unwrap_or(false) {
                return (widest, codes);
            }
            let fields = record.iter().map(str::trim).enumerate();
            let found = fields.filter(|(_, field)| is_code(field));
            codes.extend(found.map(|(column, code)| (Area::cell(row, column), code.to_owned())));
            (widest, row) = (widest.max(record.len()), row + 1);
        }
    };
    let readings = b",;\t".iter().map(|separator| read(*separator));
    let nearest = readings.min_by_key(|(widest, _)| (*widest < width, widest.abs_diff(width)));
    Ok(nearest.map(|(_, codes)| codes).unwrap_or_default())
}

fn is_code(field: &str) -> bool {
    let digits = field.strip_prefix('+').unwrap_or(field);
    let is_phone = digits.len() < field.len() && digits.len() >= PHONE_DIGITS;
    digits.bytes().all(|byte| byte.is_ascii_digit())
        && (is_phone || digits.len() > MAX_DIGITS || (digits.len() > 1 && digits.starts_with('0')))
}
