//! The sender, subject and recipients of an outgoing message.

use super::Composer;
use crate::apps::mail::outgoing::Kind;
use crate::error::Result;
use crate::macos::apple_events::{Op, TableRead, Value};

pub const LISTS: [&str; 3] = ["to", "cc", "bcc"];

impl Composer<'_> {
    /// Makes the sender, subject and recipients exactly those that were planned.
    pub async fn address(&mut self) -> Result<()> {
        let (outgoing, object) = (self.outgoing, self.object.clone());
        let mut ops = vec![Op::set(
            object.clone(),
            "sender",
            outgoing.sender.to_string(),
        )];
        if outgoing.kind() != Some(Kind::Redirect) {
            ops.push(Op::set(
                object.clone(),
                "subject",
                outgoing.subject.as_str(),
            ));
        }
        // A new sender can bring its own Cc or Bcc, so the lists are read after it is set.
        self.session.all(&std::mem::take(&mut ops)).await?;
        for ((list, present), planned) in LISTS
            .iter()
            .zip(self.recipients().await?)
            .zip(&outgoing.recipients)
        {
            let collection = object.to(&format!("{list} recipients"));
            let among = |addresses: &[String], address: &str| {
                addresses
                    .iter()
                    .any(|other| other.eq_ignore_ascii_case(address))
            };
            let unwanted = (0..present.len())
                .rev()
                .filter(|at| !among(planned, &present[*at]));
            ops.extend(unwanted.map(|at| Op::delete(collection.at(at))));
            let add = |address: &String| {
                Op::create(
                    collection.clone(),
                    &format!("{list} recipient"),
                    Value::record([("address", address.as_str().into())]),
                )
            };
            ops.extend(
                planned
                    .iter()
                    .filter(|address| !among(&present, address))
                    .map(add),
            );
        }
        self.session.all(&ops).await.map(drop)
    }

    pub async fn recipients(&mut self) -> Result<Vec<Vec<String>>> {
        let mut lists = Vec::new();
        for list in LISTS {
            let read = TableRead {
                collection: self.object.to(&format!("{list} recipients")),
                keys: &["address"],
                columns: &[],
            };
            let table = self.session.table(&read).await?;
            table.require(&["address"])?;
            lists.push(
                table
                    .rows()
                    .map(|row| row.text("address").to_owned())
                    .collect(),
            );
        }
        Ok(lists)
    }
}
