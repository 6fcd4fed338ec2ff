//! `contacts.get`: one whole card, or its vCard.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::card::{Card, Contact, Details};
use super::directory::{Directory, Named};
use super::{APP, people};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Mac, made_file};
use crate::error::{Error, Result};
use crate::macos::apple_events::Session;
use crate::macos::write_new_file;
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::quoted;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Read one whole contact card, the user's own card, or a vCard.";
    Action::new("contacts.get", Effect::Read, description, mac, plan).keywords(
        "person details home postal street address where lives birthday born anniversary \
             spouse job my own info export share vcf",
    )
}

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
pub struct CardDetails {
    #[serde(flatten)]
    contact: Contact,
    vcard: Option<String>,
    path: Option<String>,
}

impl CardDetails {
    fn naming(Named { id, name }: Named) -> Self {
        let details = Details(Map::from_iter([("name".to_owned(), json!(name))]));
        Self {
            contact: Contact { id, details },
            vcard: None,
            path: None,
        }
    }
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<CardDetails>> {
    if !input.path.is_empty() {
        return plan_export(mac, input, context).await;
    }
    let plan = APP.read_plan(format!("Read the contact {}", quoted(&input.id)));
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let mut directory = Directory::new(&mac, &context);
        let mut got = CardDetails::naming(directory.one(&mut session, &input.id).await?);
        if input.vcard {
            got.vcard = Some(without_photo(&vcard(&mut session, &got.contact.id).await?));
        } else {
            got.contact = Card::read(&mut session, &got.contact.id).await?.shown();
        }
        Ok(Output::new(got))
    }))
}

async fn plan_export(
    mac: Arc<Mac>,
    input: Input,
    context: Context,
) -> Result<Planned<CardDetails>> {
    let files = Arc::clone(&mac.files);
    let path = blocking(move || files.new_file_ending_in(&input.path, &["vcf"])).await??;
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let mut directory = Directory::new(&mac, &context);
    let person = directory.one(&mut session, &input.id).await?;
    let summary = format!("Save the card of {} to a file", quoted(&person.name));
    let mut plan = Plan::new(Effect::Write, summary);
    let shown = path.display().to_string();
    plan.add_target("File", &shown);
    mac.files.add_write_effects(&mut plan, &path, None);
    mac.add_sharing_effects(&mut plan, &path, &context).await?;
    Ok(plan.commit(async move {
        let text = vcard(&mut APP.session(&mac, &context).await?, &person.id).await?;
        let write = move || write_new_file(&path, text.as_bytes()).map(|_| made_file(&path));
        let inverse = blocking(write)
            .await?
            .map_err(|cause| Error::failed(format!("Cannot write {shown}: {cause}.")))?;
        let mut got = CardDetails::naming(person);
        got.path = Some(shown);
        Ok(Output::new(got).with_inverse(inverse))
    }))
}

async fn vcard(session: &mut Session, id: &str) -> Result<String> {
    let text = session.get(people().id(id).to("vcard")).await?;
    text.text()
        .map(str::to_owned)
        .ok_or_else(|| Error::failed("Contacts gave no vCard for this card."))
}

/// Removes the photo, which is pages of base64. In a vCard, an indented line continues the line
/// before.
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
