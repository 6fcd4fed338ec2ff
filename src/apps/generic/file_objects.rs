//! Applies the file rules to the objects of Finder and System Events, which are files by another
//! name. An object whose path of names shows its place is judged in the plan. Every object is
//! judged by its URL just before the change, since reading these apps asks the user.

use std::path::PathBuf;
use std::sync::Arc;

use super::locate::{paths_in, resolve_last};
use super::pin::Pinned;
use super::reference::{Reference, Shape};
use super::scriptable::Scriptable;
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::files::shown;
use crate::policy::risk::is_file_manager;
use crate::policy::{Effect, Plan};
use crate::task::blocking;

/// The properties of the two apps that lead to a folder in the home folder.
const IN_HOME: [(&str, &str); 11] = [
    ("home", ""),
    ("homeFolder", ""),
    ("desktop", "Desktop"),
    ("desktopFolder", "Desktop"),
    ("documentsFolder", "Documents"),
    ("downloadsFolder", "Downloads"),
    ("moviesFolder", "Movies"),
    ("musicFolder", "Music"),
    ("picturesFolder", "Pictures"),
    ("publicFolder", "Public"),
    ("sitesFolder", "Sites"),
];

/// What a call does with an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Change,
    /// The object is deleted, moved or renamed.
    Remove,
    /// Something is put in the object.
    Fill,
}

pub struct FileObjects {
    mac: Arc<Mac>,
    context: Context,
    objects: Vec<(Reference, Use)>,
    /// Whether the plan has said that others may see what is written.
    is_send: bool,
}

impl FileObjects {
    /// Judges the objects whose places are known, and keeps them all for [`Self::verify`].
    pub async fn declare(
        app: &Scriptable,
        plan: &mut Plan,
        mut objects: Vec<(Reference, Use)>,
    ) -> Result<Self> {
        objects.retain(|(object, _)| is_file_manager(&app.app) && may_be_file(object));
        let mut declared = Self {
            mac: Arc::clone(&app.mac),
            context: app.context.clone(),
            objects,
            is_send: false,
        };
        for (object, usage) in &declared.objects {
            let Some(path) = spelt_out(&app.mac, &object.path) else {
                continue;
            };
            match declared.judge(shown(&path), *usage, plan).await {
                Err(error) if error.kind == ErrorKind::Refused => return Err(error),
                // The app may know the object by another name than the disk does.
                _ => {}
            }
        }
        declared.is_send = plan.has(Effect::Send);
        Ok(declared)
    }

    /// Checks that the one object of a change is still the same, and then verifies all.
    pub async fn is_current(&self, session: &mut Session, pinned: &mut Pinned) -> Result<bool> {
        if !pinned.is_current(session).await? {
            return Ok(false);
        }
        self.verify(session, std::slice::from_ref(pinned)).await?;
        Ok(true)
    }

    /// Asks the app where each object is, and refuses what the file rules would refuse of its path.
    pub async fn verify(&self, session: &mut Session, pins: &[Pinned]) -> Result<()> {
        for (object, usage) in &self.objects {
            let pinned = pins.iter().find(|pin| pin.reference.path == object.path);
            let paths = match pinned {
                Some(pinned) => vec![pinned.path.clone()],
                None => objects_at(object, session).await?,
            };
            let mut plan = Plan::new(Effect::Write, "");
            for path in paths {
                let answer = session.try_one(Op::get(path.to("URL"))).await?;
                let urls = match answer {
                    Ok(urls) => urls,
                    // An object of no declared class may be a window.
                    Err(_) if object.class.is_none() && *usage == Use::Read => continue,
                    Err(error) => return Err(error.explain(&session.app().name)),
                };
                for url in texts_in(urls) {
                    self.judge(url, *usage, &mut plan).await?;
                }
            }
            if plan.has(Effect::Send) && !self.is_send {
                return Err(Error::refused(format!(
                    "`{}` is in a place where others may see it, so nothing was sent. Give the \
                     folder's full path.",
                    object.path
                )));
            }
        }
        Ok(())
    }

    async fn judge(&self, given: String, usage: Use, plan: &mut Plan) -> Result<()> {
        let files = Arc::clone(&self.mac.files);
        let path = blocking(move || match usage {
            Use::Remove => files.entry(&given),
            Use::Read | Use::Fill => files.browsable(&given),
            Use::Change => {
                let path = files.existing(&given)?;
                files.check_change(&path, &given).map(|()| path)
            }
        })
        .await??;
        if usage == Use::Fill {
            self.mac.files.add_output_effects(plan, &path)?;
            (self.mac.add_sharing_effects(plan, &path, &self.context)).await?;
        }
        Ok(())
    }
}

/// Whether a reference may lead to files. The Trash and the computer have no place to judge.
fn may_be_file(object: &Reference) -> bool {
    let is_trash = object.path == Path::app().to("trash");
    let is_item = |class: &Class| {
        (class.is_a("item") || class.is_a("disk item")) && !class.is_a("computer-object")
    };
    !is_trash && object.class.as_ref().is_none_or(is_item)
}

/// Returns the paths whose `URL` is to be read. A property such as `selection` holds a list.
async fn objects_at(object: &Reference, session: &mut Session) -> Result<Vec<Path>> {
    let path = resolve_last(&object.path, session).await?;
    if object.class.is_some() && !matches!(object.shape, Shape::Column { .. }) {
        return Ok(vec![path]);
    }
    let mut held = session.get(path).await?;
    Ok(paths_in([&mut held])
        .into_iter()
        .map(|it| it.clone())
        .collect())
}

fn texts_in(value: Value) -> Vec<String> {
    match value {
        Value::List(items) => items.into_iter().flat_map(texts_in).collect(),
        other => Vec::from_iter(other.text().map(str::to_owned)),
    }
}

/// Returns the place of an object that is reached by names alone, from a folder that is known.
fn spelt_out(mac: &Mac, object: &Path) -> Option<PathBuf> {
    let [Step::Key(start), steps @ ..] = &object.0[..] else {
        return None;
    };
    let mut path = match IN_HOME.iter().find(|(property, _)| property == start) {
        Some((_, folder)) => mac.system.home().join(folder),
        None if start == "startupDisk" => mac.system.path("/"),
        None => return None,
    };
    for pair in steps.chunks(2) {
        let [Step::Key(_), Step::Name(name)] = pair else {
            return None;
        };
        // What Finder shows as a slash is a colon on disk.
        path.push(name.replace('/', ":"));
    }
    Some(path)
}
