//! Counts of changed items by app and kind, for work that is too large to list.

use std::collections::BTreeMap;

use super::plan::Plan;
use crate::text::{counted, plain_name, shorten};

const MAX_APPS: usize = 8;
const MAX_NAME_CHARS: usize = 40;

/// How many items of each kind of change each app has.
#[derive(Clone, Default)]
pub(super) struct Tally(BTreeMap<String, BTreeMap<String, usize>>);

impl Tally {
    /// Counts what `plan` would change as a call of `action`.
    pub fn of(action: &str, plan: &Plan) -> Self {
        let mut tally = Self::default();
        for (part, _) in plan.counted_parts() {
            let action = part.same_action().unwrap_or(action);
            tally.add(action, part, part.items_changed());
        }
        tally
    }

    /// Adds `items` under the plan's app, and the verb in the id of `action`.
    pub fn add(&mut self, action: &str, plan: &Plan, items: usize) {
        let (family, verb) = action.split_once('.').unwrap_or((action, action));
        let app = plan.apps().last().map_or(family, |app| &app.name);
        let own = plan.apps().iter().find(|app| app.is_called(family));
        let app = shorten(&plain_name(own.map_or(app, |it| &it.name)), MAX_NAME_CHARS);
        let kinds = self.0.entry(app).or_default();
        *kinds.entry(verb.replace('_', " ")).or_default() += items;
    }

    pub fn merge(&mut self, other: &Self) {
        for (app, kinds) in &other.0 {
            let own = self.0.entry(app.clone()).or_default();
            for (kind, items) in kinds {
                *own.entry(kind.clone()).or_default() += items;
            }
        }
    }

    /// Returns a line for each app, such as `Finder: 25 items (rename), 1 item (trash)`.
    pub fn lines(&self) -> Vec<String> {
        let line = |(app, kinds): (&String, &BTreeMap<String, usize>)| {
            let count =
                |(kind, items): (_, &usize)| format!("{} ({kind})", counted(*items, "item"));
            let counts = Vec::from_iter(kinds.iter().map(count));
            format!("{app}: {}", counts.join(", "))
        };
        let mut lines = Vec::from_iter(self.0.iter().take(MAX_APPS).map(line));
        let rest = self.0.values().skip(MAX_APPS).flat_map(BTreeMap::values);
        let rest: usize = rest.sum();
        lines.extend((rest > 0).then(|| format!("Other apps: {}", counted(rest, "item"))));
        lines
    }
}
