//! The word `selected`, which a caller gives to mean what the user has selected in an app.

use crate::error::{Error, Result};

/// Whether the caller means what the user has selected in the app.
pub fn is_selected(given: &str) -> bool {
    given.trim().eq_ignore_ascii_case("selected")
}

/// Returns the app's selection, or an error if nothing is selected.
pub fn all_selected<T>(noun: &str, app: &str, selection: Vec<T>) -> Result<Vec<T>> {
    if selection.is_empty() {
        return Err(Error::not_found(format!("No {noun} is selected in {app}.")));
    }
    Ok(selection)
}

/// Returns the selected item, or an error unless exactly one is selected.
pub fn one_selected<T>(noun: &str, app: &str, selection: Vec<T>) -> Result<T> {
    let mut selection = all_selected(noun, app, selection)?;
    match selection.len() {
        1 => Ok(selection.remove(0)),
        count => Err(Error::bad_input(format!(
            "{count} are selected in {app}, and this takes one {noun}. Select just one, or give its id."
        ))),
    }
}
