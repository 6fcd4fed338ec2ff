//! Turns a path as a caller wrote it into a path that the app understands, by asking the app. An
//! app has no word for "last", and does not take `Ana's` for `Ana’s`.

use crate::apps::kit::Resolver;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Step, Value};

/// Replaces each `[-1]` with a position.
pub async fn resolve_last(path: &Path, session: &mut Session) -> Result<Path> {
    let mut resolved = Path::app();
    for step in &path.0 {
        let step = match step {
            Step::At(Step::LAST) => {
                let last = session.count(resolved.clone()).await?.checked_sub(1);
                Step::At(last.ok_or_else(|| {
                    Error::not_found(format!("`{resolved}` is empty, so it has no last object."))
                })?)
            }
            other => other.clone(),
        };
        resolved.0.push(step);
    }
    Ok(resolved)
}

/// Does [`resolve_last`] for each object that these values name.
pub async fn resolve_last_in<'a>(
    values: impl IntoIterator<Item = &'a mut Value>,
    session: &mut Session,
) -> Result<()> {
    for path in paths_in(values) {
        *path = resolve_last(path, session).await?;
    }
    Ok(())
}

/// The paths of the objects in these values, at any depth.
pub fn paths_in<'a>(values: impl IntoIterator<Item = &'a mut Value>) -> Vec<&'a mut Path> {
    let (mut pending, mut paths) = (Vec::from_iter(values), Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(path) => paths.push(path),
            Value::List(items) => pending.extend(items),
            Value::Record(fields) => pending.extend(fields.iter_mut().map(|(_, value)| value)),
            _ => {}
        }
    }
    paths
}

/// Does [`resolve_last`], and spells each name as the app does. That costs an Apple event for each
/// name, so a read calls this only once the path as written has led nowhere.
pub async fn resolve_names(path: &Path, session: &mut Session) -> Result<Path> {
    let mut resolved = Path::app();
    for step in &path.0 {
        resolved = match step {
            Step::Name(name) => resolved.named(&exact_name(&resolved, name, session).await?),
            other => {
                resolved.0.push(other.clone());
                resolve_last(&resolved, session).await?
            }
        };
    }
    Ok(resolved)
}

/// The name of the one object that `given` means. A name that several have is an error, because an
/// app would answer with the first of them, in silence.
pub async fn exact_name(collection: &Path, given: &str, session: &mut Session) -> Result<String> {
    let names = session.try_one(Op::get(collection.to("name"))).await?;
    let names = names.unwrap_or_default();
    let names = names.items().iter().enumerate();
    let names = names.filter_map(|(position, name)| Some((position, name.text()?)));
    let resolver = Resolver::new("object", names, |(_, name)| name);
    let found = resolver.matching(given);
    // An app can know names that it does not list, so an unlisted name is passed on as given.
    if found.is_empty() {
        return Ok(given.to_owned());
    }
    let resolver = resolver.with_ids(|(position, _)| collection.at(position).to_string());
    Ok(resolver.only(given, found)?.1.to_owned())
}
