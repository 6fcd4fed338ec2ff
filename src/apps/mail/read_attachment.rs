//! `mail.read_attachment`: reads a private copy, which is gone when the call ends.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::attachments::{cannot_save, choose, file_name, save};
use super::{APP, Mail};
use crate::action::{Action, Context, Planned};
use crate::documents::reader::{self, Document, Request};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::quoted;

pub fn action(mail: &Arc<Mail>) -> Action {
    let description = "Read a text, PDF, Word or image file that is attached to an email.";
    Action::new(
        "mail.read_attachment",
        Effect::Read,
        description,
        mail,
        plan,
    )
    .keywords("attached enclosed says summarise")
    .returns::<Document>()
}

#[derive(Deserialize, JsonSchema)]
struct Input {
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

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned> {
    let mut plan = APP.read_plan("Read an attachment in Mail");
    Ok(plan.acts_as("mail.read").commit(async move {
        let fetched = mail.fetch_by_id(&input.id, &context).await?;
        let chosen = choose(&fetched, &input.name)?;
        let [at] = chosen[..] else {
            let names = Vec::from_iter(chosen.iter().map(|at| quoted(&file_name(&fetched, *at))));
            return Err(Error::bad_input(format!(
                "Give the `name` of one of: {}. If they share a name, use mail.save_attachments \
                 and finder.read.",
                names.join(", ")
            )));
        };
        let folder = mail.mac.files.result_folder().map_err(cannot_save)?;
        let file = save(&mail, &fetched, at, folder.path(), &context).await?;
        let request = Request {
            cursor: input.cursor,
            encoding: input.encoding,
        };
        reader::read(&mail.mac, &file, request, &context).await
    }))
}
