//! `finder.read`: a file's text or picture.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::item::as_found;
use super::{APP, selection};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::Mac;
use crate::documents::reader::{self, Document, Request, extension_of};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::policy::files::shown;
use crate::task::blocking;
use crate::text::quoted;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Read a text, PDF, Word or image file.";
    Action::new("finder.read", Effect::Read, description, mac, plan)
        .tool("finder_read")
        .keywords("contents summarise document docx txt csv screenshot picture")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or `selected`.
    path: String,
    #[serde(default)]
    encoding: String,
    #[serde(default)]
    cursor: String,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Document>> {
    let given = as_found(&mac, selection::one(&mac, input.path, &context).await?).await?;
    let mut plan = APP.read_plan("Read a file");
    Ok(plan.add_target("File", &given).commit(async move {
        let files = Arc::clone(&mac.files);
        let path = blocking(move || match files.existing(&given)? {
            file if file.is_file() => Ok(file),
            // TextEdit saves a document with pictures as a folder.
            package if extension_of(&package) == "rtfd" => {
                files.existing(&shown(&package.join("TXT.rtf")))
            }
            _ => Err(Error::bad_input(format!(
                "{} is a folder or a package. finder.list shows what it holds.",
                quoted(&given)
            ))),
        });
        let request = Request {
            cursor: input.cursor,
            encoding: input.encoding,
        };
        reader::read(&mac.system, &mac.engine, &path.await??, request, &context).await
    }))
}
