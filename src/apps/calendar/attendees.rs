//! `calendar.attendees`. EventKit cannot change them, so this goes by Apple events on either route.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::event::Attendee;
use super::shown::Person;
use super::target;
use super::target::{Scope, Target};
use super::{routes, scripted};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::Schedule;
use crate::apps::eventkit::change::{Undo, ignored, old_members};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::{fold, given, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or its title.
    id: String,
    /// Must be series, if it repeats.
    scope: Option<Scope>,
    /// Email addresses to invite.
    #[serde(default)]
    add: Vec<String>,
    /// Email addresses to take off.
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Invited {
    id: String,
    attendees: Vec<Person>,
    #[serde(flatten)]
    undo: Undo,
}

fn has(attendees: &[Attendee], email: &str) -> bool {
    attendees
        .iter()
        .any(|person| fold(person.email()) == fold(email))
}

fn require_invited(attendees: &[Attendee], emails: &[String]) -> Result<()> {
    let Some(absent) = emails.iter().find(|email| !has(attendees, email)) else {
        return Ok(());
    };
    let others = attendees.iter().filter(|person| !person.me);
    Err(Error::not_found(format!(
        "{} is not invited. These are: [{}].",
        quoted(absent),
        others.map(Attendee::email).collect::<Vec<_>>().join(", ")
    )))
}

/// One address and nothing else, so that the dialog shows where the invitation goes.
fn is_address(text: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || "._+-'".contains(c))
    };
    text.split_once('@')
        .is_some_and(|(user, domain)| is_plain(user) && is_plain(domain) && domain.contains('.'))
}

pub async fn plan(schedule: Arc<Schedule>, mut input: Input, context: Context) -> Result<Planned> {
    if let Some(odd) = input.add.iter().find(|text| !is_address(text)) {
        return Err(Error::bad_input(format!(
            "{} is not an email address.",
            quoted(odd)
        )));
    }
    if input.add.is_empty() && input.remove.is_empty() {
        return Err(Error::bad_input("Give someone to `add` or `remove`."));
    }
    let mut store = schedule.open_to_plan(&context).await?;
    let target = Target::resolve(&mut store, &input.id, input.scope).await?;
    target.require_whole("Attendees")?;
    // Otherwise only the app can tell.
    if target.first.attendees.iter().all(Attendee::has_address) {
        require_invited(&target.first.attendees, &input.remove)?;
    }
    let mut seen = std::collections::HashSet::new();
    input
        .add
        .retain(|email| !has(&target.first.attendees, email) && seen.insert(fold(email)));
    if input.add.is_empty() && input.remove.is_empty() {
        return Ok(target::unchanged(report(
            &target,
            &target.first.attendees,
            &input,
        )));
    }
    let recipients = [&target.first.invitees()[..], &input.add, &input.remove].concat();
    let mut targets = vec![target.labelled(&store)];
    let lists = [("Invite", &input.add), ("Remove", &input.remove)];
    targets.extend(
        lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(label, list)| (label, list.join(", "))),
    );
    let excerpt = given(&target.first.notes).map(|notes| Plan::excerpt_of("Notes", notes));

    let mut plan = Planned::legacy(
        Effect::Write,
        "Change who is invited to an event",
        async move {
            let mut store = schedule.open(&context).await?;
            routes::require_unchanged(&mut store, &target).await?;
            let event = scripted::path_of(&mut store, &target.first).await?;
            let (session, all) = (store.app().await?, event.to("attendees"));
            let before = scripted::attendees(session, &event).await?;
            require_invited(&before, &input.remove)?;
            input.add.retain(|email| !has(&before, email));
            let is_leaving = |index: &usize| {
                input
                    .remove
                    .iter()
                    .any(|email| has(&before[*index..=*index], email))
            };
            let mut ops: Vec<Op> = (0..before.len())
                .rev()
                .filter(is_leaving)
                .map(|index| Op::delete(all.at(index)))
                .collect();
            ops.extend(input.add.iter().map(|email| {
                Op::create(
                    all.clone(),
                    "attendee",
                    Value::record([("email", email.as_str().into())]),
                )
            }));
            store.apply(&ops).await?;
            let after = scripted::attendees(store.app().await?, &event)
                .await
                .map_err(Error::unconfirmed)?;
            if !input.add.iter().all(|email| has(&after, email))
                || input.remove.iter().any(|email| has(&after, email))
            {
                return Err(ignored("attendees"));
            }
            let note =
                "Calendar and the account decide whether and when invitations go out.".to_owned();
            Ok(report(&target, &after, &input).with_notes([note]))
        },
    );
    (plan.targets, plan.excerpt, plan.items_changed) = (targets, excerpt, 1);
    Ok(target::reaching(plan, recipients))
}

fn report(target: &Target, attendees: &[Attendee], done: &Input) -> Output {
    let mut previous = old_members(&done.remove, &done.add);
    if !previous.is_empty() && target.has_future() {
        previous.insert("scope".to_owned(), "series".into());
    }
    Output::of(&Invited {
        id: target.named.public_id(),
        attendees: attendees.iter().map(Attendee::describe).collect(),
        undo: Undo::of(previous),
    })
}
