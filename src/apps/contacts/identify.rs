//! `contacts.identify`: from many numbers and addresses to names, in one read.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::StoredCard;
use super::owners::{CardHandles, Owners, Wanted, owners_in};
use super::shortlist::Shortlist;
use super::{APP, people};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::handle::Kind;
use crate::text::quoted;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Find whose phone numbers or email addresses these are, many at once.";
    Action::new("contacts.identify", Effect::Read, description, mac, plan)
        .keywords("reverse lookup unknown caller sender who called belongs")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Phone numbers or email addresses.
    handles: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    results: Vec<Owner>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Owner {
    handle: String,
    name: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unknown: bool,
    error: Option<String>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Results>> {
    let is_handle = |given: &String| Kind::of(given).is_some();
    if let Some(first) = input.handles.first()
        && !input.handles.iter().any(is_handle)
    {
        return Err(Error::bad_input(not_a_handle(first)));
    }
    let plan = APP.read_plan("Find whose numbers and addresses these are");
    Ok(plan.commit(async move {
        let owners = read_owners(&mac, &context, input.handles.clone()).await?;
        let owner = |handle: String| Owner {
            name: owners[&handle].clone(),
            unknown: owners[&handle].is_none(),
            error: (!is_handle(&handle)).then(|| not_a_handle(&handle)),
            handle,
        };
        let results = input.handles.into_iter().map(owner).collect();
        Ok(Output::new(Results { results }))
    }))
}

fn not_a_handle(given: &str) -> String {
    format!(
        "{} is no number or address. For a name, use contacts.search.",
        quoted(given)
    )
}

async fn read_owners(mac: &Mac, context: &Context, handles: Vec<String>) -> Result<Owners> {
    let mut columns = vec!["name"];
    for (kind, column) in [(Kind::Phone, "phones.value"), (Kind::Email, "emails.value")] {
        let is_needed = handles.iter().any(|given| Kind::of(given) == Some(kind));
        columns.extend(is_needed.then_some(column));
    }
    let wanted = Wanted::new(&handles);
    let may_fit = move |card: &StoredCard| {
        let mut own = card.phones().chain(card.emails());
        own.any(|own| wanted.same_as(own).next().is_some())
    };
    let mut session = APP.session(mac, context).await?;
    let mut shortlist = Shortlist::new(mac, context);
    let table = match shortlist.read(&mut session, &columns, may_fit).await? {
        Some(few) => few,
        None => session.columns(&people(), &["id"], &columns).await?,
    };
    blocking(move || owners_in(&CardHandles::all_in(&table, &columns[1..]), &handles)).await
}
