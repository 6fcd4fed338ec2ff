//! `mail.read_attachment`: by way of a private copy, which is gone when the call ends.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Mail;
use super::attachments::{cannot_save, choose, safe_name};
use crate::action::{Context, Planned};
use crate::documents::reader;
use crate::documents::reader::Request;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::quoted;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The message's id, or `selected`.
    id: String,
    /// The attachment's name, if there are several.
    #[serde(default)]
    name: String,
    /// For plain text that is not Unicode, such as windows-1252.
    #[serde(default)]
    encoding: String,
    #[serde(default)]
    cursor: String,
}

pub async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy(Effect::Read, "Read an attachment in Mail", async move {
        let (fetched, names, chosen) = choose(&mail, &input.id, &input.name, &context).await?;
        let [at] = chosen[..] else {
            let names: Vec<_> = chosen
                .iter()
                .map(|at| quoted(&safe_name(&names[*at])))
                .collect();
            return Err(Error::bad_input(format!(
                "Give the `name` of one of: {}. If they share a name, use mail.save_attachments and finder.read.",
                names.join(", ")
            )));
        };
        let folder = mail.mac.files.result_folder().map_err(cannot_save)?;
        let file = mail
            .save_attachment(&fetched, at, folder.path(), &context)
            .await?;
        let request = Request {
            cursor: input.cursor,
            encoding: input.encoding,
        };
        let read = reader::read(&mail.mac.system, &mail.mac.engine, &file, request, &context);
        Ok(read.await?.map(|document| serde_json::json!(document)))
    });
    plan.acts_as("mail.read");
    plan.reads_content = true;
    Ok(plan)
}
