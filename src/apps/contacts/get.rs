//! `contacts.get`: one whole card, or its vCard.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::card::Card;
use super::directory::{Directory, Named, people};
use super::shape::{Contact, Details};
use super::{planning_session, reading, session};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::Session;
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::quoted;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// An id, a name, "me" for the user's own card, or "selected".
    id: String,
    /// Give its vCard text instead, without the photo.
    #[serde(default)]
    vcard: bool,
    /// Write the whole vCard to this new .vcf file instead.
    #[serde(default)]
    path: String,
}

/// With a `vcard` or a `path`, the card has only its id and name.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Got {
    #[serde(flatten)]
    contact: Contact,
    vcard: Option<String>,
    path: Option<String>,
}

impl Got {
    fn of(contact: Contact) -> Self {
        Self {
            contact,
            vcard: None,
            path: None,
        }
    }

    fn naming(Named { id, name }: Named) -> Self {
        let details = Details(Map::from_iter([("name".to_owned(), json!(name))]));
        Self::of(Contact { id, details })
    }
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    if !input.path.is_empty() {
        return export(mac, input, context).await;
    }
    Ok(reading(
        format!("Read the contact {}", quoted(&input.id)),
        async move {
            let mut session = session(&mac, &context).await?;
            let person = Directory::new(&mac).one(&mut session, &input.id).await?;
            Ok(Output::of(&if input.vcard {
                let vcard = Some(without_photo(&vcard(&mut session, &person.id).await?));
                Got {
                    vcard,
                    ..Got::naming(person)
                }
            } else {
                Got::of(Card::read(&mut session, &person.id).await?.shown())
            }))
        },
    ))
}

async fn export(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    if !input.path.to_lowercase().ends_with(".vcf") {
        return Err(Error::bad_input("`path` must end in .vcf."));
    }
    let files = Arc::clone(&mac.files);
    let path = blocking(move || files.new_file(&input.path)).await??;
    let person = Directory::new(&mac)
        .one(&mut planning_session(&mac, &context).await?, &input.id)
        .await?;
    let summary = format!("Save the card of {} to a file", quoted(&person.name));
    let shown = path.display().to_string();
    let targets = vec![("File", shown.clone())];
    let (files, destination) = (Arc::clone(&mac.files), path.clone());
    let commit = async move {
        let text = vcard(&mut session(&mac, &context).await?, &person.id).await?;
        let write = move || File::create_new(path)?.write_all(text.as_bytes());
        blocking(write)
            .await?
            .map_err(|cause| Error::failed(format!("Cannot write {shown}: {cause}.")))?;
        Ok(Output::of(&Got {
            path: Some(shown),
            ..Got::naming(person)
        }))
    };
    let mut plan = Planned::legacy(Effect::Write, summary, commit);
    plan.targets = targets;
    files.judge_write(&mut plan, &destination, None);
    Ok(plan)
}

async fn vcard(session: &mut Session, id: &str) -> Result<String> {
    let text = session.get(people().id(id).to("vcard")).await?;
    text.text()
        .map(str::to_owned)
        .ok_or_else(|| Error::failed("Contacts gave no vCard for this card."))
}

/// A photo is pages of base64. A line that starts with a space continues the one before.
fn without_photo(vcard: &str) -> String {
    let mut in_photo = false;
    let keeps = |line: &&str| {
        if !line.starts_with([' ', '\t']) {
            in_photo = line.starts_with("PHOTO;") || line.starts_with("PHOTO:");
        }
        !in_photo
    };
    vcard.split_inclusive('\n').filter(keeps).collect()
}
