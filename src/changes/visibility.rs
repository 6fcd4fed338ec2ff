//! Which entries this server may show or undo. Another server, with other settings, may have written
//! them.

use super::Changes;
use crate::action::Context;
use crate::journal::Entry;
use crate::macos::App;

impl Changes {
    /// Returns the entry's apps, under all the names that a rule may use.
    pub(super) fn apps_of(&self, entry: &Entry) -> Vec<App> {
        let app = |(name, bundle_id): &(String, String)| {
            let app = App::new(name, bundle_id);
            match self.mac.descriptor_of(&app) {
                Some(own) => own.app(),
                None if App::shortcuts().is_called(bundle_id) => App::shortcuts(),
                None => app,
            }
        };
        entry.apps.iter().map(app).collect()
    }

    pub(super) fn may_show(&self, entry: &Entry, context: &Context) -> bool {
        let apps = self.apps_of(entry);
        let is_denied = |app: &App| {
            let reader = self.mac.descriptor_of(app).map(|own| own.lookup_action);
            context.is_barred(reader.filter(|id| !id.is_empty()), app)
        };
        !apps.iter().any(is_denied) && !self.is_hidden(entry, &apps)
    }

    fn is_hidden(&self, entry: &Entry, apps: &[App]) -> bool {
        // What a server with the same settings could change is not hidden by them.
        if self
            .journal
            .hiding()
            .is_none_or(|own| entry.hiding.as_deref() == Some(own))
        {
            return false;
        }
        let hidden = &self.mac.hidden;
        let is_covered =
            |place: &Vec<String>| hidden.covers(&Vec::from_iter(place.iter().map(String::as_str)));
        // An entry that does not say where it happened may have happened anywhere in its app.
        let is_unplaced = |app: &App| {
            (entry.places.is_empty() && self.mac.hides_things_in(app))
                || (self.hides_shortcuts && *app == App::shortcuts())
        };
        entry.places.iter().any(is_covered)
            || entry.recipients.iter().any(|to| hidden.covers_handle(to))
            || apps.iter().any(is_unplaced)
    }
}
