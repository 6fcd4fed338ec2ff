//! Reading and writing reminders. Each function has the same meaning on both routes.

use serde_json::json;

use super::reminder::{Reminder, to_components};
use super::scripted;
use super::scripted::{ID_PREFIX, Stage};
use crate::apps::eventkit::change;
use crate::apps::eventkit::change::ignored;
use crate::apps::eventkit::{Route, Store, choose, nearly, require_few};
use crate::apps::kit::legacy::batch;
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;
use crate::text::{fold, is_uuid};

pub const LIMITS: &str = "lists inside a group may be missing, repeats and alarms at a place are unknown, and a reminder due at midnight shows as having no time.";

/// With `open`, EventKit need not fetch the completed ones. The stages must still drop them.
pub async fn matching(
    store: &mut Store,
    lists: &[String],
    open: bool,
    stages: &[Stage<'_>],
) -> Result<Vec<Reminder>> {
    // To EventKit, no lists would mean all of them.
    if lists.is_empty() {
        return Ok(Vec::new());
    }
    if store.route() == Route::AppleEvents {
        return scripted::scan(store, lists, stages).await;
    }
    let mut all: Vec<Reminder> = store
        .fetch("reminders", json!({"calendars": lists, "open": open}))
        .await?;
    all.retain(|reminder| {
        lists.contains(&reminder.list) && stages.iter().all(|(_, keep)| keep(reminder))
    });
    Ok(all)
}

/// To suggest when nothing matched. Apple events would take too long over it, and give none.
pub async fn titles(
    store: &mut Store,
    lists: &[String],
    stages: &[Stage<'_>],
    open: bool,
) -> Result<Vec<String>> {
    if store.route() == Route::AppleEvents {
        return Ok(Vec::new());
    }
    let found = matching(store, lists, open, stages).await?;
    Ok(found.into_iter().map(|reminder| reminder.title).collect())
}

/// Those that exist, whole. Through EventKit they have no flag.
async fn with_ids(store: &mut Store, lists: &[String], ids: &[String]) -> Result<Vec<Reminder>> {
    let found = match store.route() {
        _ if ids.is_empty() => Vec::new(),
        Route::AppleEvents => scripted::with_ids(store, lists, ids).await?,
        Route::EventKit => {
            let found: Vec<Option<Reminder>> = store
                .fetch("remindersWithIds", json!({"calendars": lists, "ids": ids}))
                .await?;
            found.into_iter().flatten().collect()
        }
    };
    Ok(found.into_iter().map(Reminder::normalised).collect())
}

fn pick(found: &[Reminder], id: &str) -> Option<Reminder> {
    found
        .iter()
        .find(|reminder| reminder.id.eq_ignore_ascii_case(id))
        .cloned()
}

/// For each id or title, in order. Of several with one title, an open one is meant.
pub async fn lookup(store: &mut Store, wanted: &[String]) -> Result<Vec<Result<Reminder>>> {
    require_few(wanted.len())?;
    let lists = store.ids();
    let bare: Vec<&str> = wanted
        .iter()
        .map(|id| id.trim().trim_start_matches(ID_PREFIX))
        .collect();
    let titles: Vec<String> = bare
        .iter()
        .filter(|id| !is_uuid(id))
        .map(|title| fold(title))
        .collect();
    let mut named = Vec::new();
    if !titles.is_empty() {
        let is_named = |reminder: &Reminder| {
            let own = fold(&reminder.title);
            titles
                .iter()
                .any(|title| !title.is_empty() && own.contains(title))
        };
        let stages: [Stage; 2] = [
            (vec!["name"], &is_named),
            (vec!["completed", "due date"], &|_| true),
        ];
        // Most are long done, and EventKit can leave those out until a title needs them.
        named = matching(store, &lists, true, &stages).await?;
        let is_open = |title: &String| named.iter().any(|own| fold(&own.title) == *title);
        if store.route() == Route::EventKit && !titles.iter().all(is_open) {
            named = matching(store, &lists, false, &stages).await?;
        }
    }
    let id_of = |wanted: &&str| {
        let mut found: Vec<_> = named
            .iter()
            .filter(|reminder| fold(&reminder.title) == fold(wanted))
            .collect();
        if found.is_empty() {
            return Ok((*wanted).to_owned());
        }
        if found.iter().any(|reminder| !reminder.completed) {
            found.retain(|reminder| !reminder.completed);
        }
        let chosen = choose("reminder", wanted, found, |own| {
            format!("{} ({})", own.id, own.headline(store))
        });
        chosen.map(|reminder| reminder.id.clone())
    };
    let ids: Vec<Result<String>> = bare.iter().map(id_of).collect();
    let found = with_ids(
        store,
        &lists,
        &ids.iter().flatten().cloned().collect::<Vec<_>>(),
    )
    .await?;
    let mut open_titles = Vec::new();
    if ids
        .iter()
        .flatten()
        .any(|id| !is_uuid(id) && pick(&found, id).is_none())
    {
        open_titles = self::titles(store, &lists, &[], true).await?;
    }
    let mut seen = std::collections::HashSet::new();
    let whole = |id: Result<String>| {
        let id = id?;
        let reminder = pick(&found, &id).ok_or_else(|| {
            let near = named
                .iter()
                .filter(|own| !own.completed && fold(&own.title).contains(&fold(&id)));
            store.unless_grouped(nearly(
                "reminder",
                &id,
                near.map(|own| format!("{} ({})", own.id, own.headline(store))),
                open_titles.clone(),
            ))
        })?;
        // Completing a repeating reminder twice would skip a date.
        seen.insert(reminder.id.clone())
            .then_some(reminder)
            .ok_or_else(|| Error::bad_input("It is given twice."))
    };
    Ok(ids.into_iter().map(whole).collect())
}

/// A dialog can stand between a plan and its commit, and the user agreed to what it showed.
pub async fn if_unchanged<Item>(
    store: &mut Store,
    planned: Vec<Result<Item>>,
    as_shown: fn(&Item) -> Option<&Reminder>,
) -> Result<Vec<Result<Item>>> {
    let shown = planned.iter().flatten().filter_map(as_shown);
    let (ids, homes): (Vec<_>, Vec<_>) =
        shown.map(|own| (own.id.clone(), own.list.clone())).unzip();
    let mut lists = store.ids();
    lists.retain(|list| homes.contains(list));
    let found = with_ids(store, &lists, &ids).await?;
    // EventKit gives no flag.
    let is_same = |was: &Reminder| {
        pick(&found, &was.id).is_some_and(|now| {
            Reminder {
                flagged: now.flagged.or(was.flagged),
                ..now
            } == *was
        })
    };
    let check = |item: Item| {
        if as_shown(&item).is_none_or(is_same) {
            return Ok(item);
        }
        Err(Error::failed(
            "It changed in the meantime, so nothing was done. Look it up again.",
        ))
    };
    Ok(planned.into_iter().map(|own| own.and_then(check)).collect())
}

/// Fills in the flag where the route has not.
pub async fn read_flag(store: &mut Store, reminder: &mut Reminder) -> Result<()> {
    if reminder.flagged.is_none() {
        reminder.flagged = store
            .app()
            .await?
            .get(scripted::path_of(&reminder.id).to("flagged"))
            .await?
            .flag();
    }
    Ok(())
}

/// A reminder as it is, unless it is new, and as it should be.
#[derive(Clone)]
pub struct Change {
    pub before: Option<Reminder>,
    pub after: Reminder,
}

impl Change {
    /// Refuses what the route would drop in silence.
    pub fn checked(self, store: &Store) -> Result<Self> {
        let (before, after) = (self.before.clone().unwrap_or_default(), &self.after);
        self.before
            .iter()
            .chain([after])
            .try_for_each(|own| store.writable(&own.list).map(drop))?;
        let fits_one_date =
            matches!(&after.alarms[..], [only] if only.at.is_some() && only.place.is_none());
        let needs = [
            (after.rule != before.rule, "A repeating reminder"),
            (
                after.due.is_none() && before.due.is_some(),
                "Clearing a due date",
            ),
            (
                after.alarms != before.alarms && !fits_one_date,
                "Removing a reminder's time or alarm, or adding one at a place or a second one,",
            ),
        ];
        needs
            .into_iter()
            .filter(|(applies, _)| *applies)
            .try_for_each(|(_, what)| store.require_eventkit(what))?;
        Ok(self)
    }

    /// Gives its id.
    async fn send(&self, store: &mut Store) -> Result<String> {
        store.writable(&self.after.list)?;
        let mut fields = change::difference(
            &self.before.clone().unwrap_or_default().fields(),
            &self.after.fields(),
        );
        if store.route() == Route::AppleEvents {
            return scripted::save(store, self.before.as_ref(), &self.after, &fields).await;
        }
        let flag = fields.shift_remove("flagged");
        if self
            .before
            .as_ref()
            .is_some_and(|before| before.starts != self.after.starts)
        {
            // First, as whichever date is set last decides whether there is a time.
            let starts = json!(self.after.starts.map(to_components));
            fields.shift_insert(0, "starts".to_owned(), starts);
        }
        let id: String = match &self.before {
            Some(before) if fields.is_empty() => before.id.clone(),
            before => {
                store
                    .commit(
                        "saveReminder",
                        json!({"id": before.as_ref().map(|own| &own.id), "fields": fields}),
                    )
                    .await?
            }
        };
        if let Some(flag) = flag {
            let set = Op::set(scripted::path_of(&id), "flagged", flag == true);
            store.app().await?.one(set).await.map_err(|cause| {
                Error::new(
                    cause.kind,
                    format!("It is saved as {id}, except for its flag: {cause}"),
                )
            })?;
        }
        Ok(id)
    }

    async fn confirm(&self, store: &mut Store, saved: Option<Reminder>) -> Result<Reminder> {
        let mut saved = saved.ok_or_else(|| ignored("the reminder, in that list"))?;
        let mut wanted = self.after.clone();
        if wanted.flagged.is_some() {
            read_flag(store, &mut saved)
                .await
                .map_err(Error::unconfirmed)?;
        }
        if store.route() == Route::AppleEvents {
            wanted.due = wanted.due.map(scripted::as_read);
        }
        // Completing a repeating reminder moves it on to its next date instead.
        if wanted.completed
            && saved
                .due
                .zip(wanted.due)
                .is_some_and(|(next, due)| next.start() > due.start())
        {
            (wanted.completed, wanted.due, wanted.alarms) =
                (saved.completed, saved.due, saved.alarms.clone());
        }
        change::verify(
            &self.before.clone().unwrap_or_default().fields(),
            &wanted.fields(),
            &saved.fields(),
        )?;
        Ok(saved)
    }
}

/// Makes each change that was planned, and then reads them all back at once.
pub async fn save(store: &mut Store, changes: &[Result<Change>]) -> Vec<Result<Reminder>> {
    let mut sent = Vec::new();
    for change in changes {
        sent.push(match (change, batch::halts(&sent[..])) {
            (Err(error), _) => Err(Error::failed(&error.message)),
            (_, Err(halt)) => Err(halt),
            (Ok(change), Ok(())) => change.send(store).await.map(|id| (id, change)),
        });
    }
    let found = read_back(
        store,
        sent.iter()
            .flatten()
            .map(|(id, change)| (id.clone(), change.after.list.clone()))
            .collect(),
    )
    .await;
    let mut outcomes = Vec::new();
    for outcome in sent {
        outcomes.push(match (outcome, &found) {
            (Err(error), _) => Err(error),
            (_, Err(error)) => Err(error.clone()),
            (Ok((id, change)), Ok(found)) => change.confirm(store, pick(found, &id)).await,
        });
    }
    outcomes
}

pub async fn remove(store: &mut Store, doomed: Vec<Result<Reminder>>) -> Vec<Result<Reminder>> {
    let mut sent = Vec::new();
    for reminder in doomed {
        sent.push(
            match reminder.and_then(|reminder| batch::halts(&sent).map(|()| reminder)) {
                Ok(reminder) => remove_one(store, &reminder).await.map(|()| reminder),
                Err(error) => Err(error),
            },
        );
    }
    let left = read_back(
        store,
        sent.iter()
            .flatten()
            .map(|own| (own.id.clone(), own.list.clone()))
            .collect(),
    )
    .await;
    let confirm = |reminder: Reminder| {
        pick(left.as_ref().map_err(Error::clone)?, &reminder.id)
            .map_or(Ok(reminder), |_| Err(ignored("deletion")))
    };
    sent.into_iter()
        .map(|outcome| outcome.and_then(confirm))
        .collect()
}

async fn remove_one(store: &mut Store, reminder: &Reminder) -> Result<()> {
    match store.route() {
        Route::EventKit => {
            store
                .commit("removeReminder", json!({"id": reminder.id}))
                .await
        }
        Route::AppleEvents => store
            .app()
            .await?
            .one(Op::delete(scripted::path_of(&reminder.id)))
            .await
            .map(drop),
    }
}

/// By id and list.
async fn read_back(store: &mut Store, places: Vec<(String, String)>) -> Result<Vec<Reminder>> {
    let (ids, mut lists): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    lists.sort();
    lists.dedup();
    with_ids(store, &lists, &ids)
        .await
        .map_err(Error::unconfirmed)
}
