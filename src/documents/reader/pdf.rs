//! Extracts a PDF's text with PDFKit. Only the pages that a result has room for are read.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::{Document, Request, bad_cursor, fitting, unreadable};
use crate::action::Context;
use crate::error::Result;
use crate::macos::apple_events::{Engine, Op};

pub const SCRIPT: &str = include_str!("pdf.js");

/// The room for a page's heading, or for its place in `pages_without_text`.
const CHARS_PER_PAGE: usize = 24;

/// Reads the pages that fit in `budget`, starting at the cursor. A cursor is a page's number, with
/// `:OFFSET` if that page was cut.
pub async fn read(
    engine: &Arc<Engine>,
    path: &Path,
    request: &Request,
    mut budget: usize,
    context: &Context,
) -> Result<Document> {
    let cursor = request.cursor().unwrap_or("1");
    let (page, offset) = cursor.split_once(':').unwrap_or((cursor, "0"));
    let (Ok(first @ 1..), Ok(mut offset)) = (page.parse::<usize>(), offset.parse()) else {
        return Err(bad_cursor(cursor));
    };
    let mut session = engine
        .local_session("PDFKit", Some(SCRIPT), &context.cancel)
        .await?;
    let details = json!({"path": path.to_string_lossy(), "first": first - 1, "chars": budget});
    let found = session.one(Op::local("pdf", details)).await?;
    let Some(count) = found.field("count").number().map(|count| count as usize) else {
        return Err(unreadable(
            path,
            match found.field("locked").flag() {
                Some(_) => "it is locked with a password",
                None => "it is damaged, or not a PDF",
            },
        ));
    };
    if first > count.max(1) {
        return Err(bad_cursor(cursor));
    }
    let pages = found.field("pages").items();
    let after = first + pages.len();
    let mut document = Document {
        pages: Some(count),
        next_cursor: (after <= count).then(|| after.to_string()),
        ..Document::of("pdf")
    };
    let mut text = String::new();
    for (number, page) in (first..).zip(pages) {
        let page = page.text().unwrap_or_default();
        let rest = page.get(offset..).ok_or_else(|| bad_cursor(cursor))?;
        budget = budget.saturating_sub(CHARS_PER_PAGE);
        let (shown, used) = fitting(rest, budget);
        if number > first && (budget == 0 || shown.len() < rest.len()) {
            document.next_cursor = Some(number.to_string());
            break;
        }
        if page.trim().is_empty() {
            document.pages_without_text.push(number);
        } else {
            text += &format!("[Page {number}]\n{shown}\n");
        }
        if shown.len() < rest.len() {
            document.next_cursor = Some(format!("{number}:{}", offset + shown.len()));
            break;
        }
        (budget, offset) = (budget.saturating_sub(used), 0);
    }
    if document.pages_without_text.len() == count {
        return Err(unreadable(
            path,
            "it has no text, so it may be a scan. A shortcut with \"Extract Text from Image\" can read one",
        ));
    }
    document.text = Some(text);
    Ok(document)
}
