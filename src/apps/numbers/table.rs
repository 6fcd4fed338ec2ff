//! One table: where it is, and its size.

use schemars::JsonSchema;
use serde::Serialize;

use super::area::Area;
use super::workspace::Document;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value, jxa_name};

const SHAPE_TERMS: [&str; 5] = [
    "name",
    "row count",
    "column count",
    "header row count",
    "footer row count",
];

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Shape {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    pub header_rows: usize,
    pub footer_rows: usize,
}

#[derive(Clone)]
pub struct Table {
    pub document: Document,
    pub sheet: String,
    pub shape: Shape,
    /// Some releases are reported to fail on every range. The first read finds out.
    pub has_ranges: bool,
}

/// Which table a result is about.
#[derive(Serialize, JsonSchema)]
pub struct Location {
    document: String,
    sheet: String,
    table: String,
}

/// Their records of properties, or else one list for each of [`SHAPE_TERMS`], since one property
/// that fails sinks the record.
pub async fn shapes(session: &mut Session, tables: &Path) -> Result<Vec<Value>> {
    let whole = [Op::get(tables.to("properties"))];
    match session.each(&whole).await?.pop() {
        Some(Ok(records)) => Ok(vec![records]),
        _ => {
            session
                .all(&SHAPE_TERMS.map(|term| Op::get(tables.to(term))))
                .await
        }
    }
}

impl Shape {
    /// `pick` finds one table's part in each answer from [`shapes`].
    pub fn read(answers: &[Value], pick: &dyn Fn(&Value) -> Option<&Value>) -> Option<Self> {
        let field = |term: usize| match answers {
            [records] => Some(pick(records)?.field(&jxa_name(SHAPE_TERMS[term]))),
            _ => pick(&answers[term]),
        };
        let count = |term| Some(field(term)?.number()? as usize);
        Some(Self {
            name: field(0)?.text()?.to_owned(),
            rows: count(1)?,
            columns: count(2)?,
            header_rows: count(3)?,
            footer_rows: count(4)?,
        })
    }

    pub fn whole(&self) -> Area {
        Area {
            rows: 0..self.rows,
            columns: 0..self.columns,
        }
    }

    /// The row after the last that is not a footer.
    pub fn body_end(&self) -> usize {
        self.rows.saturating_sub(self.footer_rows)
    }
}

impl Table {
    pub fn path(&self) -> Path {
        self.document
            .sheet_path(&self.sheet)
            .to("tables")
            .named(&self.shape.name)
    }

    /// For the user: `Budget › 2027 › Expenses`.
    pub fn label(&self) -> String {
        format!(
            "{} › {} › {}",
            self.document.name, self.sheet, self.shape.name
        )
    }

    pub fn location(&self) -> Location {
        Location {
            document: self.document.name.clone(),
            sheet: self.sheet.clone(),
            table: self.shape.name.clone(),
        }
    }

    pub async fn refresh(&mut self, session: &mut Session) -> Result<()> {
        let shape = Shape::read(&shapes(session, &self.path()).await?, &|only| Some(only));
        self.shape =
            shape.ok_or_else(|| Error::failed("Numbers did not give the table's size."))?;
        Ok(())
    }

    /// Sends changes to its size, and makes sure that it then has `rows` and `columns`.
    pub async fn resize(
        &mut self,
        session: &mut Session,
        ops: &[Op],
        rows: usize,
        columns: usize,
    ) -> Result<()> {
        session.all(ops).await.map_err(Error::unconfirmed)?;
        self.refresh(session).await.map_err(Error::unconfirmed)?;
        if (self.shape.rows, self.shape.columns) != (rows, columns) {
            return Err(super::ignored(&format!(
                "make the table {rows} rows by {columns} columns"
            )));
        }
        Ok(())
    }
}
