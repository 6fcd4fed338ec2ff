//! The apps' rules, as they bind the steps of a created shortcut.

use super::stored_steps;
use crate::apps::kit::Mac;
use crate::apps::system::{OPEN_APP, READ_CLIPBOARD};
use crate::policy::Caution;
use crate::shortcuts::{Deed, Shortcut, StepRules};

impl StepRules for Mac {
    fn could_reach_hidden(&self, deed: &Deed) -> bool {
        let is_closed = |app| self.hides_things_in(app);
        // Opening an app reaches nothing in it.
        (deed.apps.iter().any(is_closed) && !acts_as(deed, OPEN_APP))
            || (deed.is_opaque && !self.hidden.is_empty())
    }

    fn caution(&self, deed: &Deed) -> Option<Caution> {
        if acts_as(deed, READ_CLIPBOARD) {
            return Some(Caution::Ask(
                "A shortcut reads whatever is on the clipboard, even a password that is marked as concealed.",
            ));
        }
        let of_app = deed.apps.iter().find_map(|app| self.route_caution(app));
        of_app.filter(|_| deed.has_caution)
    }

    fn stored_steps(&self, shortcut: &Shortcut) -> Vec<u8> {
        stored_steps::read(self.system.home(), shortcut)
    }
}

fn acts_as(deed: &Deed, action: &str) -> bool {
    deed.acts_as.iter().any(|own| own == action)
}
