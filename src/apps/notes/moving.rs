//! `notes.move`, and what it shares with `notes.trash`: a batch with a result for each note.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::library::{Entry, Folder, Library};
use super::{Notes, Stakes, note};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::legacy::batch::{halts, require_any};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::text::{counted, one_line};

const MAX_AT_ONCE: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Ids or titles.
    ids: Vec<String>,
    folder: String,
}

pub struct Target {
    pub entry: Entry,
    pub from: Folder,
}

/// Each note as the caller named it, and what that is or why it is left alone.
pub struct Chosen {
    names: Vec<String>,
    pub targets: Vec<Result<Target>>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Filed {
    id: String,
    title: String,
    /// Only from notes.move.
    folder: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Origin>,
    /// In place of `previous`, if it was not found in Recently Deleted.
    deleted: Option<Origin>,
}

#[derive(Serialize, JsonSchema)]
struct Origin {
    folder: String,
}

pub async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned> {
    let (mut session, library) = notes.open_to_plan("notes.search", &context).await?;
    let to = library.destination(&input.folder)?.clone();
    let chosen = Chosen::resolve(&mut session, &library, input.ids, |target| {
        if target.from.names[0] != to.names[0] {
            return Err(Error::bad_input("It is in another account, and a scripted move between accounts could lose it. The user can drag it in Notes."));
        }
        Ok(())
    })
    .await?;
    let stakes = Stakes {
        shared: to.shared || chosen.is_shared(),
        may_lose: false,
    };
    let summary = format!(
        "Move {} to {}",
        counted(chosen.found().count(), "note"),
        to.path()
    );
    let plan = chosen.listed_in(stakes.draft("notes.move", summary, &context)?);
    Ok(plan.committing(async move {
        let mut session = notes.session(&context).await?;
        let mut outcomes = Vec::new();
        for target in &chosen.targets {
            let work = async {
                let target = ready(&mut session, target, &outcomes).await?;
                if target.from.id != to.id {
                    move_to(&mut session, &target.entry.id, &to).await?;
                }
                Ok(Filed {
                    folder: Some(to.path()),
                    ..target.filed(Some(&to.id))
                })
            };
            let outcome = work.await;
            outcomes.push(outcome);
        }
        chosen.finish(outcomes)
    }))
}

pub async fn move_to(session: &mut Session, id: &str, to: &Folder) -> Result<()> {
    let (note, folder) = (Value::Object(note::object(id)), Value::Object(to.object()));
    session
        .one(Op::command("move", Some(note), [("to", folder)]).changing())
        .await?;
    if note::container(session, id)
        .await
        .map_err(Error::unconfirmed)?
        != to.id
    {
        return Err(Error::failed(
            "Notes did not move it. The note is unharmed.",
        ));
    }
    Ok(())
}

impl Chosen {
    pub async fn resolve(
        session: &mut Session,
        library: &Library,
        ids: Vec<String>,
        check: impl Fn(&Target) -> Result<()>,
    ) -> Result<Self> {
        if !(1..=MAX_AT_ONCE).contains(&ids.len()) {
            return Err(Error::bad_input(format!(
                "Give from 1 to {MAX_AT_ONCE} `ids`."
            )));
        }
        let mut chosen = Self {
            names: Vec::new(),
            targets: Vec::new(),
        };
        for given in ids {
            let target = Target::find(session, library, &given)
                .await
                .and_then(|target| check(&target).map(|()| target));
            if !target
                .as_ref()
                .is_ok_and(|new| chosen.found().any(|old| old.entry.id == new.entry.id))
            {
                chosen.names.push(given);
                chosen.targets.push(target);
            }
        }
        require_any(&chosen.names, &chosen.targets)?;
        Ok(chosen)
    }

    pub fn found(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().flatten()
    }

    pub fn is_shared(&self) -> bool {
        self.found().any(|target| target.entry.shared)
    }

    pub fn listed_in(&self, mut plan: Planned) -> Planned {
        plan.items_changed = self.found().count();
        let all = self.names.iter().zip(&self.targets);
        plan.targets.extend(all.map(|(given, target)| match target {
            Ok(Target { entry, from }) => (
                "Note",
                one_line(&format!("{}, in {}", entry.title, from.path())),
            ),
            Err(_) => ("Left alone", one_line(given)),
        }));
        plan
    }

    pub fn finish(&self, outcomes: Vec<Result<Filed>>) -> Result<Output> {
        Ok(Output::of(&Batch::of(&self.names, outcomes)?).written_by_others())
    }
}

/// The target, if nothing grave came earlier and it is still where it was when the plan was judged.
pub async fn ready<'a>(
    session: &mut Session,
    target: &'a Result<Target>,
    earlier: &[Result<Filed>],
) -> Result<&'a Target> {
    let target = target.as_ref().map_err(Error::clone)?;
    halts(earlier)?;
    match note::container(session, &target.entry.id).await? == target.from.id {
        true => Ok(target),
        false => Err(moved_meanwhile()),
    }
}

impl Target {
    async fn find(session: &mut Session, library: &Library, given: &str) -> Result<Self> {
        let entry = library.find(session, given).await?;
        note::refuse_locked(entry)?;
        let from = match entry.folders[..] {
            [only] => Some(&library.folders[only]),
            _ => library.folder_by_id(&note::container(session, &entry.id).await?),
        };
        Ok(Self {
            from: from.ok_or_else(moved_meanwhile)?.clone(),
            entry: entry.clone(),
        })
    }

    /// `now_in` is a folder's id, or None if the note is gone.
    pub fn filed(&self, now_in: Option<&str>) -> Filed {
        let unchanged = now_in == Some(&self.from.id);
        let origin = || Origin {
            folder: self.from.path(),
        };
        Filed {
            id: self.entry.id.clone(),
            title: self.entry.title.clone(),
            folder: None,
            unchanged,
            previous: (now_in.is_some() && !unchanged).then(origin),
            deleted: now_in.is_none().then(origin),
        }
    }
}

fn moved_meanwhile() -> Error {
    Error::failed("It moved meanwhile, so it was left alone.")
}
