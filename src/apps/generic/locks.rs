//! Keeps `apps.get` from the contents of an item that the user has locked, which its app gives to
//! scripts while the item is open.

use super::scriptable::Scriptable;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Step, Value, jxa_name};

/// Refuses a read that could show or search such contents. `properties` are those read of `path`.
pub async fn refuse_locked_contents(
    app: &Scriptable,
    session: &mut Session,
    path: &Path,
    properties: &[String],
) -> Result<()> {
    let Some(lockable) = app.mac.descriptor_of(&app.app).and_then(|own| own.lockable) else {
        return Ok(());
    };
    let is_content = |name: &str| {
        let mut terms = lockable.contents.iter().chain(&["properties"]);
        terms.any(|term| jxa_name(term) == name)
    };
    let in_path = (path.0.iter()).position(|it| matches!(it, Step::Key(key) if is_content(key)));
    if in_path.is_none() && !properties.iter().any(|it| is_content(&jxa_name(it))) {
        return Ok(());
    }
    let items = Path(path.0[..in_path.unwrap_or(path.0.len())].to_vec());
    let flags = Op::get(items.to(lockable.flag)).may_fail();
    if are_all(&session.all_or_null(&[flags]).await?[0], &false.into()) {
        return Ok(());
    }
    let all = Path::app().to(lockable.collection);
    let locked = all.whose_equals(lockable.flag, true);
    let contents = Op::get(locked.to(lockable.contents[0]));
    let contents = &session.all_or_null(&[contents]).await?[0];
    if *contents == Value::Null || are_all(contents, &"".into()) {
        return Ok(());
    }
    Err(Error::refused(format!(
        "That could show what is in a locked item that is open in {0}. Name other `properties`, \
         or use the actions written for {0}.",
        app.name()
    )))
}

fn are_all(found: &Value, wanted: &Value) -> bool {
    match found {
        Value::List(items) => items.iter().all(|item| are_all(item, wanted)),
        single => single == wanted,
    }
}
