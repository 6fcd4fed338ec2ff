//! `reminders.delete`, which deletes reminders with their subtasks.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::edit::Snapshot;
use super::reminder::{Reminder, ReminderDetails};
use super::stored::Marks;
use super::target::{self, Ids};
use super::{inverse, routes};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::change::not_deleted;
use crate::apps::kit::{Batch, Dated, Edit, Editor, ReadBack, dated};
use crate::error::Result;
use crate::policy::{Effect::Delete, Plan};
use crate::text::counted;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Delete reminders.";
    Action::new("reminders.delete", Delete, description, service, plan)
        .keywords("remove clear get rid to-do todo task")
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: ReminderDetails,
}

async fn plan(
    service: Arc<Service>,
    input: Ids,
    context: Context,
) -> Result<Planned<Dated<Batch<Deleted>>>> {
    let mut backend = service.open_to_plan(&context).await?;
    let found = target::find_all(&mut backend, &input.ids).await?;
    let marks = match context.is_undo() {
        true => Marks::read(&backend).await,
        false => None,
    };
    let checked = |own: Reminder| -> Result<Reminder> {
        backend.writable(&own.list)?;
        check_untouched(&own, marks.as_ref(), &context)?;
        backend.note_place(&own.list);
        Ok(own)
    };
    let found = found.into_iter().map(|own| checked(own?)).collect();
    let edit = Edit::new(input.ids, found)?.without_repeats(|own| own.id.clone());
    let count = edit.changes().count();
    let summary = format!("Delete {}, with any subtasks", counted(count, "reminder"));
    let mut plan = Plan::new(Delete, summary);
    plan.add_items("Reminder", edit.changes().map(|own| own.headline(&backend)));
    plan.add_recipients(edit.changes().filter_map(|own| backend.sharers(&own.list)));
    Ok(plan.changes_items(count).commit(async move {
        let service = &*service;
        let open = |context| async move { Snapshot::open(service, context).await.map(Deleter) };
        Ok(edit.apply(&context, open).await?.map(dated))
    }))
}

/// EventKit gives no flag, and neither route gives subtasks, so those come from the database.
fn check_untouched(own: &Reminder, marks: Option<&Marks>, context: &Context) -> Result<()> {
    let id = own.id.to_uppercase();
    let check = |flagged: bool| {
        context.check_untouched(&own.id, || {
            let mut state = inverse::state(own);
            state.insert("flagged".to_owned(), json!(flagged));
            let has_subtasks = marks.is_some_and(|it| it.parents.contains(&id));
            state.extend(has_subtasks.then(|| ("subtasks".to_owned(), json!(true))));
            state
        })
    };
    match own.flagged.or(marks.map(|it| it.flagged.contains(&id))) {
        Some(flagged) => check(flagged),
        None => check(false).or_else(|_| check(true)),
    }
}

struct Deleter(Snapshot);

impl Editor for Deleter {
    type Change = Reminder;
    type Done = Deleted;

    const READS_IN_BULK: bool = true;

    async fn read_all(&mut self, reminders: &[&Reminder]) -> Result<()> {
        let locations = reminders.iter().map(|own| (&own.id, &own.list)).collect();
        self.0.read(locations).await
    }

    async fn is_current(&mut self, reminder: &mut Reminder) -> Result<bool> {
        Ok(self.0.has_unchanged(reminder))
    }

    async fn write(&mut self, reminder: &mut Reminder) -> Result<()> {
        routes::remove(&mut self.0.backend, &reminder.id).await
    }

    async fn read_back(&mut self, reminder: &Reminder) -> Result<ReadBack<Deleted>> {
        let deleted = reminder.whole(&self.0.backend);
        Ok(match self.0.get(&reminder.id) {
            Some(_) => ReadBack::Ignored(not_deleted()),
            // A new reminder would lack its subtasks, tags and attachments, which we cannot read.
            None => ReadBack::Applied(Deleted { deleted }, Inverse::Irreversible),
        })
    }
}
