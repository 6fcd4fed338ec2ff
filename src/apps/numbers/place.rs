//! Which document, sheet or table a caller means.

use schemars::JsonSchema;
use serde::Deserialize;

use super::table::Table;
use super::workspace::{Document, Sheet, Workspace};
use crate::error::{Error, Result};
use crate::macos::apple_events::Session;
use crate::text::{fold, given, quoted, shorten};

const SELECTED: &str = "selected";
/// How many tables an error gives with their columns. Each takes an Apple event.
const MAX_DESCRIBED: usize = 6;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Place {
    /// Name. Give only what tells the table apart.
    pub document: String,
    pub sheet: String,
    pub table: String,
}

impl Workspace {
    pub fn named(&self, wanted: &str) -> Result<Vec<&Document>> {
        let Some(front) = self.documents.first() else {
            return Err(Error::not_found(
                "Numbers has no document open. Open one with numbers.open, or make one with numbers.add.",
            ));
        };
        let found: Vec<_> = self
            .documents
            .iter()
            .filter(|document| given(wanted).is_none() || document.is_called(wanted))
            .collect();
        match found[..] {
            [] if fold(wanted) == SELECTED => Ok(vec![front]),
            [] => Err(Error::not_found(format!(
                "{} is not open in Numbers. These are: {}. Give a table's name as `table`, or open a file with numbers.open.",
                quoted(wanted),
                choices(self.documents.iter().map(with_tables))
            ))),
            _ => Ok(found),
        }
    }

    pub fn document(&self, wanted: &str) -> Result<&Document> {
        let found = self.named(wanted)?;
        let labels: Vec<_> = found.iter().map(|document| document.choice()).collect();
        expect_one("document", &labels, &labels)?;
        Ok(found[0])
    }

    async fn sheets(
        &self,
        session: &mut Session,
        place: &Place,
    ) -> Result<Vec<(&Document, &Sheet)>> {
        let documents = self.named(&place.document)?;
        let all: Vec<_> = documents
            .iter()
            .flat_map(|document| document.sheets.iter().map(move |sheet| (*document, sheet)))
            .collect();
        let mut found = all.clone();
        found.retain(|(_, sheet)| is_meant(&place.sheet, &sheet.name));
        if found.is_empty() && fold(&place.sheet) == SELECTED {
            let active = session
                .get(documents[0].path().to("active sheet.name"))
                .await?;
            let sheets = documents[0]
                .sheets
                .iter()
                .filter(|sheet| Some(&*sheet.name) == active.text());
            found.extend(sheets.map(|sheet| (documents[0], sheet)));
        }
        if found.is_empty() {
            expect_one("sheet", &[], &self.labels(&all))?;
        }
        Ok(found)
    }

    pub async fn sheet(&self, session: &mut Session, place: &Place) -> Result<(&Document, &Sheet)> {
        let found = self.sheets(session, place).await?;
        let labels = self.labels(&found);
        expect_one("sheet", &labels, &labels)?;
        Ok(found[0])
    }

    pub async fn table(&self, session: &mut Session, place: &Place) -> Result<Table> {
        let sheets = self.sheets(session, place).await?;
        let (mut all, mut labels, mut found) = (Vec::new(), Vec::new(), Vec::new());
        for ((document, sheet), above) in sheets.iter().zip(self.labels(&sheets)) {
            for shape in &sheet.tables {
                all.push(format!("{above} table {}", quoted(&shape.name)));
                if is_meant(&place.table, &shape.name) {
                    labels.extend(all.last().cloned());
                    found.push(document.table(sheet, shape));
                }
            }
        }
        // The columns tell which is meant, and spare a caller a guess at their names.
        if (2..=MAX_DESCRIBED).contains(&found.len()) {
            for (table, label) in found.iter_mut().zip(&mut labels) {
                let names = table.headers(session).await?.names.join(", ");
                *label += &format!(" (columns {})", shorten(&names, 150));
            }
        }
        expect_one("table", &labels, &all)?;
        Ok(found.swap_remove(0))
    }

    fn labels(&self, sheets: &[(&Document, &Sheet)]) -> Vec<String> {
        let label = |(document, sheet): &(&Document, &Sheet)| {
            let document = if self.has_namesake(document) {
                document.choice()
            } else {
                quoted(&document.name)
            };
            format!("document {document} sheet {}", quoted(&sheet.name))
        };
        sheets.iter().map(label).collect()
    }
}

/// What the user calls a spreadsheet is often one of its tables.
fn with_tables(document: &Document) -> String {
    let tables = document.sheets.iter().flat_map(|sheet| &sheet.tables);
    let names: Vec<_> = tables.map(|table| quoted(&table.name)).collect();
    let names = shorten(&names.join(", "), 150);
    format!("{} with tables {names}", document.choice())
}

fn is_meant(wanted: &str, name: &str) -> bool {
    given(wanted).is_none() || fold(wanted) == fold(name)
}

fn expect_one(kind: &str, found: &[String], all: &[String]) -> Result<()> {
    match found {
        [_] => Ok(()),
        [] => Err(Error::not_found(format!(
            "There is no such {kind}. There are: {}.",
            choices(all.iter().cloned())
        ))),
        _ => Err(Error::bad_input(format!(
            "Say which {kind}: {}.",
            choices(found.iter().cloned())
        ))),
    }
}

fn choices(labels: impl Iterator<Item = String>) -> String {
    let joined = labels.collect::<Vec<_>>().join("; ");
    shorten(given(&joined).unwrap_or("none"), 1_500)
}
