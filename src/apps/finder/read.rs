//! `finder.read`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::item::shown;
use super::{reading, selection};
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::documents::reader;
use crate::documents::reader::{Request, extension_of};
use crate::error::{Error, Result};
use crate::task::blocking;
use crate::text::quoted;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or `selected`.
    path: String,
    #[serde(default)]
    encoding: String,
    #[serde(default)]
    cursor: String,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let given = selection::one(&mac, input.path, &context).await?;
    let mut plan = reading("Read a file", async { Ok(Default::default()) });
    plan.targets.push(("File", given.clone()));
    Ok(plan.committing(async move {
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
        reader::read(&mac, &path.await??, request, &context).await
    }))
}
