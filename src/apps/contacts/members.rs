//! Putting people into a group, and taking them out.

use schemars::JsonSchema;
use serde::Serialize;

use super::directory::{Named, groups, people};
use super::saving;
use crate::apps::eventkit::change::{Fields, old_members};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};

#[derive(Serialize, JsonSchema)]
pub struct Membership {
    #[serde(flatten)]
    person: Named,
    /// Whether they are in the group now.
    member: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

pub async fn ids(session: &mut Session, group: &Path) -> Result<Vec<String>> {
    let ids = match session.get(group.to("people.id")).await? {
        Value::List(ids) => ids.iter().map(|id| id.text().map(str::to_owned)).collect(),
        _ => None,
    };
    ids.ok_or_else(|| Error::failed("Contacts gave no list of the group's members."))
}

/// Each move is a person, and whether they should be a member.
pub async fn change(
    session: &mut Session,
    group: &str,
    moves: &[(Named, bool)],
) -> Result<Vec<Result<Membership>>> {
    let group = groups().id(group);
    let has = |members: &[String], person: &Named| members.contains(&person.id);
    let before = ids(session, &group).await?;
    let op = |(person, joins): &(Named, bool)| {
        let (command, parameter) = if *joins {
            ("add", "to")
        } else {
            ("remove", "from")
        };
        let person = people().id(person.id.as_str()).into();
        Op::command(command, Some(person), [(parameter, group.clone().into())])
            .changing()
            .may_fail()
    };
    let ops: Vec<_> = moves
        .iter()
        .filter(|(person, joins)| has(&before, person) != *joins)
        .map(op)
        .collect();
    let refusal = saving::apply(session, &ops)
        .await?
        .refusal
        .map(|error| format!(" {error}"))
        .unwrap_or_default();
    let after = ids(session, &group).await.map_err(Error::unconfirmed)?;
    let result = |(person, joins): &(Named, bool)| {
        if has(&after, person) != *joins {
            return Err(Error::failed(format!(
                "Contacts did not make this change. A group holds only cards of its own account.{refusal}"
            )));
        }
        Ok(Membership {
            person: person.clone(),
            member: *joins,
            unchanged: has(&before, person) == *joins,
        })
    };
    Ok(moves.iter().map(result).collect())
}

/// The arguments that put the group back as it was.
pub fn undoing(outcomes: &[Result<Membership>]) -> Fields {
    let [left, joined] = [false, true].map(|member| {
        let moved = outcomes
            .iter()
            .flatten()
            .filter(|own| !own.unchanged && own.member == member);
        moved.map(|own| own.person.id.clone()).collect::<Vec<_>>()
    });
    old_members(&left, &joined)
}
