//! Putting people into a group, and taking them out, with one save for all of them.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::directory::Named;
use super::{groups_path, people, save};
use crate::action::{Context, Inverse, State};
use crate::apps::kit::{Batch, Editor, ReadBack};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};

#[derive(Serialize, JsonSchema)]
pub struct Membership {
    #[serde(flatten)]
    person: Named,
    /// Whether they are in the group now.
    member: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

pub struct Move {
    pub person: Named,
    /// Whether the person should be a member afterwards.
    pub joins: bool,
    /// Whether Contacts has been asked. It is not asked if the membership is already right.
    is_sent: bool,
    refusal: Option<Error>,
}

pub struct MemberEditor<'a> {
    session: Session,
    context: Context,
    group: &'a str,
    members: Vec<String>,
    has_begun: bool,
}

impl Move {
    pub fn new(person: Named, joins: bool) -> Self {
        Self {
            person,
            joins,
            is_sent: false,
            refusal: None,
        }
    }
}

impl<'a> MemberEditor<'a> {
    pub fn new(session: Session, context: Context, group: &'a str) -> Self {
        Self {
            session,
            context,
            group,
            members: Vec::new(),
            has_begun: false,
        }
    }
}

impl Editor for MemberEditor<'_> {
    type Change = Move;
    type Done = Membership;

    const READS_IN_BULK: bool = true;

    /// Reads the members. When called between the writes and their read-back, it saves first.
    async fn read_all(&mut self, moves: &[&Move]) -> Result<()> {
        if moves.iter().any(|it| it.is_sent) {
            save::finish(&mut self.session).await?;
        }
        self.members = ids(&mut self.session, self.group).await?;
        Ok(())
    }

    /// A move means the same whoever is in the group by now.
    async fn is_current(&mut self, change: &mut Move) -> Result<bool> {
        let is_member = || self.members.contains(&change.person.id);
        self.context.check_untouched(self.group, is_member)?;
        Ok(true)
    }

    async fn write(&mut self, change: &mut Move) -> Result<()> {
        if self.members.contains(&change.person.id) == change.joins {
            return Ok(());
        }
        if !self.has_begun {
            save::begin(&mut self.session).await?;
            self.has_begun = true;
        }
        let person = Some(people().id(change.person.id.as_str()).into());
        let group = groups_path().id(self.group).into();
        let op = if change.joins {
            Op::command("add", person, [("to", group)])
        } else {
            Op::command("remove", person, [("from", group)])
        };
        let sent = save::send(&mut self.session, &[op.changing()]).await?;
        change.refusal = sent.refusal;
        change.is_sent = true;
        Ok(())
    }

    async fn read_back(&mut self, change: &Move) -> Result<ReadBack<Membership>> {
        if self.members.contains(&change.person.id) != change.joins {
            let refusal = change.refusal.as_ref().map(|error| format!(" {error}"));
            return Ok(ReadBack::Ignored(Error::failed(format!(
                "Contacts did not make this change. A group holds only cards of its own account.{}",
                refusal.unwrap_or_default()
            ))));
        }
        let mut inverse = Inverse::NOTHING;
        if change.is_sent {
            let key = if change.joins { "remove" } else { "add" };
            let arguments = json!({"id": self.group, key: [change.person.id]});
            // The item's id is the group's, so that an undo follows a group that has been made again.
            inverse = Inverse::call("contacts.update_group", arguments)
                .of(self.group, &change.person.name, State::of(&change.joins))
                .batched(key);
        }
        let membership = Membership {
            person: change.person.clone(),
            member: change.joins,
            unchanged: !change.is_sent,
        };
        Ok(ReadBack::Applied(membership, inverse))
    }
}

pub async fn ids(session: &mut Session, group: &str) -> Result<Vec<String>> {
    let ids = match session.get(groups_path().id(group).to("people.id")).await? {
        Value::List(ids) => ids.iter().map(|id| id.text().map(str::to_owned)).collect(),
        _ => None,
    };
    ids.ok_or_else(|| Error::failed("Contacts gave no list of the group's members."))
}

/// The `add` and `remove` that put the group back as it was.
pub fn previous(batch: &Batch<Membership>) -> Map<String, Json> {
    let mut previous = Map::new();
    for (key, member) in [("add", false), ("remove", true)] {
        let moved = batch
            .done()
            .filter(|it| !it.unchanged && it.member == member);
        let ids = Vec::from_iter(moved.map(|it| &it.person.id));
        previous.extend((!ids.is_empty()).then(|| (key.to_owned(), json!(ids))));
    }
    previous
}
